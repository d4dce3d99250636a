"""One rule, followed across basket sizes and through time."""

from dataclasses import astuple
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from arm_dash.charts.labels import label
from arm_dash.charts.style import ACCENT, MUTED, chart_title, figure
from arm_dash.settings import Rule

_HEIGHT = 260
_NAME_WIDTH = 300
_PERIODS = {"month": "%b %Y", "year": "%Y"}


def size_lines(by_size: pd.DataFrame, rule: Rule) -> go.Figure:
    """How often the consequent is bought with and without the antecedent, by basket size."""
    sizes = by_size["size"].astype(str)
    return _rates(
        rule,
        _line(sizes, by_size["rate_with"], by_size["baskets_with"]),
        _line(sizes, by_size["rate_without"], by_size["baskets_without"]) | {"name": "Without"},
        {"title": {"text": "Other products in the basket"}, "type": "category"},
    )


def trend_lines(trend: pd.DataFrame, rule: Rule) -> go.Figure:
    """The rule's confidence in each period, against the consequent's share of all baskets."""
    periods = trend["period"].dt.strftime(_PERIODS.get(trend.attrs["period"], "%Y-%m-%d"))
    return _rates(
        rule,
        _line(periods, trend["confidence"], trend["antecedent_count"]),
        _line(periods, trend["baseline"], trend["baskets"]) | {"name": "All baskets"},
        {"type": "category", "nticks": 7},
    )


def _rates(
    rule: Rule, with_it: dict[str, Any], usual: dict[str, Any], xaxis: dict[str, Any]
) -> go.Figure:
    bought, also = (label(" + ".join(side), _NAME_WIDTH, 1) for side in astuple(rule))
    return figure(
        [
            with_it | {"name": f"With {bought}", "line": {"color": ACCENT}},
            usual | {"line": {"color": MUTED, "dash": "dot"}},
        ],
        _HEIGHT,
        title=chart_title(f"Share of baskets that hold {also}"),
        margin={"l": 4, "r": 4, "t": 52, "b": 4},
        xaxis=xaxis,
        yaxis={"tickformat": ".1~%", "rangemode": "tozero"},
    )


def _line(
    x: "pd.Series[str]", rates: "pd.Series[float]", totals: "pd.Series[int]"
) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": x.tolist(),
        "y": rates.tolist(),
        "customdata": totals.tolist(),
        "hovertemplate": "%{x}: %{y:.1%} of %{customdata:,} baskets",
    }
