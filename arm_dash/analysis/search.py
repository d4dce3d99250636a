"""Mining as the settings ask: the support that the data suggests, and the limits on work."""

from typing import Any

import numpy as np

from arm_dash.analysis.scope import eligible
from arm_dash.arrays import Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import TooManyRulesError
from arm_dash.mining.apriori import apriori
from arm_dash.mining.budget import count_steps, mine_within_budget
from arm_dash.mining.eclat import COUNT, LENGTH, LONGEST, eclat
from arm_dash.mining.index import rarest_first
from arm_dash.mining.itemsets import Itemsets, link_itemsets
from arm_dash.mining.rules import Rules, generate_rules, splits_by_length
from arm_dash.settings import Settings

MAX_ITEMSETS = 3_000_000
MAX_RULES = 2_000_000  # with evidence and an export, this stays under 2 GB
MAX_RULES_WITHOUT_EVIDENCE = 5_000_000
MAX_SPLITS = 500_000_000  # ways to split the itemsets, before confidence and lift are applied

# Left to the data, the support gives a number of rules that a person can explore.
FEWEST_RULES, MOST_RULES = 50, 5_000
_USUAL_FLOOR = 5  # fewer baskets than this are never evidence
_COMFORTABLE_RULES = 1_000_000


def search_itemsets(
    baskets: Baskets, settings: Settings, budget: int | None = None
) -> tuple[Itemsets, int]:
    """The frequent itemsets, and the minimum count that they were mined at.

    With a `budget` of rules, mining goes as low as that allows, whatever support was asked for.
    """
    ranked, length = _ranked(baskets, settings), _longest(settings)
    min_count = settings.count_needed(len(baskets))
    found = None
    if budget is not None:
        found, min_count = _within_budget(baskets, ranked, settings, 1, budget)
    elif min_count is None:
        found, min_count = _from_the_data(baskets, ranked, settings)
    if found is None:
        found = _at_count(baskets, ranked, min_count, length, MAX_ITEMSETS)
    if found is None:
        raise _refusal(baskets, settings, min_count, f"{MAX_ITEMSETS:,} itemsets")
    if settings.engine == "mlxtend":  # only now is the work known to be bounded
        ranked = ranked[baskets.item_counts[ranked] >= min_count]
        found = apriori(baskets, ranked, min_count, length)
    return link_itemsets(found, ranked, len(baskets)), min_count


def search_rules(
    baskets: Baskets, settings: Settings, budget: int | None = None
) -> tuple[Rules, int]:
    """The rules that meet the three thresholds, and the minimum count that they were mined at."""
    itemsets, min_count = search_itemsets(baskets, settings, budget)
    splits = splits_by_length(settings.max_consequent)
    if np.bincount(itemsets.lengths, minlength=len(splits)) @ splits > MAX_SPLITS:
        raise _refusal(baskets, settings, min_count, f"{MAX_SPLITS:,} candidate rules")
    thresholds = (settings.min_confidence or 0.0, settings.min_lift or 0.0)
    limit = MAX_RULES if settings.evidence else MAX_RULES_WITHOUT_EVIDENCE
    rules = generate_rules(itemsets, settings.max_consequent, *thresholds, limit)
    if rules is None:
        what = "rules to weigh evidence for" if settings.evidence else "rules"
        raise _refusal(baskets, settings, min_count, f"{limit:,} {what}")
    return rules, min_count


def starting_count(baskets: Baskets, settings: Settings) -> int:
    """The minimum count that a search uses when none is given. No other threshold moves it."""
    return _from_the_data(baskets, _ranked(baskets, settings), settings)[1]


def _ranked(baskets: Baskets, settings: Settings) -> Ints:
    return rarest_first(baskets, eligible(baskets, settings))


def _longest(settings: Settings) -> int:
    return min(settings.max_length or LONGEST, LONGEST)


def _at_count(
    baskets: Baskets, ranked: Ints, min_count: int, length: int, limit: int
) -> Ints | None:
    """The itemsets in preorder, or None if there are more than `limit`."""
    first = int(np.searchsorted(baskets.item_counts[ranked], min_count))
    found = eclat(baskets, ranked, first, len(ranked), min_count, length, limit)
    return None if len(found) > limit else found


def _within_budget(
    baskets: Baskets, ranked: Ints, settings: Settings, floor: int, budget: int
) -> tuple[Ints, int]:
    weights = splits_by_length(settings.max_consequent)
    return mine_within_budget(baskets, ranked, floor, _longest(settings), weights, budget)


def _from_the_data(baskets: Baskets, ranked: Ints, settings: Settings) -> tuple[Ints | None, int]:
    """A minimum count that gives a useful number of rules, with its itemsets if they are known."""
    splits = splits_by_length(settings.max_consequent)
    found, min_count = _within_budget(baskets, ranked, settings, _USUAL_FLOOR, MOST_RULES)
    if splits[found[:, LENGTH]].sum() >= FEWEST_RULES:
        return found, min_count
    found, min_count = _within_budget(baskets, ranked, settings, 1, 50 * MOST_RULES)
    commonest_first = found[np.argsort(-found[:, COUNT], kind="stable")]
    totals = np.cumsum(splits[commonest_first[:, LENGTH]])
    if (enough := int(np.searchsorted(totals, FEWEST_RULES))) < len(totals):
        min_count = int(commonest_first[enough, COUNT])
    elif not totals.any() and min_count > 1:  # from no rules to a flood in one step
        steps = count_steps(len(baskets))
        return None, int(steps[steps < min_count][-1])
    return found[found[:, COUNT] >= min_count], min_count


def _refusal(baskets: Baskets, settings: Settings, min_count: int, limit: str) -> TooManyRulesError:
    """An error that names settings which have been tried and do work."""
    ranked, splits = _ranked(baskets, settings), splits_by_length(settings.max_consequent)
    remedies: list[dict[str, Any]] = []
    phrases = []
    found, count = _within_budget(baskets, ranked, settings, min_count, _COMFORTABLE_RULES)
    if splits[found[:, LENGTH]].any():
        remedies.append({"min_count": count})
        phrases.append(f"a minimum count of {count:,} baskets (support {count / len(baskets):.2%})")
    fitting = None
    for length in range(max(2, settings.min_length), _longest(settings)):
        shorter = _at_count(baskets, ranked, min_count, length, _COMFORTABLE_RULES)
        if shorter is None or splits[shorter[:, LENGTH]].sum() > _COMFORTABLE_RULES:
            break
        fitting = length
    if fitting:
        remedies.append({"max_length": fitting})
        phrases.append(f"a maximum length of {fitting}")
    advice = (
        f"It will work with {' or with '.join(phrases)}."
        if phrases
        else "The same very large baskets recur. Exclude products, or work at category level."
    )
    return TooManyRulesError(
        f"At a minimum count of {min_count:,} there are more than {limit}, which is the limit. "
        + advice,
        remedies,
    )
