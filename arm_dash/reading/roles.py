"""Which column plays which role. Each needs a reason: a choice, a platform, a heading or a sum."""

import re
from dataclasses import replace

import numpy as np

from arm_dash.reading.columns import Coded, Column
from arm_dash.reading.evidence import FEW, HALF, MOST, NEARLY_ALL, SOME, Groups
from arm_dash.reading.headings import is_personal, squash
from arm_dash.reading.keys import CLOCK, Cast, determines, find_item_and_basket
from arm_dash.reading.lines import Lines
from arm_dash.reading.money import find_money
from arm_dash.reading.options import NO_COLUMN, ROLES, UNUSED, ReadOptions
from arm_dash.reading.platforms import Platform
from arm_dash.reading.questions import Doubt, Remarks
from arm_dash.reading.vocabulary import (
    ANONYMOUS,
    CANCELLED,
    DISCOUNT_LINE,
    NOT_GOODS,
    ON_LOAN,
    RETURN,
    SALE,
    is_flag,
)

__all__ = ["AFTER_THE_SALE", "find_roles", "stand_ins"]

AFTER_THE_SALE = re.compile(
    "ship|deliver|dispatch|despatch|sent|paid|approv|fulfil|liefer|livr|entreg"
)
_NOT_OF_THE_SALE = re.compile("due|cancel|updat|modif|expir|since|sign|regist|join|launch|requir")
_MOST_LABELS = 300  # in a segment
_MOST_KINDS = 12  # of line, or of status in a column with an unknown heading


def find_roles(
    lines: Lines, options: ReadOptions, platform: Platform | None, remarks: Remarks
) -> tuple[Lines, ReadOptions]:
    """The lines with their role columns made ready, and `options` with every role filled in."""
    given = options.changed(item=lines.item) if lines.item else options
    if options.date_order == UNUSED:
        given = given.changed(date=NO_COLUMN, time=NO_COLUMN)
    if options.decimal == UNUSED:
        given = given.changed(amount=NO_COLUMN, profit=NO_COLUMN, cost=NO_COLUMN, discount=())
    cast = Cast.given(lines.columns, given, platform)
    _find_context(cast)
    if lines.rows is None:
        find_item_and_basket(cast, remarks)
        _fill_down(cast, remarks)
        baskets = cast.baskets()
        _reconsider_date(cast, options, platform)
    else:
        _find_row_ids(cast, lines)
        baskets = Groups.whole(lines.rows + 1, int(lines.rows[-1]) + 2)
    _find_status(cast, baskets, remarks)
    decided = find_money(cast, baskets, options, platform, remarks, lines.rows is None)
    _find_labels(cast, baskets, lines.rows is None)
    columns = dict(cast.columns)
    for column in cast.all("basket", "customer", "store", "code"):
        columns[column.name] = column if column in cast.all("date", "item") else column.as_ids()
    names = {role: [column.name for column in cast.all(role)] for role in ROLES}
    singles = {role: "".join(names[role]) for role in ROLES if ROLES[role].kind == "column"}
    return replace(lines, columns=columns), decided.changed(**names | singles)


def stand_ins(customer: Column) -> Coded:
    """The customers, with those who are nobody in particular left empty."""
    is_nobody = customer.matching(ANONYMOUS).values
    if not is_nobody[1:].any():
        return customer.coded
    codes = np.where(is_nobody, 0, np.arange(len(is_nobody))).astype(customer.codes.dtype)
    return Coded(codes[customer.codes], customer.values)


def _find_context(cast: Cast) -> None:
    """When, where and to whom. These are found first, since they may stand in for a basket."""
    in_basket = cast.all("basket")
    if "date" not in cast.roles:
        cast.settle("date", [c for c in in_basket if _is_date_of_sale(c)] or _dates(cast))
    if (date := cast.one("date")) and date.share(CLOCK) <= HALF:
        times = [*in_basket, *cast.named("time", "date")]
        times += [c for c in cast.unnamed() if re.fullmatch(r"(column)?\w?\d*", squash(c.name))]
        cast.settle("time", (column for column in times if column.kind == "time"))
    for role in ("store", "customer"):
        cast.settle(role, [column for column in in_basket if column.role == role])
        # Of a town and a shop in it, the finer is the store.
        named = cast.named(role)
        cast.settle(role, sorted(named, key=lambda c: -c.distinct) if role == "store" else named)


