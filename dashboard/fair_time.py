"""A visitor's share of the server's time. By the wall clock, thirty fits at once would all reach the time limit."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from core.support.watch import Report, Watch
from dashboard.hosting import limits


class SharedClock:
    """While n runs are under way, it goes n times slower."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runs, self._seconds, self._last_read = 0, 0.0, time.monotonic()

    def read(self) -> float:
        return self._advance(0)

    @contextmanager
    def running(self) -> Iterator[None]:
        self._advance(+1)
        try:
            yield
        finally:
            self._advance(-1)

    def _advance(self, more_runs: int) -> float:
        with self._lock:
            now = time.monotonic()
            self._seconds += (now - self._last_read) / max(self._runs, 1)
            self._runs, self._last_read = self._runs + more_runs, now
            return self._seconds


CLOCK = SharedClock()


def new_watch(report: Report | None = None) -> Watch:
    return Watch(limits().seconds, report, CLOCK.read)
