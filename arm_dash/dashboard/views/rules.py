"""The front page: the answer, then the charts, then the table."""

from functools import partial
from itertools import accumulate
from typing import Any

import pandas as pd
import streamlit as st

from arm_dash.analysis.advice import why_no_rules
from arm_dash.analysis.findings import Finding, Summary, summarise
from arm_dash.analysis.sentences import counted
from arm_dash.arrays import Ints
from arm_dash.charts.graph import rule_graph
from arm_dash.charts.scatter import POINTS, Box, rule_scatter
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.drawing import draw, open_clicked
from arm_dash.dashboard.heading import show_heading
from arm_dash.dashboard.literal import say
from arm_dash.dashboard.pinning import rule_line
from arm_dash.dashboard.table_panel import show_table
from arm_dash.dashboard.view import View
from arm_dash.dashboard.workspace import workspace

__all__ = ["show"]

_LETTERS_BESIDE_THE_SCATTER = 900


def show(view: View) -> None:
    summary = summarise(view.table, view.rows)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show_heading(summary.headline, view)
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

    box = workspace().box
    rows = view.rows[box.holds(*view.positions)] if box else view.rows
    findings, scatter = st.columns([10, 11], gap="medium")
    graph, table = st.container(), st.container()
    # The places are in page order, but are filled quickest first, so that a slider feels instant.
    with table:
        show_table(view, rows)
    with findings:
        _findings(view, summary)
    with scatter:
        _scatter(view, len(rows) if box else None)
    with graph:
        _graph(view, rows)
    show_command(view, "rules", "rules.csv")


def _advice(view: View) -> None:
    advice = why_no_rules(view.table, view.settings)
    say(advice.message, "notice")
    if advice.remedy:
        apply = partial(workspace().change, **advice.changes)
        st.button(advice.remedy, key="remedy", on_click=apply, type="primary")


def _findings(view: View, summary: Summary) -> None:
    work, level = workspace(), view.settings.level
    st.subheader("Top findings", anchor=False)
    if summary.suggested_level:
        say(
            f"Single products sell too rarely to show much. Try {summary.suggested_level}.",
            "notice",
        )
        st.button(
            "Use that category",
            on_click=partial(work.change, level=summary.suggested_level),
            type="primary",
        )
    elif not summary.findings:
        st.caption(
            "Nothing here is commoner than basket sizes alone would explain, so there is no "
            "finding to report. The rules are still shown: read them as leads, not as facts."
        )
    # Long names would push the charts off the first screen, so the later findings fold away.
    letters = accumulate(len(finding.sentence) for finding in summary.findings)
    in_view = max(3, sum(total <= _LETTERS_BESIDE_THE_SCATTER for total in letters))
    for finding in summary.findings[:in_view]:
        _finding(finding, level)
    if folded := summary.findings[in_view:]:
        with st.expander(counted(len(folded), "more finding"), type="compact"):
            for finding in folded:
                _finding(finding, level)


def _finding(finding: Finding, level: str | None) -> None:
    with rule_line(finding.rule, level):
        say(finding.sentence, "finding", finding.products)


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
