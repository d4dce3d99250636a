"""The roles settled so far, and the columns still free."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np

from arm_dash.errors import QuestionError
from arm_dash.reading.columns import Column
from arm_dash.reading.evidence import ENOUGH, MOST, Groups
from arm_dash.reading.headings import squash
from arm_dash.reading.options import ROLES, ReadOptions
from arm_dash.reading.platforms import Platform

__all__ = ["BETWEEN_COLUMNS", "Cast", "find_columns"]

BETWEEN_COLUMNS = " + "  # so that one answer to a question can name several


@dataclass(eq=False)
class Cast:
    """A role that is present with no columns is settled as absent."""

    columns: Mapping[str, Column]
    roles: dict[str, list[Column]] = field(default_factory=dict)

    @classmethod
    def given(
        cls, columns: Mapping[str, Column], options: ReadOptions, platform: Platform | None
    ) -> "Cast":
        """The user's choices, then the platform's."""
        cast = cls(columns)
        for role in ROLES:
            if getattr(options, role) is not None:
                names = options.columns(role)
                found = (one for name in names for one in find_columns(name, list(columns), role))
                cast.roles[role] = [columns[name] for name in found]
        taken = cast.all("item", "basket")
        known = {squash(c.name): c for c in reversed(list(columns.values())) if c not in taken}
        for role, listed in platform.roles.items() if platform else ():
            if role != "discount" or options.amount is None or not listed:
                cast.settle(role, map(known.get, listed.split()))
            if not listed:
                cast.roles.setdefault(role, [])
        return cast

    def one(self, role: str) -> Column | None:
        return next(iter(self.roles.get(role, ())), None)

    def all(self, *roles: str) -> list[Column]:
        return [column for role in roles for column in self.roles.get(role, ())]

    def named(self, *roles: str | None) -> list[Column]:
        """The free, filled columns whose headings suggest a role: best first, never by position."""
        taken = set(self.all(*self.roles))
        found = [c for c in self.columns.values() if c.role in roles and c not in taken]
        return sorted((c for c in found if c.distinct), key=lambda c: (c.rank, c.name))

    def unnamed(self) -> list[Column]:
        """The sales' own free columns whose headings suggest nothing."""
        taken = set(self.all(*self.roles))
        found = [c for c in self.columns.values() if not (c.role or c.table or c in taken)]
        return [column for column in found if column.kind not in (None, "email")]

    def settle(self, role: str, found: Iterable[Column | None]) -> None:
        """Give an open role to the first column found, or to all if it takes several."""
        if role not in self.roles and (chosen := [column for column in found if column]):
            self.roles[role] = chosen if ROLES[role].kind == "columns" else chosen[:1]

    def baskets(self, ids: Column | None = None) -> Groups:
        """Some baskets, near enough for judging the other columns."""
        first, *rest = [ids] if ids else self.roles["basket"]
        if first.filled < MOST and not first.repeats:  # it stands on each order's first row
            heads = first.codes[: ENOUGH * len(first.groups.rows)] > 0
            return Groups(np.arange(len(heads)), np.cumsum(heads))
        rest += [column for column in self.all("store", "date") if column.filled == 1]
        parted = first.groups.within(*(column.codes for column in rest))
        # Lines that each have a time of their own must not be parted by it.
        is_shattered = parted.total == len(parted.rows) and len(self.all("basket")) < 2
        return first.groups if is_shattered else parted


def find_columns(wanted: str, names: list[str], option: str) -> list[str]:
    """The columns that a user named, forgiving letter case and stray spaces."""
    if not wanted or wanted in names:
        return [wanted] * bool(wanted)
    folded = {name.casefold(): name for name in reversed(names)}
    key = " ".join(wanted.split()).casefold()
    for parts in ([key], key.split(BETWEEN_COLUMNS) if ROLES[option].kind == "columns" else [key]):
        if all(part in folded for part in parts):
            return [folded[part] for part in parts]
    advice = f"The columns are: {', '.join(names[:40])}."
    if close := [folded[name] for name in get_close_matches(key, folded, 1)]:
        advice = f'Did you mean "{close[0]}"?'
    choices = dict.fromkeys([*close, *names])
    raise QuestionError(f'There is no column "{wanted}". {advice}', option, choices)
