"""Is a rule's confidence higher in one of two groups of baskets, once sizes are allowed for?"""

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.measures.bands import bands_of, crossed, stores_and_months
from arm_dash.measures.customers import count_buyers
from arm_dash.measures.evidence import Histograms, for_histograms
from arm_dash.measures.significance import ALPHA, excess_p, is_explanation, shortfall_p
from arm_dash.mining.rules import Rules
from arm_dash.mining.tally import Bands, Tally
from arm_dash.threads import spans

_CELLS_AT_A_TIME = 100_000  # of histograms, as each step of the sums makes a copy

# A group with nearly all the baskets sets the expectation itself, so it can never be 10% above it.
# From this share on, the test for it is whether the small group falls 10% below.
_DOMINANT_SHARE = 0.8


def group_difference(
    baskets: Baskets, rules: Rules, in_first: Bools, strata: Ints | None = None
) -> tuple[Floats, Floats, dict[str, Bools]]:
    """For each rule: the first group's baskets above expectation, a two-sided p, and its cause.

    With the empty itemset as its antecedent, a rule tests how well a product sells. Customers,
    stores and months can only raise p. A gap that they explain has the figures within them,
    and the last result marks those gaps, under "store" and "month".
    """
    if not len(rules):
        return np.empty(0), np.empty(0), {}
    strata = _shared(strata, in_first)
    sums = _expectations(baskets, rules, in_first, strata)
    surplus, p, effect = _surplus(sums), _two_sided_p(*sums[:3]), np.ones(len(rules))
    if baskets.customers is not None and len(rows := np.flatnonzero(p < 1)):
        groups = (baskets.select(members) for members in (in_first, ~in_first))
        effect[rows] = np.maximum(*(_design_effect(group, rules[rows]) for group in groups))
        p[rows] = _two_sided_p(*sums[:3, :, rows] / effect[rows]).clip(min=p[rows])
    explains = {}
    for name, split in _splits(baskets, in_first).items():
        if not len(rows := np.flatnonzero(p <= ALPHA)):
            break
        inside = _expectations(baskets, rules[rows], in_first, crossed(strata, split))
        split_p = _explained_p(sums[:, :, rows] / effect[rows], inside / effect[rows])
        explains[name] = np.zeros(len(rules), np.bool_)
        explains[name][rows] = split_p >= 0
        taken = split_p > p[rows]
        surplus[rows[taken]], p[rows[taken]] = _surplus(inside)[taken], split_p[taken]
    return surplus, p, explains


def _splits(baskets: Baskets, in_first: Bools) -> dict[str, Ints]:
    """The stores and the months, of those that the groups share and may have in another mix."""
    splits = stores_and_months(baskets)
    if baskets.dates is not None:
        dates = baskets.dates[in_first], baskets.dates[~in_first]
        # Where one group follows the other, time is what is compared, even if cut in mid-month.
        if min(map(np.fmax.reduce, dates)) < max(map(np.fmin.reduce, dates)):
            del splits["month"]
    return {
        name: split
        for name, split in splits.items()
        if np.ptp(split) and np.isin(split[in_first], split[~in_first]).any()
    }


def _explained_p(whole: Floats, inside: Floats) -> Floats:
    """The p within finer strata where they explain a real share of the gap, and -1 elsewhere.

    The gap is the Mantel-Haenszel risk difference. Thin strata make it noisy but no smaller, so
    a few hundred small stores do not explain every gap.
    """
    count, _, _, _, weight, total = whole
    weight, weight_inside = weight[0], inside[4, 0].clip(min=1e-9)
    gap, rate = _surplus(whole) / weight, count.sum(axis=0) / total.sum(axis=0)
    left = np.sign(gap) * _surplus(inside) / weight_inside
    variance = rate * (1 - rate) * (1 / weight_inside - 1 / weight).clip(min=0)
    # A group that fills a stratum sets its expectation, and could hardly be 10% above it. So the
    # test is of two equal groups with the same mix, at the size that gives the same variance.
    matched = 2 * inside[3]
    both = np.broadcast_to(matched.sum(axis=0), matched.shape)
    p = np.where(left > 0, _two_sided_p(matched, both / 2, np.minimum(2 * inside[4], both)), 1)
    return np.where(is_explanation(abs(gap) - left, abs(gap), variance), p, -1)


def _surplus(sums: Floats) -> Floats:
    return np.asarray(sums[0, 0] - sums[1, 0])


def _shared(strata: Ints | None, in_first: Bools) -> Ints | None:
    """The strata, with all those that only one group has merged into stratum 0.

    Otherwise two periods compared within month would have no baskets to compare.
    """
    if strata is None:
        return None
    in_both = np.intersect1d(strata[in_first], strata[~in_first])
    return np.where(np.isin(strata, in_both), strata + 1, 0)


def _expectations(baskets: Baskets, rules: Rules, in_first: Bools, strata: Ints | None) -> Floats:
    """c, E, N, M, W and the baskets with the antecedent, as [figure, group, rule].

    Those baskets are banded by their size less the antecedent. W is the Mantel-Haenszel weight,
    and M is c with each band weighted likewise, so that M/W is confidence in a mix common to both.
    """
    itemsets, sides = rules.itemsets, np.stack([rules.antecedent, rules.whole])
    labels, band_of = bands_of(baskets.sizes, strata, itemsets.lengths[rules.antecedent].max())
    width, label_total = int(band_of.max()) + 1, np.int32(band_of.shape[1])
    bands = Bands(labels + label_total * ~in_first, np.hstack([band_of, band_of + width]))
    sums = np.empty((6, 2, len(rules)))

    def add_up(block: slice, histograms: Histograms) -> None:
        for span in spans(block.stop - block.start, _CELLS_AT_A_TIME // width + 1):
            rows = histograms.row_of[sides[:, block][:, slice(*span)]]
            x, c = histograms.counts[histograms.slot_of[rows[0]], rows].reshape(2, -1, 2, width)
            n, t = x.sum(axis=1, keepdims=True), c.sum(axis=1, keepdims=True)
            expected, weight = x * t / n.clip(min=1), x * (n - x) / n.clip(min=1)
            terms = (c, expected, np.minimum(x, t), c * (n - x) / n.clip(min=1), weight, x)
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
