"""The front page: the answer, then the charts, then the table."""

import time
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from arm_dash.analysis.advice import why_no_rules
from arm_dash.analysis.findings import summarise
from arm_dash.analysis.sentences import counted
from arm_dash.arrays import Ints
from arm_dash.charts.graph import rule_graph
from arm_dash.charts.scatter import POINTS, Box, rule_scatter
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.drawing import draw, open_clicked
from arm_dash.dashboard.findings_panel import show_findings
from arm_dash.dashboard.heading import show_heading
from arm_dash.dashboard.literal import say
from arm_dash.dashboard.table_panel import show_table
from arm_dash.dashboard.view import View
from arm_dash.dashboard.workspace import workspace

__all__ = ["show"]

_SECONDS_TO_PAINT = 0.07


def show(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show_heading(summarise(view.table, view.rows, limit=0).headline, view)
        csv_button(
            "rules.csv",
            view.frame,
            type="primary",
            help=f"All {counted(len(view.rows), 'rule')} that pass the sidebar's settings.",
            disabled=not len(view.rows),
        )
    if not len(view.rows):
        _advice(view)
        return

    work = workspace()
    box = work.box
    rows = view.rows[box.holds(*view.positions)] if box else view.rows
    findings, scatter = st.columns([10, 11], gap="medium")
    graph, table = st.container(), st.container()
    # The places are in page order, but are filled quickest first, so that a slider feels instant.
    # The browser paints nothing until it has drawn all that it was sent, hence the pauses.
    pause, work.view_is_new = _SECONDS_TO_PAINT * work.view_is_new, False
    with table:
        show_table(view, rows)
    time.sleep(pause)
    with findings:
        show_findings(view, summarise(view.table, view.rows))
    with scatter:
        _scatter(view, len(rows) if box else None)
    time.sleep(3 * pause)
    with graph:
        _graph(view, rows)
    show_command(view, "rules", "rules.csv")


def _advice(view: View) -> None:
    advice = why_no_rules(view.table, view.settings)
    say(advice.message, "notice")
    if advice.remedy:
        apply = partial(workspace().change, **advice.changes)
        st.button(advice.remedy, key="remedy", on_click=apply, type="primary")


def _scatter(view: View, selected: int | None) -> None:
    best = view.first_rules.head(POINTS)
    draw(
        rule_scatter(best, view.positions, height=400),
        "scatter",
        "Rules by support and confidence, coloured by lift",
        partial(_select, best),
    )
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if selected is None:
            st.caption("Click a point to open its rule. Drag a box to narrow the graph and table.")
        else:
            st.caption(
                f"The graph and table below show the {counted(selected, 'rule')} in the box."
            )
            st.button("Clear selection", on_click=workspace().clear_box, size="small")


def _select(points: pd.DataFrame, selection: Any) -> None:
    boxes = selection["box"]
    workspace().box = Box(tuple(boxes[-1]["x"]), tuple(boxes[-1]["y"])) if boxes else None
    if not boxes:
        open_clicked(points, selection)


def _graph(view: View, rows: Ints) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(
            "Rule graph",
            anchor=False,
            help="Follow the arrows from what is bought to what is also bought. "
            "Point at a dot for its figures, or click it to open the rule.",
        )
        focus = st.selectbox(
            "Focus on a product",
            view.products_in_rules,
            index=None,
            placeholder="Focus on a product",
            label_visibility="collapsed",
            filter_mode="contains",
            key="focus",
            width=320,
        )
        limit = st.selectbox(
            "Size of the graph",
            (10, 20, 40),
            index=1,
            format_func="Up to {} links".format,
            label_visibility="collapsed",
            key="graph-size",
            width=150,
        )
    rows = view.holding(focus, rows) if focus else rows
    if not len(rows):
        st.caption(
            "No rule in view holds that product. The Product page looks below the sliders."
            if focus
            else "No rule is in the box."
        )
        return
    best = view.first_rules.head(POINTS) if rows is view.rows else view.frame(rows[:POINTS])
    figure = rule_graph(best, focus, limit, total=len(rows))
    draw(figure, "graph", "A network of the best rules", partial(open_clicked, best))
