"""Does a rule differ between two groups of baskets, once their sizes are allowed for?"""

import sys

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.measures.bands import band_cuts
from arm_dash.measures.significance import excess_p, shortfall_p
from arm_dash.mining.itemsets import distinct_itemsets
from arm_dash.mining.rules import Rules
from arm_dash.mining.tally import count_before
from arm_dash.threads import spans

__all__ = ["group_difference"]

_RULES_AT_A_TIME = 100_000

# A group with nearly all the baskets sets the expectation itself, so it can never be 10% above it.
# From this share on, the test for it is whether the small group falls 10% below.
_DOMINANT_SHARE = 0.8


def group_difference(baskets: Baskets, rules: Rules, in_first: Bools) -> tuple[Floats, Floats]:
    """For each rule: the first group's baskets above expectation, and a two-sided p."""
    surplus, p = np.empty(len(rules)), np.empty(len(rules))
    for span in spans(len(rules), _RULES_AT_A_TIME):
        batch = slice(*span)
        surplus[batch], p[batch] = _test(*_banded_counts(baskets, rules[batch], in_first))
    return surplus, p


def _banded_counts(baskets: Baskets, rules: Rules, in_first: Bools) -> tuple[Ints, Ints]:
    """Baskets with the antecedent, and with the whole rule, as [rule, group, band].

    Both are banded by their size less the antecedent.
    """
    itemsets = rules.itemsets
    removed = itemsets.lengths[rules.antecedent]
    groups = (~in_first).astype(np.int64)
    order, cuts, ends = next(band_cuts(baskets.sizes, groups, removed.max(), sys.maxsize))
    wanted, rows = distinct_itemsets(itemsets, np.stack([rules.antecedent, rules.whole]))
    before = count_before(baskets, itemsets, wanted, order, cuts)
    banded = np.diff(before[rows[:, :, None], ends[removed]], prepend=0)
    with_antecedent, with_whole = banded.reshape(2, len(rules), 2, -1)
    return with_antecedent, with_whole


def _test(with_antecedent: Ints, with_whole: Ints) -> tuple[Floats, Floats]:
    n, t = with_antecedent.sum(axis=1, keepdims=True), with_whole.sum(axis=1, keepdims=True)
    count = with_whole.sum(axis=2).T
    expected = (with_antecedent * t / n.clip(min=1)).sum(axis=2).T
    trials = np.minimum(with_antecedent, t).sum(axis=2).T
    one_sided = [
        np.where(
            expected[group] > _DOMINANT_SHARE * expected.sum(axis=0),
            shortfall_p(count[other], expected[other], trials[other]),
            excess_p(count[group], expected[group], trials[group]),
        )
        for group, other in ((0, 1), (1, 0))
    ]
    return count[0] - expected[0], np.minimum(1, 2 * np.minimum(*one_sided))
