"""The one way this project compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code on disk.

    `parallel=True` is never used: it can kill the process when two visitors mine at once.
    """
    compile_with = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **compile_with)(function))
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast(Function, numba.njit(**compile_with)(function))


def is_compiling() -> bool:
    """Whether a kernel is being compiled, which happens only on the first run after an install."""
    return bool(_compilations.under_way)


class _Compilations(event.Listener):  # type: ignore[misc]
    under_way = 0  # numba compiles under one lock, so this needs none

    def on_start(self, _event: object) -> None:
        self.under_way += 1

    def on_end(self, _event: object) -> None:
        self.under_way -= 1


_compilations = _Compilations()
event.register("numba:compile", _compilations)
