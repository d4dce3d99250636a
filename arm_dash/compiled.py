"""How this project compiles a function.

The first run after an install waits for the compiler. An array that is made, sliced or copied in
compiled code adds far more to that wait than a loop does, so NumPy makes them where it can.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}
_NO_NEW_ARRAYS = {"_nrt": False}  # leaves out reference counting, which is much of the code


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first use, release the GIL, and keep the machine code on disk.

    `parallel=True` is never used: it can kill the process when two visitors mine at once.
    """
    options |= {"nogil": True}
    try:
        return cast(Function, numba.njit(cache=True, **OPTIONS, **options)(function))
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast(Function, numba.njit(**OPTIONS, **options)(function))


def in_place_kernel(function: Function) -> Function:
    """A kernel that makes no array and returns none."""
    return kernel(function, **_NO_NEW_ARRAYS)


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
