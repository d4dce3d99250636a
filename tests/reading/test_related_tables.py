"""Order lines, orders, products, categories and customers as separate synthetic tables."""

import io
import zipfile

import pandas as pd
import pytest

from arm_dash import read_baskets, read_export
from tests.reading.shops import as_file, shop, true_baskets, true_revenue
from tests.reading.tills import named_file, read_text, tally

LINES = shop(2, 80)
NAMES = sorted(LINES["Product"].unique())
BUYERS = sorted(LINES["Buyer"].unique())
AISLES = {"Bar": 1, "Tea": 2, "Jam": 3}


def database(key="{}_id"):
    """`key` gives the name of a table's own key, such as "product_id" or "id"."""
    sold = LINES.drop_duplicates("Product").sort_values("Product")
    orders = LINES.drop_duplicates("Order")
    return {
        "order_items": pd.DataFrame({
            "id": range(1, len(LINES) + 1), "order_id": LINES["Order"],
            "item_id": LINES.groupby("Order").cumcount() + 1,  # a line number, not a product
            "product_id": LINES["Product"].map(NAMES.index) + 1, "quantity": LINES["Qty"],
        }),
        "orders": pd.DataFrame({
            key.format("order"): orders["Order"], "placed_on": orders["Date"], "total": 1.5,
            "customer_id": orders["Buyer"].map(BUYERS.index) + 1, "status": "paid",
        }),
        "products": pd.DataFrame({
            key.format("product"): range(1, len(NAMES) + 1), "name": NAMES, "price": sold["Price"],
            "quantity": 99, "category_id": [AISLES.get(name[-3:], 3) for name in NAMES],
        }),
        "categories": pd.DataFrame({key.format("category"): [1, 2, 3], "name": list(AISLES)}),
        "customers": pd.DataFrame({
            key.format("customer"): range(1, len(BUYERS) + 1),
            "name": [f"Secret {buyer}" for buyer in BUYERS], "email": "secret@example.com",
            "tier": [["Gold", "Plain"][number % 2] for number in range(len(BUYERS))],
        }),
        "couriers": pd.DataFrame({key.format("courier"): [1, 2], "name": ["Van", "Bike"]}),
    }  # fmt: skip


def as_files(tables):
    return [as_file(table, f"{name}.csv") for name, table in tables.items()]


def as_zip(tables):
    with zipfile.ZipFile(file := named_file(b"", "shop.zip"), "w") as archive:
        for name, table in tables.items():
            archive.writestr(f"export/{name}.csv", table.to_csv(index=False))
    return file


def as_sheets(tables):
    with pd.ExcelWriter(file := named_file(b"", "shop.xlsx"), engine="openpyxl") as book:
        for name, table in tables.items():
            table.to_excel(book, sheet_name=name, index=False)
    return file


def as_json(tables):
    return [
        named_file(table.to_json(orient="records", date_format="iso"), f"{name}.json")
        for name, table in tables.items()
    ]


@pytest.mark.parametrize("key", ["{}_id", "id"])
@pytest.mark.parametrize("saved", [as_files, as_zip, as_sheets, as_json])
def test_tables_are_joined_through_several_steps(saved, key):
    reading = read_export(source := saved(database(key)))
    baskets = reading.baskets
    assert tally(baskets) == true_baskets(LINES)
    assert baskets.amounts.sum() == pytest.approx(true_revenue(LINES))
    assert baskets.summary()["first_date"] == "2026-03-13"
    assert baskets.product_codes == tuple(str(number + 1) for number in range(len(NAMES)))
    [aisles] = baskets.categories.values()
    assert aisles[baskets.items.index("Mint Tea")] == "Tea"
    assert list(baskets.own_segments) == ["tier"]
    assert len(set(baskets.customers)) == len(BUYERS)
    assert len(reading.joins) == 4
    assert "couriers" in reading.notes[-1] + reading.notes[0]
    assert "secret" not in f"{reading.preview.to_csv()}{reading.notes}".lower()
    assert tally(read_baskets(source, reading.decided)) == true_baskets(LINES)


def test_a_repeated_key_multiplies_nothing_and_a_missing_one_is_named():
    tables = database()
    products = tables["products"]
    tables["products"] = pd.concat([products[1:], products[1:3].assign(price=0)])
    tables["payments"] = pd.concat([tables["orders"][["order_id"]].assign(payment="card")] * 2)
    reading = read_export(as_files(tables))
    assert reading.account.rows_read == len(LINES)
    assert reading.baskets.amounts.sum() == pytest.approx(
        true_revenue(LINES[LINES["Product"] != NAMES[0]])
    )
    assert "1" in reading.baskets.items
    assert any('but not "1"' in join and "first row counts" in join for join in reading.joins)


def test_an_orders_status_cancels_its_lines():
    tables = database()
    tables["orders"].iloc[0, -1] = "cancelled"
    assert tally(read_baskets(as_files(tables))) == true_baskets(LINES[LINES["Order"] != 5000])


def test_products_of_one_name_are_told_apart_by_size_or_else_by_code():
    menu = named_file(
        "sku,name,size\nA1,Soup,S\nA2,Soup,L\nB1,Roll,\nB2,Roll,\nC1,Pie,L", "menu.csv"
    )
    sales = named_file("order,sku\n1,A1\n1,A2\n1,B1\n2,B2\n2,C1\n3,A1\n3,C1")
    assert read_baskets([sales, menu]).items == (
        "Pie",
        "Roll (B1)",
        "Roll (B2)",
        "Soup (L)",
        "Soup (S)",
    )


def test_every_variant_in_shopifys_product_export_gets_its_type():
    products = """\
Handle,Title,Body (HTML),Vendor,Type,Option1 Value,Variant SKU,Variant Price,Cost per item
tee,Tee,<p>Soft</p>,Acme,Shirts,S,T-1,20.00,8.00
tee,,,,,L,T-2,20.00,9.00
tee,,,,,,,,
mug,Mug,,Acme,Kitchen,Default Title,M-1,9.00,3.00
"""
    orders = """Name,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku
#1,1,Tee - S,20.00,T-1
#1,1,Mug,9.00,M-1
#2,2,Tee - L,20.00,T-2
"""
    baskets = read_text(orders, product_tables=named_file(products, "products.csv")).baskets
    assert dict(zip(baskets.items, baskets.categories["Type"], strict=True)) == {
        "Mug": "Kitchen", "Tee - L": "Shirts", "Tee - S": "Shirts",
    }  # fmt: skip
    assert baskets.profits.tolist() == [6, 12, 22]


def test_lists_take_categories_and_prices_from_a_table():
    table = io.StringIO("Product,Aisle,Price\nTea,Drinks,2.00\nJam,Pantry,3.50")
    baskets = read_baskets([["Tea", "Jam"], ["Tea"]], product_tables=table)
    assert (baskets.amounts.tolist(), list(baskets.categories["Aisle"])) == (
        [3.5, 2, 2],
        ["Pantry", "Drinks"],
    )
