"""From observed and expected counts to p-values, and from p-values to verdicts."""

import math

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints

__all__ = ["clears_margin", "excess_p", "grade", "holm", "shortfall_p"]

ALPHA = 0.05
MARGIN = 0.1  # without it, a million baskets would make trivial side effects significant
WEAK_P = 0.01
WEAK_COUNT = 5

_ROUNDING = 1e-9  # 1.1 × 10 + 1 is a little over 12 in floats


def clears_margin(count: Ints, expected: Floats) -> Bools:
    """Where a count is high enough for the binomial tail to be a safe bound (Hoeffding, 1956)."""
    return count + _ROUNDING >= (1 + MARGIN) * expected + 1


def excess_p(count: Ints, expected: Floats, trials: Ints) -> Floats:
    """The chance of at least `count`, were the truth 10% above `expected`."""
    p = np.ones(len(count))
    if (tested := clears_margin(count, expected)).any():
        from scipy.special import bdtrc

        rate = (1 + MARGIN) * expected[tested] / trials[tested]
        p[tested] = bdtrc(count[tested] - 1, trials[tested], rate)
    return p


def shortfall_p(count: Ints, expected: Floats, trials: Ints) -> Floats:
    """The chance of at most `count`, were the truth 10% below `expected`."""
    from scipy.special import bdtr

    p = np.ones(len(count))
    tested = count - _ROUNDING <= (1 - MARGIN) * expected - 1
    p[tested] = bdtr(
        count[tested], trials[tested], (1 - MARGIN) * (expected / trials.clip(1))[tested]
    )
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
    order = np.argsort(p, kind="stable")
    stands = np.zeros(len(p), np.bool_)
    stands[order] = np.logical_and.accumulate(p[order] <= ALPHA / np.arange(len(p), 0, -1))
    return stands
