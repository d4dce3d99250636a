"""The dashboard, which also writes how much it holds of the file secret.csv, for test_server.py."""

import gc
import threading
import time
from pathlib import Path

from streamlit import runtime

from arm_dash.baskets import Baskets
from arm_dash.dashboard import internals
from arm_dash.dashboard.app import show_dashboard
from arm_dash.dashboard.sources import Upload


def held():
    things = gc.get_objects()
    uploads = sum(type(one) is Upload and one.name == "secret.csv" for one in things)
    baskets = sum(
        type(one) is Baskets and "Secret tea" in vars(one).get("items", ()) for one in things
    )
    downloads = runtime.get_instance().media_file_mgr._storage._files_by_id
    return uploads + baskets + sum(b"Secret tea" in file.content for file in [*downloads.values()])


def watch():
    while True:
        Path("held.txt").write_text(str(held()))
        time.sleep(0.5)


def fail_once(server, known, sweep=internals._sweep):
    """The next sweep trips over a session that is not one."""
    internals._sweep = sweep
    sweep(server, known | {"broken": None})


if __name__ == "__main__":
    if not any(thread.name == "watch" for thread in threading.enumerate()):
        internals._sweep = fail_once
        threading.Thread(target=watch, name="watch", daemon=True).start()
    show_dashboard()
