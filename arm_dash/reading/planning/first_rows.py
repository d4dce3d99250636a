"""A table's first rows, and the measurements from which its layout is judged."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from arm_dash.reading.cells.kinds import Kinds, commonest_kind
from arm_dash.reading.planning.headers import hint_for
from arm_dash.reading.planning.top import numbered_columns
from arm_dash.reading.vocabulary import ROW_LABEL

__all__ = ["FirstRows"]


@dataclass(frozen=True, eq=False)
class FirstRows:
    """Some rows of data, trimmed, with placeholders emptied and no empty cells at their ends."""

    rows: Sequence[Sequence[str]]
    names: Sequence[str]
    header_width: int  # 0 if the table has no header
    kinds: Kinds
    list_columns: Sequence[int] = ()  # those that the format itself types as lists

    @cached_property
    def columns(self) -> list[list[str]]:
        """The cells of each column that are not empty."""
        columns: list[list[str]] = [[] for _ in self.names]
        for row in self.rows:
            for column, cell in zip(columns, row, strict=False):
                if cell:
                    column.append(cell)
        return columns

    @cached_property
    def used(self) -> list[int]:
        return [place for place, column in enumerate(self.columns) if column]

    @cached_property
    def numbered(self) -> list[int]:
        return numbered_columns(self.names[: self.header_width])

    @cached_property
    def spread(self) -> Counter[str]:
        """In how many columns each value occurs."""
        return Counter(cell for column in self.columns for cell in set(map(str.casefold, column)))

    @cached_property
    def is_dense(self) -> bool:
        return sum(map(len, self.columns)) > 0.9 * (len(self.rows) - 1) * len(self.used)

    def role(self, place: int) -> str | None:
        hint = hint_for(self.names[place]) if place < self.header_width else None
        return hint.role if hint else None

    def kind(self, place: int) -> str | None:
        return commonest_kind(self.columns[place][:60], self.kinds)

    def is_unique(self, place: int) -> bool:
        return len(set(self.columns[place])) == len(self.columns[place]) and self.is_full(place)

    def overlap(self, places: Sequence[int]) -> float:
        """The share of these columns' cells whose value also occurs in another column."""
        shared = [self.spread[cell.casefold()] > 1 for at in places for cell in self.columns[at]]
        return sum(shared) / max(len(shared), 1)

    def with_role(self, role: str) -> list[int]:
        return [place for place in self.used if self.role(place) == role]

    def is_full(self, place: int) -> bool:
        return len(self.columns[place]) >= 0.9 * len(self.rows) - 1

    def runs(self, place: int) -> int:
        """How many stretches of equal cells the column has."""
        return sum(1 for _ in groupby(self.columns[place]))

    def groups_rows(self, place: int) -> bool:
        """Whether a column looks like receipt numbers: each value fills one stretch of rows."""
        cells, runs = self.columns[place], self.runs(place)
        is_stretches = 1 < runs < 0.9 * len(cells) and len(set(cells)) > 0.9 * runs
        return is_stretches and self.kind(place) in ("number", "code") and len(self.used) < 15

    def numbers_rows(self, place: int) -> bool:
        """Whether the first column simply counts the rows."""
        cells = self.columns[place]
        if place != self.used[0] or not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
            return False
        return int(cells[-1]) - int(cells[0]) == len(cells) - 1 >= 4 and self.is_unique(place)

    @cached_property
    def is_labelled(self) -> bool:
        """Whether each row starts with its own label, as in "T1: tea, jam" or "1. tea, jam"."""
        labels = {
            label and label[0] for label in (re.match(ROW_LABEL, row[0]) for row in self.rows)
        }
        return None not in labels and len(labels) == len(self.rows) > 1

    @cached_property
    def is_packed(self) -> bool:
        """Whether cells are filled from the left, with no gaps."""
        return sum(all(row[1:]) for row in self.rows) >= 0.9 * len(self.rows)
