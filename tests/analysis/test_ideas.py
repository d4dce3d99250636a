"""Ideas are the strong pairs, once for each two ranges, as offers with a cautious value."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from arm_dash import InputError, Rule, find_rules, read_baskets, synthetic, to_csv, to_json, what_if
from arm_dash.analysis.find import prepare
from arm_dash.analysis.ideas import find_bundles, find_ideas, search_offers
from arm_dash.analysis.scope import eligible
from arm_dash.analysis.strong_pairs import (
    for_strong_rules,
    like_baskets,
    likely_pairs,
    pair_table,
    passing_rows,
)
from arm_dash.mining.holders import holders_of
from tests import oracle
from tests.analysis.gift_shop import MUGS, gift_lines
from tests.public_data import public_file


def sets_of(frame):
    return [
        frozenset(a + b) for a, b in zip(frame["antecedents"], frame["consequents"], strict=True)
    ]


def linked_lists(seed):
    """Baskets of uneven size, with links of every strength down to a handful of baskets."""
    random = np.random.default_rng(seed)
    held = random.random((1_500, 40)) < random.random((1_500, 1)) ** 2 * np.geomspace(
        0.4, 0.004, 40
    )
    for one, other in random.integers(40, size=(20, 2)):
        held[:, other] |= held[:, one] & (random.random(1_500) < random.random() ** 0.5)
    return [[f"p{item}" for item in np.flatnonzero(row)] for row in held if row.any()]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("within", [None, "Store"])
def test_the_quick_search_misses_no_pair_that_mining_everything_finds_strong(seed, within):
    lists = linked_lists(seed)
    stores = pd.Categorical([f"s{len(names) % 2 + row % 2}" for row, names in enumerate(lists)])
    baskets = oracle.baskets_of(lists, segments={"Store": stores})
    every = find_rules(baskets, min_count=1, max_length=2, min_evidence="strong", within=within)
    settings = for_strong_rules(prepare(baskets, None, {"within": within})[1])
    pairs = likely_pairs(
        holders_of(baskets), like_baskets(baskets, settings), eligible(baskets, settings)
    )
    table = pair_table(baskets, pairs, settings)
    assert len(every) > 4
    assert oracle.as_counts(table.frame(passing_rows(table))) == oracle.as_counts(every)


def test_the_ideas_of_the_synthetic_shop_are_its_planted_links_whatever_the_sliders(shop):
    planted = (*synthetic.PLANTED, synthetic.STORE_ONLY, synthetic.SEASON_ONLY)
    ideas = find_ideas(shop, min_support=0.5, min_confidence=0.99, min_lift=50, evidence=False)
    assert Counter(sets_of(ideas)) == Counter(link.pair for link in planted)
    assert ideas["extra_baskets"].is_monotonic_decreasing
    assert ideas.attrs["notes"] == (
        "The data has no product code column, so some variants may not be recognised.",
    )


def test_the_cheap_add_on_is_offered_with_the_dear_product(shop):
    offers = oracle.keys_of(find_ideas(shop))
    assert (("Gin",), ("Tonic water",)) in offers
    assert (("Birthday cake",), ("Cake candles",)) in offers


def test_an_ideas_figures_agree_with_pandas_and_with_the_what_if(shop, lines, receipts_with):
    [idea] = find_ideas(shop, conversion=0.25, require=["Gin"]).to_dict("records")
    both = receipts_with(["Gin", "Tonic water"])
    missed = len(receipts_with(["Gin"]) - both)
    tonic = lines[lines["Receipt"].isin(both) & (lines["Product"] == "Tonic water")]
    assert (idea["count"], idea["missed_baskets"]) == (len(both), missed)
    assert idea["gain_revenue"] == pytest.approx(missed * 0.25 * tonic["Amount"].median())
    assert idea["gain_profit"] == pytest.approx(missed * 0.25 * tonic["Profit"].median())
    assert idea["gain_revenue"] == pytest.approx(
        what_if(shop, Rule("Gin", "Tonic water"), 0.25).revenue
    )
    assert idea["sentence"].startswith("Offer Tonic water with Gin: ")
    assert f"25% of the other {missed:,} " in idea["sentence"]


@pytest.mark.parametrize("by", ["revenue", "profit"])
def test_sorting_by_money(shop, by):
    ideas = find_ideas(shop, by=by)
    assert ideas[f"link_{by}"].is_monotonic_decreasing
    assert not ideas["extra_baskets"].is_monotonic_decreasing


def test_variants_are_folded_and_obvious_matches_come_last():
    ideas = find_ideas(read_baskets(gift_lines()))
    [coaster] = ideas[ideas["consequents"] == ("Coaster",)].to_dict("records")
    assert coaster["antecedents"][0] in MUGS
    assert coaster["variant_links"] == len(MUGS) - 1
    assert {"Pasta", "Pasta sauce"} in sets_of(ideas)
    assert sets_of(ideas)[-1] == {"Spotty paper cups", "Spotty paper plates"}
    assert ideas["alike"].tolist() == [False, False, True]


def hub_and_pairs(pairs):
    spokes = [["hub", f"spoke{number}"] for number in range(5) for _ in range(40)]
    others = [[f"left{number}", f"right{number}"] for number in range(pairs) for _ in range(20)]
    return read_baskets(
        spokes + others + [["bread", "milk"], ["milk", "tea"], ["bread", "tea"]] * 900
    )


def test_a_products_third_link_waits_until_after_the_first_twenty():
    has_hub = ["hub" in pair for pair in sets_of(find_ideas(hub_and_pairs(25)))]
    assert (sum(has_hub[:20]), sum(has_hub)) == (2, 5)


def test_a_short_list_says_what_it_left_out_and_how_to_see_it():
    baskets = hub_and_pairs(3)
    ideas = find_ideas(baskets)
    assert len(ideas) == 5
    assert "leaves out 3 links" in ideas.attrs["notes"][0]
    assert len(find_ideas(baskets, require=["hub"])) == 5


def test_scope_exclusions_and_top_apply(shop):
    assert "Gin" not in set().union(*sets_of(find_ideas(shop, exclude=["Gin"])))
    assert synthetic.STORE_ONLY.pair not in sets_of(find_ideas(shop, where={"Store": ["Harbour"]}))
    assert sets_of(find_ideas(shop, top=3)) == sets_of(find_ideas(shop))[:3]


def test_the_only_bundle_in_the_synthetic_shop_is_its_family_of_three(shop, receipts_with):
    bundles = find_bundles(shop)
    assert sets_of(bundles) == [{"Tortilla chips", "Salsa", "Guacamole"}]
    assert bundles.loc[0, "count"] == len(receipts_with(sets_of(bundles)[0]))


@pytest.mark.parametrize(("needs_both", "expected"), [(True, [{"p0", "p1", "p2"}]), (False, [])])
def test_a_bundle_needs_a_third_product_that_both_others_lead_to(needs_both, expected):
    random = np.random.default_rng(0)
    held = random.random((6_000, 40)) < 0.1
    held[:, 1] |= held[:, 0] & (random.random(6_000) < 0.5)
    held[:, 2] |= held[:, 0] & (held[:, 1] | (not needs_both)) & (random.random(6_000) < 0.7)
    lists = [[f"p{item}" for item in np.flatnonzero(row)] for row in held if row.any()]
    assert sets_of(find_bundles(oracle.baskets_of(lists), require_consequents=["p2"])) == expected


@pytest.mark.parametrize("find", [find_ideas, find_bundles])
@pytest.mark.parametrize("lists", [[["tea"]], [["tea", "jam"], ["tea"]]])
def test_a_bare_tiny_file_gets_an_empty_table_and_is_told_what_is_missing(find, lists):
    ideas = find(read_baskets(lists))
    assert json.loads(to_json(ideas)) == []
    assert b"sentence" in to_csv(ideas)
    for missing in ("enough evidence", "price", "date", "customer", "category", "product code"):
        assert missing in " ".join(ideas.attrs["notes"])


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"conversion": 10}, "share from 0 to 1"),
        ({"conversion": "10%"}, "share from 0 to 1"),
        ({"by": "lift"}, "by must be one of"),
        ({"by": "profit"}, "profit or cost column"),
    ],
)
def test_a_wrong_request_names_its_cause(wrong, cause):
    with pytest.raises(InputError, match=cause):
        find_ideas(read_baskets([["tea", "jam"]]), **wrong)


def test_the_first_ideas_of_a_gift_wholesaler_are_not_colours_of_one_product():
    first = sets_of(find_ideas(read_baskets(public_file("online_retail.csv"))))[:20]
    kinds = ("BAG", "TEACUP", "CLOCK", "SIGN", "BUNTING", "CAKE CASES", "APRON", "BOTTLE", "BOWL")
    assert sum(all(kind in name for name in pair) for pair in first for kind in kinds) <= 2
    assert max(Counter(name for pair in first for name in pair).values()) <= 2


def test_one_search_can_be_ranked_again_and_again(shop):
    offers = search_offers(shop, 2)
    first, second = offers.ranked(0.1, "profit"), offers.ranked(0.5, "baskets")
    assert first["link_profit"].is_monotonic_decreasing
    assert second["gain_baskets"].tolist() == (second["missed_baskets"] / 2).tolist()
    assert offers.ranked(0.1, "profit").equals(first)


GIN_AND_TONIC = Rule("Gin", "Tonic")


def bar_lines():
    """A year in four stores. Tonic goes with Gin, and Lime with the two together."""
    random, total = np.random.default_rng(1), 6_000
    held = pd.DataFrame(random.random((total, 30)) < 0.1).add_prefix("p")
    held["Gin"] = random.random(total) < 0.3
    held["Tonic"] = random.random(total) < np.where(held["Gin"], 0.7, 0.1)
    held["Lime"] = random.random(total) < np.where(held["Gin"] & held["Tonic"], 0.8, 0.05)
    receipts, products = held.to_numpy().nonzero()
    lines = pd.DataFrame({"Receipt": receipts, "Product": held.columns[products]})
    lines["Date"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(receipts * 73 // total * 5, "D")
    lines["Store"] = random.choice(["North", "South", "East", "West"], total)[receipts]
    lines["Price"] = np.where(lines["Product"] == "Gin", 20.0, 2.0)
    return lines.assign(Cost=0.5)


def with_all(lines, *names):
    return set.intersection(*(set(lines["Receipt"][lines["Product"] == name]) for name in names))


def offer_of(frame, rule):
    return frame.iloc[oracle.keys_of(frame).index((rule.antecedents, rule.consequents))]


@pytest.mark.parametrize(
    ("find", "rule"), [(find_ideas, GIN_AND_TONIC), (find_bundles, Rule(["Gin", "Tonic"], "Lime"))]
)
@pytest.mark.parametrize(
    ("on_sale", "remark"),
    [
        ("Date >= '2025-09-03'", "before its first sale on 2025-09-03."),
        ("Date <= '2025-06-30'", "last sale on 2025-06-30. It stopped selling 180 days before"),
        ("Store == 'North'", "in 3 stores that never sold it."),
        ("Store != 'West' and Date >= '2025-03-02'", "2025-03-02 or in 1 store that never"),
    ],
)
def test_a_basket_is_missed_only_where_and_when_the_offer_was_on_sale(find, rule, on_sale, remark):
    lines = bar_lines()
    lines = lines[lines.eval(on_sale) | ~lines["Product"].isin(rule.consequents)]
    could = with_all(lines.query(on_sale), *rule.antecedents)
    missed = len(could - with_all(lines, *rule.consequents))
    left_out = len(with_all(lines, *rule.antecedents) - could)
    baskets = read_baskets(lines)
    idea = offer_of(find(baskets, require_consequents=rule.consequents), rule)
    gain = what_if(baskets, rule, 0.1)
    assert idea["missed_baskets"] == gain.missed_baskets == missed
    assert f"{1 - missed / len(could):.0%} of {len(could):,} baskets already" in idea["sentence"]
    for sentence in (idea["sentence"], gain.sentence):
        assert f"leaves out {left_out:,} baskets" in sentence
        assert remark in sentence
        assert ("stopped" in sentence) == ("stopped" in remark)


def test_a_slow_seller_is_not_taken_to_be_off_sale():
    lines = bar_lines()
    few = sorted(with_all(lines, "Gin", "Tonic"))[300:900:150]
    lines = lines[lines["Receipt"].isin(few) | (lines["Product"] != "Tonic")]
    gain = what_if(read_baskets(lines), GIN_AND_TONIC, 0.1)
    assert gain.missed_baskets == len(with_all(lines, "Gin")) - len(few)
    assert "stopped" not in gain.sentence


def test_blank_prices_stay_out_of_the_median():
    lines = bar_lines()
    lines.loc[(lines["Product"] == "Tonic") & (lines["Receipt"] % 5 < 3), "Price"] = np.nan
    baskets, medians = read_baskets(lines), lines.groupby("Product")["Price"].median()
    assert offer_of(find_ideas(baskets), GIN_AND_TONIC)["median_spend"] == medians["Tonic"]
    assert what_if(baskets, GIN_AND_TONIC, 0.1).median_spend == medians["Tonic"]
    two = ["Lime", "Tonic"]
    assert what_if(baskets, Rule("Gin", two), 0.1).median_spend == medians[two].sum()


@pytest.mark.parametrize("blank", ["Price", "Cost"])
def test_money_that_is_never_known_is_not_given(blank):
    lines = bar_lines()
    lines.loc[lines["Product"] == "Tonic", blank] = np.nan
    baskets = read_baskets(lines)
    idea = offer_of(find_ideas(baskets, require_consequents=["Tonic"]), GIN_AND_TONIC)
    gain = what_if(baskets, GIN_AND_TONIC, 0.1)
    assert np.isnan(idea["gain_profit"])
    assert gain.profit is None
    assert json.loads(to_json(gain.figures))[0]["profit_gain"] is None
    for sentence in (idea["sentence"], gain.sentence):
        assert "profit" not in sentence
        assert ("revenue" in sentence) == (blank == "Cost")


@pytest.mark.parametrize("shared", [4, 5])
def test_a_median_of_under_five_baskets_gives_way_to_the_products_own(shared):
    lines = bar_lines()
    both, is_tonic = sorted(with_all(lines, "Gin", "Tonic")), lines["Product"] == "Tonic"
    lines.loc[is_tonic & lines["Receipt"].isin(both), "Price"] = 9.0
    tonic = lines[is_tonic & ~lines["Receipt"].isin(both[shared:])]
    gain = what_if(read_baskets(pd.concat([lines[~is_tonic], tonic])), GIN_AND_TONIC, 0.1)
    assert gain.median_spend == (tonic["Price"].median() if shared < 5 else 9)
    assert (f"in the {len(tonic)} baskets with a price" in gain.sentence) == (shared < 5)
