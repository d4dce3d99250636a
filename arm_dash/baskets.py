"""Baskets: what reading produces and everything else consumes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from arm_dash.arrays import Bools, Dates, Floats, Ints
from arm_dash.compiled import kernel
from arm_dash.errors import InputError

__all__ = ["Baskets"]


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
    segments: Mapping[str, pd.Categorical] = field(default_factory=dict)  # per basket
    store_column: str | None = None  # the key of `segments` that names the store
    categories: Mapping[str, pd.Categorical] = field(default_factory=dict)  # per item

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"<Baskets: {len(self):,} baskets, {self.distinct_items:,} items>"

    @cached_property
    def sizes(self) -> Ints:
        """How many items each basket holds."""
        return np.diff(self.offsets)

    @cached_property
    def item_counts(self) -> Ints:
        """How many baskets hold each item."""
        return _count_codes(self.codes, len(self.items))

    @property
    def distinct_items(self) -> int:
        """How many items occur. After `select`, some of `items` may not."""
        return int(np.count_nonzero(self.item_counts))

    @cached_property
    def code_of(self) -> dict[str, int]:
        """Each item's code, by name."""
        return {name: code for code, name in enumerate(self.items)}

    def codes_of(self, names: Iterable[str]) -> list[int]:
        """The codes of products that a user named, forgiving letter case and stray spaces."""
        return [self.code_of[name] if name in self.code_of else self._find(name) for name in names]

    def _find(self, name: str) -> int:
        folded = {item.casefold(): code for item, code in self.code_of.items()}
        wanted = " ".join(name.split()).casefold()
        if wanted in folded:
            return folded[wanted]
        close = [f'"{self.items[folded[match]]}"' for match in get_close_matches(wanted, folded)]
        hint = f"Did you mean {' or '.join(close)}?" if close else "Check its spelling in the data."
        raise InputError(f'No product is called "{name}". {hint}')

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
        entries = np.repeat(keep, self.sizes)
        return replace(
            self,
            offsets=np.concatenate([[0], np.cumsum(self.sizes[keep])]),
            codes=self.codes[entries],
            amounts=None if self.amounts is None else self.amounts[entries],
            profits=None if self.profits is None else self.profits[entries],
            ids=None if self.ids is None else self.ids.filter(pa.array(keep)),
            dates=None if self.dates is None else self.dates[keep],
            customers=None if self.customers is None else self.customers[keep],
            segments={name: labels[keep] for name, labels in self.segments.items()},
        )


@kernel
def _count_codes(codes: Ints, item_total: int) -> Ints:
    """`np.bincount`, without its 64-bit copy of the input."""
    counts = np.zeros(item_total, np.int64)
    for code in codes:
        counts[code] += 1
    return counts
