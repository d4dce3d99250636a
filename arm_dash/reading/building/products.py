"""From the names as written to products: spellings and renames joined, charges marked."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from arm_dash.arrays import Bools, Ints
from arm_dash.errors import InputError
from arm_dash.reading import limits
from arm_dash.reading.building.lines import Lines, Span
from arm_dash.reading.building.parts import PRODUCT
from arm_dash.reading.cells.columns import Column
from arm_dash.reading.cells.labels import is_charge, name_key, tidy_name
from arm_dash.reading.cells.numbers import matches
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.planning.heads import placeholders
from arm_dash.reading.vocabulary import RULE

__all__ = ["Products", "find_products"]

_MOST_NAMES_PER_CODE = 20  # past this, the code stands for "miscellaneous"


@dataclass(eq=False)
class Products:
    """Product 0 is the empty name."""

    of_value: Ints  # int32, for each value of the product column
    names: list[str]
    is_charge: Bools
    line_counts: Ints
    other_names: Mapping[int, Sequence[str]]
    codes: Mapping[int, Sequence[str]]
    categories: dict[str, list[str]] = field(default_factory=dict)  # "" where unknown


def find_products(lines: Lines, decided: ReadOptions) -> Products:
    column = lines.by_line[PRODUCT] = lines.products.distinct()
    written = column.text.to_pylist()
    _check_names(written, decided)
    empty = frozenset(placeholders(decided))
    tidied = ["" if name in empty else name for name in map(tidy_name, written)]
    for rule in np.flatnonzero(matches(column.text, RULE)):
        tidied[rule] = ""
    counts = np.sum(lines.each(lambda span: _count(column, span)), axis=0)
    numbers = {"": 0}
    keys = map(name_key, tidied) if decided.cleans("spelling") else tidied
    of_value = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
    coded = _labels(lines, decided.code or "", counts)
    if coded and decided.cleans("renames"):
        pairs = [(of_value[value], code) for value, code, _ in coded]
        of_value = _join_renamed(list(numbers), pairs)[of_value]
    names, other_names = _commonest_names(of_value.tolist(), tidied, counts.tolist(), len(numbers))
    codes = defaultdict(list)
    for value, code, _ in coded:
        codes[int(of_value[value])].append(code)
    line_counts = np.bincount(of_value, counts, len(names)).astype(np.int64)
    products = Products(of_value, names, _charges(names, decided), line_counts, other_names, codes)
    for name in decided.categories or ():
        products.categories[name] = _commonest_labels(_labels(lines, name, counts), products)
    return products


def _check_names(written: Sequence[str], decided: ReadOptions) -> None:
    advice = "Check the product column, and look for a quotation mark that is never closed."
    longest = max(map(len, written), default=0)
    limits.check(longest, limits.MAX_NAME_CHARACTERS, "characters in a name", advice)
    swallowed = re.compile(f"[\r\n].*{re.escape(decided.separator or chr(0))}.*[\r\n]")
    if name := next(filter(swallowed.search, written), None):
        raise InputError(
            f'The product name that starts "{name.splitlines()[0][:30]}" runs on into the '
            "following rows. Remove the stray quotation mark before it, or export the file again."
        )


def _charges(names: Sequence[str], decided: ReadOptions) -> Bools:
    added, removed = (
        {tidy_name(name).casefold() for name in listed}
        for listed in (decided.charges, decided.not_charges)
    )
    automatic = decided.cleans("charges")
    return np.array(
        [
            key in added or (automatic and key not in removed and is_charge(key))
            for key in map(str.casefold, names)
        ]
    )


def _count(column: Column, span: Span) -> Ints:
    return np.bincount(column.codes[span.lines], minlength=len(column.values)).astype(np.int32)


def _labels(lines: Lines, name: str, counts: Ints) -> list[tuple[int, str, int]]:
    """Each product value with each label that a column gives it, and on how many lines.

    Most products have one label, so one is noted for each, and only the exceptions are sorted.
    """
    if name == PRODUCT or name not in lines.by_line:
        return []
    values, labels = lines.products.codes, lines.by_line[name].distinct()
    usual = np.zeros(len(counts), labels.codes.dtype)

    def exceptions(span: Span) -> tuple[Ints, Ints]:
        value, label = values[span.lines], labels.codes[span.lines]
        odd = usual.take(value) != label
        return np.unique(
            value[odd].astype(np.int64) * len(labels.values) + label[odd], return_counts=True
        )

    lines.each(lambda span: usual.put(values[span.lines], labels.codes[span.lines]))
    pairs, pair_counts = map(np.concatenate, zip(*lines.each(exceptions), strict=True))
    pairs, which = np.unique(pairs, return_inverse=True)
    pair_counts = np.bincount(which, pair_counts, len(pairs))
    odd_values, odd_labels = np.divmod(pairs, len(labels.values))
    usual_counts = counts - np.bincount(odd_values, pair_counts, len(counts))
    texts = labels.text.take(np.concatenate([usual, odd_labels])).to_pylist()
    totals = np.concatenate([usual_counts, pair_counts]).tolist()
    found = zip([*range(len(counts)), *odd_values.tolist()], texts, totals, strict=True)
    return [(value, label, int(count)) for value, label, count in found if label and count]


def _join_renamed(names: Sequence[str], coded: Sequence[tuple[int, str]]) -> Ints:
    """For each product, the one that it is counted as."""
    under_code: defaultdict[str, set[int]] = defaultdict(set)
    for product, code in coded:
        if product:
            under_code[code.casefold()].add(int(product))
    joined_to = list(range(len(names)))

    def leader(product: int) -> int:
        while joined_to[product] != product:
            product = joined_to[product]
        return product

    for products in under_code.values():
        for one, other in (
            combinations(products, 2) if len(products) <= _MOST_NAMES_PER_CODE else ()
        ):
            if _are_alike(names[one], names[other]):
                low, high = sorted((leader(one), leader(other)))
                joined_to[high] = low
    return np.array([leader(product) for product in range(len(names))], np.int32)


def _are_alike(one: str, other: str) -> bool:
    """More than half of their words are shared, or they differ only in spaces and punctuation."""
    first, second = (re.findall(r"\w+", name.casefold().replace("'", "")) for name in (one, other))
    shared = len(set(first) & set(second))
    return (
        2 * shared > max(len(set(first)), len(set(second)))
        or "".join(first) == "".join(second) != ""
    )


def _commonest_names(
    products: Sequence[int], names: Sequence[str], counts: Sequence[int], total: int
) -> tuple[list[str], dict[int, list[str]]]:
    shown = [""] * total
    rivals: defaultdict[int, defaultdict[str, int]] = defaultdict(lambda: defaultdict(int))
    has_rivals = (np.bincount(products, minlength=total) > 1).tolist() if products else []
    for product, name, count in zip(products, names, counts, strict=True):
        shown[product] = name
        if has_rivals[product] and count:
            rivals[product][name] += count
    others = {}
    for product, spellings in rivals.items():
        ranked = sorted(spellings, key=lambda name: (-spellings[name], name.isupper(), name))
        shown[product], others[product] = ranked[0], ranked[1:]
    return shown, {product: listed for product, listed in others.items() if listed}


def _commonest_labels(labelled: Sequence[tuple[int, str, int]], products: Products) -> list[str]:
    labels, of_value = [""] * len(products.names), products.of_value.tolist()
    for value, label, _ in sorted(labelled, key=lambda one: (one[2], one[1])):
        labels[of_value[value]] = label
    return labels
