"""What `Baskets` holds besides its entries: ids, dates, customers, segments and categories."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arm_dash.arrays import Ints
from arm_dash.reading.columns import Coded
from arm_dash.reading.evidence import FEW, Codes, first_known
from arm_dash.reading.grouping import Grouping, id_columns
from arm_dash.reading.lines import Lines
from arm_dash.reading.moments import Moments
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.products import Products, commonest_labels, labels_from
from arm_dash.reading.roles import stand_ins

__all__ = ["basket_details", "private_columns", "product_details"]


def private_columns(lines: Lines, decided: ReadOptions, grouping: Grouping) -> set[str]:
    """The columns that identify people. An unnamed id that recurs day after day may be one."""
    private = {decided.customer} if decided.customer else set()
    recurs = decided.date in (decided.basket or ()) or grouping.reused > 2 * FEW * grouping.total
    for name in id_columns(decided):
        role = lines.columns[name].role
        if role == "customer" or (recurs and role not in ("basket", "till")):
            private.add(name)
    return private


def basket_details(
    lines: Lines, decided: ReadOptions, grouping: Grouping, firsts: Ints, moments: Moments | None
) -> dict[str, Any]:
    """Fields of `Baskets`. `firsts` is the first line of each basket that is kept."""

    def known(codes: Codes) -> Codes:
        """An order's details may stand on one of its lines only."""
        if (found := codes[firsts]).all():
            return found
        return first_known(grouping.baskets, codes, grouping.total)[grouping.baskets[firsts]]

    details: dict[str, Any] = {"segments": {}}
    ids = id_columns(decided)
    if len(ids) == 1 and ids[0] not in private_columns(lines, decided, grouping):
        column = lines.columns[ids[0]]
        codes = column.codes[firsts]
        is_every = len(codes) == column.distinct and (np.diff(codes, prepend=0) == 1).all()
        details["ids"] = column.values[1:] if is_every else column.values.take(codes)
    if moments and moments.is_trusted:
        dates = moments.dates._replace(codes=known(moments.dates.codes))
        clock = moments.clock and moments.clock._replace(codes=known(moments.clock.codes))
        details["dates"] = Moments.as_dates(Moments(dates, clock, None, True).at(slice(None)))
    if (
        decided.customer
        and (codes := known(stand_ins(lines.columns[decided.customer]).codes)).any()
    ):
        details["customers"] = codes.astype(np.int32) - 1
    for name in filter(None, decided.columns("store", "segments")):
        column = lines.columns[name]
        labels = labels_from(Coded(known(column.codes), column.values))
        if len(labels.categories) > (name != decided.store):  # a segment must tell baskets apart
            details["segments"][name] = labels
    if decided.store in details["segments"]:
        details["store_column"] = decided.store
    return details


def product_details(
    lines: Lines,
    products: Products,
    sold: Sequence[int],
    decided: ReadOptions,
    options: ReadOptions,
) -> dict[str, Any]:
    """Fields of `Baskets`, for the products that are sold."""

    def labels(name: str) -> Coded:
        column = lines.columns[name]
        return Coded(commonest_labels(products, column)[sold], column.values)

    items = tuple(products.names[product] for product in sold)
    categories = {name: labels_from(labels(name)) for name in decided.categories or ()}
    was_chosen = options.categories is not None
    are_codes = lines.columns[decided.item or ""].role == "code"
    codes = tuple(labels(decided.code).cells()) if decided.code else items if are_codes else None
    return {
        "items": items,
        "product_codes": codes,
        "charges": frozenset(products.names[p] for p in sold if products.is_charge[p]),
        "categories": {
            name: found
            for name, found in categories.items()
            if len(found.categories) > (not (was_chosen or lines.columns[name].table))
        },
    }
