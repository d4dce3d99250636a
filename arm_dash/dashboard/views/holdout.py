"""Rules found in earlier baskets, tested on later ones."""

import streamlit as st

from arm_dash.analysis.holdout import VERDICTS, check_holdout
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.heading import show_heading
from arm_dash.dashboard.literal import say
from arm_dash.dashboard.tables import measure_column, rule_table
from arm_dash.dashboard.view import View

__all__ = ["show"]

_MEANINGS = (
    "It beats chance again in baskets that played no part in finding it.",
    "The later baskets do not show it. It may be seasonal, fading or too rare to confirm.",
    "Fewer than 20 later baskets hold what the rule starts from.",
)


def show(view: View) -> None:
    show_heading("Do the rules hold up in later baskets?", view)
    holdout = view.ask(check_holdout)
    say(holdout.sentence, "notice")
    if holdout.rules.empty:
        return

    rules, totals = holdout.rules, holdout.rules["verdict"].value_counts()
    for column, verdict, meaning in zip(st.columns(3), VERDICTS, _MEANINGS, strict=True):
        with column.container(border=True, height="stretch", gap="xxsmall"):
            st.metric(verdict.capitalize(), f"{totals[verdict]:,}")
            st.caption(meaning)
    with st.container(horizontal=True, vertical_alignment="center"):
        only = st.segmented_control(
            "Verdict",
            ("all", *VERDICTS),
            default="all",
            required=True,
            format_func=str.capitalize,
            label_visibility="collapsed",
            key="verdict",
        )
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
    shown = rules if only == "all" else rules[rules["verdict"] == only]
    rule_table(shown, "holdout-table", view.settings.level, columns)
    show_command(view, "holdout", "holdout.csv")
