"""Does a rule beat chance among baskets of like size? docs/evidence.md gives the method."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm_dash.arrays import Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import kernel
from arm_dash.measures.bands import band_cuts
from arm_dash.measures.significance import clears_margin, excess_p, grade
from arm_dash.mining.index import Unsigned
from arm_dash.mining.itemsets import Itemsets, distinct_itemsets
from arm_dash.mining.rules import Rules
from arm_dash.mining.tally import count_before
from arm_dash.threads import in_threads, spans

__all__ = ["weigh_evidence"]

# A comparison sets one item X of a rule against the other side T, in the context C of the rest of
# X's side. These are its four itemsets: C, C + X, C + T and C + X + T.
CONTEXT, WITH_ITEM, WITH_TARGET, WHOLE = range(4)

# Together these bound the memory that histograms take.
_RULES_AT_A_TIME = 500_000
_HISTOGRAM_CELLS = 50_000_000

_COMPARISONS_PER_TASK = 16_384


def weigh_evidence(
    baskets: Baskets, rules: Rules, strata: Ints | None = None
) -> dict[str, NDArray[Any]]:
    """The evidence columns. Given each basket's stratum, bands are crossed with strata."""
    expected, p = np.empty(len(rules)), np.empty(len(rules))
    for span in spans(len(rules), _RULES_AT_A_TIME):
        batch = slice(*span)
        expected[batch], p[batch] = _test_rules(baskets, rules[batch], strata)
    count, lengths = (
        of.take(rules.whole) for of in (rules.itemsets.counts, rules.itemsets.lengths)
    )
    with np.errstate(invalid="ignore"):
        adjusted_lift = count / expected
    return {
        "expected_count": expected,
        "adjusted_lift": adjusted_lift,
        "extra_baskets": count - expected,
        "p_value": p,
        "evidence": grade(p, count, lengths, baskets.distinct_items),
    }


def _test_rules(baskets: Baskets, rules: Rules, strata: Ints | None) -> tuple[Floats, Floats]:
    """Each rule's largest expected count and largest p, over its comparisons."""
    sides = (rules.whole, rules.antecedent, rules.consequent)
    comparisons, uses, first_use = _list_comparisons(rules.itemsets, *sides)
    count = rules.itemsets.counts.take(comparisons[:, WHOLE])
    expected, trials = _expectations(baskets, rules.itemsets, comparisons, strata)
    p = np.ones(len(comparisons))

    def test(span: tuple[int, int]) -> None:
        # Either direction inside the margin makes p 1, so most need no tail worked out.
        block = slice(*span)
        rows = span[0] + np.flatnonzero(clears_margin(count[block], expected[:, block].max(axis=0)))
        higher = expected[:, rows].argmax(axis=0)
        p[rows] = excess_p(count[rows], expected[higher, rows], trials[higher, rows])
        # The tail grows with both E and N, so the lower E matters only where it has more trials.
        may_matter = trials[1 - higher, rows] > trials[higher, rows]
        rows, lower = rows[may_matter], 1 - higher[may_matter]
        p[rows] = p[rows].clip(excess_p(count[rows], expected[lower, rows], trials[lower, rows]))

    in_threads("Testing rules", test, spans(len(comparisons), _COMPARISONS_PER_TASK))
    return _largest(expected.max(axis=0), uses, first_use), _largest(p, uses, first_use)


def _expectations(
    baskets: Baskets, itemsets: Itemsets, comparisons: Ints, strata: Ints | None
) -> tuple[Floats, Ints]:
    """E and N for each comparison: row 0 for X against T, row 1 for T against X."""
    wanted, comparisons = distinct_itemsets(itemsets, comparisons)
    lengths = itemsets.lengths[wanted]
    expected, trials = np.zeros((2, len(comparisons))), np.zeros((2, len(comparisons)), np.int64)
    tasks = spans(len(comparisons), _COMPARISONS_PER_TASK)

    def add_strata(order: Ints, cuts: Ints, ends: Ints) -> None:
        before = count_before(baskets, itemsets, wanted, order, cuts)
        arrays = (before, lengths, ends.astype(np.uint32), comparisons, expected, trials)
        in_threads("Comparing baskets", partial(_mantel_haenszel, *arrays), tasks)

    most_cuts = _HISTOGRAM_CELLS // len(wanted)
    for stretch in band_cuts(baskets.sizes, strata, lengths[-1] - 1, most_cuts):
        add_strata(*stretch)
    return expected, trials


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
def _largest(values: Floats, uses: Ints, first_use: Ints) -> Floats:
    largest = np.zeros(len(first_use) - 1)
    for rule in range(len(largest)):
        for use in range(first_use[rule], first_use[rule + 1]):
            largest[rule] = max(largest[rule], values[uses[use]])
    return largest


@kernel
def _mantel_haenszel(
    before: Ints,
    lengths: Ints,
    ends: Unsigned,
    comparisons: Ints,
    expected: Floats,
    trials: Ints,
    span: tuple[int, int],
) -> None:
    """Add each band's xt/n to `expected` and its min(x, t) to `trials`.

    `before` holds cumulative size histograms. A basket with the group is banded by its size less
    the context and the group; one without, by its size less the context.
    """
    for row in range(span[0], span[1]):
        context, whole = comparisons[row, CONTEXT], comparisons[row, WHOLE]
        for turn in range(2):
            group = comparisons[row, WITH_TARGET if turn else WITH_ITEM]
            target = comparisons[row, WITH_ITEM if turn else WITH_TARGET]
            total, most = expected[turn, row], trials[turn, row]
            x_before = n_before = t_before = 0
            for band in range(ends.shape[1]):
                outside, inside = ends[lengths[context], band], ends[lengths[group], band]
                x_so_far = before[group, inside]
                n_so_far = x_so_far + before[context, outside] - before[group, outside]
                t_so_far = before[whole, inside] + before[target, outside] - before[whole, outside]
                x, n, t = x_so_far - x_before, n_so_far - n_before, t_so_far - t_before
                total += x * t / max(n, 1)
                most += min(x, t)
                x_before, n_before, t_before = x_so_far, n_so_far, t_so_far
            expected[turn, row], trials[turn, row] = total, most
