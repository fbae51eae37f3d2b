"""How well predictions match a target."""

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
        centre = np.average(y, weights=weights) if centred else 0.0
        variance = np.average((y - centre) ** 2, weights=weights)
        errors = abs(predicted - y)
        mae = float(np.average(errors, weights=weights))
        return cls.of(np.average(np.square(errors, out=errors), weights=weights), variance, mae)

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
    def of_rows(
        cls, predicted: Floats, counts: Floats, log_loss: float, y: Floats, weights: Floats | None
    ) -> "ClassScores":
        """`predicted` is as `Loss.predict` gives it, and `counts` is the confusion matrix."""
        right, actual, guessed = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
        judged = [1] if len(counts) == 2 else np.flatnonzero(actual + guessed).tolist()
        areas = [
            area_under_roc(predicted if predicted.ndim == 1 else predicted[k], y == k, weights)
            for k in judged
            if 0 < actual[k] < actual.sum()
        ]

        def mean_share(part: Floats, whole: Floats) -> float:
            return float(np.mean([part[k] / whole[k] if whole[k] else 0.0 for k in judged]))

        return cls(
            log_loss=log_loss,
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
            "Baseline accuracy": self.baseline_accuracy,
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
    logs = np.maximum(probability, EPSILON)
    return np.negative(np.log(logs, out=logs), out=logs)


def area_under_roc(probability: Floats, is_positive: np.ndarray, weights: Floats | None) -> float:
    """The chance that a positive row has a higher probability than a negative one. A tie counts as half."""
    return Ranked(probability, weights, is_positive).share_above(Ranked(probability, weights, ~is_positive))


class Ranked:
    """Some rows' values in order, to tell how much of their weight lies below any threshold."""

    def __init__(self, values: Floats, weights: Floats | None, among: np.ndarray) -> None:
        self.values = values.compress(among)
        self.weights = None if weights is None else weights.compress(among)[np.argsort(self.values)]
        self.values.sort()
        self.total = float(len(self.values) if self.weights is None else self.weights.sum())

    def below(self, thresholds: Floats) -> Floats:
        return self._weight_of_first(self.values.searchsorted(thresholds))

    def share_above(self, others: "Ranked") -> float:
        """Of all pairs of one of these rows and one of the others. A tie counts as half."""
        places = others.values.searchsorted(self.values)
        beaten = others._weight_of_first(places)
        tied = np.flatnonzero(others.values.take(places, mode="clip") == self.values)
        beaten[tied] = (
            beaten[tied] + others._weight_of_first(others.values.searchsorted(self.values[tied], "right"))
        ) / 2
        return float(np.average(beaten, weights=self.weights) / others.total)

    def _weight_of_first(self, counts: Indices) -> Floats:
        return counts.astype(np.float64) if self.weights is None else np.append(0.0, self.weights.cumsum())[counts]
