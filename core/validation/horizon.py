"""What a model keeps of its series in order to continue it."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from core.curves.clock import Clock
from core.curves.season import YEAR, months_per_step, usual_step
from core.dataset.features import Feature
from core.support.arrays import Floats, Indices

Band = tuple[Floats, Floats]
Size = Annotated[float, Meta(ge=0)]

_MOST_STEPS_TRIED = 2**22
_CYCLES_TO_SHOW_A_BREAK = 2.5


class Widening(Struct, frozen=True, kw_only=True):
    """Variances on the curve's own scale, which is log y for a model of that."""

    ahead: tuple[Size, ...]  # times after the last moment, rising
    variances: tuple[Size, ...]  # of the forecast at each
    noise: Size  # of a row about it
    freedom: Annotated[float, Meta(ge=1)]

    def __post_init__(self) -> None:
        if not 0 < len(self.ahead) == len(self.variances):
            raise ValueError("a widening needs one variance for each time ahead")

    def bands(self, ahead: Floats, raw: Floats, level: float) -> tuple[Band, Band]:
        """The confidence band and the prediction band."""
        from scipy.special import stdtrit

        quantile = stdtrit(self.freedom, (1 + level) / 2)
        variance = np.interp(ahead, self.ahead, self.variances)
        of_curve, of_row = quantile * np.sqrt(variance), quantile * np.sqrt(variance + self.noise)
        return (raw - of_curve, raw + of_curve), (raw - of_row, raw + of_row)


class Horizon(Struct, frozen=True, kw_only=True):
    """Times are in the units of the `Clock`."""

    places: Annotated[tuple[Annotated[int, Meta(ge=0)], ...], Meta(min_length=1)]  # of the time columns
    last: float
    step: Annotated[float, Meta(gt=0)]
    periods: Annotated[int, Meta(ge=1)] = 12  # how many to forecast when nobody says
    months: Annotated[int, Meta(ge=0, le=12_000)] = 0  # in a step, where steps are calendar months
    day_of_month: Annotated[int, Meta(ge=1, le=31)] = 1  # of those steps; 31 is the month's end
    skipped: dict[str, tuple[int, ...]] = {}  # the hours, weekdays or months in which the series never has a row
    widening: Widening | None = None  # without it, the model's usual bands hold

    @classmethod
    def of(cls, clock: Clock, moments: Floats, period: float = 0, widening: Widening | None = None) -> "Horizon":
        """From the distinct times of the rows, in order, and the period of their longest season."""
        step, months = usual_step(moments), months_per_step(clock, moments)
        if clock.kind == "year" and step < 0.6:
            step = 1 / round(1 / step)  # 1990.08 is February
        day_of_month = 1
        if months:
            latest = clock.decode(moments[-12:])
            days = (latest.astype("datetime64[D]") - latest.astype("datetime64[M]")).astype(int) + 1
            day_of_month = 31 if days.min() >= 26 and days.max() >= 30 else int(np.median(days))
        span, skipped = moments[-1] - moments[0], {}
        for name, (count, cycle, slots) in _slots(clock, moments).items():
            if cycle >= 2 * step and span >= _CYCLES_TO_SHOW_A_BREAK * cycle:
                never = np.flatnonzero(np.bincount(slots, minlength=count) == 0)
                if len(never) and len(moments) >= 3 * (count - len(never)) and not months > 1:
                    skipped[name] = tuple(never.tolist())
        periods = min(2 * period / step if period else max(12, min(span / step / 10, 60)), span / step / 4, 366)
        return cls(
            places=clock.places,
            last=float(moments[-1]),
            step=step,
            periods=max(round(periods), min(len(moments), 4)),
            months=months,
            day_of_month=day_of_month,
            skipped=skipped,
            widening=widening,
        )

    def clock(self, features: Sequence[Feature]) -> Clock:
        return Clock(features, self.places)

    def next_times(self, features: Sequence[Feature], periods: int) -> Floats:
        clock, tried = self.clock(features), periods
        while True:
            times = self._after(clock, np.arange(1, tried + 1))
            is_open = np.ones(tried, dtype=bool)
            for name, (_, _, slots) in _slots(clock, times).items():
                is_open &= ~np.isin(slots, self.skipped.get(name, ()))
            if is_open.sum() >= periods:
                return times[is_open][:periods]
            if (tried := 4 * tried) > _MOST_STEPS_TRIED:
                return times[:periods]

    def _after(self, clock: Clock, steps: Indices) -> Floats:
        if not self.months:
            return self.last + steps * self.step
        last = clock.decode(np.array(self.last))
        months = last.astype("datetime64[M]") + steps * self.months
        ends = (months + 1).astype("datetime64[D]") - 1
        days = np.minimum(months.astype("datetime64[D]") + (self.day_of_month - 1), ends)
        return clock.encode(days + (last - last.astype("datetime64[D]")))


def _slots(clock: Clock, times: Floats) -> dict[str, tuple[int, float, Indices]]:
    """For hours, weekdays and months: how many there are, how long they take in all, and which each time is in."""
    if clock.kind == "year":
        return {"months": (12, 1, np.floor(times * 12 + 0.25).astype(np.intp) % 12)}
    if not clock.has_calendar:
        return {}
    moments = clock.decode(times)
    hours, days, months = (moments.astype(f"datetime64[{unit}]").astype(np.intp) for unit in "hDM")
    return {
        "hours": (24, clock.per_day, hours % 24),
        "weekdays": (7, 7 * clock.per_day, (days + 3) % 7),
        "months": (12, YEAR * clock.per_day, months % 12),
    }
