"""Where a table starts: the titles above it, and its header if it has one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median_high

from arm_dash.reading.checks import ENOUGH, FEW, HALF, MOST, NEARLY_ALL
from arm_dash.reading.columns import commonest_kind, kind_of
from arm_dash.reading.headings import hint_for
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.vocabulary import is_flag

_MOST_TITLE_ROWS = 30
_BODY_ROWS = _MOST_COLUMNS = 100  # enough to judge by
_ORANGE_TYPES = {"d", "c", "s", "t", "discrete", "continuous", "string", "time"}
_TITLE = re.compile(
    r"(?i)^(sep=|```|#\s)|\b(report|export(ed)?|generated|bericht|rapport|informe)\b"
)


@dataclass(frozen=True)
class Top:
    titles: int
    header: Sequence[str] | None
    subheadings: int = 0

    @property
    def rows(self) -> int:
        return self.titles + (self.header is not None) + self.subheadings


@dataclass(frozen=True)
class _Body:
    """The rows below a possible header."""

    rows: Sequence[Sequence[str]]

    @cached_property
    def width(self) -> int:
        return max((len(row) for row in self.rows), default=0)

    @cached_property
    def columns(self) -> list[list[str]]:
        places = range(min(self.width, _MOST_COLUMNS))
        return [[row[at] for row in self.rows if at < len(row) and row[at]] for at in places]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(cell.casefold() for row in self.rows for cell in row if cell)

    def holds(self, cell: str) -> bool:
        return cell.casefold() in self.counts


def find_top(rows: Sequence[Sequence[str]], options: ReadOptions) -> Top:
    """`rows` are the first rows, trimmed, with no empty cells at their ends."""
    skipped, is_fixed = options.skip_rows or 0, options.skip_rows is not None
    if not (filled := [number for number in range(skipped, len(rows)) if rows[number]]):
        return Top(skipped, None)
    header, types = (rows[number] for number in (filled * 2)[:2])
    are_types = set(types) <= _ORANGE_TYPES - set(header) and set(types) != {"t"}
    if are_types and len(header) == len(types) > 1 and options.header is not False:
        return Top(filled[0], header, 2)  # Orange has a row of types and one of roles
    best, best_score = None, 0.0
    for number in filled[: 0 if options.header is False else 1 if is_fixed else _MOST_TITLE_ROWS]:
        row, below = rows[number], [row for row in rows[number + 1 :][:_BODY_ROWS] if row]
        if hint_for(row[0]) or (below.count(row) < 2 * FEW * len(below) and row not in below[:3]):
            below = [other for other in below if other != row]  # a header may be repeated
        if len(named := {cell.casefold() for cell in row[:_MOST_COLUMNS] if hint_for(cell)}) > 2:
            # Or be repeated roughly, as where exports were pasted together.
            below = [other for other in below if len(named & {*map(str.casefold, other)}) <= 2]
        body = _Body(below)
        if (score := _header_score(row, body)) > best_score:
            best, best_score = number, score
        elif sum(map(body.holds, row)) > 1:
            break
    if best is not None:
        return Top(best, rows[best])
    first = filled[0] if is_fixed else _first_data_row(rows, filled)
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


def holds_counts(rows: Sequence[Sequence[str]]) -> bool:
    """A list names a product once. A row of quantities has 0 again and again."""
    return sum(row.count("0") + row.count("0.0") > 1 for row in rows) > HALF * len(rows)


def _header_score(row: Sequence[str], body: _Body) -> float:
    """Above zero if the row reads as names for the columns below it, and not as one of them."""
    cells = [cell for cell in row if cell]
    known = sum(bool(hint_for(cell)) and not body.holds(cell) for cell in cells[:_MOST_COLUMNS])
    if not body.rows:
        return known * (known > len(cells) / 2)
    if _is_saved_frame(row, body):
        return len(row) + 2 * known
    usual_width = median_high(sum(map(bool, other)) for other in body.rows)
    if known < len(cells) < HALF * usual_width:
        return 0
    spans_body = len(row) >= body.width
    if spans_body and _is_numbered_header(row, body):
        return len(cells) + known
    pairs = [pair for pair in zip(row, body.columns, strict=False) if all(pair)]
    if len(cells) > 2 and all(set(column) == {cell} for cell, column in pairs):
        return len(cells) * (usual_width < len(cells) == body.width)  # one-hot, marked by name
    votes = [_vote(cell, column, body) for cell, column in pairs]
    score = 2 * known + sum(votes)
    if not known and not any(votes) and spans_body and len(cells) == len(row) > 1:
        # Nothing but words. They are names if data would hardly be new in every cell.
        in_columns = map(_novelty, map(Counter, body.columns))
        chance = min(_novelty(body.counts) ** len(cells), *in_columns)
        score = chance < FEW and not any(map(body.holds, cells))
    return score + len(cells) / (len(cells) + 1) if score > 0 else 0


def _is_saved_frame(row: Sequence[str], body: _Body) -> bool:
    """pandas and R leave the heading of the row numbers empty, and pandas calls a Series "0"."""
    if list(row) == ["0"]:
        return commonest_kind(body.columns[0]) != "number"
    numbers = [other[0] for other in body.rows]
    is_index = len(numbers) > 1 and numbers[0] in ("0", "1") and len(set(numbers)) == len(numbers)
    return not row[0] and is_index and all(map(str.isdecimal, numbers)) and not body.holds(row[1])


def _is_numbered_header(row: Sequence[str], body: _Body) -> bool:
    """Item1, Item2, or 0, 1, 2 above cells that are not themselves such numbers."""
    numbered = numbered_columns(row)
    if len(numbered) < max(2, sum(map(bool, row)) - 3):
        return False
    if kind_of(row[numbered[0]]) != "number":
        return not any(body.holds(row[place]) for place in numbered)
    listed = [cell for column in body.columns[numbered[0] :] for cell in column]
    only_flags = len(numbered) > 2 and all(map(is_flag, listed))
    below = sum(cell in column for cell, column in zip(row, body.columns, strict=False))
    are_counts = len(numbered) > 2 and holds_counts(body.rows)
    return only_flags or are_counts or (commonest_kind(listed) != "number" and below < 2)


def _vote(cell: str, column: Sequence[str], body: _Body) -> int:
    """1 if the cell stands out from the column below it, -1 if it belongs there, else 0."""
    if all(map(is_flag, set(column))):
        return -1 if is_flag(cell) or re.fullmatch(r"\d", cell) else 1
    kind, usual = kind_of(cell), commonest_kind(column, MOST)
    if cell in column or kind == "date":
        return -1
    if usual in (None, "word"):
        return -body.holds(cell)
    if kind == "word":
        return int(not body.holds(cell))
    return 1 if kind == "code" and usual != "code" else -(kind == usual == "number")


def _first_data_row(rows: Sequence[Sequence[str]], filled: Sequence[int]) -> int:
    """With no header, a title is a short row of new words that is set apart from the data."""
    body = _Body([rows[number] for number in filled])
    usual_width, usual_rows = Counter(map(len, body.rows)).most_common(1)[0]
    is_rectangle = usual_width > 1 and usual_rows >= NEARLY_ALL * (len(body.rows) - 2) > 2
    is_double_spaced = ENOUGH < len(filled) < MOST * (filled[-1] - filled[0])
    shapes = Counter(tuple(kind_of(cell) for cell in row[:ENOUGH]) for row in body.rows)
    every_word = _words([cell for row in body.rows for cell in row])
    first = filled[0]
    for number, following in pairwise(filled[: _MOST_TITLE_ROWS // 3]):
        row, words = rows[number], _words(rows[number])
        has_usual_shape = shapes[tuple(kind_of(cell) for cell in row[:ENOUGH])] > len(body.rows) / 2
        is_familiar = sum(every_word[word] > words[word] for word in words) > len(words) / 2
        recurs = any(body.counts[cell.casefold()] > 1 for cell in row)
        if recurs or is_familiar or (has_usual_shape and len(row) > 1):
            break
        is_set_apart = following > number + 1 and not is_double_spaced and len(row) <= 2
        if is_set_apart or _TITLE.search(row[0]) or (is_rectangle and len(row) == 1):
            first = following
    return first


def _words(cells: Sequence[str]) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d]+", " ".join(cells).casefold()))


def _novelty(counts: Counter[str]) -> float:
    """The chance that one more cell would hold a value not seen before."""
    return (sum(count == 1 for count in counts.values()) + 1) / (counts.total() + 1)
