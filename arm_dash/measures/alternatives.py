"""What each customer bought, and the products that the same customers buy on separate trips.

The search takes one product at a time, so there is no products-by-products table.
"""

from typing import Any

import numpy as np
import pandas as pd

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import in_place_kernel
from arm_dash.measures.bands import segment_strata
from arm_dash.measures.significance import ALPHA, MARGIN
from arm_dash.mining.holders import Holders, both_ways, by_group, entry_matrix, fetch_ahead
from arm_dash.mining.index import Unsigned
from arm_dash.mining.neighbours import Neighbours, keep_best
from arm_dash.threads import in_threads, spans

FEWEST_BUYERS = 50
MOST_ALTERNATIVES = 10

_RANGE_BANDS = 20  # of how many different products a customer buys
_DEVIATIONS = 5  # by which shared buyers must exceed chance
_PRODUCTS_PER_TASK = 256
_SHARED, _BY_CHANCE, _TOGETHER = range(3)


class Purchases:
    """What each known customer bought."""

    def __init__(self, baskets: Baskets) -> None:
        assert baskets.customers is not None
        self.baskets, self.customers = baskets, baskets.customers
        # Customers by items: how many trips, or a negative mark that names the only one.
        self.trips = by_group(entry_matrix(baskets), self.customers, marked=True)
        self._buyers_of = self.trips.tocsc()
        self.buyers = np.diff(self._buyers_of.indptr).astype(np.int64)

    def alternatives(
        self, holders: Holders, products: Ints, is_eligible: Bools, shelves: Ints
    ) -> pd.DataFrame:
        """Rows of `product`, `alternative`, `shared`, `expected` and `together`, best first.

        Products on different shelves are no alternatives, unless one's shelf is -1.
        """
        from scipy.special import pdtrc

        is_eligible = is_eligible & (self.buyers >= FEWEST_BUYERS)
        products = products[is_eligible[products]]
        bands = self._range_bands()
        by_band = by_group(self.trips, bands).T.toarray().astype(np.float64, order="C")
        rates = by_band / np.bincount(bands[bands >= 0], minlength=1).clip(min=1)
        sources = (
            both_ways(self.trips, self._buyers_of),
            self.trips.data,
            self._buyers_of.data,
            np.bincount(self.customers + 1)[1:].astype(np.int32),
            holders,
            self.customers >= 0,
            by_band,
            rates,
            is_eligible,
            shelves.astype(np.int32),
        )
        best = Neighbours.empty(len(products), MOST_ALTERNATIVES)
        figures = np.zeros((*best.items.shape, 2))

        def rank(span: tuple[int, int]) -> None:
            space = np.zeros((len(shelves), 3)), np.empty(len(shelves) + 1, np.uint32)
            _rank_alternatives(*sources, products, *span, *space, best, figures)

        in_threads("Finding alternatives", rank, spans(len(products), _PRODUCTS_PER_TASK))
        rows, places = np.nonzero(best.items >= 0)
        products, others = products[rows], best.items[rows, places].astype(np.int64)
        shared, (expected, together) = best.counts[rows, places], figures[rows, places].T
        # Customers keep to their own store, so a store's range shares buyers for that reason alone.
        if self.baskets.store_column and len(rows):
            strata = np.where(bands < 0, -1, self._home_stores() * _RANGE_BANDS + bands)
            expected = np.maximum(expected, _expected_within(strata, self.trips, products, others))
        pairs = pd.DataFrame({"product": products, "alternative": others}).assign(
            shared=shared,
            expected=expected,
            together=together.astype(np.int64),
            deviations=(shared - expected) / np.sqrt(expected),
        )
        # Deviations flatter small counts, so the tail has to stand among all pairs as well.
        is_sure = pdtrc(shared - 1, expected) * int(is_eligible.sum()) ** 2 / 2 <= ALPHA
        is_large = (pairs["deviations"] > _DEVIATIONS) & (shared >= (1 + MARGIN) * expected)
        kept: pd.DataFrame = pairs[is_sure & is_large]
        return kept.sort_values(["product", "deviations"], ascending=[True, False])

    def most_trips(self) -> Ints:
        """For each product, the baskets of the customer who has it most often."""
        most = np.ones(len(self.buyers), self.trips.dtype)
        np.maximum.at(most, self.trips.indices, self.trips.data)
        return most

    def shared_with_any(self, product: int, others: list[int]) -> int:
        """How many buyers of a product also bought one of the others, beyond one shared basket."""
        own, rest = np.hsplit(self._buyers_of[:, [product, *others]].toarray(), [1])
        return int(((own != 0) & (rest != 0) & ((own > 0) | (own != rest))).any(axis=1).sum())

    def _range_bands(self) -> Ints:
        ranges = np.diff(self.trips.indptr)
        shares = np.linspace(0, 1, _RANGE_BANDS + 1)[1:]
        edges = np.unique(np.quantile(ranges[ranges > 0], shares)) if ranges.any() else shares
        return np.where(ranges > 0, np.searchsorted(edges, ranges), -1)

    def _home_stores(self) -> Ints:
        """The store of each customer's last basket in the file."""
        homes, is_known = np.zeros(self.trips.shape[0], np.int64), self.customers >= 0
        stores = segment_strata(self.baskets, self.baskets.store_column or "")
        homes[self.customers[is_known]] = stores[is_known]
        return homes


