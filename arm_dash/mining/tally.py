"""Counting passes for itemsets that are already known: by stretch, by value and by customer."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints, Words
from arm_dash.baskets import Baskets
from arm_dash.compiled import kernel
from arm_dash.mining.bits import list_bits, popcount
from arm_dash.mining.index import (
    Index,
    Unsigned,
    balanced_spans,
    build_index,
    look_ahead,
    ranks_by_code,
    rarest_first,
    values_by_row,
)
from arm_dash.mining.itemsets import Itemsets, distinct_itemsets
from arm_dash.threads import in_threads, spans

# Counts and sums add up over runs of baskets, so a huge file never needs a huge index.
_BASKETS_AT_A_TIME = 500_000


class _Groups(NamedTuple):
    """The wanted itemsets by rarest item: rank r has `positions[starts[r]:starts[r + 1]]`."""

    itemsets: Itemsets
    wanted: Ints
    rank_of: Unsigned
    starts: Ints
    positions: Ints  # into `wanted`


def recounted(baskets: Baskets, itemsets: Itemsets, chosen: Ints) -> Itemsets:
    """The itemsets, with the chosen ones counted in other baskets that use the same item codes."""
    wanted, _ = distinct_itemsets(itemsets, np.append(chosen, 0))
    everything, end = np.arange(len(baskets)), np.array([len(baskets)])
    counts = np.zeros_like(itemsets.counts)
    counts[wanted] = count_before(baskets, itemsets, wanted, everything, end)[:, 0]
    return itemsets._replace(counts=counts)


def count_before(
    baskets: Baskets, itemsets: Itemsets, wanted: Ints, order: Ints, cuts: Ints
) -> Ints:
    """Element [i, j] counts the baskets in `order[:cuts[j]]` that hold itemset `wanted[i]`.

    With baskets ordered by size, this is each itemset's cumulative histogram of basket sizes.
    """
    ranked, groups = _group(baskets, itemsets, wanted)
    before = np.zeros((len(wanted), len(cuts)), np.int32)
    before[itemsets.starts[wanted + 1] == 0] = cuts  # every basket holds the empty itemset
    for start, stop in spans(len(order), _BASKETS_AT_A_TIME):
        index = build_index(baskets, ranked, order[start:stop])
        cut_places = index.row_starts[cuts.clip(start, stop) - start]
        _for_roots("Counting by basket size", _count_roots, index, groups, cut_places, before)
    return before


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
            _for_roots("Adding up amounts", _sum_roots, index, groups, arranged, totals)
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
        _for_roots("Counting customers", _repeat_roots, index, groups, owner_at, repeats)
    return repeats


def _for_roots(stage: str, work: Callable[..., None], index: Index, *arguments: object) -> None:
    tasks = balanced_spans(index, index.end)
    in_threads(stage, lambda roots: work(index, *roots, *arguments), tasks)


def _group(baskets: Baskets, itemsets: Itemsets, wanted: Ints) -> tuple[Ints, _Groups]:
    wanted = wanted.astype(np.int64, copy=False)
    ranked = rarest_first(baskets, _items_used(itemsets, wanted, len(baskets.items)))
    rank_of = ranks_by_code(baskets, ranked)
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
def _sort_by_root(
    itemsets: Itemsets, wanted: Ints, rank_of: Unsigned, end: int
) -> tuple[Ints, Ints]:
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
    index: Index, root: int, groups: _Groups, row_of: Unsigned, word_of: Words, values: Floats
) -> tuple[Words, Floats]:
    """Over the root's baskets: a bitset, and a column of values if given, per item of its group.

    Sets `row_of` for those items' ranks; the values of all others land in the spare column 0.
    `word_of` collects 64 baskets at a time for every rank, which is quicker than choosing.
    """
    rows, _, places, starts, end = index
    ranks = _number_rows(root, groups, row_of)
    basket_total = starts[root + 1] - starts[root]
    bitsets = np.empty((len(ranks) + 1, basket_total // 64 + 1), np.uint64)
    projected = np.empty((basket_total if len(values) else 0, len(ranks) + 1))
    for word in range(bitsets.shape[1]):
        for row in range(len(ranks)):
            word_of[ranks[row]] = 0
        for basket in range(64 * word, min(64 * word + 64, basket_total)):
            look_ahead(rows, places, starts[root] + basket)
            place, bit = np.uint64(places[starts[root] + basket]), np.uint64(1 << basket % 64)
            while rows[place] != end:
                rank = rows[place]
                word_of[rank] |= bit
                if len(values):
                    projected[np.uint64(basket), row_of[rank]] = values[place]
                place += np.uint64(1)
        for row in range(len(ranks)):
            bitsets[row + 1, word] = word_of[ranks[row]]
    return bitsets, projected


@kernel
def _number_rows(root: int, groups: _Groups, row_of: Unsigned) -> Ints:
    """The ranks that the root's itemsets use. `row_of` numbers them from 1."""
    starts, items, _, _ = groups.itemsets
    row_of[root:] = 0
    ranks, total = np.empty(len(row_of) - root, np.int32), 0
    for position in groups.positions[groups.starts[root] : groups.starts[root + 1]]:
        for entry in range(starts[groups.wanted[position]], starts[groups.wanted[position] + 1]):
            rank = groups.rank_of[items[entry]]
            if not row_of[rank]:
                ranks[total], row_of[rank] = rank, total + 1
                total += 1
    return ranks[:total]


