"""From the lines in use to the fields of `Baskets`."""

from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np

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
    baskets, reason = sold.baskets.take(starts), reasons.take(starts)
    is_kept = (reason == Reason.USED) | (reason == Reason.NOTHING_BOUGHT)
    first = checks.first_rows(baskets.compress(is_kept), sold.total)
    firsts = starts.compress(is_kept).take(np.sort(first[first > 0]) - 1)
    places = np.zeros(sold.total, np.int32)
    places[sold.baskets.take(firsts)] = np.arange(len(firsts), dtype=np.int32)
    numbers = np.where(reason == Reason.USED, places.take(baskets), -1)
    runs = Runs(np.append(starts, np.int32(len(reasons))), numbers, len(firsts))
    items = np.flatnonzero(sold.products.outside(reasons != Reason.USED)).tolist()
    return Kept(sold, reasons, runs, firsts, sorted(items, key=sold.products.names.__getitem__))


def build_entries(runs: Runs, item: Lookup, money: Money) -> dict[str, Any]:
    """Sort the lines by basket and product, adding up the money of a product's several lines."""
    starts, stops, baskets = runs.starts[:-1], runs.starts[1:], runs.baskets
    if (baskets < 0).any() or (baskets[1:] < baskets[:-1]).any():
        left_out = np.count_nonzero(baskets < 0)
        baskets, order = (one[left_out:] for one in _sorted(baskets.astype(np.int64)))
        baskets, starts, stops = baskets.astype(np.int32), starts.take(order), stops.take(order)
        del order
    ends = np.cumsum(stops - starts, dtype=np.int32)
    most = int(ends[-1])
    edges = np.searchsorted(ends, np.arange(0, most, checks.SPAN_LINES, dtype=np.int32))
    edges = np.unique(np.searchsorted(baskets, baskets[edges]))  # so that no basket is cut
    del ends
    arrays = {name: np.empty(most) for name in money.totals(slice(0))}

    def entries(span: tuple[int, int]) -> tuple[Ints, Ints, list[Floats]]:
        """The sizes of these runs' baskets, then their items and money."""
        some = slice(*span)
        rows, numbers = checks.ranges(starts[some], stops[some]), baskets[some] - baskets[span[0]]
        keys = np.repeat(numbers.astype(np.int64) << item_bits, stops[some] - starts[some])
        keys |= item.at(rows)
        keys, ranked = _sorted(keys)
        totals = [np.where(np.isnan(one), 0, one) for one in money.totals(rows[ranked]).values()]
        if len(firsts := changes(keys)) < len(keys):
            keys, totals = keys[firsts], [np.add.reduceat(one, firsts) for one in totals]
        return np.bincount(keys >> item_bits), keys & (2**item_bits - 1), totals

    written, item_bits = 0, int(item.values.max()).bit_length()
    codes, offsets = np.empty(most, np.int32), np.zeros(runs.basket_total + 1, np.int64)
    spans = pairwise([*edges.tolist(), len(baskets)])
    filled = in_order(entries, spans, lambda: report("Filling baskets", written / most))
    for first, (sizes, items, sums) in zip(baskets[edges], filled, strict=True):
        offsets[first + 1 :][: len(sizes)] = sizes
        here = slice(written, written := written + len(items))
        codes[here] = items
        for array, values in zip(arrays.values(), sums, strict=True):
            array[here] = values
    limits.BASKET.check(int(offsets.max()))
    fields = {"offsets": np.cumsum(offsets, out=offsets), "codes": codes[:written]}
    return fields | {name: array[:written] for name, array in arrays.items()}


def _sorted(keys: Ints) -> tuple[Ints, Ints]:
    """The keys in order, and where each stood. Equal ones keep their order. Uses `keys` up."""
    place_bits = len(keys).bit_length()
    if int(keys.max()) << place_bits > np.iinfo(np.int64).max:
        ranked = np.argsort(keys, kind="stable")
        return keys[ranked], ranked
    # Sorting numbers that carry their places along is three times as fast.
    keys <<= place_bits
    keys |= np.arange(len(keys), dtype=np.int32)
    keys.sort()
    ranked = keys & (2**place_bits - 1)
    keys >>= place_bits
    return keys, ranked


def details_of(kept: Kept) -> dict[str, Any]:
    """The fields of `Baskets` other than its entries."""
    sold, lines, firsts, products = kept.sold, kept.sold.lines, kept.firsts, kept.sold.products

    def known(codes: Codes) -> Codes:
        """An order's details may stand on one of its lines only."""
        if (found := codes.take(firsts)).all():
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
