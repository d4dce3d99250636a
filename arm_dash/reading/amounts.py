"""Finding the columns of quantity, amount, discount, profit and cost."""

import re
from itertools import permutations

import numpy as np

from arm_dash.arrays import Bools, Floats
from arm_dash.reading.checks import ENOUGH, FEW, HALF, MOST, NEARLY_ALL, SOME, Groups, spread_rows
from arm_dash.reading.columns import Column
from arm_dash.reading.doubts import Doubt
from arm_dash.reading.headings import is_personal, names_a_key, squash
from arm_dash.reading.lines import Lines
from arm_dash.reading.options import NO_COLUMN
from arm_dash.reading.vocabulary import is_flag

_MOST_COLUMNS = 12  # in which to look for quantity × price = total
_ROUNDING = 0.011
_LEAST_DISCOUNT = 0.01  # of the line: no shop takes off less as a rule
_LEAST_SLIP = 5  # per cent
_WRITTEN_AS_MONEY = r"[$£¥€₹₽₩₫₺]|[.,]\d\d$"
_OTHER_NUMBERS = re.compile("tax|vat|mwst|fee|ship|tip|weight|rating|score|size|stock|total")


def are_close(one: Floats, other: Floats) -> Bools:
    """Equal but for rounding. Unknown amounts are not."""
    return np.asarray(np.abs(one - other) < _ROUNDING + np.abs(other) / 1000)


def find_amounts(lines: Lines, baskets: Groups) -> None:
    """Settle the roles, and what each column of money holds."""

    def per_line(*roles: str) -> list[Column]:
        found = [c for c in lines.named(*roles) if c.table or lines.is_itemised]
        found = [column for column in found if column.kind == "number"]
        found = [c for c in found if c.role == "discount" or not _mostly_has(c, "%")]
        return [c for c in found if c.table or not _is_per_basket(c, baskets, lines.item)]

    if lines.is_itemised:
        counts = [c for c in lines.named("quantity") if c.kind == "number"]
        _prove_by_arithmetic(lines, counts, per_line("total", "price"))
        lines.settle("quantity", counts)
    if lines.is_itemised and lines.is_open("quantity") and (prices := per_line("price")):
        # Beside a price, an "Amount" of small whole numbers that is often below it is a quantity.
        counts = [c for c in per_line("total") if c.is_count and not c.is_measure]
        price = _sample(prices[0])
        lines.settle("quantity", (c for c in counts if np.mean(_sample(c) < price) > HALF / 2))
    if lines.is_open("amount"):
        _choose_amount(lines, per_line("total", "price"))
    lines.settle("cost", per_line("cost"))
    # A margin is as often a percentage, which does not grow with the quantity.
    profits = per_line("profit")
    lines.settle("profit", (c for c in profits if c.hint.rank < 1 or _response(lines, c) == "line"))
    given = lines.given
    usual = lines.platform.amount_per if lines.platform and given.amount is None else None
    lines.decide(
        amount_per=given.amount_per or usual or _unit_or_line(lines, lines.one("amount")),
        cost_per=given.cost_per or _unit_or_line(lines, lines.one("cost")),
        discount_per=_find_discount(lines, per_line("discount")),
    )
    if lines.is_itemised:
        _note_what_was_passed_over(lines)


def _sample(column: Column) -> Floats:
    return column.numbers.at(spread_rows(len(column.codes)))


def _mostly_has(column: Column, pattern: str) -> bool:
    """Whether most of the numbers other than 0 are written so. One odd cell decides nothing."""
    is_set = np.abs(column.numbers.values) > 0
    found = column.matches(pattern) & is_set
    return bool(found.any() and column.counts[found].sum() > HALF * column.counts[is_set].sum())


def _line_amounts(lines: Lines, money: Column) -> Floats:
    if (quantity := lines.one("quantity")) and _unit_or_line(lines, money) == "unit":
        return _sample(money) * np.nan_to_num(_sample(quantity), nan=1)
    return _sample(money)


