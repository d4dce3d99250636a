"""A result's rows as someone asked to see them. The page and the command arrange them alike."""

import pandas as pd

from arm_dash.errors import InputError

__all__ = ["arranged"]

_LOWEST_FIRST = ("p_value", "verdict", "stronger_in", "sells_more_in", "item")


def arranged(
    frame: pd.DataFrame, order_by: str | None = None, verdict: str | None = None
) -> pd.DataFrame:
    """The rows with one verdict, or all, by a column: names from A to Z, and figures best first.

    >>> frame = pd.DataFrame({"gap": [1, 3, 2], "verdict": ["held", "not confirmed", "held"]})
    >>> arranged(frame, "gap", "held")["gap"].tolist()
    [2, 1]
    """
    if verdict:
        frame = frame[frame["verdict"] == verdict]
    if order_by is None:
        return frame
    if order_by not in frame:
        raise InputError(
            f'There is no column "{order_by}". Choose from {", ".join(frame.columns)}.'
        )
    if order_by in ("antecedents", "consequents"):
        return frame.sort_values(
            order_by, key=lambda names: names.map(" + ".join).str.casefold(), kind="stable"
        )
    return frame.sort_values(order_by, ascending=order_by in _LOWEST_FIRST, kind="stable")
