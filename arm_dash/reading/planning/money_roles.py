"""Finding the columns of quantity, amount, profit and cost."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from arm_dash.arrays import Ints
from arm_dash.reading.planning.casting import Cast
from arm_dash.reading.planning.headers import is_personal, squash
from arm_dash.reading.planning.profiles import (
    Profile,
    agreement,
    combined,
    determines,
    distinct_count,
)

__all__ = ["find_money", "unit_or_line"]

_MOST_COLUMNS = 12
_WRITTEN_AS_MONEY = r"[.,]\d\d(?!\d)|[$£¥€₹₽₩₫₺]"
_OTHER_NUMBERS = re.compile(
    "disc|tax|vat|iva$|mwst|rabat|fee|ship|tip|weight|rating|score|stars|seat|size|course|stock"
)


def find_money(cast: Cast) -> None:
    item, baskets = cast.roles["item"][0], cast.baskets()

    def unknown_numbers() -> list[Profile]:
        numbers = [p for p in cast.unnamed() if p.kind == "number" and not is_personal(p.name)]
        return [p for p in numbers if not _OTHER_NUMBERS.search(squash(p.name))][:_MOST_COLUMNS]

    def per_line(columns: Sequence[Profile]) -> list[Profile]:
        return [p for p in columns if p.kind == "number" and not _is_per_basket(p, baskets, item)]

    cast.settle("quantity", (p for p in cast.named("quantity") if np.isfinite(p.numbers).any()))
    cast.settle("amount", per_line(cast.named("total") + cast.named("price")))
    cast.settle("profit", per_line(cast.named("profit")))
    cast.settle("cost", per_line(cast.named("cost")))
    if "quantity" not in cast.roles:
        cast.settle("quantity", [_quantity_by_values(unknown_numbers(), baskets, item)])
    if "amount" not in cast.roles:
        money = per_line([p for p in unknown_numbers() if np.mean(p.numbers > 0) > 0.6])
        cast.settle("amount", [_amount_by_values(money, item, cast.one("quantity"))])


def unit_or_line(cast: Cast, role: str) -> str | None:
    """Whether money is for a unit or for the line: by the values, else by the column's name."""
    if not (money := cast.one(role)):
        return None
    if quantity := cast.one("quantity"):
        stays, follows = _response_to_quantity(money, quantity, cast.roles["item"][0])
        margin = 2 if money.role else 0
        if stays > 3 * follows + margin or follows > 3 * stays + margin:
            return "unit" if stays > follows else "line"
    if money.role == "cost":
        return "line" if re.search("total|goods|cogs", squash(money.name)) else "unit"
    return "unit" if money.role == "price" or (quantity and not money.role) else "line"


def _response_to_quantity(money: Profile, quantity: Profile, item: Profile) -> tuple[int, int]:
    """When one product's quantity differs: how often the money stays, and how often it follows."""
    order = np.argsort(item.codes, kind="stable")
    with np.errstate(all="ignore"):
        change, expected = (np.diff(np.log(np.abs(p.numbers[order]))) for p in (money, quantity))
        telling = (np.diff(item.codes[order]) == 0) & np.isfinite(change + expected)
    change, expected = change[telling], expected[telling]
    stays, follows = (np.abs(change - goal) < np.abs(expected) / 4 for goal in (0, expected))
    return int(stays.sum()), int(follows.sum())


def _quantity_by_values(numbers: Sequence[Profile], baskets: Ints, item: Profile) -> Profile | None:
    """One of two columns whose product is a third, or else small whole numbers."""

    def is_fixed(column: Profile) -> bool:
        return any(determines(groups, column.codes, 0.98) for groups in (item.codes, baskets))

    for *factors, _ in _multiplications(numbers):
        return min(factors, key=lambda p: (not p.is_count, is_fixed(p), p.is_fractional))

    def fits(column: Profile) -> bool:
        if not column.is_count or column.numbers_lines(baskets):
            return False
        return bool(np.mean(np.abs(column.numbers) == 1) > 0.8) or not is_fixed(column)

    counts = filter(fits, numbers)
    return max(counts, key=lambda p: (p.distinct > 1, np.mean(p.numbers == 1)), default=None)


def _amount_by_values(
    money: Sequence[Profile], item: Profile, quantity: Profile | None
) -> Profile | None:
    """A total that is the quantity times a price, or else the likeliest column of money."""
    sums = _multiplications([quantity, *money]) if quantity else ()
    found = [total for factor, _, total in sums if factor is quantity]
    lines = combined([part.codes for part in (item, quantity) if part])

    def follows_the_product(column: Profile) -> bool:
        is_round = column.distinct > 1 and not np.nansum(column.numbers % 10)
        same, pairs = agreement(lines, column.codes)
        return (column.has_fractions or is_round) and same >= 0.3 * pairs

    if not found:
        found = [column for column in money if column.share(_WRITTEN_AS_MONEY) > 0.8]
        found += filter(follows_the_product, money)
    # Of a cost, a price and a total, the last is the largest. A tax rate has too few values.
    fewest = min(3, max((column.distinct for column in found), default=0) / 4)
    varied = [column for column in found if column.distinct > fewest]
    return max(varied, key=lambda column: np.nanmean(column.numbers), default=None)


def _is_per_basket(money: Profile, baskets: Ints, item: Profile) -> bool:
    """Whether this is the order's total, repeated on its lines or given on one of them."""
    same, pairs = agreement(baskets, money.codes)
    if not pairs:
        return bool(distinct_count(baskets) < 0.9 * len(baskets) and money.filled.mean() < 0.9)
    is_constant = same >= 0.98 * pairs and money.distinct > 1
    return is_constant and not determines(item.codes, money.codes, 0.9)


def _multiplications(numbers: Sequence[Profile]) -> Iterator[tuple[Profile, ...]]:
    """The triples of columns in which the first times the second is the third."""
    for triple in permutations(numbers, 3):
        a, b, c = (np.abs(column.numbers[:500]) for column in triple)
        telling = (a != 1) & (b != 1) & (a * b > 0)
        holds = (np.abs(a * b - c) < 0.011 + c / 200)[telling]
        if triple[0].distinct > 1 and len(holds) and holds.mean() > 0.7:
            yield triple
