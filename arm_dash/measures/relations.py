"""How rules relate to each other and to categories: redundant, mirrored, within one category."""

import numpy as np

from arm_dash.arrays import Bools, Ints
from arm_dash.lean import lean_kernel
from arm_dash.mining.itemsets import Itemsets
from arm_dash.mining.rules import Rules
from arm_dash.threads import in_blocks


def redundant(rules: Rules) -> Bools:
    """Where part of the antecedent gives the same consequent with at least the confidence."""
    found = np.zeros(len(rules), np.bool_)

    def check(rows: slice) -> None:
        _mark_redundant(rules.itemsets, rules.whole[rows], rules.antecedent[rows], found[rows])

    in_blocks("Looking for simpler rules", check, len(rules))
    return found


def better_mirrors(rules: Rules) -> Ints:
    """For A → B, the row of B → A if that is there and has the higher confidence; else -1.

    Of two with equal confidence, the earlier row is the better.
    """
    keys = rules.whole.astype(np.int64) << 32 | np.minimum(rules.antecedent, rules.consequent)
    order = np.argsort(keys, kind="stable")
    twins = np.flatnonzero(np.diff(keys[order]) == 0)
    earlier, later = order[twins], order[twins + 1]
    counts = rules.itemsets.counts
    later_wins = counts[rules.antecedent[later]] < counts[rules.antecedent[earlier]]
    better = np.full(len(rules), -1)
    better[earlier[later_wins]] = later[later_wins]
    better[later[~later_wins]] = earlier[~later_wins]
    return better


def sides_share_category(rules: Rules, category_of: Ints) -> Bools:
    """Where some category is on both sides. Items with category -1 share it with nothing."""
    shared = np.zeros(len(rules), np.bool_)
    categories = category_of.astype(np.int64)
    _mark_shared(rules.itemsets, rules.antecedent, rules.consequent, categories, shared)
    return shared


@lean_kernel
def _mark_redundant(itemsets: Itemsets, wholes: Ints, antecedents: Ints, found: Bools) -> None:
    """Try each set of antecedent items to drop, as a bit mask, until one costs no confidence."""
    starts, items, without, counts = itemsets
    for rule in range(len(found)):
        full = antecedents[rule]
        length = starts[full + 1] - starts[full]
        for dropped in range(1, (1 << length) - 1):
            whole, antecedent = wholes[rule], full
            for position in range(length - 1, -1, -1):
                if dropped >> position & 1:
                    place = starts[whole]
                    while items[place] != items[starts[full] + position]:
                        place += 1
                    whole, antecedent = without[place], without[starts[antecedent] + position]
            if counts[whole] * counts[full] >= counts[wholes[rule]] * counts[antecedent]:
                found[rule] = True
                break


@lean_kernel
def _mark_shared(
    itemsets: Itemsets, antecedents: Ints, consequents: Ints, category_of: Ints, shared: Bools
) -> None:
    starts, items, _, _ = itemsets
    for rule in range(len(shared)):
        for left in range(starts[antecedents[rule]], starts[antecedents[rule] + 1]):
            for right in range(starts[consequents[rule]], starts[consequents[rule] + 1]):
                shared[rule] |= 0 <= category_of[items[left]] == category_of[items[right]]
