"""Where and when a product was not on sale, so that no basket could have added it."""

from typing import NamedTuple

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import in_place_kernel
from arm_dash.measures.bands import segment_strata
from arm_dash.mining.holders import Holders
from arm_dash.wording import counted

_BY_CHANCE = 0.001  # an absence that is less likely than this means "not on sale"
_DAYS_TO_HAVE_STOPPED = 28


class OffSale(NamedTuple):
    """For each offer, the baskets that could not have taken it up."""

    baskets: Ints  # how many hold the other items, where or when the offered one was not on sale
    first: Ints  # the day of its first sale, or -1 if it may have been on sale earlier
    last: Ints  # and of its last, or `end` if it may have been on sale later
    stores: Ints  # how many did not stock it
    start: np.datetime64  # day 0
    end: int  # the day after the last basket

    def remark(self, row: int) -> str:
        """What to add to the sentence about one offer."""
        total, first, last, stores = (int(column[row]) for column in self[:4])
        reasons = [f"before its first sale on {self.start + first}"] if first >= 0 else []
        reasons += [f"after its last sale on {self.start + last}"] if last < self.end else []
        reasons += [f"in {counted(stores, 'store')} that never sold it"] if stores else []
        remark = f" That leaves out {counted(total, 'basket')} {' or '.join(reasons)}."
        remark *= total > 0
        if (idle := self.end - 1 - last) >= _DAYS_TO_HAVE_STOPPED:
            remark += f" It stopped selling {idle:,} days before the data ends."
        return remark


def off_sale(baskets: Baskets, holders: Holders, itemsets: Ints) -> OffSale:
    """Each row of `itemsets` has the offered item last. Undated baskets count as in its time.

    It was not on sale before its first sale, after its last or in a store that never sold it,
    provided that so many baskets would hardly lack it by chance. That spares a slow seller.
    """
    start, days = _day_numbers(baskets)
    stores = np.zeros(len(baskets), np.int32)
    if baskets.store_column:  # the unknown ones are a store too
        stores = segment_strata(baskets, baskets.store_column)
    until, by_store = np.cumsum(np.bincount(days + 1)), np.bincount(stores)
    until -= until[0]  # the dated baskets before each day
    end, dated = len(until) - 1, max(until[-1], 1)

    items, places = np.unique(itemsets[:, -1], return_inverse=True)
    first, last, sales = np.repeat([[end], [-1], [0]], len(items), axis=1)
    stocked = np.zeros((len(items), len(by_store)), np.bool_)
    _find_sales(holders, items, days, stores, first, last, sales, stocked)
    first = np.where(sales >= _sales_to_tell(until[first] / dated), first, -1)
    last = np.where(sales >= _sales_to_tell((until[-1] - until[last + 1]) / dated), last, end)
    stocked |= np.diff(holders.starts)[items, None] < _sales_to_tell(by_store / len(baskets))

    first, last, without = first[places], last[places], (~stocked).sum(axis=1)[places]
    rows, totals = np.flatnonzero((first >= 0) | (last < end) | (without > 0)), np.zeros_like(first)
    _count_off_sale(holders, itemsets, rows, days, stores, first, last, places, stocked, totals)
    return OffSale(totals, first, last, without, start, end)


def _day_numbers(baskets: Baskets) -> tuple[np.datetime64, Ints]:
    """The first day, and each basket's day counted from it, or -1."""
    if baskets.dates is None or np.isnat(baskets.dates).all():
        return np.datetime64("NaT", "D"), np.full(len(baskets), -1, np.int32)
    days = baskets.dates.astype("datetime64[D]")
    start = np.nanmin(days)
    return start, np.where(np.isnat(days), -1, (days - start).view(np.int64)).astype(np.int32)


def _sales_to_tell(shares: Floats) -> Floats:
    """The fewest sales that would hardly all miss such a share of the baskets by chance."""
    return np.asarray(np.log(_BY_CHANCE) / np.log1p(-shares.clip(1e-12, 1 - 1e-12)), np.float64)


@in_place_kernel
def _find_sales(
    holders: Holders,
    items: Ints,
    days: Ints,
    stores: Ints,
    first: Ints,
    last: Ints,
    sales: Ints,
    stocked: Bools,
) -> None:
    """For each item: its first and last day, its number of dated sales, and its row of stores."""
    _, _, starts, baskets = holders
    for place in range(len(items)):
        for slot in range(starts[items[place]], starts[items[place] + 1]):
            day, store = days[baskets[slot]], stores[baskets[slot]]
            stocked[place, store] = True
            if day >= 0:
                first[place] = min(first[place], day)
                last[place] = max(last[place], day)
                sales[place] += 1


@in_place_kernel
def _count_off_sale(
    holders: Holders,
    itemsets: Ints,
    rows: Ints,
    days: Ints,
    stores: Ints,
    first: Ints,
    last: Ints,
    places: Ints,
    stocked: Bools,
    totals: Ints,
) -> None:
    """Walks the baskets of a row's first item. `stocked[places[row]]` is its offer's stores.

    One or two items are bought. The second one's baskets ascend too, so `other` keeps step.
    """
    _, _, starts, baskets = holders
    for row in rows:
        one, two = itemsets[row, 0], itemsets[row, -2]
        other, total = starts[two], 0
        for slot in range(starts[one], starts[one + 1]):
            basket = baskets[slot]
            while other + 1 < starts[two + 1] and baskets[other] < basket:
                other += 1
            is_out = 0 <= days[basket] < first[row] or days[basket] > last[row]
            if is_out or not stocked[places[row], stores[basket]]:
                total += baskets[other] == basket
        totals[row] = total
