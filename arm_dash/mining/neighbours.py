"""Each product's neighbours, one product at a time, so that no table of all pairs is ever held.

This is Gustavson's (1978) row-by-row sparse product, with each row cut down as soon as it is made.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import kernel
from arm_dash.mining.bits import prefetch
from arm_dash.mining.index import Unsigned
from arm_dash.threads import in_threads, thread_count

Result = TypeVar("Result")

_COUNT, _WEIGHT = range(2)
_TASKS_PER_THREAD = 8
_ENTRIES_PER_TASK = 200_000


class Holders(NamedTuple):
    """The baskets both ways round. Item i is in `baskets[starts[i]:starts[i + 1]]`."""

    offsets: Unsigned
    codes: Unsigned
    starts: Ints
    baskets: Unsigned


class Bands(NamedTuple):
    """Groups of like baskets. Item i is `counts[k]` times in `bands[k]`, for k from `starts[i]`."""

    of_basket: Ints
    one_less: Ints  # each basket's band, were it one item smaller
    totals: Floats  # baskets in each band
    starts: Ints
    bands: Ints
    counts: Floats


class Neighbours(NamedTuple):
    """A row for each item, best first. An unused place has the item -1."""

    items: Ints
    scores: Floats
    counts: Ints  # baskets with both


def holders_of(baskets: Baskets) -> Holders:
    from scipy.sparse import csr_array

    rows = (np.ones(len(baskets.codes), np.bool_), baskets.codes, baskets.offsets)
    columns = csr_array(rows, (len(baskets), len(baskets.items))).tocsc()
    return Holders(
        baskets.offsets.astype(np.uint64),
        baskets.codes.astype(np.uint32),
        columns.indptr.astype(np.int64),
        columns.indices.astype(np.uint32),
    )


def bands_of(holders: Holders, of_basket: Ints, one_less: Ints) -> Bands:
    """Count each item in these bands."""
    from scipy.sparse import csr_array

    basket_total, band_total = len(of_basket), int(of_basket.max()) + 1
    held: Any = csr_array(
        (np.ones(len(holders.baskets)), holders.baskets, holders.starts),
        (len(holders.starts) - 1, basket_total),
    )
    counts = held @ csr_array((np.ones(basket_total), of_basket, np.arange(basket_total + 1)))
    counts.sort_indices()
    totals = np.bincount(of_basket, minlength=band_total).astype(np.float64)
    starts, bands = counts.indptr.astype(np.int64), counts.indices.astype(np.int64)
    return Bands(
        of_basket.astype(np.int64), one_less.astype(np.int64), totals, starts, bands, counts.data
    )


def unexpected_pairs(holders: Holders, bands: Bands, wanted: Bools, ceilings: Floats) -> Ints:
    """Rows of (item, lower item, count) for wanted pairs that expect under `ceilings[count]`."""

    def search(first: int, last: int) -> Ints:
        return _unexpected_pairs(holders, bands, wanted, ceilings, first, last)

    return np.concatenate(_for_items(holders, search))


def best_neighbours(
    holders: Holders,
    scoring: Floats | Bands,
    roots: Bools,
    offered: Bools,
    kinds: Ints,
    length: int,
    min_count: int,
) -> Neighbours:
    """For each root, the best offered items of another kind that share `min_count` baskets with it.

    Given a weight for each basket, a pair's score is the weight of its baskets. Given bands, it is
    the number of its baskets beyond those expected.
    """
    shape = (len(roots), length)
    best = Neighbours(np.full(shape, -1, np.int32), np.zeros(shape), np.zeros(shape, np.int64))
    search: Callable[..., None] = _most_extra if isinstance(scoring, Bands) else _heaviest
    arguments = (holders, scoring, roots, offered, kinds, min_count, best)
    _for_items(holders, lambda first, last: search(*arguments, first, last))
    return best


def shared_medians(holders: Holders, itemsets: Ints, counts: Ints, values: Floats) -> Floats:
    """For each row of item codes, the median of its last item's values in its `counts` baskets."""

    def medians(rows: Ints) -> Floats:
        entries = np.empty(counts[rows].sum(), np.int64)
        _shared_entries(holders, itemsets[rows].astype(np.int64, order="C"), entries)
        runs = pd.Series(values[entries]).groupby(np.repeat(rows, counts[rows]))
        return np.asarray(runs.median(), np.float64)

    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // _ENTRIES_PER_TASK)) + 1
    tasks = np.split(np.arange(len(counts)), cuts)
    return np.concatenate(in_threads("Adding up amounts", medians, tasks))


