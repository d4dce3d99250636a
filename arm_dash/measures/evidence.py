"""A rule's comparisons among baskets of like size, and their p-values. See docs/evidence.md."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.lean import lean_kernel, subkernel
from arm_dash.measures.customers import Buyers
from arm_dash.measures.significance import Counts, excess_p
from arm_dash.mining import lanes
from arm_dash.mining.eclat import LONGEST
from arm_dash.mining.index import Unsigned
from arm_dash.mining.itemsets import distinct
from arm_dash.mining.lanes import LANES
from arm_dash.mining.rules import Rules
from arm_dash.mining.tally import Bands, Tally
from arm_dash.threads import in_blocks, in_threads, spans, thread_count

# A comparison sets one item X of a rule against the other side T, in the context C of the rest of
# X's side. These are its four itemsets: C, C + X, C + T and C + X + T.
CONTEXT, WITH_ITEM, WITH_TARGET, WHOLE = range(4)

_HISTOGRAM_CELLS = 50_000_000  # held at a time

# A block's figures stay in the processor's cache from the first sum to the last p-value.
_BLOCK_SIZES = (512, 16_384)
_STAGE = "Comparing baskets"

Result = TypeVar("Result")


class Histograms(NamedTuple):
    """Some itemsets' baskets in each band."""

    counts: Ints  # as `Tally.count_by_band` gives them
    row_of: Unsigned  # by itemset
    slot_of: Unsigned  # by row: its place on the first axis when all its items are taken off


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

    def count(self) -> Ints:
        return self.counts.take(self.whole)

    def largest(self, values: Floats) -> Floats:
        """For each rule, the largest of a figure over its comparisons and their directions."""
        return largest_by_rule(values, self.uses, self.first_use)

    def basket_p(self) -> Floats:
        """Each rule's p with baskets taken as independent."""
        return self.largest(_tail(self.count(), self.expected, self.trials))

    def customer_p(self, buyers: Buyers) -> Floats:
        """For each rule, the least p that returning customers allow, or 0."""
        count, customers = self.count(), buyers.customers.take(self.whole)
        rows = np.flatnonzero(customers < count)
        effect = buyers.design_effect.take(self.whole[rows])
        expected, trials = self.expected.take(rows, 1), self.trials.take(rows, 1)
        scaled = _tail(count[rows] / effect, expected / effect, trials / effect)
        once_each = _tail(customers[rows], expected, trials)
        p = np.zeros(len(self.whole))
        # The first keeps common rules, and the second a true rule that a wholesaler also buys.
        p[rows] = 2 * np.minimum(scaled, once_each).clip(max=0.5)
        return self.largest(p)

    def only(self, rules: Bools) -> "Comparisons":
        """The comparisons of these rules alone."""
        totals = np.diff(self.first_use)
        rows, uses = distinct(self.uses.compress(rules.repeat(totals)), len(self.whole))
        figures = (self.expected.take(rows, 1), self.trials.take(rows, 1), self.own.take(rows, 1))
        first_use = np.append(0, totals[rules].cumsum())
        return Comparisons(self.counts, self.whole[rows], *figures, uses, first_use)


def compare(histograms: Histograms, rules: Rules, with_own: bool) -> Comparisons:
    """Make every comparison of these rules. Unless it is asked for, `own` has no rows."""
    listed, *uses = list_comparisons(rules)
    expected, own = np.empty((2, len(listed))), np.empty((2 * with_own, len(listed)))
    sums = (expected, np.empty(expected.shape, np.int32), own)
    _mantel_haenszel(histograms, listed, *sums)
    return Comparisons(rules.itemsets.counts, listed[:, WHOLE], *sums, *uses)


def itemsets_compared(rules: Rules) -> Ints:
    """The rules' wholes and sides, and what each of those is without one item."""
    starts, _, without, counts = rules.itemsets
    marks = np.zeros(len(counts), np.uint8)

    def mark(rows: slice) -> None:
        for part in (rules.whole, rules.antecedent, rules.consequent):
            _mark_subsets(starts, without, part[rows], marks)

    in_blocks(_STAGE, mark, len(rules))
    return np.flatnonzero(marks > 0)


