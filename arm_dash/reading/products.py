"""From the names as written to products: spellings and renames joined, charges marked."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.arrays import Bools, Ints
from arm_dash.baskets import count_codes
from arm_dash.errors import InputError
from arm_dash.reading import checks, limits
from arm_dash.reading.checks import ENOUGH, FEW, HALF, SOME, Lookup
from arm_dash.reading.columns import Coded, Column, merge
from arm_dash.reading.doubts import Doubt
from arm_dash.reading.lines import Lines
from arm_dash.reading.numbers import check_not_rounded, matches
from arm_dash.reading.tables import placeholders
from arm_dash.reading.vocabulary import MAY_BE_CHARGE, RULE, is_charge, name_key, tidy_name
from arm_dash.wording import counted, quoted

_MOST_NAMES_PER_CODE = 20  # past this, the code stands for "miscellaneous"
_STANDARD_ERRORS = 1.96
_ALL_TIME = np.int64(2**34)  # more seconds than any date has, so that product and time sort as one

When = Callable[[Ints], Ints]  # gives lines a number that grows with time


@dataclass(frozen=True, eq=False)
class Products:
    """Product 0 is the empty name."""

    column: Column
    of_line: Lookup
    names: list[str]
    is_charge: Bools
    other_names: Mapping[int, Sequence[str]]

    def outside(self, lines: Bools) -> Bools:
        """Which products have lines other than these."""
        counts = self.column.counts
        left = counts - count_codes(self.column.codes[lines], len(counts))
        return np.bincount(self.of_line.values, left, len(self.names)) > 0


def find_products(lines: Lines, when: When | None) -> Products:
    column, code, decided = lines.item, lines.one("code"), lines.decided
    if code and code is not column:
        column = _told_apart(lines, code)
    written = column.values.to_pylist()
    _check_names(column, written, lines.main.sheet.separator)
    empty = frozenset(placeholders(decided))
    tidied = ["" if name in empty else name for name in map(tidy_name, written)]
    for rule in np.flatnonzero(matches(column.values, RULE)):
        tidied[rule] = ""
    numbers = {"": 0}
    keys = map(name_key, tidied) if decided.cleans("spelling") else tidied
    of_value = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
    if code and decided.cleans("renames") and not column.table:
        of_value = _join_renamed(lines, [*numbers], column, of_value, when)[of_value]
    names = [""] * len(numbers)
    for product, name in zip(of_value.tolist(), tidied, strict=True):
        names[product] = name
    spellings: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for value in np.flatnonzero((np.bincount(of_value) > 1)[of_value] & (of_value > 0)):
        spellings[int(of_value[value])][tidied[value]] += int(column.counts[value])
    others = {}
    for product, counts in spellings.items():
        ranked = sorted(counts, key=lambda name: (-counts[name], name.isupper(), name))
        names[product], others[product] = ranked[0], ranked[1:]
    if twins := [name for name in names if name.endswith(".") and name_key(name[:-1]) in numbers]:
        lines.note(f"Kept apart from the same name with no full stop: {quoted(twins)}.")
    charges = matches(pa.array(names), MAY_BE_CHARGE) & decided.cleans("charges")
    charges[charges] = [is_charge(names[product]) for product in np.flatnonzero(charges)]
    if decided.charges or decided.not_charges:
        charges &= ~are_listed(names, decided.not_charges)
        charges |= are_listed(names, decided.charges)
    return Products(column, Lookup(column.codes, of_value), names, charges, others)


def are_listed(names: Sequence[str], listed: Sequence[str]) -> Bools:
    """Which of the names a user listed, in any letter case."""
    wanted = {tidy_name(name).casefold() for name in listed}
    return np.array([name.casefold() in wanted for name in names], bool)


def commonest_labels(products: Products, labels: Column) -> Ints:
    """For each product, the code of the label that most of its lines have, or 0."""
    column = products.column
    values, found, times = checks.pair_counts(column.codes, labels.codes, column.counts)
    product = products.of_line.values[values]
    pairs = checks.combined([product, found])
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
    limits.NAME.check(max(map(len, written)))
    check_not_rounded(column.values, column.name, "products")
    swallowed = re.compile(f"[\r\n].*{re.escape(separator or chr(0))}.*([\r\n]|$)")
    if name := next(filter(swallowed.search, written), None):
        raise InputError(
            f'The product name that starts "{name.splitlines()[0][:30]}" runs on into the '
            "following rows. Remove the stray quotation mark before it, or export the file again."
        )


def _told_apart(lines: Lines, code: Column) -> Column:
    """A product for each code, where names come from a related table or are mere sizes."""
    names, categories = lines.item, [c for c in lines.all("categories") if not c.table]
    unclear = [c for c in categories if names.groups.agreement(c.codes) < 1 - HALF / 2]
    unclear = [c for c in unclear if code.groups.agreement(c.codes) > 1 - FEW and code.filled == 1]
    if not (names.table or unclear):
        return names

    def by_code(column: Column) -> list[str]:
        found = checks.first_known(code.codes, column.codes, len(code.values))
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
        lines.note(f'Products that share a name were told apart by "{unclear[0].name}".')
    return replace(names, source=merge([Coded(code.codes, pa.array(shown, pa.string()))]))


def _join_renamed(
    lines: Lines, names: list[str], column: Column, of_value: Ints, when: When | None
) -> Ints:
    """For each product, the one that it is counted as."""
    code, answer = lines.all("code")[0], lines.given.similar_names
    values, codes, _ = checks.pair_counts(column.codes, code.codes, column.counts)
    under_code: defaultdict[str, set[int]] = defaultdict(set)
    texts = code.values.take(codes).to_pylist()
    for product, text in zip(of_value[values].tolist(), texts, strict=True):
        if product and text:
            under_code[text.casefold()].add(product)
    pairs = {
        pair: likeness
        for products in under_code.values()
        if 1 < len(products) <= _MOST_NAMES_PER_CODE and answer != "separate"
        for pair in combinations(sorted(products), 2)
        if (likeness := _likeness(names[pair[0]], names[pair[1]]))
    }
    times: dict[int, Ints] = {}
    if pairs and when:
        rows = Lookup(column.codes, np.isin(of_value, list(pairs))).rows()
        keys = np.sort(of_value[column.codes[rows]] * _ALL_TIME + when(rows))
        parts = np.split(keys, checks.changes(keys // _ALL_TIME)[1:])
        times = {int(part[0] // _ALL_TIME): part % _ALL_TIME for part in parts}
    joined_to, unproved, apart = np.arange(len(names), dtype=np.int32), 0, 0
    for (one, other), likeness in pairs.items():
        if likeness != "spelling" and answer != "same":
            follows, is_chance = _follow(times[one], times[other]) if times else (False, True)
            if not follows or (is_chance and likeness != "added"):
                apart += 1
                continue
            unproved += is_chance
        low, high = sorted((joined_to[one], joined_to[other]))
        joined_to[joined_to == high] = low
    similar = f'of similar names under one "{code.name}"'
    if apart and not answer:
        lines.note(f"Not shown to be renamed, so kept apart: {counted(apart, 'pair')} {similar}.")
    if unproved >= max(ENOUGH, FEW * len(names)) and not answer:
        cause = f"{counted(unproved, 'pair')} {similar} have too few sales to prove a renaming."
        message, assumed = f"{cause} Choose what they are.", f"{cause} They were joined."
        lines.note(Doubt(message, "similar_names", ("renamed", "separate"), assumed))
    return joined_to


def _likeness(one: str, other: str) -> str | None:
    """How two names differ: in "spelling", in words "added", or in fewer than half "changed"."""
    first, second = (re.findall(r"\w+", name.casefold().replace("'", "")) for name in (one, other))
    if "".join(first) == "".join(second) != "" or sorted(first) == sorted(second) != []:
        return "spelling"
    shared, sizes = len(set(first) & set(second)), (len(set(first)), len(set(second)))
    return None if shared <= HALF * max(sizes) else "added" if shared == min(sizes) else "changed"


def _follow(one: Ints, other: Ints) -> tuple[bool, bool]:
    """From sorted times: whether one name stops as the other starts, and whether by chance."""
    early, late = sorted((one, other), key=np.median)
    total, pairs = len(one) + len(other), len(one) * len(other)
    crossed = np.searchsorted(late, early, "right").sum() / pairs  # sales in the wrong order
    error = np.sqrt((total + 1) / (12 * pairs))  # Mann-Whitney
    # Where old lines were given the new name too, a few early ones keep the old.
    allowed = SOME if min(len(one), len(other)) < 2 * FEW * total else FEW
    return bool(crossed <= allowed), bool(HALF - crossed < _STANDARD_ERRORS * error)
