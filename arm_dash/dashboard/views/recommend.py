"""A "bought together" feed with its backtest, and additions for carts."""

from functools import partial
from typing import Any

import streamlit as st

from arm_dash.analysis.holdout import backtest
from arm_dash.analysis.recommendations import recommend, suggest
from arm_dash.charts.bars import backtest_bars
from arm_dash.dashboard.downloads import csv_button, download_button, downloadable, show_command
from arm_dash.dashboard.grids import grid
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.session import session
from arm_dash.dashboard.text import explaining, say, say_notes
from arm_dash.dashboard.uploads import Request
from arm_dash.dashboard.view import Tab, View
from arm_dash.dashboard.widgets import (
    choice,
    draw,
    pick,
    pick_products,
    remembered,
    side_by_side,
    upload_box,
)
from arm_dash.export.text_formats import to_json
from arm_dash.questions import QUESTIONS
from arm_dash.wording import counted

_LONGEST_LIST = 50


def _choose_lists() -> dict[str, Any]:
    """The arguments that the feed and the carts share."""
    top, variants = (QUESTIONS["recommend"].arguments[name] for name in ("top", "variants"))
    with side_by_side("bottom"):
        ranking = pick("recommend", "ranking")
        length = remembered("list length", choice("list length", top.default))
        allowed = remembered("variants", choice("variants", variants.default))
        return {
            "ranking": ranking,
            "top": st.number_input(top.label, 1, _LONGEST_LIST, width=170, **length),
            "variants": st.toggle(variants.label, help=variants.help, **allowed),
        }


def _feed(view: View) -> None:
    show_heading("What should a shop show beside each product?", view)
    lists = _choose_lists()
    with explaining():
        test = view.ask(backtest, top=lists["top"], variants=lists["variants"])
        words, chart = st.columns([2, 3], gap="medium", vertical_alignment="center")
        with words:
            say(test.sentence, "notice")
            say_notes(test.notes)
        with chart:
            draw(backtest_bars(test.rankings), "backtest", "Each ranking's hit rate and coverage")
    feed = view.ask(recommend, **lists)
    with side_by_side():
        st.subheader(f"The feed for {counted(feed['product'].nunique(), 'product')}", anchor=False)
        csv_button("recommendations.csv", lambda: feed, type="primary")
        download_button("Download JSON", "recommendations.json", partial(to_json, feed))
    say_notes(feed.attrs["notes"])
    grid(feed, "feed")
    show_command(view, "recommend", "recommendations.csv", **lists)


def _carts(view: View) -> None:
    show_heading("What would a cart add?", view)
    lists, choices = _choose_lists(), session().work.choices
    if files := choice("carts"):
        with side_by_side():
            say(files[0].name, "strong")
            st.button("Remove", on_click=choices.pop, args=["carts", None], size="small")
        carts = view.kept("carts", files, Request(files).read)
        additions = view.ask(suggest, carts.baskets, **lists)
        say_notes([f"{carts.one_line}.", *carts.notes, *additions.attrs["notes"]])
        title = f"Additions to {counted(len(carts.baskets), 'cart')}"
        arguments = {"carts": files[0].name, **lists}
        with downloadable(view, "suggest", title, "additions.csv", additions, **arguments):
            grid(additions, "additions")
        return
    if cart := pick_products("Try one cart, of any size", "trial cart", view.products):
        additions = view.ask(suggest, [cart], **lists)
        say_notes(additions.attrs["notes"])
        grid(additions, "additions", additions.columns.drop("cart"))
    upload_box(
        "Or drop a file of many carts",
        "carts",
        partial(choices.__setitem__, "carts"),
        several=False,
        help="One cart on each line, or any layout that sales can have. Names or codes will do.",
    )


TABS = [Tab("Feed", _feed), Tab("Carts", _carts)]
