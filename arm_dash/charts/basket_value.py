"""Which products come in big baskets: how often each sells, against what else its baskets hold."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from arm_dash.charts.labels import label
from arm_dash.charts.scatter import POINTS
from arm_dash.charts.style import (
    ACCENT,
    CONTRAST,
    LEGEND,
    MUTED,
    Trace,
    figure,
    log_axis,
    round_steps,
    titled,
    trace,
)
from arm_dash.wording import counted, money

_MEASURES = {
    "other_revenue": "Mean spend on the rest of the basket",
    "other_products": "Mean number of other products",
}
# By `basket_value`, in the order of drawing.
_LOOKS: dict[str, tuple[str, dict[str, Any]]] = {
    "": ("Too few to tell", {"color": MUTED, "symbol": "circle-open", "size": 6}),
    "typical": ("Typical", {"color": MUTED, "size": 6, "opacity": 0.6}),
    "smaller": ("Smaller baskets", {"color": CONTRAST, "symbol": "triangle-down", "size": 9}),
    "bigger": ("Bigger baskets", {"color": ACCENT, "symbol": "triangle-up", "size": 9}),
}


def basket_value_scatter(card: pd.DataFrame, height: int = 380) -> go.Figure:
    """Draw a scorecard's best sellers as points, each with its row as `customdata`."""
    measure = next(name for name in _MEASURES if name in card)
    shown = card.reset_index(drop=True).nlargest(POINTS, "baskets")
    verdicts = shown["basket_value"].fillna("")
    dotted = {"color": MUTED, "dash": "dot", "width": 1.5}
    usual = trace("lines", shown["baskets"], shown[f"typical_{measure}"], line=dotted)
    traces = [
        _points(shown[verdicts == verdict], measure) | {"name": name, "marker": marker}
        for verdict, (name, marker) in _LOOKS.items()
        if (verdicts == verdict).any()
    ]
    x_title = "Baskets that hold it"
    if len(card) > POINTS:
        x_title += f" (the {POINTS} best sellers of {len(card):,})"
    counts = shown["baskets"] if len(shown) else pd.Series([1])
    low, high = counts.min() / 1.15, counts.max() * 1.15
    return figure(
        [usual | {"name": "Products that sell as often"}, *traces],
        height,
        legend=LEGEND | {"traceorder": "reversed"},
        xaxis=log_axis(x_title, low, high, tickvals=round_steps(low, high), tickformat=","),
        yaxis=titled(_MEASURES[measure], rangemode="tozero"),
    )


def _points(products: pd.DataFrame, measure: str) -> Trace:
    figures = products[["product", "baskets", "alone_share", measure]].itertuples(index=False)
    hovers = [
        f"<b>{label(name)}</b><br>{counted(count, 'basket')}, alone in {alone:.0%}"
        f"<br>{_MEASURES[measure]}: {money(value)}"
        for name, count, alone, value in figures
    ]
    x, y = products["baskets"], products[measure]
    return trace("markers", x, y, hovers, customdata=products.index)
