"""A classifier seen along one feature, or on the plane of two, with the others held at typical values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.dataset.features import Feature
from core.dataset.rows import Rows
from core.explain.section import MOST_POINTS, by_effect, typical_row
from core.model.intervals import Band, bands
from core.model.model import Model
from core.optimizers.problem import Problem
from core.support.arrays import Floats

PROBABILITY = "(probability)"  # in place of a second feature

_FEWEST_OF_A_CLASS = 25
_MARGIN = 0.05


@dataclass(frozen=True, eq=False)
class ClassView:
    problem: Problem
    across: int
    up: int | None  # without it, the probability is drawn upwards
    most_points: int = MOST_POINTS
    cells: int = 64  # along each side of the plane

    @classmethod
    def of(cls, problem: Problem, across: str = "", up: str = "", **sizes: int) -> "ClassView":
        """By default on the two numeric features that matter most."""
        features = problem.dataset.features
        place = {feature.name: index for index, feature in enumerate(features)}
        strongest = [place[feature.name] for feature in by_effect(problem)]
        numeric = sorted([index for index in strongest if not features[index].is_category][:2])
        first = place.get(across, (numeric or strongest)[0])
        second = next((index for index in [place.get(up), *numeric] if index not in (None, first)), None)
        if second is None or up == PROBABILITY or features[first].is_category or features[second].is_category:
            return cls(problem, first, None, **sizes)
        return cls(problem, first, second, **sizes)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.problem.loss.classes

    @property
    def features(self) -> list[Feature]:
        """On its one or two axes."""
        return [self.problem.dataset.features[index] for index in self._shown]

    @property
    def holds_others(self) -> bool:
        return len(self.problem.dataset.features) > len(self._shown)

    @cached_property
    def rows(self) -> Rows:
        """Every training row or, of a large table, a sample in which even a rare class shows."""
        training = self.problem.dataset.training
        pool = training.sample(50 * self.most_points)
        for feature, place in zip(self.features, self._shown, strict=True):
            if feature.fill is not None and not feature.is_category:
                pool = pool[np.flatnonzero(pool.x[place] != feature.fill)]  # an empty cell has no place on an axis
        order = np.random.default_rng(0).permutation(len(pool))
        fewest = min(_FEWEST_OF_A_CLASS, self.most_points // len(self.classes))
        of_each = [order[pool.y[order] == number][:fewest] for number in range(len(self.classes))]
        return pool[np.union1d(order[: self.most_points], np.concatenate(of_each))]

    def values_of(self, rows: Rows) -> list[np.ndarray]:
        """For each axis, the rows' values as a person knows them."""
        return [feature.decode(rows.x[index]) for feature, index in zip(self.features, self._shown, strict=True)]

    @cached_property
    def axes(self) -> list[np.ndarray]:
        """Where along each axis the model is drawn."""
        return [feature.decode(values) for feature, values in zip(self.features, self._steps, strict=True)]

    @cached_property
    def grid(self) -> Floats:
        """Encoded features, (features, points)."""
        mesh = np.reshape(np.meshgrid(*self._steps), (len(self._shown), -1))
        grid = np.repeat(typical_row(self.problem.dataset)[:, None], mesh.shape[1], axis=1)
        grid[self._shown] = mesh
        return grid

    def probabilities(self, theta: Floats) -> Floats:
        """(classes, across), or (classes, up, across)."""
        return self._shaped(self.problem.loss.probabilities(self.problem.predict(theta, self.grid)))

    def band(self, model: Model) -> Band | None:
        """Of the probability curve. The model may have dropped some of the features."""
        names = [feature.name for feature in self.problem.dataset.features]
        return bands(model, self.grid[[names.index(feature.name) for feature in model.features]]).confidence

    def leads(self, theta: Floats) -> Floats:
        """Each class's log-odds against the likeliest of the others. Boundaries lie where it is 0."""
        raw = np.vstack([np.zeros(self.grid.shape[1]), self.problem.raw(theta, self.grid)])
        second, best = np.sort(raw, axis=0)[-2:]
        return self._shaped(raw - np.where(raw == best, second, best))

    def level_shares(self) -> Floats:
        """Along a category, the share of each level's rows that has each class: (classes, levels)."""
        rows, levels = self.problem.dataset.training, len(self.axes[0])
        cells = (rows.y * levels + rows.x[self.across]).astype(np.intp)
        counts = np.bincount(cells, rows.weights, len(self.classes) * levels).reshape(-1, levels)
        return counts / np.maximum(counts.sum(axis=0), 1e-300)

    def _shaped(self, values: Floats) -> Floats:
        return values.reshape(len(values), *map(len, self._steps[::-1]))

    @property
    def _shown(self) -> list[int]:
        return [self.across] if self.up is None else [self.across, self.up]

    @cached_property
    def _steps(self) -> list[Floats]:
        if self.features[0].is_category:
            return [np.arange(len(self.features[0].levels), dtype=np.float64)]
        count, margin = (160, 0.0) if self.up is None else (self.cells, _MARGIN)
        return [each.low + (each.high - each.low) * np.linspace(-margin, 1 + margin, count) for each in self.features]
