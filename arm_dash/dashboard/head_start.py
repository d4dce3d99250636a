"""A slider's first effects, on screen before the rest of the page is drawn again.

A browser paints nothing while it has a hundred elements and two charts to redraw. So a slider runs
only one fragment, and the whole page follows once the browser reports that it has painted that.
"""

from collections.abc import Callable

import streamlit as st

from arm_dash.dashboard.browser import report_paint
from arm_dash.dashboard.internals import is_fragment_run
from arm_dash.dashboard.session import session
from arm_dash.dashboard.view import View

_KEY = "head start"


def with_head_start(view: View, show: Callable[[View], None]) -> None:
    """`show(view)` now, and again by itself after each move of a slider."""

    @st.fragment(key=_KEY)
    def fragment() -> None:
        current = session()
        if not is_fragment_run():
            show(view)
            return
        is_sliding, current.is_sliding = current.is_sliding, False
        if not is_sliding or not len((moved := current.refresh()).rows):
            st.rerun()  # after the paint or a click inside it, or for an empty result
        show(moved)
        report_paint()

    fragment()
    session().has_head_start = True


def slide(**thresholds: float | None) -> None:
    """A slider's callback."""
    current = session()
    current.change(**thresholds)
    view = current.work.view
    is_ready = current.is_drawn and current.has_head_start and not current.notice
    if is_ready and view and view.table.covers(view.fitted.changed(**thresholds)):
        current.is_sliding = True
        st.rerun(_KEY)
