"""The dashboard, which also writes how much it holds of the file secret.csv, for test_server.py."""

import gc
from pathlib import Path

from streamlit import runtime

from arm_dash.baskets import Baskets
from arm_dash.dashboard import internals
from arm_dash.dashboard.app import show_dashboard
from arm_dash.dashboard.sources import Upload

RECORD = Path("held.txt")


def held():
    things = gc.get_objects()
    uploads = sum(type(one) is Upload and one.name == "secret.csv" for one in things)
    baskets = sum(
        type(one) is Baskets and "Secret tea" in vars(one).get("items", ()) for one in things
    )
    downloads = runtime.get_instance().media_file_mgr._storage._files_by_id
    return uploads + baskets + sum(b"Secret tea" in file.content for file in [*downloads.values()])


def sweep_and_count(server, known, sweep=internals._sweep):
    """Counting from another thread would hold every object while the sweep collects garbage."""
    is_first = not RECORD.read_text()
    RECORD.write_text(str(held()))
    sweep(server, known | {"not a session": None} if is_first else known)  # the first one fails


if __name__ == "__main__":
    if not RECORD.exists():
        RECORD.touch()
        internals._sweep = sweep_and_count
    show_dashboard()
