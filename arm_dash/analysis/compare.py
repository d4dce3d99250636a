"""Which links really differ between two stores, segments or periods."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.contrast import GROUPS, Contrast
from arm_dash.analysis.find import mine_table, prepare, table_of
from arm_dash.analysis.rule_table import with_settings
from arm_dash.analysis.scope import in_period, in_segment, segment_name
from arm_dash.analysis.selection import select_rules
from arm_dash.arrays import Bools
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError, OptionError
from arm_dash.measures.significance import ALPHA
from arm_dash.mining.rules import Rules
from arm_dash.settings import Rule, Settings
from arm_dash.wording import counted, listed, percent, ratio

Group = str | Sequence[Any]


@dataclass(frozen=True)
class Comparison:
    sentence: str
    labels: tuple[str, str]
    basket_totals: tuple[int, int]
    rules: pd.DataFrame  # by gap: those that differ, near misses, and last those with `products`
    products: pd.DataFrame  # those that simply sell more on one side, or only there, by gap

    @property
    def notes(self) -> tuple[str]:
        """Which group is which, and its size."""
        sides = zip(("First", "Second"), self.labels, self.basket_totals, strict=True)
        return (" ".join(f"{side}: {name}, {counted(n, 'basket')}." for side, name, n in sides),)


def compare(
    baskets: Baskets,
    column: str,
    first: Group,
    second: Group,
    settings: Settings | None = None,
    **changes: Any,
) -> Comparison:
    """Mine two groups of baskets pooled, and test each rule for a link that differs between them.

    With a store or segment column, a group is a value or a list of values. With "date", it is a
    (first day, last day) pair. Larger baskets or a more popular product make no rule differ.
    """
    contrast = _contrast(baskets, column, first, second, settings, changes)
    rules, min_count = _mined(contrast)
    gaps = contrast.gaps(rules)
    frame = contrast.rule_frame(rules, gaps, gaps.bars())
    differs = frame["differs"].to_numpy()
    products = contrast.product_frame(rules[differs], gaps.surplus[differs])
    top = contrast.settings.top
    # A product that sells more gives each of its rules a large gap, which is told once already.
    is_told = rules.itemsets.holding_any(contrast.baskets.flag(products["item"]))[rules.whole]
    tier = np.select([differs, frame["p_value"] <= ALPHA, ~is_told], [0, 1, 2], 3)
    order = np.lexsort((-np.abs(gaps.surplus), tier))
    shown = frame.take(order[:top]).reset_index(drop=True)
    with_settings(shown, contrast.baskets, contrast.settings, min_count)
    return _comparison(contrast, _sentence(contrast, frame, products), shown, products[:top])


def compare_rules(
    baskets: Baskets,
    column: str,
    first: Group,
    second: Group,
    rules: Sequence[Rule],
    settings: Settings | None = None,
    **changes: Any,
) -> Comparison:
    """`compare` for just these rules in this order, whatever the thresholds.

    They face the bars that the whole comparison sets under the same settings, so picking a rule
    out of it never makes the verdict bolder. `products` has only these rules' products.
    """
    whole = _contrast(baskets, column, first, second, settings, changes)
    mined, _ = _mined(whole)
    among = whole.gaps(mined)
    differs = among.differs(among.bars())
    given = table_of(whole.baskets, rules, whole.settings)
    contrast = replace(whole, baskets=given.baskets)
    gaps = contrast.gaps(given.rules)
    frame = contrast.rule_frame(given.rules, gaps, np.minimum(among.bars(), gaps.bars()))
    with_settings(frame, contrast.baskets, contrast.settings.without_thresholds(), None)
    products = whole.product_frame(mined[differs], among.surplus[differs])
    named = {name for side in ("antecedents", "consequents") for row in frame[side] for name in row}
    products = products[products["item"].isin(named)].reset_index(drop=True)
    return _comparison(contrast, _sentence(contrast, frame, products), frame, products)


def pooled_baskets(
    baskets: Baskets, column: str, first: Group, second: Group, settings: Settings | None = None
) -> Baskets:
    """The baskets that `compare` mines: both groups together, in scope."""
    return _contrast(baskets, column, first, second, settings, {}).baskets


def describe_difference(row: Mapping[str, Any] | Any, labels: tuple[str, str]) -> str:
    """One row of a comparison's rules in words, with both groups' figures."""
    bought, also = (listed(row[side], most=99) for side in ("antecedents", "consequents"))

    def figures(side: str, label: str) -> str:
        count, total = row[f"count_{side}"], row[f"antecedent_count_{side}"]
        if not total:
            return f"In {label}, no basket holds {bought}."
        start = f"In {label}, {count:,.0f} of {counted(total, 'basket')} with {bought}"
        seen = f"{start} ({percent(count / total)}) also {'holds' if count == 1 else 'hold'} {also}"
        if not count:
            return f"{seen}."
        return f"{seen}, {ratio(row[f'adjusted_lift_{side}'])} times as many as expected."

    verdict = "The link is not shown to differ."
    if row["differs"]:
        verdict = f"The link really is stronger in {row['stronger_in']}."
    return " ".join([*map(figures, GROUPS, labels), verdict])


def _contrast(
    baskets: Baskets,
    column: str,
    first: Group,
    second: Group,
    settings: Settings | None,
    changes: dict[str, Any],
) -> Contrast:
    settings = _unrestricted(baskets, column, (settings or Settings()).changed(**changes))
    baskets, settings = prepare(baskets, settings, {"evidence": True})
    (label_1, in_1), (label_2, in_2) = (_group(baskets, column, group) for group in (first, second))
    if (in_1 & in_2).any():
        raise InputError(f"{label_1} and {label_2} overlap. Compare groups that share no basket.")
    return Contrast(baskets.select(in_1 | in_2), in_1[in_1 | in_2], (label_1, label_2), settings)


def _mined(contrast: Contrast) -> tuple[Rules, int]:
    """The pooled rules that pass the settings, and the minimum count that they were mined at."""
    table = mine_table(contrast.baskets, contrast.settings)
    return table.rules[select_rules(table, contrast.settings.changed(top=None))], table.min_count


def _comparison(
    contrast: Contrast, sentence: str, rules: pd.DataFrame, products: pd.DataFrame
) -> Comparison:
    first, second = map(len, contrast.groups)
    return Comparison(sentence, contrast.labels, (first, second), rules, products)


def _is_dates(baskets: Baskets, column: str) -> bool:
    return column.casefold() == "date" and column not in baskets.segments


def _unrestricted(baskets: Baskets, column: str, settings: Settings) -> Settings:
    """The groups take the place of any slice on the column that they come from."""
    if _is_dates(baskets, column):
        return settings.changed(date_from=None, date_to=None)
    name = segment_name(baskets, column)
    where = {
        key: kept for key, kept in settings.where.items() if segment_name(baskets, key) != name
    }
    return settings.changed(where=where)


def _group(baskets: Baskets, column: str, group: Group) -> tuple[str, Bools]:
    values = [group] if isinstance(group, str) else list(group)
    if _is_dates(baskets, column):
        period = _period(values)
        label = f"{period.date_from or 'the start'} to {period.date_to or 'the end'}"
        members = in_period(baskets, period.date_from, period.date_to)
    elif values:
        names = [str(value) for value in values]
        label, members = listed(names), in_segment(baskets, column, names)
    else:
        raise InputError("One side of the comparison is empty. Choose at least one value for each.")
    if not members.any():
        raise InputError(
            f"There is no basket in {label}. Choose another group, or widen the slice."
        )
    return label, members


def _period(values: list[Any]) -> Settings:
    """From two days, or from one text with two dots between them. Either may be left open."""
    days = str(values[0]).split("..") if len(values) == 1 else values
    with suppress(OptionError):
        if len(days) == 2:
            return Settings(date_from=days[0] or None, date_to=days[1] or None)
    raise InputError(
        f'"{" ".join(map(str, values))}" is not a period. Give each side its first and last day, '
        "such as 2026-01-01..2026-03-31."
    )


def _sentence(contrast: Contrast, rules: pd.DataFrame, products: pd.DataFrame) -> str:
    between = "between {} and {}".format(*contrast.labels)
    total, differing = counted(len(rules), "rule"), int(rules["differs"].sum())
    if not len(rules):
        links = f"No rule passes the thresholds, so there is no link to compare {between}."
    elif differing:
        verb = "differs" if differing == 1 else "differ"
        links = f"{differing:,} of {total} really {verb} {between}."
    elif len(products):
        links = f"No link differs {between}, across {total}."
    else:
        links = (
            f"Nothing differs {between}. Across {total}, "
            "no gap is shown to be more than basket size, popularity and chance would give."
        )
    if not len(products):
        return links
    verb = "sells" if len(products) == 1 else "sell"
    only = ", or only there" if products["only_there"].any() else ""
    return f"{links} {counted(len(products), 'product')} simply {verb} more on one side{only}."
