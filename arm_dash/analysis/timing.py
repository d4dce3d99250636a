"""When things sell: the best combination at each time of the week, and one rule's times."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.detail import baskets_with_sides, rates_by
from arm_dash.analysis.find import mine_table, prepare, table_of
from arm_dash.analysis.item_lists import ItemListsDtype
from arm_dash.analysis.scope import needs, without
from arm_dash.analysis.selection import select_rules
from arm_dash.arrays import Bools, Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.measures.customers import cluster_effect
from arm_dash.measures.significance import ALPHA, MARGIN, WEAK_COUNT, clears_margin
from arm_dash.segments import DAYPART, HOUR, MONTH, WEEKDAY
from arm_dash.settings import THRESHOLDS, Rule, Settings
from arm_dash.wording import counted, listed, percent, ratio

_COLUMNS: dict[str, Any] = {
    "baskets": "int64",
    "antecedents": ItemListsDtype(),
    "consequents": ItemListsDtype(),
    "count": "Int64",
    "antecedent_count": "Int64",
    "support": "float64",
    "confidence": "float64",
    "lift": "float64",
    "expected_count": "float64",
    "adjusted_lift": "float64",
    "extra_baskets": "float64",
    "evidence": "str",
    "strong_in": "str",
}
_ENOUGH_DAYS = 56  # a day counts once, so with fewer even a plain pattern may not stand
_PHRASES = {DAYPART: "By time of day", WEEKDAY: "By weekday", MONTH: "By month"}


def best_by_time(
    baskets: Baskets, settings: Settings | None = None, **changes: Any
) -> pd.DataFrame:
    """A row for each daypart and weekday with baskets, and the pair that adds most to them.

    A pair must have strong evidence somewhere: in the cell, its daypart, its weekday or all
    baskets, as `strong_in` says. A cell where no such pair is above chance has empty sides.
    """
    baskets, settings = prepare(baskets, settings, changes)
    axes = _columns(baskets, (DAYPART, WEEKDAY))
    pairs = settings.changed(
        **dict.fromkeys(THRESHOLDS),  # they were set for far more baskets than a cell has
        min_length=1,
        max_length=2,
        evidence=True,
        fold_mirrors=True,
        sort_by=None,
        top=None,
    )

    @cache
    def strong_pairs(name: str | None, label: object) -> set[frozenset[str]]:
        some = baskets if name is None else baskets.select(axes[name] == label)
        return set(_pair_keys(_pair_rules(some, pairs.changed(min_evidence="strong"))))

    rows = []
    for labels, cell in pd.DataFrame(axes).groupby(list(axes), observed=True):
        members = np.zeros(len(baskets), np.bool_)
        members[cell.index] = True
        place = dict(zip(axes, labels, strict=True))
        wider = {"all baskets": partial(strong_pairs, None, None)}
        if len(axes) > 1:
            wider |= {
                f"this {name.lower()}": partial(strong_pairs, name, place[name]) for name in axes
            }
        row = {name.lower(): label for name, label in place.items()} | {"baskets": len(cell)}
        rows.append(row | _best_pair(baskets.select(members), pairs, wider))
    if not rows:
        raise InputError("None of the chosen baskets has a known time. Widen the choice.")
    types = {name.lower(): labels.dtype for name, labels in axes.items()} | _COLUMNS
    grid = pd.DataFrame(rows, columns=list(types)).astype(types)
    grid.attrs = {"notes": (*_grid_notes(grid), *_time_notes(axes, len(baskets)))}
    return grid


def _columns(baskets: Baskets, names: tuple[str, ...]) -> dict[str, pd.Categorical]:
    """Those of these calendar columns that the file can give."""
    found = {name: baskets.calendar.in_time_order(name) for name in names}
    if columns := {name: labels for name, labels in found.items() if labels is not None}:
        return columns
    raise needs("dates")


def _time_notes(columns: dict[str, pd.Categorical], basket_total: int) -> list[str]:
    has_times = DAYPART in columns or HOUR in columns
    notes = [without("times", "there are no dayparts or hours")] * (not has_times)
    notes += [without("dates", "there are no weekdays")] * (WEEKDAY not in columns)
    for name, lacking in ((WEEKDAY, "date"), (DAYPART, "time")):
        if name in columns and (unknown := int(columns[name].isna().sum())):
            notes.append(
                f"No {lacking} is given for {unknown:,} of {counted(basket_total, 'basket')}, "
                f"so those are in no {name.lower()}."
            )
    return notes


def _pair_rules(baskets: Baskets, settings: Settings) -> pd.DataFrame:
    table = mine_table(baskets, settings)
    return table.frame(select_rules(table, settings))


def _pair_keys(rules: pd.DataFrame) -> list[frozenset[str]]:
    sides = zip(rules["antecedents"].tolist(), rules["consequents"].tolist(), strict=True)
    return [frozenset(bought + also) for bought, also in sides]


def _best_pair(
    cell: Baskets, settings: Settings, wider: Mapping[str, Callable[[], set[frozenset[str]]]]
) -> dict[Any, Any]:
    """The first pair, by evidence and extra baskets, that is more than this cell's luck."""
    rules = _pair_rules(cell, settings)
    counts, expected = rules["count"].to_numpy(), rules["expected_count"].to_numpy()
    rules = rules[(counts >= WEAK_COUNT) & clears_margin(counts, expected)]
    levels = rules["evidence"].tolist()
    for row, (pair, evidence) in enumerate(zip(_pair_keys(rules), levels, strict=True)):
        places = (place for place, strong_pairs in wider.items() if pair in strong_pairs())
        if place := "this cell" if evidence == "strong" else next(places, None):
            return rules.iloc[row].to_dict() | {"strong_in": place}
    return {"antecedents": (), "consequents": ()}


