"""Which baskets hold each item, and what groups of baskets hold, as sparse tables."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import in_place_kernel, kernel
from arm_dash.mining.bits import prefetch
from arm_dash.mining.index import Unsigned
from arm_dash.threads import in_threads

ENTRIES_PER_TASK = 200_000
TURNS_AHEAD = 12


class Holders(NamedTuple):
    """The baskets both ways round. Item i is in `baskets[starts[i]:starts[i + 1]]`."""

    offsets: Unsigned
    codes: Unsigned
    starts: Ints
    baskets: Unsigned


def entry_matrix(baskets: Baskets, values: NDArray[Any] | None = None) -> Any:
    """Sparse baskets by items, sharing their memory. Each entry has a value, or else is true."""
    from scipy.sparse import csr_array, get_index_dtype

    values = np.ones(len(baskets.codes), np.bool_) if values is None else values
    # With 64-bit offsets, scipy would widen the codes to match.
    offsets = baskets.offsets.astype(get_index_dtype(maxval=len(values)))
    return csr_array((values, baskets.codes, offsets), (len(baskets), len(baskets.items)))


def members_of(rows: Any, groups: Ints) -> Holders:
    """A sparse matrix's rows, listed for each group as baskets are for an item. -1 is no group."""
    from scipy.sparse import csr_array

    # Transposing is a counting sort. Column 0 takes the rows that are in no group.
    each = np.arange(len(groups) + 1, dtype=np.int32)
    shape = (len(groups), groups.max(initial=0) + 2)
    members = both_ways(rows, csr_array((groups >= 0, groups + 1, each), shape).tocsc())
    return members._replace(starts=members.starts[1:])


def by_group(rows: Any, groups: Ints, marked: bool = False) -> Any:
    """Sparse groups by items: how many of the group's rows hold the item.

    If `marked`, a count of 1 is given as `~row`, which is negative. A sparse product would count
    them too, but slowly where a group's rows lie far apart.
    """
    members = members_of(rows, groups)
    ends, place_of = np.zeros(len(members.starts), rows.indptr.dtype), np.full(rows.shape[1], -1)
    items, counts = np.empty(rows.nnz, np.int32), np.empty(rows.nnz, np.int32)
    _merge_rows(members, marked, place_of, ends, items, counts)
    return type(rows)((counts[: ends[-1]], items[: ends[-1]], ends), (len(ends) - 1, len(place_of)))


def holders_of(baskets: Baskets) -> Holders:
    rows = entry_matrix(baskets)
    return both_ways(rows, rows.tocsc())


def holders_of_flags(flags: Bools) -> Holders:
    """The same from a table of baskets by a few items, whose entries are its true cells."""
    from scipy.sparse import csr_array

    rows = csr_array(flags)
    return both_ways(rows, rows.tocsc())


def both_ways(rows: Any, columns: Any) -> Holders:
    """One sparse matrix, from its compressed rows and its compressed columns."""
    offsets, codes, baskets = map(_unsigned, (rows.indptr, rows.indices, columns.indices))
    return Holders(offsets, codes, columns.indptr.astype(np.int64), baskets)


def _unsigned(indices: Ints) -> Unsigned:
    return indices.astype(np.int32, copy=False).view(np.uint32)


def shared_medians(
    holders: Holders, itemsets: Ints, counts: Ints, values: Floats
) -> tuple[Floats, Ints]:
    """For each row of item codes, the median of its last item's values in its `counts` baskets,
    and how many values that is of. A 0 stands for a blank and is left out; with none it is NaN.
    """

    def medians(rows: Ints) -> Floats:
        entries = np.empty(counts[rows].sum(), np.int64)
        _shared_entries(holders, itemsets[rows].astype(np.int64, order="C"), entries)
        found = values[entries]
        runs = pd.Series(np.where(found, found, np.nan)).groupby(np.repeat(rows, counts[rows]))
        return np.array([runs.median(), runs.count()], np.float64)

    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // ENTRIES_PER_TASK)) + 1
    tasks = np.split(np.arange(len(counts)), cuts)
    middles, known = np.hstack(in_threads("Adding up amounts", medians, tasks))
    return middles, known.astype(np.int64)


def usual_medians(holders: Holders, items: Ints, values: Floats) -> tuple[Floats, Ints]:
    """The same for each item, over all of its baskets."""
    distinct, positions = np.unique(items, return_inverse=True)
    counts = np.diff(holders.starts)[distinct]
    medians, known = shared_medians(holders, distinct[:, None], counts, values)
    return medians[positions], known[positions]


@in_place_kernel
def fetch_ahead(holders: Holders, slot: int, values: Any) -> None:
    """An item's baskets lie scattered in memory, so fetch one a few turns away, and its `values`.

    Where it starts has to be fetched earlier still.
    """
    offsets, codes, _, baskets = holders
    if slot + 2 * TURNS_AHEAD < len(baskets):
        prefetch(offsets, baskets[np.uint64(slot + 2 * TURNS_AHEAD)])
        basket = baskets[np.uint64(slot + TURNS_AHEAD)]
        for entry in (offsets[basket], offsets[basket + np.uint32(1)]):
            prefetch(codes, entry)
            if len(values):
                prefetch(values, entry)


@in_place_kernel
def _merge_rows(
    members: Holders, marked: bool, place_of: Ints, ends: Ints, items: Ints, counts: Ints
) -> None:
    """`place_of[item]` is where that item was last written."""
    offsets, codes, starts, rows = members
    written = 0
    for group in range(len(starts) - 1):
        for slot in range(starts[group], starts[group + 1]):
            fetch_ahead(members, slot, codes)
            row = rows[slot]
            for entry in range(offsets[row], offsets[row + np.uint32(1)]):
                item = codes[entry]
                place = place_of[item]
                if place >= ends[group]:
                    counts[place] = max(counts[place], 1) + 1
                else:
                    items[written], counts[written] = item, ~np.int64(row) if marked else 1
                    place_of[item] = written
                    written += 1
        ends[group + 1] = written


@kernel
def _shared_entries(holders: Holders, itemsets: Ints, entries: Ints) -> None:
    offsets, codes, starts, baskets = holders
    written = 0
    for itemset in itemsets:
        rarest = itemset[0]
        for item in itemset:
            if starts[item + 1] - starts[item] < starts[rarest + 1] - starts[rarest]:
                rarest = item
        for slot in range(starts[rarest], starts[rarest + 1]):
            fetch_ahead(holders, slot, codes)
            basket = baskets[slot]
            first = np.int64(offsets[basket])
            row, place = codes[first : offsets[basket + 1]], 0
            for item in itemset:
                place = np.searchsorted(row, item)
                if place == len(row) or row[place] != item:
                    break
            else:
                entries[written] = first + place
                written += 1
