"""Negative lines: discounts, returns on the same receipt, and credits on a later one."""

import numpy as np
import pandas as pd

from arm_dash.arrays import Bools, Ints
from arm_dash.reading.cleaning import lines_in, marked
from arm_dash.reading.evidence import FEW, HALF, Codes, combined, first_known, where
from arm_dash.reading.grouping import Grouping
from arm_dash.reading.lines import Lines, Reason
from arm_dash.reading.moments import Moments
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.products import Products
from arm_dash.reading.roles import stand_ins
from arm_dash.reading.sales import Sales

__all__ = ["settle_negative_lines"]

_NOTHING = 1e-9
_SIEVE_SLOTS = 2**24


def settle_negative_lines(
    reasons: Ints,
    lines: Lines,
    decided: ReadOptions,
    grouping: Grouping,
    sales: Sales,
    products: Products,
    moments: Moments | None,
) -> tuple[Ints, Bools]:
    """New reasons, and the charges with the names that only ever lower a receipt's amount."""
    is_charge = products.is_charge.copy()
    if not sales.may_be_negative:
        return reasons, is_charge
    baskets, nets = grouping.baskets, decided.cleans("returns")

    def is_negative(span: slice) -> Bools:
        found = (sales.quantity(span) < 0) | (sales.amount(span) < 0 if nets else False)
        return np.asarray(found & (reasons[span] == Reason.USED))

    rows = lines_in(baskets, where(len(reasons), is_negative))
    rows = rows[reasons[rows] == Reason.USED]
    product, quantity, amount = sales.product.at(rows), sales.quantity(rows), sales.amount(rows)
    basket, entry = combined([baskets[rows]]), combined([baskets[rows], product])
    is_minus = (quantity < 0) | ((amount < 0) & nets)
    sold, paid = (
        np.bincount(entry, np.nan_to_num(one) * ~is_minus)[entry] for one in (quantity, amount)
    )
    # Less than the product's price is a discount on it. So is less than half for a returned unit.
    with np.errstate(all="ignore"):
        share = np.abs(amount) / np.maximum(np.abs(quantity), 1) / (paid / sold)
    is_discount = (
        is_minus & (sold > 0) & (share > 0) & (share < np.where(quantity < 0, HALF, 1 - FEW))
    )
    is_discount |= sales.is_rebate(rows)
    if decided.cleans("charges"):
        is_beside_sales = (np.bincount(basket, amount > 0) > 0)[basket]
        names = np.unique(product[is_minus & (quantity >= 0) & (sold == 0) & is_beside_sales])
        kept = {name.casefold() for name in decided.not_charges}
        names = _never_sold(names, sales)
        is_charge[names] = [products.names[name].casefold() not in kept for name in names]
    is_discount |= is_minus & is_charge[product] & (quantity >= 0)
    is_return = is_minus & ~is_discount
    units = np.where(is_return, -np.abs(quantity), quantity) * ~is_discount
    netted = (sold > 0) & (np.bincount(entry, is_return) > 0)[entry] & nets
    reasons = marked(
        reasons, rows[netted & (np.bincount(entry, units) < _NOTHING)[entry]], Reason.RETURNED
    )
    if not decided.cleans("quantities"):
        return reasons, is_charge
    reasons = marked(reasons, credits := rows[is_return & ~netted], Reason.CREDIT)
    if decided.customer and decided.cleans("credits") and len(credits):
        buyers = stand_ins(lines.columns[decided.customer]).codes
        customers = first_known(baskets, buyers, grouping.total)
        undone = _undone(reasons, credits, rows[netted], baskets, customers, sales, moments)
        reasons = marked(reasons, undone, Reason.UNDONE)
    return reasons, is_charge


def _never_sold(names: Ints, sales: Sales) -> Ints:
    wanted = np.isin(sales.product.values, names)
    rows = where(len(sales.product.codes), lambda span: wanted.take(sales.product.codes[span]))
    return np.setdiff1d(names, sales.product.at(rows[~(sales.amount(rows) < 0)]))


def _undone(
    reasons: Ints,
    credits: Ints,
    exempt: Ints,
    baskets: Codes,
    customers: Codes,
    sales: Sales,
    moments: Moments | None,
) -> Ints:
    """For each credit, the latest earlier sale with its customer, product, quantity and price."""

    def slot(rows: slice | Ints) -> Ints:
        buyers = customers.take(baskets[rows]).astype(np.int32)
        return np.asarray(
            (buyers * np.int32(1_000_003) + sales.product.at(rows)) & (_SIEVE_SLOTS - 1)
        )

    if not len(credits := credits[customers[baskets[credits]] > 0]):
        return credits
    # A hash of customer and product sifts out nearly all of the sales that cannot match.
    is_credited = np.zeros(_SIEVE_SLOTS, bool)
    is_credited[slot(credits)] = True
    sold = where(len(reasons), lambda span: is_credited.take(slot(span)))
    # A credit for a sale that is marked as refunded must not undo another one as well.
    sold = sold[np.isin(reasons[sold], (Reason.USED, Reason.CANCELLED)) & ~np.isin(sold, exempt)]
    rows = np.concatenate([sold[(sales.quantity(sold) > 0) & ~(sales.amount(sold) < 0)], credits])
    is_credit, units = (
        np.arange(len(rows)) >= len(rows) - len(credits),
        np.abs(sales.quantity(rows)),
    )
    price = np.round(np.abs(np.nan_to_num(sales.amount(rows))) / np.maximum(units, _NOTHING), 4)
    keys = combined([customers[baskets[rows]], sales.product.at(rows), units, price])
    # Going back in time, a sale is undone if more credits than sales wait. A credit never precedes.
    when = (rows, is_credit, moments.at(rows)) if moments else (rows,)
    order = np.lexsort((*when, keys))[::-1]
    balance = pd.Series(np.where(is_credit[order], 1, -1)).groupby(keys[order]).cumsum()
    lowest = balance.clip(upper=0).groupby(keys[order]).cummin()
    is_new_low = lowest < lowest.groupby(keys[order]).shift(fill_value=0)
    return rows[order][~is_credit[order] & ~is_new_low.to_numpy()]
