import csv
import io
import json
import random
import re

import numpy as np
import pandas as pd
import pytest

from arm_dash.export import text_formats
from arm_dash.export.text_formats import to_csv, to_json


def csv_rows(frame):
    return list(csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"), newline="")))


def names_in(cell):
    """Read a list of products back, as docs/exports.md describes it."""
    cell = re.sub(r"^'(?=[=+@\t\r-])", "", cell)
    found = re.findall(r'(?:"((?:[^"]|"")*)"|(.+?))(?: \+ |\Z)', cell, re.DOTALL)
    return [plain or quoted.replace('""', '"') for quoted, plain in found]


def random_lists(seed, total):
    chance = random.Random(seed)
    pieces = ["a", "é", "牛", " ", "+", " + ", ",", '"', "'", "=", "-", "@", "\n", "\t", "\\"]
    return [
        [
            "".join(chance.choices(pieces, k=chance.randint(1, 4)))
            for _ in range(chance.randint(1, 3))
        ]
        for _ in range(total)
    ]


def test_csv_is_marked_as_utf_8_and_keeps_accents_and_commas():
    frame = pd.DataFrame({"items": [["Crème fraîche", "Salt, coarse"]], "count": [2]})
    assert to_csv(frame) == '\ufeffitems,count\n"Crème fraîche + Salt, coarse",2\n'.encode()


@pytest.mark.parametrize("name", ["=1+1", "+44", "-2+3", "@SUM(A1)", "\t=1", "\r=1"])
def test_no_csv_cell_or_heading_is_a_formula(name):
    frame = pd.DataFrame({"items": [[name]], "note": [name], name: [-1.5]}, index=[name])
    assert csv_rows(frame) == [
        ["item", "items", "note", f"'{name}"],
        [f"'{name}", f"'{name}", f"'{name}", "-1.5"],
    ]


def test_every_list_of_names_can_be_read_back():
    lists = random_lists(seed=0, total=5000)
    frame = pd.DataFrame({"items": lists})
    assert [names_in(cell) for [cell] in csv_rows(frame)[1:]] == lists
    assert [record["items"] for record in json.loads(to_json(frame))] == lists


def test_rows_keep_their_order_and_every_digit_across_threads():
    total = 2 * text_formats.ROWS_PER_TASK + 7
    values = np.random.default_rng(0).lognormal(0, 30, total).tolist()
    frame = pd.DataFrame({"items": [[str(row), "x"] for row in range(total)], "lift": values})
    expected = list(zip(frame["items"], values, strict=True))
    assert [(cell.split(" + "), float(lift)) for cell, lift in csv_rows(frame)[1:]] == expected
    assert [tuple(record.values()) for record in json.loads(to_json(frame))] == expected


def test_infinite_missing_true_and_dated_values():
    frame = pd.DataFrame(
        {
            "conviction": [np.inf, np.nan],
            "evidence": pd.Categorical(["weak", None]),
            "differs": [True, False],
            "period": pd.to_datetime(["2026-01-01", "2026-02-01"]),
        }
    )
    assert csv_rows(frame)[1:] == [
        ["inf", "weak", "true", "2026-01-01"],
        ["", "", "false", "2026-02-01"],
    ]
    assert json.loads(to_json(frame)) == [
        {"conviction": None, "evidence": "weak", "differs": True, "period": "2026-01-01"},
        {"conviction": None, "evidence": None, "differs": False, "period": "2026-02-01"},
    ]


def test_no_rows_give_a_header_or_an_empty_array():
    frame = pd.DataFrame({"items": [["Tea"]], "count": [1]}).head(0)
    assert csv_rows(frame) == [["items", "count"]]
    assert json.loads(to_json(frame)) == []
