"""Which links really differ between two stores, segments or periods."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.find import mine_table, prepare, table_of
from arm_dash.analysis.rule_table import RuleTable, with_settings
from arm_dash.analysis.scope import eligible, in_period, in_segment, segment_name, strata_of
from arm_dash.analysis.selection import select_rules
from arm_dash.arrays import Bools, Floats
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError, OptionError
from arm_dash.measures.bands import crossed, stores_and_months
from arm_dash.measures.difference import group_difference
from arm_dash.measures.link_change import link_change_p
from arm_dash.measures.money import spend_on_rules
from arm_dash.measures.significance import ALPHA, MARGIN, holm, holm_bar
from arm_dash.mining.rules import Rules, given_rules
from arm_dash.settings import Rule, Settings
from arm_dash.wording import counted, listed, percent, ratio

Group = str | Sequence[Any]
GROUPS = ("first", "second")


@dataclass(frozen=True)
class Comparison:
    sentence: str
    labels: tuple[str, str]
    basket_totals: tuple[int, int]
    rules: pd.DataFrame  # by gap: those that differ, near misses, and last those with `products`
    products: pd.DataFrame  # those that simply sell more on one side, or only there, by gap

    @property
    def notes(self) -> tuple[str]:
        """Which group is which, and its size."""
        sides = zip(("First", "Second"), self.labels, self.basket_totals, strict=True)
        return (" ".join(f"{side}: {name}, {counted(n, 'basket')}." for side, name, n in sides),)


@dataclass(frozen=True, eq=False)
class _Gaps:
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
class _Contrast:
    """The two groups' baskets, pooled and already in scope."""

    baskets: Baskets
    in_first: Bools
    labels: tuple[str, str]
    settings: Settings

    @cached_property
    def groups(self) -> list[Baskets]:
        return [self.baskets.select(members) for members in (self.in_first, ~self.in_first)]

    @property
    def totals(self) -> tuple[int, int]:
        return len(self.groups[0]), len(self.groups[1])

    def gaps(self, rules: Rules) -> _Gaps:
        """Does confidence differ, and if it may, is the link itself stronger on that side?"""
        surplus, confidence_p, explains = self._difference(rules)
        link_p = np.ones(len(rules))
        for side, is_higher in enumerate((surplus > 0, surplus < 0)):
            rows = np.flatnonzero(is_higher & (confidence_p < 1))
            # There has to be a link on that side, which no customer, store or season explains.
            rows = rows[self._table(side, rules[rows]).column("evidence") > 0]
            link_p[rows] = self._link_p(rules[rows])[side]
            # What is left of a gap may be popularity, with all of the stronger link due to the mix.
            for name, is_explained in explains.items():
                if len(left := rows[is_explained[rows]]):
                    link_p[left] = self._same_mix_p(rules[left], name)[side].clip(min=link_p[left])
        return _Gaps(surplus, confidence_p, link_p)

    def rule_frame(self, rules: Rules, gaps: _Gaps, bars: Floats) -> pd.DataFrame:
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
        surplus, p, _ = self._difference(singles)
        counts = np.stack([group.item_counts[codes] for group in self.groups])
        shares = counts / np.array(self.totals)[:, None]
        # Smaller baskets alone raise a product's rate among like-sized ones, but not its sales.
        higher, lower = np.where(surplus > 0, shares, shares[::-1])
        is_listed = holm(p) & (higher >= (1 + MARGIN) * lower)
        for consequent, from_link in zip(changed.consequent, link_surplus, strict=True):
            is_it = np.isin(codes, changed.itemsets.codes(consequent))
            is_listed &= ~(is_it & (2 * from_link * surplus >= surplus**2))
        columns = {
            "item": pd.array(np.array(self.baskets.items, object)[codes], dtype="str"),
            "sells_more_in": self._label_of(surplus),
            "only_there": counts.min(axis=0) == 0,
            **{f"count_{side}": count for side, count in zip(GROUPS, counts, strict=True)},
            **{f"support_{side}": share for side, share in zip(GROUPS, shares, strict=True)},
            "p_value": p,
        }
        frame: pd.DataFrame = pd.DataFrame(columns).loc[is_listed]
        frame = frame.assign(**self._gap_columns(singles[is_listed], surplus[is_listed]))
        return frame.sort_values("gap_baskets", ascending=False, kind="stable", ignore_index=True)

    def _difference(self, rules: Rules) -> tuple[Floats, Floats, dict[str, Bools]]:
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

    def _same_mix_p(self, rules: Rules, name: str) -> Floats:
        """The link's test, had both groups the same mix of stores or of months."""
        split = stores_and_months(self.baskets)[name]
        halves = split[self.in_first], split[~self.in_first]
        return link_change_p(rules, list(zip(self.groups, halves, strict=True)), same_mix=True)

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


