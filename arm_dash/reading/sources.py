"""From whatever the user gave to sheets: paths, folders, file objects, archives and frames."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import copy_context
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any, cast

import pandas as pd

from arm_dash.errors import InputError
from arm_dash.progress import on_progress, report
from arm_dash.reading import limits
from arm_dash.reading.delimited import text_sheet
from arm_dash.reading.excel import is_workbook, workbook_sheets
from arm_dash.reading.frames import LISTS, arrow_sheet, frame_sheet, lists_sheet, parquet_sheet
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.sheets import Sheet

_SUFFIXES = "csv tsv tab txt dat xlsx xlsm xls parquet json jsonl ndjson arff gz zip"
_KINDS = "CSV, text, Excel, JSON or Parquet files"
_ZIP, _GZIP, _PARQUET, _XLS = b"PK\x03\x04", b"\x1f\x8b", b"PAR1", b"\xd0\xcf\x11\xe0"
_DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError, UnicodeError)


def read_sheets(given: Any, options: ReadOptions) -> Iterator[Sheet]:
    """Everything that `given` stands for. Only a str or a Path is ever taken as a path."""
    if isinstance(given, dict) and all(isinstance(one, LISTS) for one in given.values()):
        if {"item", "product"} & {str(key).lower() for key in given}:
            raise InputError("This dict holds columns. Give it as a DataFrame.")
        given = pd.DataFrame({"Basket": list(given), "Items": list(given.values())})
    if isinstance(given, pd.Series):
        given = given.to_frame("Items" if given.name is None else given.name)
    is_collection = isinstance(given, Iterable) and not isinstance(given, bytes | dict)
    if not (is_collection or _is_one_source(given)):
        raise InputError("Give a path, a file object, a DataFrame or a list of baskets.")
    parts = [given] if _is_one_source(given) else list(given)
    if not parts:
        raise InputError("There is nothing to read. Give at least one file or basket.")
    if not all(map(_is_one_source, parts)):
        yield lists_sheet(parts)
        return
    sources = [source for part in parts for source in _expanded(part)]
    limits.FILES.check(len(sources))
    for number, source in enumerate(sources):
        with _as_part(number, len(sources)):
            report("Reading", 0)
            sheets = _sheets_in(source, options)
        yield from sheets


def _as_part(number: int, total: int) -> AbstractContextManager[None]:
    """Progress inside the block counts as that on one of several files."""
    run = copy_context().run
    return on_progress(lambda stage, share: run(report, stage, (number + min(share, 1)) / total))


def _is_one_source(given: object) -> bool:
    is_table = hasattr(given, "__arrow_c_stream__") and not isinstance(given, pd.Series)
    return is_table or isinstance(given, str | os.PathLike) or hasattr(given, "read")


def _sheets_in(given: Any, options: ReadOptions) -> list[Sheet]:
    if isinstance(given, pd.DataFrame):
        return [frame_sheet(given)]
    if hasattr(given, "__arrow_c_stream__"):
        return [arrow_sheet(given)]
    if isinstance(given, Path):
        with _explaining_damage(given.name), given.open("rb") as file:
            if not given.is_file():  # a pipe can be read only once
                return _sheets_in(file, options)
            size = given.stat().st_size
            return _file_sheets(given.name, file, size, size, options)
    name = getattr(given, "name", None)
    name = PureWindowsPath(name).name if isinstance(name, str) and name else "pasted text"
    with _explaining_damage(name):
        content = given.getvalue() if hasattr(given, "getvalue") else given.read()
        if isinstance(content, str):
            content, options = content.encode(errors="replace"), options.changed(encoding="utf-8")
        size = len(content)
        return _file_sheets(name, io.BytesIO(content), size, size, options)


def _expanded(source: Any) -> list[Any]:
    """A folder's files, or else the source itself."""
    if not isinstance(source, str | os.PathLike):
        return [source]
    try:
        (path := Path(source)).stat()
        if not path.is_dir():
            return [path]
        paths = sorted(one for one in path.rglob("*") if _is_data(one.relative_to(path).parts))
    except (OSError, ValueError):
        shown = str(path)[:200]
        raise InputError(f'There is no file or folder "{shown}". Check the path.') from None
    paths = [inner for inner in paths if inner.is_file()]
    # JSON beside other tables is likelier to be a saved result or settings than more sales.
    if not (paths := [inner for inner in paths if inner.suffix.lower() != ".json"] or paths):
        raise InputError(f'The folder "{path.name}" holds no {_KINDS}.')
    return paths


def _is_data(parts: tuple[str, ...]) -> bool:
    """Leaves out hidden files, Excel's lock files, macOS's extras and accompanying notes."""
    if not parts or any(part.startswith((".", "~$", "__MACOSX")) for part in parts):
        return False
    name = PurePosixPath(parts[-1].lower())
    is_note = name.stem in ("readme", "license", "licence")
    return name.suffix[1:] in _SUFFIXES.split() and not is_note


def _file_sheets(
    name: str, file: IO[bytes], size: int, packed: int, options: ReadOptions
) -> list[Sheet]:
    """The first bytes give the format, since exports often carry the wrong extension."""
    start = file.read(4)
    file.seek(0)
    if start == _PARQUET:
        return [parquet_sheet(name, file, packed)]
    if start == _ZIP and not isinstance(file, zipfile.ZipExtFile):
        with zipfile.ZipFile(file) as archive:
            if not is_workbook(archive):
                return _member_sheets(name, archive, size, options)
        file.seek(0)
    if start in (_ZIP, _XLS):
        return workbook_sheets(name, file, packed)
    text = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if start[:2] == _GZIP else file

    def read(count: int) -> bytes:
        chunk, share = text.read(count), file.tell() / max(size, 1)
        limits.check_unpacked(text.tell(), int(packed * share))
        report("Reading", share)
        return chunk

    return [text_sheet(name, read, options)]


def _member_sheets(
    name: str, archive: zipfile.ZipFile, size: int, options: ReadOptions
) -> list[Sheet]:
    members = [m for m in archive.infolist() if _is_data(PurePosixPath(m.filename).parts)]
    if not members:
        raise InputError(f'"{name}" holds no {_KINDS}.')
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f'"{name}" has a password. Unpack it, and open the files inside.')
    if any(member.header_offset < 0 for member in members):
        raise zipfile.BadZipFile
    limits.FILES.check(len(members))
    # zipfile never yields more than a member declares.
    limits.check_unpacked(sum(member.file_size for member in members), size)
    sheets = []
    for number, member in enumerate(sorted(members, key=lambda member: member.filename)):
        inner, packed = PurePosixPath(member.filename).name, min(size, member.compress_size)
        with (
            _as_part(number, len(members)),
            _explaining_damage(inner),
            archive.open(member) as file,
        ):
            sheets += _file_sheets(inner, file, member.file_size, packed, options)
    return sheets


@contextmanager
def _explaining_damage(name: str) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise InputError(f'"{name}" may not be read. Close it, or check its permissions.') from None
    except _DAMAGE:
        raise InputError(f'"{name}" is damaged or incomplete. Export it again.') from None
