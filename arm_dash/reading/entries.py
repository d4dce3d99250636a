"""From the lines in use to the fields of `Baskets`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow.compute as pc

from arm_dash.arrays import Ints
from arm_dash.progress import report
from arm_dash.reading import limits
from arm_dash.reading.columns import Coded, Lookup
from arm_dash.reading.evidence import (
    FEW,
    SPAN_LINES,
    Codes,
    changes,
    first_known,
    first_seen,
    ranges,
)
from arm_dash.reading.grouping import Grouping, id_columns
from arm_dash.reading.lines import Lines, Reason
from arm_dash.reading.moments import Moments
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.products import Products, commonest_labels, labels_from
from arm_dash.reading.roles import stand_ins
from arm_dash.reading.sales import Sales
from arm_dash.threads import in_order

__all__ = [
    "Runs",
    "basket_details",
    "build_entries",
    "private_columns",
    "product_details",
    "runs_in_use",
]

_ITEM_BITS = 31


@dataclass(frozen=True, eq=False)
class Runs:
    """The lines from `starts[i]` up to `starts[i + 1]` belong to basket `baskets[i]`, or to -1."""

    starts: Ints
    baskets: Ints
    basket_total: int


def runs_in_use(grouping: Grouping, reasons: Ints) -> tuple[Runs, Ints]:
    """The baskets kept, numbered as they first appear, and the first line of each."""
    starts = changes(grouping.baskets, reasons)
    kept = starts[np.isin(reasons[starts], (Reason.USED, Reason.NOTHING_BOUGHT))]
    places, is_first = first_seen(grouping.baskets[kept], grouping.total)
    baskets = places[grouping.baskets[starts]]
    baskets[reasons[starts] != Reason.USED] = -1
    starts = np.append(starts, np.int32(len(reasons)))
    return Runs(starts, baskets, int(np.count_nonzero(is_first))), kept[is_first]


def build_entries(runs: Runs, item: Lookup, sales: Sales) -> dict[str, Any]:
    """Sort the lines by basket and product, adding up the money of a product's several lines."""
    starts, stops, baskets = runs.starts[:-1], runs.starts[1:], runs.baskets
    if (baskets < 0).any() or (baskets[1:] < baskets[:-1]).any():
        order = pc.sort_indices(baskets).to_numpy()[np.count_nonzero(baskets < 0) :]
        starts, stops, baskets = starts[order], stops[order], baskets[order]
        del order
    ends = np.cumsum(stops - starts, dtype=np.int32)
    most = int(ends[-1])
    edges = np.searchsorted(ends, np.arange(0, most, SPAN_LINES, dtype=np.int32))
    edges = np.unique(np.searchsorted(baskets, baskets[edges]))  # so that no basket is cut
    del ends
    money = {"amounts": sales.amount} if sales.price else {}
    money |= {"profits": sales.profit} if sales.has_profit else {}

    def entries(span: tuple[int, int]) -> tuple[Ints, list[Any]]:
        some = slice(*span)
        rows = ranges(starts[some], stops[some])
        keys = np.repeat(baskets[some].astype(np.int64) << _ITEM_BITS, stops[some] - starts[some])
        keys |= item.at(rows)
        if not money:
            keys.sort()
            return keys[changes(keys)], []
        ranked = pc.sort_indices(keys).to_numpy()
        rows, keys = rows[ranked], keys[ranked]
        firsts = changes(keys)
        sums = [np.add.reduceat(np.nan_to_num(of(rows)), firsts) for of in money.values()]
        return keys[firsts], sums

    written = 0
    codes, offsets = np.empty(most, np.int32), np.zeros(runs.basket_total + 1, np.int64)
    arrays = {name: np.empty(most) for name in money}
    spans = pairwise([*edges.tolist(), len(baskets)])
    for keys, sums in in_order(entries, spans, lambda: report("Filling baskets", written / most)):
        first = int(keys[0] >> _ITEM_BITS)
        sizes = np.bincount((keys >> _ITEM_BITS) - first)
        offsets[first + 1 : first + 1 + len(sizes)] = sizes
        here = slice(written, written := written + len(keys))
        codes[here] = keys & (2**_ITEM_BITS - 1)
        for array, values in zip(arrays.values(), sums, strict=True):
            array[here] = values
    advice = "Check which column identifies a basket."
    limits.check(int(offsets.max()), limits.MAX_BASKET_ITEMS, "products in a basket", advice)
    fields = {"offsets": np.cumsum(offsets, out=offsets), "codes": codes[:written]}
    return fields | {name: array[:written] for name, array in arrays.items()}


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
