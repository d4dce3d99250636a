"""Ranges: the colours, sizes and flavours of one product. docs/ideas.md gives the method.

Merging unlike products would hide a true idea, so a shared word is never enough by itself.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from string import punctuation
from typing import TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd

from arm_dash.analysis.categories import finest_category
from arm_dash.baskets import Baskets

Words: TypeAlias = tuple[str, ...]

_UNITS = "kg|mg|gr|g|ml|cl|dl|ltr|lt|l|oz|lbs|lb|mm|cm|gb|tb|ct|pk|pcs|кг|гр|г|мл|л|毫升|克|升"
_QUANTITY = rf"(?:\d+ ?[x×] ?)?\d+(?:[.,]\d+)? ?(?:{_UNITS})\b"
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, taken a character at a time
_CUP = "[大中小][杯份号]"
_MARKS = re.escape(punctuation.replace("'", "") + "–—·、。「」【】«»“”")
_DECIMAL = r"\d+\.\d+\b"
_WORD = re.compile(
    rf"{_QUANTITY}|{_DECIMAL}|{_CUP}|[{_UNSPACED}]色?|[^\s{_MARKS}{_UNSPACED}]+",
    re.IGNORECASE,
)
_SIZE = re.compile(rf"{_QUANTITY}|x*[sl]|m|\dxl|{_CUP}")
_NAMING = re.compile(rf"[{_UNSPACED}\uac00-\ud7af]|\D{{3}}")

# The plainest colours, sizes and flavours in English, Spanish, Portuguese, French, German,
# Italian, Dutch, Russian and Chinese. Other variants are known by their codes and prices.
_OPTIONS = {
    "colour": """
        red blue green yellow pink purple black white grey gray brown beige navy ivory gold silver
        rojo roja azul verde amarillo amarilla rosa negro negra blanco blanca gris
        vermelho vermelha amarelo amarela preto preta branco branca
        rouge bleu bleue vert verte jaune noir noire blanc blanche
        rot blau grün gelb schwarz weiss grau rosso rossa blu giallo gialla nero nera bianco bianca
        rood blauw groen geel roze zwart wit grijs
        красный красная синий синяя зеленый зеленая черный черная белый белая
        红色 蓝色 绿色 黄色 粉色 紫色 黑色 白色 灰色""",
    "size": """
        small medium large pequeño pequeña mediano mediana grande pequeno pequena
        petit moyen grand klein mittel gross piccolo piccola groot""",
    "flavour": """
        strawberry raspberry blueberry cherry peach mango vanilla chocolate fresa vainilla
        morango baunilha fraise framboise vanille chocolat erdbeere himbeere kirsche schoko
        fragola vaniglia aardbei клубника ваниль""",
}
_OPTION_OF = {word: option for option, words in _OPTIONS.items() for word in words.split()}
_CODE_WITH_SUFFIX = re.compile(r"(.*\d{3})[-_./ ]?[^\W\d_]{1,2}|(.*\d.*?)(?:[-_./ ][^\W\d_]+)+")
_FEWEST_AT_ONE_PRICE = 3  # two are as likely a shampoo and its conditioner
_FEWEST_UNDER_ONE_WORD = 4
_LONGEST_STEM = 3  # words
_PRICES_KEPT = 3  # for each product, since prices change and some buy by the case
_USUAL_SHARE = 0.1  # of a product's sales, for a spend to count as one of its prices
_TELLING_SHARE = 0.2  # the most of all other products that can have a price that is evidence
_MOST_CENTS = 2**32 - 1


def written_words(name: str) -> Words:
    """A name's words as they are written. A quantity with its unit is one word.

    >>> written_words("Cook's Cola (1.5 L)")
    ("Cook's", 'Cola', '1.5 L')
    """
    return tuple(_WORD.findall(normalize("NFKC", name)))


def words_of(name: str) -> Words:
    """The same words, in the form that is compared."""
    return tuple(map(folded, written_words(name)))


def folded(word: str) -> str:
    return word.casefold().replace("'", "").replace("’", "")


def option_of(word: str) -> str | None:
    """Whether a word is a colour, a size or a flavour.

    >>> [option_of(word) for word in ("blau", "330ml", "xl", "vanilla", "sauce")]
    ['colour', 'size', 'size', 'flavour', None]
    """
    return "size" if _SIZE.fullmatch(word) else _OPTION_OF.get(word)


def is_naming(word: str) -> bool:
    """Whether a word can say what a product is, as "of", "12" and "red" cannot."""
    return _NAMING.search(word) is not None and not option_of(word)


def naming_words(name: str) -> Words:
    return tuple(filter(is_naming, words_of(name)))


def look_alike(one: Words, other: Words) -> bool:
    """Whether two names' naming words end alike, or two of them and half of the fewer are shared.

    >>> look_alike(("spotty", "paper", "cups"), ("spotty", "paper", "plates"))
    True
    >>> look_alike(("pasta",), ("pasta", "sauce"))
    False
    """
    if min(len(one), len(other)) < 2:
        return False
    shared = len(set(one) & set(other))
    return one[-1] == other[-1] or (shared >= 2 and 2 * shared >= min(len(one), len(other)))


@dataclass(frozen=True, eq=False)
class Ranges:
    labels: pd.Categorical  # per item: its range, or its own name if it has no variants
    basis: pd.Categorical  # per item: the evidence that put it in a range, if any


@dataclass(frozen=True, eq=False)
class _Catalogue:
    """The products that can be in a range, by item code."""

    words: dict[int, Words]
    category: list[int]  # variants are never in different categories
    naming: frozenset[str]  # the words that can say what a product is


def find_ranges(baskets: Baskets) -> Ranges:
    """Group the products by their names, codes, categories and prices."""
    catalogue = _catalogue(baskets)
    evidence = {
        "name": _by_options(catalogue),
        "code": _by_code(catalogue, baskets.product_codes),
        "name and price": _by_price(catalogue, _usual_prices(baskets)),
    }
    basis = np.full(len(baskets.items), None)
    for name, groups in reversed(evidence.items()):  # the plainest evidence is the one to show
        basis[list(chain(*groups))] = name
    labels = list(baskets.items)
    taken = set(labels)
    for members in _joined(chain(*evidence.values())):
        names = [baskets.items[item] for item in members]
        label = f"{_shared_part(names) or names[0]} (range)"
        while label in taken:
            label = f"{label.removesuffix(' (range)')}, such as {names[0]} (range)"
        taken.add(label)
        for item in members:
            labels[item] = label
    return Ranges(pd.Categorical(np.array(labels, object)), pd.Categorical(basis))


def _catalogue(baskets: Baskets) -> _Catalogue:
    names = {item: name for item, name in enumerate(baskets.items) if name not in baskets.charges}
    words = {item: words_of(name) for item, name in names.items()}
    category = finest_category(baskets)
    for item, name in names.items():
        # A product that is known only by a number is described by its category.
        if name.isdecimal() and category.codes[item] >= 0:
            words[item] = (*words_of(str(category[item])), name)
    naming = frozenset(filter(is_naming, set().union(*words.values())))
    return _Catalogue(words, category.codes.tolist(), naming)


def _sharing(keyed: Iterable[tuple[Hashable, int]]) -> list[list[int]]:
    """The groups of two or more items that have one key."""
    groups = defaultdict(list)
    for key, item in keyed:
        groups[key].append(item)
    return [items for items in groups.values() if len(items) > 1]


def _by_options(catalogue: _Catalogue) -> list[list[int]]:
    """Names that are the same but for a colour, a size or a flavour in the same place."""
    vocabulary = set().union(*catalogue.words.values())
    blanks = {word: f"<{option}>" for word in vocabulary if (option := option_of(word))}

    def templates() -> Iterator[tuple[Hashable, int]]:
        for item, words in catalogue.words.items():
            if blanks.keys().isdisjoint(words) or catalogue.naming.isdisjoint(words):
                continue
            blanked = groupby(blanks.get(word, word) for word in words)
            yield (catalogue.category[item], *(word for word, _ in blanked)), item

    return _sharing(templates())


def _by_code(catalogue: _Catalogue, codes: tuple[str, ...] | None) -> list[list[int]]:
    """Codes such as 85099B and 85099C, where the names also share half of their words."""
    if codes is None:
        return []
    matches = {item: _CODE_WITH_SUFFIX.fullmatch(codes[item]) for item in catalogue.words}
    stems = (
        ((catalogue.category[item], match[1] or match[2]), item)
        for item, match in matches.items()
        if match
    )
    groups = []
    for items in _sharing(stems):
        named = {item: catalogue.naming.intersection(catalogue.words[item]) for item in items}
        uses = Counter(word for words in named.values() for word in words)
        common = {word for word, total in uses.items() if 2 * total > len(items)}
        groups.append([item for item in items if 2 * len(named[item] & common) >= len(named[item])])
    return [group for group in groups if len(group) > 1]


def _by_price(catalogue: _Catalogue, prices: dict[int, list[int]]) -> list[list[int]]:
    """Products that share a run of words, where most that have those words sell at one price.

    That is what tells a kind of product ("lunch bag") from a brand or a pattern ("red spot").
    """
    holders: dict[tuple[int, Words], list[int]] = defaultdict(list)
    for item in sorted(prices.keys() & catalogue.words):
        for stem in _stems(catalogue.words[item], catalogue.naming):
            holders[catalogue.category[item], stem].append(item)
    products_at = Counter(chain(*prices.values()))
    found = []
    for (_, stem), items in holders.items():
        fewest = _FEWEST_AT_ONE_PRICE if len(stem) > 1 else _FEWEST_UNDER_ONE_WORD
        if len(items) < fewest:
            continue
        uses = Counter(price for item in items for price in prices[item])
        [(price, total)] = uses.most_common(1)
        is_telling = products_at[price] - total < _TELLING_SHARE * (len(prices) - len(items))
        if total >= fewest and 2 * total > len(items) and is_telling:
            found.append((stem, [item for item in items if price in prices[item]]))
    # A product joins one group only, so that a chain of likenesses cannot join unlike ends.
    groups, taken = [], set[int]()
    for _, items in sorted(found, key=lambda one: (-len(one[1]) * len(one[0]), one[0])):
        if len(free := [item for item in items if item not in taken]) >= _FEWEST_AT_ONE_PRICE:
            groups.append(free)
            taken.update(free)
    return groups


def _stems(words: Words, naming: frozenset[str]) -> set[Words]:
    """The short runs of a name's naming words."""
    named = tuple(word for word in words if word in naming)
    lengths = range(1, _LONGEST_STEM + 1)
    return {named[start : start + length] for length in lengths for start in range(len(named))}


