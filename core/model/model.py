"""A fitted model: an encoder, a curve with its parameters, a link, and how far to trust them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.curves.polynomial import Polynomial
from core.curves.terms import Scaling
from core.dataset.features import Feature
from core.dataset.target import Label
from core.errors import InputError
from core.model import document
from core.model.uncertainty import Size, StoredCurve, Uncertainty
from core.objective.losses import StoredLoss
from core.objective.metrics import AnyScores
from core.settings import Settings
from core.support.arrays import Floats, finite_list
from core.support.wording import counted, figure
from core.tables import ColumnFormat, find_column
from core.validation.horizon import Horizon


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """ŷ = link(curve(encoded features; parameters)). The model file holds these fields."""

    target: str
    label: str  # what it is, fit to stand in a sentence
    features: tuple[Feature, ...]
    curve: StoredCurve
    parameters: np.ndarray  # (size,), or (outputs, size)
    remainders: np.ndarray | None  # digits of a polynomial's parameters beyond float64, for expanding it
    loss: StoredLoss
    labels: tuple[Label, ...]  # `loss.classes`, in the type that the table had
    target_format: ColumnFormat
    y_spread: Size  # the target's standard deviation, on the curve's scale
    uncertainty: Uncertainty | None
    horizon: Horizon | None  # how to continue a series
    lambda_: Size
    rows: int
    status: str  # converged or unfinished
    iterations: int
    cost: Size
    gap: Size  # how far the cost is above the optimum's
    scores: dict[str, AnyScores | None]  # train, validation and test
    settings: Settings  # as asked for, `auto` included

    @property
    def degree(self) -> int | None:
        return self.curve.degree

    @property
    def classes(self) -> list[Label]:
        return sorted(self.labels)

    @property
    def term_names(self) -> list[str]:
        names = self.curve.names(self.features)[self._fitted]
        if self.loss.outputs == 1:
            return names
        return [f"{label}: {name}" for label in self.loss.classes[1:] for name in names]

    @property
    def coefficients(self) -> Floats:
        """In the user's units, intercept first. To predict, use `predict`: for years these cancel badly."""
        parameters = self.parameters
        if isinstance(self.curve, Polynomial):
            parameters = self.curve.rescaled(parameters, Scaling.none(len(self.features)), self.remainders)
        return parameters[..., self._fitted].ravel()

    @cached_property
    def std_errors(self) -> Floats | None:
        """NaN for a parameter that the data do not fix."""
        uncertainty, curve = self.uncertainty, self.curve
        if uncertainty is None or uncertainty.root is None or not uncertainty.has_errors:
            return None
        root = uncertainty.root.reshape(self.loss.outputs, curve.size, -1)
        with np.errstate(over="ignore", invalid="ignore"):
            if isinstance(curve, Polynomial):
                root = curve.terms.change_of_basis(Scaling.none(len(self.features)), curve.scaling) @ root
            errors = np.hypot.reduce(np.abs(root), axis=-1, initial=0.0)
        errors[:, list(uncertainty.without_error)] = np.nan
        return errors[:, self._fitted].ravel()

    @property
    def shortfall(self) -> str:
        """How far the model is from the optimum, in words; empty where it is the optimum."""
        optimum = self.cost - self.gap
        if self.gap**0.5 <= (1e-9 * abs(optimum)) ** 0.5 + 3e-8 * self.y_spread:
            return ""
        share = f" ({figure(100 * self.gap / optimum, 3)}%)" if optimum > 1e-9 * self.gap else ""
        return (
            f"This model is where the descent stopped, after {counted(self.iterations, 'step')}: "
            f"its cost is {figure(self.gap, 3)}{share} above the optimum."
        )

    def encode(self, data: pd.DataFrame | Mapping[str, Any]) -> Floats:
        """(features, rows)"""
        frame = _as_frame(data, self.features)
        names = [str(name) for name in frame.columns]
        return np.array(
            [each.encode(frame.iloc[:, names.index(find_column(names, each.name))]) for each in self.features]
        )

    def raw(self, x: Floats) -> Floats:
        """The curve before its link. NaN where it has no value."""
        raw = self.curve.raw(self.parameters, x)
        raw[~(np.isfinite(x).all(axis=0) & np.isfinite(raw))] = np.nan
        return raw

    def evaluate(self, x: Floats) -> Floats:
        """A number, the positive class's probability, or with more classes (classes, rows)."""
        return self.loss.predict(self.raw(x))

    def predict(self, data: pd.DataFrame | Mapping[str, Any]) -> np.ndarray:
        """A number or a class's label for each row. NaN where a value is missing that the model cannot do without."""
        predicted = self.evaluate(self.encode(data))
        return self.labelled(predicted) if self.labels else predicted

    def predict_proba(self, data: pd.DataFrame | Mapping[str, Any]) -> Floats:
        """(rows, classes), in the order of `classes`."""
        if not self.labels:
            raise InputError(
                f"{self.target!r} is a number, which has no classes to give probabilities for. Use predict."
            )
        probabilities = self.loss.probabilities(self.evaluate(self.encode(data)))
        return probabilities[[self.labels.index(label) for label in self.classes]].T

    def labelled(self, predicted: Floats) -> np.ndarray:
        """The class that each row is given, from what `evaluate` gave."""
        is_known = np.isfinite(np.atleast_2d(predicted)).all(axis=0)
        is_plain = is_known.all() and not isinstance(self.labels[0], str)
        labels = np.array(self.labels, dtype=None if is_plain else object)[self.loss.decide(predicted)]
        return labels if is_known.all() else np.where(is_known, labels, np.nan)

    def document(self) -> dict[str, Any]:
        for_reading = {"degree": self.degree, "terms": self.term_names, "coefficients": finite_list(self.coefficients)}
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return document.sealed({"target": self.target} | for_reading | fields | {"settings": self.settings.as_json()})

    def to_json(self) -> str:
        return document.as_text(self.document())

    def save(self, path: str | Path) -> None:
        try:
            Path(path).write_text(self.to_json(), encoding="utf-8")
        except OSError as error:
            raise InputError(f"The model cannot be saved as {str(path)!r}: {error.strerror}.") from error

    @property
    def _fitted(self) -> slice:
        return slice(0 if self.settings.intercept else 1, None)


def _as_frame(data: pd.DataFrame | Mapping[str, Any], features: tuple[Feature, ...]) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    names = ", ".join(repr(feature.name) for feature in features)
    if not isinstance(data, Mapping):
        raise InputError(f"Give a DataFrame or a dict with the columns {names}.")
    try:
        return pd.DataFrame(data, index=None if any(map(np.ndim, data.values())) else [0])
    except (ValueError, TypeError) as error:
        raise InputError(f"Give one value for each of {names}, or flat lists of the same length.") from error
