import random

import pandas as pd
import pytest
from mlxtend.frequent_patterns import fpmax

from arm_dash import InputError, TooManyRulesError, find_itemsets
from tests import oracle


def as_dict(frame):
    return dict(zip(frame["items"], frame["count"], strict=True))


def by_definition(lists, min_count, kind):
    counts = oracle.itemsets_of(lists, min_count)
    return {
        items: count
        for items, count in counts.items()
        if not any(
            set(items) < set(other) and (kind == "maximal" or counts[other] == count)
            for other in counts
        )
    }


@pytest.mark.parametrize("kind", ["closed", "maximal"])
@pytest.mark.parametrize("seed", range(24))
def test_lengths_and_required_products_only_choose_among_the_true_ones(seed, kind):
    rng, lists = random.Random(seed), [*oracle.random_lists(seed, 60, 8), ["item 0", "item 1"]]
    baskets = oracle.baskets_of(lists)
    excluded, required = (rng.sample(baskets.items, rng.randint(0, most)) for most in (1, 2))
    min_count, longest = rng.randint(1, 6), rng.choice([1, 2, 3, 4, None])
    rest = [set(basket) - set(excluded) for basket in lists]
    expected = {
        items: count
        for items, count in by_definition(rest, min_count, kind).items()
        if len(items) <= (longest or 99) and (not required or set(items) & set(required))
    }
    found = find_itemsets(
        baskets,
        kind=kind,
        min_count=min_count,
        max_length=longest,
        exclude=excluded,
        require=required,
        require_consequents="item 0",  # an itemset has no sides
        engine="mlxtend" if seed % 6 == 0 else "native",
    )
    assert as_dict(found) == expected


@pytest.mark.parametrize("seed", range(10))
def test_maximal_itemsets_are_those_of_fpmax(seed):
    lists = oracle.random_lists(seed, 200, 12)
    baskets = oracle.baskets_of(lists)
    table = pd.DataFrame({item: [item in basket for basket in lists] for item in baskets.items})
    theirs = fpmax(table, 3.5 / len(lists), use_colnames=True)["itemsets"]
    for longest in (None, 4):
        ours = find_itemsets(baskets, kind="maximal", min_count=4, max_length=longest)["items"]
        assert set(map(frozenset, ours)) == {one for one in theirs if len(one) <= (longest or 99)}


def test_a_support_left_to_the_data_is_the_same_for_every_kind():
    lists = oracle.random_lists(5, 300, 9)
    baskets = oracle.baskets_of(lists)
    min_count = find_itemsets(baskets).attrs["settings"]["min_count"]
    closed = find_itemsets(baskets, kind="closed")
    assert closed.attrs["settings"]["min_count"] == min_count
    expected = by_definition(lists, min_count, "closed")
    assert as_dict(closed) == {items: expected[items] for items in expected if len(items) <= 4}


def test_a_refusal_names_a_length_that_leaves_room_to_look_one_further():
    twins = oracle.baskets_of([[f"item {number}" for number in range(40)]] * 2)
    with pytest.raises(TooManyRulesError) as refusal:
        find_itemsets(twins, kind="maximal", min_count=2, max_length=5)
    assert refusal.value.remedies == [{"max_length": 3}]


def test_an_unknown_kind_is_refused():
    with pytest.raises(InputError, match="all, closed, maximal"):
        find_itemsets(oracle.baskets_of([["a"]]), kind="max")
