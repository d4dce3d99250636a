"""The links that are worth acting on, as offers: pairs, bundles of three, and ranges."""

from functools import partial

import streamlit as st

from arm_dash.analysis.ideas import search_offers
from arm_dash.analysis.range_sets import product_ranges
from arm_dash.dashboard.downloads import downloadable
from arm_dash.dashboard.grids import grid, rule_grid, rules_of
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.pinning import rule_line
from arm_dash.dashboard.text import say, say_naming, say_notes
from arm_dash.dashboard.view import Tab, View
from arm_dash.dashboard.widgets import conversion_box, pick, side_by_side
from arm_dash.questions import QUESTIONS
from arm_dash.wording import counted

_TOLD, _SETS_TOLD = 10, 5
_OFFERS = {
    "ideas": (partial(search_offers, width=2), "idea", "Which links are worth acting on?"),
    "bundles": (partial(search_offers, width=3), "bundle", "Which three products make a bundle?"),
}
_COLUMNS = (
    "confidence", "customers", "missed_baskets", "gain_revenue", "gain_profit", "gain_baskets",
    "count", "adjusted_lift", "evidence",
)  # fmt: skip


def _offers(question: str, view: View) -> None:
    search, noun, heading = _OFFERS[question]
    show_heading(heading, view)
    with side_by_side("bottom"):
        by, conversion = pick("ideas", "by"), conversion_box("page")
    offers = view.kept(question, (conversion, by), lambda: view.ask(search).ranked(conversion, by))
    if offers.empty:
        say(" ".join(offers.attrs["notes"]), "notice")
        return
    st.caption(
        "From every pair that beats chance, however slowly it sells, with variants left out. "
        f"First come those whose link accounts for most {by}. The values are not forecasts."
    )
    rule_at = rules_of(offers, view.settings.level)
    with st.container(gap="xsmall", key="offers"):
        for row, sentence in enumerate(offers["sentence"].head(_TOLD)):
            with rule_line(pin := rule_at(row)):
                say_naming(sentence, pin.rule.antecedents + pin.rule.consequents)
    say_notes(offers.attrs["notes"])
    title, file_name = counted(len(offers), noun), f"{question}.csv"
    with downloadable(view, question, title, file_name, offers, by=by, conversion=conversion):
        sorted_by = "extra_baskets" if by == "baskets" else f"link_{by}"
        rule_grid(offers, question, rule_at, [sorted_by, *_COLUMNS])


def _ranges(view: View) -> None:
    show_heading("Which products are variants of one another?", view)
    ranges = view.ask(product_ranges)
    say(ranges.sentence, "notice")
    say_notes(ranges.notes)
    if ranges.products.empty:
        return
    part = pick("ranges", "part")
    table = getattr(ranges, part)
    for sentence in ranges.sets["sentence"].head(_SETS_TOLD if part == "sets" else 0):
        say(sentence)
    title = counted(len(table), "set" if part == "sets" else "product")
    with downloadable(view, "ranges", title, f"range_{part}.csv", table, part=part):
        grid(table, "ranges", table.columns.drop("sentence", errors="ignore"))


def _without_measures(view: View) -> View:
    return view.using({*QUESTIONS["ideas"].settings} - {"measures"})


def _on_products(view: View) -> View:
    """Ranges are made of products, so what is excluded at a level has no bearing on them."""
    ignored = {"exclude"} if view.settings.level else set()
    return view.using({*QUESTIONS["ranges"].settings} - ignored)


TABS = [
    Tab("Ideas", partial(_offers, "ideas"), _without_measures),
    Tab("Bundles of three", partial(_offers, "bundles"), _without_measures),
    Tab("Ranges", _ranges, _on_products),
]
