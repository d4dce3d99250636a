"""Nothing that was loaded, chosen or typed is lost or changed unasked."""

import json
import math
import re

from playwright.sync_api import expect

from arm_dash.export.settings_file import SavedWork, dump_work
from arm_dash.settings import Settings
from tests.browser.driver import ROOT, SHOP, Visitor, free_port, running
from tests.public_data import public_file
from tests.sample_files import VERSION_1_SETTINGS

SUPPORT = "Exact support in percent"


def keep_store(visitor, store):
    visitor.expand("Stores and dates")
    visitor.choose("Segment 1", store)
    expect(visitor.main).to_contain_text(f": {store}")


def test_a_reload_keeps_everything_for_that_browser_alone(visitor, visit, server):
    visitor.upload(SHOP)
    visitor.type("Exact lift", 2.2)
    keep_store(visitor, "Harbour")
    visitor.click(visitor.button("☆").first)
    visitor.go_to("Shortlist")
    visitor.type("Note", "Ask the buyer")
    before = visitor.download("CSV file")

    for _ in range(2):
        visitor.reload()
    assert visitor.page.url == f"{server.url}/shortlist"
    expect(visitor.box("Note")).to_have_value("Ask the buyer")
    expect(visitor.main).not_to_contain_text("Synthetic example")
    assert visitor.download("CSV file") == before
    visitor.go_to("Rules")
    expect(visitor.box("Exact lift")).to_have_value("2.2")

    stranger = visit()
    stranger.go_to("Shortlist")
    expect(stranger.heading).to_have_text("Your shortlist: 0 pinned rules")
    expect(stranger.main).to_contain_text("Synthetic example")


def test_a_second_tab_starts_as_the_first_and_then_each_keeps_its_own(visitor, visit):
    visitor.upload(ROOT / "data" / "hot_dogs.tsv")
    second = visit(tab_of=visitor)
    expect(second.main).to_contain_text("hot_dogs.tsv")
    second.upload(ROOT / "data" / "music.tsv")
    assert set(second.rules()["consequents"]) == {"Rock", "Jazz", "Pop", "Classical"}
    visitor.page.bring_to_front()
    visitor.reload()
    assert "Jazz" not in set(visitor.rules()["consequents"])


def test_a_lost_connection_loses_neither_the_file_nor_the_pins(browser, server):
    visitor = Visitor(browser)
    visitor.page.add_init_script(
        "WebSocket = class extends WebSocket {"
        "  constructor(...given) { super(...given); window.connection = this; } }"
    )
    visitor.open(server.url).upload(SHOP)
    visitor.click(visitor.button("☆").first)

    with visitor.page.expect_websocket():
        visitor.page.evaluate("window.connection.close()")
    expect(visitor.page.get_by_test_id("stApp")).to_have_attribute(
        "data-test-connection-state", "CONNECTED"
    )
    visitor.go_to("Shortlist")
    expect(visitor.heading).to_have_text("Your shortlist: 1 pinned rule")
    expect(visitor.main).not_to_contain_text("Synthetic example")
    visitor.leave()


def test_after_a_restart_the_tab_still_has_the_settings_and_notes(browser):
    port = free_port()
    command = ["-m", "arm_dash", "serve", "--no-browser", "--port", port]
    with running(command, port) as server:
        visitor = Visitor(browser).open(server.url)
        visitor.upload(ROOT / "data" / "music.tsv")
        visitor.type("Exact lift", 1.1)
        visitor.click(visitor.button("Details").first)
        visitor.type("Note", "For Monday")
        visitor.close_drawer()
    with running(command, port):
        visitor.reload()
        expect(visitor.main).to_contain_text("no longer has your data")
        visitor.upload(ROOT / "data" / "music.tsv")
        expect(visitor.box("Exact lift")).to_have_value("1.1")
        visitor.go_to("Shortlist")
        expect(visitor.box("Note")).to_have_value("For Monday")
    visitor.leave()


