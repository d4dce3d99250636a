"""The one table of lines that every layout becomes, and the roles of its columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.arrays import Bools, Ints
from arm_dash.errors import InputError, QuestionError
from arm_dash.reading.checks import ENOUGH, MOST, Codes, Groups
from arm_dash.reading.columns import Coded, Column, merge
from arm_dash.reading.doubts import Doubt
from arm_dash.reading.header import column_names
from arm_dash.reading.headings import Hint
from arm_dash.reading.layouts import check_lists, is_labelled, product_places
from arm_dash.reading.list_cells import find_list_cell, split_column
from arm_dash.reading.numbers import LETTER, is_among, matches, parse_numbers
from arm_dash.reading.options import ROLES, ReadOptions
from arm_dash.reading.platforms import Platform, find_platform
from arm_dash.reading.tables import Table
from arm_dash.reading.vocabulary import ABSENT, PRESENT, ROW_LABEL, TOTALS
from arm_dash.wording import counted, quoted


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


@dataclass(eq=False)
class Lines:
    """Where a row is a basket, each row gives one line or more, and `rows` leads back to it."""

    columns: dict[str, Column]
    main: Table
    tables: Sequence[Table]
    starts: Ints  # each table's first line, and the end
    given: ReadOptions  # by the user
    decided: ReadOptions  # so far: a role that is None is still open
    remarks: list[str | Doubt] = field(default_factory=list)
    rows: Ints | None = None
    reasons: Ints | None = None  # those that the layout gives
    related: Sequence[Table] = ()
    joins: Sequence[tuple[str, str]] = ()  # the key and a sentence for each

    @property
    def total(self) -> int:
        return int(self.starts[-1])

    @property
    def is_itemised(self) -> bool:
        """Whether the file itself has a row for each line."""
        return self.rows is None

    @cached_property
    def files(self) -> Ints:
        """For each line, its table's number from 1."""
        return np.repeat(np.arange(1, len(self.starts), dtype=np.int16), np.diff(self.starts))

    @cached_property
    def platform(self) -> Platform | None:
        return find_platform(self.main.names) if self.is_itemised else None

    @property
    def item(self) -> Column:
        return self.all("item")[0]

    @property
    def ids(self) -> list[Column]:
        """The basket's columns other than its time and place."""
        return [c for c in self.all("basket") if c not in self.all("date", "time", "store")]

    def all(self, *roles: str) -> list[Column]:
        """The columns that have one of these roles, or else any role."""
        return [self.columns[name] for name in self.decided.columns(*roles)]

    def one(self, role: str) -> Column | None:
        return next(iter(self.all(role)), None)

    def groups(self, keys: Codes) -> Groups:
        """Some whole baskets. Those of a column were drawn already."""
        drawn = (column.groups for column in self.all("basket") if column.codes is keys)
        return next(drawn, None) or Groups.whole(keys, int(keys.max()) + 1)

    def is_open(self, role: str) -> bool:
        return getattr(self.decided, role) is None

    def named(self, *roles: str) -> list[Column]:
        """The free, filled columns whose headings suggest a role: best first, never by position."""
        taken = self.all()
        found = [c for c in self.columns.values() if c.role in roles and c not in taken]
        return sorted((c for c in found if c.distinct), key=lambda c: (c.hint.rank, c.name))

    def unnamed(self) -> list[Column]:
        """The sales' own free columns whose headings suggest nothing."""
        taken = self.all()
        found = [c for c in self.columns.values() if not (c.role or c.table or c in taken)]
        return [column for column in found if column.kind not in (None, "email")]

    def assign(self, role: str, found: Iterable[Column | None]) -> None:
        """Give a role to the first column found, or to all if it takes several."""
        names = [column.name for column in found if column]
        self.decide(**{role: names if ROLES[role].kind == "columns" else "".join(names[:1])})

    def settle(self, role: str, found: Iterable[Column | None]) -> None:
        """Assign a role that is open, if a column was found for it."""
        if self.is_open(role) and (chosen := [column for column in found if column]):
            self.assign(role, chosen)

    def decide(self, **changes: object) -> None:
        self.decided = self.decided.changed(**changes)

    def note(self, remark: str | Doubt) -> None:
        self.remarks.append(remark)


def lines_of(table: Table, layout: str, options: ReadOptions) -> Lines:
    columns, starts = {column.name: column for column in table.columns}, np.array([0, table.height])
    lines = Lines(columns, table, [table], starts, options, options.changed(layout=layout))
    if layout == "lines":
        _check_width(table)
        return lines
    reasons = np.full(table.height, Reason.EMPTY, np.int8)
    rows, products = _listed(lines, reasons) if layout == "cell" else _spread(lines, reasons)
    sizes = np.bincount(rows, minlength=table.height)
    is_junk = (reasons == Reason.NOT_DATA) & options.cleans("totals")
    reasons[(sizes > 0) & ~is_junk] = Reason.USED
    codes = np.zeros(np.maximum(sizes, 1).sum(), products.codes.dtype)
    codes[np.repeat(sizes > 0, np.maximum(sizes, 1))] = products.codes
    rows = np.repeat(np.arange(table.height, dtype=np.int32), np.maximum(sizes, 1))
    item = Column(lines.decided.item or "", Coded(codes, products.values), Hint("item", -9))
    columns = {name: column.take(rows) for name, column in columns.items()} | {item.name: item}
    starts = np.array([0, len(rows)])
    return replace(lines, columns=columns, starts=starts, rows=rows, reasons=reasons[rows])


