"""When each line was sold, with the order of day and month settled by the whole column."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.arrays import Dates, Ints
from arm_dash.reading.columns import Lookup, Rows
from arm_dash.reading.dates import ParsedDates, parse_dates, parse_times
from arm_dash.reading.evidence import Codes
from arm_dash.reading.lines import Lines
from arm_dash.reading.numbers import as_mask
from arm_dash.reading.options import UNUSED, ReadOptions
from arm_dash.reading.platforms import Platform
from arm_dash.reading.questions import Doubt, Remarks
from arm_dash.wording import counted

__all__ = ["DAY", "Moments", "find_moments"]

DAY = 24 * 3600
_MONTHS_IN_A_YEAR = 12


@dataclass(frozen=True, eq=False)
class Moments:
    """In seconds from 1900, so that 0 can stand for an unknown one."""

    dates: Lookup
    clock: Lookup | None
    order: str | None
    is_trusted: bool  # not so if the day and the month could be either way round

    _START = np.datetime64("1900-01-01", "s")

    @property
    def codes(self) -> list[Codes]:
        return [part.codes for part in (self.dates, self.clock) if part]

    def at(self, rows: Rows) -> Ints:
        seconds: Ints = self.dates.at(rows)
        if self.clock:
            seconds = np.where(seconds > 0, seconds // DAY * DAY + self.clock.at(rows), 0)
        return seconds

    @classmethod
    def as_seconds(cls, dates: Dates) -> Ints:
        return np.where(np.isnat(dates), 0, (dates - cls._START).astype(np.int64)).clip(0)

    @classmethod
    def as_dates(cls, seconds: Ints) -> Dates:
        dates: Dates = cls._START + seconds
        dates[seconds == 0] = np.datetime64("NaT")
        return dates


def find_moments(
    lines: Lines, decided: ReadOptions, platform: Platform | None, remarks: Remarks
) -> Moments | None:
    if not decided.date:
        return None
    column = lines.columns[decided.date]
    parsed = parse_dates(column.values)
    by_day, by_month = map(Moments.as_seconds, (parsed.day_first, parsed.month_first))
    order, either = None, np.flatnonzero((by_day != by_month) & (by_day > 0) & (by_month > 0))
    if parsed.day_first is not parsed.month_first:
        shown = {
            "day-first": (by_month == 0) & (by_day > 0),
            "month-first": (by_day == 0) & (by_month > 0),
        }
        orders = [name for name, only in shown.items() if only.any()]
        if len(orders) > 1:
            remarks.note(
                f'"{column.name}" has some dates with the day first, and some with the month.'
            )
        usual = None if orders else _usual_order(parsed, platform, remarks)
        order = decided.date_order or (orders[0] if len(orders) == 1 else usual)
    if order is None and len(either):
        cause = f'The date "{column.values[either[0]]}" may have the day or the month first.'
        message = f"{cause} Choose the date order: day-first or month-first."
        choices, assumed = ("day-first", "month-first"), f"The dates were not used. {message}"
        remarks.doubts.append(Doubt(message, "date_order", choices, assumed, UNUSED))
    first, second = (by_month, by_day) if order == "month-first" else (by_day, by_month)
    seconds = np.where(first > 0, first, second)
    unread = (seconds == 0) & ~as_mask(pc.is_in(column.values, pa.array(["", column.name])))
    if unread.any():
        cells = counted(int(column.counts[unread].sum()), "cell")
        remarks.note(f'"{column.name}" has {cells} with no date. They count as empty.')
    if not seconds.any():
        return None
    time = lines.columns[decided.time] if decided.time else None
    clock = Lookup(time.codes, parse_times(time.values)) if time else None
    return Moments(Lookup(column.codes, seconds), clock, order, bool(order) or not len(either))


def _usual_order(parsed: ParsedDates, platform: Platform | None, remarks: Remarks) -> str | None:
    if parsed.dotted or (platform and platform.date_order):
        return platform.date_order if platform and not parsed.dotted else "day-first"
    for order, moments in (("day-first", parsed.day_first), ("month-first", parsed.month_first)):
        days = np.unique(moments[~np.isnat(moments)].astype("datetime64[D]"))
        # A few days in a row are likelier than the same day of each month, unless it is the first.
        is_run = len(days) > 2 and days[-1] - days[0] < np.timedelta64(_MONTHS_IN_A_YEAR, "D")
        if is_run and days[0].astype("datetime64[M]").astype(int) % _MONTHS_IN_A_YEAR:
            remarks.note(f"Dates were read {order}, which makes them a run of days.")
            return order
    return None
