"""Which lines count, and the account of those that do not."""

import random

import pandas as pd
import pytest

from arm_dash.errors import InputError, QuestionError
from arm_dash.reading.read import read_baskets
from arm_dash.reading.vocabulary import is_charge
from tests.reading.tills import left_out, read_text, tally

CREDITS = """Invoice,Product,Qty,Price,Date,Customer
1,Jam,2,4.00,2026-03-01,7
1,Tea,1,3.00,2026-03-01,7
2,Jam,2,4.00,2026-03-02,7
2,Soap,1,1.00,2026-03-02,7
3,Jam,-2,4.00,2026-03-03,7
4,Tea,-1,3.00,2026-03-03,8
5,Soap,-1,2.00,2026-03-03,7
6,Jam,2,4.00,2026-03-04,7
"""


def test_a_credit_undoes_the_latest_earlier_sale_that_matches():
    reading = read_text(CREDITS)

    assert reading.baskets.to_lists() == [["Jam", "Tea"], ["Soap"], ["Jam"]]
    assert left_out(reading) == {"return or credit": 3, "undone by a later credit": 1}
    assert reading.account.left_out[1].examples["Row"].tolist() == ["4"]


def test_a_cleaning_step_can_be_switched_off():
    assert read_text(CREDITS, skip_cleaning="credits").baskets.to_lists()[1] == ["Jam", "Soap"]
    assert len(read_text(CREDITS, skip_cleaning="quantities").baskets) == 6


@pytest.mark.parametrize("seed", range(15))
def test_returns_and_credits_agree_with_a_plain_loop(seed):
    draw = random.Random(seed)
    rows = [
        (receipt, draw.choice("ABC") + "x", draw.choice([1, 1, 2, 2, -1, -2]), 2.5, 1 + receipt % 3)
        for receipt in range(40)
        for _ in range(draw.randint(1, 3))
    ]
    entries, sales = {}, []
    for receipt, item, quantity, _, customer in rows:
        entries.setdefault((receipt, item, customer), []).append(quantity)
    for (receipt, item, customer), quantities in entries.items():
        if min(quantities) < 0 < max(quantities):
            sales += [(receipt, item, None, sum(quantities))] * (sum(quantities) > 0)
            continue
        for quantity in quantities:
            earlier = [sale for sale in sales if sale[1:] == (item, customer, -quantity)]
            if quantity > 0:
                sales.append((receipt, item, customer, quantity))
            elif earlier:
                sales.remove(earlier[-1])
    expected = [{sale[1] for sale in sales if sale[0] == receipt} for receipt in range(40)]

    baskets = read_baskets(
        pd.DataFrame(rows, columns=["Order", "Item", "Qty", "Price", "Customer"])
    )

    assert tally(baskets) == tally([basket for basket in expected if basket])
    assert baskets.amounts.sum() == 2.5 * sum(sale[3] for sale in sales)


@pytest.mark.parametrize(
    ("header", "sale", "undone"),
    [
        ("Qty", "1", "(1)"),
        ("Qty", "1", "1-"),
        ("Qty", "1", "−1"),
        ("Amount", "2.50", "-2.50"),
        ("Type", "Sale", "Return"),
        ("Art", "Verkauf", "Storno"),
    ],
)
def test_a_return_is_known_however_it_is_written(header, sale, undone):
    rows = [f"1,Tea,{sale}", f"1,Jam,{sale}", f"1,Jam,{undone}", f"2,Jam,{sale}", f"2,Tea,{sale}"]
    reading = read_text("\n".join([f"Order,Item,{header}", *rows]))

    assert reading.baskets.to_lists() == [["Tea"], ["Jam", "Tea"]]
    assert left_out(reading) == {"returned on the same receipt": 2}


@pytest.mark.parametrize(
    ("header", "kept", "dropped"),
    [
        ("Status", "partially_refunded", "wc-cancelled"),
        ("Estado", "Pagado", "Anulado"),
        ("Order Status", "Refund rejected", "Cancelled by customer"),
        ("Voided", "0", "1"),
        ("Is Cancelled", "", "Y"),
        ("Storniert", "nein", "ja"),
    ],
)
def test_only_the_cancelled_line_is_left_out(header, kept, dropped):
    rows = [f"1,Jam,{dropped}", f"1,Tea,{kept}", f"2,Jam,{kept}", f"2,Tea,{kept}", f"3,Tea,{kept}"]
    reading = read_text("\n".join([f"Order,Item,{header}", *rows]))

    assert reading.baskets.to_lists() == [["Tea"], ["Jam", "Tea"], ["Tea"]]


