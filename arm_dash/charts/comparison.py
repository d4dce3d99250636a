"""The same rules in two groups of baskets."""

import pandas as pd
import plotly.graph_objects as go

from arm_dash.charts.labels import label, name_axis
from arm_dash.charts.style import ACCENT, CONTRAST, MUTED, figure


def comparison_dots(rules: pd.DataFrame, groups: tuple[str, str]) -> go.Figure:
    """Each rule's confidence in both groups. A solid line marks a real difference."""
    rules = rules.reset_index(drop=True)
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": [
                x
                for ends in zip(part["confidence_first"], part["confidence_second"], strict=True)
                for x in (*ends, None)
            ],
            "y": [y for row in part.index for y in (row, row, None)],
            "line": {
                "color": MUTED,
                "width": 3 if differs else 1.2,
                "dash": "solid" if differs else "dot",
            },
            "hoverinfo": "skip",
            "legendrank": 2000,
        }
        for differs, name in ((True, "Really differs"), (False, "No difference shown"))
        if len(part := rules[rules["differs"] == differs])
    ]
    looks = (("first", ACCENT, "circle"), ("second", CONTRAST, "diamond"))
    for group, (side, colour, symbol) in zip(groups, looks, strict=True):
        figures = rules[[f"confidence_{side}", f"count_{side}", f"adjusted_lift_{side}"]]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": label(group, 200, 1),
                "x": rules[f"confidence_{side}"].tolist(),
                "y": rules.index.tolist(),
                "cliponaxis": False,
                "customdata": rules.index.tolist(),
                "marker": {"color": colour, "symbol": symbol, "size": 11},
                "text": [
                    f"<b>{label(group)}</b><br>confidence {confidence:.1%} · {count:,} baskets"
                    f"<br>adjusted lift {adjusted:,.2f}"
                    for confidence, count, adjusted in figures.itertuples(index=False)
                ],
                "hoverinfo": "text",
            }
        )
    names = [
        f"{label(' + '.join(bought), 340, 1)}<br>→ {label(' + '.join(also), 320, 1)}"
        for bought, also in zip(rules["antecedents"], rules["consequents"], strict=True)
    ]
    return figure(
        traces,
        100 + 38 * len(rules),
        xaxis={
            "title": {"text": "Confidence"},
            "tickformat": ".1~%",
            "showgrid": True,
            "rangemode": "tozero",
        },
        yaxis=name_axis(names),
        dragmode=False,
    )
