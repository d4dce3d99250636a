"""What the server does by itself: compile early, stay offline, and free departed visitors' data."""

import gc
import threading
import time
from functools import cache
from typing import Any

import pyarrow as pa
from streamlit import net_util, runtime
from streamlit.runtime.state import SessionState

from arm_dash.analysis.warm_up import warm_up
from arm_dash.charts.graph_layout import warm_up_layout
from arm_dash.dashboard.examples import SHOP, example

__all__ = ["start_housekeeping"]

_SECONDS_BETWEEN_SWEEPS = 15


@cache
def start_housekeeping() -> threading.Thread:
    """Start it, once. Returns the thread that is compiling."""
    # Streamlit would ask an outside service for this address when another site tries to connect.
    net_util.get_external_ip = cache(lambda: None)
    threading.Thread(target=_sweep, name="sweep", daemon=True).start()
    compiling = threading.Thread(target=_compile, name="warm-up", daemon=True)
    compiling.start()
    return compiling


def _compile() -> None:
    example(SHOP).read()
    warm_up()
    warm_up_layout()


def _sweep() -> None:
    """Streamlit drops an expired session only when the next visitor leaves, which may be never."""
    while True:
        time.sleep(_SECONDS_BETWEEN_SWEEPS)
        server = runtime.get_instance() if runtime.exists() else None
        if type(server) is not runtime.Runtime:  # not started yet, or a test's stand-in
            continue
        sessions: Any = server._session_mgr
        if _end(sessions._session_storage._cache.expire()):
            gc.collect()
            pa.default_memory_pool().release_unused()


def _end(expired: list[tuple[str, Any]]) -> bool:
    """Empty each session, since Streamlit's own loop keeps hold of the last one that it served."""
    for _, stored in expired:
        stored.session.shutdown()
        stored.session._session_state = SessionState()  # `clear` would keep the callbacks
        stored.session._fragment_storage.clear()
    return bool(expired)
