"""The feed, carts and the backtest, against plain Python on random baskets."""

import json
from collections import Counter
from statistics import mean

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from arm_dash import InputError, read_baskets, synthetic, to_csv, to_json
from arm_dash.analysis.holdout import backtest
from arm_dash.analysis.recommendations import recommend, suggest
from arm_dash.charts.bars import backtest_bars
from tests import oracle
from tests.analysis.gift_shop import MUGS, gift_lines
from tests.public_data import public_file


def random_lists(seed, total=300):
    random = np.random.default_rng(seed)
    held = random.random((total, 25)) < random.random((total, 1)) * np.geomspace(0.7, 0.02, 25)
    return [[f"p{item:02}" for item in np.flatnonzero(row)] for row in held if row.any()]


def weights_of(lists, product):
    """Each partner's baskets with the product, each worth 1/√size, where there are three."""
    shared = [names for names in lists if product in names]
    counts = Counter(name for names in shared for name in names if name != product)
    return {
        name: sum(len(names) ** -0.5 for names in shared if name in names)
        for name, count in counts.items()
        if count >= 3
    }


def extras_of(lists, product):
    """Each partner's baskets beyond those that like-sized baskets would give."""
    edges = oracle.band_edges([len(names) for names in lists])
    bands = [oracle.band_of(len(names) - (product in names), edges) for names in lists]
    frame = pd.DataFrame({"band": bands, "has": [product in names for names in lists]})
    beyond = frame["has"] - frame.groupby("band")["has"].transform("mean")
    extras = {
        name: beyond.to_numpy()[[name in names for names in lists]].sum()
        for name in weights_of(lists, product)
    }
    return {name: extra for name, extra in extras.items() if extra >= 1}


def listed(frame, key="product"):
    return frame.groupby(key)["recommended"].agg(list).to_dict()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("ranking", "score"), [("together", weights_of), ("distinctive", extras_of)]
)
def test_each_list_is_the_best_partners_and_then_best_sellers(seed, ranking, score):
    lists = random_lists(seed)
    sales = Counter(name for names in lists for name in names)
    feed = recommend(oracle.baskets_of(lists), 4, ranking=ranking)
    assert set(feed["product"]) == set(sales)
    for product, rows in feed.groupby("product"):
        scores = score(lists, product)
        best = sorted(scores.values(), reverse=True)[:4]
        paired, filled = rows["recommended"][: len(best)], rows["recommended"][len(best) :]
        assert [scores[name] for name in paired] == pytest.approx(best)
        rest = sorted(sales.keys() - {product, *paired}, key=lambda name: (-sales[name], name))
        assert list(filled) == rest[: 4 - len(best)]
        assert list(rows["rank"]) == [1, 2, 3, 4]
        assert list(rows["source"]) == ["bought together"] * len(best) + ["best seller"] * len(
            filled
        )
        for row in rows[: len(best)].to_dict("records"):
            count = sum({product, row["recommended"]} <= set(names) for names in lists)
            assert (row["count"], row["confidence"]) == (count, count / sales[product])
            assert row["lift"] == pytest.approx(
                row["confidence"] * len(lists) / sales[row["recommended"]]
            )


@pytest.fixture(scope="module")
def corner_shop():
    shelf = {"Tea": ("007", "Drinks"), "Jam": ("012", "Food"), "Cola": ("031", "Drinks")}
    shelf |= {"Bread": ("044", "Food"), "Postage": ("POST", "Other")}
    lists = [["Tea", "Jam", "Postage"]] * 3 + [["Bread"]] * 9 + [["Cola"]]
    rows = [(f"R{row}", name, *shelf[name]) for row, names in enumerate(lists) for name in names]
    return read_baskets(pd.DataFrame(rows, columns=["Receipt", "Product", "SKU", "Category"]))


def test_a_short_list_is_filled_from_the_category_first_and_carries_codes(corner_shop):
    feed = recommend(corner_shop)
    tea = [row for row in json.loads(to_json(feed)) if row["product_code"] == "007"]
    assert [(row["recommended_code"], row["source"], row["count"]) for row in tea] == [
        ("012", "bought together", 3),
        ("031", "category", None),
        ("044", "best seller", None),
    ]
    assert b"Postage" not in to_csv(feed)


def test_exclusions_and_charges_follow_the_settings(corner_shop):
    assert listed(recommend(corner_shop, 1, exclude=["Jam"])) == {
        "Bread": ["Tea"], "Cola": ["Tea"], "Tea": ["Cola"],
    }  # fmt: skip
    assert "Postage" in listed(recommend(corner_shop, 2, include_charges=True))["Tea"]
    feed = recommend(corner_shop, exclude_consequents=["Jam"], require_antecedents=["Jam", "Tea"])
    assert listed(feed) == {"Jam": ["Tea", "Bread", "Cola"], "Tea": ["Cola", "Bread"]}


def test_variants_stay_out_on_request_even_from_the_filling():
    baskets = read_baskets(gift_lines())
    assert set(listed(recommend(baskets, 4))[MUGS[0]]) == {*MUGS[1:], "Coaster"}
    without = listed(recommend(baskets, 99, variants=False))[MUGS[0]]
    assert without[0] == "Coaster"
    assert set(without) == set(baskets.items) - set(MUGS)


