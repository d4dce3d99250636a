"""Inputs that are seldom met, each of which one branch of the reader exists for."""

import json

import pandas as pd
import pytest

from arm_dash import InputError, QuestionError, read_baskets, read_export
from tests.reading.tills import named_file, random_baskets, read_text, tally

BASKETS = random_baskets(1, 30)


@pytest.mark.parametrize(
    "document",
    [
        {"result": {"orders": BASKETS}},
        {f"T{number}": {"items": basket} for number, basket in enumerate(BASKETS)},
    ],
    ids=["wrapped twice", "records keyed by id"],
)
def test_nested_json(document):
    assert tally(read_text(json.dumps(document)).baskets) == tally(BASKETS)


def test_escapes_in_a_listed_name_are_undone():
    lists = [["Tea \N{TEACUP WITHOUT HANDLE}", "Crème"], ["Crème", "Jam"]]
    frame = pd.DataFrame({"Order": [1, 2], "Items": map(json.dumps, lists)})

    assert tally(read_baskets(frame)) == tally(lists)


def test_a_total_under_lists_is_no_basket():
    text = "\n".join(map(",".join, [*BASKETS, ["Total", "30"]]))

    assert tally(read_text(text).baskets) == tally(BASKETS)


@pytest.mark.parametrize("kind", ["Sparse[int64]", "float16", "category"])
def test_unusual_column_types(kind):
    frame = pd.DataFrame({"Order": pd.Series([1, 1, 2]).astype(kind), "Item": ["a", "b", "a"]})

    assert read_baskets(frame).to_lists() == [["a", "b"], ["a"]]


def test_a_run_of_days_settles_the_date_order():
    rows = [f"{day},03/0{day}/2026,{name}" for day in (4, 5, 6) for name in ("Tea", "Jam")]

    reading = read_text("\n".join(["Order,Date,Item", *rows]))

    assert reading.baskets.summary()["last_date"] == "2026-03-06"
    assert "Dates were read month-first, which makes them a run of days." in reading.notes


def test_three_decimals_in_a_comma_separated_amount_are_asked_about():
    with pytest.raises(QuestionError) as asked:
        read_text("Order,Item,Amount\n1,Tea,1.250\n1,Jam,2.500")

    assert asked.value.outcomes["point"] == "1 basket, revenue 3.75"
    assert asked.value.outcomes["comma"] == "1 basket, revenue 3,750.00"


@pytest.mark.parametrize("error", ["#DIV/0!", "#ДЕЛ/0!", "#VALUE!"])
def test_a_spreadsheet_error_among_prices_counts_as_empty(error):
    reading = read_text(f"Order,Item,Price\n1,Tea,{error}\n1,Jam,4.00\n2,Tea,1.50\n2,Jam,4.00")

    assert reading.baskets.amounts.sum() == 9.5
    assert any(error in note for note in reading.notes)


def test_a_product_table_may_call_its_price_an_amount():
    sales = named_file("Order,Item,Qty\n1,Tea,2\n1,Jam,1\n2,Tea,1", "sales.csv")
    products = named_file("Item,Amount\nTea,1.50\nJam,4.00", "products.csv")

    assert read_export(sales, product_tables=[products]).baskets.amounts.sum() == 8.5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<html><table><tr><td>Tea</td></tr></table></html>", "is HTML or XML"),
        ('{"order": 1}\n7', "must hold a list of baskets"),
        ("@relation r\n@attribute a {t}\n@data\n{5 t}", "do not match the attributes"),
    ],
)
def test_what_is_no_table_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_text(text)
