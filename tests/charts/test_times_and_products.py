"""The charts of times, of a change and of the scorecard."""

import json

import pandas as pd
import plotly.graph_objects as go
import pytest

from arm_dash import Rule
from arm_dash.analysis.before_after import before_after
from arm_dash.analysis.scorecard import product_scorecard
from arm_dash.analysis.timing import best_by_time, rule_timing
from arm_dash.charts.basket_value import basket_value_scatter
from arm_dash.charts.heat_map import time_grid
from arm_dash.charts.rates import time_bars, week_lines
from arm_dash.charts.scatter import POINTS
from tests.charts.conftest import MARKUP

RULE = Rule(f"{MARKUP}Bacon", f"{MARKUP}Eggs")


@pytest.fixture(scope="module")
def grid(baskets):
    return best_by_time(baskets, where={"Weekday": ["Tuesday", "Friday"]})


def test_they_are_valid_and_escape_names(baskets, grid):
    change = before_after(baskets, RULE, "2025-05-01", end="2025-08-05", control="Station")
    for figure in (
        time_grid(grid),
        time_grid(grid.drop(columns="daypart").drop_duplicates("weekday")),
        time_bars(rule_timing(baskets, RULE).times, RULE, "Daypart"),
        week_lines(change.weeks, RULE),
        basket_value_scatter(product_scorecard(baskets)),
    ):
        drawn = json.loads(figure.to_json())
        assert go.Figure(drawn).data
        assert "&lt;i&gt;&#36;&#35;000001&amp;" in str(drawn)
        assert "<i>" not in str(drawn) and "#000001" not in str(drawn)


def test_each_pair_stands_in_its_own_cell(grid):
    figure = time_grid(grid)
    pairs, layout = figure.data[-1], figure.layout
    assert len(pairs.customdata) == grid["strong_in"].notna().sum() > 0
    for row, x, y in zip(pairs.customdata, pairs.x, pairs.y, strict=True):
        assert layout.xaxis.ticktext[x] == grid["weekday"][row]
        assert layout.yaxis.ticktext[y] == grid["daypart"][row]


def test_the_weeks_show_the_change_and_the_rates_that_the_sentence_gives(baskets):
    change = before_after(baskets, RULE, "2025-05-01", end="2025-08-05")
    figure = week_lines(change.weeks, RULE)
    shade = figure.layout.shapes[0]
    assert (shade.x0[:10], shade.x1[:10]) == ("2025-05-01", "2025-08-06")
    assert figure.data[1].y[0:4:3] == pytest.approx([change.rate_after, change.rate_before])


def test_the_scatter_is_bounded_and_each_mark_carries_its_row(baskets):
    card = product_scorecard(baskets)
    many = pd.concat([card] * 10).sample(frac=1, random_state=0)
    marks = [trace for trace in basket_value_scatter(many).data if trace.customdata]
    assert sum(len(trace.x) for trace in marks) == POINTS
    for trace in marks:
        assert list(trace.y) == many["other_revenue"].take(list(trace.customdata)).tolist()
    assert not any(trace.customdata for trace in basket_value_scatter(card.head(0)).data)
