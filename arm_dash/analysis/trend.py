"""One rule over time."""

from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.detail import holders
from arm_dash.analysis.find import prepare
from arm_dash.analysis.scope import days_of
from arm_dash.arrays import Dates
from arm_dash.baskets import Baskets
from arm_dash.settings import Rule, Settings


def rule_trend(
    baskets: Baskets, rule: Rule, settings: Settings | None = None, **changes: Any
) -> pd.DataFrame:
    """Counts, confidence, the usual rate (`baseline`) and lift for each period with baskets.

    `period` is its first day. `attrs["period"]` is "day", "week", "month" or "year".
    """
    baskets, settings = prepare(baskets, settings, changes)
    has_a, has_b = holders(baskets, rule.antecedents), holders(baskets, rule.consequents)
    unit, periods = _periods(days_of(baskets))
    flags = {"antecedent_count": has_a, "consequent_count": has_b, "count": has_a & has_b}
    by_basket = pd.DataFrame({"period": periods, "baskets": 1, **flags})
    trend = by_basket.groupby("period", as_index=False).sum()
    trend["confidence"] = trend["count"] / trend["antecedent_count"]
    trend["baseline"] = trend["consequent_count"] / trend["baskets"]
    trend["lift"] = trend["confidence"] / trend["baseline"]
    trend.attrs = {"period": unit}
    return trend


def _periods(days: Dates) -> tuple[str, Dates]:
    """The finest unit that gives a readable number of periods, and each day's period."""
    span = (np.nanmax(days) - np.nanmin(days)).astype(int)
    if span <= 21:
        return "day", days
    if span <= 120:
        return "week", np.busday_offset(days, 0, roll="backward", weekmask="Mon")
    if span <= 5 * 366:
        return "month", days.astype("datetime64[M]")
    return "year", days.astype("datetime64[Y]")
