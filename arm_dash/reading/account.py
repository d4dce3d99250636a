"""What a reading gives back: the baskets, an account of every row, and the decisions in words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.arrays import Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.reading.checks import changes
from arm_dash.reading.entries import Kept
from arm_dash.reading.lines import Lines, Reason
from arm_dash.reading.numbers import matches
from arm_dash.reading.options import LAYOUTS, NO_COLUMN, ROLES, ReadOptions
from arm_dash.reading.tables import Table
from arm_dash.reading.vocabulary import CARRIER_BAG
from arm_dash.wording import counted, quoted

_EXAMPLES, _PREVIEW_ROWS, _NAMES_SHOWN = 5, 20, 50
_MASK = "•••"
_SINGULAR = {"categories": "Category", "segments": "Segment"}

# The words for each reason, and the cleaning step that gives it.
_EXPLANATIONS = {
    Reason.EMPTY: ("empty", None),
    Reason.NOT_DATA: ("total or repeated header", "totals"),
    Reason.NO_PRODUCT: ("no product", None),
    Reason.NO_ID: ("no basket id", None),
    Reason.CANCELLED: ("cancelled, voided or refunded", "cancelled"),
    Reason.OVERLAP: ("also in another file", "overlaps"),
    Reason.NO_QUANTITY: ("quantity of zero", "quantities"),
    Reason.RETURNED: ("returned on the same receipt", "returns"),
    Reason.CREDIT: ("return or credit", "quantities"),
    Reason.UNDONE: ("undone by a later credit", "credits"),
    Reason.STOCK_NOTE: ("stock note, with no positive amount", "stock-notes"),
}


@dataclass(frozen=True, eq=False)
class LeftOut:
    """The rows left out for one reason."""

    reason: str
    rows: int
    examples: pd.DataFrame  # a few of them: "Row" and the columns that have a role, as text
    step: str | None  # the cleaning step that switches this off, if one does


@dataclass(frozen=True, eq=False)
class Account:
    """Rows read = rows used + rows left out. Empty lines and the header are not rows."""

    rows_read: int
    rows_used: int
    left_out: tuple[LeftOut, ...]  # only reasons that occurred

    def to_frame(self) -> pd.DataFrame:
        """The account as a table of "Rows" and "Count"."""
        counts = [("Read", self.rows_read), ("Used", self.rows_used)]
        counts += [(f"Left out: {part.reason}", part.rows) for part in self.left_out]
        return pd.DataFrame(counts, columns=["Rows", "Count"])


@dataclass(frozen=True, eq=False)
class Reading:
    """Baskets, and how they were read. All texts are plain and may hold the user's own words."""

    baskets: Baskets
    options: ReadOptions  # as given: save these to read the next export the same way
    decided: ReadOptions  # with every decision that applied filled in
    files: tuple[str, ...]  # names without folders
    platform: str | None
    columns: tuple[str, ...]  # every column's name, with or without a role
    roles: Mapping[str, str]  # column -> the label of its role, for columns that have one
    main_roles: str  # one line on the basket, the product and the revenue
    unused_columns: tuple[str, ...]
    preview: pd.DataFrame  # the first rows of those columns, as text; customers are masked
    account: Account
    sentence: str  # how the file was read
    one_line: str  # for the front page
    notes: tuple[str, ...]  # all that was assumed, joined or not used: every interface shows them
    joins: tuple[str, ...]  # those of the notes that are on related tables
    sheets: tuple[str, ...]  # every sheet of the workbook
    unused_sheets: tuple[str, ...]
    carrier_bags: tuple[str, ...]  # products worth offering for exclusion
    joined_names: Mapping[str, tuple[str, ...]]  # product -> other names counted as it


