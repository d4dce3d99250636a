"""From observed and expected counts to p-values, and from p-values to verdicts."""

import math
from typing import TypeAlias

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints

Counts: TypeAlias = Ints | Floats  # fractions, once divided by a design effect

ALPHA = 0.05
MARGIN = 0.1  # without it, a million baskets would make trivial side effects significant
WEAK_P = 0.01
WEAK_COUNT = 5

_REAL_SHARE = 0.25  # of an effect, for finer strata to count as its explanation
_NOISE_DEVIATIONS = 2
_ROUNDING = 1e-9  # 1.1 × 10 + 1 is a little over 12 in floats


def clears_margin(count: Counts, expected: Floats) -> Bools:
    """Where a count is high enough for the binomial tail to be a safe bound (Hoeffding, 1956)."""
    return count + _ROUNDING >= (1 + MARGIN) * expected + 1


def is_explanation(lost: Floats, effect: Floats, variance: Floats) -> Bools:
    """Whether strata take a real share of an effect, and more than splitting at random would."""
    return lost > np.maximum(_REAL_SHARE * effect, _NOISE_DEVIATIONS * variance**0.5)


def excess_p(count: Counts, expected: Floats, trials: Counts) -> Floats:
    """The chance of at least `count`, were the truth 10% above `expected`."""
    p = np.ones(len(count))
    if (tested := clears_margin(count, expected)).any():
        from scipy.special import bdtrc, betainc

        count, trials = count[tested], trials[tested]
        rate = (1 + MARGIN) * expected[tested] / trials
        if count.dtype.kind == "f":
            p[tested] = betainc(count, trials - count + 1, rate)
        else:  # the same tail, several times as fast
            p[tested] = bdtrc(count - 1, trials, rate)
    return p


def shortfall_p(count: Counts, expected: Floats, trials: Counts) -> Floats:
    """The chance of at most `count`, were the truth 10% below `expected`."""
    from scipy.special import betainc

    p = np.ones(len(count))
    tested = count - _ROUNDING <= (1 - MARGIN) * expected - 1
    count, trials = count[tested], trials[tested]
    p[tested] = betainc(trials - count, count + 1, 1 - (1 - MARGIN) * expected[tested] / trials)
    return p


def grade(p: Floats, count: Ints, lengths: Ints, item_total: int) -> Ints:
    """Positions in `EVIDENCE_LEVELS`. Strong allows for every rule that could have been found."""
    bars = np.zeros(lengths.max(initial=0) + 1)
    for k in range(2, len(bars)):
        possible = 2 ** (k - 1) * math.comb(item_total, k) * (2**k - 2)
        bars[k] = ALPHA / max(possible, 1)
    is_weak = (p < WEAK_P) & (count >= WEAK_COUNT)
    return np.where(p <= bars.take(lengths), 2, is_weak).astype(np.int8)


def holm(p: Floats) -> Bools:
    """Which tests stand after Holm's (1979) step-down correction."""
    return p <= holm_bar(p)


def holm_bar(p: Floats) -> float:
    """The bar at which Holm's steps stop. Exactly the tests that stand are at or under it."""
    bars = ALPHA / np.arange(len(p), 0, -1)
    return float(bars[np.sort(p) > bars].min(initial=ALPHA))
