"""Users' names as chart text. Plotly reads labels as HTML, so every name passes through here."""

from collections.abc import Iterable
from functools import cache
from typing import Any
from unicodedata import east_asian_width

import pandas as pd

_HOVER_WIDTH = 340
# Besides HTML's own signs: $ can start TeX, and Streamlit swaps "#000001" for a theme colour.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "&#36;", "#": "&#35;"})


def text_width(text: str) -> float:
    """A generous estimate, in pixels, of text set at 12 pixels in any common sans-serif."""
    return sum(map(_letter_width, text))


@cache
def _letter_width(letter: str) -> float:
    if letter in "MWmw@%" or east_asian_width(letter) in "WF":
        return 12
    if letter in " .,:;'!|()/-Iijlft":
        return 3.8
    return 8.2 if letter.isupper() else 6.8


def wrap(name: str, width: float, most_lines: int) -> list[str]:
    """Break a name into lines of at most `width` pixels, ending in … if it does not fit.

    >>> wrap("Green regency teacup and saucer", 90, 2)
    ['Green regency', 'teacup and sa…']
    """
    lines: list[str] = []
    while name and len(lines) < most_lines:
        fits, used = 0, 0.0
        while fits < len(name) and (used := used + _letter_width(name[fits])) <= width:
            fits += 1
        space = name.rfind(" ", 0, fits + 1)
        is_last = fits == len(name) or len(lines) == most_lines - 1
        cut = fits if is_last or space <= fits // 3 else space
        lines.append(name[:cut])
        name = name[cut:].lstrip()
    if name:
        while text_width(lines[-1] + "…") > width:
            lines[-1] = lines[-1][:-1]
        lines[-1] = lines[-1].rstrip() + "…"
    return lines


def label(name: str, width: float = _HOVER_WIDTH, most_lines: int = 8) -> str:
    """A name that plotly shows letter for letter, wrapped."""
    lines = [name] if len(name) * 12 <= width else wrap(name, width, most_lines)
    return "<br>".join(line.translate(_ENTITIES) for line in lines)


def name_axis(labels: list[str]) -> dict[str, Any]:
    """A vertical axis of rows 0, 1, 2… from the top. Names that shorten alike stay apart."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "tickfont": {"size": 11},
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
    }


def rule_hovers(rules: pd.DataFrame) -> list[str]:
    """What to show when the pointer rests on each rule."""
    sides = list(zip(rules["antecedents"].tolist(), rules["consequents"].tolist(), strict=True))
    labels = {name: label(name) for name in {name for a, b in sides for name in (*a, *b)}}

    def side(names: Iterable[str]) -> str:
        return "<br>+ ".join(labels[name] for name in names)

    figures = rules[["count", "support", "confidence", "lift"]].to_numpy(float).tolist()
    hovers = [
        f"<b>{side(bought)}<br>→ {side(also)}</b><br>{count:,.0f} baskets"
        f" · support {support * 100:.3g}%<br>confidence {confidence:.0%} · lift {lift:,.2f}"
        for (bought, also), (count, support, confidence, lift) in zip(sides, figures, strict=True)
    ]
    if "evidence" not in rules:
        return hovers
    verdicts = zip(rules["adjusted_lift"].tolist(), rules["evidence"].tolist(), strict=True)
    return [
        f"{hover}<br>adjusted lift {adjusted:,.2f} · evidence: {evidence}"
        for hover, (adjusted, evidence) in zip(hovers, verdicts, strict=True)
    ]
