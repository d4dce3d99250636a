"""What is left after cleaning: which baskets, products and rows."""

from dataclasses import dataclass

import numpy as np

from arm_dash.arrays import Bools, Ints
from arm_dash.reading.building.grouping import Groups
from arm_dash.reading.building.lines import Lines, Span
from arm_dash.reading.building.products import Products
from arm_dash.reading.building.reasons import Reason
from arm_dash.reading.planning.plans import Plan

__all__ = ["Tally", "take_tally"]


@dataclass(frozen=True, eq=False)
class Tally:
    kept: Bools  # per basket of `Groups`
    basket_of_run: Ints  # int32, counting only the baskets kept
    offsets: Ints  # of the baskets kept, with room for every line in use
    sold: list[int]  # the products in use, in the order of their names
    item_of_value: Ints  # int32: the place in `sold`, for each value of the product column
    row_reasons: Ints


def take_tally(
    lines: Lines, plan: Plan, groups: Groups, products: Products, reasons: Ints
) -> Tally:
    is_sold = np.zeros(len(products.of_value), bool)

    def is_used(span: Span) -> Bools:
        used: Bools = reasons[span.lines] == Reason.USED
        is_sold.put(lines.products.codes[span.lines][used], True)
        return used

    used_by_run = lines.count_by_run(is_used)
    sizes = np.zeros(groups.total, np.int32)
    np.add.at(sizes, groups.basket_of_run, used_by_run)
    kept, row_reasons = sizes > 0, reasons
    if plan.decided.layout != "lines":
        counts_zeros = plan.decided.layout == "one-hot" or plan.head.table.counts_empty_rows
        row_reasons = _row_reasons(lines, reasons, used_by_run, counts_zeros)
        kept[groups.basket_of_run[row_reasons == Reason.USED]] = True
    offsets = np.zeros(np.count_nonzero(kept) + 1, np.int64)
    np.cumsum(sizes[kept], out=offsets[1:])
    basket_of_run = (np.cumsum(kept, dtype=np.int32) - 1)[groups.basket_of_run]

    sold = sorted(set(products.of_value[is_sold].tolist()), key=products.names.__getitem__)
    item_of_product = np.zeros(len(products.names), np.int32)
    item_of_product[sold] = np.arange(len(sold))
    item_of_value = item_of_product[products.of_value]
    return Tally(kept, basket_of_run, offsets, sold, item_of_value, row_reasons)


def _row_reasons(lines: Lines, reasons: Ints, used_by_run: Ints, counts_zeros: bool) -> Ints:
    """Where a row is a basket, its reason is that of its first line, unless any line is used."""
    has_lines = np.diff(lines.starts) > 0
    by_row = np.full(lines.runs, Reason.USED if counts_zeros else Reason.NO_PRODUCT, np.int8)
    by_row[has_lines] = reasons[lines.starts[:-1][has_lines]]
    by_row[used_by_run > 0] = Reason.USED
    by_row[lines.empty] = Reason.EMPTY
    by_row[lines.not_data] = Reason.NOT_DATA
    return by_row
