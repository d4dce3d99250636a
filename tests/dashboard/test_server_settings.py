"""The server's settings and its port. Nothing here starts one."""

import re
import socket
from pathlib import Path

import pytest
from streamlit import config

from arm_dash import InputError
from arm_dash.dashboard.server import free_port, serve, streamlit_settings

ROOT = Path(__file__).parents[2]


def test_streamlit_run_has_the_same_settings_as_the_command():
    source = ROOT / "arm_dash" / "dashboard" / "streamlit.toml"
    assert (ROOT / ".streamlit" / "config.toml").read_text() == source.read_text()


def test_only_one_file_reaches_into_streamlit():
    reaching = re.compile(r"from streamlit|import streamlit\.|\bst\.runtime|\bst\._")
    sources = (ROOT / "arm_dash").rglob("*.py")
    assert [path.name for path in sources if reaching.search(path.read_text("utf-8"))] == [
        "internals.py"
    ]


def test_by_default_it_is_private_and_silent():
    settings = streamlit_settings("127.0.0.1", 8501)
    assert settings.keys() <= config.get_config_options().keys()
    assert settings["server.address"] == "127.0.0.1"
    assert set(settings["server.allowedHosts"]) == {"127.0.0.1", "localhost"}
    assert settings["browser.gatherUsageStats"] is False
    assert settings["client.showErrorDetails"] == "none"


def test_a_busy_port_is_passed_over_unless_it_was_asked_for():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert free_port("127.0.0.1", range(port, port + 20)) > port
        with pytest.raises(InputError, match=f"Port {port} is in use"):
            serve(port=port, browser=False)


def test_an_empty_host_does_not_mean_every_interface():
    with pytest.raises(InputError, match="host is empty"):
        serve(host="", browser=False)


def test_a_file_that_cannot_be_read_stops_the_start(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv"):
        serve([tmp_path / "absent.csv"], port=0, browser=False)
