"""Bitsets of baskets: bit i of a row of 64-bit words stands for basket i."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core.cgutils import false_bit, int32_t, true_bit, voidptr_t
from numba.extending import intrinsic

from arm_dash.arrays import Words
from arm_dash.lean import Code, instructions, llvm, subkernel


@instructions(types.int64)
def popcount(code: Code, word: Any) -> Any:
    """The number of set bits in a word."""
    return code.ctpop(word)


@instructions(types.int64)
def lowest_bit(code: Code, word: Any) -> Any:
    """The place of the first set bit in a word that has one."""
    return code.cttz(word, true_bit)


@instructions(types.boolean)
def rarely(code: Code, condition: Any) -> Any:
    """The condition, with a hint to keep what depends on it out of the way."""
    return llvm(code, "expect.i1", condition.type, condition, false_bit)


@instructions(types.void)
def prefetch(code: Code, array: Any, position: Any) -> None:
    """Start loading `array[position]` from memory now, for use a little later."""
    address = code.bitcast(code.gep(array.data, [position]), voidptr_t)
    to_read, keep_near, is_data = int32_t(0), int32_t(3), int32_t(1)
    llvm(code, "prefetch.p0", ir.VoidType(), address, to_read, keep_near, is_data)


def _lower_as_table(_typing_context: Any, flat: Any, _rows: Any, _columns: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source, shape = context.make_array(flat)(context, builder, arguments[0]), arguments[1:]
        strides = [builder.mul(shape[1], source.itemsize), source.itemsize]
        table = context.make_array(signature.return_type)(context, builder)
        layout = {"shape": shape, "strides": strides, "itemsize": source.itemsize}
        context.populate_array(table, data=source.data, meminfo=None, **layout)
        return table._getvalue()

    return flat.copy(ndim=2)(flat, types.int64, types.int64), generate


# `flat[: rows * columns].reshape(rows, columns)`, unchecked and quick to compile. Only for kernels.
as_table = cast(Callable[[Any, int, int], Any], intrinsic(_lower_as_table))


@subkernel
def count_common(bitsets: Words, first: int, second: int) -> int:
    """How many baskets are in both of two rows."""
    count = 0
    for word in range(bitsets.shape[1]):
        count += popcount(bitsets[first, word] & bitsets[second, word])
    return count
