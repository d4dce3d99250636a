"""Excel workbooks to blocks."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial, reduce
from itertools import islice
from typing import IO, Any

from arm_dash.errors import InputError
from arm_dash.progress import report
from arm_dash.reading import limits
from arm_dash.reading.blocks import Grid, Piece, Table
from arm_dash.reading.formats.frames import object_column
from arm_dash.reading.options import QuestionError
from arm_dash.threads import in_background

__all__ = ["is_workbook", "sheet_tables"]

_STAGE = "Opening the workbook"
_ADVICE = "Delete stray cells far from the table, or save the sheet as CSV."
_BLOCK_CELLS = 500_000
_NOT_SALES = re.compile(
    r"(?i)return|refund|cancel|void|credit|retour|storno|devol|backup|copy|\bold\b|example|template"
)
_ROW = re.compile(rb'row r="(\d+)')
_FAR_CELL = re.compile(rb"""r=["']([A-Za-z]{2,}|[A-Za-z](?=\d{7}))(\d+)""")


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def sheet_tables(name: str, file: IO[bytes], packed: int, wanted: str | None) -> Iterator[Table]:
    """The wanted sheet, or else every sheet: the largest first, and those set aside last."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = file.read(limits.MAX_WORKBOOK_BYTES + 1)
    limits.check(len(content), limits.MAX_WORKBOOK_BYTES, "bytes in a workbook", "Save it as CSV.")
    if content.startswith(b"PK"):
        _check_size(name, content, packed)
    with _explaining_failure(name):
        book = in_background(_STAGE, lambda: CalamineWorkbook.from_filelike(io.BytesIO(content)))
    listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in listed)
    hidden = {sheet.name for sheet in listed if sheet.visible != SheetVisibleEnum.Visible}
    chosen = [one for one in names if wanted is None or one.casefold() == wanted.casefold()]
    if not chosen:
        message = f'"{name}" has no sheet "{wanted}". Its sheets are: {", ".join(names)}.'
        raise QuestionError(message, "sheet", names)
    with _explaining_failure(name):
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        sheets = [in_background(_STAGE, partial(load, one)) for one in chosen]
    aside = hidden | set(filter(_NOT_SALES.search, names))
    for sheet in sorted(sheets, key=lambda one: (one.name in aside, -one.height * one.width)):
        table = Table(name, sheet=sheet.name, sheets=names, is_aside=sheet.name in aside)
        table.pieces = _pieces(sheet, table)
        yield table


def _pieces(sheet: Any, table: Table) -> Iterator[Piece]:
    if not sheet.height:
        return
    rows = sheet.iter_rows()
    while True:
        with _explaining_failure(table.name):
            some = list(islice(rows, _BLOCK_CELLS // sheet.width + 1))
        if not some:
            return
        table.share_read += len(some) / sheet.height
        yield partial(_block, some, table)


def _block(rows: list[list[Any]], table: Table) -> Grid:
    columns = list(zip(*rows, strict=True))
    wanted = table.wanted or range(len(columns))
    return Grid(len(rows), len(columns), {place: object_column(columns[place]) for place in wanted})


def _check_size(name: str, content: bytes, packed: int) -> None:
    """calamine trusts the archive, and sets aside memory for every cell up to the farthest one."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not is_workbook(archive):
            raise InputError(f'"{name}" is an archive inside an archive. Unpack it first.')
        members = archive.infolist()
        unpacked = sum(member.file_size for member in members)
        limits.check_unpacked(unpacked, packed)
        limits.check(unpacked, limits.MAX_WORKBOOK_BYTES, "bytes in a workbook", "Save it as CSV.")
        if any(member.flag_bits & 1 or member.header_offset < 0 for member in members):
            raise zipfile.BadZipFile
        cells = sum(_extent(archive, member) for member in members)
    limits.check(cells, limits.MAX_SHEET_CELLS, "cells in a workbook", _ADVICE)


def _extent(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> int:
    """Rows times columns of a sheet. Reading to the end also proves the declared size true."""
    height, width, tail = 0, 26, b""
    with archive.open(member) as xml:
        while chunk := xml.read(2**22):
            report(_STAGE, xml.tell() / member.file_size)
            text, tail = tail + chunk, chunk[-40:]
            far = _FAR_CELL.findall(text)
            rows = {*_ROW.findall(text), *(row for _, row in far)}
            height = max([height, *(int(row[:12]) for row in rows)])
            for letters in {letters[:6].upper() for letters, _ in far}:
                width = max(width, reduce(lambda total, code: total * 26 + code - 64, letters, 0))
    return height * width


@contextmanager
def _explaining_failure(name: str) -> Iterator[None]:
    from python_calamine import CalamineError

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
