"""Typed sources to sheets of text: DataFrames, Arrow streams, Parquet and lists of baskets."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date, datetime
from itertools import chain
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.errors import InputError
from arm_dash.progress import report
from arm_dash.reading import limits
from arm_dash.reading.columns import Coded
from arm_dash.reading.sheets import LIST_MARK, Grid, Ragged, Sheet, gathered
from arm_dash.threads import in_order, spans

# Longer blocks leave fewer values to merge, but a small table must still keep every core busy.
_BLOCKS_WANTED, _BLOCK_ROWS = 8, (250_000, 2**20)
_BLOCK_CELLS = 50_000_000
_LARGEST_EXACT_FLOAT = 2**53
LISTS = (list, tuple, set, frozenset, np.ndarray)
_ARROW_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


def frame_sheet(frame: pd.DataFrame) -> Sheet:
    if frame.size and all(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes):
        return Sheet("DataFrame", [_sparse_block(frame)], layout="lists", counts_empty_rows=True)
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [str(name[-1] if isinstance(name, tuple) else name) for name in frame.columns]
    return _sheet("DataFrame", names, [frame.reset_index(drop=True)], len(frame), _frame_as_text)


def lists_sheet(baskets: Sequence[Any], name: str = "list of baskets") -> Sheet:
    if not all(isinstance(one, Iterable) and not isinstance(one, str | bytes) for one in baskets):
        raise InputError("Each basket must be a list of products, as in [['tea', 'jam'], ['tea']].")
    rows = [basket if isinstance(basket, Collection) else list(basket) for basket in baskets]
    flat = objects_as_text(list(chain.from_iterable(rows)))
    return Sheet(name, [Ragged(np.cumsum([0, *map(len, rows)]), flat)], layout="lists")


def arrow_sheet(stream: Any) -> Sheet:
    """From any object with `__arrow_c_stream__`, such as a Polars frame or a query's result."""
    name = type(stream).__name__
    try:
        reader = pa.RecordBatchReader.from_stream(stream)
        return _sheet(name, reader.schema.names, reader, limits.ROWS.most, _batch_as_text)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The {name} cannot be read as a table of columns: {error}") from None


def parquet_sheet(name: str, file: IO[bytes], packed: int) -> Sheet:
    import pyarrow.parquet as pq

    try:
        schema = pq.read_schema(file)
        repeated = [f.name for f in schema if f.type in (pa.string(), pa.large_string())]
        parquet = pq.ParquetFile(file, read_dictionary=repeated, pre_buffer=False)
        groups = [parquet.metadata.row_group(group) for group in range(parquet.num_row_groups)]
        limits.ROWS.check(total := sum(group.num_rows for group in groups))
        limits.check_unpacked(max(total * 8, sum(one.total_byte_size for one in groups)), packed)
        names = [column for column in schema.names if not column.startswith("__index_level_")]
        batches = chain.from_iterable(
            parquet.iter_batches(_block_rows(total, len(names)), [group], names)
            for group in range(len(groups))
        )
        return _sheet(name, names, batches, total, _batch_as_text)
    except InputError:
        raise
    except (pa.ArrowException, KeyError, ValueError):
        message = f'"{name}" is not a Parquet file that can be read. Export it again.'
        raise InputError(message) from None


def _sheet(
    name: str, names: list[str], batches: Iterable[Any], rows: int, as_text: Callable[[Any], Grid]
) -> Sheet:
    """From batches of any size, which hold up to so many rows in all."""
    size, done = _block_rows(rows, len(names)), 0

    def pieces() -> Iterator[Any]:
        nonlocal done
        for batch in batches if names else ():
            for start, stop in spans(len(batch), size):
                yield batch[start:stop]
                done += stop - start

    blocks = in_order(as_text, pieces(), lambda: report("Reading", done / max(rows, 1)))
    return Sheet(name, gathered(blocks), names)


def _frame_as_text(frame: pd.DataFrame) -> Grid:
    return Grid(len(frame), [_series_as_text(cells) for _, cells in frame.items()])


def _batch_as_text(batch: pa.RecordBatch) -> Grid:
    batch.validate(full=True)
    return Grid(len(batch), [_arrow_as_text(column) for column in batch.columns])


