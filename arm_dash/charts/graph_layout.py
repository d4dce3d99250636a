"""Where a graph's boxes go: each connected group is laid out alone, then the groups are packed."""

from collections.abc import Hashable
from functools import lru_cache
from itertools import product
from typing import Any

import networkx as nx
import numpy as np

from arm_dash.arrays import Floats
from arm_dash.charts.untangle import untangle

__all__ = ["place_boxes", "warm_up_layout"]

_BETWEEN_GROUPS = np.array([36.0, 28.0])


def place_boxes(graph: Any, width: float) -> dict[Hashable, Floats]:
    """Each node's centre in pixels from the top left, with the earliest nodes' group first.

    A node's `half` attribute is half its width and height. No two boxes overlap.
    """
    order = {node: position for position, node in enumerate(graph)}
    centres: dict[Hashable, Floats] = {}
    taken: list[tuple[Floats, Floats]] = []
    for group in nx.weakly_connected_components(graph):
        nodes = sorted(group, key=order.__getitem__)
        halves = tuple(graph.nodes[node]["half"] for node in nodes)
        links = tuple((nodes.index(a), nodes.index(b)) for a, b in graph.edges(nodes))
        placed = _lay_out(halves, links, width)
        placed = placed - (placed - halves).min(axis=0)
        size = (placed + halves).max(axis=0) + _BETWEEN_GROUPS
        corner = _first_gap(taken, size, width + _BETWEEN_GROUPS[0])
        taken.append((corner, corner + size))
        centres.update(zip(nodes, placed + corner, strict=True))
    return centres


@lru_cache(maxsize=512)  # a slider seldom changes more than one group
def _lay_out(
    halves: tuple[tuple[float, float], ...], links: tuple[tuple[int, int], ...], width: float
) -> Floats:
    if len(halves) == 2:
        return np.array([[0, 0], [halves[0][0] + 64 + halves[1][0], 0]])
    rough = nx.rescale_layout_dict(nx.forceatlas2_layout(nx.Graph(links), seed=0, max_iter=30))
    start = np.array([rough[box] for box in range(len(halves))], dtype=float)
    start *= np.sqrt(len(halves)) * np.array([100, 50])
    return untangle(start, np.array(halves, dtype=float), np.array(links), float(width))


def _first_gap(taken: list[tuple[Floats, Floats]], size: Floats, width: float) -> Floats:
    """The highest, then leftmost, corner at which a rectangle meets none of those taken."""
    lefts = sorted({0.0, *(end[0] for _, end in taken if end[0] + size[0] <= width)})
    tops = sorted({0.0, *(end[1] for _, end in taken)})
    corners = (np.array([left, top]) for top, left in product(tops, lefts))
    return next(
        corner
        for corner in corners
        if not any((corner < end).all() and (corner + size > start).all() for start, end in taken)
    )


def warm_up_layout() -> None:
    """Compile the layout, or load it from disk, ahead of the first graph."""
    _lay_out(((20.0, 10.0),) * 3, ((0, 1), (1, 2)), 400.0)
