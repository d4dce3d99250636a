"""The dashboard, which also writes how much it holds of an upload, for test_server.py."""

import weakref
from pathlib import Path

import streamlit as st
from streamlit import runtime

from arm_dash.dashboard import internals
from arm_dash.dashboard.app import show_dashboard

RECORD = Path("held.txt")


def sweep_and_count(server, known, sweep=internals._sweep):
    files = runtime.get_instance().media_file_mgr._storage._files_by_id.values()
    held = sum(b"Secret tea" in file.content for file in list(files))
    held += sum(thing() is not None for thing in list(internals._sweep.watched))
    is_first = not RECORD.read_text()
    RECORD.write_text(str(held))
    sweep(server, known | {"not a session": None} if is_first else known)  # the first one fails


def watch():
    """By weak references, since listing every object would disturb the server's threads."""
    if "session" in st.session_state and (view := st.session_state["session"].own.view):
        things = (*view.request.files, view.baskets, view.table)
        internals._sweep.watched += map(weakref.ref, things)


if __name__ == "__main__":
    if not RECORD.exists():
        RECORD.touch()
        sweep_and_count.watched = []
        internals._sweep = sweep_and_count
    show_dashboard()
    watch()
