"""Finding the two columns that a table of lines cannot do without: the basket and the product."""

import re
from collections.abc import Sequence

import numpy as np

from arm_dash.arrays import Ints
from arm_dash.reading.planning.casting import Cast
from arm_dash.reading.planning.headers import squash
from arm_dash.reading.planning.profiles import (
    Profile,
    agreement,
    combined,
    determines,
    distinct_count,
)

__all__ = ["find_item_and_basket"]

_NO_BASKET = (
    "No column identifies a basket. This looks like a summary by product. Export the line items "
    "with their receipt or order numbers instead, or choose the basket column."
)
_NO_ITEM = "No column names the products. Choose the product column, or export the line items."
_TILL = re.compile(
    "(till|register|terminal|lane|kass[ae]|caisse|ca[ij]x?a|cassa)(id|n[or]|number)?"
)
_FREE_TEXT = re.compile("note|notiz|comment|message|remark|modifier|variation")


def find_item_and_basket(cast: Cast) -> None:
    names = [p for p in cast.named("item") if p.kind == "word" and p.filled.mean() > 0.2]
    cast.settle("item", sorted(names, key=lambda profile: profile.distinct < 2))
    # Failing a name, a code stands for the product while the basket is looked for.
    codes = sorted(cast.named("item") + cast.named("code"), key=lambda profile: -profile.distinct)
    product = cast.one("item") or next(iter(codes), None)
    if is_guessed := "basket" not in cast.roles:
        cast.settle("basket", _basket(cast, product))
    if not cast.roles.get("basket"):
        raise cast.question(_NO_BASKET, "basket")
    if "item" not in cast.roles:
        name = _item_by_values(cast.unnamed(), cast.baskets())
        if name and product and product.numbers_lines(cast.baskets()):
            product = None
        cast.settle("item", [name if not product or _is_name_for(name, product) else product])
        cast.settle("item", cast.named("categories"))
    if not (item := cast.one("item")) or item in cast.roles["basket"]:
        raise cast.question(_NO_ITEM, "item")
    store = cast.one("store")
    if store and store.distinct > 1 and _follows_product(store, item, cast):
        cast.roles["store"] = []  # a shelf or a seller: splitting by it would break up baskets
    if len(cast.roles["basket"]) == 1:
        baskets = cast.baskets()
        cast.settle("store", (p for p in cast.unnamed() if _cuts_receipts(p, baskets, item)))
        if is_guessed:
            cast.roles["basket"] += [p for p in cast.unnamed() if _is_counting_till(p, cast)][:1]


def _basket(cast: Cast, product: Profile | None) -> Sequence[Profile | None]:
    ids = [p for p in cast.named("basket") if not p.has_fractions and p.kind != "date"]
    grouping = [p for p in ids if p.repeats > 0.02 and (p.distinct > 1 or len(ids) == 1)]
    if grouping:
        return [min(grouping, key=lambda profile: profile.kind == "word")]
    customer, date, time = cast.one("customer"), cast.one("date"), cast.one("time")
    found = _basket_by_values(cast, product)
    if found and (found.is_sequence or not (customer and date)):
        return [found]
    # A named id that never repeats may only number the lines, or be shuffled through a huge file.
    ids = [profile for profile in ids if profile.is_surely_named]
    if date and (customer or time or date.has_times):
        key = [customer, date] if customer else [cast.one("store"), date, time]
        codes = combined([part.codes for part in key if part])
        if not ids or distinct_count(codes) < 0.9 * len(codes):
            return key
    return ids[:1] or [customer if customer and customer.repeats > 0.02 else None]


