"""An index from each item to the rest of every basket that holds it."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import in_place_kernel, subkernel
from arm_dash.mining.bits import prefetch
from arm_dash.threads import in_threads, spans, thread_count

Unsigned = NDArray[np.unsignedinteger[Any]]  # numba indexes faster when it knows there is no sign

_STAGE = "Indexing baskets"
_ENTRIES_PER_BLOCK = 2_000_000  # both passes over a block then stay in the processor's cache
_TURNS_AHEAD = 8
_OCCURRENCES_PER_TASK = (5_000, 500_000)  # worth handing to a thread, yet soon over


class Index(NamedTuple):
    """Baskets with each item replaced by its rank, rarest first.

    `rows` holds the baskets end to end, each in ascending rank and closed by `end`. The places in
    `rows` where rank r stands are `places[starts[r]:starts[r + 1]]`, ascending. So reading on
    from a place gives just the commoner items of that basket, and reaches each itemset from its
    rarest item alone.
    """

    rows: Unsigned
    row_starts: Unsigned
    places: Unsigned
    starts: Ints
    end: int  # the number of ranks


def rarest_first(baskets: Baskets, chosen: Bools) -> Ints:
    """The codes of the chosen items, in rank order."""
    codes = np.flatnonzero(chosen)
    return codes[np.argsort(baskets.item_counts[codes], kind="stable")]


def build_index(baskets: Baskets, ranked: Ints, order: Ints | range) -> Index:
    """Index the items `ranked` in the baskets `order`, taken in that order."""
    end = len(ranked)
    rank_of = ranks_by_code(baskets, ranked)
    entry_total = len(baskets.codes) * len(order) // max(len(baskets), 1)  # roughly
    block_total = max(thread_count(), entry_total // _ENTRIES_PER_BLOCK)
    blocks = spans(len(order), len(order) // block_total + 1)
    slots = np.zeros((len(blocks), end + 1), np.int64)
    row_starts = np.zeros(len(order) + 1, np.uint32)

    def source(block: int) -> tuple[Ints, Ints, Unsigned, Ints, Ints]:
        first, last = blocks[block]
        part = order[first:last]
        chosen = np.arange(part.start, part.stop) if isinstance(part, range) else part
        return baskets.offsets, baskets.codes, rank_of, chosen, slots[block]

    def measure(block: int) -> None:
        _measure_rows(*source(block), row_starts[1 + blocks[block][0] :])

    in_threads(_STAGE, measure, range(len(blocks)))
    np.cumsum(row_starts, out=row_starts)
    starts = np.concatenate([[0], np.cumsum(slots[:, :end].sum(axis=0))])
    slots = starts + np.cumsum(slots, axis=0) - slots
    # Each block drops its unindexed items into a spare place, a cache line apart from the next.
    slots[:, end] = starts[end] + 16 * np.arange(len(blocks))
    places = np.empty(starts[end] + 16 * len(blocks), np.uint32)
    index = Index(np.empty(row_starts[-1], np.uint32), row_starts, places, starts, end)

    def fill(block: int) -> None:
        first, last = blocks[block]
        next_slots, next_places = slots[block].astype(np.uint64), row_starts[first:last].copy()
        _fill_rows(*source(block), next_slots, next_places, index.rows, places)

    in_threads(_STAGE, fill, range(len(blocks)))
    return index._replace(places=places[: starts[end]])


def values_by_row(
    baskets: Baskets, ranked: Ints, index: Index, first_basket: int, values: Floats
) -> Floats:
    """Per-entry values rearranged to match `index.rows`, for an index of consecutive baskets."""
    arranged = np.empty(len(index.rows))
    source = (baskets.offsets[first_basket:], baskets.codes, ranks_by_code(baskets, ranked), values)
    row_total = len(index.row_starts) - 1

    def arrange(block: tuple[int, int]) -> None:
        _arrange(*source, index.rows, index.row_starts, *block, np.zeros(index.end + 1), arranged)

    in_threads(_STAGE, arrange, spans(row_total, row_total // thread_count() + 1))
    return arranged


def balanced_spans(index: Index, rank_total: int) -> list[tuple[int, int]]:
    """The first ranks, cut into tasks with about as many occurrences each."""
    occurrences = index.starts[rank_total]
    fewest, most = (occurrences // size + 2 for size in reversed(_OCCURRENCES_PER_TASK))
    task_total = min(max(12 * thread_count(), fewest), most)
    cuts = np.searchsorted(index.starts[:rank_total], np.linspace(0, occurrences, task_total))
    edges = sorted({0, *cuts.tolist(), rank_total})
    return list(pairwise(edges))


def largest_table(index: Index, baskets_per_cell: int = 1) -> int:
    """The most cells in a table of one item's baskets by it, the commoner items and a spare.

    Commoner items are in at least as many baskets, so this is about the size of the index at most.
    """
    lengths = np.diff(index.starts) // baskets_per_cell + 1
    return int((lengths * np.arange(index.end + 1, 1, -1)).max(initial=0))


def ranks_by_code(baskets: Baskets, ranked: Ints) -> Unsigned:
    """Each code's rank. Items that are not indexed share the rank after the last."""
    rank_of = np.full(len(baskets.items), len(ranked), np.uint32)
    rank_of[ranked] = np.arange(len(ranked))
    return rank_of


