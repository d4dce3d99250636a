"""Download buttons, and the command that gives the same file.

A click starts an ordinary run, which brings with it whatever was just typed. The file is built
from what that run has drawn, so it cannot differ from the screen.
"""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import pandas as pd
import streamlit as st

from arm_dash.dashboard.session import Notice, session
from arm_dash.dashboard.text import say
from arm_dash.dashboard.view import View
from arm_dash.dashboard.widgets import side_by_side
from arm_dash.errors import InputError
from arm_dash.export.command_line import command_for
from arm_dash.export.text_formats import to_csv

_on_offer: ContextVar[dict[str, Callable[[], bytes]]] = ContextVar("downloads")


@contextmanager
def offering_downloads() -> Iterator[None]:
    """After the block has drawn its buttons, build the files of those that were clicked."""
    offers: dict[str, Callable[[], bytes]] = {}
    _on_offer.set(offers)
    yield
    current = session()
    if current.is_refusing:
        current.wanted_files = []
    while current.wanted_files:
        name = current.wanted_files[0]
        try:
            if name not in offers:
                raise InputError("The page had changed before it was ready. Ask for it again.")
            current.parcels[secrets.token_hex()] = (name, offers[name]())
        except InputError as error:
            current.notice = Notice(f"{name} was not downloaded. {error}")
            current.wanted_files.remove(name)
            st.rerun()
        current.wanted_files = [other for other in current.wanted_files if other != name]


def download_button(label: str, file_name: str, build: Callable[[], bytes], **looks: Any) -> None:
    _on_offer.get({})[file_name] = build
    current = session()
    if current.is_refusing:  # or the old file's rules would be taken for the new one's
        looks |= {"disabled": True, "help": "First answer or dismiss the notice above."}
    st.button(
        label,
        key=file_name,
        on_click=lambda: current.wanted_files.append(file_name),
        icon=":material/download:",
        **looks,
    )


def csv_button(
    file_name: str, frame: Callable[[], pd.DataFrame], label: str = "Download CSV", **looks: Any
) -> None:
    download_button(label, file_name, lambda: to_csv(frame()), **looks)


@contextmanager
def downloadable(
    view: View, question: str, title: str, file_name: str, frame: pd.DataFrame, /, **arguments: Any
) -> Iterator[None]:
    """Around a table: its title and download above it, and the command for that file below."""
    with side_by_side():
        st.subheader(title, anchor=False)
        csv_button(file_name, lambda: frame)
    yield
    show_command(view, question, file_name, **arguments)


def show_command(
    view: View, subcommand: str, file_name: str, note: str = "", /, **options: Any
) -> None:
    """The command that writes `file_name` as this page does."""
    command = command_for(
        [file.name for file in view.request.files],
        view.request.options,
        view.settings,
        product_tables=[file.name for file in view.request.product_tables],
        subcommand=subcommand,
        options={**options, "output": file_name},
    )
    with st.expander("The same from the command line", type="compact"):
        st.caption(f"Run this in the folder that holds the data{note}. A click selects all of it.")
        say(command, "code command")
