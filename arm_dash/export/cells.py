"""Any result frame as Arrow columns, so that each distinct name is handled once, not per rule."""

import re
from collections.abc import Callable, Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.progress import report
from arm_dash.threads import in_order, spans

__all__ = ["as_arrow", "in_batches", "is_list", "joined", "listed", "renamed", "with_text"]

ROWS_PER_TASK = 25_000

_AMBIGUOUS_IN_A_LIST = re.compile(r"""(^| )\+( |$)|^"|^'[=+@\t\r-]""")


def in_batches(
    stage: str, write: Callable[[pa.RecordBatch], pa.Buffer], frame: pd.DataFrame
) -> Iterator[bytes]:
    """`write(batch)` for each run of rows, on several threads. Only a few exist at a time."""
    bounds = spans(len(frame), ROWS_PER_TASK)
    runs = (frame.iloc[start:stop] for start, stop in bounds)
    for done, piece in enumerate(in_order(lambda run: write(as_arrow(run)).to_pybytes(), runs)):
        report(stage, done / len(bounds))
        yield piece


def as_arrow(frame: pd.DataFrame) -> pa.RecordBatch:
    """The frame's columns, led by its index if that holds names. NaN becomes null."""
    columns = list(frame.items())
    if not pd.api.types.is_integer_dtype(frame.index):
        columns.insert(0, (frame.index.name or "item", frame.index.to_series()))
    return pa.record_batch(
        [_plain(pa.array(values, from_pandas=True)) for _, values in columns],
        names=[str(name) for name, _ in columns],
    )


def _plain(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column of numbers, truth values, text or lists of text."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("s"), safe=False)
        if pc.all(pc.equal(column, pc.floor_temporal(column, unit="day"))).as_py():
            column = column.cast(pa.date32())
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)
    if is_list(column) or any(is_kind(column.type) for is_kind in kinds):
        return column
    return column.cast(pa.string())


def is_list(column: pa.Array) -> bool:
    """Whether each cell is a list of names."""
    return bool(pa.types.is_list(column.type) or pa.types.is_large_list(column.type))


def renamed(names: pa.Array, rename: Callable[[str], str]) -> pa.Array:
    """`rename(name)` for every name."""
    coded = names.cast(pa.string()).dictionary_encode()
    distinct = [rename(name) for name in coded.dictionary.to_pylist()]
    return pa.array(distinct, pa.string()).take(coded.indices)


def joined(lists: pa.Array, rename: Callable[[str], str], separator: str) -> pa.Array:
    """Each list of names as one text."""
    offsets = pc.subtract(lists.offsets, lists.offsets[0]).cast(pa.int32())
    names = renamed(lists.flatten(), rename)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, names), separator)


def listed(name: str) -> str:
    """A name as it stands in a list joined by " + ": quoted only if it could be misread.

    >>> listed("Salt, coarse"), listed("Salt + vinegar")
    ('Salt, coarse', '"Salt + vinegar"')
    """
    return '"' + name.replace('"', '""') + '"' if _AMBIGUOUS_IN_A_LIST.search(name) else name


def with_text(column: pa.Array) -> pa.Array:
    """The column, with any lists of names written as "Bread + Eggs"."""
    return joined(column, listed, " + ") if is_list(column) else column