def _usual_prices(baskets: Baskets) -> dict[int, list[int]]:
    """Each product's commonest spends, in cents. One that most products have tells nothing."""
    if baskets.amounts is None:
        return {}
    cents = (100 * baskets.amounts).round().clip(0, _MOST_CENTS).astype(np.int64)
    keys, totals = np.unique(baskets.codes.astype(np.int64) << 32 | cents, return_counts=True)
    spends = pd.DataFrame({"item": keys >> 32, "cents": keys & _MOST_CENTS, "total": totals})
    is_usual = totals >= _USUAL_SHARE * baskets.item_counts[keys >> 32]
    spends = spends[is_usual & (spends["cents"] > 0)]
    spends = spends.sort_values("total", ascending=False, kind="stable")
    spends = spends.groupby("item").head(_PRICES_KEPT)
    products_at = spends.groupby("cents")["item"].transform("size")
    spends = spends[2 * products_at <= baskets.distinct_items]
    prices = defaultdict(list)
    for item, price in zip(spends["item"].tolist(), spends["cents"].tolist(), strict=True):
        prices[item].append(price)
    return prices


def _joined(groups: Iterable[list[int]]) -> list[list[int]]:
    """The groups, with any that overlap made one."""
    group_of: dict[int, frozenset[int]] = {}
    for group in groups:
        joined = frozenset(group).union(*{group_of[item] for item in group if item in group_of})
        group_of |= dict.fromkeys(joined, joined)
    return sorted(map(sorted, set(group_of.values())))


def _shared_part(names: list[str]) -> str:
    """The words that most of the names have, as the name with the most of them writes them."""
    uses = Counter(word for name in names for word in set(words_of(name)))
    needed = 2 * len(names) / 3
    parts = (
        dict.fromkeys(word for word in written_words(name) if uses[folded(word)] > needed)
        for name in names
    )
    fullest = max(parts, key=len)
    return " ".join(fullest)
