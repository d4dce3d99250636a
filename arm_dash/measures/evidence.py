"""A rule's comparisons among baskets of like size, and their p-values. See docs/evidence.md."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import kernel
from arm_dash.measures.bands import band_cuts
from arm_dash.measures.customers import Buyers
from arm_dash.measures.significance import Counts, clears_margin, excess_p
from arm_dash.mining.index import Unsigned
from arm_dash.mining.itemsets import Itemsets, distinct_itemsets
from arm_dash.mining.rules import Rules
from arm_dash.mining.tally import count_before
from arm_dash.threads import in_threads, spans

# A comparison sets one item X of a rule against the other side T, in the context C of the rest of
# X's side. These are its four itemsets: C, C + X, C + T and C + X + T.
CONTEXT, WITH_ITEM, WITH_TARGET, WHOLE = range(4)

# Together these bound the memory that histograms take.
_RULES_AT_A_TIME = 500_000
_HISTOGRAM_CELLS = 50_000_000

_BANDS_PER_TASK = 400_000
_TAILS_PER_TASK = 2_048


class Histograms(NamedTuple):
    """Cumulative histograms over some strata's size bands, with `ends` as `band_cuts` gives it."""

    before: Ints  # [itemset, cut]
    lengths: Ints  # of those itemsets
    ends: Unsigned
    comparisons: Ints  # [comparison, role], as rows of `before`


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Some rules' comparisons. Row 0 of a figure is for X against T, and row 1 for T against X."""

    whole: Ints
    count: Ints
    expected: Floats
    trials: Ints
    own: Floats  # the part of E that comes from comparing each of the rule's baskets with itself
    uses: Ints
    first_use: Ints

    def largest(self, values: Floats) -> Floats:
        """For each rule, the largest of a figure over its comparisons and their directions."""
        either_way = values if values.ndim == 1 else np.maximum(*values)
        return largest_by_rule(either_way, self.uses, self.first_use)

    def basket_p(self, rules: Bools | None = None) -> Floats:
        """Each comparison's p with baskets taken as independent; 1 for those of other rules."""
        # Either direction inside the margin makes p 1, so most need no tail worked out.
        tested = clears_margin(self.count, np.maximum(*self.expected))
        return self._p_values(
            tested if rules is None else tested & self._used_by(rules),
            lambda rows: _tail(self.count[rows], self.expected[:, rows], self.trials[:, rows]),
        )

    def customer_p(self, basket_p: Floats, buyers: Buyers, rules: Bools) -> Floats:
        """These rules' p, allowing for customers who come back. Other rules' means nothing."""

        def tail(rows: Ints) -> Floats:
            customers, effect = (column[self.whole[rows]] for column in buyers)
            expected, trials = self.expected[:, rows], self.trials[:, rows]
            scaled = _tail(self.count[rows] / effect, expected / effect, trials / effect)
            once_each = _tail(customers, expected, trials)
            # The first keeps common rules, and the second a true rule that a wholesaler also buys.
            return np.asarray(2 * np.minimum(scaled, once_each).clip(max=0.5))

        repeated = self._used_by(rules) & (buyers.customers[self.whole] < self.count)
        return self.largest(np.maximum(basket_p, self._p_values(repeated, tail) * repeated))

    def _used_by(self, rules: Bools) -> Bools:
        used = np.zeros(len(self.count), np.bool_)
        used[self.uses[: self.first_use[-1]][np.repeat(rules, np.diff(self.first_use))]] = True
        return used

    def _p_values(self, tested: Bools, tail: Callable[[Ints], Floats]) -> Floats:
        p, rows = np.ones(len(tested)), np.flatnonzero(tested)
        blocks = [rows[slice(*span)] for span in spans(len(rows), _TAILS_PER_TASK)]
        in_threads("Testing rules", lambda block: p.put(block, tail(block)), blocks)
        return p


def batches(rules: Rules) -> list[Rules]:
    """The rules, in one or more parts that are small enough to compare at once."""
    return [rules[slice(*span)] for span in spans(len(rules), _RULES_AT_A_TIME)] or [rules]


def compare_baskets(baskets: Baskets, rules: Rules, strata: Ints | None) -> Comparisons:
    """Make every comparison of these rules, within size bands crossed with any strata."""
    comparisons, uses, first_use = list_comparisons(rules)
    expected, own = np.zeros((2, 2, len(comparisons)))
    trials = np.zeros((2, len(comparisons)), np.int64)
    add_up = partial(_mantel_haenszel, expected, trials, own)
    for_histograms(baskets, rules.itemsets, comparisons, strata, add_up)
    whole = comparisons[:, WHOLE]
    count = rules.itemsets.counts.take(whole)
    return Comparisons(whole, count, expected, trials, own, uses, first_use)


