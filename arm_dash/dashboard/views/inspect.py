"""How the file was read, the controls to correct it, and a first look at what is in it."""

import streamlit as st

from arm_dash.analysis.overview import basket_sizes, top_products
from arm_dash.charts.bars import product_bars, size_bars
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.reading_panel import show_additions, show_reading
from arm_dash.dashboard.view import Tab, View
from arm_dash.dashboard.widgets import draw
from arm_dash.questions import ON_SCOPE

_TOP_PRODUCTS = 15


def _reading(view: View) -> None:
    _figures(view)
    show_reading(view)


def _additions(view: View) -> None:
    _figures(view)
    show_additions(view)


def _figures(view: View) -> None:
    """Of the baskets that the open tab is about."""
    show_heading("Your data", view)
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
    _figures(view)
    baskets = view.table.baskets
    products = top_products(baskets, _TOP_PRODUCTS)
    left, right = st.columns([6, 5], gap="medium")
    with left:
        st.subheader("Top products", anchor=False)
        draw(product_bars(products), "top-products", "The products in most baskets")
    with right:
        st.subheader("Basket sizes", anchor=False)
        draw(size_bars(basket_sizes(baskets), 400), "basket-sizes", "Baskets by size")


TABS = [
    Tab("How it was read", _reading),
    Tab("Add files, categories or prices", _additions),
    Tab("Products and baskets", _overview, lambda view: view.using(ON_SCOPE)),
]