def _is_per_basket(money: Column, baskets: Groups, item: Column) -> bool:
    """Whether this is the order's total, repeated on its lines or given on one of them."""
    if np.isnan(agreement := baskets.agreement(money.codes)):
        return baskets.total < MOST * len(baskets.rows) and money.filled < MOST
    if agreement < NEARLY_ALL or money.distinct < 2:
        return False
    return not Groups.thinned(item.codes).agreement(money.codes) >= MOST


def _prove_by_arithmetic(lines: Lines, counts: list[Column], named: list[Column]) -> None:
    """Quantity × price = total gives roles to columns whatever their headings."""
    given = lines.all("quantity")
    if len(given or counts) == 1 and (named or not lines.is_open("amount")):
        return
    unnamed = [c for c in lines.unnamed() if c.kind == "number" and not is_personal(c.name)]
    pool = [*given, *counts, *lines.all("amount"), *named, *unnamed][:_MOST_COLUMNS]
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
        lines.settle("quantity", [quantity])
        lines.settle("amount", [] if named else [total])


def _choose_amount(lines: Lines, rivals: list[Column]) -> None:
    """What the customer paid for the line, before tax and after discounts."""
    # A bare "Rate" with a few whole values is a tax's.
    own = [c for c in rivals if c.hint.is_sure or c.distinct > ENOUGH or c.is_measure]
    own = [column for column in own if not column.table]
    if not (rivals := own or [c for c in rivals if c.table]):
        return

    def standing(column: Column) -> tuple[bool, int, bool, int]:
        hint, bases = column.hint, ("net", "", "gross")
        return not hint.is_sure, bases.index(hint.basis), hint.role == "price", int(hint.rank)

    best, *others = sorted(rivals, key=standing)
    for other in others:
        ours, theirs = _line_amounts(lines, best), _line_amounts(lines, other)
        known = np.isfinite(ours + theirs)
        same = are_close(ours, theirs)[known]
        ours, theirs = np.abs(ours[known]), np.abs(theirs[known])
        is_peer = standing(other) == standing(best)
        # Beside quantity × price, a bare "Value" may be anything.
        is_far = np.sum((np.abs(ours - theirs) > HALF * theirs) & (ours > 0)) > SOME * len(ours)
        is_vague = best.hint.rank >= 1 and other.role == "price" and lines.one("quantity")
        if same.all():
            best = other if other.filled > best.filled else best
        elif standing(other)[:2] > standing(best)[:2]:
            continue
        elif np.mean(same | ((theirs < ours) & (theirs >= HALF * ours))) > NEARLY_ALL:
            # The larger holds a tax on nearly every line, or lacks the discounts.
            best = other if is_peer or same.mean() < 1 - MOST else best
        elif (is_peer and np.mean(same | (ours < theirs)) < NEARLY_ALL) or (is_vague and is_far):
            message = f'Both "{best.name}" and "{other.name}" may be what was paid. Choose one.'
            assumed = f'"{best.name}" was taken for the amount, rather than "{other.name}".'
            choices = [best.name, other.name]
            lines.note(Doubt(message, "amount", choices, assumed, NO_COLUMN))
    lines.settle("amount", [best])


