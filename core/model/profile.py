"""A model along one feature, with the others held where a user put them."""

from dataclasses import dataclass

import numpy as np

from core.dataset.features import Feature
from core.model.intervals import Band, bands
from core.model.model import Model
from core.support.arrays import Floats

_POINTS = 200
_DECADES = 100  # the ratio of a range's ends from which it is spaced by ratios


@dataclass(frozen=True, eq=False)
class Profile:
    """In the user's own units."""

    feature: Feature
    title: str  # of what the curves give
    x: np.ndarray
    spans_decades: bool
    curves: dict[str, Floats]  # one, or one for each of three or more classes
    bands: dict[str, Band]  # the wider first
    marked_x: np.ndarray
    marked_y: Floats

    @classmethod
    def of(cls, model: Model, at: Floats, along: int, level: float) -> "Profile":
        """Through the encoded rows `at`, which differ only along that feature, and as far out as they lie."""
        feature, classes = model.features[along], model.loss.classes
        low, high = min(feature.low, *at[along]), max(feature.high, *at[along])
        spans_decades = feature.kind == "number" and (feature.log or 0 < low < high / _DECADES)
        values = (np.geomspace if spans_decades and not feature.log else np.linspace)(low, high, _POINTS)
        if feature.is_category:
            values = np.arange(len(feature.levels), dtype=np.float64)
        grid = np.repeat(at[:, :1], len(values), axis=1)
        grid[along] = values
        curves, marked = np.atleast_2d(model.evaluate(grid)), np.atleast_2d(model.evaluate(at))
        found = bands(model, grid, level)
        both = {"prediction": found.prediction, "confidence": found.confidence}
        title = model.target if not classes else f"probability of {classes[1]}" if len(curves) == 1 else "probability"
        return cls(
            feature,
            title,
            feature.decode(values),
            spans_decades,
            dict(zip(classes if len(curves) > 1 else [model.target], curves, strict=True)),
            {name: band for name, band in both.items() if band is not None},
            np.tile(feature.decode(at[along]), len(marked)),
            marked.ravel(),
        )
