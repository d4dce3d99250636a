"""Tables that give products their categories, prices, costs, or names in place of codes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from arm_dash.arrays import Floats, Ints
from arm_dash.errors import InputError
from arm_dash.reading.blocks import Table
from arm_dash.reading.building.products import Products
from arm_dash.reading.cells.columns import Column
from arm_dash.reading.cells.labels import is_charge, name_key, tidy_name
from arm_dash.reading.cells.numbers import decimal_evidence, depends_on_mark, parse_numbers
from arm_dash.reading.formats.sources import list_sources
from arm_dash.reading.options import QuestionError, ReadOptions
from arm_dash.reading.planning.headers import is_personal
from arm_dash.reading.planning.heads import Head, placeholders, read_head
from arm_dash.reading.planning.profiles import Profile

__all__ = ["Catalogue", "apply_product_tables"]

_DEFAULTS = ReadOptions()


@dataclass(eq=False)
class Catalogue:
    """What the product tables said, per product. Categories and names go to `Products` itself."""

    prices: Floats | None = None
    costs: Floats | None = None
    matched: list[tuple[str, Ints]] = field(default_factory=list)  # a table, and each product's row


def apply_product_tables(given: Any, products: Products, options: ReadOptions) -> Catalogue:
    catalogue = Catalogue()
    if given is None or (isinstance(given, list | tuple) and not given):
        return catalogue
    for source in list_sources(given, _DEFAULTS):
        with source.opened() as tables:
            found = [(table, *_match(table, products)) for table in tables]
        if not found or not any((rows >= 0).any() for *_, rows in found):
            raise InputError(
                f'No column of "{source.name}" holds the names or codes of the products sold, such '
                f'as "{products.names[-1][:60]}". Check that it belongs with these sales.'
            )
        table, profiles, key, rows = min(
            found, key=lambda one: (-(one[3] >= 0).sum(), len(one[1][0].codes) if one[1] else 0)
        )
        others = [profile for profile in profiles if profile is not key and profile.kind]
        uses = [_take_names(others, rows, products), _take_categories(others, rows, products)]
        price, cost = _money_columns(others)
        if price:
            catalogue.prices = _merged(catalogue.prices, _numbers(price, table, options), rows)
        if cost:
            catalogue.costs = _merged(catalogue.costs, _numbers(cost, table, options), rows)
        if not (any(uses) or price or cost):
            raise InputError(f'"{source.name}" has no category, price or cost column. Add one.')
        catalogue.matched.append((source.name, rows))
    return catalogue


def _match(table: Table, products: Products) -> tuple[list[Profile], Profile | None, Ints]:
    """The table's columns, the one that identifies the most products, and each product's row."""
    nothing = np.full(len(products.names), -1)
    try:
        head = read_head(table, _DEFAULTS)
    except InputError:
        if len(table.sheets) > 1:
            return [], None, nothing
        raise
    profiles = _profiles(head)
    rows_by_column = [_rows(profile, products) for profile in profiles]
    order = sorted(range(len(profiles)), key=lambda place: -(rows_by_column[place] >= 0).sum())
    key, rows = profiles[order[0]], rows_by_column[order[0]]
    for place in order[1:]:  # a product that the name misses may still be found by its code
        other = rows_by_column[place]
        if ((other == rows) & (rows >= 0)).sum() > 0.8 * ((other >= 0) & (rows >= 0)).sum():
            rows = np.where(rows >= 0, rows, other)
    return profiles, key, rows


def _profiles(head: Head) -> list[Profile]:
    blocks = head.blocks + [piece() for piece in head.table.pieces]
    first = head.first
    profiles = []
    for place, name in enumerate(first.names[:200]):
        joined = Column.joined([block.column(place) for block in blocks])
        column = Column(joined.codes, joined.text).tidied(placeholders(_DEFAULTS)).distinct()
        profiles.append(Profile(name, column, first.kinds, place < first.header_width))
    return profiles


def _rows(profile: Profile, products: Products) -> Ints:
    rows = np.full(len(products.names), -1)
    if profile.role in ("price", "cost", "total", "quantity") or not profile.kind:
        return rows
    cells = profile.column.cells()
    for key in (_exact, _loose):
        row_of = {key(cell): row for row, cell in reversed(list(enumerate(cells)))}
        row_of.pop("", None)
        for product in np.flatnonzero(rows < 0).tolist():
            known_as = [
                products.names[product],
                *products.other_names.get(product, ()),
                *products.codes.get(product, ()),
            ]
            rows[product] = next((row_of[k] for k in map(key, known_as) if k in row_of), -1)
    return rows


def _exact(text: str) -> str:
    return name_key(tidy_name(text))


def _loose(text: str) -> str:
    """Without punctuation, or what a spreadsheet does to a code: 007 and 7.0 are both 7."""
    if number := re.fullmatch(r"0*(\d+?)(\.0)?", text):
        return number[1]
    return re.sub(r"(?<!\d)[.,]|[.,](?!\d)|[\s'’\"_/()-]", "", _exact(text))


def _by_product(profile: Profile, rows: Ints) -> list[str]:
    cells = [*profile.column.cells(), ""]
    return [tidy_name(cells[row]) for row in rows.tolist()]


def _take_names(profiles: list[Profile], rows: Ints, products: Products) -> bool:
    """If the sales have only codes, show the table's names."""
    sold = [name for name in products.names[:200] if name]
    if not profiles or sum(profiles[0].kinds[name] == "word" for name in sold) > len(sold) / 2:
        return False
    named = [
        p for p in profiles if p.kind == "word" and p.role in ("item", None) and p.repeats < 0.2
    ]
    if not named:
        return False
    chosen = min(named, key=lambda profile: profile.role != "item")
    profiles.remove(chosen)
    taken = set(products.names)
    for product, name in enumerate(_by_product(chosen, rows)):
        if name:
            code = products.names[product]
            products.names[product] = name if name not in taken else f"{name} ({code})"
            products.is_charge[product] |= is_charge(name)
            taken.add(name)
    return True


