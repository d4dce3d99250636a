"""A group belongs to its main parent, and one label under unrelated parents is not one group."""

from itertools import combinations

import pandas as pd
import pytest

from arm_dash import Rule, find_rules, product_pairs
from tests import oracle

# Department, kind, and how many products.
SHELVES = [
    ("Dairy", "Cheese", 5), ("Meat", "Cheese", 1), ("Dairy", "Milk", 3), ("Meat", "Ham", 3),
    ("Frozen", "Lollies", 3), ("Frozen", "Premium", 3), ("Meat", "Premium", 2),
]  # fmt: skip
PRODUCTS = pd.DataFrame(
    [
        (f"{department} {kind} {number}", department, kind, ("Own", "Branded")[number % 2])
        for department, kind, total in SHELVES
        for number in range(total)
    ],
    columns=["Product", "Department", "Kind", "Brand"],
).sort_values("Product")
BASKETS = oracle.baskets_of(
    list(combinations(PRODUCTS["Product"], 2)),
    categories={name: pd.Categorical(PRODUCTS[name]) for name in PRODUCTS.columns[1:]},
)
DEPARTMENT_OF = {
    "Cheese": "Dairy", "Milk": "Dairy", "Ham": "Meat", "Lollies": "Frozen",
    "Premium (Frozen)": "Frozen", "Premium (Meat)": "Meat",
}  # fmt: skip


def pairs(**settings):
    return {a + b for a, b in oracle.keys_of(find_rules(BASKETS, min_count=1, **settings))}


@pytest.mark.parametrize(
    ("level", "groups"),
    [
        ("Kind", set(DEPARTMENT_OF)),
        ("Department", {"Dairy", "Frozen", "Meat"}),
        ("Brand", {"Own", "Branded"}),
    ],
)
def test_only_a_label_under_several_parents_is_split(level, groups):
    assert {name for pair in pairs(level=level) for name in pair} == groups


def test_a_stray_product_does_not_hide_its_groups_department():
    assert pairs(level="Kind", different_categories="Department") == {
        (one, other)
        for one in DEPARTMENT_OF
        for other in DEPARTMENT_OF
        if DEPARTMENT_OF[one] != DEPARTMENT_OF[other]
    }


def test_products_that_share_only_a_label_are_in_different_categories():
    kept = pairs(different_categories="Kind")
    assert ("Frozen Premium 0", "Meat Premium 0") in kept
    assert ("Frozen Premium 0", "Frozen Premium 1") not in kept


def test_drilling_into_a_split_label_gives_its_own_products():
    found = product_pairs(BASKETS, Rule("Premium (Meat)", "Milk"), level="Kind")
    assert set(found["antecedents"]) == {("Meat Premium 0",), ("Meat Premium 1",)}
