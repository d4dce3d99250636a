"""The synthetic shop's known associations are found, and nothing else is."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from arm_dash import (
    Rule,
    Settings,
    check_holdout,
    compare,
    count_rules,
    describe_rule,
    find_rules,
    read_baskets,
    synthetic,
)
from arm_dash.analysis.exploring import explore, starting_settings
from arm_dash.analysis.findings import summarise
from arm_dash.analysis.selection import select_rules
from tests import oracle
from tests.public_data import public_file

PLANTED = {association.pair for association in synthetic.PLANTED}


def pairs_of(rules):
    return {frozenset(a + b) for a, b in oracle.keys_of(rules) if len(a + b) == 2}


def strong_pairs(baskets, **settings):
    return pairs_of(
        find_rules(baskets, min_count=5, max_length=2, min_evidence="strong", **settings)
    )


def summary_of(baskets, **changes):
    table = explore(baskets, Settings(**changes))
    return summarise(table, select_rules(table, starting_settings(table, Settings(**changes))), 12)


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"baskets": 1_000_000},
        {"bag_share": 0.9},
        {"basket_size": 5},
        {"baskets": 300_000, "bag_share": 0.9},
        {"baskets": 300_000, "basket_size": 5},
    ],
    ids=str,
)
def test_planted_pairs_are_strong_and_no_other_pair_is(shape):
    lines = synthetic.shop_lines(
        **{"baskets": 20_000} | shape, store_effects=False, season_effects=False
    )
    assert strong_pairs(read_baskets(lines[["Receipt", "Product"]])) == PLANTED


def test_over_20_seeds_the_strong_rules_are_the_planted_ones():
    true = PLANTED | {synthetic.STORE_ONLY.pair, synthetic.SEASON_ONLY.pair}
    family = frozenset({"Tortilla chips", "Salsa", "Guacamole"})
    clean = 0
    for seed in range(20):
        rules = find_rules(read_baskets(synthetic.shop_lines(seed=seed)), min_count=5)
        strong = {frozenset(a + b) for a, b in oracle.keys_of(rules[rules["evidence"] == "strong"])}
        assert strong >= true
        clean += strong - {family} == true
    assert clean >= 19


@pytest.mark.parametrize(
    ("products", "without", "cause", "words"),
    [
        (synthetic.REGIONAL_RANGE.products, "store_column", "store", "The store explains it"),
        (synthetic.SEASONAL_RANGE.products, "dates", "month", "The season explains it"),
        (synthetic.STANDING_ORDER, "customers", np.nan, "baskets come from just"),
    ],
)
def test_a_range_or_a_standing_order_is_no_association(shop, products, without, cause, words):
    pairs = list(combinations(products, 2))
    assert strong_pairs(replace(shop, **{without: None})) >= set(map(frozenset, pairs))
    rules = count_rules(shop, [Rule(*pair) for pair in pairs])
    assert set(rules["evidence"]) == {"none"}
    assert rules["explained_by"].tolist() == pytest.approx([cause] * len(pairs), nan_ok=True)
    assert words in describe_rule(rules.iloc[0])


def test_a_store_only_association_is_the_difference_between_stores(shop):
    planted = synthetic.STORE_ONLY
    result = compare(shop, "Store", synthetic.SIZE_ONLY_STORES[0], planted.store)
    differing = result.rules[result.rules["differs"]]
    assert planted.pair in pairs_of(differing)
    assert differing["stronger_in"].iloc[0] == planted.store


def test_a_regional_range_does_not_bury_a_link_that_differs(shop):
    result = compare(shop, "Store", synthetic.STORE_ONLY.store, synthetic.REGIONAL_RANGE.store)
    assert pairs_of(result.rules.head(1)) == {synthetic.STORE_ONLY.pair}
    assert pairs_of(result.rules[result.rules["differs"]]) == {synthetic.STORE_ONLY.pair}
    assert sorted(result.products["item"]) == sorted(synthetic.REGIONAL_RANGE.products)
    assert set(result.products["sells_more_in"]) == {synthetic.REGIONAL_RANGE.store}
    assert result.products["only_there"].all()
    assert "4 products simply sell more on one side, or only there." in result.sentence


def test_a_season_only_association_is_a_difference_between_periods(shop):
    result = compare(shop, "date", ("2025-06-01", "2025-08-31"), ("2025-02-01", "2025-04-30"))
    assert synthetic.SEASON_ONLY.pair in pairs_of(result.rules[result.rules["differs"]])


def test_stores_that_differ_only_in_basket_size_do_not_differ(shop):
    result = compare(shop, "store", *synthetic.SIZE_ONLY_STORES)
    assert result.sentence.startswith("Nothing differs")
    assert (result.rules["confidence_second"] > result.rules["confidence_first"]).mean() > 0.7


@pytest.mark.parametrize(("seed", "share"), list(enumerate([0.5, 0.5, 0.5, 0.2, 0.1, 0.03])))
def test_a_random_split_does_not_differ(shop, seed, share):
    sides = np.where(np.random.default_rng(seed).random(len(shop)) < share, "heads", "tails")
    split = replace(shop, segments={"Coin": pd.Categorical(sides)})
    assert not compare(split, "Coin", "heads", "tails").rules["differs"].any()


def test_west_and_east_do_not_differ_in_superstore():
    superstore = read_baskets(public_file("superstore.xls"))
    for level in (None, "Sub-Category"):
        sentence = compare(superstore, "Region", "West", "East", level=level).sentence
        assert sentence.startswith("Nothing differs between West and East.")


def test_lasting_links_hold_up_in_later_baskets_and_a_summer_one_does_not(shop):
    rules = check_holdout(shop, min_count=10).rules
    assert pairs_of(rules[rules["verdict"] == "held"]) >= PLANTED
    assert synthetic.SEASON_ONLY.pair in pairs_of(rules[rules["verdict"] == "not confirmed"])


def test_findings_show_each_pair_once_and_a_family_as_one(shop):
    summary = summary_of(shop)
    told = [frozenset(finding.products) for finding in summary.findings]
    assert {"Tortilla chips", "Salsa", "Guacamole"} in told
    assert {"Spaghetti", "Pasta sauce"} in told
    assert all(len(one & other) < 2 for one, other in combinations(told, 2))
    assert summary.headline.startswith(f"{summary.strong} of ")


def test_teacups_of_one_set_are_one_finding():
    findings = summary_of(read_baskets(public_file("online_retail.csv"))).findings
    teacups = [sum("REGENCY TEACUP" in name for name in finding.products) for finding in findings]
    assert sorted(teacups)[-2:] == [0, 3]


def test_the_headline_says_plainly_when_nothing_beats_chance():
    assert "too few baskets" in summary_of(oracle.baskets_of([["a", "b"]] * 5)).headline
    summary = summary_of(read_baskets(public_file("groceries_members.csv")))
    assert summary.headline.startswith("None of these")
    assert (summary.findings, summary.suggested_level) == ([], None)


def test_sparse_products_lead_to_the_category_column():
    assert summary_of(read_baskets(public_file("superstore.xls"))).suggested_level == "Sub-Category"
