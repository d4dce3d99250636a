"""Which basket each line belongs to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from arm_dash.arrays import Ints
from arm_dash.reading import checks
from arm_dash.reading.checks import HALF, MOST, NEARLY_ALL, Codes, changes, combined
from arm_dash.reading.columns import Coded, Column
from arm_dash.reading.dates import DAY
from arm_dash.reading.headings import is_personal
from arm_dash.reading.numbers import check_not_rounded
from arm_dash.reading.products import labels_from
from arm_dash.reading.reuse import STRETCH, Separator, split_reused
from arm_dash.reading.sales import Sales

_SEAMS = 2  # orders that the ends of an export may cut through


@dataclass(frozen=True, eq=False)
class Grouped(Sales):
    baskets: Codes  # for each line, from 1. A line with no id has 0
    total: int  # counting basket 0
    series: Ints | None  # for each file, the first of those that it overlaps. None if none does
    reused: int  # the further baskets that came of splitting ids


def group_lines(sales: Sales) -> Grouped:
    lines, decided, keys = sales.lines, sales.lines.decided, _keys(sales)
    series, within, separators = None, None, _separators(sales, keys)
    if len(lines.tables) > 1:
        apart: Ints = np.arange(len(lines.tables) + 1, dtype=np.int16)
        series = apart if decided.shared_ids == "separate" else _series(sales, keys)
        shared_ids = decided.shared_ids or (None if lines.is_itemised else "separate")
        if shared_ids == "separate" or not decided.basket:
            keys = _combined([keys, within := series[lines.files]])
        elif shared_ids is None:
            separators.append(Separator("file", series[lines.files], "shared_ids"))
        series = None if np.array_equal(series, apart) else series
    before = int(keys.max(initial=0)) + 1
    if lines.ids and lines.one("customer") not in lines.all("basket"):
        keys = split_reused(sales, keys, within, separators)
    _reconsider_store(sales, keys)
    total = int(keys.max(initial=0)) + 1
    return Grouped(**vars(sales), baskets=keys, total=total, series=series, reused=total - before)


def _reconsider_store(sales: Sales, keys: Codes) -> None:
    """A place that differs among a basket's lines is a shelf or a depot, and no store."""
    lines, store = sales.lines, sales.lines.one("store")

    def is_steady(place: Column) -> bool:
        return not lines.groups(keys).agreement(_spelt_alike(place)) < MOST

    if store and not lines.given.store and not is_steady(store):
        lines.note(f'"{store.name}" differs within baskets, so it was not taken for the store.')
        others = sorted(lines.named("store"), key=lambda place: -place.distinct)
        lines.assign("store", (place for place in others if is_steady(place)))


def in_several_files(keys: Codes, files: Ints) -> Ints:
    """The lines of the keys that more than one file holds."""
    _, odd = checks.exceptions(keys, files, int(keys.max()) + 1)
    return checks.whole_groups(keys, odd[keys[odd] > 0])


def _combined(parts: list[Codes]) -> Codes:
    """A number from 1 for each combination, and 0 where any part is 0."""
    starts = changes(*parts)
    heads = [part[starts] for part in parts]
    is_whole, keys = np.logical_and.reduce(heads), np.zeros(len(starts), np.int32)
    keys[is_whole] = combined([head[is_whole] for head in heads]) + 1
    return np.repeat(keys, np.diff(starts, append=len(parts[0])))


def _keys(sales: Sales) -> Codes:
    lines, moments, own = sales.lines, sales.moments, None
    parts = {column: column.codes for column in lines.all("basket")}
    if lines.rows is not None:  # the row's number within its file
        own = lines.rows - np.repeat(lines.rows[lines.starts[:-1]] - 1, np.diff(lines.starts))
        if not parts:
            return own
    for column in lines.ids:
        check_not_rounded(column.values.filter(column.not_digits), column.name, "baskets")
    if (customer := lines.one("customer")) and customer in parts and len(parts) > 1:
        parts[customer] = _buyers(sales, customer)
    has_people = any(column.role not in ("basket", "till") for column in lines.ids)
    if moments and has_people and (date := lines.all("date")[0]) in parts:
        days = moments.dates.values // (1 if lines.one("time") in parts else DAY)
        parts[date] = combined([np.append(0, days)])[1:][date.codes]  # a customer's day
    keys = _combined(list(parts.values())) if len(parts) > 1 else next(iter(parts.values()))
    return keys if own is None else np.where(keys > 0, keys, own + int(keys.max()))


