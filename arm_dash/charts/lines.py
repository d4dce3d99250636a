"""One rule, followed across basket sizes and through time."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from arm_dash.charts.style import ACCENT, MUTED, figure

__all__ = ["size_lines", "trend_lines"]

_HEIGHT = 230
_RATE_AXIS = {
    "title": {"text": "Hold the also-bought"},
    "tickformat": ".1~%",
    "rangemode": "tozero",
}


def size_lines(by_size: pd.DataFrame) -> go.Figure:
    """How often the consequent is bought with and without the antecedent, by basket size."""
    sizes = by_size["size"].astype(str)
    return figure(
        [
            _line("With the bought", sizes, by_size["rate_with"], by_size["baskets_with"], ACCENT),
            _line("Without", sizes, by_size["rate_without"], by_size["baskets_without"], MUTED),
        ],
        _HEIGHT,
        xaxis={"title": {"text": "Other products in the basket"}, "type": "category"},
        yaxis=_RATE_AXIS,
    )


def trend_lines(trend: pd.DataFrame) -> go.Figure:
    """The rule's confidence in each period, against the consequent's share of all baskets."""
    periods = trend["period"].astype(str)
    return figure(
        [
            _line(
                "With the bought", periods, trend["confidence"], trend["antecedent_count"], ACCENT
            ),
            _line("All baskets", periods, trend["baseline"], trend["baskets"], MUTED),
        ],
        _HEIGHT,
        xaxis={"type": "category", "nticks": 7},
        yaxis=_RATE_AXIS,
    )


def _line(
    name: str, x: "pd.Series[str]", rates: "pd.Series[float]", totals: "pd.Series[int]", colour: str
) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "x": x.tolist(),
        "y": rates.tolist(),
        "customdata": totals.tolist(),
        "line": {"color": colour, "width": 2, "dash": "solid" if colour == ACCENT else "dot"},
        "marker": {"size": 5},
        "hovertemplate": "%{x}: %{y:.1%} of %{customdata:,} baskets",
    }
