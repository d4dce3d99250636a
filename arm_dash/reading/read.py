"""Reading from start to end: sheets, tables, lines, roles, baskets, cleaning and the account."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from arm_dash.baskets import Baskets
from arm_dash.errors import InputError, QuestionError
from arm_dash.reading.account import build_account, show_rows
from arm_dash.reading.columns import kind_of
from arm_dash.reading.entries import basket_details, build_entries, private_columns, product_details
from arm_dash.reading.evidence import SPAN_LINES
from arm_dash.reading.headings import hint_for
from arm_dash.reading.lines import Reason
from arm_dash.reading.numbers import matches
from arm_dash.reading.options import NO_COLUMN, ReadOptions
from arm_dash.reading.questions import Outcome, answerable, settle_doubts
from arm_dash.reading.report import Reading, main_roles, one_line, role_labels, sentence
from arm_dash.reading.sales_tables import main_table
from arm_dash.reading.sources import read_sheets
from arm_dash.reading.steps import Cleaned, clean
from arm_dash.reading.tables import Table, table_of
from arm_dash.reading.vocabulary import CARRIER_BAG
from arm_dash.threads import spans
from arm_dash.wording import counted, quoted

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

    `source` is a path, a folder, a file object, a DataFrame or an Arrow stream, a list of those,
    or a list of baskets. `product_tables` are further sources that give products categories,
    prices or costs. `changes` are fields of `ReadOptions`.
    """
    options = (options or ReadOptions()).changed(**changes)
    tables = [table_of(sheet, options) for sheet in read_sheets(source, options)]
    headings: tuple[str, ...] = ()
    try:
        cleaned = _settled(tables, _product_tables(product_tables), options)
        headings = tuple(cleaned.main.names)
        told, details = _describe(cleaned, tables, options)
        sold = cleaned.runs, cleaned.item_of_line, cleaned.sales
        del tables[:], cleaned  # a large file's baskets fit only once the rest is let go
        pa.default_memory_pool().release_unused()
        baskets = Baskets(**build_entries(*sold), **details)
    except InputError as error:
        error.columns = headings or _headings(tables, options)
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
        one_line=one_line(baskets, told["account"]),
        carrier_bags=tuple(baskets.items[code] for code in bags),
        **told,
    )


def _headings(tables: Sequence[Table], options: ReadOptions) -> tuple[str, ...]:
    try:
        return tuple(main_table(tables, options).names)
    except InputError:
        return tuple(max(tables, key=lambda table: table.height).names) if tables else ()


def _product_tables(given: Any) -> list[Table]:
    if given is None or (isinstance(given, list | tuple) and not given):
        return []
    return [table_of(sheet, ReadOptions()) for sheet in read_sheets(given, ReadOptions())]


def _settled(tables: Sequence[Table], catalogues: Sequence[Table], options: ReadOptions) -> Cleaned:
    """The cleaned lines, unless there is something to ask."""

    def attempt(changed: ReadOptions) -> Outcome:
        cleaned = clean(tables, catalogues, changed)
        used, sales = cleaned.reasons == Reason.USED, cleaned.sales
        parts = [slice(*span) for span in spans(len(used), SPAN_LINES)] if sales.price else []
        amounts = [np.nansum(sales.amount(part), where=used[part]) for part in parts]
        revenue = round(float(sum(amounts)), 2) if amounts else None
        return Outcome(cleaned.runs.basket_total, len(cleaned.items), int(used.sum()), revenue)

    try:
        cleaned = clean(tables, catalogues, options)
    except QuestionError as asked:
        raise answerable(asked, options, attempt) from None
    cleaned.remarks.notes += settle_doubts(cleaned.remarks.doubts, options, attempt)
    return cleaned


def _describe(
    cleaned: Cleaned, tables: Sequence[Table], options: ReadOptions
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Fields of `Reading`, and those of `Baskets` other than its entries."""
    lines, decided, products = cleaned.lines, cleaned.decided, cleaned.products
    private = private_columns(lines, decided, cleaned.grouping)
    account = build_account(lines, cleaned.reasons, decided, private)
    preview = show_rows(lines, np.arange(min(account.rows_read, _PREVIEW_ROWS)), decided, private)
    details = basket_details(lines, decided, cleaned.grouping, cleaned.firsts, cleaned.moments)
    details |= product_details(lines, products, cleaned.items, decided, options)
    used, main = [*lines.tables, *cleaned.related], cleaned.main
    platform = cleaned.platform.name if cleaned.platform else None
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
    roles = role_labels(decided, columns)
    spare = [n for n, c in lines.columns.items() if n not in {*roles, *cleaned.keys, lines.item}]
    told = {
        "decided": decided,
        "files": tuple(dict.fromkeys(t.sheet.file for t in used if t.sheet.title and t in tables))
        + tuple(t.sheet.file for t in used if not t.sheet.title and t in tables),
        "platform": platform,
        "columns": columns,
        "roles": roles,
        "main_roles": main_roles(decided, bool(cleaned.sales.price)),
        "unused_columns": tuple(spare),
        "preview": preview,
        "account": account,
        "sentence": sentence(lines.tables, decided, platform),
        "notes": tuple(dict.fromkeys(notes)),
        "joins": tuple(cleaned.remarks.joins),
        "sheets": main.sheet.siblings,
        "unused_sheets": tuple(unused_sheets),
        "joined_names": joined,
    }
    return told, details


def _with_format(cleaned: Cleaned, main: Table, tables: Sequence[Table]) -> ReadOptions:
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
        decimal=decided.decimal or cleaned.sales.decimal,
    )
