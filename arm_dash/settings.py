"""The settings that the page, the command and the library share.

This module imports nothing heavy, so that the command can describe its options at once.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date
from numbers import Integral, Real
from typing import Any

from arm_dash.errors import InputError

__all__ = [
    "ENGINES",
    "EVIDENCE_LEVELS",
    "EXCLUSIONS",
    "PRODUCT_LISTS",
    "THRESHOLDS",
    "Rule",
    "Settings",
]

ENGINES = ("native", "mlxtend")
EVIDENCE_LEVELS = ("none", "weak", "strong")
THRESHOLDS = ("min_support", "min_count", "min_confidence", "min_lift")
EXCLUSIONS = ("exclude", "exclude_antecedents", "exclude_consequents")
PRODUCT_LISTS = ("require", "require_antecedents", "require_consequents", *EXCLUSIONS)

_SWITCHES = ("include_charges", "evidence", "hide_redundant", "fold_mirrors")
_COLUMN_NAMES = ("level", "within", "different_categories", "sort_by")
_WHOLE_NUMBERS = ("min_count", "min_length", "max_length", "max_consequent", "top", "min_customers")
_LARGEST_DECIMAL = {"min_support": 1, "min_confidence": 1, "min_lift": math.inf}


@dataclass(frozen=True)
class Rule:
    """A rule by its product names, which is how it stays the same rule from file to file."""

    antecedents: tuple[str, ...]
    consequents: tuple[str, ...]

    def __post_init__(self) -> None:
        for side in ("antecedents", "consequents"):
            object.__setattr__(self, side, tuple(sorted(_names(side, getattr(self, side)))))
        if not self.antecedents or not self.consequents:
            raise InputError("A rule needs at least one product on each side.")
        if shared := set(self.antecedents) & set(self.consequents):
            raise InputError(f'"{min(shared)}" is on both sides of the rule. Remove it from one.')

    def __str__(self) -> str:
        return f"{' + '.join(self.antecedents)} → {' + '.join(self.consequents)}"


@dataclass(frozen=True)
class Settings:
    """Which baskets to use, which rules to find in them, and which of those to keep."""

    # Which baskets
    level: str | None = None  # a category column to use in place of products
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # column: values to keep
    date_from: str | None = None  # YYYY-MM-DD, inclusive
    date_to: str | None = None

    # Thresholds, inclusive and exact. With neither support nor count, the data decides.
    min_support: float | None = None
    min_count: int | None = None
    min_confidence: float | None = None
    min_lift: float | None = None
    min_length: int = 1
    max_length: int | None = 4
    max_consequent: int | None = 1

    # A rule must hold at least one required product and no excluded one.
    require: tuple[str, ...] = ()
    require_antecedents: tuple[str, ...] = ()
    require_consequents: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    exclude_antecedents: tuple[str, ...] = ()
    exclude_consequents: tuple[str, ...] = ()
    include_charges: bool = False

    # What to compute
    evidence: bool = True
    within: str | None = None  # "month", or a store or segment column, to hold evidence within
    measures: tuple[str, ...] = ()  # further measures from the catalogue
    engine: str = "native"

    # Shortlisting
    min_evidence: str = "none"
    hide_redundant: bool = False
    fold_mirrors: bool = False
    different_categories: str | None = None  # a category column that the two sides may not share
    sort_by: str | None = None  # a measure; best evidence first if not given
    top: int | None = None
    min_customers: int | None = None  # different customers among a rule's baskets

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, _checked(name, value))
        if self.min_support is not None and self.min_count is not None:
            raise InputError("Give the minimum support as a share or as a count, not both.")
        if self.max_length is not None and self.min_length > self.max_length:
            raise InputError(
                f"The minimum length ({self.min_length}) is above the maximum "
                f"({self.max_length}). Raise the maximum length."
            )
        if self.date_from and self.date_to and self.date_from > self.date_to:
            raise InputError(f"The dates run backwards, {self.date_from} to {self.date_to}.")
        if not self.evidence and (self.min_evidence != "none" or self.within):
            raise InputError("Evidence is switched off, but a setting needs it. Switch it on.")

    def changed(self, **changes: Any) -> "Settings":
        """A copy with some settings changed. A new share replaces a count, and the reverse."""
        if unknown := changes.keys() - vars(self).keys():
            raise InputError(
                f'There is no setting called "{min(unknown)}". '
                f"The settings are: {', '.join(vars(self))}."
            )
        if any(changes.get(name) is not None for name in ("min_support", "min_count")):
            changes = {"min_support": None, "min_count": None} | changes
        return replace(self, **changes)

    def without_thresholds(self) -> "Settings":
        """A copy that keeps every rule: no thresholds, lengths or product filters."""
        filters = (*THRESHOLDS, "min_length", *PRODUCT_LISTS, "fold_mirrors")
        return self.changed(**{name: getattr(Settings(), name) for name in filters})

    def differences(self) -> dict[str, Any]:
        """The settings that are not at their default."""
        default = Settings()
        values = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        return {name: value for name, value in values.items() if value != getattr(default, name)}

    def count_needed(self, basket_total: int) -> int | None:
        """The minimum support in baskets, or None if it is left to the data.

        >>> Settings(min_support=0.28).count_needed(25)
        7
        """
        if self.min_support is None:
            return self.min_count
        # The product can be off by a hair, but a correctly rounded quotient compares truly.
        count = max(1, math.floor(self.min_support * basket_total))
        return count + (count / basket_total < self.min_support)


def _checked(name: str, value: Any) -> Any:
    """A setting in its one canonical form, or an error that says what it takes."""
    if name in (*PRODUCT_LISTS, "measures"):
        return _names(name, value)
    if name == "where":
        _expect(isinstance(value, Mapping), name, value, "columns with the values to keep")
        return {str(column): _names(name, kept) for column, kept in value.items()}
    if name in _SWITCHES:
        _expect(value in (True, False), name, value, "true or false")
        return bool(value)
    if choices := {"engine": ENGINES, "min_evidence": EVIDENCE_LEVELS}.get(name):
        _expect(value in choices, name, value, f"one of {', '.join(choices)}")
        return value
    if value is None and name != "min_length":
        return None
    if name in _COLUMN_NAMES:
        _expect(isinstance(value, str), name, value, "a column's name")
        return value
    return _day(name, value) if name.startswith("date_") else _number(name, value)


def _number(name: str, value: Any) -> float:
    if name in _WHOLE_NUMBERS:
        is_whole = isinstance(value, Integral) and not isinstance(value, bool)
        _expect(is_whole and 1 <= value < 2**63, name, value, "a whole number, 1 or more")
        return int(value)
    largest = _LARGEST_DECIMAL[name]
    wanted = "a share from 0 to 1 (5% is 0.05)" if largest == 1 else "a number, 0 or more"
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    _expect(is_number and 0 <= value <= min(largest, 1e300), name, value, wanted)
    return float(str(value)) if hasattr(value, "dtype") else float(value)  # float32 0.1 is 0.1


def _day(name: str, value: Any) -> str:
    try:
        return date.fromisoformat(str(value)[:10]).isoformat()
    except ValueError:
        raise InputError(f"{name} must be a date such as 2026-03-31, not {value!r}.") from None


def _names(setting: str, value: Any) -> tuple[str, ...]:
    if value is None:
        return ()
    names = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    _expect(all(isinstance(name, str | Integral) for name in names), setting, value, "names")
    return tuple(dict.fromkeys(map(str, names)))


def _expect(holds: bool, setting: str, value: Any, wanted: str) -> None:
    if not holds:
        raise InputError(f"{setting} must be {wanted}, not {value!r}.")
