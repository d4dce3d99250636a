"""Categories, prices, costs and names from a second table."""

import pandas as pd
import pytest

from arm_dash.errors import InputError
from tests.reading.tills import named_file, read_text

SALES = "Order,SKU,Item,Qty\n1,007,Green Tea,2\n1,8,Jam,1\n2,8,Jam,3\n2,9,Soap,1"


@pytest.mark.parametrize(
    "table",
    [
        "Product,Aisle,Price,Cost\nGREEN  tea,Drinks,2.50,1.00\n"
        "jam,Pantry,4.00,3.00\nRice,Pantry,1.00,0.50",
        "Preis;Kosten;Aisle;Artikelnummer\n2,50 €;1,00 €;Drinks;7\n4,00 €;3,00 €;Pantry;8",
    ],
)
def test_products_are_matched_by_name_or_code_and_the_rest_are_named(table):
    reading = read_text(SALES, product_tables=[named_file(table, "list.csv")])
    baskets = reading.baskets

    assert baskets.amounts.tolist() == [5, 4, 12, 0]
    assert baskets.profits.tolist() == [3, 1, 3, 0]
    assert baskets.categories["Aisle"].tolist()[:2] == ["Drinks", "Pantry"]
    assert pd.isna(baskets.categories["Aisle"][2])
    [join] = reading.joins
    assert join in reading.notes
    assert join.endswith(('2 of 3 values found, but not "Soap".', 'but not "9".'))


@pytest.mark.parametrize("header", ["", "Tuote,Ryhma\n"])
def test_a_table_of_two_columns_needs_no_known_header(header):
    table = named_file(f"{header}Green Tea,Drinks\nJam,Pantry\nSoap,Home")

    [labels] = read_text(SALES, product_tables=table).baskets.categories.values()

    assert list(labels) == ["Drinks", "Pantry", "Home"]


def test_names_replace_codes():
    table = pd.DataFrame(
        {"product_id": [1, 2, 3], "product_name": ["Tea", "Jam", "Soap"], "aisle_id": [1, 1, 2]}
    )

    baskets = read_text("order_id,product_id\n1,1\n1,2\n2,3", product_tables=table).baskets

    assert baskets.to_lists() == [["Jam", "Tea"], ["Soap"]]
    assert list(baskets.categories["aisle_id"]) == ["1", "2", "1"]


def test_the_sales_own_amounts_come_first():
    table = named_file("Item,Price\nTea,9.00\nJam,9.00")

    reading = read_text("Order,Item,Amount\n1,Tea,2.00\n1,Jam,3.00", product_tables=table)

    assert reading.baskets.amounts.tolist() == [3, 2]


def test_a_table_of_other_products_is_refused():
    with pytest.raises(InputError, match="names or codes of the products"):
        read_text(SALES, product_tables=named_file("Product,Aisle\nNails,Tools\nGlue,Tools"))


def test_a_tables_categories_overrule_the_sales_own_where_it_has_them():
    table = named_file("Item,Category\nTea,Hot drinks")
    text = "Order,Item,Category\n1,Tea,Drinks\n1,Jam,Pantry\n2,Tea,Drinks"
    categories = read_text(text, product_tables=table).baskets.categories
    assert list(categories["Category"]) == ["Pantry", "Hot drinks"]


def test_a_column_with_no_known_heading_can_be_chosen_as_the_price():
    table = named_file("Green Tea,2.50\nJam,4.00\nSoap,1.00")
    baskets = read_text(SALES, product_tables=table, amount="Column 2").baskets
    assert baskets.amounts.tolist() == [5, 4, 12, 1]


def test_a_product_is_found_by_its_name_where_it_has_no_code():
    table = named_file(
        "SKU,Product,Category\nA1,Green tea,Drinks\nB2,Plum jam,Spreads\n,Bun,Bakery"
    )
    text = "Order,SKU,Product\n1,A1,Tea\n1,B2,Jam\n2,A1,Tea\n2,,Bun"
    categories = read_text(text, product_tables=table).baskets.categories
    assert list(categories["Category"]) == ["Bakery", "Spreads", "Drinks"]
