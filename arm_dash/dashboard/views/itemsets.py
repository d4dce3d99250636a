"""The sets of products that are often bought together."""

import streamlit as st

from arm_dash.analysis.find import find_itemsets
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.grids import grid
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.view import Tab, View
from arm_dash.dashboard.widgets import pick, side_by_side
from arm_dash.questions import QUESTIONS
from arm_dash.wording import counted


def _show(view: View) -> None:
    show_heading("Which sets of products are common?", view)
    with side_by_side():
        kind = pick("itemsets", "kind")
        st.caption(QUESTIONS["itemsets"].arguments["kind"].help)
    itemsets = view.ask(find_itemsets, kind=kind)
    with side_by_side():
        st.caption(f"{counted(len(itemsets), 'itemset')} at the sidebar's support and length.")
        csv_button("itemsets.csv", lambda: itemsets)
    grid(itemsets, "itemsets")
    show_command(view, "itemsets", "itemsets.csv", kind=kind)


TABS = [Tab("Frequent itemsets", _show)]
