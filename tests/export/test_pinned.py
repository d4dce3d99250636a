import gc
import json
import weakref

import pandas as pd

from arm_dash import Rule, Settings, read_baskets, to_csv, to_json
from arm_dash.export.pins import judge_pin, pinned_rules
from arm_dash.export.settings_file import Change, Groups, Pin, SavedWork, dump_work, load_work
from arm_dash.synthetic import shop_lines

BASKETS = read_baskets(
    pd.DataFrame(
        {
            "Order": [1, 1, 2, 2, 3],
            "Store": ["North", "North", "South", "South", "South"],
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


def test_a_pin_that_cannot_be_counted_keeps_its_row_and_says_what_it_needs():
    pins = [Pin(Rule(("A",), ("B",)), "keep me", "Aisle"), Pin(Rule(("Tea",), ("Jam",)))]
    lacking, counted = json.loads(to_json(pinned_rules(BASKETS, pins)))
    assert (lacking["antecedents"], lacking["note"], lacking["count"]) == (["A"], "keep me", None)
    assert '"Aisle"' in lacking["remark"]
    assert (counted["count"], counted["remark"]) == (1, None)
    assert b'"A","B",,' in to_csv(pinned_rules(BASKETS, pins))


def test_a_pin_from_a_comparison_is_saved_and_counted_with_both_groups():
    rule = Rule(("Tea",), ("Jam",))
    pins = (
        Pin(rule, groups=Groups("Store", ("North",), ("South",))),
        Pin(rule, groups=Groups("Store", ("North",), ("Closed",))),
    )
    assert load_work(dump_work(SavedWork(pins=pins))).pins == pins
    both, one = pinned_rules(BASKETS, pins).to_dict("records")
    assert [both[f"count_{side}"] for side in ("first", "second")] == [1, 0]
    assert "In North, 1 of 1" in both["remark"] and "In South, 0 of 1" in both["remark"]
    assert (
        one["count"] == 1 and one["remark"].startswith("Not compared") and "Closed" in one["remark"]
    )


def test_a_dated_pin_is_judged_once_for_each_scope_and_keeps_no_baskets_alive():
    baskets = read_baskets(shop_lines(1500))
    pin = Pin(Rule("Bacon", "Eggs"), change=Change("2025-07-01"))
    effect = judge_pin(baskets, pin, Settings())
    assert judge_pin(baskets, pin, Settings(min_lift=2)) is effect
    assert judge_pin(baskets, pin, Settings(date_from="2025-03-01")).change != effect.change
    alive = weakref.ref(baskets)
    del baskets
    gc.collect()
    assert alive() is None
