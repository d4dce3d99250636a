"""Which column plays which role. Each needs a reason: a choice, a platform, a heading or a sum."""

import re
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from arm_dash.errors import QuestionError
from arm_dash.reading import keys
from arm_dash.reading import vocabulary as words
from arm_dash.reading.amounts import find_amounts
from arm_dash.reading.checks import ENOUGH, FEW, HALF, MOST, NEARLY_ALL, SOME, Groups, last_filled
from arm_dash.reading.columns import Column, merge
from arm_dash.reading.dates import BARE_TIME, parse_times
from arm_dash.reading.doubts import Doubt
from arm_dash.reading.headings import AFTER_THE_SALE, is_personal, squash
from arm_dash.reading.keys import BETWEEN_COLUMNS, CLOCK, determines
from arm_dash.reading.lines import Lines
from arm_dash.reading.numbers import matches
from arm_dash.reading.options import NO_COLUMN, ROLES, UNUSED
from arm_dash.wording import quoted

_NOT_OF_THE_SALE = re.compile("due|cancel|updat|modif|expir|since|sign|regist|join|launch|requir")
_TEXT_ROLES = ("basket", "item", "code", "store", "customer", "status", "categories", "segments")
_PROMISED = ("quantity", "total", "price", "cost", "profit", "date", "categories", "segments")
_NAMES_SHOWN = 40
_MOST_STAFF = 50
_DAWN = 5 * 3600
_MOST_LABELS = 300  # in a segment
_MOST_KINDS = 12  # of line, or of status in a column with an unknown heading


def find_roles(lines: Lines) -> Lines:
    """The lines with every role decided, and the roles' columns made ready."""
    lines = replace(lines, columns=dict(lines.columns), remarks=list(lines.remarks))
    _take_given(lines)
    _find_context(lines)
    if lines.rows is None:
        keys.find_item_and_basket(lines)
        _fill_down(lines)
        baskets = keys.some_baskets(lines)
        _reconsider_date(lines)
        _reconsider_customer(lines)
    else:
        _find_row_ids(lines)
        baskets = Groups.whole(lines.rows + 1, int(lines.rows[-1]) + 2)
    if lines.is_open("status"):
        _find_status(lines)
    find_amounts(lines, baskets)
    _find_labels(lines, baskets)
    for column in set(lines.all("basket", "customer", "store", "code")):
        if column not in lines.all("date", "item"):
            # Two tills may number their receipts 017 and 17, and those may be two products' codes.
            is_padded = column in lines.all("customer", "store")
            lines.columns[column.name] = column.as_ids().with_twins_joined(is_padded)
    texts = lines.all(*_TEXT_ROLES) + lines.named("currency")
    for column in texts if lines.given.cleans("placeholders") else ():
        odd = column.values.filter(column.not_digits)
        if found := odd.filter(matches(odd, words.NO_VALUE)).to_pylist():
            lines.columns[column.name] = replace(column, source=merge([column.coded], found))
            lines.note(f'In "{column.name}", {quoted(found)} counted as empty.')
    named = lines.named(*(r for r in _PROMISED if lines.is_open(r if r in ROLES else "amount")))
    if lines.is_itemised and (unused := [c.name for c in named if c.hint.is_sure and not c.table]):
        lines.note(f"Not used, since the cells do not fit the heading: {quoted(unused)}.")
    lines.decide(**dict.fromkeys(filter(lines.is_open, ROLES), NO_COLUMN))
    return lines


def find_columns(wanted: str, names: list[str], role: str) -> list[str]:
    """The columns that a user named, forgiving letter case and stray spaces."""
    if wanted in names:
        return [wanted]
    folded = {name.casefold(): name for name in reversed(names)}
    key = " ".join(wanted.split()).casefold()
    for parts in ([key], key.split(BETWEEN_COLUMNS) if ROLES[role].kind == "columns" else [key]):
        if all(part in folded for part in parts):
            return [folded[part] for part in parts]
    advice = f"The columns are: {', '.join(names[:_NAMES_SHOWN])}."
    if close := [folded[name] for name in get_close_matches(key, folded, 1)]:
        advice = f'Did you mean "{close[0]}"?'
    choices = dict.fromkeys([*close, *names])
    raise QuestionError(f'There is no column "{wanted}". {advice}', role, choices)


