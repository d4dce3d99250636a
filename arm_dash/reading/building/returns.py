"""Returns on the same receipt, and credits on a later one."""

import numpy as np
import pandas as pd

from arm_dash.arrays import Bools, Dates, Ints
from arm_dash.compiled import kernel
from arm_dash.reading.building.grouping import Groups, codes_by_run
from arm_dash.reading.building.lines import Lines, Span
from arm_dash.reading.building.moments import Moments
from arm_dash.reading.building.reasons import Reason
from arm_dash.reading.building.sales import Sales
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.planning.profiles import combined

__all__ = ["mark_returns", "mark_undone_sales"]


def mark_returns(
    reasons: Ints, lines: Lines, groups: Groups, sales: Sales, decided: ReadOptions
) -> Ints:
    """Net each return against its own receipt. Gives back the lines so netted that stay in use."""
    negative = lines.where(
        lambda span: (sales.quantity(span.lines) < 0) & (reasons[span.lines] == 0)
    )
    if decided.cleans("quantities"):
        reasons[negative] = Reason.CREDIT
    if not decided.cleans("returns") or not len(negative):
        return negative[:0]
    has_return = np.zeros(groups.total, bool)
    has_return[groups.basket_of_run[lines.run_of(negative)]] = True
    rows = lines.of_runs(has_return[groups.basket_of_run])
    rows = rows[np.isin(reasons[rows], (Reason.USED, Reason.CREDIT))]
    baskets = groups.basket_of_run[lines.run_of(rows)].astype(np.int64)
    entry, quantity = combined([baskets, sales.product.at(rows)]), sales.quantity(rows)
    netted = ((np.bincount(entry, quantity > 0) > 0) & (np.bincount(entry, quantity < 0) > 0))[
        entry
    ]
    remains = (np.bincount(entry, quantity) > 1e-9)[entry]
    reasons[rows[netted]] = np.where(remains[netted], Reason.USED, Reason.RETURNED)
    return rows[netted & remains]


def mark_undone_sales(
    reasons: Ints,
    lines: Lines,
    groups: Groups,
    sales: Sales,
    customer: str,
    moments: Moments,
    netted: Ints,
) -> None:
    """Let credits undo sales on other receipts. `netted` lines have had their own returns."""
    customers = groups.first_known(codes_by_run(lines, customer))[groups.basket_of_run]

    def undone(times: Dates | None) -> Ints:
        times = None if times is None else groups.first_known(times)[groups.basket_of_run]
        return np.sort(_undone_sales(reasons, lines, sales, customers, times, netted))

    rows = undone(moments.times)
    if moments.otherwise is not None and not np.array_equal(rows, undone(moments.otherwise)):
        raise moments.question()
    reasons[rows[reasons[rows] == Reason.USED]] = Reason.UNDONE


def _undone_sales(
    reasons: Ints,
    lines: Lines,
    sales: Sales,
    customer_of_run: Ints,
    times: Dates | None,
    exempt: Ints,
) -> Ints:
    """For each credit, the latest earlier sale with its customer, product, quantity and price."""
    credits = lines.where(lambda span: reasons[span.lines] == Reason.CREDIT)
    credits = credits[customer_of_run[lines.run_of(credits)] >= 0]
    if not len(credits):
        return credits
    # A hash of customer and product sifts out nearly all of the sales that cannot match.
    slots = 1 << int(len(credits) * 32).bit_length()

    def slot(customers: Ints, products: Ints) -> Ints:
        return (customers * np.int32(1_000_003) + products) & np.int32(min(slots, 2**30) - 1)

    is_credited = np.zeros(min(slots, 2**30), bool)
    is_credited[slot(customer_of_run[lines.run_of(credits)], sales.product.at(credits))] = True

    def may_match(span: Span) -> Bools:
        customers = span.spread(customer_of_run[span.runs])
        found: Bools = is_credited.take(slot(customers, sales.product.at(span.lines)))
        # A credit for a sale that is marked as refunded must not undo another one as well.
        found &= (reasons[span.lines] == Reason.USED) | (reasons[span.lines] == Reason.CANCELLED)
        found &= customers >= 0
        return found

    sold = lines.where(may_match)
    rows = np.concatenate([sold[~np.isin(sold, exempt) & (sales.quantity(sold) > 0)], credits])
    runs, quantity = lines.run_of(rows), sales.quantity(rows)
    with np.errstate(all="ignore"):
        price = np.round(sales.amount(rows) / quantity, 4)
    exact = [pd.factorize(part)[0] for part in (np.abs(quantity), np.abs(price))]
    keys = combined([customer_of_run[runs].astype(np.int64), sales.product.at(rows), *exact])
    is_credit = quantity < 0
    # At one and the same time, a sale comes before a credit.
    when = (rows,) if times is None else (rows, is_credit, times[runs].view(np.int64))
    order = np.lexsort((*when, keys))
    return rows[order[_match_brackets(keys[order], is_credit[order])]]


@kernel
def _match_brackets(keys: Ints, closes: Bools) -> Bools:
    """Within each run of equal keys, which openings are closed by a later closing."""
    is_closed = np.zeros(len(keys), np.bool_)
    waiting = 0
    for place in range(len(keys) - 1, -1, -1):
        if place == len(keys) - 1 or keys[place] != keys[place + 1]:
            waiting = 0
        if closes[place]:
            waiting += 1
        elif waiting:
            waiting -= 1
            is_closed[place] = True
    return is_closed
