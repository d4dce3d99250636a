"""A formatted Excel workbook: the result, how it was made, and what its columns mean."""

import io
import math
import tempfile
from collections.abc import Sequence
from typing import Any

import pandas as pd
import xlsxwriter

from arm_dash.errors import InputError
from arm_dash.export.glossary import excel_format, measures_of, written
from arm_dash.export.results import reading_lines, setting_lines
from arm_dash.export.text_formats import as_arrow, with_text
from arm_dash.measures.catalogue import Measure
from arm_dash.progress import report
from arm_dash.reading.account import Reading
from arm_dash.settings import Settings
from arm_dash.threads import spans

MAX_ROWS = 1_048_575  # Excel's limit, less the header
_MAX_COLUMNS, _MAX_CELL = 16_384, 32_767
_ROWS_BETWEEN_REPORTS = 1_000
_WIDEST_COLUMN = 55

_HEADING = {"bold": True, "font_color": "white", "bg_color": "#27406b", "text_wrap": True}


def to_workbook(
    frame: pd.DataFrame, reading: Reading, settings: Settings, remarks: Sequence[str] = ()
) -> bytes:
    """Any result frame as an .xlsx file. `remarks` head its settings sheet."""
    if len(frame) > MAX_ROWS or len(frame.columns) >= _MAX_COLUMNS:
        raise InputError(
            f"The result has {len(frame):,} rows and {len(frame.columns):,} columns, and an Excel "
            f"sheet holds {MAX_ROWS:,} by {_MAX_COLUMNS:,}. Save it as CSV, or keep only the top."
        )
    measures = measures_of(frame)
    made = [*(("Result", remark) for remark in remarks), *setting_lines(frame, settings)]
    read = [("How it was read", reading.sentence), *reading_lines(reading)]
    read += [("Note", note) for note in reading.notes]
    meanings = [(measure.label, measure.meaning) for measure in measures if measure.meaning]

    content = io.BytesIO()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": scratch})
        _result_sheet(book, frame, measures)
        _labelled_sheet(book, "Settings", {"Settings": made, "Data": read})
        if meanings:
            _labelled_sheet(book, "Columns", {"What the columns mean": meanings})
        book.close()
    return content.getvalue()


def _result_sheet(book: Any, frame: pd.DataFrame, measures: list[Measure]) -> None:
    sheet = book.add_worksheet("Rules" if "antecedents" in frame else "Result")
    first_rows = as_arrow(frame.head(200))
    styles = []
    for place, measure in enumerate(measures):
        is_text = measure.kind == "text"
        look = {"align": "left" if is_text else "right", "valign": "top", "indent": 1}
        numbers = {"num_format": excel_format(measure.kind), "text_wrap": is_text}
        styles.append(book.add_format(look | numbers))
        sample = with_text(first_rows.column(place)).to_pylist()
        texts = [*measure.label.split(), *(written(value, measure.kind) for value in sample)]
        sheet.set_column(place, place, min(_WIDEST_COLUMN, max([8, *map(len, texts)]) + 4))
        _write_text(sheet, 0, place, measure.label, book.add_format(look | _HEADING))
    sheet.set_row(0, 48)
    sheet.freeze_panes(1, 2 if "antecedents" in frame else 1)
    sheet.autofilter(0, 0, len(frame), len(measures) - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)

    for start, stop in spans(len(frame), _ROWS_BETWEEN_REPORTS):
        report("Writing the workbook", start / len(frame))
        columns = [with_text(column).to_pylist() for column in as_arrow(frame.iloc[start:stop])]
        for row, values in enumerate(zip(*columns, strict=True), start + 1):
            for place, value in enumerate(values):
                if type(value) is int or (type(value) is float and math.isfinite(value)):
                    sheet.write_number(row, place, value, styles[place])
                elif text := written(value, measures[place].kind):
                    _write_text(sheet, row, place, text, styles[place])


def _labelled_sheet(book: Any, name: str, sections: dict[str, list[tuple[str, str]]]) -> None:
    sheet = book.add_worksheet(name)
    sheet.set_column(0, 0, 40)
    sheet.set_column(1, 1, 90)
    sheet.fit_to_pages(1, 0)
    heading, body = book.add_format(_HEADING), book.add_format({"text_wrap": True, "valign": "top"})
    row = 0
    for title, lines in sections.items():
        sheet.write_row(row, 0, [title, None], heading)
        for offset, line in enumerate(lines, start=1):
            for place, text in enumerate(line):
                _write_text(sheet, row + offset, place, text, body)
        row += len(lines) + 2


def _write_text(sheet: Any, row: int, place: int, text: str, style: Any) -> None:
    """Write text as text: never as a formula, a link, a number or markup."""
    if len(text) > _MAX_CELL:
        text = text[: _MAX_CELL - 1] + "…"
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for raw XML
        sheet.write_rich_string(row, place, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, place, text, style)
