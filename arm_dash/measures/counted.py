"""The catalogue's formulas, applied to counted rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm_dash.measures.catalogue import CATALOGUE
from arm_dash.mining.rules import Rules
from arm_dash.threads import in_blocks


def measure_rules(rules: Rules, names: Sequence[str]) -> dict[str, NDArray[Any]]:
    """The named measures that follow from four counts. An undefined one is NaN."""
    counts: NDArray[Any] = rules.itemsets.counts
    formulas = {name: compute for name in names if (compute := CATALOGUE[name].compute)}
    columns = {
        name: np.empty(len(rules), np.int64 if CATALOGUE[name].kind == "count" else np.float64)
        for name in formulas
    }
    if len(rules) > len(counts):  # then converting them all is less work
        counts = counts.astype(np.float64)

    def fill(rows: slice) -> None:
        block = rules[rows]
        parts = (block.antecedent, block.consequent, block.whole)
        # As floats, whole numbers and their products stay exact.
        a, b, c = (counts.take(part).astype(np.float64, copy=False) for part in parts)
        with np.errstate(divide="ignore", invalid="ignore"):
            for name, compute in formulas.items():
                columns[name][rows] = compute(int(counts[0]), a, b, c)

    in_blocks("Measuring rules", fill, len(rules))
    return columns
