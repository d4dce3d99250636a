"""Which column plays which role: the user's choice, else the platform's, else name and values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import numpy as np

from arm_dash.arrays import Ints
from arm_dash.reading import by_values
from arm_dash.reading.headers import Platform, hint_for, is_personal, squash
from arm_dash.reading.numbers import matches
from arm_dash.reading.options import ROLES, QuestionError, ReadOptions
from arm_dash.reading.profiles import Profile, agreement, combined, determines, distinct_count
from arm_dash.reading.vocabulary import ABSENT, CANCELLED, PRESENT, RETURN

__all__ = ["find_column", "find_roles"]

_NOT_THE_SALE = re.compile(
    "ship|deliver|due|paid|cancel|updat|modif|expir|fulfil|since|sign|regist|join|liefer|livr|entreg"
)
_NO_BASKET = (
    "No column identifies a basket. This looks like a summary by product. Export the line items "
    "with their receipt or order numbers instead, or choose the basket column."
)


def find_column(wanted: str, names: Sequence[str], option: str) -> str:
    """The column that a user named, forgiving letter case and stray spaces."""
    folded = {name.casefold(): name for name in reversed(names)}
    key = " ".join(wanted.split()).casefold()
    if wanted in names or key in folded:
        return wanted if wanted in names else folded[key]
    close = [folded[match] for match in get_close_matches(key, folded, 1)]
    advice = (
        f'Did you mean "{close[0]}"?' if close else f"The columns are: {', '.join(names[:40])}."
    )
    raise QuestionError(f'There is no column "{wanted}". {advice}', option, names)


@dataclass
class _Choice:
    """The roles settled so far."""

    profiles: Sequence[Profile]
    roles: dict[str, list[Profile]] = field(default_factory=dict)

    def one(self, role: str) -> Profile | None:
        return next(iter(self.roles.get(role, ())), None)

    def free(self) -> list[Profile]:
        taken = [profile for chosen in self.roles.values() for profile in chosen]
        return [p for p in self.profiles if p.kind and p not in taken]

    def named(self, *roles: str) -> list[Profile]:
        """The free columns whose names suggest one of these roles, best first."""
        found = [
            (roles.index(p.hint.role), p.hint.rank, p)
            for p in self.free()
            if p.hint and p.hint.role in roles
        ]
        return [profile for *_, profile in sorted(found, key=lambda one: one[:2])]

    def unnamed(self) -> list[Profile]:
        return [p for p in self.free() if not p.role and p.kind != "email"]

    def settle(self, role: str, found: Sequence[Profile | None]) -> None:
        chosen = [profile for profile in found if profile]
        if chosen and role not in self.roles:
            self.roles[role] = chosen if ROLES[role].kind == "columns" else chosen[:1]


def find_roles(
    profiles: Sequence[Profile], options: ReadOptions, platform: Platform | None, layout: str
) -> ReadOptions:
    """`options` with every role filled in. `profiles` leaves out any columns of products."""
    choice = _Choice(profiles)
    by_name = {profile.name: profile for profile in profiles}
    for role in ROLES:
        if (given := getattr(options, role)) is not None:
            wanted = [given] if isinstance(given, str) else given
            choice.roles[role] = [by_name[find_column(n, list(by_name), role)] for n in wanted if n]
    by_squashed = {squash(profile.name): profile for profile in reversed(profiles)}
    for role, names in platform.roles.items() if platform else ():
        known = [by_squashed[name] for name in names.split() if name in by_squashed]
        taken = choice.roles.get("item", []) + choice.roles.get("basket", [])
        choice.settle(role, [profile for profile in known if profile not in taken])
        if not names:
            choice.roles.setdefault(role, [])
    _find_context(choice)
    if layout == "lines":
        _find_item_and_basket(choice)
        _find_line_details(choice)
    else:
        _find_row_details(choice)
    decided: dict[str, Any] = {
        role: [profile.name for profile in choice.roles.get(role, ())] for role in ROLES
    }
    decided |= {role: "".join(decided[role]) for role in ROLES if ROLES[role].kind == "column"}
    quantity, amount, cost = choice.one("quantity"), choice.one("amount"), choice.one("cost")
    if (item := choice.one("item")) and layout == "lines":
        usual = platform.amount_per if platform and options.amount is None else None
        decided["amount_per"] = options.amount_per or usual or _per(amount, quantity, item)
        decided["cost_per"] = options.cost_per or _per(cost, quantity, item)
    return options.changed(**decided)


def _find_context(choice: _Choice) -> None:
    """When, where and to whom. These are found first, since they may stand in for a basket."""
    in_basket = choice.roles.get("basket", [])
    dated = [
        p
        for p in choice.free() + in_basket
        if p.role != "flag" and (p.kind == "date" or by_values.is_timed_serial(p))
    ]
    dated += [
        p
        for p in choice.named("date", "time") + in_basket
        if p.role in ("date", "time") and by_values.is_serial_date(p)
    ]
    dated = [p for p in dated if p.role == "date" or not is_personal(p.name)]
    dated = [p for p in dated if not _NOT_THE_SALE.search(squash(p.name))] or [
        p
        for p in dated
        if p.repeats and len(dated) == 1 and re.search("paid|ship|deliver", squash(p.name))
    ]
    choice.settle(
        "date",
        sorted(dated, key=lambda p: (p.role not in ("date", "time"), -p.filled.mean() // 0.5)),
    )
    if (date := choice.one("date")) and not any(":" in cell for cell in date.examples):
        choice.settle("time", [p for p in choice.free() if p.kind == "time"])
    choice.settle("store", choice.named("store") + [p for p in in_basket if p.role == "store"])
    customers = [p for p in in_basket if p.role == "customer"] + choice.named("customer")
    choice.settle("customer", customers + [p for p in choice.free() if p.kind == "email"])
    choice.settle("status", [p for p in choice.free() if _is_status(p)])


def _is_status(profile: Profile) -> bool:
    if profile.role == "flag":
        flags = all(cell.casefold() in PRESENT | ABSENT for cell in profile.examples)
        return flags or profile.kind == "date" or (profile.kind == "word" and profile.distinct < 4)
    if profile.role == "status" or squash(profile.name).endswith("status"):
        return not re.search("marital|customer|member|loyal|employ|account", squash(profile.name))
    if profile.role not in (None, "categories") or profile.kind != "word" or profile.distinct > 6:
        return False
    marks = matches(profile.column.values, f"{CANCELLED}|{RETURN}") & ~matches(
        profile.column.values, "^draft$"
    )
    return (
        bool(marks.any())
        and not is_personal(profile.name)
        and (profile.distinct < 4 or profile.clumping > 0.3)
    )


def _find_item_and_basket(choice: _Choice) -> None:
    names = choice.named("item")
    names += [
        p
        for p in choice.free()
        if squash(p.name) in ("name", "title", "nom", "nombre", "nome")
        and p.clumping < 0.2
        and p.kind == "word"
    ]
    choice.settle(
        "item",
        sorted(names, key=lambda p: (p.filled.mean() < 0.5, p.kind != "word", p.distinct < 2))[:1],
    )
    ids = [
        p
        for p in choice.named("basket")
        if not p.has_fractions and p.kind != "date" and p.filled.mean() > 0.01
    ]
    grouping = [p for p in ids if p.repeats > 0.02 and (p.distinct > 1 or len(ids) == 1)]
    choice.settle("basket", sorted(grouping, key=lambda p: p.kind == "word")[:1])
    item = choice.one("item") or next(iter(choice.named("code")), None)
    if "basket" not in choice.roles:
        choice.settle("basket", _basket_without_a_name(choice, item, ids))
    if not choice.roles.get("basket"):
        message = _NO_BASKET if item or len(choice.profiles) > 1 else "Choose the basket column."
        raise QuestionError(message, "basket", [profile.name for profile in choice.profiles])
    baskets = _basket_codes(choice)
    if "item" not in choice.roles:
        candidates = [
            p for p in choice.unnamed() if not is_personal(p.name) or "name" in squash(p.name)
        ]
        found = by_values.item_column(candidates, baskets)
        if item and not (
            found and found.kind == "word" and determines(found.codes, item.codes, 0.8)
        ):
            found = item
        choice.settle("item", [found, *choice.named("categories")])
    if not (item := choice.one("item")) or item in choice.roles["basket"]:
        message = (
            "No column names the products. Choose the product column, or export the line items."
        )
        raise QuestionError(message, "item", [profile.name for profile in choice.profiles])


def _basket_without_a_name(
    choice: _Choice, item: Profile | None, ids: Sequence[Profile]
) -> list[Profile | None]:
    customer, date, time = choice.one("customer"), choice.one("date"), choice.one("time")
    found = by_values.basket_column(choice.unnamed(), item, choice.free(), date)
    if found and (by_values.is_sequence(found) or not (customer and date)):
        return [found]
    line_ids = [p for p in ids if p.hint and p.hint.rank < 2]
    if date:
        timed = time or any(":" in cell and not cell.endswith("00:00:00") for cell in date.examples)
        key = [customer, date] if customer else [choice.one("store"), date, time] if timed else []
        if key:
            codes = combined([part.codes for part in key if part])
            if not line_ids or distinct_count(codes) < 0.9 * len(codes):
                return key
    return [*line_ids, *([customer] if customer and customer.repeats > 0.02 else [])][:1]


def _basket_codes(choice: _Choice) -> Ints:
    parts = [*choice.roles["basket"], *choice.roles.get("store", ())]
    date = choice.one("date")
    if date and not any(":" in cell for cell in date.examples):
        parts.append(date)
    return combined([part.carried for part in parts])


def _find_line_details(choice: _Choice) -> None:
    item, baskets = choice.roles["item"][0], _basket_codes(choice)
    if len(choice.roles["basket"]) == 1:
        choice.settle("store", [by_values.store_column(choice.unnamed(), baskets, item)])
        baskets = _basket_codes(choice)
    codes = [p for p in choice.named("code", "item") if p.kind != "word" or p.role == "code"]
    choice.settle("code", [p for p in codes if p.repeats > 0])
    choice.settle("quantity", [p for p in choice.named("quantity") if np.isfinite(p.numbers).any()])
    numeric = [p for p in choice.unnamed() if p.kind == "number" and not is_personal(p.name)]
    choice.settle("quantity", [by_values.quantity_column(numeric, baskets, item)])
    for role, words in (
        ("amount", ("total", "price")),
        ("profit", ("profit",)),
        ("cost", ("cost",)),
    ):
        named = [p for p in choice.named(*words) if p.kind == "number"]
        choice.settle(role, [p for p in named if not by_values.is_per_basket(p, baskets, item)])
    numeric = [
        p
        for p in choice.free()
        if p in numeric
        and not re.search("disc|tax|vat|weight|rabat|mwst|fee|ship|tip|rating", squash(p.name))
    ]
    choice.settle(
        "amount", [by_values.amount_column(numeric, baskets, item, choice.one("quantity"))]
    )
    unnamed = [p for p in choice.unnamed() if not is_personal(p.name)]
    choice.settle("code", [by_values.code_column(unnamed, item)])
    if choice.one("quantity") or choice.one("amount"):
        choice.settle(
            "customer",
            [by_values.customer_column([p for p in unnamed if p in choice.free()], baskets, item)],
        )
    choice.settle("categories", [p for p in choice.free() if _is_category(p, item, baskets)])
    choice.settle("segments", [p for p in choice.free() if _is_segment(p, baskets)])


def _find_row_details(choice: _Choice) -> None:
    """With a row per basket, the basket column only labels the rows."""
    unnamed = [p for p in choice.unnamed() if p.kind in ("number", "code") and not p.repeats]
    unnamed = [p for p in unnamed if not is_personal(p.name) and p in choice.profiles[:2]]
    choice.settle("basket", (choice.named("basket") or unnamed[::-1])[:1])
    choice.settle("segments", [p for p in choice.named("segments") if p.distinct <= 300])


def _is_category(profile: Profile, item: Profile, baskets: Ints) -> bool:
    same, pairs = agreement(item.codes, profile.codes)
    if profile.role == "categories":
        return same >= 0.8 * pairs
    if profile.role or is_personal(profile.name) or profile.kind != "word":
        return False
    by_chance = ((np.bincount(profile.codes[profile.filled]) / profile.filled.sum()) ** 2).sum()
    return (
        1 < profile.distinct < item.distinct
        and same >= 0.97 * pairs
        and by_chance**pairs < 0.01
        and not determines(baskets, profile.codes, 1)
    )


def _is_segment(profile: Profile, baskets: Ints) -> bool:
    same, pairs = agreement(baskets, profile.codes)
    if profile.role == "segments":
        return same >= 0.95 * pairs and profile.distinct <= 300
    # A column of unknown meaning may hold people's names, so only plain labels of a few big groups count.
    meaningless = re.fullmatch(r"(column|col|field|var|[a-z])?\d*", squash(profile.name))
    few = 1 < profile.distinct <= min(8, distinct_count(baskets) / 20)
    labels = profile.kind == "word" and all(" " not in cell for cell in profile.examples)
    return bool(meaningless and few and labels and same == pairs and profile.filled.all())


def _per(money: Profile | None, quantity: Profile | None, item: Profile) -> str | None:
    """Whether a money column holds a unit's value or the line's: by its values, else by its name."""
    if not money:
        return None
    if quantity and (shown := by_values.unit_or_line(money, quantity, item)):
        return shown
    hint = hint_for(money.name)
    if hint and hint.role == "cost":
        return "line" if re.search("total|goods|cogs", squash(money.name)) else "unit"
    return "unit" if (hint.role == "price" if hint else quantity) else "line"
