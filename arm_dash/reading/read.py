"""Reading from start to end: lines, baskets, products, cleaning, and the account."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from arm_dash.arrays import Dates, Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.reading import wording
from arm_dash.reading.accounting import build_account, row_reasons, show_rows
from arm_dash.reading.cleaning import first_reasons, mark_overlaps, mark_stock_notes
from arm_dash.reading.columns import Column
from arm_dash.reading.details import basket_details, first_known, private_columns
from arm_dash.reading.entries import build_entries
from arm_dash.reading.extracting import PRODUCT
from arm_dash.reading.grouping import Groups, codes_by_run, group_runs
from arm_dash.reading.labels import labels_from
from arm_dash.reading.lines import Lines, read_lines
from arm_dash.reading.moments import Moments, find_moments
from arm_dash.reading.numbers import matches
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.plans import Plan
from arm_dash.reading.product_tables import Catalogue, apply_product_tables
from arm_dash.reading.products import Products, find_products
from arm_dash.reading.reasons import Reason
from arm_dash.reading.report import Account, Reading
from arm_dash.reading.returns import mark_returns, undone_sales
from arm_dash.reading.sales import Lookup, Sales, find_sales
from arm_dash.reading.sources import list_sources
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
    if PRODUCT not in lines.by_line:
        raise InputError("There are no rows to read. Export a period that has sales.")
    table = plan.head.table
    decided = plan.decided.changed(separator=table.separator)
    moments = find_moments(lines, plan)
    groups = group_runs(lines, decided, moments.times)
    products = find_products(lines, decided)
    catalogue = apply_product_tables(product_tables, products, options)
    sales = find_sales(
        lines, products, decided, "point" if table.separator in (None, ",") else None
    )
    reasons = _clean(lines, plan, groups, products, sales, moments)
    times = _trusted_times(lines, decided, groups, moments)
    _add_listed_prices(sales, products, catalogue, lines)

    tally = _tally(lines, plan, groups, sales, reasons)
    private = private_columns(decided, groups)
    account = build_account(lines, tally.row_reasons, plan, private)
    preview = show_rows(lines, np.arange(min(account.rows_read, _PREVIEW_ROWS)), plan, private)
    sold = sorted(
        np.unique(products.of_value[tally.values_used]).tolist(), key=products.names.__getitem__
    )
    if not sold:
        raise _nothing_left(account)
    details = basket_details(lines, groups, tally.kept, decided, times)
    notes = [*lines.notes, *_notes(lines, groups, products, catalogue, sold, tally)]
    decided = decided.changed(
        sheet=table.sheet,
        encoding=table.separator and (table.encoding or "utf-8"),
        skip_rows=plan.head.top.titles if table.names is None else None,
        header=plan.head.top.header is not None if table.names is None else None,
        date_order=moments.order,
        decimal=sales.decimal,
    )

    # A large file's baskets fit only once all that they no longer need is let go.
    basket_of_run = (np.cumsum(tally.kept, dtype=np.int32) - 1)[groups.basket_of_run]
    offsets = tally.offsets
    del groups, moments, times, tally
    lines.by_run.clear()
    lines.by_line.clear()
    pa.default_memory_pool().release_unused()
    item_of_product = np.zeros(len(products.names), np.int32)
    item_of_product[sold] = np.arange(len(sold))
    entries = build_entries(
        lines, reasons, sales, basket_of_run, offsets, item_of_product[products.of_value]
    )

    items = tuple(products.names[product] for product in sold)
    categories = {
        name: labels_from(Column.of(pa.array([labels[product] for product in sold])))
        for name, labels in products.categories.items()
    }
    baskets = Baskets(
        entries.offsets,
        entries.codes,
        items,
        frozenset(products.names[product] for product in sold if products.is_charge[product]),
        entries.amounts,
        entries.profits,
        categories={
            name: labels
            for name, labels in categories.items()
            if len(labels.categories)
            > (name in (decided.categories or ()) and not options.categories)
        },
        **details,
    )
    names = tuple(plan.head.first.names)
    return Reading(
        baskets=baskets,
        options=options,
        decided=decided,
        files=tuple(file.name for file in lines.files),
        platform=plan.platform.name if plan.platform else None,
        columns=names,
        roles=wording.role_labels(decided, names),
        preview=preview,
        account=account,
        sentence=wording.sentence(plan, decided, len(lines.files)),
        one_line=wording.one_line(baskets, account),
        notes=tuple(notes),
        sheets=table.sheets,
        unused_sheets=tuple(sheet for sheet in table.sheets if sheet != table.sheet),
        carrier_bags=tuple(
            items[code] for code in np.flatnonzero(matches(pa.array(items), CARRIER_BAG))
        ),
        joined_names={
            products.names[p]: tuple(products.other_names[p])
            for p in sold
            if p in products.other_names
        },
    )


def _clean(
    lines: Lines, plan: Plan, groups: Groups, products: Products, sales: Sales, moments: Moments
) -> Ints:
    decided = plan.decided
    reasons = first_reasons(lines, groups, products, sales, plan)
    if len(lines.files) > 1 and decided.cleans("overlaps"):
        mark_overlaps(reasons, lines, groups, sales)
    if sales.may_have_returns:
        netted = mark_returns(reasons, lines, groups, sales, decided)
        if decided.customer and decided.cleans("credits"):
            by_run = codes_by_run(lines, decided.customer)
            customers = first_known(by_run, by_run >= 0, groups, -1)[groups.basket_of_run]

            def undone(times: Dates | None) -> Ints:
                if times is not None:
                    times = first_known(times, ~np.isnat(times), groups, "NaT")[
                        groups.basket_of_run
                    ]
                return np.sort(undone_sales(reasons, lines, sales, customers, times, netted))

            rows = undone(moments.times)
            if moments.otherwise is not None and not np.array_equal(
                rows, undone(moments.otherwise)
            ):
                raise moments.question()
            reasons[rows] = Reason.UNDONE
    if decided.cleans("stock-notes"):
        mark_stock_notes(reasons, lines, groups, sales)
    return reasons


def _trusted_times(
    lines: Lines, decided: ReadOptions, groups: Groups, moments: Moments
) -> Dates | None:
    """Dates that can be read in two ways are a question if the baskets depend on it, else unused."""
    if moments.otherwise is None:
        return moments.times
    if not np.array_equal(
        groups.basket_of_run, group_runs(lines, decided, moments.otherwise).basket_of_run
    ):
        raise moments.question()
    lines.notes.append(f"Dates are not shown yet. {moments.question()}")
    return None


def _add_listed_prices(
    sales: Sales, products: Products, catalogue: Catalogue, lines: Lines
) -> None:
    if catalogue.prices is not None and sales.price:
        lines.notes.append("The sales have their own amounts, so the listed prices were not used.")
    elif catalogue.prices is not None:
        sales.price = Lookup(sales.product.codes, catalogue.prices[products.of_value])
        sales.price_per_unit = True
        lines.notes.append("Amounts are the listed price times the quantity.")
    if catalogue.costs is not None and not (sales.cost or sales.stated_profit):
        sales.cost = Lookup(sales.product.codes, catalogue.costs[products.of_value])
        sales.cost_per_unit = True


@dataclass(frozen=True, eq=False)
class _Tally:
    kept: Any  # per basket
    offsets: Ints  # of the baskets kept, counting every line in use
    values_used: Any  # per value of the product column
    row_reasons: Ints


def _tally(lines: Lines, plan: Plan, groups: Groups, sales: Sales, reasons: Ints) -> _Tally:
    values_used = np.zeros(len(sales.product.values), bool)

    def is_used(span: Any) -> Any:
        used = reasons[span.lines] == 0
        values_used.put(sales.product.codes[span.lines][used], True)
        return used

    used_by_run = lines.count_by_run(is_used)
    sizes = np.zeros(groups.total, np.int32)
    np.add.at(sizes, groups.basket_of_run, used_by_run)
    kept, by_row = sizes > 0, reasons
    if plan.decided.layout != "lines":
        counts_zeros = plan.decided.layout == "one-hot" or plan.head.table.counts_empty_rows
        zeros = (np.diff(lines.starts) == 0) & ~lines.empty & ~lines.not_data & counts_zeros
        kept[groups.basket_of_run[zeros]] = True
        by_row = row_reasons(lines, reasons, used_by_run, zeros)
    offsets = np.zeros(np.count_nonzero(kept) + 1, np.int64)
    np.cumsum(sizes[kept], out=offsets[1:])
    return _Tally(kept, offsets, values_used, by_row)


def _notes(
    lines: Lines,
    groups: Groups,
    products: Products,
    catalogue: Catalogue,
    sold: list[int],
    tally: _Tally,
) -> list[str]:
    notes = []
    if groups.reused_ids:
        notes.append(
            f"Ids that recur in another store, day or file make {wording.counted(groups.reused_ids, 'more basket')}."
        )
    if joined := [products.names[product] for product in sold if product in products.other_names]:
        notes.append(f"Other spellings or names were joined under {wording.listed(joined)}.")
    for file in lines.files:
        if file.missing:
            notes.append(f'"{file.name}" has no {wording.listed(file.missing)}.')
    for name, rows in catalogue.matched:
        missed = [products.names[product] for product in sold if rows[product] < 0]
        found = f'"{name}" lists {len(sold) - len(missed):,} of the {wording.counted(len(sold), "product")}'
        notes.append(f"{found}, but not {wording.listed(missed)}." if missed else f"{found}.")
    if len(tally.offsets) > 2 and tally.offsets[-1] <= len(tally.offsets) - 1:
        notes.append("No basket holds two products. Check which column identifies a basket.")
    return notes


def _nothing_left(account: Account) -> InputError:
    causes = "; ".join(f"{part.reason}: {part.rows:,}" for part in account.left_out)
    return InputError(
        f"No products are left after reading {wording.counted(account.rows_read, 'row')}"
        f"{f' ({causes})' if causes else ''}. Check the columns chosen, or skip a cleaning step."
    )
