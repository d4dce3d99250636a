"""Counting passes for itemsets that are already known: by stretch of baskets, and by value."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints, Words
from arm_dash.baskets import Baskets
from arm_dash.compiled import kernel
from arm_dash.mining.bits import popcount, set_bit
from arm_dash.mining.index import (
    Index,
    Unsigned,
    balanced_spans,
    build_index,
    rarest_first,
    values_by_row,
)
from arm_dash.mining.itemsets import Itemsets
from arm_dash.threads import in_threads

__all__ = ["count_before", "count_itemsets", "sum_values"]


class _Groups(NamedTuple):
    """The wanted itemsets by rarest item: rank r has `positions[starts[r]:starts[r + 1]]`."""

    itemsets: Itemsets
    wanted: Ints
    rank_of: Ints
    starts: Ints
    positions: Ints  # into `wanted`


def count_itemsets(baskets: Baskets, itemsets: Itemsets, wanted: Ints) -> Ints:
    """How many baskets hold each wanted itemset."""
    everything = np.arange(len(baskets))
    return count_before(baskets, itemsets, wanted, everything, np.array([len(baskets)]))[:, 0]


def count_before(
    baskets: Baskets, itemsets: Itemsets, wanted: Ints, order: Ints, cuts: Ints
) -> Ints:
    """Element [i, j] counts the baskets in `order[:cuts[j]]` that hold itemset `wanted[i]`.

    With baskets ordered by size, this is each itemset's cumulative histogram of basket sizes.
    """
    ranked, groups = _group(baskets, itemsets, wanted)
    index = build_index(baskets, ranked, order)
    before = np.empty((len(wanted), len(cuts)), np.int32)
    before[itemsets.starts[wanted + 1] == 0] = cuts  # every basket holds the empty itemset
    cut_places = index.row_starts[cuts]
    _for_roots("Counting by basket size", _count_roots, index, groups, cut_places, before)
    return before


def sum_values(baskets: Baskets, itemsets: Itemsets, wanted: Ints, values: Floats) -> Floats:
    """Beside each of `itemsets.items`: that item's values, summed where the itemset is held."""
    ranked, groups = _group(baskets, itemsets, wanted)
    index = build_index(baskets, ranked, np.arange(len(baskets)))
    sums = np.zeros(len(itemsets.items))
    arranged = values_by_row(baskets, ranked, index, values)
    _for_roots("Adding up amounts", _sum_roots, index, groups, arranged, sums)
    return sums


def _for_roots(stage: str, work: Callable[..., None], index: Index, *arguments: object) -> None:
    tasks = balanced_spans(index, index.end)
    in_threads(stage, lambda roots: work(index, *roots, *arguments), tasks)


def _group(baskets: Baskets, itemsets: Itemsets, wanted: Ints) -> tuple[Ints, _Groups]:
    wanted = wanted.astype(np.int64, copy=False)
    ranked = rarest_first(baskets, _items_used(itemsets, wanted, len(baskets.items)))
    rank_of = np.zeros(len(baskets.items), np.int32)
    rank_of[ranked] = np.arange(len(ranked))
    starts, positions = _sort_by_root(itemsets, wanted, rank_of, len(ranked))
    return ranked, _Groups(itemsets, wanted, rank_of, starts, positions)


@kernel
def _items_used(itemsets: Itemsets, wanted: Ints, item_total: int) -> Bools:
    used = np.zeros(item_total, np.bool_)
    for itemset in wanted:
        for entry in range(itemsets.starts[itemset], itemsets.starts[itemset + 1]):
            used[itemsets.items[entry]] = True
    return used


@kernel
def _sort_by_root(itemsets: Itemsets, wanted: Ints, rank_of: Ints, end: int) -> tuple[Ints, Ints]:
    """A counting sort by rarest item. The empty itemset goes after the last rank."""
    roots, starts = np.empty(len(wanted), np.int64), np.zeros(end + 3, np.int64)
    for position, itemset in enumerate(wanted):
        root = end
        for entry in range(itemsets.starts[itemset], itemsets.starts[itemset + 1]):
            root = min(root, rank_of[itemsets.items[entry]])
        roots[position] = root
        starts[root + 2] += 1
    for rank in range(end + 2):
        starts[rank + 1] += starts[rank]
    positions = np.empty(len(wanted), np.int64)
    for position in range(len(wanted)):
        positions[starts[roots[position] + 1]] = position
        starts[roots[position] + 1] += 1
    return starts, positions


