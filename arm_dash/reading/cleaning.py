"""The reason, if any, for which each line is left out. The first that applies is the one given."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import count_codes
from arm_dash.reading import checks
from arm_dash.reading import vocabulary as words
from arm_dash.reading.amounts import are_close
from arm_dash.reading.checks import FEW, HALF, MOST, SOME, Codes, Lookup, Rows, combined, where
from arm_dash.reading.columns import Column
from arm_dash.reading.grouping import Grouped, in_several_files
from arm_dash.reading.headings import squash
from arm_dash.reading.lines import Reason
from arm_dash.reading.numbers import matches
from arm_dash.reading.products import are_listed
from arm_dash.reading.sales import with_order_discounts
from arm_dash.wording import quoted

_FEWEST_TOTALS = 3
_UNSET = "^(" + "|".join(map(re.escape, words.ABSENT)) + r"|0[.,]0+|0000-.*|not? .*|.*partial.*)$"
_NOTHING = 1e-9
_SIEVE_SLOTS = 2**24
_NO_ROWS = np.empty(0, np.int32)


def clean_lines(sold: Grouped) -> tuple[Grouped, Ints]:
    """The sales with whole orders' discounts and any further charges, and each line's reason."""
    lines, cleans = sold.lines, sold.lines.given.cleans
    reasons = np.zeros(lines.total, np.int8) if lines.reasons is None else lines.reasons.copy()
    for column in lines.all("basket") if cleans("totals") else ():
        _mark(reasons, _no_ids(column), Reason.NOT_DATA)
    nameless = sold.product.rows(sold.product.values == 0)
    has_details = np.any([column.codes[nameless] for column in lines.all()], axis=0)
    _mark(reasons, nameless[~has_details], Reason.EMPTY)
    _mark(reasons, nameless, Reason.NO_PRODUCT)
    if cleans("totals") and lines.is_itemised:
        for column in lines.all("status"):
            _mark(reasons, _not_goods(sold, column), Reason.NOT_DATA)
        _mark(reasons, _named_totals(sold), Reason.NOT_DATA)
        _mark(reasons, _sums(sold, reasons), Reason.NOT_DATA)
    _mark(reasons, where(lines.total, lambda span: sold.baskets[span] == 0), Reason.NO_ID)
    for column in lines.all("status") if cleans("cancelled") else ():
        _mark(reasons, _cancelled(sold, column), Reason.CANCELLED)
    if cleans("quantities"):
        rows = sold.money.units.rows(sold.money.units.values == 0)
        _mark(reasons, rows[~(sold.money.amount(rows) < 0)], Reason.NO_QUANTITY)
    if cleans("overlaps") and sold.series is not None:
        _mark_overlaps(sold, sold.series, reasons)
    sold = replace(sold, money=with_order_discounts(sold, reasons == Reason.USED))
    if sold.money.may_be_negative:
        is_charge = _mark_negative_lines(sold, reasons)
        sold = replace(sold, products=replace(sold.products, is_charge=is_charge))
    if cleans("stock-notes"):
        _mark(reasons, _stock_notes(sold, reasons), Reason.STOCK_NOTE)
    return sold, reasons


def _in_use(reasons: Ints, rows: Ints) -> Ints:
    return rows.compress(reasons[rows] == Reason.USED)


def _mark(reasons: Ints, rows: Ints, reason: Reason) -> None:
    reasons[_in_use(reasons, rows)] = reason


def _no_ids(column: Column) -> Ints:
    """The lines whose id is a word such as Total, or the column's own heading."""
    is_odd = column.not_digits.copy()
    pattern = f"{words.TOTAL_ROW}|^{re.escape(column.name)}$"
    is_odd[is_odd] = matches(column.values.filter(is_odd), pattern)
    return Lookup(column.codes, is_odd).rows()


def _not_goods(sold: Grouped, kinds: Column) -> Ints:
    """Payments, order headers and mere views, where other lines are marked as the goods."""
    is_other = kinds.matches(words.NOT_GOODS) & kinds.matches(words.GOODS).any()
    is_other |= kinds.matches("^(sale|order|invoice)$") & kinds.matches(words.GOODS_LINE).any()
    if names := kinds.values.filter(is_other).to_pylist():
        sold.lines.note(f'Left out as no goods sold, by their "{kinds.name}": {quoted(names)}.')
    return Lookup(kinds.codes, is_other).rows()


def _named_totals(sold: Grouped) -> Ints:
    """A yoghurt may be called Total. A total of that name has no id, or follows most receipts."""
    names = sold.products.column
    rows = sold.product.rows(names.matches(words.TOTAL_LINE))
    product = sold.product.at(rows)
    is_total = (np.bincount(product)[product] > HALF * sold.total) | (sold.baskets[rows] == 0)
    is_total |= ~names.matches("^(total|sum)$")[names.codes[rows]]
    if quantity := sold.lines.one("quantity"):  # it has none, unlike the goods
        is_total |= quantity.codes[rows] == 0
    return rows.compress(is_total)


