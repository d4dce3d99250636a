"""One product or a cart: what sells with it, and what leads to it."""

from functools import partial
from typing import Literal

import streamlit as st

from arm_dash.analysis.partners import MAX_CART, find_partners
from arm_dash.analysis.sentences import describe_rule
from arm_dash.charts.bars import partner_bars
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.drawing import draw, open_clicked
from arm_dash.dashboard.heading import show_heading
from arm_dash.dashboard.literal import say
from arm_dash.dashboard.table_panel import sort_box
from arm_dash.dashboard.tables import rule_table
from arm_dash.dashboard.view import View

__all__ = ["show"]

_BARS = 12
_DIRECTIONS: dict[Literal["with", "leads_to"], str] = {
    "with": "What sells with it",
    "leads_to": "What leads to it",
}


def show(view: View) -> None:
    show_heading("What goes with a product?", view)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cart = st.multiselect(
            "A product, or a few as a cart",
            view.products,
            view.table.rule(view.rows[0]).antecedents[:MAX_CART]
            if len(view.rows)
            else view.products[:1],
            max_selections=MAX_CART,
            filter_mode="contains",
            select_all=False,
            help="Counted from its own baskets, so the three sliders do not apply and even a slow "
            "seller has an answer.",
            key=f"cart-{view.file_key}-{hash(view.settings.level)}",
            persist_state="session",
        )
        direction = st.segmented_control(
            "Direction",
            list(_DIRECTIONS),
            default="with",
            required=True,
            format_func=_DIRECTIONS.__getitem__,
            label_visibility="collapsed",
            size="large",
            key="direction",
            persist_state="session",
        )
    if not cart:
        say("Choose a product to see its partners.", "notice")
        return
    partners = view.ask(find_partners, cart, direction=direction)
    if partners.empty:
        say(
            "No other product shares a basket with this choice. Try fewer products or filters.",
            "notice",
        )
        return

    best = partners.head(_BARS)
    say(describe_rule(best.iloc[0]))
    side = "consequents" if direction == "with" else "antecedents"
    draw(partner_bars(best, side), "partners", "The best partners", partial(open_clicked, best))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Every partner", anchor=False)
        sort_box(view)
        csv_button("partners.csv", lambda: partners)
    rule_table(partners, "partner-table", view.settings.level)
    show_command(
        view, "product", "partners.csv", product=cart, direction=direction.replace("_", "-")
    )
