"""Mining as the settings ask: the support that the data suggests, and the limits on work."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from arm_dash.analysis.scope import eligible
from arm_dash.arrays import Bools, Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import TooManyRulesError
from arm_dash.mining.apriori import apriori
from arm_dash.mining.budget import count_steps, lowest_step, mine_within_budget
from arm_dash.mining.eclat import COUNT, LENGTH, LONGEST, eclat
from arm_dash.mining.index import rarest_first
from arm_dash.mining.itemsets import Itemsets, link_itemsets
from arm_dash.mining.rules import Rules, generate_rules, splits_by_length
from arm_dash.mining.tally import recounted
from arm_dash.settings import Settings

MAX_ITEMSETS = 3_000_000
MAX_RULES = 3_000_000  # with evidence and an export, this stays under 2 GB
MAX_RULES_WITHOUT_EVIDENCE = 5_000_000
MAX_SPLITS = 500_000_000  # ways to split the itemsets, before confidence and lift are applied

# Left to the data, the support gives a number of rules that a person can explore.
FEWEST_RULES, MOST_RULES = 50, 5_000
_USUAL_FLOOR = 5  # fewer baskets than this are never evidence
_COMFORTABLE_RULES = 1_000_000


# A rule's whole, antecedent and consequent must each hold one of the products in their setting.
REQUIREMENTS = ("require", "require_antecedents", "require_consequents")


def search_itemsets(baskets: Baskets, settings: Settings, beyond: int = 0) -> tuple[Itemsets, int]:
    """The frequent itemsets, and the minimum count that they were mined at.

    They go `beyond` the maximum length by so many items. Those with no required product may be
    missing, unless they are part of one that has.
    """
    settings = settings.changed(require_antecedents=(), require_consequents=())
    if beyond and settings.count_needed(len(baskets)) is None:
        settings = settings.changed(min_count=starting_count(baskets, settings))
    return _search(baskets, settings, None, beyond)


def search_rules(
    baskets: Baskets, settings: Settings, budget: int | None = None
) -> tuple[Rules, int]:
    """The rules that meet the three thresholds, and the minimum count that they were mined at.

    With a `budget` of rules, mining goes as low as that allows, whatever support was asked for.
    Otherwise, given a support, only rules with the required products are looked for.
    """
    if budget is not None or settings.count_needed(len(baskets)) is None:
        settings = without_requirements(settings)  # they must not move the support
    itemsets, min_count = _search(baskets, settings, budget, min_share=pair_share(settings))
    allowed = np.ones((len(REQUIREMENTS), len(itemsets.counts)), np.bool_)
    for part, name in enumerate(REQUIREMENTS):
        if names := getattr(settings, name):
            allowed[part] = itemsets.holding_any(baskets.flag(names))
    allowed[0] = allowed.all(axis=0)  # a whole holds whatever its sides do
    splits = splits_by_length(settings.max_consequent)
    if np.bincount(itemsets.lengths[allowed[0]], minlength=len(splits)) @ splits > MAX_SPLITS:
        raise _refusal(baskets, settings, min_count, f"{MAX_SPLITS:,} candidate rules")
    thresholds = (settings.min_confidence or 0.0, settings.min_lift or 0.0)
    limit = MAX_RULES if settings.evidence else MAX_RULES_WITHOUT_EVIDENCE
    rules = generate_rules(itemsets, settings.max_consequent, *thresholds, limit, allowed)
    if rules is None:
        what = "rules to weigh evidence for" if settings.evidence else "rules"
        raise _refusal(baskets, settings, min_count, f"{limit:,} {what}")
    return rules, min_count


def pair_share(settings: Settings) -> float:
    """The share of its rarer product's baskets below which a pair is of no use for rules."""
    return (settings.min_confidence or 0.0) if settings.max_length == 2 else 0.0


def without_requirements(settings: Settings) -> Settings:
    return settings.changed(**dict.fromkeys(REQUIREMENTS, ()))


def starting_count(
    baskets: Baskets, settings: Settings, mined: tuple[Itemsets, int] | None = None
) -> int:
    """The minimum count that a search uses when none is given. No other threshold moves it.

    Given all the itemsets down to some count, it mines only if those do not settle the matter.
    """
    search = partial(_within_budget, baskets, _ranked(baskets, settings), settings)
    if mined is None:
        return _from_the_data(baskets, settings, search)[1]
    itemsets, mined_at = mined
    known = np.zeros((len(itemsets.counts), 3), np.int64)
    known[:, LENGTH], known[:, COUNT] = itemsets.lengths, itemsets.counts
    is_excluded = itemsets.holding_any(baskets.flag(settings.exclude))
    known = known[~is_excluded & (known[:, LENGTH] <= _longest(settings))]
    steps, splits = count_steps(len(baskets)), splits_by_length(settings.max_consequent)

    def recall(floor: int, budget: int) -> tuple[Ints, int]:
        step = max(floor, lowest_step(steps, known[:, COUNT], splits[known[:, LENGTH]], budget))
        return (known[known[:, COUNT] >= step], step) if step >= mined_at else search(floor, budget)

    return _from_the_data(baskets, settings, recall)[1]


