"""Related tables, joined by their keys. A line takes one row of each, so none multiplies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath

import numpy as np
import pyarrow.compute as pc

from arm_dash.arrays import Ints
from arm_dash.errors import InputError
from arm_dash.reading.checks import FEW, HALF, MOST, SOME, first_known, first_rows
from arm_dash.reading.columns import Coded, Column, merge
from arm_dash.reading.headings import (
    NO_HINT,
    Hint,
    hint_for,
    is_personal,
    names_a_key,
    squash,
    words_of,
)
from arm_dash.reading.lines import Lines
from arm_dash.reading.sales_tables import is_aside
from arm_dash.reading.tables import Table
from arm_dash.reading.vocabulary import name_key, tidy_name
from arm_dash.wording import counted, quoted

# What a table is about -> the roles that its columns may take. Its stock is no quantity sold.
_GIVES = {
    "item": "code categories price cost variant",
    "basket": "date time store till customer status flag segments currency",
    "customer": "segments",
    "store": "store segments",
    "categories": "categories",
}
_JOINED = 3  # added to a rank, so that the sales' own columns come first
_MOST_LOOSE_KEYS = 500_000
_NOT_A_GROUP = re.compile(r"\b(image|url|body|tags|seo|alt|published|taxable|status|policy|unit)\b")


@dataclass(frozen=True, eq=False)
class _Related:
    name: str
    columns: Sequence[Column]
    tables: Sequence[Table]
    lists_products: bool  # the user said so


@dataclass(frozen=True, eq=False)
class _Link:
    ours: Column
    theirs: Column
    rows: Ints  # for each of our values, their row counted from 1, or 0
    subject: str
    second: "_Link | None" = None  # a product is found by its name where its code fails, or back

    def rows_of_lines(self) -> Ints:
        rows: Ints = self.rows[self.ours.codes]
        return np.where(rows > 0, rows, self.second.rows_of_lines()) if self.second else rows

    @property
    def matched(self) -> float:
        return float(self.ours.counts[self.rows > 0].sum() / max(self.ours.counts[1:].sum(), 1))


def join_tables(lines: Lines, others: Sequence[Table], product_tables: Sequence[Table]) -> Lines:
    """The lines with the related tables' columns."""
    columns, subjects, joined, joins = dict(lines.columns), dict[str, str](), list[Table](), []
    waiting = _gathered([t for t in others if not is_aside(t)], False)
    waiting += _gathered(product_tables, True)
    while found := [(r, link) for r in waiting if (link := _best_link(columns, subjects, r))]:
        related, link = max(found, key=lambda one: one[1].matched)
        waiting.remove(related)
        added = _joined_columns(related, link, columns)
        # A column with no role of its own may be chosen by the user, or lead on to another table.
        wanted = [*lines.given.columns(), *(c.name for other in waiting for c in other.columns)]
        if not any(c.hint or squash(c.name) in map(squash, wanted) for c in added):
            if related.lists_products and len(related.tables[0].sheet.siblings) < 2:
                cause = f'"{related.name}" has no category, price or cost column.'
                raise InputError(f"{cause} Add one, or choose it as the amount.")
            continue
        if link.subject == "item" and link.ours.role in (None, "code") and not link.ours.table:
            hint = Hint("item" if _holds_names(link.ours) else "code", -1)
            columns[link.ours.name] = replace(link.ours, hint=hint)
        columns |= {column.name: column for column in added}
        subjects |= {column.name: link.subject for column in added}
        joined += related.tables
        joins.append((link.ours.name, f'"{related.name}" was joined on {_outcome(link)}.'))
    for table in product_tables:
        if not any(table.sheet.file == other.sheet.file for other in joined):
            raise InputError(
                f'No column of "{table.sheet.file}" holds the names or codes of the products sold. '
                "Check that it belongs with these sales."
            )
    lines = replace(lines, columns=columns, related=joined, joins=joins, remarks=[*lines.remarks])
    if unused := [t.name for t in others if t not in joined and not t.sheet.title]:
        lines.note(f"Not used, as neither more sales nor details of them: {quoted(unused, 10)}.")
    return lines


