"""Did it work? One rule's attach rate before and after a promotion or a shelf move."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from arm_dash.analysis.find import prepare, table_of
from arm_dash.analysis.scope import days_of, in_segment, lacking, needs, segment_name
from arm_dash.arrays import Bools, Dates, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.measures.attach_change import AttachChange, Sales, attach_change
from arm_dash.measures.bands import segment_strata
from arm_dash.measures.money import money_of, spend_by_basket
from arm_dash.questions import QUESTIONS
from arm_dash.settings import Rule, Settings
from arm_dash.wording import counted, listed, money, percent, points

_WEEK, _STRETCH = 7, 28
_MISSED_BASKETS = 7  # in a stretch with none, for a store to have been shut and not just quiet
_SHORT_DAYS = 14  # on one side of the date, over which ordinary ups and downs hardly show
_ODD_ORDERS = 2  # at each end, whose spend is capped
_OTHER_BUYERS = 1.5  # times as popular, or as unpopular: a product has other buyers


@dataclass(frozen=True)
class BeforeAfter:
    """Changes are in the attach rate itself, so 0.05 is five points and 0 is no change."""

    rule: Rule
    date: str
    end: str | None
    control: tuple[str, ...]
    verdict: Literal["up", "down", "unclear"]
    sentence: str
    rate_before: float
    rate_after: float
    change: float  # net of the second product's general change, and of the control stores
    interval: tuple[float, float]  # 95%
    detectable: float  # the smallest rise that would usually be seen; NaN if none would
    extra_baskets: float
    extra_revenue: float | None
    extra_profit: float | None
    summary: pd.DataFrame
    weeks: pd.DataFrame
    notes: tuple[str, ...]


def before_after(
    baskets: Baskets,
    rule: Rule,
    date: object,
    settings: Settings | None = None,
    end: object = None,
    control: str | Sequence[str] = (),
    **changes: Any,
) -> BeforeAfter:
    """Whether baskets with the rule's first side took its second more often from `date` on.

    `end` is the last day of the change, and `control` names stores that were left alone.
    """
    if not isinstance(rule, Rule):
        raise InputError('Give the rule as arm_dash.Rule("Gin", "Tonic water").')
    first_day, last_day, stores = QUESTIONS["before-after"].checked(
        date=date, end=end, control=control
    )
    control = tuple(stores)
    start, last = np.datetime64(first_day), np.datetime64(last_day) if last_day else None
    if last is not None and last < start:
        raise InputError(f"The end, {last}, is before the date, {start}. Swap them.")
    baskets, settings = _in_scope(baskets, settings, changes, control)
    baskets.codes_of(rule.antecedents + rule.consequents)  # all must be in the data
    rule = table_of(baskets, [rule], settings).rule(0)  # as the data spells it
    trial = _Trial(baskets, rule, start, last, control)
    found = attach_change(
        trial.sales.where(trial.is_used),
        trial.has_first[trial.is_used],
        trial.is_control[trial.is_used],
    )
    row = trial.figures(found)
    return BeforeAfter(
        rule=rule,
        date=str(start),
        end=None if last is None else str(last),
        control=control,
        sentence=_sentence(rule, row, trial.allowances(len(control)), trial.why_unmeasured()),
        interval=found.interval,
        extra_revenue=row.get("extra_revenue"),
        extra_profit=row.get("extra_profit"),
        summary=pd.DataFrame([row]),
        weeks=trial.weeks(),
        notes=tuple(trial.notes()),
        verdict=row["verdict"],
        rate_before=row["rate_before"],
        rate_after=row["rate_after"],
        change=found.change,
        detectable=found.detectable,
        extra_baskets=row["extra_baskets"],
    )


def _in_scope(
    baskets: Baskets, settings: Settings | None, changes: dict[str, Any], control: tuple[str, ...]
) -> tuple[Baskets, Settings]:
    """A filter on stores says where the change was made, so it must not drop the controls."""
    scoped, settings = prepare(baskets, settings, changes)
    if control and not baskets.store_column:
        raise needs("stores", "Control stores need")
    where = {
        column: (*kept, *control)
        for column, kept in settings.where.items()
        if control and kept and segment_name(baskets, column) == baskets.store_column
    }
    if not where:
        return scoped, settings
    return prepare(baskets, settings, {"where": {**settings.where, **where}})


class _Trial:
    """The baskets on each side of the date, in the changed stores and in the controls."""

    def __init__(
        self,
        baskets: Baskets,
        rule: Rule,
        start: np.datetime64,
        last: np.datetime64 | None,
        control: tuple[str, ...],
    ) -> None:
        self.baskets, self.rule, self.start, self.last = baskets, rule, start, last
        self.days = days_of(baskets)
        self.is_before = self.days < start
        self.is_after = (self.days >= start) & (last is None or self.days <= last)
        self.sides = {"before": self.is_before, "after": self.is_after}
        self._check_dates()
        stores, self.is_control = np.zeros(len(baskets), np.int32), np.zeros(len(baskets), np.bool_)
        if baskets.store_column:
            stores = segment_strata(baskets, baskets.store_column)
        if baskets.store_column and control:
            self.is_control = in_segment(baskets, baskets.store_column, control)
        # A store that opened or closed would pass its own habits off as a change.
        is_matched = np.isin(stores, stores[self.is_before])
        is_matched &= np.isin(stores, stores[self.is_after])
        if control:
            is_matched &= stores > 0  # an unknown store may be either kind
        self._match(is_matched)
        self.has_first = baskets.holding(baskets.codes_of(rule.antecedents))
        targets = baskets.entries_of(baskets.codes_of(rule.consequents))[1]
        held = np.bincount(targets, minlength=len(baskets))
        self.sales = Sales(
            day=(self.days - start).view(np.int64),
            holds=held == len(rule.consequents),
            others=baskets.sizes - held,
            store=stores,
            customer=np.full(len(baskets), -1) if baskets.customers is None else baskets.customers,
        )
        self._check_baskets(bool(control))
        if control:  # a control says nothing of a season in which it was shut
            self._keep_to_shared_weeks()
            self._drop_stores_that_shut()
            self._check_baskets(True, ", in weeks when both kinds of store were open")

    def _match(self, is_matched: Bools) -> None:
        self.is_matched: Bools = is_matched
        self.is_used: Bools = is_matched & (self.is_before | self.is_after)
        self.changed: Bools = self.is_used & ~self.is_control
        self.controls: Bools = self.is_used & self.is_control

    def _keep_to_shared_weeks(self) -> None:
        day = self.sales.day
        ours, theirs = day[self.changed], day[self.controls]
        is_shared = np.isin(day // _WEEK, np.intersect1d(ours // _WEEK, theirs // _WEEK))
        for sign in (1, -1):  # the week in which one kind opened or closed is shared only in part
            sooner, later = sorted((sign * days).max() for days in (ours, theirs))
            is_shared &= (sign * day <= sooner) | (later - sooner < _WEEK)
        self._match(self.is_matched & (is_shared | ~self.is_used))

    def _drop_stores_that_shut(self) -> None:
        """Or the two kinds would weigh the seasons differently. Some of each kind must remain."""
        store, used = self.sales.store, self.is_used
        stretch = self.sales.day[used] // _STRETCH
        stretch -= stretch.min(initial=0)
        counts = np.zeros((store.max() + 1, stretch.max(initial=0) + 1))
        np.add.at(counts, (store[used], stretch), 1)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(len(stretch), 1)
        was_shut = ((counts == 0) & (expected >= _MISSED_BASKETS)).any(axis=1)[store]
        for kind in (self.is_control, ~self.is_control):
            if (used & kind & ~was_shut).any():
                self._match(self.is_matched & ~(kind & was_shut))

    def _check_dates(self) -> None:
        span = f"The baskets run from {np.nanmin(self.days)} to {np.nanmax(self.days)}"
        if self.start > np.nanmax(self.days):
            raise InputError(
                f"{span}, so there are none from {self.start} on yet. "
                "Load an export that covers both sides of that date."
            )
        if not self.is_before.any():
            raise InputError(
                f"{span}, so there are none before {self.start} to compare with. "
                "Choose a later date, or include earlier sales."
            )
        if not self.is_after.any():
            raise InputError(f"There is no basket from {self.start} to {self.last}. End it later.")

    def _check_baskets(self, has_control: bool, when: str = "") -> None:
        if not self.changed.any():
            raise InputError(
                f"No store{' but the controls' * has_control} has baskets both before and after "
                f"{self.start}{when}. Choose other stores, or another date."
            )
        places = {"": self.changed}
        if has_control:
            places[" of the control stores"] = self.controls
        for place, members in places.items():
            for side, in_side in (("before", self.is_before), ("on or after", self.is_after)):
                if not (members & in_side & self.has_first).any():
                    raise InputError(
                        f"No basket{place} holds {listed(self.rule.antecedents)} {side} "
                        f"{self.start}{when}, so there is no attach rate to compare. "
                        "Choose another date, rule or stores."
                    )

    def _rates(self, members: Bools) -> dict[str, float]:
        holds = {side: self.sales.holds[members & in_side] for side, in_side in self.sides.items()}
        return {side: float(one.mean()) if len(one) else np.nan for side, one in holds.items()}

    def figures(self, found: AttachChange) -> dict[str, Any]:
        """The summary's one row."""
        low, high = found.interval
        row: dict[str, Any] = {
            "antecedents": self.rule.antecedents,
            "consequents": self.rule.consequents,
            "date": str(self.start),
            "last_day": str(self.days[self.changed & self.is_after].max()),
            "verdict": "up" if low > 0 else "down" if high < 0 else "unclear",
            "change": found.change,
            "change_low": low,
            "change_high": high,
            "detectable": found.detectable,
        }
        with_first = self.changed & self.has_first
        with_both = with_first & self.sales.holds
        for side, in_side in self.sides.items():
            row[f"antecedent_count_{side}"] = int((with_first & in_side).sum())
            row[f"count_{side}"] = int((with_both & in_side).sum())
        groups = {"rate": with_first, "rate_without": self.changed & ~self.has_first}
        if self.is_control.any():
            groups["control_rate"] = self.controls & self.has_first
        for name, members in groups.items():
            row |= {f"{name}_{side}": rate for side, rate in self._rates(members).items()}
        row["extra_baskets"] = found.change * row["antecedent_count_after"]
        # At the prices paid after the change, unless nobody paid any.
        priced = with_both & self.is_after if row["count_after"] else with_both
        codes = self.baskets.codes_of(self.rule.consequents)
        for kind, values in money_of(self.baskets).items():
            spend = spend_by_basket(self.baskets, codes, values)[priced]
            row[f"extra_{kind}"] = row["extra_baskets"] * _capped_mean(spend)
        return row

    def allowances(self, controls: int) -> list[str]:
        """What the change is net of."""
        allowed = ["basket size"]
        if np.ptp(self.sales.store[self.changed]):
            allowed.append("the mix of stores")
        allowed.append(f"the general change in {listed(self.rule.consequents)}")
        return allowed + [f"the control store{'s' * (controls > 1)}"] * bool(controls)

    def why_unmeasured(self) -> str | None:
        """A product that was launched or dropped has no general change to be measured against."""
        places = {"": self.changed, " in the control stores": self.controls}
        for place, members in places.items():
            sold = members & self.sales.holds
            unsold = [side for side, in_side in self.sides.items() if not (sold & in_side).any()]
            if unsold and members.any():
                return (
                    f"No basket{place} holds {listed(self.rule.consequents)} {' or '.join(unsold)} "
                    "the date, so there is no general change to measure against."
                )
        return None

    def weeks(self) -> pd.DataFrame:
        """Weeks count from the date, and again from the end, so that none straddles either."""
        shown = self.is_matched & ~np.isnat(self.days)
        day = self.sales.day[shown]
        is_later = ~self.is_used[shown]
        origin = 0 if self.last is None else is_later * ((self.last - self.start).astype(int) + 1)
        firsts, week = np.unique(day - (day - origin) % _WEEK, return_inverse=True)

        def count(members: Bools) -> Ints:
            return np.bincount(week[members[shown]], minlength=len(firsts))

        def rate(members: Bools) -> "pd.Series[float]":
            return pd.Series(count(members & self.sales.holds)) / count(members)

        starts: Dates = self.start + firsts
        with_first = ~self.is_control & self.has_first
        stages = [count(self.is_before) > 0, count(self.is_after) > 0]
        columns = {
            "week": starts,
            "stage": np.select(stages, ["before", "after"], "ended"),
            "baskets": count(~self.is_control),
            "antecedent_count": count(with_first),
            "count": count(with_first & self.sales.holds),
            "rate_with": rate(with_first),
            "rate_without": rate(~self.is_control & ~self.has_first),
        }
        if self.is_control.any():
            columns["control_antecedent_count"] = count(self.is_control & self.has_first)
            columns["control_rate"] = rate(self.is_control & self.has_first)
        return pd.DataFrame(columns)

    def notes(self) -> list[str]:
        """What the data lacks, and what else could lie behind the answer."""
        notes, bought = [], listed(self.rule.antecedents)
        if undated := int(np.isnat(self.days).sum()):
            notes.append(f"Left out for having no date: {counted(undated, 'basket')}.")
        if unmatched := int(((self.is_before | self.is_after) & ~self.is_matched).sum()):
            notes.append(
                f"Left out: {counted(unmatched, 'basket')} from stores that are unknown, or that "
                "sold on only one side of the date."
                + " So is a store that was shut for weeks, or else those weeks in every store."
                * bool(self.is_control.any())
            )
        for side, in_side in self.sides.items():
            days = self.sales.day[self.changed & self.has_first & in_side]
            if (length := len(pd.unique(days))) < _SHORT_DAYS:
                notes.append(
                    f"The baskets with {bought} {side} the date span only "
                    f"{counted(length, 'day')} of sales, so the weekday or the weather could be "
                    "behind a change."
                )
        before, after = (
            float(self.has_first[self.changed & side].mean()) for side in self.sides.values()
        )
        if max(before, after) > _OTHER_BUYERS * min(before, after):
            notes.append(
                f"{bought} went from {percent(before)} to {percent(after)} "
                "of baskets. Different buyers can move the attach rate by themselves."
            )
        before, after = self._rates(self.changed & ~self.has_first).values()
        if max(before, after) > _OTHER_BUYERS * min(before, after):
            notes.append(
                f"In other baskets, {listed(self.rule.consequents)} went from {percent(before)} to "
                f"{percent(after)}. That is taken for a general change, and netted out. If your "
                "own change caused it, go by the attach rates as they were counted."
            )
        if not self.is_control.any():
            notes.append(
                "With no control stores, anything else that changed this pair at about the same "
                "time, such as a season, counts as part of the change."
            )
        missing = lacking(
            self.baskets, customers="each basket counts as a new buyer", prices="no money is given"
        )
        return [*notes, *missing]


