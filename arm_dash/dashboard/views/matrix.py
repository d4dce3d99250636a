"""Lift between the top products or categories, as a heat map."""

import streamlit as st

from arm_dash.analysis.matrix import lift_matrix
from arm_dash.charts.heat_map import lift_heat_map
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.text import say
from arm_dash.dashboard.view import Tab, View
from arm_dash.dashboard.widgets import choice, draw, pick, remembered, side_by_side
from arm_dash.export.settings_file import Pin
from arm_dash.measures.catalogue import CATALOGUE
from arm_dash.questions import QUESTIONS
from arm_dash.settings import Rule


def _narrow(view: View) -> View:
    ignored = {"within"} if choice("matrix measure") == "lift" else set()
    return view.using({*QUESTIONS["matrix"].settings} - ignored)


def _show(view: View) -> None:
    show_heading("Which best sellers go together?", view)
    with side_by_side():
        measure = pick("matrix", "measure", "adjusted_lift")
        size = st.selectbox(
            "How many",
            (10, 20, 30, 40),
            format_func="Top {}".format,
            label_visibility="collapsed",
            width=120,
            **remembered("size", choice("size", 20)),
        )
        matrix = view.ask(lift_matrix, size=size, measure=measure)
        st.space("stretch")
        csv_button("matrix.csv", lambda: matrix.reset_index(names="item"), disabled=len(matrix) < 2)
    if len(matrix) < 2:
        say("A matrix needs at least two products, and there are fewer in view.", "notice")
        return

    def pair_at(cell: list[int]) -> Pin:
        return Pin(Rule(*((names[place],) for place in cell)), level=view.settings.level)

    names = matrix.index.tolist()
    st.caption(
        f"{CATALOGUE[measure].meaning} Products that go together are placed side by side, so "
        "clusters show as blue blocks. Click a cell to open its rule."
    )
    draw(lift_heat_map(matrix, CATALOGUE[measure].label), "matrix", "Lift by pair", pair_at)
    show_command(view, "matrix", "matrix.csv", size=size, measure=measure)


TABS = [Tab("Matrix", _show, _narrow)]