def _dates(cast: Cast) -> list[Column]:
    dates = list(filter(_is_date_of_sale, [*cast.named("date", "time"), *cast.unnamed()]))
    return sorted(
        dates, key=lambda c: (_is_later(c), c.role is None, c.filled < HALF, c.rank, c.name)
    )


def _is_later(date: Column) -> bool:
    return bool(AFTER_THE_SALE.search(squash(date.name)))


def _is_date_of_sale(column: Column) -> bool:
    if _NOT_OF_THE_SALE.search(squash(column.name)):
        return False
    if column.role in ("date", "time"):  # Excel's day numbers, YYYYMMDD and Unix times count too
        return column.kind == "date" or column.share(r"^\d{5}") > HALF
    if column.role or is_personal(column.name):
        return False
    return column.kind == "date" or column.share(r"^4\d{4}[.,]\d{3}") > HALF


def _reconsider_date(cast: Cast, options: ReadOptions, platform: Platform | None) -> None:
    """Of two dates, the one that holds for a whole order."""
    date, ids = cast.one("date"), cast.roles["basket"]
    is_open = options.date is None and not platform and len(ids) == 1
    if date and is_open and ids[0].groups.agreement(date.codes) < MOST:
        cast.roles["date"] = [c for c in _dates(cast) if determines(ids[0], c)][:1] or [date]


def _fill_down(cast: Cast, remarks: Remarks) -> None:
    """In reports and pivot tables an empty cell means "as above"."""
    columns, ids = dict(cast.columns), cast.roles["basket"]
    heads = None  # the row on which each line's id stands
    for column in dict.fromkeys(cast.all("basket", "item", "date", "time", "store", "customer")):
        if column.filled == 1 or not column.distinct:
            continue
        codes, written = column.codes, column.codes[column.codes > 0]
        is_id = column in ids and column not in cast.all("date", "time", "store", "customer")
        if is_id:
            is_once = ((codes[1:] == codes[:-1]) & (codes[1:] > 0)).sum() <= FEW * len(written)
            is_once &= column.filled < NEARLY_ALL or not column.repeats
        elif column is cast.one("item"):
            is_once = column.filled < MOST and column.repeats < SOME
            is_once = is_once and ids[0].filled > MOST and bool(codes[0])
        else:  # a customer is never taken from the order above
            is_once = column.filled < MOST and (column in ids or column not in cast.all("customer"))
            is_once = is_once and bool(codes[0]) and not (written[1:] == written[:-1]).any()
        above = np.maximum.accumulate(np.where(codes > 0, np.arange(len(codes), dtype=np.int32), 0))
        if is_once and column is cast.one("item"):
            remarks.note(f'An empty cell of "{column.name}" was taken to mean the one above it.')
        elif not is_once and heads is not None and not is_id and column is not cast.one("item"):
            above = np.maximum(above, heads)
        elif not is_once:
            continue
        heads = above if is_id else heads
        columns[column.name] = filled = column.take(above)
        for chosen in cast.roles.values():
            chosen[:] = [filled if one is column else one for one in chosen]
    cast.columns = columns


def _find_row_ids(cast: Cast, lines: Lines) -> None:
    """With a row per basket, the basket column need only label the rows."""
    height = lines.tables[0].height
    named = [c for c in cast.named("basket") if c.is_surely_named or c.distinct > MOST * height]
    unnamed = [c for c in cast.unnamed() if c in list(lines.columns.values())[:2]]
    unnamed = [
        c for c in unnamed if c.is_code and c.distinct >= height - 1 and not is_personal(c.name)
    ]
    cast.settle("basket", sorted(named, key=lambda column: -column.distinct)[:1] or unnamed[-1:])


