"""What the baskets behind a rule spent, and what an offer to the others could bring."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from arm_dash.arrays import Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.lean import lean_kernel
from arm_dash.mining.holders import Holders, shared_medians, usual_medians
from arm_dash.mining.rules import Rules
from arm_dash.mining.tally import Tally
from arm_dash.wording import counted, listed, money

_FEWEST_FOR_A_MEDIAN = 5


def money_of(baskets: Baskets) -> dict[str, Floats]:
    """The per-entry amounts that the file has, under "revenue" and "profit"."""
    both = {"revenue": baskets.amounts, "profit": baskets.profits}
    return {name: values for name, values in both.items() if values is not None}


def spend_on_rules(
    baskets: Baskets, rules: Rules, tally: Tally | None = None
) -> dict[str, tuple[Floats, Floats]]:
    """For each of `money_of`: the total on both sides, and the mean on the consequent."""
    if not (amounts := money_of(baskets)):
        return {}
    starts, items, _, counts = rules.itemsets
    wanted, counts = rules.itemsets.among(rules.whole), counts.take(rules.whole).clip(min=1)
    tally = tally or Tally(baskets, rules.itemsets, wanted)
    spends = {}
    for kind, values in amounts.items():
        sums, (together, on_consequent) = (
            tally.sum_values(wanted, values),
            np.zeros((2, len(rules))),
        )
        _add_up(starts, items, rules.whole, rules.consequent, sums, together, on_consequent)
        # Rounded, because a long sum of floats strays from the whole cents.
        spends[kind] = together.round(6), on_consequent / counts
    return spends


def spend_by_basket(baskets: Baskets, codes: list[int], values: Floats) -> Floats:
    """What each basket spent on these items."""
    entries, owners = baskets.entries_of(codes)
    return np.asarray(np.bincount(owners, values[entries], len(baskets)), np.float64)


class Spend(NamedTuple):
    """For each offer, what the offered item brings in one basket. NaN where it is never known."""

    median: Floats  # in the rule's baskets or, where those are too few, in all
    usual: Floats  # the median in all of its baskets
    borrowed: Ints  # how many values `usual` is of, where it stands in for `median`; else 0


def spend_on_offers(holders: Holders, itemsets: Ints, counts: Ints, values: Floats) -> Spend:
    """Each row of `itemsets` has the offered item last, and is in `counts` baskets."""
    median, shared = shared_medians(holders, itemsets, counts, values)
    usual, known = usual_medians(holders, itemsets[:, -1], values)
    is_few = shared < _FEWEST_FOR_A_MEDIAN
    return Spend(np.where(is_few, usual, median), usual, known * is_few)


def worth_in_words(won: float, gains: Mapping[str, float]) -> str:
    """The gains that are known, or else the baskets won."""
    known = [f"{money(gain)} in {kind}" for kind, gain in gains.items() if not np.isnan(gain)]
    return listed(known) or (f"about {counted(won, 'basket')}" if won >= 1 else "under 1 basket")


@lean_kernel
def _add_up(
    starts: Ints,
    items: Ints,
    wholes: Ints,
    consequents: Ints,
    sums: Floats,
    together: Floats,
    on_consequent: Floats,
) -> None:
    for rule in range(len(wholes)):
        place, end = starts[consequents[rule]], starts[consequents[rule] + 1]
        for entry in range(starts[wholes[rule]], starts[wholes[rule] + 1]):
            together[rule] += sums[entry]
            if place < end and items[place] == items[entry]:
                on_consequent[rule] += sums[entry]
                place += 1
