"""Bitsets of baskets: bit i of a row of 64-bit words stands for basket i."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from arm_dash.arrays import Words
from arm_dash.compiled import subkernel


def _lower_popcount(_typing_context: Any, _word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


# The number of set bits in a word, as one machine instruction. Only kernels can call it.
popcount = cast(Callable[[Any], int], intrinsic(_lower_popcount))


def _lower_prefetch(_typing_context: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        int32 = cgutils.int32_t
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(function, [address, int32(0), int32(3), int32(1)])  # read, keep near, data

    return types.void(array, types.int64), generate


# Start loading `array[position]` from memory now, for use a little later. Only for kernels.
prefetch = cast(Callable[[Any, Any], None], intrinsic(_lower_prefetch))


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
def list_bits(bitsets: Words, members: NDArray[np.uint32]) -> int:
    """Write the first row's baskets to `members` in ascending order, and return how many."""
    count = 0
    for word in range(bitsets.shape[1]):
        bits = bitsets[0, word]
        while bits:
            lower = bits - np.uint64(1)
            members[np.uint64(count)] = 64 * word + popcount(lower & ~bits)
            bits &= lower
            count += 1
    return count


@subkernel
def count_common(bitsets: Words, first: int, second: int) -> int:
    """How many baskets are in both of two rows."""
    count = 0
    for word in range(bitsets.shape[1]):
        count += popcount(bitsets[first, word] & bitsets[second, word])
    return count
