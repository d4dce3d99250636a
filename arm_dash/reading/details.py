"""What is known about each basket besides its products: id, date, customer, store, segments."""

from typing import Any

import numpy as np

from arm_dash.arrays import Bools, Dates, Ints
from arm_dash.reading.columns import Column, as_text
from arm_dash.reading.grouping import Groups, codes_by_run
from arm_dash.reading.headers import hint_for
from arm_dash.reading.labels import labels_from
from arm_dash.reading.lines import Lines
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.plans import with_role

__all__ = ["basket_details", "first_known", "private_columns"]


def first_known(per_run: Any, known: Bools, groups: Groups, unknown: Any) -> Any:
    """For each basket, the value of its first run that has one."""
    if groups.total == len(per_run):
        return per_run
    per_basket = np.full(groups.total, unknown, per_run.dtype)
    per_basket[groups.basket_of_run[known][::-1]] = per_run[known][::-1]
    return per_basket


def private_columns(decided: ReadOptions, groups: Groups) -> set[str]:
    """The columns that identify people. An unnamed id that recurs day after day may be one."""
    private = {decided.customer} if decided.customer else set()
    for name in decided.basket or ():
        role = hint.role if (hint := hint_for(name)) else None
        recurs = role != "basket" and groups.reused_ids > groups.total / 10
        if name not in (decided.date, decided.time, decided.store):
            if (
                role == "customer"
                or recurs
                or (role is None and decided.date in (decided.basket or ()))
            ):
                private.add(name)
    return private


def basket_details(
    lines: Lines, groups: Groups, kept: Bools, decided: ReadOptions, times: Dates | None
) -> dict[str, Any]:
    """Fields of `Baskets`, for the baskets that are kept."""
    chosen = slice(None) if kept.all() else kept

    def codes(name: str) -> Ints:
        per_run = codes_by_run(lines, name)
        per_basket: Ints = first_known(per_run, per_run >= 0, groups, -1)[chosen]
        return per_basket

    details: dict[str, Any] = {"segments": {}}
    ids = [
        name
        for name in decided.basket or ()
        if name not in (decided.date, decided.time, decided.store)
    ]
    if len(ids) == 1 and not private_columns(decided, groups).intersection(decided.basket or ()):
        column = lines.by_run[ids[0]]
        values, places = (
            column.values,
            first_known(column.codes, column.filled(), groups, column.codes[0])[chosen],
        )
        in_order = len(places) == len(values) and bool((places[1:] > places[:-1]).all())
        details["ids"] = as_text(values if in_order else values.take(places))
    if times is not None:
        details["dates"] = first_known(times, ~np.isnat(times), groups, "NaT")[chosen]
    if decided.customer and (customers := codes(decided.customer)).max(initial=-1) >= 0:
        details["customers"] = customers
    for name in with_role(decided, ("store", "segments")):
        per_basket = codes(name)
        labels = labels_from(Column(per_basket, lines.by_run[name].text))
        if len(labels.categories) > (name != decided.store):
            details["segments"][name] = labels
    if decided.store in details["segments"]:
        details["store_column"] = decided.store
    return details
