"""Counted itemsets, each linked to the itemsets one item shorter."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from arm_dash.arrays import Bools, Ints
from arm_dash.compiled import kernel
from arm_dash.mining.eclat import COUNT, LENGTH, LONGEST, RANK
from arm_dash.threads import in_background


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


def distinct_itemsets(itemsets: Itemsets, chosen: Ints) -> tuple[Ints, Ints]:
    """What `np.unique(chosen, return_inverse=True)` gives, without sorting."""
    used = np.zeros(len(itemsets.counts), np.bool_)
    used.put(chosen, True)
    return np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1).take(chosen)


def preorder_of(counts: Mapping[tuple[int, ...], int]) -> Ints:
    """Counts by ascending tuple of ranks, in the form that the native engine gives."""
    rows = [(len(ranks), ranks[-1], counts[ranks]) for ranks in sorted(counts)]
    return np.array(rows, np.int32).reshape(-1, 3)


def link_itemsets(preorder: Ints, ranked: Ints, basket_total: int) -> Itemsets:
    """Build `Itemsets` from an engine's rows. `ranked` gives the item code of each rank."""
    total, size = len(preorder) + 1, int(preorder[:, LENGTH].sum())
    itemsets = Itemsets(
        starts=np.zeros(total + 1, np.int32),
        items=np.empty(size, np.int32),
        without=np.empty(size, np.int32),
        counts=np.full(total, basket_total, np.int64),
    )

    def link() -> None:
        _link_subsets(itemsets, *_arrange_by_length(preorder, itemsets), ranked)

    in_background("Linking itemsets", link)
    return itemsets


@kernel
def _arrange_by_length(preorder: Ints, itemsets: Itemsets) -> tuple[Ints, Ints]:
    """Fill in starts and counts; return each itemset's last rank and its first child.

    A child extends its parent by a later rank. Those of i run up to `first_child[i + 1]`.
    """
    total = len(itemsets.counts)
    next_free = np.zeros(LONGEST + 2, np.int64)
    next_free[1] = 1
    for row in range(len(preorder)):
        next_free[preorder[row, LENGTH] + 1] += 1
    for length in range(2, len(next_free)):
        next_free[length] += next_free[length - 1]
    ranks, first_child = np.zeros(total, np.int32), np.empty(total + 1, np.int32)
    first_child[0], first_child[total] = 1, total
    for row in range(len(preorder)):
        length = preorder[row, LENGTH]
        itemset = next_free[length]
        next_free[length] += 1
        ranks[itemset], first_child[itemset] = preorder[row, RANK], next_free[length + 1]
        itemsets.counts[itemset], itemsets.starts[itemset + 1] = preorder[row, COUNT], length
    for itemset in range(total):
        itemsets.starts[itemset + 1] += itemsets.starts[itemset]
    return ranks, first_child


@kernel
def _link_subsets(itemsets: Itemsets, ranks: Ints, first_child: Ints, ranked: Ints) -> None:
    """A child without its newest item is its parent. Without any other item, it is the child
    with the same last rank of what the parent is without that item.
    """
    starts, items, without, _ = itemsets
    for parent in range(len(ranks)):
        children = range(first_child[parent], first_child[parent + 1])
        if not len(children):
            continue
        length = starts[parent + 1] - starts[parent]
        for child in children:
            code, place = ranked[ranks[child]], starts[child]
            for entry in range(starts[parent], starts[parent + 1]):
                place += items[entry] < code
            items[place], without[place] = code, parent
        for position in range(length):
            entry = starts[parent] + position
            cousin, limit = first_child[without[entry]], first_child[without[entry] + 1]
            for child in children:
                cousin = _seek(ranks, cousin, limit, ranks[child])
                place = starts[child] + position + (items[entry] > ranked[ranks[child]])
                items[place], without[place] = items[entry], cousin


@kernel
def _seek(ranks: Ints, start: int, limit: int, rank: int) -> int:
    """Where `rank` is in ascending `ranks[start:limit]`: galloping, as it is usually close."""
    step = 1
    while ranks[start] != rank:
        if start + step < limit and ranks[start + step] <= rank:
            start += step
            step *= 2
        else:
            step = max(1, step // 4)
    return start