@kernel
def _project(
    index: Index, root: int, groups: _Groups, row_of: Unsigned, values: Floats
) -> tuple[Words, Floats]:
    """Over the root's baskets: a bitset, and a row of values if given, per item of its group.

    Sets `row_of` for those items' ranks. All other items land in the spare row 0.
    """
    rows, _, places, starts, end = index
    item_starts, items, _, _ = groups.itemsets
    row_of[root:] = 0
    row_total = 1
    for position in groups.positions[groups.starts[root] : groups.starts[root + 1]]:
        itemset = groups.wanted[position]
        for entry in range(item_starts[itemset], item_starts[itemset + 1]):
            if not row_of[groups.rank_of[items[entry]]]:
                row_of[groups.rank_of[items[entry]]] = row_total
                row_total += 1
    basket_total = starts[root + 1] - starts[root]
    bitsets = np.zeros((row_total, basket_total // 64 + 1), np.uint64)
    projected = np.empty((row_total, basket_total if len(values) else 0))
    for basket in range(basket_total):
        place = np.uint64(places[starts[root] + basket])
        while rows[place] != end:
            row = row_of[rows[place]]
            if row:
                set_bit(bitsets, row, basket)
                if len(values):
                    projected[row, basket] = values[place]
            place += np.uint64(1)
    return bitsets, projected


@kernel
def _intersect(
    bitsets: Words, row_of: Unsigned, rank_of: Ints, items: Ints, first: int, last: int, held: Words
) -> None:
    """Set `held` to the baskets that hold all of `items[first:last]`."""
    for word in range(len(held)):
        held[word] = ~np.uint64(0)
    for entry in range(first, last):
        row = row_of[rank_of[items[entry]]]
        for word in range(len(held)):
            held[word] &= bitsets[row, word]


@kernel
def _count_roots(
    index: Index, first: int, last: int, groups: _Groups, cut_places: Ints, before: Ints
) -> None:
    (starts, items, _, _), wanted, rank_of, _, _ = groups
    row_of = np.zeros(index.end, np.uint32)
    cut_word, cut_mask = np.empty(len(cut_places), np.uint64), np.empty(len(cut_places), np.uint64)
    for root in range(first, last):
        if groups.starts[root] == groups.starts[root + 1]:
            continue
        bitsets, _ = _project(index, root, groups, row_of, np.empty(0))
        slot = index.starts[root]
        for cut, place in enumerate(cut_places):
            while slot < index.starts[root + 1] and index.places[slot] < place:
                slot += 1
            cut_word[cut], bit = divmod(slot - index.starts[root], 64)
            cut_mask[cut] = (np.uint64(1) << np.uint64(bit)) - np.uint64(1)
        held, earlier = np.empty(bitsets.shape[1], np.uint64), np.zeros(bitsets.shape[1], np.int64)
        for position in groups.positions[groups.starts[root] : groups.starts[root + 1]]:
            itemset = wanted[position]
            _intersect(bitsets, row_of, rank_of, items, starts[itemset], starts[itemset + 1], held)
            count = 0
            for word in range(len(held)):
                earlier[word] = count
                count += popcount(held[word])
            for cut in range(len(cut_word)):
                last_word = held[cut_word[cut]] & cut_mask[cut]
                before[position, cut] = earlier[cut_word[cut]] + popcount(last_word)


@kernel
def _sum_roots(
    index: Index, first: int, last: int, groups: _Groups, values: Floats, sums: Floats
) -> None:
    (starts, items, _, _), wanted, rank_of, _, _ = groups
    row_of = np.zeros(index.end, np.uint32)
    for root in range(first, last):
        if groups.starts[root] == groups.starts[root + 1]:
            continue
        bitsets, projected = _project(index, root, groups, row_of, values)
        held = np.empty(bitsets.shape[1], np.uint64)
        members = np.empty(64 * len(held), np.uint32)
        for position in groups.positions[groups.starts[root] : groups.starts[root + 1]]:
            itemset = wanted[position]
            _intersect(bitsets, row_of, rank_of, items, starts[itemset], starts[itemset + 1], held)
            count = 0
            for word, bits in enumerate(held):
                while bits:
                    lower = bits - np.uint64(1)
                    members[count] = 64 * word + popcount(lower & ~bits)
                    bits &= lower
                    count += 1
            for entry in range(starts[itemset], starts[itemset + 1]):
                row, total = row_of[rank_of[items[entry]]], 0.0
                for member in range(count):
                    total += projected[row, members[member]]
                sums[entry] = total
