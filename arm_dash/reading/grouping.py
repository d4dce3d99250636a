"""Which basket each line belongs to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from arm_dash.arrays import Ints
from arm_dash.reading.columns import Coded, Column, Lookup
from arm_dash.reading.evidence import (
    HALF,
    MOST,
    NEARLY_ALL,
    Codes,
    Groups,
    changes,
    combined,
    where,
)
from arm_dash.reading.headings import is_personal
from arm_dash.reading.lines import Lines
from arm_dash.reading.moments import DAY, Moments
from arm_dash.reading.numbers import check_not_rounded
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.products import labels_from
from arm_dash.reading.questions import Remarks
from arm_dash.reading.reuse import STRETCH, Separator, split_reused
from arm_dash.reading.roles import stand_ins
from arm_dash.reading.sales import Sales

__all__ = ["Grouping", "group_lines", "id_columns"]

_SEAMS = 2  # orders that the ends of an export may cut through


@dataclass(frozen=True, eq=False)
class Grouping:
    baskets: Codes  # for each line, from 1. A line with no id has 0
    total: int  # counting basket 0
    series: Ints | None  # for each file, the first of those that it overlaps. None if none does
    reused: int = 0  # the further baskets that came of splitting ids


def id_columns(decided: ReadOptions) -> list[str]:
    """The basket's columns other than its time and place."""
    return [n for n in decided.basket or () if n not in (decided.date, decided.time, decided.store)]


def group_lines(
    lines: Lines, decided: ReadOptions, moments: Moments | None, sales: Sales, remarks: Remarks
) -> Grouping:
    keys = _keys(lines, decided, moments)
    series, within, separators = None, None, _separators(lines, decided, keys, sales)
    has_id = bool(id_columns(decided)) and decided.customer not in (decided.basket or ())
    if len(lines.tables) > 1:
        apart: Ints = np.arange(len(lines.tables) + 1, dtype=np.int16)
        series = apart
        if decided.shared_ids != "separate":
            series = _series(lines, keys, decided, moments, sales)
        shared_ids = decided.shared_ids or ("separate" if lines.item else None)
        if shared_ids == "separate" or not decided.basket:
            keys = _combined([keys, within := series[lines.files]])
        elif shared_ids is None:
            separators.append(Separator("file", series[lines.files], "shared_ids"))
        series = None if np.array_equal(series, apart) else series
    before = int(keys.max(initial=0))
    if has_id:
        keys = split_reused(keys, within, lines, decided, moments, separators, sales, remarks)
    total = int(keys.max(initial=0))
    return Grouping(keys, total + 1, series, total - before)


def _combined(parts: list[Codes]) -> Codes:
    """A number from 1 for each combination, and 0 where any part is 0."""
    starts = changes(*parts)
    heads = [part[starts] for part in parts]
    is_whole, keys = np.logical_and.reduce(heads), np.zeros(len(starts), np.int32)
    keys[is_whole] = combined([head[is_whole] for head in heads]) + 1
    return np.repeat(keys, np.diff(starts, append=len(parts[0])))


def _keys(lines: Lines, decided: ReadOptions, moments: Moments | None) -> Codes:
    own = None
    if lines.rows is not None:  # the row's number within its file
        own = lines.rows - lines.rows[lines.starts[:-1]][lines.files - 1] + 1
        if not decided.basket:
            return own
    columns = {name: lines.columns[name] for name in decided.basket or ()}
    parts = {name: column.codes for name, column in columns.items()}
    for name in id_columns(decided):
        check_not_rounded(columns[name].values, name, "baskets")
    people = [name for name in id_columns(decided) if columns[name].role not in ("basket", "till")]
    if decided.customer in parts and len(parts) > 1:
        parts[decided.customer] = _buyers(columns[decided.customer], moments)
    if moments and decided.date in parts and people:  # a customer's basket is a day's purchases
        days = moments.dates.values // (1 if decided.time in parts else DAY)
        parts[decided.date] = combined([np.append(0, days)])[1:][moments.dates.codes]
    keys = _combined(list(parts.values())) if len(parts) > 1 else next(iter(parts.values()))
    if own is not None and not keys.all():
        keys = np.where(keys > 0, keys, own + int(keys.max()))
    return keys


