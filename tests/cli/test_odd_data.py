"""Odd data through every subcommand, in every format."""

import io
import json

import openpyxl
import pytest

from arm_dash.cli.parser import FORMATS
from arm_dash.export.settings_file import Pin, SavedWork, dump_work
from arm_dash.questions import QUESTIONS
from arm_dash.settings import Rule

LONG = "Very long name " * 20 + "!"
ODD = {
    "one basket": [["Tea", "Jam"]],
    "one product": [["Tea"]] * 6,
    "no pairs": [["Tea"], ["Jam"]] * 3,
    "a product in every basket": [["Tea", "Jam"], ["Tea"], ["Tea", "Oats"]] * 2,
    "confidence 1": [["Tea", "Jam"]] * 6,
    "long names": [["Tea", "Jam", LONG], ["Tea", LONG, LONG.upper()[::-1]], ["Jam"]] * 2,
    "markup": [["Tea", "Jam", "=1+1", "<r>&</r>"], ["</script>", "Tea", "lift", "item"]] * 3,
}
RULE = ["--bought", "Tea", "--also-bought", "Jam"]
OPTIONS = {
    "product": ["--product", "Tea"],
    "alternatives": ["--product", "Tea"],
    "suggest": ["--carts", "odd.csv"],
    "before-after": [*RULE, "--start", "2026-01-14"],
    "baskets": RULE,
    "timing": RULE,
    "explain": RULE,
    "trend": RULE,
    "what-if": [*RULE, "--conversion", 0.1],
    "drill": ["--level", "Category", "--bought", "T range", "--also-bought", "J range"],
    "compare": ["--by", "Store", "--first", "North", "--second", "South"],
    "pinned": ["--settings", "pins.json"],
}
# What the data cannot answer, and is told so.
REFUSED = {
    "one basket": {"compare", "holdout", "backtest", "before-after"},
    "one product": {
        "explain",
        "trend",
        "what-if",
        "drill",
        "baskets",
        "timing",
        "backtest",
        "before-after",
    },
    "no pairs": {"what-if", "backtest"},
}


@pytest.mark.parametrize("command", QUESTIONS)
@pytest.mark.parametrize("case", ODD)
def test_every_format_gives_the_same_rows_or_a_message(arm_dash, tmp_path, case, command):
    rows = [
        f"{number},2026-01-1{number},{['North', 'South'][number % 2]},{name},{name[0]} range,2.5,"
        f"C{number % 4}\n"
        for number, basket in enumerate(ODD[case], start=1)
        for name in basket
    ]
    (tmp_path / "odd.csv").write_text(
        "Order,Date,Store,Product,Category,Price,Customer\n" + "".join(rows)
    )
    pins = (Pin(Rule(("Tea",), ("Jam",)), "=note"), Pin(Rule(("Gone",), (LONG,))))
    (tmp_path / "pins.json").write_bytes(dump_work(SavedWork(pins=pins)))

    def run(kind):
        return arm_dash(command, "odd.csv", *OPTIONS.get(command, []), "--format", kind)

    if command in REFUSED.get(case, ()):
        assert run("csv").refusal.count("\n") == 1
        return
    runs = {kind: run(kind) for kind in FORMATS if kind != "html" or QUESTIONS[command].has_report}
    assert {run.code for run in runs.values()} == {0}, runs["csv"].messages
    sheet = openpyxl.load_workbook(io.BytesIO(runs["xlsx"].output)).worksheets[0]
    assert len(runs["csv"].frame) == len(json.loads(runs["json"].output)) == sheet.max_row - 1
    assert " nan" not in runs["table"].text + runs["table"].messages


@pytest.mark.parametrize("kind", [kind for kind in FORMATS if kind != "html"])
def test_a_files_own_headings_are_not_taken_for_our_measures(arm_dash, tmp_path, kind):
    (tmp_path / "own.csv").write_text("order,product,revenue,profit\n1,Tea,2.5,1\n1,Jam,3,1\n")
    assert "2.5" in arm_dash("inspect", "own.csv").text
    assert arm_dash("inspect", "own.csv", "--part", "rows", "--format", kind).code == 0
