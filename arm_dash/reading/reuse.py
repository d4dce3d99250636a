"""Telling receipt numbers that start again from orders whose lines differ in date or place."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from arm_dash.arrays import Ints
from arm_dash.reading import checks
from arm_dash.reading.checks import ENOUGH, HALF, MOST, NEARLY_ALL, SOME, Codes, Lookup, combined
from arm_dash.reading.dates import DAY
from arm_dash.reading.doubts import Doubt
from arm_dash.reading.headings import AFTER_THE_SALE, squash
from arm_dash.reading.sales import Sales
from arm_dash.wording import counted

_ONE_SITTING = 6 * 3600  # a sale may run past midnight
_ONE_ORDER = 60 * DAY  # its lines may be sent weeks apart
_FAR = 1 / 3  # of the file's period: numbering that goes round twice or more spans at least this
_TELLING_RUNS = 50_000
_DAYS, _TIMES, STRETCH = "day", "time of day", "place in the file"


class Separator(NamedTuple):
    """Something within which receipts may be numbered: a store, a till or a file."""

    name: str
    codes: Codes | None = None  # None for the day and the time
    option: str = "reused_ids"
    is_named: bool = True  # by its heading


class _Case(NamedTuple):
    """The runs of lines under ids that a separator would cut into several pieces."""

    runs: pd.DataFrame  # key, piece, part, start, size, seconds, customer
    in_a_row: float  # the chance that the next number is cut too
    product: Lookup
    is_later: bool  # the date is that of shipping or the like

    def witness(self, name: str) -> bool | None:
        """Whether pieces differ in what holds for a whole order. None if it cannot tell."""
        known = self.runs[self.runs[name] > 0]
        of_key = known.groupby("key")[["piece", name]].nunique()
        of_key = of_key[of_key["piece"] > 1]
        if len(of_key) < SOME * self.runs["key"].nunique() or known[name].nunique() < 2:
            return None
        # Lines that each have a time of their own say nothing about their order.
        pieces = known.groupby("piece")
        is_steady = (pieces[name].nunique() == 1)[pieces["size"].sum() > 1]
        if is_steady.mean() < NEARLY_ALL or (name == "seconds" and is_steady.empty):
            return None
        return bool((of_key[name] > 1).mean() > HALF)

    def products(self) -> str | None:
        """An order names a product once, while "separate" baskets share some by chance.

        Parts that sell "other" products altogether cannot tell.
        """
        runs = self.runs[self.runs["key"] % (len(self.runs) // _TELLING_RUNS + 1) == 0]
        starts, sizes = runs["start"].to_numpy(), runs["size"].to_numpy()
        sold = self.product.at(checks.ranges(starts, starts + sizes))
        key, piece, part = np.repeat(runs[["key", "piece", "part"]].to_numpy().T, sizes, axis=1)

        def pairs(*alike: Ints) -> float:
            return float((np.bincount(combined(alike)).astype(float) ** 2).sum() - len(sold)) / 2

        across = len(sold) * (len(sold) - 1) / 2 - pairs(part)
        chance = (pairs(sold) - pairs(part, sold)) / max(across, 1)
        if not chance:
            return "other" if pairs(sold) > 2 * ENOUGH else None
        expected = chance * (pairs(key) - pairs(piece))
        found = pairs(key, sold) - pairs(piece, sold)
        if expected < ENOUGH:
            return None
        is_by_chance = HALF * expected <= found <= expected / SOME  # far more are refunds or copies
        is_new = pairs(piece, sold) <= HALF * chance * pairs(piece)
        if found < SOME * expected:
            return "same"
        return "separate" if is_by_chance and is_new else None


def split_reused(
    sales: Sales, keys: Codes, within: Codes | None, separators: list[Separator]
) -> Codes:
    """New keys, apart wherever the evidence says that an id stands for several baskets.

    `within` holds each line's file, if the keys are already apart in each.
    """
    lines, decided, moments = sales.lines, sales.lines.decided, sales.moments
    places, codes = separators, [one.codes for one in separators if one.codes is not None]
    if moments and decided.cleans("reused-ids") and decided.date not in (decided.basket or ()):
        separators = [Separator(_DAYS), *places, Separator(_TIMES)]
    if not separators:
        return keys
    codes += [part.codes for part in (moments.dates, moments.clock) if part] if moments else []
    starts = checks.changes(keys, *codes)
    key, is_shared = keys[starts].astype(np.int32), np.zeros(int(keys.max()) + 1, bool)
    if (key[1:] > key[:-1]).all():  # each is a single run, as in most files
        return keys
    for values in (one[starts] for one in codes):
        is_other = values != checks.first_known(key, values, len(is_shared))[key]
        is_shared[key[is_other & (values > 0) & (key > 0)]] = True
    if not len(at := np.flatnonzero(is_shared[key])):
        return keys
    sizes, ids = np.diff(starts, append=len(keys)), lines.all("basket")[0]
    context = np.zeros(len(starts), np.int32) + (0 if within is None else within[starts])
    runs = pd.DataFrame({"start": (first := starts[at]), "size": sizes[at]}, at)
    runs["seconds"] = moments.at(first) if moments else 0
    runs["customer"] = 0 if sales.customers is None else sales.customers[first]
    # A refund may come weeks later under its order's id, so it is evidence of nothing.
    is_sale = ~((sales.money.quantity(first) < 0) | (sales.money.amount(first) < 0))
    is_later, ranks = bool(AFTER_THE_SALE.search(squash(decided.date or ""))), ids.ranks(starts)
    # First the places that explain all reuse alone. One split can bring out another, so doubts
    # count only at the end.
    stages = {"places": places, "all": [one for one in separators if one.name != _TIMES]}
    for stage, tried in (stages | {"doubts": separators}).items():
        for separator in tried:
            runs["key"] = key[at]
            runs["part"] = part = _parts(runs, separator)
            runs["piece"] = piece = combined([key[at], part])
            cut = runs[is_sale]
            cut = cut[cut.groupby("key")["piece"].transform("nunique") > 1]
            if cut.empty or (stage == "places" and not _explains_all(cut)):
                continue
            in_a_row = _in_a_row(key, context, ranks, cut["key"].to_numpy())
            case = _Case(cut, in_a_row, sales.product, is_later)
            if moments and separator.codes is None:
                period = _period(moments.at(starts), context, cut)
                verdict = _by_time(case, separator, period, ids.role == "basket")
            else:
                verdict = _by_place(case, separator, bool(context.any()))
                if verdict and ids.role == "basket" and not separator.is_named:
                    verdict = None  # it would overrule a heading on a guess
            answer = decided.reused_ids if separator.option == "reused_ids" else None
            is_open = verdict is None or (separator.is_named and separator.name != _TIMES)
            if verdict or (answer == "separate" and is_open):
                key[at] = piece + key.max() + 1
                context[at] = combined([context[at], part]) + 1
            elif stage == "doubts" and is_open and not answer:
                doubt = _doubt(separator, cut["key"].nunique())
                lines.note(doubt if verdict is None else doubt.assumed)
    return np.repeat(combined([np.append(0, key)])[1:], sizes)


def _explains_all(runs: pd.DataFrame) -> bool:
    """Whether the places sell side by side, and within each an id keeps to one day."""
    days = (runs["seconds"] // DAY).groupby(runs["piece"]).nunique()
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


def _in_a_row(key: Ints, context: Ints, ranks: Ints, cut: Ints) -> float:
    """Where numbering starts again, a whole run of numbers is cut, not one here and there."""
    is_cut = np.zeros(key.max() + 1, bool)
    is_cut[cut] = True
    run = checks.first_rows(key, len(is_cut))[1:]
    run = run[run > 0] - 1
    run = run[np.lexsort((ranks[run], context[run]))]
    follows = is_cut[key[run[:-1]]] & (np.diff(context[run]) == 0)
    # The last one cut has no successor where one till simply rang up more receipts.
    ends = len(np.unique(context[run][is_cut[key[run]]]))
    return float(is_cut[key[run[1:]]][follows].sum() / max(is_cut.sum() - ends, 1))


def _period(moments: Ints, context: Ints, cut: pd.DataFrame) -> "pd.Series[float]":
    """For each key that is cut, the time that the sales numbered along with it cover."""
    seconds = pd.Series(moments).where(lambda known: known > 0).groupby(context)
    lengths = (seconds.max() - seconds.min()).reindex(context[cut.index]).to_numpy()
    return pd.Series(lengths).groupby(cut["key"].to_numpy()).first()


def _by_time(
    case: _Case, separator: Separator, period: "pd.Series[float]", is_id: bool
) -> bool | None:
    """Ids that advance with the dates are not reused, whatever dates their lines have."""
    runs = case.runs
    if (differ := case.witness("customer")) is not None:
        return differ
    seconds = runs[runs["seconds"] > 0].groupby("key")["seconds"]
    spans = seconds.max() - seconds.min()
    is_far, is_run = (spans / period).median() >= _FAR, case.in_a_row >= MOST
    if separator.name == _TIMES:
        groups_lines = runs["piece"].nunique() < MOST * runs["size"].sum()
        return None if is_far and is_run and groups_lines and case.products() != "same" else False
    if (products := case.products()) == "same" or (case.is_later and products != "separate"):
        return False
    if is_far and (is_run or not is_id):
        return True
    return None if is_run or products == "separate" or spans.median() > _ONE_ORDER else False


def _by_place(case: _Case, separator: Separator, was_split: bool) -> bool | None:
    """Whether each store, till or file numbers its own receipts. None if that is in doubt."""
    is_file, seconds = separator.option == "shared_ids", case.runs["seconds"]
    differ = case.witness("customer")
    if differ is None and not case.is_later and (seconds % DAY).any():
        differ = case.witness("seconds")
        is_numbered = separator.is_named and (was_split or case.in_a_row >= HALF)
        if differ and not (is_file or is_numbered):
            differ = None  # as when the bar and the kitchen ring up one table at their own times
    if differ is not None or (is_file and not case.is_later and case.witness("seconds")):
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


def _doubt(separator: Separator, ids: int) -> Doubt:
    is_file = separator.option == "shared_ids"
    found = f"{counted(ids, 'receipt number')} {'has' if ids == 1 else 'have'} lines"
    found += " in several files" if is_file else f" with more than one {separator.name}"
    message = f"{found}. Choose whether these are the same basket or separate ones."
    assumed = f"{found}. Each was kept as one basket."
    return Doubt(message, separator.option, ("same", "separate"), assumed)
