"""A sheet below its header: named columns, and a sample of rows to judge the layout by."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from arm_dash.arrays import Bools, Ints
from arm_dash.reading.checks import NEARLY_ALL
from arm_dash.reading.columns import Coded, Column, commonest_kind, merge, merge_blocks
from arm_dash.reading.header import Top, column_names, find_top, numbered_columns
from arm_dash.reading.headings import NO_HINT, Hint, hint_for
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.sheets import WIDEST_GRID, Block, Grid, Ragged, Sheet
from arm_dash.reading.vocabulary import PLACEHOLDERS, RULE

_SAMPLE_ROWS = 150  # from each of the top, the middle and the end
_SAMPLE_CELLS, _TELLING_CELLS = 50_000, 50
_FENCES = ("```", "```csv", "```tsv", "```text")  # around text copied from a chat or a README


@dataclass(frozen=True, eq=False)
class Table:
    """Sample rows are trimmed, with placeholders emptied and no empty cells at their ends."""

    sheet: Sheet  # without its blocks
    top: Top
    height: int
    columns: Sequence[Column]
    header_width: int  # 0 if the table has no header
    header_cells: int  # counting empty ones at the end
    sample: Sequence[Sequence[str]]
    ragged: Ragged | None  # all cells, where most rows are far shorter than the longest

    @property
    def name(self) -> str:
        return self.sheet.title or self.sheet.file

    @property
    def has_rows(self) -> bool:
        return bool(self.sample or (self.sheet.layout and self.height))

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def samples(self) -> list[list[str]]:
        """The sample's filled cells, by column."""
        columns: list[list[str]] = [[] for _ in self.columns]
        for row in self.sample:
            for column, cell in zip(columns, row, strict=False):
                if cell:
                    column.append(cell)
        return columns

    @cached_property
    def used(self) -> list[int]:
        return [place for place, cells in enumerate(self.samples) if cells]

    @cached_property
    def numbered(self) -> list[int]:
        return numbered_columns(self.names[: self.header_width])

    @cached_property
    def _spread(self) -> Counter[str]:
        return Counter(cell for cells in self.samples for cell in set(map(str.casefold, cells)))

    def kind(self, place: int) -> str | None:
        cells = self.samples[place] if place < len(self.samples) else []
        return commonest_kind(cells[:: len(cells) // _TELLING_CELLS + 1])

    def overlap(self, places: Sequence[int]) -> float:
        """The share of these columns' cells whose value also occurs in another column."""
        shared = [self._spread[cell.casefold()] > 1 for at in places for cell in self.samples[at]]
        return sum(shared) / max(len(shared), 1)

    def is_full(self, place: int) -> bool:
        return len(self.samples[place]) >= NEARLY_ALL * len(self.sample) - 2

    def is_unique(self, place: int) -> bool:
        return len(set(self.samples[place])) == len(self.samples[place]) and self.is_full(place)

    def with_role(self, *roles: str) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def cells(
        self, places: Sequence[int], keep: Callable[[Coded], Bools]
    ) -> tuple[Ints, Ints, Coded]:
        """The row, place and text of these columns' cells whose value passes, in row order."""
        if self.ragged:
            flat, offsets = self.ragged.flat, self.ragged.offsets
            cells = np.flatnonzero(keep(flat)[flat.codes])
            rows = np.repeat(np.arange(self.height), np.diff(offsets))[cells]
            wanted = np.isin(at := cells - offsets[rows], places)
            return rows[wanted], at[wanted], flat.take(cells[wanted])
        columns = [self.columns[place].coded for place in places]
        found = [np.flatnonzero(keep(column)[column.codes]) for column in columns]
        text = merge([Coded(c.codes[at], c.values) for c, at in zip(columns, found, strict=True)])
        rows = np.concatenate([np.empty(0, np.intp), *found])
        order = np.argsort(rows, kind="stable")
        at = np.repeat(np.array(places, np.intp), [len(part) for part in found])
        return rows[order], at[order], text.take(order)


def placeholders(options: ReadOptions) -> tuple[str, ...]:
    return (*PLACEHOLDERS, *_FENCES) if options.cleans("placeholders") else ()


def table_of(sheet: Sheet, options: ReadOptions) -> Table:
    """The table takes the sheet's blocks over. It may have no rows."""
    blocks, empty = sheet.blocks, placeholders(options)
    first = _rows(blocks, 0, _SAMPLE_ROWS + (options.skip_rows or 0), empty)
    are_numbers = list(sheet.names or ()) == list(map(str, range(len(sheet.names or ()))))
    if sheet.layout:
        top = Top(0, first[0] if options.header and first else None)
    else:
        top = find_top(first, options) if are_numbers else Top(0, None)
    header = top.header or sheet.names
    header_cells = sum(block.width for block in _between(blocks, top.titles, top.titles + 1))
    blocks = _between(blocks, top.rows, sum(block.height for block in blocks))
    height = sum(block.height for block in blocks)
    sample = first[top.rows :]
    for start in (height // 2, height - _SAMPLE_ROWS):
        if height >= 4 * _SAMPLE_ROWS:
            sample += _rows(blocks, start, start + _SAMPLE_ROWS, empty)
    if height < 4 * _SAMPLE_ROWS:
        sample += _rows(blocks, len(sample), height, empty)
    sample = [row for row in sample if row and row != top.header]
    names = column_names(header, max((block.width for block in blocks), default=0))
    header_width = len(header or ()) if top.header or not are_numbers else 0
    hints = [hint_for(name) if at < header_width else NO_HINT for at, name in enumerate(names)]
    sheet.blocks, ragged = [], None
    sources: Sequence[Coded | Callable[[], Coded]]
    if all(map(_is_dense, blocks)):
        pieces = [[block.column(place) for place in range(len(names))] for block in blocks]
        del blocks  # so that each is freed once it is merged
        sources = merge_blocks(pieces, [_empty_in(hint, empty) for hint in hints])
    else:
        parts = [block.ragged() for block in blocks]
        offsets = np.cumsum(np.concatenate([[0], *(np.diff(part.offsets) for part in parts)]))
        ragged = Ragged(offsets, merge([part.flat for part in parts], empty))
        sources = [partial(ragged.column, place) for place in range(len(names))]
    columns = list(map(Column, names, sources, hints))
    header_cells *= bool(top.header)
    return Table(sheet, top, height, columns, header_width, header_cells, sample, ragged)


def _is_dense(block: Block) -> bool:
    """Whether most cells are there, as when only a title or a total row is short."""
    if isinstance(block, Grid):
        return True
    return block.width <= WIDEST_GRID and block.width * block.height <= 2 * len(block.flat.codes)


def _empty_in(hint: Hint, empty: Sequence[str]) -> list[str]:
    """As a store or a region, NA is North America."""
    return [text for text in empty if text != "NA" or hint.role not in ("store", "segments")]


def _between(blocks: Sequence[Block], start: int, stop: int) -> list[Block]:
    kept = []
    for block in blocks:
        if start < block.height and stop > max(start, 0):
            is_whole = start <= 0 and stop >= block.height
            kept.append(block if is_whole else block.between(max(start, 0), stop))
        start, stop = start - block.height, stop - block.height
    return kept


def _rows(blocks: Sequence[Block], start: int, stop: int, empty: Sequence[str]) -> list[list[str]]:
    """Fewer rows of a very wide table."""
    widths = (b.width if isinstance(b, Grid) else len(b.flat.codes) // b.height for b in blocks)
    if (width := max(widths, default=0)) * _SAMPLE_ROWS > _SAMPLE_CELLS:
        stop -= _SAMPLE_ROWS - max(_SAMPLE_CELLS // width, _SAMPLE_ROWS // 10)
    rows = [row for block in _between(blocks, start, stop) for row in block.rows()]
    blank, rule = frozenset(empty), re.compile(RULE)
    for row in rows:
        row[:] = ["" if cell in blank else cell for cell in map(str.strip, row)]
        while row and (not row[-1] or rule.match(row[-1])):
            row.pop()
    return rows
