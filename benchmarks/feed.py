"""Recommendations against a scipy sparse product, and the time and memory of ideas and the feed.

Give a number of lines, such as 10000000, to try a larger synthetic shop as well.
"""

import json
import pickle
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from arm_dash import read_baskets
from arm_dash.analysis.holdout import backtest
from arm_dash.analysis.ideas import find_ideas
from arm_dash.analysis.recommendations import recommend
from arm_dash.synthetic import LINES_PER_BASKET, write_shop
from benchmarks.timing import DATA, best_of, print_table, run_process

TOP = 5
PRODUCTS = 50_000
QUESTIONS = {
    "Ideas": find_ideas,
    "Feed": recommend,
    "Distinctive feed": lambda baskets: recommend(baskets, ranking="distinctive"),
    "Backtest": backtest,
}


def scipy_feed(baskets):
    """Each product's best five by one weighted sparse product, with no names, counts or filling."""
    shape = (len(baskets), len(baskets.items))
    weights = np.repeat(baskets.sizes**-0.25, baskets.sizes)
    held = csr_array((weights, baskets.codes, baskets.offsets), shape)
    together = held.T.tocsr() @ held
    best = []
    for item in range(shape[1]):
        row = slice(together.indptr[item], together.indptr[item + 1])
        partners = together.indices[row]
        scores = np.where(partners == item, 0, -together.data[row])
        chosen = np.argpartition(scores, min(TOP, len(scores) - 1))[:TOP]
        best.append(partners[chosen[np.argsort(scores[chosen])]])
    return best


def time_question(path, question):
    """In a process of its own, so that its memory is its own. Each run finds the ranges anew."""
    baskets = pickle.loads(Path(path).read_bytes())
    print(json.dumps(best_of(lambda: QUESTIONS[question](replace(baskets)), 2)[0]))


def shop(folder, lines):
    path = folder / "shop.parquet"
    write_shop(path, lines // LINES_PER_BASKET, products=PRODUCTS)
    return read_baskets(path)


def main(*more_lines):
    ratios, costs = [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = {"online_retail.csv": read_baskets(DATA / "online_retail.csv")}
        for lines in (1_000_000, *map(int, more_lines)):
            files[f"synthetic, {lines:,} lines"] = shop(folder, lines)
        for title, baskets in files.items():
            theirs = best_of(lambda baskets=baskets: scipy_feed(baskets), 3)[0]
            ours = best_of(lambda baskets=baskets: recommend(baskets, TOP), 3)[0]
            times = [f"{1000 * seconds:,.0f} ms" for seconds in (theirs, ours)]
            ratios.append([title, f"{baskets.distinct_items:,}", *times, f"{theirs / ours:.1f}×"])
            (folder / "baskets").write_bytes(pickle.dumps(baskets))
            cells = []
            for question in QUESTIONS:
                argv = [
                    sys.executable,
                    "-m",
                    "benchmarks.feed",
                    "one",
                    folder / "baskets",
                    question,
                ]
                _, peak, seconds = run_process(argv)
                cells.append(f"{json.loads(seconds):.2f} s, {peak / 1e9:.2f} GB")
            costs.append([title, *cells])
    print_table(
        "The feed against scipy", ["Data", "Products", "scipy", "arm-dash", "Ratio"], ratios
    )
    print_table("From loaded baskets: time, and the process's peak", ["Data", *QUESTIONS], costs)


if __name__ == "__main__":
    if sys.argv[1:2] == ["one"]:
        time_question(*sys.argv[2:])
    else:
        main(*sys.argv[1:])
