"""Roles in wide exports from real systems (with invented rows), and what must stay private."""

import io
import random

import pandas as pd
import pytest

from arm_dash.errors import InputError, QuestionError
from arm_dash.reading.read import read_baskets, read_export
from tests.reading.tills import as_text, random_baskets, read_text, tally, till_lines

# Each column is "name=template". A template that starts with ^ fills an order's first line only.
EXPORTS = {
    "Shopify": "Name=#{n};Email={email};Financial Status=^paid;Paid at=^{date};"
    "Fulfillment Status=^fulfilled;Accepts Marketing=^no;Currency=^USD;Subtotal=^{order};"
    "Shipping=^4.00;Taxes=^0.00;Total=^{order};Discount Code=;Discount Amount=^0.00;"
    "Shipping Method=^Standard;Created at={date} -0500;Lineitem quantity={quantity};"
    "Lineitem name={item};Lineitem price={price};Lineitem compare at price=;Lineitem sku={code};"
    "Lineitem requires shipping=true;Lineitem fulfillment status=fulfilled;Billing Name=^{person};"
    "Billing Street=^{street};Billing City=^{town};Billing Zip=^{zip};Billing Phone=^{phone};"
    "Shipping Country=^US;Notes=^{note};Cancelled at=;Payment Method=^Card;Refunded Amount=^0.00;"
    "Vendor={category};Employee=^{person};Location=^{store};Id=^55{n};Source=^pos;"
    "Lineitem discount=0.00;Tax 1 Name=;Receipt Number=",
    "Square": "Date={date:%Y-%m-%d};Time={date:%H:%M:%S};Time Zone=Eastern Time (US & Canada);"
    "Category={category};Item={item};Qty={quantity}.0;Price Point Name=Regular;SKU=;"
    "Modifiers Applied=;Gross Sales=${total};Discounts=$0.00;Net Sales=${total};Tax=$0.10;"
    "Transaction ID=tx{n}Q;Payment ID=p{n};Device Name=iPad;Notes={note};"
    "Details=https://example.com/{n};Event Type=Payment;Location={store};Dining Option=For Here;"
    "Customer ID=X{customer};Customer Name={person};Unit=ea;Count={quantity}",
    "Toast": "Location={store};Order Id=13000000157343{n};Order #={daily};"
    "Sent Date={date:%m/%d/%y %I:%M %p};Order Date={date:%m/%d/%y %I:%M %p};Check Id=9{n};"
    "Server={person};Table=4;Dining Area=Bar;Service=Lunch;Dining Option=Dine In;"
    "Item Selection Id=7{row};Item Id={code};Master Id=1{code};SKU=;PLU=;Menu Item={item};"
    "Menu Subgroup(s)=;Menu Group={category};Menu=Food;Sales Category=Food;Gross Price={total};"
    "Discount=0.00;Net Price={total};Qty={quantity};Tax=0.10;Void?=false;Deferred=false;"
    "Tab Name={person}",
    "Loyverse": "Date={date:%d/%m/%Y %H:%M};Receipt number=1-{n};Receipt type=Sale;"
    "Category={category};SKU={code};Item={item};Variant=;Quantity={quantity}.000;"
    "Gross sales={total};Discounts=0.00;Net sales={total};Cost of goods=0.00;Gross profit={total};"
    "Taxes=0.00;POS=POS 1;Store={store};Cashier name={person};Customer name={person};"
    "Customer contacts={phone};Comment={note};Status=Closed",
    "Etsy": "Sale Date={date:%m/%d/%y};Item Name={item};Buyer={person};Quantity={quantity};"
    "Price={price};Coupon Code=;Discount Amount=0;Order Shipping=^3.5;Item Total={total};"
    "Currency=USD;Transaction ID=4{row};Listing ID={code};Date Paid={date:%m/%d/%Y};Date Shipped=;"
    "Ship Name={person};Ship Address1={street};Ship City={town};Ship State=NY;Ship Zipcode={zip};"
    "Ship Country=United States;Order ID=38{n};Variations={note};Order Type=online;"
    "Listings Type=listing;Payment Type=online_cc;SKU=",
    "Amazon": "order-id=111-{n}-3;order-item-id=6{row};"
    "purchase-date={date:%Y-%m-%dT%H:%M:%S}+00:00;payments-date={date};buyer-email={email};"
    "buyer-name={person};buyer-phone-number={phone};sku=K{code};product-name={item};"
    "quantity-purchased={quantity};currency=USD;item-price={total};item-tax=0.00;"
    "shipping-price=4.99;recipient-name={person};ship-address-1={street};ship-city={town};"
    "ship-postal-code={zip}",
    "Odoo": "Order Reference=^S0{n};Order Date=^{date};Customer=^{person};Salesperson=^{person};"
    "Status=^Sales Order;Total=^{order};Order Lines/Product={item};"
    "Order Lines/Quantity={quantity}.00;Order Lines/Unit Price={price}",
    "WooCommerce": "Order Number={n};Order Status=Completed;Order Date={date};"
    "Customer Note={note};First Name (Billing)={person};Address 1&2 (Billing)={street};"
    "City (Billing)={town};Email (Billing)={email};Phone (Billing)={phone};"
    "Order Subtotal Amount={order};Order Refund Amount=0;Order Total Amount={order};SKU={code};"
    "Item #={line};Item Name={item};Quantity (- Refund)={quantity};Item Cost={price}",
    "warehouse": "household_key={customer};BASKET_ID=269{n};DAY={daily};PRODUCT_ID={code};"
    "PRODUCT_NAME={item};QUANTITY={quantity};SALES_VALUE={total};STORE_ID=3;RETAIL_DISC=-0.6;"
    "TRANS_TIME=1631;WEEK_NO=1",
    "kaggle": "BillNo={n};Itemname={item};Quantity={quantity};Date={date:%d.%m.%Y %H:%M};"
    "Price={price};CustomerID={customer};Country={store}",
    "with an order total": "Order ID={n};Customer Name={person};Product={item};"
    "Quantity Ordered={quantity};Price Each={price};Total={order};Order Date={date};"
    "Purchase Address={street}, {town}, {zip}",
    "spanish": "Nº de ticket={n};Fecha={date:%d/%m/%Y};Hora={date:%H:%M};Cajero={person};"
    "Código={code};Descripción={item};Familia={category};Uds={quantity};PVP={price};IVA=21;"
    "Importe={total}",
    "russian": "Номер чека={n};Дата={date:%d.%m.%Y};Кассир={person};Наименование товара={item};"
    "Кол-во={quantity};Цена={price};Сумма={total}",
    "meaningless": "a={date};b={n};c={person};d={email};e={street};f={code};g={item};h={quantity};"
    "i={price};j={note};k={total}",
}  # fmt: skip
PEOPLE = ["Secret Adams", "Secret Baker", "Secret Clark", "Secret Davis", "Secret Evans"]


