"""The one table of lines that every layout becomes. No later step knows the layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.arrays import Bools, Ints
from arm_dash.errors import InputError, QuestionError
from arm_dash.reading.columns import Coded, Column, merge
from arm_dash.reading.evidence import MOST
from arm_dash.reading.header import column_names
from arm_dash.reading.headings import Hint
from arm_dash.reading.layouts import check_lists, is_labelled, product_places
from arm_dash.reading.list_cells import find_list_cell, split_column
from arm_dash.reading.numbers import LETTER, as_mask, decimal_evidence, matches, parse_numbers
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.questions import Remarks
from arm_dash.reading.tables import Table
from arm_dash.reading.vocabulary import ABSENT, PRESENT, ROW_LABEL, TOTALS
from arm_dash.wording import quoted

__all__ = ["Lines", "Reason", "lines_of", "stacked"]


class Reason(IntEnum):
    """Why a line is left out."""

    USED = 0
    EMPTY = 1
    NOT_DATA = 2
    NO_PRODUCT = 3
    NO_ID = 4
    CANCELLED = 5
    OVERLAP = 6
    NO_QUANTITY = 7
    RETURNED = 8
    CREDIT = 9
    UNDONE = 10
    STOCK_NOTE = 11
    NOTHING_BOUGHT = 12  # a one-hot row of zeros, which still counts as a basket


@dataclass(frozen=True, eq=False)
class Lines:
    """Where a row is a basket, each row gives one line or more, and `rows` leads back to it."""

    columns: Mapping[str, Column]
    tables: Sequence[Table]
    starts: Ints  # each table's first line, and the end
    layout: str = "lines"
    item: str | None = None  # the column of products that the layout made
    item_separator: str | None = None
    rows: Ints | None = None
    reasons: Ints | None = None  # those that the layout gives

    def __len__(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def files(self) -> Ints:
        """For each line, its table's number from 1."""
        return np.repeat(np.arange(1, len(self.starts), dtype=np.int16), np.diff(self.starts))


def lines_of(table: Table, layout: str, options: ReadOptions, remarks: Remarks) -> Lines:
    columns = {column.name: column for column in table.columns}
    if layout == "lines":
        _check_width(table)
        return Lines(columns, [table], np.array([0, table.height]))
    reasons, separator = np.full(table.height, Reason.EMPTY, np.int8), None
    if layout == "cell":
        if not (found := find_list_cell(table, options.changed(layout="cell"))):
            message = "No column lists products. Choose the product column."
            raise QuestionError(message, "item", table.names)
        item, separator = found
        listing = columns.pop(item)
        rows, products = split_column(listing, options.changed(item_separator=separator), remarks)
        reasons[as_mask(pc.equal(listing.values, item))[listing.codes]] = Reason.NOT_DATA
    else:
        given = {name.casefold() for name in options.columns()}
        places = [
            p for p in product_places(table, layout) if table.names[p].casefold() not in given
        ]
        if layout == "lists" and not (options.layout or table.sheet.layout):
            check_lists(table, places)
        rows, products = _LAYOUTS[layout](table, places, reasons, options)
        for place in places:
            del columns[table.names[place]]
        if layout == "one-hot" and (
            others := [n for n, c in list(columns.items())[1:] if not c.role]
        ):
            remarks.note(f"Not counted as products: {quoted(others, 10)}.")
        item = column_names([*columns, "Products"], 0)[-1]
    sizes = np.bincount(rows, minlength=table.height)
    is_junk = (reasons == Reason.NOT_DATA) & options.cleans("totals")
    reasons[(sizes > 0) & ~is_junk] = Reason.USED
    codes = np.zeros(np.maximum(sizes, 1).sum(), products.codes.dtype)
    codes[np.repeat(sizes > 0, np.maximum(sizes, 1))] = products.codes
    rows = np.repeat(np.arange(table.height, dtype=np.int32), np.maximum(sizes, 1))
    columns = {name: column.take(rows) for name, column in columns.items()}
    columns[item] = Column(item, lambda: Coded(codes, products.values), Hint("item", -9))
    starts = np.array([0, len(rows)])
    return Lines(columns, [table], starts, layout, item, separator, rows, reasons[rows])


def stacked(parts: Sequence[Lines], names: Sequence[Mapping[str, str]]) -> Lines:
    """One below another. `names` gives each part's own name for the columns that it has."""
    if len(parts) == 1:
        return parts[0]
    columns = {}
    for name in dict.fromkeys(name for own in names for name in own):
        found = [
            part.columns[own[name]] if name in own else len(part)
            for part, own in zip(parts, names, strict=True)
        ]
        known = [column for column in found if isinstance(column, Column)]
        like = next((column for column in known if column.name == name), known[0])
        columns[name] = Column.stacked(like, found)
    tables = [part.tables[0] for part in parts]
    whole = replace(parts[0], columns=columns, tables=tables)
    whole = replace(whole, starts=np.cumsum([0, *map(len, parts)]))
    if whole.rows is None:
        return whole
    firsts = np.cumsum([0, *(table.height for table in tables)], dtype=np.int32)
    rows = np.concatenate([part.rows + first for part, first in zip(parts, firsts, strict=False)])
    reasons = np.concatenate([np.asarray(part.reasons) for part in parts])
    item = next(name for name, own in names[0].items() if own == parts[0].item)
    return replace(whole, rows=rows, reasons=reasons, item=item)


