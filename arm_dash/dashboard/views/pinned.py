"""Pinned rules with their notes, the files to hand over, and the way to repeat it all."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from arm_dash.dashboard.downloads import csv_button, download_button, show_command
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.pinning import note_box, rule_line
from arm_dash.dashboard.session import session
from arm_dash.dashboard.sidebar import receive_settings
from arm_dash.dashboard.text import say
from arm_dash.dashboard.view import Tab, View
from arm_dash.dashboard.widgets import choice, conversion, remembered, upload_box
from arm_dash.export.html_report import to_report
from arm_dash.export.pins import describe_pin, pinned_rules
from arm_dash.export.settings_file import Pin, dump_work
from arm_dash.export.workbook import MAX_ROWS, to_workbook
from arm_dash.measures.catalogue import CATALOGUE
from arm_dash.questions import ON_COUNTS
from arm_dash.wording import counted, money, ratio

_SETTINGS_FILE = "arm-dash-settings.json"


def _narrow(view: View) -> View:
    """The sliders bear on a pin from a comparison, by the number of rules that it is among."""
    if not _only_pins() or any(pin.groups for pin in session().work.pinned):
        return view
    return view.using({*ON_COUNTS} - {"level"})


def _only_pins() -> bool:
    return bool(session().work.pinned and choice("only pins", True))


def _show(view: View) -> None:
    work = session().work
    pins = work.pins
    show_heading(f"Your shortlist: {counted(len(pins), 'pinned rule')}", view)
    # Counted without their notes, so that typing one counts nothing again.
    rules = tuple(work.pinned)
    pinned = view.kept(pinned_rules, rules, lambda: pinned_rules(view.baskets, rules, view.fitted))
    pinned = pinned.assign(note=pd.array([pin.note for pin in pins], dtype="str"))

    left, right = st.columns([5, 3], gap="medium")
    with left:
        if not pins:
            say(
                "Nothing is pinned yet. Click the ☆ beside a rule on any page to keep it here.",
                "notice",
            )
        for rule, row in zip(work.pinned, pinned.to_dict("records"), strict=True):
            _card(rule, row)
        _unpinned_notes()
    with right:
        with st.container(border=True):
            _hand_over(view, pins, pinned)
        with st.container(border=True):
            _repeat()
    if _only_pins():
        note = ", with the file from **Save settings**, which has the pins"
        show_command(view.using(()), "pinned", "shortlist.csv", note, settings=_SETTINGS_FILE)
    else:
        show_command(view, "rules", "rules.csv")


def _card(rule: Pin, row: Any) -> None:
    with st.container(border=True, gap="xsmall", key=f"card-{hash(rule)}"):
        with rule_line(rule):
            say(str(rule.rule), "strong")
        say(describe_pin(row))
        if not rule.groups and pd.notna(row["count"]) and row["count"]:
            facts = [row["level"], f"evidence {row['evidence']}", f"lift {ratio(row['lift'])}"]
            if "extra_revenue" in row:
                label = CATALOGUE["extra_revenue"].label.lower()
                facts.append(f"{label} {money(row['extra_revenue'])}")
            say(" · ".join(facts), "muted")
        note_box(rule, "shortlist")


def _unpinned_notes() -> None:
    work = session().work
    if notes := {
        rule: note for rule, note in work.notes.items() if note and rule not in work.pinned
    }:
        st.caption("Unpinned, so in no file. A star brings a rule back with its note.")
        for rule, note in notes.items():
            with rule_line(rule):
                say(f"{rule.rule}: {note}", "muted")


def _hand_over(view: View, pins: tuple[Pin, ...], pinned: pd.DataFrame) -> None:
    st.subheader("Hand it over", anchor=False)
    only_pins = _only_pins()
    st.radio(
        "Which rules",
        (True, False),
        format_func=lambda only: "The pinned rules" if only else "All rules that pass the filters",
        label_visibility="collapsed",
        disabled=not pins,
        **remembered("only pins", only_pins),
    )
    name = "shortlist" if only_pins else "rules"
    frame: Callable[[], pd.DataFrame] = (lambda: pinned) if only_pins else view.frame
    reading, settings = view.reading, view.settings if only_pins else view.fitted
    too_long = not only_pins and len(view.rows) > MAX_ROWS
    download_button(
        "Report for a manager",
        f"{name}.html",
        lambda: to_report(frame(), reading, settings, pins, conversion()),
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


def _repeat() -> None:
    st.subheader("Repeat it next month", anchor=False)
    st.caption(
        "The settings file holds your reading choices, thresholds, pins and notes, and no sales. "
        "Load it with a newer export to count the pinned rules afresh."
    )
    saved = session().work.saved()
    download_button("Save settings", _SETTINGS_FILE, lambda: dump_work(saved), width="stretch")
    upload_box("Load settings", "settings", receive_settings, type="json", max_upload_size=5)


TABS = [Tab("Shortlist", _show, _narrow)]
