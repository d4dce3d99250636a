"""JSON, ARFF, tables of attributes and Arrow streams."""

import json

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

from arm_dash import InputError, read_baskets
from tests.reading.tills import named_file, random_baskets, read_text, tally, till_lines

BASKETS = random_baskets(1, 30)
SALES = pd.DataFrame(till_lines(1, 30))[["basket", "date", "item", "quantity", "price"]]
RECORDS = [{"id": number, "items": basket} for number, basket in enumerate(BASKETS)]


def lines_of(values):
    return "\n".join(map(json.dumps, values))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(BASKETS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"count": 30, "data": RECORDS}),
        json.dumps({"transactions": BASKETS}),
        json.dumps({f"T{number}": basket for number, basket in enumerate(BASKETS)}),
        json.dumps([{"kori": basket, "kassa": 1} for basket in BASKETS]),
        json.dumps([{"tags": ["web"], "products": basket} for basket in BASKETS]),
        json.dumps([[{"name": name} for name in basket] for basket in BASKETS]),
        lines_of(BASKETS),
        lines_of(RECORDS),
        SALES.to_json(orient="records", lines=True, date_format="iso"),
        SALES.assign(date=SALES["date"].dt.as_unit("ms").astype("int64")).to_json(),
        SALES.to_json(orient="split", date_format="iso"),
        json.dumps(SALES[["basket", "item"]].to_dict("list")),
    ],
    ids=lambda text: text[:25],
)
def test_json_in_its_usual_shapes(text):
    assert tally(read_text(text).baskets) == tally(BASKETS)


def test_orders_with_records_of_their_lines():
    orders = [
        {"id": 7, "name": "#7", "total": 9.5, "created_at": "2026-03-01", "customer": {"id": 3},
         "line_items": [{"id": 1, "title": "Tea", "quantity": 2, "price": "3.00"},
                        {"id": 2, "title": "Jam", "quantity": 1, "price": "3.50"}]},
        {"id": 8, "name": "#8", "total": 3, "created_at": "2026-03-02", "customer": None,
         "line_items": [{"id": 3, "title": "Tea", "quantity": 1, "price": "3.00"}]},
    ]  # fmt: skip
    baskets = read_text(json.dumps({"orders": orders})).baskets
    assert (baskets.to_lists(), baskets.amounts.tolist()) == (
        [["Jam", "Tea"], ["Tea"]],
        [3.5, 6, 3],
    )
    assert (baskets.ids.to_pylist(), baskets.customers.tolist()) == (["7", "8"], [0, -1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [('[["Tea", "Jam"], ["Tea"', "line 1"), ('{"a":' * 9999, "nested")],
    ids=["cut", "deep"],
)
def test_broken_json_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_text(text)


@pytest.mark.parametrize("rows", ["1,0,1\n0,1,0\n% none\n0,0,0", "{0 1, 2 1}\n{1 1}\n{}"])
def test_dense_and_sparse_arff(rows):
    head = "% synthetic\n@RELATION shop\n@attribute 'green tea' {0,1}\n@attribute jam {0, 1}\n"
    baskets = read_text(f"{head}@ATTRIBUTE rye numeric\n@data\n{rows}").baskets
    assert baskets.to_lists() == [["green tea", "rye"], ["jam"], []]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@CONVERTED_FROM_TEXT\n@ITEM=1=Tea\n@ITEM=2=Jam\n1 2\n2\n", [["Jam", "Tea"], ["Jam"]]),
        ("3 5:9:4 5\n5:7:7\n", [["3", "5"], ["5"]]),
    ],
)
def test_spmf_names_and_utilities_are_no_products(text, expected):
    assert read_text(text).baskets.to_lists() == expected


def test_attributes_become_items_when_the_user_chooses():
    text = "id,outlook,windy\n1,sunny,no\n2,rain,\n3,sunny,yes"
    assert read_text(text, layout="attributes").baskets.to_lists() == [
        ["outlook=sunny", "windy=no"], ["outlook=rain"], ["outlook=sunny", "windy=yes"],
    ]  # fmt: skip


class Stream:
    """Offers nothing but the protocol."""

    def __arrow_c_stream__(self, requested_schema=None):
        table = pa.Table.from_pandas(SALES)
        table = table.set_column(2, "item", table["item"].cast(pa.string_view()))  # as Polars has
        return pa.RecordBatchReader.from_batches(
            table.schema, table.to_batches(7)
        ).__arrow_c_stream__()


def test_any_arrow_stream():
    query = "SELECT basket, date, item, quantity, price::DECIMAL(9, 2) AS price FROM sales"
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.register("sales", SALES)
        for source in (Stream(), database.sql(query)):
            baskets = read_baskets(source)
            assert tally(baskets) == tally(BASKETS)
            assert baskets.amounts.sum() == pytest.approx(SALES["price"] @ SALES["quantity"])
        grouped = database.sql("SELECT basket, list(item) AS things FROM sales GROUP BY 1")
        assert tally(read_baskets(grouped)) == tally(BASKETS)


def test_an_uploads_name_is_only_a_name():
    assert read_baskets(named_file(json.dumps([["Tea"]]), "*.json")).items == ("Tea",)
