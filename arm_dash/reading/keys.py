"""The two roles that lines cannot do without: the basket and the product."""

import re
from collections.abc import Sequence

import numpy as np

from arm_dash.arrays import Ints
from arm_dash.errors import QuestionError
from arm_dash.reading.checks import ENOUGH, FEW, HALF, MOST, NEARLY_ALL, SOME, Groups, changes
from arm_dash.reading.columns import Column
from arm_dash.reading.doubts import Doubt
from arm_dash.reading.headings import names_a_key, squash
from arm_dash.reading.lines import Lines
from arm_dash.wording import quoted

BETWEEN_COLUMNS = " + "  # so that one answer to a question can name several
CLOCK = r"[1-9]\d?:\d|:\d?[1-9]|^\d{10}|^\d{5}[.,]\d*[1-9]"  # a time of day other than midnight
_NO_BASKET = (
    "No column identifies a basket. This looks like a summary by product. Export the line items "
    "with their receipt or order numbers instead, or choose the basket column. For a survey or "
    "other table of cases, choose the attributes layout."
)
_NO_ITEM = "No column names the products. Choose the product column, or export the line items."
_LARGEST_USUAL_BASKET = 50
_FEWEST_CODES = 20  # for their order to mean anything
_NOT_A_PRODUCT = re.compile(
    "note|notiz|comment|message|remark|modifier|variation|cashier|server|staff|employee|addr|phone"
)


def some_baskets(lines: Lines, ids: Column | None = None) -> Groups:
    """Near enough for judging the other columns."""
    first, *rest = [ids] if ids else lines.all("basket")
    if first.filled < MOST and not first.repeats:  # it stands on each order's first row
        return Groups.whole(np.cumsum(first.codes > 0, dtype=np.int32), len(first.values))
    rest += [column for column in lines.all("store", "date") if column.filled == 1]
    parted = first.groups.within(*(column.codes for column in rest))
    # Lines that each have a time of their own must not be parted by it.
    is_shattered = parted.total == len(parted.rows) and len(lines.all("basket")) < 2
    return first.groups if is_shattered else parted


def determines(one: Column, other: Column, share: float = NEARLY_ALL) -> bool:
    """Whether rows that agree in one column agree in the other."""
    return one.groups.agreement(other.codes) >= share


def find_item_and_basket(lines: Lines) -> None:
    is_open = lines.is_open("item")
    names = [c for c in lines.named("item") if c.kind == "word" and (c.hint.is_sure or c.table)]
    # Of a title and a description, the more detailed names the product.
    names.sort(key=lambda c: (max(round(c.hint.rank), 0), -c.distinct))
    lines.settle("item", sorted(names, key=lambda c: (c.distinct < 2, c.filled < FEW)))
    # Failing a name, a code stands for the product while the basket is looked for.
    codes = [c for c in lines.named("item", "code") if c.hint.is_sure and not c.table]
    code = max(codes, key=lambda c: (c.repeats > 0, c.distinct), default=None)
    product = lines.one("item") or code
    if lines.is_open("basket"):
        lines.settle("basket", _basket(lines, product))
    if not lines.all("basket"):
        ids = [c.name for c in lines.columns.values() if c is not product and _may_be_ids(c)]
        raise QuestionError(_NO_BASKET, "basket", ids)
    if is_open and (item := lines.one("item")) and item.hint.rank >= 1 and not item.table:
        name = _item_by_values(_bare_names(lines), some_baskets(lines))  # beside a description
        lines.assign("item", [name if name and name.distinct > item.distinct else item])
    if lines.is_open("item"):
        lines.settle("item", [_name_or_code(lines, code)])
        lines.settle("item", sorted(lines.named("categories"), key=lambda c: -c.distinct))
    if not (item := lines.one("item")) or item in lines.all("basket"):
        taken = lines.all("basket", "date", "customer")
        free = [c.name for c in lines.columns.values() if c not in taken and not c.is_measure]
        raise QuestionError(_NO_ITEM, "item", free)


