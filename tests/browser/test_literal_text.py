"""Text that looks like markup stays text. The fixture checks that it fetches nothing elsewhere."""

import pandas as pd
import pytest
from playwright.sync_api import expect

# Each address is the test's own server, so that a failure shows as a request and harms nothing.
IMAGE, BOLD, MATHS, COLOUR = (
    "![x](/fetched)",
    "<b>Bold</b> <img src=/fetched>",
    "$5 off $20 #000012",
    "`jam` :red[x] %{y}",
)
STORES = ["**North** ![n](/fetched)", "<i>South</i>"]
STORE_COLUMN, CATEGORY_COLUMN = "Store ![s](/fetched)", "Category <u>:smile:</u>"
FILE_NAME = "![f](fetched) $a$ _b_.csv"
NOTE = "</textarea><script>alert(1)</script> ![n](/fetched) **now**"


@pytest.fixture
def marked_up(tmp_path):
    """Two pairs that always sell together, in two stores."""
    lines = [
        (
            f"R{receipt}",
            f"2026-{1 + receipt // 4 % 12:02}-15",
            STORES[receipt // 2 % 2],
            name,
            f"*{receipt % 2}*",
            2.5,
        )
        for receipt in range(400)
        for name in [(IMAGE, BOLD), (MATHS, COLOUR)][receipt % 2]
    ]
    columns = ["Order", "Date", STORE_COLUMN, "Item", CATEGORY_COLUMN, "Price"]
    pd.DataFrame(lines, columns=columns).to_csv(tmp_path / FILE_NAME, index=False)
    return tmp_path / FILE_NAME


def test_names_stay_literal_on_every_page_and_in_the_report(visitor, marked_up, tmp_path):
    requests = []
    visitor.page.context.on("request", lambda request: requests.append(request.url))
    visitor.page.context.on("dialog", lambda dialog: requests.append("fetched: a script ran"))

    def shows(place, *texts):
        for text in texts:
            expect(place).to_contain_text(text)
        assert place.locator(".katex, img, u, i").count() == 0

    visitor.upload(marked_up)
    shows(visitor.main, FILE_NAME, IMAGE, BOLD, MATHS, COLOUR)
    shows(visitor.chart("graph"), IMAGE, MATHS, "<b>Bold</b>")
    visitor.expand("Stores and dates")
    expect(visitor.sidebar).to_contain_text(STORE_COLUMN)

    visitor.click_mark("graph")
    visitor.type("Note", NOTE)
    names = visitor.drawer.locator(".heading").text_content().split(" → ")
    assert set(names) in ({IMAGE, BOLD}, {MATHS, COLOUR})
    for tab in ("Counts", "Money", "Trend", "When", "Baskets"):
        visitor.tab(tab)
        shows(visitor.drawer.get_by_role("tabpanel"), *names)
    visitor.close_drawer()

    for page, texts in {
        "Ideas": [IMAGE, BOLD, MATHS, COLOUR],
        "Feed": [FILE_NAME],
        "Scorecard": [FILE_NAME],
        "When": ["→"],
        "Did it work?": names,
        "One product": names,
        "Stores and periods": STORES,
        "Matrix": [IMAGE, BOLD, MATHS, COLOUR],
        "Does it hold up?": [FILE_NAME],
        "Data": [FILE_NAME, IMAGE, BOLD],
        "Shortlist": names,
    }.items():
        visitor.go_to(page)
        shows(visitor.main, *texts)
    expect(visitor.main.get_by_label("Note")).to_have_value(NOTE)

    report = visitor.read_report(tmp_path)
    for text in (*names, NOTE, FILE_NAME):
        expect(report.locator("body")).to_contain_text(text)

    visitor.go_to("Data")
    visitor.expand("Change how it is read")
    visitor.choose("Categories", CATEGORY_COLUMN, reruns=False)
    visitor.click("Read again")
    visitor.go_to("Rules")
    visitor.choose("Level", CATEGORY_COLUMN)
    shows(visitor.main, CATEGORY_COLUMN)
    assert not [url for url in requests if "fetched" in url]


def test_a_refusal_quotes_the_file_literally_and_keeps_the_data(visitor, tmp_path):
    (tmp_path / FILE_NAME).write_bytes(b"")
    headline = visitor.heading.text_content()
    visitor.expects_refusal = True
    visitor.upload(tmp_path / FILE_NAME)
    expect(visitor.main.get_by_role("alert")).to_contain_text(FILE_NAME)
    expect(visitor.heading).to_have_text(headline)
