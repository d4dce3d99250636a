"""The settings that the page, the command and the library share, each declared once.

A setting's validation, its flag, its control, its wording and its place in a settings file all
follow from its field. This module imports nothing heavy, so that `--help` answers at once.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date
from numbers import Integral, Real
from typing import Any, Literal

from arm_dash.errors import InputError

__all__ = [
    "COLUMNS", "DECLARED", "EVIDENCE_LEVELS", "MINING", "PRODUCTS", "PRODUCT_LISTS",
    "SCOPE", "SHORTLISTING", "THRESHOLDS", "Rule", "Setting", "Settings", "describe_settings",
    "in_group", "in_words",
]  # fmt: skip

EVIDENCE_LEVELS = ("none", "weak", "strong")

# The groups, which head the sidebar's parts and the command's help.
SCOPE, _THRESHOLDS, PRODUCTS = "Stores and dates", "Thresholds", "Products in a rule"
SHORTLISTING, MINING, COLUMNS = "Evidence and repeats", "Rule length and engine", "Columns"

Kind = Literal[
    "switch", "choice", "count", "limit", "share", "number", "day",
    "category", "stratum", "segments", "products", "measure", "measures",
]  # fmt: skip


@dataclass(frozen=True)
class Setting:
    """What a field of `Settings` takes, and what it is called."""

    group: str
    kind: Kind  # a "limit" is a count that can be lifted, and a "stratum" a segment or "month"
    label: str
    help: str
    choices: tuple[str, ...] = ()
    needs: str | None = None  # the part of `Baskets` without which it has no use


def _setting(default: Any, *declared: Any, **more: Any) -> Any:
    return field(default=default, metadata={"declared": Setting(*declared, **more)})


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

    # fmt: off
    level: str | None = _setting(
        None, SCOPE, "category", "Level", "A category column to use in place of single products.")
    where: Mapping[str, tuple[str, ...]] = _setting(
        None, SCOPE, "segments", "Only", "Keep the baskets of this store or segment.")
    date_from: str | None = _setting(
        None, SCOPE, "day", "From", "The first day to use, as YYYY-MM-DD.")
    date_to: str | None = _setting(None, SCOPE, "day", "To", "The last day to use.")

    # Thresholds are inclusive and exact.
    min_support: float | None = _setting(
        None, _THRESHOLDS, "share", "Minimum support",
        "As a share of baskets. With no share or count given, the data decides.")
    min_count: int | None = _setting(
        None, _THRESHOLDS, "count", "Minimum support in baskets",
        "The same as a number of baskets.")
    min_confidence: float | None = _setting(
        None, _THRESHOLDS, "share", "Minimum confidence", "From 0 to 1.")
    min_lift: float | None = _setting(
        None, _THRESHOLDS, "number", "Minimum lift", "1 is what independent products give.")

    min_length: int = _setting(
        1, MINING, "count", "Minimum length", "The fewest products in a rule, counting both sides.")
    max_length: int | None = _setting(
        4, MINING, "limit", "Maximum length", "The most products in a rule, counting both sides.")
    max_consequent: int | None = _setting(
        1, MINING, "limit", "Most products also bought",
        "The most products on a rule's right side. With no limit, every split is tried.")

    require: tuple[str, ...] = _setting(
        (), PRODUCTS, "products", "Must hold one of", "Keep results that hold one of these.")
    require_antecedents: tuple[str, ...] = _setting(
        (), PRODUCTS, "products", "Bought must hold one of",
        "Keep rules that start from one of these.")
    require_consequents: tuple[str, ...] = _setting(
        (), PRODUCTS, "products", "Also bought must hold one of",
        "Keep rules that lead to one of these.")
    exclude: tuple[str, ...] = _setting(
        (), PRODUCTS, "products", "Excluded", "Drop results that hold any of these.")
    exclude_antecedents: tuple[str, ...] = _setting(
        (), PRODUCTS, "products", "Excluded from bought",
        "Drop rules that start from any of these.")
    exclude_consequents: tuple[str, ...] = _setting(
        (), PRODUCTS, "products", "Excluded from also bought",
        "Drop rules that lead to any of these.")
    include_charges: bool = _setting(
        False, PRODUCTS, "switch", "Include charges", "Let postage, fees and tips into rules.",
        needs="charges")

    evidence: bool = _setting(
        True, COLUMNS, "switch", "Test the evidence", "Test each rule against chance.")
    within: str | None = _setting(
        None, SHORTLISTING, "stratum", "Evidence held within",
        'A store or segment column, or "month". Weak and strong rules are always checked within '
        "store and month; this gives every rule's figures within the one that you name.")
    measures: tuple[str, ...] = _setting(
        (), COLUMNS, "measures", "Further measures", "Add a further measure's column.")
    engine: str = _setting(
        "native", MINING, "choice", "Engine",
        "What counts the itemsets. Both find the same rules, and mlxtend's Apriori is far slower.",
        choices=("native", "mlxtend"))

    min_evidence: str = _setting(
        "none", SHORTLISTING, "choice", "Minimum evidence",
        "The weakest evidence to keep. Strong rules beat chance even allowing for how many rules "
        "were tried. Some weak rules are chance.",
        choices=EVIDENCE_LEVELS)
    hide_redundant: bool = _setting(
        False, SHORTLISTING, "switch", "Hide redundant rules",
        "Drop a rule when a shorter one predicts the same product at least as well.")
    fold_mirrors: bool = _setting(
        False, SHORTLISTING, "switch", "Fold mirror rules",
        "Of A to B and B to A, keep the one with the higher confidence.")
    different_categories: str | None = _setting(
        None, PRODUCTS, "category", "Sides differ in",
        "Keep cross-sells: rules whose two sides share no category of this column.")
    sort_by: str | None = _setting(
        None, COLUMNS, "measure", "Sorted by",
        "A measure or a side. Without one, the best evidence comes first.")
    top: int | None = _setting(
        None, SHORTLISTING, "count", "Keep only the top",
        "Keep this many, in the order of sorting.")
    min_customers: int | None = _setting(
        None, SHORTLISTING, "count", "Minimum customers",
        "Keep rules that at least this many different customers bought.", needs="customers")
    # fmt: on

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

    def __hash__(self) -> int:
        return hash(tuple({**vars(self), "where": frozenset(self.where.items())}.values()))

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
        default = vars(Settings())
        return {name: value for name, value in vars(self).items() if value != default[name]}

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


DECLARED: dict[str, Setting] = {one.name: one.metadata["declared"] for one in fields(Settings)}


def in_group(group: str) -> tuple[str, ...]:
    """The names of a group's settings."""
    return tuple(name for name, setting in DECLARED.items() if setting.group == group)


