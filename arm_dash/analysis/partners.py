"""What sells with a product or a cart, and the product pairs behind a rule between categories."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from arm_dash.analysis.find import mine_table, prepare
from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import apply_scope, category_labels, eligible
from arm_dash.analysis.selection import select_rules
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError, OptionError
from arm_dash.mining.rules import given_rules
from arm_dash.questions import QUESTIONS
from arm_dash.settings import Rule, Settings

MAX_CART = 6
_PAIR_BUDGET = 200_000


def find_partners(
    baskets: Baskets,
    products: str | Sequence[str],
    settings: Settings | None = None,
    direction: Literal["with", "leads_to"] = "with",
    **changes: Any,
) -> pd.DataFrame:
    """A rule for each product that shares a basket with all of `products`, best first.

    "with" gives products → partner, and "leads_to" partner → products. Support, confidence and
    lift thresholds do not apply, so this works for the slowest seller.
    """
    baskets, settings = prepare(baskets, settings, changes)
    products, direction = QUESTIONS["product"].checked(products=products, direction=direction)
    cart = sorted(set(baskets.codes_of(products)))
    if not 1 <= len(cart) <= MAX_CART:
        raise InputError(f"Pick from 1 to {MAX_CART} products, not {len(cart)}.")
    is_partner = np.zeros(len(baskets.items), np.bool_)
    is_partner[baskets.codes[np.repeat(baskets.holding(cart), baskets.sizes)]] = True
    is_partner[cart] = False
    is_partner &= eligible(baskets, settings)
    partners = np.flatnonzero(is_partner).tolist()
    sides = [(cart, [code]) if direction == "with" else ([code], cart) for code in partners]
    shown = settings.without_thresholds()
    # The user chose the cart, so it is neither too long nor redundant.
    kept = shown.changed(max_length=None, hide_redundant=False)
    table = RuleTable(baskets, given_rules(baskets, sides), kept)
    return _best_first(table, kept, shown)


def product_pairs(
    baskets: Baskets, rule: Rule, settings: Settings | None = None, **changes: Any
) -> pd.DataFrame:
    """Rules from one product of the antecedent's categories to one of the consequent's, best first.

    `level` names the category column. Pairs are counted down to a single basket where there are
    few enough; `attrs["settings"]["min_count"]` says how far.
    """
    categories, settings = prepare(baskets, settings, changes)
    if settings.level is None:
        raise OptionError(
            "level", "must name a category column, as the rule is between categories."
        )
    products = apply_scope(baskets, settings.changed(level=None))
    labels, names = category_labels(products, settings.level), np.array(products.items, object)
    bought, also_bought = (
        np.asarray(labels.isin([categories.items[code] for code in categories.codes_of(side)]))
        for side in (rule.antecedents, rule.consequents)
    )
    shown = settings.without_thresholds().changed(level=None, max_length=2)
    pairs = shown.changed(
        require_antecedents=names[bought],
        require_consequents=names[also_bought],
        exclude=names[~bought & ~also_bought],
    )
    return _best_first(mine_table(products, pairs, _PAIR_BUDGET), pairs, shown)


def _best_first(table: RuleTable, kept: Settings, shown: Settings) -> pd.DataFrame:
    """With no evidence to go by, the best rule is the commonest."""
    sort_by = kept.sort_by or (None if kept.evidence else "count")
    return table.frame(select_rules(table, kept.changed(sort_by=sort_by)), shown)
