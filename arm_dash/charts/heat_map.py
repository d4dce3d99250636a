"""Tables in colour: lift between the top products, and the best pair at each time of the week."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from arm_dash.arrays import Bools
from arm_dash.charts.labels import label, name_axis, rule_hovers
from arm_dash.charts.style import (
    CLEAR,
    Trace,
    colour_bar,
    figure,
    round_steps,
    trace,
)
from arm_dash.wording import counted

_SCALE = [
    [0, "rgba(232,147,12,0.75)"],
    [0.5, "rgba(150,165,200,0.04)"],
    [1, "rgba(63,116,240,0.8)"],
]
_NUMBERED_UP_TO = 22  # beyond this, cells are too narrow for a number
_DAYPART_WIDTH, _BETWEEN_TEXTS = 80, 6
_CELL_HEIGHT = 78
_SHADES = {"none": 1, "weak": 2, "strong": 3}
_SHADE_SCALE = [
    [0, "rgba(139,149,165,0.08)"],
    [1 / 3, "rgba(63,116,214,0.08)"],
    [2 / 3, "rgba(63,116,214,0.2)"],
    [1, "rgba(63,116,214,0.34)"],
]


def lift_heat_map(matrix: pd.DataFrame, measure: str = "Lift") -> go.Figure:
    """Blue above 1, amber below. A cell's `customdata` is its row and column in the matrix."""
    lifts = matrix.to_numpy(float)
    reach = float(np.clip(np.nanmax(lifts, initial=1), 2, 100))
    names = [label(name) for name in matrix.index]
    cells = {
        "type": "heatmap",
        "z": np.log10(np.clip(lifts, 1 / reach, reach)),
        "zmin": -np.log10(reach),
        "zmax": np.log10(reach),
        "colorscale": _SCALE,
        "colorbar": colour_bar(measure.replace(" ", "<br>"), round_steps(1 / reach, reach)),
        "xgap": 1,
        "ygap": 1,
        "hoverinfo": "skip",
    }
    rows, columns = np.nonzero(~np.isnan(lifts))
    texts = [f"{lift:.1f}" if lift < 9.95 else f"{lift:.0f}" for lift in lifts[rows, columns]]
    hovers = [
        f"{names[row]}<br>{names[column]}<br><b>{measure} {lifts[row, column]:,.2f}</b>"
        for row, column in zip(rows, columns, strict=True)
    ]
    is_numbered = len(matrix) <= _NUMBERED_UP_TO
    numbers = _over_cells(rows, columns, texts, hovers, 18) | {
        "mode": "markers+text" if is_numbered else "markers",
        "customdata": np.column_stack([rows, columns]).tolist(),
        "textfont": {"size": 11, "weight": 500},
    }
    return figure(
        [cells, numbers],
        max(380, 130 + (22 if is_numbered else 17) * len(matrix)),
        xaxis=_along_the_top([label(name, 150, 1) for name in matrix.columns]) | {"tickangle": -50},
        yaxis=name_axis([label(name, 270, 1) for name in matrix.index]),
        showlegend=False,
        margin={"l": 4, "r": 4, "t": 12, "b": 4},
    )


def time_grid(grid: pd.DataFrame, width: int = 980) -> go.Figure:
    """`best_by_time` as a table. A filled cell's `customdata` is its row in the frame."""
    grid = grid.reset_index(drop=True)
    down, across = (
        grid[name].cat.remove_unused_categories()
        if name in grid
        else pd.Series("All", grid.index, "category")
        for name in ("daypart", "weekday")
    )
    rows, columns = down.cat.codes.to_numpy(), across.cat.codes.to_numpy()
    shades = np.full((rows.max() + 1, columns.max() + 1), np.nan)
    room = (width - _DAYPART_WIDTH) / shades.shape[1] - _BETWEEN_TEXTS
    shades[rows, columns] = grid["evidence"].map(_SHADES).fillna(0)
    cells = {
        "type": "heatmap",
        "z": shades,
        "zmin": 0,
        "zmax": len(_SHADES),
        "colorscale": _SHADE_SCALE,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
    }
    is_filled = grid["strong_in"].notna().to_numpy()
    filled, empty = grid[is_filled], grid[~is_filled]

    def marks(chosen: Bools, texts: list[str], hovers: list[str]) -> Trace:
        return _over_cells(rows[chosen], columns[chosen], texts, hovers, _CELL_HEIGHT - 8)

    sides = zip(filled["antecedents"], filled["consequents"], strict=True)
    pairs = marks(
        is_filled,
        [
            f"{label(bought, room, 2)}<br>{label(f'→ {also}', room, 2)}"
            for (bought,), (also,) in sides
        ],
        [
            f"{hover}<br>strong in {place}"
            for hover, place in zip(rule_hovers(filled), filled["strong_in"], strict=True)
        ],
    )
    blanks = marks(
        ~is_filled,
        ["–"] * len(empty),
        [f"No pair is shown to beat chance in {counted(n, 'basket')}" for n in empty["baskets"]],
    )
    return figure(
        [cells, blanks, pairs | {"customdata": filled.index.tolist()}],
        64 + _CELL_HEIGHT * len(shades),
        "Deeper blue is stronger evidence in that cell alone",
        xaxis=_along_the_top([label(name, room, 1) for name in across.cat.categories]),
        yaxis=name_axis([label(name, _DAYPART_WIDTH, 2) for name in down.cat.categories]),
        showlegend=False,
    )


def _over_cells(rows: Any, columns: Any, texts: list[str], hovers: list[str], size: int) -> Trace:
    """Heat map cells cannot be selected, so a clear marker on each takes the hover and click."""
    look = {"textfont": {"size": 11}, "marker": {"size": size, "color": CLEAR}}
    return trace("markers+text", columns.tolist(), rows.tolist(), hovers, text=texts, **look)


def _along_the_top(labels: list[str]) -> dict[str, Any]:
    return name_axis(labels) | {"range": [-0.5, len(labels) - 0.5], "side": "top"}
