"""What the page says about itself: its heading, the filters in force, and anything that failed."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from arm_dash.dashboard.reading_form import show_reading_form
from arm_dash.dashboard.session import Loading, session
from arm_dash.dashboard.text import as_label, say
from arm_dash.dashboard.uploads import SHOP, Request
from arm_dash.dashboard.view import View
from arm_dash.dashboard.widgets import quiet_button, side_by_side
from arm_dash.errors import InputError, QuestionError, TooManyRulesError
from arm_dash.settings import COLUMNS, THRESHOLDS, Settings, describe_settings
from arm_dash.wording import counted, listed

_IN_PLAIN_SIGHT = {*THRESHOLDS, *Settings.declared(COLUMNS)}


def show_heading(text: str | None, view: View) -> Any:
    """A page's heading and the context under it. Without a `text`, returns the place for one."""
    filters = {
        name: value
        for name, value in view.settings.differences().items()
        if name not in _IN_PLAIN_SIGHT
    }
    with st.container(gap="xxsmall", key="heading"):
        with (place := st.container()):
            if text:
                say(text, "heading")
        with side_by_side(gap="xsmall"):
            if example := view.request.example:
                kind = "Synthetic example" if example == SHOP else "Textbook example"
                st.badge(kind, color="orange", help="Upload your own export in the sidebar.")
            say(f"{listed(view.reading.files, most=3)}: {_extent(view)}", "muted")
            if example and session().own.view:
                st.button("Back to your own data", on_click=session().leave_example, size="small")
        if filters:
            with side_by_side(gap="xsmall"):
                st.badge("Filtered", icon=":material/filter_alt:")
                say(describe_settings(filters), "muted")
                _changing_button(
                    "Clear filters", {name: vars(Settings())[name] for name in filters}
                )
        misfits = [misfit for misfit in view.fit.misfits if misfit.parts.keys() & {*view.used}]
        if misfits:
            with side_by_side(gap="xsmall"):
                st.badge("Not applied", icon=":material/filter_alt_off:", color="orange")
                texts = (f"{describe_settings(each.parts)}. {each.reason}" for each in misfits)
                say(" ".join(texts), "muted")
                names = {name for misfit in misfits for name in misfit.parts}
                _changing_button("Forget", {name: view.fit.changes[name] for name in names})
    return place


def _changing_button(label: str, changes: dict[str, Any]) -> None:
    quiet_button(label, partial(session().change, **changes))


def _extent(view: View) -> str:
    """The baskets that the page is about."""
    in_view, total = view.table.baskets, len(view.baskets)
    if len(in_view) == total or not {"where", "date_from"} & {*view.used}:
        return view.reading.one_line
    summary = view.table.kept("summary", in_view.summary)
    days = summary["first_date"] and f" · {summary['first_date']} to {summary['last_date']}"
    return f"{len(in_view):,} of its {counted(total, 'basket')}{days or ''}"


def show_notice() -> None:
    """The browser scrolls to each new notice."""
    current = session()
    place = st.empty()  # always there, so that the page below keeps its place and is not redrawn
    if not (notice := current.notice):
        return
    with place.container(border=True):
        files = [file.name for file in notice.loading.request.files] if notice.loading else []
        state = (
            "needs an answer" if isinstance(notice.error, QuestionError) else "could not be read"
        )
        lead = f"{listed(files, most=3)} {state}. " if files else ""
        say(lead + notice.text, "notice problem" if notice.error else "notice")
        if notice.loading and notice.error:
            _second_try(notice.loading, notice.error, notice.number)
        with side_by_side():
            if notice.settings and isinstance(notice.error, TooManyRulesError):
                for remedy in notice.error.remedies:
                    use = partial(current.change, **vars(notice.settings.changed(**remedy)))
                    st.button(describe_settings(remedy), on_click=use)
            st.button("Dismiss", on_click=partial(setattr, current, "notice", None))
            if notice.error:
                st.caption("The page below shows the last data and settings that worked.")


def _second_try(loading: Loading, error: InputError, asked: int) -> None:
    def retry(request: Request) -> None:
        session().loading, session().notice = Loading(request, loading.work), None

    request = loading.request
    if isinstance(error, QuestionError):
        with st.container(horizontal=True):
            for number, (answer, outcome) in enumerate(error.outcomes.items()):
                st.button(
                    f"**{as_label(error.labels[answer])}**: {as_label(outcome)}",
                    key=f"answer-{asked}-{number}",  # a second click answers no other question
                    on_click=retry,
                    args=[
                        replace(request, options=request.options.changed(**{error.option: answer}))
                    ],
                    wrap=True,
                )
    with st.expander("Say how to read this file", type="compact"):
        show_reading_form("refused", request, retry, columns=error.columns)
