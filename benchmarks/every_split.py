"""Every split of every itemset, against mlxtend's fpgrowth and association_rules.

Each side runs in a process of its own. Memory is how far that process grows during the work.
"""

import hashlib
import json
import sys
import threading
import time

import numpy as np
import pandas as pd
import psutil

from arm_dash import find_rules
from benchmarks.jobs import TARGET_JOBS
from benchmarks.timing import best_of, print_table, run_process


def ours(job):
    find_rules(job.baskets, min_support=1, evidence=False)  # loads the compiled code
    return lambda: find_rules(job.baskets, **job.settings, max_consequent=None, evidence=False)


def theirs(job):
    from mlxtend.frequent_patterns import association_rules, fpgrowth
    from mlxtend.preprocessing import TransactionEncoder

    lists = job.baskets.to_lists()

    def work():
        encoder = TransactionEncoder()
        table = pd.DataFrame(encoder.fit_transform(lists), columns=encoder.columns_, copy=False)
        support = (job.min_count - 0.5) / len(lists)
        itemsets = fpgrowth(table, support, use_colnames=True, max_len=job.max_length)
        return association_rules(itemsets, min_threshold=job.min_confidence - 1e-12)

    return work


def with_growth(work):
    """Seconds, peak growth in resident bytes, and the result."""
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not done.is_set():
            sizes.append(process.memory_info().rss)
            time.sleep(0.002)

    threading.Thread(target=watch, daemon=True).start()
    seconds, result = best_of(work, 1)
    done.set()
    return seconds, max(*sizes, process.memory_info().rss) - sizes[0], result


def run_side(side, job):
    work = {"ours": ours, "theirs": theirs}[side](job)
    seconds, growth, rules = with_growth(work)
    if side == "ours":
        seconds, _ = best_of(work)
    counts = np.rint(rules["support"] * len(job.baskets)).astype(int)
    sides = zip(rules["antecedents"], rules["consequents"], counts, strict=True)
    text = "\n".join(sorted(f"{sorted(map(str, a))}{sorted(map(str, b))}{c}" for a, b, c in sides))
    print(json.dumps([seconds, growth, len(rules), hashlib.sha256(text.encode()).hexdigest()]))


def main():
    rows = []
    for number, job in enumerate(TARGET_JOBS):
        (seconds, growth, *result), (peer_seconds, peer_growth, *peer_result) = (
            json.loads(run_process([sys.executable, "-m", __spec__.name, side, number])[2])
            for side in ("ours", "theirs")
        )
        assert result == peer_result, f"{job}: the rules differ"
        rows.append(
            [
                job,
                f"{result[0]:,}",
                f"{peer_seconds:.1f} s, {peer_growth / 1e6:,.0f} MB",
                f"{1000 * seconds:.0f} ms, {growth / 1e6:,.0f} MB",
                f"{peer_seconds / seconds:.0f}×",
                f"{growth / peer_growth:.0%}",
            ]
        )
    header = ["Job", "Rules", "mlxtend", "arm-dash", "Speed (target 100×)", "Memory (target 25%)"]
    print_table("Every split against mlxtend", header, rows)


if __name__ == "__main__":
    run_side(sys.argv[1], TARGET_JOBS[int(sys.argv[2])]) if sys.argv[1:] else main()
