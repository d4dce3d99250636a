"""Any question's answer as one table with remarks. The page and the command take it apart alike."""

from typing import Any

import pandas as pd

from arm_dash.errors import InputError
from arm_dash.measures.catalogue import SIDES

ARRANGING = ("part", "order_by", "verdict")  # the arguments of `table_of_result`

_LOWEST_FIRST = ("p_value", "rank")


def table_of_result(
    result: Any, part: str | None = None, order_by: str | None = None, verdict: str | None = None
) -> pd.DataFrame:
    """One of a result's tables, or its first, by a column: text from A to Z, figures best first.

    >>> frame = pd.DataFrame({"gap": [1, 3, 2], "verdict": ["held", "not confirmed", "held"]})
    >>> table_of_result(frame, order_by="gap", verdict="held")["gap"].tolist()
    [2, 1]
    """
    candidates = [getattr(result, part)] if part else [result, *vars(result).values()]
    frame = next(one for one in candidates if isinstance(one, pd.DataFrame))
    if verdict:
        frame = frame[frame["verdict"] == verdict]
    if order_by is None:
        return frame
    if order_by not in frame:
        raise InputError(
            f'There is no column "{order_by}". Choose from {", ".join(frame.columns)}.'
        )
    key = frame[order_by].map(" + ".join) if order_by in SIDES else frame[order_by]
    is_figure = pd.api.types.is_numeric_dtype(key)
    if not is_figure and not isinstance(key.dtype, pd.CategoricalDtype):
        key = key.astype("str").str.casefold()
    ascending = order_by in _LOWEST_FIRST or not (is_figure or order_by == "evidence")
    return frame.sort_values(order_by, ascending=ascending, key=lambda _: key, kind="stable")


def remarks_on(result: Any) -> list[str]:
    """A result's sentence, if it has one, and its notes."""
    if isinstance(result, pd.DataFrame):
        return list(result.attrs.get("notes", ()))
    return [result.sentence, *getattr(result, "notes", ())]
