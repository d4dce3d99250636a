"""The controls that put a rule on the shortlist, and a note beside it.

Each control pins or unpins, and none toggles, so a note that pins a rule cannot reverse a click.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st

from arm_dash.dashboard.session import session
from arm_dash.dashboard.widgets import bound, quiet_button, side_by_side
from arm_dash.export.settings_file import Pin


def pin_controls(rule: Pin) -> None:
    """The first button stays where it is, for a click that is already on its way."""
    work = session().work
    is_pinned = rule in work.pinned
    with side_by_side():
        label = "★ On the shortlist" if is_pinned else "☆ Pin to the shortlist"
        st.button(label, key="pin", on_click=work.pin, args=[rule], width=170)
        note_box(rule, "detail")
        st.button(
            "Unpin", on_click=work.unpin, args=[rule], disabled=not is_pinned, type="tertiary"
        )


@contextmanager
def rule_line(rule: Pin) -> Iterator[None]:
    """The block's text, between a star that pins the rule and a button that opens it."""
    current, key = session(), hash(rule)
    work = current.work
    star, action, act = (
        ("★", "Unpin", work.unpin) if rule in work.pinned else ("☆", "Pin", work.pin)
    )
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        quiet_button(star, partial(act, rule), key=f"{action}-{key}", help=action)
        yield
        quiet_button(":primary[Details]", partial(current.show_rule, rule), key=f"open-{key}")


def note_box(rule: Pin, place: str) -> None:
    """Writing a note pins the rule."""
    work = session().work
    st.text_input(
        "Note",
        placeholder="Add a note for the shortlist",
        label_visibility="collapsed",
        live=True,
        **bound(
            f"note-{place}-{hash(rule)}", work.notes.get(rule, ""), partial(work.write_note, rule)
        ),
    )
