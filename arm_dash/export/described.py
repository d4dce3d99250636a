"""The settings and the reading as labelled lines, so that a result says how it was made."""

from typing import Any

import pandas as pd

from arm_dash.baskets import Baskets
from arm_dash.measures.catalogue import CATALOGUE
from arm_dash.reading.account import Reading
from arm_dash.settings import DECLARED, Settings, in_words
from arm_dash.wording import counted

_MINING = ("min_confidence", "min_lift", "max_length", "max_consequent")


def scope_line(baskets: Baskets, settings: Settings) -> str:
    """The stores, segments, dates and level of baskets that are already in scope."""
    level = settings.level and f"by {settings.level}"
    parts = [in_words(DECLARED["where"], settings.where), _dates(baskets.summary()), level]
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
    values = vars(settings) | {
        "measures": tuple(map(_label, settings.measures)),
        "sort_by": settings.sort_by and _label(settings.sort_by),
    }
    told = (name for name in DECLARED if name in shown)
    return lines + [(DECLARED[name].label, in_words(DECLARED[name], values[name])) for name in told]


def _label(measure: str) -> str:
    return CATALOGUE[measure].label if measure in CATALOGUE else measure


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
