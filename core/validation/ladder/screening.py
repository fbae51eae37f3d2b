"""Which terms the residuals ask for. A score test estimates what each would add to the evidence, without a fit."""

from collections.abc import Sequence

import numpy as np

from core.support.arrays import Floats, Indices
from core.validation.ladder.ridge import Ridge

_SIZES = np.array([3.0, 15.0, 100.0, 1000.0])  # the variances tried, in units of one coefficient's squared error


def single_gains(ridge: Ridge, sketches: Sequence[Floats]) -> Floats:
    """For each table of columns, (columns, all rows), by itself."""
    constant = np.ones_like(sketches[0][:1])
    return _gains(ridge, _on_training(ridge, [constant]), _on_training(ridge, sketches))[0][0]


def pair_gains(ridge: Ridge, sketches: Sequence[Floats], leading: int) -> tuple[Floats, Floats]:
    """For the product of each of the first few tables with each table: the gain, and the variance that gives it."""
    tables = _on_training(ridge, sketches)
    return _gains(ridge, tables[:leading], tables)


def unevenness(ridge: Ridge, columns: Floats) -> float:
    """How much larger than elsewhere the residuals are where these columns are large. It is at least 1."""
    reach = np.einsum("ij,ij->j", columns, columns)[ridge.training]
    expected = ridge.noise * np.sum(ridge.curvatures @ reach)
    return max(float(np.sum(ridge.slopes**2 @ reach) / expected), 1.0) if expected else 1.0


def _on_training(ridge: Ridge, sketches: Sequence[Floats]) -> list[Floats]:
    return [sketch.take(ridge.training, axis=1).astype(np.float32, copy=False) for sketch in sketches]


def _gains(ridge: Ridge, some: Sequence[Floats], every: Sequence[Floats]) -> tuple[Floats, Floats]:
    left, right = np.vstack(some), np.vstack(every)
    left_squares, right_squares = left**2, right**2
    information = ridge.curvatures.sum(axis=1).mean()
    gains = np.zeros((len(_SIZES), len(left), len(right)), dtype=np.float32)
    for slopes, curvatures in zip(ridge.slopes, ridge.curvatures, strict=True):
        residuals = slopes / np.sqrt(ridge.noise * information)
        # Half the rows' own squared residuals, so that one wild row cannot ask for a term.
        spreads = (residuals**2 + curvatures / information) / 2
        scores = (left * residuals.astype(np.float32)) @ right.T
        variances = (left_squares * spreads.astype(np.float32)) @ right_squares.T
        for gain, size in zip(gains, _SIZES.tolist(), strict=True):
            gain += (size * scores**2 / (1 + size * variances) - np.log1p(size * variances)) / 2
    gains = np.add.reduceat(np.add.reduceat(gains, _starts(some), axis=1), _starts(every), axis=2)
    return gains.max(axis=0).astype(np.float64), _SIZES[gains.argmax(axis=0)] * ridge.noise / information


def _starts(tables: Sequence[Floats]) -> Indices:
    return np.cumsum([0, *map(len, tables)])[:-1]
