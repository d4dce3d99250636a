"""A click opens what was clicked."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import names_of

PASTA, BURGERS = "Pasta sauce → Spaghetti", "Beef burgers → Burger buns"


def expect_open(visitor, rule):
    expect(visitor.drawer.locator(".heading")).to_have_text(rule)
    visitor.settle()
    visitor.close_drawer()


def drag_box(visitor, support, confidence):
    chart = visitor.chart("scatter")
    visitor.place_of("scatter")
    area = chart.locator(".nsewdrag").bounding_box()
    corners = chart.evaluate(
        "({_fullLayout: axes}, all) => all.map(([x, y]) => [axes.xaxis.d2p(x), axes.yaxis.d2p(y)])",
        list(zip(support, confidence, strict=True)),
    )
    start, end = ((area["x"] + x, area["y"] + y) for x, y in corners)
    with visitor.rerun():
        visitor.page.mouse.move(*start)
        visitor.page.mouse.down()
        visitor.page.mouse.move(*end, steps=5)
        visitor.page.mouse.up()


@pytest.mark.parametrize("key", ["scatter", "graph"])
def test_a_mark_opens_its_rule_every_time(visitor, key):
    for rule in (PASTA, PASTA, BURGERS):
        visitor.click_mark(key, rule)
        expect_open(visitor, rule)


def test_each_tap_opens_the_rule_under_the_finger(visit):
    visitor = visit(has_touch=True)
    for key, rule in (
        ("scatter", PASTA),
        ("scatter", BURGERS),
        ("graph", PASTA),
        ("graph", BURGERS),
    ):
        place = visitor.place_of(key, rule)
        with visitor.rerun():
            visitor.page.touchscreen.tap(*place)
        expect_open(visitor, rule)


def test_a_bar_and_a_cell_of_the_matrix_open_their_rules(visitor):
    visitor.go_to("One product")
    visitor.click_mark("partners", PASTA)
    expect_open(visitor, PASTA)
    visitor.go_to("Matrix")
    first, _, third = visitor.rules()["item"][:3]
    visitor.click_mark("matrix", f"{third} → {first}")
    expect_open(visitor, f"{third} → {first}")


def test_a_cell_of_the_table_works_every_time_and_its_star_pins_that_rule(visitor):
    names = names_of(visitor.rules())
    for row in (2, 2, 0):
        visitor.click_cell(x=100, row=row)
        expect_open(visitor, names[row])
    for row in (1, 3, 1):
        visitor.click_cell(x=20, row=row)
    visitor.go_to("Shortlist")
    expect(visitor.main.locator(".strong")).to_have_text([names[3]])


def test_a_click_just_after_typing_never_opens_the_rule_that_took_the_rows_place(visitor):
    first = names_of(visitor.rules())[0]
    visitor.table.hover(position={"x": 100, "y": 50})
    visitor.box("Exact lift").fill("9")
    with visitor.rerun():
        visitor.page.mouse.down()
        visitor.page.mouse.up()
    expect(visitor.command).to_contain_text("--min-lift 9")
    visitor.page.wait_for_timeout(300)  # the table reports a click after a pause
    visitor.settle()
    assert visitor.drawer.locator(".heading").all_text_contents() in ([], [first])


def test_a_box_narrows_the_table_and_stays_until_it_is_cleared(visitor):
    everything = visitor.rules()
    outline = visitor.chart("scatter").locator(".shapelayer path, .selectionlayer path")
    drag_box(visitor, (0.02, 0.06), (0.8, 0.45))
    inside = everything[
        everything["support"].between(0.02, 0.06) & everything["confidence"].between(0.45, 0.8)
    ]
    boxed = visitor.rules("Download selection")
    # A pixel is too coarse to settle the rules on the very edge.
    assert BURGERS in names_of(boxed) and abs(len(boxed) - len(inside)) <= 1
    visitor.expect_table(boxed)

    for rule in (BURGERS, PASTA):  # within the box and outside it
        visitor.click_mark("scatter", rule)
        expect_open(visitor, rule)
    visitor.choose("Sort all rules by", "Sort by: Lift")
    visitor.type("Exact lift", 6)
    visitor.go_to("Matrix")
    visitor.go_to("Rules")
    expect(outline).to_have_count(1)
    left = boxed[boxed["lift"] >= 6].sort_values("lift", ascending=False, kind="stable")
    assert names_of(visitor.rules("Download selection")) == names_of(left)

    visitor.click("Clear selection")
    expect(outline).to_have_count(0)
    visitor.expect_table(visitor.rules())


def test_a_rule_from_a_comparison_keeps_both_groups_figures(visitor, shop, tmp_path):
    visitor.go_to("Stores and periods")
    stores = shop.groupby("Store")["Receipt"].nunique().nlargest(2).index
    best = visitor.rules().iloc[0]
    names = {*best["antecedents"].split(" + "), best["consequents"]}
    holders = shop.groupby(["Store", "Receipt"])["Product"].agg(lambda sold: names <= set(sold))
    counts = [f"{holders[store].sum():,}" for store in stores]

    visitor.click_cell(x=100, row=0)
    expect(visitor.drawer.locator(".figures th")).to_have_text(["", *stores])
    expect(visitor.drawer.get_by_role("row", name="Baskets").first.locator("td")).to_have_text(
        ["Baskets", *counts]
    )
    sentence = visitor.drawer.locator(".notice").first.text_content()
    assert all(store in sentence for store in stores)
    visitor.click("Pin to the shortlist")
    visitor.close_drawer()

    visitor.go_to("Shortlist")
    expect(visitor.main).to_contain_text(sentence)
    [row] = visitor.rules("CSV file").to_dict("records")
    assert [f"{row['count_first']:,}", f"{row['count_second']:,}"] == counts
    expect(visitor.read_report(tmp_path).locator(".pin")).to_contain_text(sentence)