def compare(
    baskets: Baskets,
    column: str,
    first: Group,
    second: Group,
    settings: Settings | None = None,
    **changes: Any,
) -> Comparison:
    """Mine two groups of baskets pooled, and test each rule for a link that differs between them.

    With a store or segment column, a group is a value or a list of values. With "date", it is a
    (first day, last day) pair. Larger baskets or a more popular product make no rule differ.
    """
    contrast = _contrast(baskets, column, first, second, settings, changes)
    rules, min_count = _mined(contrast)
    gaps = contrast.gaps(rules)
    frame = contrast.rule_frame(rules, gaps, gaps.bars())
    differs = frame["differs"].to_numpy()
    products = contrast.product_frame(rules[differs], gaps.surplus[differs])
    top = contrast.settings.top
    # A product that sells more gives each of its rules a large gap, which is told once already.
    is_told = rules.itemsets.holding_any(contrast.baskets.flag(products["item"]))[rules.whole]
    tier = np.select([differs, frame["p_value"] <= ALPHA, ~is_told], [0, 1, 2], 3)
    order = np.lexsort((-np.abs(gaps.surplus), tier))
    shown = frame.take(order[:top]).reset_index(drop=True)
    with_settings(shown, contrast.baskets, contrast.settings, min_count)
    sentence = _sentence(contrast, frame, products)
    return Comparison(sentence, contrast.labels, contrast.totals, shown, products[:top])


def compare_rules(
    baskets: Baskets,
    column: str,
    first: Group,
    second: Group,
    rules: Sequence[Rule],
    settings: Settings | None = None,
    **changes: Any,
) -> Comparison:
    """`compare` for just these rules in this order, whatever the thresholds.

    They face the bars that the whole comparison sets under the same settings, so picking a rule
    out of it never makes the verdict bolder. `products` has only these rules' products.
    """
    whole = _contrast(baskets, column, first, second, settings, changes)
    mined, _ = _mined(whole)
    among = whole.gaps(mined)
    differs = among.differs(among.bars())
    given = table_of(whole.baskets, rules, whole.settings)
    contrast = replace(whole, baskets=given.baskets)
    gaps = contrast.gaps(given.rules)
    frame = contrast.rule_frame(given.rules, gaps, np.minimum(among.bars(), gaps.bars()))
    with_settings(frame, contrast.baskets, contrast.settings.without_thresholds(), None)
    products = whole.product_frame(mined[differs], among.surplus[differs])
    named = {name for side in ("antecedents", "consequents") for row in frame[side] for name in row}
    products = products[products["item"].isin(named)].reset_index(drop=True)
    return Comparison(
        _sentence(whole, frame, products), whole.labels, whole.totals, frame, products
    )


def pooled_baskets(
    baskets: Baskets, column: str, first: Group, second: Group, settings: Settings | None = None
) -> Baskets:
    """The baskets that `compare` mines: both groups together, in scope."""
    return _contrast(baskets, column, first, second, settings, {}).baskets


