"""A few bad cells in a synthetic export affect their own rows alone, and never in silence."""

import numpy as np
import pandas as pd
import pytest

from arm_dash import InputError, QuestionError, read_export
from arm_dash.reading import delimited
from tests.reading.shops import as_file, per_line, per_order, shop, true_baskets, true_revenue
from tests.reading.tills import read_text, tally

SALES = shop(1, 40).drop(columns="When").rename(columns={"Buyer": "Customer"})
ROWS = [3, 30, 60]
OTHERS = SALES.drop(ROWS)


def read(frame):
    return read_export(as_file(frame))


def blemished(column, text, frame=SALES, rows=ROWS):
    """`text` may hold the cell as {}."""
    cells = frame[column].astype(str)
    cells[rows] = cells[rows].map(text.format)
    return frame.assign(**{column: cells})


def is_noted(reading, *texts):
    return any(all(text in note for text in texts) for note in reading.notes)


@pytest.mark.parametrize("text", ["10%", "03-Jan", "03. Mai", "{}/kg", "", "N/A"])
def test_a_price_that_is_no_number_costs_only_its_own_revenue(text):
    reading = read(blemished("Price", text))

    assert reading.baskets.amounts.sum() == pytest.approx(true_revenue(OTHERS))
    assert tally(reading.baskets) == true_baskets(SALES)
    assert is_noted(reading, '"Price" has 3')


def test_an_empty_cost_is_noted_only_where_the_line_is_used():
    sales = blemished("Cost", "", SALES.assign(Cost=SALES["Price"] - 0.5))
    total = pd.DataFrame({"Order": ["Total"], "Product": ["All"]})
    reading = read(pd.concat([sales, total]))

    assert reading.baskets.profits.sum() == pytest.approx(OTHERS["Qty"].sum() * 0.5)
    assert reading.notes == ('"Cost" has 3 empty cells, so sums may be low.',)


def test_many_cells_like_codes_do_not_cost_the_quantity():
    every_fifth = list(SALES.index[::5])

    reading = read(blemished("Qty", "{}x", rows=every_fifth))
    assert reading.baskets.amounts.sum() == pytest.approx(true_revenue(SALES))
    with pytest.raises(InputError, match=r'"Qty" has \d+ cells with no usable number'):
        read(blemished("Qty", "x{}", rows=every_fifth))


@pytest.mark.parametrize("column", ["Qty", "Price", "Date"])
def test_a_heading_whose_cells_do_not_fit_is_named(column):
    assert is_noted(read(SALES.assign(**{column: "see till"})), "Not used", f'"{column}"')


@pytest.mark.parametrize("text", ["#REF!", "#¡VALOR!", "#####", "n/a", "TBC", "-"])
@pytest.mark.parametrize("column", ["Order", "Product"])
def test_an_error_is_no_basket_and_no_product(column, text):
    reading = read(blemished(column, text))

    assert tally(reading.baskets) == true_baskets(OTHERS)
    assert reading.account.rows_used == len(OTHERS)
    assert is_noted(reading, f'"{text}" counted as empty')


def test_an_error_is_no_customer_flag_store_or_currency():
    sales = SALES.assign(Cancelled="No", Store="Harbour", Currency="GBP")
    for column in ("Customer", "Cancelled", "Store", "Currency"):
        sales = blemished(column, "#REF!", sales, SALES.index[SALES["Order"] == 5003])
    baskets = read(sales).baskets

    assert baskets.amounts.sum() == pytest.approx(true_revenue(SALES))
    assert np.flatnonzero(baskets.customers < 0).tolist() == [3]
    assert list(baskets.segments["Store"].categories) == ["Harbour"]


@pytest.mark.parametrize(
    "text", ["'{}", '="{}"', "{}.00", "5,{0[1]}{0[2]}{0[3]}", "{}\N{ZERO WIDTH SPACE}"]
)
def test_an_id_is_the_same_with_a_spreadsheets_marks(text):
    assert tally(read(blemished("Order", text)).baskets) == true_baskets(SALES)


def test_lost_zeros_make_no_new_customer_but_two_numberings_of_receipts_stay_apart():
    numbers, is_early = SALES["Customer"].str[1:].astype(int) + 1, SALES["Order"] < 5020
    orders = (SALES["Order"] % 20 + 1).astype(str)
    sales = SALES.drop(columns="Date").assign(
        Order=orders.mask(is_early, "00" + orders),
        Customer=numbers.astype(str).mask(is_early, numbers.map("{:05}".format)),
    )
    baskets = read(sales).baskets

    assert tally(baskets) == true_baskets(SALES)
    assert len(set(baskets.customers)) == SALES["Customer"].nunique()


