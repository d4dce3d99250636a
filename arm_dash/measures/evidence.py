"""A rule's comparisons among baskets of like size, and their p-values. See docs/evidence.md."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import in_place_kernel, subkernel
from arm_dash.measures.bands import band_cuts, size_bands
from arm_dash.measures.customers import Buyers
from arm_dash.measures.significance import Counts, excess_p
from arm_dash.mining.eclat import LONGEST
from arm_dash.mining.index import Unsigned
from arm_dash.mining.itemsets import Itemsets, distinct_itemsets
from arm_dash.mining.rules import Rules
from arm_dash.mining.tally import count_by_band
from arm_dash.threads import in_threads, spans, thread_count

# A comparison sets one item X of a rule against the other side T, in the context C of the rest of
# X's side. These are its four itemsets: C, C + X, C + T and C + X + T.
CONTEXT, WITH_ITEM, WITH_TARGET, WHOLE = range(4)

# Together these bound the memory that histograms take.
_RULES_AT_A_TIME = 500_000
_HISTOGRAM_CELLS = 50_000_000

# A block's figures stay in the processor's cache from the first sum to the last p-value.
_BLOCK_SIZES = (512, 16_384)
_STAGE = "Comparing baskets"

Result = TypeVar("Result")


class Histograms(NamedTuple):
    """Cumulative histograms over some strata's size bands."""

    before: Ints  # [itemset, column]
    lengths: Ints  # of those itemsets
    ends: Unsigned  # [items taken off, band] = column
    comparisons: Ints  # [comparison, role], as rows of `before`


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Some rules' comparisons. Row 0 of a figure is for X against T, and row 1 for T against X."""

    counts: Ints  # by itemset
    whole: Ints
    expected: Floats
    trials: Ints
    own: Floats  # the part of E that comes from comparing each of the rule's baskets with itself
    uses: Ints
    first_use: Ints

    def count(self, rows: Ints | slice = slice(None)) -> Ints:
        return self.counts.take(self.whole[rows])

    def largest(self, values: Floats) -> Floats:
        """For each rule, the largest of a figure over its comparisons and their directions."""
        either_way = values if values.ndim == 1 else np.maximum(*values)
        return largest_by_rule(either_way, self.uses, self.first_use)

    def basket_p(self, rules: Bools) -> Floats:
        """Each comparison's p with baskets taken as independent; 1 for those of other rules."""
        p, rows = np.ones(len(self.whole)), np.flatnonzero(self._used_by(rules))
        p[rows] = _tail(self.count(rows), self.expected.take(rows, 1), self.trials.take(rows, 1))
        return p

    def customer_p(self, buyers: Buyers, rules: Bools) -> Floats:
        """For each comparison of these rules, the least p that returning customers allow, or 0."""
        customers = buyers.customers.take(self.whole)
        rows = np.flatnonzero(self._used_by(rules) & (customers < self.count()))
        effect = buyers.design_effect.take(self.whole[rows])
        expected, trials = self.expected.take(rows, 1), self.trials.take(rows, 1)
        scaled = _tail(self.count(rows) / effect, expected / effect, trials / effect)
        once_each = _tail(customers[rows], expected, trials)
        p = np.zeros(len(self.whole))
        # The first keeps common rules, and the second a true rule that a wholesaler also buys.
        p[rows] = 2 * np.minimum(scaled, once_each).clip(max=0.5)
        return p

    def only(self, rules: Bools) -> "Comparisons":
        """The comparisons of these rules alone."""
        is_used, totals = self._used_by(rules), np.diff(self.first_use)
        figures = (self.whole, self.expected, self.trials, self.own)
        whole, expected, trials, own = (one.compress(is_used, -1) for one in figures)
        uses = (np.cumsum(is_used, dtype=np.int32) - 1)[self.uses[rules.repeat(totals)]]
        first_use = np.append(0, np.cumsum(totals[rules]))
        return Comparisons(self.counts, whole, expected, trials, own, uses, first_use)

    def _used_by(self, rules: Bools) -> Bools:
        used = np.zeros(len(self.whole), np.bool_)
        if rules.any():
            used[self.uses[rules.repeat(np.diff(self.first_use))]] = True
        return used


