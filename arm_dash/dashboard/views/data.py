"""How the file was read, the controls to correct it, and a first look at what is in it."""

from functools import partial

import streamlit as st

from arm_dash.analysis.find import find_itemsets
from arm_dash.analysis.overview import basket_sizes, top_products
from arm_dash.charts.bars import product_bars, size_bars
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.reading_panel import show_additions, show_reading
from arm_dash.dashboard.tables import column_of, plain_table
from arm_dash.dashboard.view import View
from arm_dash.dashboard.widgets import choice, draw, tabs
from arm_dash.export.columns import measures_of
from arm_dash.export.flags import SETTINGS_USED
from arm_dash.wording import counted

__all__ = ["narrow", "show"]

_TOP_PRODUCTS = 15


def narrow(view: View) -> View:
    used = {
        "Products and baskets": SETTINGS_USED["trend"],
        "Frequent itemsets": SETTINGS_USED["itemsets"],
    }
    return view.using(used.get(choice("data"), ()))


def show(view: View) -> None:
    show_heading("Your data", view)
    _figures(view)
    parts = {
        "How it was read": show_reading,
        "Products and baskets": _overview,
        "Frequent itemsets": _itemsets,
        "Add files, categories or prices": show_additions,
    }
    tabs("data", {title: partial(show_part, view) for title, show_part in parts.items()})


def _figures(view: View) -> None:
    """Of the baskets that the open tab is about."""
    baskets = view.table.baskets if view.used else view.baskets
    summary = baskets.summary()
    with st.container(horizontal=True, gap="large"):
        st.metric("Baskets", f"{summary['baskets']:,}", width="content")
        st.metric(
            "Categories" if view.settings.level else "Products",
            f"{summary['items']:,}",
            width="content",
        )
        if summary["revenue"] is not None:
            st.metric("Revenue", f"{summary['revenue']:,.0f}", width="content")
        if summary["first_date"]:
            st.metric("Dates", "{first_date} to {last_date}".format(**summary), width="content")


def _overview(view: View) -> None:
    baskets = view.table.baskets
    products = top_products(baskets, _TOP_PRODUCTS)
    left, right = st.columns([6, 5], gap="medium")
    with left:
        st.subheader("Top products", anchor=False)
        draw(product_bars(products), "top-products", "The products in most baskets")
    with right:
        st.subheader("Basket sizes", anchor=False)
        draw(size_bars(basket_sizes(baskets), 400), "basket-sizes", "Baskets by size")


def _itemsets(view: View) -> None:
    itemsets = view.ask(find_itemsets)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{counted(len(itemsets), 'itemset')} at the sidebar's support and length.")
        csv_button("itemsets.csv", lambda: itemsets)
    columns = {measure.name: column_of(measure) for measure in measures_of(itemsets)}
    plain_table(itemsets, "itemsets", columns)
    show_command(view, "itemsets", "itemsets.csv")