def test_a_rule_under_the_header_is_no_second_currency():
    sales = SALES.assign(Currency="GBP")
    reading = read(pd.concat([sales[:1].map(lambda _: "-----"), sales]))

    assert reading.baskets.amounts.sum() == pytest.approx(true_revenue(SALES))


def test_a_header_repeated_in_capitals_is_still_the_header():
    again = pd.DataFrame([SALES.columns.str.upper()] * 3, columns=SALES.columns)
    reading = read(pd.concat([SALES[:20], again, SALES[20:]]))

    assert tally(reading.baskets) == true_baskets(SALES)
    assert reading.baskets.amounts.sum() == pytest.approx(true_revenue(SALES))


@pytest.mark.parametrize(
    "row",
    [
        {"Order": "Order"},
        {"Order": "Total", "Discount": "12.3"},
        {"Discount": "10%"},
        {"Discount": "10"},
    ],
)
def test_one_odd_discount_does_not_change_what_the_others_mean(row):
    sales = SALES.assign(Price=SALES["Price"] * 10, Discount=np.resize([0, 0.1], len(SALES)))
    odd = {"Discount": "Discount"} | row
    odd |= {} if "Order" in row else {"Order": 5039, "Product": "Gift", "Qty": 1, "Price": 0}
    reading = read(pd.concat([sales, pd.DataFrame([odd])]))

    paid = sales["Qty"] * sales["Price"] * (1 - sales["Discount"])
    assert reading.baskets.amounts.sum() == pytest.approx(paid.sum())


def test_a_discount_beyond_the_whole_price_is_not_a_return():
    sales = SALES.assign(Price=SALES["Price"] * 10, Discount=0.1)
    reading = read(blemished("Discount", "10", sales))

    paid = true_revenue(sales) - true_revenue(sales.drop(ROWS)) * 0.1
    assert reading.baskets.amounts.sum() == pytest.approx(paid)
    assert is_noted(reading, '"Discount" has 3 cells')


def test_a_lone_total_for_an_order_is_no_product():
    total = pd.DataFrame({"Order": [5039], "Product": ["Total for order 5039"], "Price": [80]})
    baskets = read(pd.concat([SALES, total])).baskets

    assert tally(baskets) == true_baskets(SALES)
    assert baskets.amounts.sum() == pytest.approx(true_revenue(SALES))


def test_times_may_be_shares_of_a_day_and_an_unreadable_one_is_not_night():
    sales = shop(1, 41)
    true = sales.groupby("Order")["When"].first()
    sales["Time"] = (sales.pop("When") - sales["Date"]) / pd.Timedelta(days=1)
    baskets = read(blemished("Time", "?", sales, sales.index[sales["Order"] == 5040])).baskets

    assert (baskets.dates[:-1] == true[:-1]).all()
    assert pd.isna(baskets.segments["Daypart"][-1])


@pytest.mark.parametrize(
    ("written", "unit"), [("%H%M", "min"), ("%H%M.0", "min"), ("%H%M%S", "s"), ("%I%p", "h")]
)
def test_times_without_colons(written, unit):
    sales = shop(1, 41)
    true = sales.groupby("Order")["When"].first().dt.floor(unit)
    sales["Time"] = sales.pop("When").dt.strftime(written).str.lstrip("0")

    assert (read(sales).baskets.dates == true).all()


def test_a_chosen_time_column_that_holds_none_is_named():
    reading = read_export(as_file(SALES.assign(Shift="early")), time="Shift")

    assert is_noted(reading, '"Shift" holds no time of day')


