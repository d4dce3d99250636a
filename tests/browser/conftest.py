import pandas as pd
import pytest

from tests.browser.driver import SHOP, Visitor, dashboard


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`arm-dash serve`, started away from the project, as it is once installed."""
    with dashboard(cwd=tmp_path_factory.mktemp("elsewhere")) as server:
        yield server


def assert_unharmed(visitor, server):
    """Whatever a visitor does, there is no crash and no request to another host."""
    assert visitor.page.get_by_test_id("stException").count() == 0
    assert visitor.hosts == {server.url.removeprefix("http://")}


@pytest.fixture(scope="session")
def regular(browser):
    return Visitor(browser)


@pytest.fixture
def visitor(regular, server):
    yield regular.start_afresh(server.url)
    assert_unharmed(regular, server)


@pytest.fixture
def visit(browser, server):
    """Makes further visitors, each in a browser profile of their own."""
    visitors = []

    def arrive(**options):
        visitors.append(Visitor(browser, **options))
        return visitors[-1].open(server.url)

    yield arrive
    for each in visitors:
        assert_unharmed(each, server)
        each.page.close()


@pytest.fixture(scope="session")
def shop():
    """The example's lines, for counting without arm-dash."""
    return pd.read_csv(SHOP)
