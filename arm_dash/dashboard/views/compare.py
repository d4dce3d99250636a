"""Two stores, segments or periods: which rules really differ."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from arm_dash.analysis.compare import Comparison, compare, pooled_baskets
from arm_dash.analysis.exploring import explore, starting_settings
from arm_dash.analysis.scope import segment_name
from arm_dash.charts.comparison import comparison_dots
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.session import session
from arm_dash.dashboard.tables import column_of, measure_column, plain_table, rule_table, rules_of
from arm_dash.dashboard.text import say
from arm_dash.dashboard.view import ROWS_SHOWN, View
from arm_dash.dashboard.widgets import choice, draw, remembered, tabs
from arm_dash.errors import InputError
from arm_dash.export.arranging import arranged
from arm_dash.export.columns import measures_of
from arm_dash.export.saved import Groups
from arm_dash.wording import counted

__all__ = ["narrow", "show"]

_DRAWN = 10
_BY_DATE = "date"
_VERDICT_COLUMNS = (
    "item", "differs", "stronger_in", "sells_more_in", "only_there", "gap_baskets", "gap_revenue",
)  # fmt: skip
_SIDES = ("First", "Second")


def narrow(view: View) -> View:
    """The groups replace any filter on their column, and the sliders are for their baskets."""
    if not (groups := _groups(view)):
        return view.using(())
    by_period = groups.column not in view.baskets.segments
    ignored = {"measures", "sort_by", *(("date_from", "date_to") if by_period else ())}
    where = {
        name: kept
        for name, kept in view.settings.where.items()
        if segment_name(view.baskets, name) != groups.column
    }
    wide = replace(view, settings=view.fitted.changed(where=where), compared=groups.column)
    wide = wide.using({*view.used} - ignored)

    def pooled() -> View:
        baskets = pooled_baskets(
            wide.baskets, groups.column, groups.first, groups.second, wide.settings
        )
        table = explore(baskets, wide.settings.changed(level=None))
        return replace(wide, table=table, settings=starting_settings(table, wide.settings))

    with suppress(InputError):  # which the comparison will meet too, and explain in its place
        return wide.kept(narrow, groups, pooled)
    return wide


def _columns_to_compare(view: View) -> list[str]:
    return list(dict.fromkeys([*view.baskets.segments, *([_BY_DATE] if view.days else [])]))


def _groups(view: View) -> Groups | None:
    if not (columns := _columns_to_compare(view)):
        return None
    column = choice("compare by", columns[0], columns)
    first, second = (tuple(map(str, _group(view, column, number))) for number in (0, 1))
    return Groups(column, first, second)


def _group(view: View, column: str, number: int) -> Any:
    """To start with, the two largest segments or the halves of the file's dates."""
    name = _name(column, number)
    if column in view.baskets.segments:
        values = _values(view, column)
        return [value for value in choice(name, values[number : number + 1]) if value in values]
    assert view.days
    first, last = view.days
    middle = first + (last - first) // 2
    return choice(name, ((first, middle), (min(middle + timedelta(1), last), last))[number])


def _name(column: str, number: int) -> str:
    return f"group-{number}-{hash(column)}"


def _values(view: View, column: str) -> list[str]:
    return view.baskets.segments[column].value_counts().sort_values(ascending=False).index.tolist()


def show(view: View) -> None:
    show_heading("Where do rules differ?", view)
    if not (groups := _groups(view)):
        say(
            "Comparing needs a store, segment or date column, and this file has none. If it does "
            "have one, give the column its role on the Data page.",
            "notice",
        )
        return
    _choose_groups(view, groups.column)
    comparison = view.ask(compare, groups.column, groups.first, groups.second)
    totals = zip(comparison.labels, comparison.basket_totals, strict=True)
    say(comparison.sentence, "notice")
    say(" ".join(f"{label}: {counted(total, 'basket')}." for label, total in totals), "muted")
    sides: dict[str, Any] = {
        side: values if groups.column in view.baskets.segments else "..".join(values)
        for side, values in (("first", groups.first), ("second", groups.second))
    }
    command = partial(show_command, view, "compare", by=groups.column, **sides)
    parts = {
        "Links": partial(_links, comparison, view.settings.level, groups, command),
        "Products that simply sell more": partial(_products, comparison, command),
    }
    tabs("comparison", parts)


def _links(
    comparison: Comparison, level: str | None, groups: Groups, command: Callable[..., None]
) -> None:
    if comparison.rules.empty:
        return
    # One product would otherwise fill the chart by itself.
    best = comparison.rules.head(ROWS_SHOWN).drop_duplicates("consequents").head(_DRAWN)
    figure = comparison_dots(best, comparison.labels)
    draw(figure, "comparison", "Confidence in both groups", rules_of(best, level, groups))
    st.caption(
        "The first rule for each also-bought. Bigger baskets or a more popular product raise "
        "confidence by themselves, so a wide gap alone does not make a link differ."
    )
    order = choice("compare order", None, comparison.rules.columns)
    rules = arranged(comparison.rules, order)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Every rule compared", anchor=False)
        csv_button("comparison.csv", lambda: rules)
    sort = partial(session().work.choices.__setitem__, "compare order")
    rule_at = rules_of(rules, level, groups)
    rule_table(rules, "comparison-table", rule_at, _columns(rules, comparison.labels), sort)
    command("comparison.csv", order_by=order)


def _products(comparison: Comparison, command: Callable[..., None]) -> None:
    products = comparison.products
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"{counted(len(products), 'product')} with more sales on one side than basket size and "
            "chance would give, whatever they are bought with."
        )
        csv_button("products_compared.csv", lambda: products, disabled=products.empty)
    if len(products):
        plain_table(products, "products-compared", _columns(products, comparison.labels))
        command("products_compared.csv", part="products")


def _choose_groups(view: View, column: str) -> None:
    by, *sides = st.columns([2, 3, 3])
    by.selectbox(
        "Compare by",
        _columns_to_compare(view),
        format_func=lambda name: name if name in view.baskets.segments else "Period",
        **remembered("compare by", column),
    )
    for number, (place, label) in enumerate(zip(sides, _SIDES, strict=True)):
        group = _group(view, column, number)
        shown = remembered(_name(column, number), group)
        if column in view.baskets.segments:
            place.multiselect(label, _values(view, column), **shown)
        else:
            days: list[date] = [*(view.days or ()), *group]
            place.date_input(label, [], min(days), max(days), format="YYYY-MM-DD", **shown)


def _columns(frame: pd.DataFrame, labels: tuple[str, str]) -> dict[str, Any]:
    """The verdict and the gap first, then each figure for both groups under their names."""
    measures = {measure.name: measure for measure in measures_of(frame)}
    columns = {name: column_of(measures[name]) for name in _VERDICT_COLUMNS if name in frame}
    for name in ("confidence", "adjusted_lift", "support", "count", "customers"):
        for side, label in zip(("first", "second"), labels, strict=True):
            if f"{name}_{side}" in frame:
                columns[f"{name}_{side}"] = measure_column(name, label)
    return columns | {"p_value": column_of(measures["p_value"])}
