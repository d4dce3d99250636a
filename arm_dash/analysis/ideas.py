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
from arm_dash.analysis.ranges import look_alike, naming_words
from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import eligible, lacking, needs, variant_codes
from arm_dash.analysis.search import REQUIREMENTS
from arm_dash.analysis.strong_pairs import (
    for_strong_rules,
    items_of,
    like_baskets,
    likely_pairs,
    pair_table,
    passing_rows,
)
from arm_dash.arrays import Bools, Ints
from arm_dash.baskets import Baskets
from arm_dash.measures.money import Spend, money_of, spend_on_offers, worth_in_words
from arm_dash.measures.off_sale import OffSale, off_sale
from arm_dash.mining.holders import Holders, holders_of, usual_medians
from arm_dash.mining.rules import given_rules
from arm_dash.questions import QUESTIONS
from arm_dash.settings import EVIDENCE_LEVELS, Settings
from arm_dash.wording import counted, listed, percent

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
    return search_offers(baskets, 2, settings, **changes).ranked(conversion, by)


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
    return search_offers(baskets, 3, settings, **changes).ranked(conversion, by)


def search_offers(
    baskets: Baskets, width: int, settings: Settings | None = None, **changes: Any
) -> "Offers":
    """The slow part of finding ideas, whose `width` is 2 products, or bundles, whose width is 3."""
    scoped, settings = prepare(baskets, settings, changes)
    holders, ranges = holders_of(scoped), variant_codes(scoped, settings)
    search = _pairs if width == 2 else _bundles
    table, rows = search(scoped, for_strong_rules(settings), holders, ranges)
    rows = _best_directions(table, rows, width, holders)
    items, counts = items_of(table.rules[rows], width), table.column("count")[rows]
    spends = {
        kind: spend_on_offers(holders, items, counts, values)
        for kind, values in money_of(scoped).items()
    }
    missing = lacking(
        baskets,
        prices="ideas are valued in baskets only",
        customers="one buyer's repeated order can pass for a link",
        dates="a shared season can pass for a link",
        categories="products with like names but different uses can pass for variants",
        codes="some variants may not be recognised",
    )
    return Offers(table, rows, items, spends, off_sale(scoped, holders, items), ranges, missing)


def _pairs(
    baskets: Baskets, settings: Settings, holders: Holders, ranges: Ints
) -> tuple[RuleTable, Ints]:
    """A table of pairs from different ranges, and its rows that pass."""
    pairs = likely_pairs(holders, like_baskets(baskets, settings), eligible(baskets, settings))
    table = pair_table(baskets, pairs[ranges[pairs[:, 0]] != ranges[pairs[:, 1]]], settings)
    return table, passing_rows(table)


def _bundles(
    baskets: Baskets, settings: Settings, holders: Holders, ranges: Ints
) -> tuple[RuleTable, Ints]:
    # A filter on a bundle's sides says nothing of the pairs within it.
    unfiltered = settings.without_thresholds().changed(
        exclude=settings.exclude, different_categories=None
    )
    pairs, rows = _pairs(baskets, unfiltered, holders, ranges)
    strong = items_of(pairs.rules[rows], 2)
    sides = [
        ([item for item in triple if item != offered], [offered])
        for triple in sorted(set(_triples(strong, ranges)))
        for offered in triple
    ]
    table = RuleTable(baskets, given_rules(baskets, sides), settings.changed(min_evidence="weak"))
    rows, linked = passing_rows(table), set(map(tuple, strong.tolist()))
    triples = items_of(table.rules[rows], 3).tolist()
    is_linked = np.array([linked.issuperset(combinations(one, 2)) for one in triples], np.bool_)
    is_strong = table.column("evidence")[rows] == EVIDENCE_LEVELS.index("strong")
    return table, rows[is_strong | is_linked]


def _best_directions(table: RuleTable, rows: Ints, width: int, holders: Holders) -> Ints:
    """Of each itemset's rules, the one whose offer is the easiest to make.

    That is the highest attach rate, marked down by as much as the offer is dearer than what
    was bought: tonic is offered with gin, and not gin with tonic.
    """
    ease = table.column("confidence")[rows]
    if table.baskets.amounts is not None:
        items = items_of(table.rules[rows], width)
        spends = np.nan_to_num(usual_medians(holders, items, table.baskets.amounts)[0])
        bought, offered = spends[:, :-1].sum(axis=1), spends[:, -1]
        is_dearer = (offered > bought) & (bought > 0)
        ease = ease * np.divide(bought, offered, np.ones(len(rows)), where=is_dearer)
    rows = rows[np.argsort(-ease, kind="stable")]
    return rows[np.unique(table.rules.whole[rows], return_index=True)[1]]


