"""The examples that come with the page, wherever it is installed."""

from functools import cache
from importlib.resources import files

from arm_dash.dashboard.sources import Request, Upload
from arm_dash.synthetic import shop_lines

__all__ = ["EXAMPLES", "SHOP", "example"]

SHOP = "Synthetic shop"
EXAMPLES = {
    SHOP: "synthetic_shop.csv",
    "Five invoices": "five_invoices.csv",
    "Hot dogs": "hot_dogs.tsv",
    "Music": "music.tsv",
    "Breakfast": "breakfast.tsv",
}


@cache
def example(title: str) -> Request:
    """An example as a file, so that it is read exactly as an upload of it would be."""
    name = EXAMPLES[title]
    if title == SHOP:
        content = shop_lines().to_csv(index=False).encode()
    else:
        content = files(__package__).joinpath("textbook", name).read_bytes()
    return Request((Upload(name, content),), example=title)