def export_rows(spec, lines):
    columns = [column.split("=") for column in spec.split(";")]
    frame = pd.DataFrame(lines)
    frame["n"] = 1000 + frame.groupby("basket", sort=False).ngroup()
    frame["order"] = frame.groupby("basket")["total"].transform("sum").round(2)
    rows = [[name for name, _ in columns]]
    for line in frame.to_dict("records"):
        who = line["customer"]
        line |= {
            "person": PEOPLE[who % 5], "email": f"secret{who}@example.com", "daily": line["n"] % 7,
            "street": f"{who % 90} Secret Lane", "town": f"Secret {'ABC'[who % 3]}",
            "zip": f"9876{who % 9}", "phone": f"+1 555 9876{who % 9}",
            "note": f"secret note {who % 4}",
            "price": f"{line['price']:.2f}", "total": f"{line['total']:.2f}",
        }  # fmt: skip
        cells = ["" if cell[:1] == "^" and line["line"] > 1 else cell for _, cell in columns]
        rows.append([cell.lstrip("^").format(**line) for cell in cells])
    return rows


@pytest.mark.parametrize("count", [14, 300])
@pytest.mark.parametrize("system", EXPORTS)
def test_a_wide_export_is_read_and_no_person_is_kept(system, count):
    lines = till_lines(3, count)
    lines.append(lines[-1] | {"quantity": 0, "total": 0, "line": 9, "row": 9999})  # for the account

    reading = read_text(as_text(export_rows(EXPORTS[system], lines)))

    baskets = reading.baskets
    assert tally(baskets) == tally(random_baskets(3, count))
    assert baskets.summary()["revenue"] == pytest.approx(sum(line["total"] for line in lines))
    assert baskets.summary()["last_date"] == (None if system == "warehouse" else "2026-03-23")
    frames = [reading.preview, *(part.examples for part in reading.account.left_out)]
    labels = [list(one) for one in (*baskets.segments.values(), *baskets.categories.values())]
    kept = f"{[frame.to_csv() for frame in frames]}{labels}{baskets.ids.to_pylist()}{reading.notes}"
    assert "secret" not in kept.lower()
    assert "9876" not in kept