def _sums(sold: Grouped, reasons: Ints) -> Ints:
    """The lines of names whose amount keeps matching the sum of their order's other lines."""
    if not sold.money.price:
        return _NO_ROWS
    rows = _in_use(reasons, sold.lines.groups(sold.baskets).rows)
    basket, product = combined([sold.baskets[rows]]), sold.product.at(rows)
    amounts, largest = np.nan_to_num(sold.money.amount(rows)), np.zeros(len(rows))
    np.maximum.at(largest, basket, np.abs(amounts))
    is_top = np.abs(amounts) == largest[basket]
    rest = np.bincount(basket, amounts * ~is_top)[basket]
    is_telling = rest != 0  # a single product and its total cannot be told apart
    is_sum = is_top & is_telling & are_close(np.abs(amounts), np.abs(rest))
    names = sold.products.names
    sums, tried = (np.bincount(product, one, len(names)) for one in (is_sum, is_telling))
    sums = sums * (sums >= MOST * tried)
    if sums.max() < _FEWEST_TOTALS or sums.sum() < SOME * (basket.max() + 1):
        return _NO_ROWS
    found = quoted([names[one] for one in np.flatnonzero(sums)])
    sold.lines.note(f"Left out as totals or payments, since they sum up their orders: {found}.")
    return sold.product.rows(sums[sold.product.values] > 0)


def _cancelled(sold: Grouped, status: Column) -> Ints:
    """The lines that a status cancels, directly or through their order's first line."""
    cancels = status.matches(words.CANCELLED) & ~status.matches(words.NOT_CANCELLED)
    cancels = ~status.matches(_UNSET) if status.role == "flag" else cancels
    rows = Lookup(status.codes, cancels).rows()
    if len(rows) and status.filled < 1 and (orders := _orders(sold)) is not None and orders.any():
        filled = count_codes(orders[status.codes > 0], int(orders.max()) + 1)[1:]
        is_named_so = re.search("order|cancel+edat", squash(status.name))
        if (is_named_so or np.mean(filled > 0) > HALF) and np.mean(filled > 1) < FEW:
            rows = checks.whole_groups(orders, rows)
    # A negative line acts as a return, unless the sale that it reverses is cancelled with it.
    entry = combined([sold.baskets[rows], sold.product.at(rows)])
    return rows[np.isin(entry, entry[sold.money.quantity(rows) >= 0])]


def _orders(sold: Grouped) -> Codes | None:
    """Each line's order, which is less than its basket where that is a customer's day."""
    lines = sold.lines
    others = [c for c in lines.ids if c.role != "customer" and c is not lines.one("customer")]
    if others or not lines.is_itemised:
        return sold.baskets
    known = lines.platform and lines.platform.roles.get("basket")
    for ids in lines.columns.values():
        if squash(ids.name) == known if known else ids.role == "basket":
            return combined([sold.baskets, ids.codes[checks.last_filled(ids.codes)]])
    return None


def _mark_overlaps(sold: Grouped, series: Ints, reasons: Ints) -> None:
    """Where exports overlap, keep the last copy of each line, and none if one was cancelled."""
    rows = in_several_files(sold.baskets, sold.lines.files)
    rows = rows[np.isin(reasons[rows], (Reason.USED, Reason.CANCELLED))]
    files, quantity = sold.lines.files[rows], sold.money.quantity(rows)
    line = combined([sold.baskets[rows], series[files], sold.product.at(rows), quantity])
    line = combined([line, pd.Series(line).groupby([line, files]).cumcount().to_numpy()])
    reasons[rows[np.isin(line, line[reasons[rows] == Reason.CANCELLED])]] = Reason.CANCELLED
    reasons[rows[pd.Index(line).duplicated(keep="last")]] = Reason.OVERLAP