def test_a_void_and_its_reversal_leave_the_real_sale():
    text = "Order,Item,Qty,Status\n1,Tea,1,Void\n1,Tea,-1,Void\n1,Tea,1,OK\n1,Jam,1,OK\n2,Jam,1,OK"

    assert read_text(text).baskets.to_lists() == [["Jam", "Tea"], ["Jam"]]


def test_the_credit_for_a_refunded_sale_undoes_no_other():
    rows = ["1,Tea,1,7,Paid", "1,Jam,1,7,Paid", "2,Tea,1,7,Refunded", "3,Tea,-1,7,Paid"]
    reading = read_text("\n".join(["Order,Item,Qty,Customer,Status", *rows]))

    assert reading.baskets.to_lists() == [["Jam", "Tea"]]


def test_totals_and_repeated_headers_are_not_products():
    text = (
        "Order,Item,Qty\n1,Tea,1\n,Jam,1\n,Subtotal,2\nOrder,Item,Qty\n2,Tea,1\n,Soap,1\nTotal,4,4"
    )
    reading = read_text(text)

    assert reading.baskets.to_lists() == [["Jam", "Tea"], ["Soap", "Tea"]]
    assert left_out(reading) == {"total or repeated header": 3}


def test_a_product_may_be_called_total():
    text = "Order,Item\n1,Total\n1,Jam\n2,Jam\n2,Tea\n3,Tea"

    assert read_text(text).baskets.names_in(0) == ["Jam", "Total"]


def test_a_pivot_tables_margins_are_not_sales():
    text = "Order,Jam,Tea,Soap,All\n1,1,0,2,3\n2,0,1,0,1\n3,1,1,0,2\n4,0,0,1,1\nAll,2,2,3,7"

    assert read_text(text).baskets.to_lists() == [
        ["Jam", "Soap"],
        ["Tea"],
        ["Jam", "Tea"],
        ["Soap"],
    ]


def test_a_stray_line_with_no_id_joins_no_basket():
    reading = read_text("Order,Item\n1,Tea\n1,Jam\n,Soap\n2,Tea\n2,Jam")

    assert reading.baskets.items == ("Jam", "Tea")
    assert left_out(reading) == {"no basket id": 1}


def test_one_code_joins_only_similar_names():
    text = "Order,SKU,Item\n1,A1,Big Red Mug\n1,B2,Jam\n2,A1,Red Mug\n2,B2,Oak Tray\n3,A1,Red Mug"
    reading = read_text(text)

    assert reading.baskets.items == ("Jam", "Oak Tray", "Red Mug")
    assert reading.joined_names == {"Red Mug": ("Big Red Mug",)}


@pytest.mark.parametrize(
    "name",
    ["Shipping", "Shipping (Royal Mail)", "Delivery Fee", "Corkage fee", "Tip",
     "10% Discount", "Service Charge", "Manual adjustment", "Versandkosten",
     "Frais de port", "Gastos de envío", "送料"],
)  # fmt: skip
def test_a_charge_is_marked(name):
    assert is_charge(name)


@pytest.mark.parametrize(
    "name",
    ["PG Tips", "Coffee", "Delivery Van Toy", "Carriage Clock", "Shipping Box",
     "Service Manual", "Porto Tawny", "Postcard", "Manual Juicer", "Asparagus tips",
     "Card", "Royal Carriage"],
)  # fmt: skip
def test_a_product_is_not_a_charge(name):
    assert not is_charge(name)


def test_charges_stay_in_baskets_and_can_be_changed():
    text = "Order,Item,Amount\n1,Tea,5.00\n1,Discount,-1.00\n2,Wrap,1.00\n2,Carrier Bag,0.10"
    reading = read_text(text)

    assert reading.baskets.charges == {"Discount"}
    assert reading.baskets.summary()["revenue"] == 5.1
    assert reading.carrier_bags == ("Carrier Bag",)
    assert read_text(text, charges="wrap", not_charges="discount").baskets.charges == {"Wrap"}


@pytest.mark.parametrize(
    ("written", "value"),
    [("1,234.50", 1234.5), ("1.234,50 €", 1234.5), ("1\xa0234,5", 1234.5),
     ("CHF 1'234.50", 1234.5), ("₹1,23,450.00", 123450), ("1.5E+2", 150),
     ("R$ 2,50", 2.5), ("12,5 zł", 12.5), ("１２.５", 12.5)],
)  # fmt: skip
def test_amounts_in_regional_spellings(written, value):
    baskets = read_text(f"Order\tItem\tAmount\n1\tTea\t{written}\n1\tJam\t3").baskets

    assert baskets.amounts.tolist() == [3, value]


