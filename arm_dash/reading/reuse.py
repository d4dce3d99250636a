"""Telling receipt numbers that start again from orders whose lines differ in date or place."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from arm_dash.arrays import Ints
from arm_dash.reading.columns import Column, Lookup
from arm_dash.reading.evidence import (
    ENOUGH,
    HALF,
    MOST,
    NEARLY_ALL,
    SOME,
    Codes,
    changes,
    combined,
    first_known,
    first_seen,
    ranges,
)
from arm_dash.reading.headings import squash
from arm_dash.reading.lines import Lines
from arm_dash.reading.moments import DAY, Moments
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.questions import Doubt, Remarks
from arm_dash.reading.roles import AFTER_THE_SALE, stand_ins
from arm_dash.reading.sales import Sales
from arm_dash.wording import counted

__all__ = ["STRETCH", "Separator", "split_reused"]

_ONE_SITTING = 6 * 3600  # a sale may run past midnight
_ONE_ORDER = 60 * DAY  # its lines may be sent weeks apart
_FAR = 1 / 3  # of the file's period: numbering that goes round twice or more spans at least this
_TELLING_RUNS = 50_000
_DAYS, _TIMES, STRETCH = "day", "time of day", "place in the file"


@dataclass(frozen=True, eq=False)
class Separator:
    """Something within which receipts may be numbered: a store, a till or a file."""

    name: str
    codes: Codes | None = None  # None for the day and the time
    option: str = "reused_ids"
    is_named: bool = True  # by its heading


@dataclass(frozen=True, eq=False)
class _Case:
    """The runs of lines under ids that a separator would cut into several pieces."""

    runs: pd.DataFrame  # key, piece, part, start, stop, seconds, customer
    in_a_row: float  # the chance that the next number is cut too
    product: Lookup

    def witness(self, name: str) -> bool | None:
        """Whether pieces differ in what holds for a whole order. None if it cannot tell."""
        known = self.runs[self.runs[name] > 0]
        key, piece, value = (combined([known[one].to_numpy()]) for one in ("key", "piece", name))
        is_telling = _distinct_in(key, piece) > 1
        if is_telling.sum() < SOME * self.runs["key"].nunique() or not value.any():
            return None
        # Lines that each have a time of their own say nothing about their order.
        has_lines = np.bincount(piece, known["stop"] - known["start"]) > 1
        is_steady = (_distinct_in(piece, value) == 1)[has_lines]
        if is_steady.sum() < NEARLY_ALL * len(is_steady) or (
            name == "seconds" and not has_lines.any()
        ):
            return None
        return bool(np.mean(_distinct_in(key, value)[is_telling] > 1) > HALF)

    def products(self) -> str | None:
        """An order names a product once, while "separate" baskets share some by chance.

        Parts that sell "other" products altogether cannot tell.
        """
        runs = self.runs[self.runs["key"] % (len(self.runs) // _TELLING_RUNS + 1) == 0]
        sizes = (runs["stop"] - runs["start"]).to_numpy()
        sold = self.product.at(ranges(runs["start"].to_numpy(), runs["stop"].to_numpy()))
        key, piece, part = (
            np.repeat(runs[name].to_numpy(), sizes) for name in ("key", "piece", "part")
        )

        def pairs(*alike: Ints) -> float:
            return float((np.bincount(combined(alike)).astype(float) ** 2).sum() - len(sold)) / 2

        across = len(sold) * (len(sold) - 1) / 2 - pairs(part)
        chance = (pairs(sold) - pairs(part, sold)) / max(across, 1)
        if not chance:
            return "other" if pairs(sold) > 2 * ENOUGH else None
        expected, found = (
            chance * (pairs(key) - pairs(piece)),
            pairs(key, sold) - pairs(piece, sold),
        )
        if expected < ENOUGH:
            return None
        is_by_chance = HALF * expected <= found <= expected / SOME  # far more are refunds or copies
        is_new = pairs(piece, sold) <= HALF * chance * pairs(piece)
        return (
            "same" if found < SOME * expected else "separate" if is_by_chance and is_new else None
        )


def split_reused(
    keys: Codes,
    within: Codes | None,
    lines: Lines,
    decided: ReadOptions,
    moments: Moments | None,
    separators: list[Separator],
    sales: Sales,
    remarks: Remarks,
) -> Codes:
    """New keys, apart wherever the evidence says that an id stands for several baskets.

    `within` holds each line's file, if the keys are already apart in each.
    """
    if moments and decided.cleans("reused-ids") and decided.date not in (decided.basket or ()):
        separators = [Separator(_DAYS), *separators, Separator(_TIMES)]
    codes = [one.codes for one in separators if one.codes is not None] + (
        moments.codes if moments else []
    )
    starts = changes(keys, *codes) if separators else np.empty(0, np.int32)
    key, is_shared = keys[starts].astype(np.int32), np.zeros(int(keys.max()) + 1, bool)
    for values in (one[starts] for one in codes):
        is_shared[key[(values != first_known(key, values, len(is_shared))[key]) & (values > 0)]] = (
            True
        )
    if not is_shared[1:].any():
        return keys
    is_shared[0] = False
    ids = lines.columns[(decided.basket or ("",))[0]]
    stops = np.append(starts[1:], len(keys))
    context = np.zeros(len(starts), np.int32) + (0 if within is None else within[starts])
    at = np.flatnonzero(is_shared[key])
    runs = pd.DataFrame({"start": starts[at], "stop": stops[at], "seconds": 0, "customer": 0}, at)
    if moments:
        runs["seconds"] = moments.at(starts[at])
    if decided.customer:
        runs["customer"] = stand_ins(lines.columns[decided.customer]).codes[starts[at]]
    # A refund may come weeks later under its order's id, so it is evidence of nothing.
    is_sale = ~((sales.quantity(starts[at]) < 0) | (sales.amount(starts[at]) < 0))
    is_later = bool(AFTER_THE_SALE.search(squash(decided.date or "")))
    # First the places that explain all reuse alone. One split can bring out another, so doubts
    # count only at the end.
    for stage in ("places", "all", "doubts"):
        for separator in separators:
            if (
                separator.codes is None
                and stage != "doubts"
                and (separator.name, stage) != (_DAYS, "all")
            ):
                continue
            runs["key"] = key[at]
            runs["part"] = _parts(runs, separator)
            runs["piece"] = piece = combined([key[at], runs["part"].to_numpy()])
            whole = combined([key[at][is_sale]])
            cut = runs[is_sale][_distinct_in(whole, piece[is_sale])[whole] > 1]
            if cut.empty or (stage == "places" and not _explains_all(cut)):
                continue
            case = _Case(
                cut, _in_a_row(key, context, ids, starts, cut["key"].to_numpy()), sales.product
            )
            if moments and separator.codes is None:
                period = _period(moments, starts, context, cut)
                verdict = _by_time(case, separator, period, is_later, ids.role == "basket")
            else:
                verdict = _by_place(case, separator, is_later, bool(context.any()))
                if verdict and ids.role == "basket" and not separator.is_named:
                    verdict = None  # it would overrule a heading on a guess
            answer = decided.reused_ids if separator.option == "reused_ids" else None
            is_usual = separator.is_named and separator.name != _TIMES
            if verdict or (answer == "separate" and (verdict is None or is_usual)):
                key[at] = piece + key.max() + 1
                context[at] = combined([context[at], runs["part"].to_numpy()]) + 1
            elif stage == "doubts" and not answer and (verdict is None or is_usual):
                _remark(remarks, separator, cut["key"].nunique(), is_doubt=verdict is None)
    return np.repeat(combined([np.append(0, key)])[1:], stops - starts)


def _distinct_in(groups: Ints, values: Ints) -> Ints:
    """How many different values each group has. Groups are numbered from 0 without gaps."""
    pairs = combined([groups, values])
    return np.bincount(groups[first_seen(pairs, int(pairs.max(initial=0)) + 1)[1]])


def _explains_all(runs: pd.DataFrame) -> bool:
    """Whether the places sell side by side, and within each an id keeps to one day."""
    days = _distinct_in(combined([runs["piece"].to_numpy()]), runs["seconds"].to_numpy() // DAY)
    seconds = runs["seconds"].groupby(runs["part"])
    overlap = (seconds.max() - seconds.min()).sum() - np.ptp(runs["seconds"])
    return bool(np.mean(days > 1) < SOME and overlap > 0)


def _parts(runs: pd.DataFrame, separator: Separator) -> Ints:
    """Each run's store, file, moment or day. An order's details may stand on one line only."""
    values = runs["seconds"] if separator.codes is None else separator.codes[runs["start"]]
    known = pd.Series(values, runs.index, float).where(values > 0)
    if known.hasnans:
        known = known.groupby(runs["key"]).ffill().groupby(runs["key"]).bfill().fillna(0)
    parts, keys = known.to_numpy().astype(np.int64), runs["key"].to_numpy()
    if separator.name != _DAYS:
        return parts
    order = np.lexsort((parts, keys))
    seconds = parts[order]
    is_new = (np.diff(seconds // DAY) != 0) & (np.diff(seconds) >= _ONE_SITTING)
    is_new = np.append(True, is_new | (np.diff(keys[order]) != 0))
    parts[order] = (seconds[is_new] // DAY)[np.cumsum(is_new) - 1]
    return parts


def _in_a_row(key: Ints, context: Ints, ids: Column, starts: Ints, cut: Ints) -> float:
    """Where numbering starts again, a whole run of numbers is cut, not one here and there."""
    is_cut = np.zeros(key.max() + 1, bool)
    is_cut[cut] = True
    run = first_known(key, np.arange(1, len(key) + 1, dtype=np.int32), len(is_cut))[1:]
    run = run[run > 0] - 1
    run = run[np.lexsort((ids.ranks(starts[run]), context[run]))]
    follows = is_cut[key[run[:-1]]] & (np.diff(context[run]) == 0)
    # The last one cut has no successor where one till simply rang up more receipts.
    ends = len(np.unique(context[run][is_cut[key[run]]]))
    return float(is_cut[key[run[1:]]][follows].sum() / max(is_cut.sum() - ends, 1))


def _period(moments: Moments, starts: Ints, context: Ints, cut: pd.DataFrame) -> "pd.Series[float]":
    """For each key that is cut, the time that the sales numbered along with it cover."""
    seconds = pd.Series(moments.at(starts)).where(lambda known: known > 0).groupby(context)
    lengths = (seconds.max() - seconds.min()).reindex(context[cut.index]).to_numpy()
    return pd.Series(lengths).groupby(cut["key"].to_numpy()).first()


def _by_time(
    case: _Case, separator: Separator, period: "pd.Series[float]", is_later: bool, is_id: bool
) -> bool | None:
    """Ids that advance with the dates are not reused, whatever dates their lines have."""
    runs = case.runs
    if (differ := case.witness("customer")) is not None:
        return differ
    seconds = runs[runs["seconds"] > 0].groupby("key")["seconds"]
    spans = seconds.max() - seconds.min()
    is_far, is_run = (spans / period).median() >= _FAR, case.in_a_row >= MOST
    if separator.name == _TIMES:
        groups_lines = runs["piece"].nunique() < MOST * (runs["stop"] - runs["start"]).sum()
        return None if is_far and is_run and groups_lines and case.products() != "same" else False
    if (products := case.products()) == "same" or (is_later and products != "separate"):
        return False
    if is_far and (is_run or not is_id):
        return True
    return None if is_run or products == "separate" or spans.median() > _ONE_ORDER else False


def _by_place(case: _Case, separator: Separator, is_later: bool, was_split: bool) -> bool | None:
    """Whether each store, till or file numbers its own receipts. None if that is in doubt."""
    is_file, seconds = separator.option == "shared_ids", case.runs["seconds"]
    differ = case.witness("customer")
    if differ is None and not is_later and (seconds % DAY).any():
        differ = case.witness("seconds")
        if differ and not (
            is_file or (separator.is_named and (was_split or case.in_a_row >= HALF))
        ):
            differ = None  # as when the bar and the kitchen ring up one table at their own times
    if differ is not None or (is_file and not is_later and case.witness("seconds")):
        return differ is not False
    if (products := case.products()) == "same":
        return False
    if case.in_a_row >= MOST and products == "separate":
        return separator.name != STRETCH or None  # the order of the rows proves nothing
    if not separator.is_named:
        return None if case.in_a_row >= NEARLY_ALL and not (products or was_split) else False
    is_few = case.runs["key"].nunique() < ENOUGH  # as where exports end in the middle of orders
    is_unclear = products == "other" or (is_file and (is_few or not seconds.any()))
    if case.in_a_row >= NEARLY_ALL and not is_unclear:
        return True
    is_one_order = not was_split and case.witness("seconds") is False  # they agree on the date
    return None if products == "separate" or (case.in_a_row >= MOST and not is_one_order) else False


def _remark(remarks: Remarks, separator: Separator, ids: int, is_doubt: bool) -> None:
    found = f"{counted(ids, 'receipt number')} {'has' if ids == 1 else 'have'} lines"
    found += (
        f" with more than one {separator.name}"
        if separator.option == "reused_ids"
        else " in several files"
    )
    assumed = f"{found}. Each was kept as one basket."
    if is_doubt:
        message = f"{found}. Choose whether these are the same basket or separate ones."
        remarks.doubts.append(Doubt(message, separator.option, ("same", "separate"), assumed))
    else:
        remarks.note(assumed)
