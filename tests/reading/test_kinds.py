"""Each kind of misreading, on synthetic shops of many shapes, however the file is arranged."""

import os
import random

import pandas as pd
import pytest

from arm_dash import QuestionError, read_baskets, read_export
from tests.reading.shops import (
    as_file,
    numbered_within,
    per_line,
    per_order,
    shop,
    true_baskets,
    true_revenue,
)
from tests.reading.tills import tally

SEEDS = range(int(os.environ.get("ARM_DASH_SEEDS", 3)))
USUAL = ["Order", "Date", "Product", "Qty", "Price"]
GOODS = ["Product", "Qty", "Price"]


def plain(s):
    return s[USUAL]


def with_customers_and_times(s):
    return s[["Order", "When", "Buyer", *GOODS]].rename(columns={"When": "Timestamp"})


def shipped_on_several_days(s):
    late = pd.to_timedelta(per_line(s, [1, 1, 2, 4]), "D")
    return s[["Order", *GOODS]].assign(**{"Delivery Date": s["Date"] + late})


def two_dates(s):
    late = pd.to_timedelta(per_line(s, [0, 1, 3]), "D")
    return s[["Order", *GOODS]].assign(Handled=s["Date"] + late, Taken=s["Date"])


def several_warehouses(s):
    return s[USUAL].assign(Site=per_line(s, ["Hull", "Hull", "York", "Bath"]))


def restarts_each_day(s):
    return s[["Date", *GOODS]].assign(Receipt=numbered_within(s, "Date"))


