"""What holds for every chart, and what the scatter and the others put where."""

import html
import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from arm_dash import find_rules
from arm_dash.analysis.compare import compare
from arm_dash.analysis.detail import rule_detail, rule_trend
from arm_dash.analysis.matrix import lift_matrix
from arm_dash.analysis.overview import basket_sizes, top_products
from arm_dash.charts.bars import comparison_dots, partner_bars, product_bars, size_bars
from arm_dash.charts.graph import rule_graph
from arm_dash.charts.heat_map import lift_heat_map
from arm_dash.charts.labels import label, text_width
from arm_dash.charts.rates import size_lines, trend_lines
from arm_dash.charts.scatter import POINTS, Box, rule_scatter
from arm_dash.settings import Rule
from tests.charts.conftest import MARKUP


@pytest.fixture(scope="module")
def rules(baskets):
    return find_rules(baskets, min_count=8)


@pytest.fixture(scope="module")
def figures(baskets, rules):
    rule = Rule(rules["antecedents"][0], rules["consequents"][0])
    stores = compare(baskets, "Store", *baskets.segments["Store"].categories[:2])
    return [
        rule_scatter(rules),
        rule_graph(rules),
        partner_bars(rules.head(5), "consequents"),
        product_bars(top_products(baskets)),
        size_lines(rule_detail(baskets, rule).by_size, rule),
        trend_lines(rule_trend(baskets, rule), rule),
        lift_heat_map(lift_matrix(baskets)),
        comparison_dots(stores.rules.head(5), (MARKUP, "South")),
    ]


def test_every_figure_passes_the_validation_that_building_it_skips(figures, baskets):
    for figure in [*figures, size_bars(basket_sizes(baskets), 400)]:
        assert go.Figure(json.loads(figure.to_json())).data


def test_names_reach_plotly_escaped(figures):
    for figure in figures:
        text = str(json.loads(figure.to_json()))
        assert "&lt;i&gt;&#36;&#35;000001&amp;" in text
        assert "<i>" not in text and "#000001" not in text


def test_no_rules_give_an_empty_chart(rules):
    for draw in (rule_scatter, rule_graph):
        assert not any(trace.customdata for trace in draw(rules.head(0)).data)


def test_each_point_is_its_rule_with_a_symbol_for_its_evidence(rules):
    symbols = {}
    for trace in rule_scatter(rules).data:
        if trace.customdata is not None:
            part = rules.iloc[list(trace.customdata)]
            np.testing.assert_allclose(trace.x, part["support"])
            np.testing.assert_allclose(trace.y, part["confidence"])
            np.testing.assert_allclose(10 ** np.array(trace.marker.color), part["lift"])
            symbols |= dict.fromkeys(part["evidence"], trace.marker.symbol)
    assert len(set(symbols.values())) == len(symbols) == 3


def test_rules_beyond_the_points_are_shaded_where_they_lie(rules):
    figure = rule_scatter(rules)
    shading, rest = figure.data[0], rules[POINTS:]
    counts, *_ = np.histogram2d(rest["confidence"], rest["support"], [shading.y, shading.x])
    assert ((counts > 0) == (np.array(shading.z) > 0)).mean() > 0.995  # but for rounding at edges
    assert f"first {POINTS} of {len(rules):,} rules" in figure.layout.xaxis.title.text


def test_a_box_drawn_from_any_corner_holds_the_same_rules():
    support, confidence = np.array([0.1, 0.2, 0.4]), np.array([0.5, 0.9, 0.5])
    assert Box((0.3, 0.1), (0.6, 0.4)).holds(support, confidence).tolist() == [True, False, False]


def test_a_long_tail_of_basket_sizes_is_gathered_and_not_dropped():
    bars = size_bars(pd.DataFrame({"size": [1, 2, 40, 900], "baskets": [500, 490, 7, 3]}), 400)
    assert dict(zip(bars.data[0].x, bars.data[0].y, strict=True)) == {1: 500, 2: 490, 12: 10}


@pytest.mark.parametrize("name", ["x" * 300, "WIDE WORDS " * 30, "全脂牛奶" * 75])
def test_a_long_name_is_cut_to_its_room_with_a_sign(name):
    lines = html.unescape(label(name, 120, 3)).split("<br>")
    assert len(lines) == 3 and lines[-1].endswith("…")
    assert max(map(text_width, lines)) <= 120


def test_a_rules_lines_say_their_baskets_without_customdata_which_the_page_replaces(baskets):
    rule = Rule(f"{MARKUP}Bacon", f"{MARKUP}Eggs")
    by_size = rule_detail(baskets, rule).by_size
    with_it = size_lines(by_size, rule).data[0]
    assert with_it.customdata is None
    assert with_it.hovertext[0].endswith(f"of {by_size['baskets_with'][0]} baskets")
