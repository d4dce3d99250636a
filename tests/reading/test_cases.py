"""The invented exports in tests/cases and tests/misread, and the public data sets."""

import json
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from arm_dash.errors import InputError, QuestionError
from arm_dash.reading.read import read_baskets, read_export
from benchmarks.fuzz import try_input
from tests.public_data import FOLDER, public_file
from tests.reading.tills import left_out, tally

CASES = Path(__file__).parents[1] / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
MISREAD = CASES.with_name("misread")
ONCE_MISREAD = json.loads((MISREAD / "expected.json").read_text(encoding="utf-8"))
PLAIN = ("returns", "credits", "stock-notes", "renames", "charges")


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if "baskets" in case])
def test_a_case_gives_its_baskets_with_no_options(name):
    reading = read_export(CASES / name)

    expected = Counter({tuple(sorted(items)): times for times, items in EXPECTED[name]["baskets"]})
    assert tally(reading.baskets) == expected
    assert reading.baskets.summary().items() >= EXPECTED[name].get("summary", {}).items()
    assert reading.account.rows_read == reading.account.rows_used + sum(left_out(reading).values())
    assert tally(read_baskets(CASES / name, reading.decided)) == expected


def readings_of(path, may_ask):
    """The one reading, or that for each answer to a question."""
    try:
        return [read_baskets(path)]
    except QuestionError as asked:
        assert may_ask, asked
        answered = [read_baskets(path, **{asked.option: choice}) for choice in asked.choices]
        for baskets, outcome in zip(answered, asked.outcomes.values(), strict=True):
            assert outcome.startswith(f"{len(baskets):,} basket")
        return answered


@pytest.mark.parametrize("name", ONCE_MISREAD)
def test_a_file_that_is_easily_misread(name):
    case = ONCE_MISREAD[name]
    if case.get("ask") == "must":
        with pytest.raises(InputError):
            read_baskets(MISREAD / name)
        return
    expected = Counter({tuple(sorted(items)): times for times, items in case["baskets"]})
    right = [
        baskets
        for baskets in readings_of(MISREAD / name, "ask" in case)
        if tally([set(basket) - baskets.charges for basket in baskets.to_lists()]) == expected
    ]
    assert right
    if "revenue" in case:
        assert right[0].summary()["revenue"] == pytest.approx(case["revenue"], abs=0.01)
    if "profit" in case:
        assert right[0].profits.sum() == pytest.approx(case["profit"], abs=0.01)


def published_files():
    index = FOLDER / "field" / "expected.json"
    return json.loads(index.read_text(encoding="utf-8")) if index.exists() else {}


@pytest.mark.parametrize("name", published_files())
def test_a_published_file_gives_its_counts(name):
    case, baskets = published_files()[name], read_baskets(public_file(f"field/{name}"))
    stated = {key: case[key] for key in baskets.summary() if key in case}
    assert {key: baskets.summary()[key] for key in stated} == pytest.approx(stated)
    assert case.get("an_item", baskets.items[0]) in baskets.items


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty.csv", "is empty"),
        ("header_only.csv", "no rows"),
        ("not_a_table.csv", "not a table"),
        ("product_totals.csv", "No column identifies a basket.*Export the line items"),
    ],
)
def test_a_refusal_names_its_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        read_baskets(CASES / name)


@pytest.mark.parametrize(
    "name", ["Shopify", "Square", "Toast", "Loyverse", "Etsy", "Amazon", "Odoo"]
)
def test_a_platform_is_named(name):
    assert read_export(next(CASES.glob(f"{name.lower()}.*"))).platform == name


def test_damaged_cases_give_baskets_or_an_input_error():
    assert {try_input(seed) for seed in range(400)} == {"baskets", "refused"}


@pytest.mark.parametrize(
    ("name", "counts"),
    {
        "groceries.csv": (9_835, 169, 43_367),
        "market_basket_optimisation.csv": (7_501, 119, 29_358),
        "bakery.csv": (9_465, 94, 18_887),
        "groceries_members.csv": (14_963, 167, 38_006),
        "superstore.xls": (5_009, 1_850, 9_986),
        "goods_order_gbk.csv": (9_835, 169, 43_367),
        "one_hot.csv": (999, 16, 6_446),
        "lists_with_id.csv": (315, 9, 1_277),
        "lists_numbered_header.csv": (20, 11, 66),
        "retail.dat": (88_162, 16_470, 908_576),
        "T10I4D100K.dat": (100_000, 870, 1_010_228),
        "mushroom.dat": (8_124, 119, 186_852),
        "chess.dat": (3_196, 75, 118_252),
    }.items(),
)
def test_public_data_gives_its_known_counts(name, counts):
    baskets = read_baskets(public_file(name))

    assert (len(baskets), len(baskets.items), len(baskets.codes)) == counts


def test_online_retail_is_cleaned():
    reading = read_export(public_file("online_retail.csv"))
    baskets = reading.baskets

    counts = (len(baskets), len(baskets.items), len(baskets.codes))
    assert counts == pytest.approx((19_822, 3_826, 516_957), rel=0.01)
    assert baskets.charges == {
        "POSTAGE", "DOTCOM POSTAGE", "CARRIAGE", "Next Day Carriage", "PACKING CHARGE", "Manual",
        "AMAZON FEE", "Bank Charges", "Adjust bad debt", "SAMPLES",
    }  # fmt: skip
    assert "PAPER CRAFT , LITTLE BIRDIE" not in baskets.items  # its one order was cancelled
    assert len({"POPCORN HOLDER", "SMALL POPCORN HOLDER"} & set(baskets.items)) == 1
    assert reading.account.rows_read == 541_909
    assert list(baskets.own_segments) == ["Country"]


def test_online_retail_can_be_read_plainly():
    baskets = read_baskets(public_file("online_retail.csv"), skip_cleaning=PLAIN)

    assert (len(baskets), len(baskets.items), len(baskets.codes)) == (20_136, 4_052, 519_836)


def test_superstore_keeps_money_and_groups_but_no_people():
    reading = read_export(path := public_file("superstore.xls"))
    baskets, orders = reading.baskets, pd.read_excel(path, engine="calamine")

    assert baskets.amounts.sum() == pytest.approx(orders["Sales"].sum())
    assert baskets.profits.sum() == pytest.approx(orders["Profit"].sum())
    assert list(baskets.categories) == ["Category", "Sub-Category"]
    assert {"Region", "Segment"} <= baskets.segments.keys()
    assert not {"Customer Name", "City", "Postal Code"} & reading.roles.keys()
    assert reading.unused_sheets == ("Returns", "People")


def test_a_chinese_category_table_is_matched():
    types = public_file("goods_types_gbk.csv")
    baskets = read_baskets(public_file("goods_order_gbk.csv"), product_tables=[types])

    listed = dict(pd.read_csv(types, encoding="gbk").to_numpy())
    found = dict(zip(baskets.items, baskets.categories["Types"], strict=True))
    assert {item: found[item] for item in found if item in listed}.items() <= listed.items()
    assert len(found.keys() & listed.keys()) > 160