def describe(kept: Kept, tables: Sequence[Table], notes: Sequence[str]) -> dict[str, Any]:
    """The fields of `Reading` that come from the lines."""
    lines, products, account = kept.sold.lines, kept.sold.products, _account(kept)
    used, joins = [*lines.tables, *lines.related], [sentence for _, sentence in lines.joins]
    sheets = [table.sheet for table in used if table in tables]  # without the product tables
    workbooks = dict.fromkeys(sheet.file for sheet in sheets if sheet.title)
    others = products.other_names
    joined = {products.names[one]: tuple(others[one]) for one in kept.items if others.get(one)}
    unused = [table.sheet.title for table in tables if table.sheet.title and table not in used]
    notes = [*notes, *joins]
    for column in lines.all("quantity", "amount", "cost", "profit"):
        if not column.table and (empty := np.sum(kept.reasons[column.codes == 0] == Reason.USED)):
            notes.append(f'"{column.name}" has {counted(empty, "empty cell")}, so sums may be low.')
    if kept.sold.reused:
        more = counted(kept.sold.reused, "more basket")
        notes.append(f"Ids that recur in another store, day or file make {more}.")
    if joined:
        notes.append(f"Other spellings or names were joined under {quoted(list(joined))}.")
    for encoding in sorted({table.sheet.encoding or "utf" for table in used}):
        if not (encoding.startswith("utf") or lines.given.encoding):
            advice = "If names look wrong, choose the encoding."
            notes.append(f"The text was read as {encoding}. {advice}")
    if unused:
        notes.append(f"Sheets not used: {quoted(unused, 10)}.")
    decided = _with_format(kept, [table for table in used if table in tables])
    own = [name for name in lines.columns if lines.is_itemised or name != lines.item.name]
    columns = tuple(dict.fromkeys([*lines.main.names, *own]))
    roles, keys = _role_labels(decided, columns), dict(lines.joins)
    return {
        "decided": decided,
        "files": (*workbooks, *(sheet.file for sheet in sheets if not sheet.title)),
        "platform": lines.platform.name if lines.platform else None,
        "columns": columns,
        "roles": roles,
        "main_roles": _main_roles(decided, bool(kept.sold.money.price)),
        "unused_columns": tuple(name for name in own if name not in roles and name not in keys),
        "preview": _shown(kept, np.arange(min(account.rows_read, _PREVIEW_ROWS)), {}),
        "account": account,
        "sentence": _sentence(lines, decided),
        "notes": tuple(dict.fromkeys(notes)),
        "joins": tuple(joins),
        "sheets": lines.main.sheet.siblings,
        "unused_sheets": tuple(unused),
        "joined_names": joined,
    }


def reading_of(baskets: Baskets, options: ReadOptions, told: dict[str, Any]) -> Reading:
    """`told` is from `describe`."""
    if 1 < len(baskets) == len(baskets.codes) and baskets.sizes.all():
        note = "No basket holds two products. Check which column identifies a basket."
        told = told | {"notes": (*told["notes"], note)}
    bags = tuple(baskets.item_array.filter(matches(baskets.item_array, CARRIER_BAG)).to_pylist())
    one_line = _one_line(baskets, told["account"])
    return Reading(baskets, options, one_line=one_line, carrier_bags=bags, **told)


def nothing_left(kept: Kept) -> InputError:
    account = _account(kept)
    causes = "; ".join(f"{part.reason}: {part.rows:,}" for part in account.left_out)
    return InputError(
        f"No products are left after reading {counted(account.rows_read, 'row')}"
        f"{f' ({causes})' if causes else ''}. Check the columns chosen, or skip a cleaning step."
    )


def _account(kept: Kept) -> Account:
    lines, reasons = kept.sold.lines, kept.reasons
    if lines.rows is not None:  # a row is used if any of its lines is
        reasons = np.minimum.reduceat(reasons, changes(lines.rows))
    rows, left_out = np.flatnonzero(reasons != Reason.USED), []
    for reason, (words, step) in _EXPLANATIONS.items():
        if len(these := rows[reasons[rows] == reason]):
            examples = _shown(kept, these[:_EXAMPLES], _places(lines.tables, these[:_EXAMPLES]))
            left_out.append(LeftOut(words, len(these), examples, step))
    rows_used = len(reasons) - sum(part.rows for part in left_out)
    return Account(len(reasons), rows_used, tuple(left_out))


def _places(tables: Sequence[Table], rows: Ints) -> dict[str, list[str]]:
    """Where these rows stand in their files."""
    firsts = np.cumsum([0, *(table.height for table in tables)])
    numbers = np.searchsorted(firsts, rows, "right") - 1
    files = [f"{tables[n].sheet.file} {tables[n].sheet.title or ''}".strip() for n in numbers]
    rows = rows - firsts[numbers] + [tables[number].top.rows + 1 for number in numbers]
    return ({"File": files} if len(tables) > 1 else {}) | {"Row": list(map(str, rows))}


def _shown(kept: Kept, rows: Ints, shown: dict[str, list[str]]) -> pd.DataFrame:
    """`shown`, then the columns that have a role, in the file's order and with people masked."""
    lines, starts, stops = kept.sold.lines, rows, rows + 1
    if lines.rows is not None:
        starts, stops = np.searchsorted(lines.rows, np.array([starts, stops], np.int32))
    private, with_role = kept.private, lines.all()
    for column in (column for column in lines.columns.values() if column in with_role):
        cells = column.coded.cells(starts)
        if column is lines.item and not lines.is_itemised:
            lists = map(column.coded.cells, map(slice, starts, stops))
            cells = [", ".join(names[:_NAMES_SHOWN]) for names in lists]
        elif column in private:
            cells = [cell and _MASK for cell in cells]
        shown = shown | {column.name + " " * (column.name in shown): cells}
    return pd.DataFrame(shown, dtype="str")


