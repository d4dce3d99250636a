"""Variants share a range, and products that only share a word do not."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

from arm_dash import InputError, Rule, Settings, find_rules, product_pairs, read_baskets
from arm_dash.analysis.find import mine_table, prepare
from arm_dash.analysis.findings import summarise
from arm_dash.analysis.range_sets import product_ranges
from arm_dash.analysis.scope import levels_of
from arm_dash.analysis.selection import select_rules
from tests.analysis.gift_shop import BAGS, MUGS, gift_lines

OTHERS = ["Honey", "Rice", "Soap", "Flour", "Eggs", "Ham"]


def catalogue(names, **columns):
    """Each product sold once, beside some others that have their own price, code and category."""
    rest = {
        "Price": [10.5 + place for place in range(len(OTHERS))],
        "SKU": [f"X{9000 + place}" for place in range(len(OTHERS))],
        "Category": ["Other"] * len(OTHERS),
    }
    lines = {"Product": names + OTHERS} | {name: columns[name] + rest[name] for name in columns}
    return read_baskets(pd.DataFrame(lines).assign(Receipt="R1"), basket="Receipt", item="Product")


def groups(baskets):
    products = product_ranges(baskets).products
    return {frozenset(names) for _, names in products.groupby("range")["product"]}


@pytest.mark.parametrize(
    "names",
    [
        ["Red mug", "Blue mug", "Green mug"],
        ["Cola 330ml", "Cola 1.5 L", "Cola 6 x 330 ml"],
        ["Margherita (S)", "Margherita (M)", "Margherita (XL)"],
        ["Shirt - Red / S", "Shirt - Navy / XL"],
        ["Camiseta roja", "Camiseta azul"],
        ["Joghurt Erdbeere", "Joghurt Vanille"],
        ["Молоко 1 л", "Молоко 500 мл"],
        ["红色杯子", "蓝色杯子"],
    ],
)
def test_names_that_differ_in_colour_size_or_flavour_are_one_range(names):
    assert groups(catalogue(names)) == {frozenset(names)}


@pytest.mark.parametrize(
    "names",
    [
        ["Gin", "Ginger beer", "Beer"],
        ["Pasta", "Pasta sauce"],
        ["Baby wipes", "Baby nappies"],
        ["Silk and Shine shampoo", "Silk and Shine conditioner"],
        ["Milk", "Milk chocolate", "Chocolate milk"],
        ["Large eggs", "Chocolate eggs"],
        ["Gin 70cl", "Rum 70cl"],
        ["Item 1", "Item 2", "Item 3"],
    ],
)
def test_unlike_products_stay_apart_even_at_one_price_in_one_category(names):
    total = len(names)
    assert not groups(catalogue(names, Price=[1.99] * total, Category=["Shelf"] * total))


def test_a_shared_price_tells_a_kind_of_product_from_a_pattern():
    bags = [f"Lunch bag {pattern}" for pattern in ("spotty dog", "owls", "rockets")]
    names = [*bags, "Apron spotty dog", "Teapot spotty dog"]
    assert groups(catalogue(names, Price=[1.65, 1.65, 1.65, 4.95, 8.5])) == {frozenset(bags)}
    assert not groups(catalogue(names))


def test_a_price_that_many_other_products_have_is_no_evidence():
    names = ["Casa Verde salsa", "Casa Verde wraps", "Casa Verde beans", "Jam", "Tea"]
    assert not groups(catalogue(names, Price=[1.0] * 5))


def test_codes_with_one_stem_are_a_range_only_if_the_names_agree():
    names = ["Parasol natural", "Parasol teal", "Gin", "Tonic"]
    codes = ["15056N", "15056T", "20100A", "20100B"]
    assert groups(catalogue(names, SKU=codes)) == {frozenset(names[:2])}


def test_variants_are_never_in_different_categories():
    assert not groups(catalogue(["Black pepper", "Red pepper"], Category=["Spices", "Vegetables"]))


def test_a_range_never_takes_the_name_of_a_product():
    baskets = catalogue(["Mug red", "Mug blue", "Mug (range)"])
    [label] = set(product_ranges(baskets).products["range"])
    assert label not in baskets.items


def test_a_set_is_shown_once_with_the_baskets_that_hold_several():
    lines = gift_lines()
    sets = product_ranges(read_baskets(lines)).sets.set_index("range")
    assert set(sets["items"]) == {tuple(sorted(MUGS)), tuple(sorted(BAGS))}
    mugs = lines[lines["Product"].isin(MUGS)].groupby("Receipt").size()
    assert sets.loc["Mug (range)", ["count", "several"]].tolist() == [len(mugs), (mugs > 1).sum()]


def test_range_is_a_level_that_is_counted_again_from_the_baskets():
    lines = gift_lines()
    baskets = read_baskets(lines)
    assert levels_of(baskets) == ["Range"]
    rules = find_rules(baskets, level="range", max_length=2, require_consequents=["Coaster"])
    receipts = [
        set(lines.loc[lines["Product"].isin(one), "Receipt"]) for one in (MUGS, ["Coaster"])
    ]
    assert rules.loc[0, ["antecedents", "count"]].tolist() == [
        ("Mug (range)",),
        len(receipts[0] & receipts[1]),
    ]
    pairs = product_pairs(baskets, Rule("Mug (range)", "Coaster"), level="Range")
    assert {names[0] for names in pairs["antecedents"]} == set(MUGS)


def test_ranges_are_the_same_in_a_slice_that_lacks_their_evidence():
    lines = gift_lines()
    with_owls = lines["Receipt"].isin(lines.loc[lines["Product"] == BAGS[0], "Receipt"])
    baskets = read_baskets(lines.assign(Store=np.where(with_owls, "York", "Leeds")))
    products = product_ranges(baskets, where={"Store": ["Leeds"]}).products
    assert set(products["product"]) == {*MUGS, *BAGS[1:]}


def test_a_files_own_range_column_wins():
    lines = gift_lines()
    lines["Range"] = np.where(lines["Product"] < "L", "Value", "Finest")
    baskets = read_baskets(lines, categories=["Range"])
    assert levels_of(baskets) == ["Range"]
    assert set(find_rules(baskets, level="Range")["antecedents"]) == {("Value",), ("Finest",)}


def test_a_file_without_variants_offers_no_level():
    baskets = read_baskets([["tea", "jam"], ["tea"]])
    assert levels_of(baskets) == []
    assert product_ranges(baskets).sets.empty
    with pytest.raises(InputError, match="category column"):
        find_rules(baskets, level="Aisle")


def test_findings_tell_a_range_once():
    table = mine_table(*prepare(read_baskets(gift_lines()), None, {"exclude": ["Coaster"]}))
    findings = summarise(table, select_rules(table, Settings())).findings
    ranges = [set(finding.products) for finding in findings if finding.are_variants]
    assert sorted(ranges, key=len) == [set(BAGS), set(MUGS)]
    assert len(findings) == 4
    assert {"Pasta", "Pasta sauce"} in [set(finding.products) for finding in findings]


def test_remembering_ranges_keeps_no_baskets_alive():
    baskets = read_baskets(gift_lines().assign(Store="York"))
    product_ranges(baskets, where={"Store": ["York"]})
    watched = weakref.ref(baskets)
    del baskets
    gc.collect()
    assert watched() is None
