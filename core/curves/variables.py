"""What an additive model is a function of: each feature, and a date's month, weekday and hour."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.curves.expression import Expression, call, input_at
from core.curves.spline import input_name
from core.dataset.features import SECONDS_IN, Feature

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
TIMES = " × "  # between the two names of a product
_DAY = SECONDS_IN["days"]
_FIRST_WEEKDAY = 3  # 1970 began on a Thursday
_HALF_SECOND = 0.5 / _DAY  # keeps rounding from putting 9:00 into the hour before


@dataclass(frozen=True)
class Variable:
    part: str  # its name as a person knows it, and the part of the model that its terms make up
    name: str  # in the name of a term
    expression: Expression
    place: int  # of its feature
    levels: tuple[str, ...] = ()
    is_calendar: bool = False


def variables_of(features: Sequence[Feature]) -> list[Variable]:
    plain = [
        Variable(feature.name, input_name(feature), input_at(place), place, feature.levels)
        for place, feature in enumerate(features)
    ]
    dates = [(feature, place) for place, feature in enumerate(features) if feature.kind == "date"]
    return plain + [variable for date in dates for variable in _calendar(*date)]


def _calendar(date: Feature, place: int) -> list[Variable]:
    """A cycle counts once the dates span enough of it to tell it from the trend."""
    per_day = _DAY / SECONDS_IN[date.unit]
    origin = (np.datetime64(date.origin) - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    days = input_at(place) / per_day + (float(origin) + _HALF_SECOND)
    cycles = [
        ("month", 360, call("month", days), ()),
        ("weekday", 13, call("mod", call("floor", days) + _FIRST_WEEKDAY, 7), WEEKDAYS),
        ("hour", 1.9, call("floor", 24 * call("mod", days, 1)), ()),
    ]
    return [
        Variable(f"{cycle} of {date.name}", f"{cycle} of {date.name}", expression, place, levels, is_calendar=True)
        for cycle, fewest_days, expression, levels in cycles
        if (date.high - date.low) / per_day >= fewest_days
    ]
