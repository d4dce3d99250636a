"""Size bands and strata: the groups of like baskets within which rules are tested."""

from typing import Literal

import numpy as np

from arm_dash.arrays import Dates, Ints
from arm_dash.baskets import Baskets
from arm_dash.mining.itemsets import distinct
from arm_dash.mining.tally import Bands

_SMALLEST_BAND = 20
_LAST_DAY = 2**31


def size_bands(sizes: Ints) -> Ints:
    """Each band's largest size. Edges grow by about a fifth, and wait for 20 baskets.

    >>> size_bands(np.repeat([1, 2, 3, 9], [30, 5, 15, 4])).tolist()
    [0, 1, 3, 9]
    """
    at_most = np.cumsum(np.bincount(sizes, minlength=1))
    largest = len(at_most) - 1
    edges, candidate = [0], 1
    while candidate < largest:
        if at_most[candidate] - at_most[edges[-1]] >= _SMALLEST_BAND:
            edges.append(candidate)
        candidate = max(candidate + 1, 6 * candidate // 5)
    return np.array([*edges, max(largest, 1)])


def segment_strata(baskets: Baskets, column: str) -> Ints:
    """Each basket's store or segment as a number. Unknown ones form stratum 0."""
    return baskets.segments[column].codes.astype(np.int32) + 1


def periods_of(dates: Dates, unit: Literal["month", "week"]) -> Ints:
    """Each date's month, or week from Monday, as a number.

    An unknown one takes that of its neighbours in the file if they agree, and else stratum 0.
    """
    is_known = ~np.isnat(dates)
    days = dates.astype("datetime64[D]", copy=False).view(np.int64)
    first = days.min(initial=_LAST_DAY, where=is_known)
    # Working out each day's month once is far quicker than each basket's.
    calendar = np.arange(first, days.max(initial=first, where=is_known) + 1)
    if unit == "month":
        periods = calendar.view("datetime64[D]").astype("datetime64[M]").view(np.int64)
    else:
        periods = (calendar + 3) // 7  # day 0 was a Thursday
    numbers = np.append(0, periods - periods[0] + 1).astype(np.int32)
    strata = numbers.take(np.where(is_known, days - (first - 1), 0))
    if len(unknown := np.flatnonzero(~is_known)):
        known = np.pad(strata[is_known], 1)
        before, after = (known[unknown - np.arange(len(unknown)) + step] for step in (0, 1))
        strata[unknown] = before * (before == after)
    return strata


def stores_and_months(baskets: Baskets) -> dict[str, Ints]:
    """Each basket's "store" and "month" as strata, of those that the file has."""
    strata = {}
    if baskets.store_column and baskets.store_column in baskets.segments:
        strata["store"] = segment_strata(baskets, baskets.store_column)
    if baskets.dates is not None:
        strata["month"] = periods_of(baskets.dates, "month")
    return strata


def crossed(one: Ints | None, other: Ints | None) -> Ints | None:
    """Strata in which baskets agree on both."""
    if one is None or other is None:
        return other if one is None else one
    return np.asarray(one * np.int64(other.max() + 1) + other)


def bands_of(sizes: Ints, strata: Ints | None, most_removed: int) -> Bands:
    """Size bands crossed with any strata, leaving out those that no basket is ever in."""
    edges, removed = size_bands(sizes), np.arange(most_removed + 1)[:, None]
    # The sizes between two of these lie in one band, however many items are taken off.
    cuts = np.unique(np.minimum(edges + removed, edges[-1]))
    keys = cuts.searchsorted(np.arange(edges[-1] + 1)).take(sizes)
    if strata is not None:
        keys += distinct(strata, strata.max(initial=0) + 1)[1] * np.int64(len(cuts))
    present, labels = distinct(keys, keys.max(initial=0) + 1)
    stratum, cut = np.divmod(present, len(cuts))
    bands = stratum * len(edges) + edges.searchsorted(cuts[cut] - removed)
    return Bands(labels, np.unique(bands, return_inverse=True)[1].astype(np.uint32))
