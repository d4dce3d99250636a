"""Rules in the analyst's words: one in a sentence, and many as a headline and a few findings.

Names stay raw: whoever shows them escapes them.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import variant_codes
from arm_dash.analysis.selection import select_rules
from arm_dash.arrays import Ints
from arm_dash.settings import EVIDENCE_LEVELS, Rule, Settings
from arm_dash.wording import counted, listed, percent, ratio

_CAUSES = {
    "store": ("The store", "stores"),
    "month": ("The season", "months"),
    "store and month": ("A local season", "stores and months"),
    "week": ("A short season or a promotion", "weeks"),
    "store and week": ("A local promotion", "stores and weeks"),
}
_WHOLLY_EXPLAINED = 1.2  # the adjusted lift that is left
_RULES_CONSIDERED = 1_000
_FAMILY_STRENGTH = 0.4  # each link to a new member, as a share of the first pair's adjusted excess
_TOO_FEW_BASKETS = 100
_BASKETS_PER_CATEGORY = 30


def describe_rule(row: Mapping[str, Any] | Any) -> str:
    """One row of a rule table as a sentence."""
    bought, also = (listed(row[side], most=99) for side in ("antecedents", "consequents"))
    count, antecedent_count = row["count"], row["antecedent_count"]
    if not antecedent_count:
        return f"No basket holds {bought}."
    start = f"Of {counted(antecedent_count, 'basket')} with {bought},"
    if not count:
        return f"{start} none holds {also}."
    verb = "holds" if count == 1 else "hold"
    seen = f"{start} {count:,.0f} ({percent(row['confidence'])}) also {verb} {also}"
    if "expected_count" not in row:
        return f"{seen}: {ratio(row['lift'])} times the usual rate."
    return " ".join(filter(None, [f"{seen}.", _by_chance(row), _few_customers(row)]))


def _by_chance(row: Mapping[str, Any]) -> str:
    expected = row["expected_count"]
    about = f"about {expected:,.0f}" if expected >= 1 else "under 1"
    if isinstance(cause := row.get("explained_by"), str):
        name, shared = _CAUSES[cause]
        extent = "explains" if row["adjusted_lift"] < _WHOLLY_EXPLAINED else "partly explains"
        return (
            f"{name} {extent} it: these products sell in the same {shared}, "
            f"which would account for {about}."
        )
    if len(row["antecedents"]) + len(row["consequents"]) > 2:
        return f"Basket size and shorter rules would account for {about}."
    return f"Basket size alone would account for {about}."


def _few_customers(row: Mapping[str, Any]) -> str | None:
    customers = row.get("customers")
    if not isinstance(customers, Real) or row.get("evidence") == "strong":
        return None
    if 2 * float(customers) <= row["count"]:
        few = counted(float(customers), "customer")
        return f"The {row['count']:,.0f} baskets come from just {few}."
    return None


@dataclass(frozen=True)
class Finding:
    """A pair, a longer rule, or a family of products that all go together, or a range."""

    rule: Rule  # the best rule of the finding
    figures: str  # that rule in one short line, which names no product
    others: tuple[str, ...] = ()  # the rest of the family
    are_variants: bool = False  # whether they are all of one range

    @property
    def kinship(self) -> str:
        """What joins the products, where it is more than the one rule."""
        if self.are_variants:
            return f"One range, {len(self.products)} variants"
        return f"A family of {len(self.products)}" if self.others else ""

    @property
    def products(self) -> tuple[str, ...]:
        return (*self.rule.antecedents, *self.rule.consequents, *self.others)


@dataclass(frozen=True)
class Summary:
    headline: str
    strong: int
    weak: int
    findings: list[Finding]
    suggested_level: str | None  # a category column to try, when products show nothing


def is_shortlisted(settings: Settings) -> bool:
    return bool(settings.top) or settings.min_evidence != "none"


def rows_tested(table: RuleTable, settings: Settings) -> Ints:
    """The rules to sum up. Keeping only the strong or the top ones does not improve the odds."""
    return select_rules(table, settings.changed(min_evidence="none", top=None))


def summarise(table: RuleTable, rows: Ints, limit: int = 5) -> Summary:
    """Sum up these rows of a table. Findings come in the order of the rows."""
    if not table.settings.evidence:
        return Summary(f"{counted(len(rows), 'rule')}, not tested against chance.", 0, 0, [], None)
    evidence = table.column("evidence").take(rows)
    strong_rows = rows[evidence == EVIDENCE_LEVELS.index("strong")]
    strong, weak = len(strong_rows), int((evidence == EVIDENCE_LEVELS.index("weak")).sum())
    findings = _findings(table, strong_rows[:_RULES_CONSIDERED], limit) if limit and strong else []
    level = None if strong else _coarser_level(table)
    return Summary(
        headline_of(len(table.baskets), len(rows), strong, weak), strong, weak, findings, level
    )


def headline_of(basket_total: int, total: int, strong: int, weak: int) -> str:
    """How many of `total` rules beat chance, in one plain line."""
    if not total:
        return "No rule passes these settings."
    if strong:
        return (
            f"{strong:,} of {counted(total, 'rule')} {'beats' if strong == 1 else 'beat'} chance."
        )
    none = f"None of these {total:,} rules beats" if total > 1 else "This rule does not beat"
    if basket_total < _TOO_FEW_BASKETS:
        return f"{none} chance: too few baskets ({basket_total}) to tell a link from luck."
    hint = f" {weak:,} {'has' if weak == 1 else 'have'} weak evidence, which may be luck."
    return f"{none} chance.{hint if weak else ' No link stands out from what basket size gives.'}"


def _findings(table: RuleTable, rows: Ints, limit: int) -> list[Finding]:
    rules = table.rules
    members = [frozenset(rules.itemsets.codes(whole).tolist()) for whole in rules.whole[rows]]
    # How much of what two products share is down to their link, whatever their popularity.
    closeness = table.column("extra_baskets")[rows] / np.sqrt(
        table.column("antecedent_count")[rows] * table.column("consequent_count")[rows]
    )
    links: dict[int, dict[int, float]] = defaultdict(dict)
    for codes, close in zip(members, closeness.tolist(), strict=True):
        for one, other in permutations(codes) if len(codes) == 2 else ():
            links[one][other] = close
    ranges = variant_codes(table.baskets, table.settings)
    range_sets = [frozenset(ranges[list(codes)].tolist()) for codes in members]
    families: dict[int, frozenset[int]] = {}
    told: list[tuple[set[int], int]] = []  # each finding's ranges, and its number of products
    for position, codes in enumerate(members):
        if len(families) == limit:
            break
        own = range_sets[position]
        if any(_retells(own, *earlier) for earlier in told):
            continue
        if len(own) == 1:
            within = [one for one, its in zip(members, range_sets, strict=True) if its == own]
            families[position] = frozenset().union(*within)
        else:
            taken = frozenset().union(*families.values())
            families[position] = _family(codes, links, closeness[position], taken)
        told.append((set(ranges[list(families[position])].tolist()), len(families[position])))
    best = table.frame(rows[list(families)]).to_dict("records")
    findings = []
    for (position, family), row in zip(families.items(), best, strict=True):
        others = tuple(table.baskets.items[code] for code in sorted(family - members[position]))
        are_variants = len(range_sets[position]) == 1
        findings.append(Finding(table.rule(rows[position]), figures_of(row), others, are_variants))
    return findings


def figures_of(row: Mapping[Any, Any]) -> str:
    """A rule's confidence, against what chance would give."""
    total = row["antecedent_count"]
    seen = f"{percent(row['confidence'])} of {counted(total, 'basket')} add it"
    return f"{seen}; chance would give {percent(row['expected_count'] / total)}."


