"""Writing to a terminal, where a product's name must never act as a command."""

import re
import sys
import time
from threading import Lock

__all__ = ["clear_progress", "printable", "say", "show_progress"]

# Control characters other than the line feed, and the marks that reverse the order of text.
_ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PROGRESS_WIDTH = 60
_BAR_WIDTH = 20

_lock = Lock()
_progress_shown = ""


def printable(text: str) -> str:
    r"""The text with anything that a terminal would act on spelt out.

    >>> print(printable("\x1b[2JTea"))
    \u001b[2JTea
    """
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def say(message: str) -> None:
    """Tell the user something, on standard error."""
    clear_progress()
    print(printable(message), file=sys.stderr)


def show_progress(stage: str, share_done: float) -> None:
    """Draw one line of progress on a terminal. Its turning mark shows life in a long step."""
    bar = ("#" * round(share_done * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
    turning = "|/-\\"[int(time.monotonic() * 5) % 4]
    if sys.stderr.isatty():
        _draw(f"{turning} [{bar}] {printable(stage)}"[:_PROGRESS_WIDTH])


def clear_progress() -> None:
    """Wipe the line of progress, if one is showing."""
    _draw("")


def _draw(line: str) -> None:
    global _progress_shown
    with _lock:
        if line != _progress_shown:
            print(f"\r{line:{len(_progress_shown) or 1}}\r", end="", file=sys.stderr, flush=True)
        _progress_shown = line
