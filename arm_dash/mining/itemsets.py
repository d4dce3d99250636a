"""Counted itemsets, each linked to the itemsets one item shorter."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from arm_dash.arrays import Bools, Ints
from arm_dash.lean import lean_kernel, subkernel
from arm_dash.mining.eclat import COUNT, LENGTH, LONGEST, RANK
from arm_dash.threads import in_background, in_threads

_STAGE = "Linking itemsets"
_LINKED_PER_TASK = 10_000


class Itemsets(NamedTuple):
    """Itemsets with all their subsets, shortest first. Itemset 0 is the empty one.

    Itemset i has the item codes `items[starts[i]:starts[i + 1]]`, ascending. Beside each of
    them, `without` has the itemset that is left when that item is taken out, so rules and
    evidence reach any subset in a few steps and never look one up.
    """

    starts: Ints
    items: Ints
    without: Ints
    counts: Ints

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def codes(self, itemset: int) -> Ints:
        return self.items[self.starts[itemset] : self.starts[itemset + 1]]

    def among(self, chosen: Ints) -> Ints:
        """The chosen itemsets, once each and in order."""
        return distinct(chosen, len(self.counts))[0]

    def holding_any(self, flagged: Bools) -> Bools:
        """Which itemsets hold an item whose code is flagged."""
        flags_before = np.concatenate([[0], np.cumsum(flagged.take(self.items), dtype=np.int32)])
        return np.diff(flags_before.take(self.starts)) > 0

    def closed(self) -> Bools:
        """Which itemsets have no superset here that is in as many baskets."""
        keeps_count = self.counts.take(self.without) == self.counts.repeat(self.lengths)
        return self._all_but(self.without[keeps_count])

    def maximal(self) -> Bools:
        """Which itemsets have no superset here."""
        return self._all_but(self.without)

    def _all_but(self, itemsets: Ints) -> Bools:
        kept = np.ones(len(self.counts), np.bool_)
        kept.put(itemsets, False)
        return kept


def distinct(chosen: Ints, total: int) -> tuple[Ints, Ints]:
    """What `np.unique(chosen, return_inverse=True)` gives for numbers under `total`, but faster."""
    used = np.zeros(total, np.bool_)
    used[chosen.astype(np.intp, copy=False)] = True  # the fast way to index
    numbers, positions = np.flatnonzero(used), np.empty(total, np.int32)
    positions[numbers] = np.arange(len(numbers))
    return numbers, positions.take(chosen)


def preorder_of(counts: Mapping[tuple[int, ...], int]) -> Ints:
    """Counts by ascending tuple of ranks, in the form that the native engine gives."""
    rows = [(len(ranks), ranks[-1], counts[ranks]) for ranks in sorted(counts)]
    return np.array(rows, np.int32).reshape(-1, 3)


def link_itemsets(preorder: Ints, ranked: Ints, basket_total: int) -> Itemsets:
    """Build `Itemsets` from an engine's rows. `ranked` gives the item code of each rank."""
    by_length = np.bincount(preorder[:, LENGTH], minlength=LONGEST + 1)
    by_length[0] = 1
    lengths = np.arange(len(by_length), dtype=np.int32).repeat(by_length)
    starts = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=starts[1:])
    items, without = np.empty((2, starts[-1]), np.int32)
    counts = np.full(len(lengths), basket_total, np.int64)
    ranks, first_child = np.zeros(len(lengths), np.int32), np.empty(len(lengths) + 1, np.int32)
    first_child[0], first_child[-1] = 1, len(lengths)

    firsts = np.append(0, np.cumsum(by_length))

    def link_children(parents: tuple[int, int]) -> None:
        _link_subsets(*parents, ranks, first_child, ranked, starts, items, without)

    def link() -> None:
        _arrange_by_length(preorder, firsts.copy(), ranks, first_child, counts)
        for length in range(lengths[-1]):  # each needs only the links of shorter itemsets
            parts = by_length[length + 1] // _LINKED_PER_TASK + 1
            edges = np.linspace(firsts[length], firsts[length + 1], parts + 1, dtype=np.int64)
            if parts > 1:
                in_threads(_STAGE, link_children, list(pairwise(edges)))
            else:
                link_children((edges[0], edges[1]))

    in_background(_STAGE, link)
    return Itemsets(starts, items, without, counts)


@lean_kernel
def _arrange_by_length(
    preorder: Ints, next_free: Ints, ranks: Ints, first_child: Ints, counts: Ints
) -> None:
    """Fill in each itemset's last rank, its first child and its count, by a counting sort.

    A child extends its parent by a later rank. Those of i run up to `first_child[i + 1]`.
    """
    for row in range(len(preorder)):
        length = preorder[row, LENGTH]
        itemset = next_free[length]
        next_free[length] += 1
        ranks[itemset], first_child[itemset] = preorder[row, RANK], next_free[length + 1]
        counts[itemset] = preorder[row, COUNT]


@lean_kernel
def _link_subsets(
    first: int,
    last: int,
    ranks: Ints,
    first_child: Ints,
    ranked: Ints,
    starts: Ints,
    items: Ints,
    without: Ints,
) -> None:
    """A child without its newest item is its parent. Without any other item, it is the child
    with the same last rank of what the parent is without that item.
    """
    for parent in range(first, last):
        children = range(first_child[parent], first_child[parent + 1])
        if first_child[parent] == first_child[parent + 1]:
            continue
        for child in children:
            code, place = ranked[ranks[child]], starts[child]
            for entry in range(starts[parent], starts[parent + 1]):
                place += items[entry] < code
            items[place], without[place] = code, parent
        for entry in range(starts[parent], starts[parent + 1]):
            position = entry - starts[parent]
            cousin, limit = np.int64(first_child[without[entry]]), first_child[without[entry] + 1]
            for child in children:
                cousin = _seek(ranks, cousin, limit, ranks[child])
                place = starts[child] + position + (items[entry] > ranked[ranks[child]])
                items[place], without[place] = items[entry], cousin


@subkernel
def _seek(ranks: Ints, start: Any, limit: int, rank: int) -> Any:
    """Where `rank` is in ascending `ranks[start:limit]`: galloping, as it is usually close."""
    step = 1
    while ranks[start] != rank:
        if start + step < limit and ranks[start + step] <= rank:
            start += step
            step *= 2
        else:
            step = step // 4 if step >= 4 else 1
    return start
