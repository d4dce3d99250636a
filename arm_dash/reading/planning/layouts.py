"""Which of the four layouts a table has, and which of its columns hold no products."""

import re
from collections import Counter

from arm_dash.reading.cells.kinds import commonest_kind
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.planning.first_rows import FirstRows
from arm_dash.reading.planning.headers import find_platform, hint_for, is_personal
from arm_dash.reading.planning.list_cells import find_list_cell
from arm_dash.reading.vocabulary import ABSENT, TOTAL_ROW, is_flag

__all__ = ["beside_lists", "beside_one_hot", "find_layout"]

_ENOUGH_COLUMNS = 500  # to judge a very wide table by


def find_layout(first: FirstRows, options: ReadOptions) -> str:
    if find_platform(first.names):
        return "lines"
    if not (options.item or options.item_separator or first.list_columns):
        if _is_one_hot(first):
            return "one-hot"
        if _is_lists(first) or (first.is_labelled and not first.header_width):
            return "lists"
    if find_list_cell(first, options):
        return "cell"
    return "lists" if len(first.used) == 1 and not options.basket else "lines"


def beside_one_hot(first: FirstRows) -> list[int]:
    """The columns of a one-hot table that do not stand for a product."""
    places = range(len(first.names))
    products = [place for place in places if _marks_a_product(first, place)]
    # Among yes-or-no columns, one that always holds some other number is an age or a score.
    counts = [place for place in products if not all(map(is_flag, first.columns[place]))]
    stand_out = len(first.rows) >= 10 and len(counts) <= len(products) / 4
    scores = {place for place in counts if stand_out and _is_score(first, place)}
    return sorted(set(places) - set(products) | scores)


def beside_lists(first: FirstRows) -> list[int]:
    """The columns of a table of lists that hold ids, dates and the like."""
    are_names_shared = first.overlap(first.used[1:]) > 0.5
    last_cells = (cell for row in first.rows[:60] for cell in row[-2:] if cell)
    are_names_words = commonest_kind(last_cells, first.kinds) == "word"

    def is_beside(place: int) -> bool:
        kind, role, is_named = first.kind(place), first.role(place), place < first.header_width
        if is_named and first.numbered and role != "item":
            return place not in first.numbered
        if not is_named and (first.is_labelled or not first.is_full(place)):
            return False
        if kind in ("date", "time", "email") or first.numbers_rows(place):
            return True
        overlap = first.overlap([place])
        if role not in (None, "item"):
            return kind != "word" or overlap < 0.5
        is_unlike = are_names_words and kind != "word"
        is_label = are_names_shared and len(first.rows) >= 5 and first.is_unique(place)
        is_private = is_named and is_personal(first.names[place])
        return len(first.used) > 1 and not overlap and (is_unlike or is_label or is_private)

    return list(filter(is_beside, first.used))


def _marks_a_product(first: FirstRows, place: int) -> bool:
    cells, name, role = first.columns[place], first.names[place], first.role(place)
    if first.header_width and re.fullmatch(rf"Column {place + 1}|Unnamed: \d+|index", name):
        return False
    if not (odd := [cell for cell in cells if not is_flag(cell) and cell != name]):
        return not (role == "basket" and first.is_unique(place))
    if re.match(TOTAL_ROW, name, re.IGNORECASE) or role not in (None, "item"):
        return False
    is_id = place == first.used[0] and first.is_unique(place) and len(cells) > 3
    is_private = len(odd) == len(first.rows) and is_personal(name)
    not_numbers = sum(first.kinds[cell] != "number" for cell in odd)
    return not is_id and not is_private and not_numbers <= len(cells) / 5


def _is_score(first: FirstRows, place: int) -> bool:
    cells = first.columns[place]
    flags = sum(is_flag(cell) or cell == first.names[place] for cell in cells)
    return len(cells) == len(first.rows) and flags < len(cells) / 4


def _is_one_hot(first: FirstRows) -> bool:
    places = first.used[:_ENOUGH_COLUMNS]
    products = [place for place in places if _marks_a_product(first, place)]
    others = sorted(set(places) - set(products))
    if len(products) < 2 or any(first.role(place) in ("item", "code") for place in others):
        return False
    cells = [cell for place in products for cell in first.columns[place]]
    only_flags = all(map(is_flag, cells))
    if not first.header_width:
        return only_flags and len(others) <= 1 and all(map(first.is_unique, others))
    absent = sum(cell.casefold() in ABSENT for cell in cells)
    if first.numbered and not only_flags and not absent:
        return not first.is_packed  # else they are product codes under Item1, Item2...
    is_sparse = len(cells) - absent < 0.85 * len(products) * len(first.rows)
    has_id = any(map(first.is_unique, others))
    unexplained = sum(not first.role(place) for place in others)
    return (only_flags or is_sparse) and (has_id or len(products) > 3 * unexplained)


def _is_lists(first: FirstRows) -> bool:
    if len(first.used) < 2:
        return False
    if first.numbered:
        series = hint_for(re.sub(r"\d+\D?$", "", first.names[first.numbered[0]]))
        if series and series.role == "item":
            return True
    widths = Counter(len(row) for row in first.rows)
    is_ragged = first.is_packed and max(widths.values()) < 0.9 * len(first.rows)
    roles = {first.role(place) for place in first.used} - {None}
    if roles & {"item", "code"} and len(roles) > 1:
        # Under a header such as "Order,Items", the lists run on past its end.
        overflow = sum(len(row) > first.header_width for row in first.rows) / len(first.rows)
        return is_ragged and overflow > 0.3 and first.role(first.header_width - 1) == "item"
    others = beside_lists(first)
    products = [place for place in first.used if place not in others]
    if len(products) < 2 or any(first.groups_rows(place) for place in (*others, products[0])):
        return False
    shared, is_very_ragged = first.overlap(products[1:]), is_ragged and len(widths) > 2
    kinds = {first.kind(at) for at in products if len(first.columns[at]) > len(first.rows) / 5}
    if kinds == {"word"}:
        return shared > 0.3 or is_very_ragged or _starts_with_few_names(first, products[0])
    numbers = [cell for row in first.rows[:20] for cell in row if first.kinds[cell] == "number"]
    if any(re.search(r"\d[.,]\d", cell) for cell in numbers):  # prices, unless clearly codes
        return is_very_ragged and shared > 0.5
    if is_very_ragged or (is_ragged and len(kinds) == 1):
        return True
    is_alike = len(kinds) == 1 and (len(products) > 8 or shared > 0.6)
    return is_alike and not any(map(first.groups_rows, products[:3]))


def _starts_with_few_names(first: FirstRows, place: int) -> bool:
    """With no header, a few words that keep coming back are products rather than buyers."""
    cells = first.columns[place]
    keeps_changing = len(cells) < 5 or first.runs(place) > min(len(set(cells)), len(cells) - 1)
    rows_recur = len(set(map(tuple, first.rows))) < len(cells) / 3
    return not first.header_width and len(set(cells)) < 8 and (keeps_changing or rows_recur)
