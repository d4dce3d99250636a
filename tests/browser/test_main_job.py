"""Upload, explore, download."""

import io
import re
import shlex
import subprocess
import sys
from collections import Counter
from itertools import permutations

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT, Visitor
from tests.public_data import public_file

SHOP = ROOT / "data" / "synthetic_shop.csv"


def rules_in(content):
    return pd.read_csv(io.BytesIO(content), encoding="utf-8-sig")


def test_upload_move_the_lift_slider_and_download(visitor):
    visitor.upload(ROOT / "data" / "five_invoices.csv")
    expect(visitor.main).not_to_contain_text("Synthetic example")
    everything = rules_in(visitor.download("Download CSV"))
    assert everything["lift"].min() < 1

    box = visitor.page.get_by_label("Exact lift")
    while float(box.input_value()) < 1.25:
        before = box.input_value()
        visitor.press(visitor.slider("Minimum lift"), "ArrowRight")
        expect(box).not_to_have_value(before)

    rules = rules_in(visitor.download("Download CSV")).set_index(["antecedents", "consequents"])
    assert rules.loc[("Eggs + Milk", "Bread"), ["support", "confidence", "lift"]].tolist() == [
        0.4,
        1,
        1.25,
    ]
    assert len(rules) == (everything["lift"] >= 1.25).sum()
    expect(visitor.heading).to_contain_text(f"{len(rules)} rules")


def test_the_download_has_every_rule_and_not_only_those_in_view(visitor):
    visitor.type("Exact support in percent", 0.1)
    rules = rules_in(visitor.download("Download CSV"))

    baskets = pd.read_csv(SHOP).groupby("Receipt")["Product"].agg(set)
    pairs = Counter(pair for basket in baskets for pair in permutations(basket, 2))
    found = rules[~rules["antecedents"].str.contains(" + ", regex=False)]
    assert len(found) > 1000
    assert {(a, b): n for a, b, n in found[["antecedents", "consequents", "count"]].to_numpy()} == {
        pair: count for pair, count in pairs.items() if count >= 7
    }


def test_a_box_on_the_scatter_narrows_the_table(visitor):
    everything = rules_in(visitor.download("Download CSV"))
    chart = visitor.chart("scatter")
    area = chart.locator(".nsewdrag").bounding_box()

    def place(support, confidence):
        x, y = chart.evaluate(
            "({_fullLayout: axes}, [x, y]) => [axes.xaxis.d2p(x), axes.yaxis.d2p(y)]",
            [support, confidence],
        )
        return area["x"] + x, area["y"] + y

    with visitor.rerun():
        visitor.page.mouse.move(*place(0.025, 0.78))
        visitor.page.mouse.down()
        visitor.page.mouse.move(*place(0.06, 0.565), steps=5)
        visitor.page.mouse.up()

    inside = everything["support"].between(0.025, 0.06) & everything["confidence"].between(
        0.565, 0.78
    )
    assert 0 < inside.sum() < 20
    expect(visitor.main.locator("[role=grid]")).to_have_attribute(
        "aria-rowcount", str(inside.sum() + 1)
    )
    assert rules_in(visitor.download("Download selection")).equals(
        everything[inside].reset_index(drop=True)
    )

    visitor.click("Clear selection")
    expect(visitor.main.locator("[role=grid]")).to_have_attribute("aria-rowcount", "1001")


@pytest.mark.parametrize("key", ["scatter", "graph"])
def test_a_click_on_a_chart_opens_that_rule(visitor, key):
    for _ in range(2):  # the same point again, once its rule is closed
        visitor.click_point(key, row=0)
        expect(visitor.drawer.locator(".heading")).to_have_text("Pasta sauce → Spaghetti")
        visitor.press(visitor.drawer, "Escape")
        expect(visitor.drawer).to_have_count(0)


def test_the_table_opens_pins_and_sorts_the_rule_that_is_in_view(visitor):
    visitor.type("Exact lift", 5)
    rules = rules_in(visitor.download("Download CSV"))
    assert len(rules) <= 1000  # so the browser itself sorts them
    last = rules.sort_values("antecedents", key=lambda names: names.str.lower()).iloc[0]

    visitor.click_cell(x=100, row=-1, reruns=False)
    expect(visitor.main.locator("[role=gridcell]").nth(2)).to_have_text(last["antecedents"])
    visitor.click_cell(x=20, row=0)
    visitor.click_cell(x=100, row=0)
    expect(visitor.drawer.locator(".heading")).to_contain_text(f"{last['antecedents']} →")
    expect(visitor.drawer.get_by_role("button", name="Unpin")).to_be_visible()


