"""The page is truthful about what it shows, and shows it where it can be seen."""

import pytest
from playwright.sync_api import expect

from tests.public_data import public_file

# The words that the browser has laid out over two lines, other than at a hyphen or a slash.
BROKEN_WORDS = """() => {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
  while (texts.nextNode())
    for (const word of texts.currentNode.data.matchAll(/[A-Za-z0-9]{2,}/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      const boxes = [...range.getClientRects()].filter((box) => box.width);
      const isSplit = boxes.some((box) => box.top >= boxes[0].bottom - 2);
      const isHidden = texts.currentNode.parentElement.closest("svg, [data-collapsed=true]");
      if (isSplit && !isHidden) broken.push(word[0]);
    }
  return broken;
}"""


def test_a_refusal_comes_into_sight_and_stays_until_it_is_dismissed(visitor, tmp_path):
    (tmp_path / "empty.csv").write_bytes(b"")
    alert = visitor.main.get_by_role("alert")
    visitor.expects_refusal = True
    for _ in range(2):
        visitor.place_of("graph")
        expect(visitor.heading).not_to_be_in_viewport()
        visitor.upload(tmp_path / "empty.csv")
        expect(alert).to_contain_text("empty.csv could not be read")
        expect(alert).to_be_in_viewport(ratio=1)
    expect(visitor.button("Download CSV")).to_be_disabled()
    visitor.type("Exact lift", 2)
    expect(alert).to_be_in_viewport()
    visitor.click("Dismiss")
    expect(alert).to_have_count(0)


def test_a_page_names_and_offers_only_the_filters_that_it_obeys(visitor, shop):
    context = visitor.main.locator(".st-key-heading")
    visitor.expand("Stores and dates")
    visitor.choose("Segment 1", "Harbour")
    visitor.expand("Products in a rule")
    visitor.choose("Must hold one of", "Gin")
    baskets = shop.groupby("Store")["Receipt"].nunique()
    expect(context).to_contain_text(f"{baskets['Harbour']:,} of its {baskets.sum():,} baskets")
    expect(context).to_contain_text("Store: Harbour · Must hold one of: Gin")

    for page in ("One product", "Matrix"):
        visitor.go_to(page)
        expect(context).to_contain_text("Store: Harbour")
        expect(context).not_to_contain_text("Gin")
        expect(visitor.sidebar.get_by_role("slider")).to_have_count(0)
        expect(visitor.sidebar).not_to_contain_text("Must hold one of")

    visitor.go_to("Stores and periods")
    expect(context).to_contain_text(f"{baskets.nlargest(2).sum():,} of its")
    expect(context).to_contain_text("Must hold one of: Gin")
    expect(context).not_to_contain_text("Store:")
    before = len(visitor.rules())
    visitor.type("Exact support in percent", 1)
    after = visitor.rules()
    assert 0 < len(after) < before
    assert (after["count_first"] + after["count_second"]).min() >= baskets.nlargest(2).sum() / 100


def test_asking_for_strong_evidence_does_not_flatter_the_headline(visitor, tmp_path):
    everything = visitor.rules()
    strong = (everything["evidence"] == "strong").sum()
    headline = f"{strong} of {len(everything):,} rules beat chance."
    visitor.expand("Evidence and repeats")
    visitor.choose("Minimum evidence", "strong")
    expect(visitor.heading).to_have_text(f"{headline} Showing {strong}.")
    assert len(visitor.rules()) == strong
    visitor.go_to("Shortlist")
    expect(visitor.read_report(tmp_path).locator(".headline")).to_have_text(headline)


def test_sales_can_be_added_and_removed_but_not_to_an_example(visitor, tmp_path):
    (tmp_path / "may.csv").write_text("Order,Item\n1,tea\n1,jam\n2,tea\n")
    (tmp_path / "june.csv").write_text("Order,Item\n3,gin\n3,ice\n")
    visitor.go_to("Data")
    visitor.tab("Add files")
    expect(visitor.main).to_contain_text("Nothing can be added to an example")
    expect(visitor.main.locator("input[type=file]")).to_have_count(0)

    visitor.upload(tmp_path / "may.csv")
    visitor.tab("Add files")
    visitor.upload(tmp_path / "june.csv", within=visitor.main.get_by_test_id("stColumn").last)
    expect(visitor.main).to_contain_text("may.csv and june.csv: 3 baskets")
    visitor.click(visitor.button("Remove").first)
    expect(visitor.main).to_contain_text("june.csv: 1 basket")
    expect(visitor.main).not_to_contain_text("may.csv")


@pytest.fixture
def retail(visitor):
    visitor.upload(public_file("online_retail.csv"))
    return visitor


def test_on_a_laptop_the_answer_and_the_tables_money_are_on_the_first_screen(retail):
    for part in (retail.heading, retail.chart("scatter"), retail.main.locator(".finding").last):
        expect(part).to_be_in_viewport(ratio=1)
    assert retail.table.bounding_box()["y"] < 768 - 100
    # The table lists, for screen readers, just the columns that it has drawn.
    expect(retail.table.locator("[role=columnheader]").first).to_be_attached()
    headings = retail.table.locator("[role=columnheader]").all_text_contents()
    assert any("Past spend" in heading for heading in headings[:-1])

    for finding in retail.main.locator(".finding").all():
        assert finding.bounding_box()["height"] < 50
        names = finding.locator("b").all_text_contents()
        assert [finding.text_content().count(name) for name in names] == [1, 1]
    expect(retail.chart("graph")).to_contain_text("best 20 links")


def test_on_a_phone_no_word_is_broken_and_nothing_sticks_out(retail, server):
    retail.click(retail.button("☆").first)
    retail.expand("Stores and dates")
    retail.choose("Segment 1", "United Kingdom")
    retail.page.set_viewport_size({"width": 390, "height": 844})
    for (path, tab), content in {
        ("", None): "Top findings",
        ("ideas", None): "would bring",
        ("recommend", None): "later baskets",
        ("products", None): "Click a point",
        ("products", "One product"): "Every partner",
        ("products", "Matrix"): "Click a cell",
        ("compare", None): "Every rule compared",
        ("compare", "When"): "Every cell",
        ("compare", "Does it hold up?"): "strong rules in the earlier",
        ("data", None): "Every row accounted for",
        ("shortlist", None): "1 pinned rule",
    }.items():
        if not retail.page.url.endswith(f"/{path}"):
            retail.open(f"{server.url}/{path}")
        if tab:
            retail.tab(tab)
        expect(retail.main).to_contain_text(content)
        assert retail.page.evaluate(BROKEN_WORDS) == [], path
        assert retail.main.evaluate("(main) => main.scrollWidth <= main.clientWidth"), path
    retail.click("Details")
    retail.tab("Counts")
    assert retail.page.evaluate(BROKEN_WORDS) == []
