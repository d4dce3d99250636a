"""Reading from start to end: the steps in their order, and the answers to their doubts."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from arm_dash.baskets import Baskets
from arm_dash.errors import InputError, QuestionError
from arm_dash.progress import report
from arm_dash.reading.account import Reading, describe, nothing_left, reading_of
from arm_dash.reading.checks import by_span
from arm_dash.reading.cleaning import clean_lines
from arm_dash.reading.columns import kind_of
from arm_dash.reading.doubts import Doubt, Outcome, answerable, settled
from arm_dash.reading.entries import Kept, build_entries, details_of, keep
from arm_dash.reading.grouping import group_lines
from arm_dash.reading.headings import hint_for
from arm_dash.reading.joins import join_tables
from arm_dash.reading.lines import Reason
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.roles import find_columns, find_roles
from arm_dash.reading.sales import find_sales
from arm_dash.reading.sales_tables import main_table, sales_lines
from arm_dash.reading.sources import read_sheets
from arm_dash.reading.tables import Table, table_of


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
    tables, headings = _tables(source, options), list[str]()
    try:
        headings = max(tables, key=lambda table: table.height).names
        with suppress(InputError):  # it is raised again below, with the answers that work
            headings = main_table(tables, options).names
        is_none = isinstance(product_tables, list | tuple | None) and not product_tables
        catalogues = [] if is_none else _tables(product_tables, ReadOptions())
        kept, notes = _settled(tables, catalogues, options)
        told, details = describe(kept, tables, notes), details_of(kept)
        sold = kept.runs, kept.item_of_line, kept.sold.money
        del tables[:], kept  # a large file's baskets fit only once the rest is let go
        pa.default_memory_pool().release_unused()
        return reading_of(Baskets(**build_entries(*sold), **details), options, told)
    except InputError as error:
        error.columns = tuple(headings)
        raise
    finally:
        kind_of.cache_clear()
        hint_for.cache_clear()


def _tables(source: Any, options: ReadOptions) -> list[Table]:
    return [table_of(sheet, options) for sheet in read_sheets(source, options)]


def _steps(tables: Sequence[Table], catalogues: Sequence[Table], options: ReadOptions) -> Kept:
    """No step changes the tables, so each answer to a question can be tried on them."""
    if options.item and len(tables) + len(catalogues) == 1:
        options = options.changed(item=find_columns(options.item, tables[0].names, "item")[0])
    lines = join_tables(*sales_lines(tables, options), catalogues)
    report("Finding the columns", 0)
    sales = find_sales(find_roles(lines))
    report("Grouping", 0)
    grouped = group_lines(sales)
    report("Cleaning", 0)
    if not (kept := keep(*clean_lines(grouped))).items:
        raise nothing_left(kept)
    return kept


def _settled(
    tables: Sequence[Table], catalogues: Sequence[Table], options: ReadOptions
) -> tuple[Kept, list[str]]:
    """The lines that are kept and the notes on them, unless there is something to ask."""

    def attempt(changed: ReadOptions) -> Outcome:
        kept = _steps(tables, catalogues, changed)
        used, money = kept.reasons == Reason.USED, kept.sold.money
        amounts = by_span(len(used), lambda span: np.nansum(money.amount(span), where=used[span]))
        revenue = round(float(sum(amounts)), 2) if money.price else None
        return Outcome(len(kept.firsts), len(kept.items), int(used.sum()), revenue)

    try:
        kept = _steps(tables, catalogues, options)
    except QuestionError as asked:
        raise answerable(asked, options, attempt) from None
    remarks = kept.sold.lines.remarks
    return kept, [settled(r, options, attempt) if isinstance(r, Doubt) else r for r in remarks]
