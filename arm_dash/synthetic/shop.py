"""An invented grocer's sales export, whose true associations are known.

Each basket's size is drawn first and its products after, and a planted partner takes the place
of another product. So products that were not planted together have only basket size in common,
or a store, a season or one customer.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from arm_dash.arrays import Bools, Dates, Ints
from arm_dash.errors import InputError
from arm_dash.synthetic.assortment import (
    ALTERNATIVES,
    BAG,
    PLANTED,
    REGIONAL_RANGE,
    SEASON_ONLY,
    SEASONAL_RANGE,
    STANDING_ORDER,
    STORE_ONLY,
    STORES,
    WALK_IN,
    WHOLESALER,
    WHOLESALER_STORE,
    Association,
    Promotion,
    Range,
    product_table,
)
from arm_dash.threads import spans

LINES_PER_BASKET = 5  # on average
_BASKETS_PER_CHUNK = 200_000
_FIRST_OPENING = np.datetime64("2025-01-01T08:00:00")
_MINUTES_OPEN = 12 * 60
_RANGE_SHARE = 0.15  # of the lines, where and when a range is on sale
_RANGE_SHARE_IF_EVERYWHERE = 0.03
_BASKETS_PER_REGULAR = 20  # there are this many times fewer regulars in each store than baskets
_WALK_IN_SHARE = 0.25
_FAVOURITES, _HABIT_CHANCE = 3, 0.8  # each regular's own products, and how often each is taken
_FAN_EVERY, _FAN_CHANCE = 7, 0.7  # one regular in so many is a fan of each pair of alternatives
_RECEIPTS_PER_ORDER = 135  # the standing order is weekly in the example, and at most daily


@dataclass(frozen=True)
class Shop:
    """What to generate. The same values always give the same lines."""

    baskets: int = 7_000
    seed: int = 0
    products: int | None = None  # all the named ones if not given; numbered ones beyond those
    store_effects: bool = True  # off: STORE_ONLY is absent and REGIONAL_RANGE sells everywhere
    season_effects: bool = True  # off: SEASON_ONLY is absent and SEASONAL_RANGE sells all year
    bag_share: float = 0.0  # of baskets that get a BAG on top of their products
    basket_size: int | None = None  # one size for every basket
    # Habits, STANDING_ORDER and walk-ins. If not given, they go when both other effects do.
    customer_effects: bool | None = None
    alternatives: bool = False  # on: each pair of ALTERNATIVES has its fans
    promotion: Promotion | None = None  # it adds lines, and leaves all other products as they were

    @property
    def regulars(self) -> int:
        """How many card holders each store has."""
        return max(1, self.baskets // _BASKETS_PER_REGULAR)


def shop_lines(baskets: int = Shop.baskets, **choices: Any) -> pd.DataFrame:
    """A year of the shop's sales, one row per product sold. `choices` are fields of `Shop`.

    >>> shop_lines(100, basket_size=3).shape
    (300, 9)
    """
    lines: pd.DataFrame = pa.concat_tables(_chunks(Shop(baskets, **choices))).to_pandas()
    return lines


def write_shop(path: str | PathLike[str], baskets: int = Shop.baskets, **choices: Any) -> int:
    """Write `shop_lines` as CSV or Parquet, a chunk at a time. Returns the number of lines."""
    chunks = _chunks(Shop(baskets, **choices))
    first = next(chunks)
    if Path(path).suffix == ".parquet":
        writer = pyarrow.parquet.ParquetWriter(path, first.schema)
    else:
        unquoted = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
        writer = pyarrow.csv.CSVWriter(str(path), first.schema, write_options=unquoted)
    with writer:
        writer.write_table(first)
        line_total = len(first)
        for chunk in chunks:
            writer.write_table(chunk)
            line_total += len(chunk)
    return line_total


def _chunks(shop: Shop) -> Iterator[pa.Table]:
    products = product_table(shop.products)
    if shop.baskets < 1 or (shop.basket_size or 0) > len(products) // 2:
        raise InputError("Ask for one basket or more, each holding at most half the products.")
    named = [name for pair in ALTERNATIVES for name in pair if shop.alternatives]
    if promotion := shop.promotion:
        named += [*filter(None, [promotion.bought]), promotion.also_bought, *promotion.stores]
    if unknown := [name for name in named if name not in products.index and name not in STORES]:
        raise InputError(f'This shop has no "{unknown[0]}". Check the name, or add products.')
    favourites = _favourites(shop, products)
    for start, stop in spans(shop.baskets, _BASKETS_PER_CHUNK):
        yield _Sales(shop, products, favourites, start, stop).lines()


def _favourites(shop: Shop, products: pd.DataFrame) -> Ints | None:
    """A row for each regular, drawn by popularity so that habits make no product sell more."""
    others_are_on = shop.store_effects or shop.season_effects
    if not (others_are_on if shop.customer_effects is None else shop.customer_effects):
        return None
    shares = products["share"] * products["is_filler"]
    shape = (shop.regulars * len(STORES), _FAVOURITES)
    random = np.random.default_rng([shop.seed, 0, 1])
    return random.choice(len(products), shape, p=shares / shares.sum())


class _Sales:
    """A run of consecutive receipts. Line i is of `product[i]`, in basket `basket[i]`."""

    def __init__(
        self, shop: Shop, products: pd.DataFrame, favourites: Ints | None, start: int, stop: int
    ) -> None:
        self.shop, self.products = shop, products
        self.code_of = {name: code for code, name in enumerate(products.index.tolist())}
        self.random = np.random.default_rng([shop.seed, start])
        self.receipts = np.arange(start, stop)
        self.times = self._times()
        shares, mean_sizes = np.array(list(STORES.values())).T
        self.stores = self.random.choice(len(STORES), stop - start, p=shares)
        sizes = 1 + self.random.negative_binomial(2, 2 / (1 + mean_sizes[self.stores]))
        sizes = np.minimum(sizes, len(products) // 3)
        self.basket = np.repeat(np.arange(stop - start), shop.basket_size or sizes)
        self.product = self._distinct_products()
        for association in (*PLANTED, STORE_ONLY, SEASON_ONLY):
            if self._is_on(association):
                self._plant(association)
        self._add_bags()
        regulars = self.random.random(stop - start) ** 1.5 * shop.regulars
        self.customers = regulars.astype(int) * len(STORES) + self.stores
        self.is_walk_in = self.is_order = np.zeros(stop - start, bool)
        if favourites is not None:
            self.is_walk_in = self.random.random(stop - start) < _WALK_IN_SHARE
            self._follow_habits(favourites[self.customers])
            self._place_standing_orders()
        if shop.alternatives:
            self._alternate()
        if shop.promotion:
            self._promote(shop.promotion)

    def _times(self) -> Dates:
        share_of_year = (self.receipts + self.random.random(len(self.receipts))) / self.shop.baskets
        day, minute = np.divmod((share_of_year * 365 * _MINUTES_OPEN).astype(int), _MINUTES_OPEN)
        times: Dates = _FIRST_OPENING + (day * 24 * 60 + minute).astype("timedelta64[m]")
        return times

    def _is_on(self, effect: Association | Range) -> bool:
        if effect.store:
            return self.shop.store_effects
        return self.shop.season_effects or not effect.months

    def _reach(self, effect: Association | Range) -> Bools:
        """The baskets in the effect's store or months."""
        if effect.store:
            return np.asarray(self.stores == list(STORES).index(effect.store))
        months = self.times.astype("datetime64[M]").astype(int) % 12 + 1
        return np.isin(months, effect.months or range(1, 13))

    def _draw(self, baskets: Ints) -> Ints:
        """One product for each of `baskets`, by popularity."""
        drawn = self.random.choice(len(self.products), len(baskets), p=self.products["share"])
        for limited in (REGIONAL_RANGE, SEASONAL_RANGE):
            share: Any = _RANGE_SHARE_IF_EVERYWHERE
            if self._is_on(limited):
                share = _RANGE_SHARE * self._reach(limited)[baskets]
            chosen = np.flatnonzero(self.random.random(len(baskets)) < share)
            codes = [self.code_of[name] for name in limited.products]
            drawn[chosen] = self.random.choice(codes, len(chosen))
        return drawn

    def _distinct_products(self) -> Ints:
        """A product for every line, drawn again wherever its basket already has it."""
        product = self._draw(self.basket)
        lines = np.arange(len(product))
        while len(lines):
            keys = self.basket[lines] * len(self.products) + product[lines]
            repeats = lines[pd.Index(keys).duplicated()]
            product[repeats] = self._draw(self.basket[repeats])
            lines = lines[np.isin(self.basket[lines], self.basket[repeats])]
        return product

    def _holding(self, name: str) -> Bools:
        holds = np.zeros(len(self.receipts), bool)
        holds[self.basket[self.product == self.code_of[name]]] = True
        return holds

    def _plant(self, association: Association) -> None:
        follows = self.random.random(len(self.receipts)) < association.chance
        follows &= self._reach(association) & self._holding(association.bought)
        follows &= ~self._holding(association.also_bought)
        self._swap_in(association.also_bought, follows)

    def _swap_in(self, name: str, takers: Bools) -> None:
        """The product takes the place of these baskets' first everyday one."""
        lines = np.flatnonzero(takers[self.basket])
        lines = lines[self.products["is_filler"].to_numpy()[self.product[lines]]]
        first_in_basket = lines[np.unique(self.basket[lines], return_index=True)[1]]
        self.product[first_in_basket] = self.code_of[name]

    def _add(self, name: str, takers: Bools) -> None:
        """The product goes into these baskets on top of what they hold."""
        baskets = np.flatnonzero(takers)
        ends = np.searchsorted(self.basket, baskets, side="right")
        self.basket = np.insert(self.basket, ends, baskets)
        self.product = np.insert(self.product, ends, self.code_of[name])

    def _add_bags(self) -> None:
        self._add(BAG, self.random.random(len(self.receipts)) < self.shop.bag_share)

    def _alternate(self) -> None:
        is_regular = ~self.is_walk_in & ~self.is_order
        for number, pair in enumerate(ALTERNATIVES):
            is_fan = is_regular & (self.customers // len(STORES) % _FAN_EVERY == number)
            takes_one = is_fan & (self.random.random(len(self.receipts)) < _FAN_CHANCE)
            takes_one &= ~self._holding(pair[0]) & ~self._holding(pair[1])
            choices = self.random.integers(len(pair), size=len(self.receipts))
            for choice, name in enumerate(pair):
                self._swap_in(name, takes_one & (choices == choice))

    def _promote(self, promotion: Promotion) -> None:
        days = self.times.astype("datetime64[D]")
        takers = self.random.random(len(self.receipts)) < promotion.chance
        takers &= (days >= np.datetime64(promotion.start)) & (days <= np.datetime64(promotion.end))
        takers &= np.isin(list(STORES), promotion.stores or list(STORES))[self.stores]
        if promotion.bought:
            takers &= self._holding(promotion.bought)
        self._add(promotion.also_bought, takers & ~self._holding(promotion.also_bought))

    def _follow_habits(self, favourites: Ints) -> None:
        """A regular's k-th favourite takes the place of the basket's k-th everyday product."""
        is_everyday = (self.products["is_filler"] & (self.products["share"] > 0)).to_numpy()
        lines = np.flatnonzero(is_everyday[self.product] & ~self.is_walk_in[self.basket])
        places = np.arange(len(lines)) - np.searchsorted(self.basket[lines], self.basket[lines])
        for place, favourite in enumerate(favourites.T):
            follows = self.random.random(len(self.receipts)) < _HABIT_CHANCE
            follows[self.basket[self.product == favourite[self.basket]]] = False
            chosen = lines[(places == place) & follows[self.basket[lines]]]
            self.product[chosen] = favourite[self.basket[chosen]]

    def _place_standing_orders(self) -> None:
        every = max(_RECEIPTS_PER_ORDER, self.shop.baskets // 365)
        self.is_order = self.receipts % every == every - 1
        self.stores[self.is_order] = list(STORES).index(WHOLESALER_STORE)
        codes = [self.code_of[name] for name in STANDING_ORDER]
        padded = list(dict.fromkeys([*codes, *range(self.shop.basket_size or 0)]))
        order = padded[: self.shop.basket_size]
        ordering, kept = np.flatnonzero(self.is_order), ~self.is_order[self.basket]
        starts = np.searchsorted(self.basket[kept], ordering).repeat(len(order))
        self.basket = np.insert(self.basket[kept], starts, ordering.repeat(len(order)))
        self.product = np.insert(self.product[kept], starts, np.tile(order, len(ordering)))

    def lines(self) -> pa.Table:
        """The export's rows."""
        cards = pc.utf8_replace_slice(pa.array(1001 + self.customers).cast(pa.string()), 0, 0, "C")
        shoppers = pc.if_else(self.is_walk_in, WALK_IN, cards)
        customer_ids = pc.if_else(self.is_order, WHOLESALER, shoppers)
        return pa.table(
            {
                "Receipt": 100_001 + self.receipts[self.basket],
                "Date": self.times[self.basket],
                "Store": pa.array(list(STORES)).take(self.stores[self.basket]),
                "Customer": customer_ids.take(self.basket),
                "Product": pa.array(self.products.index).take(self.product),
                "Category": pa.array(self.products["category"]).take(self.product),
                "Quantity": self.random.geometric(0.75, len(self.basket)),
                "Unit price": self.products["price"].to_numpy()[self.product],
                "Unit cost": self.products["cost"].to_numpy()[self.product],
            }
        )
