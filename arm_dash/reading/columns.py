"""A column of text, dictionary-encoded by Arrow so that each value is handled once."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from arm_dash.arrays import Bools, Ints
from arm_dash.reading.dates import is_date, is_time
from arm_dash.reading.evidence import (
    FEW,
    HALF,
    MOST,
    SOME,
    Codes,
    Groups,
    count_codes,
    first_seen,
    spread_rows,
)
from arm_dash.reading.headings import Hint
from arm_dash.reading.numbers import (
    as_mask,
    decimal_evidence,
    is_number,
    matches,
    parse_numbers,
    plain_digits,
)
from arm_dash.threads import in_threads

__all__ = ["Coded", "Column", "Lookup", "Rows", "commonest_kind", "kind_of", "merge"]

_TELLING_CHARACTERS = 100
_DIGIT = re.compile(r"\d")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_WORDED = re.compile(r"^\d+ [A-Z][a-z]+$")
_WORDS_AMONG_DIGITS = re.compile(r" .*[^\W\d]{3}|[^\W\d]{3}.* |[^\0-˿\W]{2}")
_ONE_HASH_TABLE = 1_000_000  # more values than this are encoded in lots, to bound the memory
_LOTS = 16
_EXAMPLES = 100
_LARGEST_USUAL_COUNT = 50


@lru_cache(maxsize=20_000)  # emptied after each reading, since it holds the user's cells
def kind_of(cell: str) -> str:
    """One of "number", "date", "time", "email", "code" and "word".

    >>> [kind_of(cell) for cell in ("2,49 €", "3 May 2026", "C536379", "7 Up")]
    ['number', 'date', 'code', 'word']
    """
    cell = cell[:_TELLING_CHARACTERS]
    if cell.isdecimal():
        return "number"
    if "@" in cell and _EMAIL.fullmatch(cell):
        return "email"
    if not _DIGIT.search(cell) or _WORDED.match(cell):
        return "word"
    if is_date(cell):
        return "date"
    if is_time(cell):
        return "time"
    if is_number(cell):
        return "number"
    return "word" if _WORDS_AMONG_DIGITS.search(cell) else "code"


def commonest_kind(cells: Iterable[str], share: float = HALF) -> str | None:
    """The kind of at least `share` of the cells, if there is one."""
    counts: Counter[str] = Counter()
    for cell, times in Counter(cells).items():
        counts[kind_of(cell)] += times
    kind, count = counts.most_common(1)[0] if counts else (None, 0)
    return kind if count >= share * counts.total() else None


Rows: TypeAlias = slice | Codes


class Coded(NamedTuple):
    """Row i holds `values[codes[i]]`."""

    codes: Codes
    values: pa.Array

    @classmethod
    def of(cls, cells: pa.Array) -> "Coded":
        """Null is the empty text."""
        if not pa.types.is_dictionary(cells.type):
            cells = pc.dictionary_encode(cells)
        values, codes = cells.dictionary.cast(pa.string()).fill_null(""), cells.indices
        if codes.null_count:
            codes = codes.cast(pa.int32()).fill_null(len(values))
            values = pa.concat_arrays([values, pa.array([""])])
        # In Arrow's memory, which unlike NumPy's goes back to the system once it is let go.
        kind = pa.from_numpy_dtype(_code_type(len(values)))
        return cls(codes.cast(kind, safe=False).to_numpy(), values)

    @classmethod
    def blank(cls, rows: int) -> "Coded":
        return cls(np.zeros(rows, np.uint8), pa.array([""]))

    def take(self, rows: Rows | Bools) -> "Coded":
        """Some of the rows, with the values that they use and an empty first one."""
        codes, used = self.codes[rows], np.zeros(len(self.values), bool)
        used[:1] = self.values[:1].to_pylist() == [""]
        used[codes] = True
        if used.all():
            return Coded(codes, self.values)
        renumbered = (np.cumsum(used, dtype=np.int32) - 1).astype(_code_type(int(used.sum())))
        return Coded(renumbered[codes], self.values.filter(used))

    def cells(self, rows: Rows = slice(None)) -> list[str]:
        cells: list[str] = self.values.take(self.codes[rows]).to_pylist()
        return cells


class Lookup(NamedTuple):
    """A number or a flag for each line, by way of a column's codes."""

    codes: Codes
    values: NDArray[Any]

    def at(self, rows: Rows) -> NDArray[Any]:
        return self.values.take(self.codes[rows])


