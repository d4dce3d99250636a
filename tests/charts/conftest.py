import pytest

from arm_dash import read_baskets
from arm_dash.synthetic import shop_lines

MARKUP = "<i>$#000001&"


@pytest.fixture(scope="session")
def baskets():
    """A small synthetic shop whose every product name starts with markup."""
    lines = shop_lines(1500)
    return read_baskets(lines.assign(Product=MARKUP + lines["Product"].astype(str)))
