"""Cells that list several products: finding their column, and splitting them."""

import ast
import csv
import re
from collections import Counter

from arm_dash.reading.cells.kinds import commonest_kind
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.planning.first_rows import FirstRows
from arm_dash.reading.planning.headers import is_personal

__all__ = ["find_list_cell", "split_cell"]

_USUAL_SEPARATORS = (",", ";", "|", "\n", "\t", "、", "，")
_ALSO_IN_NAMES = (" + ", " / ", "/", "+", " ")
_BRACKETED = re.compile(r"(?s)(?:frozenset\()?(?:[\[{]|\((?=['\"]))(.*?)[\]})]\)?\0*")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


def find_list_cell(first: FirstRows, options: ReadOptions) -> tuple[int, str] | None:
    """The column whose cells list products, and the text between them."""
    named = [first.names.index(options.item)] if options.item else first.with_role("item")
    if typed := [place for place in first.list_columns if place in named or not named]:
        return typed[0], ","
    places = named or [place for place in first.used if _may_hold_lists(first, place)]
    is_forced = options.layout == "cell" or bool(options.item_separator)
    ids = first.with_role("basket") or [place for place in first.used[:1] if not first.role(place)]
    is_row_per_basket = is_forced or len(first.used) == 1 or any(map(first.is_unique, ids))
    separators = (
        [options.item_separator] if options.item_separator else _USUAL_SEPARATORS + _ALSO_IN_NAMES
    )
    found = []
    for place in places:
        fits = ((_fit(first, place, one, is_row_per_basket), place, one) for one in separators)
        found += [next((fit for fit in fits if fit[0]), (0, place, separators[0]))]
    best = max(found, default=None)
    return best[1:] if best and (best[0] or is_forced) else None


def split_cell(cell: str, separator: str) -> list[str]:
    """The names in one cell, which may be written as a Python, JSON or SQL list.

    >>> split_cell("['Salt, coarse', 'Jam']", ","), split_cell('{tea,"a, b"}', ",")
    (['Salt, coarse', 'Jam'], ['tea', 'a, b'])
    """
    if listed := _BRACKETED.fullmatch(cell):
        if not _QUOTED.sub("", listed[1]).replace(",", "").strip():
            return [_unquoted(name) for name in _QUOTED.findall(listed[1])]
        if not re.search(r"[\]}]", listed[1]):  # not so in "[A1] Tea [large]"
            cell = listed[1]
    if '"' in cell and separator in (",", ";", "|") and not re.search("[\r\n]", cell):
        return next(csv.reader([cell], delimiter=separator, skipinitialspace=True))
    return [] if cell == "set()" else cell.split(separator)


def _unquoted(name: str) -> str:
    if "\\" not in name or re.search(r"""\\[^\\'"nrtux]""", name):
        return name[1:-1].replace("\\/", "/")
    try:  # JSON writes an emoji as two halves, which UTF-16 joins
        return str(ast.literal_eval(name)).encode("utf-16", "surrogatepass").decode("utf-16")
    except (SyntaxError, ValueError):
        return name[1:-1]


def _may_hold_lists(first: FirstRows, place: int) -> bool:
    if len(first.used) == 1:
        return True
    return first.kind(place) in ("word", "code", None) and not is_personal(first.names[place])


def _fit(first: FirstRows, place: int, separator: str, is_row_per_basket: bool) -> float:
    """Above zero if splitting shows the same names recurring in different company."""
    cells = set(first.columns[place])
    if not any(separator in cell or cell[0] in "[{" for cell in cells):
        return 0
    lists = [[name.strip().casefold() for name in split_cell(cell, separator)] for cell in cells]
    longest = max(map(len, lists))
    if sum(bool(_BRACKETED.fullmatch(cell)) for cell in cells) > 0.9 * len(cells):
        return 2 * (longest > 1 or separator == " ")
    names = Counter(name for listed in lists for name in listed if name)
    if separator == " " and commonest_kind(names, first.kinds, 0.9) in (None, "word"):
        return 0
    split = sum(len(listed) > 1 for listed in lists) / len(lists)
    recurring = sum(count for count in names.values() if count > 1) / max(names.total(), 1)
    # In a list a name can stand anywhere. In "Shirt, red" each part keeps its place.
    leading = {listed[0] for listed in lists if listed}
    later = [name for listed in lists for name in listed[1:]]
    moving = sum(name in leading for name in later) / max(len(later), 1)
    if is_row_per_basket and separator in _USUAL_SEPARATORS:
        return split * (split > 0.1 and (moving > 0.05 or longest > 2 or len(lists) < 5))
    return split * (split > 0.3 and recurring > 0.6 and moving > 0.3)
