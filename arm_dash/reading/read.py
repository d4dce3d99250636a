"""Reading from start to end: lines, baskets, products, cleaning, and the account."""

from typing import Any

import numpy as np
import pyarrow as pa

from arm_dash.baskets import Baskets
from arm_dash.reading import wording
from arm_dash.reading.building.accounting import build_account, show_rows
from arm_dash.reading.building.cleaning import find_reasons
from arm_dash.reading.building.details import basket_details, private_columns, product_details
from arm_dash.reading.building.entries import build_entries
from arm_dash.reading.building.gathering import read_lines
from arm_dash.reading.building.grouping import group_runs, trusted_times
from arm_dash.reading.building.moments import find_moments
from arm_dash.reading.building.product_tables import apply_product_tables
from arm_dash.reading.building.products import find_products
from arm_dash.reading.building.sales import add_listed_prices, find_sales
from arm_dash.reading.building.tally import take_tally
from arm_dash.reading.cells.numbers import matches
from arm_dash.reading.formats.sources import list_sources
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.report import Reading
from arm_dash.reading.vocabulary import CARRIER_BAG

__all__ = ["read_baskets", "read_export"]

_PREVIEW_ROWS = 20


def read_baskets(
    source: Any, options: ReadOptions | None = None, *, product_tables: Any = (), **changes: Any
) -> Baskets:
    """The baskets in a sales export. See `read_export`.

    >>> read_baskets([["tea", "Jam"], ["Tea ", "tea"]]).to_lists()
    [['Jam', 'tea'], ['tea']]
    """
    return read_export(source, options, product_tables=product_tables, **changes).baskets


def read_export(
    source: Any, options: ReadOptions | None = None, *, product_tables: Any = (), **changes: Any
) -> Reading:
    """Read baskets, and report how they were read.

    `source` is a path, a folder, a file object or a DataFrame, a list of those, or a list of
    baskets. `product_tables` are further sources that give products categories, prices or costs.
    `changes` are fields of `ReadOptions`.
    """
    options = (options or ReadOptions()).changed(**changes)
    lines, plan = read_lines(list_sources(source, options), options)
    table, decided = plan.head.table, plan.decided

    moments = find_moments(lines, plan)
    groups = group_runs(lines, decided, moments.times)
    products = find_products(lines, decided)
    catalogue = apply_product_tables(product_tables, products, options)
    sales = find_sales(lines, products, decided)
    reasons = find_reasons(lines, plan, groups, products, sales, moments)
    add_listed_prices(sales, catalogue.prices, catalogue.costs, lines)
    tally = take_tally(lines, plan, groups, products, reasons)

    private = private_columns(decided, groups)
    account = build_account(lines, tally.row_reasons, plan, private)
    if not tally.sold:
        raise wording.nothing_left(account)
    preview = show_rows(lines, np.arange(min(account.rows_read, _PREVIEW_ROWS)), plan, private)
    times = trusted_times(lines, decided, groups, moments)
    details = basket_details(lines, groups, tally.kept, decided, times)
    details |= product_details(products, tally.sold, decided, options)
    notes = wording.notes(lines, groups, products, catalogue, tally)
    joined = {products.names[p]: products.other_names.get(p, ()) for p in tally.sold}
    sheets_used = [file.sheet for file in lines.files if file.name == table.name]
    decided = decided.changed(
        sheet=table.sheet if len(set(sheets_used)) == 1 else None,
        encoding=table.separator and (table.encoding or "utf-8"),
        date_order=moments.order,
        decimal=sales.decimal,
    )

    # A large file's baskets fit in memory only once the rest is let go.
    del groups, moments, times
    lines.by_run.clear()
    lines.by_line.clear()
    pa.default_memory_pool().release_unused()
    baskets = Baskets(**build_entries(lines, reasons, sales, tally), **details)

    bags = np.flatnonzero(matches(pa.array(baskets.items), CARRIER_BAG))
    return Reading(
        baskets=baskets,
        options=options,
        decided=decided,
        files=tuple(
            file.name
            for file in lines.files
            if file.name != table.name or file.sheet == table.sheet
        ),
        platform=plan.platform.name if plan.platform else None,
        columns=tuple(plan.head.first.names),
        roles=wording.role_labels(decided, plan.head.first.names),
        preview=preview,
        account=account,
        sentence=wording.sentence(plan, decided, lines.files),
        one_line=wording.one_line(baskets, account),
        notes=notes,
        sheets=table.sheets,
        unused_sheets=tuple(sheet for sheet in table.sheets if sheet not in sheets_used),
        carrier_bags=tuple(baskets.items[code] for code in bags),
        joined_names={name: tuple(others) for name, others in joined.items() if others},
    )
