"""Random baskets, written in each layout and in many spellings, come back the same."""

import csv
import json
import os
import random

import pytest

from arm_dash.reading.read import read_export
from tests.reading.tills import as_text, named_file, random_baskets, tally, till_lines

SEEDS = range(int(os.environ.get("ARM_DASH_SEEDS", 20)))

ENGLISH = {
    "basket": "Receipt No", "item": "Product", "code": "SKU", "quantity": "Qty",
    "price": "Unit Price", "total": "Line Total", "date": "Date", "customer": "Customer ID",
    "store": "Store", "category": "Category", "row": "Row ID", "line": "Line",
}  # fmt: skip
FINNISH = {
    "basket": "Kuitti", "item": "Tuote", "code": "Tunnus", "quantity": "Maara", "price": "Hinta",
    "total": "Yhteensa", "date": "Paiva", "customer": "Asiakas", "store": "Myymala",
    "category": "Ryhma", "row": "Rivi", "line": "Kohta",
}  # fmt: skip
DATE_FORMATS = ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y", "%m/%d/%y %I:%M %p", "%d.%m.%Y %H:%M", "%d %b %Y"]


def saved(rows, draw, separator=None):
    """The rows as a file, with a random separator, encoding, title and so on."""
    separator = separator or draw.choice(",;\t|")
    rows = list(rows)
    if draw.random() < 0.3:
        rows.insert(draw.randrange(2, len(rows)), [])
    if draw.random() < 0.3:
        rows = [["Spring takings"], [], *rows]
    quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    text = as_text(rows, separator, draw.choice(["\n", "\r\n", "\r"]), quoting)
    return named_file(text.encode(draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


@pytest.mark.parametrize("headers", ["english", "unknown", "meaningless", "none"])
@pytest.mark.parametrize("seed", SEEDS)
def test_lines_from_any_till(seed, headers):
    draw, lines = random.Random(seed), till_lines(seed)
    columns = [name for name in ENGLISH if name in ("basket", "item") or draw.random() < 0.5]
    draw.shuffle(columns)
    date_format, mark = draw.choice(DATE_FORMATS), draw.choice(".,")
    money = draw.choice(["{}", "${}", "{} EUR"])

    def written(column, value):
        if column in ("price", "total"):
            return money.format(f"{value:.2f}".replace(".", mark))
        return value.strftime(date_format) if column == "date" else value

    header = {
        "english": [[ENGLISH[column] for column in columns]],
        "unknown": [[FINNISH[column] for column in columns]],
        "meaningless": [[f"F{place + 1}" for place in range(len(columns))]],
        "none": [],
    }[headers]
    rows = [[written(column, line[column]) for column in columns] for line in lines]

    baskets = read_export(saved(header + rows, draw)).baskets

    assert tally(baskets) == tally(random_baskets(seed))
    if headers != "english" and not {"price", "quantity", "total"} <= set(columns):
        assert baskets.amounts is None  # neither a heading nor arithmetic says that it is money
    elif "total" in columns or {"price", "quantity"} <= set(columns):
        assert baskets.summary()["revenue"] == pytest.approx(sum(line["total"] for line in lines))
    if "date" in columns:
        assert baskets.summary()["first_date"] == "2026-03-10"


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("order", ["shuffled", "by product", "id on first row"])
@pytest.mark.parametrize("seed", SEEDS[::4])
def test_lines_in_any_order(seed, order, named):
    draw = random.Random(seed)
    rows = [[line["basket"], line["item"], line["quantity"]] for line in till_lines(seed)]
    if order == "shuffled":
        draw.shuffle(rows)
    elif order == "by product":
        rows.sort(key=lambda row: row[1])
    else:
        rows = [
            [row[0] * (not n or row[0] != rows[n - 1][0]), *row[1:]] for n, row in enumerate(rows)
        ]
    header = ["Order", "Item", "Qty"] if named else ["a", "b", "c"]

    assert tally(read_export(saved([header, *rows], draw)).baskets) == tally(random_baskets(seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_lists(seed):
    draw, baskets = random.Random(seed), random_baskets(seed)
    width, padding = max(map(len, baskets)), draw.choice([None, "", "nan"])
    rows = [b if padding is None else b + [padding] * (width - len(b)) for b in baskets]
    header = draw.choice([None, "Item{}", "Product {}", "V{}", "{}"])
    header = header and [header.format(place + 1) for place in range(width)]
    if label := draw.choice([None, "{}", "T{}"]):
        rows = [[label.format(number), *row] for number, row in enumerate(rows, 1)]
        header = header and [draw.choice(["TID", "Kuitti", ""]), *header]

    assert tally(read_export(saved([header] * bool(header) + rows, draw)).baskets) == tally(baskets)


@pytest.mark.parametrize("seed", SEEDS)
def test_lists_of_codes(seed):
    draw = random.Random(seed)
    codes = [str(code) for code in draw.sample(range(1, 900), draw.choice([12, 60]))]
    baskets = [sorted(draw.sample(codes, draw.randint(1, 6)), key=int) for _ in range(50)]

    assert tally(read_export(saved(baskets, draw, draw.choice(" ,\t"))).baskets) == tally(baskets)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_list_in_a_cell(seed):
    draw, baskets = random.Random(seed), random_baskets(seed)
    write = draw.choice([
        ", ".join, ",".join, ";".join, " | ".join, " + ".join, "\r\n".join, str, json.dumps,
        lambda basket: "{" + ",".join(basket) + "}", lambda basket: str(frozenset(basket)),
    ])  # fmt: skip
    rows = [[f"T{number}", write(basket)] for number, basket in enumerate(baskets)]
    header = draw.choice([[["Order", "Items"]], [["Kuitti", "Ostokset"]], []])

    assert tally(read_export(saved(header + rows, draw, draw.choice(",\t"))).baskets) == tally(
        baskets
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_one_hot(seed):
    draw, baskets = random.Random(seed), random_baskets(seed)
    names = sorted({name for basket in baskets for name in basket})
    yes, no = draw.choice([
        ("1", "0"), ("True", "False"), ("yes", "no"), ("x", ""), ("1.0", "0.0"), ("WAHR", "FALSCH"),
        ("t", "?"), ("1234", "0"), ("2345", ""),
    ])  # fmt: skip
    marks = list(yes) if yes[-1] in "45" else [yes]
    rows = [names, *([draw.choice(marks) if name in b else no for name in names] for b in baskets)]
    if (label := draw.choice([None, "Invoice", "Kuitti", ""])) is not None:
        rows = [[1000 + number if number else label, *row] for number, row in enumerate(rows)]

    assert tally(read_export(saved(rows, draw)).baskets) == tally(baskets)
