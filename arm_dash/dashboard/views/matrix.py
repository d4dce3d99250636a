"""Lift between the top products or categories, as a heat map."""

from typing import Any

import streamlit as st

from arm_dash.analysis.matrix import lift_matrix
from arm_dash.charts.heat_map import lift_heat_map
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.drawing import draw
from arm_dash.dashboard.heading import show_heading
from arm_dash.dashboard.literal import say
from arm_dash.dashboard.view import View
from arm_dash.dashboard.workspace import workspace
from arm_dash.measures.catalogue import CATALOGUE
from arm_dash.settings import Rule

__all__ = ["show"]


def show(view: View) -> None:
    show_heading("Which best sellers go together?", view)
    with st.container(horizontal=True, vertical_alignment="center"):
        measure = st.segmented_control(
            "Measure",
            ("lift", "adjusted_lift"),
            default="lift",
            required=True,
            format_func=lambda name: CATALOGUE[name].label,
            label_visibility="collapsed",
            size="large",
            key="matrix-measure",
            persist_state="session",
        )
        size = st.selectbox(
            "How many",
            (10, 20, 30, 40),
            index=1,
            format_func="Top {}".format,
            label_visibility="collapsed",
            width=120,
            key="matrix-size",
            persist_state="session",
        )
        matrix = view.ask(lift_matrix, size=size, measure=measure)
        st.space("stretch")
        csv_button("matrix.csv", lambda: matrix.reset_index(names="item"), disabled=len(matrix) < 2)
    if len(matrix) < 2:
        say("A matrix needs at least two products, and there are fewer in view.", "notice")
        return

    def open_pair(selection: Any) -> None:
        for point in selection["points"]:
            pair = Rule((matrix.index[point["y"]],), (matrix.columns[point["x"]],))
            workspace().show_rule(pair, view.settings.level)

    st.caption(
        f"{CATALOGUE[measure].meaning} Products that go together are placed side by side, so "
        "clusters show as blue blocks. Click a cell to open its rule. The sliders do not apply."
    )
    draw(lift_heat_map(matrix, CATALOGUE[measure].label), "matrix", "Lift by pair", open_pair)
    show_command(view, "matrix", "matrix.csv", size=size, measure=measure)
