"""The reason, if any, for which each line is left out."""

import re

import numpy as np
import pandas as pd

from arm_dash.arrays import Bools, Ints
from arm_dash.reading.building.grouping import Groups
from arm_dash.reading.building.lines import Lines, Span
from arm_dash.reading.building.moments import Moments
from arm_dash.reading.building.products import Products
from arm_dash.reading.building.reasons import Reason
from arm_dash.reading.building.returns import mark_returns, mark_undone_sales
from arm_dash.reading.building.sales import Sales
from arm_dash.reading.cells.numbers import matches
from arm_dash.reading.planning.headers import hint_for, squash
from arm_dash.reading.planning.plans import Plan
from arm_dash.reading.planning.profiles import combined
from arm_dash.reading.vocabulary import ABSENT, CANCELLED, TOTALS

__all__ = ["find_reasons"]


def find_reasons(
    lines: Lines, plan: Plan, groups: Groups, products: Products, sales: Sales, moments: Moments
) -> Ints:
    """An int8 `Reason` for each line. The first that applies is the one given."""
    decided = plan.decided
    reasons = _first_reasons(lines, groups, products, sales, plan)
    if len(lines.files) > 1 and decided.cleans("overlaps"):
        _mark_overlaps(reasons, lines, groups, sales)
    if sales.may_have_returns:
        netted = mark_returns(reasons, lines, groups, sales, decided)
        if decided.customer and decided.cleans("credits"):
            mark_undone_sales(reasons, lines, groups, sales, decided.customer, moments, netted)
    if decided.cleans("stock-notes"):
        _mark_stock_notes(reasons, lines, groups, sales)
    return reasons


def _first_reasons(
    lines: Lines, groups: Groups, products: Products, sales: Sales, plan: Plan
) -> Ints:
    """What the line itself and its order's status say."""
    reasons = np.zeros(len(lines), np.int8)

    def mark(rows: Ints, reason: Reason) -> None:
        reasons[rows[reasons[rows] == 0]] = reason

    mark(lines.of_runs(lines.not_data), Reason.NOT_DATA)
    if products.line_counts[0]:
        nameless = lines.where(lambda span: sales.product.at(span.lines) == 0)
        mark(nameless[_are_empty(lines, nameless)], Reason.EMPTY)
        mark(nameless, Reason.NO_PRODUCT)
    if plan.decided.cleans("totals") and plan.decided.layout == "lines":
        mark(_totals_among_products(lines, groups, products, sales, plan), Reason.NOT_DATA)
    mark(lines.of_runs(groups.has_no_id), Reason.NO_ID)
    for name in plan.decided.status or ():
        if plan.platform and (only := plan.platform.product_lines) and only[0] == squash(name):
            mark(
                _lines_with(lines, name, ~matches(lines.by_line[name].text, only[1])),
                Reason.NO_PRODUCT,
            )
        if plan.decided.cleans("cancelled"):
            cancelled = _cancelled(lines, groups, name, plan)
            mark(_without_returns(cancelled, lines, groups, sales), Reason.CANCELLED)
    if plan.decided.cleans("quantities") and sales.units and (sales.units.values == 0).any():
        mark(lines.where(lambda span: sales.quantity(span.lines) == 0), Reason.NO_QUANTITY)
    return reasons


def _mark_overlaps(reasons: Ints, lines: Lines, groups: Groups, sales: Sales) -> None:
    """Where exports overlap, keep the last copy of each line, and none if one was cancelled."""
    baskets, files = groups.basket_of_run, lines.file_of(np.arange(lines.runs))
    last_file = np.zeros(groups.total, np.int32)
    last_file[baskets] = files
    in_several = np.zeros(groups.total, bool)
    in_several[baskets[files != last_file[baskets]]] = True
    rows = lines.of_runs(in_several[baskets])
    rows = rows[np.isin(reasons[rows], (Reason.USED, Reason.CANCELLED))]
    if not len(rows):
        return
    runs, same = lines.run_of(rows), ["basket", "product", "quantity"]
    copies = pd.DataFrame(
        {
            "basket": baskets[runs],
            "product": sales.product.at(rows),
            "quantity": sales.quantity(rows),
            "file": files[runs],
        }
    )
    copies["nth"] = copies.groupby([*same, "file"]).cumcount()
    line = copies.groupby([*same, "nth"]).ngroup().to_numpy()
    reasons[rows[np.isin(line, line[reasons[rows] == Reason.CANCELLED])]] = Reason.CANCELLED
    reasons[rows[pd.Index(line).duplicated(keep="last")]] = Reason.OVERLAP


