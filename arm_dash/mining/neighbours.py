"""Each product's neighbours, one product at a time, so that no table of all pairs is ever held.

This is Gustavson's (1978) row-by-row sparse product, with each row cut down as soon as it is made.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import in_place_kernel, kernel
from arm_dash.mining.bits import prefetch
from arm_dash.mining.holders import (
    ENTRIES_PER_TASK,
    TURNS_AHEAD,
    Holders,
    by_group,
    entry_matrix,
    fetch_ahead,
)
from arm_dash.mining.index import Unsigned
from arm_dash.threads import in_threads, thread_count

Result = TypeVar("Result")

_COUNT, _WEIGHT = range(2)
_TASKS_PER_THREAD = 8


class Bands(NamedTuple):
    """Groups of like baskets. Item i is `counts[k]` times in `bands[k]`, for k from `starts[i]`."""

    labels: Unsigned  # twice each basket's band, plus 1 if an item less puts it in the band below
    totals: Floats  # baskets in each band
    starts: Ints
    bands: Ints
    counts: Floats


class Neighbours(NamedTuple):
    """A row for each item, best first. An unused place has the item -1."""

    items: Ints
    scores: Floats
    counts: Ints  # baskets with both

    @classmethod
    def empty(cls, rows: int, length: int) -> "Neighbours":
        shape = (rows, length)
        return cls(np.full(shape, -1, np.int32), np.zeros(shape), np.zeros(shape, np.int64))


class _Space(NamedTuple):
    """Where one task works."""

    sums: Floats  # by item
    met: Unsigned
    held: Floats  # by band
    rates: Floats  # by band
    moves: Floats  # by label


def bands_of(baskets: Baskets, of_basket: Ints, would_drop: Bools) -> Bands:
    """Count each item in these bands. With an item less, some baskets would drop by a band."""
    counts = by_group(entry_matrix(baskets), of_basket).tocsc()
    totals = np.bincount(of_basket).astype(np.float64)
    starts, bands = counts.indptr.astype(np.int64), counts.indices.astype(np.int64)
    labels = (2 * of_basket + would_drop).astype(np.uint32)
    return Bands(labels, totals, starts, bands, counts.data.astype(np.float64))


def unexpected_pairs(holders: Holders, bands: Bands, wanted: Bools, ceilings: Floats) -> Floats:
    """The wanted pairs that expect no more than `ceilings[count]`.

    A row is the item, the lower item, their count, their expected count, and a lower bound on the
    most baskets that they could share, band by band.
    """
    search = partial(_unexpected_pairs, holders, bands, wanted, ceilings)
    return np.concatenate(_for_items(holders, bands, search))


def best_neighbours(
    holders: Holders,
    bands: Bands | None,
    roots: Bools,
    offered: Bools,
    kinds: Ints,
    length: int,
    min_count: int,
) -> Neighbours:
    """For each root, the best offered items of another kind that share `min_count` baskets with it.

    With no bands, a pair's score is the weight of its baskets, which are labelled by size. With
    them, it is the number of its baskets beyond those expected.
    """
    best, weights = Neighbours.empty(len(roots), length), np.empty(0)
    if bands is None:
        sizes, none = np.diff(holders.offsets), np.empty(0, np.int64)
        bands = Bands(sizes, np.empty(0), none, none, np.empty(0))
        # A pair in a basket of a hundred says less than a pair that is the whole basket.
        weights = 1 / np.sqrt(np.arange(sizes.max() + 1).clip(min=1))
    arguments = (holders, bands, weights, roots, offered, kinds, min_count, best)
    _for_items(holders, bands, partial(_best_neighbours, *arguments))
    return best


def _for_items(
    holders: Holders, bands: Bands, work: Callable[[int, int, _Space], Result]
) -> list[Result]:
    """`work(first, last, space)` over all the items, in spans with about as many entries each."""
    entry_total, item_total = len(holders.baskets), len(holders.starts) - 1
    task_total = max(_TASKS_PER_THREAD * thread_count(), entry_total // ENTRIES_PER_TASK)
    cuts = np.searchsorted(holders.starts, np.linspace(0, entry_total, task_total))
    edges = sorted({0, *cuts.tolist(), item_total})

    def run(span: tuple[int, int]) -> Result:
        sums, met = np.zeros((item_total, 2)), np.empty(item_total + 1, np.uint32)
        held, rates = np.zeros((2, len(bands.totals)))
        return work(*span, _Space(sums, met, held, rates, np.empty(2 * len(rates) + 2)))

    return in_threads("Counting pairs", run, list(pairwise(edges)))


@in_place_kernel
def _gather(
    holders: Holders, root: int, below: int, labels: Unsigned, weights: Floats, space: _Space
) -> int:
    """Add up the count and weight of the root's baskets, for each item in them that is `below`.

    A basket weighs `weights[labels[basket]]`. Returns how many items it has listed in `met`,
    whose sums the caller sets back to 0.
    """
    offsets, codes, starts, baskets = holders
    sums, met, total = space.sums, space.met, np.uint64(0)
    for slot in range(starts[root], starts[root + 1]):
        fetch_ahead(holders, slot, codes)
        prefetch(labels, baskets[np.uint64(min(slot + TURNS_AHEAD, len(baskets) - 1))])
        basket = baskets[np.uint64(slot)]
        weight = weights[labels[basket]]
        for entry in range(offsets[basket], offsets[basket + np.uint32(1)]):
            item = codes[entry]
            if item >= below:
                break
            met[total] = item
            total += np.uint64(sums[item, _COUNT] == 0)
            sums[item, _COUNT] += 1
            sums[item, _WEIGHT] += weight
    return int(total)


@in_place_kernel
def _weigh_bands(holders: Holders, bands: Bands, root: int, space: _Space) -> None:
    """Set `held` and `rates` to the root's count and share of each band.

    The root's baskets are banded as if one item smaller. An item's expected baskets with the root
    are then its baskets weighted by those rates, plus the `moves` of those that the two share.
    """
    _, _, held, rates, moves = space
    for label in range(len(moves)):
        moves[label] = 0
    for slot in range(holders.starts[root], holders.starts[root + 1]):
        moves[bands.labels[holders.baskets[np.uint64(slot)]]] += 1  # for now, a count
    for band in range(len(rates)):
        staying, leaving, arriving = moves[2 * band], moves[2 * band + 1], moves[2 * band + 3]
        held[band] = staying + arriving
        rates[band] = held[band] / max(bands.totals[band] - leaving + arriving, 1)
        moves[2 * band], moves[2 * band + 1] = 0, rates[max(band - 1, 0)] - rates[band]


@in_place_kernel
def _expected(bands: Bands, item: int, rates: Floats, expected: float, enough: float) -> float:
    """Add the item's baskets at these rates, largest bands first, until that passes `enough`."""
    for place in range(bands.starts[item + 1] - 1, bands.starts[item] - 1, -1):
        if expected > enough:
            break
        expected += bands.counts[place] * rates[bands.bands[place]]
    return expected


