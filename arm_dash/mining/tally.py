"""Counting passes for itemsets that are already known: by band, by value and by customer."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints, Words
from arm_dash.baskets import Baskets
from arm_dash.compiled import in_place_kernel, subkernel
from arm_dash.mining.bits import as_table, list_bits, popcount
from arm_dash.mining.eclat import LONGEST
from arm_dash.mining.index import (
    Index,
    Unsigned,
    balanced_spans,
    build_index,
    largest_table,
    look_ahead,
    ranks_by_code,
    rarest_first,
    values_by_row,
)
from arm_dash.mining.itemsets import Itemsets, distinct_itemsets
from arm_dash.threads import in_threads, one_per_thread, spans

# Counts and sums add up over runs of baskets, so a huge file never needs a huge index.
_BASKETS_AT_A_TIME = 500_000


class _Groups(NamedTuple):
    """The wanted itemsets by rarest item: rank r has `positions[starts[r]:starts[r + 1]]`."""

    starts: Ints
    positions: Ints  # into `wanted`
    bounds: Ints  # [position] = where that itemset starts and ends in `items`
    items: Ints
    rank_of: Unsigned


class _Job(NamedTuple):
    """One kind of count: its input, beside `Index.rows`, and the totals that it adds to.

    The other fields stay empty. A single kernel takes every kind, as most of their work, and of
    their time to compile, is the same.
    """

    labels: Ints = np.empty(0, np.int32)  # a basket's stretch or its owner
    reach: int = 0
    band_of: Unsigned = np.empty((0, 0), np.uint32)  # [items taken off, stretch]
    histograms: Ints = np.empty((0, 0, 0), np.int32)
    repeats: Ints = np.empty((0, 2), np.int64)
    values: Floats = np.empty(0)
    sums: Floats = np.empty(0)


class _Space(NamedTuple):
    """Where one thread works. A root's itemsets use the items `ranks[1:row_total]`."""

    ranks: Unsigned
    row_of: Unsigned  # by rank: its place in `ranks`, or 0
    word_of: Words  # by rank
    words: Words
    cells: Floats
    marks: Unsigned  # the label of each of the root's baskets or, for histograms, of each run
    run_ends: Unsigned
    run_counts: Unsigned
    holders: Unsigned


def recounted(baskets: Baskets, itemsets: Itemsets, chosen: Ints) -> Itemsets:
    """The itemsets, with the chosen ones counted in other baskets that use the same item codes."""
    wanted, _ = distinct_itemsets(itemsets, np.append(chosen, 0))
    everything, one_band = np.arange(len(baskets)), np.array([[len(baskets)]])
    counts = np.zeros_like(itemsets.counts)
    counts[wanted] = count_by_band(baskets, itemsets, wanted, everything, one_band)[0, :, 0]
    return itemsets._replace(counts=counts)


def count_by_band(
    baskets: Baskets,
    itemsets: Itemsets,
    wanted: Ints,
    order: Ints,
    ends: Ints,
    reach: int = LONGEST,
) -> Ints:
    """Histograms of the wanted itemsets, where band k with r items taken off ends at `ends[r, k]`.

    Element [r, i, k] counts the baskets in that part of `order` that hold `wanted[i]`. It is
    filled only where r is the itemset's length or up to `reach` less, and r wraps round the axis.
    """
    ranked, groups = _group(baskets, itemsets, wanted)
    # With r first, the parts that are never filled lie together, and take no memory.
    histograms = np.zeros((min(reach + 1, len(ends)), len(wanted), ends.shape[1]), np.int32)
    is_empty = itemsets.starts[wanted + 1] == 0  # and so in every basket
    histograms[0, is_empty] = np.diff(ends[0], prepend=0)
    cuts = np.unique(ends)  # a stretch between two of these lies in one band for every r
    band_of = np.array([row.searchsorted(cuts) for row in ends], np.uint32)
    for start, stop in spans(len(order), _BASKETS_AT_A_TIME):
        index = build_index(baskets, ranked, order[start:stop])
        lengths = np.diff(index.row_starts[cuts.clip(start, stop) - start], prepend=0)
        stretches = np.arange(len(cuts), dtype=np.int32).repeat(lengths)
        job = _Job(stretches, reach, band_of, histograms)
        _tally("Counting by basket size", index, groups, job)
    return histograms


def sum_values(
    baskets: Baskets, itemsets: Itemsets, wanted: Ints, columns: Sequence[Floats]
) -> Floats:
    """Per column, beside each of `itemsets.items`: its values summed where the itemset is held."""
    ranked, groups = _group(baskets, itemsets, wanted)
    sums = np.zeros((len(columns), len(itemsets.items)))
    for start, stop in spans(len(baskets), _BASKETS_AT_A_TIME):
        index = build_index(baskets, ranked, range(start, stop))
        for values, totals in zip(columns, sums, strict=True):
            arranged = values_by_row(baskets, ranked, index, start, values)
            _tally("Adding up amounts", index, groups, _Job(values=arranged, sums=totals))
    return sums


