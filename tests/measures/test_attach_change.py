"""The interval of "Did it work?" holds the truth 95 times in 100: not fewer, and not many more."""

import numpy as np
import pytest

from arm_dash.measures.attach_change import Sales, attach_change, critical_value


@pytest.mark.parametrize("correlation", [0, 0.5, 0.7, 0.8, 0.9, 0.97, 1])
def test_the_span_of_two_intervals_is_95_percent_at_its_worst(correlation):
    parts = np.array([[1, 0], [correlation, np.sqrt(1 - correlation**2)]])
    z = critical_value(*parts)
    right, other = parts @ np.random.default_rng(0).normal(size=(2, 100_000))
    misses = [
        np.mean((np.minimum(right, other + bias) > z) | (np.maximum(right, other + bias) < -z))
        for bias in (0, 0.25, 0.5, 1, 2, 10)
    ]
    assert 0.042 < max(misses) < 0.052


def coverage(without, within, general, effect, runs=250, total=1500):
    random, held = np.random.default_rng(0), 0
    for _ in range(runs):
        day, has_first = random.integers(-90, 90, total), random.random(total) < 0.3
        usual = np.where(has_first, within, without)
        chance = np.where(day < 0, usual, general(usual) + effect * has_first)
        ones = np.ones(total, np.int64)
        sales = Sales(day, random.random(total) < chance, ones, ones, -ones)
        low, high = attach_change(sales, has_first, ones < 0).interval
        held += low <= effect <= high
    return held / runs


@pytest.mark.parametrize(
    ("without", "within", "general"),
    [
        (0.1, 0.1, lambda rate: rate),
        (0.15, 0.4, lambda rate: rate),
        (0.15, 0.6, lambda rate: 0.6 * rate),
        (0.05, 0.5, lambda rate: rate + 0.2 * (1 - rate)),
    ],
    ids=["no link", "a link", "sells less in proportion", "sells more at random"],
)
def test_a_planted_rise_is_held_about_95_times_in_100(without, within, general):
    assert 0.92 <= coverage(without, within, general, effect=0.1) <= 0.98
