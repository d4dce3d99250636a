"""Cells that list several products: finding their column, and splitting them."""

import ast
import csv
import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.arrays import Bools, Ints
from arm_dash.reading.checks import ENOUGH, FEW, HALF, MOST, NEARLY_ALL, SOME, ranges
from arm_dash.reading.columns import Coded, Column, commonest_kind, merge
from arm_dash.reading.headings import is_personal
from arm_dash.reading.numbers import matches
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.sheets import LIST_MARK
from arm_dash.reading.tables import Table, placeholders

_USUAL_SEPARATORS = (",", ";", "|", "\n", "\t", "、", "，")
_ALSO_IN_NAMES = (" + ", " / ", " - ", "/", "+", "-", " ")
_BRACKETED = re.compile(r"(?s)(?:frozenset\()?(?:[\[{]|\((?=['\"]))(.*?)[\]})]\)?\0*")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_COUNT_BEFORE = r"^\s*\d{1,3} ?[x×] (\D)"  # 2 x Latte
_BARE_COUNT = r"^\s*\d{1,2} (\pL\pL\pL)"  # 2 Latte
_COUNT_AFTER = r"\s*(\(([x×] ?|qty:? ?)?\d{1,3} ?[x×]?\)|(\s[x×]|[*:×]) ?\d{1,3})\s*$"  # Latte x2
_LIST_OF_TEXT = pa.list_(pa.string())
_DIGIT = re.compile(r"[\d\[{]")
_CUT_OFF = r"(\.\.\.|…)$"


def find_list_cell(table: Table, options: ReadOptions) -> tuple[str, str] | None:
    """The column whose cells list products, and the text between them."""
    named = [table.names.index(options.item)] if options.item in table.names else []
    sure = [place for place in table.used if table.columns[place].hint.is_sure]
    for role in ("item", "code"):
        named = named or [place for place in sure if table.columns[place].role == role]
    places = named or [place for place in table.used if _may_hold_lists(table, place)]
    is_forced = options.layout == "cell" or bool(options.item_separator)
    ids = table.with_role("basket") or [one for one in table.columns[:1] if not one.role]
    has_id = any(column.repeats < FEW and column.filled > HALF for column in ids)
    given = [options.item_separator] if options.item_separator else []
    found: list[tuple[float, int, str, str]] = []
    for place in places:
        cells = set(table.samples[place])
        if any(LIST_MARK in cell for cell in cells):
            return table.names[place], ","
        for separator in given or _USUAL_SEPARATORS + _ALSO_IN_NAMES:
            fit, loose_fit = _fit(cells, separator)
            # With a row per basket, less evidence will do.
            if loose_fit > fit and (is_forced or len(table.used) == 1 or has_id):
                fit = loose_fit
            found.append((fit, -len(found), table.names[place], separator))
            if fit:
                break
    best = max(found, default=None)
    return best[2:] if best and (best[0] or is_forced) else None


def split_column(column: Column, options: ReadOptions) -> tuple[Ints, Coded, int]:
    """The row of each product that the column lists, the products, and how many were cut off."""
    cells, separator = column.values.cast(pa.string()), options.item_separator or ","
    if matches(cells, r'^[\[{(]|"|set\(').any():
        lists = pa.array([_split(one, separator) for one in cells.to_pylist()], _LIST_OF_TEXT)
    else:
        lists = pc.split_pattern(cells, separator)
    names = Coded.of(lists.values)
    texts = pc.replace_substring_regex(names.values, _COUNT_BEFORE, r"\1")
    if matches(texts, _BARE_COUNT)[names.codes].mean() > MOST:
        texts = pc.replace_substring_regex(texts, _BARE_COUNT, r"\1")
    if matches(texts, _COUNT_AFTER)[names.codes].mean() > HALF or _differ_by_count(texts):
        texts = pc.replace_substring_regex(texts, f"(?i){_COUNT_AFTER}", "")
    is_cut = _are_fragments(texts)
    names = merge([Coded(names.codes, pc.if_else(is_cut, "", texts))], placeholders(options))
    offsets = lists.offsets.to_numpy()
    starts, stops = offsets[:-1][column.codes], offsets[1:][column.codes]
    products = Coded(names.codes[ranges(starts, stops)], names.values)
    rows = np.repeat(np.arange(len(starts)), stops - starts)
    return rows[products.codes > 0], products.take(products.codes > 0), int(is_cut.sum())


