"""Loaded baskets to a table of rules, against pyfim (Borgelt's C code) at its best."""

import os
from collections import Counter
from statistics import geometric_mean
from unittest.mock import patch

import fim

from arm_dash import find_rules
from benchmarks.jobs import OTHER_JOBS, SALES_JOBS, TARGET_JOBS
from benchmarks.timing import best_of, print_table


def time_pyfim(job, repeats):
    """The fastest of pyfim's three algorithms: its seconds, its name and its rules."""
    lists = job.baskets.to_lists()
    options = {
        "target": "r",
        "supp": -job.min_count,
        "conf": 100 * job.min_confidence,
        "zmin": 2,
        "zmax": job.max_length or -1,
        "report": "aCl",
        "mode": "o",
    }
    times = {
        miner.__name__: best_of(lambda miner=miner: len(miner(lists, **options)), 1)[0]
        for miner in (fim.eclat, fim.fpgrowth, fim.apriori)
    }
    name = min(times, key=times.get)
    seconds, rules = best_of(lambda: getattr(fim, name)(lists, **options), repeats)
    return seconds, name, Counter((tuple(sorted(a)), (b,), count) for b, a, count, _, _ in rules)


def time_ours(job, expected, repeats, **changes):
    seconds, rules = best_of(lambda: find_rules(job.baskets, **job.settings, **changes), repeats)
    found = Counter(zip(rules["antecedents"], rules["consequents"], rules["count"], strict=True))
    assert found == expected, f"{job}: {len(found):,} rules, but pyfim has {len(expected):,}"
    return seconds


def measure(job, repeats):
    """A row for the table, and the speed-ups without and with evidence."""
    theirs, name, expected = time_pyfim(job, repeats)
    ours = time_ours(job, expected, repeats, evidence=False)
    with patch.dict(os.environ, ARM_DASH_THREADS="1"):
        one_thread = time_ours(job, expected, repeats, evidence=False)
    with_evidence = time_ours(job, expected, repeats)
    cells = [
        f"{1000 * seconds:,.0f} ms, {theirs / seconds:.1f}×"
        for seconds in (ours, one_thread, with_evidence)
    ]
    row = [job, f"{len(expected):,}", f"{1000 * theirs:,.0f} ms ({name})", *cells]
    return row, theirs / ours, theirs / with_evidence


def main():
    header = [
        "Job (count, confidence, length)",
        "Rules",
        "pyfim",
        "arm-dash",
        "One thread",
        "With evidence",
    ]
    rows, ratios, evidence_ratios = zip(*(measure(job, 7) for job in TARGET_JOBS), strict=True)
    print_table("Mining against pyfim", header, rows)
    on_sales = min(evidence_ratios[TARGET_JOBS.index(job)] for job in SALES_JOBS)
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}× (target 5×).")
    print(f"Least {min(ratios):.1f}× (target 3×).")
    print(f"With evidence on the sales data, least {on_sales:.1f}× (target 2×).")
    print_table("Other jobs", header, [measure(job, 2)[0] for job in OTHER_JOBS])


if __name__ == "__main__":
    main()
