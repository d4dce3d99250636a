"""Delimited text to blocks of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, repeat
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from arm_dash.errors import InputError
from arm_dash.reading import limits
from arm_dash.reading.blocks import Block, Grid, Piece, Ragged, Table
from arm_dash.reading.cells.columns import Column
from arm_dash.reading.formats.decoding import not_a_table, to_utf8, wrong_encoding
from arm_dash.reading.options import ReadOptions

__all__ = ["text_table"]

_SEPARATORS = "\t;|,"  # a comma is the likeliest to be part of a name or a number, so it is last
_SAMPLE_BYTES = 64_000
_CHUNK_BYTES = (2**18, *[2**22] * 15, 2**24)  # small at first, so that a small file uses every core
_WIDEST_GRID = 300  # beyond this, handling columns one by one costs more than it saves
_WEB_PAGE = re.compile(r"(?i)\s*<(\?xml|!doctype|html|table|meta|style)")
_DOCUMENT = re.compile(r'\s*(%PDF|\{\\rtf|(\[\s*)?\{\s*"[^"]*"\s*:)')
_OPEN_QUOTE = "A quotation mark may have been opened and never closed."


def text_table(
    name: str, file: IO[bytes], share_read: Callable[[], float], options: ReadOptions
) -> Table:
    table = Table(name, encoding=options.encoding)

    def chunks() -> Iterator[bytes]:
        for size in chain(_CHUNK_BYTES, repeat(_CHUNK_BYTES[-1])):
            if not (chunk := file.read(size)):
                return
            table.share_read = share_read()
            yield chunk

    text = to_utf8(chunks(), table)
    first = next(text, b"").removeprefix(codecs.BOM_UTF8)
    sample = first[:_SAMPLE_BYTES].decode(errors="ignore")
    if _WEB_PAGE.match(sample):
        raise InputError(
            f'"{name}" is HTML or XML, not a table. Open it in Excel and save as xlsx.'
        )
    control_characters = len(re.findall("[\0-\x08\x0e-\x19]", sample))
    if _DOCUMENT.match(sample) or control_characters > 5 + len(sample) / 9:
        raise not_a_table(name)
    table.separator = options.separator or _separator(sample, name)
    table.pieces = _pieces(chain([first], text), table, sample)
    return table


def _separator(sample: str, name: str) -> str:
    """The separator that splits the most rows, and splits them the most evenly."""
    if declared := re.match(r'"?sep=([\t;|,])', sample):
        return declared[1]

    def fit(separator: str) -> float:
        widths = [len(row) for row in _sample_rows(sample, separator)]
        split = Counter(width for width in widths if width > 1)
        return (split.total() + max(split.values())) / len(widths) if split else 0

    fits = {separator: fit(separator) for separator in _SEPARATORS if separator in sample}
    best = max(fits, key=fits.__getitem__, default=",")
    if fits.get(best, 0) > 0.2:
        return best
    lines = set(sample.splitlines()[:300])
    words = {word for row in _sample_rows(sample, " ") for word in row}
    if len(words) > 1 and any(len(row) > 1 for row in _sample_rows(sample, " ")):
        all_codes = sum(word.isdecimal() for word in words) > 0.8 * len(words)
        if all_codes or ".dat" in name.lower() or len(words) < len(lines) * 0.8:
            return " "
    return best if best == "," or len(sample) < _SAMPLE_BYTES / 2 else ","


def _sample_rows(sample: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    return [row for row in islice(rows, 300) if any(row)]


def _pieces(chunks: Iterator[bytes], table: Table, sample: str) -> Iterator[Piece]:
    separator = table.separator or ","
    widths = Counter(len(row) for row in _sample_rows(sample, separator))
    width = widths.most_common(1)[0][0] if widths else 0
    spaced = separator == " " or (
        '"' in sample and sample.count(f"{separator} ") > 0.8 * sample.count(separator)
    )
    parse = partial(_parse, table=table, width=0 if spaced or width > _WIDEST_GRID else width)
    before_cell = f"{separator}\r\n{' ' * spaced}".encode()
    rest = b""
    for chunk in chunks:
        text = rest + chunk
        end = _last_row_end(text, before_cell)
        rest = text[end:]
        limits.check(len(rest), limits.MAX_ROW_BYTES, "bytes in a row", _OPEN_QUOTE)
        if end:
            yield partial(parse, memoryview(text)[:end])
    if _open_quote(rest, len(rest), before_cell) is not None:
        raise InputError(
            f'In "{table.name}" a quotation mark is opened and never closed, so the rows after it '
            "cannot be told apart. Remove it, or export the file again."
        )
    if rest := rest.rstrip(b"\x1a"):  # the end-of-file mark of DOS
        yield partial(parse, memoryview(rest))


def _last_row_end(text: bytes, before_cell: bytes) -> int:
    """The position after the last line end that is not inside quotation marks, or 0."""
    stop = len(text)
    while end := text.rfind(b"\n", 0, stop) + 1 or text.rfind(b"\r", 0, max(stop - 1, 0)) + 1:
        if (opening := _open_quote(text, end, before_cell)) is None:
            break
        stop = opening
    return end


def _open_quote(text: bytes, stop: int, before_cell: bytes) -> int | None:
    """Where to look further back if a quoted cell is still open at `stop`; None if none is.

    Doubled marks change nothing. A single one in mid-cell either closes a quoted cell or is a
    stray, as in 12" pizza, so nothing is open after it. Each one at a cell's edge since then
    opens or closes in turn.
    """
    at_edges = []
    while (last := text.rfind(b'"', 0, stop)) >= 0:
        stop = last
        while stop and text[stop - 1] == ord('"'):
            stop -= 1
        if (last - stop) % 2 == 0:
            if stop and text[stop - 1] not in before_cell:
                break
            at_edges.append(stop)
    return at_edges[0] if len(at_edges) % 2 else None


def _parse(text: memoryview, table: Table, width: int) -> Block:
    """Arrow is the fast parser, but takes only rows of equal width. The csv module takes any."""
    if width:
        try:
            return _parse_grid(text, table, width)
        except pa.ArrowInvalid:
            pass
    try:
        lines = io.StringIO(str(text, "utf-8"), newline="")
        rows = csv.reader(lines, delimiter=table.separator or ",", skipinitialspace=True)
        return Ragged.of(list(rows))
    except UnicodeError:
        raise wrong_encoding(table) from None
    except csv.Error:
        raise _cell_too_long() from None


def _parse_grid(text: memoryview, table: Table, width: int) -> Grid:
    names = [str(position) for position in range(width)]
    wanted = [names[position] for position in table.wanted or () if position < width] or names
    parsed = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(text)),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=table.separator, newlines_in_values=True, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(wanted, pa.dictionary(pa.int32(), pa.string())),
            include_columns=wanted,
        ),
    )
    columns = {int(name): Column.of(parsed[name].combine_chunks()) for name in wanted}
    for column in columns.values():
        too_many_bytes = pc.max(pc.binary_length(column.values)).as_py() or 0
        if too_many_bytes > limits.MAX_CELL_CHARACTERS:
            raise _cell_too_long()
    return Grid(parsed.num_rows, width, columns)


def _cell_too_long() -> InputError:
    return InputError(
        f"The limit is {limits.MAX_CELL_CHARACTERS:,} characters in a cell, and this input has "
        f"more. {_OPEN_QUOTE}"
    )
