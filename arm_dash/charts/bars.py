"""Basket sizes, and charts with a row for each product, rule or ranking."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from arm_dash.charts.labels import label, name_axis, rule_hovers
from arm_dash.charts.style import (
    ACCENT,
    CONTRAST,
    EVIDENCE_LABELS,
    FAINT,
    MUTED,
    SHARE_AXIS,
    Trace,
    figure,
    titled,
    trace,
)
from arm_dash.questions import QUESTIONS
from arm_dash.wording import percent

_ROW_HEIGHT = 30
_CONFIDENCE_AXIS = titled("Confidence", **SHARE_AXIS)
_EVIDENCE_COLOURS = {"strong": ACCENT, "weak": "rgba(63,116,214,0.5)", "none": FAINT}
_CHANCE = {"symbol": "line-ns-open", "size": 13, "color": CONTRAST, "line": {"width": 3}}
_NAMES = {**QUESTIONS["recommend"].arguments["ranking"].choices, "best sellers": "Best sellers"}
_BARS = {"hit_rate": ("Hit rate", ACCENT), "coverage": ("Share of products shown", CONTRAST)}
_ROOM_FOR_LABELS = 1.12


def product_bars(products: pd.DataFrame) -> go.Figure:
    """How many baskets hold each product, from a frame of `item`, `count` and `support`."""
    names = products["item"].tolist()
    hovers = [
        f"<b>{label(name)}</b><br>{count:,} baskets, {support:.1%} of all"
        for name, count, support in zip(names, products["count"], products["support"], strict=True)
    ]
    bars = _bars(products["count"].reset_index(drop=True), hovers, ACCENT)
    return _ranking([bars], names, titled("Baskets"))


def size_bars(sizes: pd.DataFrame, height: int) -> go.Figure:
    """How many baskets there are of each size. A long tail is gathered into the last bar."""
    reached = sizes["baskets"].cumsum() >= 0.97 * sizes["baskets"].sum()
    last = max(12, int(sizes["size"][reached].min()))
    counts = sizes.groupby(sizes["size"].clip(upper=last))["baskets"].sum()
    more = " or more" if sizes["size"].max() > last else ""
    hovers = [
        f"{count:,} baskets of size {size}{more if size == last else ''}"
        for size, count in counts.items()
    ]
    bars = trace("bar", counts.index, counts, hovers, marker={"color": ACCENT})
    title = "Different products in the basket" + (f" (last bar: {last}{more})" if more else "")
    whole_ticks = {"dtick": 1} if len(counts) <= 12 else {}
    return figure([bars], height, xaxis=titled(title, **whole_ticks), yaxis=titled("Baskets"))


def partner_bars(rules: pd.DataFrame, side: str) -> go.Figure:
    """Each rule's confidence, named by its `side`, against what chance alone would give."""
    rules = rules.reset_index(drop=True)
    hovers = pd.Series(rule_hovers(rules))
    levels = rules["evidence"] if "evidence" in rules else pd.Series("strong", rules.index)
    traces = [
        _bars(rules["confidence"][kept], hovers[kept].tolist(), colour)
        | {"name": EVIDENCE_LABELS[level], "showlegend": "evidence" in rules}
        for level, colour in _EVIDENCE_COLOURS.items()
        if (kept := levels == level).any()
    ]
    if "expected_count" in rules:
        shares = rules["expected_count"] / rules["antecedent_count"]
        told = [f"Chance alone would give {share:.1%}" for share in shares]
        name = "Expected by chance"
        traces.append(trace("markers", shares, rules.index, told, name=name, marker=_CHANCE))
    return _ranking(traces, [" + ".join(names) for names in rules[side]], _CONFIDENCE_AXIS)


def _bars(lengths: "pd.Series[Any]", hovers: list[str], colour: str) -> Trace:
    look = {"orientation": "h", "width": 0.62, "marker": {"color": colour}}
    return trace("bar", lengths, lengths.index, hovers, customdata=lengths.index, **look)


def _ranking(traces: list[Trace], names: list[str], xaxis: dict[str, Any]) -> go.Figure:
    return figure(
        traces,
        90 + _ROW_HEIGHT * len(names),
        barmode="overlay",
        xaxis=xaxis | {"showgrid": True, "rangemode": "tozero"},
        yaxis=name_axis([label(name, 270, 2) for name in names]),
    )


def backtest_bars(rankings: pd.DataFrame) -> go.Figure:
    """Two labelled bars for each row of `Backtest.rankings`."""
    rows = list(range(len(rankings)))
    look = {"orientation": "h", "textposition": "outside", "cliponaxis": False}
    traces = [
        trace("bar", rankings[column], rows, name=name, marker={"color": colour})
        | {"text": [percent(share) for share in rankings[column]], **look}
        for column, (name, colour) in _BARS.items()
    ]
    longest = float(rankings[list(_BARS)].to_numpy().max()) or 1.0
    return figure(
        traces,
        280,
        barmode="group",
        xaxis={"tickformat": ".0%", "range": [0, _ROOM_FOR_LABELS * longest], "showgrid": True},
        yaxis=name_axis([_NAMES[name] for name in rankings["ranking"]]),
    )


def comparison_dots(rules: pd.DataFrame, groups: tuple[str, str]) -> go.Figure:
    """Each rule's confidence in both groups. A solid line marks a real difference."""
    rules = rules.reset_index(drop=True)
    traces = []
    for differs, name, line in (
        (True, "Really differs", {"color": MUTED, "width": 3, "dash": "solid"}),
        (False, "No difference shown", {"color": MUTED, "width": 1.2, "dash": "dot"}),
    ):
        if len(part := rules[rules["differs"] == differs]):
            ends = zip(part["confidence_first"], part["confidence_second"], strict=True)
            x = [x for pair in ends for x in (*pair, None)]
            y = [y for row in part.index for y in (row, row, None)]
            traces.append(trace("lines", x, y, name=name, line=line, legendrank=2000))
    looks = (("first", ACCENT, "circle"), ("second", CONTRAST, "diamond"))
    for group, (side, colour, symbol) in zip(groups, looks, strict=True):
        figures = rules[[f"confidence_{side}", f"count_{side}", f"adjusted_lift_{side}"]]
        hovers = [
            f"<b>{label(group)}</b><br>confidence {confidence:.1%} · {count:,} baskets"
            f"<br>adjusted lift {adjusted:,.2f}"
            for confidence, count, adjusted in figures.itertuples(index=False)
        ]
        x = rules[f"confidence_{side}"].tolist()
        marker = {"color": colour, "symbol": symbol, "size": 11}
        dots = trace("markers", x, rules.index, hovers, customdata=rules.index, marker=marker)
        traces.append(dots | {"name": label(group, 200, 1), "cliponaxis": False})
    names = [
        f"{label(' + '.join(bought), 340, 1)}<br>→ {label(' + '.join(also), 320, 1)}"
        for bought, also in zip(rules["antecedents"], rules["consequents"], strict=True)
    ]
    xaxis = _CONFIDENCE_AXIS | {"showgrid": True}
    return figure(traces, 100 + 38 * len(rules), xaxis=xaxis, yaxis=name_axis(names))
