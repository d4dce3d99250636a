"""How often "Did it work?" raises a false alarm, and how often its interval holds the truth."""

import numpy as np

from arm_dash import InputError, Rule, find_rules, read_baskets
from arm_dash.analysis.before_after import before_after
from arm_dash.synthetic import Promotion, shop_lines
from benchmarks.timing import DATA, print_table

SHOPS = 200
DATE, CHANCE = "2025-07-01", 0.15
CHANGED, CONTROL = ("High Street", "Harbour"), ("Retail Park", "Station")
RULES = {
    "no link": Rule("Bananas", "Crisps"),
    "a link": Rule("Bacon", "Eggs"),
    "a strong link": Rule("Spaghetti", "Pasta sauce"),
}
REAL_FILES = ("bakery.csv", "online_retail.csv", "groceries_members.csv", "field/pizza")
PLACEBO_RULES, PLACEBO_DATES = 40, 7


def shop(seed, promotion=None):
    return read_baskets(shop_lines(seed=seed, promotion=promotion))


def true_change(plain, rule, stores):
    """The promotion's chance, times the share of baskets that it can still add to."""
    has_first, has_second = (
        plain.holding(plain.codes_of(side)) for side in (rule.antecedents, rule.consequents)
    )
    reached = has_first & plain.segments["Store"].isin(stores or CHANGED + CONTROL)
    return CHANCE * (1 - has_second[reached].mean())


def synthetic_rows():
    plain = [shop(seed) for seed in range(SHOPS)]
    for kind, rule in RULES.items():
        (bought,), (also,) = rule.antecedents, rule.consequents
        for stores, control in (((), ()), (CHANGED, CONTROL)):
            truth = np.mean([true_change(baskets, rule, stores) for baskets in plain])
            alarms = general = covered = seen = 0
            for seed, baskets in enumerate(plain):
                popular = shop(seed, Promotion(None, also, CHANCE, DATE, stores=stores))
                promoted = shop(seed, Promotion(bought, also, CHANCE, DATE, stores=stores))
                alarms += before_after(baskets, rule, DATE, control=control).verdict != "unclear"
                general += before_after(popular, rule, DATE, control=control).verdict != "unclear"
                result = before_after(promoted, rule, DATE, control=control)
                covered += result.interval[0] <= truth <= result.interval[1]
                seen += result.verdict == "up"
            figures = [alarms, general, f"{100 * truth:.1f}", f"{covered / SHOPS:.1%}", seen]
            yield [f"{rule} ({kind})", len(control), *figures]


def placebo_verdicts(baskets, days_after=None):
    """The commonest pairs, each tried on dates at which nothing is known to have been done."""
    pairs = find_rules(
        baskets, max_length=2, fold_mirrors=True, evidence=False, sort_by="count", top=PLACEBO_RULES
    )
    days = np.sort(baskets.dates[~np.isnat(baskets.dates)]).astype("datetime64[D]")
    dates = days[(np.linspace(0.2, 0.8, PLACEBO_DATES) * len(days)).astype(int)]
    for sides in zip(pairs["antecedents"], pairs["consequents"], strict=True):
        for date in dates:
            end = days_after and date + days_after - 1
            try:
                yield before_after(baskets, Rule(*sides), date, end=end).verdict
            except InputError:  # the product was not on sale on both sides of the date
                continue


def placebo_row(name):
    baskets = read_baskets(DATA / name)
    runs = (np.array(list(placebo_verdicts(baskets, days))) for days in (None, 28, 7))
    return [name, *(f"{(run != 'unclear').mean():.1%} of {len(run)}" for run in runs)]


def main():
    header = [
        "Rule",
        "Control stores",
        "Verdicts with no change (target 15)",
        "Verdicts when the second product just sells more",
        "Planted rise in points",
        "Intervals that hold it (target 95%)",
        "Called up",
    ]
    print_table(f"Did it work? {SHOPS} synthetic shops", header, list(synthetic_rows()))
    header = ["Data", "To the end of the file", "For four weeks", "For one week"]
    print_table("Verdicts on arbitrary dates", header, [placebo_row(name) for name in REAL_FILES])


if __name__ == "__main__":
    main()
