import pandas as pd
import pytest

from tests.browser.driver import SHOP, Visitor, chromium, dashboard


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`arm-dash serve`, started away from the project, as it is once installed."""
    with dashboard(cwd=tmp_path_factory.mktemp("elsewhere")) as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """Makes new visitors. Whatever they do, there is no crash and no request to another host."""
    visitors = []

    def arrive(**options):
        visitors.append(Visitor(browser, **options))
        return visitors[-1].open(server.url)

    yield arrive
    crashes = sum(each.page.get_by_test_id("stException").count() for each in visitors)
    for each in visitors:
        each.leave()
    assert crashes == 0
    assert all(each.hosts == {server.url.removeprefix("http://")} for each in visitors)


@pytest.fixture
def visitor(visit):
    return visit()


@pytest.fixture(scope="session")
def shop():
    """The example's lines, for counting without arm-dash."""
    return pd.read_csv(SHOP)
