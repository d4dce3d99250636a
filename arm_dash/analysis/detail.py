"""Everything about one rule: its counts, its working, its baskets, its trend and its worth."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from arm_dash.analysis.find import prepare, table_of
from arm_dash.analysis.findings import describe_rule
from arm_dash.analysis.item_lists import ItemLists
from arm_dash.analysis.scope import days_of, needs
from arm_dash.arrays import Bools, Dates
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.measures.money import money_of, spend_on_offers, worth_in_words
from arm_dash.measures.off_sale import off_sale
from arm_dash.mining.holders import holders_of_flags
from arm_dash.questions import QUESTIONS
from arm_dash.settings import Rule, Settings
from arm_dash.wording import counted, listed, money, percent, ratio

_EXAMPLES = 20
_SIZE_GROUPS = 6
_SIMPLER_UP_TO = 3  # products in the antecedent, besides rules that drop just one


@dataclass(frozen=True)
class RuleDetail:
    rule: Rule
    row: dict[str, Any]  # the rule table's columns, and the interval for lift
    basket_total: int
    sentence: str
    lift_working: str
    two_by_two: pd.DataFrame
    examples: pd.DataFrame  # baskets that hold the rule
    by_size: pd.DataFrame  # how often the consequent is bought with and without the antecedent
    customers: int | None  # different known customers in the rule's baskets
    top_customer_share: float | None  # of the rule's baskets, from the one who has most
    simpler: Rule | None
    simpler_note: str | None


def rule_detail(
    baskets: Baskets, rule: Rule, settings: Settings | None = None, **changes: Any
) -> RuleDetail:
    """One rule in full, counted afresh whatever the thresholds."""
    baskets, settings = prepare(baskets, settings, changes)
    has_a, has_b = baskets_with_sides(baskets, rule)
    table = table_of(baskets, [rule, *_shorter(rule)], settings)
    rows = table.frame(
        None, settings.changed(measures=("lift_low", "lift_high", *settings.measures))
    ).to_dict("records")
    row = {str(name): value for name, value in rows[0].items()}
    customers, top_share = _customers(baskets, has_a & has_b)
    simpler, note = _simpler(row, rows[1:])
    return RuleDetail(
        rule=table.rule(0),
        row=row,
        basket_total=len(baskets),
        sentence=describe_rule(row),
        lift_working=_lift_working(row, len(baskets)),
        two_by_two=_two_by_two(has_a, has_b),
        examples=_examples(baskets, has_a & has_b),
        by_size=_by_size(baskets, has_a, has_b, len(rule.antecedents)),
        customers=customers,
        top_customer_share=top_share,
        simpler=simpler,
        simpler_note=note,
    )


def rule_baskets(
    baskets: Baskets, rule: Rule, settings: Settings | None = None, **changes: Any
) -> pd.DataFrame:
    """Every basket that holds both sides of a rule, with its number, date, store and products."""
    baskets, settings = prepare(baskets, settings, changes)
    return _listed_baskets(baskets, np.logical_and(*baskets_with_sides(baskets, rule)))


def baskets_with_sides(baskets: Baskets, rule: Rule) -> list[Bools]:
    """Which baskets hold each side of a rule; none, if the data lacks one of its products."""
    if not isinstance(rule, Rule):
        raise InputError('Give the rule as arm_dash.Rule("Gin", "Tonic water").')
    return [
        np.zeros(len(baskets), np.bool_)
        if None in map(baskets.find, side)
        else baskets.holding(baskets.codes_of(side))
        for side in (rule.antecedents, rule.consequents)
    ]


def rates_by(labels: Any, has_a: Bools, has_b: Bools) -> pd.DataFrame:
    """A rule's figures among the baskets of each label. `baseline` is its consequent's share."""
    flags = {"antecedent_count": has_a, "consequent_count": has_b, "count": has_a & has_b}
    rates = pd.DataFrame({"baskets": 1, **flags}).groupby(pd.Series(labels), observed=True).sum()
    rates["support"] = rates["count"] / rates["baskets"]
    rates["confidence"] = rates["count"] / rates["antecedent_count"]
    rates["baseline"] = rates["consequent_count"] / rates["baskets"]
    return rates.assign(lift=rates["confidence"] / rates["baseline"])


def _lift_working(row: dict[str, Any], n: int) -> str:
    a, b, c = row["antecedent_count"], row["consequent_count"], row["count"]
    if not a or not b:
        return "Lift is undefined: one side is in no basket."
    return (
        f"lift = confidence ÷ usual rate = ({c:,} / {a:,}) ÷ ({b:,} / {n:,}) "
        f"= {percent(c / a)} ÷ {percent(b / n)} = {ratio(row['lift'])}"
    )


def _two_by_two(has_a: Bools, has_b: Bools) -> pd.DataFrame:
    everything = np.ones_like(has_a)
    rows = {"With Bought": has_a, "Without Bought": ~has_a, "Total": everything}
    columns = {"With Also bought": has_b, "Without Also bought": ~has_b, "Total": everything}
    counts = [[(row & column).sum() for column in columns.values()] for row in rows.values()]
    return pd.DataFrame(counts, list(rows), list(columns))


def _listed_baskets(baskets: Baskets, members: Bools) -> pd.DataFrame:
    some = baskets.select(members)
    numbers = pa.array(np.flatnonzero(members) + 1).cast(pa.string())
    columns: dict[str, Any] = {"basket": (numbers if some.ids is None else some.ids).to_pandas()}
    if some.dates is not None:
        columns["date"] = some.dates
    if some.store_column:
        columns["store"] = some.segments[some.store_column]
    lists = pa.ListArray.from_arrays(some.offsets, some.item_array.take(some.codes))
    return pd.DataFrame(columns | {"items": ItemLists(lists, np.arange(len(some)))})


def _examples(baskets: Baskets, has_both: Bools) -> pd.DataFrame:
    """The smallest baskets, in which the rule is easiest to see."""
    smallest = np.argsort(baskets.sizes[has_both], kind="stable")[:_EXAMPLES]
    examples = _listed_baskets(baskets, has_both).take(smallest).reset_index(drop=True)
    return examples.assign(items=pd.Series(list(map(list, examples["items"])), dtype=object))


def _by_size(baskets: Baskets, has_a: Bools, has_b: Bools, antecedent_length: int) -> pd.DataFrame:
    """Sizes count the products besides the antecedent, in groups of about equal weight."""
    others = baskets.sizes - antecedent_length * has_a
    informative = others[has_a & (others > 0)]
    edges = np.empty(0, np.int64)
    if len(informative):
        shares = np.linspace(0, 1, _SIZE_GROUPS + 1)[1:]
        edges = np.unique(np.quantile(informative, shares, method="inverted_cdf"))
    group = np.searchsorted(np.concatenate([[0], edges]), others)

    def by_group(mask: Bools) -> Any:
        return pd.Series(np.bincount(group[mask], minlength=len(edges) + 2)[1:-1])

    lows = np.concatenate([[0], edges])[:-1] + 1
    sizes = [
        f"{low}–{high}" if low < high else str(low) for low, high in zip(lows, edges, strict=True)
    ]
    return pd.DataFrame(
        {
            "size": sizes,
            "baskets_with": by_group(has_a),
            "baskets_without": by_group(~has_a),
            "rate_with": by_group(has_a & has_b) / by_group(has_a),
            "rate_without": by_group(~has_a & has_b) / by_group(~has_a),
        }
    )


def _customers(baskets: Baskets, has_both: Bools) -> tuple[int | None, float | None]:
    if baskets.customers is None:
        return None, None
    known = baskets.customers[has_both & (baskets.customers >= 0)]
    _, visits = np.unique(known, return_counts=True)
    return len(visits), float(visits.max() / has_both.sum()) if len(visits) else None


def _shorter(rule: Rule) -> list[Rule]:
    longest = len(rule.antecedents) - 1
    lengths = [length for length in range(1, longest + 1) if not _SIMPLER_UP_TO < length < longest]
    parts = (part for length in lengths for part in combinations(rule.antecedents, length))
    return [Rule(part, rule.consequents) for part in parts]


def _simpler(row: dict[str, Any], shorter: list[Any]) -> tuple[Rule | None, str | None]:
    """The shortest rule that is at least as confident; else, if the rule shows nothing of its own,
    the most confident shorter one, provided that it shows something or comes close.
    """
    if not shorter or not row["count"]:
        return None, None
    as_good = [other for other in shorter if other["confidence"] >= row["confidence"]]
    best = as_good[0] if as_good else max(shorter, key=lambda other: other["confidence"])
    if not as_good and (row.get("evidence") != "none" or best["lift"] <= 1):
        return None, None
    rule = Rule(best["antecedents"], best["consequents"])
    added = listed([name for name in row["antecedents"] if name not in rule.antecedents])
    figures = f"{rule} already has confidence {percent(best['confidence'])}."
    if as_good:
        return rule, f"{figures} Adding {added} does not raise it, so this rule is redundant."
    return rule, f"{figures} Adding {added} is not shown to add more than basket size would."


def rule_trend(
    baskets: Baskets, rule: Rule, settings: Settings | None = None, **changes: Any
) -> pd.DataFrame:
    """Counts, confidence, the usual rate (`baseline`) and lift for each period with baskets.

    `period` is its first day. `attrs["period"]` is "day", "week", "month" or "year".
    """
    baskets, settings = prepare(baskets, settings, changes)
    unit, periods = _periods(days_of(baskets))
    rates = rates_by(periods, *baskets_with_sides(baskets, rule))
    trend = rates.drop(columns="support").reset_index(names="period")
    trend.attrs = {"period": unit}
    return trend


def _periods(days: Dates) -> tuple[str, Dates]:
    """The finest unit that gives a readable number of periods, and each day's period."""
    span = (np.nanmax(days) - np.nanmin(days)).astype(int)
    if span <= 21:
        return "day", days
    if span <= 120:
        return "week", np.busday_offset(days, 0, roll="backward", weekmask="Mon")
    if span <= 5 * 366:
        return "month", days.astype("datetime64[M]")
    return "year", days.astype("datetime64[Y]")


