"""Where a graph's boxes go: each connected group is laid out alone, then the groups are packed.

A group's rough drawing is improved by simulated annealing (Davidson and Harel, 1996). In those
kernels, `centres` and `halves` hold one row per box: its centre, and half its width and height, in
pixels. `links` holds one row per line: the two boxes that it joins.
"""

from collections.abc import Hashable
from functools import lru_cache
from itertools import product
from typing import Any

import networkx as nx
import numpy as np

from arm_dash.arrays import Floats, Ints
from arm_dash.compiled import kernel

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


STEP_X, STEP_Y = 38.0, 22.0  # centres stay on this lattice, so that boxes line up

_GAP_X, _GAP_Y = 42.0, 38.0  # room between two boxes for a dot and its arrowheads
_THROUGH_A_BOX, _CROSSING = 30.0, 4.0
_MOVES_PER_BOX = 1500


@kernel
def untangle(centres: Floats, halves: Floats, links: Ints, width: float) -> Floats:
    """Centres within `width` at which no boxes touch, and lines are short and seldom cross."""
    placed = centres.copy()
    for box in range(len(placed)):  # start legal: push each box down until it is clear
        reach = np.floor((width / 2 - halves[box, 0]) / STEP_X)
        placed[box, 0] = min(max(np.rint(placed[box, 0] / STEP_X), -reach), reach) * STEP_X
        placed[box, 1] = np.rint(placed[box, 1] / STEP_Y) * STEP_Y
        while not _is_clear(placed[: box + 1], halves, box, width):
            placed[box, 1] += STEP_Y

    np.random.seed(0)
    moves = _MOVES_PER_BOX * len(placed)
    for move in range(moves):
        # Move a box to somewhere near a box, or let the two change places.
        box, other = np.random.randint(len(placed)), np.random.randint(len(placed))
        x, y = placed[box, 0], placed[box, 1]
        swap = move % 4 == 0
        if move % 4 == 1:
            other = box
        to_x, to_y = placed[other, 0], placed[other, 1]
        if not swap:
            reach = 1 if other == box else 5
            to_x += np.random.randint(-reach, reach + 1) * STEP_X
            to_y += np.random.randint(-reach, reach + 1) * STEP_Y
            other = box
        _exchange(placed, box, other, to_x, to_y)
        legal = _is_clear(placed, halves, box, width) and _is_clear(placed, halves, other, width)
        after = _mess(placed, halves, links, box, other) if legal else 0.0
        _exchange(placed, box, other, x, y)
        if legal:
            temperature = 6 * 0.005 ** (move / moves)
            allowance = -temperature * np.log(np.random.random())
            if after < _mess(placed, halves, links, box, other) + allowance:
                _exchange(placed, box, other, to_x, to_y)
    return placed


@kernel
def _exchange(centres: Floats, box: int, other: int, x: float, y: float) -> None:
    """Put `other` where `box` is, then `box` at (x, y)."""
    centres[other, 0], centres[other, 1] = centres[box, 0], centres[box, 1]
    centres[box, 0], centres[box, 1] = x, y


@kernel
def _is_clear(centres: Floats, halves: Floats, box: int, width: float) -> bool:
    for other in range(len(centres)):
        apart_x = abs(centres[box, 0] - centres[other, 0]) - halves[box, 0] - halves[other, 0]
        apart_y = abs(centres[box, 1] - centres[other, 1]) - halves[box, 1] - halves[other, 1]
        if other != box and apart_x < _GAP_X and apart_y < _GAP_Y:
            return False
    return bool(abs(centres[box, 0]) + halves[box, 0] <= width / 2)


@kernel
def _mess(centres: Floats, halves: Floats, links: Ints, first: int, second: int) -> float:
    """The part of the drawing's cost that depends on where two boxes are."""
    # A weak pull to the middle row keeps the drawing low and wide, as a page is.
    cost = (centres[first, 1] ** 2 + centres[second, 1] ** 2) / 200**2
    for link in range(len(links)):
        a, b = links[link, 0], links[link, 1]
        if a != first and a != second and b != first and b != second:
            cost += _THROUGH_A_BOX * _hits(centres, halves, a, b, first)
            cost += _THROUGH_A_BOX * (second != first and _hits(centres, halves, a, b, second))
            continue
        across, down = centres[a, 0] - centres[b, 0], centres[a, 1] - centres[b, 1]
        cost += (across / 170) ** 2 + (down / 110) ** 2
        for box in range(len(centres)):
            cost += _THROUGH_A_BOX * (box != a and box != b and _hits(centres, halves, a, b, box))
        for other in range(len(links)):
            c, d = links[other, 0], links[other, 1]
            if _side(centres, a, b, c) * _side(centres, a, b, d) < 0:
                cost += _CROSSING * (_side(centres, c, d, a) * _side(centres, c, d, b) < 0)
    return float(cost)


@kernel
def _side(centres: Floats, a: int, b: int, point: int) -> float:
    """Positive on one side of the line from a to b, negative on the other."""
    across, down = centres[b, 0] - centres[a, 0], centres[b, 1] - centres[a, 1]
    to_x, to_y = centres[point, 0] - centres[a, 0], centres[point, 1] - centres[a, 1]
    return float(across * to_y - down * to_x)


@kernel
def _hits(centres: Floats, halves: Floats, a: int, b: int, box: int) -> bool:
    """Whether the line from a to b comes close to a box, by the separating axis test."""
    half_x, half_y = halves[box, 0] + 8, halves[box, 1] + 8
    across, down = abs(centres[b, 0] - centres[a, 0]), abs(centres[b, 1] - centres[a, 1])
    return bool(
        abs((centres[a, 0] + centres[b, 0]) / 2 - centres[box, 0]) < across / 2 + half_x
        and abs((centres[a, 1] + centres[b, 1]) / 2 - centres[box, 1]) < down / 2 + half_y
        and abs(_side(centres, a, b, box)) < half_x * down + half_y * across
    )
