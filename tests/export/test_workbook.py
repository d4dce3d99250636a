import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from arm_dash import InputError, Settings, find_rules, read_export
from arm_dash.export.workbook import MAX_ROWS, to_workbook
from tests.sample_files import CASES, INVOICES

READING = read_export(INVOICES)


def opened(frame, reading=READING, settings=None):
    return openpyxl.load_workbook(io.BytesIO(to_workbook(frame, reading, settings or Settings())))


def test_rules_are_numbers_under_plain_headings():
    sheet = opened(find_rules(READING.baskets, min_count=2))["Rules"]
    headings, *rows = sheet.values
    [rule] = [dict(zip(headings, row, strict=True)) for row in rows if row[0] == "Eggs + Milk"]
    assert (rule["Also bought"], rule["Baskets"], rule["Support"]) == ("Bread", 2, 0.4)
    assert (rule["Lift"], rule["Conviction"]) == (1.25, "∞")
    assert "%" in sheet.cell(2, headings.index("Support") + 1).number_format
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("C2", sheet.dimensions)


def test_the_settings_sheet_says_how_the_result_was_made():
    settings = Settings(min_support=0.4, min_confidence=0.75, exclude=("Cheese",))
    lines = dict(
        opened(find_rules(READING.baskets, settings), settings=settings)["Settings"].values
    )
    assert lines["Minimum support"] == "40% (2 baskets)"
    assert (lines["Minimum confidence"], lines["Excluded"]) == ("75%", "Cheese")
    assert (lines["Files"], lines["Rows read"]) == ("five_invoices.csv", "5")


def test_text_stays_text():
    texts = ["=1+1", "{=A1}", "007", "1-2", "https://example.com", "<r><t>x</t></r>", "<r>&</r>"]
    book = opened(pd.DataFrame({"note": texts}), settings=Settings(exclude=("=1+1",)))
    cells = [row[0] for row in book.active.iter_rows(min_row=2)]
    assert [cell.value for cell in cells] == texts
    assert not any(cell.hyperlink for cell in cells)
    assert "f" not in {cell.data_type for sheet in book for row in sheet for cell in row}


def test_columns_with_no_role_are_nowhere_in_it():
    reading = read_export(CASES / "shopify.csv")
    emails = set(pd.read_csv(CASES / "shopify.csv")["Email"].dropna())
    content = to_workbook(find_rules(reading.baskets), reading, Settings())
    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        text = b"".join(map(parts.read, parts.namelist())).decode()
    assert emails
    assert not any(email in text for email in emails)


def test_more_rows_than_excel_holds_are_refused():
    with pytest.raises(InputError, match=r"1,048,576 rows.*CSV"):
        to_workbook(pd.DataFrame({"count": range(MAX_ROWS + 1)}), READING, Settings())
