"""Each subcommand's figures, against counts made here with pandas."""

import json

import pandas as pd
import pytest

from arm_dash import synthetic
from tests.sample_files import CASES, INVOICES, ROOT, SHOP, VERSION_1_SETTINGS

LINES = pd.read_csv(SHOP)
GIN_AND_TONIC = ("--bought", "Gin", "--also-bought", "Tonic water")


def holding(*names, lines=LINES, column="Product"):
    return set.intersection(*(set(lines.Receipt[lines[column] == name]) for name in names))


def rule_in(frame, bought, also_bought):
    [row] = frame[(frame.antecedents == bought) & (frame.consequents == also_bought)].index
    return frame.loc[row]


def test_rules_gives_the_textbook_rule_at_exactly_its_lift(arm_dash):
    run = arm_dash("rules", INVOICES, "--min-support", "40%", "--min-lift", 1.25)
    rule = rule_in(run.frame, "Eggs + Milk", "Bread")
    assert (rule.support, rule.confidence, rule.lift) == (0.4, 1, 1.25)
    assert "5 baskets" in run.messages
    assert "Minimum support: 40% (2 baskets)" in run.messages


def test_json_has_lists_and_null_for_infinity(arm_dash):
    records = json.loads(arm_dash("rules", INVOICES, "--format", "json").output)
    [rule] = [record for record in records if record["antecedents"] == ["Eggs", "Milk"]]
    assert (rule["consequents"], rule["conviction"], rule["count"]) == (["Bread"], None, 2)


def test_a_support_chosen_from_the_data_is_stated(arm_dash):
    run = arm_dash("rules", SHOP)
    assert f"({run.frame['count'].min()} baskets)" in run.messages


@pytest.mark.parametrize("engine", ["native", "mlxtend"])
def test_itemsets_gives_the_textbook_total(arm_dash, engine):
    run = arm_dash("itemsets", ROOT / "data/hot_dogs.tsv", "--min-support", 0.3, "--engine", engine)
    assert list(run.frame.columns) == ["items", "count", "support"]
    assert len(run.frame) == 10


@pytest.mark.parametrize(
    "flags",
    [
        ["--min-lift", 5000],
        ["--min-count", 5000],
        ["--min-confidence", 1, "--min-count", 200],
        ["--max-length", 1],
    ],
)
def test_no_rules_is_a_header_and_a_hint_that_works(arm_dash, flags):
    run = arm_dash("rules", SHOP, *flags)
    assert run.frame.empty
    assert list(run.frame.columns[:3]) == ["antecedents", "consequents", "count"]
    verb, *advice = run.messages.splitlines()[-1].split()
    assert len(arm_dash("rules", SHOP, *([*flags, *advice] if verb == "Try" else [])).frame)
    assert verb == "Try" or advice == ["out", flags[0]]


def test_a_slice_and_a_level_are_counted_from_their_own_baskets(arm_dash):
    slices = ["--where", "Store=Harbour", "--where", "Store=Station", "--date-from", "2025-07-01"]
    rules = arm_dash("rules", SHOP, "--level", "Category", *slices).frame
    lines = LINES[LINES.Store.isin(["Harbour", "Station"]) & (LINES.Date >= "2025-07-01")]
    expected = holding("Alcohol", "Drinks", lines=lines, column="Category")
    assert rule_in(rules, "Alcohol", "Drinks")["count"] == len(expected)


def test_a_regional_range_is_no_association(arm_dash):
    rule = rule_in(arm_dash("rules", SHOP).frame, "Kippers", "Mussels")
    assert (rule.evidence, rule.explained_by) == ("none", "store")


def test_a_minimum_of_customers_drops_a_standing_order(arm_dash):
    assert "Flour" in set(arm_dash("product", SHOP, "--product", "Sugar").frame.consequents)
    kept = arm_dash("product", SHOP, "--product", "Sugar", "--min-customers", 10).frame
    assert "Flour" not in set(kept.consequents)
    assert kept.customers.min() >= 10
    assert "Leave out --min-customers" in arm_dash("rules", SHOP, "--min-customers", 9999).messages


