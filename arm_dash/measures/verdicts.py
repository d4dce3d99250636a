"""A rule's verdict: the test among like-sized baskets, then customers, stores and seasons.

docs/evidence.md gives the method.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.measures.bands import bands_of, crossed, periods_of, stores_and_months
from arm_dash.measures.catalogue import EXPLANATIONS
from arm_dash.measures.customers import Buyers, count_buyers
from arm_dash.measures.evidence import (
    Comparisons,
    Histograms,
    compare,
    for_histograms,
    itemsets_compared,
)
from arm_dash.measures.money import spend_on_rules
from arm_dash.measures.significance import ALPHA, WEAK_COUNT, clears_margin, grade, is_explanation
from arm_dash.mining.eclat import LONGEST
from arm_dash.mining.rules import Rules
from arm_dash.mining.tally import Bands, Tally
from arm_dash.threads import in_threads

Result = TypeVar("Result")

_NOTICEABLE = 1.2  # the rise in expected baskets that makes finer strata worth trying
_CHEAP_STORE_MONTHS = 600  # so few that every pair can be tried within store and week
_FEW_MONTHS = 3  # so few that one busy week hardly shows in them


def checks_of(baskets: Baskets) -> list[str]:
    """The columns that this file's customers, stores and dates add to the evidence."""
    possible = {
        "customers": baskets.customers is not None,
        "explained_by": bool(baskets.store_column) or baskets.dates is not None,
    }
    return [name for name, is_possible in possible.items() if is_possible]


def weigh_evidence(
    baskets: Baskets, rules: Rules, within: Ints | None = None, *, retest: bool = False
) -> dict[str, NDArray[Any]]:
    """The evidence and money columns. Given each basket's stratum, bands are crossed with strata.

    `checked_customers` is -1 for a rule that needed no check, and `explained_by` is a position in
    `EXPLANATIONS` or -1. A `retest` is judged by p alone, so the checks reach every p that counts,
    and has no money columns.
    """
    return _Trial(baskets, rules, within, retest).columns()


