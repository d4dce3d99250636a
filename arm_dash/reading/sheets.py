"""What every format yields: blocks of text cells, before the header is known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from arm_dash.arrays import Ints
from arm_dash.reading import limits
from arm_dash.reading.columns import Coded

LIST_MARK = "\x1f"  # around each product of a cell that the format itself types as a list
WIDEST_GRID = 300  # beyond this, handling columns one by one costs more than it saves


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows of equal width, held as columns."""

    height: int
    columns: Sequence[Coded]

    @property
    def width(self) -> int:
        return len(self.columns)

    def column(self, place: int) -> Coded:
        return self.columns[place] if place < self.width else Coded.blank(self.height)

    def between(self, start: int, stop: int) -> "Grid":
        height = len(range(self.height)[start:stop])
        return Grid(height, [column.take(slice(start, stop)) for column in self.columns])

    def rows(self) -> list[list[str]]:
        return [list(row) for row in zip(*(one.cells() for one in self.columns), strict=True)]

    def ragged(self) -> "Ragged":
        firsts = np.cumsum([0, *(len(column.values) for column in self.columns)], dtype=np.int32)
        codes = [column.codes + first for column, first in zip(self.columns, firsts, strict=False)]
        values = pa.concat_arrays([column.values for column in self.columns])
        flat = Coded(np.stack(codes, axis=1).ravel(), values)
        return Ragged(np.arange(self.height + 1) * self.width, flat)


@dataclass(frozen=True, eq=False)
class Ragged:
    """Rows of any width. Row i is `flat[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    flat: Coded

    def __post_init__(self) -> None:
        limits.COLUMNS.check(self.width)

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Ragged":
        flat = pa.array(list(chain.from_iterable(rows)), pa.string())
        return cls(np.cumsum([0, *map(len, rows)]), Coded.of(flat))

    @property
    def height(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def width(self) -> int:
        return int(np.diff(self.offsets).max(initial=0))

    def column(self, place: int) -> Coded:
        """Its values are merged if those of `flat` are."""
        places = self.offsets[:-1] + place
        present = places < self.offsets[1:]
        codes, values = np.zeros(self.height, np.int32), self.flat.values
        codes[present] = self.flat.codes[places[present]]
        if values[:1].to_pylist() != [""]:
            codes, values = codes + present, pa.concat_arrays([pa.array([""]), values])
        return Coded(codes, values).take(slice(None))

    def between(self, start: int, stop: int) -> "Ragged":
        offsets = self.offsets[start : stop + 1]
        return Ragged(offsets - offsets[0], self.flat.take(slice(offsets[0], offsets[-1])))

    def rows(self) -> list[list[str]]:
        cells = self.flat.cells()
        return [cells[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def ragged(self) -> "Ragged":
        return self


Block: TypeAlias = Grid | Ragged


@dataclass(eq=False)
class Sheet:
    """One file, sheet or frame."""

    file: str
    blocks: list[Block]
    names: Sequence[str] | None = None  # where the format itself names the columns
    layout: str | None = None  # where the format itself settles it
    counts_empty_rows: bool = False  # they are a sparse one-hot table's rows of zeros
    title: str | None = None  # in its workbook
    is_hidden: bool = False
    siblings: tuple[str, ...] = ()  # the titles of all sheets in the workbook
    encoding: str | None = None
    separator: str | None = None


def gathered(blocks: Iterable[Block]) -> list[Block]:
    """The blocks, unless they pass the limit on rows."""
    kept, rows = [], 0
    for block in blocks:
        limits.ROWS.check(rows := rows + block.height)
        kept.append(block)
    return kept
