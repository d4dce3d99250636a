"""Which of the four layouts a table has, judged from its first rows."""

import ast
import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from arm_dash.reading.headers import find_platform, hint_for, is_personal
from arm_dash.reading.kinds import Kinds, commonest_kind
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.top import numbered_columns
from arm_dash.reading.vocabulary import ABSENT, PRESENT, TOTAL_ROW

__all__ = ["FirstRows", "find_layout", "list_cell", "other_columns", "split_cell"]

_LIST_SEPARATORS = (",", ";", "|", "\n", "\t", "、", "，", " + ", " / ", "/", "+", " ")
_BRACKETED = re.compile(r"(?s)(?:frozenset\()?([\[{(])(.*?)[\]})]\)?")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


@dataclass(frozen=True, eq=False)
class FirstRows:
    """Some rows of data, trimmed, with placeholders emptied and no empty cells at their ends."""

    rows: Sequence[Sequence[str]]
    names: Sequence[str]
    header_width: int  # 0 if the table has no header
    kinds: Kinds
    list_columns: Sequence[int] = ()  # those that the format itself types as lists

    @cached_property
    def columns(self) -> list[list[str]]:
        """The cells of each column that are not empty."""
        columns: list[list[str]] = [[] for _ in self.names]
        for row in self.rows:
            for column, cell in zip(columns, row, strict=False):
                if cell:
                    column.append(cell)
        return columns

    @cached_property
    def used(self) -> list[int]:
        return [place for place, column in enumerate(self.columns) if column]

    @cached_property
    def numbered(self) -> list[int]:
        return numbered_columns(self.names[: self.header_width])

    @cached_property
    def spread(self) -> Counter[str]:
        """In how many columns each value occurs."""
        return Counter(cell for column in self.columns for cell in set(map(str.casefold, column)))

    @cached_property
    def is_dense(self) -> bool:
        return sum(map(len, self.columns)) > 0.9 * (len(self.rows) - 1) * len(self.used)

    def role(self, place: int) -> str | None:
        hint = hint_for(self.names[place]) if place < self.header_width else None
        return hint.role if hint else None

    def kind(self, place: int) -> str | None:
        return commonest_kind(self.columns[place][:60], self.kinds)

    def is_unique(self, place: int) -> bool:
        return len(set(self.columns[place])) == len(self.columns[place]) >= 0.9 * len(self.rows) - 1

    def overlap(self, places: Sequence[int]) -> float:
        """The share of these columns' cells whose value also occurs in another column."""
        shared = [self.spread[cell.casefold()] > 1 for at in places for cell in self.columns[at]]
        return sum(shared) / max(len(shared), 1)


def find_layout(first: FirstRows, options: ReadOptions) -> str:
    if options.layout:
        return options.layout
    if options.item_separator or _listing_columns(first, options):
        return "cell"
    if find_platform(first.names):
        return "lines"
    if not options.item and _is_one_hot(first):
        return "one-hot"
    if not options.item and _is_lists(first):
        return "lists"
    if list_cell(first, options):
        return "cell"
    return "lists" if len(first.used) == 1 and not options.basket else "lines"


def other_columns(first: FirstRows, layout: str) -> list[int]:
    """The columns of a lists or one-hot table that hold something other than products."""
    if layout == "one-hot":
        return [place for place in range(len(first.names)) if not _is_product_flag(first, place)]
    products = [place for place in first.used if first.role(place) in (None, "item")]
    usual = commonest_kind(
        (cell for row in first.rows[:60] for cell in row[-2:] if cell), first.kinds
    )
    shared = first.overlap(products) > 0.5
    others = []
    for place in first.used:
        is_shared_name = first.kind(place) == "word" and first.overlap([place]) > 0.5
        if first.numbered and first.role(place) != "item" and place < first.header_width:
            is_other = place not in first.numbered
        elif (place not in products and not is_shared_name) or first.kind(place) in ("date", "time", "email"):
            is_other = True
        elif len(first.columns[place]) < 0.9 * len(first.rows) - 1 and place >= first.header_width:
            is_other = False
        else:
            apart = first.overlap([place]) == 0 and len(first.used) > 1
            unlike = usual == "word" and first.kind(place) != "word"
            labels = shared and len(first.rows) >= 5 and first.is_unique(place)
            personal = place < first.header_width and is_personal(first.names[place])
            is_other = _counts_up(first, place) or (apart and (unlike or labels or personal))
        if is_other:
            others.append(place)
    return others


