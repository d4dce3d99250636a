"""Baskets: what reading produces and everything else consumes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from arm_dash.arrays import Bools, Dates, Floats, Ints
from arm_dash.errors import InputError
from arm_dash.segments import Segments


@dataclass(frozen=True, eq=False, repr=False)
class Baskets:
    """Baskets as compressed sparse rows, with whatever else the file said about them.

    Basket i holds the item codes `codes[offsets[i]:offsets[i + 1]]`, ascending and without
    repeats. A code is a position in `items`. One element of `codes` is an *entry*.
    """

    offsets: Ints  # int64
    codes: Ints  # int32
    items: tuple[str, ...]  # distinct, in sorted() order
    charges: frozenset[str] = frozenset()  # items such as postage, kept out of rules
    amounts: Floats | None = None  # per entry: net spend, 0 where unknown
    profits: Floats | None = None  # per entry
    ids: pa.Array | None = None  # per basket: the receipt number as text
    dates: Dates | None = None  # per basket: datetime64[s], NaT where unknown
    customers: Ints | None = None  # per basket: an anonymous int32 code, -1 where unknown
    # Per basket. Weekday, Month, Hour and Daypart are added to those given, as the dates allow.
    segments: Mapping[str, pd.Categorical] = field(default_factory=dict)
    store_column: str | None = None  # the key of `segments` that names the store
    categories: Mapping[str, pd.Categorical] = field(default_factory=dict)  # per item
    product_codes: tuple[str, ...] | None = None  # per item: its SKU or barcode, "" where unknown

    def __post_init__(self) -> None:
        object.__setattr__(self, "segments", self.calendar)

    @property
    def calendar(self) -> Segments:
        """`segments`, with the methods that know about dates and times."""
        return Segments.of(self.segments, self.dates)

    @property
    def own_segments(self) -> Mapping[str, pd.Categorical]:
        """The segments that are columns of the file, without those that follow from its dates."""
        return self.calendar.own

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"<Baskets: {len(self):,} baskets, {self.distinct_items:,} items>"

    @cached_property
    def sizes(self) -> Ints:
        """How many items each basket holds."""
        sizes = np.empty(len(self), np.int32)
        return np.subtract(self.offsets[1:], self.offsets[:-1], out=sizes, casting="unsafe")

    @cached_property
    def item_counts(self) -> Ints:
        """How many baskets hold each item."""
        return count_codes(self.codes, len(self.items))

    @property
    def distinct_items(self) -> int:
        """How many items occur. After `select`, some of `items` may not."""
        return int(np.count_nonzero(self.item_counts))

    @cached_property
    def code_of(self) -> dict[str, int]:
        """Each item's code, by name."""
        return {name: code for code, name in enumerate(self.items)}

    @cached_property
    def item_array(self) -> pa.Array:
        """`items` as Arrow text."""
        return pa.array(self.items, pa.string())

    @cached_property
    def _code_of_folded(self) -> dict[str, int]:
        return {_folded(name): code for code, name in enumerate(self.items)}

    def find(self, name: str) -> int | None:
        """The code of a product that a user named, forgiving letter case and stray spaces."""
        code = self.code_of.get(name)
        return self._code_of_folded.get(_folded(name)) if code is None else code

    def codes_of(self, names: Iterable[str]) -> list[int]:
        """The codes of products that must be in the data."""
        return [self._code(name) for name in names]

    def _code(self, name: str) -> int:
        if (code := self.find(name)) is not None:
            return code
        matches = get_close_matches(_folded(name), self._code_of_folded)
        close = [f'"{self.items[self._code_of_folded[match]]}"' for match in matches]
        hint = f"Did you mean {' or '.join(close)}?" if close else "Check its spelling in the data."
        raise InputError(f'No product is called "{name}". {hint}')

    def flag(self, names: Iterable[str]) -> Bools:
        """A mask over `items` that is true for the named ones."""
        flagged = np.zeros(len(self.items), np.bool_)
        flagged[self.codes_of(names)] = True
        return flagged

    def entries_of(self, codes: list[int]) -> tuple[Ints, Ints]:
        """Where these items stand in `codes`, and the basket of each such entry."""
        wanted = np.zeros(len(self.items), np.bool_)
        wanted[codes] = True
        entries = np.flatnonzero(wanted[self.codes])
        return entries, np.searchsorted(self.offsets, entries, side="right") - 1

    def holding(self, codes: list[int]) -> Bools:
        """Which baskets hold all of these items."""
        held = np.bincount(self.entries_of(codes)[1], minlength=len(self))
        return np.asarray(held == len(set(codes)))

    def summary(self) -> dict[str, Any]:
        """The number of baskets and items, and the revenue and dates where the file has them."""
        known = np.empty(0) if self.dates is None else self.dates[~np.isnat(self.dates)]
        return {
            "baskets": len(self),
            "items": self.distinct_items,
            "revenue": None if self.amounts is None else round(float(self.amounts.sum()), 6),
            "first_date": str(known.min().astype("datetime64[D]")) if len(known) else None,
            "last_date": str(known.max().astype("datetime64[D]")) if len(known) else None,
        }

    def names_in(self, basket: int) -> list[str]:
        """The items of one basket."""
        codes = self.codes[self.offsets[basket] : self.offsets[basket + 1]]
        return [self.items[code] for code in codes]

    def to_lists(self) -> list[list[str]]:
        """Every basket as a list of item names."""
        names = np.array(self.items, dtype=object)[self.codes].tolist()
        return [names[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def select(self, keep: Bools) -> "Baskets":
        """The baskets where `keep` is true. Items keep their codes."""
        entries, segments = np.repeat(keep, self.sizes), self.calendar.select(keep)
        return replace(
            self,
            offsets=np.concatenate([[0], np.cumsum(self.sizes[keep])]),
            codes=self.codes[entries],
            amounts=None if self.amounts is None else self.amounts[entries],
            profits=None if self.profits is None else self.profits[entries],
            ids=None if self.ids is None else self.ids.filter(pa.array(keep)),
            dates=segments.dates,
            customers=None if self.customers is None else self.customers[keep],
            segments=segments,
        )


def _folded(name: str) -> str:
    return " ".join(normalize("NFC", name).split()).casefold()


def count_codes(codes: NDArray[np.integer[Any]], total: int) -> Ints:
    """`np.bincount`, without its 64-bit copy of the input."""
    counts = np.zeros(total, np.int64)
    np.add.at(counts, codes, 1)
    return counts