def test_a_lightspeed_export_counts_only_its_sale_lines():
    text = """Date,Receipt Number,Line Type,Quantity,Subtotal,Total,Details,Status,Sku
2026-03-01 10:00,1,Sale,3,7.00,7.70,2 X Tea + 1 X Jam,CLOSED,
2026-03-01 10:00,1,Sale Line,2,4.00,4.40,Tea,CLOSED,1
2026-03-01 10:00,1,Sale Line,1,3.00,3.30,Jam,CLOSED,2
2026-03-01 10:00,1,Payment,,,,Cash,CLOSED,
"""
    baskets = read_text(text).baskets

    assert (baskets.to_lists(), baskets.amounts.tolist()) == ([["Jam", "Tea"]], [3, 4])


@pytest.mark.parametrize(
    "header", [["order_id", "product_id", "add_to_cart_order", "reordered"], None]
)
def test_a_file_of_ids_only(header):
    draw, lines = random.Random(0), till_lines(1, 200)
    rows = [
        [
            int(line["basket"].split("/")[-1].lstrip("R#INV-")),
            line["code"],
            line["line"],
            draw.randrange(2),
        ]
        for line in lines
    ]
    expected = pd.DataFrame(rows).astype(str).groupby(0)[1].agg(list).tolist()

    assert tally(read_text(as_text([header] * bool(header) + rows)).baskets) == tally(expected)


@pytest.mark.parametrize("header", ["Member,Date,Item", "a,b,c"])
def test_customer_and_day_make_a_basket_whose_id_shows_no_customer(header):
    draw = random.Random(0)
    visits = {
        (98760 + draw.randrange(20), 13 + draw.randrange(9)): b for b in random_baskets(0, 60)
    }
    rows = [
        [who, f"{day}/03/2026", item] for (who, day), basket in visits.items() for item in basket
    ]
    draw.shuffle(rows)

    reading = read_text(f"{header}\n{as_text(rows)}")

    assert tally(reading.baskets) == tally(list(visits.values()))
    assert reading.baskets.ids is None
    assert "9876" not in reading.preview.to_csv()


@pytest.mark.parametrize("header", ["Store,Date,Receipt,Item", "a,b,c,d"])
@pytest.mark.parametrize("by_store", [True, False])
def test_receipt_numbers_that_restart_in_each_store_each_day(header, by_store):
    keys = [
        (store, f"2026-03-0{day}", n)
        for day in (1, 2)
        for n in range(1, 7)
        for store in ("East", "West")
    ]
    baskets = random_baskets(2, len(keys))
    keys = sorted(keys) if by_store else keys
    rows = [[*key, item] for key, basket in zip(keys, baskets, strict=True) for item in basket]

    found = read_text(f"{header}\n{as_text(rows)}").baskets

    assert tally(found) == tally(baskets)
    if header.startswith("Store"):
        assert found.segments[found.store_column].value_counts().tolist() == [12, 12]


