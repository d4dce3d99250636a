"""The work that the arguments ask for: a settings file, if given, overridden by flags."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from arm_dash.errors import InputError
from arm_dash.export.flags import READING_FLAGS, SETTING_FLAGS
from arm_dash.export.saved import MAX_BYTES, SavedWork, load_work

__all__ = ["requested_work"]


def requested_work(arguments: Namespace) -> SavedWork:
    """The reading options, settings and pins to use."""
    saved = _load(arguments.settings) if arguments.settings else SavedWork()
    changes = _given(arguments, SETTING_FLAGS)
    if "where" in changes:
        pairs = changes["where"]
        changes["where"] = {
            column: [value for its_column, value in pairs if its_column == column]
            for column, _ in pairs
        }
    return SavedWork(
        saved.reading.changed(**_given(arguments, READING_FLAGS)),
        saved.settings.changed(**changes),
        saved.pins,
    )


def _given(arguments: Namespace, fields: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in fields if name in arguments}


def _load(path: Path) -> SavedWork:
    try:
        with path.open("rb") as file:
            return load_work(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise InputError(f'The settings file "{path}" cannot be read: {error.strerror}.') from None
