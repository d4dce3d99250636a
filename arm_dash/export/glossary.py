"""Result columns for people: their headings, their meanings and how their figures are written."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from arm_dash.export.text_formats import as_arrow, with_text
from arm_dash.measures.catalogue import CATALOGUE, Kind, Measure

_Entry = tuple[str, Kind, str]  # label, kind, meaning

# Columns beyond the catalogue's, or with another meaning than there. Each part applies to tables
# that have the column which it is filed under, and a later part overrides an earlier one.
_COLUMNS: dict[str, dict[str, _Entry]] = {
    "items": {
        "items": ("Products", "text", "Products that are bought together."),
        "count": ("Baskets", "count", "Baskets that hold them."),
        "support": ("Support", "share", "Their share of all baskets."),
    },
    "item": {
        "item": ("Product", "text", ""),
        "count": ("Baskets", "count", "Baskets that hold it."),
        "support": ("Support", "share", "The share of baskets that hold it."),
        "revenue": ("Revenue", "money", "Spend on the product."),
    },
    "note": {
        "level": ("Level", "text", "Whether the rule is between products or between categories."),
        "note": ("Note", "text", "Written when the rule was pinned."),
    },
    "later_count": {"verdict": ("Verdict", "text", "Whether later baskets confirm the rule.")},
    "gap_baskets": {
        "gap_baskets": ("Gap in baskets", "number", "Baskets that the weaker side falls short by."),
        "gap_revenue": ("Gap in revenue", "money", "Past spend that those baskets stand for."),
    },
    "differs": {
        "differs": ("Differs", "text", "Whether the link differs, beyond size and popularity."),
        "stronger_in": ("Stronger in", "text", "The group with higher confidence, size for size."),
        "p_value": ("p-value", "probability", "The chance of such a gap with the same link."),
    },
    "only_there": {
        "sells_more_in": ("Sells more in", "text", "The group in which more baskets hold it."),
        "only_there": ("Only there", "text", "Whether the other group never sells it."),
        "p_value": ("p-value", "probability", "The chance of such a gap if it sold as well."),
    },
    "conversion": {
        "conversion": ("Assumed conversion", "share", "The share of missed baskets that add it."),
    },
    "gain_baskets": {
        "confidence": ("Attach rate", "share", "Of all baskets with Bought, those that add it."),
        "missed_baskets": ("Missed baskets", "count", "With Bought, not adding it when on sale."),
        "gain_baskets": ("Baskets to win", "number", "Missed baskets × the assumed conversion."),
        "median_spend": ("Median spend", "money", "On Also bought: with Bought, or in all if few."),
        "gain_revenue": ("Revenue to win", "money", "Baskets to win × median spend. No forecast."),
        "gain_profit": ("Profit to win", "money", "Baskets to win × median profit. No forecast."),
        "link_revenue": ("Link's usual spend", "money", "Extra baskets × a usual spend on it."),
        "link_profit": ("Link's usual profit", "money", "Extra baskets × a usual profit on it."),
        "variant_links": ("Like links", "count", "Other strong links between the same ranges."),
        "alike": ("Look alike", "text", "Whether the names suggest variants or an obvious match."),
    },
    "several": {
        "count": ("Baskets", "count", "Baskets that hold any of these variants."),
        "several": ("With several", "count", "Baskets that hold two or more of them."),
        "several_share": ("Share with several", "share", "Of the baskets that hold any."),
    },
    "basis": {
        "count": ("Baskets", "count", "Baskets that hold the product."),
        "basis": ("Grouped by", "text", "The evidence that it is a variant."),
    },
    "source": {
        "source": ("Source", "text", "Whether a pair is behind it, or it fills a short list."),
        "because_of": ("Because of", "text", "The product in the cart that points to it most."),
    },
    "hit_rate": {
        "hit_rate": ("Hit rate", "share", "How often a list named something else in the basket."),
        "coverage": ("Products shown", "share", "The share of all products that are in a list."),
    },
    "baseline": {
        "baskets": ("All baskets", "count", "Every basket of the period."),
        "baseline": ("Usual rate", "share", "The share of all baskets that hold Also bought."),
    },
    "change_low": {
        "verdict": ("Verdict", "text", "Whether the attach rate is shown to have moved."),
        "rate_before": ("Attach rate, before", "share", "Baskets with Bought that added it."),
        "rate_after": ("Attach rate, after", "share", "The same from the date on."),
        "change": ("Net change", "share", "In points, net of general change and control stores."),
        "change_low": ("Net change, low", "share", "The lower end of its 95% interval."),
        "change_high": ("Net change, high", "share", "The upper end of its 95% interval."),
    },
    "detectable": {
        "detectable": ("Could be seen", "share", "The smallest rise that would usually show."),
        "rate_without": ("Rate without", "share", "How often it is in baskets without Bought."),
        "control_rate": ("Rate in controls", "share", "The attach rate in stores left alone."),
        "extra_baskets": ("Baskets gained", "number", "Net change × later baskets with Bought."),
        "extra_revenue": ("Revenue gained", "money", "Those baskets × the mean spend on it."),
        "extra_profit": ("Profit gained", "money", "Those baskets × the mean profit on it."),
    },
    "stage": {"control_rate": ("Rate in controls", "share", "The same in stores left alone.")},
    "strong_in": {
        "baskets": ("All baskets", "count", "Every basket of that time."),
        "strong_in": ("Strong in", "text", "The baskets in which the pair beats chance."),
    },
    "alone_share": {
        "baskets": ("Baskets", "count", "Baskets that hold it."),
        "support": ("Support", "share", "The share of baskets that hold it."),
        "buyers": ("Buyers", "count", "Known customers who bought it."),
        "repeat_rate": ("Repeat rate", "share", "The share of its buyers who bought it again."),
        "revenue": ("Revenue", "money", "Spend on the product."),
        "profit": ("Profit", "money", "Profit on the product."),
        "alone_share": ("Alone", "share", "The share of its baskets that hold nothing else."),
        "other_products": ("Other products", "ratio", "How many others its baskets hold."),
        "other_revenue": ("Rest of basket", "money", "The mean spend on the rest of its baskets."),
        "typical_other_products": ("Typical others", "ratio", "For products that sell as often."),
        "typical_other_revenue": ("Typical rest", "money", "For products that sell as often."),
        "basket_value": ("Its baskets are", "text", "Against products that sell as often."),
        "partner": ("Best partner", "text", "The product with the best evidence of a link."),
        "partner_share": ("With partner", "share", "The share of its baskets that hold that."),
    },
    "alternative": {
        "alternative": ("Alternative", "text", "What the same customers buy on other trips."),
        "alternative_share": ("Buy it too", "share", "The share of its buyers who buy that."),
        "expected_buyers": ("Expected buyers", "number", "Shared buyers that chance would give."),
    },
    "rate_with": {
        "rate_with": ("Rate with", "share", "How often Also bought is in baskets with Bought."),
        "rate_without": ("Rate without", "share", "How often it is in baskets without."),
    },
}
_QUALIFIERS = ("first", "second", "later", "before", "after")


@dataclass(frozen=True)
class _Digits:
    """The decimals of one kind of figure. Below `small` it would read as 0, and so gets more."""

    decimals: int
    small: float = 0
    when_small: int = 0


_DIGITS = {
    "count": _Digits(0),
    "share": _Digits(1, 0.01, 3),
    "ratio": _Digits(2),
    "number": _Digits(1, 1, 4),
    "money": _Digits(2),
}


def measures_of(frame: pd.DataFrame, groups: Mapping[str, str] | None = None) -> list[Measure]:
    """A description of each column of `as_arrow(frame)`. `groups` names "first" and "second"."""
    kinds = {str(name): _kind(dtype) for name, dtype in frame.dtypes.items()}
    if not pd.api.types.is_integer_dtype(frame.index):  # a matrix, headed by the user's own names
        named: list[tuple[str, Kind]] = [(str(frame.index.name or "item"), "text"), *kinds.items()]
        return [Measure(name, name, kind, "", "") for name, kind in named]
    known = dict(CATALOGUE)
    for mark in filter(kinds.__contains__, _COLUMNS):
        for name, (label, kind, meaning) in _COLUMNS[mark].items():
            known[name] = Measure(name, label, kind, "", meaning)

    def measure(name: str) -> Measure:
        found = described(name)
        # The rows of a user's own file are text, whatever their headings.
        is_theirs = found.kind != "text" and isinstance(frame[name].dtype, pd.StringDtype)
        return Measure(name, name, "text", "", "") if is_theirs else found

    def described(name: str) -> Measure:
        if f"later_{name}" in kinds and name in known:
            return replace(known[name], label=f"{known[name].label}, earlier")
        for word in () if name in known else _QUALIFIERS:
            if plain := known.get(name.removeprefix(f"{word}_").removesuffix(f"_{word}")):
                group = (groups or {}).get(word, word)
                return replace(plain, name=name, label=f"{plain.label}, {group}")
        label = name[:1].upper() + name[1:].replace("_", " ")
        return known.get(name) or Measure(name, label, kinds[name], "", "")

    return list(map(measure, kinds))


def _kind(dtype: Any) -> Kind:
    if pd.api.types.is_integer_dtype(dtype):
        return "count"
    return "ratio" if pd.api.types.is_float_dtype(dtype) else "text"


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
    if kind == "probability":
        return f"{value:.2g}"
    return f"{value:,.{_decimals(kind, value)}{'%' if kind == 'share' else 'f'}}"


def printf_format(kind: Kind, typical: float) -> str:
    """The same for a whole column on the page, whose shares are given in percent."""
    if kind == "probability":
        return "%.2g"
    return f"%,.{_decimals(kind, typical)}f{'%%' * (kind == 'share')}"


def excel_format(kind: Kind) -> str:
    """The same for a spreadsheet.

    >>> excel_format("money"), excel_format("share")
    ('#,##0.00', '[>=0.01]#,##0.0%;[<=-0.01]-#,##0.0%;#,##0.000%')
    """
    if kind not in _DIGITS:
        return "General" if kind == "text" else "[<0.001]0.0E+00;0.000"
    digits = _DIGITS[kind]
    usual, fine = (
        f"#,##{0:.{places}f}{'%' * (kind == 'share')}"
        for places in (digits.decimals, digits.when_small)
    )
    return (
        f"[>={digits.small}]{usual};[<=-{digits.small}]-{usual};{fine}" if digits.small else usual
    )


def _decimals(kind: Kind, value: float) -> int:
    digits = _DIGITS[kind]
    return digits.when_small if 0 < abs(value) < digits.small else digits.decimals