def _name_or_code(lines: Lines, code: Column | None) -> Column | None:
    """The product, where no heading surely names it."""
    baskets = some_baskets(lines)
    name = _item_by_values([*lines.unnamed(), *_bare_names(lines)], baskets)
    if not name:
        return code
    if code and not _numbers_lines(code, baskets):
        is_name = not code.repeats or code.is_count or determines(name, code, MOST)
        return name if is_name and name.kind == "word" else code
    # Among known headings, numbers under an unknown one are as likely a weight or a price.
    is_bare = name.kind == "number" and not names_a_key(name.name)
    return None if is_bare and lines.all("basket")[0].hint.is_sure else name


def _bare_names(lines: Lines) -> list[Column]:
    return [column for column in lines.named("item") if not column.hint.is_sure]


def _basket(lines: Lines, product: Column | None) -> Sequence[Column | None]:
    ids = [c for c in lines.named("basket") if not (c.table or c.share(r"^\d+[.,]\d\d$") > HALF)]
    ids = [column for column in ids if column.kind != "date"]
    grouping = [c for c in ids if (c.distinct > 1 or len(ids) == 1) and _groups_lines(c, product)]
    customer, date, time = lines.one("customer"), lines.one("date"), lines.one("time")
    if customer and len(ids) > 1:  # a customer's third order is no id of an order
        agreement = {c: some_baskets(lines, c).agreement(customer.codes) for c in grouping}
        grouping = [column for column in grouping if not agreement[column] < HALF]
    if len(grouping) > 1 and is_sequence(best := grouping[0]):  # finer ids must lie within these
        grouping = [c for c in grouping if not c.groups.agreement(best.codes) < HALF]
    if grouping:
        return [max(grouping, key=lambda c: (c.filled > MOST, c.kind != "word", c.distinct))]
    found = _basket_by_values(lines, product)
    if found and (is_sequence(found) or not (customer and date)):
        return [found]
    # A named id that never repeats may only number the lines.
    ids = [column for column in ids if column.hint.is_sure]
    if date and (customer or time or date.share(CLOCK) > HALF):
        key = _customers_day(lines) if customer else [lines.one("store"), date, time]
        groups = _grouped(key)
        if not ids or groups.total < (1 - 2 * FEW) * len(groups.rows):
            if ids:
                lines.note(f'"{ids[0].name}" differs on every line, so it is not the basket.')
            return key
    return ids[:1] or [customer if customer and customer.repeats else None]


def _grouped(key: Sequence[Column | None]) -> Groups:
    first, *rest = sorted(filter(None, key), key=lambda column: -column.distinct)
    return first.groups.within(*(column.codes for column in rest))


def _customers_day(lines: Lines) -> list[Column]:
    """Someone with sale after sale each day may well be the cashier."""
    day, clock = lines.all("customer", "date"), lines.all("store", "date", "time")
    if lines.one("time") or day[-1].share(CLOCK) > HALF:
        moments = _grouped([*day, *clock])
        if moments.total < MOST * len(moments.rows):
            names = [column.name for column in day], [column.name for column in clock]
            message = (
                f'No column numbers the receipts, and one "{day[0].name}" has several sales on one '
                "day. Choose whether a basket is such a day, or each moment of sale."
            )
            assumed = f"No column numbers the receipts, so a basket is one {quoted(names[0])}."
            lines.note(Doubt(message, "basket", list(map(BETWEEN_COLUMNS.join, names)), assumed))
    return day


def _groups_lines(ids: Column, product: Column | None) -> bool:
    """Whether values hold several products. A line's own id repeats only where the line does."""
    if ids.filled < MOST and not ids.repeats:
        return bool(ids.codes[0])  # it stands on each order's first row
    return ids.repeats > 0 and not (product and determines(ids, product))


def _stretches(column: Column) -> Ints:
    """The first row of each stretch of equal cells, if they keep together more than by chance."""
    filled = np.flatnonzero(column.codes)
    starts = filled[changes(column.codes[filled])]
    shares = np.bincount(column.codes[starts], np.diff(starts, append=len(column.codes)))
    by_chance = (1 - ((shares / len(column.codes)) ** 2).sum()) * (len(column.codes) - 1)
    return starts if len(starts) - 1 < (1 - 2 * FEW) * by_chance else starts[:0]


def is_sequence(column: Column) -> bool:
    """Whether the values move like receipt numbers: in stretches, each new or one higher."""
    if len(starts := _stretches(column)) < 2:
        return False
    if column.distinct > 2 and column.distinct >= NEARLY_ALL * len(starts):
        return True
    if column.kind == "word" or (column.kind == "code" and column.distinct < _FEWEST_CODES):
        return False
    numbers = column.numbers.at(starts) if column.kind == "number" else column.ranks(starts)
    return bool(np.mean(np.diff(numbers) == 1) > HALF)


