"""Which rules really differ between two stores, segments or periods."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.find import mine_table, prepare
from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import in_period, in_segment, segment_name
from arm_dash.analysis.selection import select_rules
from arm_dash.analysis.sentences import counted, listed
from arm_dash.arrays import Bools
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.measures.difference import group_difference
from arm_dash.measures.money import spend_on_rules
from arm_dash.measures.significance import holm
from arm_dash.settings import Settings

__all__ = ["Comparison", "compare"]

Group = str | Sequence[Any]


@dataclass(frozen=True)
class Comparison:
    sentence: str
    labels: tuple[str, str]
    basket_totals: tuple[int, int]
    rules: pd.DataFrame  # those that differ first, by gap, with unsold products after the others


def compare(
    baskets: Baskets,
    column: str,
    first: Group,
    second: Group,
    settings: Settings | None = None,
    **changes: Any,
) -> Comparison:
    """Mine two groups of baskets pooled, and test each rule for a difference between them.

    With a store or segment column, a group is a value or a list of values. With "date", it is a
    (first day, last day) pair. A difference in basket size alone does not count as one.
    """
    settings = _unrestricted(baskets, column, (settings or Settings()).changed(**changes))
    baskets, settings = prepare(baskets, settings, {"evidence": True})
    (label_1, in_1), (label_2, in_2) = (_group(baskets, column, group) for group in (first, second))
    if (in_1 & in_2).any():
        raise InputError(f"{label_1} and {label_2} overlap. Compare groups that share no basket.")
    pooled, in_first = baskets.select(in_1 | in_2), in_1[in_1 | in_2]
    table = mine_table(pooled, settings)
    rows = select_rules(table, settings.changed(top=None))
    rules = table.rules[rows]
    frame = table.frame(rows, settings)[["antecedents", "consequents"]]
    groups = {"first": baskets.select(in_1), "second": baskets.select(in_2)}
    sides = {
        key: RuleTable(group, rules.recounted(group), settings) for key, group in groups.items()
    }
    for measure in ("count", "confidence", "adjusted_lift"):
        frame = frame.assign(**{f"{measure}_{key}": sides[key].column(measure) for key in sides})
    surplus, p = group_difference(pooled, rules, in_first)
    differs = holm(p)
    frame = frame.assign(
        p_value=p,
        differs=differs,
        stronger_in=pd.Categorical.from_codes(
            (surplus < 0).astype(int), pd.Index([label_1, label_2])
        ),
        gap_baskets=np.abs(surplus),
    )
    if pooled.amounts is not None:
        frame["gap_revenue"] = np.abs(surplus) * spend_on_rules(pooled, rules)["revenue"][1]
    # Every rule for a product that one group never sells differs, and says nothing about links.
    unsold = np.logical_or(*(side.column("consequent_count") == 0 for side in sides.values()))
    order = np.lexsort((-np.abs(surplus), differs & unsold, ~differs))[: settings.top]
    return Comparison(
        _sentence(label_1, label_2, int(differs.sum()), int((differs & unsold).sum()), len(rules)),
        (label_1, label_2),
        (len(groups["first"]), len(groups["second"])),
        frame.take(order).reset_index(drop=True),
    )


def _is_dates(baskets: Baskets, column: str) -> bool:
    return column.casefold() == "date" and column not in baskets.segments


def _unrestricted(baskets: Baskets, column: str, settings: Settings) -> Settings:
    """The groups take the place of any slice on the column that they come from."""
    if _is_dates(baskets, column):
        return settings.changed(date_from=None, date_to=None)
    name = segment_name(baskets, column)
    where = {
        key: kept for key, kept in settings.where.items() if segment_name(baskets, key) != name
    }
    return settings.changed(where=where)


def _group(baskets: Baskets, column: str, group: Group) -> tuple[str, Bools]:
    values = [group] if isinstance(group, str) else list(group)
    if _is_dates(baskets, column):
        if len(values) != 2:
            raise InputError("A period is its first and last day, such as 2026-01-01, 2026-03-31.")
        period = Settings(date_from=values[0], date_to=values[1])
        label = f"{period.date_from or 'the start'} to {period.date_to or 'the end'}"
        members = in_period(baskets, period.date_from, period.date_to)
    elif values:
        names = [str(value) for value in values]
        label, members = listed(names), in_segment(baskets, column, names)
    else:
        raise InputError("One side of the comparison is empty. Choose at least one value for each.")
    if not members.any():
        raise InputError(
            f"There is no basket in {label}. Choose another group, or widen the slice."
        )
    return label, members


def _sentence(first: str, second: str, differing: int, unsold: int, total: int) -> str:
    between = f"between {first} and {second}"
    if not total:
        return f"No rule passes the thresholds, so there is nothing to compare {between}."
    if not differing:
        return (
            f"Nothing differs {between}. Across {counted(total, 'rule')}, "
            "every gap is within what basket size and chance would give."
        )
    why = f" For {unsold:,} of them, one side never sells the product."
    verb = "differs" if differing == 1 else "differ"
    return (
        f"{differing:,} of {counted(total, 'rule')} really {verb} {between}.{why if unsold else ''}"
    )