def _differ_by_count(texts: pa.Array) -> bool:
    """Whether "Tea x2" stands beside "Tea", as when a count of one is not written."""
    texts = pc.utf8_trim_whitespace(texts)
    counts = texts.filter(matches(texts, _COUNT_AFTER))
    bare = pc.replace_substring_regex(counts, f"(?i){_COUNT_AFTER}", "")
    return len(bare) > 0 and pc.sum(pc.is_in(bare, texts)).as_py() > HALF * len(bare)


def _are_fragments(texts: pa.Array) -> Bools:
    """A name such as "Butt..." is no product if it is the start of another name."""
    is_cut = matches(texts, _CUT_OFF)
    whole = pc.utf8_trim_whitespace(texts.filter(~is_cut))
    for at in np.flatnonzero(is_cut):
        start = re.sub(_CUT_OFF, "", texts[at].as_py()).strip()
        is_cut[at] = bool(pc.any(pc.starts_with(whole, start)).as_py())
    return is_cut


def _split(cell: str, separator: str) -> list[str]:
    """The names in one cell, which may be written as a Python, JSON or SQL list.

    >>> _split("['Salt, coarse', 'Jam']", ","), _split('{tea,"a, b"}', ",")
    (['Salt, coarse', 'Jam'], ['tea', 'a, b'])
    """
    if LIST_MARK in cell:
        return cell.split(LIST_MARK)[1:-1]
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


def _may_hold_lists(table: Table, place: int) -> bool:
    is_text = table.kind(place) in ("word", "code", None) and not is_personal(table.names[place])
    return is_text or len(table.used) == 1


def _fit(cells: set[str], separator: str) -> tuple[float, float]:
    """Above zero if splitting shows the same names in different company: surely, and loosely."""
    if sum(separator in cell or cell[0] in "[{" for cell in cells) <= 2 * FEW * len(cells):
        return 0, 0
    if separator in " -" and sum(not _DIGIT.search(cell) for cell in cells) > FEW * len(cells):
        return 0, 0  # only codes are listed so
    lists = [[name.strip().casefold() for name in _split(cell, separator)] for cell in cells]
    longest = max(map(len, lists))
    if sum(bool(_BRACKETED.fullmatch(cell)) for cell in cells) > NEARLY_ALL * len(cells):
        return 2 * (longest > 1 or separator == " "), 0
    names = Counter(name for listed in lists for name in listed if name)
    are_codes = separator in " -" and commonest_kind(names, NEARLY_ALL) not in (None, "word")
    if separator in " -" and not (are_codes and len(set(map(len, lists))) > 2):
        return 0, 0
    split = sum(len(listed) > 1 for listed in lists) / len(lists)
    recurring = sum(count for count in names.values() if count > 1) / max(names.total(), 1)
    # In a list a name can stand anywhere. In "Shirt, red" each part keeps its place.
    leading = {listed[0] for listed in lists if listed}
    later = [name for listed in lists for name in listed[1:]]
    moving = sum(name in leading for name in later) / max(len(later), 1)
    is_sure = split > SOME and recurring > (HALF if separator in " -/" else SOME) and moving > SOME
    is_likely = split > 2 * FEW and (moving > FEW or longest > 2 or len(lists) < ENOUGH)
    is_likely &= separator in _USUAL_SEPARATORS
    return split * (is_sure and recurring > HALF), split * (is_likely or is_sure)