def test_compare_lists_apart_the_products_that_one_store_alone_sells(arm_dash):
    stores = ("--by", "Store", "--first", "Station", "--second", "Harbour")
    assert "--part products" in arm_dash("compare", SHOP, *stores).messages
    products = arm_dash("compare", SHOP, *stores, "--part", "products").frame
    expected = {name: len(holding(name)) for name in synthetic.REGIONAL_RANGE.products}
    assert dict(zip(products["item"], products.count_second, strict=True)) == expected


@pytest.mark.parametrize(("direction", "side"), [("with", 1), ("leads_to", 0)])
def test_product_finds_a_slow_sellers_partner(arm_dash, direction, side):
    run = arm_dash("product", SHOP, "--product", "birthday cake", "--direction", direction)
    assert run.frame.iloc[0, side] == "Cake candles"
    assert run.frame["count"][0] == len(holding("Birthday cake", "Cake candles"))


def test_explain_gives_the_counts_in_words_or_as_a_table(arm_dash):
    gin, both = len(holding("Gin")), len(holding("Gin", "Tonic water"))
    assert f"Of {gin} baskets with Gin, {both} " in arm_dash("explain", SHOP, *GIN_AND_TONIC).text
    counts = arm_dash("explain", SHOP, *GIN_AND_TONIC, "--part", "counts").frame
    assert counts.iloc[0].tolist() == ["With Bought", both, gin - both, gin]


def test_trend_counts_each_month(arm_dash):
    sales = LINES[LINES.Receipt.isin(holding("Gin", "Tonic water"))]
    expected = sales.groupby(sales.Date.str[:7] + "-01").Receipt.nunique().to_dict()
    trend = arm_dash("trend", SHOP, *GIN_AND_TONIC).frame
    assert dict(zip(trend.period, trend["count"], strict=True)) == expected


def test_what_if_prices_the_missed_baskets(arm_dash):
    missed = len(holding("Gin") - holding("Tonic water"))
    run = arm_dash("what-if", SHOP, *GIN_AND_TONIC, "--conversion", "10%")
    assert run.frame.revenue_gain[0] == pytest.approx(missed * 0.1 * 1.35)
    assert "assumption" in run.messages


def test_drill_lists_the_pairs_behind_a_category_rule(arm_dash):
    rule = ("--bought", "Alcohol", "--also-bought", "Drinks")
    best = arm_dash("drill", SHOP, "--level", "Category", *rule).frame.iloc[0]
    assert best.tolist()[:3] == ["Gin", "Tonic water", len(holding("Gin", "Tonic water"))]


@pytest.mark.parametrize(
    ("groups", "planted"),
    [
        (["Store", "Station", "High Street"], synthetic.STORE_ONLY),
        (["date", "2025-06-01..2025-08-31", "..2025-05-31"], synthetic.SEASON_ONLY),
    ],
)
def test_compare_finds_the_planted_difference(arm_dash, groups, planted):
    by, first, second = groups
    rules = arm_dash("compare", SHOP, "--by", by, "--first", first, "--second", second).frame
    rule = rule_in(rules, planted.bought, planted.also_bought)
    assert rule.differs
    assert rule.confidence_first > rule.confidence_second


def test_matrix_names_its_rows_and_columns(arm_dash):
    matrix = arm_dash("matrix", SHOP, "--size", 5).frame.set_index("item")
    assert set(matrix.index) == set(matrix.columns) == set(LINES.Product.value_counts().index[:5])
    one, other = matrix.index[:2]
    lift = len(holding(one, other)) * 7000 / (len(holding(one)) * len(holding(other)))
    assert matrix.loc[one, other] == pytest.approx(lift)


def test_holdout_confirms_a_planted_rule(arm_dash):
    assert rule_in(arm_dash("holdout", SHOP).frame, "Gin", "Tonic water").verdict == "held"


