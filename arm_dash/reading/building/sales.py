"""The quantity and the money on each line."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.errors import InputError
from arm_dash.reading.building.lines import Lines
from arm_dash.reading.building.products import Products
from arm_dash.reading.cells.columns import Codes, Rows
from arm_dash.reading.cells.numbers import decimal_evidence, depends_on_mark, matches, parse_numbers
from arm_dash.reading.options import QuestionError, ReadOptions
from arm_dash.reading.vocabulary import RETURN

__all__ = ["Lookup", "Sales", "add_listed_prices", "find_sales"]

_NUMERIC_ROLES = ("quantity", "amount", "profit", "cost")


@dataclass(frozen=True, eq=False)
class Lookup:
    """A value for each line, by way of a column's codes."""

    codes: Codes
    values: NDArray[Any]

    def at(self, rows: Rows) -> NDArray[Any]:
        return self.values.take(self.codes[rows])


@dataclass(eq=False)
class Sales:
    """Each method takes a slice or an array of lines. Unknown money is NaN."""

    product: Lookup
    units: Lookup | None = None
    price: Lookup | None = None
    price_per_unit: bool = True
    cost: Lookup | None = None
    cost_per_unit: bool = True
    stated_profit: Lookup | None = None
    return_marks: tuple[Lookup, ...] = ()  # whatever else but a negative quantity shows a return
    charge: Lookup | None = None  # set if a negative amount shows a return, except on a charge
    decimal: str | None = None

    @property
    def has_profit(self) -> bool:
        return bool(self.stated_profit or (self.price and self.cost))

    @property
    def may_have_returns(self) -> bool:
        return bool(
            self.return_marks or self.charge or (self.units and (self.units.values <= 0).any())
        )

    def quantity(self, rows: Rows) -> Floats:
        """Negative for a return, however the till writes one."""
        units = self.units.at(rows) if self.units else np.ones(len(self.product.codes[rows]))
        marks: list[Bools] = [mark.at(rows) for mark in self.return_marks]
        if self.charge and self.price:
            marks.append((self.price.at(rows) < 0) & ~self.charge.at(rows))
        return np.where(np.logical_or.reduce(marks), -np.abs(units), units) if marks else units

    def amount(self, rows: Rows) -> Floats:
        return self._total(self.price, self.price_per_unit, rows)

    def profit(self, rows: Rows) -> Floats:
        if self.stated_profit:
            return self.stated_profit.at(rows)
        return self.amount(rows) - self._total(self.cost, self.cost_per_unit, rows)

    def _total(self, money: Lookup | None, per_unit: bool, rows: Rows) -> Floats:
        quantity = self.quantity(rows)
        if money is None:
            return np.full(len(quantity), np.nan)
        total: Floats = money.at(rows)
        if per_unit:
            total *= quantity
        if self.may_have_returns:
            np.copysign(total, -1, out=total, where=quantity < 0)
        return total


def find_sales(lines: Lines, products: Products, decided: ReadOptions) -> Sales:
    # Typed numbers have points, and so have files that use the comma to separate cells.
    usual_mark = "point" if decided.separator in (None, ",") else None
    sales = Sales(Lookup(lines.products.codes, products.of_value))
    names = {
        role: name
        for role in _NUMERIC_ROLES
        if (name := getattr(decided, role)) in lines.by_line and name
    }
    for file in lines.files:
        for role in [
            role for role, name in names.items() if name in file.missing and role != "quantity"
        ]:
            lines.notes.append(f'"{names.pop(role)}" was not used, since "{file.name}" lacks it.')
    marks = {role: decimal_evidence(lines.by_line[name].values) for role, name in names.items()}
    shown = set(marks.values()) - {None}
    sales.decimal = decided.decimal or (shown.pop() if len(shown) == 1 else None)
    numbers = {}
    for role, name in names.items():
        mark = decided.decimal or marks[role] or sales.decimal or usual_mark
        matters = role != "quantity" or ("amount" in names and decided.amount_per == "unit")
        numbers[role] = _numbers(lines, name, mark, matters, sales.product)
    if units := numbers.get("quantity"):
        sales.units = Lookup(units.codes, np.nan_to_num(units.values, nan=1))
    if (price := numbers.get("amount")) and (price.values > 0).any():
        sales.price, sales.price_per_unit = price, decided.amount_per == "unit"
    sales.cost, sales.cost_per_unit = numbers.get("cost"), decided.cost_per == "unit"
    sales.stated_profit = numbers.get("profit")
    if decided.cleans("returns"):
        statuses = [lines.by_line[name] for name in decided.status or ()]
        found = [Lookup(status.codes, matches(status.text, RETURN)) for status in statuses]
        sales.return_marks = tuple(mark for mark in found if mark.values.any())
        if sales.price and (sales.price.values < 0).any():
            sales.charge = Lookup(sales.product.codes, products.is_charge[products.of_value])
    return sales


def add_listed_prices(
    sales: Sales, prices: Floats | None, costs: Floats | None, lines: Lines
) -> None:
    """Take each product's price and cost from a product table, where the sales have none."""
    product = sales.product
    if prices is not None and sales.price:
        lines.notes.append("The sales have their own amounts, so the listed prices were not used.")
    elif prices is not None:
        sales.price, sales.price_per_unit = Lookup(product.codes, prices[product.values]), True
        lines.notes.append("Amounts are the listed price times the quantity.")
    if costs is not None and not (sales.cost or sales.stated_profit):
        sales.cost, sales.cost_per_unit = Lookup(product.codes, costs[product.values]), True


def _numbers(lines: Lines, name: str, mark: str | None, matters: bool, product: Lookup) -> Lookup:
    column = lines.by_line[name]
    if mark is None and matters and (example := depends_on_mark(column.values)):
        raise QuestionError(
            f'"{example}" in the column "{name}" may have a decimal mark or a thousands mark. '
            "Choose the decimal mark: point or comma.",
            "decimal",
            ("point", "comma"),
        )
    numbers = parse_numbers(column.values, mark or "point")
    unread = Lookup(column.codes, np.isnan(numbers) & ~column.blank)
    if unread.values.any():
        unread.values[matches(column.text, "^[-–—]+$")] = False  # a dash is an empty cell
        rows: Ints = lines.where(
            lambda span: (
                unread.at(span.lines)
                & (product.at(span.lines) > 0)
                & ~span.spread(lines.not_data[span.runs])
            )
        )
        if len(rows):
            example = column.cells(rows[:1])[0][:20]
            found = f'{len(rows):,} cell(s) of "{name}", such as "{example}", hold no number'
            if len(rows) > max(1, len(lines) / 20):
                raise InputError(
                    f"{found}. Correct them, or choose another column or decimal mark."
                )
            lines.notes.append(f"{found}, and count as empty.")
    return Lookup(column.codes, numbers)
