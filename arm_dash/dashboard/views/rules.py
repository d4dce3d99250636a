"""The front page: the answer, the scatter, the table and the graph."""

from functools import partial

import streamlit as st

from arm_dash.analysis.advice import why_no_rules
from arm_dash.analysis.findings import (
    Finding,
    Summary,
    figures_of,
    is_shortlisted,
    rows_tested,
    summarise,
)
from arm_dash.arrays import Ints
from arm_dash.charts.graph import rule_graph
from arm_dash.charts.scatter import POINTS, rule_scatter
from arm_dash.dashboard.downloads import csv_button, show_command
from arm_dash.dashboard.grids import main_columns, rule_grid, rules_of, sort_box, sort_rules
from arm_dash.dashboard.head_start import with_head_start
from arm_dash.dashboard.notices import show_heading
from arm_dash.dashboard.pinning import rule_line
from arm_dash.dashboard.reading_panel import show_roles
from arm_dash.dashboard.session import session
from arm_dash.dashboard.text import say, say_finding
from arm_dash.dashboard.view import ROWS_SHOWN, Tab, View
from arm_dash.dashboard.widgets import (
    choice,
    draw,
    quiet_button,
    remembered,
    setting,
    side_by_side,
    with_chosen,
)
from arm_dash.export.settings_file import Pin
from arm_dash.measures.catalogue import CATALOGUE, FURTHER
from arm_dash.settings import Rule
from arm_dash.wording import counted

_LEADS = 3
_SCATTER_HEIGHT = 330
_MOST_PINNED_AT_ONCE = 50


def _show(view: View) -> None:
    top = st.container(gap="xxsmall")
    with top, side_by_side():
        heading = show_heading(None if len(view.rows) else _headline(view), view)
        csv_button(
            "rules.csv",
            view.frame,
            type="primary",
            help=f"All {counted(len(view.rows), 'rule')} that pass the sidebar's settings.",
            disabled=not len(view.rows),
        )
    if not view.request.example:
        with top:
            show_roles(view)
    if not len(view.rows):
        _advice(view)
        return

    def show_answer(view: View) -> None:
        headline = _headline(view)
        _table(view, _in_box(view))
        with heading:  # sent together, the two are painted together
            say(headline, "heading")

    rows = _in_box(view)
    findings, scatter = st.columns([11, 10], gap="medium")
    _table_controls(view, rows)
    if not with_head_start(view, show_answer):
        findings.space(_SCATTER_HEIGHT)
        return
    with findings:
        _findings(view, view.kept(summarise, (), partial(summarise, view.table, view.rows)))
    with scatter:
        _scatter(view, len(rows))
    _graph(view, rows)
    show_command(view, "rules", "rules.csv")


def _in_box(view: View) -> Ints:
    box = choice("box")
    return view.rows[box.holds(*view.positions)] if box else view.rows


def _headline(view: View) -> str:
    rows = rows_tested(view.table, view.settings) if is_shortlisted(view.settings) else view.rows
    shown = f" Showing {len(view.rows):,}." if len(rows) > len(view.rows) else ""
    return summarise(view.table, rows, limit=0).headline + shown


def _advice(view: View) -> None:
    advice = why_no_rules(view.table, view.settings)
    say(advice.message, "notice")
    if advice.remedy:
        apply = partial(session().change, **advice.changes)
        st.button(advice.remedy, key="remedy", on_click=apply, type="primary")


def _findings(view: View, summary: Summary) -> None:
    with side_by_side():
        st.subheader(
            "Top findings" if summary.findings else "No findings, only leads", anchor=False
        )
        quiet_button(
            ":primary[Ideas beyond the obvious]", partial(session().go_to, "Ideas", "Ideas")
        )
    if level := summary.suggested_level:
        say(f'These sell too rarely to show much. Try the category column "{level}".', "notice")
        use = partial(session().change, level=level)
        st.button("Use that category", on_click=use, type="primary")
        return
    if not summary.findings:
        st.caption(
            "These rules are true of this file, but may be luck. Treat them as ideas to test."
        )
    for finding in summary.findings or _leads(view):
        with rule_line(Pin(finding.rule, level=view.settings.level)):
            say_finding(finding)


