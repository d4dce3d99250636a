"""What is found in real baskets once every true link has been shuffled out of them."""

from dataclasses import replace

import numpy as np

from arm_dash import find_rules, read_baskets
from benchmarks.shuffle import renamed, shuffled
from benchmarks.timing import DATA, print_table

SEEDS = 20
COMMON_PAIR = 30  # expected baskets; choosing pairs by their count would favour the lucky ones


def row_for(name, min_count):
    real = read_baskets(DATA / name)
    settings = {"min_count": min_count, "max_length": 3}
    clean, medians, totals, lifted = 0, [], [], []
    for seed in range(SEEDS):
        noise = shuffled(real, seed)
        rules = find_rules(noise, **settings)
        clean += not (rules["evidence"] == "strong").any()
        totals.append(len(rules))
        lifted.append((rules["lift"] > 1.2).sum())
        pairs = find_rules(noise, min_count=COMMON_PAIR // 2, max_length=2, fold_mirrors=True)
        medians.append(pairs.loc[pairs["expected_count"] >= COMMON_PAIR, "adjusted_lift"].median())
    strong = len(find_rules(real, **settings, min_evidence="strong"))
    return [
        f"{name} ({min_count})",
        f"{np.mean(totals):,.0f}",
        f"{np.mean(lifted):,.0f}",
        f"{clean} of {SEEDS}",
        f"{min(medians):.3f}–{max(medians):.3f}",
        f"{strong:,}",
    ]


def habits_row():
    """Strong pairs in online_retail.csv, as it is and with only each customer's habits left."""
    real = read_baskets(DATA / "online_retail.csv")

    def strong(baskets):
        settings = {"min_count": 20, "max_length": 2, "fold_mirrors": True}
        return len(find_rules(baskets, **settings, min_evidence="strong"))

    ignored = ({"customers": None, "dates": None}, {"dates": None}, {})
    clean = sum(not strong(renamed(real, seed)) for seed in range(SEEDS))
    return [*(f"{strong(replace(real, **gone)):,}" for gone in ignored), f"{clean} of {SEEDS}"]


def main():
    header = [
        "Data (minimum count)",
        "Rules per shuffle",
        "With lift over 1.2",
        "Shuffles with no strong rule (target 19)",
        "Median adjusted lift (target 0.95–1.03)",
        "Strong in the real data",
    ]
    files = [("groceries.csv", 10), ("bakery.csv", 5), ("online_retail.csv", 100)]
    print_table("False findings on shuffled data", header, [row_for(*file) for file in files])
    header = ["Baskets only", "With customers (target 3,500)", "And seasons", "Renamings with none"]
    print_table("Strong pairs in online_retail.csv (20)", header, [habits_row()])


if __name__ == "__main__":
    main()
