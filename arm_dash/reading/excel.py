"""Excel workbooks to sheets."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial, reduce
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from arm_dash.errors import InputError
from arm_dash.progress import report
from arm_dash.reading import limits
from arm_dash.reading.frames import objects_as_text
from arm_dash.reading.sheets import Block, Grid, Sheet
from arm_dash.threads import in_background

_STAGE = "Opening the workbook"
_BLOCK_CELLS = 500_000
# Tags that close themselves are formatting with no value, which takes no memory.
_ROW = re.compile(rb'row r="(\d+)[^<>]*(?<!/)>(?!(?:<[\w:]+ [^<>]*/>)*</[\w:]*row>)')
_FAR_CELL = re.compile(rb"""r=["']([A-Za-z]{2,}|[A-Za-z](?=\d{7}))(\d+)[^<>]*(?<!/)>""")


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def workbook_sheets(name: str, file: IO[bytes], packed: int) -> list[Sheet]:
    content = file.read(limits.WORKBOOK_BYTES.most + 1)
    limits.WORKBOOK_BYTES.check(len(content))
    if content.startswith(b"PK"):
        _check_size(name, content, packed)
    with _explaining_failure(name):
        book = in_background(_STAGE, lambda: CalamineWorkbook.from_filelike(io.BytesIO(content)))
    listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if not (titles := tuple(sheet.name for sheet in listed)):
        raise InputError(f'"{name}" has no sheets. Export the sales again.')
    sheets = []
    for one in listed:
        with _explaining_failure(name):
            load = partial(book.get_sheet_by_name, one.name, load_merged_cells=False)
            cells = in_background(_STAGE, load)
        is_hidden = one.visible != SheetVisibleEnum.Visible
        blocks = list(_blocks(cells, name))
        sheets.append(Sheet(name, blocks, title=one.name, is_hidden=is_hidden, siblings=titles))
    return sheets


def _blocks(cells: Any, name: str) -> Iterator[Block]:
    rows, done = cells.iter_rows() if cells.height else iter(()), 0
    while True:
        with _explaining_failure(name):
            some = list(islice(rows, _BLOCK_CELLS // max(cells.width, 1) + 1))
        if not some:
            return
        report("Reading", min((done := done + len(some)) / cells.height, 1))
        yield Grid(len(some), [objects_as_text(column) for column in zip(*some, strict=True)])


def _check_size(name: str, content: bytes, packed: int) -> None:
    """calamine trusts the archive, and sets aside memory for every cell up to the farthest one."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not is_workbook(archive):
            raise InputError(f'"{name}" is an archive inside an archive. Unpack it first.')
        members = archive.infolist()
        unpacked = sum(member.file_size for member in members)
        limits.check_unpacked(unpacked, packed)
        limits.WORKBOOK_BYTES.check(unpacked)
        if any(member.flag_bits & 1 or member.header_offset < 0 for member in members):
            raise zipfile.BadZipFile
        limits.WORKBOOK_CELLS.check(sum(_extent(archive, member) for member in members))


def _extent(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> int:
    """Rows times columns of a sheet. Reading to the end also proves the declared size true."""
    height, width, tail = 0, 26, b""
    with archive.open(member) as xml:
        while chunk := xml.read(2**22):
            report(_STAGE, xml.tell() / member.file_size)
            text = tail + chunk
            tail = text[max(text.rfind(b"<"), len(text) - limits.CELL.most) :]
            far = _FAR_CELL.findall(text)
            rows = {*_ROW.findall(text), *(row for _, row in far)}
            height = max([height, *(int(row[:12]) for row in rows)])
            for letters in {letters[:6].upper() for letters, _ in far}:
                width = max(width, reduce(lambda total, code: total * 26 + code - 64, letters, 0))
    return height * width


@contextmanager
def _explaining_failure(name: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in calamine's Rust code is not an Exception, and its class cannot be imported.
        panic = type(error).__name__ == "PanicException"
        if not panic and not isinstance(error, CalamineError | OverflowError | ValueError):
            raise
        raise InputError(
            f'"{name}" cannot be opened as a workbook. It may be damaged or have a password. '
            "Save it again as xlsx or CSV."
        ) from None