def _capped_mean(spend: Floats) -> float:
    """One wholesale order must not set it, but cases or gifts that keep coming are part of it."""
    if not len(spend):
        return 0.0
    ordered, odd = np.sort(spend), min(_ODD_ORDERS, len(spend) // 10)
    return float(spend.clip(ordered[odd], ordered[-1 - odd]).mean())


def _sentence(rule: Rule, row: dict[str, Any], allowed: list[str], unmeasured: str | None) -> str:
    bought, also = listed(rule.antecedents), listed(rule.consequents)
    interval = f"{points(row['change_low'], '+')} to {points(row['change_high'], '+')}"
    start = (
        f"{row['verdict'].capitalize()}. Of baskets with {bought}, {percent(row['rate_before'])} "
        f"also held {also} before {row['date']}, and {percent(row['rate_after'])} from then to "
        f"{row['last_day']}. Net of {listed(allowed, most=99)}, "
        f"that is {points(row['change'], '+')} points (95% interval {interval})"
    )
    if row["verdict"] == "unclear":
        if unmeasured:
            return f"{start}. {unmeasured}"
        if np.isnan(row["detectable"]):
            return f"{start}. These baskets are too few or too uneven to show any rise reliably."
        return f"{start}. A rise of about {points(row['detectable'])} points could have been seen."
    worth = {"gain": list[str](), "loss": list[str]()}
    own, other = ("gain", "loss") if row["verdict"] == "up" else ("loss", "gain")
    worth[own].append(f"about {counted(abs(row['extra_baskets']), 'basket')}")
    for kind in ("revenue", "profit"):  # selling more at a loss costs profit, and 0 is unpriced
        if extra := row.get(f"extra_{kind}"):
            worth["gain" if extra > 0 else "loss"].append(f"{money(abs(extra))} in {kind}")
    but = f", but a {other} of {listed(worth[other])}" if worth[other] else ""
    return f"{start}: a {own} of {listed(worth[own])}{but}."
