"""How the file was read, the controls to correct it, and a first look at what is in it."""

import streamlit as st

from arm_dash.analysis.find import find_itemsets
from arm_dash.analysis.overview import basket_sizes, top_products
from arm_dash.analysis.sentences import counted
from arm_dash.charts.bars import product_bars, size_bars
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.drawing import draw
from arm_dash.dashboard.heading import show_heading
from arm_dash.dashboard.literal import explaining
from arm_dash.dashboard.reading_panel import show_additions, show_reading
from arm_dash.dashboard.tables import measure_column, names_of
from arm_dash.dashboard.view import ROWS_SHOWN, View

__all__ = ["show"]

_TOP_PRODUCTS = 15


def show(view: View) -> None:
    show_heading("Your data", view)
    _figures(view)
    parts = {
        "How it was read": show_reading,
        "Products and baskets": _overview,
        "Frequent itemsets": _itemsets,
        "Add files, categories or prices": show_additions,
    }
    tabs = st.tabs(list(parts), key="data-tab", on_change="rerun")
    for tab, show_part in zip(tabs, parts.values(), strict=True):
        if tab.open:
            with tab, explaining():
                show_part(view)


def _figures(view: View) -> None:
    summary = view.baskets.summary()
    with st.container(horizontal=True, gap="large"):
        st.metric("Baskets", f"{summary['baskets']:,}", width="content")
        st.metric("Products", f"{summary['items']:,}", width="content")
        if summary["revenue"] is not None:
            st.metric("Revenue", f"{summary['revenue']:,.0f}", width="content")
        if view.days:
            st.metric("Dates", "{} to {}".format(*view.days), width="content")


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
        part = f" These are the commonest {ROWS_SHOWN:,}; the download has all."
        st.caption(
            f"{counted(len(itemsets), 'itemset')} at the sidebar's minimum support and length."
            + part * (len(itemsets) > ROWS_SHOWN)
        )
        csv_button("itemsets.csv", lambda: itemsets)
    shown = itemsets.head(ROWS_SHOWN)
    st.dataframe(
        shown.assign(items=names_of(shown["items"]).to_pylist(), support=shown["support"] * 100),
        hide_index=True,
        column_config={
            "items": st.column_config.TextColumn("Products"),
            "count": measure_column("count") | {"help": "Baskets that hold all of them."},
            "support": measure_column("support") | {"help": "Their share of all baskets."},
        },
    )
    show_command(view, "itemsets", "itemsets.csv")
