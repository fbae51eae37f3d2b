"""A fitted series taken apart: its history, trend, seasons and residuals."""

from dataclasses import dataclass

import numpy as np

from core.curves.basis import Basis
from core.curves.clock import Clock
from core.curves.season import SEASON, WEEKDAYS, YEAR, adjective, usual_step
from core.curves.trend import TREND
from core.dataset.rows import Rows, sample_places
from core.dataset.time import MONTHS, counter_periods
from core.model.model import Model
from core.objective.losses.squared import SquaredLog
from core.support.arrays import Floats

_SEASON_PARTS = {f"{adjective(name)} {SEASON}" for name in ("year", "week", "day")}
_MOST_ON_A_LINE, _MOST_MARKERS = 10_000, 800
_POINTS_OF_A_SEASON, _ROWS_FOR_SEASONS = 400, 20_000


@dataclass(frozen=True, eq=False)
class Timeline:
    """In time order. Where there are too many rows to draw, they are a sample."""

    time_name: str
    target: str
    times: np.ndarray
    y: Floats
    fitted: Floats
    trend: Floats | None  # None where it is the fitted curve itself
    is_test: np.ndarray
    rows: int  # that those drawn stand for
    is_one_per_moment: bool

    @property
    def is_thinned(self) -> bool:
        return len(self.y) < self.rows

    @property
    def residuals(self) -> Floats:
        return self.y - self.fitted


@dataclass(frozen=True, eq=False)
class Profile:
    """One turn of a season."""

    name: str  # "yearly season"
    unit: str  # of the effect
    places: Floats
    effects: Floats
    ticks: dict[float, str]  # none for plain numbers
    along: str  # what the places are


def is_seasonal(model: Model | None) -> bool:
    """Whether it is a trend with any seasons, and not an ordinary curve."""
    return bool(model and model.horizon and model.curve.name == "seasonal")


def season_parts(model: Model) -> list[str]:
    return [part for part in dict.fromkeys(_parts(model)) if part in _SEASON_PARTS or part.endswith(f"-step {SEASON}")]


def timeline(model: Model, training: Rows, test: Rows, latest: int | None = None) -> Timeline:
    """Of all the rows, or of the latest so many."""
    clock = _clock(model)
    x, y = np.hstack([training.x, test.x]), np.append(training.y, test.y)
    times = clock.times(x)
    order = np.argsort(times, kind="stable")[-(latest or 0) :]
    if len(order) > _MOST_ON_A_LINE or not np.all(np.diff(times[order]) > 0):
        order = order[sample_places(len(order), _MOST_MARKERS)]
    x, times = x[:, order], times[order]
    return Timeline(
        time_name=clock.name,
        target=model.target,
        times=clock.decode(times),
        y=y[order],
        fitted=model.evaluate(x),
        trend=_trend(model, x),
        is_test=order >= len(training),
        rows=min(len(y), latest or len(y)),
        is_one_per_moment=bool(np.all(np.diff(times) > 0)),
    )


def profiles(model: Model, training: Rows) -> list[Profile]:
    """Each season over its latest turn, as its distance from the trend. A week includes the hours of its days."""
    clock, found = _clock(model), []
    x = training.sample(_ROWS_FOR_SEASONS).x
    x = x[:, np.argsort(clock.times(x), kind="stable")]
    for part in season_parts(model):
        places, along, ticks = _places_in_turn(clock, clock.times(x), part.removesuffix(f" {SEASON}"))
        places, last = np.unique(places[::-1], return_index=True)
        shown = slice(None, None, -(-len(places) // _POINTS_OF_A_SEASON))
        wanted = [part, f"daily {SEASON}"] if part == f"weekly {SEASON}" else [part]
        effects = _sum_of(model, x[:, -1 - last[shown]], np.isin(_parts(model), wanted))
        effects -= effects.mean()
        is_share = isinstance(model.loss, SquaredLog) or model.loss.name == "poisson"
        effects, unit = (100 * np.expm1(effects), "%") if is_share else (effects, model.target)
        found.append(Profile(part, unit, places[shown], effects, ticks, along))
    return found


def _clock(model: Model) -> Clock:
    assert model.horizon
    return model.horizon.clock(model.features)


def _parts(model: Model) -> list[str]:
    return [term.part for term in model.curve.terms] if isinstance(model.curve, Basis) else []


def _sum_of(model: Model, x: Floats, terms: np.ndarray) -> Floats:
    return model.curve.raw(model.parameters * terms, x)


def _trend(model: Model, x: Floats) -> Floats | None:
    """With everything else at its mean."""
    is_trend = np.isin(_parts(model), ["", TREND])
    if is_trend.all():
        return None
    return model.loss.predict(_sum_of(model, x, is_trend) + _sum_of(model, x, ~is_trend).mean())


def _places_in_turn(clock: Clock, times: Floats, season: str) -> tuple[Floats, str, dict[float, str]]:
    months = {float(number): name.capitalize() for number, name in enumerate(MONTHS)}
    if clock.kind == "year":
        return np.round(times * 12, 1) % 12, "", months
    if clock.kind == "counter":
        named = {adjective(name): steps for name, steps in counter_periods(clock.feature.name).items()}
        period = named.get(season) or int(season.removesuffix("-step")) * usual_step(np.unique(times))
        return np.floor(times % period), f"{clock.feature.name} mod {period:g}", {}
    moments = clock.decode(times)
    days = (moments - np.datetime64("1969-12-29")) / np.timedelta64(1, "D")  # a Monday
    if season == "daily":
        return np.round(days * 24, 2) % 24, "hour of the day", {}
    if season == "weekly":
        return np.round(days % 7, 3), "", {float(number): name[:3] for number, name in enumerate(WEEKDAYS)}
    if np.median(np.diff(np.unique(times))) >= 28 * clock.per_day:
        return moments.astype("datetime64[M]").astype(int) % 12.0, "", months
    return (moments.astype("datetime64[D]") - moments.astype("datetime64[Y]")).astype(int) * 12 / YEAR, "", months
