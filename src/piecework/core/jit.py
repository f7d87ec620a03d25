"""The one way that hot loops are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
from numba.core import event

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a serial function that releases the GIL, and keep it on disk if any folder allows.

    The cache misses edits in other files, so a kernel shares a file with the kernels that it calls.
    """
    return _compiled(function)


def lean_kernel(function: _Function) -> _Function:
    """Compile a kernel that makes no arrays. It counts no references to them, which is slow, and slower in threads."""
    return _compiled(function, _nrt=False)


def inlined(function: _Function) -> _Function:
    """Compile a lean part of a kernel that must melt into its caller, as in a loop that is to be vectorised."""
    return _compiled(function, _nrt=False, forceinline=True)


def _compiled(function: _Function, **options: Any) -> _Function:
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(_Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        return cast(_Function, numba.njit(**options)(function))


@contextmanager
def on_first_compile(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if, inside the block, a kernel is missing from the cache."""
    pending = [announce]

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            while pending:
                pending.pop()()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
