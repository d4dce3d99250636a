"""The reason, if any, for which each line is left out. The first that applies is the one given."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from arm_dash.arrays import Ints
from arm_dash.reading.columns import Column, Lookup
from arm_dash.reading.evidence import (
    FEW,
    HALF,
    MOST,
    SOME,
    Codes,
    Groups,
    combined,
    count_codes,
    first_known,
    where,
)
from arm_dash.reading.grouping import Grouping, id_columns
from arm_dash.reading.headings import squash
from arm_dash.reading.lines import Lines, Reason
from arm_dash.reading.money import are_close
from arm_dash.reading.numbers import as_mask, matches
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.platforms import Platform
from arm_dash.reading.products import Products
from arm_dash.reading.questions import Remarks
from arm_dash.reading.sales import Sales
from arm_dash.reading.vocabulary import (
    ABSENT,
    CANCELLED,
    NOT_CANCELLED,
    NOT_GOODS,
    TOTAL_ROW,
    TOTALS,
)
from arm_dash.wording import quoted

__all__ = ["first_reasons", "lines_in", "marked", "overlaps", "stock_notes"]

_FEWEST_TOTALS = 3
_UNSET = "^(" + "|".join(map(re.escape, ABSENT)) + r"|0[.,]0+|0000-.*|not? .*|.*partial.*)$"


def marked(reasons: Ints, rows: Ints, reason: Reason) -> Ints:
    """`reasons` with this one for those of the rows that are still in use."""
    if len(rows):
        reasons = reasons.copy()
        reasons[rows[reasons[rows] == Reason.USED]] = reason
    return reasons


def lines_in(groups: Codes, rows: Ints) -> Ints:
    """All lines of the groups that these lines belong to."""
    if not len(rows):
        return rows
    chosen = np.zeros(int(groups.max()) + 1, bool)
    chosen[groups[rows]] = True
    return where(len(groups), Lookup(groups, chosen).at)


def first_reasons(
    lines: Lines,
    decided: ReadOptions,
    platform: Platform | None,
    grouping: Grouping,
    products: Products,
    sales: Sales,
    remarks: Remarks,
) -> Ints:
    """What the line itself and its order's status say."""
    reasons = np.zeros(len(lines), np.int8) if lines.reasons is None else lines.reasons
    statuses = [lines.columns[name] for name in decided.status or ()]
    if decided.cleans("totals"):
        for rows in _not_data(lines, decided):
            reasons = marked(reasons, rows, Reason.NOT_DATA)
    nameless = _lines_with(Lookup(sales.product.codes, sales.product.values == 0))
    filled = [lines.columns[name].codes[nameless] > 0 for name in decided.columns() if name]
    reasons = marked(reasons, nameless[np.sum(filled, axis=0) == 0], Reason.EMPTY)
    reasons = marked(reasons, nameless, Reason.NO_PRODUCT)
    if decided.cleans("totals") and lines.item is None:
        for column in statuses:
            reasons = marked(reasons, _not_goods(column, platform), Reason.NOT_DATA)
        reasons = marked(reasons, _named_totals(products, grouping, sales), Reason.NOT_DATA)
        reasons = marked(
            reasons, _sums(products, grouping, sales, reasons, remarks), Reason.NOT_DATA
        )
    reasons = marked(
        reasons, where(len(lines), lambda span: grouping.baskets[span] == 0), Reason.NO_ID
    )
    for column in statuses if decided.cleans("cancelled") else ():
        rows = _cancelled(column, _orders(lines, decided, platform, grouping))
        # A negative line acts as a return, unless the sale that it reverses is cancelled with it.
        entry = combined([grouping.baskets[rows], sales.product.at(rows)])
        rows = rows[np.isin(entry, entry[sales.quantity(rows) >= 0])]
        reasons = marked(reasons, rows, Reason.CANCELLED)
    if decided.cleans("quantities") and sales.units:
        rows = _lines_with(Lookup(sales.units.codes, sales.units.values == 0))
        reasons = marked(reasons, rows[~(sales.amount(rows) < 0)], Reason.NO_QUANTITY)
    return reasons


def overlaps(reasons: Ints, lines: Lines, grouping: Grouping, sales: Sales) -> Ints:
    """Where exports overlap, keep the last copy of each line, and none if one was cancelled."""
    if grouping.series is None:
        return reasons
    baskets, files, reasons = grouping.baskets, lines.files, reasons.copy()
    first = first_known(baskets, files, grouping.total)
    rows = lines_in(
        baskets, where(len(lines), lambda span: first.take(baskets[span]) != files[span])
    )
    rows = rows[np.isin(reasons[rows], (Reason.USED, Reason.CANCELLED))]
    same = [
        baskets[rows],
        grouping.series[files[rows]],
        sales.product.at(rows),
        sales.quantity(rows),
    ]
    line = combined(same)
    line = combined([line, pd.Series(line).groupby([line, files[rows]]).cumcount().to_numpy()])
    reasons[rows[np.isin(line, line[reasons[rows] == Reason.CANCELLED])]] = Reason.CANCELLED
    reasons[rows[pd.Index(line).duplicated(keep="last")]] = Reason.OVERLAP
    return reasons


