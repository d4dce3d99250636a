"""Mined rules with their measures, worked out when first needed and then kept."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arm_dash.analysis.item_lists import ItemLists, named_itemsets
from arm_dash.analysis.ordering import alphabetical_ranks, ascending
from arm_dash.analysis.scope import strata_of
from arm_dash.analysis.search import REQUIREMENTS, starting_count
from arm_dash.arrays import Bools, Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.measures.catalogue import (
    CATALOGUE,
    EVIDENCE,
    EXPLANATIONS,
    FURTHER,
    MEASURES,
    SIDES,
    STANDARD,
)
from arm_dash.measures.counted import measure_rules
from arm_dash.measures.customers import count_buyers
from arm_dash.measures.money import money_of
from arm_dash.measures.verdicts import checks_of, weigh_evidence
from arm_dash.mining.rules import Rules
from arm_dash.settings import EVIDENCE_LEVELS, Rule, Settings
from arm_dash.threads import in_blocks, in_threads

Value = TypeVar("Value")

_FIXED_BY_MINING = (
    "level", "where", "date_from", "date_to",
    "max_consequent", "include_charges", "evidence", "within", "engine",
)  # fmt: skip
_ROWS_WORTH_THREADS = 32_768
_CHECKED_CUSTOMERS = "checked_customers"
_TEXT_TYPES = {
    "evidence": pd.CategoricalDtype(list(EVIDENCE_LEVELS), ordered=True),
    "explained_by": pd.CategoricalDtype(list(EXPLANATIONS)),
}
_COLUMN_NEEDED = {"customers": "a customer", "explained_by": "a store or date"}


class RuleTable:
    """`rules` counted in `baskets`, which are already sliced, under the `settings` of mining.

    It `is_complete` if its itemsets are all the frequent ones, whatever rules were made of them.
    """

    def __init__(
        self, baskets: Baskets, rules: Rules, settings: Settings, is_complete: bool = False
    ) -> None:
        self.baskets, self.rules, self.settings = baskets, rules, settings
        self.is_complete = is_complete
        self._kept: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.rules)

    @property
    def min_count(self) -> int:
        """The floor: rules in fewer baskets were not mined."""
        return self.settings.count_needed(len(self.baskets)) or 1

    @property
    def columns(self) -> list[str]:
        """The measures that every frame from this table has."""
        if not self.settings.evidence:
            return [*STANDARD]
        money = [name for kind in money_of(self.baskets) for name in (kind, f"extra_{kind}")]
        return [*STANDARD, *EVIDENCE, *checks_of(self.baskets), *money]

    def covers(self, settings: Settings) -> bool:
        """Whether filtering this table gives what mining with `settings` would."""
        mined = self.settings
        return (
            all(getattr(settings, name) == getattr(mined, name) for name in _FIXED_BY_MINING)
            and (settings.min_confidence or 0) >= (mined.min_confidence or 0)
            and (settings.min_lift or 0) >= (mined.min_lift or 0)
            and self._reaches(settings)
            and all(_requires_as_much(settings, mined, name) for name in REQUIREMENTS)
            and self.count_needed(settings) >= self.min_count
        )

    def count_needed(self, settings: Settings) -> int:
        """The minimum support in baskets: as given, or else as mining would choose it."""
        key = ("starting count", settings.exclude, settings.max_length)
        given = settings.count_needed(len(self.baskets))
        return given or self.kept(key, lambda: self._starting_count(settings))

    def kept(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """`compute()`, worked out once for this table."""
        if key not in self._kept:
            self._kept[key] = compute()
        value: Value = self._kept[key]
        return value

    def column(self, name: str) -> NDArray[Any]:
        """One measure for every rule. Text comes as positions in its list of values, or -1."""
        if name not in self._kept:
            self._kept.update(self._compute(name))
        return np.asarray(self._kept[name])

    def order(self, sort_by: str | None = None) -> Ints:
        """Every row, best first: by a measure if given, then by evidence and extra baskets."""
        return self.kept(("order", sort_by), lambda: self._order(sort_by))

    def rule(self, row: int) -> Rule:
        sides = (self.rules.antecedent[row], self.rules.consequent[row])
        codes = (self.rules.itemsets.codes(side) for side in sides)
        return Rule(*(tuple(self.baskets.items[code] for code in side) for side in codes))

    def frame(self, rows: Ints | None = None, settings: Settings | None = None) -> pd.DataFrame:
        """These rows, or all, as the DataFrame that users get."""
        settings = settings or self.settings
        asked = [*settings.measures]
        asked += [settings.sort_by] if settings.sort_by and settings.sort_by not in SIDES else []
        asked += ["customers"] if settings.min_customers else []
        names = list(dict.fromkeys([*self.columns, *map(self._checked, asked)]))
        # Unless they are asked for, customers are counted only where a verdict depends on them.
        sources = {} if "customers" in asked else {"customers": _CHECKED_CUSTOMERS}
        kept = [name for name in names if not CATALOGUE[name].compute]
        parts = [self.rules.whole, self.rules.antecedent, self.rules.consequent]
        parts += [self.column(sources.get(name, name)) for name in kept]
        whole, antecedent, consequent, *values = parts if rows is None else _taken(parts, rows)
        rules = Rules(self.rules.itemsets, whole, antecedent, consequent)
        columns: dict[str, Any] = measure_rules(rules, names) | dict(zip(kept, values, strict=True))
        for name in columns.keys() & _TEXT_TYPES:
            columns[name] = pd.Categorical.from_codes(columns[name], dtype=_TEXT_TYPES[name])
        if (customers := columns.get("customers")) is not None:
            columns["customers"] = pd.arrays.IntegerArray(customers.astype(np.int64), customers < 0)
        lists = self.kept("names", lambda: named_itemsets(self.baskets, rules.itemsets))
        sides = {
            "antecedents": ItemLists(lists, rules.antecedent),
            "consequents": ItemLists(lists, rules.consequent),
        }
        frame = pd.DataFrame(sides | {name: columns[name] for name in names}, copy=False)
        return with_settings(frame, self.baskets, settings, self.settings.min_count)

    def _reaches(self, settings: Settings) -> bool:
        """Whether mining left out no product and no length that these settings allow."""
        is_as_short = (settings.max_length or np.inf) <= (self.settings.max_length or np.inf)
        return is_as_short and set(settings.exclude) >= set(self.settings.exclude)

    def _starting_count(self, settings: Settings) -> int:
        if self.is_complete and self._reaches(settings):
            return starting_count(self.baskets, settings, (self.rules.itemsets, self.min_count))
        return starting_count(self.baskets, settings)

    def _checked(self, name: str) -> str:
        checks = checks_of(self.baskets)
        if name in (*self.columns, *FURTHER) or (name == "customers" and name in checks):
            return name
        if name in _COLUMN_NEEDED and name not in checks:
            raise InputError(
                f"This needs {_COLUMN_NEEDED[name]} column, and the data has none. "
                "Export it with one."
            )
        if name not in MEASURES:
            raise InputError(f'There is no measure "{name}". Choose from {", ".join(MEASURES)}.')
        if not self.settings.evidence:
            raise InputError(f"{name} needs evidence, which is switched off. Switch it on.")
        column = "a profit or cost" if name.endswith("profit") else "a price or amount"
        raise InputError(
            f"{name} needs {column} column, and the data has none. "
            "Add a product table that has one."
        )

    def _compute(self, name: str) -> dict[str, NDArray[Any]]:
        if name != _CHECKED_CUSTOMERS and CATALOGUE[self._checked(name)].compute:
            return measure_rules(self.rules, [name])
        if name == "customers":
            buyers = count_buyers(self.baskets, self.rules.itemsets, self.rules.whole)
            return {name: buyers.customers.take(self.rules.whole)}
        strata = strata_of(self.baskets, self.settings.within)
        return weigh_evidence(self.baskets, self.rules, strata)

    def _order(self, sort_by: str | None) -> Ints:
        if sort_by in SIDES:
            side = self.rules.antecedent if sort_by == SIDES[0] else self.rules.consequent
            ranks = alphabetical_ranks(self.baskets.items, self.rules.itemsets, side)
            return self.order()[ascending(ranks[self.order()])]
        if sort_by:
            order, key = self.order(), self.column(sort_by)
            lowest_first = CATALOGUE[sort_by].kind == "probability"
            return order[ascending(key[order] if lowest_first else -key[order])]
        if not self.settings.evidence:
            return np.arange(len(self))
        # Of mirror rules, which tie, the one that starts from the rarer side is the more confident.
        counts, rules = self.rules.itemsets.counts, self.rules

        def is_commoner(rows: slice) -> Bools:
            return counts.take(rules.antecedent[rows]) > counts.take(rules.consequent[rows])

        then = np.concatenate(in_blocks("Sorting", is_commoner, len(self)))
        return ascending(-self.column("extra_baskets"), 2 - self.column("evidence"), then)


def _taken(columns: list[NDArray[Any]], rows: Ints) -> list[NDArray[Any]]:
    if len(rows) < _ROWS_WORTH_THREADS:
        return [column.take(rows) for column in columns]
    return in_threads("Listing rules", lambda column: column.take(rows), columns)


def _requires_as_much(settings: Settings, mined: Settings, name: str) -> bool:
    """Whether holding a product of the one list implies holding one of the other."""
    asked, searched = set(getattr(settings, name)), set(getattr(mined, name))
    return not searched or (bool(asked) and asked <= searched)


class _SettingsInForce(dict[str, Any]):
    """pandas deep-copies `attrs` at every column access, taking longer than the access."""

    def __deepcopy__(self, _memo: object) -> "_SettingsInForce":
        return _SettingsInForce(self)


def with_settings(
    frame: pd.DataFrame, baskets: Baskets, settings: Settings, mined_at: int | None
) -> pd.DataFrame:
    """Record on a result the settings in force, with the support that the data chose, if it did."""
    if settings.count_needed(len(baskets)) is None:
        settings = settings.changed(min_count=mined_at)
    frame.attrs = {"settings": _SettingsInForce(vars(settings)), "baskets": len(baskets)}
    return frame