def test_with_no_receipt_id_the_moment_of_sale_is_the_basket():
    rows = [[line["row"], line["date"], line["store"], line["item"]] for line in till_lines(4, 50)]
    text = as_text([["transaction_id", "timestamp", "store", "product"], *rows])

    assert tally(read_text(text).baskets) == tally(random_baskets(4, 50))


@pytest.mark.parametrize(("column", "per"), [("price", "unit"), ("total", "line")])
@pytest.mark.parametrize("name", ["Price", "Amount"])
def test_the_values_tell_a_unit_price_from_a_line_total(name, column, per):
    rows = [
        [line["basket"], line["item"], line["quantity"], line[column]] for line in till_lines(5, 40)
    ]

    assert read_text(as_text([["Order", "Item", "Qty", name], *rows])).decided.amount_per == per


def test_profit_is_amount_less_cost():
    lines = pd.DataFrame(till_lines(6, 30)).assign(cost=lambda frame: frame["price"] / 2)

    baskets = read_baskets(lines[["basket", "item", "quantity", "price", "cost"]])

    assert baskets.profits.sum() == pytest.approx(lines["total"].sum() / 2)


def test_the_user_can_choose_the_columns():
    lines = pd.DataFrame(till_lines(7, 30))

    reading = read_export(lines, basket="CUSTOMER", item="category", amount="")

    assert tally(reading.baskets) == tally(lines.groupby("customer")["category"].agg(set).tolist())
    assert reading.baskets.amounts is None
    assert reading.baskets.ids is None


def test_a_mistyped_column_is_a_question_with_a_suggestion():
    with pytest.raises(QuestionError, match='Did you mean "Order"') as asked:
        read_text("Order,Item\n1,Tea\n1,Jam", basket="Ordre")

    assert (asked.value.option, asked.value.choices) == ("basket", ("Order",))


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c,d\nLatte,Menu,40,160.00\nSoup,Menu,47,191.50\nTea,Menu,54,222.10\nCake,Menu,12,40.00",
        "SKU,Product,Jan,Feb\n101,Latte,0,4\n102,Soup,3,0\n103,Tea,5,1\n104,Cake,0,2",
        "Date,Item,Qty\n2026-03-01,Tea,30\n2026-03-01,Jam,12\n2026-03-02,Tea,28\n2026-03-02,Jam,9",
    ],
)
def test_a_summary_is_refused(text):
    with pytest.raises(InputError, match="No column identifies a basket"):
        read_text(text)


def test_names_with_commas_are_not_lists():
    names = [f"{kind}, {colour}" for kind in ("Shirt", "Cap", "Sock") for colour in ("red", "blue")]
    baskets = [random.Random(seed).sample(names, 2) for seed in range(20)]
    rows = [[number, name] for number, basket in enumerate(baskets) for name in basket]

    assert tally(read_text(as_text([["Order", "Item"], *rows])).baskets) == tally(baskets)


def test_a_row_per_basket_keeps_its_date_and_store():
    text = """Order,Date,Customer Name,Products,Total,Store
1,2026-03-01,Secret Adams,"2 x Tea, Jam",7.00,East
2,2026-03-02,Secret Baker,"Jam, Soap",4.00,West
"""
    baskets = read_text(text).baskets

    assert baskets.to_lists() == [["Jam", "Tea"], ["Jam", "Soap"]]
    assert list(baskets.segments["Store"]) == ["East", "West"]
    assert baskets.summary()["last_date"] == "2026-03-02"


def test_a_first_basket_that_repeats_is_no_header():
    baskets = read_text("tea,jam\n" * 7 + "milk,bread\n" * 93).baskets

    assert tally(baskets) == {("jam", "tea"): 7, ("bread", "milk"): 93}