def compare_baskets(
    baskets: Baskets,
    rules: Rules,
    strata: Ints | None,
    judge: Callable[[slice, Comparisons], Result],
) -> list[Result]:
    """Make every comparison of these rules, within size bands crossed with any strata.

    Returns `judge(rows, comparisons)` for each block of the rules. It is called on several threads.
    """
    lengths = rules.itemsets.lengths
    # A whole is two items longer than a context, unless it has several consequents.
    reach = 2 if lengths[rules.consequent.max(initial=0)] <= 1 else LONGEST
    cells = len(lengths) * len(size_bands(baskets.sizes)) * min(reach + 1, int(lengths[-1]))
    at_a_time = len(rules) + 1 if strata is None and cells <= _HISTOGRAM_CELLS else _RULES_AT_A_TIME
    results = []
    for batch in spans(len(rules), at_a_time):
        results += _compare(baskets, rules, batch, strata, reach, judge)
    return results


def list_comparisons(rules: Rules) -> tuple[Ints, Ints, Ints]:
    """The rules' comparisons, and `uses` and `first_use`, which say whose they are."""
    starts, items, without, _ = rules.itemsets
    most = int((starts[1:].take(rules.whole) - starts.take(rules.whole)).sum())
    comparisons, uses = np.empty((most, 4), np.int32), np.empty(most, np.int32)
    first_use, shared = np.zeros(len(rules) + 1, np.int64), np.full((LONGEST, LONGEST), -1)
    sides = (rules.whole, rules.antecedent, rules.consequent)
    total = _list_comparisons(starts, items, without, *sides, shared, comparisons, uses, first_use)
    return comparisons[:total], uses[: first_use[-1]], first_use


def largest_by_rule(values: Floats, uses: Ints, first_use: Ints) -> Floats:
    """The largest of each rule's comparisons' values, and at least 0."""
    largest = np.empty(len(first_use) - 1)
    _largest_by_rule(values, uses, first_use, largest)
    return largest


def for_histograms(
    baskets: Baskets,
    itemsets: Itemsets,
    comparisons: Ints,
    strata: Ints | None,
    add_up: Callable[[Histograms, tuple[int, int]], None],
) -> None:
    """Call `add_up` for each span of the comparisons, with a few strata at a time."""
    if not len(comparisons):
        return
    wanted, comparisons = distinct_itemsets(itemsets, comparisons)
    lengths = itemsets.lengths[wanted]

    def add_strata(counts: Ints) -> None:
        before = np.hstack([*np.cumsum(counts, axis=2, out=counts)])
        ends = np.arange(before.shape[1], dtype=np.uint32).reshape(len(counts), -1)
        work = partial(add_up, Histograms(before, lengths, ends, comparisons))
        in_threads(_STAGE, work, _blocks(0, len(comparisons)))

    for count in _counts_by_band(baskets, itemsets, wanted, strata, LONGEST):
        add_strata(count())


def _compare(
    baskets: Baskets,
    rules: Rules,
    batch: tuple[int, int],
    strata: Ints | None,
    reach: int,
    judge: Callable[[slice, Comparisons], Result],
) -> list[Result]:
    itemsets, wanted = rules.itemsets, _itemsets_compared(rules[slice(*batch)])
    slot_of = (itemsets.lengths[wanted] % (reach + 1)).astype(np.uint32)
    row_of = np.empty(len(itemsets.counts), np.uint32)
    row_of[wanted] = np.arange(len(wanted))
    unfinished: dict[tuple[int, int], tuple[Ints, Comparisons]] = {}  # with strata still to add

    def begin(block: tuple[int, int]) -> tuple[Ints, Comparisons]:
        listed, *uses = list_comparisons(rules[slice(*block)])
        shape = (2, len(listed))
        sums = (np.zeros(shape), np.zeros(shape, np.int64), np.zeros(shape))
        return listed, Comparisons(itemsets.counts, listed[:, WHOLE], *sums, *uses)

    def add_up(histograms: Ints, block: tuple[int, int]) -> tuple[Ints, Comparisons]:
        listed, sums = unfinished.pop(block) if block in unfinished else begin(block)
        terms = np.empty((2, histograms.shape[2]))
        totals = (sums.expected, sums.trials, sums.own)
        _mantel_haenszel(histograms, row_of, slot_of, listed, terms, *totals)
        return listed, sums

    def finish(histograms: Ints, block: tuple[int, int]) -> Result:
        return judge(slice(*block), add_up(histograms, block)[1])

    *earlier, final = _counts_by_band(baskets, itemsets, wanted, strata, reach)
    blocks = _blocks(*batch)
    for count in earlier:
        sums = in_threads(_STAGE, partial(add_up, count()), blocks)
        unfinished.update(zip(blocks, sums, strict=True))
    return in_threads(_STAGE, partial(finish, final()), blocks)


