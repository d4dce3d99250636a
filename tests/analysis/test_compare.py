"""Only a changed link differs. A product that sells more is listed as just that."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from arm_dash import Rule, compare, read_baskets, synthetic
from arm_dash.analysis.compare import compare_rules, describe_difference, pooled_baskets
from arm_dash.measures.difference import group_difference
from arm_dash.measures.link_change import link_change_p
from arm_dash.mining.rules import given_rules
from tests import oracle
from tests.public_data import public_file

SIDES = ("Side", "one", "other")
STORES = ("Store", "Station", "High Street")


def two_groups(seed=0, size=6_000):
    """Each basket's products as a frame, where a leads to b alike in both halves."""
    random = np.random.default_rng(seed)
    held = pd.DataFrame(random.random((2 * size, 20)) < 0.12, columns=[*"abcdefghijklmnopqrst"])
    held["b"] |= held["a"] & (random.random(2 * size) < 0.3)
    return held, np.arange(2 * size) >= size, random.random(2 * size)


def compared(held, is_other, segments=None, within=None, **extras):
    lists = [list(held.columns[row]) for row in held.to_numpy()]
    segments = {"Side": np.where(is_other, "other", "one"), **(segments or {})}
    segments = {name: pd.Categorical(values) for name, values in segments.items()}
    baskets = oracle.baskets_of(lists, segments=segments, **extras)
    return compare(baskets, *SIDES, max_length=2, within=within)


def differing(result):
    return {"".join(sorted(a + b)) for a, b in oracle.keys_of(result.rules.query("differs"))}


@pytest.mark.parametrize("product", "abc")
@pytest.mark.parametrize("change", ["added at random", "half sold out", "never sold"])
def test_a_product_that_sells_more_changes_no_link(product, change):
    held, is_other, chance = two_groups()
    if change == "added at random":
        held[product] |= is_other & (chance < 0.25)
    else:
        held[product] &= is_other | (chance < (0.5 if change == "half sold out" else 0))
    result = compared(held, is_other)
    assert differing(result) == set()
    assert result.products[["item", "sells_more_in", "only_there"]].to_numpy().tolist() == [
        [product, "other", change == "never sold"]
    ]
    counts = held[product].groupby(is_other).sum().tolist()
    assert result.products.loc[0, ["count_first", "count_second"]].tolist() == counts


@pytest.mark.parametrize("partner", "bc")
def test_a_new_or_stronger_link_differs_and_is_not_also_told_as_popularity(partner):
    held, is_other, chance = two_groups()
    held[partner] |= held["a"] & is_other & (chance < 0.6)
    result = compared(held, is_other)
    assert differing(result) == {f"a{partner}"}
    assert oracle.keys_of(result.rules)[0] == (("a",), (partner,))
    assert result.products.empty


def test_a_link_missing_from_a_small_group_is_found_beside_a_large_one():
    held, _, chance = two_groups()
    is_other = chance < 0.06
    held["d"] |= held["c"] & ~is_other
    assert differing(compared(held, is_other)) == {"cd"}


def test_one_customer_makes_no_difference():
    held, is_other, chance = two_groups()
    is_order = is_other & (chance < 0.08)
    held.loc[is_order, ["c", "d"]] = True
    assert "cd" in differing(compared(held, is_other))
    result = compared(held, is_other, customers=np.where(is_order, 0, -1).astype(np.int32))
    assert result.sentence.startswith("Nothing differs")


def test_within_reaches_the_test():
    held, is_other, chance = two_groups()
    is_lunch = chance < np.where(is_other, 0.85, 0.15)  # the link is the same, but the mix is not
    held["d"] |= held["c"] & is_lunch
    meals = {"Meal": np.where(is_lunch, "lunch", "dinner")}
    assert differing(compared(held, is_other, meals)) == {"cd"}
    assert differing(compared(held, is_other, meals, within="Meal")) == set()


def in_stores(held, is_other, stores):
    return compared(held, is_other, {"Store": stores.astype(str)}, store_column="Store")


@pytest.mark.parametrize("rise", [0, 0.1])
def test_trade_that_moves_between_stores_changes_no_link(rise):
    held, is_other, chance = two_groups()
    is_north = chance < np.where(is_other, 0.15, 0.85)
    rate = 0.9 * is_north + rise * is_other  # flat or rising in each store, but falling overall
    held["d"] |= held["c"] & (np.random.default_rng(1).random(len(held)) < rate)
    assert differing(compared(held, is_other)) == {"cd"}
    assert in_stores(held, is_other, is_north).sentence.startswith("Nothing differs")