def _buyers(sales: Sales, customer: Column) -> Codes:
    """Each sale to Walk-in or Guest is to another person, as far as its time tells."""
    # Customer 0 may be one like any other.
    is_numbered = customer.matches(r"^\d+$") & (customer.counts < customer.counts.max())
    is_known = is_numbered[customer.codes] | np.asarray(sales.customers, bool)
    buyers: Codes = customer.codes.astype(np.int32) * is_known
    nobody = np.flatnonzero(~is_known)
    if sales.moments and ((seconds := sales.moments.at(nobody)) % DAY).any():
        buyers[nobody] = combined([seconds]) + len(customer.values)
    return buyers


def _separators(sales: Sales, keys: Codes) -> list[Separator]:
    """The columns within which receipts may be numbered."""
    lines, decided = sales.lines, sales.lines.decided
    if not (decided.basket and decided.cleans("reused-ids")):
        return []
    taken = set(lines.all()) - set(lines.all("segments"))
    free = [column for column in lines.columns.values() if column not in taken]
    named = lines.all("store")
    named += [c for c in free if c.role == "till" or (c.role == "store" and decided.store)]
    named += [c for c in free if c.role == "date" and not decided.date]  # such as a day's number
    named = [c for c in named if c.name not in decided.basket and not c.table and c.distinct > 1]
    found = [Separator(f'"{column.name}"', _spelt_alike(column)) for column in named]
    if not lines.is_itemised:
        return found
    # Anything else is worth a look only if products, or stretches of rows, recur under one id.
    groups = lines.groups(keys)
    stretches = len(changes(groups.codes, groups.rows - np.arange(len(groups.rows))))
    is_scattered = groups.total < MOST * stretches and stretches < MOST * len(groups.rows)
    is_repeating = groups.within(sales.product.codes).total < NEARLY_ALL * len(groups.rows)
    if not (is_scattered or is_repeating):
        return found
    others = [c for c in free if c.role in (None, "segments") and not (c.table or c in named)]
    others = [c for c in others if not (is_personal(c.name) or c.is_measure) and c.filled == 1]
    others = [column for column in others if column.repeats > MOST and column.distinct > 1]
    found += [Separator(f'"{c.name}"', _spelt_alike(c), is_named=False) for c in others]
    if is_scattered and not decided.date and len(lines.tables) == 1:
        starts = changes(keys)
        codes = np.repeat(np.arange(1, len(starts) + 1), np.diff(starts, append=len(keys)))
        found.append(Separator(STRETCH, codes, is_named=False))
    return found


def _spelt_alike(column: Column) -> Codes:
    labels = labels_from(Coded(np.arange(len(column.values)), column.values))
    is_plain = len(labels.categories) == column.distinct
    return column.codes if is_plain else (labels.codes.astype(np.int32) + 1)[column.codes]


def _series(sales: Sales, keys: Codes) -> Ints:
    """Two files overlap only where whole orders agree."""
    lines, money = sales.lines, sales.money
    series, rows = np.arange(len(lines.starts), dtype=np.int16), in_several_files(keys, lines.files)
    if not len(rows):
        return series
    days = [sales.moments.at(rows) // DAY] if sales.moments else []
    order = combined([keys[rows], *days, *(store.codes[rows] for store in lines.all("store"))])
    line = combined([order, sales.product.at(rows), money.quantity(rows), money.amount(rows) < 0])
    sold = pd.DataFrame({"id": keys[rows], "order": order, "file": lines.files[rows], "line": line})
    sold = sold.drop_duplicates()
    sold["size"] = sold.groupby(["order", "file"])["line"].transform("size")
    sold[["before", "other"]] = sold.groupby("line")[["file", "size"]].shift(fill_value=0)
    orders_in, ids_in = (sold.groupby("file")[name].agg(set) for name in ("order", "id"))
    copies = sold[sold["before"] > 0].groupby(["before", "file", "order"])
    alike, sizes = copies.size(), copies[["size", "other"]].first()
    agree = pd.DataFrame({"equal": alike == sizes.max(axis=1), "in": alike == sizes.min(axis=1)})
    for (before, file), equal, within in agree.groupby(level=[0, 1]).sum().itertuples():
        # One agreeing order may be luck, unless no other id is shared.
        held = orders_in if equal > 1 else ids_in
        shared = len(held[before] & held[file])
        overlaps = within >= MOST * shared and equal + _SEAMS * lines.is_itemised > HALF * shared
        if not lines.decided.basket:  # rows have no ids, so one file must repeat the other
            overlaps = equal >= NEARLY_ALL * shared > 1
        if overlaps:
            series[series == series[file]] = series[before]
    return series
