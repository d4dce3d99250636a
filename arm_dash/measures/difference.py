"""Is a rule's confidence higher in one of two groups of baskets, once sizes are allowed for?"""

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.measures.bands import bands_of
from arm_dash.measures.customers import count_buyers
from arm_dash.measures.evidence import Histograms, for_histograms
from arm_dash.measures.significance import excess_p, shortfall_p
from arm_dash.mining.rules import Rules
from arm_dash.mining.tally import Bands, Tally
from arm_dash.threads import spans

_CELLS_AT_A_TIME = 100_000  # of histograms, as each step of the sums makes a copy

# A group with nearly all the baskets sets the expectation itself, so it can never be 10% above it.
# From this share on, the test for it is whether the small group falls 10% below.
_DOMINANT_SHARE = 0.8


def group_difference(
    baskets: Baskets, rules: Rules, in_first: Bools, strata: Ints | None = None
) -> tuple[Floats, Floats]:
    """For each rule: the first group's baskets above expectation, and a two-sided p.

    With the empty itemset as its antecedent, a rule tests how well a product sells.
    """
    if not len(rules):
        return np.empty(0), np.empty(0)
    sums = _expectations(baskets, rules, in_first, _shared(strata, in_first))
    p = _two_sided_p(*sums)
    if baskets.customers is not None and len(rows := np.flatnonzero(p < 1)):
        groups = (baskets.select(members) for members in (in_first, ~in_first))
        effect = np.maximum(*(_design_effect(group, rules[rows]) for group in groups))
        p[rows] = _two_sided_p(*sums[:, :, rows] / effect).clip(min=p[rows])
    return sums[0, 0] - sums[1, 0], p


def _shared(strata: Ints | None, in_first: Bools) -> Ints | None:
    """The strata, with all those that only one group has merged into stratum 0.

    Otherwise two periods compared within month would have no baskets to compare.
    """
    if strata is None:
        return None
    in_both = np.intersect1d(strata[in_first], strata[~in_first])
    return np.where(np.isin(strata, in_both), strata + 1, 0)


def _expectations(baskets: Baskets, rules: Rules, in_first: Bools, strata: Ints | None) -> Floats:
    """c, E and N as [figure, group, rule].

    Baskets with the antecedent are banded by their size less the antecedent.
    """
    itemsets, sides = rules.itemsets, np.stack([rules.antecedent, rules.whole])
    labels, band_of = bands_of(baskets.sizes, strata, itemsets.lengths[rules.antecedent].max())
    width, label_total = int(band_of.max()) + 1, np.int32(band_of.shape[1])
    bands = Bands(labels + label_total * ~in_first, np.hstack([band_of, band_of + width]))
    sums = np.empty((3, 2, len(rules)))

    def add_up(block: slice, histograms: Histograms) -> None:
        for span in spans(block.stop - block.start, _CELLS_AT_A_TIME // width + 1):
            rows = histograms.row_of[sides[:, block][:, slice(*span)]]
            x, c = histograms.counts[histograms.slot_of[rows[0]], rows].reshape(2, -1, 2, width)
            n, t = x.sum(axis=1, keepdims=True), c.sum(axis=1, keepdims=True)
            terms = (c, x * t / n.clip(min=1), np.minimum(x, t))
            sums[:, :, block][:, :, slice(*span)] = [term.sum(axis=2).T for term in terms]

    tally = Tally(baskets, itemsets, itemsets.among(sides), bands)
    for_histograms(tally, bands, len(rules), lambda rows: itemsets.among(sides[:, rows]), add_up)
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
