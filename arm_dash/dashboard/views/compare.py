"""Two stores, segments or periods: which rules really differ."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import streamlit as st

from arm_dash.analysis.compare import GROUPS, Comparison, compare, pooled_baskets
from arm_dash.analysis.exploring import explore, starting_settings
from arm_dash.analysis.scope import segment_name
from arm_dash.charts.bars import comparison_dots
from arm_dash.dashboard.downloads import downloadable
from arm_dash.dashboard.grids import grid, order_of, rule_grid, rules_of
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.text import say
from arm_dash.dashboard.view import ROWS_SHOWN, Tab, View
from arm_dash.dashboard.widgets import choice, draw, pick, remembered, side_by_side
from arm_dash.errors import InputError
from arm_dash.export.results import table_of_result
from arm_dash.export.settings_file import Groups
from arm_dash.wording import counted

_DRAWN = 10
_BY_DATE = "date"
_FIGURES = ("confidence", "adjusted_lift", "support", "count", "customers")
_COLUMNS = (
    "item", "differs", "stronger_in", "sells_more_in", "only_there", "gap_baskets", "gap_revenue",
    *(f"{figure}_{group}" for figure in _FIGURES for group in GROUPS), "p_value",
)  # fmt: skip
_SIDES = ("First", "Second")


def _narrow(view: View) -> View:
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
        return wide.kept(_narrow, groups, pooled)
    return wide


def _columns_to_compare(view: View) -> list[str]:
    baskets, period = view.baskets, [_BY_DATE] if view.days else []
    return list(dict.fromkeys([*baskets.own_segments, *period, *baskets.segments]))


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


def _show(view: View) -> None:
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
    say(comparison.sentence, "notice")
    with side_by_side():
        part = pick("compare", "part")
        say(*comparison.notes, "muted")
    order, sort = order_of(f"compared {part}", getattr(comparison, part))
    table = table_of_result(comparison, part, order)
    if part == "products":
        st.caption("More sales on one side than basket size and chance would give.")
    if table.empty:
        return
    level, labels = view.settings.level, dict(zip(GROUPS, comparison.labels, strict=True))
    if part == "rules":
        _chart(comparison, level, groups)
    title, file_name = "Every rule compared", "comparison.csv"
    if part == "products":
        title, file_name = counted(len(table), "product"), "products_compared.csv"
    arguments: dict[str, Any] = {"column": groups.column, "part": part, "order_by": order}
    for side, values in zip(GROUPS, (groups.first, groups.second), strict=True):
        arguments[side] = values if groups.column in view.baskets.segments else "..".join(values)
    with downloadable(view, "compare", title, file_name, table, **arguments):
        if part == "rules":
            rule_at = rules_of(table, level, groups)
            rule_grid(table, "comparison-table", rule_at, _COLUMNS, sort, groups=labels)
        else:
            grid(table, "products-compared", _COLUMNS, sort, groups=labels)


def _chart(comparison: Comparison, level: str | None, groups: Groups) -> None:
    # One product would otherwise fill the chart by itself.
    best = comparison.rules.head(ROWS_SHOWN).drop_duplicates("consequents").head(_DRAWN)
    figure = comparison_dots(best, comparison.labels)
    draw(figure, "comparison", "Confidence in both groups", rules_of(best, level, groups))
    st.caption(
        "The first rule for each also-bought. Bigger baskets or a more popular product raise "
        "confidence by themselves, so a wide gap alone does not make a link differ."
    )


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
            place.multiselect(label, view.baskets.segments[column].categories, **shown)
        else:
            days: list[date] = [*(view.days or ()), *group]
            place.date_input(label, [], min(days), max(days), format="YYYY-MM-DD", **shown)


TABS = [Tab("Stores and periods", _show, _narrow)]
