"""Finding a role from the values alone, for columns whose names say nothing that we know."""

import re
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from arm_dash.arrays import Bools, Ints
from arm_dash.reading.profiles import Profile, agreement, combined, determines, distinct_count

__all__ = [
    "amount_column",
    "basket_column",
    "code_column",
    "customer_column",
    "is_per_basket",
    "is_sequence",
    "is_serial_date",
    "is_timed_serial",
    "item_column",
    "quantity_column",
    "store_column",
    "unit_or_line",
]

_MOST_MONEY_COLUMNS = 12
_MONEY = re.compile(r"[.,]\d\d(?!\d)|[$£¥€₹₽₩₫₺]")


def is_serial_date(profile: Profile) -> bool:
    """Whether these numbers can be Excel day numbers, YYYYMMDD or Unix times."""
    if profile.kind not in ("number", "code"):
        return False
    return (
        sum(len(cell) >= 5 and cell[:5].isdecimal() for cell in profile.examples)
        > len(profile.examples) / 2
    )


def is_timed_serial(profile: Profile) -> bool:
    """Excel day numbers with a time of day, which no price or id resembles."""
    if not profile.has_fractions or profile.role:
        return False
    return bool(np.mean((profile.numbers > 40_000) & (profile.numbers < 50_000)) > 0.95)


def is_sequence(profile: Profile) -> bool:
    """Whether a column moves like receipt numbers: in stretches, each new or counting up."""
    if profile.clumping < 0.1 or profile.distinct < 2:
        return False
    if profile.distinct >= 0.9 * profile.runs and profile.distinct > 2:
        return True
    if profile.kind != "number":
        return False
    steps = np.diff(profile.numbers[profile.filled])
    return bool((steps == 1).sum() > 0.6 * np.count_nonzero(steps))


def basket_column(
    candidates: Sequence[Profile],
    item: Profile | None,
    others: Sequence[Profile],
    date: Profile | None,
) -> Profile | None:
    """The finest grouping of rows in which products seldom repeat."""
    names = [p for p in others if p.kind == "word" and p.distinct > 2]

    def has_a_name(profile: Profile) -> bool:  # then it is the code of a product or a person
        return any(name is not profile and _are_twins(profile, name) for name in names)

    def fits(profile: Profile) -> bool:
        if profile.is_measure or profile.kind in ("date", "time") or profile.repeats < 0.02:
            return False
        if profile.filled.mean() < 0.9 and not (
            profile.filled[0] and profile.distinct >= 0.9 * profile.filled.sum()
        ):
            return False
        if profile.distinct < 2 or (profile.kind == "word" and not is_sequence(profile)):
            return False
        products = item or item_column([p for p in others if p is not profile], profile.carried)
        if not products or _are_twins(profile, products):
            return False
        if not is_sequence(profile) and (not products.repeats or 
            _is_count(profile) or determines(products.codes, profile.codes)
        ):
            return False
        lines = combined([profile.carried, products.codes, *([date.carried] if date else [])])
        return is_sequence(profile) or distinct_count(lines) > 0.6 * len(lines)

    def merit(profile: Profile) -> tuple[bool, bool, bool, bool, int, int]:
        clumped = profile.clumping > 0.1
        coded = profile.kind != "word"
        return (
            coded and not has_a_name(profile),
            is_sequence(profile),
            clumped,
            coded,
            profile.runs if clumped else 0,
            profile.distinct,
        )

    return max(filter(fits, candidates), key=merit, default=None)


def item_column(candidates: Sequence[Profile], baskets: Ints) -> Profile | None:
    """The most detailed column that varies within baskets, names before codes."""

    def fits(profile: Profile) -> bool:
        same, pairs = agreement(baskets, profile.codes)
        varies = same <= 0.7 * pairs and profile.filled.mean() > 0.5
        counts_rows = profile.kind == "number" and not profile.repeats and len(baskets) > 12
        return (
            varies
            and profile.kind in ("word", "code", "number")
            and not counts_rows
            and not _counts_lines(profile, baskets)
        )

    fitting = [profile for profile in candidates if fits(profile)]
    coded = [p for p in fitting if not p.is_measure] or [p for p in fitting if len(candidates) == 1]
    coded = [p for p in coded if p.repeats] or coded
    most = max((profile.distinct for profile in coded), default=0)
    names = [p for p in coded if p.kind == "word"]
    # Words far fewer than the codes that determine them are categories or sizes, not names.
    names = [
        p
        for p in names
        if p.distinct > most / 2
        or not any(
            c.kind != "word"
            and c.distinct > 2 * p.distinct
            and c.repeats > 0.3
            and not _is_count(c)
            and _is_code_like(c)
            and determines(c.codes, p.codes)
            for c in coded
        )
    ]
    return max(names or coded, key=lambda p: (p.distinct, sum(map(len, p.examples))), default=None)


