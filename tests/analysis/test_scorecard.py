"""The product scorecard and alternatives."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from arm_dash import InputError, find_partners, read_baskets, synthetic, to_csv, to_json
from arm_dash.analysis.scorecard import find_alternatives, product_scorecard
from tests.public_data import public_file

PLANTED = {one: other for pair in synthetic.ALTERNATIVES for one, other in (pair, pair[::-1])}


@pytest.fixture(scope="module")
def fan_lines():
    return synthetic.shop_lines(alternatives=True)


@pytest.fixture(scope="module")
def fans(fan_lines):
    return read_baskets(fan_lines)


def alternatives_in(card):
    return card.set_index("product")["alternative"].dropna().to_dict()


@pytest.mark.parametrize("level", [None, "Category"])
def test_every_figure_agrees_with_pandas(shop, lines, receipts_with, level):
    card = product_scorecard(shop, level=level).set_index("product")
    name = level or "Product"
    entries = lines.groupby(["Receipt", "Customer", name], as_index=False)[
        ["Amount", "Profit"]
    ].sum()
    receipts = entries.groupby("Receipt")["Amount"]
    entries["others"] = receipts.transform("size") - 1
    entries["rest"] = receipts.transform("sum") - entries["Amount"]
    products = entries.groupby(name)
    trips = entries[entries["Customer"] != synthetic.WALK_IN].groupby([name, "Customer"]).size()
    expected = {
        "baskets": products.size(),
        "support": products.size() / lines["Receipt"].nunique(),
        "buyers": trips.groupby(name).size(),
        "repeat_rate": (trips > 1).groupby(name).mean(),
        "revenue": products["Amount"].sum(),
        "profit": products["Profit"].sum(),
        "alone_share": (entries["others"] == 0).groupby(entries[name]).mean(),
        "other_products": products["others"].mean(),
        "other_revenue": products["rest"].mean(),
    }
    for column, values in expected.items():
        assert card[column].to_dict() == pytest.approx(values.to_dict()), column
    assert card["baskets"].is_monotonic_decreasing
    peers = expected["other_revenue"][card.index[:26]]
    assert card["typical_other_revenue"].iloc[0] == pytest.approx(peers.median())
    for row in card.dropna(subset="partner").itertuples():
        together = receipts_with([row.Index, row.partner], name)
        assert row.partner_share == len(together) / row.baskets


def test_a_best_partner_is_the_first_on_the_products_own_page(shop):
    card = product_scorecard(shop, min_evidence="strong").set_index("product")
    linked = {*synthetic.STORE_ONLY.pair, *synthetic.SEASON_ONLY.pair}
    linked = linked.union(*(planted.pair for planted in synthetic.PLANTED))
    assert set(card["partner"].dropna().index) == linked
    for product in sorted(linked):
        assert (card["partner"][product],) == find_partners(shop, product)["consequents"][0]


def test_a_charge_is_no_company_and_an_excluded_product_has_no_row():
    baskets = read_baskets([["tea", "Postage"], ["tea", "jam"]])
    card = product_scorecard(baskets, exclude=["jam"])
    assert card[["product", "alone_share", "other_products"]].to_numpy().tolist() == [
        ["tea", 0.5, 0.5]
    ]
    assert product_scorecard(baskets, include_charges=True)["alone_share"].max() == 0


def test_big_baskets_are_told_from_small_but_not_by_one_customer(lines):
    spend = lines.groupby("Receipt")["Amount"].transform("sum")
    firsts = lines[~lines["Receipt"].duplicated()]
    big, small = firsts[spend[firsts.index] > 60][::20], firsts[spend[firsts.index] < 5][::20]
    added = pd.concat([big.assign(Product="Trolley"), small.assign(Product="Gum")])
    baskets = read_baskets(pd.concat([lines, added]).drop(columns=["Amount", "Profit"]))

    def verdicts(baskets):
        return product_scorecard(baskets).set_index("product")["basket_value"]

    assert verdicts(baskets)[["Trolley", "Gum", "Bananas"]].tolist() == [
        "bigger",
        "smaller",
        "typical",
    ]
    customers = np.where(baskets.holding(baskets.codes_of(["Trolley"])), 0, baskets.customers)
    assert verdicts(replace(baskets, customers=customers))["Trolley"] == "typical"


def test_a_best_seller_among_independent_products_has_typical_baskets():
    rates = np.append([0.5, 0.35, 0.2], np.full(40, 0.025))
    held = pd.DataFrame(np.random.default_rng(1).random((20_000, 43)) < rates).add_prefix("Ware ")
    assert set(product_scorecard(read_baskets(held))["basket_value"]) == {"typical"}


def test_a_strong_partner_since_its_launch_is_no_alternative():
    retail = read_baskets(public_file("online_retail.csv"))
    bag, late = "JUMBO BAG RED RETROSPOT", "JUMBO BAG PAISLEY PARK"
    assert late not in find_alternatives(retail, bag).alternatives["alternative"].tolist()


def test_planted_alternatives_are_found_and_nothing_else(fans, shop):
    for baskets, expected in ((fans, PLANTED), (shop, {})):
        assert alternatives_in(product_scorecard(baskets)) == expected
        assert alternatives_in(product_scorecard(replace(baskets, categories={}))) == expected


def test_alternatives_are_sought_within_a_category(fan_lines):
    moved = fan_lines.assign(
        Category=fan_lines["Category"].mask(fan_lines["Product"] == "Cola", "Fruit")
    )
    assert alternatives_in(product_scorecard(read_baskets(moved))).keys() == PLANTED.keys() - {
        "Cola",
        "Lemonade",
    }


def test_shared_buyers_agree_with_pandas(fans, fan_lines):
    known = fan_lines[fan_lines["Customer"] != synthetic.WALK_IN]
    cider, prosecco = (
        known[known["Product"] == name].groupby("Customer")["Receipt"].agg(set)
        for name in ("Cider", "Prosecco")
    )
    both = [(cider[one], prosecco[one]) for one in cider.index.intersection(prosecco.index)]
    shared = sum(len(first | second) > 1 for first, second in both)
    found = find_alternatives(fans, "cider")
    row = found.alternatives.iloc[0]
    assert (found.buyers, found.share) == (len(cider), shared / len(cider))
    assert (row["alternative"], row["shared_buyers"]) == ("Prosecco", shared)
    assert row["baskets_together"] == sum(len(first & second) for first, second in both)
    assert row["expected_buyers"] < shared / 2
    assert f"Of {len(cider)} buyers of Cider, {shared} " in found.sentence
    card = product_scorecard(fans).set_index("product")
    assert card["alternative_share"]["Cider"] == row["alternative_share"] == found.share
    assert b'"Prosecco"' in to_csv(found.alternatives)


def test_a_buyer_of_two_alternatives_counts_once(fan_lines):
    is_odd = (fan_lines["Product"] == "Prosecco") & (fan_lines["Receipt"] % 2 == 1)
    split = fan_lines.assign(Product=fan_lines["Product"].mask(is_odd, "Cava"))
    found, whole = (find_alternatives(read_baskets(one), "Cider") for one in (split, fan_lines))
    assert set(found.alternatives["alternative"]) == {"Cava", "Prosecco"}
    assert found.share == whole.share < found.alternatives["alternative_share"].sum()


def test_no_alternative_says_why(fans):
    assert "No alternative to Gin is shown" in find_alternatives(fans, "Gin").sentence
    few = find_alternatives(fans, "Cider", date_to="2025-01-10")
    assert "takes 50" in few.sentence and few.alternatives.empty and few.share == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("lists", [[["tea"]], [["tea", "jam"]] * 30, [["Postage"]]])
def test_a_bare_file_is_told_what_it_lacks(lists):
    baskets = read_baskets(lists)
    card = product_scorecard(baskets)
    assert not {"revenue", "buyers", "alternative"} & set(card)
    notes = " ".join(card.attrs["notes"])
    assert "price or amount column" in notes and "customer column" in notes
    assert to_json(card).count(b'"product"') == len(card)
    with pytest.raises(InputError, match="customer column"):
        find_alternatives(baskets, lists[0][0])
    one_buyer = replace(baskets, customers=np.zeros(len(baskets), np.int32))
    assert product_scorecard(one_buyer)["alternative"].isna().all()
