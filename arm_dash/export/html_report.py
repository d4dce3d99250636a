"""One HTML file for a manager: findings, charts, the data and the settings. It requests nothing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.io import to_html
from plotly.offline import get_plotlyjs

from arm_dash.analysis.find import MAX_GIVEN_LENGTH, mine_table, table_of
from arm_dash.analysis.findings import headline_of, is_shortlisted, rows_tested, summarise
from arm_dash.analysis.ideas import find_ideas
from arm_dash.analysis.scope import apply_scope
from arm_dash.analysis.scorecard import product_scorecard
from arm_dash.analysis.selection import select_rules
from arm_dash.analysis.timing import best_by_time
from arm_dash.baskets import Baskets
from arm_dash.charts.basket_value import basket_value_scatter
from arm_dash.charts.graph import rule_graph
from arm_dash.charts.heat_map import time_grid
from arm_dash.charts.rates import week_lines
from arm_dash.charts.scatter import rule_scatter
from arm_dash.errors import InputError, TooManyRulesError
from arm_dash.export.glossary import measures_of, readable_rows
from arm_dash.export.pins import PRODUCT_LEVEL, describe_pin, judge_pin, pinned_rules
from arm_dash.export.results import reading_lines, scope_line, setting_lines
from arm_dash.export.settings_file import Pin
from arm_dash.measures.catalogue import CATALOGUE
from arm_dash.questions import QUESTIONS
from arm_dash.reading.account import Reading
from arm_dash.settings import Rule, Settings
from arm_dash.wording import counted, listed, money

_WIDTH = 680  # pixels; what fits between the margins of A4 and of US Letter
_TALLEST_CHART = 820
_SUPPORTS = ("min_support", "min_count")
_IDEAS, _PRODUCTS_LISTED = 8, 10
_PRODUCT_COLUMNS = (
    "product", "baskets", "repeat_rate", "revenue", "alone_share", "other_revenue", "partner",
    "alternative",
)  # fmt: skip
_FINDINGS, _RULES_LISTED, _RULES_CONSIDERED = 6, 30, 1_000
_COLUMNS = (
    "antecedents", "consequents", "count", "confidence", "lift", "adjusted_lift", "extra_revenue",
    "customers", "evidence",
)  # fmt: skip


@dataclass(frozen=True)
class _Chart:
    title: str
    notes: Sequence[str]
    html: str = ""
    table: dict[str, Any] | None = None


def to_report(
    frame: pd.DataFrame,
    reading: Reading,
    settings: Settings,
    pins: Sequence[Pin] = (),
    conversion: float = 0.1,
) -> bytes:
    """A report on a rule frame, with the pins counted afresh in a section of their own.

    It leads with the ideas, valued at `conversion`, and goes on to times and products. A frame
    from `pinned_rules` or `find_partners` gives a report on those rules alone.
    """
    baskets = apply_scope(reading.baskets, settings)
    is_shortlist, is_ideas = "note" in frame and len(frame) > 0, "gain_baskets" in frame
    in_force = frame.attrs.get("settings", {})
    is_whole_shop = is_ideas or any(in_force.get(name) is not None for name in _SUPPORTS)
    ideas = frame
    if is_whole_shop and not is_ideas:
        ideas = find_ideas(reading.baskets, settings, conversion, top=_IDEAS)
    shortlist = frame if is_shortlist else pinned_rules(reading.baskets, pins, settings)
    wanted = dict.fromkeys([*_COLUMNS[:-1], settings.sort_by or "count", _COLUMNS[-1]])
    first = frame.head(len(frame) if is_shortlist else _RULES_LISTED)
    first = first[[name for name in wanted if name in frame]].reset_index(drop=True)
    measures = measures_of(first)

    template = files("arm_dash.export").joinpath("report.html").read_text(encoding="utf-8")
    page = jinja2.Environment(autoescape=True).from_string(template)
    return page.render(
        width=_WIDTH,
        plotly=get_plotlyjs(),
        files=", ".join(reading.files),
        scope=scope_line(baskets, settings),
        figures=_figures(frame, baskets, settings),
        ideas=ideas["sentence"].head(_IDEAS).tolist() if is_whole_shop else None,
        idea_notes=ideas.attrs.get("notes", ()),
        headline=None if is_shortlist or is_ideas else _headline(frame, baskets, settings),
        findings=[] if is_shortlist or is_ideas else _findings(frame, baskets, settings),
        pins=[_told(row) for row in shortlist.to_dict("records")],
        charts=[
            *_change_charts(reading.baskets, pins, settings),
            *(_shop_charts(reading.baskets, settings) if is_whole_shop else ()),
            *_rule_charts(frame[frame["count"] > 0]),
        ],
        rules=_table(first),
        rule_total=len(frame),
        meanings=[(measure.label, measure.meaning) for measure in measures[2:]],
        reading=reading,
        reading_lines=reading_lines(reading),
        setting_lines=setting_lines(frame, settings),
    ).encode()


def _figures(frame: pd.DataFrame, baskets: Baskets, settings: Settings) -> dict[str, str]:
    figures = {
        "Baskets": len(baskets),
        "Categories" if settings.level else "Products": baskets.distinct_items,
        "Pinned rules" if "note" in frame else "Rules": len(frame),
    }
    if "evidence" in frame:
        figures["Beat chance"] = (frame["evidence"] == "strong").sum()
    return {label: f"{figure:,}" for label, figure in figures.items()}


def _headline(frame: pd.DataFrame, baskets: Baskets, settings: Settings) -> str:
    """How many rules beat chance, of all that there were before the best were picked out."""
    if "evidence" not in frame:
        return "These rules were not tested against chance."
    totals = frame["evidence"].value_counts()
    if not (len(frame) and is_shortlisted(settings)):
        return headline_of(len(baskets), len(frame), totals["strong"], totals["weak"])
    with suppress(TooManyRulesError):
        table = mine_table(baskets, settings)
        if len(select_rules(table, settings)) == len(frame):  # and not, say, a product's partners
            return summarise(table, rows_tested(table, settings), limit=0).headline
    return f"Picked from a longer list: {counted(totals['strong'], 'rule')} with strong evidence."


def _findings(frame: pd.DataFrame, baskets: Baskets, settings: Settings) -> list[dict[str, Any]]:
    if "evidence" not in frame:
        return [_told(row) for row in frame.head(_FINDINGS).to_dict("records")]
    strong = frame[frame["evidence"] == "strong"].head(_RULES_CONSIDERED).to_dict("records")
    rows = {
        Rule(row["antecedents"], row["consequents"]): row
        for row in strong
        if len(row["antecedents"] + row["consequents"]) <= MAX_GIVEN_LENGTH
    }
    summary = summarise(table_of(baskets, list(rows), settings), np.arange(len(rows)), _FINDINGS)
    return [
        _told(rows[found.rule])
        | {
            "sentence": found.figures,
            "family": found.others and listed(found.others, most=8),
            "are_variants": found.are_variants,
        }
        for found in summary.findings
    ]


def _told(row: dict[Any, Any]) -> dict[str, Any]:
    """A rule as the report tells it. Money is named only where the link is shown to be real."""
    is_whole = pd.notna(row["count"]) and pd.isna(row.get("differs"))  # counted, and not by group
    evidence = row.get("evidence") if is_whole else None
    is_priced = evidence == "strong" and "extra_revenue" in row
    return {
        "rule": Rule(row["antecedents"], row["consequents"]),
        "level": None if row.get("level") == PRODUCT_LEVEL else row.get("level"),
        "evidence": evidence,
        "extra_revenue": money(row["extra_revenue"]) if is_priced else None,
        "money_label": CATALOGUE["extra_revenue"].label,
        "sentence": describe_pin(row),
        "note": row.get("note"),
    }


def _table(frame: pd.DataFrame) -> dict[str, Any]:
    return {"measures": measures_of(frame), "rows": readable_rows(frame)}


def _change_charts(baskets: Baskets, pins: Sequence[Pin], settings: Settings) -> Iterator[_Chart]:
    for number, pin in enumerate(pin for pin in pins if pin.change):
        with suppress(InputError):  # which the pin's own remark tells
            effect = judge_pin(baskets, pin, settings)
            drawn = _drawn(week_lines(effect.weeks, effect.rule), f"change-{number}")
            yield _Chart(f"Did it work? {effect.rule}: {effect.verdict}", effect.notes, drawn)


def _shop_charts(baskets: Baskets, settings: Settings) -> Iterator[_Chart]:
    try:
        cells = best_by_time(baskets, settings.only(QUESTIONS["when"].settings))
        notes = ["Each cell has the pair that adds most baskets.", *cells.attrs["notes"]]
        yield _Chart("When it sells", notes, _drawn(time_grid(cells, _WIDTH), "when"))
    except InputError as error:
        yield _Chart("When it sells", [str(error)])
    card = product_scorecard(baskets, settings.only(QUESTIONS["scorecard"].settings), top=None)
    if len(card):
        notes = ["Above the line, a product is in bigger baskets than others that sell as often."]
        best = card[[name for name in _PRODUCT_COLUMNS if name in card]].head(_PRODUCTS_LISTED)
        drawn = _drawn(basket_value_scatter(card, 320), "products")
        yield _Chart(
            "What each product is worth", [*notes, *card.attrs["notes"]], drawn, _table(best)
        )


def _rule_charts(frame: pd.DataFrame) -> Iterator[_Chart]:
    if frame.empty:
        return
    best = frame.head(_RULES_CONSIDERED)
    for limit in (20, 14, 9, 5):  # long names make a tall graph, and it must fit one printed page
        graph = rule_graph(best, limit=limit, total=len(frame), width=_WIDTH)
        if graph.layout.height <= _TALLEST_CHART:
            break
    caption = "An arrow runs from what is bought to what is also bought."
    yield _Chart("How the products connect", [caption], _drawn(graph, "graph"))
    caption = "Rules to the right are in more baskets. Rules higher up hold more often."
    yield _Chart("How common and how reliable", [caption], _drawn(rule_scatter(frame), "scatter"))


def _drawn(figure: go.Figure, name: str) -> str:
    """Plotly's own HTML, which escapes the figure's text for use inside a script."""
    drawing = figure.to_dict()
    font = {"family": 'system-ui, "Segoe UI", Helvetica, Arial, sans-serif', "color": "#1d2433"}
    drawing["layout"] |= {"width": _WIDTH, "dragmode": False, "font": font}
    config = {"displayModeBar": False, "responsive": False}
    return str(
        to_html(
            drawing, config, include_plotlyjs=False, full_html=False, validate=False, div_id=name
        )
    )
