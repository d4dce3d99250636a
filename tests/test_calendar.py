"""Weekday, Month, Hour and Daypart as segments."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from arm_dash import Baskets, InputError, compare, find_rules, read_baskets
from arm_dash.synthetic import shop_lines

CALENDAR = ["Weekday", "Month", "Hour", "Daypart"]


def dated(moments, **more):
    dates = np.array(moments, "datetime64[s]")
    total = len(dates)
    return Baskets(np.arange(total + 1), np.zeros(total, np.int32), ("tea",), dates=dates, **more)


def daypart(hour):
    parts = {"Morning": (5, 10), "Midday": (11, 13), "Afternoon": (14, 17), "Evening": (18, 21)}
    return next((name for name, (first, last) in parts.items() if first <= hour <= last), "Night")


@pytest.fixture(scope="module")
def lines():
    return shop_lines(5000)


def test_labels_agree_with_pandas_and_come_in_natural_order():
    seconds = np.random.default_rng(0).integers(-(10**8), 2 * 10**9, 3000)
    moments = pd.Series(seconds.astype("datetime64[s]")).mask(seconds % 50 == 0)
    segments = dated(moments).segments
    expected = {
        "Weekday": (moments.dt.day_name(), moments.dt.day_of_week),
        "Month": (moments.dt.month_name(), moments.dt.month),
        "Hour": (moments.dt.strftime("%H:00"), moments.dt.hour),
        "Daypart": (moments.dropna().dt.hour.map(daypart), (moments.dt.hour - 5) % 24),
    }
    assert list(segments) == CALENDAR
    for name, (labels, order) in expected.items():
        assert pd.Series(segments[name]).dropna().to_dict() == labels.dropna().to_dict()
        in_order = labels.dropna().loc[order.dropna().sort_values().index].unique()
        assert list(segments[name].categories) == list(in_order)


@pytest.mark.parametrize(
    "times", [["00:00"], ["12:30"], ["23:00", "00:00"], ["01:00", "02:00"], ["00:00", "12:00"]]
)
def test_times_that_only_stand_for_a_date_give_no_daypart(times):
    baskets = dated([f"2025-03-{day:02}T{time}" for day in range(1, 20) for time in times])
    assert list(baskets.segments) == ["Weekday", "Month"]
    for choice in ({"within": "daypart"}, {"where": {"Hour": "09:00"}}):
        with pytest.raises(InputError, match="needs a time column"):
            find_rules(baskets, **choice)


def test_midnight_is_no_time_where_it_is_crowded_and_night_where_it_is_not():
    some = dated(["2025-03-01"] * 9 + ["2025-03-02T09:15", "2025-03-02T23:40"])
    assert some.segments["Daypart"].codes.tolist() == [-1] * 9 + [0, 1]
    hourly = dated(np.datetime64("2025-03-01T00") + np.arange(240))
    assert hourly.segments["Daypart"].value_counts()["Night"] == 70


def test_a_file_without_dates_is_told_so():
    with pytest.raises(InputError, match="Weekday needs a date column"):
        find_rules(read_baskets([["tea", "jam"]]), where={"weekday": "Monday"})
    assert not dated(["NaT"]).segments


def test_they_follow_the_baskets_through_select_replace_and_pickle(lines):
    baskets = read_baskets(lines)
    assert list(baskets.segments) == ["Store", *CALENDAR]
    assert list(baskets.own_segments) == ["Store"]
    one = pickle.loads(
        pickle.dumps(replace(baskets.select(np.arange(len(baskets)) == 77), amounts=None))
    )
    for name in CALENDAR:
        assert one.segments[name].equals(baskets.segments[name][77:78])
    assert list(replace(baskets, dates=None).segments) == ["Store"]
    later = replace(one, dates=np.array(["2030-12-25"], "datetime64[s]"))
    assert later.segments["Month"].tolist() == ["December"]


def test_nothing_is_worked_out_until_it_is_used(lines, monkeypatch):
    monkeypatch.setattr("arm_dash.segments._seconds", None)
    assert len(find_rules(read_baskets(lines), where={"Store": "Harbour"}, within="month"))


def test_a_column_of_the_same_name_wins():
    own = pd.Categorical(["Sun", "Fri", "Mon"])
    baskets = dated(["2025-03-01"] * 3, segments={"WEEKDAY": own})
    assert list(baskets.segments) == ["WEEKDAY", "Month"]
    assert list(baskets.calendar.in_time_order("Weekday").categories) == ["Mon", "Fri", "Sun"]
    assert find_rules(baskets, where={"Weekday": "Fri"}).attrs["baskets"] == 1


def test_they_work_in_filters_comparisons_and_evidence(lines):
    baskets, receipts = read_baskets(lines), lines.drop_duplicates("Receipt")["Date"].dt
    kept = find_rules(baskets, where={"weekday": "saturday", "Daypart": "Morning"})
    assert kept.attrs["baskets"] == ((receipts.day_of_week == 5) & (receipts.hour < 11)).sum()
    seasons = compare(baskets, "Month", ["June", "July", "August"], ["March", "April", "May"])
    assert ("Double cream",) in seasons.rules.query("differs")["consequents"].tolist()
    as_a_column = read_baskets(
        lines.assign(Shift=lines["Date"].dt.hour.map(daypart)), segments="Shift"
    )
    by_calendar, by_column = (find_rules(as_a_column, within=name) for name in ("Daypart", "Shift"))
    assert sorted(by_calendar["p_value"]) == pytest.approx(sorted(by_column["p_value"]))


def test_within_month_still_keeps_the_years_apart(lines):
    dates = lines["Date"] + pd.to_timedelta(lines["Receipt"] % 2 * 365, "D")
    two_years = lines.assign(Date=dates, Period=dates.dt.strftime("p%Y%m"))
    baskets = read_baskets(two_years, segments="Period")
    expected = sorted(find_rules(baskets, within="Period")["expected_count"])
    for name in ("month", "Month"):
        assert sorted(find_rules(baskets, within=name)["expected_count"]) == pytest.approx(expected)
