"""Whether evenly spaced values carry their errors from step to step, whatever smooth curve lies under them."""

from collections.abc import Iterable

import numpy as np

from core.support.arrays import Floats

_FEWEST_STEPS, _MOST_STEPS = 30, 4_096
_TREND_DEGREE, _SUPPLE_DEGREE = 5, 14
_STANDARD_ERRORS = 2.5
_USUAL_PERIODS = (4, 5, 6, 7, 12, 13, 24, 48, 52)
_REPEATING = 6  # an F ratio
_LATEST_STEPS, _MOST_HARMONICS = 200, 12
_CHANCE = 0.002  # a p-value
_AS_SUPPLE = 1.5  # the ratio of two variances
_LEAST_FALL, _MOST_FALL = (0.3, 0.5), 2.6  # of the spectrum: 0 for independent noise, 1 for a random walk


def has_serial_errors(y: Floats) -> bool:
    """Independent noise is as strong at slow frequencies as at fast ones, and serial errors are stronger at slow ones.

    A smooth curve or a sine takes up only a few frequencies. A jump or a narrow peak takes up many, but only a few
    steps, so the steps must agree.
    """
    y = y[-_MOST_STEPS:]
    if len(y) < _FEWEST_STEPS or np.median(np.abs(np.diff(y, 2))) <= 1e-9 * np.ptp(y):
        return False
    if not _outlasts_a_curve(y):
        return False
    fall, error = _fall_of_spectrum(y)
    return np.clip(_STANDARD_ERRORS * error, *_LEAST_FALL) < fall < _MOST_FALL and _bends_like_a_walk(y)


def repeating_period(y: Floats, periods: Iterable[int] = _USUAL_PERIODS) -> int:
    """The number of steps after which the values rise and fall alike, or 0.

    An analysis of variance of the steps sees through any trend. A few turns, or a gentle wave, take a regression.
    """
    periods = [period for period in periods if 2 * period <= min(len(y), _MOST_STEPS)]
    ratios = {period: _repeating(_in_turns(y, period)) for period in periods if 3 * period < len(y)}
    if found := [period for period in ratios if ratios[period] > _REPEATING]:
        return max(found, key=ratios.__getitem__)
    latest = y[-max(_LATEST_STEPS, 3 * max(periods, default=0)) :]
    chances = {period: _chance_of_waves(latest, period) * len(periods) for period in periods}
    return min((period for period in periods if chances[period] < _CHANCE), key=chances.__getitem__, default=0)


def is_one_wave(y: Floats, period: int) -> bool:
    """Whether what repeats is a sine about a steady level, which is a curve like any other."""
    shape = np.cumsum(_in_turns(y, period).mean(axis=0))
    power = np.abs(np.fft.rfft(shape)[1:]) ** 2
    is_steady = abs(y[-period:].mean() - y[:period].mean()) < 0.2 * np.ptp(shape)
    return bool(is_steady and power.max() > 0.9 * power.sum())


def _in_turns(y: Floats, period: int) -> Floats:
    """The latest steps as (turns, period), each turn about its own mean."""
    turns = (min(len(y), _MOST_STEPS) - 1) // period
    steps = np.diff(y[-turns * period - 1 :]).reshape(turns, period)
    return steps - steps.mean(axis=1, keepdims=True)


def _repeating(steps: Floats) -> float:
    shape = steps.mean(axis=0)
    # What a smooth curve repeats is a slope that changes, and that never turns back.
    if np.ptp(np.sign(np.diff(shape))) == 0 or np.ptp(shape) <= 1e-9 * np.abs(steps).max():
        return 0.0
    return float(len(steps) * shape.var() / (steps.var(axis=0, ddof=1).mean() + 1e-12 * shape.var()))


def _chance_of_waves(y: Floats, period: int) -> float:
    """The p-value of the period's waves beside a stiff trend. It is 1 where a supple curve fits better than they do."""
    from scipy.special import fdtrc

    def variance(degree: int, *waves: Floats) -> float:
        return float(np.sum(_without_polynomial(y, degree, *waves) ** 2) / (len(y) - degree - 1 - len(waves)))

    degree = min(len(y) // period - 1, _TREND_DEGREE)
    angles = 2 * np.pi / period * np.arange(len(y))
    waves = [wave(order * angles) for order in range(1, _MOST_HARMONICS + 1) for wave in (np.cos, np.sin)][: period - 1]
    bare, chance = variance(degree), 1.0
    if bare <= 1e-18 * np.ptp(y) ** 2:
        return chance
    supple = variance(min(len(y) // 3, _SUPPLE_DEGREE))
    for count in {2, len(waves)}:
        left, freedom = variance(degree, *waves[:count]) + 1e-12 * bare, len(y) - degree - 1 - count
        if left < _AS_SUPPLE * supple:
            chance = min(chance, fdtrc(count, freedom, (bare * (freedom + count) / left - freedom) / count))
    return chance


def _without_polynomial(y: Floats, degree: int, *other_terms: Floats) -> Floats:
    terms = np.column_stack([np.polynomial.legendre.legvander(np.linspace(-1, 1, len(y)), degree), *other_terms])
    return y - terms @ np.linalg.lstsq(terms, y)[0]


def _outlasts_a_curve(y: Floats) -> bool:
    """Whether neighbours still err alike about a supple curve. Fitting it pulls their correlation below 0."""
    degree = min(len(y) // 5, _SUPPLE_DEGREE)
    residuals = _without_polynomial(y, degree)
    correlation = residuals[1:] @ residuals[:-1] / (residuals @ residuals + 1e-300)
    return bool(correlation > 2 / len(y) ** 0.5 - degree / len(y))


def _fall_of_spectrum(y: Floats) -> tuple[float, float]:
    """The slope of Geweke and Porter-Hudak's regression on the log periodogram, and its standard error."""
    residuals = _without_polynomial(y, _TREND_DEGREE)
    power = np.abs(np.fft.rfft(residuals * np.hanning(len(y) + 2)[1:-1])) ** 2
    first = max(3, len(y) // 40)
    slowness = -2 * np.log(np.sin(np.pi * np.arange(first, len(power)) / len(y)))
    log_power = np.log(power[first:] + 1e-300)
    kept = np.ones(len(slowness), dtype=bool)
    for _ in range(4):  # a sine's peak is left out
        centred = slowness - slowness[kept].mean()
        spread = centred[kept] @ centred[kept]
        fall = centred[kept] @ log_power[kept] / spread
        misses = log_power - fall * centred
        kept = misses < np.median(misses) + 2.5
    return float(fall), float(np.sqrt(3.0 / spread))  # π²/6 for each frequency, of which the taper joins neighbours


def _bends_like_a_walk(y: Floats) -> bool:
    """Twice the lag leaves the second differences of noise alone, and gives a walk's √2 and a smooth curve's 4."""
    near, far, farther = (np.abs(y[2 * lag :] - 2 * y[lag:-lag] + y[: -2 * lag]) for lag in (1, 2, 4))
    most = 3 * np.median(far)
    is_noise = np.minimum(far, most).mean() < 1.12 * np.minimum(near, most).mean()
    is_smooth = np.mean(farther**2) > 4 * np.mean(far**2) or np.mean(far**2) > 6 * np.mean(near**2)
    return not (is_noise or is_smooth)
