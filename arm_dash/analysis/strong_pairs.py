"""Every pair with strong evidence, however slowly it sells."""

import math

import numpy as np

from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import strata_of
from arm_dash.analysis.selection import select_rules
from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.measures.bands import size_bands
from arm_dash.measures.significance import ALPHA, MARGIN, excess_p
from arm_dash.mining.eclat import COUNT, LENGTH, RANK
from arm_dash.mining.holders import Holders
from arm_dash.mining.itemsets import link_itemsets
from arm_dash.mining.neighbours import Bands, bands_of, unexpected_pairs
from arm_dash.mining.rules import Rules, generate_rules
from arm_dash.settings import DECLARED, THRESHOLDS, Settings

_ROUNDING = 1e-6  # so that no pair is lost to the order in which floats are added up

# Pairs are found and ordered in their own way, whatever these say.
_UNUSED = (
    *THRESHOLDS, "min_length", "max_length", "max_consequent", "engine",
    "evidence", "hide_redundant", "fold_mirrors", "sort_by",
)  # fmt: skip


def for_strong_rules(settings: Settings) -> Settings:
    """The settings with no thresholds, keeping strong rules only. Product filters stay."""
    return settings.only(DECLARED.keys() - _UNUSED).changed(min_evidence="strong")


def passing_rows(table: RuleTable) -> Ints:
    """All of the table's rules that pass its settings, most extra baskets first."""
    return select_rules(table, table.settings.changed(top=None))


def likely_pairs(holders: Holders, bands: Bands, wanted: Bools, bar: float = 0.0) -> Ints:
    """Rows of (item, lower item, count) with every strong pair of wanted items, and few more.

    Those that come near are kept too, if their p may be under a `bar` that is given. The p worked
    out here is too low if anything: it has one of the two comparisons, fewer trials and no checks.
    """
    item_counts = np.diff(holders.starts)
    strong = ALPHA / max(math.comb(np.count_nonzero(item_counts), 2), 1)  # above the real bar
    found = unexpected_pairs(holders, bands, wanted, _ceilings(item_counts.max(initial=0), strong))
    pairs, (expected, trials) = found[:, :3].astype(np.int64), found[:, 3:].T
    counts = pairs[:, 2]
    trials = np.maximum(trials.astype(np.int64), counts)
    return pairs[excess_p(counts, (expected - _ROUNDING).clip(min=0), trials) <= max(strong, bar)]


def like_baskets(baskets: Baskets, settings: Settings) -> Bands:
    """The size bands of the evidence test, within any strata that the settings name."""
    edges, strata = size_bands(baskets.sizes), strata_of(baskets, settings.within)
    first = 0 if strata is None else strata * len(edges)
    band_of = np.searchsorted(edges, np.arange(edges[-1] + 1)).astype(np.int32)
    is_smallest = np.diff(band_of, prepend=0) > 0  # of the sizes in its band
    return bands_of(baskets, first + band_of[baskets.sizes], is_smallest[baskets.sizes])


def pair_table(baskets: Baskets, pairs: Ints, settings: Settings) -> RuleTable:
    """Both directions of each of these rows of (item, lower item, count)."""
    higher, lower, counts = pairs.T
    items = np.unique(pairs[:, :2])
    preorder = np.empty((len(items) + len(pairs), 3), np.int32)
    preorder[:, LENGTH] = np.repeat([1, 2], [len(items), len(pairs)])
    preorder[:, RANK] = np.concatenate([items, higher])
    preorder[:, COUNT] = np.concatenate([baskets.item_counts[items], counts])
    preorder = preorder[np.lexsort([preorder[:, RANK], np.concatenate([items, lower])])]
    itemsets = link_itemsets(preorder, np.arange(len(baskets.items)), len(baskets))
    rules = generate_rules(itemsets, 1, 0.0, 0.0, 2 * len(pairs))
    assert rules is not None  # a pair has just two rules
    return RuleTable(baskets, rules, settings)


def items_of(rules: Rules, width: int) -> Ints:
    """The item codes of rules of one length, a row for each, with the one consequent last."""
    starts, items, _, _ = rules.itemsets
    places = starts[rules.antecedent, None] + np.arange(width - 1)
    return np.column_stack([items[places], items[starts[rules.consequent]]]).astype(np.int64)


def _ceilings(largest: int, bar: float) -> Floats:
    """For each count c, an expected count E above which a pair's p is over the bar.

    The test needs c ≥ 1.1E + 1. Its tail is least where there are only c trials, so p is at least
    (1.1E/c)^c.
    """
    counts = np.arange(2, largest + 1)
    highest = np.minimum(counts - 1, counts * bar ** (1 / counts)) / (1 + MARGIN)
    return np.concatenate([[0, 0], highest + _ROUNDING])