def objects_as_text(cells: Sequence[Any]) -> Coded:
    """Python objects of any types, as a person would write them: 17850.0 is "17850"."""
    try:
        codes, values = pd.factorize(np.fromiter(cells, object, len(cells)), use_na_sentinel=False)
    except TypeError:  # lists and dicts cannot be hashed
        return objects_as_text([_written(cell) for cell in cells])
    # Most of a workbook's cells are floats, which Arrow writes far faster.
    is_float = np.array([type(value) is float for value in values], bool)
    texts = np.empty(len(values), object)
    texts[is_float] = _values_as_text(pa.array(values[is_float], pa.float64())).to_pylist()
    texts[~is_float] = [_written(value) for value in values[~is_float]]
    return Coded(codes.astype(np.int32), pa.array(texts, pa.string()))


def _written(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, LISTS):
        return f"[{LIST_MARK.join(['', *map(_written, value), ''])}]"
    if value is None or value is pd.NA or value is pd.NaT or value != value:
        return ""
    if isinstance(value, float | np.floating):
        is_whole = float(value).is_integer() and abs(float(value)) < _LARGEST_EXACT_FLOAT
        return str(int(value)) if is_whole else str(value)
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(" ", "seconds")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value.isoformat() if isinstance(value, date) else _written(str(value))


def _block_rows(rows: int, width: int) -> int:
    limits.COLUMNS.check(width)
    wanted = int(np.clip(rows // _BLOCKS_WANTED, *_BLOCK_ROWS))
    return min(wanted, _BLOCK_CELLS // max(width, 1))


def _series_as_text(series: "pd.Series[Any]") -> Coded:
    if isinstance(series.dtype, pd.SparseDtype):
        series = pd.Series(series.to_numpy())
    if series.dtype != object:
        try:
            cells = pa.array(series)
            return _arrow_as_text(cells.combine_chunks() if hasattr(cells, "chunks") else cells)
        except (pa.ArrowException, UnicodeError):  # such as categories of mixed types
            pass
    return objects_as_text(series.tolist())


def _arrow_as_text(cells: pa.Array) -> Coded:
    is_list = isinstance(cells.type, _ARROW_LISTS) and not pa.types.is_nested(cells.type.value_type)
    if pa.types.is_null(cells.type) or (pa.types.is_nested(cells.type) and not is_list):
        return Coded.blank(len(cells))
    if is_list or isinstance(cells.type, pa.BaseExtensionType) or pa.types.is_float16(cells.type):
        return objects_as_text(cells.to_pylist())
    if pa.types.is_string_view(cells.type):
        cells = cells.cast(pa.string())
    coded = cells if pa.types.is_dictionary(cells.type) else pc.dictionary_encode(cells)
    text = _values_as_text(coded.dictionary)
    found = Coded.of(pa.DictionaryArray.from_arrays(coded.indices, text, safe=False))
    return found.take(slice(None)) if coded is cells else found  # categories may be unused


def _values_as_text(values: pa.Array) -> pa.Array:
    kind = values.type
    if pa.types.is_timestamp(kind):
        local = pc.local_timestamp(values) if kind.tz else values
        return local.cast(pa.timestamp("s"), safe=False).cast(pa.string())
    if pa.types.is_floating(kind):
        whole = pc.less(pc.abs(values), float(_LARGEST_EXACT_FLOAT))
        whole = pc.and_(whole, pc.equal(pc.floor(values), values))
        digits = pc.if_else(whole, values, 0).cast(pa.int64(), safe=False).cast(pa.string())
        text = pc.if_else(whole, digits, values.cast(pa.string()))
        return pc.if_else(pc.is_nan(values), "", text)
    if pa.types.is_duration(kind) or "binary" in str(kind) or "interval" in str(kind):
        return pa.array(map(_written, values.to_pylist()), pa.string())
    return values.cast(pa.string())


def _sparse_block(frame: pd.DataFrame) -> Ragged:
    """A sparse one-hot frame as lists of its column names, without ever making it dense."""
    rows = []
    for _, series in frame.items():
        cells: Any = series.array
        if pd.notna(cells.fill_value) and cells.fill_value:
            cells = pd.arrays.SparseArray(cells.to_dense(), fill_value=0)
        if cells.sp_values.dtype.kind not in "biuf":
            raise InputError("A sparse frame must hold numbers or booleans, a column per product.")
        rows.append(cells.sp_index.indices[cells.sp_values > 0])
    products = np.repeat(np.arange(len(rows), dtype=np.int32), [len(found) for found in rows])
    every = np.concatenate(rows)
    offsets = np.concatenate([[0], np.cumsum(np.bincount(every, minlength=len(frame)))])
    names = pa.array([str(name) for name in frame.columns])
    return Ragged(offsets, Coded(products[np.argsort(every, kind="stable")], names))
