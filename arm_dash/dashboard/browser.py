"""What Streamlit's widgets cannot do, done with browser.js: reloads, downloads and chart clicks."""

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.resources import files
from typing import Any
from urllib.parse import quote, unquote
from weakref import WeakValueDictionary

import streamlit as st

from arm_dash.charts.scatter import Box
from arm_dash.dashboard.internals import connection_id, drop_if_disconnected, publish, sent
from arm_dash.dashboard.session import Notice, Session, session
from arm_dash.errors import InputError
from arm_dash.export.settings_file import Pin, dump_work, load_work, pin_entry, read_pin

_SCRIPT = files(__package__).joinpath("browser.js").read_text(encoding="utf-8")
_FREED = (
    "The server no longer has your data, as it was restarted or this tab was away for too long. "
    "Drop the file in again: your settings, pins and notes are waiting for it."
)

# By token. A token is a secret that only its browser holds, in storage and never in an address.
_sessions: WeakValueDictionary[str, Session] = WeakValueDictionary()


def has_session(first_session: Callable[[], Session]) -> bool:
    """Give this connection a session: a copy of the browser's last one, if there is one.

    Until the browser has said which that is, this only asks.
    """
    if "session" in st.session_state:
        return True
    token = _token()
    hello = st.session_state.get("browser", {}).get("hello", {}).get("value", {})
    if hello.get("to") != token:
        _mount({"token": token, "asking": True})
        return False
    own_token = str(hello.get("token") or "")
    if earlier := _sessions.get(own_token or str(hello.get("lastTab"))):
        current = earlier.copy()
        if own_token and drop_if_disconnected(own_token.partition(":")[0]):
            _sessions[own_token] = current  # in case it reloads again before it has the new token
    else:
        current = first_session()
        _recover(current, hello.get("saved"))
    st.session_state["session"] = _sessions[token] = current
    return True


def _token() -> str:
    return str(st.session_state.setdefault("token", f"{connection_id()}:{secrets.token_hex()}"))


def _recover(current: Session, saved: str | None) -> None:
    """Take up the settings file that the tab itself keeps."""
    with suppress(InputError):
        work = load_work(str(saved).encode())
        if current.loading:  # files and settings from the command line
            current.own.take_pins(work.pins)
        else:
            current.restore(work)
            current.notice = Notice(_FREED)


def update_browser() -> None:
    """Hand the browser its token, a copy of the settings and pins, and any files to save."""
    current = session()
    data: dict[str, Any] = {"token": _token(), "notice": current.notice and current.notice.number}
    if current.own.view or current.own.next_options:
        with suppress(InputError):  # too large, which the Shortlist page says on saving
            data["saved"] = dump_work(current.own.saved()).decode()
    data["files"] = [
        {"url": publish(content, secret), "name": name, "secret": secret}
        for secret, (name, content) in current.parcels.items()
    ]
    _mount(data)


def report_paint() -> None:
    """Have the browser ask for another run, once it has painted what came before."""
    with st.container(key="painting"):
        _component()(
            key="paint", data={"painting": secrets.token_hex()}, on_painted_change=lambda: None
        )


def as_mark(meant: Pin | str) -> str:
    """A rule or a product as a chart's mark carries it, so that a click can never mean another."""
    entry = meant if isinstance(meant, str) else pin_entry(meant)
    return quote(json.dumps(entry))  # Streamlit rewrites text such as #000001


def _open(mark: str) -> None:
    if isinstance(entry := json.loads(unquote(mark)), str):
        session().show_product(entry)
    else:
        session().show_rule(read_pin(entry))


def _draw_box(sides: list[list[float]]) -> None:
    session().work.choices["box"] = Box(*((start, end) for start, end in sides))


def _forget_parcels(fetched: list[str]) -> None:
    for secret in fetched:
        session().parcels.pop(secret, None)


def _hear(name: str, listen: Callable[[Any], object]) -> None:
    """After a change of page, Streamlit reports the last message of each kind once more."""
    message, heard = sent("browser")[name], session().heard
    if heard.get(name) != message["at"]:
        heard[name] = message["at"]
        listen(message["value"])


def _mount(data: dict[str, Any]) -> None:
    callbacks: dict[str, Any] = {"on_hello_change": lambda: None}
    if not data.get("asking"):
        for name, listen in (("rule", _open), ("box", _draw_box), ("fetched", _forget_parcels)):
            callbacks[f"on_{name}_change"] = partial(_hear, name, listen)
    _component()(key="browser", data=data, **callbacks)


def _component() -> Any:
    return st.components.v2.component("arm_dash", js=_SCRIPT)
