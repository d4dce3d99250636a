"""Finding the columns that describe a product or a basket, and never those about people."""

import re

import numpy as np

from arm_dash.arrays import Ints
from arm_dash.reading.planning.casting import Cast
from arm_dash.reading.planning.headers import is_personal, squash
from arm_dash.reading.planning.profiles import Profile, agreement, determines, distinct_count
from arm_dash.reading.vocabulary import CANCELLED, RETURN, is_flag

__all__ = ["find_labels", "is_status"]

_STATUS_OF_A_PERSON = re.compile("marital|customer|member|loyal|employ|account")
_MEANINGLESS_NAME = re.compile(r"(column|col|field|var|[a-z])?\d*")


def find_labels(cast: Cast) -> None:
    item, baskets = cast.roles["item"][0], cast.baskets()

    def unknown() -> list[Profile]:
        return [profile for profile in cast.unnamed() if not is_personal(profile.name)]

    cast.settle("code", (p for p in cast.named("code") if p.repeats))
    cast.settle("code", (p for p in cast.named("item") + unknown() if _is_code_for(p, item)))
    if cast.one("quantity") or cast.one("amount"):  # only credits need a guessed customer
        customers = [profile for profile in unknown() if _is_customer(profile, baskets)]
        cast.settle("customer", sorted(customers, key=lambda profile: -profile.distinct))
    cast.settle("categories", (p for p in cast.free() if _is_category(p, item, baskets)))
    cast.settle("segments", (p for p in cast.free() if _is_segment(p, baskets)))


def is_status(column: Profile) -> bool:
    name = squash(column.name)
    if column.role == "flag":
        is_mark = column.kind == "date" or (column.kind == "word" and column.distinct < 4)
        return is_mark or all(map(is_flag, column.examples))
    if column.role == "status" or name.endswith("status"):
        return not _STATUS_OF_A_PERSON.search(name)
    if column.role not in (None, "categories") or column.kind != "word" or is_personal(name):
        return False
    # Products and categories change from line to line, and one may be called "Draft".
    if column.distinct > (6 if column.clumping > 0.3 else 3):
        return False
    words = {word.casefold() for word in column.column.values.to_pylist()} - {"draft"}
    return any(re.match(CANCELLED, word) or re.match(RETURN, word) for word in words)


def _is_code_for(code: Profile, item: Profile) -> bool:
    if not code.is_code or item.kind != "word" or code.distinct < 0.6 * item.distinct:
        return False
    return determines(item.codes, code.codes, 0.9) and determines(code.codes, item.codes, 0.5)


def _is_customer(ids: Profile, baskets: Ints) -> bool:
    """Ids that hold for a whole basket and come back later: too many to be tills or stores."""
    if not ids.is_code or ids.is_count or ids.runs == ids.distinct:
        return False
    are_many = ids.distinct > min(distinct_count(baskets) / 5, 50)
    counts_up = ids.runs > 10 and ids.is_sequence
    return are_many and not counts_up and determines(baskets, ids.codes, 0.99)


def _is_category(column: Profile, item: Profile, baskets: Ints) -> bool:
    same, pairs = agreement(item.codes, column.codes)
    if column.role == "categories":
        return same >= 0.8 * pairs
    if column.role or is_personal(column.name) or column.kind != "word":
        return False
    shares = np.bincount(column.codes[column.filled]) / column.filled.sum()
    follows_product = same >= 0.97 * pairs and (shares**2).sum() ** pairs < 0.01
    is_coarser = 1 < column.distinct < item.distinct
    return follows_product and is_coarser and not determines(baskets, column.codes, 1)


def _is_segment(column: Profile, baskets: Ints) -> bool:
    same, pairs = agreement(baskets, column.codes)
    if column.role == "segments":
        return same >= 0.95 * pairs and column.is_few_labels
    # A name that we cannot read may well mean "cashier", so only a nameless column is judged.
    if not _MEANINGLESS_NAME.fullmatch(squash(column.name)) or not column.filled.all():
        return False
    are_big_groups = 1 < column.distinct <= min(8, distinct_count(baskets) / 20)
    return are_big_groups and same == pairs and column.kind == "word" and not column.share(" ")
