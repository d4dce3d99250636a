"""A result as a table that fits a terminal."""

from itertools import zip_longest
from unicodedata import combining, east_asian_width

import pandas as pd

from arm_dash.cli.terminal import printable
from arm_dash.export.columns import measures_of, readable_rows

__all__ = ["aligned", "to_table"]

_GAP = "  "
_NARROWEST_TEXT = 18
# When space runs out, these columns go in this order, and after them the rightmost.
_FIRST_TO_GO = (
    "antecedent_count_first", "antecedent_count_second", "customers_first", "customers_second",
    "antecedent_count", "consequent_count", "leverage", "cosine", "conviction", "expected_count",
    "p_value", "profit", "revenue", "extra_profit", "level", "count_first", "count_second",
    "extra_baskets", "support", "extra_revenue", "gap_revenue", "adjusted_lift_first",
    "adjusted_lift_second", "later_confidence", "later_count", "explained_by", "customers",
    "adjusted_lift", "confidence",
)  # fmt: skip


def to_table(frame: pd.DataFrame, width: int, wanted: tuple[str, ...] = ()) -> str:
    """Names wrap, and the least needed columns give way, with a line that says which."""
    measures = measures_of(frame)
    rows = [[printable(cell).replace("\n", " ") for cell in row] for row in readable_rows(frame)]
    headings = [printable(measure.label) for measure in measures]
    is_text = [measure.kind == "text" for measure in measures]
    widths = {
        place: max(map(_width, [*heading[:_NARROWEST_TEXT].split(), "", *(r[place] for r in rows)]))
        for place, heading in enumerate(headings)
    }
    narrowest = {p: min(w, _NARROWEST_TEXT) if is_text[p] else w for p, w in widths.items()}

    names = [measure.name for measure in measures]
    spare = [names.index(name) for name in _FIRST_TO_GO if name in names[1:]]
    spare = list(dict.fromkeys([*spare, *range(len(names) - 1, 1, -1)]))
    for place in sorted(spare, key=lambda place: names[place] in wanted):
        if _total({kept: narrowest[kept] for kept in widths}) > width:
            del widths[place]
    while _total(widths) > width and (wide := [p for p in widths if widths[p] > narrowest[p]]):
        widths[max(wide, key=widths.__getitem__)] -= 1

    def lines(cells: list[str]) -> list[str]:
        wrapped = [_wrap(cells[place], room) for place, room in widths.items()]
        return [
            _GAP.join(
                _pad(piece, widths[place], is_text[place])
                for place, piece in zip(widths, pieces, strict=True)
            ).rstrip()
            for pieces in zip_longest(*wrapped, fillvalue="")
        ]

    text = [*lines(headings), _GAP.join("-" * room for room in widths.values())]
    text += [line for row in rows for line in lines(row)]
    if hidden := len(names) - len(widths):
        text.append(f"No room for {hidden} of {len(names)} columns. CSV and JSON have them all.")
    return "\n".join(text) + "\n"


def aligned(lines: list[tuple[str, str]]) -> str:
    """Labels and their values in two columns."""
    room = max((_width(printable(label)) for label, _ in lines), default=0)
    return "".join(f"{_pad(printable(label), room, True)}{_GAP}{text}\n" for label, text in lines)


def _total(widths: dict[int, int]) -> int:
    return sum(widths.values()) + len(_GAP) * (len(widths) - 1)


def _width(text: str) -> int:
    """Terminal cells: two for a Chinese character, none for a combining accent."""
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(sign) in "WF" else not combining(sign) for sign in text)


def _pad(text: str, room: int, on_the_right: bool) -> str:
    padding = " " * (room - _width(text))
    return text + padding if on_the_right else padding + text


def _wrap(text: str, room: int) -> list[str]:
    """Like `textwrap.wrap`, which counts characters where a terminal counts cells."""
    lines = []
    while _width(text) > room:
        fits = max([1, *(end for end in range(room + 1) if _width(text[:end]) <= room)])
        cut = space if (space := text.rfind(" ", 0, fits + 1)) > 0 else fits
        lines.append(text[:cut])
        text = text[cut:].lstrip()
    return [*lines, text]
