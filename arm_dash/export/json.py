"""Results as a JSON array of records."""

import json
from collections.abc import Iterator
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.export.cells import in_batches, is_list, joined, renamed

__all__ = ["json_pieces", "to_json"]

_quoted = partial(json.dumps, ensure_ascii=False)


def to_json(frame: pd.DataFrame) -> bytes:
    """Any result frame as UTF-8 JSON, a record to a line. Infinity and NaN become null.

    >>> to_json(pd.DataFrame({"items": [["Eggs", "Milk"]], "conviction": [float("inf")]}))
    b'[\\n{"items": ["Eggs", "Milk"], "conviction": null}\\n]\\n'
    """
    return b"".join(json_pieces(frame))


def json_pieces(frame: pd.DataFrame) -> Iterator[bytes]:
    """The same bytes, some whole records at a time."""
    yield b"["
    for place, records in enumerate(in_batches("Writing JSON", _records, frame)):
        yield b",\n" if place else b"\n"
        yield records
    yield b"\n]\n"


def _records(batch: pa.RecordBatch) -> pa.Buffer:
    pieces: list[str | pa.Array] = []
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        pieces += [f"{', ' if pieces else '{'}{_quoted(name)}: ", _values(column).fill_null("null")]
    records = pc.binary_join_element_wise(*pieces, "}", "")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(records)], records), ",\n")[
        0
    ].as_buffer()


def _values(column: pa.Array) -> pa.Array:
    if is_list(column):
        return pc.binary_join_element_wise("[", joined(column, _quoted, ", "), "]", "")
    if pa.types.is_string(column.type):
        return renamed(column, _quoted)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_finite(column), column, None)
    return column.cast(pa.string())
