"""Pinned rules with their notes, the files to hand over, and the way to repeat it all."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from arm_dash.analysis.sentences import counted, describe_rule, money, ratio
from arm_dash.dashboard.downloads import csv_button, download_button, show_command
from arm_dash.dashboard.file_panel import receive_settings
from arm_dash.dashboard.heading import show_heading
from arm_dash.dashboard.literal import explaining, say
from arm_dash.dashboard.pinning import note_box, rule_line
from arm_dash.dashboard.uploads import upload_box
from arm_dash.dashboard.view import View
from arm_dash.dashboard.workspace import workspace
from arm_dash.export.pinned import pinned_rules
from arm_dash.export.report import to_report
from arm_dash.export.saved import Pin, SavedWork, dump_work
from arm_dash.export.workbook import MAX_ROWS, to_workbook

__all__ = ["show"]


def show(view: View) -> None:
    pins = tuple(workspace().pins.values())
    show_heading(f"Your shortlist: {counted(len(pins), 'pinned rule')}", view)
    levels = {name.casefold() for name in view.baskets.categories}
    countable = tuple(pin for pin in pins if pin.level is None or pin.level.casefold() in levels)
    pinned = view.ask(pinned_rules, countable)

    left, right = st.columns([5, 3], gap="medium")
    with left:
        if not pins:
            say(
                "Nothing is pinned yet. Click the ☆ beside a rule on any page to keep it here.",
                "notice",
            )
        rows = dict(zip(countable, pinned.to_dict("records"), strict=True))
        for pin in pins:
            _card(pin, rows.get(pin))
    with right:
        with st.container(border=True):
            _hand_over(view, countable, pinned)
        with st.container(border=True), explaining():
            _repeat(view, pins)
    show_command(view, "rules", "rules.csv")


def _card(pin: Pin, row: Any) -> None:
    with st.container(border=True, gap="xsmall"):
        with rule_line(pin.rule, pin.level):
            say(str(pin.rule), "strong")
        if row is None:
            say(f'This file has no "{pin.level}" column, so the rule cannot be counted.')
        else:
            say(describe_rule(row))
            if row["count"]:
                facts = [row["level"], f"evidence {row['evidence']}", f"lift {ratio(row['lift'])}"]
                if "extra_revenue" in row:
                    facts.append(f"extra revenue {money(row['extra_revenue'])}")
                say(" · ".join(facts), "muted")
        note_box(pin.rule, pin.level, "shortlist")


def _hand_over(view: View, pins: tuple[Pin, ...], pinned: pd.DataFrame) -> None:
    st.subheader("Hand it over", anchor=False)
    only_pins = st.radio(
        "Which rules",
        (True, False) if pins else (False,),
        format_func=lambda only: "The pinned rules" if only else "All rules that pass the filters",
        label_visibility="collapsed",
        key=f"hand-over-{bool(pins)}",
    )
    name = "shortlist" if only_pins else "rules"
    frame: Callable[[], pd.DataFrame] = (lambda: pinned) if only_pins else view.frame
    reading, settings = view.reading, view.settings
    too_long = not only_pins and len(view.rows) > MAX_ROWS
    download_button(
        "Report for a manager",
        f"{name}.html",
        lambda: to_report(frame(), reading, settings, pins),
        help="One HTML file with findings, charts and settings. It opens offline and prints well.",
        type="primary",
        width="stretch",
    )
    download_button(
        "Excel workbook",
        f"{name}.xlsx",
        lambda: to_workbook(frame(), reading, settings),
        help="Excel cannot hold this many rules. Take the CSV." if too_long else None,
        disabled=too_long,
        width="stretch",
    )
    csv_button(f"{name}.csv", frame, "CSV file", width="stretch")


def _repeat(view: View, pins: tuple[Pin, ...]) -> None:
    st.subheader("Repeat it next month", anchor=False)
    st.caption(
        "The settings file holds your reading choices, thresholds, pins and notes, and no sales. "
        "Load it with a newer export to count the pinned rules afresh."
    )
    content = dump_work(SavedWork(view.request.options, view.settings, pins))
    download_button("Save settings", "arm-dash-settings.json", lambda: content, width="stretch")
    upload_box("Load settings", "settings", receive_settings, type="json", max_upload_size=5)
