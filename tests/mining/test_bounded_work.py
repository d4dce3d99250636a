import multiprocessing
import os
import threading

import numpy as np
import pytest

from arm_dash import (
    InputError,
    TooManyRulesError,
    find_itemsets,
    find_rules,
    on_progress,
    read_baskets,
)
from arm_dash.analysis import search
from arm_dash.mining import apriori
from arm_dash.mining.budget import count_steps, mine_within_budget
from arm_dash.mining.eclat import COUNT
from arm_dash.mining.index import rarest_first
from arm_dash.mining.rules import splits_by_length
from tests import oracle
from tests.public_data import public_file

TWINS = oracle.baskets_of([[f"item {number}" for number in range(40)]] * 2)


def assert_refused_with_remedies(find, baskets, **settings):
    with pytest.raises(TooManyRulesError, match="It will work with") as refusal:
        find(baskets, **settings)
    for remedy in refusal.value.remedies:
        assert f"{next(iter(remedy.values())):,}" in str(refusal.value)
        lighter = settings | remedy | ({"min_support": None} if "min_count" in remedy else {})
        assert len(find(baskets, **lighter))
    return refusal.value.remedies


@pytest.mark.parametrize("find", [find_rules, find_itemsets])
@pytest.mark.parametrize("support", [None, 0.5])
def test_two_large_identical_baskets_are_refused_with_a_length_that_works(find, support):
    remedies = assert_refused_with_remedies(find, TWINS, min_support=support, max_length=None)
    assert remedies == [{"max_length": 4}]


def test_the_mlxtend_engine_is_bounded_too():
    with pytest.raises(TooManyRulesError):
        find_rules(TWINS, min_count=1, max_length=None, engine="mlxtend")


@pytest.mark.parametrize("length", [5, None])
def test_chess_at_one_percent_is_refused_with_a_support_and_a_length_that_work(length):
    chess = read_baskets(public_file("chess.dat"))
    remedies = assert_refused_with_remedies(find_rules, chess, min_support=0.01, max_length=length)
    assert [list(remedy) for remedy in remedies] == [["min_count"], ["max_length"]]


@pytest.mark.parametrize("limit", ["MAX_ITEMSETS", "MAX_RULES", "MAX_SPLITS"])
def test_a_result_at_a_limit_is_whole_and_one_past_it_is_refused(limit, monkeypatch):
    lists = oracle.random_lists(5)
    rules = oracle.rules_of(lists)
    size = len(oracle.itemsets_of(lists, 1, 4) if limit == "MAX_ITEMSETS" else rules)
    monkeypatch.setattr(search, limit, size)
    assert oracle.as_counts(find_rules(oracle.baskets_of(lists), min_count=1)) == rules
    monkeypatch.setattr(search, limit, size - 1)
    with pytest.raises(TooManyRulesError):
        find_rules(oracle.baskets_of(lists), min_count=1)


def test_the_mlxtend_engine_refuses_a_table_that_is_too_large(monkeypatch):
    monkeypatch.setattr(apriori, "MAX_CELLS", 10)
    with pytest.raises(InputError, match="Use the native engine"):
        find_rules(TWINS, max_length=2, engine="mlxtend")


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("sample", [10**6, 30])
def test_a_budget_gives_the_lowest_step_that_fits_and_all_its_itemsets(seed, sample, monkeypatch):
    monkeypatch.setattr("arm_dash.mining.budget._SAMPLE", sample)
    lists, budget = oracle.random_lists(seed, 600, 24), 30 * 2**seed
    baskets, counts = oracle.baskets_of(lists), oracle.itemsets_of(lists, 1, 3)
    ranked = rarest_first(baskets, baskets.item_counts > 0)
    found, floor = mine_within_budget(baskets, ranked, 1, 3, splits_by_length(1), budget)

    def rules_at(step):
        return sum(
            len(items) for items, count in counts.items() if count >= step and len(items) > 1
        )

    assert floor == min(step for step in count_steps(len(lists)) if rules_at(step) <= budget)
    assert sorted(found[:, COUNT]) == sorted(count for count in counts.values() if count >= floor)


def test_progress_is_reported_in_the_calling_thread():
    reports = []
    with on_progress(
        lambda stage, share: reports.append((stage, share, threading.current_thread()))
    ):
        find_rules(TWINS, max_length=3)
    assert "Counting itemsets" in {stage for stage, _, _ in reports}
    assert all(
        0 <= share <= 1 and thread is threading.current_thread() for _, share, thread in reports
    )


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_forked_after_mining_can_mine():
    def mine():
        assert len(find_rules(TWINS, max_length=2)) == 40 * 39

    mine()
    child = multiprocessing.get_context("fork").Process(target=mine, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_listener_cancels_a_search_that_would_take_minutes_and_its_threads_end():
    noise = np.random.default_rng(0).random((40_000, 600)) < 0.5  # every pair frequent, no triple
    baskets = oracle.Baskets(
        np.cumsum([0, *noise.sum(axis=1)]),
        np.nonzero(noise)[1].astype(np.int32),
        tuple(map(str, range(600))),
    )
    before = set(threading.enumerate())

    def cancel(stage, _share):
        if stage == "Counting itemsets":
            raise KeyboardInterrupt

    with on_progress(cancel), pytest.raises(KeyboardInterrupt):
        find_rules(baskets, min_support=0.2)
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()
