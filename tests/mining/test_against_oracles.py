import random

import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori, association_rules
from mlxtend.preprocessing import TransactionEncoder

from arm_dash import find_itemsets, find_rules, to_mlxtend
from tests import oracle


def one_hot(lists):
    encoder = TransactionEncoder()
    return pd.DataFrame(encoder.fit_transform(lists), columns=encoder.columns_)


@pytest.mark.parametrize("seed", range(60))
def test_rules_are_those_that_brute_force_finds(seed):
    rng, lists = random.Random(seed), oracle.random_lists(seed)
    count, length = rng.randint(1, 12), rng.choice([2, 3, 4, 6, None])
    consequent = rng.choice([1, 1, 2, None])
    confidence, lift = rng.choice(["0", "0.3", "0.6", "0.75", "1"]), rng.choice(["0", "1", "1.25"])
    found = find_rules(
        oracle.baskets_of(lists),
        min_count=count,
        min_confidence=float(confidence),
        min_lift=float(lift),
        max_length=length,
        max_consequent=consequent,
        evidence=False,
    )
    expected = oracle.rules_of(lists, count, confidence, lift, length, consequent)
    assert len(found) == len(expected)
    assert oracle.as_counts(found) == expected


@pytest.mark.parametrize("seed", range(30))
def test_itemsets_are_those_that_brute_force_finds(seed):
    lists, count, length = (
        oracle.random_lists(seed, 700),
        1 + seed % 7 * 3,
        [1, 2, 3, None][seed % 4],
    )
    found = find_itemsets(oracle.baskets_of(lists), min_count=count, max_length=length)
    assert dict(zip(found["items"], found["count"], strict=True)) == oracle.itemsets_of(
        lists, count, length
    )
    assert found["count"].is_monotonic_decreasing


@pytest.mark.parametrize("seed", range(5))
def test_a_long_tail_of_items_is_counted_like_any_other(seed):
    rng = random.Random(seed)
    lists = [
        {str(int(rng.paretovariate(0.4))) for _ in range(rng.randint(0, 9))} for _ in range(2000)
    ]
    found = find_rules(oracle.baskets_of(lists), min_count=2, max_length=3, evidence=False)
    assert oracle.as_counts(found) == oracle.rules_of(lists, 2, max_length=3)


@pytest.mark.parametrize("seed", range(10))
def test_both_engines_give_the_same_table(seed):
    baskets = oracle.baskets_of(oracle.random_lists(seed))
    settings = {"min_count": [1, 3, None, 500][seed % 4], "max_consequent": None}
    for find in (find_rules, find_itemsets):
        native, other = find(baskets, **settings), find(baskets, engine="mlxtend", **settings)
        pd.testing.assert_frame_equal(native, other, check_exact=True)


@pytest.mark.parametrize("threads", ["1", "5"])
def test_the_number_of_threads_changes_nothing(threads, monkeypatch):
    baskets = oracle.baskets_of(oracle.random_lists(3, 900, 14))
    usual = find_rules(baskets, min_count=2)
    monkeypatch.setenv("ARM_DASH_THREADS", threads)
    pd.testing.assert_frame_equal(find_rules(baskets, min_count=2), usual, check_exact=True)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(10))
def test_to_mlxtend_gives_what_mlxtend_computes_itself(seed):
    lists = [[*basket, "always"] for basket in oracle.random_lists(seed, most_items=6)]
    baskets, settings = oracle.baskets_of(lists), {"min_count": 2, "max_length": None}
    theirs = apriori(one_hot(lists), min_support=1.5 / len(lists), use_colnames=True)
    ours = to_mlxtend(find_rules(baskets, max_consequent=None, **settings))

    def in_order(rules):
        keys = [(sorted(a), sorted(b)) for a, b in oracle.keys_of(rules)]
        return rules.iloc[sorted(range(len(keys)), key=keys.__getitem__)].reset_index(drop=True)

    for itemsets in (theirs, to_mlxtend(find_itemsets(baskets, **settings))):
        expected = association_rules(itemsets, min_threshold=0)
        pd.testing.assert_frame_equal(in_order(ours), in_order(expected), atol=1e-9)


@pytest.mark.parametrize(
    ("holding", "total", "support"), [(7, 25, 0.28), (7, 100, 0.07), (5, 6, 5 / 6), (1, 3, 1 / 3)]
)
def test_a_support_threshold_is_the_decimal_that_was_typed(holding, total, support):
    baskets = oracle.baskets_of([["a", "b"]] * holding + [["c"]] * (total - holding))
    for engine in ("native", "mlxtend"):
        assert len(find_rules(baskets, min_support=support, engine=engine)) == 2
        assert len(find_rules(baskets, min_support=support + 1e-12, engine=engine)) == 0


def test_confidence_and_lift_thresholds_are_inclusive():
    baskets = oracle.baskets_of([["a", "b"]] * 3 + [["a"], ["c"]])
    assert len(find_rules(baskets, min_confidence=0.75, min_lift=1.25)) == 2
    assert len(find_rules(baskets, min_confidence=0.7500000001)) == 1
    assert len(find_rules(baskets, min_lift=1.2500000001)) == 0
