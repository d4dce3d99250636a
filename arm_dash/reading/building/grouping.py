"""Which basket each run belongs to."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arm_dash.arrays import Bools, Dates, Ints
from arm_dash.errors import InputError
from arm_dash.reading.blocks import ranges
from arm_dash.reading.building.lines import Lines
from arm_dash.reading.building.moments import Moments
from arm_dash.reading.cells.columns import Column, is_text
from arm_dash.reading.cells.labels import labels_from
from arm_dash.reading.cells.numbers import matches
from arm_dash.reading.options import QuestionError, ReadOptions
from arm_dash.reading.planning.profiles import combined
from arm_dash.threads import in_background

__all__ = ["Groups", "codes_by_run", "group_runs", "trusted_times"]

_ONE_SALE_SECONDS = 6 * 3600
_DAY_SECONDS = 24 * 3600
_UNKNOWN = np.iinfo(np.int64).min  # NaT


@dataclass(frozen=True, eq=False)
class Groups:
    """Baskets are numbered in the order in which they first appear."""

    basket_of_run: Ints  # int32; a run with no id is a basket of its own
    has_no_id: Bools  # per run
    total: int
    reused_ids: int = 0  # the further baskets that came of splitting ids

    def first_known(self, per_run: NDArray[Any]) -> NDArray[Any]:
        """For each basket, the first of its runs' codes or dates that is not -1 or NaT."""
        if self.total == len(per_run):
            return per_run
        are_dates = per_run.dtype.kind == "M"
        known = ~np.isnat(per_run) if are_dates else per_run >= 0
        per_basket = np.full(self.total, "NaT" if are_dates else -1, per_run.dtype)
        per_basket[self.basket_of_run[known][::-1]] = per_run[known][::-1]
        return per_basket


def codes_by_run(lines: Lines, name: str) -> Ints:
    """An int32 code for each run's value in a column, -1 where it is empty."""
    column = lines.by_run[name] = lines.by_run[name].distinct()
    codes = column.codes.astype(np.int32)
    if column.blank.any():
        codes[column.blank[codes]] = -1
    return codes


def group_runs(lines: Lines, decided: ReadOptions, times: Dates | None) -> Groups:
    by_rows = decided.layout != "lines"
    if not decided.basket:
        return Groups(np.arange(lines.runs, dtype=np.int32), np.zeros(lines.runs, bool), lines.runs)
    keys = _keys(lines, decided, times)
    if not by_rows and _ids_stand_on_first_rows(lines, keys):
        keys = keys[
            np.maximum.accumulate(np.where((keys >= 0) | lines.not_data, np.arange(len(keys)), 0))
        ]
    has_no_id = (keys < 0) & (not by_rows)
    shared = np.flatnonzero((np.bincount(keys + 1) > 1)[keys + 1] & (keys >= 0))
    if not len(shared):
        return Groups(np.arange(lines.runs, dtype=np.int32), has_no_id, lines.runs)
    keys = keys[shared].astype(np.int64)
    id_total = len(pd.unique(keys))
    if len(lines.files) > 1 and times is None and _files_count_afresh(lines, shared, keys, decided):
        keys = combined([keys, lines.file_of(shared)])
    if decided.cleans("reused-ids") and decided.customer not in decided.basket:
        stores = _stores(lines, decided.store)[shared] if decided.store else None
        seconds = None if times is None else times[shared].view(np.int64)
        keys = in_background("Grouping", partial(_split_reused, keys, stores, seconds))
    keys, distinct = pd.factorize(keys)
    first_run = np.empty(len(distinct), np.int32)
    first_run[keys[::-1]] = shared[::-1]
    leader = np.arange(lines.runs, dtype=np.int32)
    leader[shared] = first_run[keys]
    numbers = np.cumsum(leader == np.arange(lines.runs, dtype=np.int32), dtype=np.int32)
    return Groups(numbers[leader] - 1, has_no_id, int(numbers[-1]), len(distinct) - id_total)


def trusted_times(
    lines: Lines, decided: ReadOptions, groups: Groups, moments: Moments
) -> Dates | None:
    """Dates with two readings are a question if the baskets depend on it, and else go unused."""
    if moments.otherwise is None:
        return moments.times
    otherwise = group_runs(lines, decided, moments.otherwise)
    if not np.array_equal(groups.basket_of_run, otherwise.basket_of_run):
        raise moments.question()
    lines.notes.append(f"The dates were not used. {moments.question()}")
    return None


