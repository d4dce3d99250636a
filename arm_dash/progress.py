"""Progress reports, which are also the points where long work can be cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]

_listener: ContextVar[Listener | None] = ContextVar("progress listener", default=None)


@contextmanager
def on_progress(listener: Listener) -> Iterator[None]:
    """Call `listener(stage, share_done)` as work inside the block goes on.

    The listener runs in the calling thread. An exception raised in it cancels the work.
    """
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(stage: str, share_done: float) -> None:
    """Tell the listener, if there is one, how far a stage has come."""
    if listener := _listener.get():
        listener(stage, share_done)
