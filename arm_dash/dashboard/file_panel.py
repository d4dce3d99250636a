"""The top of the sidebar: upload, paste, or try an example."""

import streamlit as st

from arm_dash.dashboard.examples import EXAMPLES, example
from arm_dash.dashboard.sources import Request, Upload
from arm_dash.dashboard.uploads import upload_box
from arm_dash.dashboard.workspace import Setback, workspace
from arm_dash.errors import InputError
from arm_dash.export.saved import load_work

__all__ = ["receive_settings", "show_file_panel"]


def show_file_panel() -> None:
    upload_box(
        "Drop your sales export here",
        "sales",
        _receive,
        help="CSV, TSV, Excel, Parquet, gz or zip, just as your till or shop exports it. "
        "Files dropped together are read as one. Drop a saved settings file here too.",
    )
    with st.container(horizontal=True):
        st.menu_button(
            "Try an example",
            list(EXAMPLES),
            key="example",
            on_click=lambda: workspace().open(example(st.session_state["example"])),
            type="tertiary",
            size="small",
        )
        with (
            st.popover("Paste text", type="tertiary", size="small"),
            st.form("paste", border=False),
        ):
            st.text_area(
                "Cells copied from a spreadsheet, or one basket on each line",
                key="pasted",
                placeholder="milk, bread, eggs\nbread, butter",
                height=180,
                width=380,
            )
            st.form_submit_button("Read this text", on_click=_receive_text, type="primary")


def receive_settings(files: tuple[Upload, ...]) -> bool:
    """Take up settings files, and say whether they were sound."""
    try:
        for file in files:
            workspace().restore(load_work(file.content))
    except InputError as error:
        workspace().setback = Setback(error)
        return False
    return True


def _receive(files: tuple[Upload, ...]) -> None:
    settings = tuple(file for file in files if file.name.lower().endswith(".json"))
    sales = tuple(file for file in files if file not in settings)
    if receive_settings(settings) and sales:
        workspace().open(Request(sales))


def _receive_text() -> None:
    workspace().open(Request((Upload("pasted.txt", st.session_state["pasted"].encode()),)))
