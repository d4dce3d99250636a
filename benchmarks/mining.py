"""Loaded baskets to a table of rules, against pyfim (Borgelt's C code) at its best."""

import os
from collections import Counter
from statistics import geometric_mean
from typing import NamedTuple
from unittest.mock import patch

import fim

from arm_dash import find_rules
from arm_dash.baskets import Baskets
from arm_dash.measures.verdicts import checks_of
from benchmarks.jobs import OTHER_JOBS, TARGET_JOBS, Job
from benchmarks.timing import best_of, print_table

SLOW_SECONDS = 0.1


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


def time_ours(job, baskets, expected, repeats, **changes):
    seconds, rules = best_of(lambda: find_rules(baskets, **job.settings, **changes), repeats)
    found = Counter(zip(rules["antecedents"], rules["consequents"], rules["count"], strict=True))
    assert found == expected, f"{job}: {len(found):,} rules, but pyfim has {len(expected):,}"
    return seconds


class Timing(NamedTuple):
    """Seconds for one job. Only `with_checks` has the file's customers, dates and money."""

    job: Job
    rules: int
    peer: str
    theirs: float
    bare: float
    one_thread: float
    with_evidence: float
    with_checks: float | None

    def row(self):
        cells = [
            f"{1000 * seconds:,.0f} ms, {self.theirs / seconds:.1f}×" if seconds else ""
            for seconds in (self.bare, self.one_thread, self.with_evidence, self.with_checks)
        ]
        return [self.job, f"{self.rules:,}", f"{1000 * self.theirs:,.0f} ms ({self.peer})", *cells]


def measure(job, repeats):
    theirs, peer, expected = time_pyfim(job, repeats)
    whole = job.baskets
    products_only = Baskets(whole.offsets, whole.codes, whole.items)
    bare = time_ours(job, whole, expected, repeats, evidence=False)
    with patch.dict(os.environ, ARM_DASH_THREADS="1"):
        one_thread = time_ours(job, whole, expected, repeats, evidence=False)
    with_evidence = time_ours(job, products_only, expected, repeats)
    with_checks = time_ours(job, whole, expected, repeats) if checks_of(whole) else None
    return Timing(job, len(expected), peer, theirs, bare, one_thread, with_evidence, with_checks)


def target_row(what, timings, figure, summary, target):
    ratios = [timing.theirs / getattr(timing, figure) for timing in timings]
    return [what, len(ratios), f"{summary(ratios):.1f}×" if ratios else "", f"{target}×"]


def main():
    header = ["Job (count, confidence, length)", "Rules", "pyfim", "arm-dash", "One thread"]
    header += ["With evidence", "With checks and money"]
    main_jobs = [measure(job, 7) for job in TARGET_JOBS]
    print_table("Mining against pyfim", header, [timing.row() for timing in main_jobs])
    other_jobs = [measure(job, 3) for job in OTHER_JOBS]
    print_table("Other jobs", header, [timing.row() for timing in other_jobs])
    slow = [timing for timing in main_jobs + other_jobs if timing.theirs > SLOW_SECONDS]
    public = [timing for timing in slow if not timing.job.data.startswith("synthetic")]
    checked = [timing for timing in main_jobs + other_jobs if timing.with_checks]
    slow_checked = [timing for timing in slow if timing.with_checks]
    targets = [
        ("Bare, first table, least", main_jobs, "bare", min, 3),
        ("Bare, first table, geometric mean", main_jobs, "bare", geometric_mean, 5),
        ("Evidence, pyfim over 100 ms, least", slow, "with_evidence", min, 2),
        ("Evidence, pyfim over 100 ms, geometric mean", slow, "with_evidence", geometric_mean, 5),
        ("The same without the synthetic jobs", public, "with_evidence", geometric_mean, 5),
        ("Checks and money, pyfim over 100 ms, least", slow_checked, "with_checks", min, 1.5),
        ("The same with the quicker jobs", checked, "with_checks", min, 1.5),
    ]
    rows = [target_row(*target) for target in targets]
    print_table("Targets", ["What", "Jobs", "As fast as pyfim", "Target"], rows)


if __name__ == "__main__":
    main()
