"""A result as a table of text: fitted to a terminal, or whole in a file or a pipe."""

from unicodedata import east_asian_width

import pandas as pd

from arm_dash.cli.terminal import printable
from arm_dash.export.glossary import measures_of, readable_rows
from arm_dash.measures.catalogue import Measure

_GAP = 2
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


def to_table(frame: pd.DataFrame, width: int | None, wanted: tuple[str, ...] = ()) -> str:
    """In a terminal's `width`, names wrap and the least needed columns give way."""
    measures = measures_of(frame)
    lines = [[measure.label for measure in measures], *readable_rows(frame)]
    headings, *rows = ([printable(cell).replace("\n", " ") for cell in line] for line in lines)
    if width:
        return _fitted(measures, headings, rows, width, wanted)
    columns = []
    for measure, cells in zip(measures, zip(headings, *rows, strict=True), strict=True):
        room, pad = max(map(_width, cells)), str.ljust if measure.kind == "text" else str.rjust
        heading, *body = (pad(cell, room - _width(cell) + len(cell)) for cell in cells)
        columns.append([heading, "-" * room, *body])
    return "".join((" " * _GAP).join(line).rstrip() + "\n" for line in zip(*columns, strict=True))


def aligned(lines: list[tuple[str, str]]) -> str:
    """Labels and their values in two columns."""
    room = max((len(printable(label)) for label, _ in lines), default=0) + _GAP
    return "".join(f"{printable(label):{room}}{text}\n" for label, text in lines)


def _width(text: str) -> int:
    """A Chinese character takes the room of two."""
    return len(text) + (0 if text.isascii() else sum(east_asian_width(c) in "WF" for c in text))


def _fitted(
    measures: list[Measure],
    headings: list[str],
    rows: list[list[str]],
    width: int,
    wanted: tuple[str, ...],
) -> str:
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    narrowest = {}
    for place, heading in enumerate(headings):
        widest = max(map(cell_len, [*heading.split(), "", *(row[place] for row in rows)]))
        narrowest[place] = min(widest, _NARROWEST_TEXT)
    names = [measure.name for measure in measures]
    spare = [names.index(name) for name in _FIRST_TO_GO if name in names[1:]]
    spare = list(dict.fromkeys([*spare, *range(len(names) - 1, 1, -1)]))
    for place in sorted(spare, key=lambda place: names[place] in wanted):
        if sum(narrowest.values()) + _GAP * (len(narrowest) - 1) > width:
            del narrowest[place]

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for place, room in narrowest.items():
        is_text = measures[place].kind == "text"
        table.add_column(
            Text(headings[place]),
            justify="left" if is_text else "right",
            overflow="fold",
            width=None if is_text else room,
        )
    for row in rows:
        table.add_row(*(Text(row[place]) for place in narrowest))
    with (console := Console(width=width, color_system=None)).capture() as drawn:
        console.print(table)
    hidden = len(names) - len(narrowest)
    note = f"No room for {hidden} of {len(names)} columns. CSV and JSON have them all.\n"
    return drawn.get() + (note if hidden else "")
