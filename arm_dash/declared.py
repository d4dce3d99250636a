"""Options that are declared once, so that their validation, flags, controls and help all follow.

Settings, reading options and the arguments of questions are all declared this way. This module
imports nothing heavy, so that `--help` answers at once.
"""

import reprlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date
from functools import cache
from numbers import Integral, Real
from typing import Any, Literal, Self

from arm_dash.errors import InputError, OptionError

# A "whole" number may be 0 and a "count" may not. A "limit" is a count that None lifts.
# A "stratum" is a segment or "month". The command takes "baskets" as a file to read.
Kind = Literal[
    "switch", "choice", "choices", "whole", "count", "limit", "share", "number", "day",
    "text", "texts", "column", "columns", "category", "stratum", "segments", "product", "products",
    "measure", "measures", "rule", "baskets",
]  # fmt: skip
LISTS = ("choices", "texts", "columns", "products", "measures")


@dataclass(frozen=True)
class Option:
    """What an option takes, and what it is called."""

    kind: Kind
    label: str
    help: str
    default: Any = None
    choices: Mapping[str, str] = field(default_factory=dict)  # each value with its description
    group: str = ""  # its heading in the sidebar and in the command's help
    needs: str | None = None  # the part of `Baskets` without which it has no use
    is_required: bool = False
    flag: str | None = None  # where its own name is taken, or would not do

    def checked(self, name: str, value: Any) -> Any:
        """A value in its one canonical form. None stands for the default."""
        if value is not None or self.is_required or self.kind == "segments":
            return checked(name, self.kind, value, self.choices)
        return None if self.kind == "limit" else self.default


def declare(group: str, kind: Kind, label: str, help: str, default: Any = None, **more: Any) -> Any:
    """A field of an `Options` dataclass."""
    option = Option(kind, label, help, default, group=group, **more)
    return field(default=default, metadata={"option": option})


@dataclass(frozen=True)
class Options:
    """The base of a frozen dataclass whose every field is made by `declare`."""

    def __post_init__(self) -> None:
        for name, option in self.declared().items():
            object.__setattr__(self, name, option.checked(name, getattr(self, name)))

    @classmethod
    @cache
    def declared(cls, *groups: str) -> dict[str, Option]:
        """The options of these groups, or else all, by name."""
        options = {one.name: one.metadata["option"] for one in fields(cls)}
        return {name: one for name, one in options.items() if not groups or one.group in groups}

    def changed(self, /, **changes: Any) -> Self:
        """A copy with some options changed."""
        return replace(self, **only_known(changes, self.declared()))

    def only(self, names: Iterable[str]) -> Self:
        """A copy with all the other options at their defaults."""
        return type(self)(**{name: getattr(self, name) for name in names})

    def differences(self) -> dict[str, Any]:
        """The options that are not at their default."""
        default = vars(type(self)())
        return {name: value for name, value in vars(self).items() if value != default[name]}


def only_known(values: Any, known: Collection[str]) -> dict[str, Any]:
    """A misspelt name is refused: ignoring it would change the result unseen."""
    if not isinstance(values, Mapping):
        raise InputError(f"Expected names with their values, not {reprlib.repr(values)}.")
    if unknown := values.keys() - known:
        raise InputError(
            f'There is no option "{min(unknown)[:80]}". Use one of: {", ".join(known)}.'
        )
    return dict(values)


def checked(name: str, kind: Kind, value: Any, choices: Collection[str] = ()) -> Any:
    """A value in its one canonical form, or an error that says what its kind takes."""

    def expect(holds: bool, wanted: str) -> None:
        if not holds:
            raise OptionError(name, f"must be {wanted}, not {reprlib.repr(value)}.")

    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if kind in LISTS:
        is_many = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
        each = (checked(name, "column", one, choices) for one in (value if is_many else [value]))
        return tuple(dict.fromkeys(filter(None, each)))
    if kind == "segments":
        expect(isinstance(value, Mapping | None), "columns with the values to keep")
        kept = {str(column): () if one is None else one for column, one in (value or {}).items()}
        return {column: checked(name, "texts", values) for column, values in kept.items()}
    if kind == "switch":
        expect(value in (True, False), "true or false")
        return bool(value)
    if kind in ("whole", "count", "limit"):
        least = int(kind != "whole")
        is_whole = is_number and isinstance(value, Integral)
        expect(is_whole and least <= value < 2**63, f"a whole number, {least} or more")
        return int(value)
    if kind in ("share", "number"):
        most = 1 if kind == "share" else 1e300
        wanted = "a share from 0 to 1 (5% is 0.05)" if kind == "share" else "a number, 0 or more"
        expect(is_number and 0 <= value <= most, wanted)
        return float(str(value)) if hasattr(value, "dtype") else float(value)  # float32 0.1 is 0.1
    if kind == "day":
        try:
            return date.fromisoformat(str(value)[:10]).isoformat()
        except ValueError:
            expect(False, "a date such as 2026-03-31")
    if kind in ("column", "product") and is_number and isinstance(value, Integral):
        value = str(value)  # a DataFrame's columns, and products, may be named by numbers
    expect(isinstance(value, str), "text")
    expect(not choices or value in choices, f"one of {', '.join(choices)}")
    return value
