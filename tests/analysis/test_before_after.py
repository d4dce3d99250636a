"""Did it work? Planted changes are found, and nothing else is."""

import datetime
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from arm_dash import Baskets, InputError, Rule, read_baskets, to_csv, to_json
from arm_dash.analysis.before_after import before_after
from arm_dash.synthetic import Promotion, shop_lines
from tests.public_data import public_file

DATE, RULE = "2025-07-01", Rule("a", "b")
EGGS, CHANGED, CONTROL = Rule("Bacon", "Eggs"), ("Harbour", "Retail Park"), ["Station"]


def till(seed, rate, total=8000, **more):
    """Baskets of filler, a and b. `rate(day, has_a, store, random)` is the chance of b."""
    random = np.random.default_rng(seed)
    day, store = random.integers(-180, 180, total), random.integers(2, size=total)
    has_a = random.random(total) < 0.3
    has_b = random.random(total) < rate(day, has_a, store, random)
    held = np.column_stack([has_a, has_b, np.ones(total), random.random((total, 3)) < 0.4])
    return Baskets(
        np.append(0, held.sum(axis=1).cumsum()).astype(np.int64),
        np.nonzero(held)[1].astype(np.int32),
        tuple("abcdef"),
        dates=(np.datetime64(DATE) + day).astype("datetime64[s]"),
        segments={"Store": pd.Categorical.from_codes(store, ["North", "South"])},
        store_column="Store",
        **more,
    )


def verdicts(rate, runs=40, **choices):
    results = [before_after(till(seed, rate), RULE, DATE, **choices) for seed in range(runs)]
    return pd.Series([result.verdict for result in results])


def usual(has_a):
    return np.where(has_a, 0.25, 0.15)


def in_the_bakery(added_to, rule):
    lines = pd.read_csv(public_file("bakery.csv"))
    is_later = pd.to_datetime(lines["Date"], dayfirst=True) >= "2017-02-01"
    later = lines[is_later & lines["Item"].isin(added_to(lines["Item"]))]
    added = later.drop_duplicates("Transaction").sample(frac=0.15, random_state=0)
    return before_after(
        read_baskets(pd.concat([lines, added.assign(Item="Cookies")])), rule, "2017-02-01"
    )


def test_the_bakery_cases():
    tea = Rule("Tea", "Cookies")
    assert in_the_bakery(lambda items: ["Tea"], tea).verdict == "up"
    assert in_the_bakery(lambda items: [], tea).verdict == "unclear"
    assert in_the_bakery(lambda items: items, Rule("Coffee", "Cookies")).verdict == "unclear"


