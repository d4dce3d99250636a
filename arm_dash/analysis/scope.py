"""Which baskets an analysis uses: stores, segments, dates, and product or category level."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from arm_dash.analysis.categories import at_level, groups_of
from arm_dash.analysis.ranges import Ranges, find_ranges
from arm_dash.arrays import Bools, Dates, Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.measures.bands import periods_of, segment_strata
from arm_dash.measures.customers import stand_in_baskets
from arm_dash.settings import Settings

RANGE = "Range"  # the level that needs no column

_SEGMENT = "store or segment column"
_WHOLE = "whole file"
# What a file can lack: its column, and how to get one.
_COLUMNS = {
    "dates": ("date", "Export it with dates."),
    "times": ("time", "Export it with the time of each sale."),
    "codes": ("product code", "Export it with one."),
    "categories": ("category", "Add a table of products and their categories."),
    "prices": ("price or amount", "Add a product table with prices."),
    "profits": ("profit or cost", "Add a product table with costs."),
    "customers": ("customer", "Export it with one."),
    "stores": ("store", "Export it with one, or name the column that holds the store."),
}

_memory: WeakKeyDictionary[Baskets, dict[Hashable, Any]] = WeakKeyDictionary()

Value = TypeVar("Value")


def remembered(baskets: Baskets, key: Hashable, compute: Callable[[], Value]) -> Value:
    """`compute()`, worked out once for these baskets. It must not hold them, or they never go."""
    known = _memory.setdefault(baskets, {})
    if key not in known:
        known[key] = compute()
    return cast(Value, known[key])


def apply_scope(baskets: Baskets, settings: Settings) -> Baskets:
    """The baskets that the settings keep, at the settings' level, with stand-ins as no customer."""
    whole = _whole_of(baskets)
    # Judged on the whole file, so that no slice turns a stand-in into a customer.
    is_stand_in = remembered(baskets, "stand-ins", partial(stand_in_baskets, baskets))
    if baskets.customers is not None and is_stand_in.any():
        baskets = replace(baskets, customers=np.where(is_stand_in, -1, baskets.customers))
    masks = [in_segment(baskets, column, kept) for column, kept in settings.where.items() if kept]
    if settings.date_from or settings.date_to:
        masks.append(in_period(baskets, settings.date_from, settings.date_to))
    if masks:
        baskets = baskets.select(np.logical_and.reduce(masks))
    if not len(baskets):
        raise InputError("No basket is in the chosen stores, segments and dates. Widen them.")
    if baskets is not whole:
        _memory.setdefault(baskets, {})[_WHOLE] = whole
    if settings.level is None:
        return baskets
    return at_level(baskets, category_labels(baskets, settings.level))


def eligible(baskets: Baskets, settings: Settings) -> Bools:
    """The items that may be in a result: sold, not excluded, and no charge unless those count."""
    left_out = [*settings.exclude, *charges_left_out(baskets, settings)]
    return ~baskets.flag(left_out) & (baskets.item_counts > 0)


def charges_left_out(baskets: Baskets, settings: Settings) -> frozenset[str]:
    return frozenset() if settings.include_charges else baskets.charges


def segment_name(baskets: Baskets, column: str) -> str:
    """The segment column that a user named. "store" means the store column, whatever its name."""
    if column in baskets.segments:
        return column
    if column.casefold() == "store":
        return baskets.store_column or _match(column, baskets.own_segments, _SEGMENT)
    baskets.calendar.check_calendar(column)
    return _match(column, baskets.segments, _SEGMENT)


def category_labels(baskets: Baskets, column: str) -> pd.Categorical:
    """Each item's category in the column that a user named, or its range."""
    if _means_range(column) and not any(map(_means_range, baskets.categories)):
        return ranges_of(baskets).labels
    if not baskets.categories:
        raise needs("categories")
    return groups_of(baskets, _match(column, baskets.categories, "category column"))


def levels_of(baskets: Baskets) -> list[str]:
    """The values that `level` can take: "Range" if there are variants, and the category columns."""
    columns = list(baskets.categories)
    if any(map(_means_range, columns)) or ranges_of(baskets).basis.isna().all():
        return columns
    return [RANGE, *columns]


def ranges_of(baskets: Baskets) -> Ranges:
    """The ranges of the file that these baskets are from, and so the same in every slice of it."""
    whole = _whole_of(baskets)
    return remembered(whole, "ranges", partial(find_ranges, whole))


def _whole_of(baskets: Baskets) -> Baskets:
    return cast(Baskets, _memory.get(baskets, {}).get(_WHOLE, baskets))


def variant_codes(baskets: Baskets, settings: Settings) -> Ints:
    """A number for each item in scope, which only variants share. Categories have no variants."""
    if settings.level is not None:
        return np.arange(len(baskets.items))
    return ranges_of(baskets).labels.codes.astype(np.int64)


def days_of(baskets: Baskets) -> Dates:
    """Each basket's calendar day."""
    if baskets.dates is None or np.isnat(baskets.dates).all():
        raise needs("dates")
    return baskets.dates.astype("datetime64[D]")


def in_segment(baskets: Baskets, column: str, values: Iterable[str]) -> Bools:
    name = segment_name(baskets, column)
    labels = baskets.segments[name]
    return np.asarray(labels.isin([_match(value, labels.categories, name) for value in values]))


def in_period(baskets: Baskets, first_day: str | None, last_day: str | None) -> Bools:
    days = days_of(baskets)
    first, last = np.datetime64(first_day or "0001-01-01"), np.datetime64(last_day or "9999-12-31")
    return (days >= first) & (days <= last)


def strata_of(baskets: Baskets, within: str | None) -> Ints | None:
    """Each basket's month or segment as a number. Unknown ones form a stratum too."""
    if within is None:
        return None
    if within.casefold() == "month" and within not in baskets.own_segments:
        return periods_of(days_of(baskets), "month")
    return segment_strata(baskets, segment_name(baskets, within))


def _means_range(column: str) -> bool:
    return column.strip().casefold() == RANGE.casefold()


def _match(wanted: str, names: Iterable[str], what: str) -> str:
    """The one of `names` that a user meant, whatever its letter case."""
    names = list(names)
    if not names:
        raise InputError(f"This needs a {what}, and the data has none. Export it with one.")
    for name in sorted(names, key=lambda name: name != wanted):
        if name.casefold() == wanted.strip().casefold():
            return name
    choices = ", ".join(f'"{name}"' for name in names[:12]) + (" …" if len(names) > 12 else "")
    raise InputError(f'There is no {what} called "{wanted}". Choose from {choices}.')


def needs(part: str, subject: str = "This needs") -> InputError:
    """The refusal of a question that cannot do without a part of the file."""
    column, remedy = _COLUMNS[part]
    return InputError(f"{subject} a {column} column, and the data has none. {remedy}")


def without(part: str, consequence: str) -> str:
    return f"The data has no {_COLUMNS[part][0]} column, so {consequence}."


def lacking(baskets: Baskets, **consequences: str) -> tuple[str, ...]:
    """A sentence for each of the named parts that the data does not have."""
    has = {
        "dates": baskets.dates is not None and not np.isnat(baskets.dates).all(),
        "codes": any(baskets.product_codes or ()),
        "categories": bool(baskets.categories),
        "prices": baskets.amounts is not None,
        "customers": has_customers(baskets),
    }
    return tuple(without(part, text) for part, text in consequences.items() if not has[part])


def has_customers(baskets: Baskets) -> bool:
    return baskets.customers is not None and bool(baskets.customers.max() >= 0)
