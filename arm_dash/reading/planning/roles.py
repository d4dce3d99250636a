"""Which column plays which role: the user's choice, else the platform's, else name and values."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from arm_dash.reading.options import ROLES, QuestionError, ReadOptions
from arm_dash.reading.planning.casting import Cast
from arm_dash.reading.planning.headers import Platform, is_personal, squash
from arm_dash.reading.planning.key_roles import find_item_and_basket
from arm_dash.reading.planning.label_roles import find_labels, is_status
from arm_dash.reading.planning.money_roles import find_money, unit_or_line
from arm_dash.reading.planning.profiles import Profile

__all__ = ["find_column", "find_roles"]

_SOON_AFTER_THE_SALE = re.compile("ship|deliver|paid|fulfil|liefer|livr|entreg")
_NOT_OF_THE_SALE = re.compile("due|cancel|updat|modif|expir|since|sign|regist|join|launch")


def find_column(wanted: str, names: Sequence[str], option: str) -> str:
    """The column that a user named, forgiving letter case and stray spaces."""
    folded = {name.casefold(): name for name in reversed(names)}
    key = " ".join(wanted.split()).casefold()
    if wanted in names or key in folded:
        return wanted if wanted in names else folded[key]
    advice = f"The columns are: {', '.join(names[:40])}."
    if close := get_close_matches(key, folded, 1):
        advice = f'Did you mean "{folded[close[0]]}"?'
    raise QuestionError(f'There is no column "{wanted}". {advice}', option, names)


def find_roles(
    profiles: Sequence[Profile], options: ReadOptions, platform: Platform | None
) -> ReadOptions:
    """`options` with every role filled in. `profiles` leaves out any columns of products."""
    cast = Cast(profiles)
    _take_given(cast, options, platform)
    _find_context(cast)
    decided: dict[str, Any] = {}
    if options.layout == "lines":
        find_item_and_basket(cast)
        find_money(cast)
        find_labels(cast)
        usual = platform.amount_per if platform and options.amount is None else None
        decided["amount_per"] = options.amount_per or usual or unit_or_line(cast, "amount")
        decided["cost_per"] = options.cost_per or unit_or_line(cast, "cost")
    else:
        _find_row_labels(cast)
    for role, option in ROLES.items():
        names = [profile.name for profile in cast.roles.get(role, ())]
        decided[role] = names if option.kind == "columns" else "".join(names)
    return options.changed(**decided)


def _take_given(cast: Cast, options: ReadOptions, platform: Platform | None) -> None:
    by_name = {profile.name: profile for profile in cast.profiles}
    for role in ROLES:
        if (given := getattr(options, role)) is not None:
            wanted = filter(None, [given] if isinstance(given, str) else given)
            cast.roles[role] = [by_name[find_column(name, list(by_name), role)] for name in wanted]
    taken = cast.roles.get("item", []) + cast.roles.get("basket", [])
    by_squashed = {squash(p.name): p for p in reversed(cast.profiles) if p not in taken}
    for role, names in platform.roles.items() if platform else ():
        cast.settle(role, map(by_squashed.get, names.split()))
        if not names:
            cast.roles.setdefault(role, [])


def _find_context(cast: Cast) -> None:
    """When, where and to whom. These are found first, since they may stand in for a basket."""
    in_basket = cast.roles.get("basket", [])

    def date_merit(date: Profile) -> tuple[bool, bool, bool]:
        is_later = bool(_SOON_AFTER_THE_SALE.search(squash(date.name)))
        return is_later, date.role is None, bool(date.filled.mean() < 0.5)

    dates = [profile for profile in in_basket + cast.free() if _is_date_of_sale(profile)]
    dates.sort(key=date_merit)
    cast.settle("date", dates)
    if (date := cast.one("date")) and not date.has_times:
        cast.settle("time", (profile for profile in cast.free() if profile.kind == "time"))
    for role in ("store", "customer"):
        cast.settle(role, [profile for profile in in_basket if profile.role == role])
        cast.settle(role, cast.named(role))
    cast.settle("customer", (profile for profile in cast.free() if profile.kind == "email"))
    cast.settle("status", (profile for profile in cast.free() if is_status(profile)))


def _is_date_of_sale(profile: Profile) -> bool:
    if profile.role in ("date", "time"):  # Excel's day numbers, YYYYMMDD and Unix times count too
        return profile.kind == "date" or profile.share(r"^\d{5}") > 0.5
    if profile.role or is_personal(profile.name) or _NOT_OF_THE_SALE.search(squash(profile.name)):
        return profile.kind == "date" and profile.role == "basket"
    if profile.kind == "number" and profile.share(r"^4\d{4}[.,]\d{3}") > 0.5:
        return bool(np.nanmax(profile.numbers) < 50_000)  # day numbers with a time of day
    return profile.kind == "date"


def _find_row_labels(cast: Cast) -> None:
    """With a row per basket, the basket column need only label the rows."""
    named = [p for p in cast.named("basket") if p.is_surely_named or p.repeats < 0.1]
    leading = [p for p in reversed(cast.profiles[:2]) if p in cast.unnamed() and not p.repeats]
    ids = [p for p in leading if p.kind in ("number", "code") and not is_personal(p.name)]
    cast.settle("basket", (named or ids)[:1])
    cast.settle("segments", (p for p in cast.named("segments") if p.is_few_labels))