def _mark_stock_notes(reasons: Ints, lines: Lines, groups: Groups, sales: Sales) -> None:
    if not sales.price or (sales.price.values > 0).all():
        return

    def is_paid(span: Span) -> Bools:
        return np.asarray((sales.amount(span.lines) > 0) & (reasons[span.lines] == Reason.USED))

    is_sale = np.zeros(groups.total, bool)
    is_sale[groups.basket_of_run[lines.count_by_run(is_paid) > 0]] = True
    rows = lines.of_runs(~is_sale[groups.basket_of_run])
    reasons[rows[reasons[rows] == 0]] = Reason.STOCK_NOTE


def _are_empty(lines: Lines, rows: Ints) -> Bools:
    runs = lines.run_of(rows)
    blank = [column.blank[column.codes[runs]] for column in lines.by_run.values()]
    blank += [column.blank[column.codes[rows]] for column in lines.by_line.values()]
    are_empty: Bools = np.logical_and.reduce(blank)
    return are_empty


def _totals_among_products(
    lines: Lines, groups: Groups, products: Products, sales: Sales, plan: Plan
) -> Ints:
    """A yoghurt may be called Total. A total has no id of its own, or follows most receipts."""
    named = np.array(
        [
            len(name) < 20 and bool(re.fullmatch(f"({TOTALS}):?", name.lower()))
            for name in products.names
        ]
    )
    if not named.any():
        return np.empty(0, np.int64)
    rows = lines.where(lambda span: named[sales.product.at(span.lines)])
    runs, ids = lines.run_of(rows), lines.by_run[(plan.decided.basket or ("",))[0]]
    follows_most = products.line_counts[sales.product.at(rows)] > groups.total * 0.8
    return rows.compress(ids.blank[ids.codes[runs]] | follows_most)


def _cancelled(lines: Lines, groups: Groups, name: str, plan: Plan) -> Ints:
    """The lines that a status column cancels, directly or through their order's first line."""
    column = lines.by_line[name]
    hint = hint_for(name)
    cancels = matches(column.text, CANCELLED)
    if hint and hint.role == "flag":
        unset = "|".join(map(re.escape, ABSENT))
        cancels = ~matches(column.text, rf"^({unset}|0[.,]0+|not? .*|.*partial.*)$")
    if not cancels.any():
        return np.empty(0, np.int64)
    rows = _lines_with(lines, name, cancels)
    filled = lines.count_by_run(lambda span: ~column.blank.take(column.codes[span.lines]))
    per_basket = np.bincount(groups.basket_of_run, filled, groups.total)
    is_about_orders = np.mean(per_basket > 0) > 0.5 or re.search("order|cancel+edat", squash(name))
    if not is_about_orders or np.mean(filled > 1) > 0.02 or filled.sum() == len(lines):
        return rows
    is_cancelled = np.zeros(groups.total, bool)
    is_cancelled[groups.basket_of_run[lines.run_of(rows)]] = True
    return lines.of_runs(is_cancelled[groups.basket_of_run])


def _without_returns(rows: Ints, lines: Lines, groups: Groups, sales: Sales) -> Ints:
    """A negative line acts as a return, unless the sale that it reverses is cancelled with it."""
    baskets = groups.basket_of_run[lines.run_of(rows)].astype(np.int64)
    entry = combined([baskets, sales.product.at(rows)])
    return rows.compress(np.isin(entry, entry[sales.quantity(rows) >= 0]))


def _lines_with(lines: Lines, name: str, values: Bools) -> Ints:
    return lines.where(lambda span: values.take(lines.by_line[name].codes[span.lines]))