def _leads(view: View) -> list[Finding]:
    """The first few rules that are about different sets of products."""
    leads: dict[frozenset[str], Finding] = {}
    for row in view.first_rules.head(10 * _LEADS).to_dict("records"):
        lead = Finding(Rule(row["antecedents"], row["consequents"]), figures_of(row))
        leads.setdefault(frozenset(lead.products), lead)
    return list(leads.values())[:_LEADS]


def _scatter(view: View, selected: int) -> None:
    best, box = view.first_rules.head(POINTS), choice("box")
    draw(
        rule_scatter(best, view.positions, _SCATTER_HEIGHT, box),
        "scatter",
        "Rules by support and confidence, coloured by lift",
        rules_of(best, view.settings.level),
    )
    with side_by_side():
        if box is None:
            st.caption("Click a point to open its rule. Drag a box to narrow the table and graph.")
            return
        st.caption(f"The table and graph show the {counted(selected, 'rule')} in the box.")
        clear = partial(session().work.choices.pop, "box", None)
        st.button("Clear selection", on_click=clear, size="small")


def _table_controls(view: View, rows: Ints) -> None:
    in_box = rows is not view.rows
    with side_by_side():
        st.subheader("Rules in the box" if in_box else "All rules", anchor=False)
        if 0 < len(rows) <= _MOST_PINNED_AT_ONCE:
            shown = [Pin(view.table.rule(row), level=view.settings.level) for row in rows]
            st.button(
                f"☆ Pin {counted(len(rows), 'rule')}", on_click=session().work.pin, args=shown
            )
        if in_box:
            csv_button("selected_rules.csv", lambda: view.frame(rows), "Download selection")
        sort_box(view)
        with st.popover("Columns"):
            every = choice("every column", False)
            st.toggle("Show every column of the CSV", **remembered("every column", every))
            st.multiselect(
                "Add further measures",
                with_chosen(FURTHER, *view.chosen.measures),
                format_func=lambda name: CATALOGUE[name].label if name in CATALOGUE else name,
                width=320,
                **setting("measures"),
            )


def _table(view: View, rows: Ints) -> None:
    rules = view.first_rules if rows is view.rows else view.frame(rows[:ROWS_SHOWN])
    columns = [*main_columns(view), *(rules.columns[2:] if choice("every column") else ())]
    rule_grid(rules, "rules", rules_of(rules, view.settings.level), columns, sort_rules, len(rows))


def _graph(view: View, rows: Ints) -> None:
    frequent = int((view.table.baskets.item_counts >= view.table.min_count).sum())
    focus = choice("focus", None, view.table.baskets.code_of)
    with side_by_side():
        st.subheader(
            "Rule graph",
            anchor=False,
            help="Follow the arrows from what is bought to what is also bought. "
            "Point at a dot for its figures, or click it to open the rule.",
        )
        st.selectbox(
            "Focus on a product",
            with_chosen(view.products[:frequent], focus),
            index=None,
            placeholder="Focus on a product",
            label_visibility="collapsed",
            filter_mode="contains",
            width=320,
            **remembered("focus", focus),
        )
        limit = st.selectbox(
            "Size of the graph",
            (10, 20, 40),
            format_func="Up to {} links".format,
            label_visibility="collapsed",
            width=150,
            **remembered("links", choice("links", 20)),
        )
    rows = view.holding(focus, rows) if focus else rows
    if not len(rows):
        st.caption(
            "No rule in view holds that product. The Product page looks below the sliders."
            if focus
            else "No rule is in the box."
        )
        return
    best = view.first_rules.head(POINTS) if rows is view.rows else view.frame(rows[:POINTS])
    figure = rule_graph(best, focus, limit, total=len(rows))
    draw(figure, "graph", "A network of the best rules", rules_of(best, view.settings.level))


TABS = [Tab("Rules", _show)]
