"""Mine once, filter many times: the table behind the sliders, their stops and where they start."""

import math

import numpy as np

from arm_dash.analysis.find import mine_table
from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import apply_scope
from arm_dash.analysis.search import FEWEST_RULES, MOST_RULES
from arm_dash.analysis.selection import filters_of, passing
from arm_dash.arrays import Bools, Floats
from arm_dash.baskets import Baskets
from arm_dash.errors import TooManyRulesError
from arm_dash.mining.budget import count_steps, lowest_step
from arm_dash.settings import EVIDENCE_LEVELS, Settings

__all__ = ["explore", "lift_stops", "round_down", "starting_settings", "support_stops"]

FLOOR_BUDGET = 20_000  # more would delay the first page by longer than it takes to mine again
_STOPS_BELOW_FLOOR = 5
_LIFT_MANTISSAS = (1, 1.1, 1.2, 1.25, 1.3, 1.4, 1.5, 1.75, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 9)

# Confidence and lift to start from, mildest first. The later ones serve only to thin a flood.
_MILD_STARTS = ((0.0, 0.0), (0.0, 1.0), (0.05, 1.0), (0.1, 1.0), (0.2, 1.0))
_HARSH_STARTS = ((0.3, 1.0), (0.5, 1.0), (0.75, 1.0), (0.9, 1.0), (1.0, 1.0))
_WORTH_A_FILTER = 1.05  # a stricter start must keep this much more of the strong findings


def explore(baskets: Baskets, settings: Settings) -> RuleTable:
    """A table that covers these settings and as many lower thresholds as a budget allows."""
    baskets = apply_scope(baskets, settings)
    unfiltered = settings.changed(min_confidence=None, min_lift=None, exclude=())
    # mlxtend is too slow to mine rules on the chance that they will be asked for.
    table = mine_table(baskets, unfiltered, FLOOR_BUDGET if settings.engine == "native" else None)
    if settings.count_needed(len(baskets)) is None and len(table) < FEWEST_RULES:
        table = max(table, mine_table(baskets, unfiltered), key=len)
    if not table.covers(settings):
        try:
            table = mine_table(baskets, unfiltered)
        except TooManyRulesError:
            if unfiltered == settings:
                raise
            table = mine_table(baskets, settings)
    table.order()
    return table


def starting_settings(table: RuleTable, settings: Settings) -> Settings:
    """Thresholds that give 50 to 5,000 rules, and keep as much strong evidence as they can."""
    cleared = settings.changed(min_support=None, min_count=None, min_confidence=None, min_lift=None)
    wanted, worth = passing(table, filters_of(table, cleared)), _strong_extra(table)
    fewest = min(FEWEST_RULES, int(wanted.sum()))
    best, best_worth = (table.min_count, 0.0, 0.0), -1.0
    for confidence, lift in _MILD_STARTS + _HARSH_STARTS:
        if best_worth >= 0 and (confidence, lift) in _HARSH_STARTS:
            break
        keep = wanted & (table.column("confidence") >= confidence) & (table.column("lift") >= lift)
        min_count = _starting_count(table, keep)
        keep &= table.column("count") >= min_count
        # A pair is one finding, whichever of its directions are kept.
        _, findings = np.unique(table.rules.whole[keep & (worth > 0)], return_index=True)
        kept_worth = worth[keep & (worth > 0)][findings].sum()
        if fewest <= keep.sum() <= MOST_RULES and kept_worth > best_worth * _WORTH_A_FILTER:
            best, best_worth = (min_count, confidence, lift), kept_worth
    if best_worth < 0:
        best = (_starting_count(table, wanted), 0.0, 0.0)
    return settings.changed(min_count=best[0], min_confidence=best[1], min_lift=best[2])


def support_stops(table: RuleTable) -> list[int]:
    """Minimum counts for a slider, from a little below the floor up to the commonest rule."""
    steps = count_steps(len(table.baskets))
    first = max(0, int(np.searchsorted(steps, table.min_count)) - _STOPS_BELOW_FLOOR)
    last = int(np.searchsorted(steps, table.column("count").max(initial=table.min_count)))
    return sorted({*steps[first : max(last + 1, first + 2)].tolist(), table.min_count})


def lift_stops(table: RuleTable) -> list[float]:
    """Minimum lifts for a slider, from 0 (no filter) up to the highest lift."""
    highest = table.column("lift").max(initial=1.0)
    stops = [round(mantissa * 10.0**power, 2) for power in range(9) for mantissa in _LIFT_MANTISSAS]
    if highest < 1.1:  # dense data, where every lift is close to 1
        stops = [round(1 + step / 200, 3) for step in range(20)]
    return [0.0, 0.5, 0.75, *(stop for stop in stops if stop <= highest)]


def round_down(value: float) -> float:
    """A threshold that `value` passes, with two significant digits, or three from 1 to 2.

    >>> round_down(0.4279), round_down(1.2571), round_down(18.99)
    (0.42, 1.25, 18.0)
    """
    if value <= 0:
        return 0.0
    digits = 1 - math.floor(math.log10(value)) + (1 < value < 2)
    nearest = round(value, digits)
    return nearest if nearest <= value else round(nearest - 10.0**-digits, digits)


def _strong_extra(table: RuleTable) -> Floats:
    if not table.settings.evidence:
        return np.zeros(len(table))
    is_strong = table.column("evidence") == EVIDENCE_LEVELS.index("strong")
    return np.where(is_strong, table.column("extra_baskets"), 0.0)


def _starting_count(table: RuleTable, keep: Bools) -> int:
    """The lowest round count from 5 with at most 5,000 of these rules; lower if under 50 remain."""
    counts = table.column("count")[keep]
    if len(counts) <= FEWEST_RULES:
        return table.min_count
    step = lowest_step(count_steps(len(table.baskets)), counts, np.ones_like(counts), MOST_RULES)
    enough = np.partition(counts, -FEWEST_RULES)[-FEWEST_RULES]
    return max(table.min_count, min(max(step, 5), int(enough)))
