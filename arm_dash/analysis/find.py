"""The main questions: which rules, which itemsets, and how do these particular rules stand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.item_lists import ItemLists, named_itemsets
from arm_dash.analysis.ordering import ascending
from arm_dash.analysis.rule_table import RuleTable, with_settings
from arm_dash.analysis.scope import apply_scope
from arm_dash.analysis.search import pair_share, search_itemsets, search_rules, without_requirements
from arm_dash.analysis.selection import select_rules
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.mining.rules import given_rules
from arm_dash.questions import QUESTIONS
from arm_dash.settings import Rule, Settings

MAX_GIVEN_LENGTH = 20


def find_rules(baskets: Baskets, settings: Settings | None = None, **changes: Any) -> pd.DataFrame:
    """Association rules, one per row, best first when evidence is on.

    Any field of `Settings` can be given by name. The settings in force, a support chosen from the
    data included, are in the result's `attrs["settings"]`.

    >>> from arm_dash import read_baskets
    >>> baskets = read_baskets([["tea", "jam"], ["tea", "jam"], ["tea"], ["milk"]])
    >>> find_rules(baskets, min_confidence=0.9)[["antecedents", "consequents", "count"]]
      antecedents consequents  count
    0       (jam)       (tea)      2
    """
    baskets, settings = prepare(baskets, settings, changes)
    table = mine_table(baskets, settings)
    rows = select_rules(table, settings)
    is_everything = len(rows) == len(table) and not (settings.evidence or settings.sort_by)
    return table.frame(None if is_everything else rows, settings)


def find_itemsets(
    baskets: Baskets, settings: Settings | None = None, kind: str = "all", **changes: Any
) -> pd.DataFrame:
    """Frequent itemsets, commonest first, with their `count` and `support`.

    Of `kind` "closed", they lose baskets whatever product is added. Of `kind` "maximal", they then
    fall below the minimum support. Any product can be added but an excluded one or a charge that is
    kept out, even past `max_length`: lengths and `require` only choose which of them are listed.

    >>> from arm_dash import read_baskets
    >>> baskets = read_baskets([["tea", "jam"], ["tea", "jam"], ["tea"], ["milk"]])
    >>> find_itemsets(baskets, kind="closed", min_count=2)["items"].tolist()
    [('tea',), ('jam', 'tea')]
    """
    [kind] = QUESTIONS["itemsets"].checked(kind=kind)
    baskets, settings = prepare(baskets, settings, changes)
    # Whether the longest itemsets are closed or maximal depends on those one product longer.
    itemsets, min_count = search_itemsets(baskets, settings, beyond=int(kind != "all"))
    lengths = itemsets.lengths
    keep = (lengths >= settings.min_length) & (lengths <= (settings.max_length or np.inf))
    if kind != "all":
        keep &= itemsets.closed() if kind == "closed" else itemsets.maximal()
    if settings.require:
        keep &= itemsets.holding_any(baskets.flag(settings.require))
    rows = np.flatnonzero(keep)
    rows = rows[ascending(-itemsets.counts[rows])][: settings.top]
    counts = itemsets.counts[rows]
    items = ItemLists(named_itemsets(baskets, itemsets), rows)
    frame = pd.DataFrame({"items": items, "count": counts, "support": counts / len(baskets)})
    return with_settings(frame, baskets, settings, min_count)


def count_rules(
    baskets: Baskets, rules: Sequence[Rule], settings: Settings | None = None, **changes: Any
) -> pd.DataFrame:
    """These rules in this order, counted afresh whatever the thresholds.

    A rule with a product that the data does not have is in 0 baskets.
    """
    baskets, settings = prepare(baskets, settings, changes)
    return table_of(baskets, rules, settings).frame()


def prepare(
    baskets: Baskets, settings: Settings | None, changes: dict[str, Any]
) -> tuple[Baskets, Settings]:
    """What every public function starts with: the baskets in scope, and the settings in force."""
    if not isinstance(baskets, Baskets):
        raise InputError("Expected baskets. Pass the data through arm_dash.read_baskets first.")
    if not isinstance(settings, Settings | None):
        raise InputError("Give settings by name, for example min_support=0.01.")
    settings = (settings or Settings()).changed(**changes)
    return apply_scope(baskets, settings), settings


def mine_table(baskets: Baskets, settings: Settings, budget: int | None = None) -> RuleTable:
    """Mine baskets that are already in scope."""
    rules, min_count = search_rules(baskets, settings, budget)
    is_complete = settings == without_requirements(settings) and not pair_share(settings)
    return RuleTable(baskets, rules, settings.changed(min_count=min_count), is_complete)


def table_of(baskets: Baskets, rules: Sequence[Rule], settings: Settings) -> RuleTable:
    """Count named rules in baskets that are already in scope."""
    if any(len(rule.antecedents + rule.consequents) > MAX_GIVEN_LENGTH for rule in rules):
        raise InputError(f"A rule can have at most {MAX_GIVEN_LENGTH} products. Shorten it.")
    named = {name for rule in rules for name in rule.antecedents + rule.consequents}
    if unsold := sorted(name for name in named if baskets.find(name) is None):
        baskets = replace(
            baskets, items=(*baskets.items, *unsold), categories={}, product_codes=None
        )
    sides = [(baskets.codes_of(r.antecedents), baskets.codes_of(r.consequents)) for r in rules]
    for rule, (antecedent, consequent) in zip(rules, sides, strict=True):
        if len({*antecedent, *consequent}) < len(antecedent) + len(consequent):
            raise InputError(f'"{rule}" names one product twice. Remove one of them.')
    return RuleTable(baskets, given_rules(baskets, sides), settings)
