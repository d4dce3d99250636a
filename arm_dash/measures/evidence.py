"""Does a rule beat chance among baskets of like size? docs/evidence.md gives the method."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm_dash.arrays import Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import kernel
from arm_dash.measures.bands import band_cuts
from arm_dash.measures.significance import clears_margin, excess_p, grade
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

_RULES_PER_TASK = 16_384


def weigh_evidence(
    baskets: Baskets, rules: Rules, strata: Ints | None = None
) -> dict[str, NDArray[Any]]:
    """The evidence columns. Given each basket's stratum, bands are crossed with strata."""
    expected, p = np.empty(len(rules)), np.empty(len(rules))
    for span in spans(len(rules), _RULES_AT_A_TIME):
        batch = slice(*span)
        expected[batch], p[batch] = _test_rules(baskets, rules[batch], strata)
    count, lengths = rules.itemsets.counts[rules.whole], rules.itemsets.lengths[rules.whole]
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
    itemsets, lengths = rules.itemsets, rules.itemsets.lengths
    consequent_lengths = lengths[rules.consequent]
    each = lengths[rules.antecedent] + consequent_lengths * (consequent_lengths > 1)
    first = np.concatenate([[0], np.cumsum(each)])
    comparisons = np.empty((first[-1], 4), np.int32)
    _list_comparisons(itemsets, rules.whole, rules.antecedent, rules.consequent, comparisons)
    wanted, comparisons = distinct_itemsets(itemsets, comparisons)
    expected = np.zeros((len(comparisons), 2))  # X against T, and T against X
    trials = np.zeros((len(comparisons), 2), np.int64)
    tasks = spans(len(rules), _RULES_PER_TASK)

    def add_strata(order: Ints, cuts: Ints, ends: Ints) -> None:
        histograms = (count_before(baskets, itemsets, wanted, order, cuts), lengths[wanted])

        def add(span: tuple[int, int]) -> None:
            rows = slice(first[span[0]], first[span[1]])
            _mantel_haenszel(*histograms, ends, comparisons[rows], expected[rows], trials[rows])

        in_threads("Comparing like-sized baskets", add, tasks)

    most_removed = int(lengths[wanted[-1]]) - 1
    for stretch in band_cuts(baskets.sizes, strata, most_removed, _HISTOGRAM_CELLS // len(wanted)):
        add_strata(*stretch)

    count = itemsets.counts[rules.whole]
    largest = np.maximum.reduceat(expected.ravel(), 2 * first[:-1])
    p = np.ones(len(rules))

    def test(span: tuple[int, int]) -> None:
        # One comparison inside the margin makes p 1, so most rules need no tail worked out.
        tested = span[0] + np.flatnonzero(clears_margin(count[slice(*span)], largest[slice(*span)]))
        tails = 2 * each[tested]
        starts = np.cumsum(tails) - tails
        cells = np.repeat(2 * first[tested] - starts, tails) + np.arange(tails.sum())
        tail_p = excess_p(np.repeat(count[tested], tails), expected.take(cells), trials.take(cells))
        p[tested] = np.maximum.reduceat(tail_p, starts)

    in_threads("Testing rules", test, tasks)
    return largest, p


@kernel
def _list_comparisons(
    itemsets: Itemsets, wholes: Ints, antecedents: Ints, consequents: Ints, comparisons: Ints
) -> None:
    """One row for each antecedent item and, where there are several, each consequent item."""
    starts, items, without, _ = itemsets
    row = 0
    for rule, whole in enumerate(wholes):
        several = starts[consequents[rule] + 1] - starts[consequents[rule]] > 1
        for turn in range(1 + several):
            side = consequents[rule] if turn else antecedents[rule]
            place = starts[whole]
            for entry in range(starts[side], starts[side + 1]):
                while items[place] != items[entry]:
                    place += 1
                comparisons[row, CONTEXT], comparisons[row, WITH_ITEM] = without[entry], side
                comparisons[row, WITH_TARGET], comparisons[row, WHOLE] = without[place], whole
                row += 1


@kernel
def _mantel_haenszel(
    before: Ints, lengths: Ints, ends: Ints, comparisons: Ints, expected: Floats, trials: Ints
) -> None:
    """Add each band's xt/n to `expected` and its min(x, t) to `trials`.

    `before` holds cumulative size histograms. A basket with the group is banded by its size less
    the context and the group; one without, by its size less the context.
    """
    for row in range(len(comparisons)):
        context, whole = comparisons[row, CONTEXT], comparisons[row, WHOLE]
        for turn in range(2):
            group = comparisons[row, WITH_TARGET if turn else WITH_ITEM]
            target = comparisons[row, WITH_ITEM if turn else WITH_TARGET]
            total, most = expected[row, turn], trials[row, turn]
            x_before = n_before = t_before = 0
            for band in range(ends.shape[1]):
                outside = np.uint64(ends[lengths[context], band])
                inside = np.uint64(ends[lengths[group], band])
                x_so_far = before[group, inside]
                n_so_far = x_so_far + before[context, outside] - before[group, outside]
                t_so_far = before[whole, inside] + before[target, outside] - before[whole, outside]
                x, n, t = x_so_far - x_before, n_so_far - n_before, t_so_far - t_before
                total += x * t / max(n, 1)
                most += min(x, t)
                x_before, n_before, t_before = x_so_far, n_so_far, t_so_far
            expected[row, turn], trials[row, turn] = total, most
