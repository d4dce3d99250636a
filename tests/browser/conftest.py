import pytest

from tests.browser.driver import Visitor, chromium, dashboard


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """`arm-dash serve`, started away from the project, as it is once installed."""
    with dashboard(cwd=tmp_path_factory.mktemp("elsewhere")) as server:
        yield server


@pytest.fixture
def visitor(browser, server):
    """A new visitor. Whatever they do, there is no crash and no request to another host."""
    visitor = Visitor(browser).open(server.url)
    yield visitor
    errors = visitor.errors()
    visitor.leave()
    assert errors == 0
    assert visitor.hosts == {server.url.removeprefix("http://")}
