"""Streaming every file through its plan, into one set of lines."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain

import numpy as np

from arm_dash.errors import InputError
from arm_dash.progress import report
from arm_dash.reading import limits
from arm_dash.reading.blocks import Block, Piece, Table
from arm_dash.reading.building.extracting import extract
from arm_dash.reading.building.lines import File, Lines
from arm_dash.reading.building.parts import Part
from arm_dash.reading.cells.columns import ColumnBuilder
from arm_dash.reading.formats.sources import Source
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.planning.heads import NoRowsError
from arm_dash.reading.planning.plans import Plan, first_plan, following_plan, same_sheets
from arm_dash.threads import in_order

__all__ = ["read_lines"]


class _Gatherer:
    """Takes the parts of one file after another."""

    def __init__(self) -> None:
        self.by_run: defaultdict[str, ColumnBuilder] = defaultdict(ColumnBuilder)
        self.by_line: defaultdict[str, ColumnBuilder] = defaultdict(ColumnBuilder)
        self.stops, self.not_data, self.empty = bytearray(4), bytearray(), bytearray()
        self.files: list[File] = []
        self.line_total = 0

    def add_file(self, plan: Plan, main: Plan, progress: Callable[[float], None]) -> None:
        table, blocks = plan.head.table, plan.head.blocks
        missing = tuple(name for name in main.positions if name not in plan.positions)
        first_row = plan.head.top.rows + 1
        self.files.append(File(table.name, table.sheet, len(self.empty), first_row, missing))
        if plan.decided.layout in ("lines", "cell"):
            table.wanted = sorted(set(plan.positions.values()))

        def part(source: Block | Piece) -> Part:
            return extract(source() if callable(source) else source, plan)

        for extracted in in_order(
            part, chain(blocks, table.pieces), lambda: progress(table.share_read)
        ):
            self._add(extracted)
        blocks.clear()

    def _add(self, part: Part) -> None:
        stops = np.cumsum(part.lengths) + self.line_total
        self.line_total += int(part.lengths.sum())
        limits.check(
            max(self.line_total, len(self.empty)),
            limits.MAX_ROWS,
            "rows",
            "Export a shorter period.",
        )
        self.stops += stops.astype(np.int32).data
        self.not_data += part.not_data.data
        self.empty += part.empty.data
        for builders, columns in ((self.by_run, part.by_run), (self.by_line, part.by_line)):
            for name, column in columns.items():
                builders[name].add(column)

    def finish(self) -> Lines:
        return Lines(
            np.frombuffer(self.stops, np.int32),
            {name: self.by_run.pop(name).finish() for name in list(self.by_run)},
            {name: self.by_line.pop(name).finish() for name in list(self.by_line)},
            np.frombuffer(self.not_data, bool),
            np.frombuffer(self.empty, bool),
            self.files,
        )


def read_lines(sources: Sequence[Source], options: ReadOptions) -> tuple[Lines, Plan]:
    """The lines of all the files in order, and the plan of the largest, which the others follow."""
    gatherer, largest = _Gatherer(), max(sources, key=lambda source: source.size)
    skipped: list[str] = []
    sizes = np.cumsum([0, *(source.size + 1 for source in sources)])

    def progress(number: int, share: float) -> None:
        report("Reading", (sizes[number] + min(share, 1) * sources[number].size) / sizes[-1])

    with largest.opened() as main_tables:
        main = first_plan(main_tables, options)
        for number, source in enumerate(sources):
            with nullcontext(main_tables) if source is largest else source.opened() as tables:
                first = main if source is largest else _plan_or_skip(source, tables, main, options)
                for plan in same_sheets(first, tables, options) if first else ():
                    gatherer.add_file(plan, main, partial(progress, number))
                skipped += [] if first else [source.name]
    if not gatherer.empty:
        raise InputError("There are no rows to read. Export a period that has sales.")
    lines = gatherer.finish()
    lines.notes += [f'"{name}" has no rows.' for name in skipped]
    return lines, main


def _plan_or_skip(
    source: Source, tables: Iterator[Table], main: Plan, options: ReadOptions
) -> Plan | None:
    try:
        return following_plan(tables, main, options)
    except NoRowsError:
        return None
    except InputError as error:
        raise InputError(
            f'"{source.name}" cannot be read together with "{main.head.table.name}". If it lists '
            f"products, give it as a product table; otherwise leave it out. {error}"
        ) from None
