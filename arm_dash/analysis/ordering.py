"""Row orders that are the same on every run, whatever other rows are in the table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm_dash.arrays import Floats, Ints
from arm_dash.mining.itemsets import Itemsets, distinct


def ascending(key: NDArray[Any], then: Ints | None = None) -> Ints:
    """The stable order of floats (NaN last), or of integers of up to 35 bits, with ties by `then`.

    Several times faster than a stable argsort: key and position are packed into one integer, and
    NumPy sorts plain integers with vector instructions.

    >>> ascending(np.array([0.5, np.nan, -2.0, 0.5, -np.inf])).tolist()
    [4, 2, 0, 3, 1]
    """
    if key.dtype.kind == "f":
        return ascending(*halves(key))
    if then is not None:
        order = ascending(then)
        return order.take(ascending(key.take(order)))
    bits = len(key).bit_length()
    packed: Ints = np.left_shift(key, bits, dtype=np.int64)
    packed |= np.arange(len(key))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def halves(values: Floats) -> tuple[Ints, Ints]:
    """Two integers of 32 bits for each float, which sort as it does, with NaN last."""
    # Read as integers, the bits of positive floats rise as they do, with NaN above infinity.
    bits = np.abs(values, dtype=np.float64).view(np.int64)
    bits *= 1 - 2 * (values < 0).view(np.int8)
    return bits >> 32, bits & 0xFFFFFFFF


def alphabetical_ranks(names: Sequence[str], itemsets: Itemsets, chosen: Ints) -> Ints:
    """Each chosen itemset's place from A to Z, name by name and whatever the letter case."""
    rank_of = np.argsort(sorted(range(len(names)), key=lambda code: names[code].casefold()))
    wanted, positions = distinct(chosen, len(itemsets.counts))
    starts, lengths = itemsets.starts[wanted], itemsets.lengths[wanted]
    keys = [
        np.where(place < lengths, rank_of[itemsets.items.take(starts + place, mode="clip")], -1)
        for place in reversed(range(lengths.max(initial=1)))
    ]
    return np.argsort(np.lexsort(keys))[positions]
