"""Every line of every file, held compactly, and ways to go through them a slice at a time."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from arm_dash.arrays import Bools, Ints
from arm_dash.errors import InputError
from arm_dash.progress import report
from arm_dash.reading import limits
from arm_dash.reading.blocks import Block, Piece, in_order
from arm_dash.reading.columns import Column, ColumnBuilder
from arm_dash.reading.extracting import PRODUCT, Part, extract
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.plans import NoRowsError, Plan, first_plan, following_plan
from arm_dash.reading.sources import Source
from arm_dash.threads import in_threads

__all__ = ["File", "Lines", "Span", "read_lines"]

Result = TypeVar("Result")

_SPAN_LINES = 300_000


@dataclass(frozen=True)
class File:
    name: str
    first_run: int
    first_row: int  # the number that a spreadsheet would show for its first row of data
    missing: tuple[str, ...]  # columns with a role that only other files have


@dataclass(frozen=True, eq=False)
class Span:
    """Some consecutive runs, and their lines."""

    runs: slice
    lines: slice
    starts: Ints  # of the runs, counted from the span's first line

    def spread(self, per_run: NDArray[Any]) -> NDArray[Any]:
        """Each of the span's values, once for every line of its run."""
        return np.repeat(per_run, np.diff(self.starts))


@dataclass(eq=False)
class Lines:
    """Run i is the lines from `starts[i]` up to `starts[i + 1]`. See `Part`."""

    starts: Ints
    by_run: dict[str, Column]
    by_line: dict[str, Column]
    not_data: Bools
    empty: Bools
    files: Sequence[File]
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return int(self.starts[-1])

    @property
    def runs(self) -> int:
        return len(self.starts) - 1

    @property
    def products(self) -> Column:
        return self.by_line[PRODUCT]

    @cached_property
    def _edges(self) -> list[int]:
        size = max(_SPAN_LINES, len(self) // 200)
        inner = np.searchsorted(self.starts, np.arange(size, len(self), size, dtype=np.int32))
        return sorted({0, *inner.tolist(), self.runs})

    def span(self, first_run: int, last_run: int) -> Span:
        starts = self.starts[first_run : last_run + 1]
        return Span(slice(first_run, last_run), slice(starts[0], starts[-1]), starts - starts[0])

    def spans(self) -> list[tuple[int, int]]:
        return list(pairwise(self._edges)) or [(0, 0)]

    def each(self, work: Callable[[Span], Result]) -> list[Result]:
        """`work` for every span, on threads."""
        if len(spans := self.spans()) == 1:
            return [work(self.span(*spans[0]))]
        return in_threads("Cleaning", lambda runs: work(self.span(*runs)), spans)

    def where(self, test: Callable[[Span], Bools]) -> Ints:
        """The lines that pass a test."""
        return np.concatenate(self.each(lambda span: np.flatnonzero(test(span)) + span.lines.start))

    def count_by_run(self, test: Callable[[Span], Bools]) -> Ints:
        """How many lines of each run pass a test."""
        counts = np.empty(self.runs, np.int32)

        def count(span: Span) -> None:
            so_far = np.zeros(span.starts[-1] + 1, np.int32)
            np.cumsum(test(span), out=so_far[1:])
            counts[span.runs] = np.diff(so_far.take(span.starts))

        self.each(count)
        return counts

    def run_of(self, lines: Ints) -> Ints:
        return np.searchsorted(self.starts, lines.astype(np.int32), "right") - 1

    def file_of(self, runs: Ints) -> Ints:
        return np.searchsorted([file.first_run for file in self.files], runs, "right") - 1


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
        self.files.append(File(table.name, len(self.empty), first_row, missing))
        if plan.decided.layout in ("lines", "cell"):
            table.wanted = sorted(set(plan.positions.values()))

        def part(source: Block | Piece) -> Part:
            return extract(source() if callable(source) else source, plan)

        for extracted in in_order(part, chain(blocks, table.pieces)):
            progress(table.share_read)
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
    sizes = np.cumsum([0, *(source.size + 1 for source in sources)])

    def progress(number: int, share: float) -> None:
        report("Reading", (sizes[number] + min(share, 1) * sources[number].size) / sizes[-1])

    with largest.opened() as main_tables:
        main = first_plan(main_tables, options)
        for number, source in enumerate(sources):
            if source is largest:
                gatherer.add_file(main, main, partial(progress, number))
                continue
            with source.opened() as tables:
                if plan := _plan_or_skip(source, tables, main, options):
                    gatherer.add_file(plan, main, partial(progress, number))
    lines = gatherer.finish()
    if skipped := len(sources) - len(lines.files):
        lines.notes.append(f"{skipped:,} of the files had no rows.")
    return lines, main


def _plan_or_skip(source: Source, tables: Any, main: Plan, options: ReadOptions) -> Plan | None:
    try:
        return following_plan(tables, main, options)
    except NoRowsError:
        return None
    except InputError as error:
        raise InputError(
            f'"{source.name}" cannot be read together with "{main.head.table.name}". If it lists '
            f"products, give it as a product table; otherwise leave it out. {error}"
        ) from None
