"""Say why something could not be done, and offer the ways on."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from arm_dash.analysis.sentences import listed
from arm_dash.dashboard.literal import say
from arm_dash.dashboard.reading_form import show_reading_form
from arm_dash.dashboard.sources import Request
from arm_dash.dashboard.wording import describe_changes
from arm_dash.dashboard.workspace import Loading, workspace
from arm_dash.errors import TooManyRulesError
from arm_dash.reading.options import OPTIONS, QuestionError
from arm_dash.settings import Settings

__all__ = ["show_setback"]


def show_setback() -> None:
    work = workspace()
    place = st.empty()  # always there, so that the page below keeps its place and is not redrawn
    if not (setback := work.setback):
        return
    with place.container(border=True):
        files = setback.loading.request.files if setback.loading else ()
        lead = (
            f"{listed([file.name for file in files], most=3)} could not be read. " if files else ""
        )
        say(f"{lead}{setback.error}", "notice problem")
        if setback.loading:
            _second_try(setback.loading, setback.error)
        with st.container(horizontal=True, vertical_alignment="center"):
            if setback.settings and isinstance(setback.error, TooManyRulesError):
                for remedy in setback.error.remedies:
                    use = partial(_use, setback.settings, remedy)
                    st.button(describe_changes(remedy), on_click=use)
            st.button("Dismiss", on_click=partial(setattr, work, "setback", None))
            st.caption("The page below shows the last data and settings that worked.")


def _second_try(loading: Loading, error: Exception) -> None:
    def retry(request: Request) -> None:
        workspace().loading = Loading(request, loading.settings)

    def answer(option: str) -> None:
        options = loading.request.options.changed(**{option: st.session_state["answer"]})
        retry(replace(loading.request, options=options))

    if isinstance(error, QuestionError):
        option = OPTIONS[error.option]
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.selectbox(
                option.label,
                error.choices,
                format_func=lambda choice: (option.choices or {}).get(choice, choice),
                key="answer",
                width=360,
            )
            st.button("Read it this way", on_click=answer, args=[error.option], type="primary")
    with st.expander("Say how to read this file", type="compact"):
        show_reading_form("refused", loading.request, None, retry)


def _use(settings: Settings, remedy: dict[str, Any]) -> None:
    workspace().settings = settings
    workspace().change(**remedy)
