"""Tie a widget to a value that is kept elsewhere."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from arm_dash.dashboard.workspace import workspace

__all__ = ["bound", "setting"]


def bound(key: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and hands each new value to `on_change`."""
    # Writing a value that the widget already has would pull a slider back while it is dragged.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def setting(name: str) -> dict[str, Any]:
    """Arguments for a widget that shows and changes one of the settings."""
    work = workspace()
    value = getattr(work.settings, name)
    shown = list(value) if isinstance(value, tuple) else value
    return bound(name, shown, lambda new: work.change(**{name: new}))
