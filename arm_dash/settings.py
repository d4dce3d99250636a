"""The settings that the page, the command and the library share, each declared once.

A setting's validation, its flag, its control, its wording and its place in a settings file all
follow from its field.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from arm_dash.declared import Option, Options, checked, declare
from arm_dash.errors import InputError

EVIDENCE_LEVELS = ("none", "weak", "strong")

# The groups, which head the sidebar's parts and the command's help.
SCOPE, _THRESHOLDS, PRODUCTS = "Stores and dates", "Thresholds", "Products in a rule"
SHORTLISTING, MINING, COLUMNS = "Evidence and repeats", "Rule length and engine", "Columns"

_products = partial(declare, PRODUCTS, "products", default=())


@dataclass(frozen=True)
class Rule:
    """A rule by its product names, which is how it stays the same rule from file to file."""

    antecedents: tuple[str, ...]
    consequents: tuple[str, ...]

    def __post_init__(self) -> None:
        for side in ("antecedents", "consequents"):
            names = checked(side, "products", getattr(self, side) or ())
            object.__setattr__(self, side, tuple(sorted(names)))
        if not self.antecedents or not self.consequents:
            raise InputError("A rule needs at least one product on each side.")
        if shared := set(self.antecedents) & set(self.consequents):
            raise InputError(f'"{min(shared)}" is on both sides of the rule. Remove it from one.')

    def __str__(self) -> str:
        return f"{' + '.join(self.antecedents)} → {' + '.join(self.consequents)}"


@dataclass(frozen=True)
class Settings(Options):
    """Which baskets to use, which rules to find in them, and which of those to keep."""

    # fmt: off
    level: str | None = declare(
        SCOPE, "category", "Level", "A category column to use in place of single products.")
    where: Mapping[str, tuple[str, ...]] = declare(
        SCOPE, "segments", "Only", "Keep the baskets of this store or segment.")
    date_from: str | None = declare(SCOPE, "day", "From", "The first day to use, as YYYY-MM-DD.")
    date_to: str | None = declare(SCOPE, "day", "To", "The last day to use.")

    # Thresholds are inclusive and exact.
    min_support: float | None = declare(
        _THRESHOLDS, "share", "Minimum support",
        "As a share of baskets. With no share or count given, the data decides.")
    min_count: int | None = declare(
        _THRESHOLDS, "count", "Minimum support in baskets",
        "The same as a number of baskets.")
    min_confidence: float | None = declare(
        _THRESHOLDS, "share", "Minimum confidence", "From 0 to 1.")
    min_lift: float | None = declare(
        _THRESHOLDS, "number", "Minimum lift", "1 is what independent products give.")

    min_length: int = declare(
        MINING, "count", "Minimum length", "The fewest products in a rule, counting both sides.",
        default=1)
    max_length: int | None = declare(
        MINING, "limit", "Maximum length", "The most products in a rule, counting both sides.",
        default=4)
    max_consequent: int | None = declare(
        MINING, "limit", "Most products also bought",
        "The most products on a rule's right side. With no limit, every split is tried.", default=1)

    require: tuple[str, ...] = _products("Must hold one of", "Keep results that hold one of these.")
    require_antecedents: tuple[str, ...] = _products(
        "Bought must hold one of", "Keep rules that start from one of these.")
    require_consequents: tuple[str, ...] = _products(
        "Also bought must hold one of", "Keep rules that lead to one of these.")
    exclude: tuple[str, ...] = _products("Excluded", "Drop results that hold any of these.")
    exclude_antecedents: tuple[str, ...] = _products(
        "Excluded from bought", "Drop rules that start from any of these.")
    exclude_consequents: tuple[str, ...] = _products(
        "Excluded from also bought", "Drop rules that lead to any of these.")
    include_charges: bool = declare(
        PRODUCTS, "switch", "Include charges", "Let postage, fees and tips into rules.",
        default=False, needs="charges")

    evidence: bool = declare(
        COLUMNS, "switch", "Test the evidence", "Test each rule against chance.", default=True)
    within: str | None = declare(
        SHORTLISTING, "stratum", "Evidence held within",
        'A store or segment column, or "month". Weak and strong rules are always checked within '
        "store and month; this gives every rule's figures within the one that you name.")
    measures: tuple[str, ...] = declare(
        COLUMNS, "measures", "Further measures", "Add a further measure's column.", default=())
    engine: str = declare(
        MINING, "choice", "Engine",
        "What counts the itemsets. Both find the same rules, and mlxtend's Apriori is far slower.",
        default="native", choices={"native": "native", "mlxtend": "mlxtend"})

    min_evidence: str = declare(
        SHORTLISTING, "choice", "Minimum evidence",
        "The weakest evidence to keep. Strong rules beat chance even allowing for how many rules "
        "were tried. Some weak rules are chance.",
        default="none", choices={level: level for level in EVIDENCE_LEVELS})
    hide_redundant: bool = declare(
        SHORTLISTING, "switch", "Hide redundant rules",
        "Drop a rule when a shorter one predicts the same product at least as well.", default=False)
    fold_mirrors: bool = declare(
        SHORTLISTING, "switch", "Fold mirror rules",
        "Of A to B and B to A, keep the one with the higher confidence.", default=False)
    different_categories: str | None = declare(
        PRODUCTS, "category", "Sides differ in",
        "Keep cross-sells: rules whose two sides share no category of this column.")
    sort_by: str | None = declare(
        COLUMNS, "measure", "Sorted by",
        "A measure or a side. Without one, the best evidence comes first.")
    top: int | None = declare(
        SHORTLISTING, "count", "Keep only the top", "Keep this many, in the order of sorting.")
    min_customers: int | None = declare(
        SHORTLISTING, "count", "Minimum customers",
        "Keep rules that at least this many different customers bought.", needs="customers")
    # fmt: on

    def __post_init__(self) -> None:
        super().__post_init__()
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

    def changed(self, /, **changes: Any) -> Self:
        """A copy with some settings changed. A new share replaces a count, and the reverse."""
        if any(changes.get(name) is not None for name in ("min_support", "min_count")):
            changes = {"min_support": None, "min_count": None} | changes
        return super().changed(**changes)

    def without_thresholds(self) -> Self:
        """A copy that keeps every rule: no thresholds, lengths or product filters."""
        filters = (*THRESHOLDS, "min_length", *PRODUCT_LISTS, "fold_mirrors")
        return self.only(DECLARED.keys() - filters)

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


DECLARED = Settings.declared()
THRESHOLDS = tuple(Settings.declared(_THRESHOLDS))
PRODUCT_LISTS = tuple(name for name, setting in DECLARED.items() if setting.kind == "products")


def describe_settings(values: Mapping[str, Any]) -> str:
    """Some settings in one line.

    >>> describe_settings({"where": {"Store": ("Leeds", "York")}, "top": 10, "fold_mirrors": True})
    'Store: Leeds, York · Keep only the top: 10 · Fold mirror rules'
    """

    def phrase(name: str, value: Any) -> str:
        label, text = DECLARED[name].label, in_words(DECLARED[name], value)
        return label if value is True else text if name == "where" else f"{label}: {text}"

    return " · ".join(phrase(name, value) for name, value in values.items())


def in_words(option: Option, value: Any) -> str:
    """An option's value as people read it."""
    if value is None:
        return "no limit" if option.kind == "limit" else "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return "; ".join(f"{column}: {', '.join(kept)}" for column, kept in value.items())
    if isinstance(value, tuple):
        return "; ".join(value)
    if option.kind == "share":
        return f"{value * 100:.10g}%"
    return value if isinstance(value, str) else f"{value:,.10g}"
