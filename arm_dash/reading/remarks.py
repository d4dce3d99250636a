"""What the steps have to tell: notes for the user, and doubts that may become questions."""

from collections.abc import Sequence
from dataclasses import dataclass, field

__all__ = ["Doubt", "Remarks", "counted", "quoted"]


@dataclass(frozen=True)
class Doubt:
    """The first choice was assumed. It is asked if another would change much, and else noted."""

    message: str
    option: str
    choices: Sequence[str]
    assumed: str  # the note
    without: str | None = None  # a further answer, which does without the column


@dataclass(eq=False)
class Remarks:
    notes: list[str] = field(default_factory=list)
    joins: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def note(self, sentence: str) -> None:
        self.notes.append(sentence)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def quoted(names: Sequence[str], most: int = 3) -> str:
    """Names in quotation marks, as a phrase.

    >>> quoted(["a", "b", "c"], 2)
    '"a", "b" and 1 more'
    """
    parts = [f'"{name}"' for name in names[:most]]
    parts += [f"{len(names) - most:,} more"] if len(names) > most else []
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
