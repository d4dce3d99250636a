"""Mine once, filter many times: the table behind the sliders, their stops and where they start."""

import math

import numpy as np

from arm_dash.analysis.find import mine_table
from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import apply_scope
from arm_dash.analysis.search import without_requirements
from arm_dash.baskets import Baskets
from arm_dash.errors import TooManyRulesError
from arm_dash.mining.budget import count_steps
from arm_dash.settings import Settings

FLOOR_BUDGET = 20_000  # more would delay the first page by longer than it takes to mine again
_STOPS_BELOW_FLOOR = 5
_LIFT_MANTISSAS = (1, 1.1, 1.2, 1.25, 1.3, 1.4, 1.5, 1.75, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 9)


def explore(baskets: Baskets, settings: Settings, previous: RuleTable | None = None) -> RuleTable:
    """A table that covers these settings and as many lower thresholds as a budget allows.

    `previous` is an earlier result for the same baskets. It is returned if it will do.
    """
    unfiltered = settings.changed(min_confidence=None, min_lift=None, exclude=())
    if previous is not None and previous.covers(settings.changed(min_count=previous.min_count)):
        table = previous  # at most its floor is too high, and the budget would go no lower
    else:
        # mlxtend is too slow to mine rules on the chance that they will be asked for.
        budget = FLOOR_BUDGET if settings.engine == "native" else None
        table = mine_table(apply_scope(baskets, settings), without_requirements(unfiltered), budget)
    baskets = table.baskets
    if not table.covers(settings):
        try:
            table = mine_table(baskets, unfiltered.changed(min_count=table.count_needed(settings)))
        except TooManyRulesError:
            if unfiltered == settings:
                raise
            table = mine_table(baskets, settings)
    table.order()
    return table


def starting_settings(table: RuleTable, settings: Settings) -> Settings:
    """The settings with every threshold filled in, so as to give the rules of `find_rules`."""
    return settings.changed(
        min_count=table.count_needed(settings) if settings.min_support is None else None,
        min_confidence=settings.min_confidence or 0.0,
        min_lift=settings.min_lift or 0.0,
    )


def support_stops(table: RuleTable) -> list[int]:
    """Minimum counts for a slider, from a little below the floor up to the commonest rule."""
    steps = count_steps(len(table.baskets))
    first = max(0, int(np.searchsorted(steps, table.min_count)) - _STOPS_BELOW_FLOOR)
    last = int(np.searchsorted(steps, _highest(table, "count", table.min_count)))
    return sorted({*steps[first : max(last + 1, first + 2)].tolist(), table.min_count})


def lift_stops(table: RuleTable) -> list[float]:
    """Minimum lifts for a slider, from 0 (no filter) up to the highest lift."""
    highest = _highest(table, "lift", 1.0)
    stops = [round(mantissa * 10.0**power, 2) for power in range(9) for mantissa in _LIFT_MANTISSAS]
    if highest < 1.1:  # dense data, where every lift is close to 1
        stops = [round(1 + step / 200, 3) for step in range(20)]
    return [0.0, 0.5, 0.75, *(stop for stop in stops if stop <= highest)]


def _highest(table: RuleTable, measure: str, least: float) -> float:
    return table.kept(("highest", measure), lambda: float(table.column(measure).max(initial=least)))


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
