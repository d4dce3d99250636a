"""The top of every page: a heading, the file, and any filter that the sidebar hides."""

from functools import partial

import streamlit as st

from arm_dash.analysis.sentences import listed
from arm_dash.dashboard.examples import SHOP
from arm_dash.dashboard.literal import say
from arm_dash.dashboard.view import View
from arm_dash.dashboard.wording import describe_setting
from arm_dash.dashboard.workspace import workspace
from arm_dash.settings import Settings

__all__ = ["show_heading"]

_IN_PLAIN_SIGHT = {"min_support", "min_count", "min_confidence", "min_lift", "sort_by", "measures"}


def show_heading(text: str, view: View) -> None:
    """A page's heading, which is its answer where it has one, and the context under it."""
    filters = {
        name: value
        for name, value in view.settings.differences().items()
        if name not in _IN_PLAIN_SIGHT
    }
    with st.container(gap="xxsmall"):
        say(text, "heading")
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            if example := view.request.example:
                kind = "Synthetic example" if example == SHOP else "Textbook example"
                st.badge(kind, color="orange", help="Upload your own export in the sidebar.")
            say(f"{listed(view.reading.files, most=3)}: {view.reading.one_line}", "muted")
        if filters:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.badge("Filtered", icon=":material/filter_alt:")
                say(" · ".join(describe_setting(*each) for each in filters.items()), "muted")
                defaults = {name: getattr(Settings(), name) for name in filters}
                clear = partial(workspace().change, **defaults)
                st.button("Clear filters", on_click=clear, type="tertiary", size="small")
