"""The synthetic shop's known associations are found, and nothing else is."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from arm_dash import Settings, check_holdout, compare, find_rules, read_baskets, synthetic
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


@pytest.mark.parametrize(
    ("within", "products"),
    [("store", synthetic.REGIONAL_RANGE.products), ("month", synthetic.SEASONAL_RANGE.products)],
)
def test_a_regional_or_seasonal_range_stops_passing_for_an_association(shop, within, products):
    in_range = set(map(frozenset, combinations(products, 2)))
    assert strong_pairs(shop) & in_range
    assert not strong_pairs(shop, within=within) & in_range
    assert strong_pairs(shop, within=within) >= PLANTED


def test_a_store_only_association_is_the_difference_between_stores(shop):
    planted = synthetic.STORE_ONLY
    result = compare(shop, "Store", synthetic.SIZE_ONLY_STORES[0], planted.store)
    differing = result.rules[result.rules["differs"]]
    assert planted.pair in pairs_of(differing)
    assert differing["stronger_in"].iloc[0] == planted.store


def test_a_regional_range_does_not_bury_a_link_that_differs(shop):
    result = compare(shop, "Store", synthetic.STORE_ONLY.store, synthetic.REGIONAL_RANGE.store)
    assert pairs_of(result.rules.head(2)) == {synthetic.STORE_ONLY.pair}
    assert "one side never sells the product" in result.sentence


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


def test_a_link_missing_from_a_small_group_is_found_beside_a_large_one():
    lists = [["a", "b"], ["a", "c"]] * 1900 + [["a", "c"]] * 200
    sides = pd.Categorical(["large"] * 3800 + ["small"] * 200)
    rules = compare(
        oracle.baskets_of(lists, segments={"Shop": sides}), "Shop", "large", "small"
    ).rules
    row = rules.iloc[oracle.keys_of(rules).index((("a",), ("b",)))]
    assert (row["differs"], row["stronger_in"], row["gap_baskets"]) == (
        True,
        "large",
        pytest.approx(95),
    )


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
