"""However it is started, the server is themed, open to this machine only, and forgets."""

import time

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE, ROOT, Visitor, dashboard, free_port, running

PRIMARY = "rgb(47, 98, 196)"


def private_and_themed(browser, server):
    connections = psutil.Process(server.pid).net_connections()
    assert {each.laddr.ip for each in connections if each.status == "LISTEN"} == {"127.0.0.1"}
    visitor = Visitor(browser).open(server.url)
    expect(visitor.page.get_by_role("button", name="Download CSV")).to_have_css(
        "background-color", PRIMARY
    )
    assert any("xsrf" in cookie["name"] for cookie in visitor.page.context.cookies())
    assert visitor.hosts == {server.url.removeprefix("http://")}
    return visitor


@pytest.fixture
def home(tmp_path):
    """The environment of a user who has set Streamlit up for other apps."""
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text(
        '[server]\nbaseUrlPath = "other"\nenableXsrfProtection = false\naddress = "127.0.0.1"\n'
        '[theme.light]\nprimaryColor = "#ff0000"\n'
    )
    return {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}


def test_the_command_opens_its_path_and_ignores_the_users_configuration(browser, home, tmp_path):
    more = {"STREAMLIT_SERVER_SSL_CERT_FILE": "absent.pem", "STREAMLIT_SERVER_BASE_URL_PATH": "x"}
    arguments = (ROOT / "data" / "five_invoices.csv", "--min-lift", 1.25)
    with dashboard(*arguments, cwd=tmp_path, env=home | more) as server:
        visitor = private_and_themed(browser, server)
        expect(visitor.main).to_contain_text("five_invoices.csv")
        expect(visitor.main).not_to_contain_text(str(ROOT))
        expect(visitor.page.get_by_label("Exact lift")).to_have_value("1.25")
        visitor.leave()


def test_streamlit_run_from_another_folder(browser, home, tmp_path):
    # Checked first, so that a missing setting can never open the port to other machines.
    assert 'address = "127.0.0.1"' in (ROOT / ".streamlit" / "config.toml").read_text()
    port = free_port()
    command = ["-m", "streamlit", "run", ROOT / "app.py", "--server.port", port]
    with running(command, port, cwd=tmp_path, env=home) as server:
        visitor = private_and_themed(browser, server)
        expect(visitor.main).to_contain_text("Synthetic example")
        visitor.leave()


def test_a_departed_visitors_data_is_freed_even_after_a_sweep_has_failed(browser, tmp_path):
    def wait_until_held(is_held):
        deadline = time.monotonic() + PATIENCE
        while (text := (tmp_path / "held.txt").read_text()) == "" or (text != "0") != is_held:
            assert time.monotonic() < deadline, f"{text} things are held"
            time.sleep(0.1)

    (tmp_path / "secret.csv").write_text("Order,Item\n1,Secret tea\n1,jam\n2,Secret tea\n2,jam\n")
    port = free_port()
    command = ["-m", "streamlit", "run", ROOT / "tests/browser/freed.py", "--server.port", port]
    command += ["--server.address", "127.0.0.1", "--server.disconnectedSessionTTL", 6]
    (tmp_path / ".streamlit").symlink_to(ROOT / ".streamlit")
    with running(command, port, cwd=tmp_path) as server:
        visitor = Visitor(browser).open(server.url)
        visitor.upload(tmp_path / "secret.csv")
        visitor.reload()
        assert b"Secret tea" in visitor.download("Download CSV")
        visitor.click(visitor.button("Details").first)
        wait_until_held(True)
        visitor.leave()
        wait_until_held(False)
