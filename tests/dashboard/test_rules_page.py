"""Thresholds, filters and the ways out of a dead end."""

from pathlib import Path

import pytest

from arm_dash.dashboard.uploads import EXAMPLES, SHOP, example
from arm_dash.export.settings_file import Pin
from arm_dash.settings import Rule
from tests.public_data import public_file

DATA = Path(__file__).parents[2] / "data"


def test_it_opens_with_the_example_analysed_and_marked(page):
    assert "beat chance" in page.text and "Pasta sauce" in page.text
    assert any("Synthetic example" in badge.value for badge in page.app.markdown)


@pytest.mark.parametrize("title", sorted(EXAMPLES.keys() - {SHOP}))
def test_the_packaged_examples_are_the_files_in_data(title):
    [file] = example(title).files
    assert file.content == (DATA / file.name).read_bytes()


def test_five_invoices_shows_the_textbook_rule(page):
    page.session.open(example("Five invoices"))
    page.run()
    table = page.app.dataframe[0].value.set_index(["antecedents", "consequents"])
    assert table.loc[("Eggs + Milk", "Bread"), ["support", "confidence", "lift"]].tolist() == [
        40,
        100,
        1.25,
    ]
    assert "too few baskets" in page.text


def test_sliders_filter_without_mining_again(page, monkeypatch):
    monkeypatch.setattr("arm_dash.analysis.exploring.mine_table", None)
    before = page.rules
    page.set("select_slider", "Minimum lift", 3.0)
    page.set("select_slider", "Minimum confidence", 40.0)
    page.set("select_slider", "Minimum support", 100)
    assert (
        len(page.rules) == len(before.query("lift >= 3 and confidence >= 0.4 and count >= 100")) > 0
    )


def test_a_typed_percentage_is_the_decimal_that_was_typed(page):
    page.upload(("baskets.txt", "tea,jam\n" * 7 + "milk,bread,bun\n" * 93))
    page.set("number_input", "Exact support", 7.0)
    assert ("tea",) in page.rules["antecedents"].tolist()
    page.set("number_input", "Exact support", 7.01)
    assert ("tea",) not in page.rules["antecedents"].tolist()


def test_when_nothing_passes_one_click_brings_rules_back(page):
    page.set("number_input", "Exact lift", 5000.0)
    assert "because of the minimum lift" in page.text
    page.click("Set the minimum lift")
    assert len(page.rules) > 0


def test_too_many_rules_keeps_the_view_and_offers_settings_that_work(page):
    page.upload(("twins.txt", (",".join(f"item {number}" for number in range(24)) + "\n") * 2))
    page.change(max_length=2)
    page.change(max_length=None, min_count=1)
    assert page.session.notice and len(page.rules) == 24 * 23
    assert any(button.label.startswith("Maximum length: ") for button in page.app.button)
    page.click("Dismiss")
    assert page.session.notice is None


def test_settings_that_contradict_each_other_are_refused_in_words(page):
    page.go_to("Rules", **{"Rule length and engine": True})
    page.set("number_input", "Minimum length", 9)
    assert "above the maximum" in page.text
    assert page.work.settings.min_length == 1


def test_hidden_filters_are_named_and_can_be_cleared(page):
    everything = len(page.rules)
    page.change(where={"Store": ["Harbour"]}, require=["Gin"])
    assert "Store: Harbour · Must hold one of: Gin" in page.text
    page.click("Clear filters")
    assert len(page.rules) == everything


def test_sorting_reaches_rules_beyond_the_table(page):
    highest = page.rules["leverage"].max(), page.rules["conviction"].max()
    for measure, value in zip(("leverage", "conviction"), highest, strict=True):
        page.set("selectbox", "Sort all rules", measure)
        assert page.app.dataframe[0].value[measure].iloc[0] == value


def test_a_long_comparison_is_sorted_before_it_is_cut(page):
    page.go_to("Compare", **{"compared rules order": "count_second"})
    counts = page.app.dataframe[0].value["count_second"]
    assert len(counts) == 1000 and counts.is_monotonic_decreasing and counts.min() > 0


def test_pins_outlast_thresholds_levels_and_pages(page):
    page.click("☆")
    page.change(level="Category", min_lift=900)
    page.go_to("Shortlist")
    assert "Pasta sauce → Spaghetti" in page.text and "564 (72%)" in page.text


def test_pins_on_an_example_do_not_follow_into_real_data_but_real_ones_stay(page):
    page.click("☆")
    page.upload(DATA / "music.tsv")
    page.work.pin(Pin(Rule(("Rock",), ("Jazz",))))
    page.upload(DATA / "hot_dogs.tsv")
    assert [str(pin.rule) for pin in page.work.pins] == ["Rock → Jazz"]


def test_sparse_products_get_the_offer_of_a_category(page):
    page.upload(public_file("superstore.xls"))
    page.click("Use that category")
    assert page.work.settings.level == "Sub-Category"


def test_choosing_a_store_keeps_the_filters_that_were_set(page):
    page.change(exclude=["Gin"], fold_mirrors=True)
    page.change(where={"Store": ["Station"]})
    settings = page.work.view.settings
    assert (settings.exclude, settings.fold_mirrors) == (("Gin",), True)


def test_a_minimum_of_customers_drops_a_standing_order(page):
    page.go_to("Rules", **{"Evidence and repeats": True})
    standing_order = "antecedents == @flour and consequents == @sugar"
    names = {"flour": [("Flour",)], "sugar": [("Sugar",)]}
    assert len(page.rules.query(standing_order, local_dict=names)) == 1
    page.set("number_input", "Minimum customers", 20)
    assert page.rules.query(standing_order, local_dict=names).empty
    assert page.app.dataframe[0].value["customers"].min() >= 20