def _search(
    baskets: Baskets,
    settings: Settings,
    budget: int | None,
    beyond: int = 0,
    min_share: float = 0.0,
) -> tuple[Itemsets, int]:
    ranked, length = _ranked(baskets, settings), _longest(settings, beyond)
    min_count = settings.count_needed(len(baskets))
    found, required = None, []
    if budget is not None:
        found, min_count = _within_budget(baskets, ranked, settings, 1, budget)
    elif min_count is None:
        found, min_count = _from_the_data(
            baskets, settings, partial(_within_budget, baskets, ranked, settings)
        )
    if found is None:
        required = _required(baskets, settings)
        holding = _holding(baskets, required)
        ranked = ranked[holding.item_counts[ranked] >= min_count]
        # An itemset with a required product brings along what it is without that product.
        limit = 2 * MAX_ITEMSETS if required else MAX_ITEMSETS
        found = _at_count(holding, ranked, min_count, length, limit, required, min_share)
    if found is None:
        raise _refusal(baskets, settings, min_count, f"{MAX_ITEMSETS:,} itemsets", beyond)
    if settings.engine == "mlxtend":  # only now is the work known to be bounded
        ranked = ranked[baskets.item_counts[ranked] >= min_count]
        found = apriori(baskets, ranked, min_count, length)
    itemsets = link_itemsets(found, ranked, len(baskets))
    if required:  # a part that lacks a required product is in other baskets too
        is_whole = np.logical_and.reduce([itemsets.holding_any(flags) for flags in required])
        parts = recounted(baskets, itemsets, np.flatnonzero(~is_whole))
        itemsets = itemsets._replace(counts=np.where(is_whole, itemsets.counts, parts.counts))
    return itemsets, min_count


def _ranked(baskets: Baskets, settings: Settings) -> Ints:
    return rarest_first(baskets, eligible(baskets, settings))


def _longest(settings: Settings, beyond: int = 0) -> int:
    return min((settings.max_length or LONGEST) + beyond, LONGEST)


def _required(baskets: Baskets, settings: Settings) -> list[Bools]:
    """Each list of required products as flags, the least sold first. mlxtend can use none."""
    lists = [getattr(settings, name) for name in REQUIREMENTS if settings.engine == "native"]
    required = [baskets.flag(names) for names in lists if names]
    return sorted(required, key=lambda flags: baskets.item_counts[flags].sum())


def _holding(baskets: Baskets, required: list[Bools]) -> Baskets:
    """The baskets with a product from each list, which are all that a result can be in."""
    for flags in required:
        holders = baskets.entries_of(np.flatnonzero(flags).tolist())[1]
        bare = Baskets(baskets.offsets, baskets.codes, baskets.items)
        baskets = bare.select(np.bincount(holders, minlength=len(baskets)) > 0)
    return baskets


def _at_count(
    baskets: Baskets,
    ranked: Ints,
    min_count: int,
    length: int,
    limit: int,
    required: list[Bools],
    min_share: float = 0.0,
) -> Ints | None:
    """The itemsets of the frequent items `ranked` in preorder, or None if over the `limit`."""
    flags = required[0] if required else None
    found = eclat(baskets, ranked, 0, len(ranked), min_count, length, limit, flags, min_share)
    return None if len(found) > limit else found


def _within_budget(
    baskets: Baskets, ranked: Ints, settings: Settings, floor: int, budget: int
) -> tuple[Ints, int]:
    weights = splits_by_length(settings.max_consequent)
    return mine_within_budget(baskets, ranked, floor, _longest(settings), weights, budget)


def _from_the_data(
    baskets: Baskets, settings: Settings, within_budget: Callable[[int, int], tuple[Ints, int]]
) -> tuple[Ints | None, int]:
    """A minimum count that gives a useful number of rules, with its itemsets if they are known."""
    splits = splits_by_length(settings.max_consequent)
    found, min_count = within_budget(_USUAL_FLOOR, MOST_RULES)
    if splits[found[:, LENGTH]].sum() >= FEWEST_RULES:
        return found, min_count
    found, min_count = within_budget(1, 50 * MOST_RULES)
    commonest_first = found[np.argsort(-found[:, COUNT], kind="stable")]
    totals = np.cumsum(splits[commonest_first[:, LENGTH]])
    if (enough := int(np.searchsorted(totals, FEWEST_RULES))) < len(totals):
        min_count = int(commonest_first[enough, COUNT])
    elif not totals.any() and min_count > 1:  # from no rules to a flood in one step
        steps = count_steps(len(baskets))
        return None, int(steps[steps < min_count][-1])
    return found[found[:, COUNT] >= min_count], min_count


def _refusal(
    baskets: Baskets, settings: Settings, min_count: int, limit: str, beyond: int = 0
) -> TooManyRulesError:
    """An error that names settings which have been tried and do work."""
    required, splits = _required(baskets, settings), splits_by_length(settings.max_consequent)
    holding = _holding(baskets, required)
    ranked = rarest_first(holding, eligible(baskets, settings) & (holding.item_counts >= min_count))
    remedies: list[dict[str, Any]] = []
    phrases = []
    found, count = mine_within_budget(
        holding, ranked, min_count, _longest(settings, beyond), splits, _COMFORTABLE_RULES
    )
    if splits[found[:, LENGTH]].any():
        remedies.append({"min_count": count})
        phrases.append(f"a minimum count of {count:,} baskets (support {count / len(baskets):.2%})")
    fitting = None
    for length in range(max(2, settings.min_length), _longest(settings)):
        shorter = _at_count(
            holding, ranked, min_count, length + beyond, _COMFORTABLE_RULES, required
        )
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
