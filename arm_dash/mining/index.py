"""An index from each item to the rest of every basket that holds it."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arm_dash.arrays import Bools, Ints
from arm_dash.baskets import Baskets
from arm_dash.lean import lean_kernel, subkernel
from arm_dash.mining.bits import prefetch
from arm_dash.threads import in_threads, thread_count

Unsigned = NDArray[np.unsignedinteger[Any]]

_STAGE = "Indexing baskets"
_ENTRIES_PER_BLOCK = 2_000_000  # both passes over a block then stay in the processor's cache
_SIZES_SAMPLED = 4_000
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
    places: Unsigned
    starts: Ints
    end: int  # the number of ranks


class Sources(NamedTuple):
    """Where each of `Index.places` came from."""

    holders: Unsigned  # the basket's position in the order that was indexed
    entries: Unsigned  # into `Baskets.codes`, if there is money to look up by them


def rarest_first(baskets: Baskets, chosen: Bools) -> Ints:
    """The codes of the chosen items, in rank order."""
    codes = np.flatnonzero(chosen)
    return codes[np.argsort(baskets.item_counts[codes], kind="stable")]


def build_index(baskets: Baskets, ranked: Ints, order: Ints | None = None) -> tuple[Index, Sources]:
    """Index the items `ranked`. The sources are recorded only if an `order` of baskets is given."""
    end, rank_of = len(ranked), ranks_by_code(baskets, ranked)
    blocks = _balanced_blocks(baskets, order)
    slots = np.zeros((len(blocks), end + 1), np.int64)
    row_starts = np.zeros(len(baskets) + 1, np.uint32)

    def source(block: int) -> tuple[Ints, Ints, Unsigned, Ints, Ints]:
        chosen = np.arange(*blocks[block]) if order is None else order[slice(*blocks[block])]
        return baskets.offsets, baskets.codes, rank_of, chosen, slots[block]

    def measure(block: int) -> None:
        _measure_rows(*source(block), row_starts[1 + blocks[block][0] :])

    in_threads(_STAGE, measure, range(len(blocks)))
    np.cumsum(row_starts, out=row_starts)
    starts = np.concatenate([[0], np.cumsum(slots[:, :end].sum(axis=0))])
    slots = starts + np.cumsum(slots, axis=0) - slots
    # Each block drops its unindexed items into a spare place, a cache line apart from the next.
    slots[:, end] = starts[end] + 16 * np.arange(len(blocks))
    rows = np.empty(row_starts[-1], np.uint32)
    places = np.empty(starts[end] + 16 * len(blocks), np.uint32)
    holders = places if order is None else np.empty_like(places)
    has_values = baskets.amounts is not None or baskets.profits is not None
    sources = Sources(
        holders, np.empty_like(places) if has_values and order is not None else holders
    )

    def fill(block: int) -> None:
        cursors = (slots[block].copy(), row_starts)
        _fill_rows(*source(block), blocks[block][0], *cursors, rows, places, *sources)

    in_threads(_STAGE, fill, range(len(blocks)))
    return Index(rows, places[: starts[end]], starts, end), sources


def balanced_spans(starts: Ints) -> list[tuple[int, int]]:
    """The ranks with these `Index.starts`, cut into tasks with about as many occurrences each."""
    rank_total, occurrences = len(starts) - 1, starts[-1]
    fewest, most = (occurrences // size + 2 for size in reversed(_OCCURRENCES_PER_TASK))
    task_total = min(max(12 * thread_count(), fewest), most)
    cuts = np.searchsorted(starts[:-1], np.linspace(0, occurrences, task_total))
    edges = sorted({0, *cuts.tolist(), rank_total})
    return list(pairwise(edges))


def ranks_by_code(baskets: Baskets, ranked: Ints) -> Unsigned:
    """Each code's rank. Items that are not indexed share the rank after the last."""
    rank_of = np.full(len(baskets.items), len(ranked), np.uint32)
    rank_of[ranked] = np.arange(len(ranked))
    return rank_of


def _balanced_blocks(baskets: Baskets, order: Ints | None) -> list[tuple[int, int]]:
    """The baskets in this order, cut into blocks with about as many entries each."""
    threads, step = thread_count(), len(baskets) // _SIZES_SAMPLED + 1
    total = threads * (len(baskets.codes) // (threads * _ENTRIES_PER_BLOCK) + 1)
    so_far = np.cumsum(baskets.sizes[slice(None, None, step) if order is None else order[::step]])
    cuts = step * so_far.searchsorted(so_far.max(initial=0) * np.arange(total) // total)
    return list(pairwise(sorted({*cuts.tolist(), len(baskets)})))


@subkernel
def look_ahead(rows: Unsigned, places: Unsigned, slot: int) -> None:
    """An item's baskets lie scattered in memory, so fetch one that is a few turns away."""
    if slot + _TURNS_AHEAD < len(places):
        prefetch(rows, places[slot + _TURNS_AHEAD])


@lean_kernel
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
            rank = rank_of[codes[entry]]
            counts[rank] += 1
            length += rank != end
        lengths[row] = length


@lean_kernel
def _fill_rows(
    offsets: Ints,
    codes: Ints,
    rank_of: Unsigned,
    chosen: Ints,
    first_slots: Ints,
    first_row: int,
    next_slots: Ints,
    next_places: Unsigned,
    rows: Unsigned,
    places: Unsigned,
    holders: Unsigned,
    entries: Unsigned,
) -> None:
    """Transpose a block to item order and back, which sorts every row without comparing.

    Where the sources are not wanted, the last three arrays can be the same.
    """
    end = len(first_slots) - 1
    for row in range(len(chosen)):
        if row + _TURNS_AHEAD < len(chosen):
            prefetch(codes, offsets[chosen[row + _TURNS_AHEAD]])
        for entry in range(offsets[chosen[row]], offsets[chosen[row] + 1]):
            rank = rank_of[codes[entry]]
            slot = next_slots[rank]
            entries[slot], holders[slot] = entry, first_row + row
            next_slots[rank] = slot + (rank != end)
    for rank in range(end):
        for slot in range(first_slots[rank], next_slots[rank]):
            place = next_places[holders[slot]]
            next_places[holders[slot]] = place + 1
            rows[place], places[slot] = rank, place
    for row in range(first_row, first_row + len(chosen)):
        rows[next_places[row]] = end
