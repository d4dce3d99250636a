"""Where a result goes: whole or not at all, and never over an input."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from arm_dash.cli.parser import Job
from arm_dash.cli.terminal import printable, say, show_progress
from arm_dash.errors import InputError
from arm_dash.progress import on_progress
from arm_dash.questions import QUESTIONS
from arm_dash.wording import listed

_FORMAT_OF_SUFFIX = {
    ".csv": "csv",
    ".json": "json",
    ".xlsx": "xlsx",
    ".html": "html",
    ".htm": "html",
    ".txt": "table",
}
_SUFFIXES_NOT_WRITTEN = {".xls", ".ods", ".parquet", ".pdf", ".tsv", ".gz", ".zip"}


def chosen_format(job: Job) -> str:
    """--format, else what the output file's name implies, else a table on a terminal, else CSV."""
    if job.format:
        return job.format
    if job.output:
        return _FORMAT_OF_SUFFIX.get(job.output.suffix.lower(), "csv")
    is_prose = QUESTIONS[job.command].is_prose and "part" not in job.typed
    return "table" if sys.stdout.isatty() or is_prose else "csv"


def check_destinations(job: Job) -> None:
    """Refuse, before any work is done, an output that cannot or must not be written."""
    output, kind = job.output, chosen_format(job)
    if output and not job.format and output.suffix.lower() in _SUFFIXES_NOT_WRITTEN:
        raise InputError(
            f"arm-dash does not write {output.suffix} files. "
            f"End the name in one of: {', '.join(_FORMAT_OF_SUFFIX)}."
        )
    if kind == "html" and not QUESTIONS[job.command].has_report:
        names = [name for name, question in QUESTIONS.items() if question.has_report]
        raise InputError(
            f"Only {listed(names, len(names))} give an HTML report. Try .xlsx or .csv."
        )
    if kind in ("xlsx", "html") and not output and sys.stdout.isatty():
        raise InputError(f"A terminal cannot show that format. Add: -o rules.{kind}")
    sales = [*job.files, *job.product_tables, *job.basket_files.values()]
    if output:
        _check(output, [*sales, *filter(None, [job.settings_file, job.save_settings])])
    if job.save_settings:
        _check(job.save_settings, sales)


def _check(destination: Path, inputs: list[Path]) -> None:
    # os.path answers False where pathlib would raise, as for a name that is too long.
    target = Path(os.path.realpath(destination))
    if os.path.isdir(target):  # noqa: PTH112
        raise InputError(f'"{destination}" is a folder. Give a file name.')
    if os.path.exists(destination) and not os.path.isfile(destination):  # noqa: PTH110, PTH113
        return
    if not os.path.isdir(target.parent):  # noqa: PTH112
        raise InputError(f'There is no folder "{destination.parent}" to write in. Create it first.')
    for source in inputs:
        if _same(source, target):
            raise InputError(
                f'This command also reads or writes "{destination}". Use another name.'
            )
        could_be_sales = target.suffix.lower() not in (".html", ".htm", ".json")
        if could_be_sales and any(_same(source, folder) for folder in target.parents):
            raise InputError(
                f'"{destination}" is inside "{source}", where it would be read as sales. '
                "Write it somewhere else."
            )


def _same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def write_result(destination: Path | None, pieces: Iterable[bytes]) -> None:
    """Write to the file, or else to standard output."""
    if destination:
        with on_progress(show_progress):
            save(destination, pieces)
        return
    if sys.stdout.isatty():
        pieces = (printable(piece.decode("utf-8-sig")).encode() for piece in pieces)
    try:
        for piece in pieces:
            unwritten = memoryview(piece)
            while unwritten:  # an unbuffered stream may take only a part
                unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"The result could not be written: {error.strerror}.") from None


def save(destination: Path, pieces: Iterable[bytes]) -> None:
    """Write a file in one step, so that a failure leaves the old one as it was."""
    try:
        if destination.exists() and not destination.is_file():  # a device or a named pipe
            with destination.open("wb") as stream:
                stream.writelines(pieces)
        else:
            _replace(Path(os.path.realpath(destination)), pieces)
            say(f"Wrote {destination}")
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            f'"{destination}" could not be written: {error.strerror}. '
            "Close it if it is open, or choose another place."
        ) from None


def _replace(target: Path, pieces: Iterable[bytes]) -> None:
    partial = target.with_name(f".arm-dash-{os.urandom(6).hex()}.part")
    try:
        with partial.open("xb") as file:
            if target.exists():
                target.open("ab").close()  # renaming would get round a read-only file
                shutil.copymode(target, partial)
            file.writelines(pieces)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