def restarts_each_week(s):
    week = s.assign(week=(s["Date"] - s["Date"].min()).dt.days // 3)
    return s[["Date", *GOODS]].assign(Receipt=numbered_within(week, "week"))


def restarts_under_zoned_times(s):
    return restarts_each_day(s).assign(Date=s["When"].astype(str) + " (GMT+1)")


def refunds_under_the_orders_id(s):
    refunds = s[USUAL].assign(Qty=-1, Date=s["Date"] + pd.Timedelta(days=9))
    return pd.concat([s[USUAL].assign(Qty=s["Qty"] + 1), refunds])


def a_time_on_each_line(s):
    added = pd.to_timedelta(per_line(s, range(3000)), "s")
    return s[["Order", *GOODS]].assign(Time=s["When"] + added, Course=per_line(s, "ABC"))


def a_ledger(s):
    return s[USUAL[:-1]].assign(Amount=-(s["Qty"] * s["Price"]).round(2))


def numbered_in_each_store(s):
    s = s.assign(Branch=per_order(s, ["East", "West", "West"]))
    return s[["Branch", "Date", *GOODS]].assign(Bill=numbered_within(s, "Branch"))


def restarts_at_each_till_each_day(s):
    s = s.assign(Register=per_order(s, [1, 2]))
    return s[["Register", "When", *GOODS]].assign(Ticket=numbered_within(s, "Register", "Date"))


def visits_of_several_orders(s):
    return s[USUAL].rename(columns={"Order": "Txn No"}).assign(**{"Visit ID": s["Order"] // 4})


def guests_without_receipts(s):
    buyer = ("C" + s["Order"].astype(str)).where(per_order(s, [True, False]), "Guest")
    return s[["When", *GOODS]].assign(Client=buyer)


def statuses_of_other_things(s):
    return s[USUAL].assign(
        **{
            "Membership Status": per_order(s, ["Active", "Cancelled"]),
            "Fare": per_line(s, ["Single", "Return"]),
        }
    )


def numbers_that_are_no_money(s):
    grams = s["Product"].map(lambda name: 10 * len(name))
    return s[USUAL].assign(Grams=grams, Points=per_line(s, [0, 1, 2, 5]))


def total_with_tax(s):
    net = s["Qty"] * s["Price"]
    return s[USUAL].assign(VAT=(net * 0.2).round(2), Total=(net * 1.2).round(2))


def gross_and_net(s):
    net = (s["Qty"] * s["Price"]).round(2)
    return s[USUAL[:-1]].assign(**{"Gross Amount": net + per_line(s, [0, 1]), "Net Amount": net})


def price_less_a_percentage(s):
    off = per_line(s, [0, 0, 20, 50])
    return s[USUAL].assign(**{"Price": (s["Price"] / (1 - off / 100)).round(4), "Discount %": off})


def amount_per_unit(s):
    return s[USUAL].rename(columns={"Price": "Amount"})


def price_per_line(s):
    return s[USUAL].assign(Price=(s["Qty"] * s["Price"]).round(2))


def paid_by_unknown_means(s):
    lines = s[USUAL[:-1]].assign(Amount=(s["Qty"] * s["Price"]).round(2))
    paid = lines.groupby(["Order", "Date"], as_index=False)["Amount"].sum().round({"Amount": 2})
    paid = paid.assign(Product=per_line(paid, ["Bar Zahlung", "Girocard"]), Qty=1)
    return pd.concat([lines, paid]).sort_values("Order", kind="stable")


def discounts_under_the_products_name(s):
    lines = s[USUAL[:-1]].assign(Amount=(s["Qty"] * s["Price"]).round(2))
    is_cut = per_line(s, [True, False, False])
    lines.loc[is_cut, "Amount"] += 0.25
    return pd.concat([lines, lines[is_cut].assign(Qty=1, Amount=-0.25)]).sort_index(kind="stable")


def variants_under_one_code(s):
    return s[USUAL].assign(SKU=s["Product"].str[:3])


KINDS = [
    plain, with_customers_and_times, shipped_on_several_days, two_dates, several_warehouses,
    restarts_each_day, restarts_each_week, numbered_in_each_store, restarts_at_each_till_each_day,
    visits_of_several_orders, guests_without_receipts, statuses_of_other_things,
    numbers_that_are_no_money, total_with_tax, gross_and_net, price_less_a_percentage,
    amount_per_unit, price_per_line, paid_by_unknown_means, discounts_under_the_products_name,
    variants_under_one_code, restarts_under_zoned_times, refunds_under_the_orders_id,
    a_time_on_each_line, a_ledger,
]  # fmt: skip


def as_it_is(frame, draw):
    return [frame]


def shuffled(frame, draw):
    return [frame.sample(frac=1, random_state=draw.randrange(99))]


def sorted_by_a_column(frame, draw):
    return [frame.sort_values(draw.choice(["Product", "Qty"]), kind="stable")]


def columns_reordered(frame, draw):
    return [frame[draw.sample(list(frame), frame.shape[1])]]


def column_added(frame, draw):
    values = draw.choice(
        [["red", "green"], range(1, 4), range(10**5), [0.5, 12.25, 7.1], ["a1", "b2", ""]]
    )
    return [frame.assign(Zeta=per_line(frame, values, draw.random()))]


def cut_into_files(frame, draw):
    cuts = sorted(draw.sample(range(1, len(frame)), draw.choice([1, 3])))
    return [frame[start:stop] for start, stop in zip([0, *cuts], [*cuts, len(frame)], strict=True)]


CHANGES = [as_it_is, shuffled, sorted_by_a_column, columns_reordered, column_added, cut_into_files]


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("kind", KINDS)
def test_the_baskets_and_the_revenue_are_the_true_ones(kind, change):
    for seed in SEEDS:
        lines = shop(seed)
        parts = change(kind(lines), random.Random(seed))
        baskets = read_baskets([as_file(part, f"{n}.csv") for n, part in enumerate(parts)])
        assert tally(baskets) == true_baskets(lines), seed
        assert baskets.amounts.sum() == pytest.approx(true_revenue(lines), rel=1e-4), seed


@pytest.mark.parametrize("seed", SEEDS)
def test_a_file_for_each_store_with_the_same_numbers(seed):
    lines = shop(seed)
    lines = lines.assign(store=per_order(lines, "ab"))
    lines = lines.assign(Receipt=numbered_within(lines, "store"))
    files = [
        as_file(part[["Receipt", *USUAL[1:]]], f"{n}.csv") for n, part in lines.groupby("store")
    ]
    assert tally(read_baskets(files)) == true_baskets(lines)


@pytest.mark.parametrize("seed", SEEDS)
def test_shuffled_lines_cut_into_files_are_right_or_a_question(seed):
    lines = shop(seed)
    mixed = lines[USUAL].sample(frac=1, random_state=seed)
    files = [as_file(mixed[::2], "a.csv"), as_file(mixed[1::2], "b.csv")]
    try:
        baskets = read_baskets(files)
    except QuestionError as asked:
        baskets = read_baskets(files, **{asked.option: "same"})
    assert tally(baskets) == true_baskets(lines)


@pytest.mark.parametrize("seed", SEEDS)
def test_overlapping_exports_with_numbers_that_restart(seed):
    lines = shop(seed)
    export = restarts_each_day(lines)
    third = len(export) // 3
    reading = read_export([as_file(export[: 2 * third], "a.csv"), as_file(export[third:], "b.csv")])
    assert tally(reading.baskets) == true_baskets(lines)
    assert reading.baskets.amounts.sum() == pytest.approx(true_revenue(lines))


@pytest.mark.parametrize("kept", [[], ["Region"]])
def test_numbers_that_restart_for_no_stated_reason_are_a_question(kept):
    lines = shop(7, 80)
    lines = lines.assign(Region=lines["Date"].dt.day_name() + lines["Date"].dt.day.astype(str))
    file = as_file(lines[[*kept, *GOODS]].assign(Receipt=numbered_within(lines, "Date")))
    with pytest.raises(QuestionError) as asked:
        read_baskets(file)
    assert tally(read_baskets(file, **{asked.value.option: "separate"})) == true_baskets(lines)


@pytest.mark.parametrize("form", ["{} x{}", "{} ({})", "{}*{}", "{1} x {0}", "{1} {0}"])
def test_counts_in_a_list_are_no_part_of_the_name(form):
    lines = shop(7, 80)
    written = pd.Series(map(form.format, lines["Product"], lines["Qty"]), name="Items")
    cells = written.groupby(lines["Order"]).agg("; ".join).reset_index()
    assert tally(read_baskets(as_file(cells))) == true_baskets(lines)


def test_unit_prices_in_a_long_file_sorted_by_quantity():
    lines = shop(1, 12_000).sort_values("Qty")
    baskets = read_baskets(as_file(amount_per_unit(lines)))
    assert baskets.amounts.sum() == pytest.approx(true_revenue(lines))
