"""Damaged copies of the test cases must each give baskets or an InputError, promptly.

python -m benchmarks.fuzz [INPUTS [FIRST_SEED]]
"""

import faulthandler
import gzip
import io
import random
import re
import sys
import time
import traceback
import warnings
import zipfile
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from arm_dash.errors import InputError, QuestionError
from arm_dash.reading.options import CLEANING_STEPS, LAYOUTS, ROLES
from arm_dash.reading.read import read_export
from benchmarks.timing import print_table

TESTS = Path(__file__).parents[1] / "tests"
HANG_SECONDS = 60
TOKENS = [
    *'"\',;|\t\n\r \0[]{}()\\#=%-+./:', '""', "\r\n", "nan", "NULL", "Total", "Refund", "Cancelled",
    "-1", "0", "1e999", "1,250", "1.250", "9" * 30, "٣", "²", "½", "−5", "31/02/2026", "01/02/2026",
    "0000-00-00", "9999-12-31 25:61", "true", "x", "é", "\ufeff", "\u2028", "😀", "Order", "Item",
    "Qty", "Date", "Price", "Customer", "Store", "Item1", "Column 2", "Row", "sep=;\n", "a@b.co",
    "['a', 'b']", "Postage", "x" * 3000,
]  # fmt: skip


@cache
def cases():
    """Each case as its files: one, or those of a folder."""
    paths = sorted([*TESTS.glob("cases/*"), *TESTS.glob("misread/*")])
    return [
        [(file.name, file.read_bytes()[:9000]) for file in sorted(path.glob("*")) or [path]]
        for path in paths
        if path.name != "expected.json"
    ]


def mutate_bytes(content, draw):
    start = draw.randint(0, len(content))
    stop = min(len(content), start + draw.choice([0, 1, 1, 4, 40, 10_000]))
    filler = draw.choice([b"", draw.choice(TOKENS).encode(), draw.randbytes(stop - start)[:8]])
    return content[:start] + draw.choice([filler, content[start:stop] * 2]) + content[stop:]


def mutate_table(content, draw):
    separator = max((b",", b"\t", b";"), key=content.count)
    rows = [line.split(separator) for line in content.split(b"\n")]
    at, token = draw.randrange(max(map(len, rows))), draw.choice(TOKENS).encode()
    change = draw.randrange(8)
    if change == 0:
        rows = [row[:at] + row[at + 1 :] for row in rows]
    elif change == 1:
        rows = [row[at:] + row[:at] for row in rows]
    elif change == 2:
        rows = rows[draw.choice([0, 1, 1, 2]) :][: draw.choice([1, 2, 3, 999, 999])]
    elif change == 3:
        rows[1:] = draw.sample(rows[1:], len(rows) - 1)
    else:
        chosen = [rows[:1], rows[1:], draw.choices(rows, k=1), draw.choices(rows, k=9)][change - 4]
        for row in chosen:
            row[at : at + 1] = [token]
    return b"\n".join(separator.join(row) for row in rows)


def mutate_workbook(content, draw):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(changed, "w") as new:
        target = draw.choice([name for name in old.namelist() if name.startswith("xl/")])
        for name in old.namelist():
            part = old.read(name)
            if name == target and (values := list(re.finditer(rb'(?<=[">])[\w.]+(?=["<])', part))):
                found = draw.choice(values)
                part = part[: found.start()] + draw.choice(TOKENS).encode() + part[found.end() :]
            new.writestr(name, part)
    return changed.getvalue()


def damaged_file(name, content, draw):
    if name.endswith(".xlsx") and draw.random() < 0.8:
        content = mutate_workbook(content, draw)
    else:
        for _ in range(draw.choice([1, 1, 2, 3, 6])):
            content = draw.choice([mutate_bytes, mutate_table])(content, draw)
    if draw.random() < 0.03:
        content = mutate_bytes(gzip.compress(content, mtime=0), draw)
    elif draw.random() < 0.03:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        content = mutate_bytes(packed.getvalue(), draw)
    return named_file(name, content)


def named_file(name, content):
    file = io.BytesIO(content)
    file.name = name
    return file


def random_options(content, draw):
    columns = re.split("[,;\t]", content.decode(errors="replace").split("\n")[0].strip())
    return draw.choice([
        {"layout": draw.choice(list(LAYOUTS))},
        {role: draw.choice([*columns, ""]) for role in draw.sample(list(ROLES), 2)},
        {"skip_cleaning": draw.sample(list(CLEANING_STEPS), 4)},
        {"header": draw.random() < 0.5, "skip_rows": draw.choice([None, 0, 1, 500])},
        {"separator": draw.choice(",; \t|x"), "encoding": draw.choice(["utf-8", "utf-16", "gbk"])},
        {"item_separator": draw.choice(TOKENS), "decimal": "comma", "date_order": "month-first"},
        {"shared_ids": draw.choice(["same", "separate"]), "reused_ids": "separate"},
        {"similar_names": "same", "empty_cells": "nothing", "negatives": "sales"},
        {"product_tables": damaged_file("products.csv", content, draw)},
    ])  # fmt: skip


def try_input(seed):
    """Read the input that this seed makes. Anything but "baskets" or "refused" is raised."""
    draw = random.Random(seed)
    case = draw.choices(cases(), [len(files) ** 2 for files in cases()])[0]
    name, content = draw.choice(case)
    files = [damaged_file(*one, draw) if one[0] == name else named_file(*one) for one in case]
    if draw.random() < 0.15:
        files.append(damaged_file(*draw.choice([(name, content), draw.choice(cases())[0]]), draw))
    options = random_options(content, draw) if draw.random() < 0.25 else {}
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            reading = read_export(files, **options)
    except QuestionError as asked:
        with suppress(QuestionError):  # an answer may lead to a question on something else
            read_export(files, **options | {asked.option: draw.choice(asked.choices)})
        return "refused"
    except InputError:
        return "refused"
    baskets, account = reading.baskets, reading.account
    assert account.rows_read == account.rows_used + sum(part.rows for part in account.left_out)
    assert list(baskets.items) == sorted(set(baskets.items) - {""})
    assert all(basket == sorted(set(basket)) for basket in baskets.to_lists())
    assert baskets.item_counts.all()
    for money in (baskets.amounts, baskets.profits):
        assert money is None or (len(money) == len(baskets.codes) and np.isfinite(money).all())
    for column in (baskets.ids, baskets.dates, baskets.customers, *baskets.segments.values()):
        assert column is None or len(column) == len(baskets)
    return "baskets"


def main(inputs=100_000, first_seed=0):
    outcomes, faults, slowest = Counter(), set(), 0
    for seed in range(first_seed, first_seed + inputs):
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        started = time.perf_counter()
        try:
            outcomes[try_input(seed)] += 1
        except Exception as error:
            outcomes["crashed"] += 1
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if ".venv" not in frame.filename][-1]
            if (place := f"{Path(ours.filename).name}:{ours.lineno}") not in faults:
                faults.add(place)
                print(f"Seed {seed}, {place} `{ours.line}`: {error!r:.150}", flush=True)
        slowest = max(slowest, time.perf_counter() - started)
    faulthandler.cancel_dump_traceback_later()
    counts = [f"{outcomes[outcome]:,}" for outcome in ("baskets", "refused", "crashed")]
    header = ["Inputs", "Baskets", "Refused", "Crashed", "Slowest"]
    print_table("Fuzzing the reader", header, [[f"{inputs:,}", *counts, f"{slowest:.1f} s"]])
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
