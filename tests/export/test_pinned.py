import pandas as pd
import pytest

from arm_dash import InputError, Rule, Settings, read_baskets
from arm_dash.export.pinned import pinned_rules
from arm_dash.export.saved import Pin

BASKETS = read_baskets(
    pd.DataFrame(
        {
            "Order": [1, 1, 2, 2, 3],
            "Product": ["Tea", "Jam", "Coffee", "Jam", "Tea"],
            "Category": ["Drinks", "Spreads", "Drinks", "Spreads", "Drinks"],
        }
    )
)


def test_pins_keep_their_order_whatever_their_level_and_the_thresholds():
    pins = [
        Pin(Rule(("Tea",), ("Jam",)), "first"),
        Pin(Rule(("Drinks",), ("Spreads",)), "second", "Category"),
        Pin(Rule(("Gone",), ("Jam",)), "third"),
    ]
    frame = pinned_rules(BASKETS, pins, Settings(min_count=99, level="Category"))
    assert frame[["count", "antecedent_count", "level", "note"]].to_numpy().tolist() == [
        [1, 2, "Product", "first"],
        [2, 3, "Category", "second"],
        [0, 0, "Product", "third"],
    ]


def test_a_pin_of_a_level_that_the_data_lacks_says_what_it_needs():
    with pytest.raises(InputError, match=r'"Aisle".*product table'):
        pinned_rules(BASKETS, [Pin(Rule(("A",), ("B",)), level="Aisle")])
