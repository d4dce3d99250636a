"""A table as it arrives from any format: a stream of blocks of rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from arm_dash.arrays import Bools, Ints
from arm_dash.reading import limits
from arm_dash.reading.cells.columns import Codes, Column

__all__ = ["Block", "Cells", "Grid", "Piece", "Ragged", "Table", "ranges"]


@dataclass(frozen=True, eq=False)
class Cells:
    """Single cells of a block, in row order."""

    rows: Ints
    positions: Ints
    column: Column


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows of equal width, held as columns. Columns that nobody wants may be absent."""

    height: int
    width: int
    columns: dict[int, Column]

    def column(self, position: int) -> Column:
        return self.columns[position] if position in self.columns else Column.empty(self.height)

    def take(self, rows: Codes) -> "Grid":
        columns = {position: column.take(rows) for position, column in self.columns.items()}
        return Grid(len(rows), self.width, columns)

    def rows(self) -> list[list[str]]:
        columns = [self.column(position).cells() for position in range(self.width)]
        return [list(row) for row in zip(*columns, strict=True)]

    def cells(self, keep: Callable[[Column], Bools], skipped: Sequence[int]) -> Cells:
        """The cells outside the skipped columns whose value passes `keep`."""
        positions = [position for position in self.columns if position not in skipped]
        columns = [self.columns[position] for position in positions]
        found = [np.flatnonzero(keep(column)[column.codes]) for column in columns]
        taken = [Column(c.codes[rows], c.text) for c, rows in zip(columns, found, strict=True)]
        rows = np.concatenate([np.empty(0, np.intp), *found])
        order = np.argsort(rows, kind="stable")
        places = np.repeat(np.array(positions, np.intp), [len(part) for part in found])
        return Cells(rows[order], places[order], Column.joined(taken).take(order))


@dataclass(frozen=True, eq=False)
class Ragged:
    """Rows of any width. Row i is `flat[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    flat: Column

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Ragged":
        widths = np.fromiter(map(len, rows), np.int64, len(rows))
        flat = pa.array(list(chain.from_iterable(rows)), pa.string())
        return cls(np.concatenate([[0], np.cumsum(widths)]), Column.of(flat))

    def __post_init__(self) -> None:
        limits.check(self.width, limits.MAX_COLUMNS, "columns", "Use a row per product sold.")

    @property
    def height(self) -> int:
        return len(self.offsets) - 1

    @property
    def width(self) -> int:
        return int(np.diff(self.offsets).max(initial=0))

    def column(self, position: int) -> Column:
        places = self.offsets[:-1] + position
        present = places < self.offsets[1:]
        found = self.flat.take(places[present])
        codes = np.full(self.height, len(found.values), np.int32)
        codes[present] = found.codes
        return Column(codes, pa.concat_arrays([found.text, pa.array([""], found.text.type)]))

    def take(self, rows: Codes) -> "Ragged":
        starts, stops = self.offsets[rows], self.offsets[rows + 1]
        offsets = np.concatenate([[0], np.cumsum(stops - starts)])
        return Ragged(offsets, self.flat.take(ranges(starts, stops)))

    def rows(self) -> list[list[str]]:
        cells, offsets = self.flat.cells(), self.offsets.tolist()
        return [cells[offsets[row] : offsets[row + 1]] for row in range(self.height)]

    def cells(self, keep: Callable[[Column], Bools], skipped: Sequence[int]) -> Cells:
        """The cells outside the skipped columns whose value passes `keep`."""
        places = np.flatnonzero(keep(self.flat)[self.flat.codes])
        rows = np.repeat(np.arange(self.height), np.diff(self.offsets))[places]
        positions = places - self.offsets[rows]
        wanted = ~np.isin(positions, skipped)
        return Cells(rows[wanted], positions[wanted], self.flat.take(places[wanted]))


Block: TypeAlias = Grid | Ragged
Piece: TypeAlias = Callable[[], Block]  # the costly part of reading, left for a worker thread


@dataclass(eq=False)
class Table:
    """One file, sheet or frame. Its reader fills in the details as the pieces are drawn."""

    name: str
    pieces: Iterator[Piece] = field(default_factory=lambda: iter(()))
    names: Sequence[str] | None = None  # where the format itself names the columns
    are_names_numbers: bool = False  # as a DataFrame's are when it was given none
    holds_lists: bool = False  # every cell is known to be a product
    counts_empty_rows: bool = False  # they are a sparse one-hot table's rows of zeros
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    is_aside: bool = False  # a hidden sheet, or one of returns or copies
    encoding: str | None = None
    separator: str | None = None
    share_read: float = 0.0
    wanted: Sequence[int] | None = None  # once set, later pieces may leave other columns out


def ranges(starts: Ints, stops: Ints) -> Ints:
    """Every position from each start up to its stop.

    >>> ranges(np.array([1, 7]), np.array([3, 8])).tolist()
    [1, 2, 7]
    """
    lengths = stops - starts
    return np.repeat(stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
