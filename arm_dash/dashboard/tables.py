"""The table of rules that every page uses: a star pins a rule, and the rest of its row opens it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import streamlit as st

from arm_dash.analysis.sentences import counted
from arm_dash.charts.labels import text_width
from arm_dash.dashboard.view import ROWS_SHOWN
from arm_dash.dashboard.workspace import workspace
from arm_dash.measures.catalogue import CATALOGUE
from arm_dash.settings import EVIDENCE_LEVELS, Rule

__all__ = ["MAIN_COLUMNS", "measure_column", "names_of", "rule_at", "rule_table"]

MAIN_COLUMNS = (
    "evidence", "lift", "confidence", "support", "count", "adjusted_lift", "extra_baskets",
    "extra_revenue", "revenue", "extra_profit",
)  # fmt: skip

_FORMATS = {
    "count": "%,d",
    "share": "%.1f%%",
    "ratio": "%,.2f",
    "number": "%.3f",
    "probability": "%.2g",
    "money": "%,.0f",
}
_WIDEST = 290  # pixels for one side of a rule
_ROW, _TALL_ROW = 32, 62  # Streamlit wraps text only in rows taller than 4 rem
_ROWS_JUDGED = 30  # rows are tall if one of the first few needs it
_OWN_FORMATS = {"support": "%.3f%%", "expected_count": "%,.1f", "extra_baskets": "%,.1f"}


def rule_table(
    rules: pd.DataFrame,
    key: str,
    level: str | None,
    columns: Sequence[str] | Mapping[str, Any] = MAIN_COLUMNS,
    on_sort: Callable[[str], object] | None = None,
    total: int | None = None,
) -> None:
    """Show measures by name, or other columns with their configuration.

    Where only the first rules fit, a click on a header sorts them all. If `rules` is itself only
    the first few of `total`, that is left to `on_sort`.
    """
    total = len(rules) if total is None else total
    _caption(total)
    if (order := st.session_state.get(f"{key}-order", "")) in rules and len(rules) > ROWS_SHOWN:
        rules = rules.sort_values(order, ascending=order == "p_value", kind="stable")
    work, rules = workspace(), rules.head(ROWS_SHOWN)
    if not isinstance(columns, Mapping):
        columns = {name: measure_column(name) for name in columns if name in rules}
    sort = on_sort or partial(st.session_state.__setitem__, f"{key}-order")
    before = st.session_state.get(key, {}).get("selection", {})

    def choose() -> None:
        """A selection stays, to mark the place, so only what is new in it is acted on."""
        chosen = st.session_state[key]["selection"]
        for column in (columns.keys() & chosen["columns"]) - set(before.get("columns", ())):
            sort(column)
        for row, column in set(chosen["cells"]) - set(before.get("cells", ())):
            if column not in buttons and row < len(rules):
                work.show_rule(rule_at(rules, row), level)

    def press(button: str, act: Callable[[Rule, str | None], None]) -> None:
        act(rule_at(rules, st.session_state[f"{key}-{button}"]["row"]), level)

    # A second click on a selected cell is not reported, so there is also a button to open a rule.
    buttons = {
        name: st.column_config.ButtonColumn(
            label,
            width=width,
            pinned=True,
            type="tertiary",
            on_click=press,
            args=(name, act),
            key=f"{key}-{name}",
        )
        for name, label, width, act in (
            ("pin", "Pin", 40, work.toggle_pin),
            ("open", "", 32, work.show_rule),
        )
    }
    shown = {"pin": _stars(rules, level), "open": pa.repeat(":material/open_in_new:", len(rules))}
    names = {side: names_of(rules[side]) for side in ("antecedents", "consequents")}
    row_height = (
        _TALL_ROW if any(_width(side[:_ROWS_JUDGED]) > _WIDEST for side in names.values()) else _ROW
    )
    shown |= names
    shown |= {name: _cells(rules[name], columns[name]) for name in columns}
    st.dataframe(
        pa.table(shown),
        column_config={
            **buttons,
            **{
                side: measure_column(side) | {"width": min(_width(names[side]), _WIDEST)}
                for side in names
            },
            **columns,
        },
        hide_index=True,
        height="content" if len(rules) * row_height <= 480 else 35 + 480 // row_height * row_height,
        row_height=row_height,
        placeholder="–",
        key=key,
        on_select=choose,
        # Selectable columns switch off the browser's own sorting, which knows only these rows.
        selection_mode=["single-cell", "single-column"] if total > ROWS_SHOWN else "single-cell",
    )


def _caption(total: int) -> None:
    extent = f"{counted(total, 'rule')}."
    if total > ROWS_SHOWN:
        extent = f"The first {ROWS_SHOWN:,} of {extent} Sorting and the download cover them all."
    st.caption(f"{extent} Click a rule to open it, or its star to pin it.")


def measure_column(name: str, of: str | None = None) -> Any:
    """A measure's heading, help and number format, from the catalogue."""
    measure = CATALOGUE[name]
    label = f"{measure.label}, {of}" if of else measure.label
    if name == "evidence":
        colours = ["gray", "orange", "blue"]
        return st.column_config.MultiselectColumn(
            label, width=84, help=measure.meaning, options=EVIDENCE_LEVELS, color=colours
        )
    if measure.kind == "text":
        return st.column_config.TextColumn(label, help=measure.meaning)
    style = _OWN_FORMATS.get(name, _FORMATS[measure.kind])
    return st.column_config.NumberColumn(label, help=measure.meaning, format=style)


def rule_at(rules: pd.DataFrame, row: int) -> Rule:
    return Rule(rules["antecedents"].iloc[row], rules["consequents"].iloc[row])


def names_of(itemsets: "pd.Series[Any]") -> pa.Array:
    """Each itemset as one text."""
    return itemsets.array.joined(" + ")


def _width(names: pa.Array) -> int:
    """The pixels that the longest names need. The table would keep the widths of its first data."""
    longest = sorted(names.to_pylist(), key=len)[-10:]
    return round(max([70, *(text_width(name[:100]) for name in longest)]) * 1.03) + 22


def _stars(rules: pd.DataFrame, level: str | None) -> pa.Array:
    pinned = {(rule.antecedents, rule.consequents) for rule, at in workspace().pins if at == level}
    if not pinned:
        return pa.repeat("☆", len(rules))
    sides = zip(rules["antecedents"], rules["consequents"], strict=True)
    return pa.array(["★" if rule in pinned else "☆" for rule in sides], pa.string())


def _cells(column: "pd.Series[Any]", config: Any) -> pa.Array:
    """Badges need each value as a list of one, and shares are shown in percent."""
    look = config["type_config"]
    if look["type"] == "multiselect":
        badges = pa.array([[name] for name in column.cat.categories])
        return badges.take(column.cat.codes.to_numpy())
    return pa.array(column * 100 if str(look.get("format")).endswith("%%") else column)