def count_repeats(baskets: Baskets, itemsets: Itemsets, wanted: Ints, owners: Ints) -> Ints:
    """Row i is Σ(cₕ − 1) and Σcₕ(cₕ − 1)/2, where owner h has cₕ > 0 baskets with `wanted[i]`.

    Baskets whose owner is -1 have nothing in common.
    """
    ranked, groups = _group(baskets, itemsets, wanted)
    repeats = np.zeros((len(wanted), 2), np.int64)
    order = np.flatnonzero((owners >= 0) & (np.bincount(owners + 1)[owners + 1] > 1))
    order = np.sort(owners[order].astype(np.int64) << 32 | order) & 0xFFFFFFFF
    owners = owners[order].astype(np.int32)
    firsts = np.unique(np.searchsorted(owners, owners[::_BASKETS_AT_A_TIME]))  # no owner is split
    for start, stop in pairwise([*firsts, len(order)]):
        index = build_index(baskets, ranked, order[start:stop])
        owner_at = np.repeat(owners[start:stop], np.diff(index.row_starts))
        _tally("Counting customers", index, groups, _Job(owner_at, repeats=repeats))
    return repeats


def _group(baskets: Baskets, itemsets: Itemsets, wanted: Ints) -> tuple[Ints, _Groups]:
    """The items that the wanted itemsets use, rarest first, and the itemsets by their rarest."""
    is_used = np.zeros(len(baskets.items), np.bool_)
    bounds, roots = np.empty((len(wanted), 2), np.int32), np.empty(len(wanted), np.int64)
    source = (itemsets.starts, itemsets.items, wanted, baskets.item_counts)
    _find_roots(*source, is_used, bounds, roots)
    ranked = rarest_first(baskets, is_used)
    rank_of = ranks_by_code(baskets, ranked)
    keys = np.append(rank_of, len(ranked)).take(roots) << 32 | np.arange(len(wanted))
    keys.sort()
    starts = keys.searchsorted(np.arange(len(ranked) + 1) << 32)
    return ranked, _Groups(starts, keys & 0xFFFFFFFF, bounds, itemsets.items, rank_of)


def _tally(stage: str, index: Index, groups: _Groups, job: _Job) -> None:
    def make_space() -> _Space:
        ranks, row_of = np.zeros((2, index.end + 1), np.uint32)
        by_basket = np.empty((4, np.diff(index.starts).max() + 1), np.uint32)
        words = np.empty(largest_table(index, 64), np.uint64)
        cells = np.empty(largest_table(index) if len(job.values) else 0)
        return _Space(ranks, row_of, np.zeros(index.end, np.uint64), words, cells, *by_basket)

    space, tasks = one_per_thread(make_space), balanced_spans(index, index.end)
    in_threads(stage, lambda roots: _tally_roots(index, *roots, groups, job, space()), tasks)


@in_place_kernel
def _find_roots(
    starts: Ints,
    items: Ints,
    wanted: Ints,
    item_counts: Ints,
    is_used: Bools,
    bounds: Ints,
    roots: Ints,
) -> None:
    """Each itemset's first item by `rarest_first`. The empty one gets the code after the last."""
    for position in range(len(wanted)):
        start, end = starts[wanted[position]], starts[wanted[position] + 1]
        root, fewest = len(is_used), 0
        for entry in range(start, end):
            code = items[entry]
            is_used[code], count = True, item_counts[code]
            if entry == start or count < fewest:
                root, fewest = code, count
        bounds[position, 0], bounds[position, 1], roots[position] = start, end, root


