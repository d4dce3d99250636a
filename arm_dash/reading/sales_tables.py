"""Which tables hold the sales, and how their columns line up. The rest may be related tables."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from arm_dash.errors import InputError, QuestionError
from arm_dash.reading.checks import ENOUGH, FEW, HALF, MOST, SOME
from arm_dash.reading.columns import Column
from arm_dash.reading.headings import squash
from arm_dash.reading.layouts import find_layout
from arm_dash.reading.lines import Lines, lines_of
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.platforms import find_platform
from arm_dash.reading.tables import Table
from arm_dash.wording import quoted

_NOT_SALES = re.compile(
    r"(?i)^[\W\d_]*(sales?|orders?|product)?[\W_]*(return|refund|cancel|void|credit|retour|storno|"
    r"devol)|(?<![a-z])(backup|template|copy of)(?![a-z])"
)
_MONEY = {"quantity", "total", "price"}
_TRAITS: tuple[Callable[[Column], object], ...] = (
    lambda column: squash(column.name) or column.name,
    lambda column: column.hint,
    lambda column: column.role,
    lambda column: column.kind == "date",
)


def is_aside(table: Table) -> bool:
    """A hidden sheet, or one named as a copy or as a list of returns."""
    return table.sheet.is_hidden or bool(_NOT_SALES.search(table.name))


def main_table(tables: Sequence[Table], options: ReadOptions) -> Table:
    """The one that looks most like sales, and of those the longest."""
    titles = [table.sheet.title for table in tables if table.sheet.title]
    if not (tables := [table for table in tables if _is_wanted(table, options)]):
        message = f'There is no sheet "{options.sheet}". The sheets are: {", ".join(titles)}.'
        raise QuestionError(message, "sheet", dict.fromkeys(titles))
    if not (filled := [table for table in tables if table.has_rows]):
        found = "has column names but no rows" if tables[0].header_width else "is empty"
        raise InputError(
            f'"{tables[0].sheet.file}" {found}. Export it again, for a period that has sales.'
        )
    if len(filled) == 1:
        return filled[0]
    return max(filled, key=lambda t: (not is_aside(t), _merit(t), bool(t.header_width), t.height))


def sales_lines(tables: Sequence[Table], options: ReadOptions) -> tuple[Lines, list[Table]]:
    """The lines of the main table and of those like it, and the tables that are left."""
    main = main_table(tables, options)
    first = lines_of(main, layout := find_layout(main, options), options)
    parts, others = {}, []
    for table in tables:
        if table is main:
            parts[first] = {name: name for name in first.columns}
        elif not table.has_rows:
            first.remarks += [] if table.sheet.title else [f'"{table.name}" has no rows.']
        elif _may_follow(table, main, layout, options) and _is_alike(
            part := lines_of(table, layout, options), first, own := _matched(part, first)
        ):
            extra = part.columns.keys() - own.values() - first.columns.keys()
            parts[part] = own | {name: name for name in part.columns if name in extra}
            if missing := [n for n, one in first.columns.items() if one.role and n not in own]:
                part.note(f'"{table.name}" has no {quoted(missing)}.')
        else:
            is_named = table.header_width and first.is_itemised
            if not (table.sheet.title or is_aside(table) or is_named) and _merit(table) == 2:
                raise InputError(
                    f'"{table.name}" is laid out differently from "{main.name}", so the two cannot '
                    "be read together. Give it as a product table if it is one, or else leave it "
                    "out."
                )
            others.append(table)
    return _stacked(first, parts) if len(parts) > 1 else first, others


def _stacked(first: Lines, parts: Mapping[Lines, Mapping[str, str]]) -> Lines:
    """One below another. Each part comes with its own names for the columns that it has."""
    columns = {}
    for name in dict.fromkeys(name for own in parts.values() for name in own):
        found = [p.columns[own[name]] if name in own else p.total for p, own in parts.items()]
        like = next(part.columns[name] for part in (first, *parts) if name in part.columns)
        columns[name] = like.stacked(found)
    tables, starts = [part.main for part in parts], np.cumsum([0, *(p.total for p in parts)])
    remarks = [remark for part in parts for remark in part.remarks]
    whole = replace(first, columns=columns, tables=tables, starts=starts, remarks=remarks)
    if not whole.is_itemised:
        above = np.cumsum([0, *(table.height for table in tables)], dtype=np.int32)
        whole.rows = np.concatenate([p.rows + n for p, n in zip(parts, above, strict=False)])
        whole.reasons = np.concatenate([np.asarray(part.reasons) for part in parts])
    return whole


def _is_wanted(table: Table, options: ReadOptions) -> bool:
    title = table.sheet.title
    return not (options.sheet and title) or title.casefold() == options.sheet.casefold()


def _merit(table: Table) -> int:
    """3 for lines by their headings, 2 for a row per basket, 0 for a list of distinct things."""
    products = table.with_role("item", "code")
    ids = [column for column in table.with_role("basket") if column.hint.is_sure]
    groups = any(column.repeats or column.filled < MOST for column in ids)
    if find_platform(table.names) or (groups and any(one.hint.is_sure for one in products)):
        return 3
    layout = find_layout(table, ReadOptions())
    is_each_new = products and products[0].repeats == 0 and not ids
    if layout == "lines" or (layout == "cell" and is_each_new):
        keys = products or table.columns[:1]
        return int(any(column.repeats > FEW for column in keys))
    return 2 * (layout != "lists" or table.overlap(table.used) > SOME or bool(table.sheet.layout))


def _may_follow(table: Table, main: Table, layout: str, options: ReadOptions) -> bool:
    if not _is_wanted(table, options):
        return False
    if is_aside(table) and not (is_aside(main) or _has_negative_lines(table)):
        return False
    if table.header_width and table.names == main.names:
        return True
    if layout == "lines":
        is_wide = len(table.used) > HALF * len(main.used) or _merit(table) == 3
        return is_wide and (bool(table.header_width) or find_layout(table, options) == "lines")
    is_tiny = len(table.sample) < 2 * ENOUGH and not (table.sheet.title or table.header_width)
    return is_tiny or (find_layout(table, options) == layout and _merit(table) >= 2)


def _has_negative_lines(table: Table) -> bool:
    """Returns that are written as such can be netted against the sales."""
    quantities = table.with_role("quantity")
    return not table.sheet.is_hidden and any(one.share("^-") > MOST for one in quantities)


def _matched(part: Lines, first: Lines) -> dict[str, str]:
    """The part's name for each of the main columns: by heading, else by role, else by kind."""
    ours, theirs = list(first.columns.values()), list(part.columns.values())
    if not (part.main.header_width and first.main.header_width):
        if not first.is_itemised and len(ours) != len(theirs):
            return {first.item.name: part.item.name}
        return {one.name: other.name for one, other in zip(ours, theirs, strict=False)}
    found = {}
    for trait in _TRAITS:
        for one in [one for one in ours if any(map(trait, theirs)) and trait(one)]:
            alike = [other for other in theirs if trait(other) == trait(one)]
            if len(alike) == 1 == sum(trait(other) == trait(one) for other in ours):
                found[one.name] = alike[0].name
                ours.remove(one)
                theirs.remove(alike[0])
    return found


def _is_alike(part: Lines, lines: Lines, names: dict[str, str]) -> bool:
    """Whether a table is more of the same sales, rather than their orders or reviews."""
    if not lines.is_itemised:
        return True
    table, first = part.main, lines.main
    if not (table.header_width and first.header_width):
        kinds = [(table.kind(place), first.kind(place)) for place in range(len(first.columns))]
        are_alike = all(a == b or None in (a, b) or {a, b} == {"number", "code"} for a, b in kinds)
        return are_alike and len(table.used) == len(first.used)
    had = {lines.columns[name].role for name in names}
    lacked = {column.role for column in first.columns} - had
    own = [column for column in table.columns if column.name not in names.values()]
    if "basket" in lacked or (lacked & {"item", "code"} and not had & {"item", "code"}):
        return False
    if own and lacked & _MONEY and not had & _MONEY:
        return False
    has_keys = "basket" in had and bool(had & {"item", "code"})
    return has_keys or len(names) > (HALF + FEW) * max(len(first.columns), len(table.columns))
