"""However it is started, the dashboard is themed and open to this machine only."""

import psutil
from playwright.sync_api import expect

from tests.browser.driver import ROOT, Visitor, dashboard, free_port, running

PRIMARY = "rgb(47, 98, 196)"


def assert_private_and_themed(browser, server):
    connections = psutil.Process(server.pid).net_connections()
    assert {each.laddr.ip for each in connections if each.status == "LISTEN"} == {"127.0.0.1"}
    visitor = Visitor(browser).open(server.url)
    expect(visitor.main).to_contain_text("Synthetic example")
    expect(visitor.page.get_by_role("button", name="Download CSV")).to_have_css(
        "background-color", PRIMARY
    )
    assert visitor.hosts == {server.url.removeprefix("http://")}
    visitor.leave()


def test_the_command_from_another_folder(browser, server):
    assert_private_and_themed(browser, server)


def test_streamlit_run_from_another_folder(browser, tmp_path):
    # Checked first, so that a missing setting can never open the port to other machines.
    assert 'address = "127.0.0.1"' in (ROOT / ".streamlit" / "config.toml").read_text()
    port = free_port()
    command = ["-m", "streamlit", "run", ROOT / "app.py", "--server.port", port]
    with running(command, port, cwd=tmp_path) as server:
        assert_private_and_themed(browser, server)


def test_serve_opens_a_path_with_its_settings(browser):
    with dashboard(ROOT / "data" / "five_invoices.csv", "--min-lift", 1.25) as server:
        visitor = Visitor(browser).open(server.url)
        expect(visitor.main).to_contain_text("five_invoices.csv")
        expect(visitor.main).not_to_contain_text(str(ROOT))
        expect(visitor.page.get_by_label("Exact lift")).to_have_value("1.25")
        visitor.leave()
