"""Which baskets an analysis uses: stores, segments, dates, and product or category level."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from arm_dash.arrays import Bools, Dates, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.settings import Settings

__all__ = [
    "NO_CATEGORY",
    "apply_scope",
    "category_labels",
    "days_of",
    "fit_settings",
    "in_period",
    "in_segment",
    "segment_name",
    "strata_of",
]

NO_CATEGORY = "(no category)"


def apply_scope(baskets: Baskets, settings: Settings) -> Baskets:
    """The baskets that the settings keep, at the settings' level."""
    masks = [in_segment(baskets, column, kept) for column, kept in settings.where.items() if kept]
    if settings.date_from or settings.date_to:
        masks.append(in_period(baskets, settings.date_from, settings.date_to))
    if masks:
        baskets = baskets.select(np.logical_and.reduce(masks))
    if not len(baskets):
        raise InputError("No basket is in the chosen stores, segments and dates. Widen them.")
    return baskets if settings.level is None else _at_level(baskets, settings.level)


def fit_settings(baskets: Baskets, settings: Settings) -> Settings:
    """Saved settings for newer data, in which an excluded product may no longer be sold."""
    scoped = apply_scope(baskets, settings)
    lists = ("exclude", "exclude_antecedents", "exclude_consequents")
    still_sold = {
        side: [name for name in getattr(settings, side) if scoped.find(name) is not None]
        for side in lists
    }
    return settings.changed(**still_sold)


def segment_name(baskets: Baskets, column: str) -> str:
    """The segment column that a user named. "store" means the store column, whatever its name."""
    if column.casefold() == "store" and column not in baskets.segments and baskets.store_column:
        return baskets.store_column
    return _match(column, baskets.segments, "store or segment column")


def category_labels(baskets: Baskets, column: str) -> pd.Categorical:
    """Each item's category in the column that a user named."""
    if not baskets.categories:
        raise InputError(
            "This needs a category column, and the data has none. "
            "Add a table of products and their categories."
        )
    return baskets.categories[_match(column, baskets.categories, "category column")]


def days_of(baskets: Baskets) -> Dates:
    """Each basket's calendar day."""
    if baskets.dates is None or np.isnat(baskets.dates).all():
        raise InputError("This needs a date column, and the data has none. Export it with dates.")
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
    """Each basket's month or segment as a number from 0. Unknown ones form a stratum too."""
    if within is None:
        return None
    if within.casefold() == "month" and within not in baskets.segments:
        return np.unique(days_of(baskets).astype("datetime64[M]"), return_inverse=True)[1]
    return baskets.segments[segment_name(baskets, within)].codes.astype(np.int64) + 1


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


def _at_level(baskets: Baskets, column: str) -> Baskets:
    """The same baskets with each product replaced by its category, once per basket.

    Charges keep their own names. Like products with no category, they count toward a basket's
    size and stay out of rules.
    """
    from scipy.sparse import csr_array

    is_charge = baskets.flag(baskets.charges)
    labels = pd.Series(category_labels(baskets, column)).astype(object).fillna(NO_CATEGORY)
    names, code_of = np.unique(
        labels.mask(is_charge, pd.Series(baskets.items)), return_inverse=True
    )
    mapped = code_of.astype(np.int32)[baskets.codes]

    def merged(values: Floats | Bools) -> csr_array:
        matrix = csr_array((values, mapped, baskets.offsets), (len(baskets), len(names)), copy=True)
        matrix.sum_duplicates()
        return matrix

    def coarser(labels: pd.Categorical) -> pd.Categorical:
        grouped = pd.Series(labels).groupby(code_of)
        return pd.Categorical(grouped.first().where(grouped.nunique() == 1))

    held = merged(np.ones(len(mapped), np.bool_))
    return replace(
        baskets,
        offsets=held.indptr.astype(np.int64),
        codes=held.indices.astype(np.int32),
        items=tuple(names),
        charges=frozenset(names) - (set(labels[~is_charge]) - {NO_CATEGORY}),
        amounts=None if baskets.amounts is None else merged(baskets.amounts).data,
        profits=None if baskets.profits is None else merged(baskets.profits).data,
        categories={name: coarser(labels) for name, labels in baskets.categories.items()},
    )
