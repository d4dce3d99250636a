"""Put a figure on the page."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from arm_dash.dashboard.tables import rule_at
from arm_dash.dashboard.workspace import workspace

__all__ = ["draw", "open_clicked"]


def draw(
    figure: go.Figure, key: str, alt: str, on_select: Callable[[Any], None] | None = None
) -> None:
    """`alt` describes the chart to a screen reader. `on_select` receives each new selection."""
    boxes = figure.layout.dragmode == "select"
    if boxes:
        # Streamlit turns clicks off when `dragmode` says "select". Plotly falls back on the
        # template for a mode that it does not know, so this way both clicks and boxes work.
        figure.layout.template = {
            "layout": {**figure.layout.template.layout.to_plotly_json(), "dragmode": "select"}
        }
        figure.layout.dragmode = "template"
    buttons = ["select2d", "zoom2d", "resetScale2d"] * boxes + ["toImage"]
    config = {"modeBarButtons": [buttons], "toImageButtonOptions": {"filename": key, "scale": 2}}
    with st.container(key=f"{key}-frame"):
        if on_select is None:
            st.plotly_chart(figure, key=key, config=config, alt=alt)
            return
        work = workspace()
        widget = f"{key}-{work.boxes_cleared if boxes else work.rules_closed}"
        st.plotly_chart(
            figure,
            key=widget,
            config=config,
            alt=alt,
            on_select=lambda: on_select(st.session_state[widget]["selection"]),
            selection_mode=["points", "box"] if boxes else "points",
        )


def open_clicked(rules: pd.DataFrame, selection: Any) -> None:
    """Open the rule whose row is the clicked point's `customdata`."""
    work = workspace()
    for point in selection["points"]:
        if "customdata" in point:
            work.show_rule(rule_at(rules, point["customdata"]), work.settings.level)
