"""The mining jobs that the targets are set on, and others that nothing was tuned to."""

from functools import cache
from typing import NamedTuple

import numpy as np

from arm_dash import read_baskets
from arm_dash.synthetic import shop_lines
from benchmarks.timing import DATA

# Invoice and description with positive quantities, and none of the further cleaning.
PLAIN_READING = {"skip_cleaning": ("returns", "credits", "stock-notes", "renames", "charges")}


class Job(NamedTuple):
    data: str
    min_count: int
    min_confidence: float
    max_length: int | None

    def __str__(self):
        length = self.max_length or "any"
        return f"{self.data} ({self.min_count}, {self.min_confidence}, {length})"

    @property
    def baskets(self):
        return _load(self.data)

    @property
    def settings(self):
        return dict(zip(self._fields[1:], self[1:], strict=True), include_charges=True)


TARGET_JOBS = [
    Job("retail.dat", 20, 0.1, 4),
    Job("T10I4D100K.dat", 20, 0.1, 4),
    Job("mushroom.dat", 400, 0.5, 5),
    Job("online_retail.csv", 80, 0, 4),
]
OTHER_JOBS = [
    Job("retail.dat", 3, 0.5, 3),
    Job("retail.dat", 900, 0, 4),
    Job("T10I4D100K.dat", 100, 0.8, None),
    Job("online_retail.csv", 20, 0.2, 2),
    Job("chess.dat", 1900, 0.9, None),
    Job("groceries.csv", 10, 0.5, None),
    Job("lists_with_id.csv", 5, 0, 4),
    Job("synthetic long tail", 4, 0.1, 4),
    Job("synthetic large baskets", 60, 0.5, 3),
]


@cache
def _load(name):
    if name == "synthetic long tail":
        return read_baskets(shop_lines(300_000, products=200_000)[["Receipt", "Product"]])
    if name == "synthetic large baskets":
        held = np.random.default_rng(0).random((3_000, 8_000)) < np.linspace(0.01, 0.14, 8_000)
        return read_baskets([[f"P{item}" for item in np.flatnonzero(row)] for row in held])
    return read_baskets(DATA / name, **(PLAIN_READING if name == "online_retail.csv" else {}))
