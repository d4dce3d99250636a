"""A column as a small code per row and a list of values, so that each value is handled once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from arm_dash.arrays import Bools
from arm_dash.threads import in_threads

__all__ = ["Codes", "Column", "ColumnBuilder", "Rows", "as_text", "bools", "is_list", "is_text"]

Codes: TypeAlias = NDArray[np.integer[Any]]
Rows: TypeAlias = slice | Codes

_VALUES_PER_MERGE = 500_000
_MOSTLY_DISTINCT = 1_000_000
_LOTS = 16


@dataclass(frozen=True, eq=False)
class Column:
    """Row i holds `values[codes[i]]`.

    Values are text, or numbers, timestamps or lists where the source was typed. Some may be
    unused, and they may repeat unless `is_distinct`.
    """

    codes: Codes
    values: pa.Array
    is_distinct: bool = False

    @classmethod
    def of(cls, cells: pa.Array) -> "Column":
        if is_list(cells):
            return cls(np.arange(len(cells), dtype=np.int32), cells)
        if not pa.types.is_dictionary(cells.type):
            cells = pc.dictionary_encode(cells, null_encoding="encode")
        values, codes = cells.dictionary, cells.indices
        if codes.null_count:
            codes = codes.cast(pa.int32()).fill_null(len(values))
            values = pa.concat_arrays([values, pa.nulls(1, values.type)])
        return cls(codes.to_numpy(), values.fill_null("") if is_text(values) else values)

    @classmethod
    def empty(cls, rows: int) -> "Column":
        return cls(np.zeros(rows, np.uint8), pa.array([""]))

    @classmethod
    def joined(cls, parts: Sequence["Column"]) -> "Column":
        """One column below another."""
        if len(parts) < 2:
            return parts[0] if parts else cls.empty(0)
        firsts = np.cumsum([0, *(len(part.values) for part in parts)], dtype=np.int32)
        codes = [part.codes + first for part, first in zip(parts, firsts, strict=False)]
        return cls(np.concatenate(codes), _concatenated([part.values for part in parts]))

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def text(self) -> pa.Array:
        """The values as text."""
        return as_text(self.values)

    @cached_property
    def blank(self) -> Bools:
        """Which values are empty."""
        if is_text(self.values):
            return bools(pc.equal(self.values, ""))
        return bools(pc.is_null(self.values, nan_is_null=True))

    def filled(self) -> Bools:
        """Which rows are not empty."""
        return ~self.blank[self.codes]

    def take(self, rows: Rows | Bools) -> "Column":
        """Some of the rows, with only the values that they use."""
        codes = self.codes[rows]
        used = np.zeros(len(self.values), bool)
        used[codes] = True
        if used.all():
            return Column(codes, self.values, self.is_distinct)
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return Column(renumbered[codes], self.values.filter(used), self.is_distinct)

    def distinct(self) -> "Column":
        """The same cells, with equal codes wherever the values are equal."""
        if self.is_distinct:
            return self
        merged = (
            Column.of(self.values) if len(self.values) < _MOSTLY_DISTINCT else _of_many(self.values)
        )
        return Column(_narrow(merged.codes, len(merged.values))[self.codes], merged.values, True)

    def tidied(self, placeholders: Sequence[str]) -> "Column":
        """Without spaces around values, and with placeholders empty."""
        if not is_text(self.values):
            return self
        values = pc.utf8_trim_whitespace(self.values)
        meaningless = pc.is_in(values, pa.array(placeholders, values.type))
        if pc.any(meaningless).as_py():
            values = pc.if_else(meaningless, "", values)
        return Column(self.codes, values)

    def cells(self, rows: Rows = slice(None)) -> list[str]:
        """Some rows as text."""
        cells: list[str] = as_text(self.values.take(self.codes[rows])).to_pylist()
        return cells


class ColumnBuilder:
    """Gathers the pieces of a long column, in one or two bytes a row where its values allow."""

    def __init__(self) -> None:
        self._values: list[pa.Array] = []
        self._known = 0
        self._codes = bytearray()  # grows in place, unlike an array
        self._type: np.dtype[Any] = np.dtype(np.uint8)
        self._waiting: list[Column] = []
        self._waiting_values = 0
        self._waiting_rows = 0

    def add(self, piece: Column) -> None:
        self._waiting.append(piece)
        self._waiting_values += len(piece.values)
        self._waiting_rows += len(piece)
        if self._waiting_values + self._waiting_rows // 8 > _VALUES_PER_MERGE:
            self._merge()

    def finish(self) -> Column:
        self._merge()
        values = _concatenated(self._values) if self._values else pa.array([""])
        return Column(np.frombuffer(self._codes, self._type), values, len(self._values) == 1)

    def _merge(self) -> None:
        if not self._waiting:
            return
        fresh = [piece.values for piece in self._waiting]
        if self._known > _MOSTLY_DISTINCT:  # receipt numbers or times: merging would save little
            self._values += fresh
            lookup: Codes = np.arange(self._known, self._known + self._waiting_values)
            self._known += self._waiting_values
        else:
            merged = Column.of(_concatenated([*self._values, *fresh]))
            self._recode(merged.codes[: self._known], len(merged.values))
            lookup = merged.codes[self._known :]
            self._values, self._known = [merged.values], len(merged.values)
        lookup = _narrow(lookup, self._known)
        if lookup.dtype != self._type:
            self._codes = bytearray(np.frombuffer(self._codes, self._type).astype(lookup.dtype))
            self._type = lookup.dtype
        for piece in self._waiting:
            self._codes += lookup.take(piece.codes).data
            lookup = lookup[len(piece.values) :]
        self._waiting, self._waiting_values, self._waiting_rows = [], 0, 0

    def _recode(self, new_codes: Codes, total: int) -> None:
        """Earlier codes change only if typed values had to become text, and two of them met."""
        if not np.array_equal(new_codes, np.arange(len(new_codes))):
            recoded = _narrow(new_codes, total)[np.frombuffer(self._codes, self._type)]
            self._codes, self._type = bytearray(recoded), recoded.dtype


def is_text(values: pa.Array) -> bool:
    return bool(pa.types.is_string(values.type) or pa.types.is_large_string(values.type))


def is_list(values: pa.Array) -> bool:
    return isinstance(values.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def bools(mask: pa.Array) -> Bools:
    flags: Bools = mask.to_numpy(zero_copy_only=False)
    return flags


def as_text(values: pa.Array) -> pa.Array:
    """Typed values as a person would write them: 17850.0 is "17850", and null is empty."""
    if is_text(values):
        return values
    if is_list(values):
        return pc.binary_join(values.cast(pa.list_(pa.string())), ", ").fill_null("")
    text = values.cast(pa.string())
    if pa.types.is_floating(values.type):
        whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**53))
        digits = pc.if_else(whole, values, 0).cast(pa.int64()).cast(pa.string())
        text = pc.if_else(pc.is_nan(values), "", pc.if_else(whole, digits, text))
    return text.fill_null("")


def _of_many(cells: pa.Array) -> Column:
    """`Column.of` for millions of values, which in one hash table would take gigabytes."""
    if not cells.null_count and pc.all(pc.less_equal(cells[:-1], cells[1:])).as_py():
        is_new = np.concatenate([[True], bools(pc.not_equal(cells[:-1], cells[1:]))])
        return Column(np.cumsum(is_new, dtype=np.int32) - 1, cells.filter(is_new))
    cells = as_text(cells)
    width = np.int32 if cells.type == pa.string() else np.int64
    offsets: Codes = np.frombuffer(cells.buffers()[1], width)
    starts, stops = (offsets[cells.offset + end :][: len(cells)] for end in (0, 1))
    text = np.frombuffer(cells.buffers()[2] or b"\0", np.uint8)
    lots = np.zeros(len(cells), np.uint8)
    for from_end in (1, 2):  # ids differ most in their last characters
        lots = lots * 11 + text.take(stops - from_end, mode="clip") * (stops - from_end >= starts)
    lots %= _LOTS
    parts = in_threads("Grouping", lambda lot: Column.of(cells.filter(lots == lot)), range(_LOTS))
    codes, known = np.empty(len(cells), np.int32), 0
    for lot, part in enumerate(parts):
        codes[lots == lot] = part.codes + known
        known += len(part.values)
    return Column(codes, _concatenated([part.values for part in parts]))


def _concatenated(arrays: Sequence[pa.Array]) -> pa.Array:
    if len(arrays) == 1:
        return arrays[0]
    too_long = sum(array.nbytes for array in arrays) >= 2**31 and is_text(arrays[0])
    if too_long or len({array.type for array in arrays}) > 1:
        arrays = [as_text(array).cast(pa.large_string()) for array in arrays]
    return pa.concat_arrays(arrays)


def _narrow(codes: Codes, total: int) -> Codes:
    return codes.astype(np.uint8 if total <= 2**8 else np.uint16 if total <= 2**16 else np.int32)
