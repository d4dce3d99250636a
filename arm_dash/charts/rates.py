"""One rule, followed across basket sizes, through time, and week by week around a change."""

from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from arm_dash.charts.labels import label
from arm_dash.charts.style import (
    ACCENT,
    CONTRAST,
    FAINT,
    MUTED,
    SHARE_AXIS,
    Trace,
    figure,
    titled,
    trace,
)
from arm_dash.settings import Rule
from arm_dash.wording import counted

_HEIGHT = 260
_NAME_WIDTH = 300
_FEW_BASKETS = 100  # in a time, for its share to be read like the others
_PERIODS = {"month": "%b %Y", "year": "%Y"}


def size_lines(by_size: pd.DataFrame, rule: Rule) -> go.Figure:
    """How often the consequent is bought with and without the antecedent, by basket size."""
    sizes = by_size["size"].astype(str)
    return _rates(
        rule,
        _line(sizes, by_size["rate_with"], by_size["baskets_with"]),
        _line(sizes, by_size["rate_without"], by_size["baskets_without"]) | {"name": "Without"},
        titled("Other products in the basket", type="category"),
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


def _rates(rule: Rule, with_it: Trace, usual: Trace, xaxis: dict[str, Any]) -> go.Figure:
    bought, also = map(_named, astuple(rule))
    traces = [
        with_it | {"name": f"With {bought}", "line": {"color": ACCENT}},
        usual | {"line": {"color": MUTED, "dash": "dot"}},
    ]
    title = f"Share of baskets that hold {also}"
    return figure(traces, _HEIGHT, title, xaxis=xaxis, yaxis=SHARE_AXIS)


def _named(products: tuple[str, ...]) -> str:
    return label(" + ".join(products), _NAME_WIDTH, 1)


def _line(places: "pd.Series[str]", rates: "pd.Series[float]", totals: "pd.Series[int]") -> Trace:
    hovers = [
        f"{place}: {rate:.1%} of {counted(total, 'basket')}"
        for place, rate, total in zip(places, rates, totals, strict=True)
    ]
    return trace("lines+markers", places, rates, hovers)


def time_bars(times: pd.DataFrame, rule: Rule, segment: str) -> go.Figure:
    """The share of baskets that hold a rule, at each time of one of `rule_timing`'s segments."""
    times = times[times["segment"] == segment]
    names = [label(name, _NAME_WIDTH, 1) for name in times["time"]]
    is_thin = times["baskets"] < min(_FEW_BASKETS, times["baskets"].median())
    figures = zip(names, times["count"], times["baskets"], times["support"], strict=True)
    hovers = [
        f"{name}: {count:,} of {counted(total, 'basket')} ({share:.1%})"
        for name, count, total, share in figures
    ]
    places, colours = list(range(len(names))), np.where(is_thin, FAINT, ACCENT).tolist()
    legend = "Grey bars rest on few baskets" if times["count"][is_thin].any() else ""
    return figure(
        [trace("bar", places, times["support"], hovers, marker={"color": colours})],
        240,
        f"Share of baskets that hold {_named(rule.antecedents + rule.consequents)}",
        margin={"l": 4, "r": 4, "t": 32, "b": 4},
        xaxis=titled(legend, tickvals=places, ticktext=names),
        yaxis=SHARE_AXIS,
    )


def week_lines(weeks: pd.DataFrame, rule: Rule) -> go.Figure:
    """`before_after`'s weekly attach rate and its level in each stage, with the change shaded."""
    bought, also = map(_named, astuple(rule))
    starts, week = weeks["week"], pd.Timedelta(weeks=1)
    # A week ends early where the change does, and its point stands in its middle.
    ends = pd.concat([starts + week, starts.shift(-1)], axis=1).min(axis=1)
    middles = (starts + (ends - starts) / 2).astype(str).tolist()
    days = starts.dt.strftime("Week from %Y-%m-%d")

    def lines(name: str, rates: str, totals: "pd.Series[int]", colour: str) -> list[Trace]:
        stages = pd.DataFrame(
            {"start": starts, "end": ends, "held": weeks[rates] * totals, "total": totals}
        ).groupby(weeks["stage"])
        levels = stages["held"].sum() / stages["total"].sum()
        spans = zip(stages["start"].min(), stages["end"].max(), strict=True)
        x = [day for start, end in spans for day in (str(start), str(end), None)]
        y = [rate for level in levels for rate in (level, level, None)]
        level = trace("lines", x, y, name=name, line={"color": colour, "width": 3})
        weekly = _line(days, weeks[rates], totals) | {
            "x": middles,
            "line": {"color": colour, "width": 1},
            "marker": {"size": 4},
            "opacity": 0.5,
            "showlegend": False,
        }
        return [one | {"legendgroup": rates} for one in (weekly, level)]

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
    title = f"Share of baskets that hold {also}, by week"
    xaxis = {"type": "date", "showgrid": False}
    return figure(traces, 300, title, shapes=[shade], xaxis=xaxis, yaxis=SHARE_AXIS)
