"""When each line was sold, with the order of day and month settled by the whole column."""

from typing import NamedTuple

import numpy as np

from arm_dash.arrays import Ints
from arm_dash.reading.checks import Lookup, Rows
from arm_dash.reading.dates import DAY, ParsedDates, as_dates, parse_dates, parse_times
from arm_dash.reading.doubts import Doubt
from arm_dash.reading.lines import Lines
from arm_dash.reading.numbers import is_among
from arm_dash.reading.options import UNUSED
from arm_dash.wording import counted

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


def find_moments(lines: Lines) -> Moments | None:
    if not (column := lines.one("date")):
        return None
    by_day, by_month, _ = parsed = parse_dates(column.values)
    order, seconds, is_trusted = None, by_day, True
    if by_day is not by_month:
        # A date that has one reading shows the order.
        only = [((by_day > 0) & (by_month == 0)).any(), ((by_month > 0) & (by_day == 0)).any()]
        if all(only):
            lines.note(f'"{column.name}" has the day first in some dates, and the month in others.')
        shown = None if all(only) else _ORDERS[int(only[1])] if any(only) else _usual(parsed, lines)
        order = lines.given.date_order or shown
        either = np.flatnonzero((by_day != by_month) & (by_day > 0) & (by_month > 0))
        if not (is_trusted := bool(order) or not len(either)):
            cause = f'The date "{column.values[either[0]]}" may have the day or the month first.'
            message = f"{cause} Choose the date order: day-first or month-first."
            assumed = f"The dates were not used. {message}"
            lines.note(Doubt(message, "date_order", _ORDERS, assumed, UNUSED))
        first, second = (by_month, by_day) if order == "month-first" else (by_day, by_month)
        seconds = np.where(first > 0, first, second)
    unread = np.flatnonzero(seconds == 0)
    if len(unread := unread[~is_among(column.values.take(unread), ["", column.name])]):
        cells = counted(int(column.counts[unread].sum()), "cell")
        lines.note(f'"{column.name}" has {cells} with no date. They count as empty.')
    if not seconds.any():
        return None
    clock = Lookup(time.codes, parse_times(time.values)) if (time := lines.one("time")) else None
    return Moments(Lookup(column.codes, seconds), clock, order, is_trusted)


def _usual(parsed: ParsedDates, lines: Lines) -> str | None:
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
