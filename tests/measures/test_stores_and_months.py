"""A store's range or a season is no link, however many stores there are."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from arm_dash import Rule, check_holdout, count_rules, find_rules, read_baskets, synthetic
from tests import oracle

TRUE = {link.pair for link in (*synthetic.PLANTED, synthetic.STORE_ONLY, synthetic.SEASON_ONLY)}
RULE = Rule("y", "z")


@pytest.fixture(scope="module")
def shop():
    return read_baskets(synthetic.shop_lines())


def with_stores(baskets, stores):
    return replace(baskets, segments={"Store": pd.Categorical(stores)}, store_column="Store")


def ranged(on_sale, linked=lambda store, month: np.zeros_like(store, bool)):
    """Four stores for a year. Where y and z are on sale, each goes into 40% of baskets."""
    random = np.random.default_rng(0)
    store, month = random.integers(4, size=12_000), random.integers(12, size=12_000)
    held = random.random((12_000, 26)) < 0.2
    held[:, -2:] = (random.random((12_000, 2)) < 0.4) & on_sale(store, month)[:, None]
    held[:, -1] |= held[:, -2] & linked(store, month)
    lists = [[chr(ord("a") + item) for item in np.flatnonzero(row)] for row in held]
    dates = (np.datetime64("2026-01") + month).astype("datetime64[s]")
    return with_stores(oracle.baskets_of(lists, dates=dates), store)


@pytest.mark.parametrize(
    ("cause", "on_sale"),
    [
        ("store", lambda store, month: store == 0),
        ("month", lambda store, month: month < 2),
        ("store and month", lambda store, month: (store == 0) & (month < 3)),
    ],
)
def test_an_explained_rule_has_the_figures_of_the_test_that_explains_it(cause, on_sale):
    baskets = ranged(on_sale)
    parts = {"store": baskets.segments["Store"].codes.tolist(), "month": baskets.dates.tolist()}
    strata = list(zip(*(parts[name] for name in cause.split(" and ")), strict=True))
    assert oracle.evidence_of(baskets.to_lists(), "y", "z")[2] == "strong"
    expected, p, _ = oracle.evidence_of(baskets.to_lists(), "y", "z", strata)
    row = count_rules(baskets, [RULE]).iloc[0]
    assert (row["evidence"], row["explained_by"]) == ("none", cause)
    assert (row["expected_count"], row["p_value"]) == pytest.approx((expected, p))
    assert row["extra_baskets"] == pytest.approx(row["count"] - expected)


@pytest.mark.parametrize(("weeks", "within"), [(4, None), (48, None), (48, "month")])
def test_a_range_that_sells_for_one_week_is_no_link(weeks, within):
    baskets = ranged(lambda store, month: (store == 0) & (month < 48 // weeks))
    month = baskets.dates.astype("datetime64[M]").astype(int) % 12
    days = 7 * (month // (48 // weeks) * 4 + baskets.segments["Store"].codes)
    dates = (np.datetime64("2026-01-05") + days + np.arange(len(days)) % 7).astype("datetime64[s]")
    dated = replace(baskets, dates=dates, store_column=None)
    row = count_rules(dated, [RULE], within=within).iloc[0]
    assert (row["evidence"], row["explained_by"]) == ("none", "week")
    months = dates.astype("datetime64[M]").astype(int) if within else 0
    expected = oracle.evidence_of(baskets.to_lists(), "y", "z", (1000 * months + days).tolist())[0]
    assert row["expected_count"] == pytest.approx(expected)


def test_a_true_link_within_a_range_stays_strong():
    baskets = ranged(lambda store, month: store == 0, lambda store, month: month >= 0)
    row = count_rules(baskets, [RULE]).iloc[0]
    assert row["evidence"] == "strong"
    assert pd.isna(row["explained_by"])


def test_a_range_does_not_confirm_a_link_that_has_ended():
    baskets = ranged(lambda store, month: store == 0, lambda store, month: month < 8)
    assert check_holdout(baskets, require="y").rules["verdict"].tolist() == ["not confirmed"] * 2


@pytest.mark.parametrize("stores", [40, 400, 7_000])
def test_stores_drawn_at_random_explain_nothing(shop, stores):
    shop = replace(shop, store_column=None)
    settings = {"min_evidence": "strong", "exclude": synthetic.REGIONAL_RANGE.products}
    scattered = with_stores(shop, np.random.default_rng(0).integers(stores, size=len(shop)))
    assert find_rules(scattered, **settings).equals(find_rules(shop, **settings))


def test_a_range_is_still_seen_through_among_hundreds_of_small_stores(shop):
    branch = np.random.default_rng(0).integers(100, size=len(shop))
    chain = with_stores(shop, shop.segments["Store"].codes.astype(int) * 100 + branch)
    strong = find_rules(chain, max_length=2, min_evidence="strong")
    assert {frozenset(a + b) for a, b in oracle.keys_of(strong)} == TRUE


def test_baskets_with_no_date_do_not_switch_the_check_off(shop):
    dates = np.where(np.arange(len(shop)) % 10, shop.dates, np.datetime64("NaT"))
    pairs = [Rule(*pair) for pair in combinations(synthetic.SEASONAL_RANGE.products, 2)]
    assert set(count_rules(replace(shop, dates=dates), pairs)["explained_by"]) == {"month"}


def test_a_rule_has_the_same_verdict_alone_as_among_the_others(shop):
    rules = find_rules(shop, max_consequent=None).head(150)
    sample = rules[rules["customers"].notna()].iloc[::4]
    alone = pd.concat([count_rules(shop, [Rule(*key)]) for key in oracle.keys_of(sample)])
    columns = ["expected_count", "p_value", "evidence", "customers", "explained_by"]
    pd.testing.assert_frame_equal(alone[columns].set_axis(sample.index), sample[columns])


def test_a_weeks_promotion_in_one_store_is_no_link():
    random = np.random.default_rng(0)
    store, day = random.integers(4, size=60_000), random.integers(364, size=60_000)
    held = random.random((60_000, 26)) < 0.1
    is_promoted = (store == 0) & (day // 7 == 22)
    held[:, -2:] = random.random((60_000, 2)) < np.where(is_promoted, 0.7, 0.03)[:, None]
    lists = [[chr(ord("a") + item) for item in np.flatnonzero(row)] for row in held]
    dates = (np.datetime64("2026-01-05") + day).astype("datetime64[s]")
    row = count_rules(with_stores(oracle.baskets_of(lists, dates=dates), store), [RULE]).iloc[0]
    assert (row["evidence"], row["explained_by"]) == ("none", "store and week")


def test_undated_baskets_among_dated_ones_share_their_season():
    random = np.random.default_rng(0)
    month, held = np.arange(12_000) // 1000, random.random((12_000, 26)) < 0.2
    held[:, -2:] = (random.random((12_000, 2)) < 0.4) & (month == 11)[:, None]
    lists = [[chr(ord("a") + item) for item in np.flatnonzero(row)] for row in held]
    dates = (np.datetime64("2026-01") + month).astype("datetime64[s]")
    dates[random.random(12_000) < 0.5] = np.datetime64("NaT", "s")
    row = count_rules(oracle.baskets_of(lists, dates=dates), [RULE]).iloc[0]
    assert (row["evidence"], row["explained_by"]) == ("none", "month")
