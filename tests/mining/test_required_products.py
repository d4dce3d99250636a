import random

import numpy as np
import pandas as pd
import pytest

from arm_dash import Settings, TooManyRulesError, find_itemsets, find_rules
from arm_dash.analysis import exploring, search
from arm_dash.analysis.find import mine_table
from arm_dash.analysis.selection import select_rules
from tests import oracle

LISTS = oracle.random_lists(5, 400, 12)
BASKETS = oracle.baskets_of(LISTS)


@pytest.mark.parametrize("seed", range(40))
def test_a_narrowed_search_gives_exactly_what_filtering_everything_does(seed):
    rng, lists = random.Random(seed), oracle.random_lists(seed, 400, 10)
    numbers = np.random.default_rng(seed)
    baskets = oracle.baskets_of(
        lists,
        amounts=numbers.random(sum(map(len, lists))),
        customers=numbers.integers(-1, 80, len(lists), np.int32),
    )
    everything = Settings(
        min_count=rng.randint(1, 8),
        min_confidence=rng.choice([None, 0.4]),
        max_length=rng.choice([1, 2, 3, 4, None]),
        max_consequent=rng.choice([1, 2, None]),
        evidence=seed % 5 > 0,
    )
    names = rng.sample(search.REQUIREMENTS, rng.choice([1, 1, 2, 3]))
    settings = everything.changed(
        **{name: rng.sample(baskets.items, rng.randint(1, 2)) for name in names},
        hide_redundant=rng.random() < 0.3,
        fold_mirrors=rng.random() < 0.3,
    )
    table = mine_table(baskets, everything)
    filtered = table.frame(select_rules(table, settings), settings)
    pd.testing.assert_frame_equal(find_rules(baskets, settings), filtered, check_exact=True)


def test_a_required_product_gets_under_limits_that_the_whole_search_is_over(monkeypatch):
    rare = BASKETS.items[BASKETS.item_counts.argmin()]
    expected = {
        rule: counts for rule, counts in oracle.rules_of(LISTS, 2).items() if rare in rule[1]
    }
    monkeypatch.setattr(search, "MAX_ITEMSETS", len(expected) + 1)
    monkeypatch.setattr(search, "MAX_RULES", len(expected))
    monkeypatch.setattr(exploring, "FLOOR_BUDGET", 10)
    with pytest.raises(TooManyRulesError):
        find_itemsets(BASKETS, min_count=2)
    settings = Settings(min_count=2, require_consequents=rare)
    assert oracle.as_counts(find_rules(BASKETS, settings)) == expected
    assert oracle.as_counts(exploring.explore(BASKETS, settings).frame()) == expected
    itemsets = find_itemsets(BASKETS, min_count=2, require=rare)
    assert dict(zip(itemsets["items"], itemsets["count"], strict=True)) == {
        items: count for items, count in oracle.itemsets_of(LISTS, 2, 4).items() if rare in items
    }


def test_a_narrowed_table_covers_only_narrower_settings():
    settings = Settings(min_count=2, require=["item 0", "item 1"])
    table = mine_table(BASKETS, settings)
    assert table.covers(settings.changed(require="item 1", require_antecedents="item 2"))
    assert not table.covers(settings.changed(require=["item 1", "item 2"]))
    assert not table.covers(settings.changed(require=()))


def test_a_required_product_does_not_move_a_support_left_to_the_data():
    baskets = oracle.baskets_of(oracle.random_lists(0, 600, 30))
    usual, narrowed = find_rules(baskets), find_rules(baskets, require="item 3")
    assert narrowed.attrs["settings"]["min_count"] == usual.attrs["settings"]["min_count"] > 5