def _find_status(cast: Cast, baskets: Groups, remarks: Remarks) -> None:
    """Only the status of the order, its payment or the line can cancel a sale."""
    if "status" in cast.roles:
        return

    def holds(column: Column, pattern: str) -> bool:
        return bool(column.matching(pattern).values.any())

    def is_status(column: Column) -> bool:
        if column.role == "flag":
            is_mark = column.kind == "date" or (column.kind == "word" and column.distinct < 4)
            return is_mark or all(map(is_flag, column.examples))
        if column.role == "status":
            return True
        if column.role != "kind" and squash(column.name) not in ("type", "ordertype", "state"):
            return False
        others = f"{RETURN}|{CANCELLED}|{DISCOUNT_LINE}|{NOT_GOODS}"
        return column.distinct <= _MOST_KINDS and holds(column, SALE) and holds(column, others)

    found = list(filter(is_status, cast.named("status", "flag", "kind", "categories", "segments")))
    for column in found:
        if column.share("^returned") > (0 if holds(column, ON_LOAN) else HALF):
            _doubt_status(remarks, column, [column.name, NO_COLUMN])
    for column in [] if found else cast.unnamed():
        is_open = column.distinct <= _MOST_KINDS and "status" not in squash(column.name)
        if is_open and holds(column, SALE) and holds(column, f"{CANCELLED}|{RETURN}"):
            _doubt_status(remarks, column, [NO_COLUMN, column.name])
    cast.settle("status", found)


def _doubt_status(remarks: Remarks, column: Column, choices: list[str]) -> None:
    message = f'"{column.name}" may mark lines that were not sales. Choose whether it is a status.'
    assumed = f'"{column.name}" was {"" if choices[0] else "not "}taken for the status of the sale.'
    remarks.doubts.append(Doubt(message, "status", choices, assumed))


def _find_labels(cast: Cast, baskets: Groups, has_lines: bool) -> None:
    """Columns that describe a product or a basket, and never those about people."""
    item = cast.roles["item"][0]
    products = Groups.thinned(item.codes)

    def is_category(column: Column) -> bool:
        if column.table:  # a code's aisle is needless where the aisles have names
            return column.kind == "word" or not any(c.table and c.kind == "word" for c in named)
        agreement = products.agreement(column.codes)
        if column.role:
            return has_lines and not agreement < (SOME if cast.one("code") else MOST)
        if not has_lines or column.kind != "word" or is_personal(column.name):
            return False
        # Few pairs of lines could agree by luck.
        luck = ((column.counts[1:] / column.counts[1:].sum()) ** 2).sum()
        is_sure = luck ** (len(products.rows) - products.total) < FEW**2
        is_coarser = 1 < column.distinct < item.distinct and baskets.agreement(column.codes) != 1
        return agreement >= NEARLY_ALL and is_sure and is_coarser

    def is_segment(column: Column) -> bool:
        is_few = column.distinct <= _MOST_LABELS and not column.is_measure
        return is_few and not baskets.agreement(column.codes) < NEARLY_ALL

    codes = [c for c in cast.named("code", "item") if c.role == "code" or c.is_code]
    codes = [c for c in codes if (c.repeats or not item.repeats) and (has_lines or c.table)]
    # A line's number or id says nothing about its product.
    codes = [c for c in codes if not products.agreement(c.codes) < HALF or determines(c, item)]
    cast.settle("code", sorted(codes, key=lambda column: bool(column.table)))
    named = cast.named("categories")
    found = set(filter(is_category, [] if "categories" in cast.roles else named + cast.unnamed()))
    cast.settle("categories", [column for column in cast.columns.values() if column in found])
    named = cast.named("segments") + [one for one in cast.named("currency") if one.distinct > 1]
    cast.settle("segments", [c for c in cast.columns.values() if c in named and is_segment(c)])
