"""How often recommendations that are learnt from earlier baskets are right about later ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.find import prepare
from arm_dash.analysis.holdout import earlier_and_later
from arm_dash.analysis.recommendations import best_sellers, kinds_of, learn
from arm_dash.analysis.rule_table import with_settings
from arm_dash.analysis.scope import days_of, eligible, lacking
from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import in_place_kernel
from arm_dash.errors import InputError
from arm_dash.mining.neighbours import holders_of
from arm_dash.questions import QUESTIONS
from arm_dash.settings import Settings
from arm_dash.wording import counted, percent

BEST_SELLERS = "best sellers"

_RANKINGS = QUESTIONS["recommend"].arguments["ranking"].choices
_NORMAL_95 = 1.96
_FEWEST_TO_JUDGE = 30  # baskets, below which an interval for their mean is not to be trusted


@dataclass(frozen=True)
class Backtest:
    sentence: str
    rankings: pd.DataFrame  # a row for each ranking, and one for best sellers
    notes: tuple[str, ...]


def backtest(
    baskets: Baskets,
    top: int = 5,
    settings: Settings | None = None,
    split: str | None = None,
    variants: bool = True,
    **changes: Any,
) -> Backtest:
    """Learn from the baskets up to and including the day `split`, and test on the later ones.

    With no day given it learns from the earlier 70% of baskets, or without dates a random 70%.
    """
    baskets, settings = prepare(baskets, settings, changes)
    top, split, variants = QUESTIONS["backtest"].checked(top=top, split=split, variants=variants)
    kinds = kinds_of(baskets, settings, variants)
    is_earlier, is_later, by_date = (
        earlier_and_later(baskets) if split is None else _split_at(baskets, split)
    )
    earlier, later = baskets.select(is_earlier), baskets.select(is_later)
    owners, items = _trials(later, eligible(baskets, settings))
    on_sale = np.flatnonzero(eligible(earlier, settings))
    if not len(on_sale) or not len(items):
        raise InputError(
            "A backtest needs earlier baskets to learn from, and later ones with two products or "
            "more. Use a longer export, or another date to split at."
        )
    holders = holders_of(earlier)
    recommenders = {name: learn(earlier, holders, settings, name, kinds, top) for name in _RANKINGS}
    recommenders[BEST_SELLERS] = best_sellers(earlier, settings, kinds)
    hits, coverage = {}, []
    for name, recommender in recommenders.items():
        feed = recommender.feed(np.arange(len(baskets.items)), top).items
        hits[name] = _hit_rates(feed, owners, items)
        coverage.append(np.isin(on_sale, feed[on_sale]).mean())
    rates = pd.DataFrame(hits)
    gains = rates.sub(rates[BEST_SELLERS], axis=0)
    rankings = pd.DataFrame(
        {
            "ranking": list(hits),
            "hit_rate": rates.mean().to_numpy(),
            "coverage": coverage,
            "beats_best_sellers": (
                (gains.mean() > _NORMAL_95 * gains.sem()) & (len(rates) >= _FEWEST_TO_JUDGE)
            ).to_numpy(),
            "tested_baskets": len(rates),
        }
    )
    notes = lacking(baskets, dates="a random 30% of baskets stands in for later ones")
    if not by_date and not notes:
        notes = ("All baskets have one date, so a random 30% of them stands in for later ones.",)
    sentence = _sentence(rankings, top, "later" if by_date else "set-aside")
    return Backtest(sentence, with_settings(rankings, baskets, settings, None), notes)


def _split_at(baskets: Baskets, split: str) -> tuple[Bools, Bools, bool]:
    days, last = days_of(baskets), np.datetime64(split)
    return days <= last, days > last, True


def _trials(baskets: Baskets, counts: Bools) -> tuple[Ints, Ints]:
    """The basket and item of each entry that counts, in baskets with two or more of those."""
    owners = np.repeat(np.arange(len(baskets)), baskets.sizes)
    kept = counts[baskets.codes]
    kept &= (np.bincount(owners[kept], minlength=len(baskets)) > 1)[owners]
    return owners[kept], baskets.codes[kept]


def _hit_rates(feed: Ints, owners: Ints, items: Ints) -> Floats:
    """For each basket, the share of its items whose list names another of them."""
    is_hit = np.zeros(len(items), np.bool_)
    _mark_hits(feed, owners, items, np.full(len(feed) + 1, -1), is_hit)
    trials = np.bincount(owners)
    return np.asarray(np.bincount(owners, is_hit)[trials > 0] / trials[trials > 0])


@in_place_kernel
def _mark_hits(feed: Ints, owners: Ints, items: Ints, last_in: Ints, is_hit: Bools) -> None:
    """`last_in[item]` is the latest basket that has it. A list's unused places find none there."""
    ahead = 0
    for entry in range(len(items)):
        while ahead < len(items) and owners[ahead] == owners[entry]:
            last_in[items[ahead]] = owners[entry]
            ahead += 1
        for place in range(feed.shape[1]):
            is_hit[entry] |= last_in[feed[items[entry], place]] == owners[entry]


def _sentence(rankings: pd.DataFrame, top: int, which: str) -> str:
    together, distinctive, baseline = rankings.to_dict("records")
    verdict = (
        "" if rankings["beats_best_sellers"].any() else ", so neither clearly beats best sellers"
    )
    return (
        f"In {counted(together['tested_baskets'], f'{which} basket')}, a product's top {top} held "
        f"something else in the basket {percent(together['hit_rate'])} of the time when ranked by "
        f"most often together, {percent(distinctive['hit_rate'])} by most distinctive and "
        f"{percent(baseline['hit_rate'])} by best sellers, showing "
        f"{percent(together['coverage'])}, {percent(distinctive['coverage'])} and "
        f"{percent(baseline['coverage'])} of all products{verdict}."
    )
