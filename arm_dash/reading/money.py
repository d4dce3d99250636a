"""Finding the columns of quantity, amount, discount, profit and cost."""

import re
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from arm_dash.arrays import Bools, Floats
from arm_dash.reading.columns import Column
from arm_dash.reading.evidence import ENOUGH, FEW, HALF, MOST, NEARLY_ALL, Groups, spread_rows
from arm_dash.reading.headings import is_personal, names_a_key, squash
from arm_dash.reading.keys import Cast
from arm_dash.reading.options import NO_COLUMN, ReadOptions
from arm_dash.reading.platforms import Platform
from arm_dash.reading.questions import Doubt, Remarks
from arm_dash.reading.vocabulary import is_flag

__all__ = ["are_close", "find_money"]

_MOST_COLUMNS = 12  # in which to look for quantity × price = total
_ROUNDING = 0.011
_WRITTEN_AS_MONEY = r"[$£¥€₹₽₩₫₺]|[.,]\d\d$"
_OTHER_NUMBERS = re.compile("tax|vat|mwst|fee|ship|tip|weight|rating|score|size|stock|total")


def are_close(one: Floats, other: Floats) -> Bools:
    """Equal but for rounding. Unknown amounts are not."""
    return np.asarray(np.abs(one - other) < _ROUNDING + np.abs(other) / 1000)


def find_money(
    cast: Cast,
    baskets: Groups,
    options: ReadOptions,
    platform: Platform | None,
    remarks: Remarks,
    has_lines: bool,
) -> ReadOptions:
    """Settles the roles, and gives `options` with what each column of money holds."""
    item = cast.roles["item"][0]

    def per_line(*roles: str | None) -> list[Column]:
        found = [c for c in cast.named(*roles) if c.kind == "number" and (has_lines or c.table)]
        found = [column for column in found if column.role == "discount" or not column.share("%")]
        return [c for c in found if c.table or not _is_per_basket(c, baskets, item)]

    if has_lines:
        counts = [c for c in cast.named("quantity") if c.kind == "number"]
        _prove_by_arithmetic(cast, counts, per_line("total", "price"))
        cast.settle("quantity", counts)
        cast.settle("quantity", _counts_called_amounts(per_line("total"), per_line("price")))
    if "amount" not in cast.roles:
        _choose_amount(cast, per_line("total", "price"), remarks)
    cast.settle("cost", per_line("cost"))
    usual = platform.amount_per if platform and options.amount is None else None
    amount_per = options.amount_per or usual or _unit_or_line(cast, cast.one("amount"))
    cost_per = options.cost_per or _unit_or_line(cast, cast.one("cost"))
    # A margin is as often a percentage, which does not grow with the quantity.
    profits = per_line("profit")
    cast.settle("profit", (c for c in profits if c.rank < 1 or _response(cast, c) == "line"))
    discount_per = _find_discount(cast, per_line("discount"), options, platform, remarks)
    if has_lines:
        _note_what_was_passed_over(cast, remarks)
    return options.changed(amount_per=amount_per, cost_per=cost_per, discount_per=discount_per)


def _sample(column: Column) -> Floats:
    return column.numbers.at(spread_rows(len(column.codes)))


def _line_amounts(cast: Cast, money: Column) -> Floats:
    quantity = cast.one("quantity")
    is_per_unit = quantity and _unit_or_line(cast, money) == "unit"
    return _sample(money) * (
        np.nan_to_num(_sample(quantity), nan=1) if quantity and is_per_unit else 1
    )


def _is_per_basket(money: Column, baskets: Groups, item: Column) -> bool:
    """Whether this is the order's total, repeated on its lines or given on one of them."""
    if np.isnan(agreement := baskets.agreement(money.codes)):
        return baskets.total < MOST * len(baskets.rows) and money.filled < MOST
    if agreement < NEARLY_ALL or money.distinct < 2:
        return False
    return not Groups.thinned(item.codes).agreement(money.codes) >= MOST


