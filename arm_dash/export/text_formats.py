"""Any result as CSV or JSON. The page and the command both write them here.

The work is on Arrow columns, so that each distinct name is handled once, not once for each rule.
"""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from arm_dash.progress import report
from arm_dash.threads import in_order, spans

ROWS_PER_TASK = 25_000

_AMBIGUOUS_IN_A_LIST = re.compile(r"""(^| )\+( |$)|^"|^'[=+@\t\r-]""")
_quoted = partial(json.dumps, ensure_ascii=False)


def _in_batches(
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
    if _is_list(column) or any(is_kind(column.type) for is_kind in kinds):
        return column
    return column.cast(pa.string())


def _is_list(column: pa.Array) -> bool:
    """Whether each cell is a list of names."""
    return bool(pa.types.is_list(column.type) or pa.types.is_large_list(column.type))


def _renamed(names: pa.Array, rename: Callable[[str], str]) -> pa.Array:
    """`rename(name)` for every name."""
    coded = names.cast(pa.string()).dictionary_encode()
    distinct = [rename(name) for name in coded.dictionary.to_pylist()]
    return pa.array(distinct, pa.string()).take(coded.indices)


def _joined(lists: pa.Array, rename: Callable[[str], str], separator: str) -> pa.Array:
    """Each list of names as one text."""
    offsets = pc.subtract(lists.offsets, lists.offsets[0]).cast(pa.int32())
    names = _renamed(lists.flatten(), rename)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, names), separator)


def in_a_list(name: str) -> str:
    """A name as it stands in a list joined by " + ": quoted only if it could be misread.

    >>> in_a_list("Salt, coarse"), in_a_list("Salt + vinegar")
    ('Salt, coarse', '"Salt + vinegar"')
    """
    return '"' + name.replace('"', '""') + '"' if _AMBIGUOUS_IN_A_LIST.search(name) else name


def with_text(column: pa.Array) -> pa.Array:
    """The column, with any lists of names written as "Bread + Eggs"."""
    return _joined(column, in_a_list, " + ") if _is_list(column) else column


def to_csv(frame: pd.DataFrame) -> bytes:
    """Any result frame as UTF-8 CSV, with the byte order mark by which Excel knows the encoding.

    >>> frame = pd.DataFrame({"items": [["Eggs", "Milk"], ["=1+1"]], "count": [3, 2]})
    >>> print(to_csv(frame).decode("utf-8-sig"), end="")
    items,count
    "Eggs + Milk",3
    "'=1+1",2
    """
    return b"".join(csv_pieces(frame))


def csv_pieces(frame: pd.DataFrame) -> Iterator[bytes]:
    """The same bytes, some whole rows at a time."""
    names = _never_a_formula(pa.array(as_arrow(frame.head(1)).schema.names)).to_pylist()
    # Arrow would quote every heading. This quotes those that need it, as with a \r in them.
    header = pd.DataFrame(columns=names).to_csv(index=False, lineterminator="\r\n")
    yield (header.removesuffix("\r\n") + "\n").encode("utf-8-sig")
    yield from _in_batches("Writing CSV", _rows, frame)


def _rows(batch: pa.RecordBatch) -> pa.Buffer:
    columns = [_never_a_formula(with_text(column)) for column in batch.columns]
    written = pa.BufferOutputStream()
    options = pyarrow.csv.WriteOptions(include_header=False)
    pyarrow.csv.write_csv(pa.record_batch(columns, names=batch.schema.names), written, options)
    return written.getvalue()


def _never_a_formula(column: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run."""
    if not pa.types.is_string(column.type):
        return column
    risky = pc.is_in(pc.utf8_slice_codeunits(column, 0, 1), pa.array(list("=+-@\t\r")))
    if not risky.true_count:
        return column
    return pc.if_else(risky, pc.utf8_replace_slice(column, 0, 0, "'"), column)


def to_json(frame: pd.DataFrame) -> bytes:
    """Any result frame as UTF-8 JSON, a record to a line. Infinity and NaN become null.

    >>> to_json(pd.DataFrame({"items": [["Eggs", "Milk"]], "conviction": [float("inf")]}))
    b'[\\n{"items": ["Eggs", "Milk"], "conviction": null}\\n]\\n'
    """
    return b"".join(json_pieces(frame))


def json_pieces(frame: pd.DataFrame) -> Iterator[bytes]:
    """The same bytes, some whole records at a time."""
    yield b"["
    for place, records in enumerate(_in_batches("Writing JSON", _records, frame)):
        yield b",\n" if place else b"\n"
        yield records
    yield b"\n]\n"


def _records(batch: pa.RecordBatch) -> pa.Buffer:
    pieces: list[str | pa.Array] = []
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        pieces += [f"{', ' if pieces else '{'}{_quoted(name)}: ", _values(column).fill_null("null")]
    records = pc.binary_join_element_wise(*pieces, "}", "")
    [text] = pc.binary_join(pa.ListArray.from_arrays([0, len(records)], records), ",\n")
    return text.as_buffer()


def _values(column: pa.Array) -> pa.Array:
    if _is_list(column):
        return pc.binary_join_element_wise("[", _joined(column, _quoted, ", "), "]", "")
    if pa.types.is_string(column.type):
        return _renamed(column, _quoted)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_finite(column), column, None)
    return column.cast(pa.string())
