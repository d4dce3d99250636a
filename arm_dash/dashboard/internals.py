"""Every use of Streamlit's internals. Check these first when moving to a newer Streamlit."""

import gc
import os
from functools import cache
from typing import Any

import pyarrow as pa
from streamlit import config, net_util, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState

_MOST_SECONDS_BETWEEN_SWEEPS = 15


def ignore_user_configuration() -> None:
    """What the user has set for their other Streamlit apps must not reach this one."""
    config.get_config_files = lambda file_name: []
    for name in [name for name in os.environ if name.startswith("STREAMLIT_")]:
        del os.environ[name]


def sent(key: str) -> Any:
    """`st.session_state[key]`, for callbacks.

    The public way stops a run that a newer click has replaced. In a callback that would lose
    what was typed, since Streamlit reports each change only once.
    """
    return _context().session_state._state[key]


def is_on_screen(key: str) -> bool:
    """Whether the browser had drawn this widget when it last asked for a run."""
    state = _context().session_state._state
    return state._key_id_mapper.get_id_from_key(key) in state._new_widget_state.states


def is_fragment_run() -> bool:
    """Whether only a part of the page is being run."""
    return bool(_context().fragment_ids_this_run)


def connection_id() -> str:
    return str(_context().session_id)


def forget_upload(file_id: str) -> None:
    """Streamlit would keep its own copy until the visitor leaves."""
    _context().uploaded_file_mgr.remove_file(connection_id(), file_id)


def forget_replaced_widgets() -> None:
    """Streamlit keeps every widget's callback for good, and with it the data that it refers to."""
    widgets = _context().session_state._state._new_widget_state
    in_use = {*_context().shared.widget_ids_this_run.snapshot(), *widgets.states}
    for widget in widgets.widget_metadata.keys() - in_use:
        del widgets.widget_metadata[widget]


def publish(content: bytes, secret: str) -> str:
    """An address for a file, which lasts for this run.

    Streamlit knows a large file by a few samples of it, so `secret` must tell files apart.
    """
    files = runtime.get_instance().media_file_mgr
    return files.add(content, "application/octet-stream", secret, secret)


def drop_if_disconnected(connection: str) -> bool:
    """Let the next sweep free a session that a reload has replaced. Says whether it will."""
    server = runtime.get_instance()
    if server.is_active_session(connection):
        return False
    server._get_async_objs().eventloop.call_soon_threadsafe(server.close_session, connection)
    return True


@cache
def keep_house() -> None:
    """From now on, stay offline and free the data of visitors who have left."""
    # Streamlit would ask an outside service for this address when another site tries to connect.
    net_util.get_external_ip = cache(lambda: None)
    server = runtime.get_instance()
    if type(server) is runtime.Runtime:  # and not a test's stand-in
        server._get_async_objs().eventloop.call_soon_threadsafe(_sweep, server, {})


def _sweep(server: Any, known: dict[str, Any]) -> None:
    """Empty the sessions that have expired, since Streamlit only stops listing them.

    It runs on the server's event loop, as all that touches the list of sessions must. The next
    sweep is booked first, so that a failure in this one is logged and is not the end.
    """
    lifetime = config.get_option("server.disconnectedSessionTTL")
    pause = min(_MOST_SECONDS_BETWEEN_SWEEPS, max(lifetime, 1) / 2)
    server._get_async_objs().eventloop.call_later(pause, _sweep, server, known)
    listed = {info.session.id: info.session for info in server._session_mgr.list_sessions()}
    known |= listed
    if gone := known.keys() - listed.keys():
        for connection in gone:
            _empty(known.pop(connection))
        gc.collect()
        # Freed memory stays with the allocators, Arrow's and the C library's, until asked for.
        pa.default_memory_pool().release_unused()
        pa.system_memory_pool().release_unused()


def _empty(session: Any) -> None:
    session.shutdown()
    session._session_state = SessionState()  # `clear` would keep the callbacks
    session._fragment_storage.clear()
    session._client_state.Clear()


def _context() -> Any:
    return get_script_run_ctx()
