"""The page's tables. In one of rules, a star pins a rule, and the rest of its row opens it."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import streamlit as st

from arm_dash.analysis.item_lists import ItemLists
from arm_dash.charts.labels import text_width
from arm_dash.dashboard.internals import sent
from arm_dash.dashboard.session import session
from arm_dash.dashboard.view import ROWS_SHOWN, View
from arm_dash.dashboard.widgets import choice, setting, with_chosen
from arm_dash.export.glossary import measures_of, printf_format
from arm_dash.export.settings_file import Groups, Pin
from arm_dash.measures.catalogue import CATALOGUE, FURTHER, SIDES, Measure
from arm_dash.questions import VERDICTS
from arm_dash.settings import EVIDENCE_LEVELS, Rule
from arm_dash.wording import counted

_FIRST_COLUMNS = ("evidence", "lift", "confidence", "support", "count", "extra_revenue")
_LATER_COLUMNS = (
    "customers", "adjusted_lift", "extra_baskets", "revenue", "extra_profit", "explained_by",
)  # fmt: skip
_BADGES = {"evidence": (EVIDENCE_LEVELS, 76), "verdict": (VERDICTS[::-1], 125)}  # worst first
_WIDEST, _WIDEST_LIST = 215, 560  # pixels for a column of names
_ROW, _TALL_ROW = 32, 61  # Streamlit wraps text only in rows taller than 4 rem
_ROWS_JUDGED = 30  # rows are tall if one of the first few needs it


def rules_of(
    rules: pd.DataFrame, level: str | None, groups: Groups | None = None
) -> Callable[[int], Pin]:
    """The rule in each row, as it would be opened or pinned."""
    bought, also = (rules[side].array for side in SIDES)
    return lambda row: Pin(Rule(bought[row], also[row]), level=level, groups=groups)


def rule_grid(
    rules: pd.DataFrame,
    name: str,
    rule_at: Callable[[int], Pin],
    columns: Iterable[str],
    on_sort: Callable[[str], object] | None = None,
    total: int | None = None,
    groups: Mapping[str, str] | None = None,
) -> None:
    """`total` is the number of rules that there are, where `rules` is only the first few."""
    current = session()
    extent = _extent(len(rules) if total is None else total, "rule", bool(on_sort))
    st.caption(f"{extent} Click a rule to open it, or its star to pin it.")
    rules = rules.head(ROWS_SHOWN)

    def press_star(click: Any) -> None:
        (current.work.pin if click["label"] == "☆" else current.work.unpin)(rule_at(click["row"]))

    def open_rule(row: int) -> None:
        current.show_rule(rule_at(row))

    stars = (_stars(rules, rule_at), press_star)
    _grid(rules, name, [*SIDES, *columns], on_sort, open_rule, groups, stars)


def grid(
    frame: pd.DataFrame,
    name: str,
    columns: Iterable[str] | None = None,
    on_sort: Callable[[str], object] | None = None,
    on_open: Callable[[int], object] | None = None,
    groups: Mapping[str, str] | None = None,
) -> None:
    """A table of anything but rules."""
    if len(frame) > ROWS_SHOWN:
        st.caption(_extent(len(frame), "row", bool(on_sort)))
    _grid(
        frame.head(ROWS_SHOWN),
        name,
        frame.columns if columns is None else columns,
        on_sort,
        on_open,
        groups,
    )


def _grid(
    frame: pd.DataFrame,
    name: str,
    columns: Iterable[str],
    on_sort: Callable[[str], object] | None,
    on_open: Callable[[int], object] | None,
    groups: Mapping[str, str] | None,
    stars: tuple[pa.Array, Callable[[Any], None]] | None = None,
) -> None:
    """The browser never sorts, or the download would differ: a heading's click calls `on_sort`."""
    measures = {measure.name: measure for measure in measures_of(frame, groups)}
    shown = {one: _column(frame[one], measures[one]) for one in columns if one in measures}
    names = [cells for cells, _ in shown.values() if cells.type == pa.large_string()]
    # A click is reported by its row, so other rows make another widget.
    key = f"{name}-{hash(tuple(bytes(one.buffers()[-1] or 0) for one in names))}"
    if stars:
        star = st.column_config.ButtonColumn(
            "Pin",
            width=40,
            pinned=True,
            type="tertiary",
            on_click=lambda: stars[1](sent(f"{key}-pin")),
            key=f"{key}-pin",
        )
        shown = {"pin": (stars[0], star), **shown}

    def choose() -> None:
        chosen = sent(key)["selection"]
        if on_sort and (headings := {*chosen["columns"]} - {"pin"}):
            on_sort(*headings)
        for row, column in chosen["cells"]:
            if on_open and column != "pin":
                on_open(row)

    # A click on what is already selected is not reported, so the selection moves to the row's star.
    selected = st.session_state.get(key, {}).get("selection", {})
    parked = [(row, "pin") for row, _ in selected.get("cells", ()) if stars]
    if selected.get("columns") or parked != selected.get("cells", []):
        st.session_state[key] = {"selection": {"rows": [], "columns": [], "cells": parked}}
    row_height = _TALL_ROW if any(_width(one[:_ROWS_JUDGED]) > _WIDEST for one in names) else _ROW
    st.dataframe(
        pa.table({one: cells for one, (cells, _) in shown.items()}),
        column_config={one: look for one, (_, look) in shown.items()},
        hide_index=True,
        height="content" if len(frame) * row_height <= 480 else 35 + 480 // row_height * row_height,
        row_height=row_height,
        placeholder="–",
        key=key,
        on_select=choose,
        selection_mode=["single-cell", "single-column"],
    )