def test_an_unsettled_decimal_mark_is_a_question():
    text = "Order;Item;Amount\n1;Tea;1.250\n1;Jam;3"
    with pytest.raises(QuestionError, match=r"1\.250") as asked:
        read_text(text)

    assert asked.value.option == "decimal"
    assert read_text(text, decimal="comma").baskets.amounts.tolist() == [3, 1250]


@pytest.mark.parametrize(
    "written",
    ["2026-03-14T17:05:00Z", "2026-03-14 17:05:00 -0500", "14/03/2026 17:05",
     "3/14/26 5:05 PM", "14.03.26, 17:05", "14-Mar-2026 17:05",
     "Sat, 14 Mar 2026 17:05:00 GMT", "March 14, 2026 5:05 pm", "14. März 2026 17:05",
     "14 de marzo de 2026 17:05", "2026年3月14日 17:05", "2026/3/14 下午5:05",
     "20260314170500", "46095.711805556", "1773507900", "2026-03-14 17:05:00.000"],
)  # fmt: skip
def test_dates_in_regional_spellings(written):
    baskets = read_text(f"Order\tItem\tDate\n1\tTea\t{written}\n1\tJam\t{written}").baskets

    assert str(baskets.dates[0]) == "2026-03-14T17:05:00"


def test_an_unsettled_date_order_gives_no_dates_until_it_is_chosen():
    text = "Order,Item,Date\n1,Tea,03/04/2026\n1,Jam,03/04/2026\n2,Tea,05/06/2026"
    reading = read_text(text)

    assert reading.baskets.dates is None
    assert "03/04/2026" in reading.notes[0]
    assert read_text(text, date_order="month-first").baskets.summary()["first_date"] == "2026-03-04"


def test_a_date_order_that_changes_the_baskets_is_a_question():
    text = """Order,Item,Qty,Price,Date,Customer
1,Tea,1,2.00,03/04/2026,7
2,Jam,1,3.00,01/01/2026,8
3,Tea,-1,2.00,04/03/2026,7
"""
    with pytest.raises(QuestionError) as asked:
        read_text(text)
    found = {order: len(read_text(text, date_order=order).baskets) for order in asked.value.choices}
    assert found == {"day-first": 2, "month-first": 1, "unused": 1}


@pytest.mark.parametrize(("order", "day"), [("day-first", "03-02"), ("month-first", "02-03")])
def test_either_order_works_on_a_column_that_has_both(order, day):
    text = "Order,Item,Date\n1,Tea,13/04/2026\n1,Jam,13/04/2026\n2,Jam,04/14/2026\n3,Tea,02/03/2026"
    assert read_text(text).baskets.dates is None
    dates = read_text(text, date_order=order).baskets.dates.astype("datetime64[D]")
    assert list(map(str, dates)) == ["2026-04-13", "2026-04-14", f"2026-{day}"]


def test_nothing_left_names_the_reason():
    with pytest.raises(InputError, match="cancelled, voided or refunded: 2"):
        read_text("Order,Item,Status\n1,Tea,Cancelled\n1,Jam,Cancelled")


@pytest.mark.parametrize("first_line_only", [True, False])
def test_a_voided_order_leaves_the_customers_paid_order_of_that_day(first_line_only):
    void, paid = ("", "") if first_line_only else ("voided", "paid")
    text = f"""Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem name
#1,a@example.com,voided,2026-03-01 09:00:00,1,Tea
#1,a@example.com,{void},2026-03-01 09:00:00,1,Rye
#2,a@example.com,paid,2026-03-01 11:00:00,1,Jam
#2,a@example.com,{paid},2026-03-01 11:00:00,1,Soap
#3,a@example.com,paid,2026-03-01 15:00:00,1,Rice
"""
    baskets = read_text(text, basket=["Email", "Created at"]).baskets
    assert baskets.to_lists() == [["Jam", "Rice", "Soap"]]


def test_any_column_chosen_beside_a_timestamp_groups_by_the_day():
    text = """Who,Stamp,Item
Al,2026-03-01 09:00:01,Tea
Al,2026-03-01 17:30:09,Jam
Al,2026-03-02 09:00:01,Rye
"""
    assert read_text(text, basket=["Who", "Stamp"]).baskets.to_lists() == [["Jam", "Tea"], ["Rye"]]


