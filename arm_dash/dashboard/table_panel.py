"""The front page's table, with the controls that apply to all rules and not just those in view."""

import streamlit as st

from arm_dash.analysis.sentences import counted
from arm_dash.arrays import Ints
from arm_dash.dashboard.bound import setting
from arm_dash.dashboard.downloads import csv_button
from arm_dash.dashboard.tables import MAIN_COLUMNS, rule_at, rule_table
from arm_dash.dashboard.view import ROWS_SHOWN, View
from arm_dash.dashboard.workspace import workspace
from arm_dash.measures.catalogue import CATALOGUE, FURTHER

__all__ = ["show_table", "sort_box"]

_MOST_PINNED_AT_ONCE = 50


def sort_box(view: View) -> None:
    st.selectbox(
        "Sort all rules by",
        list(dict.fromkeys([*view.table.columns, *FURTHER])),
        index=None,
        format_func=lambda name: f"Sort by: {CATALOGUE[name].label}",
        placeholder="Sort by: best evidence",
        label_visibility="collapsed",
        width=250,
        **setting("sort_by"),
    )


def show_table(view: View, rows: Ints) -> None:
    work, settings = workspace(), view.settings
    rules = view.frame(rows[:ROWS_SHOWN]) if work.box else view.first_rules

    def pin_all() -> None:
        for row in range(len(rules)):
            work.pin(rule_at(rules, row), settings.level)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Rules in the box" if work.box else "All rules", anchor=False)
        if 0 < len(rows) <= _MOST_PINNED_AT_ONCE:
            st.button(f"☆ Pin {counted(len(rows), 'rule')}", on_click=pin_all)
        if work.box:
            csv_button("selected_rules.csv", lambda: view.frame(rows), "Download selection")
        sort_box(view)
        with st.popover("Columns"):
            every = st.toggle(
                "Show every column of the CSV", key="all-columns", persist_state="session"
            )
            st.multiselect(
                "Add further measures",
                list(dict.fromkeys([*FURTHER, *settings.measures])),
                format_func=lambda name: CATALOGUE[name].label,
                width=320,
                **setting("measures"),
            )

    asked = [*([settings.sort_by] if settings.sort_by else []), *settings.measures]
    # What was asked for comes early enough to be seen without scrolling.
    columns = [*MAIN_COLUMNS[:3], *asked, *MAIN_COLUMNS, *(rules.columns[2:] if every else ())]
    rule_table(
        rules, "rules", settings.level, columns, lambda name: work.change(sort_by=name), len(rows)
    )
