"""Messages, progress and Ctrl-C on a terminal, where a name must never act as a command."""

import atexit
import gc
import re
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Event, RLock
from typing import TYPE_CHECKING, TypeVar

from arm_dash.progress import on_progress

if TYPE_CHECKING:
    from rich.progress import Progress

Result = TypeVar("Result")

# Control characters other than the line feed, and the marks that reverse the order of text.
_ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SECONDS_BETWEEN_DRAWS = 0.2
_SECONDS_TO_TIDY_UP = 0.5

_drawing = RLock()
_bars: list["Progress"] = []  # the one that is showing, if any


def printable(text: str) -> str:
    r"""The text with anything that a terminal would act on spelt out.

    >>> print(printable("\x1b[2JTea"))
    \u001b[2JTea
    """
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def say(*messages: str) -> None:
    """Tell the user something, on standard error."""
    with _drawing:
        clear_progress()
        sys.stderr.writelines(f"{printable(message)}\n" for message in messages)


def show_progress(stage: str, share_done: float) -> None:
    """Draw one line of progress, if there is a terminal to draw it on."""
    if not sys.stderr.isatty():
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

    with _drawing:
        if not _bars:
            parts = SpinnerColumn(), BarColumn(20), TextColumn("{task.description}", markup=False)
            bar = Progress(
                *parts, console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            bar.add_task("", total=1)
            bar.start()
            _bars.append(bar)
        _bars[0].update(_bars[0].task_ids[0], description=printable(stage), completed=share_done)


def clear_progress() -> None:
    """Wipe the line of progress, if one is showing."""
    with _drawing:
        while _bars:
            _bars.pop().stop()


def run_interruptibly(work: Callable[[], Result]) -> Result:
    """Return `work()`, with its progress on show and an end within a second of Ctrl-C.

    It runs in a second thread, because Python sees Ctrl-C only when the main one is between
    calls, and a kernel or a compilation can take seconds.
    """
    interrupted = Event()
    latest = ("Starting", 0.0)

    def listen(stage: str, share_done: float) -> None:
        nonlocal latest
        if interrupted.is_set():
            raise KeyboardInterrupt
        latest = (stage, share_done)

    def work_with_reports() -> Result:
        with on_progress(listen), _seldom_collecting():
            return work()

    pool = ThreadPoolExecutor(1)
    running = pool.submit(work_with_reports)
    try:
        while wait([running], _SECONDS_BETWEEN_DRAWS).not_done:
            show_progress(*latest)
    except KeyboardInterrupt:
        interrupted.set()
        wait([running], _SECONDS_TO_TIDY_UP)  # its next report unwinds it, removing temporary files
        raise
    finally:
        pool.shutdown(wait=False)
        clear_progress()
    return running.result()


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Searching the libraries' own objects for garbage takes a quarter of a short run."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