def _basket_by_values(cast: Cast, product: Profile | None) -> Profile | None:
    """The finest grouping of rows in which products seldom repeat."""
    others, date = cast.free(), cast.one("date")

    def fits(ids: Profile) -> bool:
        if not _may_be_ids(ids):
            return False
        items = product or _item_by_values([p for p in others if p is not ids], ids.carried)
        if not items or _are_twins(ids, items):
            return False
        if ids.is_sequence:
            return True
        if ids.kind == "word" or ids.is_count or determines(items.codes, ids.codes):
            return False
        lines = combined([part.carried for part in (ids, items, date) if part])
        return items.repeats > 0 and distinct_count(lines) > 0.6 * len(lines)

    def merit(ids: Profile) -> tuple[bool, bool, int, int]:
        # A code that goes with a name belongs to a product or a person.
        has_name = any(p.kind == "word" and p.distinct > 2 and _are_twins(ids, p) for p in others)
        is_code = ids.kind != "word" and not has_name
        return is_code, ids.is_sequence, ids.runs * (ids.clumping > 0.1), ids.distinct

    return max(filter(fits, cast.unnamed()), key=merit, default=None)


def _may_be_ids(column: Profile) -> bool:
    if column.is_measure or column.kind in ("date", "time") or column.repeats < 0.02:
        return False
    on_first_rows = column.filled[0] and column.distinct >= 0.9 * column.filled.sum()
    return column.distinct > 1 and bool(column.filled.mean() >= 0.9 or on_first_rows)


def _item_by_values(candidates: Sequence[Profile], baskets: Ints) -> Profile | None:
    """The most detailed column that varies within baskets, names before codes."""

    def fits(column: Profile) -> bool:
        if column.kind not in ("word", "code", "number") or _FREE_TEXT.search(squash(column.name)):
            return False
        same, pairs = agreement(baskets, column.codes)
        numbers_rows = column.kind == "number" and not column.repeats and len(baskets) > 12
        varies = same <= 0.7 * pairs and column.filled.mean() > 0.5
        return varies and not numbers_rows and not column.numbers_lines(baskets)

    fitting = [p for p in filter(fits, candidates) if not p.is_measure or len(candidates) == 1]
    fitting = [profile for profile in fitting if profile.repeats] or fitting
    codes = [p for p in fitting if p.is_code and p.repeats > 0.3 and not p.is_count]

    def is_category(words: Profile) -> bool:
        finer = (code for code in codes if code.distinct > 2 * words.distinct)
        return any(determines(code.codes, words.codes) for code in finer)

    names = [profile for profile in fitting if profile.kind == "word" and not is_category(profile)]
    return max(names or fitting, key=lambda p: (p.distinct, len("".join(p.examples))), default=None)


def _is_name_for(name: Profile | None, code: Profile) -> bool:
    if not name or name.kind != "word":
        return False
    return not code.repeats or code.is_count or determines(name.codes, code.codes, 0.8)


def _follows_product(store: Profile, item: Profile, cast: Cast) -> bool:
    receipts = combined([part.carried for part in cast.roles["basket"]])
    same, pairs = agreement(item.codes, store.codes)
    return same == pairs > 10 and not determines(receipts, store.codes)


def _cuts_receipts(store: Profile, baskets: Ints, item: Profile) -> bool:
    """Whether a column parts many receipt numbers into separate stretches of rows."""
    if store.is_fractional or not 1 < store.distinct <= 500 or not store.filled.all():
        return False
    if store.clumping < (0.5 if store.is_count else 0.15):
        return False
    cut = combined([baskets, store.codes])
    parts, stretches = distinct_count(cut), 1 + np.count_nonzero(np.diff(cut))
    are_whole = stretches <= 1.02 * parts and 1.2 * distinct_count(baskets) < parts < 0.7 * len(cut)
    return bool(are_whole) and not determines(item.codes, store.codes, 0.9)


def _is_counting_till(till: Profile, cast: Cast) -> bool:
    """Whether a column names tills that each number their own receipts."""
    if not _TILL.fullmatch(squash(till.name)) or not till.filled.all():
        return False
    baskets = cast.baskets()
    return distinct_count(combined([baskets, till.codes])) > 1.2 * distinct_count(baskets)


def _are_twins(first: Profile, second: Profile) -> bool:
    return determines(first.codes, second.codes, 0.9) and determines(second.codes, first.codes, 0.9)