def _gathered(tables: Sequence[Table], lists_products: bool) -> list[_Related]:
    """Tables with the same headings, such as the orders of two years, are one."""
    alike: dict[object, list[Table]] = {}
    for table in tables:
        is_bare = not any(squash(name).endswith("id") and len(name) > 2 for name in table.names)
        stem = re.sub(r"[\W\d_]", "", table.name) if is_bare else ""  # "id, name" fits anything
        alike.setdefault((stem, *table.names), []).extend([table] * bool(table.sample))
    related = []
    for same in filter(None, alike.values()):
        parts = zip(*(table.columns for table in same), strict=True)
        columns = [part[0] if len(part) == 1 else part[0].stacked(part) for part in parts]
        related.append(_Related(same[0].name, _variants_filled(columns), same, lists_products))
    return related


def _variants_filled(columns: list[Column]) -> list[Column]:
    """Shopify writes a product's title, type and vendor on its first variant only."""
    handle = next((column for column in columns if squash(column.name).endswith("handle")), None)
    if handle is None:
        return columns

    def filled(column: Column) -> Coded:
        known = first_known(handle.codes, column.codes, len(handle.values))[handle.codes]
        is_kept = (column.codes > 0) | (handle.codes == 0)
        return Coded(np.where(is_kept, column.codes, known), column.values)

    shared = ("item", "categories")
    return [replace(c, source=filled(c)) if c.role in shared else c for c in columns]


def _about(related: _Related) -> str | None:
    """What a table's rows are, by its name or else by its headings."""
    if related.lists_products:
        return "item"
    words = words_of(PurePath(related.name).stem).replace("ies", "y").split()
    named = [_subject(hint.role) for hint in map(hint_for, words[::-1]) if hint.is_sure]
    roles = {column.role for column in related.columns if column.hint.is_sure}
    named += ["item"] * bool(roles & {"item", "code", "price", "cost"})
    return next(filter(None, named), None)


def _subject(role: str | None) -> str | None:
    return "item" if role == "code" else role if role in _GIVES else None


def _best_link(had: dict[str, Column], subjects: dict[str, str], related: _Related) -> _Link | None:
    about, stem = _about(related), re.sub("(ies|e?s)$", "", squash(PurePath(related.name).stem))
    has_product = any(column.role in ("item", "code") for column in had.values())
    found = []
    for theirs in related.columns:
        if theirs.role in ("price", "cost", "total", "quantity", "date") or not theirs.distinct:
            continue
        is_bare = squash(theirs.name) in ("id", "key", "no", "nr", "code")
        role = about if is_bare else _subject(theirs.role)
        for ours in had.values():
            own = _subject(ours.role) if ours.hint.is_sure or ours.table else None
            is_namesake = is_bare and bool(stem) and squash(ours.name).startswith(stem)
            is_namesake |= squash(ours.name) == squash(theirs.name) and not is_bare
            subject = own or role or about or subjects.get(ours.name)
            if subject is None or (related.lists_products and subject != "item"):
                continue
            # Small numbers match anything, so they need a reason in the headings.
            is_product = own == "item" or not (has_product or ours.role)
            by_values = subject == "item" and is_product and role in (None, "item")
            by_values = by_values and (related.lists_products or theirs.kind in ("word", "code"))
            most_repeats = HALF if related.lists_products else SOME if subject == "item" else FEW
            has_reason = is_namesake or (own and own == role) or by_values
            if not has_reason or theirs.repeats > most_repeats or ours.is_measure:
                continue
            is_forgiving = related.lists_products or not by_values or own == role
            link = _Link(ours, theirs, _rows(ours, theirs, is_forgiving), subject)
            if link.matched > (0 if related.lists_products else SOME if is_namesake else HALF):
                found.append(link)
    if not found:
        return None
    best, *rest = sorted(found, key=lambda k: (-k.matched, k.theirs.repeats, -k.ours.distinct))
    seconds = (k for k in rest if {best.ours.role, k.ours.role} == {"item", "code"})
    return replace(best, second=next(seconds, None))


def _rows(ours: Column, theirs: Column, forgiving: bool) -> Ints:
    first = first_rows(theirs.codes, len(theirs.values))
    first[0] = 0
    at = pc.index_in(ours.values, theirs.values.cast(ours.values.type)).fill_null(0).to_numpy()
    rows: Ints = first[at].astype(np.int32)
    missed = np.flatnonzero(rows == 0)[1:]
    forgiving |= bool(rows.any())
    if len(missed) and forgiving and len(missed) + len(first) < _MOST_LOOSE_KEYS:
        known = dict(zip(map(_loose, theirs.values.to_pylist()[::-1]), first[::-1], strict=True))
        rows[missed] = [known.get(_loose(key), 0) for key in ours.values.take(missed).to_pylist()]
    return rows


