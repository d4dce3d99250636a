"""From the lines in use to the arrays of `Baskets`."""

from dataclasses import dataclass

import numpy as np

from arm_dash.arrays import Floats, Ints
from arm_dash.compiled import kernel
from arm_dash.progress import report
from arm_dash.reading import limits
from arm_dash.reading.lines import Lines
from arm_dash.reading.sales import Sales
from arm_dash.threads import spans

__all__ = ["Entries", "build_entries"]

_STAGE = "Filling baskets"
_NO_MONEY = np.empty(0)


@dataclass(frozen=True, eq=False)
class Entries:
    offsets: Ints
    codes: Ints
    amounts: Floats | None
    profits: Floats | None


def build_entries(
    lines: Lines,
    reasons: Ints,
    sales: Sales,
    basket_of_run: Ints,
    offsets: Ints,
    item_of_value: Ints,
) -> Entries:
    """`offsets` has room for every line in use, and is changed in place as repeats are merged.

    `item_of_value` gives the item code for each value of the product column.
    """
    total = int(offsets[-1])
    codes = np.empty(total, np.int32)
    amounts = np.empty(total) if sales.price else _NO_MONEY
    profits = np.empty(total) if sales.has_profit else _NO_MONEY
    offsets[1:] = offsets[:-1]  # now offsets[b + 1] is where basket b's next line goes
    for runs in lines.spans():
        report(_STAGE, runs[0] / max(lines.runs, 1) / 2)
        span = lines.span(*runs)
        amount = profit = _NO_MONEY
        if sales.price or sales.has_profit:
            quantity = sales.quantity(span.lines)
            amount = sales.amount(span.lines, quantity)
            profit = sales.profit(span.lines, quantity, amount) if sales.has_profit else _NO_MONEY
        items = item_of_value.take(sales.product.codes[span.lines])
        _scatter(
            span.starts,
            basket_of_run[span.runs],
            reasons[span.lines],
            items,
            amount,
            profit,
            offsets,
            codes,
            amounts,
            profits,
        )
    sums = np.zeros((2, int(item_of_value.max(initial=0)) + 1))
    seen_in = np.full(sums.shape[1], -1, np.int32)
    read = written = 0
    for first, last in spans(len(offsets) - 1, 200_000):
        report(_STAGE, (1 + first / len(offsets)) / 2)
        read, written, largest = _merge_repeats(
            first, last, read, written, offsets, codes, amounts, profits, sums, seen_in
        )
        limits.check(
            largest,
            limits.MAX_BASKET_ITEMS,
            "products in a basket",
            "Check which column identifies a basket.",
        )
    return Entries(
        offsets,
        codes[:written],
        amounts[:written] if sales.price else None,
        profits[:written] if sales.has_profit else None,
    )


@kernel
def _scatter(
    starts: Ints,
    basket_of_run: Ints,
    reasons: Ints,
    items: Ints,
    amount: Floats,
    profit: Floats,
    offsets: Ints,
    codes: Ints,
    amounts: Floats,
    profits: Floats,
) -> None:
    """The placing step of a counting sort: each line in use goes to `offsets[basket + 1]`."""
    for run in range(len(basket_of_run)):
        basket = basket_of_run[run]
        for line in range(starts[run], starts[run + 1]):
            if reasons[line] == 0:
                place = offsets[basket + 1]
                offsets[basket + 1] += 1
                codes[place] = items[line]
                if len(amounts):
                    amounts[place] = 0.0 if np.isnan(amount[line]) else amount[line]
                if len(profits):
                    profits[place] = 0.0 if np.isnan(profit[line]) else profit[line]


@kernel
def _merge_repeats(
    first: int,
    last: int,
    read: int,
    written: int,
    offsets: Ints,
    codes: Ints,
    amounts: Floats,
    profits: Floats,
    sums: Floats,
    seen_in: Ints,
) -> tuple[int, int, int]:
    """Sort baskets `first` to `last` in place, adding up the money of repeated items.

    Entries before `written` are final, and those from `read` on are untouched. Returns both,
    and the size of the largest basket.
    """
    largest = 0
    for basket in range(first, last):
        start = written
        for place in range(read, offsets[basket + 1]):
            code = codes[place]
            if seen_in[code] != basket:
                seen_in[code] = basket
                sums[0, code] = sums[1, code] = 0.0
                codes[written] = code
                written += 1
            if len(amounts):
                sums[0, code] += amounts[place]
            if len(profits):
                sums[1, code] += profits[place]
        _shell_sort(codes, start, written)
        for place in range(start, written):
            if len(amounts):
                amounts[place] = sums[0, codes[place]]
            if len(profits):
                profits[place] = sums[1, codes[place]]
        read, offsets[basket + 1] = offsets[basket + 1], written
        largest = max(largest, written - start)
    return read, written, largest


@kernel
def _shell_sort(codes: Ints, start: int, stop: int) -> None:
    """Quick on the few items of a basket, and far quicker to compile than numba's own sort."""
    gap = 1
    while gap < (stop - start) // 9:
        gap = 3 * gap + 1
    while gap:
        for place in range(start + gap, stop):
            code = codes[place]
            while place - gap >= start and codes[place - gap] > code:
                codes[place] = codes[place - gap]
                place -= gap
            codes[place] = code
        gap //= 3
