"""From the lines in use to the arrays of `Baskets`."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow.compute as pc

from arm_dash.arrays import Bools, Ints
from arm_dash.progress import report
from arm_dash.reading import limits
from arm_dash.reading.columns import Lookup
from arm_dash.reading.evidence import SPAN_LINES, Codes, changes, first_seen
from arm_dash.reading.sales import Sales
from arm_dash.threads import in_order

__all__ = ["Sold", "build_entries", "number_baskets"]

_ITEM_BITS = 31


@dataclass(frozen=True, eq=False)
class Sold:
    """All that is needed of the lines once they are cleaned."""

    used: Bools
    basket: Lookup  # its place among the baskets kept
    item: Lookup  # its place among the products sold
    basket_total: int
    sales: Sales


def number_baskets(baskets: Codes, total: int, counts: Bools) -> tuple[Ints, Ints]:
    """Each basket's place in the order of first appearance, or -1, and the first line of each."""
    starts = changes(baskets, counts.view(np.uint8))
    starts = starts[counts[starts]]
    places, is_first = first_seen(baskets[starts], total)
    return places.astype(np.int32), starts[is_first]


def build_entries(sold: Sold) -> dict[str, Any]:
    """Sort the lines by basket and product, adding up the money of a product's several lines."""
    sales, used, baskets = sold.sales, sold.used, sold.basket
    starts = changes(baskets.codes)
    places = baskets.at(starts)
    order = None
    if (np.diff(places[places >= 0]) < 0).any():  # a basket's lines do not stand together
        places = baskets.values[baskets.codes]
        order = pc.sort_indices(places).to_numpy().astype(np.int32)
        starts = changes(places[order])
    edges = starts[
        np.searchsorted(starts, np.arange(0, starts[-1] + 1, SPAN_LINES, dtype=np.int32))
    ]
    del starts, places
    money = {"amounts": sales.amount} if sales.price else {}
    money |= {"profits": sales.profit} if sales.has_profit else {}

    def entries(span: tuple[int, int]) -> tuple[Ints, list[Any]]:
        rows = np.arange(*span) if order is None else order[slice(*span)]
        rows = rows[used[rows]]
        keys = (baskets.at(rows).astype(np.int64) << _ITEM_BITS) | sold.item.at(rows)
        if not money:
            keys.sort()
            return keys[changes(keys)], []
        ranked = pc.sort_indices(keys).to_numpy()
        rows, keys = rows[ranked], keys[ranked]
        firsts = changes(keys)
        sums = [np.add.reduceat(np.nan_to_num(of(rows)), firsts) for of in money.values()]
        return keys[firsts], sums

    most, written = np.count_nonzero(used), 0
    codes, offsets = np.empty(most, np.int32), np.zeros(sold.basket_total + 1, np.int64)
    arrays = {name: np.empty(most) for name in money}
    spans = pairwise([*np.unique(edges).tolist(), len(used)])
    for keys, sums in in_order(entries, spans, lambda: report("Filling baskets", written / most)):
        if len(keys):
            first = int(keys[0] >> _ITEM_BITS)
            sizes = np.bincount((keys >> _ITEM_BITS) - first)
            offsets[first + 1 : first + 1 + len(sizes)] += sizes
            here = slice(written, written := written + len(keys))
            codes[here] = keys & (2**_ITEM_BITS - 1)
            for array, values in zip(arrays.values(), sums, strict=True):
                array[here] = values
    advice = "Check which column identifies a basket."
    limits.check(int(offsets.max()), limits.MAX_BASKET_ITEMS, "products in a basket", advice)
    fields = {"offsets": np.cumsum(offsets, out=offsets), "codes": codes[:written]}
    return fields | {name: array[:written] for name, array in arrays.items()}
