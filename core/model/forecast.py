"""The next periods of a series."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd

from core.errors import InputError
from core.model.intervals import LEVEL, bands
from core.model.model import Model
from core.support.arrays import Floats

MOST_PERIODS = 100_000
_LAST_MOMENT = np.datetime64("9999-12-31")


@dataclass(frozen=True, eq=False)
class Forecast:
    time_name: str
    target: str
    columns: pd.DataFrame  # the time, as the table had it
    times: np.ndarray  # the same, for an axis
    predicted: Floats
    band: tuple[Floats, Floats] | None  # for a new row
    level: float

    @property
    def table(self) -> pd.DataFrame:
        low, high = self.band or (np.nan, np.nan)
        return self.columns.assign(prediction=self.predicted, prediction_low=low, prediction_high=high)


def why_no_forecast(model: Model) -> str:
    remedy = "Use predict, with a row for each time that you want."
    if model.horizon is None:
        return f"This model does not record a series' last moment and step. Fit one on dates, years or steps. {remedy}"
    if others := [each.name for place, each in enumerate(model.features) if place not in model.horizon.places]:
        return f"A forecast would need the future values of {', '.join(map(repr, others))}. {remedy}"
    return ""


def forecast(model: Model, periods: int | None = None, level: float = LEVEL) -> Forecast:
    """By default about two turns of the season, or a quarter of the history if that is less."""
    if reason := why_no_forecast(model):
        raise InputError(reason)
    assert model.horizon
    periods = model.horizon.periods if periods is None else periods
    if not (isinstance(periods, Integral) and 1 <= periods <= MOST_PERIODS):
        raise InputError(f"The number of periods must be a whole number from 1 to {MOST_PERIODS:,}, not {periods}.")
    clock = model.horizon.clock(model.features)
    times = model.horizon.next_times(model.features, periods)
    if clock.has_calendar and times[-1] > clock.encode(np.array(_LAST_MOMENT)):
        raise InputError(f"{periods:,} periods reach past the year 9999. Ask for fewer.")
    columns = pd.DataFrame(clock.columns(times))
    x = model.encode(columns)
    band = bands(model, x, level).prediction
    return Forecast(clock.name, model.target, columns, clock.decode(times), model.evaluate(x), band, level)
