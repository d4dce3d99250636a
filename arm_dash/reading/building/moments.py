"""When each run was sold, with the order of day and month settled for the whole column."""

from dataclasses import dataclass

import numpy as np

from arm_dash.arrays import Dates
from arm_dash.reading.building.lines import Lines
from arm_dash.reading.cells.dates import ParsedDates, parse_dates, parse_times
from arm_dash.reading.options import FORMAT_OPTIONS, QuestionError
from arm_dash.reading.planning.plans import Plan

__all__ = ["Moments", "find_moments"]


@dataclass(frozen=True, eq=False)
class Moments:
    """`times` holds one for each run. `otherwise` is the other reading, if both are possible."""

    times: Dates | None = None
    order: str | None = None
    otherwise: Dates | None = None
    example: str = ""

    def question(self) -> QuestionError:
        return _question(f'The date "{self.example}" may have the day or the month first.')


def find_moments(lines: Lines, plan: Plan) -> Moments:
    if not (name := plan.decided.date):
        return Moments()
    column = lines.by_run[name]
    parsed = parse_dates(column.values)
    readings = {"day-first": parsed.day_first, "month-first": parsed.month_first}
    order, otherwise, example = None, None, ""
    if parsed.day_first is not parsed.month_first:
        differing = np.flatnonzero(
            parsed.day_first.view(np.int64) != parsed.month_first.view(np.int64)
        )
        example = str(column.values[differing[0]]) if len(differing) else ""
        order = plan.decided.date_order or _settled_order(parsed, plan, lines)
        if order is None and len(differing):
            otherwise = _with_clock(parsed.month_first, lines, plan)
    chosen = readings[order or "day-first"]
    unread = np.isnat(chosen) & ~column.blank
    if unread.any() and len(runs := np.flatnonzero(unread[column.codes] & ~lines.not_data)):
        if order and not np.isnat(readings[_other(order)][unread]).all():
            raise _question(f'Some dates in "{name}" are impossible if read {order}.')
        lines.notes.append(f'{len(runs):,} cell(s) of "{name}" hold no date, and count as empty.')
    if np.isnat(chosen).all():
        return Moments()
    return Moments(_with_clock(chosen, lines, plan), order, otherwise, example)


def _settled_order(parsed: ParsedDates, plan: Plan, lines: Lines) -> str | None:
    only_day, only_month = (
        bool((np.isnat(other) & ~np.isnat(one)).any())
        for one, other in (
            (parsed.day_first, parsed.month_first),
            (parsed.month_first, parsed.day_first),
        )
    )
    if only_day and only_month:
        raise _question(
            f'"{plan.decided.date}" has some dates with the day first and some with the month '
            "first, as happens when a spreadsheet converts part of a column. Export it again, or "
            "do without the date column."
        )
    if only_day or only_month or parsed.dotted:
        return "month-first" if only_month else "day-first"
    if plan.platform and plan.platform.date_order:
        return plan.platform.date_order
    for order, moments in (("day-first", parsed.day_first), ("month-first", parsed.month_first)):
        days = np.unique(moments[~np.isnat(moments)].astype("datetime64[D]"))
        # A few days in a row are likelier than the same day of each month, unless it is the first.
        is_january = len(days) and days[0].astype("datetime64[M]").astype(int) % 12 == 0
        if len(days) >= 3 and days[-1] - days[0] < np.timedelta64(12, "D") and not is_january:
            lines.notes.append(f"Dates were read {order}, which makes them a run of days.")
            return order
    return None


def _with_clock(by_value: Dates, lines: Lines, plan: Plan) -> Dates:
    moments = by_value[lines.by_run[plan.decided.date or ""].codes]
    if plan.decided.time:
        clock = lines.by_run[plan.decided.time]
        moments = moments.astype("datetime64[D]").astype("datetime64[s]")
        moments += parse_times(clock.values)[clock.codes]
    return moments


def _other(order: str) -> str:
    return "month-first" if order == "day-first" else "day-first"


def _question(cause: str) -> QuestionError:
    choices = FORMAT_OPTIONS["date_order"].choices or ()
    return QuestionError(
        f"{cause} Choose the date order: day-first or month-first.", "date_order", choices
    )