@kernel
def _intersect(
    bitsets: Words,
    row_of: Unsigned,
    rank_of: Unsigned,
    items: Ints,
    first: int,
    last: int,
    held: Words,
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
    index: Index, first: int, last: int, groups: _Groups, cut_places: Unsigned, before: Ints
) -> None:
    (starts, items, _, _), wanted, rank_of, _, _ = groups
    row_of, word_of = np.zeros(index.end, np.uint32), np.zeros(index.end, np.uint64)
    cut_word, cut_mask = np.empty(len(cut_places), np.uint64), np.empty(len(cut_places), np.uint64)
    for root in range(first, last):
        if groups.starts[root] == groups.starts[root + 1]:
            continue
        bitsets, _ = _project(index, root, groups, row_of, word_of, np.empty(0))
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
                before[position, cut] += earlier[cut_word[cut]] + popcount(last_word)


@kernel
def _repeat_roots(
    index: Index, first: int, last: int, groups: _Groups, owner_at: Ints, repeats: Ints
) -> None:
    """Baskets are in order of owner, so an owner's baskets are one run of an itemset's."""
    (starts, items, _, _), wanted, rank_of, _, _ = groups
    row_of, word_of = np.zeros(index.end, np.uint32), np.zeros(index.end, np.uint64)
    for root in range(first, last):
        if groups.starts[root] == groups.starts[root + 1]:
            continue
        bitsets, _ = _project(index, root, groups, row_of, word_of, np.empty(0))
        held = np.empty(bitsets.shape[1], np.uint64)
        members, owners = np.empty(64 * len(held), np.uint32), np.empty(64 * len(held), np.int32)
        for slot in range(index.starts[root], index.starts[root + 1]):
            owners[slot - index.starts[root]] = owner_at[index.places[slot]]
        for position in groups.positions[groups.starts[root] : groups.starts[root + 1]]:
            itemset = wanted[position]
            _intersect(bitsets, row_of, rank_of, items, starts[itemset], starts[itemset + 1], held)
            run = returns = pairs = 0
            for member in range(1, list_bits(held, members)):
                is_same = owners[members[member]] == owners[members[member - 1]]
                run = (run + 1) * is_same
                returns += is_same
                pairs += run
            repeats[position, 0] += returns
            repeats[position, 1] += pairs


@kernel
def _sum_roots(
    index: Index, first: int, last: int, groups: _Groups, values: Floats, sums: Floats
) -> None:
    (starts, items, _, _), wanted, rank_of, _, _ = groups
    row_of, word_of = np.zeros(index.end, np.uint32), np.zeros(index.end, np.uint64)
    for root in range(first, last):
        if groups.starts[root] == groups.starts[root + 1]:
            continue
        bitsets, projected = _project(index, root, groups, row_of, word_of, values)
        held = np.empty(bitsets.shape[1], np.uint64)
        members = np.empty(64 * len(held), np.uint32)
        for position in groups.positions[groups.starts[root] : groups.starts[root + 1]]:
            itemset = wanted[position]
            _intersect(bitsets, row_of, rank_of, items, starts[itemset], starts[itemset + 1], held)
            count = list_bits(held, members)
            for entry in range(starts[itemset], starts[itemset + 1]):
                row = row_of[rank_of[items[entry]]]
                even, odd = 0.0, projected[members[count - 1], row] if count % 2 else 0.0
                for pair in range(count // 2):  # two sums, so that neither waits for the other
                    even += projected[members[2 * pair], row]
                    odd += projected[members[2 * pair + 1], row]
                sums[entry] += even + odd
