"""What each customer bought, and the products that the same customers buy on separate trips.

The search takes one product at a time, so there is no products-by-products table.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import kernel
from arm_dash.measures.bands import segment_strata
from arm_dash.measures.significance import ALPHA, MARGIN
from arm_dash.threads import in_threads, spans

FEWEST_BUYERS = 50
MOST_ALTERNATIVES = 10

_RANGE_BANDS = 20  # of how many different products a customer buys
_DEVIATIONS = 5  # by which shared buyers must exceed chance
_PRODUCTS_PER_TASK = 256


class Rows(NamedTuple):
    """Compressed sparse rows: row r has `columns[starts[r]:starts[r + 1]]`, with their `values`."""

    starts: Ints
    columns: Ints
    values: Ints

    @classmethod
    def of(cls, matrix: Any) -> "Rows":
        matrix = matrix.tocsr()
        indexes = (matrix.indices, matrix.data)
        return cls(matrix.indptr.astype(np.int64), *(np.asarray(one, np.int32) for one in indexes))


def _entry_matrix(baskets: Baskets, values: Floats | Ints) -> Any:
    """Sparse baskets by items, with a value for each entry."""
    from scipy.sparse import csr_array

    return csr_array((values, baskets.codes, baskets.offsets), (len(baskets), len(baskets.items)))


def _summed_by(groups: Ints, matrix: Any, weights: Any = None) -> Any:
    """A sparse matrix's rows added up by group, each times its weight. Group -1 is left out."""
    from scipy.sparse import csr_array

    rows = np.flatnonzero(groups >= 0)
    values = np.ones(len(rows), np.int32) if weights is None else weights[rows]
    shape = (groups.max(initial=0) + 1, len(groups))
    return csr_array((values, (groups[rows], rows)), shape) @ matrix


