"""Reading from start to end: sheets, tables, lines, roles, baskets, cleaning and the account."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from arm_dash.arrays import Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError, QuestionError
from arm_dash.progress import report
from arm_dash.reading import cleaning, wording
from arm_dash.reading.account import build_account, show_rows
from arm_dash.reading.cast import find_columns
from arm_dash.reading.columns import Lookup
from arm_dash.reading.details import basket_details, private_columns, product_details
from arm_dash.reading.entries import Sold, build_entries, number_baskets
from arm_dash.reading.evidence import SPAN_LINES, first_known
from arm_dash.reading.grouping import Grouping, group_lines, id_columns
from arm_dash.reading.headings import hint_for
from arm_dash.reading.joins import join_tables
from arm_dash.reading.kinds import kind_of
from arm_dash.reading.lines import Lines, Reason
from arm_dash.reading.moments import Moments, find_moments
from arm_dash.reading.numbers import matches
from arm_dash.reading.options import NO_COLUMN, ReadOptions
from arm_dash.reading.platforms import find_platform
from arm_dash.reading.products import Products, find_products
from arm_dash.reading.questions import Outcome, answerable, settle_doubts
from arm_dash.reading.remarks import Remarks, counted, quoted
from arm_dash.reading.report import Reading
from arm_dash.reading.returns import settle_negative_lines
from arm_dash.reading.roles import find_roles, stand_ins
from arm_dash.reading.sales import find_sales, with_order_discounts
from arm_dash.reading.sales_tables import main_table, sales_lines
from arm_dash.reading.sources import read_sheets
from arm_dash.reading.tables import Table, table_of
from arm_dash.reading.vocabulary import CARRIER_BAG
from arm_dash.threads import spans

__all__ = ["read_baskets", "read_export"]

_PREVIEW_ROWS = 20


@dataclass(frozen=True, eq=False)
class _Cleaned:
    """The lines, with every decision taken."""

    lines: Lines
    decided: ReadOptions
    platform: str | None
    related: Sequence[Table]
    keys: set[str]  # the columns on which those were joined
    moments: Moments | None
    products: Products
    grouping: Grouping
    reasons: Ints
    firsts: Ints  # the first line of each basket that is kept
    items: list[int]  # the products sold, in the order of their names
    sold: Sold
    remarks: Remarks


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

    `source` is a path, a folder, a file object, a DataFrame or an Arrow stream, a list of those,
    or a list of baskets. `product_tables` are further sources that give products categories,
    prices or costs. `changes` are fields of `ReadOptions`.
    """
    options = (options or ReadOptions()).changed(**changes)
    tables = [table_of(sheet, options) for sheet in read_sheets(source, options)]
    headings = tuple(max(tables, key=lambda table: table.height).names)
    try:
        with suppress(InputError):  # it is raised again below, with choices that work
            headings = tuple(main_table(tables, options).names)
        cleaned = _settled(tables, _product_tables(product_tables), options)
        told, details, sold = _describe(cleaned, tables, options)
        del tables, cleaned  # a large file's baskets fit in memory only once the rest is let go
        pa.default_memory_pool().release_unused()
        baskets = Baskets(**build_entries(sold), **details)
    except InputError as error:
        error.columns = headings
        raise
    finally:
        kind_of.cache_clear()
        hint_for.cache_clear()
    if 1 < len(baskets) == len(baskets.codes) and baskets.sizes.all():
        told["notes"] += ("No basket holds two products. Check which column identifies a basket.",)
    bags = np.flatnonzero(matches(baskets.item_array, CARRIER_BAG))
    return Reading(
        baskets=baskets,
        options=options,
        one_line=wording.one_line(baskets, told["account"]),
        carrier_bags=tuple(baskets.items[code] for code in bags),
        **told,
    )


def _product_tables(given: Any) -> list[Table]:
    if given is None or (isinstance(given, list | tuple) and not given):
        return []
    return [table_of(sheet, ReadOptions()) for sheet in read_sheets(given, ReadOptions())]


