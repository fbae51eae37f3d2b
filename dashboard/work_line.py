"""On a host, slow work waits its turn. Thirty fits at once would share the cores, and all reach the time limit."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from core.limits import HOSTED
from core.support.watch import Report, Watch
from dashboard.hosting import limits

AT_ONCE = 2
_SECONDS_BETWEEN_LOOKS = 0.5

_slots = threading.Semaphore(AT_ONCE)


class _Place(threading.local):
    """That of the run on this thread."""

    in_line = False
    has_slot = False
    waited = 0.0


_place = _Place()


@contextmanager
def place_in_line() -> Iterator[None]:
    """For one run. It takes a slot when its work first proves slow, so quick redraws never wait."""
    _place.in_line = limits() is HOSTED
    try:
        yield
    finally:
        if _place.has_slot:
            _slots.release()
        _place.in_line = _place.has_slot = False


def new_watch(report: Report = lambda task, share: None) -> Watch:
    """With the host's time limit, which the wait does not count towards."""

    def report_in_turn(task: str, share: float) -> None:
        while _place.in_line and not _place.has_slot:
            started = time.monotonic()
            _place.has_slot = _slots.acquire(timeout=_SECONDS_BETWEEN_LOOKS)
            if not _place.has_slot:
                report("Waiting for the server", share)
            _place.waited += time.monotonic() - started
        report(task, share)

    return Watch(limits().seconds, report_in_turn, clock=lambda: time.monotonic() - _place.waited)
