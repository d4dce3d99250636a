"""Does it hold up? Rules and recommendations from earlier baskets, tested on later ones."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.find import mine_table, prepare
from arm_dash.analysis.recommendations import best_sellers, kinds_of, learn
from arm_dash.analysis.rule_table import RuleTable, with_settings
from arm_dash.analysis.scope import days_of, eligible, lacking, strata_of
from arm_dash.analysis.selection import select_rules
from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import in_place_kernel
from arm_dash.errors import InputError
from arm_dash.measures.significance import holm
from arm_dash.measures.verdicts import weigh_evidence
from arm_dash.mining.holders import holders_of
from arm_dash.questions import QUESTIONS, VERDICTS
from arm_dash.settings import Settings
from arm_dash.wording import counted, percent

_EARLIER_PERCENT = 70
_ENOUGH_BASKETS = 20
_BEST_SELLERS = "best sellers"

_RANKINGS = QUESTIONS["recommend"].arguments["ranking"].choices
_NORMAL_95 = 1.96
_FEWEST_TO_JUDGE = 30  # baskets, below which an interval for their mean is not to be trusted


@dataclass(frozen=True)
class Holdout:
    sentence: str
    rules: pd.DataFrame  # as found in the earlier baskets, with `later_` columns and a `verdict`


def check_holdout(baskets: Baskets, settings: Settings | None = None, **changes: Any) -> Holdout:
    """Find strong rules in the earlier 70% of baskets, and test just those on the rest.

    Without dates, the split is random and the same on every run.
    """
    baskets, settings = prepare(baskets, settings, changes)
    is_earlier, is_later, by_date = _earlier_and_later(baskets)
    if not is_earlier.any() or not is_later.any():
        raise InputError("There are too few baskets to set some aside. Use a longer export.")
    earlier, later = baskets.select(is_earlier), baskets.select(is_later)
    settings = settings.changed(evidence=True, min_evidence="strong")
    if settings.min_count:  # the same share of fewer baskets
        settings = settings.changed(
            min_count=math.ceil(settings.min_count * len(earlier) / len(baskets))
        )
    found = mine_table(earlier, settings)
    rows = select_rules(found, settings)
    retest = RuleTable(later, found.rules[rows].recounted(later), settings)
    too_few = retest.column("antecedent_count") < _ENOUGH_BASKETS
    tested = weigh_evidence(later, retest.rules, strata_of(later, settings.within), retest=True)
    verdicts = np.where(too_few, 2, np.where(holm(tested["p_value"]), 0, 1))
    rules = found.frame(rows, settings).assign(
        later_count=retest.column("count"),
        later_confidence=retest.column("confidence"),
        later_adjusted_lift=tested["adjusted_lift"],
        verdict=pd.Categorical.from_codes(verdicts, pd.Index(VERDICTS)),
    )
    return Holdout(_holdout_sentence(verdicts, by_date), rules)


def _earlier_and_later(baskets: Baskets, last_day: str | None = None) -> tuple[Bools, Bools, bool]:
    """The earlier baskets, the later ones, and whether dates decided. Undated ones are neither."""
    if last_day:
        days = days_of(baskets)
        return days <= np.datetime64(last_day), days > np.datetime64(last_day), True
    dates = np.empty(0, "datetime64[s]") if baskets.dates is None else baskets.dates
    dated = np.flatnonzero(~np.isnat(dates))
    if by_date := bool((dates[dated] != dates[dated[:1]]).any()):
        order = dated[np.argsort(dates[dated], kind="stable")]
    else:
        order = np.random.default_rng(0).permutation(len(baskets))
    is_earlier, is_later = np.zeros((2, len(baskets)), np.bool_)
    cut = len(order) * _EARLIER_PERCENT // 100
    is_earlier[order[:cut]] = is_later[order[cut:]] = True
    return is_earlier, is_later, by_date


def _holdout_sentence(verdicts: Ints, by_date: bool) -> str:
    held, unconfirmed, too_few = np.bincount(verdicts, minlength=len(VERDICTS))
    first, rest = ("the earlier", "later") if by_date else ("a random", "other")
    found_in = f"{first} {_EARLIER_PERCENT}% of baskets"
    if not len(verdicts):
        return f"No rule is strong in {found_in}, so there is nothing to check."
    return (
        f"Of {counted(len(verdicts), 'strong rule')} in {found_in}, {held:,} held in the {rest} "
        f"{100 - _EARLIER_PERCENT}%. Not confirmed: {unconfirmed:,}. Too few to tell: {too_few:,}."
    )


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
    is_earlier, is_later, by_date = _earlier_and_later(baskets, split)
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
    recommenders[_BEST_SELLERS] = best_sellers(earlier, settings, kinds)
    hits, coverage = {}, []
    for name, recommender in recommenders.items():
        feed = recommender.feed(np.arange(len(baskets.items)), top).items
        hits[name] = _hit_rates(feed, owners, items)
        coverage.append(np.isin(on_sale, feed[on_sale]).mean())
    rates = pd.DataFrame(hits)
    gains = rates.sub(rates[_BEST_SELLERS], axis=0)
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
    sentence = _backtest_sentence(rankings, top, "later" if by_date else "set-aside")
    return Backtest(sentence, with_settings(rankings, baskets, settings, None), notes)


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


def _backtest_sentence(rankings: pd.DataFrame, top: int, which: str) -> str:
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
