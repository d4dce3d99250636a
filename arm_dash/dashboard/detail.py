"""One rule in full, in a drawer over whichever page is open."""

from functools import partial

import streamlit as st

from arm_dash.analysis.detail import RuleDetail, rule_detail
from arm_dash.analysis.drill import product_pairs
from arm_dash.analysis.sentences import counted, listed, percent, ratio
from arm_dash.analysis.trend import rule_trend
from arm_dash.analysis.what_if import what_if
from arm_dash.charts.lines import size_lines, trend_lines
from arm_dash.dashboard.drawing import draw
from arm_dash.dashboard.literal import explaining, say, say_basket, say_table
from arm_dash.dashboard.pinning import note_box, pin_button
from arm_dash.dashboard.tables import rule_table
from arm_dash.dashboard.view import View
from arm_dash.dashboard.workspace import workspace
from arm_dash.measures.catalogue import CATALOGUE

__all__ = ["show_detail"]

_VERDICTS = {
    "strong": "**Strong evidence.** It beats chance, even allowing for every rule that was tried.",
    "weak": "**Weak evidence.** It may be real, but some rules look this good by luck.",
    "none": "**No evidence shown.** Basket size, a shorter rule or luck could explain it.",
}


def show_detail(view: View) -> None:
    drawer = st.dialog(
        "Rule in detail", width=720, position="right", on_dismiss=workspace().close_rule
    )
    drawer(partial(_detail, view))()


def _detail(view: View) -> None:
    if not (opened := workspace().open_rule):
        return
    rule, level = opened
    say(str(rule), "heading")
    with explaining():
        detail = view.ask(rule_detail, rule, level=level)
        say(detail.sentence)
        with st.container(horizontal=True, wrap=False):
            pin_button(rule, level)
            note_box(rule, level, "detail")
        if not detail.row["count"]:
            return
        _figures(detail)
        parts = {"Evidence": _evidence, "Counts": _counts, "Money": _money, "Trend": _trend}
        parts |= {"Baskets": _baskets} | ({"Product pairs": _pairs} if level else {})
        tabs = st.tabs(list(parts), key=f"detail-{len(parts)}", on_change="rerun")
        for tab, show in zip(tabs, parts.values(), strict=True):
            if tab.open:
                with tab, explaining():
                    show(view, detail, level)


def _figures(detail: RuleDetail) -> None:
    shown = {"support": percent, "confidence": percent, "lift": ratio, "adjusted_lift": ratio}
    for column, (name, show) in zip(st.columns(len(shown)), shown.items(), strict=True):
        column.metric(CATALOGUE[name].label, show(detail.row[name]), help=CATALOGUE[name].meaning)


def _evidence(view: View, detail: RuleDetail, level: str | None) -> None:
    row = detail.row
    p_value = f"= {row['p_value']:.2g}" if row["p_value"] > 1e-99 else "under 1e-99"
    st.markdown(
        f"{_VERDICTS[row['evidence']]}\n\n"
        f"- Seen in **{counted(row['count'], 'basket')}**, against "
        f"**{row['expected_count']:,.1f}** expected (p {p_value}).\n"
        f"- Lift is {ratio(row['lift'])}, with a 95% interval of {ratio(row['lift_low'])} to "
        f"{ratio(row['lift_high'])}.\n- {_customers(detail)}"
    )
    if detail.simpler and detail.simpler_note:
        say(detail.simpler_note, "notice")
        st.button(
            "Open the simpler rule", on_click=workspace().show_rule, args=(detail.simpler, level)
        )
    draw(size_lines(detail.by_size, detail.rule), "by-size", "The rule at each basket size")
    st.caption("Big baskets hold more of everything. A real link keeps the two lines apart.")


def _customers(detail: RuleDetail) -> str:
    if detail.customers is None:
        return "To count the customers behind it, the file needs a customer column."
    if detail.top_customer_share is None:
        return "None of its baskets names a customer."
    return (
        f"Behind it: **{counted(detail.customers, 'different customer')}**. The most frequent one "
        f"has {percent(detail.top_customer_share)} of its baskets."
    )


def _counts(view: View, detail: RuleDetail, level: str | None) -> None:
    _two_by_two(detail)
    st.code(detail.lift_working, language=None, wrap_lines=True)
    measures = [
        {"Measure": measure.label, "Value": f"{detail.row[name]:,.6g}", "Meaning": measure.meaning}
        for name, measure in CATALOGUE.items()
        if name in detail.row and measure.kind not in ("text", "count")
    ]
    with st.expander("Every measure", type="compact"):
        st.table(measures, border="horizontal")


def _two_by_two(detail: RuleDetail) -> None:
    def headings(side: tuple[str, ...]) -> list[str]:
        return [f"With {listed(side)}", "Without", "Total"]

    counts = [[f"{count:,}" for count in row] for row in detail.two_by_two.to_numpy()]
    rows = zip(headings(detail.rule.antecedents), counts, strict=True)
    say_table(["Baskets", *headings(detail.rule.consequents)], [[name, *row] for name, row in rows])


def _money(view: View, detail: RuleDetail, level: str | None) -> None:
    sums = [name for name in detail.row if CATALOGUE[name].kind == "money"]
    if sums:
        for column, name in zip(st.columns(4), sums, strict=False):
            measure = CATALOGUE[name]
            column.metric(measure.label, f"{detail.row[name]:,.0f}", help=measure.meaning)
    conversion = st.slider(
        "What if this share of the baskets that missed it had added it?",
        1,
        100,
        10,
        format="%d%%",
        key="conversion",
        persist_state="session",
        disabled=not sums,
    )
    gain = view.ask(what_if, detail.rule, conversion / 100, level=level)
    say(gain.sentence, "notice")


def _trend(view: View, detail: RuleDetail, level: str | None) -> None:
    trend = view.ask(rule_trend, detail.rule, level=level)
    draw(trend_lines(trend, detail.rule), "trend", "The rule over time")
    st.caption(f"By {trend.attrs['period']}. Lift is one line divided by the other.")


def _baskets(view: View, detail: RuleDetail, level: str | None) -> None:
    st.caption(f"The {counted(len(detail.examples), 'basket')} with the fewest other products.")
    for basket in detail.examples.to_dict("records"):
        facts = (str(value) for name, value in basket.items() if name != "items")
        say_basket(" · ".join(facts), basket["items"])


def _pairs(view: View, detail: RuleDetail, level: str | None) -> None:
    pairs = view.ask(product_pairs, detail.rule, level=level)
    st.caption("The pairs of single products behind this rule, best first.")
    rule_table(pairs, "pairs", None, ("evidence", "count", "confidence", "lift", "extra_revenue"))