def _settled(
    tables: Sequence[Table], catalogues: Sequence[Table], options: ReadOptions
) -> _Cleaned:
    """The cleaned lines, unless there is something to ask."""

    def attempt(changed: ReadOptions) -> Outcome:
        sold = (cleaned := _clean(tables, catalogues, changed)).sold
        amounts = (
            np.nansum(sold.sales.amount(slice(*span)), where=sold.used[slice(*span)])
            for span in spans(len(sold.used), SPAN_LINES)
        )
        revenue = round(float(sum(amounts)), 2) if sold.sales.price else None
        return Outcome(sold.basket_total, len(cleaned.items), int(sold.used.sum()), revenue)

    try:
        cleaned = _clean(tables, catalogues, options)
    except QuestionError as asked:
        raise answerable(asked, options, attempt) from None
    cleaned.remarks.notes += settle_doubts(cleaned.remarks.doubts, options, attempt)
    return cleaned


def _clean(tables: Sequence[Table], catalogues: Sequence[Table], options: ReadOptions) -> _Cleaned:
    remarks, main = Remarks(), main_table(tables, options)
    if options.item and len(tables) + len(catalogues) == 1:
        options = options.changed(item=find_columns(options.item, main.names, "item")[0])
    lines, others = sales_lines(tables, main, options, remarks)
    lines, related, keys = join_tables(lines, others, catalogues, remarks)
    platform = find_platform(main.names) if lines.item is None else None
    report("Finding the columns", 0)
    lines, decided = find_roles(lines, options, platform, remarks)
    decided = decided.changed(separator=main.sheet.separator)
    moments = find_moments(lines, decided, platform, remarks)
    ids = [lines.columns[name] for name in id_columns(decided)]
    when = moments.at if moments else ids[0].ranks if ids else None
    products = find_products(lines, decided, when, remarks)
    is_data = np.array([bool(name) and name != decided.item for name in products.names])
    sales = find_sales(lines, products.of_line, decided, platform, is_data, remarks)
    report("Grouping", 0)
    grouping = group_lines(lines, decided, moments, sales, remarks)
    report("Cleaning", 0)
    reasons = cleaning.first_reasons(lines, decided, platform, grouping, products, sales, remarks)
    if decided.cleans("overlaps"):
        reasons = cleaning.overlaps(reasons, lines, grouping, sales)
    sales = with_order_discounts(sales, lines, decided, platform, reasons == Reason.USED)
    customers = None
    if decided.customer and sales.may_be_negative:
        known = stand_ins(lines.columns[decided.customer]).codes
        customers = first_known(grouping.baskets, known, grouping.total)
    reasons, is_charge = settle_negative_lines(
        reasons, decided, grouping, sales, products, customers, moments
    )
    products = replace(products, is_charge=is_charge)
    if decided.cleans("stock-notes"):
        reasons = cleaning.stock_notes(reasons, grouping, sales)
    used = reasons == Reason.USED
    counts = used if lines.item is None else used | (reasons == Reason.NOTHING_BOUGHT)
    places, firsts = number_baskets(grouping.baskets, grouping.total, counts)
    is_sold = np.zeros(len(sales.product.values), bool)
    is_sold[sales.product.codes[used]] = True
    items = sorted(set(sales.product.values[is_sold].tolist()), key=products.names.__getitem__)
    if not items:
        raise wording.nothing_left(build_account(lines, reasons, decided, ()))
    item_of = np.zeros(len(products.names), np.int32)
    item_of[items] = np.arange(len(items))
    item = Lookup(sales.product.codes, item_of[sales.product.values])
    sold = Sold(used, Lookup(grouping.baskets, places), item, len(firsts), sales)
    name = platform.name if platform else None
    return _Cleaned(
        lines, decided, name, related, keys, moments, products, grouping, reasons, firsts, items,
        sold, remarks,
    )  # fmt: skip


