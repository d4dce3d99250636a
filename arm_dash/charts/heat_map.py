"""Lift between every pair of the top products."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from arm_dash.charts.labels import label, name_axis
from arm_dash.charts.style import figure, round_steps

_SCALE = [
    [0, "rgba(232,147,12,0.75)"],
    [0.5, "rgba(150,165,200,0.04)"],
    [1, "rgba(63,116,240,0.8)"],
]
_NUMBERED_UP_TO = 22  # beyond this, cells are too narrow for a number


def lift_heat_map(matrix: pd.DataFrame, measure: str = "Lift") -> go.Figure:
    """Blue above 1, amber below. A cell's `customdata` is its row and column in the matrix."""
    lifts = matrix.to_numpy(float)
    reach = float(np.clip(np.nanmax(lifts, initial=1), 2, 100))
    ticks = round_steps(1 / reach, reach)
    names = [label(name) for name in matrix.index]
    hovers = [
        [
            f"{first}<br>{second}<br><b>{measure} {lift:,.2f}</b>"
            for second, lift in zip(names, row, strict=True)
        ]
        for first, row in zip(names, lifts, strict=True)
    ]
    cells = {
        "type": "heatmap",
        "z": np.log10(np.clip(lifts, 1 / reach, reach)),
        "zmin": -np.log10(reach),
        "zmax": np.log10(reach),
        "colorscale": _SCALE,
        "colorbar": {
            "title": {"text": measure.replace(" ", "<br>")},
            "thickness": 10,
            "outlinewidth": 0,
            "tickvals": np.log10(ticks).tolist(),
            "ticktext": [f"{tick:g}" for tick in ticks],
        },
        "xgap": 1,
        "ygap": 1,
        "hoverinfo": "skip",
    }
    # Heat map cells cannot be selected, so a clear marker on each takes the hover and the click.
    rows, columns = np.nonzero(~np.isnan(lifts))
    numbers = {
        "type": "scatter",
        "mode": "markers+text" if len(matrix) <= _NUMBERED_UP_TO else "markers",
        "x": columns.tolist(),
        "y": rows.tolist(),
        "customdata": np.column_stack([rows, columns]).tolist(),
        "text": [f"{lift:.1f}" if lift < 9.95 else f"{lift:.0f}" for lift in lifts[rows, columns]],
        "textfont": {"size": 11, "weight": 500},
        "marker": {"size": 18, "color": "rgba(0,0,0,0)"},
        "hovertext": [hovers[row][column] for row, column in zip(rows, columns, strict=True)],
        "hoverinfo": "text",
    }
    down = name_axis([label(name, 270, 1) for name in matrix.index])
    across = name_axis([label(name, 150, 1) for name in matrix.columns])
    return figure(
        [cells, numbers],
        max(380, 130 + (22 if len(matrix) <= _NUMBERED_UP_TO else 17) * len(matrix)),
        xaxis=across | {"range": across["range"][::-1], "tickangle": -50, "side": "top"},
        yaxis=down,
        showlegend=False,
        dragmode=False,
        margin={"l": 4, "r": 4, "t": 12, "b": 4},
    )
