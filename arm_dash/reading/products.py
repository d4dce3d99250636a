"""From the names as written to products: spellings and renames joined, charges marked."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.arrays import Bools, Ints
from arm_dash.errors import InputError
from arm_dash.reading import limits
from arm_dash.reading.columns import Coded, Column, Lookup, merge
from arm_dash.reading.evidence import FEW, HALF, SOME, combined, first_known, pair_counts, where
from arm_dash.reading.lines import Lines
from arm_dash.reading.numbers import check_not_rounded, matches
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.questions import Remarks
from arm_dash.reading.tables import placeholders
from arm_dash.reading.vocabulary import RULE, is_charge, name_key, tidy_name
from arm_dash.wording import quoted

__all__ = ["Products", "commonest_labels", "find_products", "labels_from"]

_MOST_NAMES_PER_CODE = 20  # past this, the code stands for "miscellaneous"
_STANDARD_ERRORS = 1.96


@dataclass(frozen=True, eq=False)
class Products:
    """Product 0 is the empty name."""

    column: Column
    of_line: Lookup
    names: list[str]
    is_charge: Bools
    other_names: Mapping[int, Sequence[str]]


def find_products(
    lines: Lines, decided: ReadOptions, when: Callable[[Ints], Ints] | None, remarks: Remarks
) -> Products:
    """`when` gives lines a number that grows with time, if the file has one."""
    column, code = lines.columns[decided.item or ""], lines.columns.get(decided.code or "")
    if code and decided.item != decided.code:
        column = _told_apart(column, code, lines, decided, remarks)
    written = column.values.to_pylist()
    _check_names(column, written, lines.tables[0].sheet.separator)
    empty = frozenset(placeholders(decided))
    tidied = ["" if name in empty else name for name in map(tidy_name, written)]
    for rule in np.flatnonzero(matches(column.values, RULE)):
        tidied[rule] = ""
    numbers = {"": 0}
    keys = map(name_key, tidied) if decided.cleans("spelling") else tidied
    of_value = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
    if code and decided.cleans("renames") and not column.table:
        of_value = _join_renamed(list(numbers), column, of_value, code, when)[of_value]
    spellings: defaultdict[int, Counter[str]] = defaultdict(Counter)
    names, has_rivals = [""] * len(numbers), np.bincount(of_value) > 1
    for value, product in enumerate(of_value.tolist()):
        names[product] = tidied[value]
        if product and has_rivals[product]:
            spellings[product][tidied[value]] += int(column.counts[value])
    others = {}
    for product, counts in spellings.items():
        ranked = sorted(counts, key=lambda name: (-counts[name], name.isupper(), name))
        names[product], others[product] = ranked[0], ranked[1:]
    if twins := [name for name in names if name.endswith(".") and name_key(name[:-1]) in numbers]:
        remarks.note(f"Kept apart from the same name with no full stop: {quoted(twins)}.")
    added, removed = (
        {tidy_name(name).casefold() for name in listed}
        for listed in (decided.charges, decided.not_charges)
    )
    automatic = decided.cleans("charges")
    charges = [
        key in added or (automatic and key not in removed and is_charge(key))
        for key in map(str.casefold, names)
    ]
    return Products(column, Lookup(column.codes, of_value), names, np.array(charges), others)


def commonest_labels(products: Products, labels: Column) -> Ints:
    """For each product, the code of the label that most of its lines have, or 0."""
    column = products.column
    values, found, times = pair_counts(column.codes, labels.codes, column.counts)
    product = products.of_line.values[values]
    pairs = combined([product, found])
    times = np.bincount(pairs, times)[pairs] * (found > 0)
    order = np.lexsort((np.asarray(pc.rank(labels.values))[found], times))  # the text settles ties
    commonest = np.zeros(len(products.names), np.int32)
    commonest[product[order]] = found[order]
    return commonest


def labels_from(cells: Coded) -> pd.Categorical:
    """Labels in their commonest spelling. The empty text is missing."""
    counts = np.bincount(cells.codes, minlength=len(cells.values))
    texts = [tidy_name(text) for text in cells.values.to_pylist()]
    keys = [name_key(text).rstrip(".") for text in texts]
    shown: dict[str, str] = {}
    for value in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        shown.setdefault(keys[value], texts[value])
    names = sorted(set(shown.values()) - {""})
    places = {name: place for place, name in enumerate(names)}
    renumbered = np.array([places.get(shown.get(key, ""), -1) for key in keys], np.int32)
    return pd.Categorical.from_codes(renumbered[cells.codes], pd.Index(names, dtype="str"))


def _check_names(column: Column, written: Sequence[str], separator: str | None) -> None:
    advice = "Check the product column, and look for a quotation mark that is never closed."
    limits.check(max(map(len, written)), limits.MAX_NAME_CHARACTERS, "characters in a name", advice)
    check_not_rounded(column.values, column.name, "products")
    swallowed = re.compile(f"[\r\n].*{re.escape(separator or chr(0))}.*([\r\n]|$)")
    if name := next(filter(swallowed.search, written), None):
        raise InputError(
            f'The product name that starts "{name.splitlines()[0][:30]}" runs on into the '
            "following rows. Remove the stray quotation mark before it, or export the file again."
        )


def _told_apart(
    names: Column, code: Column, lines: Lines, decided: ReadOptions, remarks: Remarks
) -> Column:
    """A product for each code, where names come from a related table or are mere sizes."""
    categories = [lines.columns[name] for name in decided.categories or ()]
    unclear = [
        c for c in categories if names.groups.agreement(c.codes) < 1 - HALF / 2 and not c.table
    ]
    unclear = [c for c in unclear if code.groups.agreement(c.codes) > 1 - FEW and code.filled == 1]
    if not (names.table or unclear):
        return names

    def by_code(column: Column) -> list[str]:
        found = first_known(code.codes, column.codes, len(code.values))
        return Coded(found, column.values).cells()

    codes = code.values.to_pylist()
    shown = [name or one for name, one in zip(by_code(names), codes, strict=True)]
    variants = [column for column in lines.columns.values() if column.role == "variant"]
    marks = [("{1} {0}", by_code(column)) for column in unclear[:1]]
    marks += [("{0} ({1})", texts) for texts in (*map(by_code, variants), codes) if names.table]
    for form, texts in marks:
        rivals = defaultdict(set)
        for name, text in zip(shown, texts, strict=True):
            rivals[name_key(name)].add(text)
        shown = [
            form.format(name, text) if text and name and len(rivals[name_key(name)]) > 1 else name
            for name, text in zip(shown, texts, strict=True)
        ]
    if unclear:
        remarks.note(f'Products that share a name were told apart by "{unclear[0].name}".')
    return names.holding(lambda: merge([Coded(code.codes, pa.array(shown, pa.string()))]))


def _join_renamed(
    names: Sequence[str],
    column: Column,
    of_value: Ints,
    code: Column,
    when: Callable[[Ints], Ints] | None,
) -> Ints:
    """For each product, the one that it is counted as."""
    values, codes, _ = pair_counts(column.codes, code.codes, column.counts)
    under_code: defaultdict[str, set[int]] = defaultdict(set)
    for product, text in zip(
        of_value[values].tolist(), code.values.take(codes).to_pylist(), strict=True
    ):
        if product and text:
            under_code[text.casefold()].add(product)
    pairs = {
        pair: likeness
        for products in under_code.values()
        if len(products) <= _MOST_NAMES_PER_CODE
        for pair in combinations(sorted(products), 2)
        if (likeness := _likeness(names[pair[0]], names[pair[1]]))
    }
    times: dict[int, Ints] = {}
    if pairs and when:
        wanted = Lookup(column.codes, np.isin(of_value, list(pairs)))
        rows = where(len(column.codes), wanted.at)
        sold, moments = of_value[column.codes[rows]], when(rows)
        order = np.lexsort((moments, sold))
        found, starts = np.unique(sold[order], return_index=True)
        times = dict(zip(found.tolist(), np.split(moments[order], starts[1:]), strict=True))
    joined_to = np.arange(len(names), dtype=np.int32)
    for (one, other), likeness in pairs.items():
        if likeness == "spelling" or (times and _take_turns(times[one], times[other], likeness)):
            low, high = sorted((joined_to[one], joined_to[other]))
            joined_to[joined_to == high] = low
    return joined_to


def _likeness(one: str, other: str) -> str | None:
    """How two names differ: in "spelling", in words "added", or in fewer than half "changed"."""
    first, second = (re.findall(r"\w+", name.casefold().replace("'", "")) for name in (one, other))
    if "".join(first) == "".join(second) != "" or sorted(first) == sorted(second) != []:
        return "spelling"
    shared, (fewer, more) = (
        len(set(first) & set(second)),
        sorted((len(set(first)), len(set(second)))),
    )
    return None if shared <= HALF * more else "added" if shared == fewer else "changed"


def _take_turns(one: Ints, other: Ints, likeness: str) -> bool:
    """Whether one name stops selling about when the other starts. The times are sorted."""
    early, late = sorted((one, other), key=np.median)
    total, pairs = len(one) + len(other), len(one) * len(other)
    crossed = np.searchsorted(late, early, "right").sum() / pairs  # sales in the wrong order
    is_chance = HALF - crossed < _STANDARD_ERRORS * np.sqrt(
        (total + 1) / (12 * pairs)
    )  # Mann-Whitney
    if is_chance and likeness != "added":
        return False
    # Where old lines were given the new name too, a few early ones keep the old.
    is_lopsided = min(len(one), len(other)) < 2 * FEW * total
    return bool(crossed <= (SOME if is_lopsided else FEW))
