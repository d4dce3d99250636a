"""The grid of best pairs, and when one rule sells."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from arm_dash import InputError, Rule, read_baskets, to_csv, to_json
from arm_dash.analysis.timing import best_by_time, rule_timing
from benchmarks.shuffle import shuffled
from tests.public_data import public_file

GIN = Rule("Gin", "Tonic water")


@pytest.fixture(scope="module")
def cafe():
    """Random pairs at two times of two days, and one true pair on Saturday evenings."""
    random = np.random.default_rng(0)
    days = np.datetime64("2025-01-03") + 7 * random.integers(20, size=2000)
    hours = random.choice([9, 19, 24 + 9, 24 + 19], 2000)
    items = np.array([random.choice(list("abcdefghijkl"), 2, replace=False) for _ in hours])
    items[(hours == 24 + 19) & (random.random(2000) < 0.1)] = ["k", "l"]
    moments = (days + hours.astype("timedelta64[h]")).astype("datetime64[s]")
    columns = {"Receipt": np.arange(2000).repeat(2), "Date": moments.repeat(2)}
    return read_baskets(pd.DataFrame(columns | {"Product": items.ravel()}))


def test_only_the_cell_with_a_true_pair_is_filled(cafe):
    grid = best_by_time(cafe, min_count=1000)
    assert list(zip(grid["daypart"], grid["weekday"], strict=True)) == [
        (part, day) for part in ("Morning", "Evening") for day in ("Friday", "Saturday")
    ]
    assert sorted(grid["antecedents"][3] + grid["consequents"][3]) == ["k", "l"]
    assert grid["strong_in"].fillna("").tolist() == ["", "", "", "this cell"]
    assert "In 3 of 4 cells no pair" in grid.attrs["notes"][0]
    assert b'"Morning","Friday"' in to_csv(grid) and b'"count": null' in to_json(grid)


def test_product_filters_apply_and_shuffled_baskets_fill_no_cell(cafe):
    noise = replace(shuffled(cafe, 0), dates=cafe.dates)
    for grid in (best_by_time(cafe, exclude=["k"]), best_by_time(noise)):
        assert grid["strong_in"].isna().all()


def test_without_times_the_grid_is_by_weekday_and_agrees_with_pandas(shop, lines, receipts_with):
    grid = best_by_time(replace(shop, dates=shop.dates.astype("M8[D]").astype("M8[s]")))
    assert "daypart" not in grid and "no time column" in grid.attrs["notes"][-1]
    weekdays = lines.groupby("Receipt")["Date"].first().dt.day_name()
    assert len(grid) == 7
    for row in grid.itertuples():
        assert {*row.antecedents, *row.consequents} == {"Spaghetti", "Pasta sauce"}
        assert row.baskets == (weekdays == row.weekday).sum()
        together = weekdays[list(receipts_with(["Spaghetti", "Pasta sauce"]))]
        assert row.count == (together == row.weekday).sum()


def test_a_rules_times_agree_with_pandas(shop, lines, receipts_with):
    times = rule_timing(shop, GIN).times
    moments = lines.groupby("Receipt")["Date"].first()
    has_a, has_b = (moments.index.isin(receipts_with([name])) for name in ("Gin", "Tonic water"))
    flags = pd.DataFrame({"support": has_a & has_b, "baseline": has_b}, moments.index)
    flags["confidence"] = flags["support"].astype(float).where(has_a)
    for segment, pattern in (("Weekday", "%A"), ("Hour", "%H:00"), ("Month", "%B")):
        found = times[times["segment"] == segment].set_index("time")[flags.columns].sort_index()
        expected = flags.groupby(moments.dt.strftime(pattern)).mean()
        assert found.to_numpy() == pytest.approx(expected.to_numpy())


def test_the_sentence_tells_only_real_differences(shop, cafe):
    assert "time of day, weekday and month could be chance" in rule_timing(shop, GIN).sentence
    summer = rule_timing(shop, Rule("Strawberries", "Double cream")).sentence
    assert any(f"By month, {month} has" in summer for month in ("June", "July", "August"))
    assert "Evening has" in rule_timing(cafe, Rule("k", "l")).sentence
    assert rule_timing(shop, Rule("Gin", "Unicorn")).sentence == "No basket holds Gin and Unicorn."


def test_one_busy_day_is_no_pattern(shop):
    dates = np.where(shop.holding(shop.codes_of(["Gin"])), shop.dates[0], shop.dates)
    assert "By weekday" not in rule_timing(replace(shop, dates=dates), GIN).sentence


def test_in_the_bakery_pastry_is_for_mornings_and_cake_for_afternoons():
    bakery = read_baskets(public_file("bakery.csv"))
    for food, high, low in (("Pastry", "Morning", "Afternoon"), ("Cake", "Afternoon", "Morning")):
        timing = rule_timing(bakery, Rule("Coffee", food))
        support = timing.times.set_index("time")["support"]
        assert 4 <= support[high] / support[low] < 4.5
        assert f"{high} has" in timing.sentence and f"of {low}." in timing.sentence


def test_a_file_without_dates_is_told_so(shop):
    for ask in (best_by_time, lambda baskets: rule_timing(baskets, GIN)):
        with pytest.raises(InputError, match="needs a date column"):
            ask(replace(shop, dates=None))


def test_the_sentence_doubts_only_what_it_could_test(shop):
    sentence = rule_timing(shop, GIN, date_from="2025-08-01", date_to="2025-08-31").sentence
    assert "month" not in sentence and "31 days of sales can show little" in sentence
