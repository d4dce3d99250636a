"""Every line of every file, held compactly, and ways to go through them a slice at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from arm_dash.arrays import Bools, Ints
from arm_dash.reading.blocks import ranges
from arm_dash.reading.building.parts import PRODUCT
from arm_dash.reading.cells.columns import Column
from arm_dash.threads import in_threads

__all__ = ["File", "Lines", "Span"]

Result = TypeVar("Result")

_SPAN_LINES = 300_000


@dataclass(frozen=True)
class File:
    name: str
    sheet: str | None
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

    def of_runs(self, chosen: Bools) -> Ints:
        """The lines of the chosen runs."""
        runs = np.flatnonzero(chosen)
        return ranges(self.starts[runs], self.starts[runs + 1])

    def run_of(self, lines: Ints) -> Ints:
        return np.searchsorted(self.starts, lines.astype(np.int32), "right") - 1

    def file_of(self, runs: Ints) -> Ints:
        return np.searchsorted([file.first_run for file in self.files], runs, "right") - 1
