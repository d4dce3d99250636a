"""The errors that a user can mend."""

from collections.abc import Iterable, Mapping
from typing import Any


class InputError(ValueError):
    """A problem with a file or a setting. The message names the cause and the next step."""

    columns: tuple[str, ...] = ()  # the file's headings, if reading came that far


class OptionError(InputError):
    """A value that an option cannot take. Each interface has its own name for the `option`."""

    def __init__(self, option: str, problem: str) -> None:
        super().__init__(option, problem)
        self.option, self.problem = option, problem

    def __str__(self) -> str:
        return f"{self.option} {self.problem}"


class QuestionError(InputError):
    """The file can be read in several ways. Setting `option` to one of `choices` settles it.

    For each choice, `outcomes` says what it gives and `labels` has a button's plain text.
    """

    def __init__(
        self,
        message: str,
        option: str,
        choices: Iterable[str],
        outcomes: Mapping[str, str] | None = None,
        labels: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.option = option
        self.choices = tuple(choices)
        self.outcomes = dict(outcomes or dict.fromkeys(self.choices, ""))
        self.labels = dict(labels or {choice: choice for choice in self.choices})

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.option, self.choices), vars(self)


class TooManyRulesError(InputError):
    """The settings ask for more than the limits allow. Any one of `remedies` makes them work."""

    def __init__(self, message: str, remedies: list[dict[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.remedies = remedies or []
