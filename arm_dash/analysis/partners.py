"""What sells with a product or a cart, and what leads to it."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from arm_dash.analysis.find import prepare
from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import category_labels
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.mining.rules import given_rules
from arm_dash.settings import EVIDENCE_LEVELS, Settings

__all__ = ["MAX_CART", "find_partners"]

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
    cart = sorted(set(baskets.codes_of([products] if isinstance(products, str) else products)))
    if not 1 <= len(cart) <= MAX_CART:
        raise InputError(f"Pick from 1 to {MAX_CART} products, not {len(cart)}.")
    if direction not in ("with", "leads_to"):
        raise InputError(f'The direction must be "with" or "leads_to", not {direction!r}.')
    is_partner = baskets.select(baskets.holding(cart)).item_counts > 0
    is_partner[cart] = False
    is_partner &= ~baskets.flag(settings.exclude)
    if not settings.include_charges:
        is_partner &= ~baskets.flag(baskets.charges)
    if settings.different_categories:
        codes = category_labels(baskets, settings.different_categories).codes
        is_partner &= ~np.isin(codes, codes[cart]) | (codes < 0)
    partners = np.flatnonzero(is_partner).tolist()
    sides = [(cart, [code]) if direction == "with" else ([code], cart) for code in partners]
    table = RuleTable(baskets, given_rules(baskets, sides), settings)
    rows = table.order(settings.sort_by or (None if settings.evidence else "count"))
    if level := EVIDENCE_LEVELS.index(settings.min_evidence):
        rows = rows[table.column("evidence")[rows] >= level]
    return table.frame(rows[: settings.top], settings.without_thresholds())