@dataclass(frozen=True)
class WhatIf:
    missed_baskets: int  # with the antecedent but not the consequent, while that was on sale
    conversion: float
    median_spend: float  # NaN, as is the revenue, if the consequent never has a price
    revenue: float
    profit: float | None
    sentence: str
    figures: pd.DataFrame = field(compare=False, repr=False)  # the same as one row


def what_if(
    baskets: Baskets,
    rule: Rule,
    conversion: float,
    settings: Settings | None = None,
    **changes: Any,
) -> WhatIf:
    """Missed baskets × conversion × the median spend on the consequent.

    The median, because a few wholesale orders can put the mean at many times a usual purchase.
    """
    baskets, settings = prepare(baskets, settings, changes)
    [conversion] = QUESTIONS["what-if"].checked(conversion=conversion)
    if baskets.amounts is None:
        raise needs("prices", "The what-if needs")
    has_a, has_b = baskets_with_sides(baskets, rule)
    has_both = has_a & has_b
    if not has_both.any():
        raise InputError("No basket holds this rule, so there is no spend to go by. Pick another.")
    # Each side becomes one item, which makes the rule an offer like those of `find_ideas`.
    sides = np.column_stack([has_a, has_b])
    holders, offer, count = holders_of_flags(sides), np.array([[0, 1]]), np.array([has_both.sum()])
    entries, owners = baskets.entries_of(baskets.codes_of(rule.consequents))
    spends = {}
    for kind, values in money_of(baskets).items():
        # A blank for one of several products leaves the basket's total unknown.
        known = np.where(values[entries], values[entries], np.nan)
        totals = np.asarray(np.bincount(owners, known, len(baskets)), np.float64)
        spends[kind] = spend_on_offers(holders, offer, count, totals[sides.nonzero()[0]])
    medians = {kind: float(spend.median[0]) for kind, spend in spends.items()}
    off = off_sale(baskets, holders, offer)
    missed = int(has_a.sum() - count[0] - off.baskets[0])
    gains = {kind: missed * conversion * median for kind, median in medians.items()}
    price = f"at the median spend of {money(medians['revenue'])}"
    if borrowed := spends["revenue"].borrowed[0]:
        price += f" in the {counted(borrowed, 'basket')} with a price for it"
    if np.isnan(medians["revenue"]):
        price = "at an unknown price"
    sentence = (
        f"If {percent(conversion)} of the {counted(missed, 'basket')} with "
        f"{listed(rule.antecedents)} but not {listed(rule.consequents)} added it, {price}, "
        f"that would be {worth_in_words(missed * conversion, gains)}.{off.remark(0)} "
        "The share is an assumption, not a forecast."
    )
    given = {"missed_baskets": missed, "conversion": conversion, "median_spend": medians["revenue"]}
    figures = pd.DataFrame([given | {f"{kind}_gain": gain for kind, gain in gains.items()}])
    spend, revenue, profit = medians["revenue"], gains["revenue"], gains.get("profit", np.nan)
    known_profit = None if np.isnan(profit) else profit
    return WhatIf(missed, conversion, spend, revenue, known_profit, sentence, figures)
