"""Row orders that are the same on every run, whatever other rows are in the table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm_dash.arrays import Floats, Ints
from arm_dash.mining.itemsets import Itemsets, distinct_itemsets


def ascending(key: NDArray[Any]) -> Ints:
    """The stable order of floats (NaN last) or of integers that fit in 32 bits.

    Several times faster than a stable argsort: key and position are packed into one integer, and
    NumPy sorts plain integers with vector instructions.
    """
    small = dense_ranks(key) if key.dtype.kind == "f" else key.astype(np.int64)
    packed = small << 32 | np.arange(len(key))
    packed.sort()
    return packed & 0xFFFFFFFF


def alphabetical_ranks(names: Sequence[str], itemsets: Itemsets, chosen: Ints) -> Ints:
    """Each chosen itemset's place from A to Z, name by name and whatever the letter case."""
    rank_of = np.argsort(sorted(range(len(names)), key=lambda code: names[code].casefold()))
    wanted, positions = distinct_itemsets(itemsets, chosen)
    starts, lengths = itemsets.starts[wanted], itemsets.lengths[wanted]
    keys = [
        np.where(place < lengths, rank_of[itemsets.items.take(starts + place, mode="clip")], -1)
        for place in reversed(range(lengths.max(initial=1)))
    ]
    return np.argsort(np.lexsort(keys))[positions]


def dense_ranks(values: Floats) -> Ints:
    """Each value's place among the distinct values, from 0, with NaN last."""
    order = np.argsort(values)
    in_order = values.take(order)
    rises = (in_order[1:] != in_order[:-1]) & ~np.isnan(in_order[:-1])
    ranks = np.zeros(len(values), np.int64)
    ranks[order[1:]] = np.cumsum(rises)
    return ranks
