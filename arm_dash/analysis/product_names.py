"""Product names as words, and which of those words only tell variants apart."""

import re
from string import punctuation
from typing import TypeAlias
from unicodedata import normalize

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
