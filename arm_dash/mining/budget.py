"""Finding the lowest support that a budget of rules allows, in one bounded search."""

import numpy as np

from arm_dash.arrays import Ints
from arm_dash.baskets import Baskets
from arm_dash.mining.eclat import COUNT, LENGTH, eclat
from arm_dash.mining.index import rarest_first

_FIRST_WAVE = 16
_SAMPLE = 250_000  # baskets
_TRUSTED_COUNT = 10  # smaller counts in a sample are mostly luck
_MANTISSAS = (10, 12, 15, 20, 25, 30, 35, 40, 45, 50, 60, 70, 80, 90)


def count_steps(basket_total: int) -> Ints:
    """Round basket counts from 1 to all of them, in about equal ratios."""
    steps = {mantissa * 10**power // 10 for mantissa in _MANTISSAS for power in range(10)}
    # In dense data the number of rules explodes within the top few percent.
    steps |= {basket_total * percent // 100 for percent in (*range(50, 90, 5), *range(90, 101))}
    return np.array(sorted(step for step in steps | {1} if 1 <= step <= max(basket_total, 1)))


def lowest_step(steps: Ints, counts: Ints, weights: Ints, budget: int) -> int:
    """The lowest step at which the weights of the counts that reach it fit the budget.

    One above the last step if none does.
    """
    by_step = np.bincount(np.searchsorted(steps, counts, side="right"), weights, len(steps) + 1)
    fits = np.flatnonzero(np.cumsum(by_step[::-1])[::-1][1:] <= budget)
    return int(steps[fits[0]] if len(fits) else steps[-1] + 1)


def mine_within_budget(
    baskets: Baskets, ranked: Ints, floor: int, max_length: int, weights: Ints, budget: int
) -> tuple[Ints, int]:
    """The itemsets at the lowest step from `floor` that fits the budget, and that step.

    An itemset of length k costs `weights[k]`, at least 1 from k = 2.
    """
    search = (max_length, weights, budget)
    if len(baskets) > 4 * _SAMPLE:
        # Each wave reads every basket. The first baskets suggest a floor where one wave will do.
        offsets = baskets.offsets[: _SAMPLE + 1]
        sample = Baskets(offsets, baskets.codes[: offsets[-1]], baskets.items)
        chosen = np.isin(np.arange(len(baskets.items)), ranked)
        _, sampled = _in_waves(sample, rarest_first(sample, chosen), 1, _FIRST_WAVE, *search)
        guess = 2 * sampled * len(baskets) // (3 * _SAMPLE)
        if sampled >= _TRUSTED_COUNT and guess > floor:
            found, step = _in_waves(baskets, ranked, guess, len(ranked), *search)
            if step > guess:  # the guess was over the budget, so anything lower is too
                return found, step
    return _in_waves(baskets, ranked, floor, _FIRST_WAVE, *search)


def _in_waves(
    baskets: Baskets,
    ranked: Ints,
    floor: int,
    first_wave: int,
    max_length: int,
    weights: Ints,
    budget: int,
) -> tuple[Ints, int]:
    """Items join in waves, commonest first. What a wave finds, even one that overflows, shows how
    far the floor must rise, so rare items are never searched at a support that cannot last.
    """
    steps, counts = count_steps(len(baskets)), baskets.item_counts[ranked]
    found = np.empty((0, 3), np.int32)
    done_from = len(ranked)
    while (lowest := int(np.searchsorted(counts, floor))) < done_from:
        start = max(lowest, len(ranked) - max(first_wave, 4 * (len(ranked) - done_from)))
        # With many baskets, finding too much is cheaper than reading them all again.
        limit = max(budget, len(baskets) // 20) + done_from - start
        wave = eclat(baskets, ranked, start, done_from, floor, max_length, limit)
        known = np.concatenate([wave, found])
        floor = max(floor, lowest_step(steps, known[:, COUNT], weights[known[:, LENGTH]], budget))
        if len(wave) <= limit:
            found, done_from = known, start
        found = found[found[:, COUNT] >= floor]
    return found, floor