def _column(values: "pd.Series[Any]", measure: Measure) -> tuple[pa.Array, Any]:
    """A column's cells, and its heading, help and format."""
    config, label, meaning = st.column_config, measure.label, measure.meaning or None
    if measure.name in _BADGES and isinstance(values.dtype, pd.CategoricalDtype):
        options, width = _BADGES[measure.name]
        badges = pa.array([[name] for name in values.cat.categories])
        return badges.take(values.cat.codes.to_numpy()), config.MultiselectColumn(
            label, width=width, help=meaning, options=options, color=["gray", "orange", "blue"]
        )
    if isinstance(values.array, ItemLists) or isinstance(values.dtype, pd.StringDtype):
        is_list = isinstance(values.array, ItemLists)
        names = (
            values.array.joined(" + ") if is_list else pa.array(values.tolist(), from_pandas=True)
        )
        names = names.cast(pa.large_string())
        widest = _WIDEST_LIST if measure.name == "items" else _WIDEST
        width = min(_width(pa.concat_arrays([names, pa.array([label], names.type)])), widest)
        return names, config.Column(label, help=meaning, width=width)
    if measure.kind == "text":
        return pa.array(values), config.Column(label, help=meaning)
    cells = pa.array(values)
    typical = pc.approximate_median(pc.abs(cells)).as_py() or 0
    look = config.NumberColumn(label, help=meaning, format=printf_format(measure.kind, typical))
    return pc.multiply(cells, 100) if measure.kind == "share" else cells, look


def _extent(total: int, noun: str, sorts: bool) -> str:
    if total <= ROWS_SHOWN:
        return f"{counted(total, noun)}."
    covering = "Sorting and the download cover" if sorts else "The download has"
    return f"The first {ROWS_SHOWN:,} of {counted(total, noun)}. {covering} them all."


def order_of(name: str, frame: pd.DataFrame) -> tuple[str | None, Callable[[str], None]]:
    """The heading that was last clicked in a table, and what a click on one must call."""
    key = f"{name} order"
    return choice(key, None, frame.columns), partial(session().work.choices.__setitem__, key)


def main_columns(view: View) -> list[str]:
    """What was asked for comes early enough to be seen without scrolling."""
    asked = [view.settings.sort_by or "evidence", *view.settings.measures]
    return list(dict.fromkeys([*_FIRST_COLUMNS[:3], *asked, *_FIRST_COLUMNS, *_LATER_COLUMNS]))


def sort_rules(name: str) -> None:
    session().change(sort_by=name)


def sort_box(view: View) -> None:
    st.selectbox(
        "Sort all rules by",
        with_chosen([*view.table.columns, *FURTHER, *SIDES], view.chosen.sort_by),
        index=None,
        format_func=lambda name: f"Sort by: {CATALOGUE[name].label if name in CATALOGUE else name}",
        placeholder="Sort by: best evidence",
        label_visibility="collapsed",
        width=250,
        **setting("sort_by"),
    )


def _width(names: pa.Array) -> int:
    """The pixels that the longest names need. The table would keep the widths of its first data."""
    longest = sorted(names.drop_null().to_pylist(), key=len)[-10:]
    return round(max([70, *(text_width(name[:100]) for name in longest)]) * 1.03) + 22


def _stars(rules: pd.DataFrame, rule_at: Callable[[int], Pin]) -> pa.Array:
    pinned = session().work.pinned
    if not pinned:
        return pa.repeat("☆", len(rules))
    # Only a row that starts like a pinned rule is worth making into one.
    starts = {pin.rule.antecedents for pin in pinned}
    rows = enumerate(rules["antecedents"])
    return pa.array(
        ["☆★"[start in starts and rule_at(row) in pinned] for row, start in rows], pa.string()
    )
