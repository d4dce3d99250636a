"""Show the core's progress. Each update is also where Streamlit stops a superseded run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from arm_dash.progress import on_progress

__all__ = ["progress_bar"]

_QUIET_SECONDS = 0.7  # quick work shows no bar, which would only make the page jump
_SECONDS_BETWEEN_UPDATES = 0.1


@contextmanager
def progress_bar() -> Iterator[None]:
    """A bar at this place on the page, for as long as work inside the block goes on."""
    place = st.empty()
    due = time.monotonic() + _QUIET_SECONDS

    def show(stage: str, share_done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
            place.progress(min(max(share_done, 0.0), 1.0), f"{stage}…")

    try:
        with on_progress(show):
            yield
    finally:
        place.empty()