class Purchases:
    """What each known customer bought."""

    def __init__(self, baskets: Baskets, customers: Ints) -> None:
        self.baskets, self.customers = baskets, customers
        self.entries = _entry_matrix(baskets, np.ones(len(baskets.codes), np.int32))
        self.trips = _summed_by(customers, self.entries)  # customers by items
        self.trips.sort_indices()
        self.buyers = np.bincount(self.trips.indices, minlength=len(baskets.items))

    def alternatives(self, products: Ints, is_eligible: Bools, shelves: Ints) -> pd.DataFrame:
        """Rows of `product`, `alternative`, `shared`, `expected` and `together`, best first.

        Products on different shelves are no alternatives, unless one's shelf is -1.
        """
        from scipy.special import pdtrc

        is_eligible = is_eligible & (self.buyers >= FEWEST_BUYERS)
        products = products[is_eligible[products]]
        bought, bands = self.trips.sign(), self._range_bands()
        by_band = _summed_by(bands, bought).T.toarray().astype(np.float64, order="C")
        band_sizes = np.bincount(bands[bands >= 0], minlength=1).clip(min=1)
        sources = (
            Rows.of(self.trips.T),
            Rows.of(self.trips),
            Rows.of(self.entries.T),
            Rows.of(self.entries),
            self._only_baskets,
            np.bincount(self.customers[self.customers >= 0]),
            self.customers.astype(np.int32, copy=False),
            by_band,
            by_band / band_sizes,
            is_eligible,
            shelves.astype(np.int32),
        )
        found = np.zeros((len(products), MOST_ALTERNATIVES, 5))

        def rank(span: tuple[int, int]) -> None:
            _rank_alternatives(*sources, products[slice(*span)], found[slice(*span)])

        in_threads("Finding alternatives", rank, spans(len(products), _PRODUCTS_PER_TASK))
        rows, places = np.nonzero(found[:, :, 0])
        _, others, shared, expected, together = found[rows, places].T
        products, others = products[rows], others.astype(np.int64)
        # Customers keep to their own store, so a store's range shares buyers for that reason alone.
        if self.baskets.store_column and len(rows):
            strata = np.where(bands < 0, -1, self._home_stores() * _RANGE_BANDS + bands)
            expected = np.maximum(expected, _expected_within(strata, bought, products, others))
        pairs = pd.DataFrame({"product": products, "alternative": others}).assign(
            shared=shared.astype(np.int64),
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
        most = np.zeros(len(self.buyers), self.trips.dtype)
        np.maximum.at(most, self.trips.indices, self.trips.data)
        return most

    def squared_by_customer(self, values: Floats) -> Floats:
        """For each product, Σ over customers of (Σ of its entries' values)². Others stand alone."""
        matrix = _entry_matrix(self.baskets, values)
        known, unknown = (
            np.bincount(part.indices, part.data**2, len(self.buyers))
            for part in (_summed_by(self.customers, matrix), matrix[self.customers < 0])
        )
        return np.asarray(known + unknown, np.float64)

    def shared_with_any(self, product: int, others: list[int]) -> int:
        """How many buyers of a product also bought one of the others, beyond one shared basket."""
        only = self.trips.copy()
        only.data = self._only_baskets + 2  # so 0 is not bought, and 1 is bought more than once
        own, rest = np.hsplit(only[:, [product, *others]].toarray(), [1])
        return int(((own > 0) & (rest > 0) & ((own == 1) | (own != rest))).any(axis=1).sum())

    def _range_bands(self) -> Ints:
        ranges = np.diff(self.trips.indptr)
        shares = np.linspace(0, 1, _RANGE_BANDS + 1)[1:]
        edges = np.unique(np.quantile(ranges[ranges > 0], shares)) if ranges.any() else shares
        return np.where(ranges > 0, np.searchsorted(edges, ranges), -1)

    @cached_property
    def _only_baskets(self) -> Ints:
        """Beside each of `trips`: its basket where there is just one, and otherwise -1."""
        numbers = _summed_by(self.customers, self.entries, np.arange(1, len(self.customers) + 1))
        numbers.sort_indices()
        return np.where(self.trips.data == 1, numbers.data - 1, -1).astype(np.int32)

    def _home_stores(self) -> Ints:
        """The store of each customer's last basket in the file."""
        homes, is_known = np.zeros(self.trips.shape[0], np.int64), self.customers >= 0
        stores = segment_strata(self.baskets, self.baskets.store_column or "")
        homes[self.customers[is_known]] = stores[is_known]
        return homes


def _expected_within(strata: Ints, bought: Any, products: Ints, others: Ints) -> Floats:
    """Σ xₛtₛ/nₛ over strata of customers, for each pair of products."""
    counts = _summed_by(strata, bought).T.tocsr()
    totals = np.bincount(strata[strata >= 0]).clip(min=1)
    return np.asarray(counts[products].astype(np.float64).multiply(counts[others]) @ (1 / totals))


@kernel
def _dot(table: Floats, row: int, other_table: Floats, other_row: int) -> float:
    """`np.dot` of two rows would call BLAS, which costs more than these few bands do."""
    total = 0.0
    for band in range(table.shape[1]):
        total += table[row, band] * other_table[other_row, band]
    return total


@kernel
def _rank_alternatives(
    buyers_of: Rows,
    bought_by: Rows,
    baskets_of: Rows,
    items_of: Rows,
    only_basket: Ints,
    visits: Ints,
    customers: Ints,
    by_band: Floats,
    rates: Floats,
    is_eligible: Bools,
    shelves: Ints,
    products: Ints,
    found: Floats,
) -> None:
    """Fill `found[row]` with (deviations, alternative, shared, expected, together), in no order.

    `by_chance` is how many baskets two products would share if each customer spread their
    purchases over their visits at random. Products that share more than that go together.
    """
    shared, together, by_chance = np.zeros((3, len(is_eligible)))
    met = np.empty(len(is_eligible) + 1, np.int32)
    for row, product in enumerate(products):
        total = 0
        for slot in range(buyers_of.starts[product], buyers_of.starts[product + 1]):
            buyer = buyers_of.columns[slot]
            first, last = bought_by.starts[buyer], bought_by.starts[buyer + 1]
            own = only_basket[first + np.searchsorted(bought_by.columns[first:last], product)]
            share_of_visits = buyers_of.values[slot] / visits[buyer]
            for entry in range(first, last):
                other = bought_by.columns[entry]
                met[total] = other
                total += by_chance[other] == 0
                by_chance[other] += share_of_visits * bought_by.values[entry]
                shared[other] += own < 0 or own != only_basket[entry]
        for slot in range(baskets_of.starts[product], baskets_of.starts[product + 1]):
            basket = baskets_of.columns[slot]
            if customers[basket] >= 0:
                for entry in range(items_of.starts[basket], items_of.starts[basket + 1]):
                    together[items_of.columns[entry]] += 1
        for other in met[:total]:
            is_near = (
                shelves[other] == shelves[product] or min(shelves[other], shelves[product]) < 0
            )
            is_apart = together[other] <= (1 + MARGIN) * by_chance[other]
            if is_eligible[other] and other != product and is_near and is_apart:
                expected = _dot(by_band, product, rates, other)
                deviations = (shared[other] - expected) / np.sqrt(expected)
                worst = found[row, found[row, :, 0].argmin()]
                if deviations > max(worst[0], _DEVIATIONS):
                    worst[0], worst[1], worst[2] = deviations, other, shared[other]
                    worst[3], worst[4] = expected, together[other]
            shared[other] = together[other] = by_chance[other] = 0
