"""Whether a promotion or a shelf move changed a rule's attach rate."""

from dataclasses import astuple
from datetime import date

import streamlit as st

from arm_dash.analysis.scope import days_of
from arm_dash.charts.rates import week_lines
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.session import session, side_names
from arm_dash.dashboard.text import say, say_notes
from arm_dash.dashboard.view import Tab, View
from arm_dash.dashboard.widgets import choice, draw, pick_products, remembered, side_by_side
from arm_dash.export.pins import judge_pin
from arm_dash.export.settings_file import Change, Pin
from arm_dash.questions import QUESTIONS
from arm_dash.settings import Rule
from arm_dash.wording import percent, points

_QUESTION = QUESTIONS["before-after"]
_YEARS_AHEAD = 5  # a change may be planned, and pinned, before any export shows it


def _narrow(view: View) -> View:
    """The rule starts as the front page's best, and from then on is the analyst's."""
    if len(view.rows):
        sides = astuple(view.table.rule(view.rows[0]))
        for name, products in zip(side_names(view.settings.level), sides, strict=True):
            session().work.choices.setdefault(name, list(products))
    return view.using(_QUESTION.settings)


def _show(view: View) -> None:
    show_heading("Did a promotion or a shelf move work?", view)
    days_of(view.baskets)  # which says so if there are none
    if not (pin := _choose(view)):
        say("Choose what is bought, what should be added to it, and the first day.", "notice")
        return
    _pin_button(pin)
    effect = view.kept(judge_pin, pin, lambda: judge_pin(view.baskets, pin, view.settings))
    say(effect.sentence, "notice")
    with side_by_side():
        st.metric("Verdict", effect.verdict.capitalize())
        st.metric("Attach rate before", percent(effect.rate_before))
        st.metric("Attach rate after", percent(effect.rate_after))
        st.metric("Net change, in points", points(effect.change, "+"))
    draw(week_lines(effect.weeks, effect.rule), "weeks", "The attach rate, week by week")
    say_notes(effect.notes)
    with side_by_side():
        csv_button("before_after.csv", lambda: effect.summary)
        csv_button("weeks.csv", lambda: effect.weeks, "Download the weeks")
    assert pin.change
    show_command(view, "before-after", "before_after.csv", rule=pin.rule, **vars(pin.change))


def _pin_button(pin: Pin) -> None:
    """It has no callback, which would pin the date that stood here before one was typed."""
    work = session().work
    label = "★ On the shortlist" if pin in work.pinned else "☆ Pin to the shortlist"
    with side_by_side():
        if st.button(label, key="pin change", width=170):
            work.pin(pin)
            st.rerun()
        st.caption("A pin keeps its date, so that each later export answers it afresh.")


def _choose(view: View) -> Pin | None:
    level, baskets = view.settings.level, view.baskets
    with side_by_side("bottom"):
        labels = zip(("Bought", "Also bought"), side_names(level), strict=True)
        bought, also = (pick_products(label, name, view.products) for label, name in labels)
    with side_by_side("bottom"):
        first, last = _day(view, "date"), _day(view, "end")
        column = baskets.store_column
        stores = baskets.segments[column].categories.tolist() if column else []
        label = _QUESTION.arguments["control"].label
        control = pick_products(label, "control", stores) if len(stores) > 1 else []
    if not (bought and also and first):
        return None
    change = Change(str(first), str(last) if last else None, tuple(control))
    return Pin(Rule(tuple(bought), tuple(also)), level=level, change=change)


def _day(view: View, argument: str) -> date | None:
    assert view.days
    name = f"change {argument}"
    day: date | None = choice(name)
    latest = max(view.days[1], date.today())
    st.date_input(
        _QUESTION.arguments[argument].label,
        None,
        min(view.days[0], day or date.max),
        date(min(latest.year + _YEARS_AHEAD, date.max.year), 12, 31),
        format="YYYY-MM-DD",
        width=190,
        **remembered(name, day),
    )
    return day


TABS = [Tab("Did it work?", _show, _narrow)]
