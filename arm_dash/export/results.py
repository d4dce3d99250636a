"""Any answer as one table, with its remarks and the labelled lines that say how it was made."""

from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.item_lists import ItemLists
from arm_dash.analysis.ordering import alphabetical_ranks
from arm_dash.arrays import Ints
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.measures.catalogue import CATALOGUE
from arm_dash.mining.itemsets import Itemsets
from arm_dash.reading.account import Reading
from arm_dash.settings import DECLARED, Settings, in_words
from arm_dash.wording import counted

ARRANGING = ("part", "order_by", "verdict")  # the arguments of `table_of_result`

_LOWEST_FIRST = ("p_value", "rank")
_MINING = ("min_confidence", "min_lift", "max_length", "max_consequent")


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
    key = frame[order_by]
    is_figure = pd.api.types.is_numeric_dtype(key)
    if isinstance(key.array, ItemLists):
        key = pd.Series(_places_from_a_to_z(key.array), key.index)
    elif not is_figure and not isinstance(key.dtype, pd.CategoricalDtype):
        key = key.astype("str").str.casefold()
    ascending = order_by in _LOWEST_FIRST or not (is_figure or order_by == "evidence")
    return frame.sort_values(order_by, ascending=ascending, key=lambda _: key, kind="stable")


def _places_from_a_to_z(column: ItemLists) -> Ints:
    lists, positions = column.distinct()
    names, unused = lists.flatten().dictionary_encode(), np.empty(len(lists), np.int64)
    itemsets = Itemsets(lists.offsets.to_numpy(), names.indices.to_numpy(), unused, unused)
    return alphabetical_ranks(names.dictionary.to_pylist(), itemsets, positions.to_numpy())


def remarks_on(result: Any) -> list[str]:
    """A result's sentence, if it has one, and its notes."""
    if isinstance(result, pd.DataFrame):
        return list(result.attrs.get("notes", ()))
    return [result.sentence, *getattr(result, "notes", ())]


def scope_line(baskets: Baskets, settings: Settings) -> str:
    """The stores, segments, dates and level of baskets that are already in scope."""
    level = settings.level and f"by {settings.level}"
    parts = [in_words(DECLARED["where"], settings.where), _dates(baskets.summary()), level]
    return " · ".join(filter(None, parts))


def _dates(summary: dict[str, Any]) -> str | None:
    return f"{summary['first_date']} to {summary['last_date']}" if summary["first_date"] else None


def setting_lines(frame: pd.DataFrame, settings: Settings) -> list[tuple[str, str]]:
    """The thresholds, and every other setting that is not at its default."""
    settings = settings.changed(**frame.attrs.get("settings", {}))  # support, if the data chose it
    was_mined = settings.count_needed(1) is not None and "antecedents" in frame
    shown = {*settings.differences(), *(_MINING if was_mined else ())}
    lines = []
    if basket_total := frame.attrs.get("baskets"):
        lines.append(("Baskets analysed", f"{basket_total:,}"))
        if needed := settings.count_needed(basket_total):
            share = settings.min_support or needed / basket_total
            lines.append(("Minimum support", f"{share * 100:.3g}% ({counted(needed, 'basket')})"))
            shown -= {"min_support", "min_count"}
    values = vars(settings) | {
        "measures": tuple(map(_label, settings.measures)),
        "sort_by": settings.sort_by and _label(settings.sort_by),
    }
    told = (name for name in DECLARED if name in shown)
    return lines + [(DECLARED[name].label, in_words(DECLARED[name], values[name])) for name in told]


def _label(measure: str) -> str:
    return CATALOGUE[measure].label if measure in CATALOGUE else measure


def reading_lines(reading: Reading) -> list[tuple[str, str]]:
    """The files, what was found in them, and the account of their rows."""
    summary, account = reading.baskets.summary(), reading.account
    lines = {
        "Files": ", ".join(reading.files),
        "Read as": reading.main_roles,
        "Baskets": f"{summary['baskets']:,}",
        "Products": f"{summary['items']:,}",
        "Dates": _dates(summary),
        "Revenue": None if summary["revenue"] is None else f"{summary['revenue']:,.2f}",
        "Rows read": f"{account.rows_read:,}",
        "Rows used": f"{account.rows_used:,}",
        **{f"Left out: {part.reason}": f"{part.rows:,}" for part in account.left_out},
        "Marked as charges": "; ".join(sorted(reading.baskets.charges)),
    }
    return [(label, text) for label, text in lines.items() if text]
