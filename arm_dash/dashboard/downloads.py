"""Download buttons, and the command that gives the same file."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from arm_dash.dashboard.view import View
from arm_dash.export.command_line import command_for
from arm_dash.export.csv import to_csv

__all__ = ["csv_button", "download_button", "show_command"]

_TYPES = {
    "csv": "text/csv",
    "html": "text/html",
    "json": "application/json",
    "tsv": "text/tab-separated-values",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def download_button(label: str, file_name: str, build: Callable[[], bytes], **looks: Any) -> None:
    """The file is built only when someone clicks."""
    st.download_button(
        label,
        build,
        file_name,
        _TYPES[file_name.rpartition(".")[2]],
        on_click="ignore",
        icon=":material/download:",
        key=file_name,
        **looks,
    )


def csv_button(
    file_name: str, frame: Callable[[], pd.DataFrame], label: str = "Download CSV", **looks: Any
) -> None:
    download_button(label, file_name, lambda: to_csv(frame()), **looks)


def show_command(view: View, subcommand: str, file_name: str, **options: Any) -> None:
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
        st.caption("Run this in the folder that holds the data. A click selects all of it.")
        st.container(key="command").code(command, language=None, wrap_lines=True)
