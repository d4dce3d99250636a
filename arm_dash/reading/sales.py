"""The quantity and the money on each line."""

from dataclasses import dataclass, replace

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.errors import InputError, QuestionError
from arm_dash.reading.columns import Column, Lookup, Rows
from arm_dash.reading.evidence import FEW, HALF, MOST, first_known, spread_rows, where
from arm_dash.reading.headings import squash
from arm_dash.reading.lines import Lines, Reason
from arm_dash.reading.numbers import (
    currencies_in,
    decimal_evidence,
    depends_on_mark,
    matches,
    parse_numbers,
)
from arm_dash.reading.options import UNUSED, ReadOptions
from arm_dash.reading.platforms import Platform
from arm_dash.reading.products import Products
from arm_dash.reading.questions import Doubt, Remarks
from arm_dash.reading.vocabulary import DISCOUNT_LINE, RETURN
from arm_dash.wording import counted, quoted

__all__ = ["Sales", "find_sales", "with_order_discounts"]

_WITHOUT_CENTS = r"Rp|IDR|VND|CLP|COP|KRW|JPY|[₫đ₩¥]"


@dataclass(frozen=True, eq=False)
class Sales:
    """Each method takes a slice or an array of lines. Unknown money is NaN."""

    product: Lookup
    units: Lookup | None = None
    price: Lookup | None = None
    amount_per: str | None = None
    discounts: tuple[Lookup, ...] = ()
    discount_per: str | None = None
    paid_share: Lookup | None = None  # what is left after a discount on the whole order
    cost: Lookup | None = None
    cost_per: str | None = None
    stated_profit: Lookup | None = None
    returns: tuple[Lookup, ...] = ()  # statuses that mark a return
    rebates: tuple[Lookup, ...] = ()  # statuses that mark a line as a discount
    decimal: str | None = None

    @property
    def has_profit(self) -> bool:
        return bool(self.stated_profit or (self.price and self.cost))

    @property
    def may_be_negative(self) -> bool:
        signed = filter(None, (self.units, self.price))
        return bool(self.returns or self.rebates) or any((one.values < 0).any() for one in signed)

    def quantity(self, rows: Rows) -> Floats:
        """Negative for a return."""
        units = self.units.at(rows) if self.units else np.ones(len(self.product.codes[rows]))
        return np.where(_any(self.returns, rows), -np.abs(units), units) if self.returns else units

    def is_rebate(self, rows: Rows) -> Bools:
        return _any(self.rebates, rows) | np.zeros(len(self.product.codes[rows]), bool)

    def amount(self, rows: Rows) -> Floats:
        total = self._total(self.price, self.amount_per, rows)
        for discount in self.discounts:
            size = np.abs(np.nan_to_num(self._total(discount, self.discount_per, rows)))
            scale = {"percent": np.abs(total) / 100, "fraction": np.abs(total)}
            total -= np.sign(total) * size * scale.get(self.discount_per or "", 1)
        return total * self.paid_share.at(rows) if self.paid_share else total

    def profit(self, rows: Rows) -> Floats:
        if self.stated_profit:
            return self.stated_profit.at(rows)
        return self.amount(rows) - self._total(self.cost, self.cost_per, rows)

    def _total(self, money: Lookup | None, per: str | None, rows: Rows) -> Floats:
        quantity = self.quantity(rows)
        total = np.full(len(quantity), np.nan) if money is None else money.at(rows)
        if per == "unit":
            total *= quantity
        if self.may_be_negative:
            np.copysign(total, -1, out=total, where=(quantity < 0) | _any(self.rebates, rows))
        return total


def _any(flags: tuple[Lookup, ...], rows: Rows) -> Bools:
    return np.asarray(np.logical_or.reduce([flag.at(rows) for flag in flags]))


def find_sales(
    lines: Lines,
    products: Products,
    decided: ReadOptions,
    platform: Platform | None,
    remarks: Remarks,
) -> Sales:
    product = products.of_line
    is_data = np.array([name not in ("", decided.item) for name in products.names])
    names = decided.columns("quantity", "amount", "profit", "cost", "discount")
    columns = {name: lines.columns[name] for name in names if name}
    marks = {name: decimal_evidence(column.values) for name, column in columns.items()}
    shown = set(marks.values()) - {None}
    given = decided.decimal if decided.decimal != UNUSED else None
    common = given or (shown.pop() if len(shown) == 1 else None)

    def numbers(name: str | None) -> Lookup | None:
        if not name:
            return None
        mark = given or marks[name] or common or _unsettled_mark(lines, name, decided, remarks)
        return _numbers(
            columns[name], mark, Lookup(product.codes, is_data[product.values]), remarks
        )

    units, price = numbers(decided.quantity), numbers(decided.amount)
    if units:
        units = Lookup(units.codes, np.nan_to_num(units.values, nan=1))
    units, price = (
        _upright(units, decided.quantity, remarks),
        _upright(price, decided.amount, remarks),
    )
    statuses = [lines.columns[name] for name in decided.status or ()]
    returns = [column.matching(RETURN) for column in statuses if decided.cleans("returns")]
    rebates = [column.matching(DISCOUNT_LINE) for column in statuses if column.role != "status"]
    sales = Sales(
        product,
        units,
        returns=tuple(mark for mark in returns if mark.values.any()),
        rebates=tuple(mark for mark in rebates if mark.values.any()),
        decimal=common,
    )
    if _has_mixed_currencies(lines, decided, remarks) or _is_lacking(
        lines, decided.amount, remarks
    ):
        return sales
    whole = platform.order_discount if platform else None
    discounts = [numbers(name) for name in decided.discount or () if squash(name) != whole]
    return replace(
        sales,
        price=price if price and (price.values > 0).any() else None,
        amount_per=decided.amount_per,
        discounts=tuple(filter(None, discounts)),
        discount_per=decided.discount_per,
        cost=None if _is_lacking(lines, decided.cost, remarks) else numbers(decided.cost),
        cost_per=decided.cost_per,
        stated_profit=None
        if _is_lacking(lines, decided.profit, remarks)
        else numbers(decided.profit),
    )


