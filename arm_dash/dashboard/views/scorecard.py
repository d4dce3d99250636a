"""What each product is worth, and which ones come in big baskets."""

import streamlit as st

from arm_dash.analysis.scorecard import product_scorecard
from arm_dash.charts.basket_value import basket_value_scatter
from arm_dash.dashboard.downloads import downloadable
from arm_dash.dashboard.grids import grid, order_of
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.session import session
from arm_dash.dashboard.text import say, say_notes
from arm_dash.dashboard.view import Tab, View
from arm_dash.dashboard.widgets import draw
from arm_dash.export.results import table_of_result
from arm_dash.wording import counted

_COLUMNS = (
    "product", "baskets", "buyers", "repeat_rate", "revenue", "alone_share", "other_revenue",
    "basket_value", "partner", "alternative", "profit", "other_products", "partner_share",
    "partner_evidence", "alternative_share", "product_code",
)  # fmt: skip


def _show(view: View) -> None:
    show_heading("What is each product worth?", view)
    card = view.ask(product_scorecard)
    if card.empty:
        say("Every product is excluded or is a charge.", "notice")
        return
    figure = basket_value_scatter(card, 320)
    draw(
        figure, "scorecard", "Products by sales and basket value", card["product"].iloc.__getitem__
    )
    st.caption(
        "Above the line, a product is in bigger baskets than others that sell as often. That does "
        "not show that it draws those shoppers in. Click a point or a row to open the product."
    )
    order, sort = order_of("scorecard", card)
    table = table_of_result(card, order_by=order)
    title = counted(len(table), "group" if view.settings.level else "product")
    with downloadable(view, "scorecard", title, "scorecard.csv", table, order_by=order):
        names = table["product"].array
        grid(table, "products", _COLUMNS, sort, lambda row: session().show_product(names[row]))
        say_notes(card.attrs["notes"])


TABS = [Tab("Scorecard", _show)]