def _buyers(customer: Column, moments: Moments | None) -> Codes:
    """Each sale to Walk-in or Guest is to another person, as far as its time tells."""
    known = stand_ins(customer).codes
    if known.all():
        return known
    nobody = np.flatnonzero(known == 0)
    is_numbered = customer.matching(r"^\d+$").values & (customer.counts < customer.counts.max())
    buyers = np.where(is_numbered[customer.codes], customer.codes, known).astype(np.int32)
    nobody = nobody[buyers[nobody] == 0]  # customer 0 may be one like any other
    if moments and ((seconds := moments.at(nobody)) % DAY).any():
        buyers[nobody] = combined([seconds]) + len(customer.values)
    return buyers


def _separators(lines: Lines, decided: ReadOptions, keys: Codes, sales: Sales) -> list[Separator]:
    """The columns within which receipts may be numbered."""
    if not (decided.basket and decided.cleans("reused-ids")):
        return []
    taken = set(decided.columns()) - set(decided.columns("segments"))
    free = [column for column in lines.columns.values() if column.name not in taken]
    named = [lines.columns[name] for name in decided.columns("store")]
    named += [c for c in free if c.role == "till" or (c.role == "store" and decided.store)]
    named += [c for c in free if c.role == "date" and not decided.date]  # such as a day's number
    named = [c for c in named if c.name not in decided.basket and not c.table and c.distinct > 1]
    found = [Separator(f'"{column.name}"', _spelt_alike(column)) for column in named]
    if lines.item:
        return found
    # Anything else is worth a look only if products, or stretches of rows, recur under one id.
    groups = Groups.whole(keys, int(keys.max()) + 1)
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


def _series(
    lines: Lines, keys: Codes, decided: ReadOptions, moments: Moments | None, sales: Sales
) -> Ints:
    """Two files overlap only where whole orders agree."""
    series, files = np.arange(len(lines.tables) + 1, dtype=np.int16), lines.files
    last = np.zeros(int(keys.max()) + 1, files.dtype)
    last[keys] = files
    in_several = np.zeros(len(last), bool)
    in_several[keys[where(len(keys), lambda span: last.take(keys[span]) != files[span])]] = True
    in_several[0] = False
    if not len(rows := where(len(keys), Lookup(keys, in_several).at)):
        return series
    details: list[Codes] = [moments.at(rows) // DAY] if moments else []
    details += [lines.columns[decided.store].codes[rows]] if decided.store else []
    order = combined([keys[rows], *details])
    sold = pd.DataFrame({"id": keys[rows], "order": order, "file": files[rows]})
    sold["line"] = combined(
        [order, sales.product.at(rows), sales.quantity(rows), (sales.amount(rows) < 0)]
    )
    sold = sold.drop_duplicates()
    sizes = sold.groupby(["order", "file"]).size()
    orders_in, ids_in = (sold.groupby("file")[name].agg(set) for name in ("order", "id"))
    sold["before"] = sold.groupby("line")["file"].shift(fill_value=0)
    copies = (
        sold[sold["before"] > 0].groupby(["before", "file", "order"]).size().reset_index(name="n")
    )
    one, other = (
        sizes.reindex(pd.MultiIndex.from_frame(copies[["order", side]])).to_numpy()
        for side in ("before", "file")
    )
    copies["equal"] = copies["n"] == np.maximum(one, other)
    copies["within"] = copies["n"] == np.minimum(one, other)
    agreeing = copies.groupby(["before", "file"], as_index=False)[["equal", "within"]].sum()
    for before, file, equal, within in agreeing.itertuples(index=False):
        # One agreeing order may be luck, unless no other id is shared.
        held = orders_in if equal > 1 else ids_in
        shared = len(held[before] & held[file])
        if decided.basket:
            overlaps = (
                within >= MOST * shared and equal + _SEAMS * (lines.item is None) > HALF * shared
            )
        else:  # rows have no ids, so one file must repeat the other
            overlaps = equal >= NEARLY_ALL * shared > 1
        if overlaps:
            series[series == series[file]] = series[before]
    return series
