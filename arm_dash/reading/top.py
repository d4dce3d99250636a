"""Where a table starts: the titles above it, and its header if it has one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from arm_dash.reading.headers import hint_for
from arm_dash.reading.kinds import Kinds, commonest_kind
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.vocabulary import ABSENT, PRESENT

__all__ = ["Top", "column_names", "find_top", "numbered_columns"]

_MOST_TITLE_ROWS = 30
_TITLE = re.compile(
    r"(?i)^(sep=|```|#\s)|\b(report|export(ed)?|generated|bericht|rapport|informe)\b"
)


@dataclass(frozen=True)
class Top:
    titles: int
    header: Sequence[str] | None

    @property
    def rows(self) -> int:
        return self.titles + (self.header is not None)


@dataclass(frozen=True)
class _Body:
    """The rows below a possible header."""

    rows: Sequence[Sequence[str]]
    kinds: Kinds

    @cached_property
    def width(self) -> int:
        return max((len(row) for row in self.rows), default=0)

    @cached_property
    def columns(self) -> list[list[str]]:
        places = range(min(self.width, 100))
        return [[row[at] for row in self.rows if at < len(row) and row[at]] for at in places]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(cell.casefold() for row in self.rows for cell in row if cell)

    @cached_property
    def words(self) -> Counter[str]:
        return _words([cell for row in self.rows for cell in row])

    @cached_property
    def novelty(self) -> float:
        """The chance that a cell holds a value seen nowhere else."""
        return (sum(count == 1 for count in self.counts.values()) + 1) / (self.counts.total() + 1)


def find_top(rows: Sequence[Sequence[str]], options: ReadOptions, kinds: Kinds) -> Top:
    """`rows` are the first rows, trimmed, with no empty cells at their ends."""
    filled = [
        number for number, row in enumerate(rows) if row and number >= (options.skip_rows or 0)
    ]
    if not filled:
        return Top(options.skip_rows or 0, None)
    candidates = filled[: 1 if options.skip_rows is not None else _MOST_TITLE_ROWS]
    best, best_score = None, 0.0
    for number in candidates if options.header is not False else ():
        below = [row for row in rows[number + 1 :][:120] if row]
        if below.count(rows[number]) < len(below) / 8 or hint_for(rows[number][0]):
            below = [row for row in below if row != rows[number]]  # a header may be repeated
        body = _Body(below, kinds)
        score = _header_score(rows[number], body)
        if score > best_score:
            best, best_score = number, score
        elif _is_data(rows[number], body):
            break
    if best is not None:
        return Top(best, rows[best])
    first = filled[0] if options.skip_rows is not None else _first_data_row(rows, filled, kinds)
    return Top(first, rows[first] if options.header else None)


def column_names(header: Sequence[str] | None, width: int) -> list[str]:
    """A distinct name for every column."""
    names: dict[str, None] = {}
    for place in range(max(width, len(header or ()))):
        given = " ".join(header[place].split()) if header and place < len(header) else ""
        name = given or f"Column {place + 1}"
        names[name if name not in names else f"{name} ({place + 1})"] = None
        if len(names) == place:
            names[f"{name} {'+' * place}"] = None
    return list(names)


def numbered_columns(header: Sequence[str]) -> list[int]:
    """The positions of a series of names such as Item1, Item2, Item3.

    >>> numbered_columns(["Order", "Item 1", "Item 2"])
    [1, 2]
    """
    series: dict[str, list[tuple[int, int]]] = {}
    for place, name in enumerate(header):
        if parts := re.fullmatch(r"(\D*)(\d{1,6})\D?", name):
            series.setdefault(parts[1].casefold(), []).append((place, int(parts[2])))
    longest = max(series.values(), key=len, default=[])
    numbers = [number for _, number in longest]
    if len(numbers) < 2 or numbers[0] > 2 or numbers != list(range(numbers[0], numbers[-1] + 1)):
        return []
    return [place for place, _ in longest]


def _header_score(row: Sequence[str], body: _Body) -> float:
    """Above zero if the row reads as names for the columns below it, and not as one of them."""
    cells = [cell for cell in row if cell]
    known = sum(
        hint_for(cell) is not None and cell.casefold() not in body.counts for cell in cells[:100]
    )
    if not body.rows:
        return known if known > len(cells) / 2 else 0
    usual_width = sorted(sum(map(bool, other)) for other in body.rows)[len(body.rows) // 2]
    if known < len(cells) and len(cells) < usual_width * 0.6:
        return 0
    votes = [
        _vote(cell, column, body) for cell, column in zip(row, body.columns, strict=False) if cell
    ]
    spans_body = len(row) >= body.width
    numbered = numbered_columns(row)
    if spans_body and len(numbered) >= max(2, len(cells) - 3):
        listed = [cell for column in body.columns[numbered[0] :] for cell in column]
        in_one_column = sum(
            row[place] in body.columns[place] for place in numbered[:100] if place < body.width
        )
        only_flags = all(cell.casefold() in PRESENT or cell.casefold() in ABSENT for cell in listed)
        if body.kinds[row[numbered[0]]] != "number":
            if not any(row[place].casefold() in body.counts for place in numbered):
                return len(cells) + known
        elif commonest_kind(listed, body.kinds) != "number" and in_one_column < 2:
            return len(cells) + known
        elif only_flags and len(numbered) > 2:
            return len(cells)
    if len(cells) > 2 and all(
        set(column) == {cell}
        for cell, column in zip(row, body.columns, strict=False)
        if cell and column
    ):
        return (
            len(cells) if usual_width < len(cells) == body.width else 0
        )  # each cell repeats its name
    score = 2 * known + sum(votes)
    if score == 0 and spans_body and min(votes, default=0) == 0 and len(cells) > 1:
        # Nothing but words. They are names if data would hardly be so new in every cell.
        chances = [_novelty(column) for column in body.columns]
        all_new = not any(cell.casefold() in body.counts for cell in cells)
        score = (
            all_new and len(cells) == len(row) and min(body.novelty ** len(cells), *chances) < 0.05
        )
    return score + len(cells) / (len(cells) + 1) if score > 0 else 0


def _words(cells: Sequence[str]) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d]+", " ".join(cells).casefold()))


def _novelty(column: Sequence[str]) -> float:
    return (sum(count == 1 for count in Counter(column).values()) + 1) / (len(column) + 1)


def _vote(cell: str, column: Sequence[str], body: _Body) -> int:
    """1 if the cell stands out from the column below it, -1 if it belongs there, else 0."""
    if not column:
        return 0
    if all(other.casefold() in PRESENT or other.casefold() in ABSENT for other in column):
        is_flag = (
            cell.casefold() in PRESENT
            or cell.casefold() in ABSENT
            or len(cell) == 1
            and cell.isdecimal()
        )
        return -1 if is_flag else 1
    kind, usual = body.kinds[cell], commonest_kind(column, body.kinds, share=0.8)
    if cell in column or kind == "date":
        return -1
    if usual in (None, "word"):
        return -(cell.casefold() in body.counts)
    if kind == "word":
        return int(cell.casefold() not in body.counts)
    return 1 if kind == "code" and usual != "code" else -(kind == usual == "number")


def _is_data(row: Sequence[str], body: _Body) -> bool:
    return sum(cell.casefold() in body.counts for cell in row) > 1


def _first_data_row(rows: Sequence[Sequence[str]], filled: Sequence[int], kinds: Kinds) -> int:
    """With no header, a title is a short row of new text that is set apart from the data."""
    body = _Body([rows[number] for number in filled[:300]], kinds)
    widths = Counter(len(row) for row in body.rows)
    usual_width, usual_rows = widths.most_common(1)[0]
    rectangular = usual_width > 1 and usual_rows >= 0.9 * (len(body.rows) - 2) > 2
    is_spaced_out = len(filled) < 0.7 * (filled[-1] - filled[0]) and len(filled) > 5
    shapes = Counter(tuple(kinds[cell] for cell in row[:5]) for row in body.rows)
    first = filled[0]
    for number, following in zip(filled[:10], filled[1:], strict=False):
        row = rows[number]
        is_usual = (
            len(row) > 1 and shapes[tuple(kinds[cell] for cell in row[:5])] > len(body.rows) / 2
        )
        words = _words(row)
        is_familiar = sum(body.words[word] > words[word] for word in words) > len(words) / 2
        if is_usual or is_familiar or any(body.counts[cell.casefold()] > 1 for cell in row if cell):
            break
        set_apart = following > number + 1 and not is_spaced_out and len(row) <= 2
        if set_apart or _TITLE.search(row[0]) or (rectangular and len(row) == 1):
            first = following
    return first
