import random
from fractions import Fraction
from itertools import combinations

import pandas as pd
import pytest

from arm_dash import InputError, Settings, find_itemsets, find_rules
from arm_dash.analysis.exploring import explore
from arm_dash.analysis.selection import select_rules
from tests import oracle

LISTS = oracle.random_lists(7, 400, 9)
BASKETS = oracle.baskets_of(LISTS)
EVERY_RULE = oracle.rules_of(LISTS, 3, max_consequent=None)
CHOSEN = {"item 0", "item 2"}


def found(baskets=BASKETS, **settings):
    return set(oracle.keys_of(find_rules(baskets, min_count=3, max_consequent=None, **settings)))


@pytest.mark.parametrize(
    ("setting", "keeps"),
    [
        ("require", lambda a, b: CHOSEN & {*a, *b}),
        ("require_antecedents", lambda a, b: CHOSEN & {*a}),
        ("require_consequents", lambda a, b: CHOSEN & {*b}),
        ("exclude", lambda a, b: not CHOSEN & {*a, *b}),
        ("exclude_antecedents", lambda a, b: not CHOSEN & {*a}),
        ("exclude_consequents", lambda a, b: not CHOSEN & {*b}),
    ],
)
def test_products_can_be_required_or_excluded_on_either_side(setting, keeps):
    expected = {rule for rule in EVERY_RULE if keeps(*rule)}
    assert 0 < len(expected) < len(EVERY_RULE)
    assert found(**{setting: ["ITEM 0", " item  2"]}) == expected


def test_a_misspelt_product_is_an_error_with_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "item 1"'):
        find_rules(oracle.baskets_of([["item 1", "bread"]]), exclude="itme 1")


def test_length_counts_both_sides():
    assert found(min_length=3, max_length=3) == {(a, b) for a, b in EVERY_RULE if len(a + b) == 3}
    assert set(find_itemsets(BASKETS, min_count=3, min_length=2, max_length=2)["items"]) == {
        items for items in oracle.itemsets_of(LISTS, 3) if len(items) == 2
    }


def test_charges_stay_out_of_rules_unless_asked_for_but_count_toward_size():
    charged = oracle.baskets_of(LISTS, charges=frozenset({"item 0"}))
    assert found(charged) == {(a, b) for a, b in EVERY_RULE if "item 0" not in a + b}
    assert found(charged, include_charges=True) == set(EVERY_RULE)
    best = find_rules(charged, min_count=3).iloc[0]
    expected = oracle.evidence_of(LISTS, best["antecedents"], best["consequents"])[0]
    assert best["expected_count"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(8))
def test_a_redundant_rule_has_a_shorter_one_at_least_as_confident(seed):
    lists = oracle.random_lists(seed, 60, 7)
    rules = oracle.rules_of(lists, 3, max_length=None, max_consequent=None)
    confidence = {rule: Fraction(c, a) for rule, (a, _, c) in rules.items()}
    expected = {
        (a, b)
        for a, b in rules
        if all(
            confidence[part, b] < confidence[a, b]
            for length in range(1, len(a))
            for part in combinations(a, length)
        )
    }
    assert found(oracle.baskets_of(lists), max_length=None, hide_redundant=True) == expected


def test_folding_keeps_the_more_confident_of_two_mirror_rules():
    folded = found(fold_mirrors=True)
    assert len(folded) * 2 == len(EVERY_RULE)
    assert all(
        (b, a) not in folded and EVERY_RULE[a, b][0] <= EVERY_RULE[b, a][0] for a, b in folded
    )


def test_folding_keeps_a_rule_whose_mirror_was_filtered_out():
    only = {"require_consequents": "item 0", "max_length": 2}
    assert found(fold_mirrors=True, **only) == found(**only)


@pytest.mark.parametrize(
    "measure", ["lift", "count", "conviction", "jaccard", "extra_baskets", "p_value"]
)
def test_top_takes_the_best_by_any_measure(measure):
    everything = find_rules(BASKETS, min_count=3, measures="jaccard")[measure]
    best = everything.nsmallest(7) if measure == "p_value" else everything.nlargest(7)
    assert (
        find_rules(BASKETS, min_count=3, sort_by=measure, top=7)[measure].tolist() == best.tolist()
    )


@pytest.mark.parametrize("side", ["antecedents", "consequents"])
def test_rules_sort_from_a_to_z_by_either_side(side):
    names = {f"item {number}": name for number, name in enumerate("aBcDeFgHi")}
    baskets = oracle.baskets_of([[names[item] for item in basket] for basket in LISTS])
    rules = find_rules(baskets, min_count=3, max_consequent=None, sort_by=side)
    keys = [[name.lower() for name in row] for row in rules[side]]
    assert len(keys) == len(EVERY_RULE)
    assert keys == sorted(keys)


def test_minimum_evidence_keeps_that_level_and_above(shop):
    rules = find_rules(shop)
    for level, kept in (("weak", ["weak", "strong"]), ("strong", ["strong"])):
        expected = rules[rules["evidence"].isin(kept)]
        assert oracle.keys_of(find_rules(shop, min_evidence=level)) == oracle.keys_of(expected)


def test_different_categories_leaves_only_cross_sells(shop, lines):
    category = dict(zip(lines["Product"], lines["Category"], strict=True))
    rules = oracle.keys_of(find_rules(shop))
    expected = [(a, b) for a, b in rules if not {category[x] for x in a} & {category[x] for x in b}]
    assert 0 < len(expected) < len(rules)
    assert oracle.keys_of(find_rules(shop, different_categories="category")) == expected


@pytest.mark.parametrize("seed", range(15))
def test_filtering_a_mined_table_gives_exactly_what_mining_again_would(shop, seed):
    rng = random.Random(seed)
    base = Settings(within=rng.choice([None, "store"]), evidence=True)
    table = explore(shop, base)
    settings = base.changed(
        min_count=table.min_count + rng.randint(0, 40),
        min_confidence=rng.choice([None, 0.2]),
        min_lift=rng.choice([None, 1.5]),
        max_length=rng.choice([2, 3, 4]),
        exclude=rng.choice([(), "Bacon"]),
        fold_mirrors=rng.random() < 0.5,
        hide_redundant=rng.random() < 0.5,
        sort_by=rng.choice([None, "lift", "extra_revenue"]),
    )
    assert table.covers(settings)
    filtered = table.frame(select_rules(table, settings), settings)
    pd.testing.assert_frame_equal(filtered, find_rules(shop, settings), check_exact=True)


@pytest.mark.parametrize(
    "change", [{"min_count": 1}, {"max_length": 5}, {"level": "Category"}, {"within": "month"}]
)
def test_a_table_does_not_cover_what_it_never_mined(shop, change):
    assert not explore(shop, Settings()).covers(Settings(**change))
