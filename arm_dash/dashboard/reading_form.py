"""A control for every decision about a file, generated from the reader's own table of them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from arm_dash.dashboard.internals import sent
from arm_dash.dashboard.session import Notice, session
from arm_dash.dashboard.uploads import Request
from arm_dash.dashboard.widgets import start_with, with_chosen
from arm_dash.errors import InputError
from arm_dash.reading.account import Reading
from arm_dash.reading.options import (
    CLEANING_STEPS,
    FORMAT_OPTIONS,
    NO_COLUMN,
    OPTIONS,
    ROLES,
    ReadOptions,
)

_SPELT_OUT = {"\t": "tab", " ": "space"}


def show_reading_form(
    key: str,
    request: Request,
    submit: Callable[[Request], None],
    reading: Reading | None = None,
    columns: tuple[str, ...] = (),
) -> None:
    """Controls that show what was decided. Only those that are changed become options.

    Without a `reading`, the file was refused and nothing is decided. If its `columns` are not
    known either, their names are typed.
    """
    columns = reading.columns if reading else columns
    decided = reading.decided if reading else request.options
    key = f"{key}-{id(reading or request)}"  # new controls for each reading
    shown = {name: _shown(name, getattr(decided, name)) for name in OPTIONS}
    shown |= {name: list(getattr(request.options, name)) for name in ("charges", "not_charges")}

    def read_again() -> None:
        given = {name: sent(f"{key}-{name}") for name in OPTIONS if name != "skip_cleaning"}
        given["skip_cleaning"] = [step for step in CLEANING_STEPS if not sent(f"{key}-{step}-on")]
        changes = {
            name: _meant(name, value) for name, value in given.items() if value != shown[name]
        }
        try:
            submit(replace(request, options=request.options.changed(**changes)))
        except InputError as error:
            error.columns, current = columns, session()
            refused = current.notice.loading if current.notice else None
            current.notice = Notice(str(error), error, refused)

    with st.form(key, border=False):
        roles, layout, cleaning = st.tabs(["Columns", "Format", "Cleaning"])
        for tab, names in ((roles, ROLES), (layout, FORMAT_OPTIONS)):
            with tab, st.grid(4):
                for name in names:
                    _control(name, f"{key}-{name}", shown[name], reading, columns)
        with cleaning, st.grid(2):
            for step, label in CLEANING_STEPS.items():
                st.checkbox(label, decided.cleans(step), key=f"{key}-{step}-on")
            for name in ("charges", "not_charges"):
                _control(name, f"{key}-{name}", shown[name], reading, columns)
        with st.container(horizontal=True):
            st.form_submit_button("Read again", on_click=read_again, type="primary")
            st.form_submit_button(
                "Undo my changes",
                on_click=lambda: submit(replace(request, options=ReadOptions())),
                disabled=request.options == ReadOptions(),
            )


def _shown(name: str, value: Any) -> Any:
    """An option as its control holds it."""
    kind = OPTIONS[name].kind
    if kind in ("columns", "texts", "choices"):
        return list(value or ())
    if kind == "text":
        return _SPELT_OUT.get(value, value or "")
    return None if value == NO_COLUMN else value


def _meant(name: str, value: Any) -> Any:
    """An emptied column control means "no such column"; any other leaves it to the reader."""
    if OPTIONS[name].kind == "column":
        return value or NO_COLUMN
    return None if value == "" else value


def _control(
    name: str, key: str, value: Any, reading: Reading | None, columns: tuple[str, ...]
) -> None:
    option = OPTIONS[name]
    label, common = option.label, dict[str, Any](key=key, help=option.help)
    no_column = "None" if reading else "Automatic" if columns else "Type a name"
    start_with(key, value)  # a widget with a default could not be emptied
    if option.kind in ("columns", "texts"):
        choices = columns if option.kind == "columns" else reading.baskets.items if reading else ()
        st.multiselect(
            label,
            with_chosen(choices, *value),
            placeholder=no_column if choices else "Type a name",
            accept_new_options=not choices,
            select_all=False,
            **common,
        )
    elif option.kind == "whole":
        st.number_input(label, min_value=0, value=None, placeholder="Automatic", **common)
    elif option.kind == "text" and not (name == "sheet" and reading and reading.sheets):
        st.text_input(label, placeholder="Automatic", **common)
    else:
        sheets = reading.sheets if reading else ()
        labels: dict[Any, str] = {
            "column": {column: column for column in (*columns, value) if column},
            "choice": dict(option.choices),
            "switch": {True: "Names the columns", False: "Is data"},
            "text": {sheet: sheet for sheet in sheets},
        }[option.kind]
        is_column = option.kind == "column"
        st.selectbox(
            label,
            list(labels),
            index=None,
            format_func=lambda choice: labels.get(choice, choice),
            placeholder=no_column if is_column else "Automatic",
            accept_new_options=is_column and not columns,
            **common,
        )