THRESHOLDS = in_group(_THRESHOLDS)
PRODUCT_LISTS = tuple(name for name, setting in DECLARED.items() if setting.kind == "products")


def describe_settings(values: Mapping[str, Any]) -> str:
    """Some settings in one line.

    >>> describe_settings({"where": {"Store": ("Leeds", "York")}, "top": 10, "fold_mirrors": True})
    'Store: Leeds, York · Keep only the top: 10 · Fold mirror rules'
    """

    def phrase(name: str, value: Any) -> str:
        label, text = DECLARED[name].label, in_words(name, value)
        return label if value is True else text if name == "where" else f"{label}: {text}"

    return " · ".join(phrase(name, value) for name, value in values.items())


def in_words(name: str, value: Any) -> str:
    """A setting's value as people read it."""
    kind = DECLARED[name].kind
    if value is None:
        return "no limit" if kind == "limit" else "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return "; ".join(f"{column}: {', '.join(kept)}" for column, kept in value.items())
    if isinstance(value, tuple):
        return "; ".join(value)
    if kind == "share":
        return f"{value * 100:.10g}%"
    return value if isinstance(value, str) else f"{value:,.10g}"


def _checked(name: str, value: Any) -> Any:
    """A setting in its one canonical form, or an error that says what it takes."""
    kind, choices = DECLARED[name].kind, DECLARED[name].choices
    if kind in ("products", "measures"):
        return _names(name, value)
    if kind == "segments":
        _expect(isinstance(value, Mapping | None), name, value, "columns with the values to keep")
        return {str(column): _names(name, kept) for column, kept in (value or {}).items()}
    if kind == "switch":
        _expect(value in (True, False), name, value, "true or false")
        return bool(value)
    if kind == "choice":
        _expect(value in choices, name, value, f"one of {', '.join(choices)}")
        return value
    if value is None and (kind == "limit" or getattr(Settings, name) is None):
        return None
    if kind in ("category", "stratum", "measure"):
        _expect(isinstance(value, str), name, value, "a column's name")
        return value
    return _day(name, value) if kind == "day" else _number(name, kind, value)


def _number(name: str, kind: Kind, value: Any) -> float:
    if kind in ("count", "limit"):
        is_whole = isinstance(value, Integral) and not isinstance(value, bool)
        _expect(is_whole and 1 <= value < 2**63, name, value, "a whole number, 1 or more")
        return int(value)
    wanted = "a share from 0 to 1 (5% is 0.05)" if kind == "share" else "a number, 0 or more"
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    _expect(is_number and 0 <= value <= (1 if kind == "share" else 1e300), name, value, wanted)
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