def describe_difference(row: Mapping[str, Any] | Any, labels: tuple[str, str]) -> str:
    """One row of a comparison's rules in words, with both groups' figures."""
    bought, also = (listed(row[side], most=99) for side in ("antecedents", "consequents"))

    def figures(side: str, label: str) -> str:
        count, total = row[f"count_{side}"], row[f"antecedent_count_{side}"]
        if not total:
            return f"In {label}, no basket holds {bought}."
        start = f"In {label}, {count:,.0f} of {counted(total, 'basket')} with {bought}"
        seen = f"{start} ({percent(count / total)}) also {'holds' if count == 1 else 'hold'} {also}"
        if not count:
            return f"{seen}."
        return f"{seen}, {ratio(row[f'adjusted_lift_{side}'])} times as many as expected."

    verdict = "The link is not shown to differ."
    if row["differs"]:
        verdict = f"The link really is stronger in {row['stronger_in']}."
    return " ".join([*map(figures, GROUPS, labels), verdict])


def _contrast(
    baskets: Baskets,
    column: str,
    first: Group,
    second: Group,
    settings: Settings | None,
    changes: dict[str, Any],
) -> _Contrast:
    settings = _unrestricted(baskets, column, (settings or Settings()).changed(**changes))
    baskets, settings = prepare(baskets, settings, {"evidence": True})
    (label_1, in_1), (label_2, in_2) = (_group(baskets, column, group) for group in (first, second))
    if (in_1 & in_2).any():
        raise InputError(f"{label_1} and {label_2} overlap. Compare groups that share no basket.")
    return _Contrast(baskets.select(in_1 | in_2), in_1[in_1 | in_2], (label_1, label_2), settings)


def _mined(contrast: _Contrast) -> tuple[Rules, int]:
    """The pooled rules that pass the settings, and the minimum count that they were mined at."""
    table = mine_table(contrast.baskets, contrast.settings)
    return table.rules[select_rules(table, contrast.settings.changed(top=None))], table.min_count


def _is_dates(baskets: Baskets, column: str) -> bool:
    return column.casefold() == "date" and column not in baskets.segments


def _unrestricted(baskets: Baskets, column: str, settings: Settings) -> Settings:
    """The groups take the place of any slice on the column that they come from."""
    if _is_dates(baskets, column):
        return settings.changed(date_from=None, date_to=None)
    name = segment_name(baskets, column)
    where = {
        key: kept for key, kept in settings.where.items() if segment_name(baskets, key) != name
    }
    return settings.changed(where=where)


def _group(baskets: Baskets, column: str, group: Group) -> tuple[str, Bools]:
    values = [group] if isinstance(group, str) else list(group)
    if _is_dates(baskets, column):
        period = _period(values)
        label = f"{period.date_from or 'the start'} to {period.date_to or 'the end'}"
        members = in_period(baskets, period.date_from, period.date_to)
    elif values:
        names = [str(value) for value in values]
        label, members = listed(names), in_segment(baskets, column, names)
    else:
        raise InputError("One side of the comparison is empty. Choose at least one value for each.")
    if not members.any():
        raise InputError(
            f"There is no basket in {label}. Choose another group, or widen the slice."
        )
    return label, members


def _period(values: list[Any]) -> Settings:
    """From two days, or from one text with two dots between them. Either may be left open."""
    days = str(values[0]).split("..") if len(values) == 1 else values
    with suppress(OptionError):
        if len(days) == 2:
            return Settings(date_from=days[0] or None, date_to=days[1] or None)
    raise InputError(
        f'"{" ".join(map(str, values))}" is not a period. Give each side its first and last day, '
        "such as 2026-01-01..2026-03-31."
    )


def _sentence(contrast: _Contrast, rules: pd.DataFrame, products: pd.DataFrame) -> str:
    between = "between {} and {}".format(*contrast.labels)
    total, differing = counted(len(rules), "rule"), int(rules["differs"].sum())
    if not len(rules):
        links = f"No rule passes the thresholds, so there is no link to compare {between}."
    elif differing:
        verb = "differs" if differing == 1 else "differ"
        links = f"{differing:,} of {total} really {verb} {between}."
    elif len(products):
        links = f"No link differs {between}, across {total}."
    else:
        links = (
            f"Nothing differs {between}. Across {total}, "
            "no gap is shown to be more than basket size, popularity and chance would give."
        )
    if not len(products):
        return links
    verb = "sells" if len(products) == 1 else "sell"
    only = ", or only there" if products["only_there"].any() else ""
    return f"{links} {counted(len(products), 'product')} simply {verb} more on one side{only}."
