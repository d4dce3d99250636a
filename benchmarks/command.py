"""The command as a whole process, and its exports: python -m benchmarks.command"""

import io
import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import pandas as pd

import arm_dash
from benchmarks.jobs import PLAIN_READING
from benchmarks.timing import DATA, best_of, print_table, run_process

COMMAND = [sys.executable, "-m", "arm_dash"]
SMALL_FILE = Path(__file__).parents[1] / "data" / "five_invoices.csv"
# Only what this run loads. numba itself imports scipy.linalg when it first loads a kernel.
DEPENDENCIES = "import numba, numpy, pandas, pyarrow.csv, scipy.linalg"

# The script of the tutorials, with mlxtend's faster miner. Its only cleaning is of names.
USUAL_SCRIPT = """
import os
import sys
from unittest.mock import patch
import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder

lines = pd.read_csv(sys.argv[1], dtype={"InvoiceNo": str}).dropna(subset=["Description"])
lines = lines[lines["Quantity"] > 0]
names = lines["Description"].str.strip().str.replace(" +", " ", regex=True).str.upper()
baskets = names.groupby(lines["InvoiceNo"]).agg(list).tolist()
encoder = TransactionEncoder()
table = pd.DataFrame(encoder.fit_transform(baskets), columns=encoder.columns_)
itemsets = fpgrowth(table, min_support=79.5 / len(table), max_len=4, use_colnames=True)
rules = association_rules(itemsets, len(table), min_threshold=0)
rules = rules[rules["consequents"].map(len) == 1]
rules["count"] = (rules["support"] * len(table)).round().astype(int)
for side in ("antecedents", "consequents"):
    rules[side] = rules[side].map(lambda names: " + ".join(sorted(names)))
rules.to_csv(sys.argv[2], index=False)
"""
SETTINGS = ["--min-count", 80, "--max-length", 4, "--include-charges"]
PLAIN_FLAGS = [f"--skip-cleaning={step}" for step in PLAIN_READING["skip_cleaning"]]


def fastest(argv, repeats):
    return min(run_process(argv)[:2] for _ in range(repeats))


def counted_rules(path):
    """Each rule's count. The command keeps a name's letter case, and quotes one that holds a +."""
    rules = pd.read_csv(path)
    return sorted(
        (*(sorted(side.upper().replace('"', "").split(" + ")) for side in sides), count)
        for *sides, count in rules[["antecedents", "consequents", "count"]].to_numpy().tolist()
    )


def start_up():
    commands = {
        "imports": [sys.executable, "-c", DEPENDENCIES],
        "rules": [*COMMAND, "rules", SMALL_FILE],
        "help": [*COMMAND, "--help"],
    }
    rounds = [{name: run_process(argv)[0] for name, argv in commands.items()} for _ in range(7)]
    imports, rules, helps = pd.DataFrame(rounds).min()
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        first = run_process(commands["rules"])[0]
    print_table(
        "Start-up",
        ["Process", "Seconds", "Against the imports", "Target"],
        [
            [f"`{DEPENDENCIES}`", f"{imports:.2f}", "", ""],
            [
                "`arm-dash rules five_invoices.csv`",
                f"{rules:.2f}",
                f"{rules / imports:.2f}×",
                "1.5× at most",
            ],
            [
                "The same, the first time after installing",
                f"{first:.2f}",
                f"{first / imports:.2f}×",
                "",
            ],
            ["`arm-dash --help`", f"{helps:.2f}", f"{helps / imports:.2f}×", ""],
        ],
    )


def file_to_csv(folder):
    sales, theirs, ours = DATA / "online_retail.csv", folder / "theirs.csv", folder / "ours.csv"
    usual, usual_peak = fastest([sys.executable, "-c", USUAL_SCRIPT, sales, theirs], 1)
    rows = [["pandas and mlxtend", f"{usual:.1f}", f"{usual_peak / 1e6:,.0f}", "", ""]]
    for name, flags in {"the same reading": PLAIN_FLAGS, "all its cleaning": []}.items():
        seconds, peak = fastest([*COMMAND, "rules", sales, *SETTINGS, *flags, "-o", ours], 3)
        if flags:
            assert counted_rules(ours) == counted_rules(theirs)
        figures = [f"{seconds:.2f}", f"{peak / 1e6:,.0f}", f"{usual / seconds:.1f}×"]
        rows.append([f"arm-dash with evidence and {name}", *figures, "10× at least"])
    header = ["Process", "Seconds", "Peak MB", "As fast", "Target"]
    print_table("File to CSV: online_retail.csv, count 80, length 4", header, rows)


def exports():
    reading = arm_dash.read_export(DATA / "online_retail.csv")
    settings = arm_dash.Settings(min_count=50, top=1_000_000)
    rules = arm_dash.find_rules(reading.baskets, settings)
    few = rules.head(5_000)

    def with_pandas(frame, write, **options):
        sides = {side: frame[side].map(" + ".join) for side in ("antecedents", "consequents")}
        getattr(frame.assign(**sides), write)(content := io.BytesIO(), index=False, **options)
        return content.getvalue()

    csv_seconds, ours = best_of(lambda: arm_dash.to_csv(rules), 3)
    pandas_csv, theirs = best_of(lambda: with_pandas(rules, "to_csv"), 1)
    figures = [pd.read_csv(io.BytesIO(side)).iloc[:, 2:] for side in (ours, theirs)]
    pd.testing.assert_frame_equal(*figures, check_dtype=False)
    timings = [
        ("CSV", rules, csv_seconds, pandas_csv),
        ("JSON", rules, best_of(lambda: arm_dash.to_json(rules), 2)[0], None),
        (
            "Workbook",
            few,
            best_of(lambda: arm_dash.to_workbook(few, reading, settings), 2)[0],
            best_of(lambda: with_pandas(few, "to_excel", engine="xlsxwriter"), 2)[0],
        ),
        (
            "Report",
            rules,
            best_of(lambda: arm_dash.to_report(rules, reading, settings), 2)[0],
            None,
        ),
    ]
    print_table(
        "Exports of online_retail.csv's rules",
        ["Export", "Rules", "Seconds", "As fast as pandas' writer"],
        [
            [name, f"{len(frame):,}", f"{seconds:.2f}", f"{peer / seconds:.1f}×" if peer else ""]
            for name, frame, seconds, peer in timings
        ],
    )


if __name__ == "__main__":
    start_up()
    with tempfile.TemporaryDirectory() as scratch:
        file_to_csv(Path(scratch))
    exports()
