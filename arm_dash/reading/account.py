"""The account of every row, and rows shown as text with customers masked."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from arm_dash.arrays import Ints
from arm_dash.reading.evidence import changes, where
from arm_dash.reading.lines import Lines, Reason
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.report import Account, LeftOut

__all__ = ["build_account", "show_rows"]

_EXAMPLES = 5
_NAMES_SHOWN = 50
_MASK = "•••"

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


def build_account(
    lines: Lines, reasons: Ints, decided: ReadOptions, private: Collection[str]
) -> Account:
    if lines.rows is not None:  # a row is used if any of its lines is
        reasons = np.minimum.reduceat(reasons, changes(lines.rows))
    rows = where(len(reasons), lambda span: reasons[span] != Reason.USED)
    left_out = []
    for reason, (words, step) in _EXPLANATIONS.items():
        if len(these := rows[reasons[rows] == reason]):
            examples = show_rows(lines, these[:_EXAMPLES], decided, private, numbered=True)
            left_out.append(LeftOut(words, len(these), examples, step))
    return Account(
        len(reasons), len(reasons) - sum(part.rows for part in left_out), tuple(left_out)
    )


def show_rows(
    lines: Lines, rows: Ints, decided: ReadOptions, private: Collection[str], numbered: bool = False
) -> pd.DataFrame:
    """The columns that have a role, in the file's order."""
    starts, stops = rows, rows + 1
    if lines.rows is not None:
        starts, stops = (
            np.searchsorted(lines.rows, one.astype(np.int32)) for one in (starts, stops)
        )
    shown: dict[str, list[str]] = {}
    if numbered:
        firsts = np.cumsum([0, *(table.height for table in lines.tables)])
        numbers = np.searchsorted(firsts, rows, "right") - 1
        tables = [lines.tables[number] for number in numbers]
        if len(lines.tables) > 1:
            shown["File"] = [f"{one.sheet.file} {one.sheet.title or ''}".strip() for one in tables]
        above = np.array([table.top.rows for table in tables])
        shown["Row"] = [str(row) for row in rows - firsts[numbers] + above + 1]
    for name, column in lines.columns.items():
        if name == lines.item:
            listed = (column.coded.cells(slice(*span)) for span in zip(starts, stops, strict=True))
            cells = [", ".join(names[:_NAMES_SHOWN]) for names in listed]
        elif name in decided.columns():
            cells = [
                _MASK if cell and name in private else cell for cell in column.coded.cells(starts)
            ]
        else:
            continue
        shown[f"{name} " if name in shown else name] = cells
    return pd.DataFrame(shown, dtype="str")
