import math
import random
from fractions import Fraction

import pandas as pd
import pytest

from arm_dash import Settings, find_rules, read_baskets
from arm_dash.analysis.fitting import fit_settings, share_of

BASKETS = read_baskets(
    pd.DataFrame(
        {
            "Order": [1, 1, 2, 2, 3],
            "Date": ["2026-03-14"] * 2 + ["2026-03-15"] * 3,
            "Store": ["North", "North", "South", "South", "South"],
            "Product": ["Tea", "Jam", "Coffee", "Jam", "Tea"],
            "Category": ["Drinks", "Spreads", "Drinks", "Spreads", "Drinks"],
        }
    )
)
SOUND = {"min_support": 0.007, "min_lift": 1.2, "fold_mirrors": True, "exclude": ("Coffee",)}


@pytest.mark.parametrize(
    ("stale", "left"),
    [
        ({"date_from": "2025-01-01", "date_to": "2025-11-30"}, {}),
        ({"require": ("Gone", "Tea")}, {"require": ("Tea",)}),
        ({"where": {"Store": ("Closed", "North")}}, {"where": {"Store": ("North",)}}),
        ({"where": {"Till": ("2",), "Store": ("South",)}}, {"where": {"Store": ("South",)}}),
        ({"level": "Aisle"}, {}),
        ({"within": "Region"}, {}),
        ({"different_categories": "Aisle"}, {}),
        ({"sort_by": "extra_revenue"}, {}),
        ({"min_customers": 3}, {}),
        ({"measures": ("profit", "jaccard")}, {"measures": ("jaccard",)}),
    ],
)
def test_only_the_filter_that_does_not_suit_is_dropped(stale, left):
    settings = Settings(**SOUND | stale)
    fit = fit_settings(BASKETS, settings)
    assert settings.changed(**fit.changes) == Settings(**SOUND | left)
    [misfit] = fit.misfits
    assert misfit.parts.keys() == stale.keys()
    find_rules(BASKETS, settings, **fit.changes)


def test_settings_that_suit_are_left_alone():
    settings = Settings(level="category", require=("drinks",), date_to="2026-03-14", top=3)
    fit = fit_settings(BASKETS, settings)
    assert (fit.changes, fit.misfits) == ({}, ())


def test_a_count_as_a_share_asks_for_that_very_count():
    chance = random.Random(0)
    for _ in range(2000):
        total = chance.randint(1, 10 ** chance.randint(1, 8))
        count = chance.randint(1, total)
        assert math.ceil(Fraction(repr(share_of(count, total))) * total) == count