def _listed(lines: Lines, reasons: Ints) -> tuple[Ints, Coded]:
    """The row of each product that one column lists, and the products. That column is used up."""
    if not (found := find_list_cell(lines.main, lines.decided)):
        message = "No column lists products. Choose the product column."
        raise QuestionError(message, "item", lines.main.names)
    lines.decide(item=found[0], item_separator=found[1])
    listing = lines.columns.pop(found[0])
    reasons[is_among(listing.values, [listing.name])[listing.codes]] = Reason.NOT_DATA
    rows, products, broken = split_column(listing, lines.decided)
    parts = [part.strip() for part in listing.name.split(found[1])]
    if len(parts) > 1 and is_among(products.values, parts).sum() == len(parts):
        cause = f'The heading "{listing.name}" reads like a basket, and was not counted as one.'
        lines.note(f"{cause} If it is one, say that the file has no header.")
    if broken:
        cause = 'Some lists are cut off with "…", so products are missing from them.'
        lines.note(f"{cause} Left out: {counted(broken, 'broken name')}.")
    return rows, products


def _spread(lines: Lines, reasons: Ints) -> tuple[Ints, Coded]:
    """The same for products that are spread over several columns."""
    table, options, layout = lines.main, lines.given, lines.decided.layout or ""
    given = {name.casefold() for name in options.columns()}
    places = [at for at in product_places(table, layout) if table.names[at].casefold() not in given]
    for place in places:
        del lines.columns[table.names[place]]
    lines.decide(item=column_names([*lines.columns, "Products"], 0)[-1])
    others = [c.name for c in table.columns[1:] if c.name in lines.columns and not c.role]
    if others := [name for name in others if name.casefold() not in given]:
        lines.note(f"Not counted as products: {quoted(others, 10)}.")
    if layout == "lists" and not (options.layout or table.sheet.layout):
        check_lists(table, places)
        [(last, rows)] = Counter(row[-1] for row in table.sample).most_common(1)
        is_product = any(last in table.samples[place] for place in places)
        if is_product and rows > max(MOST * len(table.sample), ENOUGH):
            lines.note(f'"{last}" ends nearly every row, and was counted as a product.')
    if layout == "one-hot":
        return _one_hot(table, places, reasons, options.decimal)
    return _lists(table, places, reasons) if layout == "lists" else _attributes(table, places)


def _is_filled(cells: Coded) -> Bools:
    return np.arange(len(cells.values)) > 0


def _lists(table: Table, places: list[int], reasons: Ints) -> tuple[Ints, Coded]:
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
        named = count(is_among(texts, header))
        reasons[named >= max(sum(place < len(header) for place in places), 1)] = Reason.NOT_DATA
    if is_labelled(table):
        products = merge([Coded(products.codes, pc.replace_substring_regex(texts, ROW_LABEL, ""))])
    return rows, products


def _one_hot(
    table: Table, places: list[int], reasons: Ints, decimal: str | None
) -> tuple[Ints, Coded]:
    rows, at, marks = table.cells(places, lambda c: ~is_among(pc.utf8_lower(c.values), ABSENT))
    numbers = parse_numbers(marks.values, decimal if decimal in ("point", "comma") else None)
    names = pa.array(table.names)
    # A word may be the product's own name. A whole row of words is a header again.
    is_word = np.isnan(numbers) & ~is_among(pc.utf8_lower(marks.values), PRESENT)
    words = np.flatnonzero(is_word[marks.codes])
    written = marks.values.take(marks.codes[words]).cast(pa.string())
    is_header = np.bincount(rows[words], minlength=table.height) >= max(len(places), 1)
    is_name = np.asarray(pc.equal(written, names.take(at[words])))
    if len(unclear := words[~is_name & ~is_header[rows[words]]]):
        raise InputError(
            f'The column "{names[at[unclear[0]]]}" of this one-hot table holds a cell that is '
            "neither a number nor yes or no. Correct it, or choose another layout."
        )
    # A row of zeros is a basket, and so is a bare id or date where absence is left blank.
    is_dense = sum(len(table.samples[p]) for p in places) > MOST * len(table.sample) * len(places)
    ids = [place for place in table.used[:1] if place not in places]
    filler = [""] if "-" in table.sample[-1] else ["", "-"]  # a rule under the header
    shown = places if is_dense else [*ids, *places]
    filled = table.cells(shown, lambda cells: ~is_among(cells.values, filler))
    reasons[slice(None) if table.sheet.names and not ids else filled[0]] = Reason.NOTHING_BOUGHT
    reasons[is_header] = Reason.NOT_DATA
    present = ~(numbers <= 0)[marks.codes]
    return rows[present], merge([Coded(at[present], names)]).take(slice(None))


def _attributes(table: Table, places: list[int]) -> tuple[Ints, Coded]:
    rows, at, cells = table.cells(places, _is_filled)
    pairs, codes = np.unique(at * len(cells.values) + cells.codes, return_inverse=True)
    names, values = np.divmod(pairs, len(cells.values))
    parts = pa.array(table.names).take(names), cells.values.take(values).cast(pa.string())
    return rows, merge([Coded(codes, pc.binary_join_element_wise(*parts, "="))])


def _check_width(table: Table) -> None:
    """A cell beyond the header means that a separator inside a name or number shifted the rest."""
    for column in table.columns[table.header_cells :] if table.header_cells else ():
        if column.distinct and table.sheet.separator:
            row = int(np.argmax(column.codes > 0)) + table.top.rows + 1
            raise InputError(
                f'In "{table.name}", row {row:,} has more cells than the header. Put cells that '
                f'hold "{table.sheet.separator}" in quotation marks, or export the file again.'
            )