def _take_given(lines: Lines) -> None:
    """The user's choices, then the platform's."""
    if lines.given.date_order == UNUSED:
        lines.decide(date=NO_COLUMN, time=NO_COLUMN)
    if lines.given.decimal == UNUSED:
        lines.decide(amount=NO_COLUMN, profit=NO_COLUMN, cost=NO_COLUMN, discount=())
    for role in ROLES:
        if wanted := lines.decided.columns(role):
            names = (name for one in wanted for name in find_columns(one, [*lines.columns], role))
            lines.assign(role, map(lines.columns.get, names))
    taken = lines.all("item", "basket")
    known = {squash(c.name): c for c in reversed(lines.columns.values()) if c not in taken}
    for role, listed in lines.platform.roles.items() if lines.platform else ():
        if not listed and lines.is_open(role):
            lines.assign(role, [])
        elif role != "discount" or lines.given.amount is None:
            lines.settle(role, map(known.get, listed.split()))


def _find_context(lines: Lines) -> None:
    """When, where and to whom. These are found first, since they may stand in for a basket."""
    in_basket = lines.all("basket")
    if lines.is_open("date"):
        lines.settle("date", [c for c in in_basket if _is_date_of_sale(c)] or _dates(lines))
    if (date := lines.one("date")) and date.share(CLOCK) <= HALF:
        times = [*in_basket, *lines.named("time", "date")]
        times += [c for c in lines.unnamed() if re.fullmatch(r"(column)?\w?\d*", squash(c.name))]
        lines.settle("time", (column for column in times if _is_time(column)))
    for role in ("store", "customer"):
        lines.settle(role, [column for column in in_basket if column.role == role])
        # Of a town and a shop in it, the finer is the store.
        named = lines.named(role)
        lines.settle(role, sorted(named, key=lambda c: -c.distinct) if role == "store" else named)


def _is_time(column: Column) -> bool:
    """Bare numbers are durations, unless there are many and they fall mostly in the daytime."""
    if column.role != "time" or column.distinct <= ENOUGH or column.share(BARE_TIME) <= MOST:
        return column.kind == "time"
    return bool(np.median(parse_times(column.values)) > _DAWN)


def _dates(lines: Lines) -> list[Column]:
    dates = list(filter(_is_date_of_sale, [*lines.named("date", "time"), *lines.unnamed()]))
    dates.sort(key=lambda c: (c.role is None, c.filled < HALF, c.hint.rank, c.name))
    return sorted(dates, key=lambda column: bool(AFTER_THE_SALE.search(squash(column.name))))


def _is_date_of_sale(column: Column) -> bool:
    if _NOT_OF_THE_SALE.search(squash(column.name)):
        return False
    if column.role in ("date", "time"):  # Excel's day numbers, YYYYMMDD and Unix times count too
        return column.kind == "date" or column.share(r"^\d{5}") > HALF
    if column.role or is_personal(column.name):
        return False
    return column.kind == "date" or column.share(r"^4\d{4}[.,]\d{3}") > HALF


def _reconsider_date(lines: Lines) -> None:
    """Of two dates, the one that holds for a whole order."""
    date, (ids, *more) = lines.one("date"), lines.all("basket")
    is_open = lines.given.date is None and not lines.platform and not more
    if date and is_open and ids.groups.agreement(date.codes) < MOST:
        lines.assign("date", [*(c for c in _dates(lines) if determines(ids, c)), date])


def _reconsider_customer(lines: Lines) -> None:
    """A web shop's users are its customers. A till's are its staff: a few, with many sales each."""
    user, ids = lines.one("customer"), lines.all("basket")
    if not user or lines.given.customer or user in ids or "user" not in squash(user.name):
        return
    if user.distinct <= _MOST_STAFF and user.distinct**2 < max(one.distinct for one in ids):
        lines.note(f'"{user.name}" has so few names that they were taken for staff, not customers.')
        lines.assign(
            "customer", (c for c in lines.named("customer") if "user" not in squash(c.name))
        )


def _fill_down(lines: Lines) -> None:
    """In reports and pivot tables an empty cell means "as above"."""
    heads = None  # the row on which each line's id stands
    for column in lines.all("basket", "item", "date", "time", "store", "customer"):
        if column.filled == 1 or not column.distinct:
            continue
        codes, written = column.codes, column.codes[column.codes > 0]
        is_gappy = column.filled < MOST and bool(codes[0])
        if column in lines.ids and column is not lines.one("customer"):
            is_once = ((codes[1:] == codes[:-1]) & (codes[1:] > 0)).sum() <= FEW * len(written)
            is_once &= column.filled < NEARLY_ALL or not column.repeats
            # Ids that come back in no order may as well be shuffled, and some be missing.
            is_sure = is_once and (column.repeats < FEW or keys.is_sequence(column))
            is_once = is_sure or (is_once and _means_above(lines, column))
            heads = last_filled(codes) if is_once else heads
        elif column is lines.item:
            is_once = is_gappy and column.repeats < SOME and lines.all("basket")[0].filled > MOST
            is_once = is_once and _means_above(lines, column)
        else:  # a customer is never taken from the order above
            is_once = column in lines.all("basket") or column is not lines.one("customer")
            is_once &= is_gappy and not (written[1:] == written[:-1]).any()
            if not is_once and heads is not None:
                lines.columns[column.name] = column.take(np.maximum(last_filled(codes), heads))
        if is_once:
            lines.columns[column.name] = column.take(last_filled(codes))


