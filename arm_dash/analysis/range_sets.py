"""What is in each range, and which ranges are bought as a set."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.find import prepare
from arm_dash.analysis.item_lists import ItemListsDtype
from arm_dash.analysis.rule_table import with_settings
from arm_dash.analysis.scope import eligible, lacking, ranges_of
from arm_dash.analysis.strong_pairs import (
    for_strong_rules,
    items_of,
    like_baskets,
    likely_pairs,
    pair_table,
    passing_rows,
)
from arm_dash.baskets import Baskets
from arm_dash.mining.holders import holders_of
from arm_dash.settings import Settings
from arm_dash.wording import counted, percent

_SET_COLUMNS: dict[str, Any] = {
    "range": "str", "items": ItemListsDtype(), "count": "int64",
    "several": "int64", "several_share": "float64", "sentence": "str",
}  # fmt: skip


@dataclass(frozen=True)
class ProductRanges:
    sentence: str
    products: pd.DataFrame  # a row for each product that has variants
    sets: pd.DataFrame  # a row for each range whose variants sell together, best first
    notes: tuple[str, ...]


def product_ranges(
    baskets: Baskets, settings: Settings | None = None, **changes: Any
) -> ProductRanges:
    """The variants of each product, and the ranges in which strong links join them.

    Ranges are made of products, so a level, and the exclusions made at it, do not apply.
    """
    scoped, settings = prepare(baskets, settings, changes)
    if settings.level is not None:
        scoped, settings = prepare(baskets, settings.without_thresholds(), {"level": None})
    baskets, settings = scoped, for_strong_rules(settings).changed(different_categories=None)
    products, sets = _products(baskets, settings), _sets(baskets, settings)
    sentence = "No product has variants that its name, code or price gives away."
    if total := products["range"].nunique():
        sentence = (
            f"{len(products):,} of {counted(baskets.distinct_items, 'product')} fall into "
            f"{counted(total, 'range')}. Bought as a set: {len(sets):,}."
        )
    notes = lacking(
        baskets,
        prices="patterns and designs of one product are mostly not recognised",
        codes="variants are not recognised by a shared code",
        categories="products with like names but different uses can pass for variants",
    )
    sets = with_settings(sets[: settings.top], baskets, settings, None)
    return ProductRanges(sentence, with_settings(products, baskets, settings, None), sets, notes)


def _products(baskets: Baskets, settings: Settings) -> pd.DataFrame:
    ranges = ranges_of(baskets)
    codes = {"product_code": baskets.product_codes} if any(baskets.product_codes or ()) else {}
    products = pd.DataFrame(
        {
            "range": ranges.labels.astype(str),
            "product": baskets.items,
            **codes,
            "count": baskets.item_counts,
            "basis": ranges.basis,
        }
    )[eligible(baskets, settings) & ~ranges.basis.isna()]
    products["total"] = products.groupby("range")["count"].transform("sum")
    ordered = products.sort_values(["total", "range", "count"], ascending=[False, True, False])
    return ordered.drop(columns="total").reset_index(drop=True)


def _sets(baskets: Baskets, settings: Settings) -> pd.DataFrame:
    labels, holders = ranges_of(baskets).labels, holders_of(baskets)
    has_variants = eligible(baskets, settings) & ~ranges_of(baskets).basis.isna()
    pairs = likely_pairs(holders, like_baskets(baskets, settings), has_variants)
    is_within = labels.codes[pairs[:, 0]] == labels.codes[pairs[:, 1]]
    table = pair_table(baskets, pairs[is_within], settings)
    linked = np.unique(items_of(table.rules[passing_rows(table)], 2))
    members = defaultdict(list)
    for item in linked[np.argsort(-baskets.item_counts[linked], kind="stable")].tolist():
        members[labels[item]].append(item)
    rows = []
    for label, items in members.items():
        held = [holders.baskets[holders.starts[item] : holders.starts[item + 1]] for item in items]
        variants = np.unique(np.concatenate(held), return_counts=True)[1]
        total, several = len(variants), int((variants > 1).sum())
        names = [baskets.items[item] for item in items]
        sentence = (
            f"{label} sells as a set: of {counted(total, 'basket')} with one of its {len(items)} "
            f"linked variants, {percent(several / total)} hold two or more."
        )
        rows.append((label, tuple(sorted(names)), total, several, several / total, sentence))
    sets = pd.DataFrame(rows, columns=pd.Index(list(_SET_COLUMNS))).astype(_SET_COLUMNS)
    return sets.sort_values(["several", "range"], ascending=[False, True], ignore_index=True)
