"""What sells with a product or a cart, and what leads to it."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from arm_dash.analysis.find import prepare
from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import eligible
from arm_dash.analysis.selection import select_rules
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.mining.rules import given_rules
from arm_dash.questions import QUESTIONS
from arm_dash.settings import Settings

MAX_CART = 6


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
    sort_by = settings.sort_by or (None if settings.evidence else "count")
    return table.frame(select_rules(table, kept.changed(sort_by=sort_by)), shown)
