"""From tables to cleaned lines: the reader's steps, in their order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from arm_dash.arrays import Ints
from arm_dash.progress import report
from arm_dash.reading import cleaning
from arm_dash.reading.account import build_account
from arm_dash.reading.columns import Lookup
from arm_dash.reading.entries import Runs, runs_in_use
from arm_dash.reading.grouping import Grouping, group_lines, id_columns
from arm_dash.reading.joins import join_tables
from arm_dash.reading.keys import find_columns
from arm_dash.reading.lines import Lines, Reason
from arm_dash.reading.moments import Moments, find_moments
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.platforms import Platform, find_platform
from arm_dash.reading.products import Products, find_products
from arm_dash.reading.questions import Remarks
from arm_dash.reading.report import nothing_left
from arm_dash.reading.returns import settle_negative_lines
from arm_dash.reading.roles import find_roles
from arm_dash.reading.sales import Sales, find_sales, with_order_discounts
from arm_dash.reading.sales_tables import main_table, sales_lines
from arm_dash.reading.tables import Table

__all__ = ["Cleaned", "clean"]


@dataclass(frozen=True, eq=False)
class Cleaned:
    """The lines, with every decision taken."""

    main: Table
    related: Sequence[Table]
    keys: set[str]  # the columns on which those were joined
    lines: Lines
    decided: ReadOptions
    platform: Platform | None
    moments: Moments | None
    products: Products
    sales: Sales
    grouping: Grouping
    reasons: Ints
    runs: Runs
    firsts: Ints  # the first line of each basket that is kept
    items: list[int]  # the products sold, in the order of their names
    remarks: Remarks

    @property
    def item_of_line(self) -> Lookup:
        places = np.zeros(len(self.products.names), np.int32)
        places[self.items] = np.arange(len(self.items))
        return Lookup(self.sales.product.codes, places[self.sales.product.values])


def clean(
    tables: Sequence[Table], product_tables: Sequence[Table], options: ReadOptions
) -> Cleaned:
    """No step changes the tables, so each answer to a question can be tried on them."""
    remarks, main = Remarks(), main_table(tables, options)
    if options.item and len(tables) + len(product_tables) == 1:
        options = options.changed(item=find_columns(options.item, main.names, "item")[0])
    lines, others = sales_lines(tables, main, options, remarks)
    lines, related, keys = join_tables(lines, others, product_tables, remarks)

    report("Finding the columns", 0)
    platform = find_platform(main.names) if lines.item is None else None
    lines, decided = find_roles(lines, options, platform, remarks)
    moments = find_moments(lines, decided, platform, remarks)
    ids = [lines.columns[name] for name in id_columns(decided)]
    when = moments.at if moments else ids[0].ranks if ids else None
    products = find_products(lines, decided, when, remarks)
    sales = find_sales(lines, products, decided, platform, remarks)

    report("Grouping", 0)
    grouping = group_lines(lines, decided, moments, sales, remarks)

    report("Cleaning", 0)
    reasons = cleaning.first_reasons(lines, decided, platform, grouping, products, sales, remarks)
    if decided.cleans("overlaps"):
        reasons = cleaning.overlaps(reasons, lines, grouping, sales)
    sales = with_order_discounts(sales, lines, decided, platform, reasons)
    reasons, is_charge = settle_negative_lines(
        reasons, lines, decided, grouping, sales, products, moments
    )
    products = replace(products, is_charge=is_charge)
    if decided.cleans("stock-notes"):
        reasons = cleaning.stock_notes(reasons, grouping, sales)

    is_sold = np.zeros(len(sales.product.values), bool)
    is_sold[sales.product.codes[reasons == Reason.USED]] = True
    items = sorted(set(sales.product.values[is_sold].tolist()), key=products.names.__getitem__)
    if not items:
        raise nothing_left(build_account(lines, reasons, decided, ()))
    runs, firsts = runs_in_use(grouping, reasons)
    return Cleaned(
        main, related, keys, lines, decided, platform, moments, products, sales, grouping, reasons,
        runs, firsts, items, remarks,
    )  # fmt: skip