def _means_above(lines: Lines, column: Column) -> bool:
    """Where the file does not show it."""
    if not lines.given.empty_cells:
        message = f'"{column.name}" has many empty cells. Choose what they mean.'
        assumed = f'An empty cell of "{column.name}" was taken to mean the one above it.'
        lines.note(Doubt(message, "empty_cells", ("above", "nothing"), assumed))
    return lines.given.empty_cells != "nothing"


def _find_row_ids(lines: Lines) -> None:
    """With a row per basket, the basket column need only label the rows."""
    height, leading = lines.tables[0].height, list(lines.columns.values())[:2]
    named = [c for c in lines.named("basket") if c.hint.is_sure or c.distinct > MOST * height]
    unnamed = [c for c in lines.unnamed() if c in leading and not is_personal(c.name)]
    unnamed = [column for column in unnamed if column.is_code and column.distinct >= height - 1]
    lines.settle("basket", sorted(named, key=lambda column: -column.distinct)[:1] or unnamed[-1:])


def _find_status(lines: Lines) -> None:
    """Only the status of the order, its payment or the line can cancel a sale."""

    def mixes(column: Column, *others: str) -> bool:
        kinds = (column.matches(pattern).any() for pattern in (words.SALE, "|".join(others)))
        return column.distinct <= _MOST_KINDS and all(kinds)

    def is_status(column: Column) -> bool:
        if column.role == "flag":
            is_mark = column.kind == "date" or (column.kind == "word" and column.distinct < 4)
            return is_mark or all(map(words.is_flag, column.examples))
        is_kind = column.role == "kind" or squash(column.name) in ("type", "ordertype", "state")
        others = (*undone, words.DISCOUNT_LINE, words.NOT_GOODS, words.GOODS_LINE)
        return column.role == "status" or (is_kind and mixes(column, *others))

    def doubt(name: str, *choices: str) -> None:
        message = f'"{name}" may mark lines that were not sales. Choose whether it is a status.'
        assumed = f'"{name}" was {"" if choices[0] else "not "}taken for the status of the sale.'
        lines.note(Doubt(message, "status", choices, assumed))

    undone = (words.CANCELLED, words.RETURN)
    found = list(filter(is_status, lines.named("status", "flag", "kind", "categories", "segments")))
    for column in found:
        if column.share("^returned") > (0 if column.matches(words.ON_LOAN).any() else HALF):
            doubt(column.name, column.name, NO_COLUMN)
    for column in [] if found else lines.unnamed():
        if "status" not in squash(column.name) and mixes(column, *undone):
            doubt(column.name, NO_COLUMN, column.name)
    lines.settle("status", found)


def _find_labels(lines: Lines, baskets: Groups) -> None:
    """Columns that describe a product or a basket, and never those about people."""
    item, has_lines = lines.item, lines.is_itemised
    products = Groups.thinned(item.codes)

    def is_category(column: Column) -> bool:
        if column.table:  # a code's aisle is needless where the aisles have names
            return column.kind == "word" or not any(c.table and c.kind == "word" for c in named)
        agreement = products.agreement(column.codes)
        if column.role:
            return has_lines and not agreement < (SOME if lines.one("code") else MOST)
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

    codes = [c for c in lines.named("code", "item") if c.role == "code" or c.is_code]
    codes = [c for c in codes if (c.repeats or not item.repeats) and (has_lines or c.table)]
    # A line's number or id says nothing about its product.
    codes = [c for c in codes if not products.agreement(c.codes) < HALF or determines(c, item)]
    lines.settle("code", sorted(codes, key=lambda column: bool(column.table)))
    named = lines.named("categories")
    candidates = named + lines.unnamed() if lines.is_open("categories") else []
    found = set(filter(is_category, candidates))
    lines.settle("categories", [column for column in lines.columns.values() if column in found])
    named = lines.named("segments") + [one for one in lines.named("currency") if one.distinct > 1]
    lines.settle("segments", [c for c in lines.columns.values() if c in named and is_segment(c)])
