"""Row orders that are the same on every run, whatever other rows are in the table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm_dash.arrays import Bools, Ints, Words
from arm_dash.mining.itemsets import Itemsets, distinct
from arm_dash.threads import in_blocks

_STAGE = "Sorting"


def ascending(key: NDArray[Any], first: Ints | None = None, then: Bools | None = None) -> Ints:
    """The stable order by `first` (0 to 3), then by `key` with NaN last, then by `then`.

    Several times faster than a stable argsort: those are packed into one integer with the
    position, and NumPy sorts plain integers with vector instructions.

    >>> ascending(np.array([0.5, np.nan, -2.0, 0.5, -np.inf])).tolist()
    [4, 2, 0, 3, 1]
    """
    low = len(key).bit_length() + 1  # the bits for `then` and the position
    packed, order = np.empty(len(key), np.uint64), np.empty(len(key), np.int64)

    def pack(rows: slice) -> None:
        bits = _sortable(key[rows]) >> (low + 2) << low
        if first is not None:
            bits |= first[rows].astype(np.uint64) << 62
        if then is not None:
            bits |= then[rows].astype(np.uint64) << (low - 1)
        np.bitwise_or(bits, np.arange(rows.start, rows.stop, dtype=np.uint64), out=packed[rows])

    def unpack(rows: slice) -> Words:
        """Returns the packed keys that stand for more than one key, as they lack its last bits."""
        bits = packed[rows.start : rows.stop + 1]
        positions, shortened = bits.view(np.int64) & (1 << low - 1) - 1, bits >> low
        order[rows] = positions[: rows.stop - rows.start]
        ties = np.flatnonzero(shortened[1:] == shortened[:-1])
        differ = key.take(positions[ties]) != key.take(positions[ties + 1])
        return np.asarray(shortened[ties[differ]], np.uint64)

    in_blocks(_STAGE, pack, len(key))
    packed.sort()
    unsure = np.unique(np.concatenate(in_blocks(_STAGE, unpack, len(key)))) << low
    starts, stops = (
        packed.searchsorted(unsure),
        packed.searchsorted(unsure | (1 << low) - 1, "right"),
    )
    runs = np.arange(len(unsure)).repeat(stops - starts)
    places = np.arange(len(runs)) + (stops - np.cumsum(stops - starts))[runs]
    order[places] = order[places][np.lexsort([_sortable(key[order[places]]), runs])]
    return order


def _sortable(values: NDArray[Any]) -> Words:
    """Integers that sort as these do, with NaN last."""
    # Read as integers, the bits of positive floats rise as they do, with NaN above infinity.
    bits = np.abs(values, dtype=np.float64).view(np.int64)
    bits *= 1 - 2 * (values < 0).view(np.int8)
    return np.asarray(bits.view(np.uint64) ^ 1 << 63)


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
