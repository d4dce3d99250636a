"""The errors that a user can mend."""

from typing import Any

__all__ = ["InputError", "TooManyRulesError"]


class InputError(ValueError):
    """A problem with a file or a setting. The message names the cause and the next step."""


class TooManyRulesError(InputError):
    """The settings ask for more than the limits allow. Any one of `remedies` makes them work."""

    def __init__(self, message: str, remedies: list[dict[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.remedies = remedies or []
