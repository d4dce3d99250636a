"""Filtering a mined table, which is all that a slider does."""

import numpy as np

from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import category_labels
from arm_dash.arrays import Bools, Ints
from arm_dash.measures.relations import better_mirrors, redundant, sides_share_category
from arm_dash.settings import EVIDENCE_LEVELS, Settings


def select_rules(table: RuleTable, settings: Settings) -> Ints:
    """The rows that the settings keep, in the order that they ask for."""
    keep = passing(table, filters_of(table, settings))
    if settings.fold_mirrors:
        better = table.kept("mirrors", lambda: better_mirrors(table.rules))
        keep &= ~(keep[better] & (better >= 0))
    if not settings.evidence and not settings.sort_by:
        return np.flatnonzero(keep)[: settings.top]
    order = table.order(settings.sort_by)
    return (order if keep.all() else order.compress(keep.take(order)))[: settings.top]


def passing(table: RuleTable, filters: dict[str, Bools]) -> Bools:
    """Which rules pass all of these filters."""
    keep = np.ones(len(table), np.bool_)
    for passes in filters.values():
        keep &= passes
    return keep


def filters_of(table: RuleTable, settings: Settings) -> dict[str, Bools]:
    """Which rules pass each filter, by the name of its setting. Idle filters are left out."""
    rules, mined = table.rules, table.settings
    filters: dict[str, Bools] = {}
    if (min_count := settings.count_needed(len(table.baskets)) or 0) > table.min_count:
        filters["min_count"] = table.column("count") >= min_count
    for measure in ("confidence", "lift"):
        name = f"min_{measure}"
        if (getattr(settings, name) or 0) > (getattr(mined, name) or 0):
            filters[name] = table.column(measure) >= getattr(settings, name)
    if settings.min_length > 2:
        filters["min_length"] = _lengths(table) >= settings.min_length
    if settings.max_length and settings.max_length != mined.max_length:
        filters["max_length"] = _lengths(table) <= settings.max_length
    sides = {"": rules.whole, "_antecedents": rules.antecedent, "_consequents": rules.consequent}
    for suffix, side in sides.items():
        for verb in ("require", "exclude"):
            if names := getattr(settings, verb + suffix):
                holds = rules.itemsets.holding_any(table.baskets.flag(names)).take(side)
                filters[verb + suffix] = holds if verb == "require" else ~holds
    if column := settings.different_categories:
        codes = category_labels(table.baskets, column).codes
        shared = table.kept(("shared", column), lambda: sides_share_category(rules, codes))
        filters["different_categories"] = ~shared
    if settings.hide_redundant:
        filters["hide_redundant"] = ~table.kept("redundant", lambda: redundant(rules))
    if level := EVIDENCE_LEVELS.index(settings.min_evidence):
        filters["min_evidence"] = table.column("evidence") >= level
    if settings.min_customers:
        filters["min_customers"] = table.column("customers") >= settings.min_customers
    return filters


def _lengths(table: RuleTable) -> Ints:
    return table.kept("lengths", lambda: table.rules.itemsets.lengths[table.rules.whole])
