"""The rule graph: what it draws, and that a person can read it."""

import html
import random
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from arm_dash.charts.graph import rule_graph
from arm_dash.charts.labels import text_width


def rules_of(*sides):
    """A rule frame from (bought, also bought) pairs, best first."""
    frame = pd.DataFrame(
        [(tuple(a), tuple(b)) for a, b in sides], columns=["antecedents", "consequents"]
    )
    return frame.assign(count=10, support=0.1, confidence=0.5, lift=2.0 + frame.index)


def boxes_of(figure):
    """Each label's centre and half size in pixels, by its text."""
    boxes = {}
    for note in figure.layout.annotations:
        lines = [html.unescape(line) for line in note.text.split("<br>")]
        half = max(map(text_width, lines)) * note.font.size / 24, len(lines) * note.font.size * 0.65
        boxes[" ".join(lines)] = np.array([note.x, note.y]), np.array(half) + note.borderpad
    return boxes


def arrows_of(figure):
    """(from, to) for each arrowhead, by the nearest box or junction to each end."""
    places = {name: centre for name, (centre, _) in boxes_of(figure).items()}
    for trace in figure.data:
        if trace.marker.symbol == "diamond" and trace.customdata:
            places["junction"] = np.array([trace.x[0], trace.y[0]])
    heads = next(trace for trace in figure.data if trace.marker.symbol == "arrow")
    ends = [
        min(places, key=lambda name: np.linalg.norm(places[name] - point))
        for point in np.column_stack([heads.x, heads.y])
    ]
    return set(zip(ends[::2], ends[1::2], strict=True))


def drawn_rows(figure):
    return sorted(row for trace in figure.data for row in trace.customdata or ())


def test_an_arrow_points_at_what_is_also_bought():
    assert arrows_of(rule_graph(rules_of(("a", "b")))) == {("a", "b")}


def test_mirror_rules_share_a_line_with_two_heads():
    figure = rule_graph(rules_of(("a", "b"), ("b", "a")))
    assert arrows_of(figure) == {("a", "b"), ("b", "a")}
    assert "Every rule" in figure.layout.title.text


def test_several_products_meet_at_a_junction_and_get_no_arrow_of_their_own():
    figure = rule_graph(rules_of(("ab", "c")))
    assert arrows_of(figure) == {("junction", "c")}
    assert sum(x is not None and x == x for x in figure.data[0].x) == 2 * 3  # three lines


def test_the_best_rules_are_drawn_and_the_graph_says_that_they_are_a_part():
    figure = rule_graph(rules_of(*[([f"a{n}"], [f"b{n}"]) for n in range(30)]), limit=5)
    assert drawn_rows(figure) == [0, 1, 2, 3, 4]
    assert "Only a part" in figure.layout.title.text


def test_focus_keeps_the_rules_of_one_product():
    figure = rule_graph(rules_of(("a", "b"), ("c", "d"), ("e", "c")), focus="c")
    assert drawn_rows(figure) == [1, 2]
    assert set(boxes_of(figure)) == {"c", "d", "e"}


@pytest.mark.parametrize("seed", range(12))
def test_no_two_labels_overlap_and_all_lie_within_the_width(seed):
    chance = random.Random(seed)
    words = ["REGENCY", "TEACUP", "of", "WMWMWMWMWMWMWMWMWMWMWMW", "全脂牛奶", "tea", "HEART"]
    names = [
        " ".join([str(number), *chance.choices(words, k=chance.choice([0, 2, 5, 60]))])
        for number in range(chance.randint(4, 50))
    ]
    itemsets = [chance.sample(names, chance.choice([2, 2, 3, 4])) for _ in range(100)]
    width, focus = chance.choice([680, 880]), chance.choice([None, itemsets[0][0]])
    rules = rules_of(*[(items[1:], items[:1]) for items in itemsets])
    figure = rule_graph(rules, focus, limit=chance.choice([10, 20, 40]), width=width)

    boxes = boxes_of(figure).values()
    for (centre, half), (other, its_half) in combinations(boxes, 2):
        assert (abs(centre - other) > half + its_half).any()
    left, right = figure.layout.xaxis.range
    assert right - left <= width - figure.layout.margin.r + 1e-6
    assert all(
        left <= centre[0] - half[0] and centre[0] + half[0] <= right for centre, half in boxes
    )
