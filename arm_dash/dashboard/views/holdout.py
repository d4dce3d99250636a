"""Rules found in earlier baskets, tested on later ones."""

from functools import partial

import streamlit as st

from arm_dash.analysis.holdout import VERDICTS, check_holdout
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.session import session
from arm_dash.dashboard.tables import measure_column, rule_table, rules_of
from arm_dash.dashboard.text import say
from arm_dash.dashboard.view import View
from arm_dash.dashboard.widgets import choice, remembered
from arm_dash.export.arranging import arranged

__all__ = ["narrow", "show"]

_MEANINGS = (
    "It beats chance again in baskets that played no part in finding it.",
    "The later baskets do not show it. It may be seasonal, fading or too rare to confirm.",
    "Fewer than 20 later baskets hold what the rule starts from.",
)


def narrow(view: View) -> View:
    return view.using({*view.used} - {"min_evidence"})


def show(view: View) -> None:
    show_heading("Do the rules hold up in later baskets?", view)
    holdout = view.ask(check_holdout)
    say(holdout.sentence, "notice")
    if holdout.rules.empty:
        return

    totals = holdout.rules["verdict"].value_counts()
    for column, verdict, meaning in zip(st.columns(3), VERDICTS, _MEANINGS, strict=True):
        with column.container(border=True, height="stretch", gap="xxsmall"):
            st.metric(verdict.capitalize(), f"{totals[verdict]:,}")
            st.caption(meaning)
    with st.container(horizontal=True, vertical_alignment="center"):
        only = st.segmented_control(
            "Verdict",
            ("all", *VERDICTS),
            required=True,
            format_func=str.capitalize,
            label_visibility="collapsed",
            **remembered("verdict", choice("verdict", "all")),
        )
        order = choice("holdout order", None, holdout.rules.columns)
        options = {"verdict": None if only == "all" else only, "order_by": order}
        rules = arranged(holdout.rules, **options)
        st.space("stretch")
        csv_button("holdout.csv", lambda: rules)

    columns = {
        "verdict": st.column_config.MultiselectColumn(
            "Verdict", options=VERDICTS, color=["blue", "orange", "gray"], width=125
        )
    }
    for name in ("confidence", "adjusted_lift", "count"):
        columns[name] = measure_column(name, "earlier")
        columns[f"later_{name}"] = measure_column(name, "later")
    sort = partial(session().work.choices.__setitem__, "holdout order")
    rule_table(rules, "holdout-table", rules_of(rules, view.settings.level), columns, sort)
    show_command(view, "holdout", "holdout.csv", **options)
