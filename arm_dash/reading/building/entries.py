"""From the lines in use to the arrays of `Baskets`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm_dash.arrays import Floats, Ints
from arm_dash.compiled import kernel
from arm_dash.progress import report
from arm_dash.reading import limits
from arm_dash.reading.building.lines import Lines
from arm_dash.reading.building.sales import Sales
from arm_dash.reading.building.tally import Tally
from arm_dash.threads import spans

__all__ = ["build_entries"]

_STAGE = "Filling baskets"


def build_entries(lines: Lines, reasons: Ints, sales: Sales, tally: Tally) -> dict[str, Any]:
    """The fields of `Baskets` that have a value per entry, and their offsets.

    This uses up `sales` and `tally`: to save memory, each column is let go once it has served.
    """
    offsets, product_values = tally.offsets, sales.product.codes

    def placed(values: Callable[[slice], NDArray[Any]], dtype: type) -> NDArray[Any]:
        entries, next_place = np.empty(offsets[-1], dtype), offsets.astype(np.int32)
        for runs in lines.spans():
            report(_STAGE, runs[0] / lines.runs)
            span = lines.span(*runs)
            baskets, left_out = tally.basket_of_run[span.runs], reasons[span.lines]
            _scatter(span.starts, baskets, left_out, values(span.lines), next_place, entries)
        return entries

    has_profit, has_amount = sales.has_profit, bool(sales.price)
    profits = placed(sales.profit, np.float64) if has_profit else np.empty(0)
    sales.cost = sales.stated_profit = None
    amounts = placed(sales.amount, np.float64) if has_amount else np.empty(0)
    sales.price = sales.units = None
    codes = placed(lambda rows: tally.item_of_value.take(product_values[rows]), np.int32)

    sums, seen_in = np.zeros((2, len(tally.sold))), np.full(len(tally.sold), -1, np.int32)
    read = written = 0
    for first, last in spans(len(offsets) - 1, 100_000):
        report(_STAGE, first / len(offsets))
        read, written, largest = _merge_repeats(
            first, last, read, written, offsets, codes, amounts, profits, sums, seen_in
        )
        advice = "Check which column identifies a basket."
        limits.check(largest, limits.MAX_BASKET_ITEMS, "products in a basket", advice)
    return {
        "offsets": offsets,
        "codes": codes[:written],
        "amounts": amounts[:written] if has_amount else None,
        "profits": profits[:written] if has_profit else None,
    }


@kernel
def _scatter(
    starts: Ints,
    baskets: Ints,
    left_out: Ints,
    values: NDArray[Any],
    next_place: Ints,
    entries: NDArray[Any],
) -> None:
    """The placing step of a counting sort, for the lines in use. Run i belongs to `baskets[i]`."""
    for run in range(len(baskets)):
        for line in range(starts[run], starts[run + 1]):
            if not left_out[line]:
                entries[next_place[baskets[run]]] = values[line]
                next_place[baskets[run]] += 1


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
            if len(amounts) and not np.isnan(amounts[place]):
                sums[0, code] += amounts[place]
            if len(profits) and not np.isnan(profits[place]):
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
