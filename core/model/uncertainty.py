"""What a model keeps in order to give intervals."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from core.curves.basis import Basis
from core.curves.formula import Formula
from core.curves.polynomial import Polynomial
from core.objective.losses.loss import Loss
from core.support.arrays import Floats

StoredCurve = Polynomial | Basis | Formula
Size = Annotated[float, Meta(ge=0)]

NORMAL_SCORES = np.linspace(-3, 3, 25)


class Spread(Struct, frozen=True, kw_only=True):
    """How the noise's standard deviation follows one feature, or the prediction. Its logarithm is joined by lines."""

    feature: int | None  # None for the prediction
    on_logs: bool  # whether the knots are logarithms, which makes each piece a power law
    knots: tuple[float, ...]
    log_sds: tuple[float, ...]

    def at(self, x: Floats, centre: Floats) -> Floats:
        values = centre if self.feature is None else x[self.feature]
        places = np.log(np.maximum(values, 1e-300)) if self.on_logs else values
        sds = np.exp(np.interp(places, self.knots, self.log_sds))
        # Beyond the data a spread that was growing goes on in a line, and one that was shrinking stays.
        ends = np.exp(self.knots) if self.on_logs else np.array(self.knots)
        for end, before in ((0, 1), (-1, -2)):
            slope = (np.exp(self.log_sds[end]) - np.exp(self.log_sds[before])) / abs(ends[end] - ends[before])
            sds += max(slope, 0.0) * np.maximum(values - ends[end] if end else ends[end] - values, 0.0)
        return sds


class Rival(Struct, frozen=True, kw_only=True):
    """A freer curve that the rows could not rule out. The confidence band takes in its band too."""

    curve: StoredCurve
    parameters: np.ndarray
    root: np.ndarray


class Uncertainty(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """On the scale that the loss compares, such as log y."""

    method: str  # in words
    sd: Size  # of a new row about the curve
    degrees_of_freedom: Annotated[float, Meta(gt=0)] | None  # None for normal quantiles
    root: np.ndarray | None  # root · rootᵀ is the parameters' covariance; None where only validation tells anything
    has_errors: bool = False  # whether `root` gives standard errors; under a penalty it gives only bands
    without_error: tuple[int, ...] = ()  # the parameters that the data do not fix
    band_root: np.ndarray | None = None  # for bands, where it is not `root`
    spread: Spread | None = None  # in place of `sd`
    quantiles: tuple[float, ...] = ()  # of errors that are not normal, in SDs, at `NORMAL_SCORES`
    rival: Rival | None = None
    never_negative: bool = False


def compared_scale(loss: Loss, raw: Floats) -> Floats:
    """The curve on the scale of `loss.response`, where the errors are measured."""
    return raw if loss.is_least_squares else loss.predict(raw)
