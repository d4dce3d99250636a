"""The best rules as a network: products are boxes, and each rule is a dot that arrows pass."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from arm_dash.arrays import Floats
from arm_dash.charts.graph_layout import place_boxes
from arm_dash.charts.labels import label, rule_hovers, text_width, wrap
from arm_dash.charts.style import (
    EVIDENCE_LABELS,
    MUTED,
    Trace,
    figure,
    legend_key,
    lift_colours,
    trace,
)
from arm_dash.wording import counted

_LABEL_WIDTH, _LABEL_LINES, _FONT_SIZE, _LINE_HEIGHT, _PADDING = 132, 3, 11, 14.3, 5
_JUNCTION = (4.0, 4.0)
_MARGIN = {"l": 0, "r": 60, "t": 52, "b": 4, "autoexpand": False}
_DASHES = {"strong": "solid", "weak": "dash", "none": "dot"}
_ARROWHEAD: dict[str, Any] = {
    "symbol": "arrow", "angleref": "previous", "color": MUTED, "line": {"width": 0}, "opacity": 1,
}  # fmt: skip
_MOST_LINES_AT_A_PRODUCT = 6


@dataclass
class _Drawn:
    """A rule in the graph, with the row of its mirror if that passes too."""

    row: int
    bought: tuple[str, ...]
    also: tuple[str, ...]
    mirror: int | None = None

    @property
    def is_pair(self) -> bool:
        return len(self.bought) + len(self.also) == 2

    @property
    def links(self) -> list[tuple[Hashable, Hashable]]:
        """Several products meet at a junction, which is named by the rule's row."""
        if self.is_pair:
            return [(self.bought[0], self.also[0])]
        return [(name, self.row) for name in self.bought] + [(self.row, name) for name in self.also]


def rule_graph(
    rules: pd.DataFrame,
    focus: str | None = None,
    limit: int = 20,
    total: int | None = None,
    width: int = 880,
) -> go.Figure:
    """Draw up to `limit` of the first rules, or of those that hold the product `focus`.

    Nothing overlaps at `width` pixels or more. A dot's `customdata` is its rule's row.
    `total` is the number of rules that there are, where `rules` is only the first few.
    """
    drawn = _choose(rules, focus, limit)
    graph = nx.DiGraph([link for rule in drawn for link in rule.links])
    for node, attributes in graph.nodes.items():
        attributes["half"] = _half_size(node) if isinstance(node, str) else _JUNCTION
    inner_width = width - _MARGIN["r"]
    centres = place_boxes(graph, inner_width - 8)
    corners = [centres[node] + half for node, half in graph.nodes(data="half")]
    right, bottom = np.max(corners, axis=0) if corners else (0, 0)
    slack_x, slack_y = (inner_width - right) / 2, max(6, (160 - bottom) / 2)

    shown = len(drawn) + sum(rule.mirror is not None for rule in drawn)
    return figure(
        _rule_traces(rules, drawn, graph, centres),
        round(bottom + 2 * slack_y + _MARGIN["t"] + _MARGIN["b"]),
        annotations=[
            _box(node, centre, node == focus)
            for node, centre in centres.items()
            if isinstance(node, str)
        ],
        title=_caption(len(drawn), shown == (len(rules) if total is None else total)),
        coloraxis=lift_colours(rules["lift"].to_numpy(float)[[rule.row for rule in drawn]]),
        xaxis={"visible": False, "range": [-slack_x, right + slack_x]},
        yaxis={"visible": False, "range": [bottom + slack_y, -slack_y]},
        margin=_MARGIN,
        showlegend=True,
    )


def _choose(rules: pd.DataFrame, focus: str | None, limit: int) -> list[_Drawn]:
    """The first rule of each set of products, leaving out those that would crowd a product."""
    chosen: dict[frozenset[str], _Drawn] = {}
    lines_at: dict[str, int] = {}
    columns = (rules[name].tolist() for name in ("antecedents", "consequents", "count"))
    for row, (bought, also, count) in enumerate(zip(*columns, strict=True)):
        names = frozenset((*bought, *also))
        if not count or (focus is not None and focus not in names):
            continue
        if first := chosen.get(names):
            if first.is_pair:
                first.mirror = row
        elif len(chosen) < limit and all(
            lines_at.get(name, 0) < _MOST_LINES_AT_A_PRODUCT for name in names - {focus}
        ):
            chosen[names] = _Drawn(row, tuple(bought), tuple(also))
            lines_at.update({name: lines_at.get(name, 0) + 1 for name in names})
    return list(chosen.values())


