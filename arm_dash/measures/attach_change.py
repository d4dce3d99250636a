"""How an attach rate changed at a date, net of other changes. docs/timing.md gives the method.

Each group of baskets is compared with itself, after against before. As in `link_change`, a
general change may be in proportion or at random, so everything is worked out twice: for holding
the target, and for lacking it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.measures.bands import size_bands
from arm_dash.measures.customers import cluster_effect
from arm_dash.measures.link_change import log_risk_ratio

_Z_ONE_SIDE, _Z_BOTH_SIDES = 1.645, 1.96  # for 95%
_Z_MOVED = 3  # high, since a false alarm costs most of the power
_Z_POWER = 0.84  # seen four times in five
_KEPT_BY_STORES = 0.7  # of the information, or the stores are too small to be matched one by one
_DRIFT_DAYS = (1, 7, 28)
_FEWEST_STRETCHES = 3  # to spare, for their scatter to say anything


class Sales(NamedTuple):
    """What the test needs to know of each basket."""

    day: Ints  # counted from the date of the change, so negative before it
    holds: Bools  # the target
    others: Ints  # how many products it has besides the target
    store: Ints
    customer: Ints  # -1 where unknown

    def where(self, keep: Bools) -> "Sales":
        return Sales(*(column[keep] for column in self))  # type: ignore[arg-type]


@dataclass(frozen=True)
class AttachChange:
    """All in the units of the attach rate, so 0.05 is five points."""

    change: float
    interval: tuple[float, float]
    detectable: float  # the smallest rise that would usually be seen; NaN if none would


def attach_change(sales: Sales, has_first: Bools, is_control: Bools) -> AttachChange:
    """The change among baskets with the first product, less that in the others and in controls."""
    # A basket of the target alone holds it whatever happens, so it is evidence of nothing.
    sides = ((has_first, 1), (~has_first & (sales.others > 0), -1))
    places = ((~is_control, 1), (is_control, -1)) if is_control.any() else ((~is_control, 1),)
    groups = [
        _Group(sales.where(in_place & on_side), place_sign * side_sign, on_side is has_first)
        for in_place, place_sign in places
        for on_side, side_sign in sides
    ]
    after = groups[0].sales.holds[groups[0].sales.day >= 0]
    rate = float(after.mean())
    if not all(group.weight for group in groups if group.is_attach):
        return AttachChange(0.0, (rate - 1, rate), np.nan)

    held, lacked = (_rise(groups, lacks) for lacks in (False, True))
    z = critical_value(held.errors, lacked.errors)
    lows, changes, highs = zip(held.within(z), -lacked.within(z)[::-1], strict=True)
    change = float(np.median([0, *changes]))  # the more cautious, and 0 if they disagree

    expected = float(np.clip(held.after.rate - change, 0.5 / (len(after) + 1), 1))
    reach, reach_lacking = (
        (z + _Z_POWER) * np.linalg.norm(one.log_errors) for one in (held, lacked)
    )
    detectable = max(expected * np.expm1(reach), (expected - 1) * np.expm1(-reach_lacking))
    interval = float(min(lows)), float(max(highs))
    return AttachChange(
        change, interval, float(detectable if detectable < 1 - expected else np.nan)
    )


def critical_value(errors: Floats, other_errors: Floats) -> float:
    """How many standard errors two estimates need for the span of their intervals to be 95%.

    The span misses only when both miss on the same side, so the less alike their errors are, the
    fewer it needs (Miller, Molinari and Stoye, 2024). Each is given by its independent parts.

    >>> critical_value(np.array([3.0, 4.0]), np.array([6.0, 8.0]))
    1.96
    """
    lengths = np.linalg.norm(errors) * np.linalg.norm(other_errors)
    correlation = min(1.0, float(errors @ other_errors / lengths)) if lengths else 1.0
    half_gap = np.sqrt((1 - correlation) / np.pi)  # the mean, between two such standard errors
    return float(max(_Z_ONE_SIDE, _Z_BOTH_SIDES - half_gap))


class _Share(NamedTuple):
    """A rate, and how many independent baskets it is worth."""

    rate: float
    total: float

    @classmethod
    def of(cls, outcomes: Bools) -> "_Share":
        """Half a basket off 0 and 1, as in the ratios, since nothing is a multiple of 0."""
        least = 0.5 / (len(outcomes) + 1)
        return cls(float(np.clip(outcomes.mean(), least, 1 - least)), len(outcomes))

    @property
    def log_variance(self) -> float:
        return (1 - self.rate) / (self.rate * self.total)

    def at(self, z: Floats) -> Floats:
        """Wilson's limits."""
        count = self.rate * self.total
        reach = z * np.sqrt(count * (1 - self.rate) + z**2 / 4)
        return np.asarray((count + z**2 / 2 + reach) / (self.total + z**2))


class _Rise(NamedTuple):
    """A rate after the date, against what it would have been with only the general change."""

    after: _Share
    before: _Share
    expected: float
    general_variance: float  # of the logarithm of that change

    @property
    def log_errors(self) -> Floats:
        return np.sqrt([self.after.log_variance, self.before.log_variance, self.general_variance])

    @property
    def errors(self) -> Floats:
        return self.log_errors * [self.after.rate, self.expected, self.expected]

    def within(self, z: float) -> Floats:
        """The least, likeliest and greatest rise. Each part's own limits add in squares."""
        steps = np.array([-z, 0, z])
        factors = self.before.at(-steps) / self.before.rate, np.exp(-steps * self.log_errors[2])
        parts = np.stack(
            [self.after.at(steps), *np.minimum(np.multiply(self.expected, factors), 1)]
        )
        reach = np.linalg.norm(parts - parts[:, [1]], axis=0)
        return np.asarray((parts[0, 1] - parts[1, 1] + np.sign(steps) * reach).clip(-1, 1))


