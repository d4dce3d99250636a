"""Dates and times in their regional spellings. The time is the one on the shop's own clock."""

import operator
import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.arrays import Bools, Dates, Ints
from arm_dash.reading.checks import HALF, SPAN_LINES
from arm_dash.reading.numbers import LETTER, matches, parse_numbers, plain_digits
from arm_dash.reading.vocabulary import MONTHS
from arm_dash.threads import in_threads, spans

DAY = 24 * 3600
_SHARE_OF_A_DAY = r"^0[.,]\d+$"  # how Excel holds a time
# Times that only a heading tells from other cells: 0.58, 1402, 140236 and 2pm.
BARE_TIME = rf"{_SHARE_OF_A_DAY}|^([01]?\d|2[0-3])([0-5]\d){{1,2}}(\.0)?$|^\d\d? ?[ap]m$"
_START = np.datetime64("1900-01-01", "s")  # seconds count from here, so 0 can mean unknown
_UNIX_START, _EXCEL_START = 25_567 * DAY, -2 * DAY

_HALF = r"[ap]\.? ?m\.?|上午|下午|午前|午後|오전|오후"
_TIME = (
    rf"(?P<early>{_HALF})?\s*(?P<hour>\d{{1,2}})[:.h时時](?P<minute>\d\d)分?"
    rf"(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?\s*(?P<late>{_HALF})?"
)
_ZONE = r"\s*(?:[a-z]{1,4})?\s*(?:[-+]\d\d?:?\d{0,2})?(?:\s*(?:[a-z][a-z/_ -]+|[(\[].*[)\]]))?"
_WEEKDAY = rf"(?:{LETTER}{{2,}}\.?,?\s+)??"
_PART = rf"\d{{1,4}}|{LETTER}{{3,}}"
_GAP = r"(?:st|nd|rd|th|er)?(?: de | del |[-/.,\s年月년월]+)"
_DATE = (
    rf"(?i)^'?{_WEEKDAY}(?P<first>{_PART})(?P<gap>{_GAP})(?P<middle>{_PART}){_GAP}"
    rf"(?P<last>\d{{1,4}})[日일.]?(?: ?г\.)?(?:(?:[t,\s_-]+|\s+(?:at|à|um)\s+){_TIME}{_ZONE}|z)?$"
)
_COMPACT = r"^((?:19|20)\d\d)([01]\d)([0-3]\d)"
_COMPACT_TIME = r"T?(\d\d)(\d\d)(\d\d)$"
_FIRST_TEXTS = 20  # tell whether the quick way is worth trying
_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?)?$"


class ParsedDates(NamedTuple):
    """Each value under both orders. They are one array where the order does not come into it."""

    day_first: Ints
    month_first: Ints
    dotted: bool = True  # 03.04.2026: no country writes this with the month first


def as_dates(seconds: Ints) -> Dates:
    return np.where(seconds > 0, _START + seconds, np.datetime64("NaT", "s"))


def parse_dates(values: pa.Array) -> ParsedDates:
    """The moment in each value, in seconds from 1900, or 0."""
    slices = [values[start:stop] for start, stop in spans(len(values), SPAN_LINES)]
    days, months, dotted = zip(*in_threads("Reading dates", _parse_texts, slices), strict=True)
    day_first, is_plain = np.concatenate(days), all(map(operator.is_, days, months))
    return ParsedDates(day_first, day_first if is_plain else np.concatenate(months), all(dotted))


def _parse_texts(texts: pa.Array) -> ParsedDates:
    if all(re.match(_ISO, text) for text in texts[:_FIRST_TEXTS].to_pylist() if text):
        with suppress(pa.ArrowInvalid):  # a zone, a total row or another spelling further down
            known = pc.if_else(pc.equal(texts, ""), None, texts).cast(pa.timestamp("s"))
            seconds = known.cast(pa.int64()).fill_null(-_UNIX_START).to_numpy() + _UNIX_START
            return ParsedDates(seconds := seconds.clip(0), seconds)
    texts = plain_digits(texts)
    texts = pc.replace_substring_regex(texts, _COMPACT + _COMPACT_TIME, r"\1\2\3 \4:\5:\6")
    texts = pc.replace_substring_regex(texts, rf"{_COMPACT}($|\s)", r"\1-\2-\3\4")
    parts = _fields(texts, _DATE)
    first, middle, last = (_whole(parts[name]) for name in ("first", "middle", "last"))
    named_first, named_middle = _month(parts["first"]), _month(parts["middle"])
    year_first = first > 31
    year = np.where(year_first, first, last)
    year = np.where(year < 100, year + np.where(year < 70, 2000, 1900), year)
    year[~year_first & ~matches(parts["last"], r"^\d\d(\d\d)?$")] = 0
    month = np.where(named_first > 0, named_first, np.maximum(named_middle, middle))
    day = np.where(year_first, last, np.where(named_first > 0, middle, first))
    clock = _seconds(parts)
    day_first = _moments(year, month, day, clock)
    day_first[day_first == 0] = _serial_dates(texts.filter(day_first == 0))
    swappable = ~year_first & (first > 0) & (middle > 0)
    if not swappable.any():
        return ParsedDates(day_first, day_first)
    month_first = np.where(swappable, _moments(year, day, month, clock), day_first)
    dotted = bool(matches(parts["gap"], r"\.")[swappable].all())
    return ParsedDates(day_first, month_first, dotted)