def _take_categories(profiles: Sequence[Profile], rows: Ints, products: Products) -> bool:
    words = [p for p in profiles if p.kind == "word" and p.role is None and not is_personal(p.name)]
    chosen = [
        p
        for p in profiles
        if p.role == "categories" or (p in words and (p.repeats > 0.2 or len(profiles) == 1))
    ]
    for profile in chosen:
        name = profile.name if profile.is_named or len(chosen) > 1 else "Category"
        labels = _by_product(profile, rows)
        before = products.categories.get(name, labels)
        products.categories[name] = [new or old for new, old in zip(labels, before, strict=True)]
    return bool(chosen)


def _money_columns(profiles: Sequence[Profile]) -> tuple[Profile | None, Profile | None]:
    numeric = [profile for profile in profiles if profile.kind == "number"]
    prices = sorted(
        (p for p in numeric if p.role in ("price", "total")), key=lambda p: p.role != "price"
    )
    prices += [
        p
        for p in numeric
        if p.role is None
        and re.search("(?i)price", p.name)
        and not re.search("(?i)cost|compare|purchase", p.name)
    ]
    unnamed = [
        p
        for p in numeric
        if p.role is None
        and p.is_fractional
        and not re.search("(?i)weight|gram|kg|tax|vat|size|stock", p.name)
    ]
    costs = [profile for profile in numeric if profile.role == "cost"]
    return next(iter(prices or (unnamed if len(unnamed) == 1 else ())), None), next(
        iter(costs), None
    )


def _numbers(profile: Profile, table: Table, options: ReadOptions) -> Floats:
    values = profile.column.values
    mark = decimal_evidence(values) or options.decimal
    if mark is None and table.separator not in (None, ",") and (example := depends_on_mark(values)):
        message = f'"{example}" in "{table.name}" can be read in two ways. Choose the decimal mark.'
        raise QuestionError(message, "decimal", ("point", "comma"))
    return parse_numbers(values, mark or "point")[profile.column.codes]


def _merged(earlier: Floats | None, by_row: Floats, rows: Ints) -> Floats:
    found = np.append(by_row, np.nan)[rows]
    return found if earlier is None else np.where(np.isnan(found), earlier, found)
