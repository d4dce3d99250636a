"""What a visitor asks to have read. A path can come only from the command line."""

import io
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path

from arm_dash.reading.account import Reading
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.read import read_export
from arm_dash.synthetic import shop_lines

SHOP = "Synthetic shop"
EXAMPLES = {
    SHOP: "synthetic_shop.csv",
    "Five invoices": "five_invoices.csv",
    "Hot dogs": "hot_dogs.tsv",
    "Music": "music.tsv",
    "Breakfast": "breakfast.tsv",
}


@dataclass(frozen=True)
class Upload:
    """A file in memory. Its name tells its format, and is never opened."""

    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Request:
    """Files, and how to read them."""

    files: tuple[Upload | Path, ...]
    options: ReadOptions = field(default_factory=ReadOptions)
    product_tables: tuple[Upload | Path, ...] = ()
    example: str | None = None  # the example's title, if it is one

    def read(self) -> Reading:
        return read_export(
            [_opened(file) for file in self.files],
            self.options,
            product_tables=[_opened(file) for file in self.product_tables],
        )


@cache
def example(title: str) -> Request:
    """An example as a file, so that it is read exactly as an upload of it would be."""
    name = EXAMPLES[title]
    if title == SHOP:
        content = shop_lines().to_csv(index=False).encode()
    else:
        content = files(__package__).joinpath("textbook", name).read_bytes()
    return Request((Upload(name, content),), example=title)


def _opened(file: Upload | Path) -> io.BytesIO | Path:
    if isinstance(file, Path):
        return file
    stream = io.BytesIO(file.content)
    stream.name = file.name
    return stream