def _basket_by_values(lines: Lines, product: Column | None) -> Column | None:
    """The finest grouping of rows in which products seldom repeat."""
    others = [*lines.unnamed(), *_bare_names(lines)]

    def items_of(ids: Column) -> Column | None:
        rest = [column for column in others if column is not ids]
        return product or _item_by_values(rest, some_baskets(lines, ids))

    def fits(ids: Column) -> bool:
        baskets, items = some_baskets(lines, ids), items_of(ids)
        if not items or _are_twins(ids, items):
            return False
        if is_sequence(ids):
            return True
        if ids.kind == "word" or ids.is_count or determines(items, ids):
            return False
        entries = baskets.within(items.codes).total
        return items.repeats > 0 and entries > (HALF + 2 * FEW) * len(baskets.rows)

    def merit(ids: Column) -> tuple[bool, bool, int, int]:
        # A code that goes with a name belongs to a product or a person.
        has_name = any(c.kind == "word" and c.distinct > 2 and _are_twins(ids, c) for c in others)
        is_code = ids.kind != "word" and not has_name
        return is_code, is_sequence(ids), len(_stretches(ids)), ids.distinct

    ids = max(filter(fits, filter(_may_be_ids, lines.unnamed())), key=merit, default=None)
    if ids and not product and (items := items_of(ids)) and _may_be_swapped(lines, ids, items):
        message = f'Either "{ids.name}" or "{items.name}" may identify a basket. Choose one.'
        assumed = f'"{ids.name}" was taken for the basket, rather than "{items.name}".'
        lines.note(Doubt(message, "basket", (ids.name, items.name), assumed))
    return ids


def _may_be_swapped(lines: Lines, ids: Column, items: Column) -> bool:
    """Sorted by product, a file's product codes run like receipt numbers."""
    if not items.is_code or items.distinct < ids.distinct:
        return False
    baskets, date = some_baskets(lines, ids), lines.one("date")
    keeps_to_a_day = date and determines(items, date) and not determines(ids, date)
    return bool(keeps_to_a_day) or len(baskets.rows) > _LARGEST_USUAL_BASKET * baskets.total


def _may_be_ids(column: Column) -> bool:
    if column.is_measure or column.kind in ("date", "time") or column.distinct < 2:
        return False
    if column.filled < MOST:
        return bool(column.codes[0]) and column.repeats < FEW
    return column.repeats > 0


def _item_by_values(candidates: Sequence[Column], baskets: Groups) -> Column | None:
    """The most detailed column that varies within baskets, names before codes."""

    def fits(column: Column) -> bool:
        if column.kind in ("date", "time", "email") or _NOT_A_PRODUCT.search(squash(column.name)):
            return False
        if column.kind == "number" and not column.repeats and len(column.codes) > 2 * ENOUGH:
            return False
        varies = baskets.agreement(column.codes) < MOST and column.filled > HALF
        return varies and not column.is_measure and not _numbers_lines(column, baskets)

    fitting = list(filter(fits, candidates))
    fitting = [column for column in fitting if column.repeats] or fitting
    codes = [c for c in fitting if c.is_code and c.repeats > SOME and not c.is_count]

    def is_category(words: Column) -> bool:
        return any(c.distinct > 2 * words.distinct and determines(c, words) for c in codes)

    names = [column for column in fitting if column.kind == "word" and not is_category(column)]
    return max(names or fitting, key=lambda c: (c.distinct, len("".join(c.examples))), default=None)


def _numbers_lines(column: Column, baskets: Groups) -> bool:
    """Whether the values run 1, 2, 3 or 10, 20, 30 within each basket."""
    if column.kind != "number":
        return False
    numbers = column.numbers.at(baskets.rows)
    order = np.lexsort((numbers, baskets.codes))
    steps = np.diff(numbers[order])[np.diff(baskets.codes[order].astype(np.int64)) == 0]
    return len(steps) > 2 and any(np.mean(steps == step) > NEARLY_ALL for step in (1, 10))


def _are_twins(first: Column, second: Column) -> bool:
    return determines(first, second) and determines(second, first)
