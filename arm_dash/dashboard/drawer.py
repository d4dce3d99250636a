"""One rule in full, in a drawer over whichever page is open."""

from functools import partial
from typing import Any

import streamlit as st

from arm_dash.analysis.compare import GROUPS, describe_difference
from arm_dash.analysis.detail import RuleDetail, rule_baskets, rule_detail, rule_trend, what_if
from arm_dash.analysis.partners import product_pairs
from arm_dash.analysis.timing import rule_timing
from arm_dash.charts.rates import size_lines, time_bars, trend_lines
from arm_dash.dashboard.downloads import csv_button
from arm_dash.dashboard.grids import rule_grid, rules_of
from arm_dash.dashboard.internals import is_fragment_run
from arm_dash.dashboard.pinning import pin_controls
from arm_dash.dashboard.session import session
from arm_dash.dashboard.text import explaining, say, say_basket, say_notes, say_table
from arm_dash.dashboard.view import View
from arm_dash.dashboard.widgets import (
    choice,
    conversion,
    conversion_box,
    draw,
    quiet_button,
    remembered,
    side_by_side,
    tabs,
)
from arm_dash.export.glossary import written
from arm_dash.export.pins import compare_pins, judge_pin
from arm_dash.export.settings_file import Groups, Pin
from arm_dash.measures.catalogue import CATALOGUE
from arm_dash.questions import ON_COUNTS
from arm_dash.wording import counted, listed, percent, ratio

_VERDICTS = {
    "strong": "**Strong evidence.** It beats chance, even allowing for every rule that was tried.",
    "weak": "**Weak evidence.** It may be real, but some rules look this good by luck.",
    "none": "**No evidence shown.** Basket size, a shorter rule or luck could explain it.",
}


def show_detail(view: View, opened: Pin) -> None:
    close = partial(session().close_rule, opened)
    drawer = st.dialog("Rule in detail", width=720, position="right", on_dismiss=close)
    drawer(_detail)(view.using(ON_COUNTS), opened)


def _detail(view: View, opened: Pin) -> None:
    # A click in here runs only this, unless it opens another rule or asks for a file.
    if session().opened is not opened or (session().wanted_files and is_fragment_run()):
        st.rerun()
    say(str(opened.rule), "heading")
    pin_controls(opened)
    if view.days and opened.level == view.settings.level:
        label = ":primary[Did a promotion or a shelf move work?]"
        quiet_button(label, partial(session().test_change, opened))
    if opened.change:
        with explaining():
            effect = view.kept(
                judge_pin, opened, lambda: judge_pin(view.baskets, opened, view.settings)
            )
            say(effect.sentence, "notice")
    with explaining():
        view = view.changed(level=opened.level)
        if opened.groups:
            view = _side_by_side(view, opened, opened.groups)
        detail = view.ask(rule_detail, opened.rule)
        say(detail.sentence)
        if not detail.row["count"]:
            return
        if not opened.groups:
            _figures(detail)
        parts = {"Evidence": _evidence, "Counts": _counts, "Money": _money, "Trend": _trend}
        parts |= {"When": _when, "Baskets": _baskets}
        if opened.level:
            parts["Product pairs"] = _pairs
        tabs("detail", {title: partial(show, view, detail) for title, show in parts.items()})


def _side_by_side(view: View, opened: Pin, groups: Groups) -> View:
    """Both groups' figures. Returns the view of the one that is chosen for a closer look."""
    comparison = view.kept(
        compare_pins, opened, lambda: compare_pins(view.baskets, [opened], view.fitted)
    )
    [row] = comparison.rules.to_dict("records")
    say(describe_difference(row, comparison.labels), "notice")
    say_table(
        ["", *comparison.labels],
        [
            [measure.label, *(written(row[f"{name}_{side}"], measure.kind) for side in GROUPS)]
            for name, measure in CATALOGUE.items()
            if f"{name}_first" in row
        ],
    )
    side = st.selectbox(
        "Look closer at",
        GROUPS,
        format_func=dict(zip(GROUPS, comparison.labels, strict=True)).__getitem__,
        **remembered(f"side-{hash(groups)}", choice(f"side-{hash(groups)}", "first")),
    )
    values = getattr(groups, side)
    scope: dict[str, Any] = {"where": {**view.settings.where, groups.column: values}}
    if groups.column not in view.baskets.segments:
        scope = {"date_from": values[0], "date_to": values[-1]}
    return view.changed(**scope)


def _figures(detail: RuleDetail) -> None:
    shown = {"support": percent, "confidence": percent, "lift": ratio, "adjusted_lift": ratio}
    for column, (name, show) in zip(st.columns(len(shown)), shown.items(), strict=True):
        column.metric(CATALOGUE[name].label, show(detail.row[name]), help=CATALOGUE[name].meaning)
    st.caption(f"Counted in all {counted(detail.basket_total, 'basket')} in view.")


def _evidence(view: View, detail: RuleDetail) -> None:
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
        simpler = Pin(detail.simpler, level=view.settings.level)
        st.button("Open the simpler rule", on_click=session().show_rule, args=[simpler])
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


def _counts(view: View, detail: RuleDetail) -> None:
    _two_by_two(detail)
    say(detail.lift_working, "code")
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


def _money(view: View, detail: RuleDetail) -> None:
    sums = [name for name in detail.row if CATALOGUE[name].kind == "money"]
    if sums:
        for column, name in zip(st.columns(4), sums, strict=False):
            measure = CATALOGUE[name]
            column.metric(measure.label, f"{detail.row[name]:,.0f}", help=measure.meaning)
    gain = view.ask(what_if, detail.rule, conversion_box("detail") if sums else conversion())
    say(gain.sentence, "notice")


def _trend(view: View, detail: RuleDetail) -> None:
    trend = view.ask(rule_trend, detail.rule)
    draw(trend_lines(trend, detail.rule), "trend", "The rule over time")
    st.caption(f"By {trend.attrs['period']}. Lift is one line divided by the other.")


def _when(view: View, detail: RuleDetail) -> None:
    timing = view.ask(rule_timing, detail.rule)
    say(timing.sentence)
    segments = list(dict.fromkeys(timing.times["segment"]))
    segment = st.segmented_control(
        "By",
        segments,
        required=True,
        label_visibility="collapsed",
        **remembered("time", choice("time", segments[0], segments)),
    )
    draw(time_bars(timing.times, timing.rule, segment), "times", "When the rule sells")
    say_notes(timing.notes)


def _baskets(view: View, detail: RuleDetail) -> None:
    with side_by_side():
        st.caption(f"The {counted(len(detail.examples), 'basket')} with the fewest other products.")
        every = partial(rule_baskets, view.baskets, detail.rule, view.settings)
        csv_button("baskets.csv", every, f"Download all {detail.row['count']:,}")
    for basket in detail.examples.to_dict("records"):
        facts = (str(value) for name, value in basket.items() if name != "items")
        say_basket(" · ".join(facts), basket["items"])


def _pairs(view: View, detail: RuleDetail) -> None:
    pairs = view.ask(product_pairs, detail.rule)
    st.caption("The pairs of single products behind this rule, best first.")
    columns = ("evidence", "count", "confidence", "lift", "extra_revenue")
    rule_grid(pairs, "pairs", rules_of(pairs, None), columns)
