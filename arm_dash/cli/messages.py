"""The library's messages, reworded for someone who types flags rather than Python."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from arm_dash.errors import InputError, QuestionError, TooManyRulesError
from arm_dash.export.command_line import flags_for
from arm_dash.export.flags import READING_FLAGS, SETTING_FLAGS, flag_name

__all__ = ["explain_error", "name_flags", "suggest"]

_FIELDS = [*SETTING_FLAGS, *READING_FLAGS]
_NOT_ENGLISH = "|".join(name for name in _FIELDS if "_" in name)
_ANY = "|".join(_FIELDS)
# Text in double quotes is the user's own, and is matched only to be skipped.
_FIELD = re.compile(
    rf'"[^"]*"|(?<![\w./\\-])(?:{_NOT_ENGLISH})(?![\w/\\]|\.\w)'
    rf"|(?:^|(?<=^The option ))(?:{_ANY})(?= (?:must|cannot|is) )"
)


def explain_error(error: InputError) -> str:
    """The error's message, with the flags that would mend it."""
    message = name_flags(str(error))
    if isinstance(error, QuestionError):
        offers = [
            f"{flags_for({error.option: choice})}  ({outcome})"
            for choice, outcome in error.outcomes.items()
        ]
        return message + _offered(offers)
    return message + suggest(error.remedies if isinstance(error, TooManyRulesError) else [])


def name_flags(message: str) -> str:
    """The message with flags in place of the fields' Python names.

    >>> name_flags('top must be a whole number. Lower min_count for "min_count".')
    '--top must be a whole number. Lower --min-count for "min_count".'
    """
    return _FIELD.sub(
        lambda found: found[0] if found[0][0] == '"' else flag_name(found[0]), message
    )


def suggest(remedies: Iterable[Mapping[str, Any]]) -> str:
    """Lines that offer each set of changes as flags to add."""
    return _offered([flags for changes in remedies if (flags := flags_for(changes))])


def _offered(offers: Iterable[str]) -> str:
    return "".join(f"\n  {'or ' if at else 'Try'} {flags}" for at, flags in enumerate(offers))
