"""Results in the shape that mlxtend's own functions give and take."""

from typing import Any

import numpy as np
import pandas as pd

from arm_dash.errors import InputError
from arm_dash.measures.catalogue import CATALOGUE

_MEASURES = (
    "support", "confidence", "lift", "representativity", "leverage", "conviction",
    "zhangs_metric", "jaccard", "certainty", "kulczynski",
)  # fmt: skip


def to_mlxtend(frame: pd.DataFrame) -> pd.DataFrame:
    """Rules as `association_rules` would give them, or itemsets as `apriori` would."""
    if {"items", "support"} <= set(frame.columns):
        return pd.DataFrame({"support": frame["support"], "itemsets": _sets(frame["items"])})
    counts = ["antecedent_count", "consequent_count", "count"]
    if missing := {"antecedents", "consequents", "support", *counts} - set(frame.columns):
        raise InputError(f"This table has no {min(missing)}. Pass a whole result of find_rules.")
    a, b, c = (frame[name].to_numpy(np.float64) for name in counts)
    n = round(c.max() / frame["support"].max()) if c.any() else frame.attrs.get("baskets", 1)
    # Representativity is the share of baskets with no missing value, which here is all of them.
    measures: dict[str, Any] = dict.fromkeys(_MEASURES, 1.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        for name, measure in CATALOGUE.items():
            if name in measures and measure.compute:
                measures[name] = measure.compute(n, a, b, c)
    sides = {side: _sets(frame[side]) for side in ("antecedents", "consequents")}
    supports = {"antecedent support": a / n, "consequent support": b / n}
    return pd.DataFrame(sides | supports | measures, index=frame.index)


def _sets(column: "pd.Series") -> "pd.Series":
    return pd.Series([frozenset(names) for names in column], column.index, dtype=object)
