"""The settings and the reading as labelled lines, so that a result says how it was made."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from arm_dash.analysis.sentences import counted
from arm_dash.baskets import Baskets
from arm_dash.export.flags import SETTING_FLAGS
from arm_dash.measures.catalogue import CATALOGUE
from arm_dash.reading.report import Reading
from arm_dash.settings import Settings

__all__ = ["reading_lines", "scope_line", "setting_lines"]

_MINING = ("min_confidence", "min_lift", "max_length", "max_consequent")


def scope_line(baskets: Baskets, settings: Settings) -> str:
    """The stores, segments, dates and level of baskets that are already in scope."""
    level = settings.level and f"by {settings.level}"
    parts = [_in_words("where", settings.where), _dates(baskets.summary()), level]
    return " · ".join(filter(None, parts))


def _dates(summary: dict[str, Any]) -> str | None:
    return f"{summary['first_date']} to {summary['last_date']}" if summary["first_date"] else None


def setting_lines(frame: pd.DataFrame, settings: Settings) -> list[tuple[str, str]]:
    """The thresholds, and every other setting that is not at its default."""
    settings = settings.changed(**frame.attrs.get("settings", {}))  # support, if the data chose it
    was_mined = settings.count_needed(1) is not None and "antecedents" in frame
    shown = {*settings.differences(), *(_MINING if was_mined else ())}
    lines = []
    if basket_total := frame.attrs.get("baskets"):
        lines.append(("Baskets analysed", f"{basket_total:,}"))
        if needed := settings.count_needed(basket_total):
            share = settings.min_support or needed / basket_total
            lines.append(("Minimum support", f"{share * 100:.3g}% ({counted(needed, 'basket')})"))
            shown -= {"min_support", "min_count"}
    return lines + [
        (flag.label, _in_words(name, getattr(settings, name)))
        for name, flag in SETTING_FLAGS.items()
        if name in shown
    ]


def _in_words(name: str, value: Any) -> str:
    if value is None:
        return "no limit" if name.startswith("max_") else "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return "; ".join(f"{column}: {', '.join(kept)}" for column, kept in value.items())
    if isinstance(value, tuple):
        return "; ".join(_in_words(name, one) for one in value)
    if name in ("min_support", "min_confidence"):
        return f"{value * 100:.10g}%"
    if name in ("measures", "sort_by") and value in CATALOGUE:
        return CATALOGUE[value].label
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def reading_lines(reading: Reading) -> list[tuple[str, str]]:
    """The files, what was found in them, and the account of their rows."""
    summary, account = reading.baskets.summary(), reading.account
    lines = {
        "Files": ", ".join(reading.files),
        "Read as": reading.main_roles,
        "Baskets": f"{summary['baskets']:,}",
        "Products": f"{summary['items']:,}",
        "Dates": _dates(summary),
        "Revenue": None if summary["revenue"] is None else f"{summary['revenue']:,.2f}",
        "Rows read": f"{account.rows_read:,}",
        "Rows used": f"{account.rows_used:,}",
        **{f"Left out: {part.reason}": f"{part.rows:,}" for part in account.left_out},
        "Marked as charges": "; ".join(sorted(reading.baskets.charges)),
    }
    return [(label, text) for label, text in lines.items() if text]
