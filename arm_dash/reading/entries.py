"""From the lines in use to the fields of `Baskets`."""

from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from arm_dash.arrays import Floats, Ints
from arm_dash.progress import report
from arm_dash.reading import checks, limits
from arm_dash.reading.checks import FEW, Codes, Lookup, changes
from arm_dash.reading.columns import Coded, Column
from arm_dash.reading.dates import as_dates
from arm_dash.reading.grouping import Grouped
from arm_dash.reading.lines import Reason
from arm_dash.reading.products import commonest_labels, labels_from
from arm_dash.reading.sales import Money
from arm_dash.threads import in_order

_ITEM_BITS = 31


class Runs(NamedTuple):
    """The lines from `starts[i]` up to `starts[i + 1]` belong to basket `baskets[i]`, or to -1."""

    starts: Ints
    baskets: Ints
    basket_total: int


class Kept(NamedTuple):
    """The lines, with every decision taken."""

    sold: Grouped
    reasons: Ints
    runs: Runs
    firsts: Ints  # the first line of each basket that is kept
    items: list[int]  # the products sold, in the order of their names

    @property
    def item_of_line(self) -> Lookup:
        places = np.zeros(len(self.sold.products.names), np.int32)
        places[self.items] = np.arange(len(self.items))
        return Lookup(self.sold.product.codes, places[self.sold.product.values])

    @property
    def private(self) -> list[Column]:
        """The columns that identify people. An unnamed id that recurs day after day may be one."""
        sold, lines = self.sold, self.sold.lines
        recurs = lines.one("date") in lines.all("basket") or sold.reused > 2 * FEW * sold.total
        ids = [column for column in lines.ids if column.role not in ("basket", "till")]
        return lines.all("customer") + [c for c in ids if recurs or c.role == "customer"]


def keep(sold: Grouped, reasons: Ints) -> Kept:
    """Number the baskets that are left, as they first appear."""
    starts = changes(sold.baskets, reasons)
    baskets, reason = sold.baskets[starts], reasons[starts]
    is_kept = (reason == Reason.USED) | (reason == Reason.NOTHING_BOUGHT)
    places, is_first = checks.first_seen(baskets[is_kept], sold.total)
    numbers = np.where(reason == Reason.USED, places[baskets], -1)
    firsts = starts[is_kept][is_first]
    runs = Runs(np.append(starts, np.int32(len(reasons))), numbers, len(firsts))
    items = np.flatnonzero(sold.products.among(reasons == Reason.USED)).tolist()
    return Kept(sold, reasons, runs, firsts, sorted(items, key=sold.products.names.__getitem__))


def build_entries(runs: Runs, item: Lookup, money: Money) -> dict[str, Any]:
    """Sort the lines by basket and product, adding up the money of a product's several lines."""
    starts, stops, baskets = runs.starts[:-1], runs.starts[1:], runs.baskets
    if (baskets < 0).any() or (baskets[1:] < baskets[:-1]).any():
        order = pc.sort_indices(baskets).to_numpy()[np.count_nonzero(baskets < 0) :]
        starts, stops, baskets = starts[order], stops[order], baskets[order]
        del order
    ends = np.cumsum(stops - starts, dtype=np.int32)
    most = int(ends[-1])
    edges = np.searchsorted(ends, np.arange(0, most, checks.SPAN_LINES, dtype=np.int32))
    edges = np.unique(np.searchsorted(baskets, baskets[edges]))  # so that no basket is cut
    del ends
    arrays = {name: np.empty(most) for name in money.totals(slice(0))}

    def entries(span: tuple[int, int]) -> tuple[Ints, list[Floats]]:
        some = slice(*span)
        rows = checks.ranges(starts[some], stops[some])
        keys = np.repeat(baskets[some].astype(np.int64) << _ITEM_BITS, stops[some] - starts[some])
        keys |= item.at(rows)
        if not arrays:
            keys.sort()
            return keys[changes(keys)], []
        ranked = np.argsort(keys, kind="stable")
        rows, keys = rows[ranked], keys[ranked]
        firsts = changes(keys)
        totals = (np.where(np.isnan(one), 0, one) for one in money.totals(rows).values())
        is_plain = len(firsts) == len(keys)
        return keys[firsts], [one if is_plain else np.add.reduceat(one, firsts) for one in totals]

    written = 0
    codes, offsets = np.empty(most, np.int32), np.zeros(runs.basket_total + 1, np.int64)
    spans = pairwise([*edges.tolist(), len(baskets)])
    for keys, sums in in_order(entries, spans, lambda: report("Filling baskets", written / most)):
        first = int(keys[0] >> _ITEM_BITS)
        sizes = np.bincount((keys >> _ITEM_BITS) - first)
        offsets[first + 1 : first + 1 + len(sizes)] = sizes
        here = slice(written, written := written + len(keys))
        codes[here] = keys & (2**_ITEM_BITS - 1)
        for array, values in zip(arrays.values(), sums, strict=True):
            array[here] = values
    limits.BASKET.check(int(offsets.max()))
    fields = {"offsets": np.cumsum(offsets, out=offsets), "codes": codes[:written]}
    return fields | {name: array[:written] for name, array in arrays.items()}


def details_of(kept: Kept) -> dict[str, Any]:
    """The fields of `Baskets` other than its entries."""
    sold, lines, firsts, products = kept.sold, kept.sold.lines, kept.firsts, kept.sold.products

    def known(codes: Codes) -> Codes:
        """An order's details may stand on one of its lines only."""
        if (found := codes[firsts]).all():
            return found
        return checks.first_known(sold.baskets, codes, sold.total)[sold.baskets[firsts]]

    def labels(column: Column) -> Coded:
        return Coded(commonest_labels(products, column)[kept.items], column.values)

    items = tuple(products.names[product] for product in kept.items)
    charges = frozenset(compress(items, products.is_charge[kept.items]))
    details: dict[str, Any] = {"items": items, "charges": charges, "segments": {}, "categories": {}}
    if len(lines.ids) == 1 and (column := lines.ids[0]) not in kept.private:
        codes = column.codes[firsts]
        is_every = len(codes) == column.distinct and (np.diff(codes, prepend=0) == 1).all()
        details["ids"] = column.values[1:] if is_every else column.values.take(codes)
    if (moments := sold.moments) and moments.is_trusted:
        dates = moments.dates._replace(codes=known(moments.dates.codes))
        clock = moments.clock and moments.clock._replace(codes=known(moments.clock.codes))
        details["dates"] = as_dates(moments._replace(dates=dates, clock=clock).at(slice(None)))
    if sold.customers is not None and (codes := known(sold.customers)).any():
        details["customers"] = codes.astype(np.int32) - 1
    for column in lines.all("store", "segments"):
        found = labels_from(Coded(known(column.codes), column.values))
        is_store = column is lines.one("store")
        if len(found.categories) > (not is_store):  # a segment must tell baskets apart
            details["segments"][column.name] = found
            details |= {"store_column": column.name} if is_store else {}
    for column in lines.all("categories"):
        is_chosen = lines.given.categories is not None or column.table
        if len((found := labels_from(labels(column))).categories) > (not is_chosen):
            details["categories"][column.name] = found
    if (code := lines.one("code")) or lines.item.role == "code":
        details["product_codes"] = tuple(labels(code).cells()) if code else items
    return details