@pytest.mark.parametrize("change", ["product", "link"])
def test_a_real_change_beside_a_shift_in_trade_is_told_as_what_it_is(change):
    held, is_other, chance = two_groups(size=30_000)
    is_north = chance < np.where(is_other, 0.15, 0.85)
    linked, changed = np.random.default_rng(1).random((2, len(held)))
    held["d"] |= held["c"] & is_north & (linked < 0.7)
    if change == "link":
        held["d"] |= held["c"] & ~is_other & (changed < 0.5)
    else:
        held["d"] &= ~is_other | (changed < 0.5)  # half sold out
    result = in_stores(held, is_other, is_north)
    assert differing(result) == ({"cd"} if change == "link" else set())
    assert change == "link" or "d" in set(result.products["item"])


@pytest.mark.parametrize("what", ["link", "product"])
def test_a_store_that_opens_in_high_season_is_compared_in_that_season(what):
    held, is_other, chance = two_groups()
    month = np.where(is_other, 3, np.arange(len(held)) % 4)
    held["d"] |= (month == 3) & (held["c"] if what == "link" else chance < 0.3)
    dates = (np.datetime64("2026-01") + month).astype("datetime64[s]")
    assert not compared(held, is_other).sentence.startswith("Nothing differs")
    assert compared(held, is_other, dates=dates).sentence.startswith("Nothing differs")


@pytest.mark.parametrize("stores", ["two", "tiny", "none shared", "hardly shared"])
def test_a_link_that_changed_in_every_store_still_differs(stores):
    held, is_other, chance = two_groups()
    held["d"] |= held["c"] & is_other & (chance < 0.7)
    held["e"] |= is_other & (chance > 0.9)
    number = np.arange(len(held))
    store = {
        "two": number % 2,
        "tiny": number % 300,
        "none shared": is_other,
        "hardly shared": np.where(number % 500, is_other, 2),
    }[stores]
    result = in_stores(held, is_other, store)
    assert differing(result) == {"cd"}
    assert result.products["item"].tolist() == ["e"]


def test_periods_cut_in_mid_month_are_not_judged_by_that_month():
    held, is_other, chance = two_groups()
    day = np.arange(len(held)) * 90 // len(held)
    held["d"] |= held["c"] & (day >= 60) & (chance < 0.9)
    dates = (np.datetime64("2026-01-01") + day).astype("datetime64[s]")
    assert differing(compared(held, is_other, dates=dates)) == {"cd"}


def test_products_that_were_on_sale_at_different_times_had_no_weaker_link():
    held, is_other, chance = two_groups()
    month = np.where(is_other, 2, chance < 0.5)
    held["a"] &= (month != 0) | (chance < 0.55)
    held["b"] &= (month != 1) | (chance < 0.05)
    dates = (np.datetime64("2026-01") + month).astype("datetime64[s]")
    assert "ab" not in differing(compared(held, is_other, dates=dates))


@pytest.mark.parametrize("within", ["store", "month"])
def test_holding_within_what_is_compared_still_compares(shop, within):
    periods = ("date", ("2025-06-01", "2025-08-31"), ("2025-02-01", "2025-04-30"))
    for groups, link in ((STORES, synthetic.STORE_ONLY), (periods, synthetic.SEASON_ONLY)):
        rules = compare(shop, *groups, within=within).rules
        assert {frozenset(a + b) for a, b in oracle.keys_of(rules.query("differs"))} == {link.pair}


def test_the_confidence_test_is_what_a_basket_by_basket_count_gives():
    held, is_other, chance = two_groups(size=1_500)
    held["b"] |= held["a"] & is_other & (chance < 0.6)
    lists = [list(held.columns[row]) for row in held.to_numpy()]
    baskets, strata = oracle.baskets_of(lists), np.arange(len(lists)) % 3
    edges = oracle.band_edges([len(basket) for basket in lists])
    expected, _, p = oracle.expectation(
        ((stratum, oracle.band_of(len(basket) - 1, edges)), bool(other), "b" in basket)
        for basket, other, stratum in zip(lists, is_other, strata, strict=True)
        if "a" in basket
    )
    found = group_difference(baskets, given_rules(baskets, [([0], [1])]), is_other, strata)
    count = (held["a"] & held["b"] & is_other).sum()
    assert np.ravel(found[:2]) == pytest.approx([count - expected, 2 * p], rel=1e-9, abs=0)