class _Group:
    """Baskets that are compared with each other across the date, in bands of like ones."""

    def __init__(self, sales: Sales, sign: int, is_attach: bool) -> None:
        self.sales, self.sign, self.is_attach = sales, sign, is_attach
        self.is_after = sales.day >= 0
        edges = size_bands(sales.others)
        by_size = np.searchsorted(edges, sales.others)
        by_store = sales.store * np.int64(len(edges)) + by_size
        is_cheap = self._weight(by_store) >= _KEPT_BY_STORES * self._weight(by_size)
        self.band: Ints = by_store if is_cheap or self._has_trade_moved() else by_size
        self.weight = self._weight(self.band)
        flags = (None, self.is_after, sales.holds, self.is_after & sales.holds)
        self.counts = [np.bincount(self.band, flag).astype(np.float64) for flag in flags]

    def _weight(self, band: Ints) -> float:
        total, after = np.bincount(band), np.bincount(band, self.is_after)
        return float((after * (total - after) / total.clip(min=1)).sum())

    def _has_trade_moved(self) -> bool:
        """Whether the stores' shares of these baskets changed at the date by more than chance."""
        total, after = np.bincount(self.sales.store), np.bincount(self.sales.store, self.is_after)
        share = self.is_after.mean()
        spread = ((after - share * total) ** 2 / total.clip(min=1)).sum() / (share * (1 - share))
        return _deviations(spread, int(np.count_nonzero(total)) - 1) > _Z_MOVED

    def ratio(self, lacks: bool) -> "_Ratio | None":
        """The rate after over the rate before, unless these baskets show no change to allow for."""
        n, x, t, c = self.counts
        t, c = (n - t, x - c) if lacks else (t, c)
        share_after, pooled = x / n.clip(min=1), t / n.clip(min=1)
        level = (n * share_after * (1 - share_after) * pooled).sum()
        if not level and not self.is_attach:
            return None
        log_ratio, variance = log_risk_ratio(n, x, t, c)
        outcome = self.sales.holds ^ lacks
        pull = self.sign * (self.is_after - share_after[self.band]) / (level or 1)
        rates = np.stack([(t - c) / (n - x).clip(min=1), c / x.clip(min=1)])
        fitted = rates[self.is_after.view(np.int8), self.band]
        return _Ratio(
            self.sign * log_ratio,
            variance,
            scores=pull * (outcome - pooled[self.band]),
            residuals=pull * (outcome - fitted),
            variances=pull**2 * fitted * (1 - fitted),
            sales=self.sales,
        )


class _Ratio(NamedTuple):
    log: float
    variance: float
    scores: Floats  # each basket's part in `log`
    residuals: Floats  # the same, less what is usual on its side of the date
    variances: Floats  # of those residuals, were baskets independent
    sales: Sales


def _rise(groups: list[_Group], lacks: bool) -> _Rise:
    """The rise in holding the target, or in lacking it, in the first group."""
    ratios = [ratio for group in groups if (ratio := group.ratio(lacks))]
    own, *others = np.multiply([ratio.variance for ratio in ratios], _widening(ratios))
    outcomes, is_after = groups[0].sales.holds ^ lacks, groups[0].is_after
    sides = _Share.of(outcomes[is_after]), _Share.of(outcomes[~is_after])
    worth = sum(side.log_variance for side in sides) / own  # of a basket, as evidence
    after, before = (_Share(rate, total * worth) for rate, total in sides)
    expected = after.rate * np.exp(-sum(ratio.log for ratio in ratios))
    return _Rise(after, before, expected, sum(others))


def _widening(ratios: list[_Ratio]) -> float:
    """How many times the variance exceeds that of independent baskets, for customers and drift."""
    by_customers = cluster_effect(
        np.concatenate([ratio.scores for ratio in ratios]),
        np.concatenate([ratio.sales.customer for ratio in ratios]),
    )
    days = np.concatenate([ratio.sales.day for ratio in ratios])
    first = days.min()
    residuals, variances = (
        np.bincount(days - first, np.concatenate(parts)).astype(np.float64)
        for parts in ([one.residuals for one in ratios], [one.variances for one in ratios])
    )
    calendar = first + np.arange(len(residuals))
    by_drift = max(_scatter(calendar // length, residuals, variances) for length in _DRIFT_DAYS)
    return by_customers + by_drift - 1


def _scatter(stretch: Ints, residuals: Floats, variances: Floats) -> float:
    """How many times more stretches of days vary than chance would have them, or 1 if no more.

    Each side of the date is measured about its own level, and counts by its stretches.
    """
    total = freedom = 0.0
    for side in (stretch < 0, stretch >= 0):
        numbers = stretch[side] - stretch[0]
        sums, chance = np.bincount(numbers, residuals[side]), np.bincount(numbers, variances[side])
        if np.count_nonzero(chance) > 1:
            shares = chance / chance.sum()
            spare = 1 / (shares**2).sum() - 1
            total += spare * (sums**2).sum() / (chance * (1 - shares)).sum()
            freedom += spare
    is_drifting = freedom >= _FEWEST_STRETCHES and _deviations(total, freedom) > _Z_ONE_SIDE
    return total / freedom if is_drifting else 1.0


def _deviations(chi_squared: float, freedom: float) -> float:
    return float((chi_squared - freedom) / np.sqrt(2 * freedom))