def parse_times(values: pa.Array) -> Ints:
    """Seconds since midnight, or 0.

    >>> parse_times(pa.array(["930", "1402", "2 PM", "9999"])).tolist()
    [34200, 50520, 50400, 0]
    """
    texts = pc.replace_substring_regex(plain_digits(values), r"(?i)^(\d\d?) ?([ap]m)$", r"\1:00 \2")
    texts = pc.replace_substring_regex(texts, r"^(\d{3,6})\.0$", r"\1")
    is_digits, is_share = matches(texts, r"^\d{1,6}$"), matches(texts, _SHARE_OF_A_DAY)
    seconds = _seconds(_fields(texts, rf"(?i)(?:^|[\st]){_TIME}{_ZONE}$"))
    if is_digits.sum() > (seconds > 0).sum():  # the usual length tells HH from HHMM and HHMMSS
        clock = _whole(texts.filter(is_digits))
        clock = clock * 100 ** (2 - int(np.searchsorted([100, 10_000], np.median(clock), "right")))
        hour, minute, second = clock // 10_000, clock // 100 % 100, clock % 100
        is_real = (hour < 24) & (minute < 60) & (second < 60)
        seconds[is_digits] = (hour * 3600 + minute * 60 + second) * is_real
    elif is_share.sum() > (seconds[~is_share] > 0).sum():  # beside 9.15, 0.30 is half past midnight
        shares = parse_numbers(pc.replace_substring(texts.filter(is_share), ",", "."), "point")
        seconds[is_share] = np.minimum((shares * DAY).round(), DAY - 1)
    return seconds


def unscrambled(seconds: Ints, is_typed: Bools) -> Ints:
    """Dates as they were written, before a spreadsheet of another country converted those it could.

    They come in the file's order, and change only if they then jump about far less.
    """
    dates = as_dates(seconds)
    months = dates.astype("datetime64[M]")
    year, month = months.view(np.int64) // 12 + 1970, months.view(np.int64) % 12 + 1
    day, clock = (dates - months).astype("timedelta64[D]").view(np.int64) + 1, seconds % DAY
    # It took 02/01/23 for the 2nd of January, or for the 23rd of January 2002.
    readings = [_moments(year, day, month, clock), _moments(day + 2000, year % 100, month, clock)]

    whole = [np.where(is_typed, seconds, one) for one in readings if one[~is_typed].all()]
    best = min(whole, key=_jumps, default=seconds)
    return best if _jumps(best) < HALF * _jumps(seconds) else seconds


def _jumps(seconds: Ints) -> int:
    return int(np.abs(np.diff(seconds)).sum())


def is_date(text: str) -> bool:
    """Whether a cell of unknown meaning is a date. A bare number is not."""
    if not (found := re.match(_DATE, text)):
        return False
    parts = found.group("first", "middle", "last")
    numbers = sorted(int(part) for part in parts if part.isdecimal())
    named = [part for part in parts if re.match("|".join(MONTHS), part, re.IGNORECASE)]
    if len(numbers) + len(named) < 3 or len(named) > 1 or (not named and found["gap"] in ", "):
        return False
    year = numbers[-1] < 100 or 1900 < numbers[-1] < 2200
    written_year = len(parts[2]) in (2, 4) if len(parts[0]) != 4 or named else len(parts[2]) < 3
    return year and written_year and numbers[-2] <= 31 and (bool(named) or numbers[0] <= 12)


def is_time(text: str) -> bool:
    return ":" in text and bool(re.fullmatch(_TIME, text, re.IGNORECASE))


def _fields(texts: pa.Array, pattern: str) -> dict[str, pa.Array]:
    parts = pc.extract_regex(texts, pattern)
    fields = zip(parts.type, parts.flatten(), strict=True)
    return {field.name: part.fill_null("") for field, part in fields}


def _whole(texts: pa.Array) -> Ints:
    numbers: Ints = pc.if_else(pc.ascii_is_decimal(texts), texts, "0").cast(pa.int64()).to_numpy()
    return numbers


def _month(texts: pa.Array) -> Ints:
    words = pc.dictionary_encode(texts)
    months = np.zeros(len(words.dictionary), np.int64)
    if matches(words.dictionary, LETTER).any():
        for month, starts in enumerate(MONTHS, 1):
            months[matches(words.dictionary, f"^({starts})")] = month
    return months.take(np.asarray(words.indices))


def _seconds(parts: dict[str, pa.Array]) -> Ints:
    hour = _whole(parts["hour"])
    for half in (parts["early"], parts["late"]):
        if pc.any(pc.not_equal(half, "")).as_py():
            hour = np.where(matches(half, "."), hour % 12 + 12 * matches(half, "p|下|後|후"), hour)
    return hour * 3600 + _whole(parts["minute"]) * 60 + _whole(parts["second"])


def _moments(year: Ints, month: Ints, day: Ints, clock: Ints) -> Ints:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    real &= (year > 1900) & (year < 2200)
    return np.where(real, (days - _START).astype(np.int64) + clock, 0)


def _serial_dates(texts: pa.Array) -> Ints:
    """Excel's day numbers, and Unix times in seconds or milliseconds."""
    numbers = parse_numbers(pc.replace_substring(texts, ",", "."), "point")
    ranges = ((3e4, 7e4), (5e8, 4e9), (5e11, 4e12))
    kinds = [(numbers > low) & (numbers < high) for low, high in ranges]
    seconds = [numbers * DAY + _EXCEL_START, numbers + _UNIX_START, numbers / 1000 + _UNIX_START]
    return np.select(kinds, seconds).round().astype(np.int64)