def for_histograms(
    tally: Tally,
    bands: Bands,
    total: int,
    used_by: Callable[[slice], Ints],
    work: Callable[[slice, Histograms], Result],
    reach: int = LONGEST,
) -> list[Result]:
    """Return `work(block, histograms)` for each block of `range(total)`, called on threads.

    The histograms cover at least the itemsets `used_by(block)`. With the tally's own bands, it
    must have been made for all of them.
    """
    lengths, slots = tally.itemsets.lengths, min(reach + 1, len(bands.band_of))
    most = max(1, _HISTOGRAM_CELLS // (slots * bands.total))

    def run(batch: slice, wanted: Ints) -> list[Result]:
        row_of = np.empty(len(lengths), np.uint32)
        row_of[wanted] = np.arange(len(wanted))
        slot_of = (np.arange(LONGEST + 1, dtype=np.uint32) % slots).take(lengths.take(wanted))
        histograms = Histograms(tally.count_by_band(wanted, bands, reach), row_of, slot_of)
        size = np.clip((batch.stop - batch.start) // (2 * thread_count()) + 1, *_BLOCK_SIZES)
        return in_threads(_STAGE, lambda block: work(block, histograms), _cut(batch, size))

    results, batches = [], [slice(0, total)]
    while batches:
        batch = batches.pop()
        size = batch.stop - batch.start
        wanted = tally.wanted if size == total and bands is tally.bands else used_by(batch)
        if len(wanted) > most and size > 1:
            batches += reversed(_cut(batch, math.ceil(size / (len(wanted) // most + 1))))
        else:
            results += run(batch, wanted)
    return results


def list_comparisons(rules: Rules) -> tuple[Ints, Ints, Ints]:
    """The rules' comparisons, and `uses` and `first_use`, which say whose they are."""
    starts, items, without, _ = rules.itemsets
    most = len(rules) * int(starts[-1] - starts[-2])  # the system provides only what is written
    comparisons, uses = np.empty((most, 4), np.int32), np.empty(most, np.int32)
    first_use, shared = np.zeros(len(rules) + 1, np.int64), np.full((LONGEST, LONGEST), -1)
    sides = (rules.whole, rules.antecedent, rules.consequent)
    total = _list_comparisons(starts, items, without, *sides, shared, comparisons, uses, first_use)
    return comparisons[:total], uses[: first_use[-1]], first_use


def largest_by_rule(values: Floats, uses: Ints, first_use: Ints) -> Floats:
    """The largest of each rule's comparisons' values, in either direction, and at least 0."""
    largest = np.empty(len(first_use) - 1)
    _largest_by_rule(values if values.ndim == 1 else np.maximum(*values), uses, first_use, largest)
    return largest


def _cut(rows: slice, size: int) -> list[slice]:
    return [slice(rows.start + a, rows.start + b) for a, b in spans(rows.stop - rows.start, size)]


def _tail(count: Counts, expected: Floats, trials: Counts) -> Floats:
    """The larger p of a comparison's two directions."""
    is_second = expected[1] > expected[0]
    expected, trials = (np.where(is_second, both[::-1], both) for both in (expected, trials))
    p = excess_p(count, expected[0], trials[0])
    # The tail grows with both E and N, so the lower E matters only where it has more trials.
    rows = np.flatnonzero((trials[1] > trials[0]) & (p < 1))
    p[rows] = np.maximum(p[rows], excess_p(count[rows], expected[1, rows], trials[1, rows]))
    return p


@lean_kernel
def _mark_subsets(starts: Ints, without: Ints, chosen: Ints, marks: Unsigned) -> None:
    """Mark the chosen itemsets and what they are without one item. A 2 saves doing that again."""
    for place in range(len(chosen)):
        itemset = chosen[place]
        if marks[itemset] < 2:
            marks[itemset] = 2
            for entry in range(starts[itemset], starts[itemset + 1]):
                marks[without[entry]] |= 1


@lean_kernel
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
        shared_from = shared_from if rule and whole == wholes[rule - 1] else total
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


@lean_kernel
def _largest_by_rule(values: Floats, uses: Ints, first_use: Ints, largest: Floats) -> None:
    for rule in range(len(largest)):
        most = 0.0
        for use in range(first_use[rule], first_use[rule + 1]):
            value = values[uses[use]]
            most = value if value > most else most
        largest[rule] = most


@subkernel
def cells_of(histograms: Histograms, comparisons: Ints, row: int, turn: int) -> tuple[Any, ...]:
    """For one direction of a comparison: the rows of its itemsets, and the two slots to read.

    A basket without the group is banded by its size less the context, in the slot `outside`. One
    with it is banded by its size less the group as well, in the slot `inside`.
    """
    _, row_of, slot_of = histograms
    context = row_of[comparisons[row, CONTEXT]]
    group = row_of[comparisons[row, WITH_ITEM + turn]]
    target = row_of[comparisons[row, WITH_TARGET - turn]]
    whole = row_of[comparisons[row, WHOLE]]
    return context, group, target, whole, slot_of[context], slot_of[group]


@subkernel
def two_by_two(counts: Ints, cells: tuple[Any, ...], band: int) -> tuple[Any, Any, Any, Any]:
    """n, x, t and c, as lanes, from this band on. Past the last band, x and c are 0."""
    context, group, target, whole, outside, inside = cells
    x, c = lanes.load(counts, inside, group, band), lanes.load(counts, inside, whole, band)
    everyone = lanes.load(counts, outside, context, band)
    with_target = lanes.load(counts, outside, target, band)
    n = lanes.exchanged(everyone, lanes.load(counts, outside, group, band), x)
    t = lanes.exchanged(with_target, lanes.load(counts, outside, whole, band), c)
    return n, lanes.first(x, counts.shape[2] - band), t, lanes.first(c, counts.shape[2] - band)


@subkernel
def _add_bands(sums: Any, counts: Ints, cells: Any, band: int, with_own: bool) -> Any:
    """Add each band's xt/n to E, its min(x, t) to N and its c/n to `own`."""
    (expected, (trials, own)), (n, x, t, c) = sums, two_by_two(counts, cells, band)
    expected = lanes.sum_in_turn(expected, lanes.ratios(n, x, t))
    own = lanes.plus(own, lanes.ratios(n, c)) if with_own else own
    return expected, (lanes.plus_smaller(trials, x, t), own)


@lean_kernel
def _mantel_haenszel(
    histograms: Histograms, comparisons: Ints, expected: Floats, trials: Ints, own: Floats
) -> None:
    """The two directions go side by side, as each of their sums must wait for its last term."""
    counts, with_own = histograms.counts, len(own) > 0
    for row in range(len(comparisons)):
        there = cells_of(histograms, comparisons, row, 0)
        back = cells_of(histograms, comparisons, row, 1)
        first = second = (0.0, lanes.zeros())
        for band in range(0, counts.shape[2], LANES):
            first = _add_bands(first, counts, there, band, with_own)
            second = _add_bands(second, counts, back, band, with_own)
        (expected[0, row], (trials_0, own_0)), (expected[1, row], (trials_1, own_1)) = first, second
        trials[0, row], trials[1, row] = lanes.sum_counts(trials_0), lanes.sum_counts(trials_1)
        if with_own:
            own[0, row], own[1, row] = lanes.sum_in_turn(0.0, own_0), lanes.sum_in_turn(0.0, own_1)
