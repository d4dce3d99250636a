import pytest

from arm_dash import read_baskets
from arm_dash.synthetic import shop_lines


@pytest.fixture(scope="session")
def lines():
    """The synthetic shop as a plain frame, for pandas to work out the expected answers from."""
    lines = shop_lines(20_000, seed=1)
    lines["Amount"] = lines["Quantity"] * lines["Unit price"]
    lines["Profit"] = lines["Amount"] - lines["Quantity"] * lines["Unit cost"]
    return lines


@pytest.fixture(scope="session")
def shop(lines):
    return read_baskets(lines.drop(columns=["Amount", "Profit"]))


@pytest.fixture(scope="session")
def receipts_with(lines):
    """The receipt numbers that hold all of these values of a column."""

    def receipts(names, column="Product"):
        return set.intersection(
            *(set(lines.loc[lines[column] == name, "Receipt"]) for name in names)
        )

    return receipts