def _describe(
    cleaned: _Cleaned, tables: Sequence[Table], options: ReadOptions
) -> tuple[dict[str, Any], dict[str, Any], Sold]:
    """Fields of `Reading`, fields of `Baskets`, and what their entries are made from."""
    lines, decided, products = cleaned.lines, cleaned.decided, cleaned.products
    private = private_columns(lines, decided, cleaned.grouping)
    account = build_account(lines, cleaned.reasons, decided, private)
    preview = show_rows(lines, np.arange(min(account.rows_read, _PREVIEW_ROWS)), decided, private)
    details = basket_details(lines, decided, cleaned.grouping, cleaned.firsts, cleaned.moments)
    details |= product_details(lines, products, cleaned.items, decided, options)
    used, main = [*lines.tables, *cleaned.related], main_table(tables, options)
    joined = {
        products.names[p]: tuple(o) for p in cleaned.items if (o := products.other_names.get(p))
    }
    unused_sheets = [t.sheet.title for t in tables if t.sheet.title and t not in used]
    notes = [*cleaned.remarks.notes, *cleaned.remarks.joins]
    if reused := cleaned.grouping.reused:
        notes.append(
            f"Ids that recur in another store, day or file make {counted(reused, 'more basket')}."
        )
    notes += [f"Other spellings or names were joined under {quoted(list(joined))}."] * bool(joined)
    guessed = {t.sheet.encoding for t in used if not (t.sheet.encoding or "utf").startswith("utf")}
    notes += [
        f"The text was read as {one}. If names look wrong, choose the encoding."
        for one in sorted(map(str, guessed))
        if not options.encoding
    ]
    notes += [f"Sheets not used: {quoted(unused_sheets, 10)}."] * bool(unused_sheets)
    decided = _with_format(cleaned, main, [t for t in used if t in tables])
    columns = tuple(dict.fromkeys([*main.names, *(n for n in lines.columns if n != lines.item)]))
    roles = wording.role_labels(decided, columns)
    spare = [n for n, c in lines.columns.items() if n not in {*roles, *cleaned.keys, lines.item}]
    told = {
        "decided": decided,
        "files": tuple(dict.fromkeys(t.sheet.file for t in used if t.sheet.title and t in tables))
        + tuple(t.sheet.file for t in used if not t.sheet.title and t in tables),
        "platform": cleaned.platform,
        "columns": columns,
        "roles": roles,
        "main_roles": wording.main_roles(decided, bool(cleaned.sold.sales.price)),
        "unused_columns": tuple(spare),
        "preview": preview,
        "account": account,
        "sentence": wording.sentence(lines.tables, decided, cleaned.platform),
        "notes": tuple(dict.fromkeys(notes)),
        "joins": tuple(cleaned.remarks.joins),
        "sheets": main.sheet.siblings,
        "unused_sheets": tuple(unused_sheets),
        "joined_names": joined,
    }
    return told, details, cleaned.sold


def _with_format(cleaned: _Cleaned, main: Table, tables: Sequence[Table]) -> ReadOptions:
    """The decisions on the format, where they hold for all the tables."""

    def shared(values: Sequence[Any]) -> Any:
        return values[0] if len(set(values)) == 1 else None

    lines, decided = cleaned.lines, cleaned.decided
    has_top = all(table.sheet.names is None and not table.sheet.layout for table in tables)
    return decided.changed(
        layout=lines.layout,
        item=decided.item if lines.layout in ("lines", "cell") else NO_COLUMN,
        item_separator=lines.item_separator if len(tables) == 1 else decided.item_separator,
        sheet=main.sheet.title if len(lines.tables) == 1 else None,
        encoding=shared([t.sheet.separator and (t.sheet.encoding or "utf-8") for t in tables]),
        separator=shared([table.sheet.separator for table in tables]),
        skip_rows=shared([table.top.titles for table in tables]) if has_top else None,
        header=shared([table.top.header is not None for table in tables]) if has_top else None,
        date_order=cleaned.moments.order if cleaned.moments else decided.date_order,
        decimal=decided.decimal or cleaned.sold.sales.decimal,
    )
