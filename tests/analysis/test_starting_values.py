import random

import pytest

from arm_dash import Rule, Settings, find_rules, read_baskets
from arm_dash.analysis.advice import why_no_rules
from arm_dash.analysis.exploring import explore, lift_stops, starting_settings, support_stops
from arm_dash.analysis.find import mine_table
from arm_dash.analysis.selection import select_rules
from tests import oracle
from tests.public_data import public_file

PUBLIC = [
    "groceries.csv", "market_basket_optimisation.csv", "online_retail.csv", "bakery.csv",
    "groceries_members.csv", "superstore.xls", "one_hot.csv", "lists_with_id.csv",
    "lists_numbered_header.csv", "retail.dat", "T10I4D100K.dat", "mushroom.dat", "chess.dat",
]  # fmt: skip


def opening(baskets):
    table = explore(baskets, Settings())
    settings = starting_settings(table, Settings())
    return table, settings, select_rules(table, settings)


@pytest.mark.parametrize("name", PUBLIC)
def test_a_real_file_opens_with_50_to_5000_rules(name):
    baskets = read_baskets(public_file(name))
    table, settings, rows = opening(baskets)
    assert 50 <= len(rows) <= 5_000
    assert oracle.keys_of(table.frame(rows)) == oracle.keys_of(find_rules(baskets))
    assert support_stops(table)[0] <= settings.min_count <= support_stops(table)[-1]
    assert settings.min_lift in lift_stops(table)


@pytest.mark.parametrize(
    "change",
    [{}, {"max_length": 2}, {"exclude": ["Spaghetti", "Bananas"]}, {"level": "Category"}],
    ids=str,
)
def test_the_page_and_the_library_start_from_one_support_that_no_filter_moves(shop, change):
    settings = Settings(**change)
    support = find_rules(shop, settings).attrs["settings"]["min_count"]
    first_table = explore(shop, Settings())
    for chosen in ({}, {"min_confidence": 0.5}, {"min_lift": 3, "min_evidence": "strong"}):
        asked = settings.changed(**chosen)
        table = first_table if first_table.covers(asked) else explore(shop, asked)
        start, rules = starting_settings(table, asked), find_rules(shop, asked)
        assert start.min_count == rules.attrs["settings"]["min_count"] == support
        assert oracle.keys_of(table.frame(select_rules(table, start))) == oracle.keys_of(rules)


def test_groceries_open_with_a_rare_strong_rule_near_the_top():
    table, _, rows = opening(read_baskets(public_file("groceries.csv")))
    assert Rule("liquor", "bottled beer") in map(table.rule, rows[:40])


def test_a_tiny_file_opens_with_all_its_rules():
    lists = [["a", "b"], ["a", "b", "c"], ["c"]]
    assert len(opening(oracle.baskets_of(lists))[2]) == len(oracle.rules_of(lists))
    assert len(find_rules(oracle.baskets_of(lists))) == len(oracle.rules_of(lists))


def test_a_support_chosen_from_the_data_is_recorded_and_can_be_repeated(shop):
    rules = find_rules(shop)
    assert rules.attrs["settings"]["min_count"] <= rules["count"].min()
    assert find_rules(shop, **rules.attrs["settings"]).equals(rules)


def test_the_advice_names_the_threshold_that_is_the_cause(shop):
    settings = Settings(min_count=50, min_confidence=0.1, min_lift=900)
    advice = why_no_rules(explore(shop, settings), settings)
    highest = find_rules(shop, settings, min_lift=None)["lift"].max()
    assert "minimum lift" in advice.message
    assert f"{highest:.3g}" in advice.message
    assert list(advice.changes) == ["min_lift"]


@pytest.mark.parametrize("seed", range(60))
def test_following_the_advice_always_gives_rules(seed):
    rng = random.Random(seed)
    baskets = oracle.baskets_of([*oracle.random_lists(seed), ["item 0", "item 1"]])
    obstacles = {
        "min_count": 1000,
        "min_confidence": 1,
        "min_lift": 500,
        "min_evidence": "strong",
        "min_length": 4,
        "require": "item 0",
        "exclude": ["item 0", "item 1"],
        "exclude_consequents": baskets.items,
    }
    chosen = dict(rng.sample(sorted(obstacles.items()), rng.randint(0, 4)))
    certain = rng.choice(["min_count", "min_lift", "exclude_consequents"])
    settings = Settings(**chosen | {certain: obstacles[certain]})
    table = mine_table(baskets, settings)
    if seed % 2:  # as on the page, which always has a support
        settings = table.settings
        table = explore(baskets, settings)
    assert not len(select_rules(table, settings))
    advice = why_no_rules(table, settings)
    assert advice.remedy
    assert len(find_rules(baskets, settings, **advice.changes))


def test_baskets_of_one_product_each_are_explained():
    advice = why_no_rules(explore(oracle.baskets_of([["a"], ["b"]]), Settings()), Settings())
    assert "No basket holds two" in advice.message
    assert advice.remedy is None
