"""Held-out probabilities, laid out for looking at: ROC, precision and recall, and calibration."""

from dataclasses import dataclass

import numpy as np

from core.dataset.rows import sample_places
from core.model.fitted import Fitted
from core.objective.losses.logistic import ClassLoss
from core.objective.metrics import Ranked
from core.support.arrays import Floats

_MOST_ROWS = 100_000  # more would draw the same curves
_MOST_THRESHOLDS = 120  # from each side's rows
_MOST_BINS, _ROWS_PER_BIN = 10, 15


@dataclass(frozen=True, eq=False)
class Rates:
    """What calling a row positive from each threshold on gives."""

    thresholds: Floats
    false_alarms: Floats  # the share of negative rows called positive
    recall: Floats
    precision: Floats  # NaN where no row is called positive


@dataclass(frozen=True, eq=False)
class OneAgainstRest:
    """How well one class's probability tells it from all others."""

    label: str
    positives: Ranked
    negatives: Ranked
    promised: Floats  # the mean probability in each bin of rows
    observed: Floats  # the share of the bin that has the class

    @classmethod
    def of(cls, label: str, probability: Floats, is_positive: np.ndarray, weights: Floats | None) -> "OneAgainstRest":
        positives, negatives = (Ranked(probability, weights, among) for among in (is_positive, ~is_positive))
        return cls(label, positives, negatives, *_calibration(probability, is_positive, weights))

    @property
    def share(self) -> float:
        return self.positives.total / (self.positives.total + self.negatives.total)

    def at(self, thresholds: Floats) -> Rates:
        found, mistaken = (each.total - each.below(thresholds) for each in (self.positives, self.negatives))
        with np.errstate(invalid="ignore"):
            precision = found / (found + mistaken)
        return Rates(thresholds, mistaken / self.negatives.total, found / self.positives.total, precision)

    def curve(self) -> Rates:
        """From calling no row positive to calling them all."""
        ranks = np.linspace(0, 1, _MOST_THRESHOLDS)
        corners = [
            each.values[(ranks * (len(each.values) - 1)).round().astype(int)]
            for each in (self.positives, self.negatives)
        ]
        return self.at(np.unique(np.concatenate([*corners, [np.inf]]))[::-1])


def held_out_classes(fit: Fitted) -> tuple[Floats, list[OneAgainstRest]]:
    """The confusion matrix at the fit's threshold, and the curves, which no threshold changes."""
    loss, (rows, predicted) = fit.yardstick, fit.held_out
    assert isinstance(loss, ClassLoss)
    sample = sample_places(len(rows), _MOST_ROWS)
    drawn, probabilities = rows[sample], loss.probabilities(predicted[..., sample])
    return loss.confusion(predicted, rows.y, rows.weights), against_rest(
        probabilities, drawn.y, drawn.weights, loss.classes
    )


def against_rest(
    probabilities: Floats, y: Floats, weights: Floats | None, classes: tuple[str, ...]
) -> list[OneAgainstRest]:
    """For the positive class of two, or for each of more. A class that these rows lack is left out."""
    numbers = [1] if len(classes) == 2 else range(len(classes))
    return [
        OneAgainstRest.of(classes[number], probabilities[number], y == number, weights)
        for number in numbers
        if 0 < np.count_nonzero(y == number) < len(y)
    ]


def _calibration(probability: Floats, is_positive: np.ndarray, weights: Floats | None) -> tuple[Floats, Floats]:
    """Bins of equal width, each joined to the next until it has rows enough to show a share."""
    bins = np.minimum((probability * _MOST_BINS).astype(np.intp), _MOST_BINS - 1)
    joined, number, waiting = np.zeros(_MOST_BINS, dtype=np.intp), 0, 0
    for place, count in enumerate(np.bincount(bins, minlength=_MOST_BINS)):
        joined[place], waiting = number, waiting + count
        if waiting >= _ROWS_PER_BIN:
            number, waiting = number + 1, 0
    bins = np.minimum(joined, max(number - 1, 0))[bins]
    weights = np.ones(len(bins)) if weights is None else weights
    totals = np.bincount(bins, weights)
    return np.bincount(bins, weights * probability) / totals, np.bincount(bins, weights * is_positive) / totals