def test_a_header_sorts_all_rules_and_not_only_the_thousand_in_view(visitor):
    visitor.click_cell(x=660, row=-1)
    command = visitor.main.locator(".st-key-command code")
    expect(command).to_contain_text("--sort-by")
    [measure] = re.findall(r"--sort-by (\w+)", command.text_content())
    rules = rules_in(visitor.download("Download CSV"))
    assert len(rules) > 1000 and rules[measure].is_monotonic_decreasing


def test_the_sliders_keep_their_values_from_page_to_page(visitor):
    support = visitor.page.get_by_label("Exact support in percent")
    opening = support.input_value()
    for title in ("Product", "Matrix", "Rules"):
        visitor.go_to(title)
        expect(support).to_have_value(opening)


def test_the_support_stays_as_chosen_when_the_baskets_change(visitor):
    visitor.press(visitor.slider("Minimum support"), "ArrowRight")
    command = visitor.main.locator(".st-key-command code")
    [count] = re.findall(r"--min-count \d+ ", command.text_content())
    visitor.expand("Stores and dates")
    visitor.choose("Segment 1", "Harbour")
    visitor.expand("Stores and dates")
    expect(command).to_contain_text("Store=Harbour")
    expect(command).to_contain_text(count)


@pytest.mark.parametrize("page", ["Rules", "Product", "Compare", "Matrix", "Does it hold up?"])
def test_the_shown_command_writes_the_same_bytes_as_the_page(visitor, page, tmp_path):
    (tmp_path / "May's sales.csv").write_bytes(SHOP.read_bytes())
    visitor.upload(tmp_path / "May's sales.csv")
    visitor.type("Exact confidence in percent", 7)
    visitor.choose("Sort all rules by", "Sort by: Extra revenue")
    if page != "Rules":
        visitor.go_to(page)

    words = shlex.split(visitor.main.locator(".st-key-command code").text_content())
    subprocess.run([sys.executable, "-m", "arm_dash", *words[1:]], cwd=tmp_path, check=True)
    from_page = visitor.download("Download CSV")
    assert len(rules_in(from_page)) > 10
    assert (tmp_path / words[-1]).read_bytes() == from_page


def test_a_lost_connection_loses_neither_the_file_nor_the_pins(browser, server):
    visitor = Visitor(browser)
    visitor.page.add_init_script(
        "WebSocket = class extends WebSocket {"
        "  constructor(...given) { super(...given); window.connection = this; } }"
    )
    visitor.open(server.url).upload(SHOP)
    visitor.click(visitor.main.get_by_role("button", name="☆").first)

    with visitor.page.expect_websocket():
        visitor.page.evaluate("window.connection.close()")
    expect(visitor.page.get_by_test_id("stApp")).to_have_attribute(
        "data-test-connection-state", "CONNECTED"
    )
    visitor.go_to("Shortlist")
    expect(visitor.heading).to_have_text("Your shortlist: 1 pinned rule")
    expect(visitor.main).not_to_contain_text("Synthetic example")
    visitor.leave()


def test_visitors_do_not_see_each_others_data(visitor, browser, server):
    visitor.upload(ROOT / "data" / "hot_dogs.tsv")
    other = Visitor(browser).open(server.url)
    other.upload(ROOT / "data" / "music.tsv")
    assert set(rules_in(other.download("Download CSV"))["consequents"]) == {
        "Rock",
        "Jazz",
        "Pop",
        "Classical",
    }
    other.leave()
    assert b"Jazz" not in visitor.download("Download CSV")


def test_the_retail_file_goes_from_upload_to_charts_with_no_setting_touched(visitor):
    visitor.upload(public_file("online_retail.csv"))
    rules = rules_in(visitor.download("Download CSV"))
    assert 50 <= len(rules) <= 5000
    expect(visitor.heading).to_have_text(re.compile(f"of {len(rules):,} rules beat chance"))
    expect(visitor.chart("scatter").locator(".scatterlayer .point").first).to_be_visible()

    labels = visitor.chart("graph").locator(".annotation .bg")
    expect(labels.nth(15)).to_be_visible()
    boxes = [label.bounding_box() for label in labels.all()]
    assert not any(
        a["x"] < b["x"] + b["width"] and b["x"] < a["x"] + a["width"]
        and a["y"] < b["y"] + b["height"] and b["y"] < a["y"] + a["height"]
        for a, b in permutations(boxes, 2)
    )  # fmt: skip