class Column:
    """Its values are trimmed, distinct and all in use, and value 0 is the empty text.

    The cells are encoded on first use, so a column that no step looks at costs little.
    """

    def __init__(
        self, name: str, source: Callable[[], Coded], hint: Hint | None = None, table: str = ""
    ) -> None:
        self.name, self.hint, self._source = name, hint, source
        self.table = table  # the related table that it was joined from, if any

    @classmethod
    def stacked(cls, like: "Column", parts: Sequence["Column | int"]) -> "Column":
        """One column below another. A number stands for so many empty cells."""

        def source() -> Coded:
            pieces = [Coded.blank(p) if isinstance(p, int) else p.coded for p in parts]
            stops = np.cumsum([len(piece.codes) for piece in pieces]).tolist()
            whole = merge(pieces)
            for part, start, stop in zip(parts, [0, *stops], stops, strict=False):
                if isinstance(part, Column):  # so that the cells are not held twice
                    part._source = lambda a=start, b=stop: whole.take(slice(a, b))  # type: ignore[misc]
                    del part.coded
            return whole

        return like.holding(source)

    def holding(self, source: Callable[[], Coded]) -> "Column":
        """A column of this name, with other cells."""
        return Column(self.name, source, self.hint, self.table)

    def hinted(self, hint: Hint | None) -> "Column":
        return Column(self.name, lambda: self.coded, hint, self.table)

    def take(self, rows: Rows) -> "Column":
        return self.holding(lambda: self.coded.take(rows))

    def rewritten(self, values: pa.Array) -> "Column":
        """With each value replaced by its counterpart."""
        if values.equals(self.values):
            return self
        return self.holding(lambda: merge([Coded(self.codes, values)]))

    def as_ids(self) -> "Column":
        """With plain digits, and without the ".0" of ids that were saved as floats."""
        ids = plain_digits(self.values)
        if pc.any(pc.ends_with(ids, ".0")).as_py():
            ids = pc.replace_substring_regex(ids, r"^(\d+)\.0$", r"\1")
        return self.rewritten(ids)

    def ranks(self, rows: Rows) -> Ints:
        """Numbers that grow as these rows' ids do: "9" comes before "10"."""
        texts = self.values.take(self.codes[rows])
        padded = pc.utf8_lpad(texts, pc.max(pc.utf8_length(texts)).as_py() or 0)
        return np.asarray(pc.rank(padded, tiebreaker="dense"), np.int64)

    def matching(self, pattern: str) -> Lookup:
        return Lookup(self.codes, matches(self.values, pattern))

    @cached_property
    def coded(self) -> Coded:
        coded = self._source()
        self._source = lambda: coded  # lets go of the raw cells
        return coded

    @property
    def codes(self) -> Codes:
        return self.coded.codes

    @property
    def values(self) -> pa.Array:
        return self.coded.values

    @property
    def role(self) -> str | None:
        return self.hint.role if self.hint else None

    @property
    def rank(self) -> float:
        return self.hint.rank if self.hint else np.inf

    @property
    def is_surely_named(self) -> bool:
        return bool(self.hint and self.hint.is_sure)

    @property
    def distinct(self) -> int:
        return len(self.values) - 1

    @cached_property
    def counts(self) -> Ints:
        """How many rows hold each value."""
        return count_codes(self.codes, len(self.values))

    @cached_property
    def filled(self) -> float:
        """The share of cells that are not empty."""
        return int(np.count_nonzero(self.codes)) / max(len(self.codes), 1)

    @property
    def repeats(self) -> float:
        """The share of filled cells whose value came before."""
        return 1 - self.distinct / max(round(self.filled * len(self.codes)), 1)

    @cached_property
    def groups(self) -> Groups:
        """Rows from all over the table, grouped by this column."""
        return Groups.whole(self.codes, len(self.values))

    @cached_property
    def examples(self) -> list[str]:
        """Filled cells from all over the table."""
        codes = self.codes[spread_rows(len(self.codes))]
        codes = np.sort(codes[codes > 0]) if codes.any() else np.arange(1, len(self.values))
        examples: list[str] = self.values.take(codes[:: len(codes) // _EXAMPLES + 1]).to_pylist()
        return examples

    def share(self, pattern: str) -> float:
        """The share of the examples that hold a pattern."""
        return float(matches(pa.array(self.examples), pattern).mean()) if self.examples else 0.0

    @cached_property
    def kind(self) -> str | None:
        """What most cells are: see `kind_of`. Numbers with codes among them are codes."""
        kinds = Counter(map(kind_of, self.examples))
        ids = kinds["code"] + kinds["number"]
        if ids > HALF * kinds.total() and kinds["code"] > 2 * FEW * ids:
            return "code"
        usual = [kind for kind, count in kinds.items() if count >= HALF * kinds.total()]
        return max(usual, default="word" if kinds else None)

    @cached_property
    def numbers(self) -> Lookup:
        """Good enough to judge a column by. Money is read with more care."""
        mark = decimal_evidence(self.values) or "point"
        return Lookup(self.codes, parse_numbers(self.values, mark))

    @cached_property
    def is_measure(self) -> bool:
        """Whether these are prices or weights. Ids that went through a float end in a bare .0."""
        return self.kind == "number" and self.share(r"^-?\d+(\.0)?$") < MOST

    @property
    def is_code(self) -> bool:
        return self.kind == "code" or (self.kind == "number" and not self.is_measure)

    @cached_property
    def is_count(self) -> bool:
        """Mostly small, positive and whole, with 1 among the commoner values."""
        if self.kind != "number":
            return False
        numbers = parse_numbers(pa.array(self.examples))
        usual = np.mean((numbers > 0) & (numbers <= _LARGEST_USUAL_COUNT) & (numbers % 1 == 0))
        ones, zeros = np.mean(np.abs(numbers) == 1), np.mean(numbers == 0)
        return bool(usual > HALF and zeros < SOME and ones > max(2 * FEW, 1 / (self.distinct + 2)))


def merge(pieces: list[Coded], placeholders: Collection[str] = ()) -> Coded:
    """The pieces as one `Column` holds them. The list is emptied, to free each once it is used."""
    parts = [(piece.codes, len(piece.values)) for piece in reversed(pieces)]
    texts, total = [pa.array([""])], sum(len(part) for part, _ in parts)
    if total < _ONE_HASH_TABLE and len(pieces) > 1:  # tidying each would cost more than it saves
        pieces[:] = [Coded(pieces[0].codes, _joined([piece.values for piece in pieces]))]
    while pieces:
        texts.append(_tidied(pieces.pop(0).values, placeholders))
    values = _joined(texts)
    del texts
    _release(total)
    lookup, values = _distinct(values)
    lookup = lookup[1:].astype(_code_type(len(values)))
    _release(total)
    codes, start = np.empty(total, lookup.dtype), 0
    while parts:
        part, size = parts.pop()
        codes[start : start + len(part)] = lookup[part]
        lookup, start = lookup[size:], start + len(part)
    _release(total)
    return Coded(codes, values)


def _joined(texts: Sequence[pa.Array]) -> pa.Array:
    is_long = sum(text.nbytes for text in texts) >= 2**31 or len({text.type for text in texts}) > 1
    return pa.concat_arrays([text.cast(pa.large_string()) for text in texts] if is_long else texts)


def _tidied(values: pa.Array, placeholders: Collection[str]) -> pa.Array:
    values = pc.utf8_trim_whitespace(values)
    is_meaningless = pc.is_in(values, pa.array(placeholders, values.type))
    return pc.if_else(is_meaningless, "", values) if is_meaningless.true_count else values


def _release(rows: int) -> None:
    """Arrow keeps freed memory for later, which after a long column is gigabytes."""
    if rows >= _ONE_HASH_TABLE:
        pa.default_memory_pool().release_unused()


def _distinct(values: pa.Array) -> tuple[Codes, pa.Array]:
    """A code for each value, and the distinct values in the order of their first appearance."""
    if len(values) < _ONE_HASH_TABLE:
        encoded = pc.dictionary_encode(values)
        return encoded.indices.to_numpy(), encoded.dictionary
    lengths, before, after = pc.binary_length(values).to_numpy(), values[:-1], values[1:]
    longer = np.diff(lengths)
    if ((longer > 0) | ((longer == 0) & as_mask(pc.less_equal(before, after)))).all():
        is_new = np.append(True, as_mask(pc.not_equal(before, after)))  # as receipt numbers come
        return np.cumsum(is_new, dtype=np.int32) - 1, values.filter(is_new)
    text, stops = np.frombuffer(values.buffers()[2], np.uint8), lengths.cumsum(dtype=lengths.dtype)
    lots = np.zeros(len(values), np.uint8)
    for from_end in (1, 2):  # ids differ most in their last characters
        lots = lots * 11 + text[(stops - from_end).clip(0)] * (lengths >= from_end)
    lots %= _LOTS
    del longer, lengths, stops
    _release(len(values))

    def encode(lot: int) -> Ints:
        return np.asarray(pc.dictionary_encode(values.filter(lots == lot)).indices)

    codes, known = np.empty(len(values), np.int32), 0
    for lot, part in enumerate(in_threads("Grouping", encode, range(_LOTS))):
        codes[lots == lot] = part + known
        known += int(part.max(initial=-1)) + 1
    _release(len(values))
    renumbered, is_first = first_seen(codes, known)
    return renumbered[codes], values.filter(is_first)


def _code_type(total: int) -> type[np.integer[Any]]:
    return np.uint8 if total <= 2**8 else np.uint16 if total <= 2**16 else np.int32
