"""The settings file: reading choices, thresholds, pins and notes, to use again on another export.

It holds no sales and no path. Loading it builds plain values and opens nothing.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from arm_dash.declared import Kind, checked, only_known
from arm_dash.errors import InputError
from arm_dash.questions import QUESTIONS
from arm_dash.reading.options import ReadOptions
from arm_dash.settings import Rule, Settings

FORMAT = "arm-dash settings"
VERSION = 2  # every file of an earlier version is also a file of this one
MAX_BYTES = 5_000_000

_GROUP_KINDS: dict[str, Kind] = {"column": "column", "first": "texts", "second": "texts"}
_NOT_OURS = "This is not an arm-dash settings file. Choose one that the page or the command saved."
_TOO_LARGE = f"A settings file holds at most {MAX_BYTES // 10**6} MB."


@dataclass(frozen=True)
class Groups:
    """Two groups of baskets, as `compare` takes them: values of a column, or periods of "date"."""

    column: str
    first: tuple[str, ...]
    second: tuple[str, ...]


@dataclass(frozen=True)
class Change:
    """A promotion or a shelf move, as `before_after` takes it."""

    date: str
    end: str | None = None
    control: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        values = QUESTIONS["before-after"].checked(**vars(self))
        for name, value in zip(vars(self), values, strict=True):
            object.__setattr__(self, name, value)


@dataclass(frozen=True)
class Pin:
    """A rule kept for the shortlist. `level` is its category column, or None for products."""

    rule: Rule
    note: str = ""
    level: str | None = None
    groups: Groups | None = None  # for a rule that was pinned from a comparison
    change: Change | None = None  # for one whose effect each later export should answer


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
        "reading": work.reading.differences(),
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
    try:
        if checked("version", "count", document.get("version")) <= VERSION:
            return _work(only_known(document, ("format", "version", "reading", "settings", "pins")))
    except InputError as error:
        raise InputError(f"The settings file has a fault. {error}") from None
    raise InputError("This settings file is from a newer arm-dash. Upgrade to load it.")


def _work(document: dict[str, Any]) -> SavedWork:
    if not isinstance(pins := document.get("pins", []), list):
        raise InputError("Its pins must be a list.")
    return SavedWork(
        ReadOptions(**only_known(document.get("reading", {}), ReadOptions.declared())),
        Settings(**only_known(document.get("settings", {}), Settings.declared())),
        tuple(map(read_pin, pins)),
    )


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
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(_NOT_OURS)
    return document


def pin_entry(pin: Pin) -> dict[str, Any]:
    parts = {name: asdict(part) for name in ("groups", "change") if (part := getattr(pin, name))}
    return {**vars(pin.rule), "level": pin.level, "note": pin.note, **parts}


def read_pin(entry: Any) -> Pin:
    entry = only_known(entry, ("antecedents", "consequents", "level", "note", "groups", "change"))
    pin = Pin(
        Rule(entry.get("antecedents", ()), entry.get("consequents", ())),
        checked("note", "text", entry.get("note", "")),
    )
    if (level := entry.get("level")) is not None:
        pin = replace(pin, level=checked("level", "category", level))
    if groups := only_known(entry.get("groups", {}), _GROUP_KINDS):
        parts = (checked(name, kind, groups.get(name)) for name, kind in _GROUP_KINDS.items())
        pin = replace(pin, groups=Groups(*parts))
    if change := only_known(entry.get("change", {}), ("date", "end", "control")):
        pin = replace(pin, change=Change(change.pop("date", ""), **change))
    return pin