def _is_filled(cells: Coded) -> Bools:
    return np.arange(len(cells.values)) > 0


def _lists(
    table: Table, places: list[int], reasons: Ints, options: ReadOptions
) -> tuple[Ints, Coded]:
    rows, _places, products = table.cells(places, _is_filled)
    texts = products.values

    def count(wanted: Bools) -> Ints:
        return np.bincount(rows[wanted[products.codes]], minlength=table.height)

    if table.sheet.counts_empty_rows:
        reasons[:] = Reason.NOTHING_BOUGHT
    if table.sheet.layout:
        return rows, products
    if (are_totals := matches(texts, f"^({TOTALS}):?$")).any():
        is_total = (count(are_totals) == 1) & (count(matches(texts, LETTER)) == 1)
        reasons[is_total & (count(matches(texts, r"\d")) > 0)] = Reason.NOT_DATA
    if header := table.top.header:
        named = count(as_mask(pc.is_in(texts, pa.array(header, texts.type))))
        reasons[named >= max(sum(place < len(header) for place in places), 1)] = Reason.NOT_DATA
    if is_labelled(table):
        products = merge([Coded(products.codes, pc.replace_substring_regex(texts, ROW_LABEL, ""))])
    return rows, products


def _one_hot(
    table: Table, places: list[int], reasons: Ints, options: ReadOptions
) -> tuple[Ints, Coded]:
    rows, at, marks = table.cells(places, lambda cells: ~_is_in(cells.values, ABSENT))
    decimal = options.decimal if options.decimal in ("point", "comma") else None
    numbers = parse_numbers(marks.values, decimal or decimal_evidence(marks.values) or "point")
    names = pa.array(table.names)
    # A word may be the product's own name. A whole row of words is a header again.
    words = np.flatnonzero((~_is_in(marks.values, PRESENT) & np.isnan(numbers))[marks.codes])
    written = marks.values.take(marks.codes[words]).cast(pa.string())
    is_header = np.bincount(rows[words], minlength=table.height) >= max(len(places), 1)
    is_name = as_mask(pc.equal(written, names.take(at[words])))
    if len(unclear := words[~is_name & ~is_header[rows[words]]]):
        raise InputError(
            f'The column "{names[at[unclear[0]]]}" of this one-hot table holds a cell that is '
            "neither a number nor yes or no. Correct it, or choose another layout."
        )
    # A row of zeros is a basket, and so is a bare id or date where absence is left blank.
    is_dense = sum(len(table.samples[p]) for p in places) > MOST * len(table.sample) * len(places)
    ids = [place for place in table.used[:1] if place not in places]
    filler = frozenset(
        {"", "-"} if "-" not in table.sample[-1] else {""}
    )  # a rule under the header
    filled = table.cells(
        places if is_dense else [*ids, *places], lambda c: ~_is_in(c.values, filler)
    )
    reasons[slice(None) if table.sheet.names and not ids else filled[0]] = Reason.NOTHING_BOUGHT
    reasons[is_header] = Reason.NOT_DATA
    present = ~(numbers <= 0)[marks.codes]
    return rows[present], merge([Coded(at[present], names)]).take(slice(None))


def _attributes(
    table: Table, places: list[int], reasons: Ints, options: ReadOptions
) -> tuple[Ints, Coded]:
    rows, at, cells = table.cells(places, _is_filled)
    pairs, codes = np.unique(at * len(cells.values) + cells.codes, return_inverse=True)
    names, values = np.divmod(pairs, len(cells.values))
    parts = pa.array(table.names).take(names), cells.values.take(values).cast(pa.string())
    return rows, merge([Coded(codes, pc.binary_join_element_wise(*parts, "="))])


def _is_in(texts: pa.Array, words: frozenset[str]) -> Bools:
    return np.array([text.casefold() in words for text in texts.to_pylist()], bool)


def _check_width(table: Table) -> None:
    """A cell beyond the header means that a separator inside a name or number shifted the rest."""
    for column in table.columns[table.header_cells :] if table.header_cells else ():
        if column.distinct and table.sheet.separator:
            row = int(np.argmax(column.codes > 0)) + table.top.rows + 1
            raise InputError(
                f'In "{table.name}", row {row:,} has more cells than the header. Put cells that '
                f'hold "{table.sheet.separator}" in quotation marks, or export the file again.'
            )


_LAYOUTS = {"lists": _lists, "one-hot": _one_hot, "attributes": _attributes}
