import random

import numpy as np
import pandas as pd
import pytest

from arm_dash import Rule, count_rules, find_rules, read_baskets
from arm_dash.measures import evidence
from arm_dash.measures.bands import size_bands
from arm_dash.measures.significance import excess_p, holm
from arm_dash.mining import tally
from benchmarks.shuffle import shuffled
from tests import oracle
from tests.public_data import public_file

REFERENCE = [
    ("groceries", "root vegetables", "beef", 171, 3.0404, 95.122, 1.7977, 5.76e-12, "strong"),
    ("groceries", "liquor", "bottled beer", 46, 5.2406, 7.806, 5.8926, 5.21e-23, "strong"),
    ("groceries", "yogurt", "curd", 170, 2.3256, 118.974, 1.4289, 7.37e-5, "weak"),
    ("groceries", "yogurt", "whole milk", 551, 1.5717, 498.719, 1.1048, 0.457, "none"),
    (
        "groceries",
        "citrus fruit,root vegetables",
        "other vegetables",
        102,
        3.0296,
        88.625,
        1.1509,
        0.271,
        "none",
    ),
    (
        "groceries",
        "Instant food products,soda",
        "hamburger meat",
        12,
        18.9957,
        10.253,
        1.1704,
        1,
        "none",
    ),
    ("bakery", "Coffee", "Pastry", 450, 1.1542, 351.785, 1.2792, 2.24e-6, "strong"),
]


@pytest.mark.parametrize("reference", REFERENCE, ids=lambda reference: reference[1])
def test_reference_rules_have_their_reference_evidence(reference):
    name, bought, also_bought, count, lift, expected, adjusted, p, verdict = reference
    baskets = read_baskets(public_file(f"{name}.csv"))
    row = count_rules(baskets, [Rule(bought.split(","), also_bought)]).iloc[0]
    assert (row["count"], row["evidence"]) == (count, verdict)
    assert [row["lift"], row["adjusted_lift"]] == pytest.approx([lift, adjusted], abs=1e-4)
    assert row["expected_count"] == pytest.approx(expected, abs=1e-3)
    assert row["extra_baskets"] == pytest.approx(count - expected, abs=1e-3)
    assert row["p_value"] == pytest.approx(p, rel=2e-3, abs=0)


def test_groceries_have_the_reference_bands():
    edges = size_bands(read_baskets(public_file("groceries.csv")).sizes)
    assert edges[:-1].tolist() == [*range(11), 12, 14, 16, 19, 22]


@pytest.mark.parametrize(
    ("name", "count", "strong"),
    [("groceries", 10, 36), ("bakery", 5, 20), ("groceries_members", 5, 0)],
)
def test_public_files_have_the_reference_number_of_strong_rules(name, count, strong):
    baskets = read_baskets(public_file(f"{name}.csv"))
    rules = find_rules(baskets, min_count=count, max_length=3, include_charges=True)
    assert (rules["evidence"] == "strong").sum() == strong


@pytest.mark.parametrize("seed", range(24))
def test_evidence_is_what_a_basket_by_basket_count_gives(seed, monkeypatch):
    rng, lists = random.Random(seed), oracle.random_lists(seed, 500, 16)
    stores = [rng.choice(["North", "South", "East", None]) for _ in lists] if seed % 2 else None
    if seed % 3 == 0:  # as if the table were too large to take at once
        monkeypatch.setattr(evidence, "_HISTOGRAM_CELLS", 50_000)
        monkeypatch.setattr(tally, "_MOST_WORDS", 2_000 if seed % 4 else 10**6)
    baskets = oracle.baskets_of(lists, segments={"Store": pd.Categorical(stores)} if stores else {})
    rules = find_rules(baskets, min_count=2, max_consequent=None, within=stores and "Store")
    sample = pd.concat([rules.head(6), rules.sample(min(len(rules), 14), random_state=seed)])
    assert len(sample)
    for row in sample.itertuples():
        expected, p, verdict = oracle.evidence_of(lists, row.antecedents, row.consequents, stores)
        assert (row.expected_count, row.p_value) == pytest.approx((expected, p), rel=1e-7, abs=0)
        assert row.evidence == verdict


def test_the_best_rules_come_first_and_evidence_hides_none():
    lists = oracle.random_lists(11, 2000)
    rules = find_rules(oracle.baskets_of(lists), min_count=3)
    order = list(
        zip(rules["evidence"].cat.codes, rules["extra_baskets"], rules["confidence"], strict=True)
    )
    assert [key[:2] for key in order] == sorted((key[:2] for key in order), reverse=True)
    assert order[0][2] >= order[1][2]
    assert oracle.as_counts(rules) == oracle.rules_of(lists, 3)


def test_a_count_exactly_on_the_margin_is_tested():
    on, under = excess_p(np.array([12, 11]), np.array([10.0, 10.0]), np.array([20, 20]))
    assert (on, under) == (pytest.approx(0.4143, abs=1e-4), 1)


def test_holm_stops_at_the_first_failure():
    assert holm(np.array([0.04, 0.01, 0.03, 0.005])).tolist() == [False, True, False, True]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("name", "count"), [("groceries", 10), ("bakery", 5), ("online_retail", 100)]
)
def test_nothing_is_strong_once_real_links_are_shuffled_away(name, count, seed):
    real = read_baskets(public_file(f"{name}.csv"))
    noise = shuffled(real, seed)
    assert (noise.item_counts == real.item_counts).all()
    rules = find_rules(noise, min_count=count, max_length=3)
    assert (rules["lift"] > 1.2).sum() > 500
    assert not (rules["evidence"] == "strong").any()