def test_the_most_distinctive_partner_is_the_planted_one(shop):
    firsts = listed(recommend(shop, 1, ranking="distinctive"))
    assert all(firsts[link.bought] == [link.also_bought] for link in synthetic.PLANTED[:7])


def test_a_carts_additions_add_up_what_its_products_point_to():
    lists, carts = random_lists(5), random_lists(6, 30)
    sales = Counter(name for names in lists for name in names)
    for cart, rows in suggest(oracle.baskets_of(lists), carts, 3).groupby("cart"):
        shares = pd.DataFrame(
            {name: pd.Series(weights_of(lists, name)) / sales[name] for name in carts[cart]}
        ).drop(index=carts[cart], errors="ignore")
        rows, totals = rows[rows["source"] == "bought together"], shares.sum(axis=1)
        assert totals[rows["recommended"]].tolist() == pytest.approx(totals.nlargest(3).tolist())
        assert list(rows["because_of"]) == [shares.loc[one].idxmax() for one in rows["recommended"]]


def test_carts_take_names_and_codes_and_say_what_was_unknown(corner_shop):
    carts = [[" tea", "Tea"], ["007", "Caviar"], ["Caviar"], [], list(corner_shop.items)]
    found = suggest(corner_shop, carts, 1)
    assert listed(found, "cart") == {0: ["Jam"], 1: ["Jam"], 2: ["Bread"], 3: ["Bread"]}
    assert found.attrs["unknown"] == ("Caviar",)
    assert '"Caviar"' in found.attrs["notes"][0]
    assert suggest(corner_shop, []).empty


def test_carts_can_be_read_from_a_file(corner_shop):
    carts = read_baskets(
        pd.DataFrame({"Order": ["A7", "A7", "B2"], "Product": ["Tea", "Cola", "Jam"]})
    )
    assert listed(suggest(corner_shop, carts, 1), "cart_id") == {"A7": ["Jam"], "B2": ["Tea"]}


@pytest.mark.parametrize("seed", range(2))
def test_the_backtest_scores_the_earlier_feed_on_later_baskets(seed):
    earlier, later = random_lists(seed), [*random_lists(seed + 9, 100), ["new", "p00"]]
    days = np.repeat(["2025-03-31T23:00", "2025-04-01"], [len(earlier), len(later)])
    baskets = oracle.baskets_of(earlier + later, dates=days.astype("datetime64[s]"))
    result = backtest(baskets, 3, split="2025-03-31")
    sales = Counter(name for names in earlier for name in names)
    sellers = sorted(sales, key=lambda name: (-sales[name], name))
    feeds = {
        ranking: listed(recommend(oracle.baskets_of(earlier), 3, ranking=ranking))
        for ranking in ("together", "distinctive")
    }
    feeds["best sellers"] = {name: [one for one in sellers if one != name][:3] for name in sales}
    tested = [set(names) for names in later if len(names) > 1]
    assert list(result.rankings["ranking"]) == list(feeds)
    for row, feed in zip(result.rankings.itertuples(), feeds.values(), strict=True):
        hits = [[bool(one & set(feed.get(name, sellers[:3]))) for name in one] for one in tested]
        assert row.hit_rate == pytest.approx(mean(map(mean, hits)))
        assert row.coverage == pytest.approx(len(set().union(*feed.values())) / len(sales))
    assert f"In {len(tested)} later baskets" in result.sentence
    assert "neither clearly beats best sellers" in result.sentence  # nothing was planted


def test_a_backtest_without_dates_says_so_and_draws_its_figures():
    result = backtest(read_baskets(gift_lines()))
    assert "no date column" in result.notes[0]
    assert "later" not in result.sentence
    figure = go.Figure(json.loads(backtest_bars(result.rankings).to_json()))  # this validates it
    assert [list(bars.x) for bars in figure.data] == [
        list(result.rankings[column]) for column in ("hit_rate", "coverage")
    ]


def test_the_hit_rate_on_a_real_shop():
    rankings = backtest(read_baskets(public_file("online_retail.csv")), split="2011-08-31").rankings
    assert rankings["hit_rate"][0] >= 0.53
    assert rankings["hit_rate"][2] == pytest.approx(0.281, abs=0.002)
    assert rankings["beats_best_sellers"].tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda baskets: recommend(baskets, 0), "top must be a whole number"),
        (lambda baskets: recommend(baskets, ranking="lift"), "ranking must be"),
        (lambda baskets: suggest(baskets, ["Tea", "Jam"]), "lists of product names"),
        (lambda baskets: backtest(baskets, split="soon"), "split must be a date"),
        (lambda baskets: backtest(baskets, split="2025-01-01"), "date column"),
        (lambda baskets: backtest(baskets, exclude=["Tea"]), "two products or more"),
    ],
)
def test_a_wrong_request_names_its_cause(corner_shop, ask, cause):
    with pytest.raises(InputError, match=cause):
        ask(corner_shop)


def test_one_product_has_nothing_to_recommend():
    assert recommend(read_baskets([["tea"], ["tea"]])).empty


def test_an_argument_of_none_takes_its_default(shop):
    assert recommend(shop, None, ranking=None, variants=None).equals(recommend(shop))
    assert suggest(shop, [["Gin"]], None, ranking=None).equals(suggest(shop, [["Gin"]]))
    with pytest.raises(InputError, match="variants must be true or false"):
        backtest(shop, variants="no")
