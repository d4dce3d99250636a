"""Which layout a table has, and which of its columns hold the products."""

import re
from collections import Counter
from itertools import groupby

from arm_dash.errors import QuestionError
from arm_dash.reading.checks import ENOUGH, FEW, HALF, MOST, NEARLY_ALL, SOME
from arm_dash.reading.columns import commonest_kind, kind_of
from arm_dash.reading.header import holds_counts
from arm_dash.reading.headings import hint_for, is_personal, words_of
from arm_dash.reading.list_cells import find_list_cell
from arm_dash.reading.options import LAYOUTS, ReadOptions
from arm_dash.reading.platforms import find_platform
from arm_dash.reading.sheets import LIST_MARK
from arm_dash.reading.tables import Table
from arm_dash.reading.vocabulary import ABSENT, ROW_LABEL, TOTAL_ROW, is_flag

_ENOUGH_COLUMNS = 500  # to judge a very wide table by
_WIDEST_LINES = 8  # of tables with neither headings nor differing kinds of cells
_ABOUT_THE_BASKET = re.compile(
    r"\b(id|no|age|hour|days?|dow|week|month|year|time|since|type|method|total|count|score|rating|"
    r"income|gender|sex|class|size|number|weekend|member|remarks?|notes?|comments?)\b"
)


def find_layout(table: Table, options: ReadOptions) -> str:
    if layout := options.layout or (not options.item and table.sheet.layout):
        return layout
    if find_platform(table.names):
        return "lines"
    has_lists = any(LIST_MARK in cell for row in table.sample[:ENOUGH] for cell in row)
    if not (options.item or options.item_separator or has_lists):
        if _is_one_hot(table):
            return "one-hot"
        if _is_lists(table) or (is_labelled(table) and not table.header_width):
            return "lists"
    if find_list_cell(table, options):
        return "cell"
    return "lists" if len(table.used) == 1 and not options.basket else "lines"


def product_places(table: Table, layout: str) -> list[int]:
    """The columns of a lists, one-hot or attributes table that stand for products."""
    places = range(len(table.columns))
    if layout == "one-hot":
        return _one_hot_products(table, places)
    if layout == "attributes":
        ids = [at for at in table.used if len(table.sample) > 4 * ENOUGH and table.is_unique(at)]
        return [at for at in places if at not in ids and table.columns[at].role != "basket"]
    beside = set() if table.sheet.layout else _beside_lists(table)
    return [place for place in places if place not in beside]


def is_labelled(table: Table) -> bool:
    """Whether each row starts with its own label, as in "T1: tea, jam" or "1. tea, jam"."""
    labels = {label and label[0] for label in (re.match(ROW_LABEL, row[0]) for row in table.sample)}
    return None not in labels and len(labels) == len(table.sample) > 1 and not table.sheet.layout


def check_lists(table: Table, places: list[int]) -> None:
    """Almost anything can be read as lists, so ask where the result would make no sense."""
    cells = [cell for place in places for cell in table.samples[place]]
    named = {name for name in table.names[: table.header_width] if not name.startswith("Unnamed")}
    is_whole = ENOUGH < len(table.sample) > HALF * table.height
    if not cells or (is_whole and len(set(cells)) == len(cells)):
        fault = "does not look like sales: no product occurs twice"
        advice = "Export the line items with their receipt numbers"
    elif table.header_width and len(set(cells)) <= 2 < len(places) and not table.numbered:
        fault = f'has marks such as "{cells[0]}" that are not known as yes or no'
        advice = "Write them as 1 and 0"
    elif sum(map(is_flag, cells)) > MOST * len(cells) > ENOUGH or holds_counts(table.sample):
        fault = "holds marks or counts, but not under a column for each product"
        advice = "If its rows are products, swap the rows and columns"
    elif table.sheet.names and len(named & set(cells)) > HALF * len(named) > 0:
        fault = "has products as its column names, so its first basket would be lost"
        advice = "Load it with header=None"
    else:
        return
    message = f'"{table.name}" {fault}. {advice}, or choose the layout.'
    raise QuestionError(message, "layout", LAYOUTS)


