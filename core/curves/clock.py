"""Time as an expression of the encoded features, and back again as the columns that a person wrote."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.curves.expression import Expression, call, evaluate, input_at, total
from core.dataset.features import SECONDS_IN, Feature
from core.dataset.time import division_of, place_of
from core.dataset.years import holds_time
from core.support.arrays import Floats

DAY = 86_400  # seconds
_EPOCH = np.datetime64(0, "ms")
_YEARS = (1500, 2200)


@dataclass(frozen=True, eq=False)
class Clock:
    """Dates and Unix times have a calendar. Years, with or without a month, and step counters are plain numbers."""

    features: Sequence[Feature]  # all of the model's
    places: tuple[int, ...]  # of the time column, then of those that divide it

    @property
    def feature(self) -> Feature:
        return self.features[self.places[0]]

    @property
    def name(self) -> str:
        return " and ".join(self.features[place].name for place in self.places)

    @cached_property
    def divisions(self) -> dict[str, int]:
        """The place of the month, quarter, day or hour."""
        return {division_of(self.features[place].name, self.features[place].levels): place for place in self.places[1:]}

    @cached_property
    def kind(self) -> str:
        """One of date, unix, year and counter. A year, a month and a day together are a date."""
        if self.feature.kind == "date" or "day" in self.divisions:
            return "date"
        low, high = self.feature.low, self.feature.high
        if low >= _YEARS[0] and high <= _YEARS[1] and (self.divisions or self._is_named_time or high - low < 400):
            return "year"
        return "unix" if low > _YEARS[1] and self._is_named_time else "counter"

    @property
    def _is_named_time(self) -> bool:
        return holds_time(self.feature.name, np.array([self.feature.low, self.feature.high]), alone=False)

    @property
    def has_calendar(self) -> bool:
        return self.kind in ("date", "unix")

    @cached_property
    def per_day(self) -> float:
        """How many units of `time` make a day of the calendar."""
        if self.kind == "unix":
            return DAY * 1000.0 ** np.floor(np.log10(self.feature.low / 1e8) / 3)
        return DAY / SECONDS_IN[self.feature.unit or "days"]

    @cached_property
    def _origin(self) -> float:
        """The day, counted from 1970, on which `time` is 0."""
        if not self.feature.origin:
            return 0.0
        return float((np.datetime64(self.feature.origin, "ms") - _EPOCH) / np.timedelta64(1, "D"))

    @cached_property
    def time(self) -> Expression:
        time = input_at(self.places[0])
        if "day" in self.divisions:
            time = _days_since_1970(time, self.count("month"), self.count("day"))
        elif "month" in self.divisions:
            time += (self.count("month") - 1) / 12
        elif "quarter" in self.divisions:
            time += (self.count("quarter") - 1) / 4
        return time + self.count("hour") / (24 / self.per_day) if "hour" in self.divisions else time

    @cached_property
    def days(self) -> Expression:
        """Since 1970."""
        return self.time / self.per_day + self._origin

    @property
    def days_from_midnight(self) -> Expression:
        """As `days`, but for a whole number of them."""
        return self.time / self.per_day + self._origin % 1

    def count(self, division: str) -> Expression:
        """The number of a month, quarter, day or hour, whether its column has numbers or names."""
        place = self.divisions[division]
        if not (levels := self.features[place].levels):
            return input_at(place)
        return total(place_of(level) * call("equals", input_at(place), number) for number, level in enumerate(levels))

    def times(self, x: Floats) -> Floats:
        return next(evaluate([self.time], x))

    def decode(self, times: Floats) -> np.ndarray:
        """For an axis: moments where there is a calendar, and else the numbers themselves."""
        if not self.has_calendar:
            return times
        return _EPOCH + np.round((times / self.per_day + self._origin) * DAY * 1e3).astype("timedelta64[ms]")

    def encode(self, moments: np.ndarray) -> Floats:
        """The times of moments of the calendar."""
        since_1970 = (moments - _EPOCH) / np.timedelta64(1, "ms")
        return (since_1970 - round(self._origin * DAY * 1e3)) * (self.per_day / DAY) / 1e3

    def texts(self, times: Floats) -> list[str]:
        if self.has_calendar:
            return [text.replace("T", " ") for text in np.datetime_as_string(self.decode(times), unit="auto").tolist()]
        counts = [divmod(round(time * 12), 12) for time in times.tolist()]
        if "month" in self.divisions:
            return [f"{year}-{months + 1:02}" for year, months in counts]
        if "quarter" in self.divisions:
            return [f"{year} Q{months // 3 + 1}" for year, months in counts]
        return [f"{time:.10g}" for time in times]

    def text(self, time: float) -> str:
        return self.texts(np.array([time]))[0]

    def columns(self, times: Floats) -> dict[str, np.ndarray]:
        """These times as the table has them."""
        if not self.divisions:
            is_whole = self.kind != "date" and np.all(times % 1 == 0) and np.all(np.abs(times) < 2**63)
            values = self.decode(times) if self.kind == "date" else times.astype(np.int64) if is_whole else times
            return {self.feature.name: values}
        if self.kind == "year":
            first, months = np.divmod(np.round(times * 12).astype(int), 12)
            counts = {"month": months + 1, "quarter": months // 3 + 1}
        else:
            # Hours that run from 1 to 24 end their day.
            ends_day = "hour" in self.divisions and self.features[self.divisions["hour"]].high == 24
            moments = self.decode(times) - np.timedelta64(int(ends_day), "h")
            days, months = moments.astype("datetime64[D]"), moments.astype("datetime64[M]")
            first = days.astype("datetime64[ms]") if self.feature.kind == "date" else months.astype(int) // 12 + 1970
            counts = {
                "month": months.astype(int) % 12 + 1,
                "day": (days - months).astype(int) + 1,
                "hour": (moments - days) // np.timedelta64(1, "h") + ends_day,
            }
        columns = {self.feature.name: first}
        for division, place in self.divisions.items():
            feature, values = self.features[place], counts[division]
            spelling = {place_of(level): level for level in feature.levels}
            columns[feature.name] = np.array([spelling.get(n, str(n)) for n in values]) if spelling else values
        return columns


def _days_since_1970(year: Expression, month: Expression, day: Expression) -> Expression:
    """By the Gregorian calendar. Years are counted from March, so that a leap day comes last."""
    months = call("mod", month + 9, 12)
    years = year - call("floor", months / 10)
    leap_days = call("floor", years / 4) - call("floor", years / 100) + call("floor", years / 400)
    return 365 * years + leap_days + call("floor", (153 * months + 2) / 5) + day - 719_469
