"""How this project compiles a function.

The first run after an install waits for the compiler. An array that is made, sliced or copied in
compiled code adds far more to that wait than a loop does, so NumPy makes them where it can.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils, event
from numba.extending import intrinsic, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
Code: TypeAlias = ir.IRBuilder

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}
_NO_NEW_ARRAYS = {"_nrt": False}  # leaves out reference counting, which is much of the code


def kernel(function: Function, **options: bool) -> Function:
    """Compile on first use, release the GIL, and keep the machine code on disk.

    `parallel=True` is never used: it can kill the process when two visitors mine at once.
    """
    options |= {"nogil": True}
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast(Function, numba.njit(**_OPTIONS, **options)(function))


def in_place_kernel(function: Function) -> Function:
    """A kernel that makes no array and returns none."""
    return kernel(function, **_NO_NEW_ARRAYS)


def subkernel(function: Function) -> Function:
    """A part of other kernels, which makes no array and returns none."""
    return cast(Function, register_jitable(**_OPTIONS, **_NO_NEW_ARRAYS)(function))


def llvm(code: Code, name: str, gives: Any, *arguments: Any) -> Any:
    """Call one of LLVM's own functions."""
    signature = ir.FunctionType(gives, [argument.type for argument in arguments])
    return code.call(cgutils.get_or_insert_function(code.module, signature, f"llvm.{name}"), arguments)


def instructions(gives: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Turn `write(code, *arguments)` into a function that only kernels can call.

    It is for what Python has no words for. Integers arrive as 64 bits, and arrays as their parts.
    """

    def define(write: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            def prepared(kind: Any, value: Any) -> Any:
                if isinstance(kind, types.Array):
                    return context.make_array(kind)(context, builder, value)
                is_integer = isinstance(kind, types.Integer)
                return context.cast(builder, value, kind, types.int64) if is_integer else value

            values = cgutils.unpack_tuple(builder, *packed)
            return write(builder, *map(prepared, signature.args[0], values))

        def typed(_context: Any, *kinds: Any) -> Any:
            return gives(types.StarArgTuple.from_types(kinds)), generate

        return cast(Callable[..., Any], intrinsic(typed))

    return define


def is_compiling() -> bool:
    """Whether a kernel is being compiled, which happens only on the first run after an install."""
    return bool(_compilations.under_way)


class _Compilations(event.Listener):  # type: ignore[misc]
    under_way = 0  # numba compiles under one lock, so this needs none

    def on_start(self, _event: object) -> None:
        self.under_way += 1

    def on_end(self, _event: object) -> None:
        self.under_way -= 1


_compilations = _Compilations()
event.register("numba:compile", _compilations)
