"""Run the slices of a search on a Dask cluster. A slice changes nothing, so Dask may run a lost one again."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from piecework.core.errors import InputError
from piecework.cover.rounds import Workers
from piecework.cover.units import Slice, Tree, Unit

_CONNECT_S = 5
_POLL_S = 0.5
_SLICES_PER_THREAD = 4
_EFFORT_US = 200_000


@contextmanager
def cluster(tree: Tree, address: str, on_wait: Callable[[], None]) -> Iterator[Workers]:
    """`on_wait` is called while the workers are silent, and may raise to give up."""
    try:
        import distributed
    except ImportError:
        raise InputError("A scheduler needs Dask. Install piecework with its cluster extra.") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_S)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers. Start one, or check the address.") from error

    def run(units: Sequence[Unit], effort_us: int, keep: int) -> list[Slice]:
        futures = [client.submit(_search, shared, _Sealed(unit), effort_us, keep, pure=False) for unit in units]
        while not all(future.done() for future in futures):
            try:
                distributed.wait(futures, timeout=_POLL_S)
            except TimeoutError:
                on_wait()
        return list(client.gather(futures))

    with client:
        # Made by a task, the tree can be made again if the worker that holds it is lost.
        shared = client.submit(_Sealed(tree).open, pure=False)
        try:
            yield Workers(run, _SLICES_PER_THREAD * max(sum(client.nthreads().values()), 2), _EFFORT_US)
        except distributed.KilledWorker as error:
            raise InputError(
                f"{address}: workers keep dying on this search. See their logs, and resume from a checkpoint."
            ) from error
        except (OSError, CancelledError) as error:
            raise InputError(
                f"{address}: the scheduler was lost. Start it again, and resume from a checkpoint."
            ) from error


class _Sealed:
    """Keeps Dask from looking for tasks inside a value."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def open(self) -> Any:
        return self._value


def _search(tree: Tree, unit: _Sealed, effort_us: int, keep: int) -> Slice:
    return tree.search(unit.open(), effort_us, keep)