def _keys(lines: Lines, decided: ReadOptions, times: Dates | None) -> Ints:
    parts = []
    for name in decided.basket or ():
        if (
            name == decided.date
            and times is not None
            and decided.customer in (decided.basket or ())
        ):
            days = pd.factorize(times.astype("datetime64[D]").view(np.int64))[0]
            parts.append(np.where(np.isnat(times), -1, days))
        else:
            parts.append(codes_by_run(lines, name))
            _check_not_rounded(name, lines.by_run[name])
    if len(parts) == 1:
        return parts[0]
    is_complete = np.logical_and.reduce([part >= 0 for part in parts])
    return np.where(is_complete, combined([part.astype(np.int64) for part in parts]), -1)


def _stores(lines: Lines, name: str) -> Ints:
    codes = codes_by_run(lines, name)
    return labels_from(Column(codes, lines.by_run[name].text)).codes.astype(np.int64)


def _check_not_rounded(name: str, ids: Column) -> None:
    some = ids.values[:1000]
    if is_text(some):
        rounded = matches(some, r"^\d[.,]\d{0,6}e\+[1-9]\d$").any()
    else:
        rounded = some.type == "double" and np.nanmax(some.to_numpy(False), initial=0) > 2**53
    if rounded:
        raise InputError(
            f'The ids in "{name}" were rounded to numbers such as 1.3E+18, so different baskets '
            "look alike. Export the file again, and do not save it from a spreadsheet."
        )


def _ids_stand_on_first_rows(lines: Lines, keys: Ints) -> bool:
    """Whether an empty id means "as above": so it does if ids are never repeated line by line."""
    if keys.min(initial=0) >= 0:
        return False
    named = (keys >= 0) & ~lines.not_data
    repeated = (np.diff(lines.starts)[named] > 1).sum() + (
        (keys[1:] == keys[:-1]) & named[1:]
    ).sum()
    return bool(repeated <= 0.02 * named.sum())


def _files_count_afresh(lines: Lines, runs: Ints, keys: Ints, decided: ReadOptions) -> bool:
    """Whether an id in two undated files is two baskets. It is one if the files overlap."""
    if decided.shared_ids:
        return decided.shared_ids == "separate"
    files = lines.file_of(runs)
    if decided.store:
        keys = combined([keys, _stores(lines, decided.store)[runs]])
    in_several = pd.Series(files).groupby(keys).transform("nunique").to_numpy() > 1
    runs, keys, files = runs[in_several], keys[in_several], files[in_several]
    if not len(runs):
        return False
    starts, stops = lines.starts[runs], lines.starts[runs + 1]
    sold = pd.DataFrame(
        {"key": np.repeat(keys, stops - starts), "file": np.repeat(files, stops - starts)}
    )
    sold["product"] = lines.products.distinct().codes[ranges(starts, stops)]
    sold = sold.drop_duplicates()
    if sold.duplicated(["key", "product"], keep=False).mean() > 0.8:
        return False
    if decided.layout != "lines":
        return True
    seams = [file.first_run + step for file in lines.files[1:] for step in (-1, 0)]
    by_department = (
        len(sold) > 20
        and not sold.drop_duplicates(["product", "file"])["product"].duplicated().any()
    )
    if by_department or np.isin(runs, seams).all():
        return False
    raise QuestionError(
        "The same receipt numbers occur in several files, with other products and no dates to "
        "tell them apart. Choose whether shared ids are the same basket or separate ones.",
        "shared_ids",
        ("same", "separate"),
    )


def _split_reused(keys: Ints, stores: Ints | None, seconds: Ints | None) -> Ints:
    """New keys, apart wherever an id recurs in another store, or on another day after a pause."""
    if stores is not None:
        keys = combined([keys, _filled_within(keys, stores.astype(np.int64), -1)])
    if seconds is None:
        return keys
    seconds = _filled_within(keys, seconds, _UNKNOWN)
    order = np.lexsort((seconds, keys))
    keys, seconds = keys[order], seconds[order]
    later = (np.diff(seconds // _DAY_SECONDS) != 0) & (np.diff(seconds) >= _ONE_SALE_SECONDS)
    split = np.zeros(len(keys), np.int64)
    split[order[1:]] = np.cumsum(later | (np.diff(keys) != 0))
    return split


def _filled_within(keys: Ints, values: Ints, unknown: int) -> Ints:
    """An order's details may stand on one of its lines only."""
    if not (missing := values == unknown).any():
        return values
    known = pd.Series(np.where(missing, np.nan, values)).groupby(keys).ffill().groupby(keys).bfill()
    filled: Ints = known.fillna(0 if unknown == _UNKNOWN else unknown).to_numpy().astype(np.int64)
    return filled