@pytest.mark.parametrize("days", [20, 90, 360])
@pytest.mark.parametrize(
    ("typed", "converted"),
    [("%m/%d/%Y", "%Y-%d-%m"), ("%d/%m/%Y", "%Y-%d-%m"), ("%m/%d/%y", "20%m-%d-%y")],
)
def test_dates_that_a_spreadsheet_scrambled_are_read_as_written(days, typed, converted):
    sales = shop(1, 200).drop(columns="When")
    true = pd.Timestamp("2023-01-01") + pd.to_timedelta((sales["Order"] - 5000) * days // 200, "D")
    cells = true.dt.strftime(typed).where(true.dt.day > 12, true.dt.strftime(converted))
    reading = read(sales.assign(Date=cells))

    assert (reading.baskets.dates == true.groupby(sales["Order"]).first()).all()
    assert is_noted(reading, "A spreadsheet scrambled")


@pytest.mark.parametrize(("first", "days"), [("03-01", 20), ("03-13", 22), ("01-01", 360)])
def test_two_spellings_of_true_dates_stay_as_they_are(first, days):
    sales = shop(1, 200).drop(columns="When")
    true = pd.Timestamp(f"2023-{first}") + pd.to_timedelta(
        (sales["Order"] - 5000) * days // 200, "D"
    )
    cells = true.dt.strftime("%d/%m/%Y").where(true.dt.day > 12, true.dt.strftime("%Y-%m-%d"))
    reading = read(sales.assign(Date=cells))

    assert (reading.baskets.dates == true.groupby(sales["Order"]).first()).all()
    assert not reading.notes


def test_a_stray_time_moves_no_other_and_durations_are_no_times():
    sales = shop(1, 41)
    true = sales.groupby("Order")["When"].first().dt.floor("min")
    sales["Time"] = sales.pop("When").dt.strftime("%H%M")
    dates = read(
        blemished("Time", "99999", sales, sales.index[sales["Order"] == 5040])
    ).baskets.dates

    assert (dates[:-1] == true[:-1]).all()
    for durations in ([0.25, 0.5, 0.75], range(100, 160)):
        assert not read(SALES.assign(Time=per_order(SALES, durations))).decided.time


def test_small_percentages_are_not_fractions():
    percents = np.where(SALES.index == 7, 1.5, 0.5)
    paid = SALES["Qty"] * SALES["Price"] * (1 - percents / 100)

    assert read(SALES.assign(**{"Discount %": percents})).baskets.amounts.sum() == pytest.approx(
        paid.sum()
    )


@pytest.mark.parametrize("heading", ["User", "User ID", "Username"])
def test_a_few_users_are_the_staff_and_many_are_the_customers(heading):
    staffed = SALES.assign(**{heading: per_order(SALES, [1, 2, 3])})

    assert read(staffed).decided.customer == "Customer"
    assert read(staffed.drop(columns="Customer")).baskets.customers is None
    assert read(SALES.rename(columns={"Customer": heading})).decided.customer == heading


def test_a_shelf_is_not_a_store():
    reading = read(SALES.assign(Location="Bay " + SALES["Product"].str[0]))

    assert tally(reading.baskets) == true_baskets(SALES)
    assert reading.baskets.store_column is None
    both = SALES.assign(Location=per_line(SALES, "XYZ"), Branch=per_order(SALES, "AB"))
    assert read(both).baskets.store_column == "Branch"
    assert read(SALES.assign(Location=per_order(SALES, "AB"))).baskets.store_column == "Location"


def test_ids_that_cut_across_the_orders_are_not_the_baskets():
    sales = SALES.assign(Document=per_line(SALES, range(100))).drop(columns="Customer")

    assert tally(read(sales).baskets) == true_baskets(SALES)


def test_an_exponent_does_not_make_a_discount_money():
    reading = read(SALES.assign(Price=SALES["Price"] * 10, Discount="1.0E-01"))

    assert reading.baskets.amounts.sum() == pytest.approx(true_revenue(SALES) * 9)


@pytest.mark.parametrize(
    ("usual", "stray", "is_read"),
    [
        ("%Y-%m-%d", "04/03/2026", False),
        ("%d/%m/%Y", "03/25/2026", True),
        ("%Y-%m-%d", "'{}", True),
    ],
)
def test_a_stray_date_does_not_cost_the_others(usual, stray, is_read):
    sales = shop(1, 200).drop(columns="When")
    sales["Date"] -= pd.Timedelta(days=2)  # so that some days could be months
    true, last = sales.groupby("Order")["Date"].first(), sales.index[sales["Order"] == 5199]
    sales["Date"] = sales["Date"].dt.strftime(usual)
    dates = read(blemished("Date", stray, sales, last)).baskets.dates

    assert (dates[:-1] == true[:-1]).all()
    assert np.isnat(dates[-1]) != is_read


def test_the_date_of_sale_comes_before_when_something_was_created():
    assert read(SALES.assign(Created="2020-01-01")).decided.date == "Date"


def test_a_value_unrelated_to_the_price_is_asked_about():
    with pytest.raises(QuestionError) as asked:
        read(SALES.assign(Value=np.resize([1, 5, 2, 4], len(SALES))))

    assert f"{true_revenue(SALES):,.2f}" in asked.value.outcomes["Price"]


def test_the_encoding_does_not_depend_on_where_a_chunk_ends(monkeypatch):
    top, names = "Order,Item\n" + "1,Tea\n1,Jam\n" * 20, ["Молоко", "Сметана", "Хлеб белый"]
    text = top + "".join(f"2,{name}\n" for name in names)
    monkeypatch.setattr(delimited, "_CHUNK_BYTES", (len(top) + len("2,") + 1, 100))

    assert read_text(text.encode("cp1251")).baskets.to_lists()[-1] == names
