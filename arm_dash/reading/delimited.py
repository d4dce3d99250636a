"""Text in any common encoding to a sheet: delimited cells, or else a JSON or ARFF document."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, pairwise, repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from chardetng_py import EncodingDetector

from arm_dash.errors import InputError
from arm_dash.reading import limits
from arm_dash.reading.checks import ENOUGH, FEW, HALF, MOST, SOME
from arm_dash.reading.columns import Coded
from arm_dash.reading.documents import document_reader
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.sheets import WIDEST_GRID, Block, Grid, Ragged, Sheet, gathered
from arm_dash.threads import in_order

_SEPARATORS = "\t;|,"  # a comma is the likeliest to be part of a name or a number, so it is last
_SAMPLE_BYTES = 64_000
_SAMPLE_ROWS = 300
_CHUNK_BYTES = (2**18, 2**19)  # the first, then each later one: small, so their memory is reused
# A block holds a share of the text before it, so that a small file too uses every core.
_BLOCK_SHARE, _BLOCK_BYTES = 0.1, (3_500_000, 15_000_000)
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# The detector uses the web's names, which stand for the larger Windows code pages.
_CODECS = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "Big5": "cp950", "windows-874": "cp874"}
_WEB_PAGE = re.compile(r"(?i)\s*<(\?xml|!doctype|html|table|meta|style)")


def text_sheet(name: str, read: Callable[[int], bytes], options: ReadOptions) -> Sheet:
    sheet = Sheet(name, [], encoding=options.encoding)
    sizes = chain(_CHUNK_BYTES, repeat(_CHUNK_BYTES[-1]))
    text = _as_utf8(iter(lambda: read(next(sizes)), b""), sheet)
    first = next(text, b"").removeprefix(codecs.BOM_UTF8)
    sample, chunks = first[:_SAMPLE_BYTES].decode(errors="ignore"), chain([first], text)
    if _WEB_PAGE.match(sample):
        raise InputError(
            f'"{name}" is HTML or XML, not a table. Open it in Excel and save as xlsx.'
        )
    control_characters = len(re.findall("[\0-\x08\x0e-\x19]", sample))
    if sample.startswith(("%PDF", r"{\rtf")) or control_characters > ENOUGH + FEW * len(sample):
        raise _not_a_table(name)
    if not options.separator and (reader := document_reader(sample)):
        return reader(name, _whole(chunks, sheet))
    sheet.separator = options.separator or _separator(sample, name)
    sheet.blocks = gathered(_blocks(chunks, sheet, sample))
    return sheet


def _as_utf8(chunks: Iterator[bytes], sheet: Sheet) -> Iterator[bytes]:
    """Decode with `sheet.encoding`, which the text from the first special character on settles."""
    decoder = None
    for chunk, following in pairwise(chain(chunks, [b""])):
        if sheet.encoding is None and not chunk.isascii():
            sheet.encoding = _encoding(chunk + following)
        if sheet.encoding is None or codecs.lookup(sheet.encoding).name.startswith("utf-8"):
            yield chunk  # the parser checks it
            continue
        decoder = decoder or codecs.getincrementaldecoder(sheet.encoding)()
        try:
            yield decoder.decode(chunk).encode()
        except UnicodeError:
            raise (_not_a_table(sheet.file) if b"\0" in chunk else _not_text(sheet)) from None
    if decoder and decoder.getstate()[0]:
        raise _not_text(sheet)


def _encoding(chunk: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if chunk.startswith(mark):
            return encoding
    # Only the lines with special characters say anything, and the detector is slow.
    start = chunk.rfind(b"\n", 0, int(np.argmax(np.frombuffer(chunk, np.uint8) > 127))) + 1
    lines = chunk[start : start + _CHUNK_BYTES[0]].splitlines()
    telling = dict.fromkeys(line for line in lines if not line.isascii())
    detector = EncodingDetector()
    detector.feed(b"\n".join(islice(telling, _SAMPLE_ROWS)), last=False)  # it may end mid-letter
    found = detector.guess(tld=None, allow_utf8=True)
    return codecs.lookup(_CODECS.get(found, found)).name


def _whole(chunks: Iterator[bytes], sheet: Sheet) -> str:
    content = bytearray()
    for chunk in chunks:
        content += chunk
        limits.DOCUMENT_BYTES.check(len(content))
    try:
        return content.decode()
    except UnicodeError:
        raise _not_text(sheet) from None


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
    if fits.get(best, 0) > SOME:
        return best
    rows = _sample_rows(sample, " ")
    words = {word for row in rows for word in row}
    if len(words) > 1 and any(len(row) > 1 for row in rows):
        all_codes = sum(word.isdecimal() for word in words) > MOST * len(words)
        if all_codes or ".dat" in name.lower() or len(words) < MOST * len(set(map(tuple, rows))):
            return " "
    return best if len(sample) < HALF * _SAMPLE_BYTES else ","


def _sample_rows(sample: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    return [row for row in islice(rows, _SAMPLE_ROWS) if any(row)]


def _blocks(chunks: Iterator[bytes], sheet: Sheet, sample: str) -> Iterator[Block]:
    separator = sheet.separator or ","
    widths = Counter(len(row) for row in _sample_rows(sample, separator))
    width = widths.most_common(1)[0][0] if widths else 0
    spaced = separator == " " or (
        '"' in sample and sample.count(f"{separator} ") > MOST * sample.count(separator)
    )
    parse = partial(_parse, sheet=sheet, width=0 if spaced or width > WIDEST_GRID else width)
    before_cell = f"{separator}\r\n{' ' * spaced}".encode()
    return in_order(parse, _whole_rows(chunks, before_cell, sheet.file))


def _whole_rows(chunks: Iterator[bytes], before_cell: bytes, name: str) -> Iterator[pa.Buffer]:
    """The text in blocks that end where a row does."""
    # Gathered in Arrow's memory, since the system is slow to hand Python so much anew each time.
    block, rest, done = pa.BufferOutputStream(), b"", 0
    for chunk in chunks:
        text = rest + chunk
        end = _last_row_end(text, before_cell)
        rest = text[end:]
        limits.ROW_BYTES.check(len(rest))
        block.write(memoryview(text)[:end])
        # The first block is short, since a title above the table makes it slow to parse.
        if block.tell() > (done and np.clip(_BLOCK_SHARE * done, *_BLOCK_BYTES)):
            done += block.tell()
            yield block.getvalue()
            block = pa.BufferOutputStream()
    if block.tell():
        yield block.getvalue()
    if _open_quote(rest, len(rest), before_cell) is not None:
        raise InputError(
            f'In "{name}" a quotation mark is opened and never closed, so the rows after it '
            "cannot be told apart. Remove it, or export the file again."
        )
    if rest := rest.rstrip(b"\x1a"):  # the end-of-file mark of DOS
        yield pa.py_buffer(rest)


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


def _parse(text: pa.Buffer, sheet: Sheet, width: int) -> Block:
    """Arrow's parser takes only rows of equal width. The csv module takes any, but slowly."""
    separator = sheet.separator or ","
    try:
        block = _parse_grid(text, separator, width) or _parse_ragged(text, separator)
    except UnicodeError:
        raise _not_text(sheet) from None
    except csv.Error:
        longest = limits.CELL.most + 1
    else:
        columns = block.columns if isinstance(block, Grid) else [block.flat]
        longest = max(pc.max(pc.binary_length(one.values)).as_py() or 0 for one in columns)
    limits.CELL.check(longest)
    return block