class _Trial:
    """Rules on their way through the checks, each of which can only lower a verdict.

    The steps that take `Comparisons` run on threads, each writing to its own block's rows.
    """

    def __init__(self, baskets: Baskets, rules: Rules, within: Ints | None, retest: bool) -> None:
        self.baskets, self.rules, self.within, self.retest = baskets, rules, within, retest
        self.item_total, self.has_checks = baskets.distinct_items, bool(checks_of(baskets))
        self.lengths = rules.itemsets.lengths
        self.count, self.expected = np.empty(len(rules), np.int64), np.empty(len(rules))
        self.p, self.evidence = np.ones(len(rules)), np.zeros(len(rules), np.int8)
        self.customers = np.full(len(rules), -1, np.int32)
        self.explained_by = np.full(len(rules), -1, np.int8)
        self.usual = np.empty((2, len(rules)))  # `_chance_share` of those that pass the first test
        self.buyers: Buyers | None = None
        self.bands = self._bands(rules, within)
        self.tally = Tally(baskets, rules.itemsets, itemsets_compared(rules), self.bands)

    def columns(self) -> dict[str, NDArray[Any]]:
        passed = self._compare(self.rules, self.bands, self._test_by_size)
        self._check_customers([block for block in passed if block])
        self._check_stores_and_months()
        with np.errstate(invalid="ignore"):
            adjusted_lift, extra = self.count / self.expected, self.count - self.expected
        columns: dict[str, NDArray[Any]] = {
            "expected_count": self.expected,
            "adjusted_lift": adjusted_lift,
            "extra_baskets": extra,
            "p_value": self.p,
            "evidence": self.evidence,
            "checked_customers": self.customers,
            "explained_by": self.explained_by,
        }
        spends = {} if self.retest else spend_on_rules(self.baskets, self.rules, self.tally)
        for kind, (together, mean) in spends.items():
            columns |= {kind: together, f"extra_{kind}": extra * mean}
        return columns

    def _bands(self, rules: Rules, strata: Ints | None) -> Bands:
        longest = self.lengths[rules.whole.max(initial=0)]
        return bands_of(self.baskets.sizes, strata, max(longest - 1, 0))

    def _compare(
        self, rules: Rules, bands: Bands, judge: Callable[[slice, Histograms], Result]
    ) -> list[Result]:
        def used_by(rows: slice) -> Ints:
            return itemsets_compared(rules[rows])

        # A whole is two items longer than a context, unless it has several consequents.
        reach = 2 if self.lengths[rules.consequent.max(initial=0)] <= 1 else LONGEST
        return for_histograms(self.tally, bands, len(rules), used_by, judge, reach)

    def _standing(self, rows: Ints | slice = slice(None)) -> Bools:
        return self.p[rows] <= ALPHA if self.retest else self.evidence[rows] > 0

    def _grade(self, p: Floats, rows: Ints) -> Ints:
        lengths = self.lengths.take(self.rules.whole[rows])
        evidence = grade(p, self.count[rows], lengths, self.item_total)
        return evidence * (self.customers[rows] >= WEAK_COUNT) if self.buyers else evidence

    def _test_by_size(self, block: slice, counts: Histograms) -> tuple[Ints, Comparisons] | None:
        """The first test. Returns the rows that go on to the checks, and their comparisons."""
        self.count[block] = self.rules.itemsets.counts.take(self.rules.whole[block])
        by_size = compare(counts, self.rules[block], self.has_checks)
        self.expected[block] = by_size.largest(by_size.expected)
        # One comparison inside the margin makes a rule's p 1, so most need no tail worked out.
        if not (clears := clears_margin(self.count[block], self.expected[block])).any():
            return None
        rows = block.start + np.flatnonzero(clears)
        by_size = by_size.only(clears)
        self.p[rows] = p = by_size.basket_p()
        self.evidence[rows] = self._grade(p, rows)
        if not (self.has_checks and (standing := self._standing(rows)).any()):
            return None
        rows, by_size = rows[standing], by_size.only(standing)
        self.usual[:, rows] = _chance_share(by_size, self.count[rows])
        return rows, by_size

    def _check_customers(self, passed: list[tuple[Ints, Comparisons]]) -> None:
        if self.baskets.customers is None or not passed:
            return
        rows = np.concatenate([rows for rows, _ in passed])
        buyers = count_buyers(self.baskets, self.rules.itemsets, self.rules.whole[rows], self.tally)
        self.customers[rows] = buyers.customers[self.rules.whole[rows]]

        def check(block: tuple[Ints, Comparisons]) -> None:
            rows, by_size = block
            self.p[rows] = np.maximum(self.p[rows], by_size.customer_p(buyers))
            self.evidence[rows] = self._grade(self.p[rows], rows)

        if self.baskets.customers.max() >= 0:
            self.buyers = buyers
            in_threads("Testing rules", check, passed)

    def _check_stores_and_months(self) -> None:
        rows = np.flatnonzero(self._standing())
        if not len(rows) or not (strata := stores_and_months(self.baskets)):
            return
        moved = {name: self._check_within(name, strata[name], rows) for name in strata}
        # Finer strata cost more, so they are kept for rules that the coarse ones partly explain:
        # a range that one store sells in one season, or that is on sale for a fortnight.
        if len(strata) == 2 and len(left := self._left(rows[moved["store"] & moved["month"]])):
            self._check_within("store and month", crossed(*strata.values()), left)
        if self.baskets.dates is None:
            return
        months, weeks = strata["month"], cache(partial(periods_of, self.baskets.dates, "week"))
        gives_no_hint = _total(months) <= _FEW_MONTHS or self._finer(months) is None
        by_week = moved["month"] | gives_no_hint
        if len(left := self._left(rows[by_week])):
            self._check_within("week", weeks(), left)
        if "store" not in strata:
            return
        by_both = moved["store"] & by_week
        # One store's busy week may not show in its year or its month at all.
        if _total(strata["store"]) * _total(months) <= _CHEAP_STORE_MONTHS:
            by_both |= self.lengths.take(self.rules.whole[rows]) == 2
        if len(left := self._left(rows[by_both])):
            self._check_within("store and week", crossed(strata["store"], weeks()), left)

    def _left(self, rows: Ints) -> Ints:
        return rows[self._standing(rows)]

    def _finer(self, split: Ints | None) -> Ints | None:
        """The strata of the first test, split again; None if that changes nothing."""
        strata = crossed(self.within, split)
        return strata if _total(strata) > _total(self.within) else None

    def _check_within(self, name: str, split: Ints | None, rows: Ints) -> Bools:
        """Give rules the figures within these strata, where those explain them.

        Returns which of `rows` the strata make any noticeable difference to.
        """
        if (strata := self._finer(split)) is None:
            return np.zeros(len(rows), np.bool_)

        def judge(block: slice, counts: Histograms) -> Bools:
            return self._explain(name, rows[block], counts)

        rules = self.rules[rows]
        return np.concatenate(self._compare(rules, self._bands(rules, strata), judge))

    def _explain(self, name: str, rows: Ints, counts: Histograms) -> Bools:
        inside = compare(counts, self.rules[rows], with_own=True)
        share, compared = _chance_share(inside, self.count[rows])
        share_before, compared_before = self.usual[:, rows]
        # Splitting baskets at random would move the share too, the more so the thinner the strata.
        variance = (1 / compared - 1 / compared_before).clip(min=0)
        matters = is_explanation(share - share_before, 1 - share_before, variance)
        rows, inside = rows[matters], inside.only(matters)
        p = inside.basket_p()
        if self.buyers:
            p = np.maximum(p, inside.customer_p(self.buyers))
        evidence, expected = self._grade(p, rows), inside.largest(inside.expected)
        is_lower = p > self.p[rows] if self.retest else evidence < self.evidence[rows]
        # Where two checks lower a verdict alike, the fuller explanation is given.
        is_fuller = (self.explained_by[rows] >= 0) & (evidence == self.evidence[rows])
        taken = is_lower | is_fuller & (expected > self.expected[rows])
        for column, values in ((self.p, p), (self.evidence, evidence), (self.expected, expected)):
            column[rows[taken]] = values[taken]
        self.explained_by[rows[taken]] = EXPLANATIONS.index(name)
        return np.asarray(share > _NOTICEABLE * share_before)


def _chance_share(comparisons: Comparisons, count: Ints) -> tuple[Floats, Floats]:
    """The share of each rule's baskets that chance gives, and how many baskets that rests on.

    This is E/c without each basket's comparison with itself, which would otherwise take E to c
    as strata thin out, and let any few hundred stores explain any rule.
    """
    compared = (comparisons.count() - comparisons.own).clip(min=1e-6)
    share = comparisons.largest((comparisons.expected - comparisons.own) / compared)
    return share, (count - comparisons.largest(comparisons.own)).clip(min=1e-6)


def _total(strata: Ints | None) -> int:
    return 1 if strata is None else int(np.count_nonzero(np.bincount(strata)))
