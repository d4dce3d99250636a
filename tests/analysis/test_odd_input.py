"""Data at the edges gives an answer, and a missing column or a bad setting a message."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import arm_dash
from arm_dash import InputError, Rule, Settings
from arm_dash.analysis.advice import why_no_rules
from arm_dash.analysis.exploring import explore, lift_stops, starting_settings, support_stops
from arm_dash.analysis.findings import summarise
from arm_dash.analysis.fitting import fit_settings
from arm_dash.analysis.selection import select_rules
from tests import oracle

ODD = {
    "one basket": [["a", "b"]],
    "one product": [["a"], ["a"]],
    "no pairs": [["a"], ["b"], ["c"]],
    "empty baskets": [[], ["a", "b"], []],
    "a product in every basket": [["a", "b"], ["a", "c"], ["a"]] * 30,
    "confidence 1": [["a", "b"]] * 50,
    "long names": [["a" * 300, "b" * 300], ["a", "b"]],
}
PLAIN = oracle.baskets_of([["a", "b"], ["a"]])
RULE = Rule("a", "b")


def with_every_column(lists):
    entries, items = sum(map(len, lists)), sorted({item for basket in lists for item in basket})
    return oracle.baskets_of(
        lists,
        amounts=np.ones(entries),
        profits=np.zeros(entries),
        dates=np.datetime64("2026-01-01", "s") + np.arange(len(lists)) * 86_400,
        customers=np.full(len(lists), -1, np.int32),
        segments={
            "Store": pd.Categorical([["North", "South", None][n % 3] for n in range(len(lists))])
        },
        store_column="Store",
        categories={"Kind": pd.Categorical([None if item == "c" else item for item in items])},
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("level", [None, "Kind"])
@pytest.mark.parametrize("lists", ODD.values(), ids=ODD)
def test_every_analysis_copes_with_odd_data(lists, level):
    baskets = with_every_column(lists)
    settings = Settings(level=level, within="store", hide_redundant=True, fold_mirrors=True)
    table = explore(baskets, settings)
    start = starting_settings(table, settings)
    rows = select_rules(table, start)
    assert bool(len(rows)) == any(len(basket) > 1 for basket in lists)
    assert summarise(table, rows).headline
    assert support_stops(table)
    assert lift_stops(table)
    assert len(rows) or why_no_rules(table, start).message
    both = sum({"a", "b"} <= set(basket) for basket in lists)
    assert arm_dash.rule_detail(baskets, RULE, settings).row["count"] == both
    assert arm_dash.rule_trend(baskets, RULE, settings)["count"].sum() == both
    assert arm_dash.find_partners(baskets, "a", settings)["count"].sum() >= both
    assert "a" in arm_dash.lift_matrix(baskets, settings).index
    assert len(arm_dash.to_mlxtend(arm_dash.find_rules(baskets, settings))) <= len(table)
    for question in (
        lambda: arm_dash.what_if(baskets, RULE, 0.1, settings),
        lambda: arm_dash.check_holdout(baskets, settings),
        lambda: arm_dash.compare(baskets, "Store", "North", "South", settings),
    ):
        with suppress(InputError):
            assert question().sentence


@pytest.mark.parametrize(
    ("question", "needs"),
    [
        (lambda: arm_dash.what_if(PLAIN, RULE, 0.1), "price or amount column"),
        (lambda: arm_dash.rule_trend(PLAIN, RULE), "date column"),
        (lambda: arm_dash.find_rules(PLAIN, within="month"), "date column"),
        (lambda: arm_dash.find_rules(PLAIN, within="store"), "store or segment column"),
        (lambda: arm_dash.find_rules(PLAIN, level="Kind"), "category column"),
        (lambda: arm_dash.find_rules(PLAIN, different_categories="Kind"), "category column"),
        (lambda: arm_dash.compare(PLAIN, "Store", "North", "South"), "store or segment column"),
        (lambda: arm_dash.product_pairs(PLAIN, RULE), "level must name a category"),
        (lambda: arm_dash.find_rules([["a", "b"]]), "read_baskets"),
    ],
)
def test_a_question_that_the_data_cannot_answer_says_what_it_needs(question, needs):
    with pytest.raises(InputError, match=needs):
        question()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"min_support": 5}, "5% is 0.05"),
        ({"min_support": float("nan")}, "a share from 0 to 1"),
        ({"min_support": 0.1, "min_count": 3}, "not both"),
        ({"min_count": 2.5}, "whole number"),
        ({"max_length": 0}, "whole number"),
        ({"min_lift": "2"}, "a number"),
        ({"min_length": 5}, "above the maximum"),
        ({"engine": "fast"}, "one of native, mlxtend"),
        ({"date_from": "31/01/2026"}, "a date such as"),
        ({"date_from": "2030-01-01"}, "No basket is in"),
        ({"where": {"Store": "West"}}, 'Choose from "North", "South"'),
        ({"evidence": False, "min_evidence": "weak"}, "Evidence is switched off"),
        ({"min_suport": 0.1}, 'no option "min_suport"'),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        arm_dash.find_rules(with_every_column(ODD["no pairs"]), **settings)


def test_overlapping_groups_are_not_compared():
    with pytest.raises(InputError, match="overlap"):
        arm_dash.compare(
            with_every_column(ODD["confidence 1"]), "Store", "North", ["North", "South"]
        )


def test_saved_work_outlives_a_product():
    assert fit_settings(PLAIN, Settings(exclude=("gone", "a"))).changes == {"exclude": ("a",)}
    counted = arm_dash.count_rules(PLAIN, [Rule("gone", "a"), RULE])
    assert oracle.as_counts(counted) == {
        (("gone",), ("a",)): (0, 2, 0),
        (("a",), ("b",)): (2, 1, 1),
    }
    assert len(arm_dash.count_rules(PLAIN, [])) == 0
