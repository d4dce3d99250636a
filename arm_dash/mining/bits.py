"""Bitsets of baskets: bit i of a row of 64-bit words stands for basket i."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.extending import intrinsic

from arm_dash.arrays import Words
from arm_dash.compiled import kernel

__all__ = ["count_common", "popcount", "set_bit"]


def _lower_popcount(_typing_context: Any, _word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


# The number of set bits in a word, as one machine instruction. Only kernels can call it.
popcount = cast(Callable[[Any], int], intrinsic(_lower_popcount))


@kernel
def set_bit(bitsets: Words, row: Any, basket: int) -> None:
    bitsets[row, np.uint64(basket >> 6)] |= np.uint64(1) << np.uint64(basket & 63)


@kernel
def count_common(bitsets: Words, first: int, second: int) -> int:
    """How many baskets are in both of two rows."""
    count = 0
    for word in range(bitsets.shape[1]):
        count += popcount(bitsets[first, word] & bitsets[second, word])
    return count
