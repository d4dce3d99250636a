"""How the reader weighs evidence: its few thresholds, and counts over columns of codes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from arm_dash.arrays import Bools, Ints
from arm_dash.threads import in_threads, spans

Codes: TypeAlias = NDArray[np.integer[Any]]  # 0 stands for an empty cell
Rows: TypeAlias = slice | Codes
_Result = TypeVar("_Result")

# Every check is in terms of these shares. An effect on more than FEW is worth a question.
FEW, SOME, HALF, MOST, NEARLY_ALL = 0.05, 0.2, 0.5, 0.8, 0.95
ENOUGH = 5  # cases, for a pattern to be more than chance

SPAN_LINES = 300_000  # worked on at a time, so that no step needs a wide copy of a whole column
_SAMPLE_ROWS = 10_000
_FEWEST_GROUPS = 10


class Lookup(NamedTuple):
    """A number or a flag for each line, by way of a column's codes."""

    codes: Codes
    values: NDArray[Any]

    def at(self, rows: Rows) -> NDArray[Any]:
        return self.values.take(self.codes[rows])

    def rows(self, flags: Bools | None = None) -> Ints:
        """The lines whose value is flagged."""
        wanted = self if flags is None else Lookup(self.codes, flags)
        return where(len(self.codes) if wanted.values.any() else 0, wanted.at)


@dataclass(frozen=True, eq=False)
class Groups:
    """Rows drawn from the whole table, so that its order does not matter, and their groups."""

    rows: Ints
    codes: Codes

    @classmethod
    def whole(cls, codes: Codes, total: int) -> "Groups":
        """Every row of some values."""
        chosen = np.arange(total) > 0
        if len(codes) > _SAMPLE_ROWS:
            wanted = max(total * _SAMPLE_ROWS // len(codes), _FEWEST_GROUPS)
            chosen &= np.random.default_rng(0).random(total, np.float32) < wanted / total
        rows = Lookup(codes, chosen).rows()[: 5 * _SAMPLE_ROWS]
        return cls(rows, codes[rows])

    @classmethod
    def thinned(cls, codes: Codes) -> "Groups":
        """Some rows of every common value."""
        rows = spread_rows(len(codes))
        rows = rows[codes[rows] > 0]
        return cls(rows, codes[rows])

    def within(self, *others: Codes) -> "Groups":
        """The groups, parted by further columns."""
        return Groups(self.rows, combined([self.codes, *(other[self.rows] for other in others)]))

    @property
    def total(self) -> int:
        return len(pc.unique(pa.array(self.codes)))

    def agreement(self, values: Codes) -> float:
        """The chance that a row and another of its group hold the same value. NaN if none has."""
        values = values[self.rows]
        groups, values = self.codes[values > 0], values[values > 0]
        groups = combined([groups]) if groups.max(initial=0) > _SAMPLE_ROWS * ENOUGH else groups
        cells = combined([(groups.astype(np.int64) << 32) | values])
        others, alike = np.bincount(groups)[groups] - 1, np.bincount(cells)[cells] - 1
        return float((alike[others > 0] / others[others > 0]).mean()) if others.any() else np.nan


def spread_rows(total: int) -> Ints:
    """All rows of a small table, or a seeded draw from a large one."""
    if total <= _SAMPLE_ROWS:
        return np.arange(total)
    stride = total / _SAMPLE_ROWS
    jitter = np.random.default_rng(0).integers(int(stride), size=_SAMPLE_ROWS)
    return (np.arange(_SAMPLE_ROWS) * stride).astype(np.int64) + jitter


def by_span(total: int, work: Callable[[slice], _Result]) -> list[_Result]:
    """The work done on each span of the rows, on several threads if there are many."""
    if total <= 2 * SPAN_LINES:
        return [work(slice(0, total))]
    return in_threads("Cleaning", work, [slice(*span) for span in spans(total, SPAN_LINES)])


def where(total: int, test: Callable[[slice], Bools]) -> Ints:
    """The rows that pass a test."""

    def found(span: slice) -> Ints:
        rows: Ints = np.add(np.flatnonzero(test(span)), span.start, dtype=np.int32)
        return rows

    return np.concatenate(by_span(total, found))


def changes(*columns: Codes) -> Ints:
    """The rows at which any of the columns differs from the row above, the first included."""

    def differs(span: slice) -> Bools:
        found, first = np.zeros(span.stop - span.start, bool), int(span.start == 0)
        found[:first] = True
        for codes in columns:
            some = codes[span.start + first - 1 : span.stop]
            found[first:] |= some[1:] != some[:-1]
        return found

    return where(len(columns[0]), differs)


def combined(parts: Sequence[NDArray[Any]]) -> Ints:
    """A code from 0 up for each combination of values, in the order of first appearance."""

    def encoded(values: NDArray[Any]) -> Ints:
        return np.asarray(pc.dictionary_encode(pa.array(values)).indices)

    codes = encoded(parts[0])
    for part in parts[1:]:
        codes = encoded((codes.astype(np.int64) << 32) | encoded(part))
    return codes


def pair_counts(first: Codes, second: Codes, counts: Ints) -> tuple[Ints, Ints, Ints]:
    """Each pair of codes that occurs, and how often. `counts` are those of `first`.

    Most codes have one partner, so one is noted for each, and only the exceptions are sorted.
    """
    usual, odd = exceptions(first, second, len(counts))
    pairs, times = np.unique((first[odd].astype(np.int64) << 32) | second[odd], return_counts=True)
    used = np.flatnonzero(counts)
    usual_times = (counts - np.bincount(first[odd], minlength=len(counts)))[used]
    return (
        np.append(used, pairs >> 32),
        np.append(usual[used], pairs & (2**32 - 1)),
        np.append(usual_times, times),
    )


def first_known(groups: Codes, values: Codes, total: int) -> Codes:
    """For each group, the first of its values that is not 0."""
    found = np.zeros(total, values.dtype)
    for start, stop in reversed(spans(len(groups), SPAN_LINES)):
        heads = changes(groups[start:stop], values[start:stop]) + start
        known = heads.compress(values.take(heads) > 0)[::-1]
        found[groups.take(known)] = values.take(known)
    return found


def first_rows(codes: Codes, total: int) -> Codes:
    """For each code, the first row that holds it, counted from 1. It is 0 if none does."""
    found = np.zeros(total, np.int32)
    found[codes[::-1]] = np.arange(len(codes), 0, -1, dtype=np.int32)
    return found


def last_filled(codes: Codes) -> Ints:
    """For each row, the nearest at or above it that is not empty."""
    return np.maximum.accumulate(np.where(codes > 0, np.arange(len(codes), dtype=np.int32), 0))


def whole_groups(groups: Codes, rows: Ints) -> Ints:
    """All rows of the groups that these rows belong to."""
    chosen = np.zeros(int(groups.max()) + 1, bool)
    chosen[groups[rows]] = True
    return Lookup(groups, chosen).rows()


def exceptions(groups: Codes, values: Codes, total: int) -> tuple[Codes, Ints]:
    """One value of each group, and the rows that hold another."""
    usual = np.zeros(total, values.dtype)
    usual[groups] = values
    return usual, where(len(groups), lambda span: usual.take(groups[span]) != values[span])


def ranges(starts: Ints, stops: Ints) -> Ints:
    """Every position from each start up to its stop.

    >>> ranges(np.array([1, 7]), np.array([3, 8])).tolist()
    [1, 2, 7]
    """
    if len(starts) and (starts[1:] == stops[:-1]).all():
        return np.arange(starts[0], stops[-1])
    lengths = stops - starts
    return np.repeat(stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
