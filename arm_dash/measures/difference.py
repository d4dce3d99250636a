"""Is a rule's confidence higher in one of two groups of baskets, once sizes are allowed for?"""

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.measures.bands import band_cuts, size_bands
from arm_dash.measures.customers import count_buyers
from arm_dash.measures.significance import excess_p, shortfall_p
from arm_dash.mining.itemsets import distinct_itemsets
from arm_dash.mining.rules import Rules
from arm_dash.mining.tally import count_by_band
from arm_dash.threads import spans

# Together these bound the memory that histograms take.
_RULES_AT_A_TIME = 100_000
_HISTOGRAM_CELLS = 10_000_000

# A group with nearly all the baskets sets the expectation itself, so it can never be 10% above it.
# From this share on, the test for it is whether the small group falls 10% below.
_DOMINANT_SHARE = 0.8


def group_difference(
    baskets: Baskets, rules: Rules, in_first: Bools, strata: Ints | None = None
) -> tuple[Floats, Floats]:
    """For each rule: the first group's baskets above expectation, and a two-sided p.

    With the empty itemset as its antecedent, a rule tests how well a product sells.
    """
    surplus, p = np.empty(len(rules)), np.empty(len(rules))
    cells = 2 * _shared(strata, in_first) + ~in_first
    for span in spans(len(rules), _RULES_AT_A_TIME):
        batch = rules[slice(*span)]
        sums = _expectations(baskets, batch, cells)
        tails = _two_sided_p(*sums)
        if baskets.customers is not None and len(rows := np.flatnonzero(tails < 1)):
            groups = (baskets.select(members) for members in (in_first, ~in_first))
            effect = np.maximum(*(_design_effect(group, batch[rows]) for group in groups))
            tails[rows] = _two_sided_p(*sums[:, :, rows] / effect).clip(min=tails[rows])
        surplus[slice(*span)], p[slice(*span)] = sums[0, 0] - sums[1, 0], tails
    return surplus, p


def _shared(strata: Ints | None, in_first: Bools) -> Ints:
    """The strata, with all those that only one group has merged into stratum 0.

    Otherwise two periods compared within month would have no baskets to compare.
    """
    if strata is None:
        return np.zeros(len(in_first), np.int64)
    in_both = np.intersect1d(strata[in_first], strata[~in_first])
    return np.where(np.isin(strata, in_both), strata + 1, 0)


def _expectations(baskets: Baskets, rules: Rules, cells: Ints) -> Floats:
    """c, E and N as [figure, group, rule]. A basket's cell is twice its stratum, plus its group.

    Baskets with the antecedent are banded by their size less the antecedent.
    """
    itemsets = rules.itemsets
    removed = itemsets.lengths[rules.antecedent]
    wanted, rows = distinct_itemsets(itemsets, np.stack([rules.antecedent, rules.whole]))
    sums = np.zeros((3, 2, len(rules)))
    bands = len(size_bands(baskets.sizes))
    most_bands = _HISTOGRAM_CELLS // (len(rules) * (int(removed.max()) + 1))
    for stretch in band_cuts(baskets.sizes, cells, removed.max(), most_bands, together=2):
        banded = count_by_band(baskets, itemsets, wanted, *stretch)[removed, rows]
        with_antecedent, with_whole = banded.reshape(2, len(rules), -1, 2, bands)
        n, t = with_antecedent.sum(axis=2, keepdims=True), with_whole.sum(axis=2, keepdims=True)
        terms = (with_whole, with_antecedent * t / n.clip(min=1), np.minimum(with_antecedent, t))
        sums += [term.sum(axis=(1, 3)).T for term in terms]
    return sums


def _two_sided_p(count: Floats, expected: Floats, trials: Floats) -> Floats:
    one_sided = [
        np.where(
            expected[group] > _DOMINANT_SHARE * expected.sum(axis=0),
            shortfall_p(count[other], expected[other], trials[other]),
            excess_p(count[group], expected[group], trials[group]),
        )
        for group, other in ((0, 1), (1, 0))
    ]
    return np.asarray(np.minimum(1, 2 * np.minimum(*one_sided)))


def _design_effect(group: Baskets, rules: Rules) -> Floats:
    """A regular who takes the antecedent *without* the consequent makes a gap too."""
    sides = np.stack([np.where(rules.antecedent, rules.antecedent, rules.whole), rules.whole])
    buyers = count_buyers(group, rules.recounted(group).itemsets, sides)
    return np.asarray(buyers.design_effect[sides].max(axis=0))
