"""What kind of thing a cell holds, before its column's role is known."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from arm_dash.reading.dates import is_date, is_time
from arm_dash.reading.evidence import HALF
from arm_dash.reading.numbers import is_number

__all__ = ["commonest_kind", "kind_of"]

_TELLING_CHARACTERS = 100
_DIGIT = re.compile(r"\d")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_WORDED = re.compile(r"^\d+ [A-Z][a-z]+$")
_WORDS_AMONG_DIGITS = re.compile(r" .*[^\W\d]{3}|[^\W\d]{3}.* |[^\0-˿\W]{2}")


@lru_cache(maxsize=20_000)  # emptied after each reading, since it holds the user's cells
def kind_of(cell: str) -> str:
    """One of "number", "date", "time", "email", "code" and "word".

    >>> [kind_of(cell) for cell in ("2,49 €", "3 May 2026", "C536379", "7 Up")]
    ['number', 'date', 'code', 'word']
    """
    cell = cell[:_TELLING_CHARACTERS]
    if cell.isdecimal():
        return "number"
    if "@" in cell and _EMAIL.fullmatch(cell):
        return "email"
    if not _DIGIT.search(cell) or _WORDED.match(cell):
        return "word"
    if is_date(cell):
        return "date"
    if is_time(cell):
        return "time"
    if is_number(cell):
        return "number"
    return "word" if _WORDS_AMONG_DIGITS.search(cell) else "code"


def commonest_kind(cells: Iterable[str], share: float = HALF) -> str | None:
    """The kind of at least `share` of the cells, if there is one."""
    counts: Counter[str] = Counter()
    for cell, times in Counter(cells).items():
        counts[kind_of(cell)] += times
    kind, count = counts.most_common(1)[0] if counts else (None, 0)
    return kind if count >= share * counts.total() else None
