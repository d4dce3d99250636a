"""Odd data gives every page something to say, and never an exception."""

from datetime import date

import pytest

from arm_dash.dashboard.app import pages
from arm_dash.export.settings_file import Pin
from arm_dash.settings import Rule

LONG = "very long name " * 19 + "ends"
ODD = {
    "one basket": [["tea", "jam", "bun"]],
    "one product": [["tea"]] * 4,
    "no pairs": [["tea"], ["jam"], ["bun"], ["tea"]],
    "a product in every basket": [["tea", "jam"], ["tea", "bun"], ["tea"], ["tea", "jam"]],
    "confidence 1": [["tea", "jam"]] * 60 + [["gin", "ice"]] * 60,
    "long names": [[f"{LONG} 1", f"{LONG} 2", "tea"], [f"{LONG} 1", "jam"]] * 5,
    "only charges": [["Postage"], ["Shipping"]],
}


def export_of(baskets):
    rows = (
        f"R{number},2026-01-{13 + number % 9},{'NS'[number % 2]} shop,{name},2.50\n"
        for number, basket in enumerate(baskets)
        for name in basket
    )
    return "sales.csv", "Order,Date,Store,Item,Price\n" + "".join(rows)


@pytest.mark.parametrize("case", ODD)
def test_every_page_and_tab_works(page, case):
    page.upload(export_of(ODD[case]))
    assert page.work.view.baskets.to_lists() == [sorted(basket) for basket in ODD[case]]
    rule = Pin(Rule(("tea",), ("jam",)))
    page.work.pin(rule)
    has_pairs = case not in ("one product", "no pairs", "only charges")
    for path, content in {
        "One product": "What goes with a product?",
        "Stores and periods": "Choose at least one value"
        if case == "one basket"
        else "between N shop and S",
        "Matrix": "Click a cell" if has_pairs or case == "no pairs" else "needs at least two",
        "Does it hold up?": "too few baskets" if case == "one basket" else "70% of baskets",
        "Shortlist": "tea → jam",
        "Data": "as a row per product sold",
    }.items():
        page.go_to(path)
        assert content in page.text and "sales.csv" in page.text
        assert not page.faults or (case == "one basket" and path in pages()["Compare"])
    # The rest may say what the data lacks, in a notice that is no error.
    page.work.choices |= {"trial cart": ["tea"], "change date": date(2026, 1, 15)}
    for tab in (
        "Products and baskets",
        "Frequent itemsets",
        *pages()["Ideas"],
        "Carts",
        "Scorecard",
        "When",
    ):
        page.go_to(tab)
        assert not page.faults
    for tab in ("Feed", "Did it work?"):
        page.go_to(tab)
        assert "notice problem" not in str(page.faults)

    parts = (
        "Stores and dates",
        "Products in a rule",
        "Evidence and repeats",
        "Rule length and engine",
    )
    page.go_to("Rules", **dict.fromkeys(parts, True))
    page.session.show_rule(rule)
    for tab in ("Evidence", "Counts", "Money", "Trend", "When", "Baskets"):
        page.go_to("Shortlist", detail=tab)
        assert page.text.count("tea → jam") == 2


def test_a_feature_whose_column_is_missing_says_what_it_needs(page):
    page.upload(("baskets.txt", "tea,jam\ntea,jam\ntea,bun\n"))
    page.go_to("Stores and periods")
    assert "needs a store, segment or date column" in page.text
    needs = {
        "When": "needs a date",
        "Did it work?": "needs a date",
        "Ideas": "no price or amount column",
        "Feed": "no product code column",
        "Scorecard": "no customer column",
        "One product": "need a customer column",
    }
    for tab, need in needs.items():
        page.go_to(tab)
        assert need in page.text
    page.session.show_rule(Pin(Rule(("tea",), ("jam",))))
    for tab, need in {"Money": "needs a price", "Trend": "needs a date"}.items():
        page.go_to("Compare", detail=tab)
        assert need in page.text


def test_a_category_rule_drills_to_its_product_pairs(page):
    page.change(level="Category")
    page.session.show_rule(Pin(Rule(("Alcohol",), ("Drinks",)), level="Category"))
    page.go_to("Shortlist", detail="Product pairs")
    assert page.app.dataframe[0].value.loc[0, ["antecedents", "consequents"]].tolist() == [
        "Gin",
        "Tonic water",
    ]


@pytest.mark.parametrize("level", ["Category", "Range"])
def test_every_tab_works_at_a_level_with_an_exclusion(page, level):
    page.change(level=level, exclude=["Fruit" if level == "Category" else "Bananas"])
    for tabs in pages().values():
        for tab in tabs:
            page.go_to(tab)
            assert not page.faults, tab


def test_a_rules_detail_shares_no_widget_with_any_page_that_it_may_open_over(page):
    def keys_on(tab, **choices):
        page.go_to(tab, **choices)
        return {element.key for element in page.app if getattr(element, "key", None)}

    on_pages = {tab: keys_on(tab) for tabs in pages().values() for tab in tabs}
    page.session.show_rule(Pin(Rule(("Gin",), ("Tonic water",))))
    for part in ("Evidence", "Counts", "Money", "Trend", "When", "Baskets"):
        own = keys_on("Carts", detail=part) - on_pages["Carts"]
        assert own and not own & set().union(*on_pages.values()), part
