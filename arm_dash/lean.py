"""Lean kernels: plain loops over arrays that NumPy made, which are quick to compile and to run.

They make no array and return none. **A negative index does not count from the end** in them.

This file reaches into numba's internals, so pyproject.toml pins that release.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, cast

from llvmlite import ir
from numba import types
from numba.core import caching, cgutils, compiler, compiler_machinery, lowering, typed_passes
from numba.extending import intrinsic, models, register_jitable, register_model

from arm_dash.compiled import OPTIONS, Function, kernel

Code: TypeAlias = ir.IRBuilder


def lean_kernel(function: Function) -> Function:
    """Like `compiled.kernel`, for a function that keeps to the rules above."""
    compiled: Any = kernel(function, _nrt=False, pipeline_class=_Compiler)
    if isinstance(getattr(compiled, "_cache", None), caching.FunctionCache):
        compiled._cache.__class__ = _Cache
    return cast(Function, compiled)


def subkernel(function: Function) -> Function:
    """A part of lean kernels, which is copied into each."""
    options = {"_nrt": False, "pipeline_class": _Compiler, "forceinline": True}
    return cast(Function, register_jitable(**OPTIONS, **options)(function))


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import its whole compiler, of which this machine code uses nothing."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class _Lower(lowering.Lower):  # type: ignore[misc]
    def pre_lower(self) -> None:
        """Our loops take a few turns each, so unrolled copies of them only cost time."""
        super().pre_lower()
        if not self.flags.forceinline:
            self.function.attributes.add("noinline")
        self.function.attributes.add("optsize")

    def delvar(self, _name: str) -> None:
        """With no references to count, a variable needs no clearing after its last use."""

    def lower_getitem(self, gives: Any, _expression: Any, array: Any, index: Any, call: Any) -> Any:
        if not isinstance(call.args[0], types.Array):
            return super().lower_getitem(gives, _expression, array, index, call)
        element = self.context.unpack_value(self.builder, call.return_type, self._at(array, index))
        return self.context.cast(self.builder, element, call.return_type, gives)

    def lower_setitem(self, array: Any, index: Any, value: Any, call: Any) -> None:
        kind = call.args[0].dtype
        element = self._cast_var(value, kind)
        self.context.pack_value(self.builder, kind, element, self._at(array, index))

    def _at(self, array: Any, index: Any) -> Any:
        """The address of one element. A row or a slice does not compile."""
        context, code, kind = self.context, self.builder, self.typeof(array.name)
        parts = context.make_array(kind)(context, code, self.loadvar(array.name))
        if kind.ndim == 1:
            indices = [self._cast_var(index, types.intp)]
        else:
            packed = self._cast_var(index, types.UniTuple(types.intp, kind.ndim))
            indices = cgutils.unpack_tuple(code, packed)
        is_checked = context.enable_boundscheck  # by NUMBA_BOUNDSCHECK=1
        return cgutils.get_item_pointer(context, code, kind, parts, indices, boundscheck=is_checked)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "lean_lowering"
    lowering_class = _Lower


class _Compiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        steps = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        usual = typed_passes.NativeLowering
        steps.passes = [(_Lowering if step is usual else step, name) for step, name in steps.passes]
        steps.finalize()
        return [steps]


def opaque_type(layout: Any) -> Any:
    """A type for values of this LLVM type, which kernels only pass between `instructions`."""
    kind = type("Opaque", (types.Type,), {})
    register_model(kind)(lambda manager, one: models.PrimitiveModel(manager, one, layout))
    return kind(str(layout))


def llvm(code: Code, name: str, gives: Any, *arguments: Any) -> Any:
    """Call one of LLVM's own functions."""
    signature = ir.FunctionType(gives, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(code.module, signature, f"llvm.{name}")
    return code.call(function, arguments)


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
