"""The roles settled so far, and the columns still free."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from arm_dash.arrays import Ints
from arm_dash.reading.options import ROLES, QuestionError
from arm_dash.reading.planning.profiles import Profile, combined

__all__ = ["Cast"]


@dataclass
class Cast:
    profiles: Sequence[Profile]
    roles: dict[str, list[Profile]] = field(default_factory=dict)

    def one(self, role: str) -> Profile | None:
        return next(iter(self.roles.get(role, ())), None)

    def free(self) -> list[Profile]:
        """The columns that are not empty and have no role yet."""
        taken = [profile for chosen in self.roles.values() for profile in chosen]
        return [profile for profile in self.profiles if profile.kind and profile not in taken]

    def named(self, role: str) -> list[Profile]:
        """The free columns whose names suggest a role, best first."""
        return sorted((p for p in self.free() if p.role == role), key=lambda p: p.rank)

    def unnamed(self) -> list[Profile]:
        """The free columns whose names suggest nothing."""
        return [profile for profile in self.free() if not profile.role and profile.kind != "email"]

    def settle(self, role: str, found: Iterable[Profile | None]) -> None:
        """Give an open role to the first column found, or to all if it takes several."""
        if role not in self.roles and (chosen := [profile for profile in found if profile]):
            self.roles[role] = chosen if ROLES[role].kind == "columns" else chosen[:1]

    def baskets(self) -> Ints:
        """A code for each row's basket, near enough for judging the other columns."""
        parts = [*self.roles["basket"], *self.roles.get("store", ())]
        if (date := self.one("date")) and not date.has_times:
            parts.append(date)
        return combined([part.carried for part in parts])

    def question(self, message: str, role: str) -> QuestionError:
        return QuestionError(message, role, [profile.name for profile in self.profiles])
