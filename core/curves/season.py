"""The terms of a season: sines and cosines of the year or the day, and a shift for each weekday."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.curves.basis import Term
from core.curves.clock import Clock
from core.curves.expression import Expression, call, evaluate
from core.dataset.rows import Rows
from core.dataset.serial import repeating_period
from core.dataset.time import counter_periods
from core.support.arrays import Floats

SEASON = "season"  # how the `part` of every such term ends
YEAR = 365.2425  # days
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_ADJECTIVES = {"year": "yearly", "week": "weekly", "day": "daily"}
_MOST_STEPS_IN_FULL, _HARMONICS_OF_MORE = 53, 12  # each week of a year can have its own height, but not each day
_MOST_SHIFTS = 24


@dataclass(frozen=True, eq=False)
class Season:
    name: str  # its word in the `season` setting, or such as "12-step"
    period: float  # in the clock's units
    terms: tuple[Term, ...]
    harmonics: tuple[int, ...]  # of each term: how often it repeats in a period; 1 for shifts


def adjective(name: str) -> str:
    return _ADJECTIVES.get(name, name)


def usual_step(moments: Floats) -> float:
    """Between distinct moments, in order, as they have lately been."""
    gaps = np.diff(moments[-400:])
    middle = np.sort(gaps)[(len(gaps) - 1) // 2]
    step = float(gaps[np.abs(gaps - middle) <= 0.15 * middle].mean())
    return float(round(step)) if np.all(gaps % 1 == 0) else float(f"{step:.12g}")


def months_per_step(clock: Clock, moments: Floats) -> int:
    """1 for a monthly series, 3 for a quarterly one, and 0 where the steps are not calendar months."""
    if not clock.has_calendar or usual_step(moments) < 29 * clock.per_day:
        return 0
    gaps = np.diff(clock.decode(moments).astype("datetime64[M]").astype(np.int64))
    return int(np.sort(gaps)[(len(gaps) - 1) // 2]) if gaps.min() > 0 else 0


def possible_seasons(clock: Clock, rows: Rows, moments: Floats) -> list[Season]:
    """Those that the steps are short enough to show, shortest first. The rows are in time order."""
    step, x = usual_step(moments), rows.x
    if clock.kind == "counter":
        periods = counter_periods(clock.feature.name)
        if not periods and (steps := repeating_period(rows.y)):
            periods = {f"{steps}-step": steps * step}
        seasons = [_season(name, period, clock.time, period, step, x) for name, period in periods.items()]
    elif clock.kind == "year":
        turn = (clock.count("month"), 12) if "month" in clock.divisions else (clock.time, 1)
        seasons = [_season("year", 1, *turn, step, x)]
    elif months := months_per_step(clock, moments):
        year = YEAR * clock.per_day
        seasons = [_season("year", year, call("month", clock.days), 12, year * months / 12, x)]
    else:
        seasons = [
            *_within_a_week(clock, step, x),
            _season("year", YEAR * clock.per_day, clock.days, YEAR, step, x),
        ]
    return [season for season in seasons if season.terms]


def _within_a_week(clock: Clock, step: float, x: Floats) -> list[Season]:
    if step > 3.5 * clock.per_day:
        return []
    weekday = call("mod", call("floor", clock.days) + 3, 7)  # 1970 began on a Thursday
    seen = np.unique(next(evaluate([weekday], x))).astype(int)
    shifts = tuple(Term(WEEKDAYS[day], call("equals", weekday, day), f"weekly {SEASON}") for day in seen[1:])
    week = Season("week", 7 * clock.per_day, shifts, (1,) * len(shifts))
    day = _season("day", clock.per_day, clock.days_from_midnight, 1, step, x)
    if not (seen.min() < 5 <= seen.max()):
        return [day, week]
    # People keep other hours at the weekend, and on the days beside it.
    days = {"weekend": call("greater", weekday, 4)} | {WEEKDAYS[n]: call("equals", weekday, n) for n in (6, 4, 0)}
    seasons = [day, week]
    for name, is_day in days.items():
        count = sum(harmonic <= (8 if name == "weekend" else 4) for harmonic in day.harmonics)
        terms = (Term(f"{name} × {t.name}", is_day * t.expression, f"weekly {SEASON}") for t in day.terms[:count])
        seasons.append(replace(week, terms=tuple(terms), harmonics=tuple(7 * each for each in day.harmonics[:count])))
    return seasons


def _season(name: str, period: float, count: Expression, turn: float, step: float, x: Floats) -> Season:
    """`count` grows by `turn` in each period."""
    part, steps = f"{adjective(name)} {SEASON}", round(period / step)
    if 2 < steps <= _MOST_SHIFTS and abs(period / step - steps) < 0.01:
        # A shop's hours leave part of the period empty, where waves would be free to swing.
        slot = call("mod", call("floor", count * (steps / turn) + 0.25), steps)
        seen = np.unique(next(evaluate([slot], x))).astype(int)
        if len(seen) < steps:
            shifts = tuple(Term(f"{name} step {place}", call("equals", slot, place), part) for place in seen[1:])
            return Season(name, period, shifts, (1,) * len(shifts))
    terms, harmonics = [], []
    for harmonic in range(1, (steps // 2 if steps <= _MOST_STEPS_IN_FULL else _HARMONICS_OF_MORE) + 1):
        angle = (2 * math.pi * harmonic / turn) * count
        terms += [Term(f"{adjective(name)} {wave} {harmonic}", call(wave, angle), part) for wave in ("cos", "sin")]
        harmonics += [harmonic, harmonic]
    return Season(name, period, tuple(terms), tuple(harmonics))