@subkernel
def look_ahead(rows: Unsigned, places: Unsigned, slot: int) -> None:
    """An item's baskets lie scattered in memory, so fetch one that is a few turns away."""
    if slot + _TURNS_AHEAD < len(places):
        prefetch(rows, places[slot + _TURNS_AHEAD])


@in_place_kernel
def _measure_rows(
    offsets: Ints,
    codes: Ints,
    rank_of: Unsigned,
    chosen: Ints,
    counts: Ints,
    lengths: Unsigned,
) -> None:
    """Count each rank in a block of rows, and each row's length with its closing mark."""
    end = len(counts) - 1
    for row in range(len(chosen)):
        if row + _TURNS_AHEAD < len(chosen):  # the baskets may lie far apart
            prefetch(codes, offsets[chosen[row + _TURNS_AHEAD]])
        length = 1
        for entry in range(offsets[chosen[row]], offsets[chosen[row] + 1]):
            rank = rank_of[np.uint32(codes[np.uint64(entry)])]
            counts[rank] += 1
            length += rank != end
        lengths[row] = length


@in_place_kernel
def _fill_rows(
    offsets: Ints,
    codes: Ints,
    rank_of: Unsigned,
    chosen: Ints,
    first_slots: Ints,
    next_slots: Unsigned,
    next_places: Unsigned,
    rows: Unsigned,
    places: Unsigned,
) -> None:
    """Transpose a block to item order and back, which sorts every row without comparing."""
    end = len(first_slots) - 1
    for row in range(len(chosen)):
        if row + _TURNS_AHEAD < len(chosen):
            prefetch(codes, offsets[chosen[row + _TURNS_AHEAD]])
        for entry in range(offsets[chosen[row]], offsets[chosen[row] + 1]):
            rank = rank_of[np.uint32(codes[np.uint64(entry)])]
            places[next_slots[rank]] = row
            next_slots[rank] += np.uint64(rank != end)
    for rank in range(end):
        for slot in range(np.uint64(first_slots[rank]), next_slots[rank]):
            place = next_places[places[slot]]
            next_places[places[slot]] = place + 1
            rows[place] = rank
            places[slot] = place
    for row in range(len(chosen)):
        rows[next_places[row]] = end


@in_place_kernel
def _arrange(
    offsets: Ints,
    codes: Ints,
    rank_of: Unsigned,
    values: Floats,
    rows: Unsigned,
    row_starts: Unsigned,
    first: int,
    last: int,
    by_rank: Floats,
    arranged: Floats,
) -> None:
    for row in range(first, last):
        for entry in range(offsets[row], offsets[row + 1]):
            by_rank[rank_of[codes[entry]]] = values[entry]
        for place in range(row_starts[row], row_starts[row + 1]):
            arranged[place] = by_rank[rows[place]]
