"""Run work that releases the GIL on several threads, with progress and cancellation."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from threading import get_ident
from typing import TypeVar

from arm_dash.compiled import is_compiling
from arm_dash.progress import report

Task = TypeVar("Task")
Result = TypeVar("Result")

_SECONDS_BETWEEN_REPORTS = 0.1
_ROWS_PER_BLOCK = 32_768
_COMPILING = "Compiling for this machine (first run only)"

# Starting threads for each of an answer's many steps would add a tenth to its time. A pool serves
# one call at a time, so no visitor waits for another, and one that drops out here ends its threads.
_idle_pools: dict[int, deque[ThreadPoolExecutor]] = defaultdict(lambda: deque(maxlen=2))
if hasattr(os, "register_at_fork"):  # a forked process has none of the threads
    os.register_at_fork(after_in_child=_idle_pools.clear)


def thread_count() -> int:
    """One thread per core that this process may use, unless ARM_DASH_THREADS says otherwise."""
    chosen = os.environ.get("ARM_DASH_THREADS", "")
    if chosen.isdecimal():
        return max(1, int(chosen))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(
    stage: str,
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    cancel: Callable[[], object] | None = None,
) -> list[Result]:
    """Return `work(task)` for each task, in order.

    The caller only waits and reports, so Ctrl-C or a progress listener can stop it at once.
    Tasks that have not begun are then dropped, and `cancel` tells the running ones to end.
    """
    idle = _idle_pools[threads := thread_count()]
    try:
        pool = idle.pop()
    except IndexError:
        pool = ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(work, task) for task in tasks]
        pending = set(futures)
        while pending:
            report(_COMPILING if is_compiling() else stage, 1 - len(pending) / len(futures))
            done, pending = wait(pending, _SECONDS_BETWEEN_REPORTS, FIRST_EXCEPTION)
            for future in done:
                future.result()
    except BaseException:
        if cancel:
            cancel()
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    idle.append(pool)
    return [future.result() for future in futures]


def in_blocks(stage: str, work: Callable[[slice], Result], total: int) -> list[Result]:
    """Return `work(rows)` for blocks of `range(total)`, which fit the processor's cache."""
    if total <= _ROWS_PER_BLOCK:  # done before a thread would have started
        return [work(slice(0, total))]
    return in_threads(stage, work, [slice(*span) for span in spans(total, _ROWS_PER_BLOCK)])


def in_background(
    stage: str, work: Callable[[], Result], cancel: Callable[[], object] | None = None
) -> Result:
    """Return `work()`, staying open to cancellation while that one long call runs."""
    return in_threads(stage, lambda task: task(), [work], cancel)[0]


def in_order(
    work: Callable[[Task], Result],
    tasks: Iterator[Task],
    waiting: Callable[[], None] = lambda: None,
) -> Iterator[Result]:
    """Like `map`, on threads, drawing only a few tasks ahead so that memory stays flat.

    `waiting` is called before each result and while one is overdue, and may raise to cancel.
    """
    pool = ThreadPoolExecutor(threads := min(thread_count(), 8))
    running: deque[Future[Result]] = deque()

    def oldest() -> Result:
        waiting()
        while not wait([running[0]], _SECONDS_BETWEEN_REPORTS).done:
            waiting()
        return running.popleft().result()

    try:
        for task in tasks:
            running.append(pool.submit(work, task))
            if len(running) > threads:
                yield oldest()
        while running:
            yield oldest()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def one_per_thread(make: Callable[[], Result]) -> Callable[[], Result]:
    """Like `make`, but each thread makes one and keeps it, such as space to work in."""
    made = cache(lambda _thread: make())
    return lambda: made(get_ident())


def spans(total: int, size: int) -> list[tuple[int, int]]:
    """Cut `range(total)` into (start, stop) pieces of at most `size`.

    >>> spans(5, 2)
    [(0, 2), (2, 4), (4, 5)]
    """
    return list(pairwise([*range(0, total, size), total]))
