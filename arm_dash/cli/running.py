"""Long work with progress on a terminal, and an end within a second of Ctrl-C."""

import atexit
import gc
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

from arm_dash.cli.terminal import clear_progress, show_progress
from arm_dash.progress import on_progress

__all__ = ["run_interruptibly"]

Result = TypeVar("Result")

_SECONDS_BETWEEN_DRAWS = 0.2
_SECONDS_TO_TIDY_UP = 0.5


def run_interruptibly(work: Callable[[], Result]) -> Result:
    """Return `work()`.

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
