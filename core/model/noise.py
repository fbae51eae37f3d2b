"""What residuals show of the noise: an uneven spread, a skew, or neighbours that err alike.

Each test goes by ranks or leaves out the extremes, so that one slip does not change the method.
"""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from core.model.uncertainty import NORMAL_SCORES, Spread
from core.support.arrays import Floats

FEWEST_ROWS = 16  # with fewer, nothing can be told of the noise
_FEWEST_ROWS_FOR_QUANTILES = 40
_RISES_FROM, _BENDS_FROM = 2.6, 17.0  # a z score, and a χ² with 3 degrees of freedom: p = 0.01 and 0.0007
_SKEWED_FROM = 3.1
_KNOTS_TRIED = (2, 3, 5, 8)
_ROWS_PER_KNOT = 12
_SCORING_STEPS = 8

Drivers = Mapping[int | None, Floats]  # what a spread may follow: a feature by its place, or None for the prediction


def is_uneven(residuals: Floats, drivers: Drivers) -> bool:
    """Whether the residuals' sizes follow any driver: Spearman's test, and one for a hump or a dip."""
    sizes = _centred_ranks(np.abs(residuals - np.median(residuals)))
    if not sizes.any():
        return False
    sizes /= sizes.std()
    allowance = 2 * math.log(len(drivers))  # for having tried several
    for values in drivers.values():
        shapes, triangle = np.linalg.qr(np.vander(_centred_ranks(values), 4, increasing=True))
        scores = (sizes @ shapes)[1:] * (np.abs(triangle.diagonal()[1:]) > 1e-8)
        if scores[0] ** 2 > _RISES_FROM**2 + allowance or scores @ scores > _BENDS_FROM + allowance:
            return True
    return False


def fit_spread(sizes: Floats, drivers: Drivers) -> Spread | None:
    """The spread whose values are these sizes on average, with as many knots as BIC allows."""
    sizes = np.maximum(sizes, 1e-6 * sizes.mean())
    fits = [_with_knots(sizes, *form) for form in _forms(drivers, len(sizes))]
    return min(fits, key=lambda fit: fit[0])[1] if fits else None


def is_skewed(residuals: Floats) -> bool:
    if len(residuals) < _FEWEST_ROWS_FOR_QUANTILES:
        return False
    inner = np.sort(residuals)[1:-1]
    inner = inner - inner.mean()
    return bool(inner.any() and abs(np.mean(inner**3)) / inner.std() ** 3 > _SKEWED_FROM * math.sqrt(6 / len(inner)))


def has_odd_tails(residuals: Floats) -> bool:
    """Whether a normal 95% interval would plainly hold too many or too few of them."""
    inside = np.mean(np.abs(residuals) < 1.96 * residuals.std())
    return bool(abs(inside - 0.95) > max(0.012, 3.3 * math.sqrt(0.95 * 0.05 / len(residuals))))


def quantiles_of(residuals: Floats) -> tuple[float, ...]:
    """At `NORMAL_SCORES`. Beyond the extreme rows, each tail goes on as its outer tenth does."""
    from scipy.special import ndtri

    ordered, count = np.sort(residuals), len(residuals)
    scores = ndtri(np.arange(1, count + 1) / (count + 1))
    quantiles, tenth = np.interp(NORMAL_SCORES, scores, ordered), max(count // 10, 2)
    for end, inner in ((0, tenth), (-1, -1 - tenth)):
        slope = (ordered[end] - ordered[inner]) / (scores[end] - scores[inner])
        beyond = scores[-1] < NORMAL_SCORES if end else scores[0] > NORMAL_SCORES
        quantiles[beyond] += slope * (NORMAL_SCORES[beyond] - scores[end])
    return tuple(quantiles.tolist())


def serial_score(ordered: Floats, parameters: float) -> float:
    """A z score for how much neighbours err alike. A fit makes them differ a little, which is allowed for."""
    ranks = _centred_ranks(ordered)
    return float((_lag_one(ranks) + parameters / len(ranks)) * math.sqrt(len(ranks))) if ranks.any() else 0.0


def serial_correlation(ordered: Floats, parameters: float) -> float:
    """ρ of AR(1) errors. Residuals understate it, by about (1 + 3ρ)/n and (1 + ρ)/n for each further smooth term."""
    count, measured = len(ordered), _lag_one(ordered - ordered.mean())
    corrected = measured + (1 + 3 * measured + (min(parameters, 6) - 1) * (1 + measured)) / count
    return float(np.clip(corrected, 0.0, 1 - 4 / count))


def _lag_one(centred: Floats) -> float:
    return float(centred[1:] @ centred[:-1] / (centred @ centred))


def _centred_ranks(values: Floats) -> Floats:
    """From −1 to 1, with ties sharing theirs."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (2 * counts.cumsum() - counts)[places] / len(values) - 1


def _forms(drivers: Drivers, rows: int) -> Iterator[tuple[int | None, bool, Floats, Floats]]:
    """Each way to lay knots: the driver, whether on its logarithm, the rows' places and the knots."""
    for feature, values in drivers.items():
        for on_logs in (False, True) if values.min() > 0 else (False,):
            places, tried = np.log(values) if on_logs else values, 1
            for count in (count for count in _KNOTS_TRIED if count == 2 or count * _ROWS_PER_KNOT <= rows):
                knots = np.unique(np.quantile(places, np.linspace(0, 1, count), method="nearest"))
                if len(knots) > tried:
                    tried = len(knots)
                    yield feature, on_logs, places, knots


def _with_knots(
    sizes: Floats, feature: int | None, on_logs: bool, places: Floats, knots: Floats
) -> tuple[float, Spread]:
    """A gamma regression with a log link, whose scoring steps all share one least-squares problem."""
    hats = np.array([np.interp(places, knots, unit) for unit in np.eye(len(knots))])
    to_step = np.linalg.solve(hats @ hats.T, hats)
    logs = to_step @ np.log(sizes)
    for _ in range(_SCORING_STEPS):
        logs += np.clip(to_step @ (sizes * np.exp(-logs @ hats) - 1), -1, 1)
    # The size of a normal error has a shape of about 1.75, and twice that makes a χ² of the deviance.
    bic = 3.5 * float(np.sum(logs @ hats + sizes * np.exp(-logs @ hats))) + len(knots) * math.log(len(sizes))
    return bic, Spread(feature=feature, on_logs=on_logs, knots=tuple(knots.tolist()), log_sds=tuple(logs.tolist()))