def store_column(candidates: Sequence[Profile], baskets: Ints, item: Profile) -> Profile | None:
    """A column that cuts many receipt numbers into separate stretches of rows."""
    total = distinct_count(baskets)
    for profile in candidates:
        if profile.is_fractional or not 1 < profile.distinct <= 500 or not profile.filled.all():
            continue
        cut = combined([baskets, profile.codes])
        parts, stretches = distinct_count(cut), 1 + np.count_nonzero(np.diff(cut))
        whole = stretches <= 1.02 * parts and parts < 0.7 * len(cut) and profile.clumping > 0.25
        if parts > 1.2 * total and whole and not determines(item.codes, profile.codes, 0.9):
            if profile.kind != "number" or not _is_count(profile) or profile.clumping > 0.5:
                return profile
    return None


def quantity_column(numeric: Sequence[Profile], baskets: Ints, item: Profile) -> Profile | None:
    """Small whole numbers, or a column whose product with a second gives a third."""
    factors = [pair[:2] for pair in _products(numeric)]
    if counted := [
        min(
            pair,
            key=lambda p: (
                not _is_count(p),
                determines(item.codes, p.codes) and p.distinct > 1,
                p.is_fractional,
            ),
        )
        for pair in factors
    ]:
        return counted[0]

    def fits(profile: Profile) -> bool:
        if not _is_count(profile) or _counts_lines(profile, baskets):
            return False
        if profile.distinct == 1:
            return bool(np.nanmax(profile.numbers) == 1)
        mostly_one = np.mean(np.abs(profile.numbers) == 1) > 0.8
        fixed = determines(item.codes, profile.codes, 0.98) or determines(
            baskets, profile.codes, 0.98
        )
        return bool(mostly_one) or not fixed

    return max(
        filter(fits, numeric), key=lambda p: (p.distinct > 1, np.mean(p.numbers == 1)), default=None
    )


def amount_column(
    numeric: Sequence[Profile], baskets: Ints, item: Profile, quantity: Profile | None
) -> Profile | None:
    """A line total that is quantity times price, else the likeliest column of money."""
    money = [
        p for p in numeric if np.mean(p.numbers > 0) > 0.6 and not is_per_basket(p, baskets, item)
    ]
    if quantity and quantity.distinct > 1:
        totals = [
            total
            for first, _, total in _products([quantity, *money], ordered=True)
            if first is quantity
        ]
        if totals:
            return max(totals, key=lambda p: np.nanmedian(p.numbers))
    lines = combined([item.codes, quantity.codes]) if quantity else item.codes

    def is_written_as_money(profile: Profile) -> bool:
        return bool(np.mean([bool(_MONEY.search(cell)) for cell in profile.examples]) > 0.8)

    def follows_the_product(profile: Profile) -> bool:
        is_round = profile.distinct > 1 and not np.nansum(profile.numbers % 10)
        same, pairs = agreement(lines, profile.codes)
        return (profile.has_fractions or is_round) and same >= 0.3 * pairs

    priced = list(filter(is_written_as_money, money))
    if all(profile.distinct > 1 for profile in priced):
        priced += filter(follows_the_product, money)
    # Of a cost, a price and a total, the last is the largest. A tax rate has too few values.
    varied = max((profile.distinct for profile in priced), default=0)
    priced = [profile for profile in priced if profile.distinct > min(varied / 4, 3)]
    return max(priced, key=lambda profile: np.nanmean(profile.numbers), default=None)