def test_a_note_outlasts_a_hasty_pin_the_escape_key_and_unpinning(visitor):
    visitor.click(visitor.button("Details").nth(0))
    visitor.button("Pin to the shortlist").hover()  # which waits for the drawer to stop sliding
    place = visitor.button("Pin to the shortlist").bounding_box()
    visitor.box("Note").fill("First")
    with visitor.rerun():
        visitor.page.mouse.dblclick(place["x"] + 50, place["y"] + 15, delay=60)
    expect(visitor.button("On the shortlist")).to_be_visible()
    visitor.close_drawer()

    visitor.click(visitor.button("Details").nth(1))
    visitor.box("Note").focus()
    with visitor.rerun():
        visitor.page.keyboard.type("Second")
        visitor.page.keyboard.press("Escape")
    expect(visitor.drawer).to_have_count(0)

    visitor.go_to("Shortlist")
    assert visitor.rules("CSV file")["note"].tolist() == ["First", "Second"]
    visitor.click(visitor.button("★").first)
    assert visitor.rules("CSV file")["note"].tolist() == ["Second"]
    visitor.click(visitor.button("☆").first)
    assert visitor.rules("CSV file")["note"].tolist() == ["Second", "First"]


def test_a_note_typed_slowly_or_just_before_a_reload_is_whole(visitor):
    visitor.click(visitor.button("☆").first)
    visitor.go_to("Shortlist")
    visitor.box("Note").press_sequentially("One by one", delay=280)
    expect(visitor.box("Note")).to_be_focused()
    visitor.page.keyboard.type(", then more")
    visitor.reload()
    expect(visitor.box("Note")).to_have_value("One by one, then more")


def test_a_widget_that_appears_late_shows_its_setting_and_leaves_it_alone(visitor, tmp_path):
    saved = {"measures": ["jaccard"], "min_lift": 1.25}
    (tmp_path / "saved.json").write_bytes(dump_work(SavedWork(settings=Settings(**saved))))
    visitor.upload(tmp_path / "saved.json")
    visitor.type("Exact confidence in percent", 5)
    visitor.main.get_by_test_id("stPopoverButton").filter(has_text="Columns").click()
    expect(visitor.page.get_by_test_id("stPopoverBody")).to_contain_text("Jaccard")
    visitor.page.keyboard.press("Escape")
    visitor.type("Exact confidence in percent", 6)
    expect(visitor.command).to_contain_text("--min-lift 1.25 --measures jaccard")


def test_loading_settings_keeps_a_newer_note(visitor, tmp_path):
    visitor.click(visitor.button("☆").first)
    visitor.go_to("Shortlist")
    visitor.type("Note", "Old")
    (tmp_path / "saved.json").write_bytes(visitor.download("Save settings"))
    visitor.type("Note", "New")
    visitor.upload(tmp_path / "saved.json", within=visitor.main)
    expect(visitor.main).to_contain_text("the note on this page was kept")
    expect(visitor.box("Note")).to_have_value("New")


def test_a_pin_that_cannot_be_counted_is_still_handed_over(visitor, tmp_path):
    visitor.upload(SHOP)
    visitor.choose("Level", "Category")
    visitor.click_cell(x=20, row=0)
    visitor.upload(ROOT / "data" / "music.tsv")
    visitor.go_to("Shortlist")
    visitor.type("Note", "Check next month")
    [row] = visitor.rules("CSV file").to_dict("records")
    assert row["note"] == "Check next month" and math.isnan(row["count"])
    assert "Not counted" in row["remark"]
    assert visitor.download("Excel workbook").startswith(b"PK")
    expect(visitor.read_report(tmp_path).locator(".pin")).to_contain_text("Check next month")


def test_thresholds_and_exclusions_outlast_another_level_and_another_product_column(visitor):
    visitor.upload(SHOP)
    visitor.type("Exact confidence in percent", 12)
    visitor.type(SUPPORT, 0.6)
    visitor.expand("Products in a rule")
    visitor.choose("Excluded", "Spaghetti")
    before = visitor.download("Download CSV")
    assert b"Spaghetti" not in before

    visitor.choose("Level", "Category")
    expect(visitor.main).to_contain_text("Not applied")
    visitor.choose("Level", "Single products")
    assert visitor.download("Download CSV") == before

    visitor.go_to("Data")
    visitor.expand("Change how it is read")
    visitor.choose("Product", "Category", reruns=False)
    visitor.click("Read again")
    visitor.go_to("Rules")
    expect(visitor.command).to_contain_text("--item Category --min-support 0.006")
    expect(visitor.box("Exact confidence in percent")).to_have_value("12")


