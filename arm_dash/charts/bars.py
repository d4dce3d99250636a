"""Bar charts: products, basket sizes and a product's partners."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from arm_dash.charts.labels import label, name_axis, rule_hovers
from arm_dash.charts.style import ACCENT, CONTRAST, EVIDENCE_LABELS, figure

_ROW_HEIGHT = 30
_EVIDENCE_COLOURS = {
    "strong": ACCENT,
    "weak": "rgba(63,116,214,0.5)",
    "none": "rgba(139,149,165,0.45)",
}


def product_bars(products: pd.DataFrame) -> go.Figure:
    """How many baskets hold each product, from a frame of `item`, `count` and `support`."""
    names = products["item"].tolist()
    hovers = [
        f"<b>{label(name)}</b><br>{count:,} baskets, {support:.1%} of all"
        for name, count, support in zip(names, products["count"], products["support"], strict=True)
    ]
    bars = _bars(range(len(names)), products["count"].tolist(), hovers, ACCENT)
    return _ranking([bars], names, {"title": {"text": "Baskets"}})


def size_bars(sizes: pd.DataFrame, height: int) -> go.Figure:
    """How many baskets there are of each size. A long tail is gathered into the last bar."""
    reached = sizes["baskets"].cumsum() >= 0.97 * sizes["baskets"].sum()
    last = max(12, int(sizes["size"][reached].min()))
    counts = sizes.groupby(sizes["size"].clip(upper=last))["baskets"].sum()
    more = " or more" if sizes["size"].max() > last else ""
    bars = {
        "type": "bar",
        "x": counts.index.tolist(),
        "y": counts.tolist(),
        "hovertext": [
            f"{count:,} baskets of size {size}{more if size == last else ''}"
            for size, count in counts.items()
        ],
        "hoverinfo": "text",
        "marker": {"color": ACCENT},
    }
    title = "Different products in the basket" + (f" (last bar: {last}{more})" if more else "")
    whole_ticks = {"dtick": 1} if len(counts) <= 12 else {}
    return figure(
        [bars],
        height,
        xaxis={"title": {"text": title}} | whole_ticks,
        yaxis={"title": {"text": "Baskets"}},
    )


def partner_bars(rules: pd.DataFrame, side: str) -> go.Figure:
    """Each rule's confidence, named by its `side`, against what chance alone would give."""
    rules = rules.reset_index(drop=True)
    hovers = pd.Series(rule_hovers(rules))
    levels = rules["evidence"] if "evidence" in rules else pd.Series("strong", rules.index)
    traces = [
        _bars(
            rules.index[kept].tolist(),
            rules["confidence"][kept].tolist(),
            hovers[kept].tolist(),
            colour,
        )
        | {"name": EVIDENCE_LABELS[level], "showlegend": "evidence" in rules}
        for level, colour in _EVIDENCE_COLOURS.items()
        if (kept := levels == level).any()
    ]
    if "expected_count" in rules:
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": "Expected by chance",
                "x": (rules["expected_count"] / rules["antecedent_count"]).tolist(),
                "y": rules.index.tolist(),
                "marker": {
                    "symbol": "line-ns-open",
                    "size": 13,
                    "color": CONTRAST,
                    "line": {"width": 3},
                },
                "hovertemplate": "Chance alone would give %{x:.1%}",
            }
        )
    names = [" + ".join(names) for names in rules[side]]
    return _ranking(traces, names, {"title": {"text": "Confidence"}, "tickformat": ".1~%"})


def _bars(
    rows: Sequence[int], lengths: list[float], hovers: list[str], colour: str
) -> dict[str, Any]:
    return {
        "type": "bar",
        "orientation": "h",
        "x": lengths,
        "y": list(rows),
        "customdata": list(rows),
        "width": 0.62,
        "hovertext": hovers,
        "hoverinfo": "text",
        "marker": {"color": colour},
    }


def _ranking(traces: list[dict[str, Any]], names: list[str], xaxis: dict[str, Any]) -> go.Figure:
    return figure(
        traces,
        90 + _ROW_HEIGHT * len(names),
        barmode="overlay",
        dragmode=False,
        xaxis=xaxis | {"showgrid": True, "rangemode": "tozero"},
        yaxis=name_axis([label(name, 270, 2) for name in names]),
    )