@in_place_kernel
def _tally_roots(
    index: Index, first: int, last: int, groups: _Groups, job: _Job, space: _Space
) -> None:
    """For each root, project its baskets to bitsets, and intersect those of each of its itemsets.

    An item has a row of `bitsets` and, if there are values, a column of `projected`. Row 0 takes
    each intersection, and column 0 the values of items that are not wanted.
    """
    group_starts, positions, bounds, items, rank_of = groups
    ranks, row_of, _, words, cells, marks, run_ends, _, holders = space
    for root in range(first, last):
        row_total = _number_rows(root, groups, ranks, row_of)
        if row_total == 1:
            continue
        first_slot, basket_total = index.starts[root], index.starts[root + 1] - index.starts[root]
        bitsets = as_table(words, row_total, (basket_total >> 6) + 1)
        projected = as_table(cells, basket_total, row_total)
        _project(index, first_slot, job.values, space, bitsets, projected)
        runs = 0
        for basket in range(basket_total if len(job.labels) else 0):
            label = job.labels[index.places[first_slot + basket]]
            runs += basket == 0 or len(job.repeats) > 0 or label != marks[runs - 1]
            marks[runs - 1], run_ends[runs - 1] = label, basket + 1
        for member in range(group_starts[root], group_starts[root + 1]):
            position = positions[member]
            start, end = bounds[position, 0], bounds[position, 1]
            for word in range(bitsets.shape[1]):
                bitsets[0, word] = ~np.uint64(0)
            for entry in range(start, end):
                row = row_of[rank_of[items[entry]]]
                for word in range(bitsets.shape[1]):
                    bitsets[0, word] &= bitsets[row, word]
            if len(job.histograms):
                _count_runs(bitsets, runs, end - start, position, job, space)
                continue
            count = list_bits(bitsets, holders)
            if len(job.repeats):
                _count_returns(holders, count, marks, job.repeats, position)
                continue
            for entry in range(start, end):
                column = row_of[rank_of[items[entry]]]
                job.sums[entry] += _sum_column(projected, column, holders, count)
        for used in range(row_total):
            row_of[ranks[used]] = 0


@subkernel
def _number_rows(root: int, groups: _Groups, ranks: Unsigned, row_of: Unsigned) -> int:
    """List the ranks that the root's itemsets use, with the highest of them in place 0 as well."""
    starts, positions, bounds, items, rank_of = groups
    row_total, ranks[0] = 1, root
    for member in range(starts[root], starts[root + 1]):
        for entry in range(bounds[positions[member], 0], bounds[positions[member], 1]):
            rank = rank_of[items[entry]]
            if not row_of[rank]:
                ranks[row_total], row_of[rank] = rank, row_total
                ranks[0] = rank if rank > ranks[0] else ranks[0]
                row_total += 1
    return row_total


@subkernel
def _project(
    index: Index, first_slot: int, values: Floats, space: _Space, bitsets: Words, projected: Floats
) -> None:
    """`word_of` collects 64 baskets at a time for every rank, which is quicker than choosing."""
    rows, places, ranks, word_of = index.rows, index.places, space.ranks, space.word_of
    highest = ranks[0]
    for word in range(bitsets.shape[1]):
        for row in range(1, len(bitsets)):
            word_of[ranks[row]] = 0
        basket, bit = 64 * word, np.uint64(1)
        while bit and basket < len(projected):
            look_ahead(rows, places, first_slot + basket)
            place = np.uint64(places[first_slot + basket])
            while rows[place] <= highest:
                rank = rows[place]
                word_of[rank] |= bit
                if len(values):
                    projected[np.uint64(basket), space.row_of[rank]] = values[place]
                place += np.uint64(1)
            basket, bit = basket + 1, bit << np.uint64(1)
        for row in range(1, len(bitsets)):
            bitsets[row, word] = word_of[ranks[row]]


@subkernel
def _count_runs(
    bitsets: Words, runs: int, length: int, position: int, job: _Job, space: _Space
) -> None:
    """Count the first row's baskets in each run of one stretch, and add that to its bands."""
    _, _, _, _, _, marks, run_ends, run_counts, earlier = space
    count = so_far = 0
    for word in range(bitsets.shape[1]):
        earlier[word] = count
        count += popcount(bitsets[0, word])
    one = np.uint64(1)
    for run in range(runs):
        last, bit = np.uint64(run_ends[run] >> 6), np.uint64(run_ends[run] & 63)
        count = earlier[last] + popcount(bitsets[0, last] & (one << bit) - one)
        run_counts[run], so_far = count - so_far, count
    for removed in range(len(job.band_of)):
        if 0 <= length - removed <= job.reach:
            slot, row = np.uint32(removed) % np.uint32(len(job.histograms)), np.uint64(position)
            for run in range(runs):
                job.histograms[slot, row, job.band_of[removed, marks[run]]] += run_counts[run]


@subkernel
def _count_returns(
    holders: Unsigned, count: int, owners: Unsigned, repeats: Ints, position: int
) -> None:
    """Baskets are in order of owner, so an owner's baskets are one run of an itemset's."""
    run = returns = pairs = 0
    for holder in range(1, count):
        is_same = owners[holders[holder]] == owners[holders[holder - 1]]
        run = (run + 1) * is_same
        returns += is_same
        pairs += run
    repeats[position, 0] += returns
    repeats[position, 1] += pairs


@subkernel
def _sum_column(projected: Floats, column: Any, holders: Unsigned, count: int) -> float:
    even, odd = 0.0, projected[holders[count - 1], column] if count & 1 else 0.0
    for pair in range(count >> 1):  # two sums, so that neither waits for the other
        even += projected[holders[2 * pair], column]
        odd += projected[holders[2 * pair + 1], column]
    return even + odd
