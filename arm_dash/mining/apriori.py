"""The second engine: mlxtend's Apriori, as an independent count of the same itemsets."""

import numpy as np
import pandas as pd

from arm_dash.arrays import Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.mining.itemsets import preorder_of
from arm_dash.threads import in_background

# mlxtend works on a table of baskets by items, and tries every pair of frequent items in it.
MAX_CELLS = 200_000_000


def apriori(baskets: Baskets, ranked: Ints, min_count: int, max_length: int) -> Ints:
    """The frequent itemsets of `ranked`, in the native engine's form."""
    from mlxtend import frequent_patterns
    from scipy.sparse import csr_array

    if not len(ranked):
        return preorder_of({})
    if len(baskets) * len(ranked) > MAX_CELLS:
        raise InputError(
            f"The mlxtend engine would need a table of {len(baskets):,} baskets by "
            f"{len(ranked):,} products, over its limit of {MAX_CELLS:,} cells. "
            "Use the native engine, or raise the minimum support."
        )
    held = (np.ones(len(baskets.codes), np.bool_), baskets.codes, baskets.offsets)
    table = csr_array(held, shape=(len(baskets), len(baskets.items)))[:, ranked].toarray(order="F")
    found = in_background(
        "Counting itemsets with mlxtend",
        lambda: frequent_patterns.apriori(
            pd.DataFrame(table, copy=False),
            min_support=(min_count - 0.5) / len(baskets),  # safe from its rounding
            max_len=max_length,
            low_memory=True,
        ),
    )
    return preorder_of(
        {
            tuple(sorted(ranks)): round(support * len(baskets))
            for ranks, support in zip(found["itemsets"], found["support"], strict=True)
        }
    )
