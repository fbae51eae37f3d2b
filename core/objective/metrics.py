"""How well predictions match a target."""

from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from core.support.arrays import EPSILON, Floats, Indices


class Scores(Struct, frozen=True, omit_defaults=True, tag_field="kind", tag="number"):
    mse: float
    r2: float | None  # None where y does not vary
    mae: float | None = None
    deviance: float | None = None  # the mean Poisson deviance, for counts

    @classmethod
    def of(cls, mse: float, variance: float, mae: float | None = None) -> "Scores":
        r2 = float(1 - mse / variance) if variance else None
        return cls(float(mse), 0.0 if r2 and abs(r2) < 1e-14 else r2, mae)

    @classmethod
    def of_rows(cls, predicted: Floats, y: Floats, weights: Floats | None = None, *, centred: bool = True) -> "Scores":
        """Through the origin R² is not `centred`, as is the convention."""
        errors, centre = predicted - y, np.average(y, weights=weights) if centred else 0.0
        mse, variance, mae = (np.average(each, weights=weights) for each in (errors**2, (y - centre) ** 2, abs(errors)))
        return cls.of(mse, variance, float(mae))

    @property
    def rmse(self) -> float:
        return self.mse**0.5

    def as_json(self) -> dict[str, float | None]:
        of_counts = {} if self.deviance is None else {"deviance": self.deviance}
        return {"mse": self.mse, "rmse": self.rmse, "mae": self.mae, "r2": self.r2, **of_counts}

    def as_shown(self) -> dict[str, float | None]:
        """Under the names that a person reads, the most telling first."""
        of_counts = {} if self.deviance is None else {"Deviance": self.deviance}
        return {"R²": self.r2, **of_counts, "RMSE": self.rmse, "MAE": self.mae, "MSE": self.mse}


class ClassScores(Struct, frozen=True, tag_field="kind", tag="classes"):
    """Of two classes, precision, recall, F1 and AUC are the positive one's. Of more, they are the classes' mean."""

    log_loss: float
    accuracy: float
    baseline_accuracy: float  # of always guessing the commonest class
    precision: float
    recall: float
    f1: float
    auc: float | None  # None where the rows have one class only

    @classmethod
    def of_rows(cls, probabilities: Floats, guesses: Indices, y: Floats, weights: Floats | None) -> "ClassScores":
        """`probabilities` is (classes, rows)."""
        counts = confusion(guesses, y, len(probabilities), weights)
        right, actual, guessed = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
        judged = [1] if len(counts) == 2 else np.flatnonzero(actual + guessed).tolist()
        areas = [area_under_roc(probabilities[k], y == k, weights) for k in judged if 0 < actual[k] < actual.sum()]

        def mean_share(part: Floats, whole: Floats) -> float:
            return float(np.mean([part[k] / whole[k] if whole[k] else 0.0 for k in judged]))

        return cls(
            log_loss=float(np.average(surprise(of_own_class(probabilities, y)), weights=weights)),
            accuracy=float(right.sum() / actual.sum()),
            baseline_accuracy=float(actual.max() / actual.sum()),
            precision=mean_share(right, guessed),
            recall=mean_share(right, actual),
            f1=mean_share(2 * right, actual + guessed),
            auc=float(np.mean(areas)) if areas else None,
        )

    def as_json(self) -> dict[str, float | None]:
        return asdict(self)

    def as_shown(self) -> dict[str, float | None]:
        return {
            "Accuracy": self.accuracy,
            "Always the commonest": self.baseline_accuracy,
            "Precision": self.precision,
            "Recall": self.recall,
            "F1": self.f1,
            "Log loss": self.log_loss,
            "AUC": self.auc,
        }


AnyScores = Scores | ClassScores


def of_own_class(values: Floats, y: Floats) -> Floats:
    """From (..., classes, rows), each row's value for the class that it has."""
    return values[..., y.astype(np.intp), np.arange(len(y))]


def surprise(probability: Floats) -> Floats:
    """−log p, kept finite where p has rounded to 0."""
    return -np.log(np.maximum(probability, EPSILON))


def confusion(guesses: Indices, y: Floats, classes: int, weights: Floats | None) -> Floats:
    """The rows' weight by (actual class, guessed class)."""
    cells = y.astype(np.intp) * classes + guesses
    return np.bincount(cells, weights, minlength=classes**2).reshape(classes, classes).astype(np.float64)


def area_under_roc(probability: Floats, is_positive: np.ndarray, weights: Floats | None) -> float:
    """The chance that a positive row has a higher probability than a negative one. A tie counts as half."""
    positives, negatives = (Ranked(probability, weights, among) for among in (is_positive, ~is_positive))
    beaten = (negatives.below(positives.values, "left") + negatives.below(positives.values, "right")) / 2
    return float(np.average(beaten, weights=positives.weights) / negatives.total)


class Ranked:
    """Some rows' values in order, to tell how much of their weight lies below any threshold."""

    def __init__(self, values: Floats, weights: Floats | None, among: np.ndarray) -> None:
        values = values.compress(among)
        self.values = np.sort(values)
        self.weights = None if weights is None else weights.compress(among)[np.argsort(values)]
        self.total = float(len(values) if self.weights is None else self.weights.sum())

    def below(self, thresholds: Floats, side: Literal["left", "right"] = "left") -> Floats:
        """`right` includes the rows that equal a threshold."""
        counts = self.values.searchsorted(thresholds, side)
        return counts.astype(np.float64) if self.weights is None else np.append(0.0, self.weights.cumsum())[counts]
