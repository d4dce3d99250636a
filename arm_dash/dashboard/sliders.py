"""The three thresholds, each a slider with a box for an exact value."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import streamlit as st

from arm_dash.analysis.exploring import lift_stops, support_stops
from arm_dash.analysis.sentences import counted
from arm_dash.dashboard.bound import bound
from arm_dash.dashboard.view import View
from arm_dash.dashboard.workspace import workspace
from arm_dash.measures.catalogue import CATALOGUE

__all__ = ["show_sliders"]


def show_sliders(view: View) -> None:
    change, settings, total = workspace().change, view.settings, len(view.table.baskets)

    count = settings.count_needed(total) or 1
    share = settings.min_support or float(f"{count / total:.3g}")
    _threshold(
        "support",
        "Minimum support",
        (support_stops(view.table), count),
        lambda count: f"{count / total * 100:.3g}% · {counted(count, 'basket')}",
        lambda count: change(min_count=count),
        (_percent(min(share, 1)), 100.0),
        lambda percent: change(min_support=_share(percent)) if percent else change(min_count=1),
    )
    confidence = _percent(settings.min_confidence or 0)
    _threshold(
        "confidence",
        "Minimum confidence",
        ([float(percent) for percent in range(101)], confidence),
        "{:g}%".format,
        lambda percent: change(min_confidence=_share(percent)),
        (confidence, 100.0),
    )
    lift = float(settings.min_lift or 0)
    _threshold(
        "lift",
        "Minimum lift",
        (lift_stops(view.table), lift),
        lambda lift: f"{lift:,g}" if lift else "any",
        lambda lift: change(min_lift=lift),
        (lift, None),
    )


def _threshold(
    measure: str,
    label: str,
    slider: tuple[list[Any], Any],
    describe: Callable[[Any], str],
    on_slide: Callable[[Any], object],
    box: tuple[float, float | None],
    on_type: Callable[[float], object] | None = None,
) -> None:
    """`slider` is the stops and the value; `box` is the value and the largest one allowed."""
    (stops, value), (typed, largest) = slider, box
    row = st.container(horizontal=True, vertical_alignment="bottom", wrap=False)
    row.select_slider(
        label,
        sorted({*stops, value} | (set() if len(stops) > 1 else {value + 1})),
        format_func=describe,
        help=CATALOGUE[measure].meaning,
        # The browser knows a stop by its text, which for support depends on the basket total.
        **bound(f"{measure}-slider-{describe(1)}", value, on_slide),
    )
    row.number_input(
        f"Exact {measure}" + (" in percent" if largest else ""),
        min_value=0.0,
        max_value=largest,
        format="%g",
        width=62,
        label_visibility="collapsed",
        **bound(f"{measure}-box", typed, on_type or on_slide),
    )


def _percent(share: float) -> float:
    return float(Decimal(repr(share)) * 100)


def _share(percent: float) -> float:
    """Divided as a decimal: in floats, 0.07 / 100 is a little more than 0.0007."""
    return float(Decimal(repr(percent)) / 100)
