"""Result columns for people: their headings, their meanings and how their figures are written."""

import math
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from arm_dash.export.cells import as_arrow, with_text
from arm_dash.measures.catalogue import CATALOGUE, Kind, Measure

__all__ = ["measures_of", "readable_rows", "written"]

_BEYOND_RULES: dict[str, tuple[str, Kind, str]] = {
    "items": ("Products", "text", "Products that are bought together."),
    "item": ("Product", "text", ""),
    "level": ("Level", "text", "Whether the rule is between products or between categories."),
    "note": ("Note", "text", "Written when the rule was pinned."),
    "verdict": ("Verdict", "text", "Whether later baskets confirm the rule."),
    "differs": ("Differs", "text", "Whether the link itself differs, beyond size and popularity."),
    "stronger_in": ("Stronger in", "text", "The group with the higher confidence, size for size."),
    "sells_more_in": ("Sells more in", "text", "The group in which more baskets hold it."),
    "only_there": ("Only there", "text", "Whether the other group never sells it."),
    "gap_baskets": ("Gap in baskets", "number", "Baskets that the weaker side falls short by."),
    "gap_revenue": (
        "Gap in revenue",
        "money",
        "Past spend that those baskets stand for.",
    ),
    "conversion": ("Assumed conversion", "share", "The share of missed baskets that would add it."),
    "baseline": ("Usual rate", "share", "The share of all baskets that hold Also bought."),
    "rate_with": ("Rate with", "share", "How often Also bought is in baskets with Bought."),
    "rate_without": ("Rate without", "share", "How often it is in baskets without."),
}
# Columns that mean something else beside another column.
_BESIDE = {
    ("period", "baskets"): ("All baskets", "Every basket of the period."),
    ("differs", "p_value"): ("p-value", "The chance of so large a gap if the link were the same."),
    ("only_there", "p_value"): ("p-value", "The chance of so large a gap if it sold as well."),
    **{
        ("only_there", f"{name}_{side}"): (f"{label}, {side}", meaning)
        for name, label, meaning in (
            ("count", "Baskets", "The group's baskets that hold it."),
            ("support", "Support", "Their share of the group's baskets."),
        )
        for side in ("first", "second")
    },
    ("item", "revenue"): ("Revenue", "Spend on the product."),
    **{(mark, "count"): ("Baskets", "Baskets that hold it.") for mark in ("item", "items")},
    **{(mark, "support"): ("Support", "Their share of all baskets.") for mark in ("item", "items")},
}
_QUALIFIERS = ("first", "second", "later")


def measures_of(frame: pd.DataFrame) -> list[Measure]:
    """A description of each column of `as_arrow(frame)`."""
    fields = as_arrow(frame.head(1)).schema
    if len(fields) > len(frame.columns):  # a matrix: its headings are the user's own names
        return [Measure(field.name, field.name, _kind(field), "", "") for field in fields]
    measures = {field.name: _measure(field) for field in fields}
    for (mark, name), (label, meaning) in _BESIDE.items():
        if mark in measures and name in measures:
            measures[name] = replace(measures[name], label=label, meaning=meaning)
    return list(measures.values())


def _measure(field: pa.Field) -> Measure:
    name = field.name
    if name in CATALOGUE:
        return CATALOGUE[name]
    for qualifier in _QUALIFIERS:
        if plain := CATALOGUE.get(name.removeprefix(f"{qualifier}_").removesuffix(f"_{qualifier}")):
            return replace(plain, name=name, label=f"{plain.label}, {qualifier}")
    label = name[:1].upper() + name[1:].replace("_", " ")
    label, kind, meaning = _BEYOND_RULES.get(name, (label, _kind(field), ""))
    return Measure(name, label, kind, "", meaning)


def _kind(field: pa.Field) -> Kind:
    if pa.types.is_integer(field.type):
        return "count"
    return "ratio" if pa.types.is_floating(field.type) else "text"


def readable_rows(frame: pd.DataFrame) -> list[list[str]]:
    """Every cell as text, rounded for reading."""
    columns = [
        [written(value, measure.kind) for value in with_text(column).to_pylist()]
        for column, measure in zip(as_arrow(frame).columns, measures_of(frame), strict=True)
    ]
    return [list(row) for row in zip(*columns, strict=True)]


def written(value: Any, kind: Kind) -> str:
    """One value, rounded for reading.

    >>> written(0.00123, "share"), written(1234.5, "money"), written(math.inf, "ratio")
    ('0.123%', '1,234.50', '∞')
    """
    if value is None or isinstance(value, bool):
        return {None: "", True: "yes", False: "no"}[value]
    if kind == "text":
        return str(value)
    if not math.isfinite(value):
        return "∞" if value > 0 else ""
    if kind == "share":
        return f"{value:.3%}" if 0 < value < 0.01 else f"{value:.1%}"
    if kind == "number":
        return f"{value:.4f}" if abs(value) < 1 else f"{value:,.1f}"
    return format(value, {"count": ",.0f", "probability": ".2g"}.get(kind, ",.2f"))
