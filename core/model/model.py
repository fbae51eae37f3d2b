"""A fitted polynomial."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal, localcontext
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.curves.terms import Scaling, Terms
from core.dataset.features import Feature, plain_frame
from core.dataset.rows import usable_column
from core.errors import InputError
from core.settings import Settings
from core.support.arrays import Floats
from core.support.wording import counted, figure


@dataclass(frozen=True)
class Scores:
    mse: float
    r2: float | None  # None where y does not vary
    mae: float | None = None

    @classmethod
    def of(cls, squared_error: float, rows: int, total_squares: float) -> "Scores":
        r2 = float(1 - squared_error / total_squares) if total_squares else None
        return cls(float(squared_error / rows), 0.0 if r2 and abs(r2) < 1e-14 else r2)

    @property
    def rmse(self) -> float:
        return self.mse**0.5

    def as_json(self) -> dict[str, float | None]:
        return {"mse": self.mse, "rmse": self.rmse, "mae": self.mae, "r2": self.r2}


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """`root` is there only where least-squares theory holds. Otherwise `sd` comes from validation."""

    sd: float  # of a new point about the curve
    degrees_of_freedom: int
    root: Floats | None  # the weights' covariance is sd² · root · rootᵀ

    @property
    def method(self) -> str:
        if self.root is not None:
            return "least-squares theory, which takes the errors to be independent, normal and evenly spread"
        return (
            "± t × the error on held-out rows. Textbook standard errors and p-values do not hold "
            "for a penalised fit or one that stopped short of the optimum"
        )


@dataclass(frozen=True, eq=False)
class Model:
    """ŷ = Σ weight · term, where terms are powers and products of z = (x − centre) / scale."""

    target: str
    features: tuple[Feature, ...]
    scaling: Scaling
    terms: Terms  # the constant first; its weight is 0 where there is no intercept
    weights: Floats
    remainders: Floats  # digits of the weights beyond float64, which only the expanded coefficients need
    y_spread: float  # the target's standard deviation
    uncertainty: Uncertainty | None
    settings: Settings  # as asked for, `auto` included
    lambda_: float
    rows: int
    status: str  # converged or unfinished
    iterations: int
    cost: float
    gap: float  # how far the cost is above the optimum's
    scores: Mapping[str, Scores | None]  # train, validation and test

    @property
    def degree(self) -> int:
        return self.terms.degree

    @property
    def fitted_terms(self) -> slice:
        return slice(0 if self.settings.intercept else 1, None)

    @property
    def term_names(self) -> list[str]:
        return self.terms.names(self.features)[self.fitted_terms]

    @property
    def coefficients(self) -> Floats:
        """In the user's units, intercept first. To predict, use `predict`: for years these cancel badly."""
        return self.weights_on(Scaling.none(len(self.features)))[self.fitted_terms]

    @cached_property
    def std_errors(self) -> Floats | None:
        if self.uncertainty is None or self.uncertainty.root is None:
            return None
        with np.errstate(over="ignore", invalid="ignore"):
            root = self.terms.change_of_basis(Scaling.none(len(self.features)), self.scaling) @ self.uncertainty.root
            return self.uncertainty.sd * np.hypot.reduce(np.abs(root), axis=1)[self.fitted_terms]

    @property
    def shortfall(self) -> str:
        """How far the model is from the optimum, in words; empty where it is the optimum."""
        optimum = self.cost - self.gap
        if self.gap <= 1e-9 * optimum + 1e-15 * self.y_spread**2:
            return ""
        share = f" ({figure(100 * self.gap / optimum, 3)}%)" if optimum > 1e-9 * self.gap else ""
        return (
            f"This model is where the descent stopped, after {counted(self.iterations, 'step')}: "
            f"its cost is {figure(self.gap, 3)}{share} above the optimum."
        )

    def weights_on(self, scaling: Scaling) -> Floats:
        """The same curve on other centres and scales. The expansion cancels heavily, so it is done in 80 digits."""
        exact = np.vectorize(Decimal, otypes=[object])
        with localcontext(prec=80):
            old, new = (Scaling(exact(each.centres), exact(each.scales)) for each in (scaling, self.scaling))
            expanded = self.terms.change_of_basis(old, new) @ (exact(self.weights) + exact(self.remainders))
        return expanded.astype(np.float64)

    def encode(self, data: pd.DataFrame | Mapping[str, Any]) -> Floats:
        """(features, rows)"""
        if not isinstance(data, pd.DataFrame | Mapping):
            names = ", ".join(repr(feature.name) for feature in self.features)
            raise InputError(f"Give a DataFrame or a dict with the columns {names}.")
        if isinstance(data, Mapping):
            data = pd.DataFrame(data, index=None if any(map(np.ndim, data.values())) else [0])
        frame = plain_frame(data)
        return np.array([feature.encode(frame[usable_column(frame, feature.name)]) for feature in self.features])

    def evaluate(self, x: Floats) -> Floats:
        predictions = self.terms.evaluate(self.weights, self.scaling, x)
        predictions[~(np.isfinite(x).all(axis=0) & np.isfinite(predictions))] = np.nan
        return predictions

    def predict(self, data: pd.DataFrame | Mapping[str, Any]) -> Floats:
        """One value per row: NaN where a feature is missing or a level is unseen."""
        return self.evaluate(self.encode(data))

    def to_json(self) -> str:
        from core.storage.model_file import to_json

        return to_json(self)

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.to_json(), encoding="utf-8")
