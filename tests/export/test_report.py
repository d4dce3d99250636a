"""The HTML report, as a browser shows it."""

import pandas as pd
import pytest

from arm_dash import Rule, Settings, find_rules, read_export
from arm_dash.export.html_report import to_report
from arm_dash.export.pins import pinned_rules
from arm_dash.export.settings_file import Change, Pin
from arm_dash.synthetic import Promotion, shop_lines
from tests.sample_files import CASES, SHOP

MARKUP = "</script><img src=x onerror=\"document.title='run'\"> {{ 7 * 7 }} &amp;"


@pytest.fixture
def show(browser, tmp_path):
    """Open a report offline. It must request nothing, and log no error."""
    page, faults = browser.new_page(offline=True), []
    file = tmp_path / "report.html"
    page.on("request", lambda request: request.url == file.as_uri() or faults.append(request.url))
    page.on("console", lambda line: line.type != "error" or faults.append(line.text))
    page.on("pageerror", lambda error: faults.append(error))

    def show(content):
        file.write_bytes(content)
        page.goto(file.as_uri())
        page.wait_for_selector("#scatter .point")
        assert page.evaluate("document.body.scrollWidth") <= 680  # the printable width
        return page

    yield show
    page.close()
    assert faults == []


def test_it_gives_findings_pins_charts_the_reading_and_the_settings(show):
    reading, settings = read_export(SHOP), Settings(min_lift=2, min_count=30)
    rules = find_rules(reading.baskets, settings)
    pins = [Pin(Rule(("Bacon",), ("Eggs",)), "Breakfast offer"), Pin(Rule(("Gone",), ("Eggs",)))]
    page = show(to_report(rules, reading, settings, pins))
    lines = pd.read_csv(SHOP)
    bacon = lines.Receipt[lines.Product == "Bacon"].nunique()
    strong = (rules.evidence == "strong").sum()
    assert f"{strong} of {len(rules):,} rules beat chance" in page.inner_text(".headline")
    ideas, findings = page.locator("ol").all_inner_texts()
    assert page.locator("h2").first.inner_text() == "Ideas"
    assert ideas.startswith("Offer Spaghetti with Pasta sauce") and "Spaghetti" in findings
    assert "Saturday" in page.text_content("#when") and page.locator("#products .point").count()
    first, second = page.locator(".pin").all_inner_texts()
    assert f"Of {bacon} baskets with Bacon" in first
    assert "Breakfast offer" in first
    assert "No basket holds Gone" in second
    assert "Spaghetti" in page.text_content("#graph")
    for fact in (reading.sentence, "35,110", "(30 baskets)", f"first 30 of {len(rules):,}"):
        assert fact in page.inner_text("body")


def test_a_report_on_the_pins_holds_them_alone(show):
    reading = read_export(SHOP)
    pins = [
        Pin(Rule(("Gin",), ("Tonic water",))),
        Pin(Rule(("Fruit",), ("Bakery",)), "", "Category"),
    ]
    page = show(to_report(pinned_rules(reading.baskets, pins), reading, Settings()))
    assert (page.locator(".pin").count(), page.locator("tbody tr").count()) == (2, 2)


def test_markup_and_long_text_stay_literal(show):
    names = [MARKUP, "W" * 300]
    lines = pd.DataFrame(
        [(order, name, MARKUP if order else "North") for order in range(9) for name in names],
        columns=["Order", MARKUP, "Store"],
    )
    reading = read_export(lines, basket="Order", item=MARKUP, store="Store")
    settings = Settings(where={"Store": (MARKUP,)})
    pins = [Pin(Rule(names[:1], names[1:]), MARKUP)]
    page = show(to_report(find_rules(reading.baskets, settings), reading, settings, pins))
    assert page.locator("img").count() == 0
    assert page.inner_text(".pin .note") == MARKUP
    assert set(page.locator("td.antecedents").all_inner_texts()) == set(names)
    assert "</script>" in page.text_content("#graph")


def test_columns_with_no_role_are_nowhere_in_it():
    reading = read_export(CASES / "shopify.csv")
    emails = set(pd.read_csv(CASES / "shopify.csv")["Email"].dropna())
    text = to_report(find_rules(reading.baskets), reading, Settings()).decode()
    assert emails
    assert not any(email in text for email in emails)


def test_a_graph_of_long_names_fits_one_printed_page(show):
    pairs = [[f"{side} {pair} {'LONG NAME ' * 5}" for side in "AB"] for pair in range(40)]
    reading = read_export(pairs * 6)
    page = show(to_report(find_rules(reading.baskets), reading, Settings()))
    assert page.locator(".whole:has(#graph)").bounding_box()["height"] < 935  # US Letter


def test_a_pinned_change_gets_its_verdict_and_its_chart(show, tmp_path):
    offer = Promotion("Bananas", "Crisps", chance=0.3, start="2025-07-01")
    shop_lines(promotion=offer).to_csv(tmp_path / "promoted.csv", index=False)
    reading = read_export(tmp_path / "promoted.csv")
    pins = [
        Pin(Rule("Bananas", "Crisps"), change=Change(day)) for day in (offer.start, "2026-03-01")
    ]
    page = show(to_report(pinned_rules(reading.baskets, pins), reading, Settings(), pins))
    answered, waiting = page.locator(".pin").all_inner_texts()
    assert "Did it work? Up." in answered and "none from 2026-03-01 on yet" in waiting
    assert page.locator("#change-0 .point").count() and not page.locator("#change-1").count()
    assert "Ideas" not in page.locator("h2").all_inner_texts()