@dataclass(frozen=True, eq=False)
class Offers:
    """Some `rows` of a table, ready to be valued and put in order."""

    table: RuleTable
    rows: Ints
    items: Ints  # of each row, with the offered one last
    spends: dict[str, Spend]
    off_sale: OffSale
    ranges: Ints  # per item
    missing: tuple[str, ...]  # what the file lacks, in sentences

    def ranked(self, conversion: float, by: str) -> pd.DataFrame:
        """The rules, once for each set of ranges, in words and money."""
        conversion, by = QUESTIONS["ideas"].checked(conversion=conversion, by=by)
        if by != "baskets" and by not in self.spends:
            raise needs("profits" if by == "profit" else "prices", f"Sorting by {by} needs")
        figures = self._figures(conversion)
        worth = figures.get(f"link_{by}", self._column("extra_baskets"))
        ranked = np.argsort(-np.asarray(worth), kind="stable")
        firsts, totals = _first_of_ranges(self.items[ranked], self.ranges)
        figures = figures.iloc[ranked[firsts]].assign(variant_links=totals - 1)
        items = self.items[figures.index]
        figures["alike"] = self._alike(items)
        order = self._varied(items, figures["alike"].to_numpy())
        figures = figures.iloc[order[: self.table.settings.top]]
        frame = self.table.frame(self.rows[figures.index])
        frame[figures.columns] = figures.reset_index(drop=True)
        told = zip(frame.to_dict("records"), map(self.off_sale.remark, figures.index), strict=True)
        frame["sentence"] = pd.array([_sentence(row) + remark for row, remark in told], "str")
        frame.attrs["notes"] = self._notes(len(frame), len(items) - len(order))
        return frame

    def _column(self, name: str) -> Any:
        return self.table.column(name)[self.rows]

    def _figures(self, conversion: float) -> pd.DataFrame:
        """The figures of `what_if` for each row, and what its extra baskets are worth."""
        missed = self._column("antecedent_count") - self._column("count") - self.off_sale.baskets
        won = missed * conversion
        figures = {"missed_baskets": missed, "conversion": conversion, "gain_baskets": won}
        for kind, (median, usual, _) in self.spends.items():
            if kind == "revenue":
                figures["median_spend"] = median
            figures[f"gain_{kind}"] = won * median
            # A pair that only bulk buyers take must not lead on the size of their orders.
            figures[f"link_{kind}"] = self._column("extra_baskets") * np.minimum(median, usual)
        return pd.DataFrame(figures).round(6)

    def _alike(self, items: Ints) -> Bools:
        """Where the offer may be a variant that no range holds, or is an obvious match."""
        baskets = self.table.baskets
        words = {item: naming_words(baskets.items[item]) for item in np.unique(items).tolist()}
        by_name = [
            any(look_alike(words[item], words[offered]) for item in bought)
            for *bought, offered in items.tolist()
        ]
        category = finest_category(baskets)
        bought, offered = np.split(category.codes[items], [-1], axis=1)
        is_shared = ((bought == offered) & (offered >= 0)).any(axis=1)
        is_fine = len(category.categories) >= _FINE_CATEGORIES
        return np.asarray(np.array(by_name, np.bool_) | (is_shared & is_fine))

    def _varied(self, items: Ints, alike: Bools) -> Ints:
        """The rows, led by a varied first page. Where they cannot fill one, there is only that."""
        required = [name for one in REQUIREMENTS for name in getattr(self.table.settings, one)]
        asked_for = set(self.ranges[self.table.baskets.codes_of(required)].tolist())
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

    def _notes(self, found: int, crowded_out: int) -> tuple[str, ...]:
        notes = []
        if not found:
            what = "pair of different products" if self.items.shape[1] == 2 else "bundle of three"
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
    on_sale = row["count"] + row["missed_baskets"]
    rate = percent(row["count"] / on_sale)
    seen = f"{rate} of {counted(on_sale, 'basket')} already add it{buyers}"
    if not row["missed_baskets"]:
        return f"Keep {offered} in stock with {bought}: {seen}."
    kinds = [kind for kind in ("revenue", "profit") if f"gain_{kind}" in row]
    worth = worth_in_words(row["gain_baskets"], {kind: row[f"gain_{kind}"] for kind in kinds})
    return (
        f"Offer {offered} with {bought}: {seen}, and winning {percent(row['conversion'])} "
        f"of the other {row['missed_baskets']:,} would bring {worth}."
    )
