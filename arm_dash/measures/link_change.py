"""Is a link stronger in one group of baskets, or is one of its products just more popular?

A product can sell more in proportion, which leaves the risk ratio as it was. Or it can go into
baskets at random, which leaves the ratio of the baskets *without* it as it was. Either side of a
rule can do either, so a link has changed only if all four ratios move the same way.
"""

from typing import Any

import numpy as np

from arm_dash.arrays import Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import kernel
from arm_dash.measures.bands import bands_of
from arm_dash.measures.customers import count_buyers
from arm_dash.measures.evidence import (
    WHOLE,
    WITH_ITEM,
    WITH_TARGET,
    Histograms,
    cells_of,
    for_histograms,
    largest_by_rule,
    list_comparisons,
    two_by_two,
)
from arm_dash.mining import lanes
from arm_dash.mining.lanes import LANES
from arm_dash.mining.rules import Rules
from arm_dash.mining.tally import Tally, recounted

_CONTINUITY = 0.5  # baskets added to each arm, so that a rate of 0 still has a logarithm
_SPREADS = (2, 3)  # the places of the variances among `_band_terms`


def link_change_p(
    rules: Rules, groups: list[tuple[Baskets, Ints | None]], *, same_mix: bool = False
) -> Floats:
    """One-sided p that each rule's link is stronger in the first group (row 0), or the second.

    A group is its baskets and their strata. As in the evidence, every product of a longer rule
    has to play a part. With `same_mix`, each stratum counts as much in one group as in the other.
    """
    from scipy.special import ndtr

    comparisons, *uses = list_comparisons(rules)
    (first, variance_1), (second, variance_2) = (
        _strengths(baskets, rules, comparisons, strata, _mix(strata, other) if same_mix else 1.0)
        for (baskets, strata), (_, other) in zip(groups, groups[::-1], strict=True)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        z = (first - second) / np.sqrt(variance_1 + variance_2)
    tails = (np.nan_to_num(ndtr(sign * z), nan=1.0).max(axis=(0, 1)) for sign in (-1, 1))
    return np.stack([largest_by_rule(tail, *uses) for tail in tails])


def log_risk_ratio(n: Floats, x: Floats, t: Floats, c: Floats) -> tuple[float, float]:
    """The log Mantel-Haenszel ratio of T's rate with X to its rate without, and its variance.

    Band s has `n[s]` baskets, `x[s]` with X, `t[s]` with T and `c[s]` with both. The result is
    NaN unless some band has baskets both with and without X.
    """
    mixed = (x > 0) & (x < n)
    terms = _band_terms(n[mixed], x[mixed], t[mixed], c[mixed])
    inside, outside, spread, _, weight, exposed = np.sum(terms, axis=1)
    with np.errstate(invalid="ignore"):
        log_ratio, variance = _log_ratio(inside, outside, spread, weight / exposed)
    return float(log_ratio), float(variance)


def _log_ratio(inside: Floats, outside: Floats, spread: Floats, rest: Floats) -> Floats:
    """The log ratio and its variance, where `rest` is the share of baskets without X."""
    above, below = inside + _CONTINUITY * rest, outside + _CONTINUITY * (1 - rest)
    variance = (spread + 2 * _CONTINUITY * rest * (1 - rest)) / (above * below)
    return np.stack([np.log(above / below), variance])


def _mix(strata: Ints | None, other: Ints | None) -> Floats | float:
    """Each basket's weight: the other group's share of its stratum, as in Mantel-Haenszel."""
    if strata is None or other is None:
        return 1.0
    own, both = (np.bincount(one)[strata] for one in (strata, np.concatenate([strata, other])))
    weights = 1 - own / both
    # They add up to the effective number of baskets, which the continuity correction assumes.
    return np.asarray(weights * weights.sum() / (weights**2).sum())


def _strengths(
    baskets: Baskets, rules: Rules, comparisons: Ints, strata: Ints | None, mix: Floats | float
) -> tuple[Floats, Floats]:
    """Two measures of a link and their variances, as [measure, direction, comparison].

    They are the log of the Mantel-Haenszel risk ratio, and one less the same ratio for lacking
    the target. Both are NaN where the group does not sell one side.
    """
    itemsets, sums = rules.itemsets, np.zeros((6, 2, len(comparisons)))
    bands = bands_of(baskets.sizes, strata, itemsets.lengths[rules.whole].max(initial=1) - 1)
    tally = Tally(baskets, itemsets, itemsets.among(comparisons), bands)
    band_weights = np.zeros(bands.total)
    band_weights[bands.band_of[:, bands.labels]] = mix

    def add_up(block: slice, histograms: Histograms) -> None:
        _greenland_robins(histograms, comparisons, band_weights, block.start, block.stop, sums)

    for_histograms(tally, bands, len(comparisons), lambda r: itemsets.among(comparisons[r]), add_up)
    inside, outside, spread, spread_lacking, weight, exposed = sums
    with np.errstate(divide="ignore", invalid="ignore"):
        rest = np.where(inside + outside > 0, weight / exposed, np.nan)
        log_ratio, ratio_variance = _log_ratio(inside, outside, spread, rest)
        lacking = (weight - inside) / (weight - outside)
        lacking_variance = (lacking * spread_lacking / (weight - outside) ** 2).clip(min=0)
        strengths = np.stack([log_ratio, 1 - lacking])
    variances = np.stack([ratio_variance, lacking_variance])
    if baskets.customers is not None:
        sides = comparisons[:, [WITH_ITEM, WITH_TARGET, WHOLE]].T
        itemsets = recounted(baskets, itemsets, sides, tally)
        effects = count_buyers(baskets, itemsets, sides, tally).design_effect[sides]
        variances *= np.maximum(effects[:2], effects[2])
    return strengths, variances


def _band_terms(n: Any, x: Any, t: Any, c: Any) -> tuple[Any, ...]:
    """What a band adds to each sum of Greenland and Robins (1985), for numbers or arrays."""
    weight = x * (n - x) / n
    spread = (weight * t - c * (t - c)) / n
    spread_lacking = (weight * (n - t) - (x - c) * (n - x - t + c)) / n
    return c * (n - x) / n, (t - c) * x / n, spread, spread_lacking, weight, 1.0 * x


_compiled_band_terms = kernel(_band_terms)


@kernel
def _greenland_robins(
    histograms: Histograms, comparisons: Ints, weights: Floats, first: int, last: int, sums: Floats
) -> None:
    """Add up the terms that `_strengths` unpacks, band by band."""
    for row in range(first, last):
        for turn in range(2):
            cells = cells_of(histograms, comparisons, row, turn)
            for band in range(0, histograms.counts.shape[2], LANES):
                ns, xs, ts, cs = two_by_two(histograms.counts, cells, band)
                for lane in range(LANES):
                    n, x = lanes.one(ns, lane), lanes.one(xs, lane)
                    if 0 < x < n:
                        terms = _compiled_band_terms(n, x, lanes.one(ts, lane), lanes.one(cs, lane))
                        w = weights[band + lane]
                        for place, term in enumerate(terms):
                            sums[place, turn, row] += term * (w * w if place in _SPREADS else w)
