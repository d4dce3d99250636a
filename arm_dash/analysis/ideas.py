"""Ideas: the strong links between different products, as offers that a shop could make."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from arm_dash.analysis.categories import finest_category
from arm_dash.analysis.find import prepare
from arm_dash.analysis.product_names import look_alike, naming_words
from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import eligible, lacking, variant_codes
from arm_dash.analysis.search import REQUIREMENTS
from arm_dash.analysis.strong_pairs import (
    for_strong_rules,
    items_of,
    like_baskets,
    likely_pairs,
    pair_table,
    passing_rows,
)
from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.measures.money import money_of
from arm_dash.mining.neighbours import Holders, holders_of, shared_medians
from arm_dash.mining.rules import given_rules
from arm_dash.questions import QUESTIONS
from arm_dash.settings import EVIDENCE_LEVELS, Settings
from arm_dash.wording import counted, listed, money, percent

Order: TypeAlias = Literal["baskets", "revenue", "profit"]

_FIRST_PAGE = 20
_MOST_APPEARANCES = 2  # of one product or range, on the first page
_FINE_CATEGORIES = 300  # with this many, one category holds little but alternatives
_PAIRS_FOR_BUNDLES = 200
_THIRDS_FOR_A_PAIR = 20


def find_ideas(
    baskets: Baskets,
    settings: Settings | None = None,
    conversion: float = 0.1,
    by: Order = "baskets",
    **changes: Any,
) -> pd.DataFrame:
    """The strong pairs that are not variants of one product, best first. Thresholds do not apply.

    `conversion` is the share of the missed baskets that an offer is assumed to win. `by` orders
    them by the baskets, revenue or profit that the link accounts for.
    """
    search = _start(baskets, settings, conversion, by, changes)
    table = search.pairs(search.settings)
    return search.frame(table, passing_rows(table), width=2)


def find_bundles(
    baskets: Baskets,
    settings: Settings | None = None,
    conversion: float = 0.1,
    by: Order = "baskets",
    **changes: Any,
) -> pd.DataFrame:
    """Rules from two products to a third, where neither of the two is enough by itself.

    A bundle has strong evidence, or it has weak evidence and each of its three pairs is strong.
    """
    search = _start(baskets, settings, conversion, by, changes)
    # A filter on a bundle's sides says nothing of the pairs within it.
    unfiltered = search.settings.without_thresholds().changed(
        exclude=search.settings.exclude, different_categories=None
    )
    pairs = search.pairs(unfiltered)
    strong = items_of(pairs.rules[passing_rows(pairs)], 2)
    sides = [
        ([item for item in triple if item != offered], [offered])
        for triple in sorted(set(_triples(strong, search.ranges)))
        for offered in triple
    ]
    rules = given_rules(search.baskets, sides)
    table = RuleTable(search.baskets, rules, search.settings.changed(min_evidence="weak"))
    rows, linked = passing_rows(table), set(map(tuple, strong.tolist()))
    triples = items_of(rules[rows], 3).tolist()
    is_linked = np.array([linked.issuperset(combinations(one, 2)) for one in triples], np.bool_)
    is_strong = table.column("evidence")[rows] == EVIDENCE_LEVELS.index("strong")
    return search.frame(table, rows[is_strong | is_linked], width=3)


def _start(
    baskets: Baskets,
    settings: Settings | None,
    conversion: float,
    by: str,
    changes: dict[str, Any],
) -> "_Search":
    whole = baskets
    baskets, settings = prepare(whole, settings, changes)
    conversion, by = QUESTIONS["ideas"].checked(conversion=conversion, by=by)
    if by != "baskets" and by not in money_of(baskets):
        column = "a profit or cost" if by == "profit" else "a price or amount"
        raise InputError(
            f"Sorting by {by} needs {column} column, and the data has none. "
            "Add a product table that has one, or sort by baskets."
        )
    missing = lacking(
        whole,
        prices="ideas are valued in baskets only",
        customers="one buyer's repeated order can pass for a link",
        dates="a shared season can pass for a link",
        categories="products with like names but different uses can pass for variants",
        codes="some variants may not be recognised",
    )
    holders, ranges = holders_of(baskets), variant_codes(baskets, settings)
    settings = for_strong_rules(settings)
    return _Search(baskets, settings, holders, ranges, conversion, by, missing)


@dataclass(frozen=True, eq=False)
class _Search:
    baskets: Baskets
    settings: Settings
    holders: Holders
    ranges: Ints  # per item
    conversion: float
    by: str
    missing: tuple[str, ...]  # what the file lacks, in sentences

    def pairs(self, settings: Settings) -> RuleTable:
        """The pairs from different ranges that may be strong."""
        bands = like_baskets(self.baskets, settings)
        pairs = likely_pairs(self.holders, bands, eligible(self.baskets, settings))
        differ = self.ranges[pairs[:, 0]] != self.ranges[pairs[:, 1]]
        return pair_table(self.baskets, pairs[differ], settings)

    def frame(self, table: RuleTable, rows: Ints, width: int) -> pd.DataFrame:
        """These rules of `width` products, once for each set of ranges, in words and money."""
        rows = self._best_directions(table, rows, width)
        items = items_of(table.rules[rows], width)
        figures = self._figures(table, rows, items)
        worth = figures.get(f"link_{self.by}", table.column("extra_baskets")[rows])
        ranked = np.argsort(-np.asarray(worth), kind="stable")
        firsts, totals = _first_of_ranges(items[ranked], self.ranges)
        figures = figures.iloc[ranked[firsts]].assign(variant_links=totals - 1)
        items = items[figures.index]
        figures["alike"] = self._alike(items)
        order = self._varied(items, figures["alike"].to_numpy())
        figures = figures.iloc[order[: self.settings.top]]
        frame = table.frame(rows[figures.index])
        frame[figures.columns] = figures.reset_index(drop=True)
        frame["sentence"] = pd.array([_sentence(row) for row in frame.to_dict("records")], "str")
        frame.attrs["notes"] = self._notes(len(frame), len(items) - len(order), width)
        return frame

    def _best_directions(self, table: RuleTable, rows: Ints, width: int) -> Ints:
        """Of each itemset's rules, the one whose offer is the easiest to make.

        That is the highest attach rate, marked down by as much as the offer is dearer than what
        was bought: tonic is offered with gin, and not gin with tonic.
        """
        ease = table.column("confidence")[rows]
        if self.baskets.amounts is not None:
            items = items_of(table.rules[rows], width)
            spends = self._usual(self.baskets.amounts, items)
            bought, offered = spends[:, :-1].sum(axis=1), spends[:, -1]
            is_dearer = (offered > bought) & (bought > 0)
            ease = ease * np.divide(bought, offered, np.ones(len(rows)), where=is_dearer)
        rows = rows[np.argsort(-ease, kind="stable")]
        return rows[np.unique(table.rules.whole[rows], return_index=True)[1]]

    def _usual(self, amounts: Floats, items: Ints) -> Floats:
        """Each item's median amount, over all of its baskets."""
        distinct, positions = np.unique(items, return_inverse=True)
        counts = self.baskets.item_counts[distinct]
        return shared_medians(self.holders, distinct[:, None], counts, amounts)[positions]

    def _figures(self, table: RuleTable, rows: Ints, items: Ints) -> pd.DataFrame:
        """The figures of `what_if` for each row, and what its extra baskets are worth."""
        counts, extra = table.column("count")[rows], table.column("extra_baskets")[rows]
        missed = table.column("antecedent_count")[rows] - counts
        won = missed * self.conversion
        figures = {"missed_baskets": missed, "conversion": self.conversion, "gain_baskets": won}
        for kind, values in money_of(self.baskets).items():
            median = shared_medians(self.holders, items, counts, values)
            if kind == "revenue":
                figures["median_spend"] = median
            figures[f"gain_{kind}"] = won * median
            # A pair that only bulk buyers take must not lead on the size of their orders.
            figures[f"link_{kind}"] = extra * np.minimum(median, self._usual(values, items[:, -1]))
        return pd.DataFrame(figures).round(6)

    def _alike(self, items: Ints) -> Bools:
        """Where the offer may be a variant that no range holds, or is an obvious match."""
        words = {item: naming_words(self.baskets.items[item]) for item in np.unique(items).tolist()}
        by_name = [
            any(look_alike(words[item], words[offered]) for item in bought)
            for *bought, offered in items.tolist()
        ]
        category = finest_category(self.baskets)
        bought, offered = np.split(category.codes[items], [-1], axis=1)
        is_shared = ((bought == offered) & (offered >= 0)).any(axis=1)
        is_fine = len(category.categories) >= _FINE_CATEGORIES
        return np.asarray(np.array(by_name, np.bool_) | (is_shared & is_fine))

    def _varied(self, items: Ints, alike: Bools) -> Ints:
        """The rows, led by a varied first page. Where they cannot fill one, there is only that."""
        required = [name for one in REQUIREMENTS for name in getattr(self.settings, one)]
        asked_for = set(self.ranges[self.baskets.codes_of(required)].tolist())
        appearances = Counter[int]()
        page: list[int] = []
        for row in np.argsort(alike, kind="stable").tolist():
            ranges = set(self.ranges[items[row]].tolist()) - asked_for
            if all(appearances[one] < _MOST_APPEARANCES for one in ranges):
                page.append(row)
                appearances.update(ranges)
            if len(page) == _FIRST_PAGE:
                return np.concatenate([page, np.delete(np.arange(len(items)), page)])
        return np.array(page, np.int64)

    def _notes(self, found: int, crowded_out: int, width: int) -> tuple[str, ...]:
        notes = []
        if not found:
            what = "pair of different products" if width == 2 else "bundle of three"
            notes.append(
                f"No {what} has enough evidence with these settings. "
                "More baskets, or a category level, may show some."
            )
        if crowded_out:
            notes.append(
                f"So that no product comes more than twice, the list leaves out "
                f"{counted(crowded_out, 'link')}. Require a product to see every link that it has."
            )
        return (*notes, *self.missing)