def _runs(cells: list[str]) -> int:
    return sum(1 for _ in groupby(cells))


def _groups_rows(table: Table, place: int) -> bool:
    """Whether a column looks like receipt numbers: each value fills one stretch of rows."""
    cells, runs = table.samples[place], _runs(table.samples[place])
    is_stretches = 1 < runs < NEARLY_ALL * len(cells) and len(set(cells)) > NEARLY_ALL * runs
    is_narrow = len(table.used) < 2 * _WIDEST_LINES
    return is_stretches and is_narrow and table.kind(place) in ("number", "code")


def _numbers_rows(table: Table, place: int) -> bool:
    """Whether the first column simply counts the rows."""
    cells = table.samples[place][: 10 * ENOUGH]
    if place != table.used[0] or not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return False
    return int(cells[-1]) - int(cells[0]) + 1 == len(cells) >= ENOUGH and table.is_unique(place)


def _is_packed(table: Table) -> bool:
    """Whether cells are filled from the left, with no gaps."""
    return sum(all(row[1:]) for row in table.sample) >= NEARLY_ALL * len(table.sample) - 1


def _beside_lists(table: Table) -> set[int]:
    """The columns of a table of lists that hold ids, dates and the like."""
    are_names_shared = table.overlap(table.used[1:]) > HALF
    last_cells = (cell for row in table.sample[: 10 * ENOUGH] for cell in row[-2:] if cell)
    are_names_words, has_labels = commonest_kind(last_cells) == "word", is_labelled(table)
    first_padded = next((at for at in table.used[1:] if not table.is_full(at)), len(table.columns))

    def is_beside(place: int) -> bool:
        role, is_named = table.columns[place].role, place < table.header_width
        if is_named and table.numbered and role != "item":
            return place not in table.numbered
        if not is_named and (has_labels or not table.is_full(place)):
            return False
        kind, overlap = table.kind(place), table.overlap([place])
        if kind in ("date", "time", "email") or _numbers_rows(table, place):
            return True
        if role not in (None, "item"):
            return kind != "word" or overlap < HALF
        is_unlike = are_names_words and kind != "word"
        is_label = are_names_shared and len(table.sample) >= ENOUGH and table.is_unique(place)
        is_private = is_named and is_personal(table.names[place])
        is_past_padding = are_names_shared and place > first_padded and table.is_full(place)
        is_odd = is_unlike or is_label or is_private or is_past_padding
        return len(table.used) > 1 and not overlap and is_odd

    return set(filter(is_beside, table.used))


def _marks_a_product(table: Table, place: int) -> bool:
    cells, name, role = table.samples[place], table.names[place], table.columns[place].role
    if table.header_width and re.fullmatch(rf"Column {place + 1}|Unnamed: \d+|index", name):
        return False
    odd = {cell: n for cell, n in Counter(cells).items() if not is_flag(cell) and cell != name}
    if not odd:
        return not (role == "basket" and table.is_unique(place))
    if role not in (None, "item") or re.match(TOTAL_ROW, name, re.IGNORECASE):
        return False
    is_id = place == table.used[0] and table.is_unique(place) and len(cells) > 3
    is_private = sum(odd.values()) == len(table.sample) and is_personal(name)
    not_numbers = sum(times for cell, times in odd.items() if kind_of(cell) != "number")
    return not is_id and not is_private and not_numbers <= SOME * len(cells)


def _one_hot_products(table: Table, places: range) -> list[int]:
    """A number that every row has, where most products are mostly absent, is an age or an hour."""
    products = [place for place in places if _marks_a_product(table, place)]

    def present(place: int) -> float:
        return sum(c.casefold() not in ABSENT for c in table.samples[place]) / len(table.sample)

    def is_about_the_basket(place: int) -> bool:
        cells, name = table.samples[place], table.names[place]
        if all(is_flag(cell) or cell == name for cell in set(cells)):
            return bool(_ABOUT_THE_BASKET.fullmatch(words_of(name)))
        if _ABOUT_THE_BASKET.search(words_of(name)) and present(place) > HALF:
            return True
        is_seldom_one = sum(map(is_flag, cells)) < SOME * len(cells)
        return len(table.sample) > ENOUGH and present(place) > NEARLY_ALL and is_seldom_one

    others = set(filter(is_about_the_basket, products))
    return [at for at in products if at not in others or len(others) > HALF * len(products)]


