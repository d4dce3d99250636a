"""Start the dashboard's server, with the settings of streamlit.toml."""

import ctypes
import errno
import gc
import ipaddress
import os
import platform
import socket
import sys
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

import streamlit as st

from arm_dash.dashboard.app import show_dashboard, start_compiling
from arm_dash.dashboard.internals import ignore_user_configuration, keep_house
from arm_dash.dashboard.session import Loading, Session
from arm_dash.dashboard.uploads import Request
from arm_dash.errors import InputError
from arm_dash.export.settings_file import SavedWork

_USUAL_PORTS = range(8501, 8601)
_M_ARENA_MAX = -8  # from malloc.h


def serve(
    files: Sequence[Path] = (),
    work: SavedWork | None = None,
    product_tables: Sequence[Path] = (),
    port: int | None = None,
    browser: bool = True,
    host: str = "127.0.0.1",
) -> int:
    """Serve until interrupted. `files` are read once, and every visitor starts with them."""
    port = free_port(host, _USUAL_PORTS if port is None else [port])
    if platform.libc_ver()[0] == "glibc":
        # It would give each thread a heap that never shrinks, and each run is a new thread.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    gc.freeze()  # or a full collection walks every imported library, and stalls somebody's click
    start_compiling()
    opening = Session()
    if work and work != SavedWork():
        opening.restore(work)
    if files:
        request = Request(tuple(files), (work or SavedWork()).reading, tuple(product_tables))
        opening.loading = Loading(request, opening.own, request.read())

    @asynccontextmanager
    async def announce(_: object) -> AsyncIterator[None]:
        keep_house()
        url = _url(host, port)
        print(f"arm-dash is at {url} (Ctrl-C stops it)", file=sys.stderr, flush=True)
        if not _is_local(host):
            print("It has no login: whoever can reach that port can use it.", file=sys.stderr)
        if browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        yield

    ignore_user_configuration()
    app = st.App(partial(show_dashboard, opening), lifespan=announce)
    with suppress(KeyboardInterrupt):
        app.run(config=streamlit_settings(host, port))
    return 0


def streamlit_settings(host: str, port: int) -> dict[str, Any]:
    """The settings of streamlit.toml for this address, as flags."""
    text = package_files(__package__).joinpath("streamlit.toml").read_text(encoding="utf-8")
    settings = dict(_flattened(tomllib.loads(text)))
    # Other machines may know this one by any name. A local server answers to its own names only.
    names = [*settings["server.allowedHosts"], host] if _is_local(host) else ["*"]
    return settings | {
        "server.address": host,
        "server.port": port,
        "server.allowedHosts": names,
        "logger.hideWelcomeMessage": True,
        "logger.level": "warning",
    }


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _url(host: str, port: int) -> str:
    name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    return f"http://{name}:{port}"


def free_port(host: str, ports: Sequence[int]) -> int:
    """The first of these ports that nothing listens on."""
    if not host.strip():  # an empty address means every interface
        raise InputError("The host is empty. Leave it out to serve this machine only.")
    for port in ports:
        if not 0 <= port <= 65535:
            raise InputError(f"There is no port {port}. Choose one from 1024 to 65535.")
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            # On Windows this option would let two servers share a port.
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
            try:
                trial.bind((host, port))
            except OSError as error:
                if error.errno in (errno.EADDRINUSE, errno.EACCES):
                    continue
                raise InputError(f'"{host}" is not an address of this machine.') from None
            return int(trial.getsockname()[1])
    raise InputError(f"Port {port} is in use or not allowed. Choose another with --port.")
