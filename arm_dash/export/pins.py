"""Pinned rules, counted afresh in whatever data is loaded."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from arm_dash.analysis.before_after import BeforeAfter, before_after
from arm_dash.analysis.compare import Comparison, compare_rules, describe_difference
from arm_dash.analysis.find import count_rules
from arm_dash.analysis.findings import describe_rule
from arm_dash.analysis.fitting import fit_settings
from arm_dash.analysis.item_lists import ItemListsDtype
from arm_dash.analysis.scope import remembered
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.export.settings_file import Pin
from arm_dash.questions import ON_COUNTS, ON_SCOPE
from arm_dash.settings import Settings

PRODUCT_LEVEL = "Product"

_EFFECT_COLUMNS = [
    "date", "verdict", "rate_before", "rate_after", "change", "change_low", "change_high",
]  # fmt: skip


def pinned_rules(
    baskets: Baskets, pins: Sequence[Pin], settings: Settings | None = None, **changes: Any
) -> pd.DataFrame:
    """A rule frame with a row for each pin, in their order, and its `level` and `note`.

    Of the settings, stores, segments and dates apply and thresholds do not. A pin whose product
    is no longer sold is in 0 baskets. A pin from a comparison also has both groups' figures, and
    one with a change has its effect. `remark` puts those in words, or says what the data lacks.
    """
    settings = (settings or Settings()).changed(**changes)
    scope = settings.only(ON_COUNTS).changed(level=None)
    frame = count_rules(baskets, [], scope)
    attrs, parts, extras = frame.attrs, [frame], [dict[str, Any]() for _ in pins]
    for level in dict.fromkeys(pin.level for pin in pins):
        rows = [row for row, pin in enumerate(pins) if pin.level == level]
        try:
            counted = count_rules(baskets, [pins[row].rule for row in rows], scope, level=level)
        except InputError as error:
            counted = pd.DataFrame([vars(pins[row].rule) for row in rows], dtype=ItemListsDtype())
            for row in rows:
                extras[row]["remark"] = f'Not counted at the level "{level}". {error}'
        parts.append(counted.set_axis(pd.Index(rows, dtype=int)))
    for comparison in dict.fromkeys((pin.groups, pin.level) for pin in pins if pin.groups):
        rows = [row for row, pin in enumerate(pins) if (pin.groups, pin.level) == comparison]
        compared = _both_groups(baskets, [pins[row] for row in rows], settings)
        for row, figures in zip(rows, compared, strict=True):
            extras[row] = extras[row] or figures
    for pin, extra in zip(pins, extras, strict=True):
        if pin.change and not extra:
            extra |= _effect(baskets, pin, settings)
    frame = pd.concat(parts).sort_index()
    frame["level"] = pd.array([pin.level or PRODUCT_LEVEL for pin in pins], dtype="str")
    frame["note"] = pd.array([pin.note for pin in pins], dtype="str")
    frame = frame.join(pd.DataFrame(extras, frame.index))
    frame.attrs = attrs
    return frame


def compare_pins(baskets: Baskets, pins: Sequence[Pin], settings: Settings) -> Comparison:
    """The one comparison that these rules were pinned from, for them alone.

    Its verdict allows for all the rules that pass these settings, as the whole comparison's does.
    """
    groups, level, rules = pins[0].groups, pins[0].level, [pin.rule for pin in pins]
    assert groups
    scope = settings.changed(level=level)
    scope = scope.changed(**fit_settings(baskets, scope).changes | {"level": level})
    return compare_rules(baskets, groups.column, groups.first, groups.second, rules, scope)


def _both_groups(baskets: Baskets, pins: list[Pin], settings: Settings) -> list[dict[Any, Any]]:
    try:
        comparison = compare_pins(baskets, pins, settings)
    except InputError as error:
        return [{"remark": f"Not compared. {error}"}] * len(pins)
    rules, labels = comparison.rules, comparison.labels
    figures = [*rules.filter(regex="_(first|second)$"), "differs"]
    return [
        {"first": labels[0], "second": labels[1]}
        | {name: row[name] for name in figures}
        | {"remark": describe_difference(row, labels)}
        for row in rules.to_dict("records")
    ]


def judge_pin(baskets: Baskets, pin: Pin, settings: Settings) -> BeforeAfter:
    """Whether the change that a pin carries has worked. The shortlist and its report both ask."""
    assert pin.change
    scope = settings.only(ON_SCOPE).changed(level=pin.level)
    judge = partial(before_after, baskets, pin.rule, settings=scope, **vars(pin.change))
    return remembered(baskets, (pin.rule, pin.change, scope), judge)


def _effect(baskets: Baskets, pin: Pin, settings: Settings) -> dict[Any, Any]:
    assert pin.change
    try:
        effect = judge_pin(baskets, pin, settings)
    except InputError as error:
        return {
            "date": pin.change.date,
            "remark": f"Did it work? No answer from this data. {error}",
        }
    figures = effect.summary.loc[0, _EFFECT_COLUMNS].to_dict()
    caveats = () if effect.verdict == "unclear" else effect.notes
    return {**figures, "remark": " ".join(["Did it work?", effect.sentence, *caveats])}


def describe_pin(row: Mapping[Any, Any]) -> str:
    """One row of `pinned_rules` in words."""
    remark = row.get("remark")
    if pd.isna(remark):
        return describe_rule(row)
    tells_all = (
        pd.isna(row["count"]) or pd.notna(row.get("differs")) or pd.notna(row.get("verdict"))
    )
    return str(remark) if tells_all else f"{describe_rule(row)} {remark}"
