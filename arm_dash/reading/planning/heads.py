"""The start of a table: its titles and header, its first rows, and a sample of its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from arm_dash.errors import InputError
from arm_dash.progress import report
from arm_dash.reading.blocks import Block, Grid, Table
from arm_dash.reading.cells.columns import Column, is_list
from arm_dash.reading.cells.kinds import Kinds
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.planning.first_rows import FirstRows
from arm_dash.reading.planning.profiles import Profile
from arm_dash.reading.planning.top import Top, column_names, find_top
from arm_dash.reading.vocabulary import PLACEHOLDERS, RULE
from arm_dash.threads import in_order

__all__ = ["Head", "NoRowsError", "placeholders", "read_head", "sample_columns"]

_HEAD_PIECES = 3
_FIRST_ROWS = 300
_FIRST_CELLS = 100_000
_SAMPLE_WINDOWS = 6
_WINDOW_ROWS = 1_500
_FENCES = ("```", "```csv", "```tsv", "```text")  # around text copied from a chat or a README


class NoRowsError(InputError):
    """Among several files, one such as this does no harm."""


@dataclass(frozen=True, eq=False)
class Head:
    """The start of a table."""

    table: Table
    top: Top
    blocks: list[Block]  # without the rows of `top`
    first: FirstRows
    header_cells: int  # counting empty ones at the end


def placeholders(options: ReadOptions) -> tuple[str, ...]:
    return (*PLACEHOLDERS, *_FENCES) if options.cleans("placeholders") else ()


def read_head(table: Table, options: ReadOptions) -> Head:
    pieces = islice(table.pieces, _HEAD_PIECES)
    blocks = list(in_order(lambda piece: piece(), pieces, lambda: report("Reading", 0)))
    rows, kinds = _first_rows(blocks, options), Kinds()
    if table.holds_lists:
        top = Top(0, None) if not options.header else Top(0, rows[0])
    elif table.names is None or table.are_names_numbers:
        top = find_top(rows, options, kinds)
    else:
        top = Top(0, None)
    data = [row for row in rows[top.rows :] if row and row != top.header]
    if not data and not (table.holds_lists and blocks):
        found = "has column names but no rows" if top.header or table.names else "is empty"
        raise NoRowsError(f'"{table.name}" {found}. Export it again, for a period that has sales.')
    header = top.header or table.names
    names = column_names(header, max(map(len, data), default=0))
    is_named = top.header is not None or not (header is None or table.are_names_numbers)
    grids = [block for block in blocks if isinstance(block, Grid)]
    lists = {at for grid in grids for at, column in grid.columns.items() if is_list(column.values)}
    first = FirstRows(data, names, len(header or ()) if is_named else 0, kinds, sorted(lists))
    at_header = _without_first(blocks, top.titles)[0].take(np.arange(1))
    header_cells = at_header.width if top.header else 0
    return Head(table, top, _without_first(blocks, top.rows), first, header_cells)


def _first_rows(blocks: Sequence[Block], options: ReadOptions) -> list[list[str]]:
    empty = frozenset(placeholders(options))
    rows: list[list[str]] = []
    wanted = _FIRST_ROWS + (options.skip_rows or 0)
    for block in blocks:
        cells_per_row = (
            block.width if isinstance(block, Grid) else len(block.flat) / max(block.height, 1)
        )
        affordable = max(20, int(_FIRST_CELLS / max(cells_per_row, 1))) + (options.skip_rows or 0)
        if (count := min(block.height, min(wanted, affordable) - len(rows))) > 0:
            rows += block.take(np.arange(count)).rows()
    for row in rows:
        row[:] = ["" if cell in empty else cell for cell in map(str.strip, row)]
        while row and (not row[-1] or re.match(RULE, row[-1])):
            row.pop()
    return rows


def _without_first(blocks: Sequence[Block], rows: int) -> list[Block]:
    kept = []
    for block in blocks:
        if rows < block.height:
            kept.append(block.take(np.arange(rows, block.height)) if rows else block)
        rows = max(0, rows - block.height)
    return kept


def sample_columns(head: Head, places: Sequence[int], options: ReadOptions) -> list[Profile]:
    """Profiles from windows of consecutive rows spread over the head, without its empty rows."""
    if not places:
        return []
    total = sum(block.height for block in head.blocks)
    rows = np.arange(total)
    if total > _SAMPLE_WINDOWS * _WINDOW_ROWS:
        rows = rows[rows % (total // _SAMPLE_WINDOWS + 1) < _WINDOW_ROWS]
    samples = []
    for block in head.blocks:
        samples.append(block.take(rows[(rows >= 0) & (rows < block.height)]))
        rows = rows - block.height
    columns = []
    for place in places:
        joined = Column.joined([sample.column(place) for sample in samples])
        columns.append(Column(joined.codes, joined.text).tidied(placeholders(options)).distinct())
    cells = np.sum([column.filled() for column in columns], axis=0)
    is_data = cells >= min(2, np.median(cells)) if len(places) > 2 else cells > 0
    if is_data.any() and not is_data.all():
        columns = [column.take(is_data) for column in columns]
    first = head.first
    return [
        Profile(first.names[place], column, first.kinds, place < first.header_width)
        for place, column in zip(places, columns, strict=True)
    ]