def list_cell(first: FirstRows, options: ReadOptions) -> tuple[int, str] | None:
    """The column whose cells list products, and the text between them."""
    named = [
        at
        for at, name in enumerate(first.names)
        if name.casefold() == (options.item or "").casefold()
    ]
    places = (
        named
        or _listing_columns(first, options)
        or [at for at in first.used if first.role(at) == "item"]
    )
    is_named = bool(places) or len(first.used) == 1
    places = places or [at for at in first.used if not is_personal(first.names[at])]
    ids = [place for place in first.used if first.role(place) == "basket"]
    ids = ids or [at for at in first.used[:1] if at not in places[-1:] and not first.role(at)]
    one_row_each = any(map(first.is_unique, ids))
    forced = options.layout == "cell" or options.item_separator or _listing_columns(first, options)
    best, best_gain = (
        ((places[-1], options.item_separator or ",") if forced and places else None),
        0.0,
    )
    for place in places:
        if first.kind(place) in ("date", "time") or (
            first.kind(place) == "number" and not is_named
        ):
            continue
        cells = set(first.columns[place])
        for separator in (options.item_separator,) if options.item_separator else _LIST_SEPARATORS:
            gain = _gain(
                cells, separator, one_row_each or bool(forced) or len(first.used) == 1, first.kinds
            )
            if gain > best_gain:
                best, best_gain = (place, separator), gain
                break
    return best


def split_cell(cell: str, separator: str) -> list[str]:
    """The names in one cell, which may be written as a Python, JSON or SQL list.

    >>> split_cell("['Salt, coarse', 'Jam']", ","), split_cell('{tea,"a, b"}', ",")
    (['Salt, coarse', 'Jam'], ['tea', 'a, b'])
    """
    if (listed := _BRACKETED.fullmatch(cell.rstrip("\0"))) and (
        listed[1] != "(" or listed[2][:1] in "'\""
    ):
        inner = listed[2]
        if not _QUOTED.sub("", inner).replace(",", "").strip():
            return [_unquoted(name) for name in _QUOTED.findall(inner)]
        if not re.search(r"[\]}]", inner):
            cell = inner
    if '"' in cell and len(separator) == 1 and not re.search('[\r\n]|^"$', cell + separator):
        return next(
            csv.reader([cell], delimiter=separator.strip('"') or ",", skipinitialspace=True)
        )
    return [] if cell == "set()" else cell.split(separator)


def _listing_columns(first: FirstRows, options: ReadOptions) -> list[int]:
    """The columns typed as lists, unless another column names products and these are only tags."""
    named = [at for at, name in enumerate(first.names) if name == options.item]
    named = named or [at for at in first.used if first.role(at) == "item"]
    return [place for place in first.list_columns if place in named or not named]


def _unquoted(name: str) -> str:
    if "\\" not in name or re.search(r"""\\[^\\'"nrtux]""", name):
        return name[1:-1].replace("\\/", "/")
    try:
        return str(ast.literal_eval(name)).encode("utf-16", "surrogatepass").decode("utf-16")
    except (SyntaxError, ValueError):
        return name[1:-1]


def _gain(cells: set[str], separator: str, one_row_each: bool, kinds: Kinds) -> float:
    """Above zero if splitting shows the same names recurring in different company."""
    if not any(separator in cell or cell[0] in "[{" for cell in cells):
        return 0
    lists = [[name.strip() for name in split_cell(cell, separator)] for cell in cells]
    names = Counter(name.casefold() for listed in lists for name in listed if name)
    if sum(cell[0] in "[{" and bool(_BRACKETED.fullmatch(cell)) for cell in cells) > 0.9 * len(
        cells
    ):
        return 2 if separator in ",;|" and max(map(len, lists)) > 1 or separator == " " else 0
    if (
        separator in " /+"
        and separator == " "
        and commonest_kind(names, kinds, 0.9) in (None, "word")
    ):
        return 0
    split = sum(len(listed) > 1 for listed in lists) / len(lists)
    recurring = sum(count for count in names.values() if count > 1) / max(names.total(), 1)
    # In a list a name can stand anywhere. In "Shirt, red" each part keeps its place.
    leading = {listed[0].casefold() for listed in lists if listed}
    moves = sum(name.casefold() in leading for listed in lists for name in listed[1:])
    moving = moves / max(names.total() - len(lists), 1)
    if one_row_each and separator in ",;|\n":
        return (
            split
            if split > 0.1 and (moving > 0.05 or max(map(len, lists)) > 2 or len(lists) < 5)
            else 0
        )
    return split if split > 0.3 and recurring > 0.6 and moving > 0.3 else 0


def _is_flag(cell: str) -> bool:
    return cell.casefold() in PRESENT or cell.casefold() in ABSENT or cell in ("0.0", "1.0")


