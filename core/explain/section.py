"""A fit seen along one feature, on few enough rows to draw."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.dataset.features import Feature
from core.dataset.rows import Rows
from core.optimizers.problem import Problem
from core.support.arrays import Floats, Indices

MOST_POINTS = 1_000
_CURVE_POINTS = 160
_ROWS_FOR_A_MEAN = 20_000


@remembered
def shown_rows(dataset: Dataset, most: int = MOST_POINTS) -> Indices:
    """Every training row or, of a large table, a random sample with the extremes of each column."""
    rows = dataset.training
    if len(rows) <= most:
        return np.arange(len(rows))
    each_end = max(1, most // 100)
    by_y = np.argpartition(rows.y, [each_end, -each_end])
    ends = [by_y[:each_end], by_y[-each_end:], rows.x.argmin(axis=1), rows.x.argmax(axis=1)]
    extremes = np.unique(np.concatenate(ends))
    random = np.random.default_rng(0).choice(len(rows), max(most - len(extremes), most // 2), replace=False)
    return np.union1d(extremes, random)


@dataclass(frozen=True, eq=False)
class Section:
    """One feature varies and the others are held at typical values, except for `split`: a category."""

    problem: Problem
    along: int
    split: int | None = None
    most_points: int = MOST_POINTS

    @classmethod
    def of(cls, problem: Problem, along: str = "", split: str = "", most_points: int = MOST_POINTS) -> "Section":
        features = problem.dataset.features
        place = {feature.name: index for index, feature in enumerate(features)}
        first = next((index for index, feature in enumerate(features) if not feature.is_category), 0)
        index = place.get(along, first)
        by = place.get(split)
        is_split = by is not None and by != index and features[by].is_category
        return cls(problem, index, by if is_split else None, most_points)

    @property
    def feature(self) -> Feature:
        return self.problem.dataset.features[self.along]

    @property
    def places(self) -> Indices:
        return shown_rows(self.problem.dataset, self.most_points)

    @cached_property
    def rows(self) -> Rows:
        return self.problem.dataset.training[self.places]

    @cached_property
    def held(self) -> dict[int, float]:
        """The mean of each other feature, or its commonest level among the rows shown."""
        return {
            index: float(np.bincount(self.rows.x[index].astype(int)).argmax())
            if feature.is_category
            else float(self.problem.dataset.training.x[index, :_ROWS_FOR_A_MEAN].mean())
            for index, feature in enumerate(self.problem.dataset.features)
            if index not in (self.along, self.split)
        }

    def moved(self, x: Floats) -> Floats:
        """The same rows with the other features at their held values."""
        moved = x.copy()
        for index, value in self.held.items():
            moved[index] = value
        return moved

    def points(self, rows: Rows) -> tuple[np.ndarray, Floats]:
        """x as a person knows it, and y less what the other features add, so that the points lie about the curve."""
        y = rows.y
        if self.held and not self.problem.loss.classes:
            optimum = self.problem.optimum
            y = y - self.problem.predict(optimum, rows.x) + self.problem.predict(optimum, self.moved(rows.x))
        return self.feature.decode(rows.x[self.along]), y

    def grid(self, level: int = 0) -> Floats:
        """Encoded features (features, points) to draw a curve on, for one level of `split`."""
        feature, tested = self.feature, self.problem.dataset.test.x[self.along, :: self._test_step]
        ends = tested.min(initial=feature.low), tested.max(initial=feature.high)
        values = np.arange(len(feature.levels)) if feature.is_category else np.linspace(*ends, _CURVE_POINTS)
        grid = np.full((len(self.problem.dataset.features), len(values)), float(level))
        grid[self.along] = values
        return self.moved(grid)

    @cached_property
    def axis(self) -> np.ndarray:
        return self.feature.decode(self.grid()[self.along])

    @property
    def test_rows(self) -> Rows:
        return self.problem.dataset.test[:: self._test_step]

    @property
    def _test_step(self) -> int:
        return max(1, 4 * len(self.problem.dataset.test) // self.most_points)
