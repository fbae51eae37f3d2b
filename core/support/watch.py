"""Progress reports and a time limit for long work."""

import copy
import time
from collections.abc import Callable

from core.errors import InputError
from core.limits import LOCAL

Report = Callable[[str, float], None]

_SECONDS_BETWEEN_REPORTS = 0.25


class Watch:
    """Long loops tick a watch. `report` may raise, which is how a front end abandons the work."""

    def __init__(
        self, seconds: float = LOCAL.seconds, report: Report | None = None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.seconds, self._clock = seconds, clock
        self._deadline = clock() + seconds
        self._report = report
        self._next_report = [time.monotonic() + _SECONDS_BETWEEN_REPORTS]  # shared with its parts
        self._start, self._length = 0.0, 1.0

    def afresh(self) -> "Watch":
        """The same limit from now on, for work that is done later and reports to nobody."""
        return Watch(self.seconds, clock=self._clock)

    def part(self, number: int, count: int) -> "Watch":
        """For one of `count` equal stages, so that progress runs once from 0 to 1 over them all."""
        part = copy.copy(self)
        part._start, part._length = self._start + self._length * number / count, self._length / count
        return part

    def has_time(self, task: str, share_done: float) -> bool:
        now = time.monotonic()
        if self._report and now >= self._next_report[0]:
            self._next_report[0] = now + _SECONDS_BETWEEN_REPORTS
            self._report(task, min(self._start + self._length * share_done, 1.0))
        return self._clock() < self._deadline

    def tick(self, task: str, share_done: float) -> None:
        """For work that is of no use half done."""
        if not self.has_time(task, share_done):
            raise InputError(
                f"{task} needs more than the limit of {self.seconds:g} seconds. "
                "Use fewer rows, features or folds, a lower degree, or ridge in place of lasso."
            )
