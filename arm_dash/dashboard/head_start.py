"""The heading and the table, on screen before the rest of the page is drawn again.

A browser paints nothing while it has a hundred elements and two charts to redraw. So after a slider
or an upload only one fragment is drawn, and the rest follows once the browser has painted that.
"""

from collections.abc import Callable

import streamlit as st

from arm_dash.dashboard.browser import report_paint
from arm_dash.dashboard.internals import is_fragment_run
from arm_dash.dashboard.session import session
from arm_dash.dashboard.view import View

_KEY = "head start"


def with_head_start(view: View, show: Callable[[View], None]) -> bool:
    """`show(view)` now, and again by itself after each move of a slider.

    Returns whether to go on with the page. For a file that has just been read, this run ends here.
    """

    @st.fragment(key=_KEY)
    def fragment() -> None:
        state = session().head_start
        is_wanted, state.is_wanted = state.is_wanted, False
        if not is_fragment_run():
            state.exists, state.is_alone = True, is_wanted
            show(view)
        elif is_wanted and len((moved := session().refresh()).rows):
            show(moved)
        else:  # after the paint or a click inside it, or for an empty result
            st.rerun()
        if is_wanted:
            report_paint()

    fragment()
    return not session().head_start.is_alone


def slide(**thresholds: float | None) -> None:
    """A slider's callback."""
    current = session()
    current.change(**thresholds)
    view, state = current.work.view, current.head_start
    is_ready = state.exists and state.has_ended and not current.notice
    if is_ready and view and view.table.covers(view.fitted.changed(**thresholds)):
        state.is_wanted = True
        st.rerun(_KEY)
