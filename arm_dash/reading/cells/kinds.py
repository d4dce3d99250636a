"""What kind of thing a cell holds, before its column's role is known."""

import re
from collections import Counter
from collections.abc import Iterable

from arm_dash.reading.cells.dates import is_date, is_time
from arm_dash.reading.cells.numbers import is_number

__all__ = ["Kinds", "commonest_kind"]


class Kinds(dict[str, str]):
    """Cell -> "number", "date", "time", "email", "code" or "word", worked out once per reading.

    >>> [Kinds()[cell] for cell in ("2,49 €", "3 May 2026", "C536379", "7 Up")]
    ['number', 'date', 'code', 'word']
    """

    def __missing__(self, cell: str) -> str:
        self[cell] = kind = _kind(cell[:100])
        return kind


def commonest_kind(cells: Iterable[str], kinds: Kinds, share: float = 0.5) -> str | None:
    """The kind of at least `share` of the cells, if there is one."""
    counts = Counter(kinds[cell] for cell in cells)
    kind, count = counts.most_common(1)[0] if counts else (None, 0)
    return kind if count >= share * counts.total() else None


def _kind(cell: str) -> str:
    if cell.isdecimal():
        return "number"
    if re.fullmatch(r"[^@\s]+@[^@\s]+\.\w+", cell):
        return "email"
    if not re.search(r"\d", cell):
        return "word"
    if is_date(cell):
        return "date"
    if is_time(cell):
        return "time"
    if re.fullmatch(r"\d+ [A-Z][a-z]+", cell):
        return "word"
    if is_number(cell):
        return "number"
    is_worded = (" " in cell and re.search(r"[^\W\d]{3}", cell)) or re.search(r"[^\0-˿\W]{2}", cell)
    return "word" if is_worded else "code"