def test_the_cart_outlasts_a_store_that_never_sells_it_and_a_visit_elsewhere(visitor, shop):
    stores = shop.groupby("Product")["Store"].agg(set)
    product = next(name for name, sold_in in stores.items() if sold_in == {"Harbour"})
    visitor.go_to("One product")
    cart = visitor.main.get_by_test_id("stMultiSelect")
    visitor.click(cart.get_by_role("button", name=re.compile("^Clear")))
    visitor.choose("A product, or a few as a cart", product)
    keep_store(visitor, "Station")
    expect(visitor.main).to_contain_text(f"No basket in view holds {product}")
    visitor.go_to("Matrix")
    visitor.click("Clear filters")
    visitor.go_to("One product")
    assert set(visitor.rules()["antecedents"]) == {product}


def test_the_support_stays_as_chosen_when_the_baskets_change(visitor, shop):
    visitor.press(visitor.slider("Minimum support"), "ArrowRight")
    expect(visitor.command).to_contain_text("--min-support")
    percent = visitor.box(SUPPORT).input_value()
    keep_store(visitor, "Harbour")
    expect(visitor.box(SUPPORT)).to_have_value(percent)
    baskets = shop.query("Store == 'Harbour'")["Receipt"].nunique()
    assert visitor.rules()["count"].min() == math.ceil(float(percent) / 100 * baskets)


def test_an_untouched_support_follows_the_data_in_either_order(visitor):
    visitor.upload(public_file("online_retail.csv"))
    visitor.type("Exact lift", 2)
    whole = visitor.heading.text_content()
    keep_store(visitor, "France")
    assert float(visitor.box(SUPPORT).input_value()) < 5
    assert len(visitor.rules()) >= 50
    visitor.type("Exact lift", 3)
    visitor.type("Exact lift", 2)
    visitor.click("Clear filters")
    expect(visitor.heading).to_have_text(whole)


def test_next_months_file_keeps_the_share_and_drops_only_the_filters_that_do_not_suit(
    visitor, visit, shop, tmp_path
):
    is_december = shop["Date"].str.startswith("2025-12")
    shop[~is_december].to_csv(tmp_path / "year.csv", index=False)
    shop[is_december & (shop["Product"] != "Gin")].to_csv(tmp_path / "month.csv", index=False)
    visitor.upload(tmp_path / "year.csv")
    visitor.type(SUPPORT, 0.7)
    visitor.type("Exact lift", 1.5)
    visitor.go_to("Shortlist")
    saved = json.loads(visitor.download("Save settings"))
    saved["settings"] |= {"date_to": "2025-06-30", "require": ["Gin"], "fold_mirrors": True}
    (tmp_path / "saved.json").write_text(json.dumps(saved))

    later = visit()
    later.upload(tmp_path / "saved.json", tmp_path / "month.csv")
    expect(later.command).to_have_text(
        re.compile(r"month.csv --min-support 0.007 (--min-confidence \S+ )?--min-lift 1.5 --fold-m")
    )
    expect(later.main).to_contain_text(re.compile("Not applied.*To: 2025-06-30.*one of: Gin", re.S))


def test_a_version_1_settings_file_opens_whole(visitor):
    saved = json.loads(VERSION_1_SETTINGS.read_text())
    visitor.upload(VERSION_1_SETTINGS, SHOP)
    visitor.go_to("Shortlist")
    again = json.loads(visitor.download("Save settings"))
    assert (again["reading"], again["pins"]) == (saved["reading"], saved["pins"])
    assert {name: again["settings"][name] for name in saved["settings"]} == saved["settings"]


def test_trying_an_example_leaves_ones_own_work_to_come_back_to(visitor):
    visitor.upload(ROOT / "data" / "music.tsv")
    visitor.type("Exact lift", 1.1)
    visitor.button("Try an example").click()
    visitor.click(visitor.page.get_by_role("menuitem", name="Hot dogs"))
    expect(visitor.main).to_contain_text("Textbook example")
    visitor.click("Back to your own data")
    expect(visitor.main).to_contain_text("music.tsv")
    expect(visitor.box("Exact lift")).to_have_value("1.1")
