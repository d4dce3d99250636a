"""Settings for data that they were not made for: next month's file, or another level."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import ROUND_DOWN, Context
from typing import Any

from arm_dash.analysis.find import table_of
from arm_dash.analysis.scope import apply_scope
from arm_dash.analysis.selection import filters_of
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.questions import ON_SCOPE
from arm_dash.settings import DECLARED, PRODUCT_LISTS, Settings
from arm_dash.wording import quoted

_NAME_A_COLUMN = ("category", "stratum", "measure")


@dataclass(frozen=True)
class Misfit:
    """A filter, or the part of one, that the data cannot take."""

    parts: dict[str, Any]  # by the setting's name
    reason: str


@dataclass(frozen=True)
class Fit:
    changes: dict[str, Any] = field(default_factory=dict)  # these leave the misfits out
    misfits: tuple[Misfit, ...] = ()


def fit_settings(baskets: Baskets, settings: Settings) -> Fit:
    """Find the filters that this data cannot take. All the others, and the thresholds, stand."""
    kept, scoped, misfits = Settings(evidence=settings.evidence), baskets, []
    for part in _parts(settings):
        trial = _with(kept, part)
        try:
            if part.keys() <= set(ON_SCOPE):
                scoped = apply_scope(baskets, trial)
            else:
                table = table_of(scoped, [], trial)
                filters_of(table, trial)
                table.frame()
            kept = trial
        except InputError as error:
            misfits.append(Misfit(part, str(error)))
    changes = {name: getattr(kept, name) for misfit in misfits for name in misfit.parts}
    for name in PRODUCT_LISTS:
        products = getattr(settings, name)
        if absent := tuple(product for product in products if scoped.find(product) is None):
            kind = kept.level or "product"
            reason = f"This data has no {kind} called {quoted(absent)}."
            misfits.append(Misfit({name: absent}, reason))
            changes[name] = tuple(product for product in products if product not in absent)
    return Fit(changes, tuple(misfits))


def share_of(count: int, total: int) -> float:
    """A support in baskets as a short decimal share, which these `total` baskets cannot tell apart.

    >>> share_of(30, 7000), share_of(7, 25), share_of(123_456, 1_000_003)
    (0.00428, 0.28, 0.123455)
    """
    shares = (float(Context(digits, ROUND_DOWN).divide(count, total)) for digits in range(3, 16))
    return min(1.0, next(share for share in shares if share > (count - 1) / total))


def _parts(settings: Settings) -> Iterator[dict[str, Any]]:
    """The settings that depend on the data, in pieces that stand or fall alone."""
    chosen = settings.differences()
    for column, values in settings.where.items():
        yield from ({"where": {column: (value,)}} for value in values)
    if period := {name: day for name, day in chosen.items() if name.startswith("date_")}:
        yield period
    yield from ({"measures": (measure,)} for measure in settings.measures)
    for name, value in chosen.items():
        if DECLARED[name].kind in _NAME_A_COLUMN or DECLARED[name].needs:
            yield {name: value}


def _with(settings: Settings, part: dict[str, Any]) -> Settings:
    if "where" in part:
        [(column, values)] = part["where"].items()
        where = settings.where
        return settings.changed(where={**where, column: (*where.get(column, ()), *values)})
    return settings.changed(**part | {"measures": settings.measures + part.get("measures", ())})
