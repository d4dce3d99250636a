"""Support against confidence, coloured by lift."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from arm_dash.arrays import Bools, Floats
from arm_dash.charts.labels import rule_hovers
from arm_dash.charts.style import (
    ACCENT,
    EVIDENCE_LABELS,
    LEGEND,
    Trace,
    figure,
    legend_key,
    lift_colours,
    log_axis,
    round_steps,
    titled,
    trace,
)

POINTS = 300  # drawing dominates the time from a slider to the chart

_MARKERS = {
    "strong": {"symbol": "circle", "size": 9, "opacity": 0.9},
    "weak": {"symbol": "circle-open", "size": 8, "line": {"width": 1.6}},
    "none": {"symbol": "x-thin-open", "size": 6, "line": {"width": 1.6}, "opacity": 0.85},
}
_COLUMNS, _ROWS = 48, 32


@dataclass(frozen=True)
class Box:
    """A rectangle drawn on the scatter."""

    support: tuple[float, float]
    confidence: tuple[float, float]

    def holds(self, support: Floats, confidence: Floats) -> Bools:
        """Which rules lie inside, whether or not they were drawn as points."""
        across = (support >= min(self.support)) & (support <= max(self.support))
        return across & (confidence >= min(self.confidence)) & (confidence <= max(self.confidence))


def rule_scatter(
    rules: pd.DataFrame,
    everything: tuple[Floats, Floats] | None = None,
    height: int = 380,
    box: Box | None = None,
) -> go.Figure:
    """Draw the first rules as points, each with its row as `customdata`, and the rest as shading.

    `everything` is the support and confidence of all rules, where `rules` is only the first few.
    """
    support, confidence = everything or (
        rules["support"].to_numpy(),
        rules["confidence"].to_numpy(),
    )
    best = rules.head(POINTS).reset_index(drop=True)
    best = best[best["count"] > 0]  # a pinned rule may be gone, and a log axis has no zero
    seen = support if support.all() else support[support > 0]
    low, high = _padded(*((seen.min(), seen.max()) if len(seen) else (0.01, 1)))
    lowest, highest = (confidence.min(), confidence.max()) if len(confidence) else (0, 1)
    slack = max(0.01, 0.05 * (highest - lowest))
    span = (max(0.0, float(lowest - slack)), float(highest + slack))
    ticks = round_steps(low, min(high, 1))

    traces = _points(best)
    traces += [legend_key(EVIDENCE_LABELS[level], look) for level, look in _MARKERS.items()]
    x_title = "Support (share of all baskets)"
    if len(support) > POINTS:
        traces.insert(0, _shading(support[POINTS:], confidence[POINTS:], low, high, span))
        part = f"Points are the first {POINTS} of {len(support):,} rules; shading is the rest"
        x_title += f"<br><span style='font-size:12px'>{part}</span>"
    labels = [f"{tick * 100:.4g}%" for tick in ticks]
    selectable = {"fixedrange": False, "automargin": False}
    return figure(
        traces,
        height,
        coloraxis=lift_colours(best["lift"].to_numpy(float)),
        showlegend="evidence" in rules,
        dragmode="select",
        # From the very top, so that on a phone its second line is not pushed out of the figure.
        legend=LEGEND | {"yref": "container", "yanchor": "top"},
        shapes=[_outline(box)] if box else [],
        # Fixed margins, because plotly finds automatic ones by drawing everything twice.
        margin={"l": 58, "r": 56, "t": 32, "b": 66, "autoexpand": False},
        xaxis=log_axis(x_title, low, high, tickvals=ticks, ticktext=labels, **selectable),
        yaxis=titled("Confidence", range=list(span), tickformat=".1~%", **selectable),
    )


def _outline(box: Box) -> dict[str, Any]:
    corners = dict(zip(("x0", "x1", "y0", "y1"), (*box.support, *box.confidence), strict=True))
    return corners | {"type": "rect", "line": {"color": ACCENT, "width": 1.5, "dash": "dot"}}


def _padded(low: float, high: float) -> tuple[float, float]:
    margin = max(1.01, (high / low) ** 0.05)
    return float(low / margin), float(high * margin)


def _points(rules: pd.DataFrame) -> list[Trace]:
    """One trace for each level of evidence, the strongest on top."""
    hovers = np.array(rule_hovers(rules), dtype=object)
    levels = rules["evidence"].to_numpy() if "evidence" in rules else np.full(len(rules), "strong")
    x, y, lifts = (rules[name].to_numpy() for name in ("support", "confidence", "lift"))
    return [
        trace(
            "markers",
            x[chosen],
            y[chosen],
            hovers[chosen].tolist(),
            legendgroup=EVIDENCE_LABELS[level],
            showlegend=False,
            customdata=rules.index[chosen],
            marker=_MARKERS[level] | {"color": np.log10(lifts[chosen]), "coloraxis": "coloraxis"},
        )
        for level in reversed(_MARKERS)
        if (chosen := levels == level).any()
    ]


def _shading(
    support: Floats, confidence: Floats, low: float, high: float, span: tuple[float, float]
) -> dict[str, Any]:
    # Single precision and bincount are several times as fast as histogram2d on a million rules.
    across = np.log(np.maximum(support, low, dtype=np.float32) / np.float32(low))
    column = (across * np.float32(_COLUMNS / np.log(high / low))).astype(np.int32)
    row = ((confidence - span[0]) * (_ROWS / (span[1] - span[0]))).astype(np.int32)
    counts = np.bincount(row * _COLUMNS + column, minlength=_ROWS * _COLUMNS)
    shade = np.where(counts > 0, 1 + np.log1p(counts), 0).astype(np.float32)
    return {
        "type": "heatmap",
        "x": np.geomspace(low, high, _COLUMNS + 1),
        "y": np.linspace(*span, _ROWS + 1),
        "z": shade.reshape(_ROWS, _COLUMNS),
        "zmin": 0,
        "zmax": max(5.0, float(shade.max())),
        "colorscale": [[0, "rgba(139,149,165,0)"], [1, "rgba(139,149,165,0.5)"]],
        "showscale": False,
        "hoverinfo": "skip",
    }