def _find_discount(lines: Lines, named: list[Column]) -> str | None:
    """A discount is taken off a price or a gross amount. A line's total has it off already."""
    if not (amount := lines.one("amount")):
        return None
    named = [column for column in named if np.nansum(np.abs(column.numbers.values))]
    named = [column for column in named if not all(map(is_flag, column.values.to_pylist()))]
    is_before = amount.hint.basis == "gross" or (amount.role == "price" and not amount.hint.basis)
    lines.settle("discount", named if is_before and len(named) == 1 else [])
    if not (discount := lines.one("discount")):
        return None
    if lines.given.discount_per or (lines.platform and "discount" in lines.platform.roles):
        return lines.given.discount_per or "line"
    is_marked, rows = _mostly_has(discount, "%"), spread_rows(lines.total)
    # Neither a total row nor a lone "10%" says what the other cells hold.
    is_usual = (discount.matches("%") == is_marked)[discount.codes[rows]]
    is_usual &= np.all([column.codes[rows] for column in lines.all("basket", "item")], axis=0)
    sizes, heading = np.abs(np.nan_to_num(_sample(discount))) * is_usual, discount.name.casefold()
    over_one = sizes[sizes > 1]  # among fractions, a rare 10 is a slip, but 1.5 is not
    is_over_one = len(over_one) > FEW * (sizes > 0).sum() or (over_one < _LEAST_SLIP).any()
    share = "percent" if is_marked or is_over_one else "fraction"
    if is_marked or re.search("%|pct|percent|rate", heading):
        return "percent" if not (sizes % 1).any() else share
    is_money = re.search("am(oun)?t|value|total", heading) or _mostly_has(discount, r"[^-+\d.,e]")
    is_no_share = share == "percent" and (sizes.max() > 100 or (sizes % HALF).any())
    if is_money or is_no_share or _response(lines, discount) == "line":
        return "line"
    # As money it must not exceed its line, nor be too little to offer.
    amounts = np.abs(_line_amounts(lines, amount))
    is_trifling = (sizes < _LEAST_DISCOUNT * amounts)[sizes > 0].sum() > HALF * (sizes > 0).sum()
    assumed = f'"{discount.name}" was read as a share of the price, not as money.'
    message = f'"{discount.name}" may be money or a share of the price. Choose what it holds.'
    is_proved = np.mean(sizes > amounts) > FEW or (is_trifling and share == "fraction")
    lines.note(assumed if is_proved else Doubt(message, "discount_per", [share, "line"], assumed))
    return share


def _note_what_was_passed_over(lines: Lines) -> None:
    amount = lines.one("amount")
    if amount and amount.table:
        lines.note(f'Amounts are the price listed in "{amount.table}" times the quantity.')
    role = "quantity" if amount and amount.role == "price" else "amount"
    for column in lines.unnamed() if lines.is_open(role) else ():
        name = column.name
        is_other = is_personal(name) or names_a_key(name) or _OTHER_NUMBERS.search(squash(name))
        is_likely = column.is_count if amount else column.share(_WRITTEN_AS_MONEY) > MOST
        if column.kind == "number" and is_likely and not is_other:
            lines.note(f'No heading names the {role}. If it is "{name}", choose that column.')
            return


def _unit_or_line(lines: Lines, money: Column | None) -> str | None:
    """Whether money is for a unit or for the line: by the values, else by the heading."""
    if not money or money.table:
        return "unit" if money else None
    if found := _response(lines, money):
        return found
    if money.role == "cost":
        return "line" if re.search("total|goods|cogs", squash(money.name)) else "unit"
    return "unit" if money.role == "price" else "line"


def _response(lines: Lines, money: Column) -> str | None:
    """When one product's quantity differs, a unit price stays and a line total follows."""
    if not (quantity := lines.one("quantity")):
        return None
    products = Groups.thinned(lines.item.codes)
    # Mixed, since in a sorted file neighbours have the same quantity.
    mixed = np.random.default_rng(0).permutation(len(products.rows))
    order = mixed[np.argsort(products.codes[mixed], kind="stable")]
    rows, codes = products.rows[order], products.codes[order]
    with np.errstate(all="ignore"):
        change, expected = (np.diff(np.log(np.abs(c.numbers.at(rows)))) for c in (money, quantity))
        telling = (codes[1:] == codes[:-1]) & np.isfinite(change + expected)
    change, expected = change[telling], expected[telling]
    stays = np.sum(np.abs(change) < np.abs(expected) / 4)
    follows = np.sum(np.abs(change - expected) < np.abs(expected) / 4)
    fewest = 2 if money.role else 1  # to overrule a heading
    if min(stays, follows) >= (1 - MOST) * (stays + follows) or stays + follows < fewest:
        return None
    return "unit" if stays > follows else "line"
