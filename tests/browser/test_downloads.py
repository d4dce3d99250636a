"""A download holds what is on screen, however hastily it is asked for."""

import io
import json
import re
from collections import Counter
from itertools import permutations

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT, SHOP, rules_in
from tests.public_data import public_file


def test_upload_move_the_lift_slider_and_download(visitor):
    visitor.upload(ROOT / "data" / "five_invoices.csv")
    expect(visitor.main).not_to_contain_text("Synthetic example")
    everything = visitor.rules()
    assert everything["lift"].min() < 1

    with visitor.rerun():
        for _ in range(6):  # any, 0.5, 0.75, 1, 1.1, 1.2, 1.25, with no pause for the page
            visitor.slider("Minimum lift").press("ArrowRight")
    expect(visitor.box("Exact lift")).to_have_value("1.25")

    rules = visitor.rules().set_index(["antecedents", "consequents"])
    figures = rules.loc[("Eggs + Milk", "Bread"), ["support", "confidence", "lift"]]
    assert figures.tolist() == [0.4, 1, 1.25]
    assert len(rules) == (everything["lift"] >= 1.25).sum()
    expect(visitor.heading).to_contain_text(f"{len(rules)} rules")


def test_a_value_typed_just_before_the_click_is_in_the_file(visitor):
    everything = visitor.rules()
    for lift, held in ((3, 0), (2, 60), (4, 150), (1.5, 400)):  # the button is held for some ms
        visitor.box("Exact lift").fill(str(lift))
        with visitor.page.expect_download() as download:
            visitor.button("Download CSV").click(delay=held)
        rules = rules_in(download.value.path().read_bytes())
        assert len(rules) == (everything["lift"] >= lift).sum()
        expect(visitor.heading).to_contain_text(f"of {len(rules):,} rules")
        expect(visitor.box("Exact lift")).to_have_value(str(lift))


def test_a_click_during_mining_gives_every_new_rule_and_not_only_those_in_view(visitor, shop):
    visitor.box("Exact support in percent").fill("0.1")
    visitor.page.keyboard.press("Enter")
    rules = visitor.rules()

    baskets = shop.groupby("Receipt")["Product"].agg(set)
    pairs = Counter(pair for basket in baskets for pair in permutations(basket, 2))
    found = rules[~rules["antecedents"].str.contains(" + ", regex=False)]
    assert len(found) > 1000
    assert {(a, b): n for a, b, n in found[["antecedents", "consequents", "count"]].to_numpy()} == {
        pair: count for pair, count in pairs.items() if count >= len(baskets) / 1000
    }


def test_a_click_that_comes_with_a_refused_setting_downloads_nothing(visitor):
    downloads = []
    visitor.page.on("download", lambda download: downloads.append(download))
    visitor.expand("Rule length and engine")
    visitor.expects_refusal = True
    visitor.box("Minimum length").fill("9")
    visitor.click("Download CSV", force=True)
    expect(visitor.main.get_by_role("alert")).to_contain_text("above the maximum")
    expect(visitor.box("Minimum length")).to_have_value("1")
    expect(visitor.button("Download CSV")).to_be_disabled()
    visitor.click("Dismiss")
    assert len(visitor.rules()) > 100 and len(downloads) == 1


def test_a_note_typed_just_before_the_click_is_in_every_file(visitor):
    def in_workbook(content):
        return str(list(openpyxl.load_workbook(io.BytesIO(content)).worksheets[0].values))

    visitor.click(visitor.button("☆").first)
    visitor.go_to("Shortlist")
    # Notes of one length make reports of one length, which must still not be mixed up.
    for number, (label, text_of) in enumerate(
        [
            ("Report for a manager", bytes.decode),
            ("Report for a manager", bytes.decode),
            ("Excel workbook", in_workbook),
            ("CSV file", bytes.decode),
            ("Save settings", lambda content: json.loads(content)["pins"][0]["note"]),
        ]
    ):
        visitor.box("Note").fill(f"Thought number {number}")
        assert f"Thought number {number}" in text_of(visitor.download(label))


def test_three_downloads_clicked_in_a_row_all_arrive(visitor):
    names = set()
    visitor.page.on("download", lambda download: names.add(download.suggested_filename))
    visitor.go_to("Shortlist")
    for label in ("Excel workbook", "Report for a manager", "CSV file"):
        visitor.button(label).click()
    visitor.wait_until(lambda: names == {"rules.xlsx", "rules.html", "rules.csv"}, names)


