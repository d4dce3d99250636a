"""From bytes in any common encoding to UTF-8."""

import codecs
from collections.abc import Iterator

from arm_dash.errors import InputError
from arm_dash.reading.blocks import Table

__all__ = ["not_a_table", "to_utf8", "wrong_encoding"]

_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5"),
)
_SAMPLE_BYTES = 50_000


def to_utf8(chunks: Iterator[bytes], table: Table) -> Iterator[bytes]:
    """Decode with `table.encoding`, which the first chunk that is not plain ASCII settles."""
    decoder = None
    for chunk in chunks:
        if table.encoding is None and (b"\0" in chunk[:1000] or not chunk.isascii()):
            table.encoding = _detect(chunk, table.name)
        if table.encoding is None or codecs.lookup(table.encoding).name.startswith("utf-8"):
            yield chunk  # the parser checks it
            continue
        decoder = decoder or codecs.getincrementaldecoder(table.encoding)()
        try:
            yield decoder.decode(chunk).encode()
        except UnicodeError:
            raise wrong_encoding(table) from None
    if decoder and decoder.getstate()[0]:
        raise wrong_encoding(table)


def _detect(chunk: bytes, name: str) -> str:
    import chardet  # slow to import, and ASCII files do without

    sample = chunk[:_SAMPLE_BYTES]
    if b"\0" not in sample and not sample.startswith(b"%PDF"):
        sample = _telling_lines(chunk)
    found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise not_a_table(name)
    return codecs.lookup(found["encoding"]).name


def _telling_lines(chunk: bytes) -> bytes:
    """Only the lines with special characters say anything about the encoding."""
    pages = (chunk[start : start + 2**16] for start in range(0, len(chunk), 2**16))
    first = next((number for number, page in enumerate(pages) if not page.isascii()), 0)
    start = chunk.rfind(b"\n", 0, first * 2**16) + 1
    lines = chunk[start : start + 2**19].splitlines()
    return b"\n".join(dict.fromkeys(line for line in lines if not line.isascii()))


def not_a_table(name: str) -> InputError:
    return InputError(f'"{name}" is not a table. Export the sales as CSV, Excel or Parquet.')


def wrong_encoding(table: Table) -> InputError:
    return InputError(
        f'"{table.name}" is not {table.encoding or "utf-8"} text throughout. '
        "Choose its encoding, or save it again as UTF-8."
    )
