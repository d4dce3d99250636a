"""Each follow-up figure, worked out again from the shop's lines with plain pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import arm_dash
from arm_dash import Rule
from arm_dash.analysis.overview import basket_sizes, top_products
from arm_dash.mining import tally
from tests import oracle

RULE = Rule(("Salsa", "Tortilla chips"), "Guacamole")


def lists_of(lines, column="Product"):
    return [sorted(set(names)) for _, names in lines.groupby("Receipt")[column]]


def spend(lines, receipts, names, value, column="Product"):
    chosen = lines[lines["Receipt"].isin(receipts) & lines[column].isin(names)]
    return chosen.groupby("Receipt")[value].sum()


@pytest.mark.parametrize("column", ["Product", "Category"])
def test_money(shop, lines, receipts_with, column, monkeypatch):
    monkeypatch.setattr(tally, "_MOST_WORDS", 7_000)  # as if the file were huge
    level = None if column == "Product" else column
    rules = arm_dash.find_rules(shop, level=level, max_consequent=None)
    for row in rules.sample(12, random_state=0).to_dict("records"):
        both = row["antecedents"] + row["consequents"]
        receipts = receipts_with(both, column)
        for name, value in (("revenue", "Amount"), ("profit", "Profit")):
            assert row[name] == pytest.approx(spend(lines, receipts, both, value, column).sum())
            mean = spend(lines, receipts, row["consequents"], value, column).mean()
            assert row[f"extra_{name}"] == pytest.approx(row["extra_baskets"] * mean)


def test_what_if(shop, lines, receipts_with):
    both = receipts_with(RULE.antecedents + RULE.consequents)
    missed = len(receipts_with(RULE.antecedents) - both)
    result = arm_dash.what_if(shop, RULE, 0.1)
    assert result.missed_baskets == missed
    for gain, value in ((result.revenue, "Amount"), (result.profit, "Profit")):
        assert gain == pytest.approx(
            missed * 0.1 * spend(lines, both, RULE.consequents, value).median()
        )
    assert "10%" in result.sentence


def test_categories_are_counted_again_from_the_baskets(shop, lines):
    rules = arm_dash.find_rules(shop, level="Category", min_count=50, max_length=3)
    assert oracle.as_counts(rules) == oracle.rules_of(lists_of(lines, "Category"), 50, max_length=3)


def test_a_slice_restricts_every_count(shop, lines):
    in_dates = lines["Date"].between("2025-03-01", "2025-06-30 23:59:59")
    kept = lines[lines["Store"].isin(["Station", "Harbour"]) & in_dates]
    rules = arm_dash.find_rules(
        shop,
        where={"store": ["station", "Harbour"]},
        date_from="2025-03-01",
        date_to="2025-06-30",
        min_count=9,
    )
    assert oracle.as_counts(rules) == oracle.rules_of(lists_of(kept), 9)
    assert rules.attrs["baskets"] == kept["Receipt"].nunique()


@pytest.mark.parametrize("cart", [["Cake candles"], ["Gin", "Tonic water"]])
def test_partners_are_counted_far_below_the_support_threshold(shop, lines, receipts_with, cart):
    with_cart = lines[lines["Receipt"].isin(receipts_with(cart))]
    expected = with_cart.groupby("Product")["Receipt"].nunique().drop(cart)
    for direction, side in (("with", "consequents"), ("leads_to", "antecedents")):
        partners = arm_dash.find_partners(shop, cart, direction=direction, min_support=0.5)
        counts = dict(zip((names[0] for names in partners[side]), partners["count"], strict=True))
        assert counts == expected[expected > 0].to_dict()
        best = partners.iloc[0]
        sides = best["antecedents"], best["consequents"]
        reference = oracle.evidence_of(lists_of(lines), *sides, customers=shop.customers)
        assert (best["expected_count"], best["p_value"]) == pytest.approx(
            reference[:2], rel=1e-9, abs=0
        )


def test_drilling_gives_the_product_pairs_of_two_categories(shop, lines):
    category = dict(zip(lines["Product"], lines["Category"], strict=True))
    left, right = category["Bacon"], category["Eggs"]
    pairs = lines[lines["Category"] == left].merge(lines[lines["Category"] == right], on="Receipt")
    expected = pairs.groupby(["Product_x", "Product_y"], observed=True)["Receipt"].nunique()
    found = arm_dash.product_pairs(shop, Rule(left, right), level="Category", min_count=5000)
    assert {
        (a[0], b[0]): c for (a, b), (_, _, c) in oracle.as_counts(found).items()
    } == expected.to_dict()
    assert found["evidence"].iloc[0] == "strong"


def test_comparison(shop, lines):
    shop = replace(shop, customers=None, dates=None, store_column=None)
    pooled = lines[lines["Store"].isin(["Station", "High Street"])]
    lists, stores = lists_of(pooled), pooled.groupby("Receipt")["Store"].first().tolist()
    edges = oracle.band_edges([len(basket) for basket in lists])
    rules = arm_dash.compare(shop, "Store", "Station", "High Street", min_count=30).rules
    assert set(oracle.keys_of(rules)) == set(oracle.rules_of(lists, 30))
    for row in pd.concat([rules.head(3), rules.sample(8, random_state=0)]).itertuples():
        a, b = set(row.antecedents), set(row.consequents)
        with_a = [
            (set(names), at) for names, at in zip(lists, stores, strict=True) if a <= set(names)
        ]
        tests = {}
        for key, store in (("first", "Station"), ("second", "High Street")):
            bought = [b <= basket for basket, at in with_a if at == store]
            expected, _, p = oracle.expectation(
                (oracle.band_of(len(basket) - len(a), edges), at == store, b <= basket)
                for basket, at in with_a
            )
            tests[store] = (expected - sum(bought), p, expected)
            assert getattr(row, f"count_{key}") == sum(bought)
            assert getattr(row, f"confidence_{key}") == pytest.approx(np.mean(bought))
            own = [basket for basket, at in zip(lists, stores, strict=True) if at == store]
            adjusted = sum(bought) / oracle.evidence_of(own, a, b)[0]
            assert getattr(row, f"adjusted_lift_{key}") == pytest.approx(adjusted)
        gaps, ps, expectations = zip(*tests.values(), strict=True)
        assert row.gap_baskets == pytest.approx(max(gaps))
        assert tests[row.stronger_in][0] <= 0
        both = (
            pooled.groupby("Receipt")["Product"].agg(set).loc[lambda held, w=a | b: held >= w].index
        )
        assert row.gap_revenue == pytest.approx(max(gaps) * spend(pooled, both, b, "Amount").mean())
        if max(expectations) <= 0.8 * sum(expectations):
            assert row.p_value >= min(1, 2 * min(ps)) * (1 - 1e-9)


def test_holdout_counts_come_from_the_earlier_70_percent_and_the_rest(shop, lines):
    lists = lists_of(lines)  # receipts are numbered in order of time
    earlier, later = lists[:14_000], lists[14_000:]
    for row in arm_dash.check_holdout(shop).rules.itertuples():
        a, whole = set(row.antecedents), {*row.antecedents, *row.consequents}
        assert row.count == sum(whole <= set(basket) for basket in earlier)
        assert row.later_count == sum(whole <= set(basket) for basket in later)
        assert (row.verdict == "too few to tell") == (
            sum(a <= set(basket) for basket in later) < 20
        )


def test_trend(shop, lines, receipts_with):
    months = lines.groupby("Receipt")["Date"].first().dt.month
    with_a = months.loc[list(receipts_with(RULE.antecedents))].value_counts().sort_index()
    both = (
        months.loc[list(receipts_with(RULE.antecedents + RULE.consequents))]
        .value_counts()
        .sort_index()
    )
    usual = months.loc[list(receipts_with(RULE.consequents))].value_counts() / months.value_counts()
    trend = arm_dash.rule_trend(shop, RULE)
    assert trend["period"].dt.month.tolist() == list(range(1, 13))
    assert trend["count"].tolist() == both.tolist()
    assert trend["lift"].tolist() == pytest.approx((both / with_a / usual.sort_index()).tolist())


@pytest.mark.parametrize(
    ("last_day", "unit", "periods"), [("01-10", "day", 10), ("02-28", "week", 9)]
)
def test_a_short_span_has_a_finer_trend(shop, last_day, unit, periods):
    trend = arm_dash.rule_trend(shop, RULE, date_to=f"2025-{last_day}")
    assert (trend.attrs["period"], len(trend)) == (unit, periods)


def test_detail(shop, lines, receipts_with):
    with_a, with_b = receipts_with(RULE.antecedents), receipts_with(RULE.consequents)
    a, b, c, n = len(with_a), len(with_b), len(with_a & with_b), 20_000
    detail = arm_dash.rule_detail(shop, RULE)
    assert detail.two_by_two.to_numpy().tolist() == [
        [c, a - c, a],
        [b - c, n - a - b + c, n - a],
        [b, n - b, n],
    ]
    assert f"({c:,} / {a:,}) ÷ ({b:,} / {n:,})" in detail.lift_working
    assert set(detail.examples["basket"]) <= set(map(str, with_a & with_b))
    visits = (
        lines[lines["Receipt"].isin(with_a & with_b) & (lines["Customer"] != "Walk-in")]
        .groupby("Customer", observed=True)["Receipt"]
        .nunique()
    )
    assert (detail.customers, detail.top_customer_share) == (len(visits), visits.max() / c)
    sizes = lines.groupby("Receipt")["Product"].nunique()
    others = sizes - 2 * sizes.index.isin(with_a)
    for band in detail.by_size.itertuples():
        limits = [int(limit) for limit in band.size.split("–")]
        inside = set(others.index[others.between(limits[0], limits[-1])])
        assert band.rate_with == len(inside & with_a & with_b) / len(inside & with_a)
        assert band.rate_without == len((inside - with_a) & with_b) / len(inside - with_a)


def test_the_detail_names_the_simpler_rule_that_explains_a_longer_one(shop):
    assert arm_dash.rule_detail(shop, Rule(("Gin", "Bananas"), "Tonic water")).simpler == Rule(
        "Gin", "Tonic water"
    )
    assert arm_dash.rule_detail(shop, Rule("Gin", "Tonic water")).simpler is None


def test_matrix(shop, lines):
    held = pd.crosstab(lines["Receipt"], lines["Product"]).clip(upper=1)
    matrix = arm_dash.lift_matrix(shop, size=40)
    top = held[matrix.index]
    assert top.sum().min() == held.sum().nlargest(40).min()
    expected = (top.T @ top * len(top) / np.outer(top.sum(), top.sum())).mask(
        np.eye(40, dtype=bool)
    )
    np.testing.assert_allclose(matrix, expected)


def test_the_matrix_puts_a_family_side_by_side(shop):
    names = list(arm_dash.lift_matrix(shop, size=100, measure="adjusted_lift").index)
    places = sorted(names.index(name) for name in RULE.antecedents + RULE.consequents)
    assert places[-1] - places[0] == 2


def test_overview(shop, lines):
    best = top_products(shop, 3)
    assert (
        best["count"].tolist() == lines.groupby("Product")["Receipt"].nunique().nlargest(3).tolist()
    )
    assert best["revenue"].tolist() == pytest.approx(
        lines.groupby("Product")["Amount"].sum()[best["item"]].tolist()
    )
    sizes = lines.groupby("Receipt")["Product"].nunique().value_counts()
    assert basket_sizes(shop).set_index("size")["baskets"].to_dict() == sizes.to_dict()