def test_pinned_counts_pins_of_each_level_afresh(arm_dash):
    pins = arm_dash("pinned", SHOP, "--settings", VERSION_1_SETTINGS).frame
    lines = LINES[LINES.Store.isin(["Harbour", "Station"]) & (LINES.Date >= "2025-02-01")]
    assert pins["count"].tolist() == [
        len(holding("Gin", "Tonic water", lines=lines)),
        len(holding("Alcohol", "Drinks", lines=lines, column="Category")),
    ]
    assert (pins.note[0], pins.level[1]) == ("Try an end display", "Category")


def test_inspect_accounts_for_every_row(arm_dash):
    file = CASES / "returns.csv"
    account = arm_dash("inspect", file, "--format", "csv").frame.set_index("Rows").Count
    assert account["Read"] == len(pd.read_csv(file)) == account.drop("Read").sum()
    assert "--skip-cleaning" in arm_dash("inspect", file).text


def test_a_product_table_adds_categories(arm_dash, tmp_path):
    (tmp_path / "kinds.csv").write_text(
        "Product,Category\nMilk,Dairy\nEggs,Dairy\nCheese,Dairy\nBread,Bakery\n"
    )
    run = arm_dash("rules", INVOICES, "--product-table", "kinds.csv", "--level", "Category")
    assert rule_in(run.frame, "Bakery", "Dairy")["count"] == 4


def test_baskets_lists_every_basket_behind_a_rule(arm_dash):
    listed = arm_dash("baskets", SHOP, *GIN_AND_TONIC, "--where", "Store=Harbour").frame
    harbour = LINES[LINES.Store == "Harbour"]
    contents = harbour.groupby("Receipt").Product.agg(lambda names: " + ".join(sorted({*names})))
    expected = contents[sorted(holding("Gin", "Tonic water", lines=harbour))]
    assert listed.set_index("basket")["items"].to_dict() == expected.to_dict()


def test_ideas_are_valued_at_the_given_conversion(arm_dash):
    idea = rule_in(arm_dash("ideas", SHOP, "--conversion", "25%").frame, "Gin", "Tonic water")
    missed = len(holding("Gin") - holding("Tonic water"))
    assert (idea.missed_baskets, idea.gain_baskets) == (missed, missed / 4)


def test_the_feed_has_a_list_of_the_given_length_for_every_product(arm_dash):
    feed = json.loads(arm_dash("recommend", SHOP, "--top", 3, "--format", "json").output)
    assert len(feed) == 3 * LINES.Product.nunique()
    assert feed[0]["product"] == LINES.groupby("Product").Receipt.nunique().idxmax()


def test_suggest_reads_carts_from_a_file_and_never_writes_over_it(arm_dash, tmp_path):
    (tmp_path / "carts.txt").write_text("gin,Caviar\nSpaghetti\n")
    run = arm_dash("suggest", SHOP, "--carts", "carts.txt", "--top", 1, "--ranking", "distinctive")
    assert run.frame.recommended.tolist() == ["Tonic water", "Pasta sauce"]
    assert '"Caviar"' in run.messages
    assert (
        "also reads" in arm_dash("suggest", SHOP, "--carts", "carts.txt", "-o", "carts.txt").refusal
    )


def test_before_after_counts_both_sides_of_the_date(arm_dash):
    run = arm_dash("before-after", SHOP, *GIN_AND_TONIC, "--start", "2025-07-01")
    later = LINES[LINES.Date >= "2025-07-01"]
    assert run.frame.count_after[0] == len(holding("Gin", "Tonic water", lines=later))
    assert "add --part weeks" in run.messages


def test_the_scorecard_sorts_by_any_column(arm_dash):
    card = arm_dash("scorecard", SHOP, "--order-by", "revenue").frame
    revenue = (LINES.Quantity * LINES["Unit price"]).groupby(LINES.Product).sum()
    assert card["product"].tolist()[:10] == revenue.nlargest(10).index.tolist()
