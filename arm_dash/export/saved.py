"""The settings file: reading choices, thresholds, pins and notes, to use again on another export.

It holds no sales and no path. Loading it builds plain values and opens nothing.
"""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from arm_dash.errors import InputError
from arm_dash.export.command_line import given_options
from arm_dash.reading.options import ReadOptions
from arm_dash.settings import Rule, Settings

__all__ = [
    "MAX_BYTES", "Groups", "Pin", "SavedWork", "dump_work", "is_settings_file", "load_work",
    "pin_entry", "read_pin",
]  # fmt: skip

FORMAT = "arm-dash settings"
VERSION = 2  # every file of an earlier version is also a file of this one
MAX_BYTES = 5_000_000

_JSON_TYPES: dict[type, str] = {dict: "an object", list: "a list", str: "text"}
_NOT_OURS = "This is not an arm-dash settings file. Choose one that the page or the command saved."
_TOO_LARGE = f"A settings file holds at most {MAX_BYTES // 10**6} MB."


@dataclass(frozen=True)
class Groups:
    """Two groups of baskets, as `compare` takes them: values of a column, or periods of "date"."""

    column: str
    first: tuple[str, ...]
    second: tuple[str, ...]


@dataclass(frozen=True)
class Pin:
    """A rule kept for the shortlist. `level` is its category column, or None for products."""

    rule: Rule
    note: str = ""
    level: str | None = None
    groups: Groups | None = None  # for a rule that was pinned from a comparison


@dataclass(frozen=True)
class SavedWork:
    """All that it takes to repeat an analysis."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    settings: Settings = field(default_factory=Settings)
    pins: tuple[Pin, ...] = ()


def dump_work(work: SavedWork) -> bytes:
    """The settings file. Every setting is written, so that it never leans on a default."""
    document = {
        "format": FORMAT,
        "version": VERSION,
        "reading": given_options(work.reading),
        "settings": vars(work.settings),
        "pins": [pin_entry(pin) for pin in work.pins],
    }
    content = (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode()
    if len(content) > MAX_BYTES:
        raise InputError(f"{_TOO_LARGE} Remove some pins or shorten their notes.")
    return content


def load_work(content: bytes) -> SavedWork:
    """Read a settings file. Anything wrong with it is an InputError.

    >>> work = SavedWork(settings=Settings(min_lift=2), pins=(Pin(Rule(("Gin",), ("Tonic",))),))
    >>> load_work(dump_work(work)) == work
    True
    """
    document = _parse(content)
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise InputError("This settings file is from a newer arm-dash. Upgrade to load it.")
    try:
        _expect(type(version) is int and version >= 1, f"Its version must be 1 to {VERSION}.")
        _only(document, {"format", "version", "reading", "settings", "pins"})
        return SavedWork(
            ReadOptions().changed(**_only(_part(document, "reading", {}), vars(ReadOptions()))),
            Settings().changed(**_only(_part(document, "settings", {}), vars(Settings()))),
            tuple(read_pin(entry) for entry in _part(document, "pins", [])),
        )
    except InputError as error:
        raise InputError(f"The settings file has a fault. {error}") from None


def is_settings_file(content: bytes) -> bool:
    """Whether this is meant as a settings file, sound or not. Sales can be JSON too."""
    return len(content) <= MAX_BYTES and f'"{FORMAT}"'.encode() in content.replace(b"\0", b"")


def _parse(content: bytes) -> dict[str, Any]:
    if len(content) > MAX_BYTES:
        raise InputError(f"{_TOO_LARGE} {_NOT_OURS}")
    try:
        document = json.loads(content)
        json.dumps(document, ensure_ascii=False).encode()  # refuses half a surrogate pair
    except json.JSONDecodeError as error:
        if FORMAT.encode() not in content:
            raise InputError(_NOT_OURS) from None
        raise InputError(
            f"The settings file is not valid JSON at line {error.lineno}. Mend it or save it again."
        ) from None
    except (ValueError, RecursionError):
        raise InputError(_NOT_OURS) from None
    _expect(isinstance(document, dict) and document.get("format") == FORMAT, _NOT_OURS)
    return dict(document)


def pin_entry(pin: Pin) -> dict[str, Any]:
    groups = {"groups": asdict(pin.groups)} if pin.groups else {}
    return {**vars(pin.rule), "level": pin.level, "note": pin.note, **groups}


def read_pin(entry: Any) -> Pin:
    _expect(isinstance(entry, dict), "Each pin must be an object.")
    _only(entry, {"antecedents", "consequents", "level", "note", "groups"})
    level = entry.get("level")
    _expect(level is None or isinstance(level, str), "A pin's level must be a column's name.")
    rule = Rule(_part(entry, "antecedents", []), _part(entry, "consequents", []))
    return Pin(rule, _part(entry, "note", ""), level, _groups(_part(entry, "groups", {})))


def _groups(entry: dict[str, Any]) -> Groups | None:
    if not _only(entry, {"column", "first", "second"}):
        return None
    first, second = (tuple(_part(entry, side, [])) for side in ("first", "second"))
    _expect(all(isinstance(value, str) for value in first + second), "A group must list texts.")
    return Groups(_part(entry, "column", ""), first, second)


def _part(document: dict[str, Any], key: str, empty: Any) -> Any:
    """A value of the same JSON type as `empty`, which stands in where it is absent."""
    value = document.get(key, empty)
    _expect(type(value) is type(empty), f'"{key}" must be {_JSON_TYPES[type(empty)]}.')
    return value


def _only(document: dict[str, Any], known: Any) -> dict[str, Any]:
    """A misspelt key is refused: ignoring it would change the result unseen."""
    if unknown := document.keys() - known:
        raise InputError(f'"{min(unknown)[:80]}" is none of: {", ".join(sorted(known))}.')
    return document


def _expect(holds: bool, message: str) -> None:
    if not holds:
        raise InputError(message)