def _loose(text: str) -> str:
    """Without punctuation, or what a spreadsheet does to a code: 007 and 7.0 are both 7."""
    if number := re.fullmatch(r"'?0*(\d+?)(\.0)?", text):
        return number[1]
    return re.sub(r"(?<!\d)[.,]|[.,](?!\d)|[\s'’\"_/()-]", "", name_key(tidy_name(text)))


def _joined_columns(related: _Related, key: _Link, had: dict[str, Column]) -> list[Column]:
    subject = key.subject
    others = [column for column in related.columns if column is not key.theirs and column.distinct]
    is_named = any(_holds_names(c) for c in had.values() if c.role == "item" or c is key.ours)
    if subject == "categories" != key.ours.role and not is_named:
        subject = "item"  # as when sizes of pizza belong to a named type
    elif subject == "item" and is_named and key.ours.table and not key.ours.role:
        subject = "categories"  # such as a named product's genre
    names = [c for c in others if c.role == "item" and c.kind == "word"]
    unnamed = [c for c in others if not c.role and _holds_names(c) and c.repeats < SOME]
    unnamed = [c for c in unnamed if subject == "item" or not is_personal(c.name)]
    names = names or (unnamed if len(unnamed) == 1 else [])
    name = min(names, key=lambda c: (squash(c.name) != "name", c.hint.rank), default=None)
    added = []
    for column in others:
        hint = _hint(column, subject, len(others) == 1)
        if column is name and subject == "item":
            hint = Hint("item", _JOINED) if not is_named else NO_HINT if column.role else hint
        elif column is name and subject in ("categories", "store"):
            is_labelled = any(c.role == subject and _holds_names(c) for c in others)
            hint = hint if is_labelled else Hint(subject, -1)
        title = column.name
        if hint.role == "categories" and title.startswith("Column ") and len(others) == 1:
            title = "Category"
        same = had.get(title)
        if same and not hint.role == same.role == "categories":
            title, same = f"{title} ({PurePath(related.name).stem})", None
        added.append(Column(title, partial(_looked_up, key, column, same), hint, related.name))
    return added


def _looked_up(key: _Link, column: Column, own: Column | None) -> Coded:
    """A related column's cell for each line. Where it has none, the sales' own stands."""
    codes = np.concatenate([np.zeros(1, column.codes.dtype), column.codes])
    found = Coded(codes[key.rows_of_lines()], column.values)
    if own:
        both = merge([found, own.coded])
        upper, lower = np.split(both.codes, 2)
        found = Coded(np.where(upper > 0, upper, lower), both.values)
    return found.take(slice(None))


def _holds_names(column: Column) -> bool:
    return column.kind == "word" and column.role != "code" and not names_a_key(column.name)


def _hint(column: Column, subject: str, is_only: bool) -> Hint:
    hint = column.hint
    if hint.role == "total" and subject == "item":
        hint = replace(hint, role="price")
    if hint.role == "categories" and subject in ("customer", "store"):
        hint = Hint("segments")
    if hint.role in _GIVES[subject].split():
        is_label = hint.role in ("categories", "store") and column.kind == "word"
        return replace(hint, rank=hint.rank - 1 if is_label else hint.rank + _JOINED)
    if subject == "basket" and not hint and column.kind == "date":
        return Hint("date", 2 * _JOINED)
    if hint or not _holds_names(column) or is_personal(column.name):
        return NO_HINT
    is_coarse = column.repeats > SOME and not _NOT_A_GROUP.search(words_of(column.name))
    if subject in ("item", "categories"):
        is_group = is_only or (is_coarse and column.distinct > 1)
        return Hint("categories", _JOINED) if is_group else NO_HINT
    # Groups so small that they could point to a person are no segments.
    is_broad = column.repeats > MOST and not re.search("city|town", squash(column.name))
    return Hint("segments", _JOINED) if is_broad and subject != "basket" else NO_HINT


def _outcome(link: _Link) -> str:
    ours, rows = link.ours, link.rows
    if link.second:
        rows = first_known(ours.codes, link.rows_of_lines(), len(ours.values)).astype(np.int32)
    missed = np.flatnonzero(rows[1:] == 0) + 1
    found = f"{ours.distinct - len(missed):,} of {counted(ours.distinct, 'value')} found"
    if len(missed) and link.subject != "customer":
        found += f", but not {quoted(ours.values.take(missed).to_pylist())}"
    if link.theirs.repeats:
        found += ". Where it lists a key twice, the first row counts"
    return f'"{ours.name}": {found}'
