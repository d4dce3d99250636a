"""A backtest: how often each ranking was right, and how many products it shows."""

import pandas as pd
import plotly.graph_objects as go

from arm_dash.charts.labels import name_axis
from arm_dash.charts.style import ACCENT, CONTRAST, figure
from arm_dash.questions import QUESTIONS
from arm_dash.wording import percent

_NAMES = {**QUESTIONS["recommend"].arguments["ranking"].choices, "best sellers": "Best sellers"}
_BARS = {"hit_rate": ("Hit rate", ACCENT), "coverage": ("Share of products shown", CONTRAST)}
_HEIGHT = 280
_ROOM_FOR_LABELS = 1.12


def backtest_bars(rankings: pd.DataFrame) -> go.Figure:
    """Two labelled bars for each row of `Backtest.rankings`."""
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": rankings[column].tolist(),
            "y": list(range(len(rankings))),
            "text": [percent(share) for share in rankings[column]],
            "textposition": "outside",
            "cliponaxis": False,
            "hoverinfo": "skip",
            "marker": {"color": colour},
        }
        for column, (name, colour) in _BARS.items()
    ]
    longest = float(rankings[list(_BARS)].to_numpy().max()) or 1.0
    return figure(
        traces,
        _HEIGHT,
        barmode="group",
        dragmode=False,
        xaxis={"tickformat": ".0%", "range": [0, _ROOM_FOR_LABELS * longest], "showgrid": True},
        yaxis=name_axis([_NAMES[name] for name in rankings["ranking"]]),
    )