def _retells(own: frozenset[int], told: set[int], products: int) -> bool:
    """Whether a rule's `own` ranges lie within an earlier finding, or only add to a family."""
    return own == told or len(own & told) >= (1 if products > 2 else 2)


def _family(
    seed: frozenset[int],
    links: dict[int, dict[int, float]],
    closeness: float,
    taken: frozenset[int],
) -> frozenset[int]:
    """The seed, and each further product that is closely linked to everything in it so far."""
    family = set(seed)
    for candidate in links[min(seed)]:
        weakest = min(links[candidate].get(member, 0.0) for member in family)
        if candidate not in taken and weakest >= _FAMILY_STRENGTH * closeness:
            family.add(candidate)
    return frozenset(family)


def _coarser_level(table: RuleTable) -> str | None:
    """The finest category column that is coarser than the present level and has enough baskets."""
    baskets = table.baskets
    sizes = {name: pd.Series(labels).nunique() for name, labels in baskets.categories.items()}
    coarser = {name: size for name, size in sizes.items() if 1 < size < baskets.distinct_items}
    dense = [name for name, size in coarser.items() if size * _BASKETS_PER_CATEGORY <= len(baskets)]
    is_sparse = np.median(baskets.item_counts[baskets.item_counts > 0]) < _BASKETS_PER_CATEGORY
    return max(dense, key=coarser.__getitem__) if dense and is_sparse else None