def _parse_grid(text: pa.Buffer, separator: str, width: int) -> Grid | None:
    if not (names := [str(place) for place in range(width)]):
        return None
    # As bytes, so that only the distinct values need be checked as text.
    size, types = len(text) + 1, dict.fromkeys(names, pa.dictionary(pa.int32(), pa.binary()))
    try:
        parsed = pyarrow.csv.read_csv(
            text,
            pyarrow.csv.ReadOptions(use_threads=False, block_size=size, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=types),
        )
        return Grid(len(parsed), [Coded.of(one.combine_chunks()) for one in parsed.columns])
    except pa.ArrowInvalid:
        return None


def _parse_ragged(text: pa.Buffer, separator: str) -> Ragged:
    decoded = str(text, "utf-8")
    if '"' in decoded:
        lines = io.StringIO(decoded, newline="")
        return Ragged.of(list(csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    decoded = decoded.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    rows = pc.split_pattern(pa.array([decoded]), "\n").values
    if separator == " ":
        cells = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(rows))
    else:
        cells = pc.split_pattern(rows, separator)
    return Ragged(np.asarray(cells.offsets, np.int64), Coded.of(cells.values))


def _not_a_table(name: str) -> InputError:
    return InputError(
        f'"{name}" is not a table. Export the sales as CSV or Excel, or choose the encoding.'
    )


def _not_text(sheet: Sheet) -> InputError:
    return InputError(
        f'"{sheet.file}" is not {sheet.encoding or "utf-8"} text throughout. '
        "Choose its encoding, or save it again as UTF-8."
    )