def _is_product_flag(first: FirstRows, place: int) -> bool:
    """Whether a column of a one-hot table stands for a product."""
    cells, name = first.columns[place], first.names[place]
    if first.header_width and (
        name == f"Column {place + 1}" or re.match(r"Unnamed: \d|index$", name)
    ):
        return False
    odd = [cell for cell in cells if not _is_flag(cell) and cell != name]
    if not odd:
        return not (first.role(place) == "basket" and first.is_unique(place))
    if re.match(TOTAL_ROW, name, re.IGNORECASE) or first.role(place) not in (None, "item"):
        return False
    is_id = place == first.used[0] and first.is_unique(place) and len(cells) > 3
    numbers = [cell for cell in odd if first.kinds[cell] == "number"]
    is_personal_number = len(cells) == len(odd) == len(first.rows) and is_personal(name)
    return not is_id and not is_personal_number and len(odd) - len(numbers) <= len(cells) / 5


def _is_one_hot(first: FirstRows) -> bool:
    products = [place for place in first.used if _is_product_flag(first, place)]
    others = (
        [place for place in first.used if place not in set(products)] if len(products) < 500 else []
    )
    cells = [cell for place in products[:500] for cell in first.columns[place]]
    if len(products) < 2 or any(first.role(place) in ("item", "code") for place in others):
        return False
    flags = sum(map(_is_flag, cells)) / len(cells)
    if not first.header_width:
        return flags == 1 and len(others) <= 1 and all(map(first.is_unique, others))
    if flags < 1 and first.numbered and not any(cell in ("0", "0.0") for cell in cells):
        return not _is_packed(first)  # product codes under Item1, Item2...
    gaps = 1 - sum(cell.casefold() not in ABSENT and cell != "0.0" for cell in cells) / (
        len(products[:500]) * len(first.rows)
    )
    unexplained = [
        place for place in others if not first.role(place) and not first.is_unique(place)
    ]
    has_id = any(map(first.is_unique, others))
    return (flags == 1 or gaps > 0.15) and (has_id or len(products) > 3 * len(unexplained))


def _is_packed(first: FirstRows) -> bool:
    return sum(all(row[1:]) for row in first.rows) >= 0.9 * len(first.rows)


def _is_lists(first: FirstRows) -> bool:
    if len(first.used) < 2:
        return False
    if first.numbered and hint_for(
        re.sub(r"\d+\D?$", "", first.names[first.numbered[0]])
    ) == hint_for("item"):
        return True
    widths = Counter(len(row) for row in first.rows)
    ragged = widths.most_common(1)[0][1] < 0.9 * len(first.rows) and _is_packed(first)
    if (
        first.header_width
        and ragged
        and sum(len(row) > first.header_width for row in first.rows) > len(first.rows) / 5
    ):
        return True
    roles = {first.role(place) for place in first.used}
    if roles & {"item", "code"} and not first.numbered and len(roles - {None}) > 1:
        return False
    others = other_columns(first, "lists")
    products = [place for place in first.used if place not in others]
    kinds = {
        first.kind(place) for place in products if len(first.columns[place]) > len(first.rows) / 5
    }
    if len(products) < 2 or any(
        first.role(at) is None and _groups_rows(first, at) for at in others
    ):
        return False
    if kinds == {"word"}:
        leading = first.columns[products[0]]
        few_names = len(set(leading)) < 8 and (
            len(leading) < 5 or _runs(leading) > len(leading) / 2
        )
        return (
            first.overlap(products[1:]) > 0.3
            or (ragged and len(widths) > 2)
            or (few_names and not first.header_width)
        )
    if any(
        re.search(r"\d[.,]\d", cell)
        for row in first.rows[:20]
        for cell in row
        if first.kinds[cell] == "number"
    ):
        return ragged and first.overlap(products[1:]) > 0.5 and len(widths) > 2
    if ragged and (len(widths) > 2 or len(kinds) == 1):
        return not _groups_rows(first, products[0])
    wide = len(products) > 8 or first.overlap(products[1:]) > 0.6
    return len(kinds) == 1 and wide and not any(_groups_rows(first, at) for at in products[:3])


def _groups_rows(first: FirstRows, place: int) -> bool:
    """Whether a column looks like receipt numbers: each value fills one stretch of rows."""
    cells = first.columns[place]
    runs = _runs(cells)
    return (
        first.kind(place) in ("number", "code")
        and 1 < runs < 0.9 * len(cells)
        and len(set(cells)) > 0.9 * runs
        and len(first.used) < 15
    )


def _runs(cells: Sequence[str]) -> int:
    return sum(1 for _ in groupby(cells))


def _counts_up(first: FirstRows, place: int) -> bool:
    cells = first.columns[place]
    if (
        place != first.used[0]
        or len(cells) < 5
        or not all(c.isdecimal() and len(c) < 19 for c in cells)
    ):
        return False
    return int(cells[-1]) - int(cells[0]) == len(cells) - 1 and first.is_unique(place)