@pytest.mark.parametrize(
    "rate",
    [
        lambda day, a, *_: usual(a),
        lambda day, a, *_: usual(a) * np.where(day >= 0, 1.8, 1),
        lambda day, a, *_: usual(a) + (day >= 0) * 0.3 * (1 - usual(a)),
        lambda day, a, _, random: usual(a) + a * random.uniform(-0.2, 0.2, 52)[day // 7],
    ],
    ids=["no change", "sells more in proportion", "sells more at random", "weekly drift"],
)
def test_no_change_in_the_link_seldom_gets_a_verdict(rate):
    assert (verdicts(rate) != "unclear").sum() <= 4


@pytest.mark.parametrize(("effect", "verdict"), [(0.12, "up"), (-0.12, "down")])
@pytest.mark.parametrize("control", [(), "South"])
def test_the_interval_holds_a_planted_change(effect, verdict, control):
    def rate(day, a, store, _):
        return usual(a) + effect * (a & (day >= 0) & ((store == 0) | (not control)))

    results = [before_after(till(seed, rate), RULE, DATE, control=control) for seed in range(40)]
    assert sum(low <= effect <= high for low, high in (one.interval for one in results)) >= 36
    assert np.median([one.change for one in results]) == pytest.approx(effect, abs=0.025)
    assert {one.verdict for one in results} - {"unclear"} == {verdict}


def test_controls_take_out_a_change_that_every_store_had():
    def rate(day, a, *_):
        return usual(a) + 0.2 * (a & (day >= 0))

    assert set(verdicts(rate, 5)) == {"up"}
    assert set(verdicts(rate, 5, control="south")) == {"unclear"}


def test_a_rise_of_the_size_that_could_have_been_seen_is_usually_seen():
    quiet = before_after(till(0, lambda day, a, *_: usual(a)), RULE, DATE)
    assert f"about {100 * quiet.detectable:.1f} points could have been seen" in quiet.sentence

    def seen(rise):
        return (verdicts(lambda day, a, *_: usual(a) + rise * (a & (day >= 0)), 20) == "up").mean()

    assert seen(quiet.detectable) >= 0.8 > 0.5 > seen(quiet.detectable / 3)


def test_one_customer_is_not_a_change():
    def rate(day, a, store, _):
        return np.where(a & (day >= 0) & (store == 0), 0.9, usual(a))

    baskets = till(0, rate, 1500)
    is_his = baskets.holding([0]) & (baskets.segments["Store"] == "North")
    assert before_after(baskets, RULE, DATE).verdict == "up"
    one_buyer = replace(baskets, customers=np.where(is_his, 0, -1).astype(np.int32))
    assert before_after(one_buyer, RULE, DATE).verdict == "unclear"


def test_a_new_store_with_other_habits_is_not_a_change():
    baskets = till(0, lambda day, a, store, _: usual(a) + 0.5 * a * store)
    is_open = (baskets.segments["Store"] == "North") | (baskets.dates >= np.datetime64(DATE))
    result = before_after(baskets.select(is_open), RULE, DATE)
    assert result.verdict == "unclear"
    assert "only one side of the date" in result.notes[0]


@pytest.mark.parametrize(("effect", "verdict"), [(0, "unclear"), (0.2, "up")])
def test_trade_that_moves_between_stores_is_not_a_change(effect, verdict):
    def rate(day, a, store, _):
        return np.where(a, 0.6 - 0.45 * store + effect * (day >= 0), 0.05)

    baskets = till(0, rate, 30_000)
    is_busy = (baskets.segments["Store"] == "North") == (baskets.dates < np.datetime64(DATE))
    result = before_after(baskets.select(is_busy | (np.arange(30_000) % 8 == 0)), RULE, DATE)
    assert result.rate_after < result.rate_before
    assert result.verdict == verdict and result.interval[0] <= effect <= result.interval[1]


def test_a_control_that_closes_early_does_not_pass_a_season_off_as_a_change():
    baskets = till(0, lambda day, a, *_: usual(a) + 0.3 * (a & (day >= 35)), 30_000)
    is_open = (baskets.segments["Store"] == "North") | (baskets.dates < np.datetime64("2025-07-04"))
    result = before_after(baskets.select(is_open), RULE, DATE, control="South")
    assert result.verdict == "unclear" and "from then to 2025-07-03" in result.sentence
    assert "after the date span only 3 days" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("is_sold", "control", "reason"),
    [
        (lambda day, _: day >= 0, (), "No basket holds b before the date"),
        (lambda day, _: day < 0, (), "No basket holds b after the date"),
        (lambda _, store: store == 0, "South", "control stores holds b before or after the date"),
    ],
)
def test_a_product_that_was_not_on_sale_is_named_as_the_reason(is_sold, control, reason):
    baskets = till(0, lambda day, a, store, _: 0.2 * is_sold(day, store))
    assert reason in before_after(baskets, RULE, DATE, control=control).sentence


def in_stores(baskets, codes):
    stores = pd.Categorical(codes).rename_categories("S{}".format)
    return replace(baskets, segments={"Store": stores})


@pytest.mark.parametrize("closing", [0, 2], ids=["a control", "a changed store"])
def test_one_store_of_several_that_closes_is_left_out(closing):
    baskets = till(0, lambda day, a, *_: usual(a) + 0.5 * (a & (day >= 90)), 120_000)
    stores = np.arange(len(baskets)) % 4
    is_open = (stores != closing) | (baskets.dates < np.datetime64("2025-09-25"))
    result = before_after(
        in_stores(baskets, stores).select(is_open), RULE, DATE, control=["S0", "S1"]
    )
    assert result.verdict == "unclear" and abs(result.change) < 0.02


def test_many_small_stores_with_steady_trade_cost_no_certainty():
    baskets = till(0, lambda day, a, *_: usual(a) + 0.1 * (a & (day >= 0)))
    few, many = (
        np.ptp(before_after(in_stores(baskets, np.arange(8000) % total), RULE, DATE).interval)
        for total in (1, 1000)
    )
    assert many == pytest.approx(few, rel=0.15)


def test_a_fall_in_other_baskets_is_told():
    baskets = till(0, lambda day, a, *_: usual(a) - 0.1 * (~a & (day >= 0)))
    assert "In other baskets, b went from" in before_after(baskets, RULE, DATE).notes[0]


def test_one_huge_order_does_not_set_the_money_and_a_loss_is_called_one():
    baskets = till(0, lambda day, a, *_: usual(a) + 0.2 * (a & (day >= 0)))
    amounts = np.full(len(baskets.codes), 2.0)
    with_both = baskets.holding([0, 1]) & (baskets.dates >= np.datetime64(DATE))
    amounts[baskets.offsets[with_both.argmax()] + 1] = 40_000
    result = before_after(replace(baskets, amounts=amounts, profits=-amounts / 4), RULE, DATE)
    assert result.extra_revenue == pytest.approx(2 * result.extra_baskets)
    assert result.sentence.endswith(f"but a loss of {result.extra_baskets / 2:.2f} in profit.")


