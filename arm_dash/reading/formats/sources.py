"""From whatever the user gave to tables: paths, folders, file objects, archives and frames."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any, cast

import pandas as pd

from arm_dash.errors import InputError
from arm_dash.reading import limits
from arm_dash.reading.blocks import Table
from arm_dash.reading.formats.delimited import text_table
from arm_dash.reading.formats.frames import frame_table, lists_table, parquet_table
from arm_dash.reading.formats.workbooks import is_workbook, sheet_tables
from arm_dash.reading.options import ReadOptions

__all__ = ["Source", "list_sources"]

_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xlsm", ".xls", ".parquet", ".gz", ".zip"}
_ZIP, _GZIP, _PARQUET, _XLS = b"PK\x03\x04", b"\x1f\x8b", b"PAR1", b"\xd0\xcf\x11\xe0"
_DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError, UnicodeError)


@dataclass(frozen=True)
class Source:
    """One file or frame. A workbook offers a table per sheet, the likeliest first."""

    name: str
    size: int
    tables: Callable[[], Iterator[Table]]

    @contextmanager
    def opened(self) -> Iterator[Iterator[Table]]:
        tables = self.tables()
        try:
            with _explaining_damage(self.name):
                yield tables
        finally:
            getattr(tables, "close", lambda: None)()


def list_sources(given: Any, options: ReadOptions) -> list[Source]:
    """Everything that `given` stands for. Only a str or a Path is ever taken as a path."""
    if isinstance(given, dict) and all(
        isinstance(one, list | tuple | set) for one in given.values()
    ):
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
        return [Source("list of baskets", len(parts), lambda: iter([lists_table(parts)]))]
    limits.check(len(parts), limits.MAX_FILES, "files", "Join them into fewer.")
    return [source for part in parts for source in _sources_in(part, options)]


def _is_one_source(given: object) -> bool:
    return isinstance(given, str | os.PathLike | pd.DataFrame) or hasattr(given, "read")


def _sources_in(given: Any, options: ReadOptions) -> list[Source]:
    if isinstance(given, pd.DataFrame):
        return [Source("DataFrame", given.size, lambda: iter([frame_table(given)]))]
    if isinstance(given, str | os.PathLike):
        return [source for path in _paths(Path(given)) for source in _path_sources(path, options)]
    name = getattr(given, "name", None)
    name = PureWindowsPath(name).name if isinstance(name, str) and name else "pasted text"
    with _explaining_damage(name):
        content = given.getvalue() if hasattr(given, "getvalue") else given.read()
    if isinstance(content, str):
        content, options = content.encode(errors="replace"), options.changed(encoding="utf-8")
    return _file_sources(name, len(content), partial(io.BytesIO, content), options)


def _paths(path: Path) -> list[Path]:
    try:
        if not path.is_dir():
            path.stat()
            return [path]
        paths = sorted(
            inner for inner in path.rglob("*") if _is_data(inner.relative_to(path).parts)
        )
    except (OSError, ValueError):
        shown = str(path)[:200]
        raise InputError(f'There is no file or folder "{shown}". Check the path.') from None
    if not (paths := [inner for inner in paths if inner.is_file()]):
        raise InputError(f'The folder "{path.name}" holds no CSV, text, Excel or Parquet files.')
    limits.check(len(paths), limits.MAX_FILES, "files", "Join them into fewer.")
    return paths


def _is_data(parts: tuple[str, ...]) -> bool:
    """Leaves out hidden files, Excel's lock files, macOS's extras and accompanying notes."""
    if not parts or any(part.startswith((".", "~$", "__MACOSX")) for part in parts):
        return False
    name = PurePosixPath(parts[-1].lower())
    return name.suffix in _SUFFIXES and name.stem not in ("readme", "license", "licence")


def _path_sources(path: Path, options: ReadOptions) -> list[Source]:
    if path.is_file():
        return _file_sources(path.name, path.stat().st_size, lambda: path.open("rb"), options)
    with _explaining_damage(path.name), path.open("rb") as pipe:  # it can be read only once
        return _sources_in(pipe, options)


def _file_sources(
    name: str, size: int, open_file: Callable[[], IO[bytes]], options: ReadOptions
) -> list[Source]:
    with _explaining_damage(name), open_file() as file:
        if file.read(4) == _ZIP:
            with zipfile.ZipFile(file) as archive:
                if not is_workbook(archive):
                    return _members(name, size, archive, open_file, options)
    return [Source(name, size, partial(_file_tables, name, size, open_file, options))]


def _members(
    name: str,
    size: int,
    archive: zipfile.ZipFile,
    open_file: Callable[[], IO[bytes]],
    options: ReadOptions,
) -> list[Source]:
    members = [m for m in archive.infolist() if _is_data(PurePosixPath(m.filename).parts)]
    if not members:
        raise InputError(f'"{name}" holds no CSV, text, Excel or Parquet files.')
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f'"{name}" has a password. Unpack it, and open the files inside.')
    if any(member.header_offset < 0 for member in members):
        raise zipfile.BadZipFile
    limits.check(len(members), limits.MAX_FILES, "files", "Join them into fewer.")
    # zipfile never yields more than a member declares.
    limits.check_unpacked(sum(member.file_size for member in members), size)

    def tables(member: zipfile.ZipInfo, inner_name: str) -> Iterator[Table]:
        with open_file() as file, zipfile.ZipFile(file) as again, again.open(member) as inner:
            packed = min(size, member.compress_size)
            yield from _tables(inner_name, inner, member.file_size, packed, options)

    named = [(m, PurePosixPath(m.filename).name) for m in sorted(members, key=lambda m: m.filename)]
    return [Source(inner, m.file_size, partial(tables, m, inner)) for m, inner in named]


def _file_tables(
    name: str, size: int, open_file: Callable[[], IO[bytes]], options: ReadOptions
) -> Iterator[Table]:
    with open_file() as file:
        yield from _tables(name, file, size, size, options)


def _tables(
    name: str, file: IO[bytes], size: int, packed: int, options: ReadOptions
) -> Iterator[Table]:
    """The first bytes give the format, since exports often carry the wrong extension."""
    start = file.read(4)
    file.seek(0)
    if start == _PARQUET:
        yield parquet_table(name, file, packed)
    elif start in (_ZIP, _XLS):
        yield from sheet_tables(name, file, packed, options.sheet)
    else:
        text = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if start[:2] == _GZIP else file

        def share_read() -> float:
            share = file.tell() / max(size, 1)
            limits.check_unpacked(text.tell(), int(packed * share))
            return share

        yield text_table(name, text, share_read, options)


@contextmanager
def _explaining_damage(name: str) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise InputError(f'"{name}" may not be read. Close it, or check its permissions.') from None
    except _DAMAGE:
        raise InputError(f'"{name}" is damaged or incomplete. Export it again.') from None
