"""The best combination at each time of the week."""

import streamlit as st

from arm_dash.analysis.timing import best_by_time
from arm_dash.charts.heat_map import time_grid
from arm_dash.dashboard.downloads import downloadable
from arm_dash.dashboard.grids import grid, rules_of
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.text import say_notes
from arm_dash.dashboard.view import Tab, View
from arm_dash.dashboard.widgets import draw


def _show(view: View) -> None:
    show_heading("What sells together, and when?", view)
    cells = view.ask(best_by_time)
    rule_at = rules_of(cells, view.settings.level)
    draw(time_grid(cells), "when", "The best pair by daypart and weekday", rule_at)
    st.caption("Each cell has the pair that adds most baskets beyond chance. Click one to open it.")
    say_notes(cells.attrs["notes"])
    with downloadable(view, "when", "Every cell", "when.csv", cells):
        grid(cells, "cells")


TABS = [Tab("When", _show)]
