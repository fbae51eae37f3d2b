"""Progress reports and a time limit for long work."""

import time
from collections.abc import Callable

from core.errors import InputError
from core.limits import LOCAL

Report = Callable[[str, float], None]

_SECONDS_BETWEEN_REPORTS = 0.25


class Watch:
    """Long loops tick a watch. `report` may raise, which is how a front end abandons the work."""

    def __init__(self, seconds: float = LOCAL.seconds, report: Report | None = None) -> None:
        started = time.monotonic()
        self.seconds = seconds
        self._deadline = started + seconds
        self._report = report
        self._next_report = started + _SECONDS_BETWEEN_REPORTS

    def has_time(self, task: str, share_done: float) -> bool:
        now = time.monotonic()
        if self._report and now >= self._next_report:
            self._next_report = now + _SECONDS_BETWEEN_REPORTS
            self._report(task, min(share_done, 1.0))
        return now < self._deadline

    def tick(self, task: str, share_done: float) -> None:
        """For work that is of no use half done."""
        if not self.has_time(task, share_done):
            raise InputError(
                f"{task} needs more than the limit of {self.seconds:g} seconds. "
                "Use fewer features or folds, a lower degree, or ridge in place of lasso."
            )