def stock_notes(reasons: Ints, grouping: Grouping, sales: Sales) -> Ints:
    """A blank or zero price is still a sale. A stock note is rare, and its name never sells."""
    if not sales.price or not (sales.price.values <= 0).any():
        return reasons
    baskets, product, price = grouping.baskets, sales.product, sales.price
    unpaid = where(len(reasons), lambda span: (price.at(span) <= 0) & (reasons[span] == 0))
    rows = lines_in(baskets, unpaid)
    rows = rows[reasons[rows] == Reason.USED]
    rows = rows[~np.isin(baskets[rows], baskets[rows[~(price.at(rows) <= 0)]])]
    is_other = reasons == Reason.USED
    is_other[rows] = False
    sells = np.zeros(len(product.values), bool)
    sells[product.codes[is_other]] = True
    rows = rows[~np.isin(product.at(rows), product.values[sells])]
    is_rare = len(np.unique(baskets[rows])) <= max(FEW * grouping.total, 1)
    return marked(reasons, rows, Reason.STOCK_NOTE) if is_rare else reasons


def _lines_with(flags: Lookup) -> Ints:
    return where(len(flags.codes), flags.at) if flags.values.any() else np.empty(0, np.int32)


def _not_data(lines: Lines, decided: ReadOptions) -> Iterator[Ints]:
    """The lines whose id is a word such as Total, or the column's own heading."""
    for name in decided.basket or ():
        column = lines.columns[name]
        worded = np.flatnonzero(~as_mask(pc.ascii_is_decimal(column.values)))
        odd = np.zeros(len(column.values), bool)
        odd[worded] = matches(column.values.take(worded), f"{TOTAL_ROW}|^{re.escape(name)}$")
        yield _lines_with(Lookup(column.codes, odd))


def _not_goods(column: Column, platform: Platform | None) -> Ints:
    """Payments and order headers, where other lines are marked as the goods."""
    if platform and platform.name == "Lightspeed" and squash(column.name) == "linetype":
        return _lines_with(Lookup(column.codes, ~column.matching("^sale line$").values))
    has_goods = column.matching("^(items?|products?|goods|sales?( line)?|artikel)$").values.any()
    return _lines_with(column.matching(NOT_GOODS)) if has_goods else np.empty(0, np.int32)


def _named_totals(products: Products, grouping: Grouping, sales: Sales) -> Ints:
    """A yoghurt may be called Total. A total of that name has no id, or follows most receipts."""
    named = matches(products.column.values, f"^({TOTALS}):?$")
    rows = _lines_with(Lookup(sales.product.codes, named))
    product = sales.product.at(rows)
    is_total = np.bincount(product)[product] > HALF * grouping.total
    is_total |= ~matches(products.column.values, "^(total|sum)$")[sales.product.codes[rows]]
    if sales.units:  # it has no quantity, unlike the goods
        is_total |= sales.units.codes[rows] == 0
    return rows.compress(is_total | (grouping.baskets[rows] == 0))


def _sums(
    products: Products, grouping: Grouping, sales: Sales, reasons: Ints, remarks: Remarks
) -> Ints:
    """The lines of names whose amount keeps matching the sum of their order's other lines."""
    if not sales.price:
        return np.empty(0, np.int32)
    rows = Groups.whole(grouping.baskets, grouping.total).rows
    rows = rows[reasons[rows] == Reason.USED]
    basket, product = combined([grouping.baskets[rows]]), sales.product.at(rows)
    amounts = np.nan_to_num(sales.amount(rows))
    largest = np.zeros(len(rows))
    np.maximum.at(largest, basket, np.abs(amounts))
    is_top = np.abs(amounts) == largest[basket]
    rest = np.bincount(basket, amounts * ~is_top)[basket]
    is_telling = rest != 0  # a single product and its total cannot be told apart
    is_sum = is_top & is_telling & are_close(np.abs(amounts), np.abs(rest))
    sums, tried = (np.bincount(product, one, len(products.names)) for one in (is_sum, is_telling))
    is_total = (sums > 0) & (sums >= MOST * tried)
    if sums[is_total].max(initial=0) < _FEWEST_TOTALS or sums[is_total].sum() < SOME * (
        basket.max() + 1
    ):
        return np.empty(0, np.int32)
    names = [products.names[one] for one in np.flatnonzero(is_total)]
    remarks.note(
        f"Left out as totals or payments, since they sum up their orders: {quoted(names)}."
    )
    return _lines_with(Lookup(sales.product.codes, is_total[sales.product.values]))


def _orders(
    lines: Lines, decided: ReadOptions, platform: Platform | None, grouping: Grouping
) -> Codes | None:
    """Each line's order, which is less than its basket where that is a customer's day."""
    if lines.item or any(
        lines.columns[name].role != "customer" and name != decided.customer
        for name in id_columns(decided)
    ):
        return grouping.baskets
    known = platform.roles.get("basket") if platform else None
    ids = [
        c
        for c in lines.columns.values()
        if squash(c.name) == known or (c.role == "basket" and not known)
    ]
    if not ids:
        return None
    codes = ids[0].codes
    codes = codes[np.maximum.accumulate(np.where(codes > 0, np.arange(len(codes)), 0))]
    return combined([grouping.baskets, codes])


def _cancelled(column: Column, orders: Codes | None) -> Ints:
    """The lines that a status cancels, directly or through their order's first line."""
    if column.role == "flag":
        cancels = ~column.matching(_UNSET).values
    else:
        cancels = column.matching(CANCELLED).values & ~column.matching(NOT_CANCELLED).values
    rows = _lines_with(Lookup(column.codes, cancels))
    if orders is None or not len(rows) or column.filled == 1 or not orders.any():
        return rows
    filled = count_codes(orders[column.codes > 0], int(orders.max()) + 1)[1:]
    is_about_orders = np.mean(filled > 0) > HALF or re.search(
        "order|cancel+edat", squash(column.name)
    )
    return lines_in(orders, rows) if is_about_orders and np.mean(filled > 1) < FEW else rows
