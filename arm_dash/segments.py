"""The columns that group baskets: a file's own, and those that follow from its dates."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from arm_dash.arrays import Bools, Dates, Ints
from arm_dash.errors import InputError

WEEKDAY, MONTH, HOUR, DAYPART = "Weekday", "Month", "Hour", "Daypart"
CALENDAR = {
    WEEKDAY: ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    MONTH: (
        "January", "February", "March", "April", "May", "June",
        "July", "August", "September", "October", "November", "December",
    ),
    HOUR: tuple(f"{hour:02}:00" for hour in range(24)),
    DAYPART: ("Morning", "Midday", "Afternoon", "Evening", "Night"),
}  # fmt: skip

_DAYPART_STARTS = (5, 11, 14, 18, 22)  # hours
_HOUR, _DAY = 3600, 24 * 3600
_MIDNIGHT_CROWD = 3  # times the busiest moment near it, for 00:00:00 to mean "no time given"


class _Calendar:
    """What a whole file's dates can tell. Its slices share it, so none judges by its own few."""

    def __init__(self, dates: Dates) -> None:
        self.dates = dates

    @cached_property
    def _days(self) -> Ints:
        """The distinct days, counted from 1970."""
        days = _seconds(self.dates[~np.isnat(self.dates)]) // _DAY
        first = days.min() if len(days) else 0
        return first + np.flatnonzero(np.bincount(days - first))

    @cached_property
    def _times(self) -> Ints:
        """The distinct times of day in seconds, without any that only stand for a date."""
        counts = np.bincount(_seconds(self.dates[~np.isnat(self.dates)]) % _DAY, minlength=_DAY)
        nearby = max(counts[1 : _HOUR + 1].max(), counts[-_HOUR:].max())
        times = np.flatnonzero(counts)
        # Plain dates that were moved to another time zone differ by summer time alone.
        if len(times) == 2 and times[1] - times[0] in (_HOUR, _DAY - _HOUR):
            return times[:0]
        if counts[0] > _MIDNIGHT_CROWD * nearby:
            times = times[1:]
        return times if len(times) > 1 else times[:0]

    def gives(self, name: str) -> bool:
        return bool(len(self._times if name in (HOUR, DAYPART) else self._days))

    def labels(self, name: str, dates: Dates) -> pd.Categorical:
        """Each date's label, in natural order, among those that the file has."""
        is_known = ~np.isnat(dates)
        if name in (HOUR, DAYPART):
            seen, moments = self._times, _seconds(dates) % _DAY
        else:
            seen, moments = self._days - self._days[0], _seconds(dates) // _DAY - self._days[0]
        present, codes = np.unique(self._positions(name), return_inverse=True)
        # Labelling each distinct day or time once is far quicker than each basket.
        code_of = np.full(_DAY if name in (HOUR, DAYPART) else seen[-1] + 1, -1, np.int8)
        code_of[seen] = codes
        labelled = np.where(is_known, code_of.take(moments, mode="clip"), -1)
        kind = pd.CategoricalDtype([CALENDAR[name][place] for place in present])
        return pd.Categorical.from_codes(labelled, dtype=kind)

    def _positions(self, name: str) -> Ints:
        """Where each distinct day or time stands in `CALENDAR[name]`."""
        if name == WEEKDAY:
            return (self._days + 3) % 7  # day 0 was a Thursday
        if name == MONTH:
            return self._days.astype("datetime64[D]").astype("datetime64[M]").view(np.int64) % 12
        hours = self._times // _HOUR
        if name == HOUR:
            return hours
        return (np.searchsorted(_DAYPART_STARTS, hours, "right") - 1) % len(_DAYPART_STARTS)


class Segments(Mapping[str, pd.Categorical]):
    """A label per basket for each column: the file's `own` first, then the calendar's.

    A calendar column is worked out when it is first read.
    """

    def __init__(
        self,
        own: Mapping[str, pd.Categorical],
        dates: Dates | None,
        calendar: _Calendar | None = None,
    ) -> None:
        self.own, self.dates = own, dates
        self._calendar = calendar or (None if dates is None else _Calendar(dates))
        self._worked_out: dict[str, pd.Categorical] = {}

    @classmethod
    def of(cls, columns: Mapping[str, pd.Categorical], dates: Dates | None) -> "Segments":
        """These columns with the calendar of these dates, in place of any other's."""
        if not isinstance(columns, Segments):
            return cls(columns, dates)
        return columns if columns.dates is dates else cls(columns.own, dates)

    def __contains__(self, name: object) -> bool:
        if name in self.own:
            return True
        if not (self._calendar and isinstance(name, str) and name in CALENDAR):
            return False
        return self._own_name(name) is None and self._calendar.gives(name)

    def __iter__(self) -> Iterator[str]:
        yield from self.own
        yield from (name for name in CALENDAR if name not in self.own and name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> pd.Categorical:
        if name in self.own:
            return self.own[name]
        if name not in self or self._calendar is None or self.dates is None:
            raise KeyError(name)
        if name not in self._worked_out:
            self._worked_out[name] = self._calendar.labels(name, self.dates)
        return self._worked_out[name]

    def select(self, keep: Bools) -> "Segments":
        """The same columns for the baskets where `keep` is true."""
        own = {name: labels[keep] for name, labels in self.own.items()}
        return Segments(own, None if self.dates is None else self.dates[keep], self._calendar)

    def in_time_order(self, name: str) -> pd.Categorical | None:
        """A calendar column, or the file's own that takes its place, if there is either."""
        if (own := self._own_name(name)) is None:
            return self.get(name)
        labels, order = self.own[own], [label.casefold() for label in CALENDAR[name]]

        def place(label: str) -> float:
            if label.isdecimal():
                return int(label)
            starts = (full.startswith(label.casefold()) for full in order)  # "Mon" is Monday
            return next((place for place, is_it in enumerate(starts) if is_it), np.inf)

        return labels.reorder_categories(sorted(labels.categories, key=place))

    def check_calendar(self, wanted: str) -> None:
        """If a user named a calendar column that this file cannot give, say what it lacks."""
        name = wanted.strip().capitalize()
        if name in CALENDAR and name not in self and self._own_name(name) is None:
            lacking = "time" if name in (HOUR, DAYPART) else "date"
            raise InputError(
                f"{name} needs a {lacking} column, and the data has none. "
                f"Export it with the {lacking} of each sale."
            )

    def _own_name(self, name: str) -> str | None:
        return next((own for own in self.own if own.strip().casefold() == name.casefold()), None)


def _seconds(dates: Dates) -> Ints:
    return dates.astype("datetime64[s]", copy=False).view(np.int64)