def test_a_heading_and_sort_by_order_the_table_and_the_file_alike(visitor):
    visitor.type("Exact lift", 5)  # so few that a browser could sort them by itself
    visitor.click_cell(x=100, row=-1)
    rules = visitor.rules()
    assert len(rules) <= 1000
    assert (
        rules["antecedents"]
        .str.split(" + ", regex=False)
        .str[0]
        .str.lower()
        .is_monotonic_increasing
    )
    visitor.expect_table(rules)

    visitor.choose("Sort all rules by", "Sort by: Confidence")
    rules = visitor.rules()
    assert rules["confidence"].is_monotonic_decreasing
    visitor.expect_table(rules)


@pytest.fixture
def folder(visitor, tmp_path):
    """The visitor has uploaded a file from here, and changed some settings."""
    (tmp_path / "May's sales.csv").write_bytes(SHOP.read_bytes())
    visitor.upload(tmp_path / "May's sales.csv")
    visitor.type("Exact confidence in percent", 7)
    visitor.choose("Sort all rules by", "Sort by: Lift")
    return tmp_path


def test_rules_partners_and_matrix_match_their_commands(visitor, folder):
    def same_both_ways():
        content = visitor.download("Download CSV")
        assert visitor.run_command(folder) == content
        return rules_in(content)

    rules = same_both_ways()
    assert rules["lift"].is_monotonic_decreasing and rules["confidence"].min() >= 0.07
    visitor.expect_table(rules)

    visitor.go_to("One product")
    visitor.click(visitor.page.get_by_role("radio", name="What leads to it"))
    partners = same_both_ways()
    assert partners["consequents"].nunique() == 1 < len(partners)
    visitor.expect_table(partners)

    visitor.go_to("Matrix")
    expect(visitor.command).to_contain_text("--measure adjusted_lift")
    matrix = same_both_ways()
    assert matrix.shape == (20, 21)
    expect(visitor.chart("matrix")).to_contain_text(matrix["item"][0])


def test_a_sorted_comparison_and_a_chosen_verdict_reach_the_file_and_the_command(visitor, folder):
    visitor.go_to("Stores and periods")
    visitor.click_cell(x=100, row=-1)
    content = visitor.download("Download CSV")
    assert rules_in(content)["antecedents"].str.lower().is_monotonic_increasing
    visitor.expect_table(rules_in(content))
    assert visitor.run_command(folder) == content

    visitor.go_to("Does it hold up?")
    everything = visitor.rules()
    held = everything[everything["verdict"] == "held"]
    assert 0 < len(held) < len(everything)
    visitor.page.get_by_role("radio", name="Held").click()
    content = visitor.download("Download CSV")
    assert rules_in(content).equals(held.reset_index(drop=True))
    visitor.expect_table(held)
    assert visitor.run_command(folder) == content


def test_the_shortlists_command_writes_the_pinned_rules(visitor, folder):
    visitor.click_cell(x=20, row=1)
    visitor.go_to("Shortlist")
    visitor.type("Note", "By the till")
    (folder / "arm-dash-settings.json").write_bytes(visitor.download("Save settings"))
    content = visitor.download("CSV file")
    assert rules_in(content)["note"].tolist() == ["By the till"]
    assert visitor.run_command(folder) == content


def test_the_retail_file_from_upload_through_a_typed_lift_and_a_reload_to_its_csv(visitor):
    visitor.upload(public_file("online_retail.csv"))
    everything = visitor.rules()
    assert 50 <= len(everything) <= 5000
    labels = visitor.chart("graph").locator(".annotation .bg")
    expect(labels.nth(15)).to_be_visible()
    boxes = [label.bounding_box() for label in labels.all()]
    assert not any(
        a["x"] < b["x"] + b["width"] and b["x"] < a["x"] + a["width"]
        and a["y"] < b["y"] + b["height"] and b["y"] < a["y"] + a["height"]
        for a, b in permutations(boxes, 2)
    )  # fmt: skip

    visitor.box("Exact lift").fill("20")
    visitor.reload()
    expect(visitor.box("Exact lift")).to_have_value("20")
    expect(visitor.main).to_contain_text("online_retail.csv")
    rules = visitor.rules()
    assert len(rules) == (everything["lift"] >= 20).sum() > 0
    strong = (rules["evidence"] == "strong").sum()
    expect(visitor.heading).to_have_text(re.compile(f"^{strong:,} of {len(rules):,} rules beat"))
    visitor.expect_table(rules)
