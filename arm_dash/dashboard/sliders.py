"""The three thresholds, each a slider with a box for an exact value."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

import streamlit as st

from arm_dash.analysis.exploring import lift_stops, support_stops
from arm_dash.analysis.fitting import share_of
from arm_dash.dashboard.head_start import slide
from arm_dash.dashboard.session import session
from arm_dash.dashboard.view import View
from arm_dash.dashboard.widgets import bound, quiet_button, side_by_side
from arm_dash.measures.catalogue import CATALOGUE
from arm_dash.settings import THRESHOLDS
from arm_dash.wording import counted


def show_sliders(view: View) -> None:
    settings, total = view.settings, len(view.table.baskets)
    with st.container():  # always there, so that what follows keeps its place from page to page
        if "min_support" in view.used:
            count = settings.count_needed(total) or 1
            share = settings.min_support or share_of(count, total)
            _threshold(
                "support",
                (support_stops(view.table), count),
                lambda count: f"{share_of(count, total) * 100:.3g}% · {counted(count, 'basket')}",
                lambda count: slide(min_support=share_of(count, total)),
                (_percent(share), 100.0),
                lambda percent: slide(min_support=_share(percent)),
            )
        if "min_confidence" in view.used:
            confidence = _percent(settings.min_confidence or 0)
            _threshold(
                "confidence",
                ([float(percent) for percent in range(101)], confidence),
                "{:g}%".format,
                lambda percent: slide(min_confidence=_share(percent)),
                (confidence, 100.0),
            )
        if "min_lift" in view.used:
            lift = float(settings.min_lift or 0)
            _threshold(
                "lift",
                (lift_stops(view.table), lift),
                lambda lift: f"{lift:,.12g}" if lift else "any",
                lambda lift: slide(min_lift=lift),
                (lift, None),
            )
        if shown := [name for name in THRESHOLDS if name in view.used]:
            quiet_button(
                "Reset the sliders",
                partial(session().change, **dict.fromkeys(shown)),
                help="Until you move it, the support follows the data.",
                disabled=not view.chosen.differences().keys() & shown,
            )


def _threshold(
    measure: str,
    slider: tuple[list[Any], Any],
    describe: Callable[[Any], str],
    on_slide: Callable[[Any], object],
    box: tuple[float, float | None],
    on_type: Callable[[float], object] | None = None,
) -> None:
    """`slider` is the stops and the value; `box` is the value and the largest one allowed."""
    (stops, value), (typed, largest) = slider, box
    row = side_by_side("bottom", wrap=False)
    row.select_slider(
        f"Minimum {measure}",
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
