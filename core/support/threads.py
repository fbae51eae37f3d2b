"""NumPy, LAPACK and Arrow release the interpreter, so cores can take whole pieces of a large table."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from threading import Event
from typing import Any, TypeVar

from core.support.watch import Watch

Item = TypeVar("Item")
Result = TypeVar("Result")

MANY_ROWS = 80_000  # from here, one pass over them is worth sharing
_MOST_THREADS = 4
_SECONDS_BETWEEN_TICKS = 0.05
_WORTH_IT_FROM_ROWS, _WORTH_IT_FROM_TERMS = 20_000, 64  # finding the libraries takes longer than a small job


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    if len(items) < 2:
        return list(map(work, items))
    with _pool() as pool:
        return list(pool.map(work, items))


def shares_of(rows: int) -> list[slice]:
    """One run of the rows for each thread, or a single one where they are few."""
    size = math.ceil(rows / (_thread_count() if rows >= MANY_ROWS else 1)) or 1
    return [slice(start, start + size) for start in range(0, rows, size)]


def side_by_side(
    work: Callable[[Item, Watch], Result], items: Sequence[Item], rows: int, task: str, watch: Watch
) -> list[Result]:
    """`in_threads` for work that may run long. Only the calling thread ticks `watch`, as front ends need."""
    if rows < _WORTH_IT_FROM_ROWS:
        return [work(item, watch.part(number, len(items))) for number, item in enumerate(items)]
    shares, abandoned = [0.0] * len(items), Event()

    def run(number: int) -> Result:
        def report(_: str, share: float) -> None:
            if abandoned.is_set():
                raise CancelledError
            shares[number] = share

        report(task, 0.0)
        result = work(items[number], Watch(math.inf, report))
        report(task, 1.0)
        return result

    with one_blas_thread(rows), _pool() as pool:
        futures = [pool.submit(run, number) for number in range(len(items))]
        try:
            while wait(futures, _SECONDS_BETWEEN_TICKS).not_done:
                watch.tick(task, sum(shares) / len(items))
        finally:
            abandoned.set()
    return [future.result() for future in futures]


def one_blas_thread(rows: int, terms: int = 0) -> AbstractContextManager[Any]:
    """A block that fits one core's cache takes twice as long when BLAS shares it between cores."""
    is_small = rows < _WORTH_IT_FROM_ROWS and terms < _WORTH_IT_FROM_TERMS
    return nullcontext() if is_small else _controller().limit(limits=1, user_api="blas")


def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_thread_count())


def _thread_count() -> int:
    return min(os.cpu_count() or 1, _MOST_THREADS)


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
