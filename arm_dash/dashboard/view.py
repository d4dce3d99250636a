"""The rules that pass the current settings, and whatever has been worked out from them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, TypeVar, cast

import pandas as pd

from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.selection import filters_of, select_rules
from arm_dash.arrays import Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.dashboard.sources import Request
from arm_dash.reading.report import Reading
from arm_dash.settings import Settings

__all__ = ["ROWS_SHOWN", "View"]

ROWS_SHOWN = 1000

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class View:
    """One file under one set of settings. Any change makes a new view."""

    request: Request
    reading: Reading
    table: RuleTable
    settings: Settings
    _answers: dict[object, tuple[object, object]] = field(default_factory=dict)

    @property
    def file_key(self) -> str:
        """Part of the key of a widget that must start afresh with other data."""
        return str(id(self.reading))

    @cached_property
    def days(self) -> tuple[date, date] | None:
        """The first and last day in the file, if it has dates."""
        summary = self.baskets.summary()
        if summary["first_date"] is None:
            return None
        return date.fromisoformat(summary["first_date"]), date.fromisoformat(summary["last_date"])

    @property
    def baskets(self) -> Baskets:
        """The whole file. `table.baskets` is the slice and level in view."""
        return self.reading.baskets

    @cached_property
    def rows(self) -> Ints:
        """The rows of `table` that pass, in display order."""
        return select_rules(self.table, self.settings)

    @property
    def products(self) -> list[str]:
        """The names that a rule may hold, best seller first."""
        return self.table.kept("products by sales", self._products_by_sales)

    @property
    def products_in_rules(self) -> list[str]:
        """The products that sell often enough to be in a mined rule."""
        counts = self.table.baskets.item_counts
        return self.products[: int((counts >= self.table.min_count).sum())]

    def _products_by_sales(self) -> list[str]:
        baskets = self.table.baskets
        counts = baskets.item_counts
        hidden = () if self.settings.include_charges else baskets.charges
        names = (baskets.items[code] for code in (-counts).argsort(kind="stable") if counts[code])
        return [name for name in names if name not in hidden]

    @cached_property
    def first_rules(self) -> pd.DataFrame:
        """As many rules as a table shows."""
        return self.frame(self.rows[:ROWS_SHOWN])

    @cached_property
    def positions(self) -> tuple[Floats, Floats]:
        """The support and confidence of every rule that passes."""
        support, confidence = (self.table.column(name) for name in ("support", "confidence"))
        return support.take(self.rows), confidence.take(self.rows)

    def holding(self, product: str, rows: Ints) -> Ints:
        """Those of `rows` whose rule holds a product."""
        filters = filters_of(self.table, Settings(require=(product,), max_length=None))
        return rows[filters["require"][rows]]

    def frame(self, rows: Ints | None = None) -> pd.DataFrame:
        """Some rows as a frame, or all that pass."""
        return self.table.frame(self.rows if rows is None else rows, self.settings)

    def ask(self, question: Callable[..., Result], *details: Any, **named: Any) -> Result:
        """`question(baskets, *details, settings, **named)`, whose last answer is kept."""
        asked, answer = self._answers.get(question, (None, None))
        if asked != (details, named):
            answer = question(self.baskets, *details, self.settings, **named)
            self._answers[question] = ((details, named), answer)
        return cast(Result, answer)