def _is_one_hot(table: Table) -> bool:
    places = table.used[:_ENOUGH_COLUMNS]
    named = [at for at in places if table.columns[at].role in ("item", "code")]
    if any(table.columns[at].hint.is_sure and not _marks_a_product(table, at) for at in named):
        return False
    products = [place for place in places if _marks_a_product(table, place)]
    others = [table.columns[place] for place in sorted(set(places) - set(products))]
    if len(products) < 2:
        return False
    cells = Counter(cell for place in products for cell in table.samples[place])
    only_flags = all(map(is_flag, cells))
    has_id = any(table.is_unique(place) for place in set(places) - set(products))
    if not table.header_width:
        return only_flags and len(others) == has_id
    absent = sum(times for cell, times in cells.items() if cell.casefold() in ABSENT)
    if table.numbered and not only_flags and not absent:
        return not _is_packed(table)  # else they are product codes under Item1, Item2...
    is_sparse = cells.total() - absent < MOST * len(products) * len(table.sample)
    unexplained = sum(not other.role for other in others)
    return (only_flags or is_sparse) and (has_id or unexplained < SOME * len(places) + only_flags)


def _is_lists(table: Table) -> bool:
    if len(table.used) < 2:
        return False
    if table.numbered:
        series = re.sub(r"\d+\D?$", "", table.names[table.numbered[0]])
        if hint_for(series).role == "item":
            return True
    rows, widths = table.sample, Counter(map(len, table.sample))
    is_ragged = _is_packed(table) and max(widths.values()) < NEARLY_ALL * len(rows) - 1
    roles = {table.columns[place].role for place in table.used} - {None}
    if roles & {"item", "code"}:
        # Under a header such as "Order,Items", the lists run on past its end.
        overflow = sum(len(row) > table.header_width for row in rows) / len(rows)
        if overflow > SOME and table.columns[table.header_width - 1].role == "item":
            return _is_packed(table) and (is_ragged or table.overlap(table.used) > SOME)
        if len(roles) > 1:
            return False
    others = _beside_lists(table)
    products = [place for place in table.used if place not in others]
    if len(products) < 2 or any(_groups_rows(table, place) for place in (*others, products[0])):
        return False
    shared, is_very_ragged = table.overlap(products[1:]), is_ragged and len(widths) > 2
    kinds = {table.kind(at) for at in products if len(table.samples[at]) > SOME * len(rows)}
    if kinds == {"word"}:
        return shared > SOME + FEW or is_very_ragged or _starts_with_few_names(table, products[0])
    numbers = [cell for row in rows[: 4 * ENOUGH] for cell in row if kind_of(cell) == "number"]
    if any(re.search(r"\d[.,]\d", cell) for cell in numbers):  # prices, unless clearly codes
        return is_very_ragged and shared > HALF
    if is_very_ragged or (is_ragged and len(kinds) == 1):
        return True
    is_alike = len(kinds) == 1 and (len(products) > _WIDEST_LINES or shared > HALF)
    return is_alike and not any(_groups_rows(table, place) for place in products[:3])


def _starts_with_few_names(table: Table, place: int) -> bool:
    """With no header, a few words that keep coming back are products rather than buyers."""
    cells = table.samples[place]
    keeps_changing = len(cells) < ENOUGH or _runs(cells) > min(len(set(cells)), len(cells) - 1)
    rows_recur = len(set(map(tuple, table.sample))) < SOME * len(cells)
    is_few = not table.header_width and len(set(cells)) < _WIDEST_LINES
    return is_few and (keeps_changing or rows_recur)
