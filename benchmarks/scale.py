"""A hundred million lines, from a file to rules with evidence, against DuckDB only grouping them.

python -m benchmarks.scale [LINES]     needs about 9 GB of temporary disk space
"""

import sys
import tempfile
from pathlib import Path

from arm_dash.synthetic import LINES_PER_BASKET, write_shop
from benchmarks.timing import print_table, run_process

PRODUCTS = 50_000

OURS = """
import sys, time, arm_dash
started = time.perf_counter()
baskets = arm_dash.read_baskets(sys.argv[1])
reading = time.perf_counter() - started
rules = arm_dash.find_rules(baskets)
print(len(baskets), len(baskets.codes), len(rules), (rules["evidence"] == "strong").sum(), reading)
"""

DUCKDB = """
import sys, duckdb
path, folder = sys.argv[1:]
database = duckdb.connect(config={"temp_directory": folder, "autoinstall_known_extensions": False})
database.execute("SET enable_progress_bar = false")
lines = database.read_csv(path) if path.endswith(".csv") else database.read_parquet(path)
database.execute("CREATE TABLE baskets AS SELECT list(Product) items FROM lines GROUP BY Receipt")
print(*database.execute("SELECT count(*), sum(len(items)) FROM baskets").fetchone())
"""


def measure(path, lines):
    write_shop(path, lines // LINES_PER_BASKET, products=PRODUCTS)
    seconds, peak, printed = run_process([sys.executable, "-c", OURS, path])
    peer_seconds, peer_peak, counted = run_process(
        [sys.executable, "-c", DUCKDB, path, path.parent]
    )
    path.unlink()
    *counts, rules, strong, reading = printed.split()
    assert counts == counted.split(), (counts, counted)
    row = [
        path.suffix[1:],
        f"{int(counts[1]):,}",
        f"{int(rules):,} ({int(strong):,})",
        f"{seconds:.1f} s ({float(reading):.1f} s)",
        f"{peak / 1e9:.2f} GB",
        f"{peer_seconds:.1f} s, {peer_peak / 1e9:.1f} GB",
        f"{seconds / peer_seconds:.2f}×",
    ]
    return seconds, peak, row


def main(lines=100_000_000):
    rows, growth = [], []
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder, "warm.csv"), 500_000)  # compiles the kernels
        for kind in ("csv", "parquet"):
            small, large = (measure(Path(folder, f"shop.{kind}"), n) for n in (lines // 10, lines))
            rows += [small[2], large[2]]
            growth.append([kind, f"{large[0] / small[0]:.1f}×", f"{large[1] / small[1]:.1f}×"])
    header = ["Format", "Lines", "Rules (strong)", "Time (reading)", "Memory", "DuckDB", "Ratio"]
    print_table(
        "File to rules with evidence (target: under 5 GB, within 2× of DuckDB)", header, rows
    )
    print_table("Ten times the lines (target: at most 12×)", ["Format", "Time", "Memory"], growth)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
