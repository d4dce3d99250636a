"""What `Baskets` holds besides its entries: ids, dates, customers, segments and categories."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from arm_dash.arrays import Bools, Dates, Ints
from arm_dash.reading.building.grouping import Groups, codes_by_run
from arm_dash.reading.building.lines import Lines
from arm_dash.reading.building.products import Products
from arm_dash.reading.cells.columns import Column, as_text
from arm_dash.reading.cells.labels import labels_from
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.planning.headers import hint_for
from arm_dash.reading.planning.plans import with_role

__all__ = ["basket_details", "private_columns", "product_details"]


def private_columns(decided: ReadOptions, groups: Groups) -> set[str]:
    """The columns that identify people. An unnamed id that recurs day after day may be one."""
    private = {decided.customer} if decided.customer else set()
    is_by_day = decided.date in (decided.basket or ())
    recurs = groups.reused_ids > groups.total / 10
    for name in set(decided.basket or ()) - {decided.date, decided.time, decided.store}:
        role = hint.role if (hint := hint_for(name)) else None
        if role == "customer" or (role != "basket" and (recurs or is_by_day)):
            private.add(name)
    return private


def basket_details(
    lines: Lines, groups: Groups, kept: Bools, decided: ReadOptions, times: Dates | None
) -> dict[str, Any]:
    """Fields of `Baskets`, for the baskets that are kept."""
    chosen = slice(None) if kept.all() else kept

    def codes(name: str) -> Ints:
        return groups.first_known(codes_by_run(lines, name))[chosen]

    details: dict[str, Any] = {"segments": {}}
    ids = set(decided.basket or ()) - {decided.date, decided.time, decided.store}
    if len(ids) == 1 and ids.isdisjoint(private_columns(decided, groups)):
        places = codes(name := ids.pop())
        values = lines.by_run[name].values
        if len(places) < len(values) or (np.diff(places) != 1).any() or places[0]:
            values = values.take(pa.array(places, mask=places < 0))
        details["ids"] = as_text(values).fill_null("")
    if times is not None:
        details["dates"] = groups.first_known(times)[chosen]
    if decided.customer and (customers := codes(decided.customer)).max(initial=-1) >= 0:
        details["customers"] = customers
    for name in with_role(decided, ("store", "segments")):
        labels = labels_from(Column(codes(name), lines.by_run[name].text))
        if len(labels.categories) > (name != decided.store):  # a segment must tell baskets apart
            details["segments"][name] = labels
    if decided.store in details["segments"]:
        details["store_column"] = decided.store
    return details


def product_details(
    products: Products, sold: Sequence[int], decided: ReadOptions, options: ReadOptions
) -> dict[str, Any]:
    """Fields of `Baskets`, for the products that are sold."""
    categories = {}
    for name, of_product in products.categories.items():
        labels = labels_from(Column.of(pa.array([of_product[product] for product in sold])))
        was_guessed = options.categories is None and name in (decided.categories or ())
        if len(labels.categories) > was_guessed:
            categories[name] = labels
    return {
        "items": tuple(products.names[product] for product in sold),
        "charges": frozenset(products.names[p] for p in sold if products.is_charge[p]),
        "categories": categories,
    }
