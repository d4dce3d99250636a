"""The role columns, parsed once for each distinct value: products, times, customers and money."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.errors import InputError, QuestionError
from arm_dash.reading import checks, numbers
from arm_dash.reading.checks import ENOUGH, FEW, HALF, NEARLY_ALL, Codes, Lookup, Rows
from arm_dash.reading.columns import Column
from arm_dash.reading.dates import DAY, ParsedDates, as_dates, parse_dates, parse_times, unscrambled
from arm_dash.reading.doubts import Doubt
from arm_dash.reading.headings import squash
from arm_dash.reading.lines import Lines
from arm_dash.reading.options import UNUSED
from arm_dash.reading.products import Products, are_listed, find_products
from arm_dash.reading.vocabulary import ANONYMOUS, DISCOUNT_LINE, RETURN
from arm_dash.wording import counted, quoted

_WITHOUT_CENTS = r"Rp|IDR|VND|CLP|COP|KRW|JPY|[₫đ₩¥]"
_WHOLE = {"percent": 100, "fraction": 1}
_ORDERS = ("day-first", "month-first")
_MONTHS_IN_A_YEAR = 12


class Moments(NamedTuple):
    """In seconds from 1900, so that 0 can stand for an unknown one."""

    dates: Lookup
    clock: Lookup | None
    order: str | None
    is_trusted: bool  # not so if the day and the month could be either way round

    def at(self, rows: Rows) -> Ints:
        seconds: Ints = self.dates.at(rows)
        if self.clock:
            seconds = np.where(seconds > 0, seconds // DAY * DAY + self.clock.at(rows), 0)
        return seconds


@dataclass(frozen=True, eq=False)
class Money:
    """Each method takes a slice or an array of lines. Unknown money is NaN."""

    units: Lookup
    returns: tuple[Lookup, ...]  # statuses that mark a return
    rebates: tuple[Lookup, ...]  # statuses that mark a line as a discount
    per: dict[str, str | None]  # what the amount, the discounts and the cost hold
    decimal: str | None
    price: Lookup | None = None
    discounts: tuple[Lookup, ...] = ()
    paid_share: Lookup | None = None  # what is left after a discount on the whole order
    cost: Lookup | None = None
    profit: Lookup | None = None

    @property
    def may_be_negative(self) -> bool:
        signed = filter(None, (self.units, self.price))
        return bool(self.returns or self.rebates) or any((one.values < 0).any() for one in signed)

    def quantity(self, rows: Rows) -> Floats:
        """Negative for a return."""
        units = self.units.at(rows)
        return np.where(_any(self.returns, rows), -np.abs(units), units) if self.returns else units

    def is_rebate(self, rows: Rows) -> Bools:
        return _any(self.rebates, rows)

    def amount(self, rows: Rows) -> Floats:
        total = self._total(self.price, "amount", rows)
        for discount in self.discounts:
            size = np.abs(np.nan_to_num(self._total(discount, "discount", rows)))
            whole = _WHOLE.get(self.per["discount"] or "")
            total -= size * (total / whole if whole else np.sign(total))
        return total * self.paid_share.at(rows) if self.paid_share else total

    def totals(self, rows: Rows) -> dict[str, Floats]:
        """The amounts and the profits, as far as the file has them."""
        found = {"amounts": self.amount(rows)} if self.price else {}
        if self.profit:
            found["profits"] = self.profit.at(rows)
        elif self.price and self.cost:
            found["profits"] = found["amounts"] - self._total(self.cost, "cost", rows)
        return found

    def _total(self, money: Lookup | None, role: str, rows: Rows) -> Floats:
        quantity = self.quantity(rows)
        total = np.full(len(quantity), np.nan) if money is None else money.at(rows)
        if self.per[role] == "unit":
            total *= quantity
        if self.may_be_negative:
            np.copysign(total, -1, out=total, where=(quantity < 0) | self.is_rebate(rows))
        return total


def _any(flags: tuple[Lookup, ...], rows: Rows) -> Bools:
    return np.asarray(np.logical_or.reduce([flag.at(rows) for flag in flags]))


@dataclass(frozen=True, eq=False)
class Sales:
    lines: Lines
    products: Products
    moments: Moments | None
    customers: Codes | None  # 0 for nobody in particular
    money: Money

    @property
    def product(self) -> Lookup:
        return self.products.of_line


def find_sales(lines: Lines) -> Sales:
    moments, customers = _find_moments(lines), None
    when = moments.at if moments else lines.ids[0].ranks if lines.ids else None
    products = find_products(lines, when)
    if customer := lines.one("customer"):
        customers, is_nobody = customer.codes, customer.matches(ANONYMOUS)
        if is_nobody[1:].any() and lines.given.cleans("walk-ins"):
            customers = customers * ~is_nobody[customers]
    return Sales(lines, products, moments, customers, _find_money(lines, products))


def with_order_discounts(sales: Sales, used: Bools) -> Money:
    """Spread what an order's discount adds to its lines' own over those lines, by their amounts."""
    money, platform = sales.money, sales.lines.platform
    chosen = [squash(column.name) for column in sales.lines.all("discount")]
    if not (platform and money.price and platform.order_discount in chosen):
        return money
    columns = {squash(name): column for name, column in sales.lines.columns.items()}
    orders, rows = columns[platform.roles["basket"]], np.flatnonzero(used)
    total = len(orders.values)

    def stated(name: str | None) -> Floats:
        if not (column := columns.get(name or "")):
            return np.full(total, np.nan)
        return column.numbers.values[checks.first_known(orders.codes, column.codes, total)]

    net, gross = (
        np.bincount(orders.codes[rows], np.nan_to_num(one.amount(rows)), total)
        for one in (money, replace(money, discounts=()))
    )
    # A discount may be on the postage, in which case the subtotal does not show it.
    paid = gross - np.abs(np.nan_to_num(stated(platform.order_discount)))
    paid = np.fmax(paid, stated(platform.subtotal))
    share = np.divide(paid, net, out=np.ones(total), where=net > 0).clip(0, 1)
    return replace(money, paid_share=Lookup(orders.codes, share))


def _find_moments(lines: Lines) -> Moments | None:
    if not (column := lines.one("date")):
        return None
    by_day, by_month, _ = parsed = parse_dates(column.values)
    order, seconds, is_trusted = None, by_day, True
    if by_day is not by_month:
        is_plain = (by_day == 0) | (by_month == 0)  # a date with one reading shows the order
        only = [column.counts[(one > 0) & is_plain].sum() for one in parsed[:2]]
        if all(only):
            lines.note(f'"{column.name}" has the day first in some dates, and the month in others.')
        shown = _ORDERS[np.argmax(only)] if any(only) else _usual_order(parsed, lines)
        order = lines.given.date_order or (None if min(only) > FEW * sum(only) else shown)
        either = np.flatnonzero((by_day != by_month) & ~is_plain)
        is_stray = not order and column.counts[either].sum() <= FEW * column.counts[1:].sum()
        if not (is_trusted := bool(order or is_stray)):
            cause = f'The date "{column.values[either[0]]}" may have the day or the month first.'
            message = f"{cause} Choose the date order: day-first or month-first."
            assumed = f"The dates were not used. {message}"
            lines.note(Doubt(message, "date_order", _ORDERS, assumed, UNUSED))
        first, second = (by_month, by_day) if order == "month-first" else (by_day, by_month)
        seconds = np.where(first > 0, first, second)
        seconds[either] *= not is_stray  # a few unclear dates must not cost all the others
        if not len(either):
            _unscramble(lines, column, seconds, is_plain & (seconds > 0))
    unread = np.flatnonzero(seconds == 0)
    unread = unread[~numbers.is_among(column.values.take(unread), ["", column.name])]
    if len(unread):
        cells = counted(int(column.counts[unread].sum()), "cell")
        lines.note(f'"{column.name}" has {cells} with no date. They count as empty.')
    if not seconds.any():
        return None
    clock = Lookup(time.codes, parse_times(time.values)) if (time := lines.one("time")) else None
    if time and clock and not clock.values.any():
        lines.note(f'"{time.name}" holds no time of day, such as 14:02 or 1402.')
        clock = None
    return Moments(Lookup(column.codes, seconds), clock, order, is_trusted)


def _unscramble(lines: Lines, column: Column, seconds: Ints, is_typed: Bools) -> None:
    """Where only the dates that have one reading are still as typed, the rest were converted."""
    known = np.flatnonzero(seconds)
    if len(np.unique(seconds[is_typed] // DAY)) < ENOUGH:
        return
    mended = unscrambled(seconds[known], is_typed[known])
    if len(changed := np.flatnonzero(mended != seconds[known])):
        example, day = column.values[known[changed[0]]], str(as_dates(mended)[changed[0]])[:10]
        lines.note(f'A spreadsheet scrambled some dates, so "{example}" was read as {day}.')
    seconds[known] = mended


def _usual_order(parsed: ParsedDates, lines: Lines) -> str | None:
    """The order, where every date has two readings."""
    if usual := "day-first" if parsed.dotted else lines.platform and lines.platform.date_order:
        return usual
    for order, seconds in zip(_ORDERS, parsed[:2], strict=True):
        days = np.unique(seconds[seconds > 0] // DAY)
        # A few days in a row are likelier than the same day of each month, unless it is the first.
        is_run = len(days) > 2 and days[-1] - days[0] < _MONTHS_IN_A_YEAR
        if is_run and "-01-" not in str(as_dates(days * DAY)[0]) and not lines.given.date_order:
            lines.note(f"Dates were read {order}, which makes them a run of days.")
            return order
    return None


def _find_money(lines: Lines, products: Products) -> Money:
    decided, statuses = lines.decided, lines.all("status")
    is_product = ~are_listed(products.names, ["", lines.item.name])
    is_data = Lookup(products.of_line.codes, is_product[products.of_line.values])
    columns = lines.all("quantity", "amount", "profit", "cost", "discount")
    marks = {column: numbers.decimal_evidence(column.values) for column in columns}
    shown = set(marks.values()) - {None}
    given = decided.decimal if decided.decimal != UNUSED else None
    common = given or (shown.pop() if len(shown) == 1 else None)

    def parsed(column: Column) -> Lookup:
        mark = given or marks[column] or common or _unsettled_mark(lines, column)
        found = _numbers(lines, column, mark, is_data)
        is_signed = column in lines.all("quantity", "amount")
        return _upright(lines, column, found) if is_signed else found

    def whole(role: str) -> Lookup | None:
        column = lines.one(role)
        return parsed(column) if column and _is_in_every_file(lines, column) else None

    def marking(pattern: str, columns: list[Column]) -> tuple[Lookup, ...]:
        flags = (Lookup(column.codes, column.matches(pattern)) for column in columns)
        return tuple(flag for flag in flags if flag.values.any())

    units = Lookup(np.broadcast_to(np.uint8(0), lines.total), np.array([np.nan]))
    units = parsed(quantity) if (quantity := lines.one("quantity")) else units
    money = Money(
        Lookup(units.codes, np.nan_to_num(units.values, nan=1)),
        marking(RETURN, statuses if decided.cleans("returns") else []),
        marking(DISCOUNT_LINE, [column for column in statuses if column.role != "status"]),
        {"amount": decided.amount_per, "discount": decided.discount_per, "cost": decided.cost_per},
        common,
    )
    price = whole("amount")
    if (decided.amount and not price) or _has_mixed_currencies(lines):
        return money
    on_order = lines.platform and lines.platform.order_discount
    discounts = tuple(parsed(c) for c in lines.all("discount") if squash(c.name) != on_order)
    price = price if price and (price.values > 0).any() else None
    cost, profit = whole("cost"), whole("profit")
    return replace(money, price=price, discounts=discounts, cost=cost, profit=profit)


def _unsettled_mark(lines: Lines, column: Column) -> str:
    """Where every value, such as 1.250, is a number under either mark."""
    separators, decided = {table.sheet.separator for table in lines.tables}, lines.decided
    if separators == {None} or not (example := numbers.depends_on_mark(column.values)):
        return "point"
    is_money = column.name != decided.quantity
    if is_money and column.share(_WITHOUT_CENTS) > HALF:
        return "comma" if "." in example else "point"
    message = (
        f'"{example}" in the column "{column.name}" may have a decimal mark or a thousands mark. '
        "Choose the decimal mark: point or comma."
    )
    if separators != {","} and decided.decimal != UNUSED:
        if is_money or decided.amount_per == "unit":
            raise QuestionError(message, "decimal", ("point", "comma", UNUSED))
    elif column.name == decided.amount and "." in example:
        assumed = f'"{example}" was read with a decimal point.'
        lines.note(Doubt(message, "decimal", ("point", "comma"), assumed, UNUSED))
    return "point"


def _numbers(lines: Lines, column: Column, mark: str, is_data: Lookup) -> Lookup:
    values = numbers.parse_numbers(column.values, mark)
    if np.isnan(values[1:]).any():  # files from two countries may each have their own mark
        other = numbers.parse_numbers(column.values, "comma" if mark == "point" else "point")
        values = np.where(np.isnan(values), other, values)
    per = lines.decided.discount_per if column in lines.all("discount") else None
    if per != "percent":
        values[column.matches("%")] = np.nan
    if whole := _WHOLE.get(per or ""):  # more than the whole price cannot come off it
        values[np.abs(values) > whole] = np.nan
    rows: Ints = Lookup(column.codes, np.isnan(values) & ~column.matches("^[-–—]*$")).rows()
    if len(rows := rows[is_data.at(rows)]):
        cells, example = counted(len(rows), "cell"), column.coded.cells(rows[:1])[0][:20]
        found = f'"{column.name}" has {cells} with no usable number, such as "{example}"'
        if len(rows) > max(1, FEW * lines.total) and not column.table:
            raise InputError(f"{found}. Correct them, or choose another column or decimal mark.")
        lines.note(f"{found}. They count as empty.")
    return Lookup(column.codes, values)


def _upright(lines: Lines, column: Column, found: Lookup) -> Lookup:
    """Ledgers and stock movements write a sale as negative."""
    some = found.at(checks.spread_rows(lines.total))
    negative = np.sum(some < 0) / max(np.sum(np.abs(some) > 0), 1)
    if negative <= HALF or lines.given.negatives == "returns":
        return found
    cause = f'"{column.name}" is mostly negative'
    assumed = f"{cause}, so its signs were reversed."
    message = f"{cause}. Choose whether those lines are sales or returns."
    is_clear = negative >= NEARLY_ALL or lines.given.negatives  # else hardly a sale would be left
    lines.note(assumed if is_clear else Doubt(message, "negatives", ("sales", "returns"), assumed))
    return Lookup(found.codes, -found.values)


def _has_mixed_currencies(lines: Lines) -> bool:
    if not ((amount := lines.one("amount")) and lines.given.cleans("currencies")):
        return False
    found = [numbers.currencies_in(amount.values)]
    for column in (column for column in lines.columns.values() if column.role == "currency"):
        names = {name.upper().strip("-") for name in column.values.to_pylist()}
        found.append(names - {"", column.name.upper()})
    if len(several := max(found, key=len)) > 1:
        lines.note(
            f"There is no revenue, since the amounts are in {quoted(sorted(several))}. Export one "
            'currency at a time, or skip the cleaning step "currencies" to add them up as they are.'
        )
    return len(several) > 1


def _is_in_every_file(lines: Lines, column: Column) -> bool:
    """Money from some of the files only would pass for that of all."""
    if len(lines.tables) == 1 or column.table:
        return True
    filled = np.logical_or.reduceat(column.codes, lines.starts[:-1], dtype=bool)
    if not filled.all():
        lacking = lines.tables[int(filled.argmin())].name
        lines.note(f'"{column.name}" was not used, since "{lacking}" lacks it.')
    return bool(filled.all())
