import random

import numpy as np
import pytest

from arm_dash import Settings, find_rules, on_progress
from arm_dash.analysis import exploring
from arm_dash.analysis.exploring import explore, starting_settings
from arm_dash.analysis.find import mine_table
from arm_dash.analysis.ordering import ascending
from tests import oracle

BASKETS = oracle.baskets_of(oracle.random_lists(0, 600, 30))


def searches_in(work):
    """How many times itemsets were counted, and the result."""
    stages = [""]
    with on_progress(lambda stage, _share: stage == stages[-1] or stages.append(stage)):
        result = work()
    return stages.count("Counting itemsets"), result


@pytest.mark.parametrize("seed", range(30))
def test_the_starting_support_read_off_a_table_is_the_one_that_mining_chooses(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(exploring, "FLOOR_BUDGET", rng.choice([30, 3_000, 20_000]))
    lists = oracle.random_lists(seed, rng.choice([6, 30, 400]), rng.choice([6, 25]))
    baskets = oracle.baskets_of([*lists, ["item 0", "item 1"]])
    table = explore(baskets, Settings(evidence=False))
    for change in ({}, {"max_length": 2}, {"max_length": 5}, {"exclude": "item 0"}):
        settings = Settings(evidence=False, **change)
        chosen = find_rules(baskets, settings).attrs["settings"]["min_count"]
        assert table.count_needed(settings) == chosen


def test_the_first_table_settles_the_starting_support_without_another_search():
    find_rules(BASKETS)  # while compiling, the stage has another name
    given, table = searches_in(lambda: explore(BASKETS, Settings(min_count=len(BASKETS))))
    opening, _ = searches_in(lambda: starting_settings(explore(BASKETS, Settings()), Settings()))
    assert opening == given > 0
    assert searches_in(lambda: table.count_needed(Settings()))[0] == 0


def test_an_earlier_table_is_kept_if_it_will_do_and_going_below_it_searches_once():
    first = explore(BASKETS, Settings())
    assert explore(BASKETS, Settings(min_lift=2), first) is first
    lower = Settings(min_count=first.min_count - 1)
    searches, table = searches_in(lambda: explore(BASKETS, lower, first))
    assert searches == 1
    assert table.frame(table.order()).equals(find_rules(BASKETS, lower))
    longer = Settings(max_length=5)
    assert explore(BASKETS, longer, first).frame().equals(explore(BASKETS, longer).frame())


def test_floats_are_ordered_as_a_stable_sort_orders_them():
    odd = [0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan, 5e-324, -5e-324, 1.0, np.nextafter(1, 2)]
    rng = np.random.default_rng(0)
    values = rng.choice([*odd, *rng.normal(size=50), *-np.array(odd)], 2_000)
    assert ascending(values).tolist() == np.argsort(values, kind="stable").tolist()


@pytest.mark.parametrize("total", [0, 1, 3_000, 70_000])
def test_keys_that_differ_only_in_their_last_bits_come_before_the_tie_breaker(total):
    rng = np.random.default_rng(total)
    key = rng.integers(-300, 300, total) * (1 + rng.integers(0, 3, total) * 2.0**-50)
    first, then = rng.integers(0, 3, total), rng.random(total) < 0.5
    assert np.array_equal(ascending(key, first, then), np.lexsort([then, key, first]))


@pytest.mark.parametrize("seed", range(6))
def test_pairs_skipped_for_their_confidence_change_no_rule_and_no_starting_support(seed):
    lists = oracle.random_lists(seed, 300, 12)
    baskets, confidence = oracle.baskets_of(lists), ["0.25", "0.5", "0.7"][seed % 3]
    settings = Settings(min_count=1, min_confidence=float(confidence), max_length=2)
    table = mine_table(baskets, settings)
    assert oracle.as_counts(table.frame()) == oracle.rules_of(lists, 1, confidence, max_length=2)
    unset = settings.changed(min_count=None)
    assert table.count_needed(unset) == find_rules(baskets, unset).attrs["settings"]["min_count"]