@pytest.mark.parametrize(
    "text",
    [
        "Ann,Tea\nAnn,Jam\nBob,Jam\nBob,Rye\nBob,Tea\nCy,Rye",
        "Document,Item,Material\n900,10,Tea\n900,20,Jam\n901,10,Jam\n"
        "901,20,Rye\n901,30,Tea\n902,10,Rye",
    ],
)
def test_neither_buyers_nor_line_numbers_pass_for_products(text):
    assert read_text(text).baskets.to_lists() == [["Jam", "Tea"], ["Jam", "Rye", "Tea"], ["Rye"]]


SOLD = random_baskets(0, 60)
PRODUCTS = sorted({name for basket in SOLD for name in basket})


@pytest.mark.parametrize("till", ["Till", "Register No", "Kasse"])
def test_tills_that_number_their_own_receipts_do_not_share_baskets(till):
    rows = [
        ["Leeds", number % 2 + 1, f"2026-03-0{number // 10 + 1}", number % 10 // 2 + 1, name]
        for number, basket in enumerate(SOLD)
        for name in basket
    ]
    text = as_text([["Store", till, "Date", "Receipt", "Item"], *rows])
    assert tally(read_text(text).baskets) == tally(SOLD)


@pytest.mark.parametrize("label", ["T{}: ", "{}. ", "Basket {}: ", "{}) "])
def test_typed_lists_may_start_with_a_label(label):
    rows = [[label.format(n) + basket[0], *basket[1:]] for n, basket in enumerate(SOLD, 1)]
    assert tally(read_text(as_text(rows)).baskets) == tally(SOLD)


def test_an_age_beside_one_hot_columns_is_not_a_product():
    rows = [[18 + n, *(int(name in basket) for name in PRODUCTS)] for n, basket in enumerate(SOLD)]
    rows = [[n, *row] for n, row in enumerate(rows)]
    assert tally(read_text(as_text([["ID", "Age", *PRODUCTS], *rows])).baskets) == tally(SOLD)


def test_a_one_hot_table_on_its_side_is_not_read_as_lists():
    rows = [[name, *(int(name in basket) for basket in SOLD)] for name in PRODUCTS]
    with pytest.raises(QuestionError, match="swap the rows and columns"):
        read_text(as_text([["Product", *(f"T{n}" for n in range(len(SOLD)))], *rows]))


def test_a_frame_whose_first_basket_became_its_header_is_refused():
    with pytest.raises(QuestionError, match="header=None"):
        read_baskets(pd.read_csv(io.StringIO(as_text([PRODUCTS[:5], *SOLD]))))


def test_a_remark_after_the_padding_of_lists_is_no_product():
    rows = [[*basket, *[""] * (5 - len(basket)), "checked"] for basket in SOLD]
    reading = read_text(as_text(rows))
    assert (tally(reading.baskets), reading.notes) == (
        tally(SOLD), ('Not counted as products: "Column 6".',),
    )  # fmt: skip


def test_a_word_that_ends_every_list_is_counted_and_named():
    reading = read_text(as_text([[*basket, "checked"] for basket in SOLD]))
    assert '"checked" ends nearly every row' in reading.notes[0]


def test_row_order_is_judged_from_the_whole_file():
    """Sorted by size, the first orders have one line each, and only the shifts look like ids."""
    baskets = sorted(SOLD * 80 + [[name] for name in PRODUCTS] * 1000, key=len)
    rows = [[n // 40, 10**5 + 7 * n, name] for n, basket in enumerate(baskets) for name in basket]
    assert tally(read_text(as_text([["a", "b", "c"], *rows])).baskets) == tally(baskets)


def test_a_basket_that_passes_for_a_heading_is_named():
    rows = [["Jam, Soap", "Remarks"], *[["Jam, Tea", "ok"], ["Soap, Jam", "ok"], ["Tea", "ok"]] * 4]
    assert "reads like a basket" in read_text(as_text(rows)).notes[0]
    assert len(read_text(as_text(rows), header=False).baskets) == len(rows)
