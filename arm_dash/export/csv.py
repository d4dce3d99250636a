"""CSV that Excel opens correctly. The page and the command both write it here."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from arm_dash.export.cells import as_arrow, in_batches, with_text

__all__ = ["csv_pieces", "to_csv"]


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
    yield from in_batches("Writing CSV", _rows, frame)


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
