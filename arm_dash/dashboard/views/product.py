"""One product or a cart: what sells with it, and what leads to it."""

import streamlit as st

from arm_dash.analysis.findings import describe_rule
from arm_dash.analysis.partners import MAX_CART, find_partners
from arm_dash.analysis.scorecard import find_alternatives
from arm_dash.charts.bars import partner_bars
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.grids import grid, main_columns, rule_grid, rules_of, sort_box, sort_rules
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.session import cart_name, session
from arm_dash.dashboard.text import say, say_notes
from arm_dash.dashboard.view import Tab, View
from arm_dash.dashboard.widgets import draw, pick, pick_products, side_by_side
from arm_dash.errors import InputError
from arm_dash.questions import QUESTIONS
from arm_dash.wording import listed

_BARS = 12


def _narrow(view: View) -> View:
    """The cart starts from the front page's best rule, and from then on is the analyst's."""
    best = view.table.rule(view.rows[0]).antecedents if len(view.rows) else view.products[:1]
    choices, name = session().work.choices, cart_name(view.settings.level)
    if name not in choices or any(view.table.baskets.find(one) is None for one in choices[name]):
        choices[name] = list(best[:MAX_CART])
    return view.using(QUESTIONS["product"].settings)


def _show(view: View) -> None:
    show_heading("What goes with a product?", view)
    with side_by_side("bottom"):
        cart = pick_products(
            "A product, or a few as a cart",
            cart_name(view.settings.level),
            view.products,
            max_selections=MAX_CART,
            help="Counted from its own baskets, so even a slow seller has an answer.",
        )
        direction = pick("product", "direction")
    if not cart:
        say("Choose a product to see its partners.", "notice")
        return
    _partners(view, cart, direction)
    if len(cart) == 1:
        st.subheader("Its alternatives", anchor=False)
        _alternatives(view.using(QUESTIONS["alternatives"].settings), *cart)


def _alternatives(view: View, product: str) -> None:
    try:
        found = view.ask(find_alternatives, product)
    except InputError as error:  # which is no fault of the page's main answer
        say_notes([str(error)])
        return
    with side_by_side():
        say(found.sentence)
        if len(found.alternatives):
            csv_button("alternatives.csv", lambda: found.alternatives, "Download alternatives")
    if len(found.alternatives):
        names = found.alternatives["alternative"].tolist()
        grid(
            found.alternatives,
            "alternatives",
            on_open=lambda row: session().show_product(names[row]),
        )
    say_notes(found.notes)


def _partners(view: View, cart: list[str], direction: str) -> None:
    partners = view.ask(find_partners, cart, direction=direction)
    if partners.empty:
        baskets = view.table.baskets
        is_sold = baskets.holding(baskets.codes_of(cart)).any()
        unsold = f"No basket in view holds {listed(cart, MAX_CART)}. Try fewer products or filters."
        say(QUESTIONS["product"].if_empty if is_sold else unsold, "notice")
        return

    best, rule_at = partners.head(_BARS), rules_of(partners, view.settings.level)
    say(describe_rule(best.iloc[0]))
    side = "consequents" if direction == "with" else "antecedents"
    draw(partner_bars(best, side), "partners", "The best partners", rule_at)
    with side_by_side():
        st.subheader("Every partner", anchor=False)
        sort_box(view)
        csv_button("partners.csv", lambda: partners)
    rule_grid(partners, "partner-table", rule_at, main_columns(view), sort_rules)
    show_command(view, "product", "partners.csv", products=cart, direction=direction)


TABS = [Tab("One product", _show, _narrow)]
