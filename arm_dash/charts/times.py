"""When things sell, and an attach rate week by week around a change."""

from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from arm_dash.charts.labels import label, name_axis, rule_hovers
from arm_dash.charts.style import ACCENT, CONTRAST, MUTED, chart_title, figure
from arm_dash.settings import Rule
from arm_dash.wording import counted

_NAME_WIDTH = 300
_DAYPART_WIDTH, _BETWEEN_TEXTS = 80, 6
_CELL_HEIGHT = 78
_SHADES = {"none": 1, "weak": 2, "strong": 3}
_SHADE_SCALE = [
    [0, "rgba(139,149,165,0.08)"],
    [1 / 3, "rgba(63,116,214,0.08)"],
    [2 / 3, "rgba(63,116,214,0.2)"],
    [1, "rgba(63,116,214,0.34)"],
]
_FAINT = "rgba(139,149,165,0.45)"
_FEW_BASKETS = 100  # in a time, for its share to be read like the others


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

    def marks(chosen: Any, texts: list[str], hovers: list[str]) -> dict[str, Any]:
        # Heat map cells cannot be selected, so a clear marker takes each one's hover and click.
        return {
            "type": "scatter",
            "mode": "markers+text",
            "x": columns[chosen].tolist(),
            "y": rows[chosen].tolist(),
            "text": texts,
            "textfont": {"size": 11},
            "marker": {"size": _CELL_HEIGHT - 8, "color": "rgba(0,0,0,0)"},
            "hovertext": hovers,
            "hoverinfo": "text",
        }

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
    top = name_axis([label(name, room, 1) for name in across.cat.categories])
    return figure(
        [cells, blanks, pairs | {"customdata": filled.index.tolist()}],
        64 + _CELL_HEIGHT * len(shades),
        title=chart_title("Deeper blue is stronger evidence in that cell alone"),
        xaxis=top | {"range": top["range"][::-1], "side": "top"},
        yaxis=name_axis([label(name, _DAYPART_WIDTH, 2) for name in down.cat.categories]),
        margin={"l": 4, "r": 4, "t": 52, "b": 4},
        showlegend=False,
        dragmode=False,
    )


def time_bars(times: pd.DataFrame, rule: Rule, segment: str) -> go.Figure:
    """The share of baskets that hold a rule, at each time of one of `rule_timing`'s segments."""
    times = times[times["segment"] == segment]
    names = [label(name, _NAME_WIDTH, 1) for name in times["time"]]
    is_thin = times["baskets"] < min(_FEW_BASKETS, times["baskets"].median())
    figures = zip(names, times["count"], times["baskets"], times["support"], strict=True)
    bars = {
        "type": "bar",
        "x": list(range(len(names))),
        "y": times["support"].tolist(),
        "hovertext": [
            f"{name}: {count:,} of {counted(total, 'basket')} ({share:.1%})"
            for name, count, total, share in figures
        ],
        "hoverinfo": "text",
        "marker": {"color": np.where(is_thin, _FAINT, ACCENT).tolist()},
    }
    products = label(" + ".join(rule.antecedents + rule.consequents), _NAME_WIDTH, 1)
    legend = "Grey bars rest on few baskets" if times["count"][is_thin].any() else ""
    return figure(
        [bars],
        240,
        title=chart_title(f"Share of baskets that hold {products}"),
        xaxis={"tickvals": bars["x"], "ticktext": names, "title": {"text": legend}},
        yaxis={"tickformat": ".1~%", "rangemode": "tozero"},
        dragmode=False,
    )


def week_lines(weeks: pd.DataFrame, rule: Rule) -> go.Figure:
    """`before_after`'s weekly attach rate and its level in each stage, with the change shaded."""
    bought, also = (label(" + ".join(side), _NAME_WIDTH, 1) for side in astuple(rule))
    starts, week = weeks["week"], pd.Timedelta(weeks=1)
    # A week ends early where the change does, and its point stands in its middle.
    ends = pd.concat([starts + week, starts.shift(-1)], axis=1).min(axis=1)
    middles = (starts + (ends - starts) / 2).astype(str).tolist()
    days = starts.dt.strftime("%Y-%m-%d")

    def lines(name: str, rates: str, totals: "pd.Series[int]", colour: str) -> list[dict[str, Any]]:
        stages = pd.DataFrame(
            {"start": starts, "end": ends, "held": weeks[rates] * totals, "total": totals}
        ).groupby(weeks["stage"])
        levels = stages["held"].sum() / stages["total"].sum()
        spans = zip(stages["start"].min(), stages["end"].max(), strict=True)
        level = {
            "mode": "lines",
            "name": name,
            "x": [day for start, end in spans for day in (str(start), str(end), None)],
            "y": [rate for level in levels for rate in (level, level, None)],
            "line": {"color": colour, "width": 3},
            "hoverinfo": "skip",
        }
        weekly = {
            "mode": "lines+markers",
            "x": middles,
            "y": weeks[rates].tolist(),
            "hovertext": [
                f"Week from {day}: {rate:.1%} of {counted(total, 'basket')}"
                for day, rate, total in zip(days, weeks[rates], totals, strict=True)
            ],
            "hoverinfo": "text",
            "line": {"color": colour, "width": 1},
            "marker": {"size": 4},
            "opacity": 0.5,
            "showlegend": False,
        }
        return [one | {"type": "scatter", "legendgroup": rates} for one in (weekly, level)]

    with_it, without = weeks["antecedent_count"], weeks["baskets"] - weeks["antecedent_count"]
    traces = lines(f"With {bought}", "rate_with", with_it, ACCENT)
    traces += lines("Without", "rate_without", without, MUTED)
    if "control_rate" in weeks:
        totals = weeks["control_antecedent_count"]
        traces += lines("With, in controls", "control_rate", totals, CONTRAST)
    is_after = weeks["stage"] == "after"
    shade = {
        "type": "rect",
        "x0": str(starts[is_after].min()),
        "x1": str(ends[is_after].max()),
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": "rgba(139,149,165,0.16)",
        "line": {"width": 0},
        "layer": "below",
        "label": {"text": "After", "textposition": "top left", "font": {"color": MUTED}},
    }
    return figure(
        traces,
        300,
        title=chart_title(f"Share of baskets that hold {also}, by week"),
        margin={"l": 4, "r": 4, "t": 52, "b": 4},
        shapes=[shade],
        xaxis={"type": "date", "showgrid": False},
        yaxis={"tickformat": ".1~%", "rangemode": "tozero"},
    )
