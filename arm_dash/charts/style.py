"""The look that all charts share. Every colour reads on a light and on a dark page."""

from math import ceil
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from arm_dash.arrays import Floats

Trace: TypeAlias = dict[str, Any]

ACCENT = "#3f74d6"
CONTRAST = "#e8930c"
MUTED = "#8b95a5"
FAINT = "rgba(139,149,165,0.45)"
CLEAR = "rgba(0,0,0,0)"
SHARE_AXIS = {"tickformat": ".1~%", "rangemode": "tozero"}
EVIDENCE_LABELS = {"strong": "Strong evidence", "weak": "Weak", "none": "No evidence"}
LEGEND = {
    "orientation": "h",
    "x": 0,
    "y": 1,
    "yanchor": "bottom",
    "bgcolor": CLEAR,
    "tracegroupgap": 0,
}

# Blue to amber, growing lighter all the way, so that it survives every kind of colour blindness.
_LIFT_SCALE = [[0, "#3f66d4"], [0.35, "#9a66c4"], [0.7, "#e2756b"], [1, "#f5ac1b"]]
_GRID = "rgba(139,149,165,0.18)"


def trace(kind: str, x: Any, y: Any, hovers: list[str] | None = None, **more: Any) -> Trace:
    """Bars, if `kind` is "bar", and otherwise a scatter in that mode, such as "lines"."""
    look = {"type": "bar"} if kind == "bar" else {"type": "scatter", "mode": kind}
    hover = {"hoverinfo": "skip"} if hovers is None else {"hoverinfo": "text", "hovertext": hovers}
    values = {"x": x, "y": y} | more
    columns = {name: one for name, one in values.items() if isinstance(one, pd.Series | pd.Index)}
    return look | hover | values | {name: one.tolist() for name, one in columns.items()}


def titled(text: str, **axis: Any) -> dict[str, Any]:
    """An axis with this title."""
    return {"title": {"text": text}} | axis


def log_axis(title: str, low: float, high: float, **axis: Any) -> dict[str, Any]:
    return titled(title, type="log", range=np.log10([low, high]).tolist(), **axis)


def figure(traces: list[Trace], height: int, title: str = "", **layout: Any) -> go.Figure:
    """A figure with a clear background and no text colour, both of which its page supplies."""
    axis = {
        "automargin": True,
        "fixedrange": True,
        "gridcolor": _GRID,
        "zeroline": False,
        "title": {"standoff": 8},
    }
    shared: dict[str, Any] = {
        # Importing Streamlit replaces the default template with one that only its page can draw.
        "template": {"layout": {"xaxis": axis, "yaxis": axis}},
        "height": height,
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "margin": {"l": 4, "r": 4, "t": 52 if title else 32, "b": 4},
        "dragmode": False,
        "modebar": {"bgcolor": CLEAR, "color": MUTED, "activecolor": ACCENT},
        "hovermode": "closest",
        "hoverlabel": {"align": "left", "namelength": 0},
        "legend": LEGEND,
    }
    if title:  # small, in the top left corner, above the legend
        text = f"<span style='font-weight:400'>{title}</span>"
        place = {"x": 0, "y": 1, "yanchor": "top", "pad": {"t": 6, "l": 0}}
        shared["title"] = {"text": text, "font": {"size": 13}} | place
    # Validation takes ten times as long as building the figure, so the tests do it instead.
    return go.Figure({"data": traces, "layout": shared | layout}, _validate=False)


def legend_key(name: str, marker: dict[str, Any]) -> Trace:
    """A legend entry in grey. Markers coloured by lift would get a black one."""
    grey = marker | {"color": MUTED}
    return trace("markers", [None], [None], name=name, legendgroup=name, marker=grey)


def colour_bar(title: str, ticks: list[float]) -> dict[str, Any]:
    """For colours that stand for logarithms, labelled in the plain values."""
    labels = {"tickvals": np.log10(ticks).tolist(), "ticktext": [f"{tick:,g}" for tick in ticks]}
    return titled(title, thickness=10, outlinewidth=0, **labels)


def lift_colours(lifts: Floats) -> dict[str, Any]:
    """A colour axis for markers whose colour is `log10(lift)`, labelled in plain lift."""
    low, high = (float(lifts.min()), float(lifts.max())) if len(lifts) else (1.0, 2.0)
    low, high = low / 1.02, high * 1.02
    place = {"lenmode": "pixels", "len": 170, "y": 1, "yanchor": "top", "xpad": 4}
    return {
        "colorscale": _LIFT_SCALE,
        "cmin": np.log10(low),
        "cmax": np.log10(high),
        "colorbar": colour_bar("Lift", round_steps(low, high)) | place,
    }


def round_steps(low: float, high: float) -> list[float]:
    """A few round values between two positive ones, evenly spread on a log axis.

    >>> round_steps(0.8, 25)
    [1.0, 2.0, 5.0, 10.0, 20.0]
    >>> round_steps(0.83, 0.97)
    [0.85, 0.9, 0.95]
    """
    powers = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
    for digits in (
        (1,),
        (1, 3),
        (1, 2, 5),
        (1, 1.5, 2, 3, 5, 7),
        (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8),
    ):
        candidates = [float(f"{digit}e{power}") for power in powers for digit in digits]
        steps = [step for step in candidates if low <= step <= high]
        if len(steps) >= 4:
            return steps
    # So narrow a range is nearly linear.
    unit = 10.0 ** np.floor(np.log10((high - low) / 3))
    unit *= next(times for times in (1, 2, 5, 10) if (high - low) / (unit * times) < 6)
    return [float(f"{step * unit:.6g}") for step in range(ceil(low / unit), int(high / unit) + 1)]
