"""Numbers in their regional spellings: 1,234.50, 1.234,50 €, (12), 12- and so on."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.arrays import Bools, Floats
from arm_dash.errors import InputError

LETTER = r"[^\x00-@\[-`{-¿]"  # roughly, and spelled so that both re and Arrow understand it

_PLAIN = r"^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$"
_SIGN = "[$£¥€₹₽₩₫₺₴₪฿₱¤]"
_CODE = (
    "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|BRL|MXN|PLN|SEK|NOK|DKK|CZK|HUF|RUB|TRY|VND|IDR|ZAR"
)
_SIGN_OF = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_BEFORE = rf"(?:[A-Z]{{0,2}}{_SIGN}|{_CODE}|R[spM]?\.?|[Kk]r\.?|Fr\.?)"
_AFTER = rf"(?:{LETTER}{{1,5}}\.?|{_SIGN}|%)"
_WRITTEN = (
    rf"^'?(?P<before>[-+(]?\s*{_BEFORE}?\s*[-+(]?)\s*"
    r"(?P<digits>\d+(?:[.,' ]\d+)*[.,]?|[.,]\d+)(?P<exponent>[eE][-+]?\d{1,2})?(?:[.,]-+)?"
    rf"\s*(?P<after>[-)]?\s*{_AFTER}?\s*[-)]?)$"
)
_MADE_A_DATE = rf"^\d\d?(-|\. ?){LETTER}{{3}}$"  # Excel turns 3.1 into 03-Jan
_VALID = {
    "point": r"^(\d*|[1-9]\d{0,2}([,' ]\d{2,3})*[,' ]\d{3})(\.\d*)?$",
    "comma": r"^(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d*)?$",
}
_LOOKALIKES = str.maketrans("−–—’٫٬\xa0\u202fŁ", "---'.,  £", "\u200b\ufeff")  # Ł: cp1250's £


def matches(texts: pa.Array, pattern: str) -> Bools:
    """Which texts hold the pattern, in any letter case."""
    return np.asarray(pc.match_substring_regex(texts, pattern, ignore_case=True))


def is_among(texts: pa.Array, wanted: Collection[str]) -> Bools:
    return np.asarray(pc.is_in(texts, pa.array(wanted, texts.type)))


def plain_digits(texts: pa.Array) -> pa.Array:
    """Texts with full-width and other digits, no-break spaces and typographic signs as ASCII."""
    special = pc.invert(pc.string_is_ascii(texts))
    if not pc.any(special).as_py():
        return texts
    plain = [
        re.sub(r"\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", text))
        for text in texts.filter(special).to_pylist()
    ]
    plain = [text.translate(_LOOKALIKES) for text in plain]
    return pc.replace_with_mask(texts, special, pa.array(plain, texts.type))


def is_number(text: str) -> bool:
    """Whether a cell of unknown meaning is a number. A code such as R12 or 85123A is not."""
    if not (written := re.match(_WRITTEN, text.translate(_LOOKALIKES))):
        return False
    digits = written["digits"]
    lettered = re.search("[a-zA-Z]", written["before"] + written["after"])
    if lettered and digits.isdecimal() and " " not in text:
        return False
    return any(re.match(pattern, digits) for pattern in _VALID.values())


def parse_numbers(values: pa.Array, decimal: str | None = None) -> Floats:
    """The number in each value, or NaN. With no decimal mark given, the values settle it.

    >>> parse_numbers(pa.array(["1.234,50 €", "(2)", "3-", "tea"]), "comma").tolist()
    [1234.5, -2.0, -3.0, nan]
    """
    decimal = decimal or decimal_evidence(values) or "point"
    plain = matches(values, _PLAIN if decimal == "point" else r"^-?\d+$")
    written = ~plain & np.asarray(pc.not_equal(values, ""))
    numbers = np.full(len(values), np.nan)
    numbers[plain] = values.filter(plain).cast(pa.float64()).to_numpy()
    if written.any():
        numbers[written] = _parse_written(values.filter(written), decimal)
    numbers[np.abs(numbers) > 1e30] = np.nan
    return numbers


def _parse_written(texts: pa.Array, decimal: str) -> Floats:
    parts = pc.extract_regex(plain_digits(texts), _WRITTEN)
    before, digits, exponent, after = (part.fill_null("") for part in parts.flatten())
    valid = matches(digits, _VALID[decimal]) & matches(digits, r"\d")
    valid &= ~matches(texts, _MADE_A_DATE)
    digits = pc.replace_substring_regex(digits, "[,' ]" if decimal == "point" else "[.' ]", "")
    digits = pc.replace_substring(digits, ",", ".")
    written = pc.binary_join_element_wise(digits, exponent, pa.scalar("", digits.type))
    numbers = np.full(len(texts), np.nan)
    numbers[valid] = written.filter(valid).cast(pa.float64()).to_numpy()
    return np.where(matches(before, "[-(]") | matches(after, "-"), -numbers, numbers)


def decimal_evidence(values: pa.Array) -> str | None:
    """The decimal mark under which more of the values are numbers, if there is one."""
    marked = values.filter(matches(values, "[.,]"))
    if not len(marked):
        return None
    if matches(marked, _PLAIN).all() and matches(marked, r"\.\d\d?$").any():
        return "point"
    point, comma = (int(np.isnan(parse_numbers(marked, mark)).sum()) for mark in _VALID)
    return None if point == comma else "point" if point < comma else "comma"


def depends_on_mark(values: pa.Array) -> str | None:
    """A value, such as 1,250, that is another number under each decimal mark."""
    values = values.filter(matches(values, r"[.,]\d{3}"))
    point, comma = (parse_numbers(values, mark) for mark in _VALID)
    differing = np.flatnonzero(np.abs(point - comma) > 0)
    return str(values[differing[0]]) if len(differing) else None


def currencies_in(values: pa.Array) -> set[str]:
    """The currency signs and codes that stand beside the numbers.

    >>> sorted(currencies_in(pa.array(["$4", "4,50 €", "EUR 3", "12"])))
    ['$', '€']
    """
    found = pc.extract_regex(values, f"(?P<sign>{_SIGN}|{_CODE})").flatten()[0].drop_null()
    return {_SIGN_OF.get(sign, sign) for sign in pc.unique(found).to_pylist()}


def check_not_rounded(ids: pa.Array, name: str, what: str) -> None:
    """Refuse ids that a spreadsheet has shortened."""
    some = ids.filter(pc.match_substring(ids, "+"))
    if len(rounded := some.filter(matches(some, r"^\d([.,]\d+)?e\+[1-9]\d$"))):
        raise InputError(
            f'The ids in "{name}" were rounded to numbers such as {rounded[0]}, so different '
            f"{what} look alike. Export the file again, and do not save it from a spreadsheet."
        )
