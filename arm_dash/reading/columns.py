"""A column of text, dictionary-encoded by Arrow so that each value is handled once."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.arrays import Bools, Ints
from arm_dash.baskets import count_codes
from arm_dash.progress import report
from arm_dash.reading import checks, numbers
from arm_dash.reading.checks import FEW, HALF, MOST, SOME, Codes, Groups, Lookup, Rows
from arm_dash.reading.dates import is_date, is_time
from arm_dash.reading.headings import NO_HINT, NUMERIC_ROLES, Hint
from arm_dash.reading.numbers import is_among, matches, parse_numbers
from arm_dash.threads import in_order

_TELLING_CHARACTERS = 100
_DIGIT = re.compile(r"\d")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_WORDED = re.compile(r"^(\d+ [A-Z][a-z]+|#\S+/0!)$")  # 7 Up, or a spreadsheet's #DIV/0!
_WORDS_AMONG_DIGITS = re.compile(r" .*[^\W\d]{3}|[^\W\d]{3}.* |[^\0-˿\W]{2}")
_MARKED_ID = r"""^(?:(\d+)\.00?|'(.*[^'])|="(.*)")$"""
_DRESSED_NUMBER = r"^(0+[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)$"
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
    if numbers.is_number(cell):
        return "number"
    return "word" if _WORDS_AMONG_DIGITS.search(cell) else "code"


def commonest_kind(cells: Iterable[str], share: float = HALF) -> str | None:
    """The kind of at least `share` of the cells, if there is one."""
    counts = Counter(map(kind_of, cells))
    kind, count = counts.most_common(1)[0] if counts else (None, 0)
    return kind if count >= share * counts.total() else None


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


@dataclass(eq=False)
class Column:
    """Its values are trimmed, distinct and all in use, and value 0 is the empty text."""

    name: str
    source: Coded | Callable[[], Coded]  # a function puts the work off until a step needs it
    hint: Hint = NO_HINT
    table: str = ""  # the related table that it was joined from, if any

    def stacked(self, parts: Sequence["Column | int"]) -> "Column":
        """A column of this name with the parts' cells. A number stands for so many empty ones."""

        def source() -> Coded:
            pieces = [Coded.blank(p) if isinstance(p, int) else p.coded for p in parts]
            edges = np.cumsum([0, *(len(piece.codes) for piece in pieces)]).tolist()
            whole = merge(pieces)
            for part, span in zip(parts, map(slice, edges, edges[1:]), strict=True):
                if isinstance(part, Column):  # so that the cells are not held twice
                    part.source = partial(whole.take, span)
            return whole

        return replace(self, source=source)

    def take(self, rows: Rows) -> "Column":
        return replace(self, source=lambda: self.coded.take(rows))

    def as_ids(self) -> "Column":
        """With plain digits, and without the marks of a float or of a spreadsheet's text."""
        if not self.not_digits[1:].any():
            return self
        ids = numbers.plain_digits(self.values)
        if matches(ids.filter(self.not_digits), _MARKED_ID).any():
            ids = pc.replace_substring_regex(ids, _MARKED_ID, r"\1\2\3")
        return self if ids is self.values else replace(self, source=merge([Coded(self.codes, ids)]))

    def with_twins_joined(self, padded: bool) -> "Column":
        """1,017 is the same id as 1017, and so is 001017 if `padded`."""
        is_dressed = np.asarray(pc.starts_with(self.values, "0")) & padded | self.not_digits
        is_dressed[is_dressed] = matches(self.values.filter(is_dressed), _DRESSED_NUMBER)
        if not 0 < is_dressed.sum() < self.distinct:
            return self
        plain = pc.replace_substring_regex(self.values.filter(is_dressed), "^0+|,", "")
        has_twin = pc.is_in(plain, self.values)
        is_dressed[is_dressed] = np.asarray(has_twin)
        if not is_dressed.any():
            return self
        ids = pc.replace_with_mask(self.values, pa.array(is_dressed), plain.filter(has_twin))
        return replace(self, source=merge([Coded(self.codes, ids)]))

    def ranks(self, rows: Rows) -> Ints:
        """Numbers that grow as these rows' ids do: "9" comes before "10"."""
        texts = self.values.take(self.codes[rows])
        padded = pc.utf8_lpad(texts, pc.max(pc.utf8_length(texts)).as_py() or 0)
        return np.asarray(pc.rank(padded, tiebreaker="dense"), np.int64)

    def matches(self, pattern: str) -> Bools:
        """Which of the values hold a pattern."""
        return matches(self.values, pattern)

    @property
    def coded(self) -> Coded:
        if not isinstance(self.source, Coded):
            self.source = self.source()
        return self.source

    @property
    def codes(self) -> Codes:
        return self.coded.codes

    @property
    def values(self) -> pa.Array:
        return self.coded.values

    @property
    def role(self) -> str | None:
        return self.hint.role

    @property
    def distinct(self) -> int:
        return len(self.values) - 1

    @cached_property
    def not_digits(self) -> Bools:
        """Which values are more than plain digits. Of a million ids, only these need a look."""
        return ~np.asarray(pc.ascii_is_decimal(self.values))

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
        codes = self.codes[checks.spread_rows(len(self.codes))]
        codes = np.sort(codes[codes > 0]) if codes.any() else np.arange(1, len(self.values))
        examples: list[str] = self.values.take(codes[:: len(codes) // _EXAMPLES + 1]).to_pylist()
        return examples

    def share(self, pattern: str) -> float:
        """The share of the examples that hold a pattern."""
        return float(matches(pa.array(self.examples), pattern).mean()) if self.examples else 0.0

    @cached_property
    def kind(self) -> str | None:
        """What most cells are: see `kind_of`. Ids may mix numbers and codes, unlike amounts."""
        kinds = Counter(map(kind_of, self.examples))
        ids = 0 if self.role in NUMERIC_ROLES else kinds["code"] + kinds["number"]
        if ids > HALF * kinds.total() and kinds["code"] > 2 * FEW * ids:
            return "code"
        usual = [kind for kind, count in kinds.items() if count >= HALF * kinds.total()]
        return max(usual, default="word" if kinds else None)

    @cached_property
    def numbers(self) -> Lookup:
        """Good enough to judge a column by. Money is read with more care."""
        return Lookup(self.codes, parse_numbers(self.values))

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
        found = parse_numbers(pa.array(self.examples), "point")
        usual = np.mean((found > 0) & (found <= _LARGEST_USUAL_COUNT) & (found % 1 == 0))
        ones, zeros = np.mean(np.abs(found) == 1), np.mean(found == 0)
        return bool(usual > HALF and zeros < SOME and ones > max(2 * FEW, 1 / (self.distinct + 2)))


def merge(pieces: Sequence[Coded], placeholders: Collection[str] = ()) -> Coded:
    """The pieces, one below another, as a `Column` holds them."""
    return merge_blocks([[piece] for piece in pieces], [placeholders])[0]


def merge_blocks(blocks: list[list[Coded]], placeholders: Sequence[Collection[str]]) -> list[Coded]:
    """The same for several columns. Each block is emptied once it is used, to free its memory."""
    edges = np.cumsum([0, *(len(block[0].codes) for block in blocks if block)]).tolist()
    is_large = edges[-1] > checks.SPAN_LINES
    each: Any = partial(in_order, waiting=lambda: report("Reading", 1)) if is_large else map

    def unify(place: int) -> tuple[list[Codes], Coded]:
        lookups, values = _unified([block[place].values for block in blocks], placeholders[place])
        return lookups, Coded(np.empty(edges[-1], _code_type(len(values))), values)

    def fill(number: int) -> None:
        for piece, (lookups, whole) in zip(blocks[number], unified, strict=True):
            here = whole.codes[edges[number] : edges[number + 1]]
            lookups[number].take(piece.codes, out=here, mode="clip")
        blocks[number].clear()

    unified = list(each(unify, range(len(placeholders))))
    for _ in each(fill, range(len(edges) - 1)):
        if is_large:  # Arrow keeps freed memory for later, which in the end is gigabytes
            pa.default_memory_pool().release_unused()
    return [whole for _, whole in unified]


def _unified(parts: list[pa.Array], placeholders: Collection[str]) -> tuple[list[Codes], pa.Array]:
    """For each part, where its values stand among the trimmed and distinct ones of all."""
    kind = pa.large_string() if sum(part.nbytes for part in parts) >= 2**31 else pa.string()
    trimmed = (part if (one := pc.utf8_trim_whitespace(part)) == part else one for part in parts)
    lookup, texts = _distinct(pa.chunked_array([[""], *(one.cast(kind) for one in trimmed)], kind))
    if (is_empty := is_among(texts, [*placeholders, ""]))[1:].any():
        lookup = np.where(is_empty, 0, np.cumsum(~is_empty, dtype=np.int32))[lookup]
        texts = pa.concat_arrays([texts[:1], texts.filter(~is_empty)])
    lookup = lookup[1:].astype(_code_type(len(texts)))
    return np.split(lookup, np.cumsum([len(part) for part in parts], dtype=int)), texts


def _distinct(texts: pa.ChunkedArray) -> tuple[Codes, pa.Array]:
    """A code for each text, and the distinct texts in the order of their first appearance."""
    if len(texts) > checks.SPAN_LINES:  # receipt numbers and times in order need no hash table
        before, after, longer = texts[:-1], texts[1:], np.diff(pc.binary_length(texts))
        if ((longer > 0) | ((longer == 0) & np.asarray(pc.less_equal(before, after)))).all():
            is_new = np.append(True, np.asarray(pc.not_equal(before, after)))
            return np.cumsum(is_new, dtype=np.int32) - 1, texts.filter(is_new).combine_chunks()
    encoded = pc.dictionary_encode(texts).chunks
    return np.concatenate([one.indices for one in encoded]), encoded[-1].dictionary


def _code_type(total: int) -> type[np.integer[Any]]:
    return np.uint8 if total <= 2**8 else np.uint16 if total <= 2**16 else np.int32
