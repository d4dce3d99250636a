"""From the synthetic shop to a workbook, a report and a settings file, and back again."""

import io

import openpyxl
from playwright.sync_api import expect

from tests.browser.driver import SHOP

NOTE = "Shelve these side by side"


def test_compare_pin_hand_over_and_restore(visitor, visit, tmp_path):
    visitor.choose("Level", "Category")
    visitor.type("Exact lift", 1.1)
    visitor.go_to("Stores and periods")
    expect(visitor.main.locator(".notice").first).to_contain_text(" between ")
    for row in range(3):
        visitor.click_cell(x=20, row=row)

    visitor.go_to("Shortlist")
    expect(visitor.heading).to_have_text("Your shortlist: 3 pinned rules")
    visitor.type("Note", NOTE)
    pinned = visitor.main.locator(".strong").all_text_contents()
    shortlist = visitor.download("CSV file")

    book = openpyxl.load_workbook(io.BytesIO(visitor.download("Excel workbook")))
    rows = list(book.worksheets[0].values)[1:]
    assert [f"{row[0]} → {row[1]}" for row in rows] == pinned
    assert NOTE in rows[0]
    assert "Settings" in book.sheetnames

    report = visitor.read_report(tmp_path)
    expect(report.locator("body")).to_contain_text(NOTE)
    expect(report.locator(".js-plotly-plot .annotation").first).to_be_visible()

    settings = tmp_path / "settings.json"
    settings.write_bytes(visitor.download("Save settings"))
    later = visit()
    later.go_to("Shortlist")
    later.upload(settings, within=later.main)
    later.upload(SHOP)
    expect(later.main).not_to_contain_text("Synthetic example")
    expect(later.main.locator(".strong")).to_have_text(pinned)
    expect(later.main.get_by_label("Note").first).to_have_value(NOTE)
    assert later.download("CSV file") == shortlist
    later.go_to("Rules")
    expect(later.box("Exact lift")).to_have_value("1.1")
    expect(later.main).to_contain_text("Level: Category")
