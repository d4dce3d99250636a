"""Compile the kernels, or load them from disk, before anyone waits for them."""

import numpy as np
import pandas as pd

from arm_dash.analysis.find import find_rules
from arm_dash.baskets import Baskets


def warm_up() -> None:
    """Run every mining kernel once, on twenty tiny baskets."""
    baskets = Baskets(
        offsets=np.arange(0, 41, 2),
        codes=np.tile(np.arange(4, dtype=np.int32), 10),
        items=("a", "b", "c", "d"),
        amounts=np.ones(40),
        categories={"kind": pd.Categorical(np.array(["w", "x", "y", "z"], object))},
    )
    find_rules(baskets)  # what the first answer needs comes first
    find_rules(baskets, hide_redundant=True, different_categories="kind")
