"""What a reading gives back: the baskets, the decisions taken, and both in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.reading.options import LAYOUTS, ROLES, ReadOptions
from arm_dash.reading.tables import Table
from arm_dash.wording import counted, quoted

__all__ = [
    "Account",
    "LeftOut",
    "Reading",
    "main_roles",
    "nothing_left",
    "one_line",
    "role_labels",
    "sentence",
]

_SINGULAR = {"categories": "Category", "segments": "Segment"}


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


def role_labels(decided: ReadOptions, names: Sequence[str]) -> dict[str, str]:
    labels: dict[str, list[str]] = {}
    for role, option in ROLES.items():
        label = _SINGULAR.get(role, option.label)
        if role == "amount":
            label = "Unit price" if decided.amount_per == "unit" else "Line total"
        for name in decided.columns(role):
            labels.setdefault(name, []).append(label)
    return {name: ", ".join(labels[name]) for name in names if name in labels}


def main_roles(decided: ReadOptions, has_revenue: bool) -> str:
    if decided.layout != "lines":
        parts = [LAYOUTS[decided.layout or "lines"]]
    else:
        parts = [f"Basket: {' + '.join(decided.basket or ())}"]
    parts += [f"Product: {decided.item}"] if decided.item else []
    revenue = decided.amount if has_revenue else "none"
    if has_revenue and decided.amount_per == "unit" and decided.quantity:
        revenue = f"{decided.quantity} × {revenue}"
    less = "".join(f" − {name}" for name in decided.discount or () if has_revenue)
    return " · ".join(
        parts + [f"Revenue: {revenue}{less}"] * (has_revenue or decided.layout == "lines")
    )


def sentence(tables: Sequence[Table], decided: ReadOptions, platform: str | None) -> str:
    what, sheets = f'"{tables[0].sheet.file}"', [t.sheet.title for t in tables if t.sheet.title]
    if len(sheets) == len(tables) and len({table.sheet.file for table in tables}) == 1:
        what = f"the sheet{'s' * (len(sheets) > 1)} {quoted(sheets)} of {what}"
    elif len(tables) > 1:
        what = f"{len(tables):,} {'sheets and files' if sheets else 'files'}"
    origin = f" ({platform})" if platform else ""
    encoding = (
        "" if (decided.encoding or "utf-8").startswith("utf-8") else f" in {decided.encoding}"
    )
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
    return f"Read {what}{origin}{encoding} as {LAYOUTS[layout].lower()}{details}."


def one_line(baskets: Baskets, account: Account) -> str:
    summary = baskets.summary()
    parts = [f"{counted(len(baskets), 'basket')} and {counted(len(baskets.items), 'product')}"]
    parts[0] += f" from {counted(account.rows_read, 'row')}"
    if summary["first_date"]:
        parts.append(" to ".join(dict.fromkeys([summary["first_date"], summary["last_date"]])))
    if left_out := account.rows_read - account.rows_used:
        parts.append(f"{counted(left_out, 'row')} left out")
    if baskets.charges:
        parts.append(f"{counted(len(baskets.charges), 'charge')} marked")
    return " · ".join(parts)


def nothing_left(account: Account) -> InputError:
    causes = "; ".join(f"{part.reason}: {part.rows:,}" for part in account.left_out)
    return InputError(
        f"No products are left after reading {counted(account.rows_read, 'row')}"
        f"{f' ({causes})' if causes else ''}. Check the columns chosen, or skip a cleaning step."
    )