def test_stand_in_customers_are_unknown():
    names = ["Walk-in", "GUEST", "0", "Cash Customer", "N/A", "Ann Guest", "10"]
    rows = [f"{order},{item},{name}" for order, name in enumerate(names) for item in ("Tea", "Jam")]
    customers = read_text("\n".join(["Order,Item,Customer", *rows])).baskets.customers
    assert (customers == -1).tolist() == [True] * 5 + [False] * 2


def test_a_shopify_discount_on_postage_leaves_the_goods_alone():
    text = """Name,Subtotal,Discount Amount,Lineitem quantity,Lineitem name,Lineitem price
#1,10.00,4.00,2,Tea,5.00
#2,15.00,5.00,2,Tea,5.00
#2,,,1,Jam,10.00
"""
    assert read_text(text).baskets.amounts.tolist() == [10, 7.5, 7.5]
    assert read_text(text, discount="").baskets.amounts.tolist() == [10, 10, 10]


@pytest.mark.parametrize(
    ("heading", "written", "paid"),
    [("Discount %", "10", 18), ("Discount", "10%", 18), ("Discount", "0.1", 18),
     ("Discount", "50", 10), ("Discount", "2.35", 17.65), ("Discount Amount", "-3", 17),
     ("Discount Applied", "1", 20)],
)  # fmt: skip
def test_a_discount_comes_off_a_unit_price(heading, written, paid):
    text = f"Order,Item,Qty,Price,{heading}\n1,Tea,2,10.00,{written}\n1,Jam,1,3.00,0"
    assert read_text(text).baskets.amounts.tolist() == [3, paid]


def test_a_discount_that_may_be_money_or_a_percentage_is_a_question():
    with pytest.raises(QuestionError) as asked:
        read_text("Order,Item,Qty,Price,Discount\n1,Tea,2,10.00,5\n1,Jam,1,3.00,0")
    assert asked.value.outcomes == {
        "percent": "1 basket, revenue 22.00",
        "line": "1 basket, revenue 18.00",
    }


def test_a_name_that_only_lowers_receipts_is_a_charge():
    text = "Order,Item,Amount\n1,Tea,5.00\n1,Meal deal,-1.00\n2,Tea,5.00\n2,Jam,3.00"
    baskets = read_text(text).baskets
    assert (baskets.charges, baskets.summary()["revenue"]) == ({"Meal deal"}, 12)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_status_where_no_line_has_an_order_gets_a_plain_refusal():
    text = "Order,Item,Status\n,tea,Cancelled\n,jam,\n,bun,Paid\n"
    with pytest.raises(InputError):
        read_text(text, basket="Order", item="Item", status="Status")


def test_options_give_the_readings_of_withdrawn_guesses():
    text = """Order,SKU,Item,Amount,Customer
1,A,Big Red Mug,5.00,0
1,A,Big Red Mug,-1.00,0
1,B,Jam,3.00,0
2,A,Big Blue Mug,5.00,7
3,B,Jam,0.00,7
4,A,Big Red Mug,5.00,8
"""
    baskets = read_text(text).baskets
    assert (baskets.sizes.tolist(), baskets.customers[0]) == ([2, 1, 1, 1], -1)
    assert read_text(text, skip_cleaning="discounts").baskets.names_in(0) == ["Jam"]
    assert read_text(text, skip_cleaning="free-sales").baskets.ids.to_pylist() == ["1", "2", "4"]
    assert read_text(text, skip_cleaning="walk-ins").baskets.customers[0] >= 0
    assert read_text(text, similar_names="same").baskets.items == ("Big Red Mug", "Jam")


@pytest.mark.parametrize(
    ("goods", "others"),
    [("purchase", ["view", "cart"]), ("Sale Line", ["Sale", "Payment"]), ("Item", ["Tender"])],
)
def test_only_lines_of_goods_count_among_other_kinds(goods, others):
    rows = [f"1,{goods},Tea", f"1,{goods},Jam", f"2,{goods},Tea"]
    rows += [f"{order},{kind},Rye" for order in (1, 2) for kind in others]
    reading = read_text("\n".join(["Order,Event Type,Item", *rows]))

    assert reading.baskets.to_lists() == [["Jam", "Tea"], ["Tea"]]
    assert others[0] in reading.notes[-1]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_single_id_on_some_rows_is_a_question_without_a_warning():
    with pytest.raises(QuestionError, match="many empty cells"):
        read_text("Order,Item\n,Tea\n1,Jam\n,Rye\n1,Soap\n,Rice", basket="Order")
