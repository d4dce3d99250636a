"""Rules found in earlier baskets, tested on later ones."""

import streamlit as st

from arm_dash.analysis.holdout import check_holdout
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.grids import order_of, rule_grid, rules_of
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.text import say
from arm_dash.dashboard.view import Tab, View
from arm_dash.dashboard.widgets import pick, side_by_side
from arm_dash.export.results import table_of_result
from arm_dash.questions import VERDICTS

_COLUMNS = (
    "verdict", "confidence", "later_confidence", "adjusted_lift", "later_adjusted_lift", "count",
    "later_count",
)  # fmt: skip
_MEANINGS = (
    "It beats chance again in baskets that played no part in finding it.",
    "The later baskets do not show it. It may be seasonal, fading or too rare to confirm.",
    "Fewer than 20 later baskets hold what the rule starts from.",
)


def _narrow(view: View) -> View:
    return view.using({*view.used} - {"min_evidence"})


def _show(view: View) -> None:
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
    order, sort = order_of("holdout", holdout.rules)
    with side_by_side():
        options = {"verdict": pick("holdout", "verdict"), "order_by": order}
        rules = table_of_result(holdout, **options)
        st.space("stretch")
        csv_button("holdout.csv", lambda: rules)
    rule_grid(rules, "holdout-table", rules_of(rules, view.settings.level), _COLUMNS, sort)
    show_command(view, "holdout", "holdout.csv", **options)


TABS = [Tab("Does it hold up?", _show, _narrow)]
