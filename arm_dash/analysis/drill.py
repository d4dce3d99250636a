"""From a rule between categories to the product pairs behind it."""

from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.find import mine_table, prepare
from arm_dash.analysis.scope import apply_scope, category_labels
from arm_dash.analysis.selection import select_rules
from arm_dash.baskets import Baskets
from arm_dash.errors import OptionError
from arm_dash.settings import Rule, Settings

_PAIR_BUDGET = 200_000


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
        sort_by=settings.sort_by or (None if settings.evidence else "count"),
    )
    table = mine_table(products, pairs, _PAIR_BUDGET)
    return table.frame(select_rules(table, pairs), shown)
