"""Every column of a rule table: its name, formula and plain meaning.

For A → B over n baskets, a baskets hold A, b hold B and c hold both. The command lists these in
its help, so NumPy and SciPy are imported only where a formula runs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["count", "share", "ratio", "number", "probability", "money", "text"]


@dataclass(frozen=True)
class Measure:
    """`compute(n, a, b, c)` works on arrays. It is None where four counts are not enough."""

    name: str
    label: str
    kind: Kind
    formula: str
    meaning: str
    compute: Callable[[int, Any, Any, Any], Any] | None = None


def _lift(n: int, a: Any, b: Any, c: Any) -> Any:
    # One division of exact integers, so a lift of exactly 1.25 passes a threshold of 1.25.
    return c * n / (a * b)


def _conviction(n: int, a: Any, b: Any, c: Any) -> Any:
    conviction = a * (n - b) / (n * (a - c))
    conviction[(c == a) & (a > 0)] = float("inf")
    return conviction


def _zhangs_metric(n: int, a: Any, b: Any, c: Any) -> Any:
    return (c * n - a * b) / (c * (n - a)).clip(min=a * (b - c)).clip(min=1)


def _certainty(n: int, a: Any, b: Any, c: Any) -> Any:
    return (c * n - a * b) / (a * (n - b).clip(min=1))


def _fisher_p(n: int, a: Any, b: Any, c: Any) -> Any:
    from scipy.stats import hypergeom

    return hypergeom.sf(c - 1, n, b, a)


def _lift_bound(deviations: float) -> Callable[[int, Any, Any, Any], Any]:
    def bound(n: int, a: Any, b: Any, c: Any) -> Any:
        import numpy as np

        lift = _lift(n, a, b, c)
        variance = (1 / c - 1 / a - 1 / b + (2 * lift - 1) / n).clip(min=0)
        return np.where(c > 0, lift * np.exp(deviations * np.sqrt(variance)), np.nan)

    return bound


_SIDES = [
    Measure("antecedents", "Bought", "text", "A", "The products that the rule starts from."),
    Measure("consequents", "Also bought", "text", "B", "The products that come with them."),
]
_STANDARD = [
    Measure(
        "count", "Baskets", "count", "c",
        "Baskets that hold both sides.",
        lambda n, a, b, c: c,
    ),
    Measure(
        "antecedent_count", "Baskets with Bought", "count", "a",
        "Baskets that hold everything under Bought.",
        lambda n, a, b, c: a,
    ),
    Measure(
        "consequent_count", "Baskets with Also bought", "count", "b",
        "Baskets that hold everything under Also bought.",
        lambda n, a, b, c: b,
    ),
    Measure(
        "support", "Support", "share", "c/n",
        "The share of all baskets that hold both sides.",
        lambda n, a, b, c: c / n,
    ),
    Measure(
        "confidence", "Confidence", "share", "c/a",
        "Of the baskets with the first side, the share that also hold the second.",
        lambda n, a, b, c: c / a,
    ),
    Measure(
        "lift", "Lift", "ratio", "cn/(ab)",
        "How many times as often the sides meet as independent products would. 1 is no link.",
        _lift,
    ),
    Measure(
        "leverage", "Leverage", "number", "c/n − ab/n²",
        "Support, less the support that independent products would have.",
        lambda n, a, b, c: (c * n - a * b) / n**2,
    ),
    Measure(
        "conviction", "Conviction", "ratio", "(1 − b/n)/(1 − c/a)",
        "How many times as often the rule would fail with no link. Infinite if it never fails.",
        _conviction,
    ),
    Measure(
        "cosine", "Cosine", "number", "c/√(ab)",
        "How closely the two sides keep together, from 0 (never) to 1 (always).",
        lambda n, a, b, c: c / (a * b) ** 0.5,
    ),
]  # fmt: skip
_FURTHER = [
    Measure(
        "jaccard", "Jaccard", "number", "c/(a + b − c)",
        "Of the baskets with either side, the share that hold both.",
        lambda n, a, b, c: c / (a + b - c),
    ),
    Measure(
        "kulczynski", "Kulczynski", "number", "(c/a + c/b)/2",
        "The average of the confidence in the two directions.",
        lambda n, a, b, c: (c / a + c / b) / 2,
    ),
    Measure(
        "zhangs_metric", "Zhang's metric", "number", "(cn − ab)/max(c(n − a), a(b − c))",
        "From −1 (the sides avoid each other) through 0 (no link) to 1.",
        _zhangs_metric,
    ),
    Measure(
        "certainty", "Certainty", "number", "(c/a − b/n)/(1 − b/n)",
        "How much of the way from the usual rate to 100% the confidence goes.",
        _certainty,
    ),
    Measure(
        "odds_ratio", "Odds ratio", "ratio", "c(n − a − b + c)/((a − c)(b − c))",
        "The odds of the second side with the first, over its odds without.",
        lambda n, a, b, c: c * (n - a - b + c) / ((a - c) * (b - c)),
    ),
    Measure(
        "fisher_p", "Fisher's p", "probability", "P(Hypergeometric(n, b, a) ≥ c)",
        "The chance of so many baskets if the sides were independent. It ignores basket size.",
        _fisher_p,
    ),
    Measure(
        "lift_low", "Lift, low", "ratio", "lift · exp(−1.96√V)",
        "The lower end of the 95% interval for lift.",
        _lift_bound(-1.96),
    ),
    Measure(
        "lift_high", "Lift, high", "ratio", "lift · exp(1.96√V)",
        "The upper end of the 95% interval for lift.",
        _lift_bound(1.96),
    ),
]  # fmt: skip
_EVIDENCE = [
    Measure(
        "expected_count", "Expected baskets", "number", "E",
        "Baskets that would hold both sides anyway, given basket sizes and shorter rules.",
    ),
    Measure(
        "adjusted_lift", "Adjusted lift", "ratio", "c/E",
        "Lift among baskets of the same size. 1 means that size or a shorter rule explains it.",
    ),
    Measure(
        "extra_baskets", "Extra baskets", "number", "c − E",
        "Baskets with both sides, beyond those expected.",
    ),
    Measure(
        "p_value", "p-value", "probability", "P(Binomial(N, 1.1E/N) ≥ c)",
        "The chance of so many baskets if the link added 10% at most.",
    ),
    Measure(
        "evidence", "Evidence", "text", "from p",
        "Strong beats chance, even among all possible rules. Weak may be chance. "
        "None is not shown, which is not the same as absent.",
    ),
]  # fmt: skip
_CHECKS = [
    Measure(
        "customers", "Customers", "count", "K",
        "Different customers behind the baskets, with each walk-in as one. "
        "Left empty where there was no link to check.",
    ),
    Measure(
        "explained_by", "Explained by", "text", "store, month, week, or store with either",
        "What lowered the verdict: the products sell in the same stores or at the same time. "
        "The evidence is then that within those.",
    ),
]  # fmt: skip
_MONEY = [
    Measure(
        "revenue", "Revenue together", "money", "spend on A and B",
        "Spend on both sides in the baskets that hold both. Rules overlap: never add them up.",
    ),
    Measure(
        "extra_revenue", "Past spend from the link", "money", "(c − E) × mean spend on B",
        "Past spend on the second side that the link accounts for. It is not a forecast.",
    ),
    Measure(
        "profit", "Profit together", "money", "profit on A and B",
        "Profit on both sides in the baskets that hold both. Rules overlap: never add them up.",
    ),
    Measure(
        "extra_profit", "Past profit from the link", "money", "(c − E) × mean profit on B",
        "Past profit on the second side that the link accounts for. It is not a forecast.",
    ),
]  # fmt: skip

CATALOGUE = {
    measure.name: measure
    for measure in (*_SIDES, *_STANDARD, *_EVIDENCE, *_CHECKS, *_MONEY, *_FURTHER)
}
SIDES = tuple(measure.name for measure in _SIDES)
STANDARD = tuple(measure.name for measure in _STANDARD)
EVIDENCE = tuple(measure.name for measure in _EVIDENCE)
# The values of `explained_by`.
EXPLANATIONS = ("store", "month", "store and month", "week", "store and week")
FURTHER = tuple(measure.name for measure in _FURTHER)
MEASURES = tuple(CATALOGUE)[len(_SIDES) :]
SORTABLE = (*MEASURES, *SIDES)