def test_the_link_test_is_the_textbook_one_for_two_plain_tables():
    tables = [(300, 700, 300, 8_700), (100, 900, 500, 8_500)]  # both, a alone, b alone, neither
    groups, logs, variances = [], [], []
    for both, a, b, neither in tables:
        # Sizes of 40 and up share the last band, whatever is taken off them.
        filler = [f"x{number}" for number in range(50)]
        kinds = [["a", "b"]] * both + [["a"]] * a + [["b"]] * b + [[]] * neither
        groups.append(oracle.baskets_of([(kind + filler)[:50] for kind in kinds]))
        rates = np.array([[both / (both + x), y / (y + neither)] for x, y in ((a, b), (b, a))])
        totals = np.array([[both + x, y + neither] for x, y in ((a, b), (b, a))])
        lacking = (1 - rates[:, 0]) / (1 - rates[:, 1])
        logs.append([*np.log(rates[:, 0] / rates[:, 1]), *-lacking])
        of_ratio = ((1 - rates) / (rates * totals)).sum(axis=1)
        variances.append([*of_ratio, *lacking**2 * (rates / ((1 - rates) * totals)).sum(axis=1)])
    z = (np.subtract(*logs) / np.sqrt(np.add(*variances))).min()
    p = link_change_p(given_rules(groups[0], [([0], [1])]), [(group, None) for group in groups])
    assert norm.isf(p[0, 0]) == pytest.approx(z, rel=0.01)


@pytest.mark.parametrize("added_to", [None, "every basket", "Tea"])
def test_cookies_in_the_bakery(added_to):
    lines = pd.read_csv(public_file("bakery.csv")).query("Item != 'NONE'")
    later = lines[pd.to_datetime(lines["Date"], dayfirst=True) >= "2017-02-01"]
    later = (later[later["Item"] == "Tea"] if added_to == "Tea" else later).drop_duplicates(
        "Transaction"
    )
    added = later.sample(frac=0.15 if added_to else 0, random_state=0).assign(Item="Cookies")
    periods = (None, "2017-01-31"), ("2017-02-01", None)
    bakery = read_baskets(pd.concat([lines, added]).sort_values("Transaction"))
    result = compare(bakery, "date", *periods, min_count=20, max_length=2)
    expected = [(("Tea",), ("Cookies",))] if added_to == "Tea" else []
    assert oracle.keys_of(result.rules.query("differs"))[:1] == expected
    assert (("Coffee",), ("Cookies",)) not in oracle.keys_of(result.rules.query("differs"))
    assert ("Cookies" in set(result.products["item"])) == (added_to == "every basket")


def test_given_rules_have_the_figures_and_verdicts_of_the_whole_comparison(shop):
    whole = compare(shop, *STORES).rules.head(40)[::-1].reset_index(drop=True)
    given = compare_rules(shop, *STORES, [Rule(*key) for key in oracle.keys_of(whole)]).rules
    assert whole["differs"].any()
    assert oracle.keys_of(given) == oracle.keys_of(whole)
    pd.testing.assert_frame_equal(given.iloc[:, 2:], whole.iloc[:, 2:])


def test_a_rule_that_would_pass_alone_is_no_bolder_than_in_the_table():
    held, is_other, chance = two_groups(size=2_000)
    held["b"] |= held["a"] & is_other & (chance < 0.5)
    lists = [list(held.columns[row]) for row in held.to_numpy()]
    sides = pd.Categorical(np.where(is_other, "other", "one"))
    baskets = oracle.baskets_of(lists, segments={"Side": sides})
    row = compare_rules(baskets, *SIDES, [Rule("a", "b")]).rules.iloc[0]
    assert row["p_value"] < 0.05
    assert not row["differs"]
    assert not compare(baskets, *SIDES).rules["differs"].any()


def test_given_rules_ignore_thresholds_and_read_as_sentences(shop, lines, receipts_with):
    rules = [Rule("Croissant", "Iced coffee"), Rule("Gone", "Gin"), Rule("Gin", "Gone")]
    result = compare_rules(shop, *STORES, rules, min_count=10**6, min_lift=99)
    store = lines.groupby("Receipt")["Store"].first()
    linked, no_antecedent, no_consequent = (
        describe_difference(row, result.labels) for row in result.rules.to_dict("records")
    )
    for name in STORES[1:]:
        a, c = (
            (store[list(receipts_with(names))] == name).sum()
            for names in (["Croissant"], ["Croissant", "Iced coffee"])
        )
        assert f"In {name}, {c:,} of {a:,} baskets with Croissant" in linked
    assert linked.endswith("The link really is stronger in Station.")
    assert no_antecedent.startswith("In Station, no basket holds Gone.")
    assert no_consequent.endswith("(0%) also hold Gone. The link is not shown to differ.")
    assert len(pooled_baskets(shop, *STORES)) == store.isin(STORES[1:]).sum()
    assert compare_rules(shop, *STORES, []).rules.empty
