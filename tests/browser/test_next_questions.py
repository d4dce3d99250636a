"""Ideas, the feed, the scorecard and "Did it work?", each from a click to its file."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from arm_dash.synthetic import Promotion, shop_lines
from tests.browser.driver import SHOP, rules_in


@pytest.fixture
def folder(tmp_path):
    shutil.copy(SHOP, tmp_path)
    return tmp_path


def test_the_findings_lead_to_ideas_whose_file_has_the_conversion_just_typed(visitor, folder):
    visitor.click("Ideas beyond the obvious")
    expect(visitor.main.locator(".st-key-offers")).to_contain_text("Offer Spaghetti with Pasta")
    visitor.box("Assumed conversion, in percent").fill("25")
    content = visitor.download("Download CSV")
    assert set(rules_in(content)["conversion"]) == {0.25}
    visitor.expect_table(rules_in(content))
    assert visitor.run_command(folder) == content


def test_the_feed_and_a_file_of_carts_reach_their_files(visitor, folder, shop):
    visitor.go_to("Feed")
    visitor.box("Products in each list").fill("2")
    assert len(json.loads(visitor.download("Download JSON"))) == 2 * shop["Product"].nunique()
    visitor.go_to("Carts")
    (folder / "carts.txt").write_text("Gin,Bread\nSpaghetti\n")
    visitor.main.locator("input[type=file]").set_input_files(folder / "carts.txt")
    expect(visitor.main).to_contain_text("Additions to 2 carts")
    content = visitor.download("Download CSV")
    assert rules_in(content)["recommended"][2] == "Pasta sauce"
    assert visitor.run_command(folder) == content


def test_a_scorecards_point_and_its_sorted_row_open_the_product(visitor, shop):
    visitor.go_to("Scorecard")
    visitor.click_mark("scorecard", "Spaghetti")
    expect(visitor.main).to_contain_text("baskets with Spaghetti")
    expect(visitor.main).to_contain_text("Its alternatives")
    visitor.go_to("Scorecard")
    visitor.click_cell(x=60, row=-1)
    visitor.click_cell(x=60, row=0)
    expect(visitor.main).to_contain_text(f"baskets with {min(shop['Product'], key=str.lower)}")


def test_a_cell_of_the_week_opens_its_rule_and_all_of_its_baskets(visitor, shop):
    visitor.go_to("When")
    visitor.click_mark("when", "Pasta sauce → Spaghetti")
    visitor.tab("Baskets")
    receipts = [set(shop.Receipt[shop.Product == name]) for name in ("Pasta sauce", "Spaghetti")]
    assert set(visitor.rules("Download all")["basket"]) == receipts[0] & receipts[1]


def test_a_pinned_date_is_answered_by_the_next_file(visitor, tmp_path):
    lines = shop_lines(promotion=Promotion("Pasta sauce", "Spaghetti", 0.95, "2025-07-01"))
    lines[lines["Date"] < "2025-07-01"].to_csv(tmp_path / "spring.csv", index=False)
    lines.to_csv(tmp_path / "year.csv", index=False)
    visitor.upload(tmp_path / "spring.csv")
    visitor.click_mark("scatter", "Pasta sauce → Spaghetti")
    visitor.click("Did a promotion or a shelf move work?")
    visitor.expects_refusal = True
    visitor.main.get_by_test_id("stDateInput").first.get_by_role("spinbutton").first.click()
    visitor.page.keyboard.type("20250701")
    visitor.click(visitor.heading)
    expect(visitor.drawer).to_have_count(0)  # the click on the chart is not taken for a new one
    visitor.click("Pin to the shortlist")
    expect(visitor.main).to_contain_text("none from 2025-07-01 on yet")
    visitor.go_to("Shortlist")
    visitor.expects_refusal = False
    visitor.upload(tmp_path / "year.csv")
    expect(visitor.main).to_contain_text("Did it work? Up.")
    assert visitor.rules("CSV file")["verdict"].tolist() == ["up"]
    visitor.click("Details")
    visitor.click("Did a promotion or a shelf move work?")
    content = visitor.download("Download CSV")
    assert visitor.run_command(tmp_path) == content