def _grid_notes(grid: pd.DataFrame) -> list[str]:
    notes, cells = [], counted(len(grid), "cell")
    filled = grid[grid["strong_in"].notna()]
    if empty := len(grid) - len(filled):
        notes.append(
            f"In {empty} of {cells} no pair is shown to beat chance. "
            "A quiet time may just have too few baskets to tell."
        )
    if borrowed := int((filled["evidence"] == "none").sum()):
        notes.append(
            f"In {borrowed} of {cells} the pair is strong in a wider slice, but the cell alone "
            "has no evidence, so another pair could as well have come first."
        )
    leaders = pd.Series(_pair_keys(filled), dtype=object).value_counts()
    if len(leaders) and 2 * leaders.iloc[0] > len(grid) > 1:
        pair = " with ".join(sorted(leaders.index[0]))
        notes.append(f"{pair} comes first in {leaders.iloc[0]} of {cells}. Exclude it to see more.")
    return notes


@dataclass(frozen=True)
class RuleTiming:
    rule: Rule
    sentence: str
    times: pd.DataFrame  # a row for each `time` of each `segment`
    notes: tuple[str, ...]


def rule_timing(
    baskets: Baskets, rule: Rule, settings: Settings | None = None, **changes: Any
) -> RuleTiming:
    """How often baskets hold the rule in each daypart, weekday, hour and month."""
    baskets, settings = prepare(baskets, settings, changes)
    has_a, has_b = baskets_with_sides(baskets, rule)
    rule = table_of(baskets, [rule], settings).rule(0)  # as the data spells it
    columns = _columns(baskets, (DAYPART, WEEKDAY, HOUR, MONTH))
    parts = {name: rates_by(labels, has_a, has_b) for name, labels in columns.items()}
    times = pd.concat(parts, names=["segment", "time"]).reset_index().astype({"time": "str"})
    sentence = _timing_sentence(baskets, rule, has_a & has_b, columns)
    return RuleTiming(rule, sentence, times, tuple(_time_notes(columns, len(baskets))))


def _timing_sentence(
    baskets: Baskets, rule: Rule, has_both: Bools, columns: dict[str, pd.Categorical]
) -> str:
    products = listed(rule.antecedents + rule.consequents, most=99)
    if not has_both.any():
        return f"No basket holds {products}."
    # One busy day or one regular is not a pattern.
    days = None if baskets.dates is None else pd.factorize(baskets.dates.astype("datetime64[D]"))[0]
    clusters = [one for one in (days, baskets.customers) if one is not None]
    told = [name for name in _PHRASES if name in columns and _present(columns[name]) > 1]
    gaps = {name: _widest_gap(has_both, columns[name], clusters, len(told)) for name in told}
    parts = [f"{products} are together in {percent(has_both.mean())} of baskets."]
    parts += [f"{_PHRASES[name]}, {gap}." for name, gap in gaps.items() if gap]
    if even := [_PHRASES[name].removeprefix("By ") for name, gap in gaps.items() if not gap]:
        total = _ENOUGH_DAYS if days is None else int(days.max()) + 1
        few = f": {counted(total, 'day')} of sales can show little" * (total < _ENOUGH_DAYS)
        parts.append(f"Differences by {listed(even)} could be chance{few}.")
    return " ".join(parts)


def _present(labels: pd.Categorical) -> int:
    return int(np.count_nonzero(labels.value_counts()))


def _widest_gap(
    has_both: Bools, labels: pd.Categorical, clusters: list[Ints], columns_tried: int
) -> str | None:
    """The two times that differ most surely, if that is beyond luck among all such gaps."""
    from scipy.special import ndtr

    codes, is_known = labels.codes, labels.codes >= 0
    totals = np.bincount(codes[is_known])
    counts = np.bincount(codes[is_known], has_both[is_known])
    present = np.count_nonzero(totals)
    rates, spread = counts / totals.clip(min=1), 1 / totals.clip(min=1)
    angles = np.arcsin(np.sqrt(rates))  # whose variance depends on the total alone
    gaps = np.subtract.outer(angles, angles) / np.sqrt(np.add.outer(spread, spread))
    top, bottom = divmod(int((gaps * np.outer(totals > 0, totals > 0)).argmax()), len(totals))
    high, low = rates[top], rates[bottom]
    if high <= (1 + MARGIN) * low:
        return None
    inside = (codes == top) | (codes == bottom)
    is_top, holds = codes[inside] == top, has_both[inside]
    scores = (is_top - is_top.mean()) * (holds - holds.mean())
    # The larger of the variance seen and the one expected, since each fails on some small counts.
    variance = max(np.square(scores).sum(), len(scores) * is_top.var() * holds.var())
    variance *= max((cluster_effect(scores, one[inside]) for one in clusters), default=1)
    if 2 * ndtr(-scores.sum() / np.sqrt(variance)) > ALPHA / (columns_tried * comb(present, 2)):
        return None
    start, quiet = f"{labels.categories[top]} has {percent(high)}", labels.categories[bottom]
    if not low:
        return f"{start} and {quiet} none"
    return f"{start}, {ratio(round(high / low, 1))} times the {percent(low)} of {quiet}"
