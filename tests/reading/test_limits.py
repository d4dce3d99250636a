"""Input past a limit is refused, in a process with a cap on its memory and time."""

import gzip
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

REPORT = Path(__file__).parents[1] / "cases" / "report.xlsx"
CAPPED = """
import resource, sys
from arm_dash.errors import InputError
from arm_dash.reading.read import read_baskets
resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30,) * 2)
for path in sys.argv[1:]:
    try:
        print("read", read_baskets(path))
    except InputError as error:
        print(error)
"""
LINES = b"Order,Item\n" + b"1,Tea\n1,Jam\n2,Tea\n2,Rye\n3,Jam\n" * 200_000


def write_workbook(path, change):
    with zipfile.ZipFile(REPORT) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if "worksheets/" in name else old.read(name))


def write_zip(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sales.csv", LINES * 15)


def far_cell(xml):
    stray = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    return xml.replace(b"</sheetData>", stray + b"</sheetData>")


OVERSIZED = {
    "bomb.csv.gz": (lambda path: path.write_bytes(gzip.compress(LINES) * 1000), "unpacks to more"),
    "bomb.zip": (write_zip, "unpacks to more"),
    "bomb.xlsx": (
        lambda path: write_workbook(path, lambda xml: xml + b" " * 50_000_000),
        "unpacks to more",
    ),
    "bomb.parquet": (
        lambda path: pd.DataFrame({"order": [1] * 9_000_000}).to_parquet(path),
        "unpacks to more",
    ),
    "far.xlsx": (lambda path: write_workbook(path, far_cell), "cells in a workbook"),
    "wide.csv": (lambda path: path.write_text("a," * 200_000), "100,000 columns"),
    "endless.csv": (lambda path: path.write_text("a," * 20_000_000), "bytes in a row"),
    "cell.csv": (
        lambda path: path.write_text(f"Order,Item\n1,a\n1,{'b' * 200_000}\n"),
        "characters in a cell",
    ),
    "name.csv": (
        lambda path: path.write_text(f"Order,Item\n1,a\n1,{'b' * 3_000}\n"),
        "characters in a name",
    ),
    "basket.csv": (
        lambda path: path.write_text("Order,Item\n" + "".join(f"1,p{n}\n" for n in range(30_000))),
        "products in a basket",
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is set the Linux way")
def test_oversized_input_is_refused_and_leaves_nothing_behind(tmp_path):
    for name, (write, _) in OVERSIZED.items():
        write(tmp_path / name)

    command = [sys.executable, "-c", CAPPED, *OVERSIZED]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    assert done.returncode == 0, done.stderr
    for message, (_, limit) in zip(done.stdout.splitlines(), OVERSIZED.values(), strict=True):
        assert limit in message
    assert {path.name for path in tmp_path.iterdir()} == OVERSIZED.keys()
