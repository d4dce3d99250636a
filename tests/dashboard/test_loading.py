"""Uploads, pasted text, refusals, reading decisions and settings files."""

from pathlib import Path

import pytest

from arm_dash.export.settings_file import Pin, SavedWork, dump_work
from arm_dash.reading.options import OPTIONS, ReadOptions
from arm_dash.settings import Rule, Settings

DATA = Path(__file__).parents[2] / "data"
LINES = "Order,Item,Range\n1,tea,hot\n1,jam,sweet\n2,tea,hot\n2,bun,sweet\n2,Postage,fees\n"


def baskets_on(page):
    return page.work.view.baskets.to_lists()


def open_form(page):
    page.go_to("Data", **{"Change how it is read": True})


def test_files_dropped_together_are_one_data_set_and_a_later_drop_replaces_them(page):
    page.upload(
        ("may.csv", "Order,Item\n1,tea\n1,jam\n"), ("june.csv", "Order,Item\n2,tea\n2,bun\n")
    )
    assert sorted(baskets_on(page)) == [["bun", "tea"], ["jam", "tea"]]
    page.upload(("july.csv", "Order,Item\n3,gin\n3,ice\n"))
    assert baskets_on(page) == [["gin", "ice"]]


def test_pasted_text_is_read_as_baskets_even_if_it_names_a_file(page):
    page.widget("text_area", "Cells").set_value("milk, bread\nbread, butter\nmilk, jam")
    page.click("Read this text")
    assert baskets_on(page) == [["bread", "milk"], ["bread", "butter"], ["jam", "milk"]]

    page.widget("text_area", "Cells").set_value(str(DATA / "music.tsv"))
    page.click("Read this text")
    assert "Jazz" not in page.work.view.baskets.items


def test_a_refused_file_is_explained_and_the_loaded_data_stays(page):
    page.upload(("sales.csv", LINES))
    before = baskets_on(page)
    page.upload(("nothing.csv", ""))
    assert "nothing.csv" in page.text and page.session.notice
    assert baskets_on(page) == before


def test_a_question_about_a_file_is_answered_on_the_page(page):
    page.upload(
        ("may.csv", "Order,Item\n1,tea\n1,jam\n2,tea\n"),
        ("june.csv", "Order,Item\n1,gin\n1,ice\n2,gin\n"),
    )
    page.click("4 baskets")
    assert sorted(baskets_on(page)) == [["gin"], ["gin", "ice"], ["jam", "tea"], ["tea"]]


def test_a_list_files_product_columns_are_not_called_unused(page):
    page.upload(("lists.csv", "Item1,Item2,Item3\ntea,jam,bun\ntea,jam,\ngin,ice,\n"))
    page.go_to("Data")
    assert baskets_on(page)[0] == ["bun", "jam", "tea"]
    assert "not used" not in page.text and "dropped" not in page.text


def test_every_reading_decision_has_a_control(page):
    open_form(page)
    kinds = ("selectbox", "multiselect", "text_input", "number_input")
    labels = {widget.label for kind in kinds for widget in page.app.get(kind)}
    assert {option.label for name, option in OPTIONS.items() if name != "skip_cleaning"} <= labels
    assert {box.label for box in page.app.checkbox} >= set(
        OPTIONS["skip_cleaning"].choices.values()
    )


def test_only_a_changed_decision_becomes_an_option_and_it_can_be_undone(page):
    page.upload(("sales.csv", LINES))
    open_form(page)
    page.widget("selectbox", "Product").set_value("Range")
    page.click("Read again")
    assert baskets_on(page)[0] == ["hot", "sweet"]
    assert page.work.view.request.options == ReadOptions(item="Range")
    open_form(page)
    page.click("Undo my changes")
    assert baskets_on(page)[0] == ["jam", "tea"]


def test_one_click_restores_the_charges(page):
    page.upload(("sales.csv", LINES))
    assert ("Postage",) not in page.rules["consequents"].tolist()
    page.go_to("Data")
    page.click("Restore them")
    assert ("Postage",) in page.rules["consequents"].tolist()


def test_a_product_table_adds_categories_and_money(page):
    page.upload(DATA / "hot_dogs.tsv")
    page.go_to("Add files, categories or prices")
    table = "Product,Category,Price\nHot Dogs,Food,3\nBuns,Food,1\nChips,Food,2\n"
    table += "Coke,Drink,1.5\nKetchup,Food,1\n"
    page.upload(("products.csv", table), label="Product table")
    assert page.work.view.baskets.summary()["revenue"] == 4 * 3 + 2 * 1 + 4 * 2 + 3 * 1.5 + 2 * 1
    page.go_to("Rules")
    assert page.widget("selectbox", "Level").options == ["Single products", "Category"]


@pytest.mark.parametrize("order", ["settings first", "settings last", "together"])
def test_a_settings_file_and_an_export_may_come_in_any_order(page, order):
    pin = Pin(Rule(("hot",), ("sweet",)), "a note")
    work = SavedWork(ReadOptions(item="Range"), Settings(min_count=2), (pin,))
    settings, sales = ("saved.json", dump_work(work).decode()), ("sales.csv", LINES)
    drops = {"settings first": [[settings], [sales]], "settings last": [[sales], [settings]]}
    for files in drops.get(order, [[sales, settings]]):
        page.upload(*files)
    page.go_to("Shortlist")
    assert "Of 2 baskets with hot, 2 (100%) also hold sweet" in page.text
    assert page.work.settings.min_count == 2 and page.session.notice is None


def test_settings_that_do_not_suit_the_file_leave_it_open_and_wait_for_a_product_table(page):
    page.upload(DATA / "music.tsv")
    work = SavedWork(
        settings=Settings(level="Aisle"), pins=(Pin(Rule(("a",), ("b",)), level="Aisle"),)
    )
    page.upload(("saved.json", dump_work(work).decode()))
    page.go_to("Shortlist")
    assert 'Not counted at the level "Aisle"' in page.text
    page.go_to("Rules")
    assert "needs a category column" in page.text and len(page.rules) > 0

    page.go_to("Add files, categories or prices")
    table = "Product,Aisle\nRock,a\nPop,a\nJazz,b\nClassical,b\n"
    page.upload(("aisles.csv", table), label="Product table")
    assert page.work.view.settings.level == "Aisle"


def test_a_file_that_is_not_a_settings_file_changes_nothing(page):
    before = page.work.view
    page.go_to("Shortlist")
    page.upload(("other.json", '{"a": 1}'), label="Load settings")
    assert "not an arm-dash settings file" in page.text and page.work.view is before
