"""What every format yields: blocks of text cells, before the header is known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from arm_dash.arrays import Ints
from arm_dash.reading import limits
from arm_dash.reading.columns import Coded

__all__ = ["LIST_MARK", "WIDEST_GRID", "Block", "Grid", "Ragged", "Sheet", "block_of"]

LIST_MARK = "\x1f"  # around each product of a cell that the format itself types as a list
_BLOCKS_PER_PACK = 20
WIDEST_GRID = 300  # beyond this, handling columns one by one costs more than it saves


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows of equal width, held as columns."""

    height: int
    columns: Sequence[Coded]
    lengths: Ints | None = None  # of the rows as written, if some were padded

    @property
    def width(self) -> int:
        return len(self.columns)

    def column(self, place: int) -> Coded:
        return self.columns[place] if place < self.width else Coded.blank(self.height)

    def between(self, start: int, stop: int) -> "Grid":
        height = len(range(self.height)[start:stop])
        lengths = None if self.lengths is None else self.lengths[start:stop]
        columns = self.columns[: None if lengths is None else lengths.max(initial=1)]
        return Grid(height, [column.take(slice(start, stop)) for column in columns], lengths)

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
        limits.check_columns(self.width)

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Ragged":
        flat = pa.array(list(chain.from_iterable(rows)), pa.string())
        return cls(np.cumsum([0, *map(len, rows)]), Coded.of(flat))

    @property
    def height(self) -> int:
        return len(self.offsets) - 1

    @property
    def width(self) -> int:
        return int(np.diff(self.offsets).max(initial=0))

    def column(self, place: int) -> Coded:
        places = self.offsets[:-1] + place
        present = places < self.offsets[1:]
        codes = np.zeros(self.height, np.int32)
        codes[present] = self.flat.codes[places[present]].astype(np.int32) + 1
        blank = pa.array([""], self.flat.values.type)
        return Coded(codes, pa.concat_arrays([blank, self.flat.values])).take(slice(None))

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

    def add(self, block: Block) -> None:
        self.blocks.append(block)
        if len(self.blocks) % _BLOCKS_PER_PACK == 0:
            limits.check_rows(sum(one.height for one in self.blocks))
            self.blocks[-_BLOCKS_PER_PACK:] = _packed(self.blocks[-_BLOCKS_PER_PACK:])


def block_of(rows: Ragged) -> Block:
    """As a grid if most cells are there, as when only a title or a total row is short."""
    if 0 < rows.width <= WIDEST_GRID and rows.width * rows.height < 2 * len(rows.flat.codes):
        return Grid(
            rows.height, [rows.column(place) for place in range(rows.width)], np.diff(rows.offsets)
        )
    return rows


def _packed(blocks: list[Block]) -> list[Block]:
    """The same blocks with each column in memory of its own, so that it can be given back alone."""
    grids = [one for one in blocks if isinstance(one, Grid) and one.width == blocks[0].width]
    if len(grids) < len(blocks):
        return blocks

    def together(arrays: list[pa.Array]) -> list[pa.Array]:
        kind = max(arrays, key=lambda array: array.nbytes / max(len(array), 1)).type
        whole = pa.concat_arrays([array.cast(kind) for array in arrays])
        edges = np.cumsum([0, *map(len, arrays)]).tolist()
        return [whole[start:stop] for start, stop in pairwise(edges)]

    columns = []
    for parts in zip(*(grid.columns for grid in grids), strict=True):
        codes, values = (
            together([pa.array(p.codes) for p in parts]),
            together([p.values for p in parts]),
        )
        columns.append(
            [Coded(one.to_numpy(), other) for one, other in zip(codes, values, strict=True)]
        )
    return [replace(grid, columns=own) for grid, *own in zip(grids, *columns, strict=True)]
