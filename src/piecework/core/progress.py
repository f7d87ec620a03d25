"""Reporting progress, and spreading work over the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias, TypeVar

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called often with a stage's name, the steps done and the steps in all. To cancel the work, raise from it."""

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_MAX_THREADS = 6  # Each may hold a whole photo.


def silent(stage: str, done: int, total: int) -> None:
    """Report to no one."""


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_THREADS)


def map_in_threads(
    work: Callable[[_Item], _Result], items: Sequence[_Item], stage: str = "", progress: Progress = silent
) -> list[_Result]:
    """Return `work` of every item, in order. On an error or interrupt, items not yet begun are dropped."""
    results: list[_Result] = []
    if not items:
        return results
    progress(stage, 0, len(items))
    pool = ThreadPoolExecutor(thread_count())
    try:
        for result in pool.map(work, items):
            results.append(result)
            progress(stage, len(results), len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
