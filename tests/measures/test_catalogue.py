import math
from pathlib import Path

import pytest
from scipy.stats import fisher_exact

from arm_dash import InputError, Rule, count_rules, find_rules
from arm_dash.measures.catalogue import CATALOGUE, FURTHER, MEASURES
from tests import oracle


def with_counts(n, a, b, c):
    lists = [["A", "B"]] * c + [["A"]] * (a - c) + [["B"]] * (b - c) + [["C"]] * (n - a - b + c)
    return count_rules(oracle.baskets_of(lists), [Rule("A", "B")], measures=FURTHER).iloc[0]


def test_each_measure_has_its_textbook_value():
    expected = {
        "support": 0.04,
        "confidence": 0.4,
        "lift": 2,
        "leverage": 0.02,
        "conviction": 0.8 / 0.6,
        "cosine": 40 / math.sqrt(20_000),
        "jaccard": 40 / 260,
        "kulczynski": 0.3,
        "zhangs_metric": 0.02 / 0.036,
        "certainty": 0.25,
        "odds_ratio": 40 * 740 / (60 * 160),
        "fisher_p": fisher_exact([[40, 60], [160, 740]], "greater").pvalue,
        "lift_low": 2 * math.exp(-1.96 * math.sqrt(0.013)),
        "lift_high": 2 * math.exp(1.96 * math.sqrt(0.013)),
    }
    row = with_counts(1000, 100, 200, 40)
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    assert row["fisher_p"] == pytest.approx(8.8535e-7, rel=1e-4)


def test_conviction_is_infinite_when_the_rule_never_fails():
    assert with_counts(10, 3, 5, 3)["conviction"] == math.inf
    assert with_counts(3, 3, 3, 3)["conviction"] == math.inf


def test_further_measures_come_only_on_request_and_every_column_is_described():
    baskets = oracle.baskets_of([["a", "b"]])
    assert not set(find_rules(baskets).columns) & set(FURTHER)
    assert set(FURTHER) < set(find_rules(baskets, measures=FURTHER).columns) <= set(CATALOGUE)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"measures": "lyft"}, 'no measure "lyft"'),
        ({"sort_by": "extra_revenue"}, "needs a price or amount column"),
        ({"sort_by": "profit"}, "needs a profit or cost column"),
        ({"sort_by": "p_value", "evidence": False}, "needs evidence"),
    ],
)
def test_a_measure_that_cannot_be_given_says_what_it_needs(settings, message):
    with pytest.raises(InputError, match=message):
        find_rules(oracle.baskets_of([["a", "b"]]), **settings)


def test_the_docs_give_every_measure_as_the_catalogue_does():
    page = (Path(__file__).parents[2] / "docs" / "measures.md").read_text(encoding="utf-8")
    for measure in map(CATALOGUE.get, MEASURES):
        assert f"| `{measure.name}` | {measure.formula} | {measure.meaning} |" in page
