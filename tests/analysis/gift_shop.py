"""A synthetic shop with two ranges that sell as sets, and three links between products."""

from functools import cache

import numpy as np
import pandas as pd

MUGS = ["Mug red", "Mug blue", "Mug green", "Mug pink"]
BAGS = ["Lunch bag owls", "Lunch bag rockets", "Lunch bag woodland"]
_SINGLES = ["Coaster", "Pasta", "Pasta sauce", "Spotty paper cups", "Spotty paper plates"]
_FILLERS = [f"Filler{number}" for number in range(30)]
_PRICES = {
    **{name: 1 + place / 10 for place, name in enumerate(_SINGLES + _FILLERS)},
    **dict.fromkeys(MUGS, 6.0),
    **dict.fromkeys(BAGS, 7.5),
}


def gift_lines():
    return _lines().copy()


@cache
def _lines(baskets=3_000):
    random = np.random.default_rng(0)
    occasions = [[*MUGS, "Coaster"], BAGS, _SINGLES[1:3], _SINGLES[3:]]
    rows = []
    for receipt, occasion in enumerate(random.integers(3 * len(occasions), size=baskets)):
        wanted = occasions[occasion] if occasion < len(occasions) else []
        names = [name for name in wanted if random.random() < 0.6]
        names += random.choice(_FILLERS, 6 - len(names), replace=False).tolist()
        rows += [(f"R{receipt}", name, _PRICES[name]) for name in names]
    return pd.DataFrame(rows, columns=["Receipt", "Product", "Price"])
