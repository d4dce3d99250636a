"""One file under one set of settings: the rules that pass, and whatever follows from them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, TypeVar, cast

import pandas as pd

from arm_dash.analysis.exploring import explore, starting_settings
from arm_dash.analysis.fitting import Fit, fit_settings
from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import charges_left_out
from arm_dash.analysis.selection import filters_of, select_rules
from arm_dash.arrays import Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.dashboard.uploads import Request
from arm_dash.reading.account import Reading
from arm_dash.settings import DECLARED, THRESHOLDS, Settings

ROWS_SHOWN = 1000

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class View:
    """Any change makes a new view."""

    request: Request
    reading: Reading
    chosen: Settings  # what the analyst asked for
    fit: Fit  # the parts of that which this file cannot take
    fitted: Settings  # what was chosen and fits. An unchosen support is open for other baskets
    table: RuleTable
    settings: Settings  # in force: what fits, with a support from the data if none was chosen
    used: Collection[str] = tuple(DECLARED)  # the settings that bear on the open page
    compared: str | None = None  # a segment whose filter gives way to the page's own groups
    _answers: dict[object, tuple[object, object]] = field(default_factory=dict)

    @property
    def baskets(self) -> Baskets:
        """The whole file. `table.baskets` is the slice and level in view."""
        return self.reading.baskets

    @cached_property
    def days(self) -> tuple[date, date] | None:
        """The first and last day in the file, if it has dates."""
        summary = self.baskets.summary()
        if summary["first_date"] is None:
            return None
        return date.fromisoformat(summary["first_date"]), date.fromisoformat(summary["last_date"])

    @cached_property
    def rows(self) -> Ints:
        """The rows of `table` that pass, in display order."""
        return select_rules(self.table, self.settings)

    @cached_property
    def first_rules(self) -> pd.DataFrame:
        """As many rules as a table shows."""
        return self.frame(self.rows[:ROWS_SHOWN])

    @cached_property
    def positions(self) -> tuple[Floats, Floats]:
        """The support and confidence of every rule that passes."""
        support, confidence = (self.table.column(name) for name in ("support", "confidence"))
        return support.take(self.rows), confidence.take(self.rows)

    @property
    def products(self) -> list[str]:
        """The file's names at this level, the slice's best seller first."""
        return self.table.kept("products by sales", self._products_by_sales)

    def _products_by_sales(self) -> list[str]:
        baskets = self.table.baskets
        hidden = charges_left_out(baskets, self.table.settings)
        names = (baskets.items[code] for code in (-baskets.item_counts).argsort(kind="stable"))
        return [name for name in names if name not in hidden]

    def holding(self, product: str, rows: Ints) -> Ints:
        """Those of `rows` whose rule holds a product."""
        filters = filters_of(self.table, Settings(require=(product,), max_length=None))
        return rows[filters["require"][rows]]

    def frame(self, rows: Ints | None = None) -> pd.DataFrame:
        """Some rows as a frame, or all that pass."""
        return self.table.frame(self.rows if rows is None else rows, self.settings)

    def using(self, names: Collection[str]) -> "View":
        """The view for a page on which only these settings bear."""
        if {*names} == {*self.used}:
            return self
        return replace(self, settings=self.settings.only(names), used=names)

    def changed(self, **changes: Any) -> "View":
        """The view for asking about other baskets. Its table stays as it is."""
        return replace(self, settings=self.settings.changed(**changes))

    def kept(self, name: object, inputs: object, compute: Callable[[], Result]) -> Result:
        """`compute()`, worked out again only when its inputs change."""
        before, answer = self._answers.get(name, (None, None))
        if before != (inputs, self.settings):
            answer = compute()
            self._answers[name] = ((inputs, self.settings), answer)
        return cast(Result, answer)

    def ask(self, question: Callable[..., Result], *details: Any, **named: Any) -> Result:
        """`question(baskets, *details, **named)` under the settings in force."""
        return self.kept(
            question,
            (details, named),
            lambda: question(self.baskets, *details, settings=self.settings, **named),
        )


@dataclass(frozen=True)
class Tab:
    """What a module of `views` offers, in its `TABS`.

    `narrow` keeps the settings that bear on the tab, where they are not just its question's. The
    sidebar, the heading and `show` all work from the view that it returns.
    """

    title: str
    show: Callable[[View], None]
    narrow: Callable[[View], View] | None = None


def make_view(
    request: Request, reading: Reading, chosen: Settings, before: View | None = None
) -> View:
    """`before` is an earlier view of the same reading, whose work is not done again."""
    idle = dict.fromkeys(THRESHOLDS)
    same_filters = before and before.chosen.changed(**idle) == chosen.changed(**idle)
    wanted = chosen.changed(evidence=True)
    fit = before.fit if before and same_filters else fit_settings(reading.baskets, wanted)
    wanted = wanted.changed(**fit.changes)
    table = explore(reading.baskets, wanted, before.table if before else None)
    return View(request, reading, chosen, fit, wanted, table, starting_settings(table, wanted))
