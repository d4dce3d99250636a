"""Two stores, segments or periods: which rules really differ."""

from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any

import streamlit as st

from arm_dash.analysis.compare import Comparison, compare
from arm_dash.analysis.sentences import counted
from arm_dash.charts.comparison import comparison_dots
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.drawing import draw, open_clicked
from arm_dash.dashboard.heading import show_heading
from arm_dash.dashboard.literal import say
from arm_dash.dashboard.tables import measure_column, rule_table
from arm_dash.dashboard.view import ROWS_SHOWN, View
from arm_dash.dashboard.workspace import workspace

__all__ = ["show"]

_DRAWN = 10
_BY_DATE = "date"
_SIDES = ("First", "Second")


def show(view: View) -> None:
    show_heading("Where do rules differ?", view)
    columns = [*view.baskets.segments, *([_BY_DATE] if view.days else [])]
    if not columns:
        say(
            "Comparing needs a store, segment or date column, and this file has none. If it does "
            "have one, give the column its role on the Data page.",
            "notice",
        )
        return
    choice, *sides = st.columns([2, 3, 3])
    column = choice.selectbox(
        "Compare by",
        columns,
        format_func=lambda name: name if name in view.baskets.segments else "Period",
        key=f"compare-{view.file_key}",
        persist_state="session",
    )
    by_period = column not in view.baskets.segments
    groups = []
    for number, side in enumerate(sides):
        with side:
            groups.append(_period(view, number) if by_period else _values(view, column, number))

    # A support that suits the whole file is too high for two small stores.
    own = workspace().own_thresholds
    fitted = st.toggle(
        "Fit the minimum support to these two groups",
        not own,
        key=f"fit-{own}",
        help="Switch this off to use the sidebar's number of baskets.",
    )
    support = {"min_support": None, "min_count": None} if fitted else {}
    comparison = view.ask(compare, column, *groups, **support)
    say(comparison.sentence, "notice")
    if comparison.rules.empty:
        return
    # One product that sells better on one side would otherwise fill the chart by itself.
    best = comparison.rules.head(ROWS_SHOWN).drop_duplicates("consequents").head(_DRAWN)
    figure = comparison_dots(best, comparison.labels)
    draw(figure, "comparison", "The largest gaps in confidence", partial(open_clicked, best))
    totals = zip(comparison.labels, comparison.basket_totals, strict=True)
    say(
        " ".join(f"{label}: {counted(total, 'basket')}." for label, total in totals)
        + " The chart has the largest gap for each also-bought. Bigger baskets raise confidence "
        "by themselves, so the test compares baskets of like size.",
        "muted",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Every rule compared", anchor=False)
        csv_button("comparison.csv", lambda: comparison.rules)
    rule_table(comparison.rules, "comparison-table", view.settings.level, _columns(comparison))
    first, second = ("..".join(group) if by_period else group for group in groups)
    shown = replace(view, settings=view.settings.changed(**support))
    show_command(shown, "compare", "comparison.csv", by=column, first=first, second=second)


def _values(view: View, column: str, number: int) -> list[str]:
    values = (
        view.baskets.segments[column].value_counts().sort_values(ascending=False).index.tolist()
    )
    return st.multiselect(
        _SIDES[number],
        values,
        values[number : number + 1],
        key=f"group-{number}-{hash(column)}-{view.file_key}",
        persist_state="session",
    )


def _period(view: View, number: int) -> list[str]:
    """The halves of the file's dates, to start with."""
    assert view.days
    first, last = view.days
    middle = first + (last - first) // 2
    days: tuple[date, ...] = st.date_input(
        _SIDES[number],
        ((first, middle), (min(middle + timedelta(1), last), last))[number],
        first,
        last,
        format="YYYY-MM-DD",
        key=f"period-{number}-{view.file_key}",
        persist_state="session",
    )
    return [day.isoformat() for day in days]


def _columns(comparison: Comparison) -> dict[str, Any]:
    config = st.column_config
    columns = {
        "differs": config.CheckboxColumn(
            "Differs", help="The gap is more than basket size and chance would give."
        ),
        "stronger_in": config.TextColumn("Stronger in"),
        "gap_baskets": config.NumberColumn(
            "Gap, baskets",
            format="%,.0f",
            help="The baskets by which the weaker side falls short of the two together.",
        ),
        "gap_revenue": config.NumberColumn(
            "Gap, revenue",
            format="%,.0f",
            help="Those baskets, at the mean spend on the also-bought.",
        ),
    }
    for name in ("confidence", "adjusted_lift", "count"):
        for side, label in zip(("first", "second"), comparison.labels, strict=True):
            columns[f"{name}_{side}"] = measure_column(name, label)
    columns["p_value"] = config.NumberColumn(
        "p-value", format="%.2g", help="Of the gap, before allowing for the number of rules."
    )
    return {name: column for name, column in columns.items() if name in comparison.rules}