def list_comparisons(rules: Rules) -> tuple[Ints, Ints, Ints]:
    """The rules' comparisons, and `uses` and `first_use`, which say whose they are."""
    return _list_comparisons(rules.itemsets, rules.whole, rules.antecedent, rules.consequent)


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

    def add_strata(order: Ints, cuts: Ints, ends: Ints) -> None:
        before = count_before(baskets, itemsets, wanted, order, cuts)
        ends = ends.compress(np.diff(cuts[ends], prepend=0).any(axis=0), axis=1)  # not empty
        histograms = Histograms(before, lengths, ends.astype(np.uint32, order="C"), comparisons)
        tasks = spans(len(comparisons), _BANDS_PER_TASK // ends.shape[1] + 1)
        in_threads("Comparing baskets", partial(add_up, histograms), tasks)

    most_cuts = _HISTOGRAM_CELLS // len(wanted)
    for stretch in band_cuts(baskets.sizes, strata, lengths[-1] - 1, most_cuts):
        add_strata(*stretch)


def _tail(count: Counts, expected: Floats, trials: Counts) -> Floats:
    """The larger p of a comparison's two directions."""
    rows, higher = np.arange(len(count)), expected.argmax(axis=0)
    p = excess_p(count, expected[higher, rows], trials[higher, rows])
    # The tail grows with both E and N, so the lower E matters only where it has more trials.
    may_matter = (trials[1 - higher, rows] > trials[higher, rows]) & (p < 1)
    rows, lower = rows[may_matter], 1 - higher[may_matter]
    p[rows] = p[rows].clip(excess_p(count[rows], expected[lower, rows], trials[lower, rows]))
    return p


@kernel
def _list_comparisons(
    itemsets: Itemsets, wholes: Ints, antecedents: Ints, consequents: Ints
) -> tuple[Ints, Ints, Ints]:
    """A comparison for each antecedent item and, where there are several, each consequent item.

    Rule r uses the comparisons `uses[first_use[r]:first_use[r + 1]]`. Neighbouring rules from one
    itemset share any that have the same context, as a comparison is made in both directions.
    """
    starts, items, without, _ = itemsets
    most = 0
    for whole in wholes:
        most += starts[whole + 1] - starts[whole]
    comparisons, uses = np.empty((most, 4), np.int32), np.empty(most, np.int32)
    first_use = np.zeros(len(wholes) + 1, np.int64)
    total = used = shared_from = 0
    for rule, whole in enumerate(wholes):
        several = starts[consequents[rule] + 1] - starts[consequents[rule]] > 1
        if whole != wholes[rule - 1]:
            shared_from = total
        for turn in range(1 + several):
            side, place = consequents[rule] if turn else antecedents[rule], starts[whole]
            for entry in range(starts[side], starts[side + 1]):
                while items[place] != items[entry]:
                    place += 1
                row = total if several else shared_from
                while row < total and comparisons[row, CONTEXT] != without[entry]:
                    row += 1
                if row == total:
                    comparisons[row, CONTEXT], comparisons[row, WITH_ITEM] = without[entry], side
                    comparisons[row, WITH_TARGET], comparisons[row, WHOLE] = without[place], whole
                    total += 1
                uses[used] = row
                used += 1
        first_use[rule + 1] = used
        shared_from = total if several else shared_from
    return comparisons[:total], uses, first_use


@kernel
def largest_by_rule(values: Floats, uses: Ints, first_use: Ints) -> Floats:
    """The largest of each rule's comparisons' values, and at least 0."""
    largest = np.zeros(len(first_use) - 1)
    for rule in range(len(largest)):
        for use in range(first_use[rule], first_use[rule + 1]):
            largest[rule] = max(largest[rule], values[uses[use]])
    return largest


@kernel
def counts_so_far(
    before: Ints, lengths: Ints, ends: Unsigned, comparisons: Ints, row: int, turn: int, band: int
) -> tuple[Any, Any, Any, Any]:
    """n, x, t and c for one direction of a comparison, summed up to and including a band.

    A basket with the group is banded by its size less the context and the group; one without, by
    its size less the context.
    """
    context, whole = np.uint32(comparisons[row, CONTEXT]), np.uint32(comparisons[row, WHOLE])
    group = np.uint32(comparisons[row, np.uint32(WITH_ITEM + turn)])
    target = np.uint32(comparisons[row, np.uint32(WITH_TARGET - turn)])
    outside, inside = ends[lengths[context], band], ends[lengths[group], band]
    x, c = np.int64(before[group, inside]), np.int64(before[whole, inside])
    n = x + before[context, outside] - before[group, outside]
    return n, x, c + before[target, outside] - before[whole, outside], c


@kernel
def _mantel_haenszel(
    expected: Floats, trials: Ints, own: Floats, histograms: Histograms, span: tuple[int, int]
) -> None:
    """Add each band's xt/n to `expected`, its min(x, t) to `trials` and its c/n to `own`."""
    before, lengths, ends, comparisons = histograms
    for row in range(span[0], span[1]):
        for turn in range(2):
            total, most, selves = expected[turn, row], trials[turn, row], own[turn, row]
            last = (0, 0, 0, 0)
            for band in range(ends.shape[1]):
                now = counts_so_far(before, lengths, ends, comparisons, row, turn, band)
                n, x, t = max(now[0] - last[0], 1), now[1] - last[1], now[2] - last[2]
                total += x * t / n
                most += min(x, t)
                selves += (now[3] - last[3]) / n
                last = now
            expected[turn, row], trials[turn, row], own[turn, row] = total, most, selves
