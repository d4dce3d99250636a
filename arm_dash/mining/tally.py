"""Counting itemsets that are already known: by band, by value and by customer."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from queue import SimpleQueue
from typing import Any, NamedTuple

import numpy as np

from arm_dash.arrays import Floats, Ints, Words
from arm_dash.baskets import Baskets
from arm_dash.lean import lean_kernel, subkernel
from arm_dash.mining.bits import lowest_bit, popcount, prefetch
from arm_dash.mining.eclat import LONGEST
from arm_dash.mining.index import (
    Index,
    Unsigned,
    balanced_spans,
    build_index,
    look_ahead,
    ranks_by_code,
    rarest_first,
)
from arm_dash.mining.itemsets import Itemsets
from arm_dash.mining.lanes import LANES
from arm_dash.threads import in_threads, one_per_thread, spans, thread_count

_MOST_WORDS = 32_000_000  # bounds the bitsets at 256 MB
_ITEMSETS_PER_TASK = (16, 20_000)


class Bands(NamedTuple):
    """With r items taken off its size, basket b is in the band `band_of[r, labels[b]]`."""

    labels: Ints  # int32
    band_of: Unsigned  # ascending in every row

    @property
    def total(self) -> int:
        return int(self.band_of.max(initial=0)) + 1


class _Chains(NamedTuple):
    """Itemsets listed by item: `latest[code]`, then each one's `earlier`, and so on to 0.

    `earlier` stands beside that item or, if they are listed by their roots alone, the first item.
    """

    latest: Ints
    earlier: Ints
    roots: Ints  # by itemset: the code of its first item by `rarest_first`


class _Bitsets(NamedTuple):
    """Beside each item of an itemset, `rows` has where its bitset starts in `words`.

    Bit i stands for the root's i-th basket, `holders[spans[root, 0] + i]`.
    """

    starts: Ints  # the itemsets'
    rows: Unsigned
    words: Words
    roots: Ints
    spans: Ints  # [code] = its first slot in the index, and the one after its last
    holders: Unsigned


# The bitsets, `wanted`, where a span of it starts and stops, and room for a bitset and its baskets.
_Task = tuple[_Bitsets, Ints, int, int, Words, Unsigned]


class Tally:
    """The baskets that hold each `wanted` itemset, found once for any number of counts.

    Any part of `wanted` can be counted, in ascending order. Counting by these `bands` is quickest.
    """

    def __init__(
        self, baskets: Baskets, itemsets: Itemsets, wanted: Ints, bands: Bands | None = None
    ) -> None:
        self.baskets, self.itemsets, self.wanted, self.bands = baskets, itemsets, wanted, bands
        chains, loads = self._chains(wanted)
        self._ranked = rarest_first(baskets, loads >= 0)
        if bands is None:
            self._order = np.arange(len(baskets))
        else:  # By size too, so that sums round alike whichever sizes share a label.
            keys = (baskets.sizes, bands.labels)
            small = [key.astype(np.min_scalar_type(key.max(initial=0))) for key in keys]
            self._order = np.lexsort(small)  # small keys get a radix sort
        index, self._sources = build_index(baskets, self._ranked, self._order)
        self._spans = np.zeros((len(baskets.items), 2), np.int64)
        self._spans[self._ranked] = np.column_stack([index.starts[:-1], index.starts[1:]])
        fits = self._room(loads)[-1] <= _MOST_WORDS
        self._kept = self._project(index, chains, loads) if fits else index

    def count_by_band(self, wanted: Ints, bands: Bands, reach: int = LONGEST) -> Ints:
        """Element [r, i, k] counts the baskets with `wanted[i]` in band k, with r items taken off.

        It is filled only where r is the itemset's length or up to `reach` less, and r wraps round
        the axis. With r first, the parts that are never filled lie together, and take no memory.
        Lanes can be loaded from any element.
        """
        band_of, labels = bands.band_of, bands.labels.take(self._order)
        shape = (min(reach + 1, len(band_of)), len(wanted), bands.total)
        kind: Any = np.uint16 if len(labels) <= np.iinfo(np.uint16).max else np.int32
        counts: Ints = np.zeros(math.prod(shape) + LANES, kind)[:-LANES].reshape(shape)
        if 0 in wanted[:1]:  # the empty itemset is in every basket
            by_label = np.bincount(labels, minlength=band_of.shape[1])
            counts[0, 0] = np.bincount(band_of[0], by_label, bands.total)
        fewest = bands.total // 2 if bands is self.bands else len(labels) + 1
        widest = max(bands.total, band_of.shape[1])
        ends = one_per_thread(lambda: np.zeros((len(band_of) + 1, widest), np.uint32))

        def count(task: _Task) -> None:
            _count_bands(*task, labels, band_of, reach, fewest, ends(), counts)

        self._each_itemset("Counting by basket size", wanted, count)
        return counts

    def count_repeats(self, wanted: Ints, owners: Ints) -> Ints:
        """Σ(cₕ − 1) and Σcₕ(cₕ − 1)/2, where owner h has cₕ > 0 baskets with each itemset.

        Baskets whose owner is -1 have nothing in common.
        """
        repeats, owners = np.zeros((2, len(wanted)), np.int64), owners.take(self._order) + 1
        seen = one_per_thread(lambda: np.zeros(owners.max() + 1, np.int32))

        def count(task: _Task) -> None:
            _count_returns(*task, owners, seen(), repeats)

        self._each_itemset("Counting customers", wanted, count)
        return repeats

    def sum_values(self, wanted: Ints, values: Floats) -> Floats:
        """Beside each item of the itemsets: its values summed over the baskets that hold them."""
        sums, items = np.empty(len(self.itemsets.items)), self.itemsets.items
        space, slots = self._space(), np.append(0, self._spans[self._ranked, 1])
        spares: SimpleQueue[Floats] = SimpleQueue()  # too large for many threads to have one each
        for _ in range(min(thread_count(), _MOST_WORDS // (len(self.baskets) + 1) + 1)):
            spares.put(np.empty(len(self.baskets)))

        def add_up(part: Ints, bitsets: _Bitsets) -> None:
            source = (items, *self._chains(part, every_item=True)[0][:2], self._sources.entries)

            def work(ranks: tuple[int, int]) -> None:
                codes, by_basket = self._ranked[slice(*ranks)], spares.get()
                try:
                    _sum_items(bitsets, codes, *source, values, by_basket, *space(), sums)
                finally:
                    spares.put(by_basket)

            in_threads("Adding up amounts", work, balanced_spans(slots))

        for first, last, bitsets in self._parts(wanted):
            add_up(wanted[first:last], bitsets)
        return sums

    def _each_itemset(self, stage: str, wanted: Ints, work: Callable[[_Task], None]) -> None:
        space = self._space()
        size = np.clip(len(wanted) // (8 * thread_count()), *_ITEMSETS_PER_TASK)
        for first, last, bitsets in self._parts(wanted):
            tasks = [(bitsets, wanted, first + a, first + b) for a, b in spans(last - first, size)]
            in_threads(stage, lambda task: work((*task, *space())), tasks)

    def _space(self) -> Callable[[], tuple[Words, Unsigned]]:
        most = self.baskets.item_counts.max(initial=0) + 1
        return one_per_thread(lambda: (np.empty(most, np.uint64), np.empty(most, np.uint32)))

    def _parts(self, wanted: Ints) -> Iterator[tuple[int, int, _Bitsets]]:
        """Spans of `wanted` with their bitsets, made anew if they were too many to keep."""
        first = int(0 in wanted[:1])
        if isinstance(self._kept, _Bitsets):
            yield first, len(wanted), self._kept
            return
        roots = self._chains(wanted)[0].roots[wanted[first:]]
        words = self.itemsets.lengths[wanted[first:]] * (self.baskets.item_counts[roots] // 64 + 1)
        cuts = first + np.flatnonzero(np.diff(np.cumsum(words) // _MOST_WORDS, prepend=-1))
        for start, stop in pairwise([*cuts, len(wanted)]):
            yield start, stop, self._project(self._kept, *self._chains(wanted[start:stop]))

    def _chains(self, wanted: Ints, every_item: bool = False) -> tuple[_Chains, Ints]:
        """The itemsets by their roots or by every item, and each item's load.

        That is the total length of the itemsets whose root it is, or -1 if it is in none at all.
        """
        starts, items, _, counts = self.itemsets
        item_counts = self.baskets.item_counts
        latest, loads = np.zeros(len(item_counts), np.int32), np.full(len(item_counts), -1)
        chains = _Chains(latest, np.empty_like(items), np.empty(len(counts), np.int32))
        _chain(starts, items, wanted[wanted > 0], item_counts, every_item, chains, loads)
        return chains, loads

    def _room(self, loads: Ints) -> Ints:
        """Where each rank's bitsets can start, if it has as many as it might need."""
        rows = loads[self._ranked].clip(0, np.arange(len(self._ranked), 0, -1))
        return np.append(0, np.cumsum(rows * (self.baskets.item_counts[self._ranked] // 64 + 1)))

    def _project(self, index: Index, chains: _Chains, loads: Ints) -> _Bitsets:
        starts, items, _, _ = self.itemsets
        room, rank_of = self._room(loads), ranks_by_code(self.baskets, self._ranked)
        rows, words = np.empty(len(items), np.uint32), np.empty(room[-1], np.uint64)
        source = (starts, items, chains.latest[self._ranked], chains.earlier, rank_of)

        def project(roots: tuple[int, int]) -> None:
            ranks, row_of = np.zeros((2, index.end), np.uint32)
            space = (int(room[roots[0]]), ranks, row_of, np.zeros(index.end, np.uint64))
            _project_roots(index, *(*roots, *source, *space), rows, words)

        in_threads("Finding baskets", project, balanced_spans(index.starts))
        return _Bitsets(starts, rows, words, chains.roots, self._spans, self._sources.holders)


def recounted(
    baskets: Baskets, itemsets: Itemsets, chosen: Ints, tally: Tally | None = None
) -> Itemsets:
    """The itemsets, with the chosen ones counted in other baskets that use the same item codes."""
    wanted, counts = itemsets.among(np.append(chosen, 0)), np.zeros_like(itemsets.counts)
    one_band = Bands(np.zeros(len(baskets), np.int32), np.zeros((1, 1), np.uint32))
    tally = tally or Tally(baskets, itemsets, wanted, one_band)
    counts[wanted] = tally.count_by_band(wanted, one_band)[0, :, 0]
    return itemsets._replace(counts=counts)


@lean_kernel
def _chain(
    starts: Ints,
    items: Ints,
    wanted: Ints,
    item_counts: Ints,
    every_item: bool,
    chains: _Chains,
    loads: Ints,
) -> None:
    latest, earlier, roots = chains
    for position in range(len(wanted)):
        itemset = wanted[position]
        start, end = starts[itemset], starts[itemset + 1]
        rarest = 2**63 - 1
        for entry in range(start, end):
            code = items[entry]
            key = item_counts[code] << 32 | code
            rarest = key if key < rarest else rarest
            loads[code] += loads[code] < 0
            if every_item:
                earlier[entry], latest[code] = latest[code], itemset
        roots[itemset] = root = np.uint32(rarest)
        loads[root] += end - start
        if not every_item:
            earlier[start], latest[root] = latest[root], itemset


@lean_kernel
def _project_roots(
    index: Index,
    first: int,
    last: int,
    starts: Ints,
    items: Ints,
    latest: Ints,
    earlier: Ints,
    rank_of: Unsigned,
    free: int,
    ranks: Unsigned,
    row_of: Unsigned,
    word_of: Words,
    rows: Unsigned,
    words: Words,
) -> None:
    """For each root, write from `words[free]` on a bitset for each item that its itemsets use.

    Those items are listed in `ranks`, and `row_of` has one more than where each one's starts.
    `word_of` collects 64 baskets at a time for every rank, which is quicker than choosing.
    """
    ranked_rows, places, slots, _ = index
    one = np.uint64(1)
    for root in range(first, last):
        width, itemset = ((slots[root + 1] - slots[root]) >> 6) + 1, latest[root]
        total, highest = 0, root
        while itemset:
            for entry in range(starts[itemset], starts[itemset + 1]):
                rank = rank_of[items[entry]]
                if not row_of[rank]:
                    ranks[total], row_of[rank] = rank, free + total * width + 1
                    total, highest = total + 1, rank if rank > highest else highest
                rows[entry] = row_of[rank] - 1
            itemset = earlier[starts[itemset]]
        for word in range(width if total else 0):
            for row in range(total):
                word_of[ranks[row]] = 0
            slot, bit = slots[root] + 64 * word, one
            while bit and slot < slots[root + 1]:
                look_ahead(ranked_rows, places, slot)
                place = np.int64(places[slot])
                rank = ranked_rows[place]
                while rank <= highest:
                    word_of[rank] |= bit
                    place += 1
                    rank = ranked_rows[place]
                slot, bit = slot + 1, bit << one
            for row in range(total):
                words[free + row * width + word] = word_of[ranks[row]]
        for row in range(total):
            row_of[ranks[row]] = 0
        free += total * width


@subkernel
def _intersect(bitsets: _Bitsets, itemset: int, found: Words) -> tuple[int, int]:
    """Write the itemset's bitset to `found`. Returns its root's first slot, and the words used."""
    starts, rows, words, roots, spans, _ = bitsets
    first = spans[roots[itemset], 0]
    width = ((spans[roots[itemset], 1] - first) >> 6) + 1
    start, last = starts[itemset], starts[itemset + 1] - 1
    for word in range(width):
        found[word] = words[rows[start] + word] & words[rows[last] + word]
    for entry in range(start + 1, last):
        row = rows[entry]
        for word in range(width):
            found[word] &= words[row + word]
    return first, width


@subkernel
def _list_holders(
    holders: Unsigned, first: int, width: int, found: Words, members: Unsigned
) -> int:
    """Write the baskets in `found` to `members`, and return how many they are."""
    count = 0
    for word in range(width):
        bits = found[word]
        while bits:
            members[count] = holders[first + 64 * word + lowest_bit(bits)]
            bits &= bits - np.uint64(1)
            count += 1
    return count


@subkernel
def _find_band_ends(
    holders: Unsigned, first: int, last: int, labels: Ints, band_of: Unsigned, ends: Unsigned
) -> None:
    """`ends[r, k]`: how many of a root's baskets, in order of label, lie in bands up to k.

    The last row is for the end of each label. A band that no label has keeps the end 0.
    """
    for slot in range(first, last):
        ends[len(band_of), labels[holders[slot]]] = slot - first + 1
    end = 0
    for label in range(band_of.shape[1]):
        end = ends[len(band_of), label] if ends[len(band_of), label] else end
        ends[len(band_of), label] = 0
        for removed in range(len(band_of)):
            ends[removed, band_of[removed, label]] = end


@lean_kernel
def _count_bands(
    bitsets: _Bitsets,
    wanted: Ints,
    first: int,
    last: int,
    found: Words,
    members: Unsigned,
    labels: Ints,
    band_of: Unsigned,
    reach: int,
    fewest: int,
    ends: Unsigned,
    counts: Ints,
) -> None:
    """Where baskets are in order of band, an itemset in `fewest` or more is counted band by band,
    from the bits before each band's end. Any other is counted basket by basket.
    """
    starts, _, _, roots, spans, holders = bitsets
    known_root, one = -1, np.uint64(1)
    for position in range(first, last):
        itemset = wanted[position]
        length, root = starts[itemset + 1] - starts[itemset], roots[itemset]
        slot, width = _intersect(bitsets, itemset, found)
        count = 0
        for word in range(width):
            members[word] = count
            count += popcount(found[word])
        if count < fewest:
            _list_holders(holders, slot, width, found, members)
        elif root != known_root:
            _find_band_ends(holders, slot, spans[root, 1], labels, band_of, ends)
            known_root = root
        for removed in range(length - reach if length > reach else 0, len(band_of)):
            if removed > length:
                break
            plane = np.uint32(removed) % np.uint32(len(counts))
            if count < fewest:
                for member in range(count):
                    counts[plane, position, band_of[removed, labels[members[member]]]] += 1
                continue
            so_far = 0
            for band in range(counts.shape[2]):
                word, bit = ends[removed, band] >> 6, np.uint64(ends[removed, band] & 63)
                up_to = members[word] + popcount(found[word] & (one << bit) - one)
                up_to = up_to if up_to > so_far else so_far
                counts[plane, position, band], so_far = up_to - so_far, up_to


@lean_kernel
def _count_returns(
    bitsets: _Bitsets,
    wanted: Ints,
    first: int,
    last: int,
    found: Words,
    members: Unsigned,
    owners: Ints,
    seen: Ints,
    repeats: Ints,
) -> None:
    """`seen` is each owner's baskets so far, and stays 0 for owner 0, who is unknown."""
    for position in range(first, last):
        slot, width = _intersect(bitsets, wanted[position], found)
        count = _list_holders(bitsets.holders, slot, width, found, members)
        returns = pairs = 0
        for member in range(count):
            members[member] = owner = owners[members[member]]
            returns, pairs = returns + (seen[owner] > 0), pairs + seen[owner]
            seen[owner] += owner > 0
        for member in range(count):
            seen[members[member]] = 0
        repeats[0, position], repeats[1, position] = returns, pairs


@lean_kernel
def _sum_items(
    bitsets: _Bitsets,
    codes: Ints,
    items: Ints,
    latest: Ints,
    earlier: Ints,
    entries: Unsigned,
    values: Floats,
    by_basket: Floats,
    found: Words,
    members: Unsigned,
    sums: Floats,
) -> None:
    """Spread one item's values out by basket, and add them up for each itemset that has it."""
    starts, _, _, _, spans, holders = bitsets
    for place in range(len(codes)):
        code = codes[place]
        itemset = latest[code]
        for slot in range(spans[code, 0], spans[code, 1] if itemset else 0):
            by_basket[holders[slot]] = values[entries[slot]]
        while itemset:
            entry = starts[itemset]
            for other in range(starts[itemset], starts[itemset + 1]):
                entry += items[other] < code
            prefetch(starts, earlier[entry])
            slot, width = _intersect(bitsets, itemset, found)
            total = 0.0
            for word in range(width):
                bits, part = found[word], 0.0  # one long sum would stray from the whole cents
                while bits:
                    part += by_basket[holders[slot + 64 * word + lowest_bit(bits)]]
                    bits &= bits - np.uint64(1)
                total += part
            sums[entry], itemset = total, earlier[entry]
