"""A model before it is fitted: a curve and a cost."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.curves.curve import Curve
from core.dataset.rows import Rows
from core.objective.losses.loss import Loss
from core.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Coordinates:
    """What θ means for a `Basis`. The penalty acts on θ, so this is where a spline's roughness enters."""

    to_parameters: Floats  # (the curve's parameters, θ)
    penalised: np.ndarray  # true for each θ that λ applies to


@dataclass(frozen=True, eq=False)
class Candidate:
    """It can be fitted on any rows, which is all that validation and the pages' studies need."""

    curve: Curve
    loss: Loss
    label: str  # fit to stand in a sentence: "degree 3", "the saturation curve"
    complexity: float  # its number of parameters, or the effective number under a penalty
    changes: Mapping[str, Any] = field(default_factory=dict)  # of the settings, to select it
    lambda_: float = 0.0
    l1_share: float = 0.0
    intercept: bool = True  # these two are for a polynomial
    standardised: bool = True
    coordinates: Coordinates | None = None  # for a `Basis`; without them its terms are standardised
    near: Floats | None = None  # θ close to the optimum, where a search has found that already
    start: Floats | None = None  # θ for a descent to set out from, where zero will not do
    reweigh: Callable[[Rows], Floats] | None = None  # more row weights, such as a series' half-life
    lacks_optimum: bool = False  # without a penalty, as for separated classes; a point far along the way stands in

    @property
    def asked_lambda(self) -> float:
        """Without a ridge that is there only to give the cost a minimum."""
        return 0.0 if self.lacks_optimum else self.lambda_

    @property
    def degree(self) -> int | None:
        return self.curve.degree
