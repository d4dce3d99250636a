import pandas as pd
import pytest

from arm_dash import InputError, synthetic
from arm_dash.synthetic import shop_lines, write_shop
from tests.sample_files import SHOP


def rate_with(lines, association):
    """Of the baskets with the first product, the share with the second."""
    bought = set(lines.Receipt[lines.Product == association.bought])
    return len(bought & set(lines.Receipt[lines.Product == association.also_bought])) / len(bought)


def test_the_example_file_is_what_the_generator_writes(tmp_path):
    write_shop(tmp_path / "shop.csv")
    assert (tmp_path / "shop.csv").read_bytes() == SHOP.read_bytes()


def test_the_seed_decides_the_lines():
    assert shop_lines(200, seed=3).equals(shop_lines(200, seed=3))
    assert not shop_lines(200, seed=3).equals(shop_lines(200, seed=4))


def test_a_receipt_is_one_sale_that_lists_each_product_once():
    lines = shop_lines(3000, bag_share=0.5)
    assert not lines.duplicated(["Receipt", "Product"]).any()
    assert len(lines.drop_duplicates(["Receipt", "Date", "Store", "Customer"])) == 3000
    assert lines.Date.is_monotonic_increasing
    assert lines.Date.dt.to_period("M").nunique() == 12
    assert (lines["Unit cost"] < lines["Unit price"]).all()


def test_baskets_can_all_be_of_one_size():
    assert set(shop_lines(500, basket_size=6).groupby("Receipt").size()) == {6}


def test_the_bag_is_in_the_share_of_baskets_asked_for():
    assert synthetic.BAG not in set(shop_lines(2000).Product)
    assert (shop_lines(2000, bag_share=0.9).Product == synthetic.BAG).sum() == pytest.approx(
        1800, 0.03
    )


def test_planted_partners_follow_at_least_as_often_as_stated():
    lines = shop_lines(20_000, basket_size=6)
    for association in synthetic.PLANTED:
        assert rate_with(lines, association) > 0.9 * association.chance


@pytest.mark.parametrize("on", [True, False])
def test_store_and_season_effects_can_be_switched_off(on):
    lines = shop_lines(20_000, store_effects=on, season_effects=on)
    month = lines.Date.dt.month
    for association, inside in [
        (synthetic.STORE_ONLY, lines.Store == synthetic.STORE_ONLY.store),
        (synthetic.SEASON_ONLY, month.isin(synthetic.SEASON_ONLY.months)),
    ]:
        assert (rate_with(lines[inside], association) > 0.4) == on
        assert rate_with(lines[~inside], association) < 0.1
    regional = lines.Store[lines.Product.isin(synthetic.REGIONAL_RANGE.products)]
    seasonal = month[lines.Product.isin(synthetic.SEASONAL_RANGE.products)]
    assert (regional.nunique(), seasonal.nunique()) == ((1, 2) if on else (4, 12))


def test_the_shop_has_walk_ins_a_standing_order_and_regulars_with_habits():
    lines = shop_lines()
    receipts = lines.groupby("Receipt").agg({"Customer": "first", "Product": frozenset})
    assert (receipts.Customer == synthetic.WALK_IN).mean() == pytest.approx(0.25, abs=0.02)
    orders = receipts.Product[receipts.Customer == synthetic.WHOLESALER]
    assert orders.tolist() == [set(synthetic.STANDING_ORDER)] * 51

    def favourite_share(lines):
        """Of a frequent customer's visits, the share with their commonest product."""
        visits = lines.groupby("Customer").Receipt.nunique()
        commonest = lines.groupby(["Customer", "Product"]).size().groupby("Customer").max()
        return (commonest / visits)[visits >= 10].median()

    assert favourite_share(lines) > 0.65 > 0.5 > favourite_share(shop_lines(customer_effects=False))


def test_a_promotion_adds_its_product_where_and_when_it_runs_and_nothing_else():
    promotion = synthetic.Promotion("Gin", "Lemons", 0.5, "2025-03-01", "2025-08-31", ("Harbour",))
    plain, promoted = (shop_lines(20_000, promotion=one) for one in (None, promotion))
    merged = promoted.merge(plain[["Receipt", "Product"]], how="outer", indicator=True)
    added = merged[merged["_merge"] != "both"]
    gin = plain[(plain.Product == "Gin") & (plain.Store == "Harbour")]
    reached = gin.Receipt[gin.Date.between("2025-03-01", "2025-09-01")]
    assert set(added.Product) == {"Lemons"} and set(added.Receipt) <= set(reached)
    assert len(added) / len(reached) == pytest.approx(0.5, abs=0.12)


def test_alternatives_share_buyers_and_leave_each_receipt_a_set():
    def shared_buyers(lines, pair):
        return len(set.intersection(*(set(lines.Customer[lines.Product == one]) for one in pair)))

    plain, planted = shop_lines(), shop_lines(alternatives=True)
    assert not planted.duplicated(["Receipt", "Product"]).any()
    for pair in synthetic.ALTERNATIVES:
        assert shared_buyers(planted, pair) > 2 * shared_buyers(plain, pair)


@pytest.mark.parametrize("products", [50, 400])
def test_the_range_can_be_smaller_or_larger(products):
    assert shop_lines(10_000, products=products, bag_share=0.1).Product.nunique() == products


@pytest.mark.parametrize("name", ["shop.csv", "shop.parquet"])
def test_chunked_files_hold_the_same_lines(name, tmp_path, monkeypatch):
    monkeypatch.setattr(synthetic.shop, "_BASKETS_PER_CHUNK", 300)
    line_total = write_shop(tmp_path / name, 1000, products=2000)
    written = (pd.read_csv if name.endswith("csv") else pd.read_parquet)(tmp_path / name)
    expected = shop_lines(1000, products=2000)
    assert line_total == len(expected)
    assert written.astype({"Date": "datetime64[s]"}).equals(expected)
    assert written.Receipt.nunique() == 1000


@pytest.mark.parametrize(
    "choices",
    [{"baskets": 0}, {"basket_size": 99}, {"products": 5}, {"products": 50, "alternatives": True}],
)
def test_an_impossible_shop_is_refused(choices):
    with pytest.raises(InputError):
        shop_lines(**choices)