def _expected_within(strata: Ints, trips: Any, products: Ints, others: Ints) -> Floats:
    """Σ xₛtₛ/nₛ over strata of customers, for each pair of products."""
    counts = by_group(trips, strata).T.tocsr()
    totals = np.bincount(strata[strata >= 0]).clip(min=1)
    return np.asarray(counts[products].astype(np.float64).multiply(counts[others]) @ (1 / totals))


@in_place_kernel
def _dot(table: Floats, row: int, other_table: Floats, other_row: int) -> float:
    """`np.dot` of two rows would call BLAS, which costs more than these few bands do."""
    total = 0.0
    for band in range(table.shape[1]):
        total += table[row, band] * other_table[other_row, band]
    return total


@in_place_kernel
def _rank_alternatives(
    buyers: Holders,
    marks: Ints,
    own_marks: Ints,
    visits: Ints,
    holders: Holders,
    is_known: Bools,
    by_band: Floats,
    rates: Floats,
    is_eligible: Bools,
    shelves: Ints,
    products: Ints,
    first: int,
    last: int,
    sums: Floats,
    met: Unsigned,
    best: Neighbours,
    figures: Floats,
) -> None:
    """Fill `best` by deviations, and `figures` with the buyers expected and the baskets together.

    In `buyers`, all of a customer's purchases are one basket. `marks` go with its `codes`, and
    `own_marks` with its `baskets`.

    `_BY_CHANCE` is how many baskets two products would share if each customer spread their
    purchases over their visits at random. Products that share more than that go together.
    """
    for row in range(first, last):
        product, total = products[row], np.uint64(0)
        shelf = shelves[product]
        for slot in range(buyers.starts[product], buyers.starts[product + 1]):
            fetch_ahead(buyers, slot, marks)
            buyer, own = buyers.baskets[slot], own_marks[slot]
            share_of_visits = max(own, 1) / visits[buyer]
            for entry in range(buyers.offsets[buyer], buyers.offsets[buyer + np.uint32(1)]):
                other = buyers.codes[entry]
                if shelf < 0 or shelves[other] == shelf or shelves[other] < 0:
                    met[total] = other
                    total += np.uint64(sums[other, _BY_CHANCE] == 0)
                    sums[other, _BY_CHANCE] += share_of_visits * max(marks[entry], 1)
                    sums[other, _SHARED] += (own > 0) | (own != marks[entry])
        is_counted = False
        for place in range(total):
            other = met[place]
            if not is_eligible[other] or other == product:
                continue
            expected = _dot(by_band, product, rates, other)
            deviations = (sums[other, _SHARED] - expected) / np.sqrt(expected)
            if deviations <= _DEVIATIONS:
                continue
            if not is_counted:  # many products never come this far
                _count_together(holders, is_known, product, sums)
                is_counted = True
            if sums[other, _TOGETHER] <= (1 + MARGIN) * sums[other, _BY_CHANCE]:
                keep_best(best, row, np.int64(other), deviations, int(sums[other, _SHARED]))
        for place in range(best.items.shape[1]):
            kept = best.items[row, place]
            if kept >= 0:
                figures[row, place, 0] = _dot(by_band, product, rates, kept)
                figures[row, place, 1] = sums[kept, _TOGETHER]
        for place in range(total):
            for column in range(sums.shape[1]):
                sums[met[place], column] = 0


@in_place_kernel
def _count_together(holders: Holders, is_known: Bools, product: int, sums: Floats) -> None:
    """Count the known customers' baskets that a product shares with each one that it has met."""
    offsets, codes, starts, baskets = holders
    for slot in range(starts[product], starts[product + 1]):
        fetch_ahead(holders, slot, codes)
        basket = baskets[slot]
        if is_known[basket]:
            for entry in range(offsets[basket], offsets[basket + np.uint32(1)]):
                sums[codes[entry], _TOGETHER] += sums[codes[entry], _BY_CHANCE] > 0
