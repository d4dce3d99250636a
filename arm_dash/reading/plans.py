"""Deciding how to read a table, from its first blocks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from arm_dash.errors import InputError
from arm_dash.progress import report
from arm_dash.reading.blocks import Block, Grid, Table, in_order
from arm_dash.reading.columns import Column, is_list
from arm_dash.reading.headers import Platform, find_platform
from arm_dash.reading.kinds import Kinds
from arm_dash.reading.layouts import FirstRows, find_layout, list_cell, other_columns
from arm_dash.reading.options import LAYOUTS, ROLES, QuestionError, ReadOptions
from arm_dash.reading.profiles import Profile
from arm_dash.reading.roles import find_column, find_roles
from arm_dash.reading.top import Top, column_names, find_top
from arm_dash.reading.vocabulary import PLACEHOLDERS

__all__ = [
    "Head",
    "NoRowsError",
    "Plan",
    "first_plan",
    "following_plan",
    "placeholders",
    "read_head",
    "with_role",
]

_HEAD_PIECES = 3
_FIRST_ROWS = 300
_FIRST_CELLS = 100_000
_SAMPLE_WINDOWS = 6
_WINDOW_ROWS = 1_500
_MOST_PROFILES = 300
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


@dataclass(frozen=True, eq=False)
class Plan:
    head: Head
    decided: ReadOptions
    positions: Mapping[str, int]  # where this table has each column that has a role
    not_products: Sequence[int] = ()  # in a lists or one-hot table
    platform: Platform | None = None


def placeholders(options: ReadOptions) -> tuple[str, ...]:
    return (*PLACEHOLDERS, *_FENCES) if options.cleans("placeholders") else ()


def with_role(decided: ReadOptions, roles: Sequence[str] = tuple(ROLES)) -> list[str]:
    """The columns that have one of these roles."""
    chosen = [getattr(decided, role) or () for role in roles]
    names = (name for one in chosen for name in ([one] if isinstance(one, str) else one))
    return list(dict.fromkeys(names))


def first_plan(tables: Iterator[Table], options: ReadOptions) -> Plan:
    """A plan for the first table that holds sales. Only a workbook offers more than one."""
    failure: InputError | None = None
    for table in tables:
        try:
            plan = _plan(read_head(table, options), options)
        except InputError as error:
            failure = failure or error
            continue
        first = plan.head.first
        is_notes = plan.decided.layout == "lists" and first.overlap(first.used) < 0.3
        if not (failure and is_notes):
            return plan
    raise failure or InputError("The workbook has no sheets. Export the sales again.")


def following_plan(tables: Iterator[Table], main: Plan, options: ReadOptions) -> Plan:
    """A plan for one more file, under the main file's column names."""
    table = next(tables, None)
    if table is None:
        raise InputError("The workbook has no sheets. Export the sales again.")
    head = read_head(table, options)
    places = {name.casefold(): place for place, name in enumerate(head.first.names)}
    if not head.first.header_width:
        alike = all(
            _kind(head, place) in (None, _kind(main.head, place))
            for place in main.positions.values()
        )
        same_width = len(head.first.names) <= len(main.head.first.names)
        places = {
            name.casefold(): at for name, at in main.positions.items() if alike and same_width
        }
    positions = {
        name: places[name.casefold()] for name in main.positions if name.casefold() in places
    }
    needed = with_role(main.decided, ("basket", "item"))
    if main.decided.layout == "lines" and positions.keys() >= set(needed):
        return replace(main, head=head, positions=positions)
    by_rows = main.decided.layout != "lines" and len(head.first.rows) < 10
    own = _plan(head, options.changed(layout=main.decided.layout) if by_rows else options)
    if own.decided.layout != main.decided.layout or len(own.decided.basket or ()) != len(
        main.decided.basket or ()
    ):
        raise InputError(f'It is laid out differently from "{main.head.table.name}".')
    positions = {}
    for role in ROLES:
        ours, theirs = with_role(main.decided, [role]), with_role(own.decided, [role])
        if role in ("status", "categories", "segments"):
            ours = theirs = [name for name in ours if name in theirs]
        positions |= {name: own.positions[other] for name, other in zip(ours, theirs, strict=False)}
    decided = main.decided.changed(item_separator=own.decided.item_separator)
    return replace(own, decided=decided, positions=positions)


def read_head(table: Table, options: ReadOptions) -> Head:
    blocks = []
    for block in in_order(lambda piece: piece(), islice(table.pieces, _HEAD_PIECES)):
        report("Reading", 0)
        blocks.append(block)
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
    return Head(table, top, _without_first(blocks, top.rows), first)


def _plan(head: Head, options: ReadOptions) -> Plan:
    first, table = head.first, head.table
    names = first.names
    if options.item:
        find_column(options.item, names, "item")
    layout = options.layout or ("lists" if table.holds_lists and not options.item else None)
    layout = layout or find_layout(first, options)
    has_top = table.names is None and not table.holds_lists
    decided = options.changed(
        layout=layout,
        sheet=table.sheet,
        separator=table.separator,
        skip_rows=head.top.titles if has_top else None,
        header=head.top.header is not None if has_top else None,
    )
    described: Sequence[int] = range(len(names))
    if layout == "cell":
        if not (found := list_cell(first, decided)):
            raise QuestionError(
                "No column lists products. Choose the product column.", "item", names
            )
        decided = decided.changed(item=names[found[0]], item_separator=found[1])
    elif layout != "lines":
        chosen = {names.index(find_column(name, names, "basket")) for name in with_role(options)}
        others = [] if table.holds_lists and layout == "lists" else other_columns(first, layout)
        described = sorted({*others, *chosen})
        if layout == "lists" and not options.layout and not table.holds_lists:
            _check_products_recur(head, described)
    platform = find_platform(names) if layout == "lines" else None
    wanted = {name.casefold() for name in with_role(decided)}
    profiled = [
        at for n, at in enumerate(described) if n < _MOST_PROFILES or names[at].casefold() in wanted
    ]
    decided = find_roles(_profiles(head, profiled, options), decided, platform, layout)
    positions = {name: names.index(name) for name in with_role(decided)}
    return Plan(head, decided, positions, described, platform)


def _check_products_recur(head: Head, others: Sequence[int]) -> None:
    first = head.first
    cells = [cell for at in first.used if at not in others for cell in first.columns[at]]
    is_whole_file = sum(block.height for block in head.blocks) < _FIRST_ROWS
    if not cells or (is_whole_file and len(first.rows) >= 8 and len(set(cells)) == len(cells)):
        raise QuestionError(
            f'"{head.table.name}" does not look like sales: no product occurs twice. Export the '
            "line items with their receipt numbers, or choose the layout.",
            "layout",
            LAYOUTS,
        )


def _kind(head: Head, place: int) -> str | None:
    return head.first.kind(place) if place < len(head.first.names) else None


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
        while row and not row[-1]:
            row.pop()
    return rows


def _without_first(blocks: Sequence[Block], rows: int) -> list[Block]:
    kept = []
    for block in blocks:
        if rows < block.height:
            kept.append(block.take(np.arange(rows, block.height)) if rows else block)
        rows = max(0, rows - block.height)
    return kept


def _profiles(head: Head, places: Sequence[int], options: ReadOptions) -> list[Profile]:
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