def _prove_by_arithmetic(cast: Cast, counts: list[Column], named: list[Column]) -> None:
    """Quantity × price = total gives roles to columns whatever their headings."""
    given = cast.all("quantity")
    if len(given or counts) == 1 and (named or "amount" in cast.roles):
        return
    unnamed = [c for c in cast.unnamed() if c.kind == "number" and not is_personal(c.name)]
    pool = [*given, *counts, *cast.all("amount"), *named, *unnamed][:_MOST_COLUMNS]
    numbers = {column: np.abs(_sample(column)) for column in pool} if len(pool) > 2 else {}
    proofs = []
    for quantity, price, total in permutations(numbers, 3):
        a, b, c = numbers[quantity], numbers[price], numbers[total]
        telling = (a != 1) & (b != 1) & (a * b > 0)
        if quantity.distinct > 1 and telling.any() and are_close(a * b, c)[telling].mean() > MOST:
            merit = (quantity in given + counts, quantity.is_count, not quantity.is_measure)
            proofs.append((merit, -float(np.nanmean(a)), float(np.nanmean(c)), quantity, total))
    if proofs:
        *_, quantity, total = max(proofs, key=lambda proof: proof[:3])
        cast.settle("quantity", [quantity])
        cast.settle("amount", [] if named else [total])


def _counts_called_amounts(totals: Sequence[Column], prices: Sequence[Column]) -> list[Column]:
    """Beside a price, an "Amount" of small whole numbers that is often below it is a quantity."""
    counts = [c for c in totals if c.is_count and not c.is_measure and prices]
    return [c for c in counts if np.mean(_sample(c) < _sample(prices[0])) > HALF / 2]


def _choose_amount(cast: Cast, rivals: list[Column], remarks: Remarks) -> None:
    """What the customer paid for the line, before tax and after discounts."""
    # A bare "Rate" with a few whole values is a tax's.
    own = [
        c
        for c in rivals
        if not c.table and (c.is_surely_named or c.distinct > ENOUGH or c.is_measure)
    ]
    if not (rivals := own or [c for c in rivals if c.table]):
        return

    def standing(column: Column) -> tuple[bool, int, bool, int]:
        basis = {"net": 0, "": 1, "gross": 2}[column.hint.basis if column.hint else ""]
        return (
            not column.is_surely_named,
            basis,
            column.role == "price",
            int(column.rank),
        )

    best, *others = sorted(rivals, key=standing)
    for other in others:
        ours, theirs = _line_amounts(cast, best), _line_amounts(cast, other)
        known = np.isfinite(ours + theirs)
        same, ours, theirs = (
            are_close(ours, theirs)[known],
            np.abs(ours[known]),
            np.abs(theirs[known]),
        )
        is_peer = standing(other) == standing(best)
        if same.all():
            best = other if other.filled > best.filled else best
        elif standing(other)[:2] > standing(best)[:2]:
            continue
        elif np.mean(same | ((theirs < ours) & (theirs >= HALF * ours))) > NEARLY_ALL:
            # The larger holds a tax on nearly every line, or lacks the discounts.
            best = other if is_peer or same.mean() < 1 - MOST else best
        elif is_peer and np.mean(same | (ours < theirs)) < NEARLY_ALL:
            message = f'Both "{best.name}" and "{other.name}" may be what was paid. Choose one.'
            assumed = f'"{best.name}" was taken for the amount, rather than "{other.name}".'
            choices = [best.name, other.name]
            remarks.doubts.append(Doubt(message, "amount", choices, assumed, NO_COLUMN))
    cast.settle("amount", [best])