def _with_format(kept: Kept, tables: Sequence[Table]) -> ReadOptions:
    """The decisions, with those on the format that hold for all the tables."""

    def shared(values: Iterable[Any]) -> Any:
        return found.pop() if len(found := set(values)) == 1 else None

    lines, decided, moments = kept.sold.lines, kept.sold.lines.decided, kept.sold.moments
    has_top = all(table.sheet.names is None and not table.sheet.layout for table in tables)
    return decided.changed(
        item=decided.item if decided.layout in ("lines", "cell") else NO_COLUMN,
        item_separator=(decided if len(tables) == 1 else lines.given).item_separator,
        sheet=lines.main.sheet.title if len(lines.tables) == 1 else None,
        encoding=shared(t.sheet.separator and (t.sheet.encoding or "utf-8") for t in tables),
        separator=shared(table.sheet.separator for table in tables),
        skip_rows=shared(table.top.titles for table in tables) if has_top else None,
        header=shared(table.top.header is not None for table in tables) if has_top else None,
        date_order=moments.order if moments else decided.date_order,
        decimal=decided.decimal or kept.sold.money.decimal,
    )


def _role_labels(decided: ReadOptions, names: Sequence[str]) -> dict[str, str]:
    labels: dict[str, list[str]] = {}
    for role, option in ROLES.items():
        label = _SINGULAR.get(role, option.label)
        if role == "amount":
            label = "Unit price" if decided.amount_per == "unit" else "Line total"
        for name in decided.columns(role):
            labels.setdefault(name, []).append(label)
    return {name: ", ".join(labels[name]) for name in names if name in labels}


def _main_roles(decided: ReadOptions, has_revenue: bool) -> str:
    is_itemised, basket = decided.layout == "lines", " + ".join(decided.basket or ())
    parts = [f"Basket: {basket}" if is_itemised else LAYOUTS[decided.layout or "lines"]]
    parts += [f"Product: {decided.item}"] if decided.item else []
    units = f"{decided.quantity} × " if decided.amount_per == "unit" and decided.quantity else ""
    revenue = units + " − ".join(decided.columns("amount", "discount")) if has_revenue else "none"
    return " · ".join(parts + [f"Revenue: {revenue}"] * (has_revenue or is_itemised))


def _sentence(lines: Lines, decided: ReadOptions) -> str:
    tables = lines.tables
    what, sheets = f'"{tables[0].sheet.file}"', [t.sheet.title for t in tables if t.sheet.title]
    if len(sheets) == len(tables) and len({table.sheet.file for table in tables}) == 1:
        what = f"the sheet{'s' * (len(sheets) > 1)} {quoted(sheets)} of {what}"
    elif len(tables) > 1:
        what = f"{len(tables):,} {'sheets and files' if sheets else 'files'}"
    what += f" ({lines.platform.name})" if lines.platform else ""
    what += "" if (decided.encoding or "utf-8").startswith("utf-8") else f" in {decided.encoding}"
    layout = "one-hot" if tables[0].sheet.counts_empty_rows else decided.layout or "lines"
    clauses = []
    if decided.basket:
        by_day = decided.customer in decided.basket and decided.date in decided.basket
        clauses.append(f"a basket is one {quoted(decided.basket)}{' (a customer’s day)' * by_day}")
    if decided.item:
        clauses.append(f'products are in "{decided.item}"')
    if decided.amount:
        per = "the unit price" if decided.amount_per == "unit" else "the line total"
        less = f", less {quoted(decided.discount)}" if decided.discount else ""
        clauses.append(f'"{decided.amount}" is {per}{less}')
    if decided.date_order and decided.date:
        clauses.append(f"dates are {decided.date_order}")
    details = f": {'; '.join(clauses)}" if clauses else ""
    return f"Read {what} as {LAYOUTS[layout].lower()}{details}."


def _one_line(baskets: Baskets, account: Account) -> str:
    parts = [f"{counted(len(baskets), 'basket')} and {counted(len(baskets.items), 'product')}"]
    parts[0] += f" from {counted(account.rows_read, 'row')}"
    if baskets.dates is not None:
        ends = np.array([np.fmin.reduce(baskets.dates), np.fmax.reduce(baskets.dates)])
        days = np.unique(ends[~np.isnat(ends)].astype("datetime64[D]"))
        parts += [" to ".join(map(str, days))] if len(days) else []
    if left_out := account.rows_read - account.rows_used:
        parts.append(f"{counted(left_out, 'row')} left out")
    if baskets.charges:
        parts.append(f"{counted(len(baskets.charges), 'charge')} marked")
    return " · ".join(parts)
