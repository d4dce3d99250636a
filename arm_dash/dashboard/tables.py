"""The table of rules that every page uses: a star pins a rule, and the rest of its row opens it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa
import streamlit as st

from arm_dash.charts.labels import text_width
from arm_dash.dashboard.internals import sent
from arm_dash.dashboard.session import session
from arm_dash.dashboard.view import ROWS_SHOWN, View
from arm_dash.dashboard.widgets import setting
from arm_dash.export.saved import Groups, Pin
from arm_dash.measures.catalogue import CATALOGUE, FURTHER, SIDES, Measure
from arm_dash.settings import EVIDENCE_LEVELS, Rule
from arm_dash.wording import counted

__all__ = [
    "column_of", "main_columns", "measure_column", "plain_table", "rule_table", "rules_of",
    "sort_box", "sort_rules",
]  # fmt: skip

_FIRST_COLUMNS = ("evidence", "lift", "confidence", "support", "count", "extra_revenue")
_LATER_COLUMNS = (
    "customers", "adjusted_lift", "extra_baskets", "revenue", "extra_profit", "explained_by",
)  # fmt: skip

_FORMATS = {
    "count": "%,d",
    "share": "%.1f%%",
    "ratio": "%,.2f",
    "number": "%.3f",
    "probability": "%.2g",
    "money": "%,.0f",
}
_WIDEST = 215  # pixels for one side of a rule
_ROW, _TALL_ROW = 32, 61  # Streamlit wraps text only in rows taller than 4 rem
_ROWS_JUDGED = 30  # rows are tall if one of the first few needs it
_OWN_FORMATS = {
    "support": "%.3f%%",
    "expected_count": "%,.1f",
    "extra_baskets": "%,.1f",
    "gap_baskets": "%,.0f",
}


def rules_of(
    rules: pd.DataFrame, level: str | None, groups: Groups | None = None
) -> Callable[[int], Pin]:
    """The rule in each row, as it would be opened or pinned."""
    bought, also = (rules[side].array for side in SIDES)
    return lambda row: Pin(Rule(bought[row], also[row]), level=level, groups=groups)


def rule_table(
    rules: pd.DataFrame,
    name: str,
    rule_at: Callable[[int], Pin],
    columns: Sequence[str] | Mapping[str, Any],
    on_sort: Callable[[str], object] | None,
    total: int | None = None,
) -> None:
    """Show measures by name, or other columns with their configuration.

    The browser never sorts, or the download would differ: a click on a heading calls `on_sort`.
    `total` is the number of rules that there are, where `rules` is only the first few.
    """
    _caption(len(rules) if total is None else total)
    current, rules = session(), rules.head(ROWS_SHOWN)
    work = current.work
    if not isinstance(columns, Mapping):
        columns = {name: measure_column(name) for name in columns if name in rules}
    names = {side: _joined(rules[side]) for side in SIDES}
    # A click is reported by its row, so other rows make another widget.
    key = f"{name}-{hash(tuple(side.buffers()[-1].to_pybytes() for side in names.values()))}"

    def choose() -> None:
        chosen = sent(key)["selection"]
        if on_sort and (headings := {*chosen["columns"]} - {"pin"}):
            on_sort(*headings)
        for row, column in chosen["cells"]:
            if column != "pin":
                current.show_rule(rule_at(row))

    def press_star() -> None:
        click = sent(f"{key}-pin")
        (work.pin if click["label"] == "☆" else work.unpin)(rule_at(click["row"]))

    # A click on what is already selected is not reported, so the selection moves to the row's star.
    selected = st.session_state.get(key, {}).get("selection", {})
    stars = [(row, "pin") for row, _ in selected.get("cells", ())]
    if selected.get("columns") or stars != selected.get("cells", []):
        st.session_state[key] = {"selection": {"rows": [], "columns": [], "cells": stars}}
    is_tall = any(_width(side[:_ROWS_JUDGED]) > _WIDEST for side in names.values())
    row_height = _TALL_ROW if is_tall else _ROW
    star = st.column_config.ButtonColumn(
        "Pin", width=40, pinned=True, type="tertiary", on_click=press_star, key=f"{key}-pin"
    )
    widths = {
        side: measure_column(side) | {"width": min(_width(names[side]), _WIDEST)} for side in names
    }
    cells = {column: _cells(rules[column], columns[column]) for column in columns}
    st.dataframe(
        pa.table({"pin": _stars(rules, rule_at), **names, **cells}),
        column_config={"pin": star, **widths, **columns},
        hide_index=True,
        height="content" if len(rules) * row_height <= 480 else 35 + 480 // row_height * row_height,
        row_height=row_height,
        placeholder="–",
        key=key,
        on_select=choose,
        selection_mode=["single-cell", "single-column"],
    )


def main_columns(view: View) -> list[str]:
    """What was asked for comes early enough to be seen without scrolling."""
    asked = [view.settings.sort_by or "evidence", *view.settings.measures]
    every = [*_FIRST_COLUMNS[:3], *asked, *_FIRST_COLUMNS, *_LATER_COLUMNS]
    return [name for name in every if name not in SIDES]


def sort_rules(name: str) -> None:
    session().change(sort_by=name)


def sort_box(view: View) -> None:
    chosen = [view.chosen.sort_by] if view.chosen.sort_by else []
    st.selectbox(
        "Sort all rules by",
        list(dict.fromkeys([*view.table.columns, *FURTHER, *SIDES, *chosen])),
        index=None,
        format_func=lambda name: f"Sort by: {CATALOGUE[name].label if name in CATALOGUE else name}",
        placeholder="Sort by: best evidence",
        label_visibility="collapsed",
        width=250,
        **setting("sort_by"),
    )


def _caption(total: int) -> None:
    extent = f"{counted(total, 'rule')}."
    if total > ROWS_SHOWN:
        extent = f"The first {ROWS_SHOWN:,} of {extent} Sorting and the download cover them all."
    st.caption(f"{extent} Click a rule to open it, or its star to pin it.")


def plain_table(frame: pd.DataFrame, name: str, columns: Mapping[str, Any]) -> None:
    """A table of anything but rules, in the order of its download."""
    if len(frame) > ROWS_SHOWN:
        st.caption(f"These are the first {ROWS_SHOWN:,}. The download has all.")
    st.dataframe(
        pa.table({name: _cells(frame[name].head(ROWS_SHOWN), columns[name]) for name in columns}),
        column_config=dict(columns),
        hide_index=True,
        key=name,
        on_select="rerun",
        selection_mode="single-column",  # which keeps the browser from sorting
    )


def measure_column(name: str, of: str | None = None) -> Any:
    measure = CATALOGUE[name]
    return column_of(replace(measure, label=f"{measure.label}, {of}") if of else measure)


def column_of(measure: Measure) -> Any:
    """A measure's heading, help and number format."""
    config, label, meaning = st.column_config, measure.label, measure.meaning or None
    if measure.name == "evidence":
        colours = ["gray", "orange", "blue"]
        return config.MultiselectColumn(
            label, width=76, help=meaning, options=EVIDENCE_LEVELS, color=colours
        )
    if measure.kind == "text":
        return config.Column(label, help=meaning)
    style = _OWN_FORMATS.get(measure.name, _FORMATS[measure.kind])
    return config.NumberColumn(label, help=meaning, format=style)


def _joined(itemsets: "pd.Series[Any]") -> pa.Array:
    """Each itemset as one text."""
    return itemsets.array.joined(" + ")


def _width(names: pa.Array) -> int:
    """The pixels that the longest names need. The table would keep the widths of its first data."""
    longest = sorted(names.to_pylist(), key=len)[-10:]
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


def _cells(column: "pd.Series[Any]", config: Any) -> pa.Array:
    """Badges need each value as a list of one, and shares are shown in percent."""
    look = config.get("type_config", {})
    if column.name == "items":
        return _joined(column)
    if look.get("type") == "multiselect":
        badges = pa.array([[name] for name in column.cat.categories])
        return badges.take(column.cat.codes.to_numpy())
    return pa.array(column * 100 if str(look.get("format")).endswith("%%") else column)
