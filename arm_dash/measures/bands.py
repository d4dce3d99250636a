"""Size bands and strata: the groups of like baskets within which rules are tested."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from arm_dash.arrays import Dates, Ints
from arm_dash.baskets import Baskets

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
    """Each date's month, or week from Monday, as a number. Unknown ones form stratum 0."""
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
    return numbers.take(np.where(is_known, days - (first - 1), 0))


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


def band_cuts(
    sizes: Ints, strata: Ints | None, most_removed: int, most_bands: int, together: int = 1
) -> Iterator[tuple[Ints, Ints]]:
    """Order baskets by stratum and size, so that every band is one stretch of them.

    Yields `(order, ends)` for a few strata at a time, about `most_bands` bands each. With r
    items taken off each size, the k-th band of those strata ends at `ends[r, k]` in `order`.
    Strata come in whole runs of `together`, even where one of a run has no basket.
    """
    edges = size_bands(sizes)
    span = int(edges[-1]) + 1
    runs = np.flatnonzero([1] if strata is None else np.bincount(strata // together))
    present = (runs[:, None] * together + np.arange(together)).ravel()
    key_type = np.min_scalar_type((present[-1] + 1) * span)  # small keys get a radix sort
    keys = sizes.astype(key_type)
    if strata is not None:
        keys += strata.astype(key_type) * span
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    limits = np.minimum(edges + np.arange(most_removed + 1)[:, None], span - 1)
    at_a_time = together * max(1, most_bands // (together * len(edges)))
    for first in range(0, len(present), at_a_time):
        bases = present[first : first + at_a_time] * span
        start = np.searchsorted(keys, bases[0].astype(key_type))
        last_keys = np.hstack([base + limits for base in bases]).astype(key_type)
        ends = np.searchsorted(keys, last_keys, "right") - start
        yield order[start : start + ends[0, -1]], ends
