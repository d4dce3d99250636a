"""Pinned rules, counted afresh in whatever data is loaded."""

from collections.abc import Sequence

import pandas as pd

from arm_dash.analysis.find import count_rules
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.export.flags import settings_for
from arm_dash.export.saved import Pin
from arm_dash.settings import Settings

__all__ = ["PRODUCT_LEVEL", "pinned_rules"]

PRODUCT_LEVEL = "Product"


def pinned_rules(
    baskets: Baskets, pins: Sequence[Pin], settings: Settings | None = None
) -> pd.DataFrame:
    """A rule frame with each pin's `level` and `note`, in the pins' order.

    Of the settings, stores, segments and dates apply and thresholds do not. A pin whose product
    is no longer sold is in 0 baskets.
    """
    settings = settings_for("pinned", settings or Settings())
    parts = []
    for level in dict.fromkeys(pin.level for pin in pins) or [None]:
        if level is not None and level.casefold() not in map(str.casefold, baskets.categories):
            raise InputError(
                f'A pinned rule is between categories of "{level}", and this data has no such '
                "column. Add a product table that has it, or remove the pin."
            )
        rows = [row for row, pin in enumerate(pins) if pin.level == level]
        counted = count_rules(baskets, [pins[row].rule for row in rows], settings, level=level)
        parts.append(counted.set_axis(pd.Index(rows, dtype=int)))
    frame = pd.concat(parts).sort_index()
    frame["level"] = pd.array([pin.level or PRODUCT_LEVEL for pin in pins], dtype="str")
    frame["note"] = pd.array([pin.note for pin in pins], dtype="str")
    frame.attrs = {"settings": dict(vars(settings)), "baskets": parts[0].attrs["baskets"]}
    return frame
