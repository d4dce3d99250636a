"""What the baskets behind a rule spent."""

import numpy as np

from arm_dash.arrays import Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import kernel
from arm_dash.mining.itemsets import Itemsets, distinct_itemsets
from arm_dash.mining.rules import Rules
from arm_dash.mining.tally import sum_values

__all__ = ["money_of", "spend_by_basket", "spend_on_rules"]


def money_of(baskets: Baskets) -> dict[str, Floats]:
    """The per-entry amounts that the file has, under "revenue" and "profit"."""
    both = {"revenue": baskets.amounts, "profit": baskets.profits}
    return {name: values for name, values in both.items() if values is not None}


def spend_on_rules(baskets: Baskets, rules: Rules, values: Floats) -> tuple[Floats, Floats]:
    """In the baskets that hold each rule: the total on both sides, the mean on the consequent."""
    wanted, _ = distinct_itemsets(rules.itemsets, rules.whole)
    sums = sum_values(baskets, rules.itemsets, wanted, values)
    together, on_consequent = np.zeros(len(rules)), np.zeros(len(rules))
    _add_up(rules.itemsets, rules.whole, rules.consequent, sums, together, on_consequent)
    together = together.round(6)  # a long sum of floats strays from the whole cents
    return together, on_consequent / rules.itemsets.counts[rules.whole].clip(min=1)


def spend_by_basket(baskets: Baskets, codes: list[int], values: Floats) -> Floats:
    """What each basket spent on these items."""
    entries, owners = baskets.entries_of(codes)
    return np.asarray(np.bincount(owners, values[entries], len(baskets)), np.float64)


@kernel
def _add_up(
    itemsets: Itemsets,
    wholes: Ints,
    consequents: Ints,
    sums: Floats,
    together: Floats,
    on_consequent: Floats,
) -> None:
    starts, items, _, _ = itemsets
    for rule, whole in enumerate(wholes):
        place, end = starts[consequents[rule]], starts[consequents[rule] + 1]
        for entry in range(starts[whole], starts[whole + 1]):
            together[rule] += sums[entry]
            if place < end and items[place] == items[entry]:
                on_consequent[rule] += sums[entry]
                place += 1