def _for_items(holders: Holders, work: Callable[[int, int], Result]) -> list[Result]:
    """`work(first, last)` over all the items, in spans with about as many entries each."""
    entry_total = len(holders.baskets)
    task_total = max(_TASKS_PER_THREAD * thread_count(), entry_total // _ENTRIES_PER_TASK)
    cuts = np.searchsorted(holders.starts, np.linspace(0, entry_total, task_total))
    edges = sorted({0, *cuts.tolist(), len(holders.starts) - 1})
    return in_threads("Counting pairs", lambda span: work(*span), list(pairwise(edges)))


@kernel
def _gather(holders: Holders, root: int, weights: Floats, sums: Floats, met: Unsigned) -> int:
    """Add up in `sums` the count and weight of the root's baskets for each item in them.

    The root's k-th basket weighs `weights[k]`. Returns how many items it has listed in `met`,
    whose sums the caller sets back to 0.
    """
    offsets, codes, starts, baskets = holders
    own = baskets[starts[root] : starts[root + 1]]
    total = np.uint64(0)
    for slot, basket in enumerate(own):
        prefetch(codes, offsets[own[min(slot + 4, len(own) - 1)]])
        weight = weights[slot]
        for entry in range(offsets[basket], offsets[basket + np.uint32(1)]):
            item = codes[entry]
            met[total] = item
            total += np.uint64(sums[item, _COUNT] == 0)
            sums[item, _COUNT] += 1
            sums[item, _WEIGHT] += weight
    return int(total)


@kernel
def _gather_in_bands(
    holders: Holders, bands: Bands, root: int, rates: Floats, sums: Floats, met: Unsigned
) -> int:
    """Set `rates` to the root's share of each band, its own baskets being taken one item smaller.

    An item's expected baskets with the root are then its baskets weighted by those rates, plus
    its weight in `sums`, which moves the baskets that it shares with the root to their bands.
    """
    own = holders.baskets[holders.starts[root] : holders.starts[root + 1]]
    totals, weights = bands.totals.copy(), np.empty(len(own))
    rates[:] = 0
    for basket in own:
        totals[bands.of_basket[basket]] -= 1
        totals[bands.one_less[basket]] += 1
        rates[bands.one_less[basket]] += 1
    for band in range(len(rates)):
        rates[band] /= max(totals[band], 1)
    for slot, basket in enumerate(own):
        weights[slot] = rates[bands.one_less[basket]] - rates[bands.of_basket[basket]]
    return _gather(holders, root, weights, sums, met)


@kernel
def _expected(bands: Bands, item: int, rates: Floats, expected: float, enough: float) -> float:
    """Add the item's baskets at these rates, largest bands first, until that passes `enough`."""
    for place in range(bands.starts[item + 1] - 1, bands.starts[item] - 1, -1):
        if expected > enough:
            break
        expected += bands.counts[place] * rates[bands.bands[place]]
    return expected


@kernel
def _unexpected_pairs(
    holders: Holders, bands: Bands, wanted: Bools, ceilings: Floats, first: int, last: int
) -> Ints:
    sums, met = np.zeros((len(wanted), 2)), np.empty(len(wanted) + 1, np.uint32)
    rates = np.empty(len(bands.totals))
    found = []
    for root in range(first, last):
        if not wanted[root]:
            continue
        for item in met[: _gather_in_bands(holders, bands, root, rates, sums, met)]:
            count, moved = int(sums[item, _COUNT]), sums[item, _WEIGHT]
            sums[item, _COUNT] = sums[item, _WEIGHT] = 0
            if item >= root or not wanted[item] or not ceilings[count]:
                continue
            if _expected(bands, item, rates, moved, ceilings[count]) <= ceilings[count]:
                found.append((root, int(item), count))
    pairs = np.empty((len(found), 3), np.int64)
    for row in range(len(found)):
        pairs[row, 0], pairs[row, 1], pairs[row, 2] = found[row]
    return pairs


@kernel
def keep_best(best: Neighbours, row: Any, item: Any, score: float, count: Any) -> None:
    """Insert an item into a row of the best, if it belongs there. Ties go to the lower item."""
    items, scores, counts = best
    place = items.shape[1]
    while place and (score, -item) > (scores[row, place - 1], -items[row, place - 1]):
        place -= 1
    for later in range(items.shape[1] - 1, place, -1):
        items[row, later], scores[row, later] = items[row, later - 1], scores[row, later - 1]
        counts[row, later] = counts[row, later - 1]
    if place < items.shape[1]:
        items[row, place], scores[row, place], counts[row, place] = item, score, count


@kernel
def _heaviest(
    holders: Holders,
    weights: Floats,
    roots: Bools,
    offered: Bools,
    kinds: Ints,
    min_count: int,
    best: Neighbours,
    first: int,
    last: int,
) -> None:
    sums, met = np.zeros((len(roots), 2)), np.empty(len(roots) + 1, np.uint32)
    for root in range(first, last):
        if not roots[root]:
            continue
        own = weights[holders.baskets[holders.starts[root] : holders.starts[root + 1]]]
        bar = 0.0
        for item in met[: _gather(holders, root, own, sums, met)]:
            count, score = sums[item, _COUNT], sums[item, _WEIGHT]
            sums[item, _COUNT] = sums[item, _WEIGHT] = 0
            if score >= bar and count >= min_count and offered[item] and kinds[item] != kinds[root]:
                keep_best(best, root, np.int64(item), score, int(count))
                bar = best.scores[root, -1]


@kernel
def _most_extra(
    holders: Holders,
    bands: Bands,
    roots: Bools,
    offered: Bools,
    kinds: Ints,
    min_count: int,
    best: Neighbours,
    first: int,
    last: int,
) -> None:
    sums, met = np.zeros((len(roots), 2)), np.empty(len(roots) + 1, np.uint32)
    rates = np.empty(len(bands.totals))
    for root in range(first, last):
        if not roots[root]:
            continue
        bar = 1.0  # less than one extra basket is no link at all
        for item in met[: _gather_in_bands(holders, bands, root, rates, sums, met)]:
            count, moved = sums[item, _COUNT], sums[item, _WEIGHT]
            sums[item, _COUNT] = sums[item, _WEIGHT] = 0
            if count >= max(bar, min_count) and offered[item] and kinds[item] != kinds[root]:
                extra = count - _expected(bands, item, rates, moved, count - bar)
                if extra >= bar:
                    keep_best(best, root, np.int64(item), extra, int(count))
                    bar = max(bar, best.scores[root, -1])


@kernel
def _shared_entries(holders: Holders, itemsets: Ints, entries: Ints) -> None:
    offsets, codes, starts, baskets = holders
    written = 0
    for itemset in itemsets:
        rarest = itemset[0]
        for item in itemset:
            if starts[item + 1] - starts[item] < starts[rarest + 1] - starts[rarest]:
                rarest = item
        for basket in baskets[starts[rarest] : starts[rarest + 1]]:
            first = np.int64(offsets[basket])
            row, place = codes[first : offsets[basket + 1]], 0
            for item in itemset:
                place = np.searchsorted(row, item)
                if place == len(row) or row[place] != item:
                    break
            else:
                entries[written] = first + place
                written += 1