def test_a_product_that_sells_only_with_the_other_can_still_rise_from_nothing():
    assert set(verdicts(lambda day, a, *_: 0.3 * (a & (day >= 0)), 1)) == {"up"}
    assert set(verdicts(lambda day, a, *_: 1.0 * a, 1)) == {"unclear"}


def test_the_figures_agree_with_pandas():
    end = "2025-09-10"
    lines = shop_lines(promotion=Promotion("Bacon", "Eggs", 0.7, DATE, end, CHANGED))
    result = before_after(
        read_baskets(lines), EGGS, DATE, end=end, control=CONTROL, where={"store": CHANGED}
    )
    eggs = (lines["Quantity"] * lines["Unit price"]).where(lines["Product"] == "Eggs", 0)
    bacon = (
        lines.assign(Spend=eggs)
        .groupby("Receipt")
        .agg({"Date": "max", "Store": "max", "Spend": "sum"})
    )
    bacon = bacon.loc[lines["Receipt"][lines["Product"] == "Bacon"]]
    stage = np.select(
        [bacon["Date"] < DATE, bacon["Date"] < "2025-09-11"], ["before", "after"], "ended"
    )
    bacon = bacon.assign(stage=stage, held=bacon["Spend"] > 0)
    changed, control = (bacon[bacon["Store"].isin(stores)] for stores in (CHANGED, CONTROL))
    row = result.summary.iloc[0]
    for side in ("before", "after"):
        held = changed["held"][changed["stage"] == side]
        assert getattr(result, f"rate_{side}") == held.mean()
        assert (row[f"antecedent_count_{side}"], row[f"count_{side}"]) == (len(held), held.sum())
        assert row[f"control_rate_{side}"] == control["held"][control["stage"] == side].mean()
    after = changed.query("stage == 'after'")
    assert result.extra_baskets == pytest.approx(result.change * len(after))
    spend = after["Spend"][after["held"]]
    spend = spend.clip(spend.nsmallest(3).max(), spend.nlargest(3).min()).mean()
    assert result.extra_revenue == pytest.approx(result.extra_baskets * spend)
    weeks = result.weeks.set_index("week")
    week_of = weeks.index[weeks.index.searchsorted(changed["Date"], "right") - 1]
    assert (
        changed.groupby(week_of)["held"].mean().to_dict() == weeks["rate_with"].dropna().to_dict()
    )
    assert weeks.loc[week_of, "stage"].tolist() == changed["stage"].tolist()
    assert b'"Bacon","Eggs","2025-07-01","2025-09-10"' in to_csv(result.summary)
    assert b'{"week": "2025-09-11", "stage": "ended"' in to_json(result.weeks)


def test_any_kind_of_date_and_any_letter_case_will_do(shop):
    dates = (DATE, datetime.date(2025, 7, 1), pd.Timestamp(DATE), np.datetime64(f"{DATE}T09:30"))
    sentences = {before_after(shop, Rule("bacon", "EGGS"), date).sentence for date in dates}
    assert sentences == {before_after(shop, EGGS, DATE).sentence}


def test_a_date_that_is_still_to_come_can_be_told_from_a_mistake(shop):
    with pytest.raises(InputError, match="none from 2026-02-01 on yet"):
        before_after(shop, EGGS, "2026-02-01")


@pytest.mark.parametrize(
    ("without", "choices", "message"),
    [
        (None, {"date": "2025-01-01"}, "none before 2025-01-01"),
        (None, {"date": "1 July"}, "date must be a date"),
        (None, {"date": None}, "date must be a date"),
        (None, {"end": "2025-06-30"}, "before the date"),
        (None, {"control": "Leeds"}, 'no Store called "Leeds"'),
        (None, {"control": "Station", "where": {"Store": "Station"}}, "No store but the controls"),
        (None, {"rule": Rule("Bacon", "Egs")}, 'Did you mean "Eggs"'),
        (None, {"rule": Rule("Stollen", "Eggs")}, "No basket holds Stollen before"),
        ("dates", {}, "needs a date column"),
        ("store_column", {"control": "Station"}, "need a store column"),
    ],
)
def test_what_cannot_be_answered_says_why(shop, without, choices, message):
    baskets = replace(shop, **{without: None}) if without else shop
    with pytest.raises(InputError, match=message):
        before_after(baskets, **{"rule": EGGS, "date": DATE} | choices)


@pytest.mark.filterwarnings("error")
def test_tiny_files_give_a_sound_answer_or_a_reason():
    answered = 0
    for seed in range(150):
        baskets = till(seed, lambda *arguments: arguments[-1].choice([0, 0.5, 1]), 4 + seed % 25)
        try:
            result = before_after(baskets, RULE, DATE, control=["South"] * (seed % 2))
        except InputError:
            continue
        answered += 1
        assert -1 <= result.interval[0] <= result.change <= result.interval[1] <= 1
        assert "nan" not in result.sentence
    assert answered > 50
