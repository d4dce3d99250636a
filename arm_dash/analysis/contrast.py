"""Two groups of baskets side by side: the figures and tests behind a comparison."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import eligible, strata_of
from arm_dash.arrays import Bools, Floats
from arm_dash.baskets import Baskets
from arm_dash.measures.bands import crossed, stores_and_months
from arm_dash.measures.difference import group_difference
from arm_dash.measures.link_change import link_change_p
from arm_dash.measures.money import spend_on_rules
from arm_dash.measures.significance import MARGIN, holm, holm_bar
from arm_dash.mining.rules import Rules, given_rules
from arm_dash.settings import Settings

GROUPS = ("first", "second")


@dataclass(frozen=True, eq=False)
class Gaps:
    """Some rules' two tests. None of these figures depends on which other rules there are."""

    surplus: Floats  # the first group's baskets above expectation
    confidence_p: Floats
    link_p: Floats

    def bars(self) -> Floats:
        """Holm's bar for confidence, and for the link among the rules that clear the first."""
        bar = holm_bar(self.confidence_p)
        return np.array([bar, holm_bar(self.link_p[self.confidence_p <= bar])])

    def differs(self, bars: Floats) -> Bools:
        return np.asarray((self.confidence_p <= bars[0]) & (self.link_p <= bars[1]))


@dataclass(frozen=True, eq=False)
class Contrast:
    """The two groups' baskets, pooled and already in scope."""

    baskets: Baskets
    in_first: Bools
    labels: tuple[str, str]
    settings: Settings

    @cached_property
    def groups(self) -> list[Baskets]:
        return [self.baskets.select(members) for members in (self.in_first, ~self.in_first)]

    def gaps(self, rules: Rules) -> Gaps:
        """Does confidence differ, and if it may, is the link itself stronger on that side?"""
        surplus, confidence_p = self._difference(rules)
        link_p = np.ones(len(rules))
        for side, is_higher in enumerate((surplus > 0, surplus < 0)):
            rows = np.flatnonzero(is_higher & (confidence_p < 1))
            # There has to be a link on that side, which no customer, store or season explains.
            rows = rows[self._table(side, rules[rows]).column("evidence") > 0]
            link_p[rows] = self._link_p(rules[rows])[side]
        return Gaps(surplus, confidence_p, link_p)

    def rule_frame(self, rules: Rules, gaps: Gaps, bars: Floats) -> pd.DataFrame:
        """These rules in this order, with both groups' figures and the verdict."""
        unweighed = Settings(evidence=False)
        frame = RuleTable(self.baskets, rules, unweighed).frame()[["antecedents", "consequents"]]
        tables = [self._table(side, rules) for side in range(2)]

        def side_by_side(*measures: str) -> dict[str, Any]:
            return {
                f"{measure}_{side}": table.column(measure)
                for measure in measures
                for side, table in zip(GROUPS, tables, strict=True)
            }

        return frame.assign(
            **side_by_side("count", "confidence", "adjusted_lift"),
            p_value=np.maximum(gaps.confidence_p, gaps.link_p),
            differs=gaps.differs(bars),
            stronger_in=self._label_of(gaps.surplus),
            **self._gap_columns(rules, gaps.surplus),
            **side_by_side("antecedent_count"),
            **({} if self.baskets.customers is None else side_by_side("customers")),
        )

    def product_frame(self, changed: Rules, link_surplus: Floats) -> pd.DataFrame:
        """The products that sell more on one side, unless a changed link is most of the reason."""
        codes = np.flatnonzero(eligible(self.baskets, self.settings))
        singles = given_rules(self.baskets, [([], [code]) for code in codes.tolist()])
        surplus, p = self._difference(singles)
        counts = np.stack([group.item_counts[codes] for group in self.groups])
        shares = counts / [[len(group)] for group in self.groups]
        # Smaller baskets alone raise a product's rate among like-sized ones, but not its sales.
        higher, lower = np.where(surplus > 0, shares, shares[::-1])
        listed = holm(p) & (higher >= (1 + MARGIN) * lower)
        for consequent, from_link in zip(changed.consequent, link_surplus, strict=True):
            is_it = np.isin(codes, changed.itemsets.codes(consequent))
            listed &= ~(is_it & (2 * from_link * surplus >= surplus**2))
        columns = {
            "item": pd.array(np.array(self.baskets.items, object)[codes], dtype="str"),
            "sells_more_in": self._label_of(surplus),
            "only_there": counts.min(axis=0) == 0,
            **{f"count_{side}": count for side, count in zip(GROUPS, counts, strict=True)},
            **{f"support_{side}": share for side, share in zip(GROUPS, shares, strict=True)},
            "p_value": p,
        }
        frame: pd.DataFrame = pd.DataFrame(columns).loc[listed]
        frame = frame.assign(**self._gap_columns(singles[listed], surplus[listed]))
        return frame.sort_values("gap_baskets", ascending=False, kind="stable", ignore_index=True)

    def _difference(self, rules: Rules) -> tuple[Floats, Floats]:
        strata = strata_of(self.baskets, self.settings.within)
        return group_difference(self.baskets, rules, self.in_first, strata)

    def _link_p(self, rules: Rules) -> Floats:
        """Within stores and within months: products that were on sale apart have no weaker link."""
        within = strata_of(self.baskets, self.settings.within)
        strata = [crossed(within, one) for one in stores_and_months(self.baskets).values()]
        tests = []
        for one in strata or [within]:
            halves = (None, None) if one is None else (one[self.in_first], one[~self.in_first])
            tests.append(link_change_p(rules, list(zip(self.groups, halves, strict=True))))
        return np.asarray(np.max(tests, axis=0))

    def _table(self, side: int, rules: Rules) -> RuleTable:
        return RuleTable(self.groups[side], rules.recounted(self.groups[side]), self.settings)

    def _label_of(self, surplus: Floats) -> "pd.Categorical[str]":
        return pd.Categorical.from_codes((surplus < 0).astype(int), pd.Index(self.labels))

    def _gap_columns(self, rules: Rules, surplus: Floats) -> dict[str, Any]:
        columns = {"gap_baskets": np.abs(surplus)}
        if self.baskets.amounts is not None:
            mean_spend = spend_on_rules(self.baskets, rules)["revenue"][1]
            columns["gap_revenue"] = np.abs(surplus) * mean_spend
        return columns