def _caption(links: int, is_everything: bool) -> str:
    if is_everything:
        return "Every rule is drawn"
    # Without the total, the figure stays the same, and is not redrawn, while its rules do.
    return (
        f"Only a part is drawn: the best {counted(links, 'link')}, leaving out any that would crowd"
    )


def _half_size(name: str) -> tuple[float, float]:
    lines = wrap(name, _LABEL_WIDTH, _LABEL_LINES)
    text = max(map(text_width, lines)) * _FONT_SIZE / 12
    return round(text / 2) + _PADDING, len(lines) * _LINE_HEIGHT / 2 + _PADDING


def _box(name: str, centre: Floats, in_focus: bool) -> dict[str, Any]:
    return {
        "x": centre[0],
        "y": centre[1],
        "text": label(name, _LABEL_WIDTH, _LABEL_LINES),
        "hovertext": label(name)
        if wrap(name, _LABEL_WIDTH, _LABEL_LINES)[-1].endswith("…")
        else None,
        "showarrow": False,
        "font": {"size": _FONT_SIZE, "color": "#16233a"},
        "bgcolor": "#ffd98a" if in_focus else "#dde7f8",
        "borderpad": _PADDING - 1,
    }


def _rule_traces(
    rules: pd.DataFrame, drawn: list[_Drawn], graph: Any, centres: dict[Hashable, Floats]
) -> list[Trace]:
    """Lines by evidence, then arrowheads, then the dots, which carry the hover text."""
    levels = rules["evidence"].tolist() if "evidence" in rules else ["strong"] * len(rules)
    lines: dict[str, list[Any]] = {level: [] for level in _DASHES}
    arrows: list[Floats] = []
    dots: list[Floats] = []
    for rule in drawn:
        for source, target in rule.links:
            lines[levels[rule.row]] += [centres[source], centres[target], (np.nan, np.nan)]
            start, end = (
                _edge_of(graph, centres, source, target),
                _edge_of(graph, centres, target, source),
            )
            if target != rule.row:
                arrows += [start, end]
            if rule.mirror is not None:
                arrows += [end, start]
        dots.append((start + end) / 2 if rule.is_pair else centres[rule.row])

    rows = [rule.row for rule in drawn]
    both_ways = rows + [rule.mirror for rule in drawn if rule.mirror]
    text = dict(zip(both_ways, rule_hovers(rules.iloc[both_ways]), strict=True))
    hovers = [
        text[rule.row] + (f"<br><br>{text[rule.mirror]}" if rule.mirror else "") for rule in drawn
    ]
    traces = [
        _trace(points, "lines", EVIDENCE_LABELS[level] if "evidence" in rules else None)
        | {"line": {"color": MUTED, "width": 1.5, "dash": _DASHES[level]}}
        for level, points in lines.items()
        if points
    ]
    head = _ARROWHEAD | {"size": [0, 11] * (len(arrows) // 2)}
    traces.append(_trace(arrows, "markers", None) | {"marker": head})
    for is_pair, symbol, name in (
        (True, "circle", "Rule: bought → also bought"),
        (False, "diamond", "Rule that needs several products"),
    ):
        if kept := [index for index, rule in enumerate(drawn) if rule.is_pair == is_pair]:
            lifts = np.log10(rules["lift"].to_numpy(float)[rows][kept])
            look = {"symbol": symbol, "size": 12}
            marks = {
                "marker": look | {"color": lifts, "coloraxis": "coloraxis"},
                "customdata": [rows[index] for index in kept],
                "hovertext": [hovers[index] for index in kept],
                "hoverinfo": "text",
            }
            traces.append(_trace([dots[index] for index in kept], "markers", None) | marks)
            traces.append(legend_key(name, look))
    return traces


def _edge_of(graph: Any, centres: dict[Hashable, Floats], node: Hashable, to: Hashable) -> Floats:
    """Where the line from a node towards another leaves its box."""
    along = centres[to] - centres[node]
    return centres[node] + along / float(np.max(np.abs(along) / graph.nodes[node]["half"]))


def _trace(points: list[Any], mode: str, name: str | None) -> Trace:
    x, y = np.array(points, dtype=float).reshape(-1, 2).T
    return trace(mode, x.tolist(), y.tolist(), name=name, showlegend=name is not None)