def _first_of_ranges(items: Ints, ranges: Ints) -> tuple[Ints, Ints]:
    """The first row for each set of ranges, in their order, and how many rows that set has."""
    sets = np.sort(ranges[items])
    _, firsts, totals = np.unique(sets, return_index=True, return_counts=True, axis=0)
    return np.sort(firsts), totals[np.argsort(firsts)]


def _triples(pairs: Ints, ranges: Ints) -> Iterator[tuple[int, ...]]:
    """The best of these pairs, each with the best partners of its two, from a third range."""
    partners: dict[int, dict[int, int]] = defaultdict(dict)
    for one, other in pairs.tolist():
        partners[one][other], partners[other][one] = int(ranges[other]), int(ranges[one])
    for pair in pairs[_first_of_ranges(pairs, ranges)[0][:_PAIRS_FOR_BUNDLES]].tolist():
        taken = ranges[pair].tolist()
        for item in pair:
            thirds = [
                third for third, its_range in partners[item].items() if its_range not in taken
            ]
            yield from (tuple(sorted([*pair, third])) for third in thirds[:_THIRDS_FOR_A_PAIR])


def _sentence(row: Mapping[Any, Any]) -> str:
    bought, offered = listed(row["antecedents"]), row["consequents"][0]
    buyers = f" ({counted(row['customers'], 'customer')})" if "customers" in row else ""
    seen = (
        f"{percent(row['confidence'])} of {counted(row['antecedent_count'], 'basket')} "
        f"already add it{buyers}"
    )
    if not row["missed_baskets"]:
        return f"Keep {offered} in stock with {bought}: {seen}."
    kinds = [kind for kind in ("revenue", "profit") if f"gain_{kind}" in row]
    gains = [f"{money(row[f'gain_{kind}'])} in {kind}" for kind in kinds]
    won = row["gain_baskets"]
    worth = listed(gains) or (f"about {counted(won, 'basket')}" if won >= 1 else "under 1 basket")
    return (
        f"Offer {offered} with {bought}: {seen}, and winning {percent(row['conversion'])} "
        f"of the other {row['missed_baskets']:,} would bring {worth}."
    )