def with_order_discounts(
    sales: Sales, lines: Lines, decided: ReadOptions, platform: Platform | None, reasons: Ints
) -> Sales:
    """Spread what an order's discount adds to its lines' own over those lines, by their amounts."""
    columns = {squash(name): column for name, column in lines.columns.items()}
    if not (
        platform
        and sales.price
        and platform.order_discount in list(map(squash, decided.discount or ()))
    ):
        return sales
    orders, rows = columns[platform.roles["basket"]], np.flatnonzero(reasons == Reason.USED)

    def stated(name: str | None) -> Floats:
        if not (column := columns.get(name or "")):
            return np.full(len(orders.values), np.nan)
        return column.numbers.values[first_known(orders.codes, column.codes, len(orders.values))]

    def summed(one: Sales) -> Floats:
        amounts = np.nan_to_num(one.amount(rows))
        return np.bincount(orders.codes[rows], amounts, len(orders.values)).astype(float)

    net, gross = summed(sales), summed(replace(sales, discounts=()))
    # A discount may be on the postage, in which case the subtotal does not show it.
    paid = np.fmax(
        gross - np.abs(np.nan_to_num(stated(platform.order_discount))), stated(platform.subtotal)
    )
    share = np.divide(paid, net, out=np.ones(len(net)), where=net > 0).clip(0, 1)
    return replace(sales, paid_share=Lookup(orders.codes, share))


def _unsettled_mark(lines: Lines, name: str, decided: ReadOptions, remarks: Remarks) -> str:
    """Where every value, such as 1.250, is a number under either mark."""
    column, separators = lines.columns[name], {table.sheet.separator for table in lines.tables}
    if separators == {None} or not (example := depends_on_mark(column.values)):
        return "point"
    if name != decided.quantity and column.share(_WITHOUT_CENTS) > HALF:
        return "comma" if "." in example else "point"
    message = (
        f'"{example}" in the column "{name}" may have a decimal mark or a thousands mark. '
        "Choose the decimal mark: point or comma."
    )
    if separators != {","} and decided.decimal != UNUSED:
        if name != decided.quantity or decided.amount_per == "unit":
            raise QuestionError(message, "decimal", ("point", "comma", UNUSED))
    elif name == decided.amount and "." in example:
        assumed = f'"{example}" was read with a decimal point.'
        remarks.doubts.append(Doubt(message, "decimal", ("point", "comma"), assumed, UNUSED))
    return "point"


def _numbers(column: Column, mark: str, is_data: Lookup, remarks: Remarks) -> Lookup:
    values = column.values
    numbers = parse_numbers(values, mark)
    if np.isnan(numbers[1:]).any():  # files from two countries may each have their own mark
        other = parse_numbers(values, "comma" if mark == "point" else "point")
        numbers = np.where(np.isnan(numbers), other, numbers)
    unread = Lookup(column.codes, np.isnan(numbers) & ~matches(values, "^[-–—]*$"))
    rows: Ints = np.empty(0, np.int64)
    if unread.values.any():
        rows = where(len(column.codes), lambda span: unread.at(span) & is_data.at(span))
    if len(rows):
        example = column.coded.cells(rows[:1])[0][:20]
        found = (
            f'"{column.name}" has {counted(len(rows), "cell")} with no number, such as "{example}"'
        )
        if len(rows) > max(1, FEW * len(column.codes)) and not column.table:
            raise InputError(f"{found}. Correct them, or choose another column or decimal mark.")
        remarks.note(f"{found}. They count as empty.")
    return Lookup(column.codes, numbers)


def _upright(numbers: Lookup | None, name: str | None, remarks: Remarks) -> Lookup | None:
    """Ledgers and stock movements write a sale as negative."""
    if numbers is None or np.mean(numbers.at(spread_rows(len(numbers.codes))) < 0) <= MOST:
        return numbers
    remarks.note(f'"{name}" is nearly always negative, so its signs were reversed.')
    return Lookup(numbers.codes, -numbers.values)


def _has_mixed_currencies(lines: Lines, decided: ReadOptions, remarks: Remarks) -> bool:
    if not (decided.amount and decided.cleans("currencies")):
        return False
    found = [currencies_in(lines.columns[decided.amount].values)]
    for column in lines.columns.values():
        if column.role == "currency":
            found.append(
                {text.upper() for text in column.values[1:].to_pylist()} - {column.name.upper()}
            )
    if len(several := max(found, key=len)) > 1:
        remarks.note(
            f"There is no revenue, since the amounts are in {quoted(sorted(several))}. Export one "
            'currency at a time, or skip the cleaning step "currencies" to add them up as they are.'
        )
    return len(several) > 1


def _is_lacking(lines: Lines, name: str | None, remarks: Remarks) -> bool:
    """Money from some of the files only would pass for that of all."""
    if not name or len(lines.tables) == 1 or lines.columns[name].table:
        return False
    filled = np.logical_or.reduceat(lines.columns[name].codes, lines.starts[:-1], dtype=bool)
    if not filled.all():
        remarks.note(
            f'"{name}" was not used, since "{lines.tables[int(filled.argmin())].name}" lacks it.'
        )
    return not filled.all()
