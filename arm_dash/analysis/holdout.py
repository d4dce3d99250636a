"""Does it hold up? Rules found in earlier baskets, tested on later ones."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.find import mine_table, prepare
from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import strata_of
from arm_dash.analysis.selection import select_rules
from arm_dash.arrays import Bools
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.measures.significance import holm
from arm_dash.measures.verdicts import weigh_evidence
from arm_dash.questions import VERDICTS
from arm_dash.settings import Settings
from arm_dash.wording import counted

_EARLIER_PERCENT = 70
_ENOUGH_BASKETS = 20


@dataclass(frozen=True)
class Holdout:
    sentence: str
    rules: pd.DataFrame  # as found in the earlier baskets, with `later_` columns and a `verdict`


def check_holdout(baskets: Baskets, settings: Settings | None = None, **changes: Any) -> Holdout:
    """Find strong rules in the earlier 70% of baskets, and test just those on the rest.

    Without dates, the split is random and the same on every run.
    """
    baskets, settings = prepare(baskets, settings, changes)
    is_earlier, is_later, by_date = earlier_and_later(baskets)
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
    return Holdout(_sentence(np.bincount(verdicts, minlength=3).tolist(), by_date), rules)


def earlier_and_later(baskets: Baskets) -> tuple[Bools, Bools, bool]:
    """The earlier baskets, the later ones, and whether dates decided. Undated ones are neither."""
    dated = (
        np.empty(0, np.int64) if baskets.dates is None else np.flatnonzero(~np.isnat(baskets.dates))
    )
    by_date = baskets.dates is not None and len(np.unique(baskets.dates[dated])) > 1
    if baskets.dates is not None and by_date:
        order = dated[np.argsort(baskets.dates[dated], kind="stable")]
    else:
        order = np.random.default_rng(0).permutation(len(baskets))
    is_earlier, is_later = np.zeros((2, len(baskets)), np.bool_)
    cut = len(order) * _EARLIER_PERCENT // 100
    is_earlier[order[:cut]] = is_later[order[cut:]] = True
    return is_earlier, is_later, by_date


def _sentence(totals: list[int], by_date: bool) -> str:
    held, unconfirmed, too_few = totals
    first, rest = ("the earlier", "later") if by_date else ("a random", "other")
    found_in = f"{first} {_EARLIER_PERCENT}% of baskets"
    if not sum(totals):
        return f"No rule is strong in {found_in}, so there is nothing to check."
    return (
        f"Of {counted(sum(totals), 'strong rule')} in {found_in}, {held:,} held in the {rest} "
        f"{100 - _EARLIER_PERCENT}%. Not confirmed: {unconfirmed:,}. Too few to tell: {too_few:,}."
    )