def code_column(candidates: Sequence[Profile], item: Profile) -> Profile | None:
    coded = [p for p in candidates if _is_code_like(p) and item.kind == "word"]
    return next(
        (
            p
            for p in coded
            if p.distinct > 0.6 * item.distinct
            and determines(item.codes, p.codes, 0.9)
            and determines(p.codes, item.codes, 0.6)
        ),
        None,
    )


def customer_column(candidates: Sequence[Profile], baskets: Ints, item: Profile) -> Profile | None:
    """Ids that hold for a whole basket, and recur in a few others: too many to be tills or stores."""
    total = distinct_count(baskets)

    def fits(profile: Profile) -> bool:
        if profile.kind not in ("number", "code") or profile.is_measure or _is_count(profile):
            return False
        counts_up = profile.runs == profile.distinct or (profile.runs > 10 and is_sequence(profile))
        recurring = distinct_count(baskets[profile.filled]) > profile.distinct > min(total / 5, 50)
        return recurring and determines(baskets, profile.codes, 0.99) and not counts_up

    return max(filter(fits, candidates), key=lambda p: p.distinct, default=None)


def is_per_basket(money: Profile, baskets: Ints, item: Profile) -> bool:
    """Whether this is the order's total, repeated on its lines or given on one of them."""
    same, pairs = agreement(baskets, money.codes)
    if not pairs:
        return bool(distinct_count(baskets) < 0.9 * len(baskets) and money.filled.mean() < 0.9)
    return (
        same >= 0.98 * pairs and money.distinct > 1 and not determines(item.codes, money.codes, 0.9)
    )


def unit_or_line(money: Profile, quantity: Profile, item: Profile) -> str | None:
    """When a product's quantity differs, a unit price stays and a line total follows it."""
    order = np.argsort(item.codes, kind="stable")
    value, units = np.abs(money.numbers[order]), np.abs(quantity.numbers[order])
    telling = (np.diff(item.codes[order]) == 0) & (np.abs(np.diff(units)) > 0)
    telling &= value[1:] * value[:-1] * units[1:] * units[:-1] > 0
    with np.errstate(all="ignore"):
        change = np.log(value[1:] / value[:-1])[telling]
        expected = np.log(units[1:] / units[:-1])[telling]
    stays = int((np.abs(change) < np.abs(expected) / 4).sum())
    follows = int((np.abs(change - expected) < np.abs(expected) / 4).sum())
    needed = 2 if money.role else 0
    return (
        "unit" if stays > 3 * follows + needed else "line" if follows > 3 * stays + needed else None
    )


def _are_twins(first: Profile, second: Profile) -> bool:
    return determines(first.codes, second.codes, 0.9) and determines(second.codes, first.codes, 0.9)


def _is_code_like(profile: Profile) -> bool:
    return profile.kind == "code" or (profile.kind == "number" and not profile.is_fractional)


def _is_count(profile: Profile) -> bool:
    """Mostly small, positive and whole, with 1 among the commoner values."""
    if profile.kind != "number":
        return False
    numbers = profile.numbers[profile.filled]
    usual: Bools = (numbers > 0) & (numbers <= 50) & (numbers % 1 == 0)
    return bool(
        usual.mean() > 0.55
        and np.mean(numbers == 0) < 0.2
        and np.mean(np.abs(numbers) == 1) > max(0.1, 1.2 / (profile.distinct + 3))
    )


def _counts_lines(profile: Profile, baskets: Ints) -> bool:
    """1, 2, 3 within each basket."""
    if profile.kind != "number":
        return False
    steps = np.diff(profile.numbers)[np.diff(baskets) == 0]
    return len(steps) > 2 and bool(np.mean(steps == 1) > 0.9)


def _products(
    numeric: Sequence[Profile], ordered: bool = False
) -> list[tuple[Profile, Profile, Profile]]:
    """The triples in which the first column times the second is the third."""
    found = []
    for first, second, total in permutations(numeric[:_MOST_MONEY_COLUMNS], 3):
        a, b, c = (np.abs(profile.numbers[:500]) for profile in (first, second, total))
        telling = (a != 1) & (b != 1) & (a * b > 0)
        if (
            telling.any()
            and (ordered or _is_count(first) or first.distinct > 1)
            and np.mean(np.abs(a * b - c)[telling] < 0.011 + c[telling] / 200) > 0.7
        ):
            found.append((first, second, total))
    return found
