"""Names as people type them: of products, charges, stores and categories."""

import re
import unicodedata

import numpy as np
import pandas as pd

from arm_dash.reading.cells.columns import Column
from arm_dash.reading.vocabulary import (
    CHARGE_QUALIFIERS,
    CHARGE_WORDS,
    CHARGES_WHEN_ALONE,
    CHARGES_WHEN_LAST,
)

__all__ = ["is_charge", "labels_from", "name_key", "tidy_name"]

_WORD = re.compile(r"[^\W\d]+")
_DETAILS = re.compile(r"([:(]| [-–] ).*")  # as in "Shipping (Royal Mail)"
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ufffe\uffff]")


def tidy_name(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def name_key(name: str) -> str:
    """What two tidy names share if they differ only in letter case or width."""
    return (name if name.isascii() else unicodedata.normalize("NFKC", name)).casefold()


def is_charge(name: str) -> bool:
    """Whether a name is all about postage, a fee, a tip, a discount or an adjustment.

    >>> is_charge("Next Day Carriage"), is_charge("FRENCH CARRIAGE LANTERN")
    (True, False)
    """
    name = name.lower()
    if name in CHARGES_WHEN_ALONE:
        return True
    words = _WORD.findall(_DETAILS.sub("", name))
    if CHARGE_WORDS.isdisjoint(words):
        return False
    qualified = all(word in CHARGE_WORDS or word in CHARGE_QUALIFIERS for word in words)
    return qualified or words[-1] in CHARGES_WHEN_LAST


def labels_from(column: Column) -> pd.Categorical:
    """Labels in their commonest spelling. Code -1 and the empty text are missing."""
    counts = np.bincount(column.codes + 1, minlength=len(column.values) + 1)[1:]
    texts = [tidy_name(text) for text in column.text.to_pylist()]
    keys = [name_key(text).rstrip(".") for text in texts]
    shown: dict[str, str] = {}
    for value in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        shown.setdefault(keys[value], texts[value])
    names = sorted(set(shown.values()) - {""})
    places = {name: place for place, name in enumerate(names)}
    renumbered = np.array([*(places.get(shown.get(key, ""), -1) for key in keys), -1], np.int32)
    return pd.Categorical.from_codes(renumbered[column.codes], pd.Index(names, dtype="str"))
