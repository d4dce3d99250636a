"""Lift between every two of the top products, ordered so that clusters show."""

from itertools import combinations
from typing import Any, Literal

import numpy as np
import pandas as pd

from arm_dash.analysis.find import prepare
from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import eligible
from arm_dash.arrays import Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import OptionError
from arm_dash.mining.rules import given_rules
from arm_dash.questions import QUESTIONS
from arm_dash.settings import Settings

MAX_SIZE = 200


def lift_matrix(
    baskets: Baskets,
    settings: Settings | None = None,
    size: int = 20,
    measure: Literal["lift", "adjusted_lift"] = "lift",
    **changes: Any,
) -> pd.DataFrame:
    """A square table for the `size` commonest products or categories, NaN on its diagonal."""
    baskets, settings = prepare(baskets, settings, changes)
    size, measure = QUESTIONS["matrix"].checked(size=size, measure=measure)
    if not 2 <= size <= MAX_SIZE:
        raise OptionError("size", f"must be from 2 to {MAX_SIZE} products, not {size}.")
    counts = baskets.item_counts * eligible(baskets, settings)
    top = np.argsort(-counts, kind="stable")[: min(size, np.count_nonzero(counts))].tolist()
    rules = given_rules(baskets, [([one], [other]) for one, other in combinations(top, 2)])
    values = RuleTable(baskets, rules, settings.changed(evidence=True)).column(measure)
    matrix = np.full((len(top), len(top)), np.nan)
    upper = np.triu_indices(len(top), 1)
    matrix[upper] = matrix.T[upper] = values
    order = _cluster_order(values, len(top))
    names = [baskets.items[top[position]] for position in order]
    return pd.DataFrame(matrix[np.ix_(order, order)], names, names)


def _cluster_order(lifts: Floats, size: int) -> Ints:
    """Average-linkage clustering, in which a higher lift is a shorter distance."""
    if size < 3:
        return np.arange(size)
    from scipy.cluster.hierarchy import leaves_list, linkage

    distances = 1 / (1 + np.nan_to_num(lifts, nan=1.0))
    return np.asarray(leaves_list(linkage(distances, "average", optimal_ordering=True)))
