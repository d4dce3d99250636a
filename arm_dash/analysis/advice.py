"""When no rule passes: which setting is the cause, and a value that gives some."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from arm_dash.analysis.exploring import round_down
from arm_dash.analysis.find import mine_table
from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import charges_left_out
from arm_dash.analysis.search import FEWEST_RULES, REQUIREMENTS
from arm_dash.analysis.selection import filters_of, passing
from arm_dash.arrays import Bools
from arm_dash.errors import TooManyRulesError
from arm_dash.settings import DECLARED, Settings
from arm_dash.wording import counted, listed, percent, ratio

_RULES_TO_OFFER = 20
_SEARCH_BUDGET = 200_000

_THRESHOLDS = {
    "min_lift": ("lift", ratio),
    "min_confidence": ("confidence", percent),
    "min_count": ("count", lambda count: counted(count, "basket")),
}


@dataclass(frozen=True)
class Advice:
    """`remedy` says in words what `changes` does to the settings. Both are empty at a dead end."""

    message: str
    remedy: str | None = None
    changes: dict[str, Any] = field(default_factory=dict)


def why_no_rules(table: RuleTable, settings: Settings) -> Advice:
    """Explain an empty selection. The changes offered have been tried, and give rules."""
    if settings.max_length == 1:
        message = "A rule needs two products, and the maximum length is 1."
        return Advice(message, "Allow longer rules", {"max_length": Settings().max_length})
    baskets = table.baskets
    required = [name for one in REQUIREMENTS for name in getattr(settings, one)]
    if (baskets.flag(required) & baskets.flag(charges_left_out(baskets, settings))).any():
        message = "A required product is a charge, and charges are kept out of the rules."
        return Advice(message, "Include charges in the rules", {"include_charges": True})
    if is_from_data := settings.count_needed(len(baskets)) is None:
        settings = settings.changed(min_count=table.min_count)
    table = _widened(table, settings)
    if not len(table):
        return Advice(
            "No basket holds two different products, so there are no rules. "
            "Check that the basket column is the receipt or order number, not a line number."
        )
    filters = filters_of(table, settings)
    causes = _fewest_causes(table, filters)
    others = passing(table, {name: filters[name] for name in filters if name not in causes})
    changes, remedies, facts = {}, [], []
    for name in causes:
        changes[name], others, fact = _relax(table, name, others)
        remedies.append(
            f"Set {_called(name)} to {_THRESHOLDS[name][1](changes[name])}"
            if name in _THRESHOLDS
            else f"Remove {_called(name)}"
        )
        facts.append(fact)
    if is_from_data and changes.keys() & {"exclude", "max_length"}:  # these would move it
        changes.setdefault("min_count", settings.min_count)
    names = listed([_called(name) for name in causes], most=len(causes))
    message = f"No rule passes because of {names}.{facts[0] if len(causes) == 1 else ''}"
    remedy = ", and ".join(text[0].lower() + text[1:] for text in remedies)
    return Advice(message, remedy[:1].upper() + remedy[1:], changes)


def _called(name: str) -> str:
    if name in _THRESHOLDS:
        return f"the {DECLARED[name].label.lower().removesuffix(' in baskets')}"
    return f"the filter “{DECLARED[name].label}”"


def _widened(table: RuleTable, settings: Settings) -> RuleTable:
    """A table that also has the rules which the thresholds kept from being mined."""
    mined = table.settings
    if len(table) >= FEWEST_RULES and not (mined.min_confidence or mined.min_lift or mined.exclude):
        return table
    unfiltered = settings.changed(min_confidence=None, min_lift=None, exclude=(), engine="native")
    wide = mine_table(table.baskets, unfiltered, _SEARCH_BUDGET)
    if len(wide) and wide.covers(unfiltered):
        return wide
    try:
        if len(asked := mine_table(table.baskets, unfiltered)):
            return asked
        return mine_table(table.baskets, unfiltered.changed(min_count=None, min_support=None))
    except TooManyRulesError:
        return wide


def _fewest_causes(table: RuleTable, filters: dict[str, Bools]) -> list[str]:
    """The filter whose removal frees most rules or, if none does alone, a few that do together."""

    def freed(dropped: list[str]) -> int:
        kept = {name: passes for name, passes in filters.items() if name not in dropped}
        return int(passing(table, kept).sum())

    # The later a setting is declared, the less its loss changes what was asked.
    names = [name for name in dict.fromkeys([*_THRESHOLDS, *reversed(DECLARED)]) if name in filters]
    if alone := [name for name in names if freed([name])]:
        # Lifting a product filter frees many rules, but not the ones that the user came for.
        thresholds = [name for name in alone if name in _THRESHOLDS]
        return [min(thresholds or alone[:1], key=lambda name: filters[name].sum())]
    causes = names
    for name in reversed(names):
        if freed(fewer := [cause for cause in causes if cause != name]):
            causes = fewer
    return causes


def _relax(table: RuleTable, name: str, others: Bools) -> tuple[Any, Bools, str]:
    """A value for one filter that lets some of `others` through, those rules, and a fact."""
    if name not in _THRESHOLDS:
        value = table.settings.max_length if name == "max_length" else getattr(Settings(), name)
        return value, others, ""
    measure, show = _THRESHOLDS[name]
    column = table.column(measure)
    highest = np.sort(column[others])[-_RULES_TO_OFFER:]
    value = int(highest[0]) if measure == "count" else round_down(float(highest[0]))
    fact = f" With the other settings as they are, the highest is {show(highest[-1])}."
    return value, others & (column >= value), fact
