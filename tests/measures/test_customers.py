"""One customer's habit is one piece of evidence, and a stand-in is not one customer."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import arm_dash
from arm_dash import InputError, Rule, count_rules, find_rules, read_baskets
from arm_dash.mining import tally
from benchmarks.shuffle import renamed
from tests import oracle
from tests.public_data import public_file

PAIRS = {"min_count": 20, "max_length": 2, "fold_mirrors": True, "min_evidence": "strong"}
# Every pair of twelve products, equally often.
CROWD = [[one, other] for one in "abcdefghijkl" for other in "abcdefghijkl" if one < other] * 30


def with_buyers(customers, days=None):
    """The crowd of walk-ins over 300 days, and a basket of y and z for each of these customers."""
    days = np.linspace(0, 299, len(customers)) if days is None else days
    days = np.concatenate([np.arange(len(CROWD)) % 300, days]).astype(int)
    return oracle.baskets_of(
        CROWD + [["y", "z"]] * len(customers),
        customers=np.array([-1] * len(CROWD) + customers, np.int32),
        dates=np.datetime64("2026-01-01", "s") + days * 86_400,
    )


def verdict(baskets, **settings):
    row = count_rules(baskets, [Rule("y", "z")], **settings).iloc[0]
    return row["evidence"], row["customers"]


@pytest.mark.parametrize("seed", range(12))
def test_evidence_with_customers_is_what_a_basket_by_basket_count_gives(seed, monkeypatch):
    monkeypatch.setattr(tally, "_MOST_WORDS", 100 if seed % 2 else 10**6)
    rng, lists = random.Random(seed), oracle.random_lists(seed, 900, 12)
    lists += [["item 0", "item 1", "x"], ["x", "y"], ["y"], ["z"]] * 25
    customers = [int(rng.random() ** 2 * rng.choice([20, 300])) - 1 for _ in lists]
    baskets = oracle.baskets_of(lists, customers=np.array(customers, np.int32))
    rules = find_rules(baskets, min_count=2, max_consequent=None)
    checked = rules[rules["customers"].notna()]
    assert len(checked)
    assert (rules["evidence"][rules["customers"].isna()] == "none").all()
    for row in pd.concat([checked.head(8), checked.tail(4), rules.tail(2)]).itertuples():
        sides = row.antecedents, row.consequents
        expected, p, evidence = oracle.evidence_of(lists, *sides, customers=customers)
        assert (row.expected_count, row.p_value) == pytest.approx((expected, p), rel=1e-7, abs=0)
        assert row.evidence == evidence


@pytest.mark.parametrize("evidence", [True, False])
def test_a_minimum_of_customers_holds_for_rules_of_any_evidence(evidence):
    rng, lists = random.Random(0), oracle.random_lists(7, 400, 7)
    customers = [rng.randint(-1, 25) for _ in lists]
    baskets = oracle.baskets_of(lists, customers=np.array(customers, np.int32))
    counted = {
        rule: len(oracle.visits_of(lists, rule[0] + rule[1], customers))
        for rule in oracle.rules_of(lists, 3)
    }
    expected = {rule: total for rule, total in counted.items() if total >= 15}
    rules = find_rules(baskets, min_count=3, min_customers=15, evidence=evidence)
    assert 0 < len(expected) < len(counted)
    assert dict(zip(oracle.keys_of(rules), rules["customers"], strict=True)) == expected


@pytest.mark.parametrize(
    ("customers", "expected"),
    [
        ([7] * 60, ("none", 1)),
        ([1, 2, 3, 4] * 15, ("none", 4)),
        ([*range(60)], ("strong", 60)),
        ([-1] * 60, ("strong", 60)),
        ([*range(60), *[99] * 200], ("strong", 61)),
    ],
    ids=["one", "four", "many", "walk-ins", "many and a wholesaler"],
)
def test_a_rule_needs_many_customers(customers, expected):
    assert verdict(with_buyers(customers)) == expected


def test_an_id_with_many_baskets_day_after_day_is_a_stand_in_but_one_spree_is_not():
    counter = with_buyers([7] * 120, days=np.repeat(np.arange(20) * 15, 6))
    assert verdict(counter) == ("strong", 120)
    assert verdict(counter, date_to="2026-02-28") == ("strong", 24)
    assert arm_dash.rule_detail(counter, Rule("y", "z")).customers == 0
    assert verdict(with_buyers([7] * 100, days=np.repeat(np.arange(20) * 15, 5))) == ("none", 1)
    assert verdict(with_buyers([7] * 60, days=np.repeat([0, 1], 30))) == ("none", 1)


def test_partners_and_pins_allow_for_customers():
    baskets = with_buyers([7] * 60)
    pinned = arm_dash.pinned_rules(baskets, [arm_dash.Pin(Rule("y", "z"))])
    for rules in (arm_dash.find_partners(baskets, "y"), pinned):
        assert rules[["evidence", "customers"]].to_numpy().tolist() == [["none", 1]]
    assert arm_dash.find_partners(baskets, "y", min_customers=2).empty
    assert "The 60 baskets come from just 1 customer." in arm_dash.describe_rule(pinned.iloc[0])


@pytest.mark.parametrize(
    ("later", "expected"), [([7] * 40, "not confirmed"), ([*range(40)], "held")]
)
def test_one_customer_cannot_confirm_a_rule_in_later_baskets(later, expected):
    days = np.concatenate([np.arange(60) * 3, 250 + np.arange(40)])
    rules = arm_dash.check_holdout(with_buyers([*range(60), *later], days)).rules
    assert rules["verdict"].tolist() == [expected] * 2


def test_a_file_without_the_columns_has_none_for_them_and_says_so_when_asked():
    baskets = oracle.baskets_of(CROWD)
    assert not {"customers", "explained_by"} & set(find_rules(baskets).columns)
    with pytest.raises(InputError, match="needs a customer column"):
        find_rules(baskets, min_customers=2)


def test_online_retail_keeps_its_shared_links_and_has_none_once_only_habits_are_left():
    real = read_baskets(public_file("online_retail.csv"))
    assert len(find_rules(replace(real, dates=None, store_column=None), **PAIRS)) >= 3_500
    habits = renamed(real, seed=0)
    assert len(find_rules(replace(habits, customers=None, dates=None), **PAIRS))
    assert find_rules(habits, **PAIRS).empty
