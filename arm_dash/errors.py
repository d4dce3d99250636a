"""The errors that a user can mend."""

__all__ = ["InputError"]


class InputError(ValueError):
    """A problem with a file or a setting. The message names the cause and the next step."""
