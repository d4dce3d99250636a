"""Typed sources to blocks: DataFrames, Parquet files and lists of baskets."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import partial
from itertools import chain
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.errors import InputError
from arm_dash.reading import limits
from arm_dash.reading.blocks import Grid, Piece, Ragged, Table
from arm_dash.reading.cells.columns import Column, as_text, is_list, is_text
from arm_dash.threads import spans

__all__ = ["frame_table", "lists_table", "object_column", "parquet_table"]

_BLOCK_ROWS = 500_000
_BLOCK_CELLS = 50_000_000
_LISTS = (list, tuple, set, frozenset, np.ndarray)


def frame_table(frame: pd.DataFrame) -> Table:
    if frame.size and all(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes):
        pieces = iter([partial(_sparse_block, frame)])
        return Table("DataFrame", pieces, holds_lists=True, counts_empty_rows=True)
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [str(name[-1] if isinstance(name, tuple) else name) for name in frame.columns]
    numbered = names == [str(position) for position in range(len(names))]
    table = Table("DataFrame", names=names, are_names_numbers=numbered)

    def block(start: int, stop: int) -> Grid:
        table.share_read = stop / len(frame)
        wanted = table.wanted or range(len(names))
        columns = {place: _series_column(frame.iloc[start:stop, place]) for place in wanted}
        return Grid(stop - start, len(names), columns)

    table.pieces = (partial(block, *span) for span in spans(len(frame), _block_rows(len(names))))
    return table


def lists_table(baskets: Sequence[Any]) -> Table:
    if not all(isinstance(one, Iterable) and not isinstance(one, str | bytes) for one in baskets):
        raise InputError("Each basket must be a list of products, as in [['tea', 'jam'], ['tea']].")
    rows = [basket if isinstance(basket, Collection) else list(basket) for basket in baskets]

    def block(start: int, stop: int) -> Ragged:
        offsets = np.cumsum([0, *map(len, rows[start:stop])])
        return Ragged(offsets, object_column(list(chain.from_iterable(rows[start:stop]))))

    pieces = (partial(block, *span) for span in spans(len(rows), _BLOCK_ROWS // 10))
    return Table("list of baskets", pieces, holds_lists=True)


def parquet_table(name: str, file: IO[bytes], packed: int) -> Table:
    import pyarrow.parquet as pq

    damaged = InputError(f'"{name}" is not a Parquet file that can be read. Export it again.')
    try:
        schema = pq.read_schema(file)
        repeated = [f.name for f in schema if f.type in (pa.string(), pa.large_string())]
        parquet = pq.ParquetFile(file, read_dictionary=repeated, pre_buffer=False)
        groups = [parquet.metadata.row_group(group) for group in range(parquet.num_row_groups)]
    except (pa.ArrowException, KeyError, ValueError):
        raise damaged from None
    rows = sum(group.num_rows for group in groups)
    limits.check(rows, limits.MAX_ROWS, "rows", "Export a shorter period.")
    limits.check_unpacked(max(rows * 8, sum(group.total_byte_size for group in groups)), packed)
    names = [column for column in schema.names if not column.startswith("__index_level_")]
    table = Table(name, names=names)

    def block(batch: pa.RecordBatch, wanted: Sequence[int]) -> Grid:
        try:
            batch.validate(full=True)
            columns = {place: _arrow_column(batch[names[place]]) for place in wanted}
        except (pa.ArrowException, KeyError):
            raise damaged from None
        return Grid(batch.num_rows, len(names), columns)

    def pieces() -> Iterator[Piece]:
        for group in range(len(groups)):
            wanted = table.wanted or range(len(names))
            columns = [names[place] for place in wanted]
            try:
                for batch in parquet.iter_batches(_block_rows(len(names)), [group], columns):
                    table.share_read += batch.num_rows / max(rows, 1)
                    yield partial(block, batch, wanted)
            except pa.ArrowException:
                raise damaged from None

    table.pieces = pieces()
    return table


def object_column(cells: Sequence[Any]) -> Column:
    """A column of Python objects of any types, as text."""
    try:
        codes, values = pd.factorize(np.fromiter(cells, object, len(cells)), use_na_sentinel=False)
    except TypeError:  # cells such as dicts, which cannot be hashed
        return object_column([str(cell) for cell in cells])
    return Column(codes, pa.array([_written(value) for value in values], pa.string()))


def _written(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None or value is pd.NA or value is pd.NaT or value != value:
        return ""
    if isinstance(value, float | np.floating):
        number = float(value)
        return str(int(number)) if number.is_integer() and abs(number) < 2**53 else f"{number:.15g}"
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(" ", "seconds")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value.isoformat() if isinstance(value, date) else str(value)


def _block_rows(width: int) -> int:
    limits.check(width, limits.MAX_COLUMNS, "columns", "Use a row per product sold.")
    return min(_BLOCK_ROWS, _BLOCK_CELLS // max(width, 1))


def _series_column(series: "pd.Series[Any]") -> Column:
    if isinstance(series.dtype, pd.SparseDtype):
        series = pd.Series(series.to_numpy())
    if series.dtype != object:
        try:
            cells = pa.array(series)
            return _arrow_column(cells.combine_chunks() if hasattr(cells, "chunks") else cells)
        except (pa.ArrowException, UnicodeError):  # such as categories of mixed types
            pass
    objects = series.tolist()
    if not any(issubclass(kind, _LISTS) for kind in set(map(type, objects))):
        return object_column(objects)
    lists = [cell if isinstance(cell, _LISTS) else [cell] for cell in objects]
    flat = object_column(list(chain.from_iterable(lists)))
    offsets = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    return Column.of(pa.ListArray.from_arrays(offsets, flat.values.take(flat.codes)))


def _arrow_column(cells: pa.Array) -> Column:
    if pa.types.is_nested(cells.type):
        if not is_list(cells) or pa.types.is_nested(cells.type.value_type):
            return Column.empty(len(cells))
        lengths = pc.list_value_length(cells).fill_null(0).to_numpy()
        offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
        flat = _arrow_column(cells.flatten())
        names = flat.text.take(flat.codes).cast(pa.string())
        return Column.of(pa.ListArray.from_arrays(offsets, names))
    if pa.types.is_null(cells.type):
        return Column.empty(len(cells))
    if isinstance(cells.type, pa.BaseExtensionType) or pa.types.is_float16(cells.type):
        return object_column(cells.to_pylist())
    column = Column.of(cells)
    values = column.values
    if pa.types.is_timestamp(values.type):
        local = pc.local_timestamp(values) if values.type.tz else values
        values = local.cast(pa.timestamp("s"), safe=False)
    elif pa.types.is_float32(values.type) or pa.types.is_decimal(values.type):
        values = values.cast(pa.string()).cast(pa.float64())  # so that 2.55 stays 2.55
    elif pa.types.is_boolean(values.type) or pa.types.is_date(values.type):
        values = as_text(values)
    elif not (is_text(values) or pa.types.is_integer(values.type) or values.type == pa.float64()):
        written = object_column(values.to_pylist())
        values = written.values.take(written.codes)
    return Column(column.codes, values)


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
    return Ragged(offsets, Column(products[np.argsort(every, kind="stable")], names))