def _mark_negative_lines(sold: Grouped, reasons: Ints) -> Bools:
    """Discounts, returns and credits. Gives the charges, with names that only lower a receipt."""
    money, given, is_charge = sold.money, sold.lines.given, sold.products.is_charge.copy()
    nets = given.cleans("returns")

    def is_negative(rows: Rows) -> Bools:
        return (money.quantity(rows) < 0) | (nets and money.amount(rows) < 0)

    rows = _in_use(reasons, where(len(reasons), is_negative))
    rows = _in_use(reasons, checks.whole_groups(sold.baskets, rows))
    product, quantity, amount = sold.product.at(rows), money.quantity(rows), money.amount(rows)
    basket, is_minus = combined([sold.baskets[rows]]), is_negative(rows)
    entry = combined([basket, product])

    def in_entry(values: Floats | Bools) -> Floats:
        return np.asarray(np.bincount(entry, np.nan_to_num(values))[entry], float)

    bought, paid = in_entry(quantity * ~is_minus), in_entry(amount * ~is_minus)
    # Less than the product's price is a discount on it. So is less than half for a returned unit.
    with np.errstate(all="ignore"):
        share = np.abs(amount) / np.maximum(np.abs(quantity), 1) / (paid / bought)
    is_part = (bought > 0) & (share > 0) & (share < np.where(quantity < 0, HALF, 1 - FEW))
    is_discount = (is_minus & is_part & given.cleans("discounts")) | money.is_rebate(rows)
    if given.cleans("charges"):
        is_beside_sales = (np.bincount(basket, amount > 0) > 0)[basket]
        names = product[is_minus & (quantity >= 0) & (bought == 0) & is_beside_sales]
        theirs = sold.product.rows(np.isin(sold.product.values, names))
        names = np.setdiff1d(names, sold.product.at(theirs[~(money.amount(theirs) < 0)]))
        is_charge[names] = ~are_listed([sold.products.names[n] for n in names], given.not_charges)
    is_discount |= is_minus & is_charge[product] & (quantity >= 0)
    is_return = is_minus & ~is_discount
    units = np.where(is_return, -np.abs(quantity), quantity) * ~is_discount
    netted = (bought > 0) & (in_entry(is_return) > 0) & nets
    _mark(reasons, rows[netted & (in_entry(units) < _NOTHING)], Reason.RETURNED)
    if given.cleans("quantities"):
        _mark(reasons, credits := rows[is_return & ~netted], Reason.CREDIT)
        if sold.customers is not None and given.cleans("credits") and len(credits):
            customers = checks.first_known(sold.baskets, sold.customers, sold.total)
            _mark(reasons, _undone(sold, reasons, credits, rows[netted], customers), Reason.UNDONE)
    return is_charge


def _undone(sold: Grouped, reasons: Ints, credits: Ints, exempt: Ints, customers: Codes) -> Ints:
    """For each credit, the latest earlier sale with its customer, product, quantity and price."""
    money, buyer = sold.money, Lookup(sold.baskets, customers.astype(np.int32))

    def slot(rows: Rows) -> Ints:
        mixed: Ints = buyer.at(rows) * np.int32(1_000_003) + sold.product.at(rows)
        return mixed & (_SIEVE_SLOTS - 1)

    credits = credits[buyer.at(credits) > 0]
    # A hash of customer and product sifts out nearly all of the sales that cannot match.
    is_credited = np.zeros(_SIEVE_SLOTS, bool)
    is_credited[slot(credits)] = True
    rows = where(len(reasons), lambda span: is_credited.take(slot(span)))
    # A credit for a sale that is marked as refunded must not undo another one as well.
    rows = rows[np.isin(reasons[rows], (Reason.USED, Reason.CANCELLED)) & ~np.isin(rows, exempt)]
    rows = np.concatenate([rows[(money.quantity(rows) > 0) & ~(money.amount(rows) < 0)], credits])
    is_credit, units = reasons[rows] == Reason.CREDIT, np.abs(money.quantity(rows))
    price = np.round(np.abs(np.nan_to_num(money.amount(rows))) / np.maximum(units, _NOTHING), 4)
    keys = combined([buyer.at(rows), sold.product.at(rows), units, price])
    # Going back in time, a sale is undone if more credits than sales wait. A credit never precedes.
    when = (rows, is_credit, sold.moments.at(rows)) if sold.moments else (rows,)
    order = np.lexsort((*when, keys))[::-1]
    balance = pd.Series(np.where(is_credit[order], 1, -1)).groupby(keys[order]).cumsum()
    lowest = balance.clip(upper=0).groupby(keys[order]).cummin()
    is_new_low = lowest < lowest.groupby(keys[order]).shift(fill_value=0)
    return rows[order].compress(~is_credit[order] & ~is_new_low.to_numpy())


def _stock_notes(sold: Grouped, reasons: Ints) -> Ints:
    """A blank or zero price is still a sale. A stock note is rare, and its name never sells."""
    if not (price := sold.money.price) or not len(rows := price.rows(price.values <= 0)):
        return _NO_ROWS
    baskets = sold.baskets
    rows = _in_use(reasons, checks.whole_groups(baskets, _in_use(reasons, rows)))
    rows = rows[~np.isin(baskets[rows], baskets[rows[~(price.at(rows) <= 0)]])]
    if not sold.lines.given.cleans("free-sales"):
        return rows
    is_no_sale = reasons != Reason.USED
    is_no_sale[rows] = True
    rows = rows[~sold.products.outside(is_no_sale)[sold.product.at(rows)]]
    return rows if len(np.unique(baskets[rows])) <= max(FEW * sold.total, 1) else _NO_ROWS