@kernel
def _unexpected_pairs(
    holders: Holders,
    bands: Bands,
    wanted: Bools,
    ceilings: Floats,
    first: int,
    last: int,
    space: _Space,
) -> Floats:
    sums, met, held, rates, moves = space
    found = []
    for root in range(first, last):
        if not wanted[root]:
            continue
        _weigh_bands(holders, bands, root, space)
        for place in range(_gather(holders, root, root, bands.labels, moves, space)):
            item = met[place]
            count, moved = int(sums[item, _COUNT]), sums[item, _WEIGHT]
            sums[item, _COUNT] = sums[item, _WEIGHT] = 0
            if not ceilings[count] or not wanted[item]:
                continue
            expected = _expected(bands, item, rates, moved, ceilings[count])
            if expected <= ceilings[count]:
                most = -float(count)  # since each shared basket may have left its band
                for entry in range(bands.starts[item], bands.starts[item + 1]):
                    most += min(bands.counts[entry], held[bands.bands[entry]])
                found.append((float(root), float(item), float(count), expected, most))
    pairs = np.empty((len(found), 5))
    for row in range(len(found)):
        for column in range(5):
            pairs[row, column] = found[row][column]
    return pairs


@in_place_kernel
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


@in_place_kernel
def _best_neighbours(
    holders: Holders,
    bands: Bands,
    by_size: Floats,
    roots: Bools,
    offered: Bools,
    kinds: Ints,
    min_count: int,
    best: Neighbours,
    first: int,
    last: int,
    space: _Space,
) -> None:
    sums, met, _, rates, moves = space
    is_banded = len(rates) > 0
    weights = moves if is_banded else by_size
    for root in range(first, last):
        if not roots[root]:
            continue
        if is_banded:
            _weigh_bands(holders, bands, root, space)
        bar = 1.0 if is_banded else 0.0  # less than one extra basket is no link at all
        for place in range(_gather(holders, root, len(roots), bands.labels, weights, space)):
            item = met[place]
            count, score = sums[item, _COUNT], sums[item, _WEIGHT]
            sums[item, _COUNT] = sums[item, _WEIGHT] = 0
            if count < max(bar, min_count) or not offered[item] or kinds[item] == kinds[root]:
                continue
            if is_banded:
                score = count - _expected(bands, item, rates, score, count - bar)
            if score >= bar:
                keep_best(best, root, np.int64(item), score, int(count))
                bar = max(bar, best.scores[root, -1])