def _blocks(first: int, last: int) -> list[tuple[int, int]]:
    fewest, most = _BLOCK_SIZES
    size = min(max((last - first) // (2 * thread_count()) + 1, fewest), most)
    return [(first + start, first + stop) for start, stop in spans(last - first, size)]


def _itemsets_compared(rules: Rules) -> Ints:
    """The rules' wholes and sides, and what each of those is without one item."""
    itemsets = rules.itemsets
    is_compared = np.zeros(len(itemsets.counts), np.bool_)
    for part in (rules.whole, rules.antecedent, rules.consequent):
        is_compared[part.astype(np.intp)] = True  # the fast way to index
    is_compared[itemsets.without[is_compared.repeat(itemsets.lengths)].astype(np.intp)] = True
    return np.flatnonzero(is_compared)


def _counts_by_band(
    baskets: Baskets, itemsets: Itemsets, wanted: Ints, strata: Ints | None, reach: int
) -> list[Callable[[], Ints]]:
    """For a few strata at a time, a function that counts the wanted itemsets' histograms."""

    def count(order: Ints, ends: Ints) -> Ints:
        ends = ends.compress(np.diff(ends, prepend=0).any(axis=0), axis=1)  # not empty
        return count_by_band(baskets, itemsets, wanted, order, ends, reach)

    longest = len(itemsets.codes(wanted[-1]))
    most_bands = _HISTOGRAM_CELLS // (len(wanted) * min(reach + 1, longest))
    stretches = band_cuts(baskets.sizes, strata, longest - 1, most_bands)
    return [partial(count, *stretch) for stretch in stretches]


def _tail(count: Counts, expected: Floats, trials: Counts) -> Floats:
    """The larger p of a comparison's two directions."""
    is_second = expected[1] > expected[0]
    expected, trials = (np.where(is_second, both[::-1], both) for both in (expected, trials))
    p = excess_p(count, expected[0], trials[0])
    # The tail grows with both E and N, so the lower E matters only where it has more trials.
    rows = np.flatnonzero((trials[1] > trials[0]) & (p < 1))
    p[rows] = np.maximum(p[rows], excess_p(count[rows], expected[1, rows], trials[1, rows]))
    return p


@in_place_kernel
def _list_comparisons(
    starts: Ints,
    items: Ints,
    without: Ints,
    wholes: Ints,
    antecedents: Ints,
    consequents: Ints,
    shared: Ints,
    comparisons: Ints,
    uses: Ints,
    first_use: Ints,
) -> int:
    """A comparison for each antecedent item and, where there are several, each consequent item.

    Rule r uses the comparisons `uses[first_use[r]:first_use[r + 1]]`. As one is made in both
    directions, neighbouring rules from one itemset share that of its i-th and j-th items. It is
    `shared[i, j]`, unless that is older than the itemset. Returns how many comparisons there are.
    """
    total = used = shared_from = 0
    for rule in range(len(wholes)):
        whole, consequent = wholes[rule], consequents[rule]
        several = starts[consequent + 1] - starts[consequent] > 1
        shared_from = shared_from if whole == wholes[rule - 1] else total
        start, target = starts[whole], 0
        while items[start + target] != items[starts[consequent]]:
            target += 1
        for turn in range(1 + several):
            side, position = consequent if turn else antecedents[rule], 0
            for entry in range(starts[side], starts[side + 1]):
                while items[start + position] != items[entry]:
                    position += 1
                row = shared[target, position]
                if several or row < shared_from:
                    row, total = total, total + 1
                    shared[position, target] = -1 if several else row
                    comparisons[row, CONTEXT], comparisons[row, WITH_ITEM] = without[entry], side
                    comparisons[row, WITH_TARGET] = without[start + position]
                    comparisons[row, WHOLE] = whole
                uses[used] = row
                used += 1
        first_use[rule + 1] = used
    return total


@in_place_kernel
def _largest_by_rule(values: Floats, uses: Ints, first_use: Ints, largest: Floats) -> None:
    for rule in range(len(largest)):
        most = 0.0
        for use in range(first_use[rule], first_use[rule + 1]):
            value = values[np.uint32(uses[np.uint64(use)])]
            most = value if value > most else most
        largest[rule] = most


@subkernel
def _two_by_two(
    context: Any, group: Any, target: Any, whole: Any, group_inside: Any, whole_inside: Any
) -> tuple[Any, Any, Any, Any]:
    """n, x, t and c in one band, from the counts of a comparison's itemsets there.

    A basket without the group is banded by its size less the context, as the first four are. One
    with it is banded by its size less the group as well, as the last two are.
    """
    n, t = context - group + group_inside, target - whole + whole_inside
    return n, np.int64(group_inside), t, np.int64(whole_inside)


@subkernel
def counts_so_far(
    before: Ints, lengths: Ints, ends: Unsigned, comparisons: Ints, row: int, turn: int, band: int
) -> tuple[Any, Any, Any, Any]:
    """n, x, t and c for one direction of a comparison, summed up to and including a band."""
    context, whole = np.uint32(comparisons[row, CONTEXT]), np.uint32(comparisons[row, WHOLE])
    group = np.uint32(comparisons[row, WITH_ITEM + turn])
    target = np.uint32(comparisons[row, WITH_TARGET - turn])
    outside, inside = ends[lengths[context], band], ends[lengths[group], band]
    return _two_by_two(
        before[context, outside], before[group, outside], before[target, outside],
        before[whole, outside], before[group, inside], before[whole, inside],
    )  # fmt: skip


@in_place_kernel
def _mantel_haenszel(
    counts: Ints,
    row_of: Unsigned,
    slot_of: Unsigned,
    comparisons: Ints,
    terms: Floats,
    expected: Floats,
    trials: Ints,
    own: Floats,
) -> None:
    """Add each band's xt/n to `expected`, its min(x, t) to `trials` and its c/n to `own`.

    `counts` is as `count_by_band` gives it. `row_of` has each itemset's row there, and `slot_of`
    each row's place on the first axis when all its items are taken off.
    """
    for direction in range(2 * len(comparisons)):
        row, turn = direction >> 1, direction & 1
        context, whole = row_of[comparisons[row, CONTEXT]], row_of[comparisons[row, WHOLE]]
        group = row_of[comparisons[row, WITH_ITEM + turn]]
        target = row_of[comparisons[row, WITH_TARGET - turn]]
        outside, inside = slot_of[context], slot_of[group]
        total, most, selves = expected[turn, row], trials[turn, row], own[turn, row]
        for band in range(counts.shape[2]):  # several at a time, as none waits for another
            n, x, t, c = _two_by_two(
                counts[outside, context, band], counts[outside, group, band],
                counts[outside, target, band], counts[outside, whole, band],
                counts[inside, group, band], counts[inside, whole, band],
            )  # fmt: skip
            n = n if n > 1 else 1
            terms[0, band], terms[1, band] = x * t / n, c / n
            most += x if x < t else t
        for band in range(counts.shape[2]):
            total += terms[0, band]
            selves += terms[1, band]
        expected[turn, row], trials[turn, row], own[turn, row] = total, most, selves
