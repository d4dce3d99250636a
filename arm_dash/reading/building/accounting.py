"""The account of every row, and rows shown as text with customers masked."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from arm_dash.arrays import Ints
from arm_dash.reading.building.lines import Lines
from arm_dash.reading.building.parts import PRODUCT
from arm_dash.reading.building.reasons import EXPLANATIONS
from arm_dash.reading.planning.plans import Plan
from arm_dash.reading.report import Account, LeftOut

__all__ = ["build_account", "show_rows"]

_EXAMPLES = 5
_MASK = "•••"


def build_account(lines: Lines, by_row: Ints, plan: Plan, private: Collection[str]) -> Account:
    rows = np.flatnonzero(by_row)
    reasons = by_row[rows]
    left_out = []
    for reason, (words, step) in EXPLANATIONS.items():
        if len(these := rows[reasons == reason]):
            examples = show_rows(lines, these[:_EXAMPLES], plan, private, numbered=True)
            left_out.append(LeftOut(words, len(these), examples, step))
    return Account(len(by_row), len(by_row) - len(rows), tuple(left_out))


def show_rows(
    lines: Lines, rows: Ints, plan: Plan, private: Collection[str], numbered: bool = False
) -> pd.DataFrame:
    """The columns that have a role, in the file's order."""
    by_rows = plan.decided.layout != "lines"
    runs = rows if by_rows else lines.run_of(rows)
    shown: dict[str, list[str]] = {}
    if numbered:
        files = [lines.files[number] for number in lines.file_of(runs)]
        firsts = [file.first_run if by_rows else lines.starts[file.first_run] for file in files]
        numbers = [
            str(row - first + file.first_row)
            for row, first, file in zip(rows, firsts, files, strict=True)
        ]
        shown |= (
            {"File": [f"{one.name} {one.sheet or ''}".strip() for one in files]}
            if len(lines.files) > 1
            else {}
        )
        shown["Row"] = numbers
    for name in sorted(plan.positions, key=plan.positions.__getitem__):
        if name in lines.by_run:
            cells = lines.by_run[name].cells(runs)
        elif not by_rows:
            cells = lines.by_line[PRODUCT if name == plan.decided.item else name].cells(rows)
        else:
            continue
        shown[f"{name} " if name in shown else name] = [
            _MASK if cell and name in private else cell for cell in cells
        ]
    if by_rows:
        listed = [lines.products.cells(slice(*lines.starts[row : row + 2])) for row in rows]
        shown[plan.decided.item or "Products"] = [
            ", ".join(map(str.strip, names[:50])) for names in listed
        ]
    return pd.DataFrame(shown, dtype="str")
