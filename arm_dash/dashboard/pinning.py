"""The controls that put a rule on the shortlist, and a note beside it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from arm_dash.dashboard.bound import bound
from arm_dash.dashboard.workspace import workspace
from arm_dash.settings import Rule

__all__ = ["note_box", "pin_button", "rule_line"]


def pin_button(rule: Rule, level: str | None) -> None:
    work = workspace()
    label = "★ Unpin" if (rule, level) in work.pins else "☆ Pin to the shortlist"
    st.button(label, key="pin", on_click=work.toggle_pin, args=(rule, level))


@contextmanager
def rule_line(rule: Rule, level: str | None) -> Iterator[None]:
    """The block's text, between a star that pins the rule and a button that opens it."""
    work, key = workspace(), hash((rule, level))
    quiet: dict[str, Any] = {"type": "tertiary", "size": "small", "args": (rule, level)}
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        star, action = ("★", "Unpin") if (rule, level) in work.pins else ("☆", "Pin")
        st.button(star, key=f"star-{key}", help=action, on_click=work.toggle_pin, **quiet)
        yield
        st.button(":primary[Details]", key=f"open-{key}", on_click=work.show_rule, **quiet)


def note_box(rule: Rule, level: str | None, key: str) -> None:
    """Writing a note pins the rule."""
    work = workspace()
    pin = work.pins.get((rule, level))
    st.text_input(
        "Note",
        placeholder="Add a note for the shortlist",
        label_visibility="collapsed",
        # The rule is part of the key, so that half-typed text never moves to another rule.
        **bound(
            f"note-{key}-{hash((rule, level))}",
            pin.note if pin else "",
            partial(work.write_note, rule, level),
        ),
    )
