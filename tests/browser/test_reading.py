"""The page says how a file was read, and asks when it cannot tell."""

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import ROOT

MISREAD = ROOT / "tests" / "misread"


def test_the_front_page_names_the_roles_and_unused_sheets_and_changes_a_column(
    visitor, shop, tmp_path
):
    with pd.ExcelWriter(tmp_path / "sales.xlsx") as book:
        shop.head(2000).to_excel(book, sheet_name="Lines", index=False)
        pd.DataFrame({"Remark": ["Synthetic"]}).to_excel(book, sheet_name="About", index=False)
    visitor.upload(tmp_path / "sales.xlsx")
    roles = visitor.main.locator(".st-key-roles")
    expect(roles).to_contain_text(
        "Basket: Receipt · Product: Product · Revenue: Quantity × Unit price"
    )
    visitor.button("on the reading").click()
    expect(visitor.page.get_by_test_id("stPopoverBody")).to_contain_text("About")
    visitor.page.keyboard.press("Escape")

    visitor.click(roles.get_by_role("button", name="Change"))
    visitor.choose("Product", "Category", reruns=False)
    visitor.click("Read again")
    expect(roles).to_contain_text("Product: Category")
    assert set(visitor.rules()["consequents"]) <= set(shop["Category"])


def test_a_question_is_answered_by_a_button_that_says_what_it_gives(visitor, tmp_path):
    (tmp_path / "may.csv").write_text("Order,Item\n1,tea\n1,jam\n2,tea\n")
    (tmp_path / "june.csv").write_text("Order,Item\n1,gin\n1,ice\n2,gin\n")
    visitor.expects_refusal = True
    visitor.upload(tmp_path / "may.csv", tmp_path / "june.csv")
    expect(visitor.main.get_by_role("alert")).to_contain_text("needs an answer")
    expect(visitor.button("2 baskets")).to_be_visible()
    visitor.expects_refusal = False
    visitor.click("4 baskets")
    expect(visitor.main).to_contain_text("may.csv and june.csv: 4 baskets")


def test_after_a_refusal_the_form_lists_the_files_columns(visitor):
    path = MISREAD / "no_product_column.csv"
    visitor.expects_refusal = True
    visitor.upload(path)
    visitor.page.locator("summary").filter(has_text="Say how to read").click()
    visitor.open_list("Product")
    expect(visitor.page.get_by_role("option")).to_have_text(pd.read_csv(path).columns.tolist())
