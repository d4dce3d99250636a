"""Guesses. Each becomes a question if its answer matters, and else a note."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from arm_dash.errors import InputError, QuestionError
from arm_dash.reading.checks import FEW
from arm_dash.reading.options import NO_COLUMN, OPTIONS, ROLES, UNUSED, ReadOptions
from arm_dash.wording import counted

_MOST_CHOICES = 12


class Doubt(NamedTuple):
    """The first choice was assumed. It is asked if another would change much, and else noted."""

    message: str
    option: str
    choices: Sequence[str]
    assumed: str  # the note
    without: str | None = None  # a further answer, which does without the column


class Outcome(NamedTuple):
    baskets: int
    products: int
    lines: int
    revenue: float | None

    def differs_from(self, other: "Outcome") -> bool:
        pairs = zip(self, other, strict=True)
        return any(abs((a or 0) - (b or 0)) > FEW * max(abs(a or 0), abs(b or 0)) for a, b in pairs)


Attempt = Callable[[ReadOptions], Outcome]


def settled(doubt: Doubt, options: ReadOptions, attempt: Attempt) -> str:
    """The note for a doubt of little effect. One of greater effect is raised as a question."""
    found = _outcomes(doubt.option, doubt.choices, options, attempt)
    known = [outcome for outcome in found.values() if outcome]
    if not any(other.differs_from(known[0]) for other in known):
        return doubt.assumed
    if doubt.without is not None:
        found |= _outcomes(doubt.option, [doubt.without], options, attempt)
    raise _question(doubt.message, doubt.option, found)


def answerable(asked: QuestionError, options: ReadOptions, attempt: Attempt) -> InputError:
    """The question with the choices that work, or a plain error if none does."""
    is_optional = asked.option in ROLES.keys() - {"basket", "item"}
    choices = [*asked.choices[:_MOST_CHOICES], *[NO_COLUMN] * is_optional]
    found = _outcomes(asked.option, choices, options, attempt)
    return _question(str(asked), asked.option, found) if found else InputError(str(asked))


def _outcomes(
    option: str, choices: Iterable[str], options: ReadOptions, attempt: Attempt
) -> dict[str, Outcome | None]:
    """None for a choice that leads to a question on something else."""
    found: dict[str, Outcome | None] = {}
    for choice in choices:
        try:
            found[choice] = attempt(options.changed(**{option: choice}))
        except QuestionError as further:
            if UNUSED in further.choices and further.option != option:  # it has an answer
                found[choice] = None
        except InputError:
            continue
    return found


def _question(message: str, option: str, found: dict[str, Outcome | None]) -> QuestionError:
    known = [outcome for outcome in found.values() if outcome]

    def words(outcome: Outcome | None) -> str:
        if outcome is None:
            return "one more question"
        parts = [counted(outcome.baskets, "basket")]
        if any(other.products != outcome.products for other in known):
            parts.append(counted(outcome.products, "product"))
        if any(other.revenue != outcome.revenue for other in known):
            revenue = outcome.revenue
            parts.append("no revenue" if revenue is None else f"revenue {revenue:,.2f}")
        elif len({other.baskets for other in known}) < len({other.lines for other in known}):
            parts.append(counted(outcome.lines, "line"))
        return ", ".join(parts)

    described = OPTIONS[option].choices or {NO_COLUMN: "Do without this column"}
    labels = {choice: described.get(choice, choice) for choice in found}
    return QuestionError(message, option, found, {c: words(o) for c, o in found.items()}, labels)