def _find_discount(
    cast: Cast,
    named: list[Column],
    options: ReadOptions,
    platform: Platform | None,
    remarks: Remarks,
) -> str | None:
    """A discount is taken off a price or a gross amount. A line's total has it off already."""
    amount = cast.one("amount")
    named = [column for column in named if np.nansum(np.abs(column.numbers.values))]
    named = [column for column in named if not all(map(is_flag, column.values.to_pylist()))]
    if amount and amount.hint and len(named) == 1:
        is_before = amount.hint.basis == "gross" or (
            amount.role == "price" and not amount.hint.basis
        )
        cast.settle("discount", named if is_before else [])
    if not (amount and (discount := cast.one("discount"))):
        return None
    if options.discount_per or (platform and "discount" in platform.roles):
        return options.discount_per or "line"
    sizes, heading = np.abs(np.nan_to_num(_sample(discount))), discount.name.casefold()
    is_share = discount.share("%") or re.search("%|pct|percent|rate", heading)
    is_money = re.search("am(oun)?t|value|total", heading) or discount.share(r"[^-\d.,]")
    if is_share:
        return "percent" if discount.share("%") or sizes.max() >= 1 else "fraction"
    if is_money or _response(cast, discount) == "line":
        return "line"
    if sizes.max() < 1:
        remarks.note(f'"{discount.name}" was read as a share of the price, not as money.')
        return "fraction"
    if sizes.max() > 100 or (sizes % 1).any():
        return "line"
    message = f'"{discount.name}" may be money or a percentage. Choose what it holds.'
    assumed = f'"{discount.name}" was read as a percentage.'
    if np.mean(sizes > np.abs(_line_amounts(cast, amount))) <= FEW:  # else it cannot be money
        remarks.doubts.append(Doubt(message, "discount_per", ["percent", "line"], assumed))
    return "percent"


def _note_what_was_passed_over(cast: Cast, remarks: Remarks) -> None:
    amount = cast.one("amount")
    if amount and amount.table:
        remarks.note(f'Amounts are the price listed in "{amount.table}" times the quantity.')
    if "amount" in cast.roles and (
        "quantity" in cast.roles or not amount or amount.role != "price"
    ):
        return
    others = [c for c in cast.unnamed() if c.kind == "number" and not is_personal(c.name)]
    others = [
        c for c in others if not (_OTHER_NUMBERS.search(squash(c.name)) or names_a_key(c.name))
    ]
    role = "quantity" if amount else "amount"
    if likely := [
        c for c in others if (c.is_count if amount else c.share(_WRITTEN_AS_MONEY) > MOST)
    ]:
        remarks.note(
            f'No heading names the {role}. If it is "{likely[0].name}", choose that column.'
        )


def _unit_or_line(cast: Cast, money: Column | None) -> str | None:
    """Whether money is for a unit or for the line: by the values, else by the heading."""
    if not money or money.table:
        return "unit" if money else None
    if found := _response(cast, money):
        return found
    if money.role == "cost":
        return "line" if re.search("total|goods|cogs", squash(money.name)) else "unit"
    return "unit" if money.role == "price" else "line"


def _response(cast: Cast, money: Column) -> str | None:
    """When one product's quantity differs, a unit price stays and a line total follows."""
    if not (quantity := cast.one("quantity")):
        return None
    products = Groups.thinned(cast.roles["item"][0].codes)
    # Mixed, since in a sorted file neighbours have the same quantity.
    mixed = np.random.default_rng(0).permutation(len(products.rows))
    order = mixed[np.argsort(products.codes[mixed], kind="stable")]
    rows, codes = products.rows[order], products.codes[order]
    with np.errstate(all="ignore"):
        change, expected = (np.diff(np.log(np.abs(c.numbers.at(rows)))) for c in (money, quantity))
        telling = (codes[1:] == codes[:-1]) & np.isfinite(change + expected)
    change, expected = change[telling], expected[telling]
    stays, follows = (
        np.sum(np.abs(change - goal) < np.abs(expected) / 4) for goal in (0, expected)
    )
    if min(stays, follows) >= (1 - MOST) * (stays + follows) or stays + follows < 2 * bool(
        money.role
    ):
        return None
    return "unit" if stays > follows else "line"
