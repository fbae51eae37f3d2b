"""A fit seen along one feature, on few enough rows to draw."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.dataset.features import EMPTY, Feature, as_numbers
from core.dataset.rows import Rows
from core.model.intervals import Bands, bands
from core.model.model import Model
from core.objective.losses.poisson import Poisson
from core.objective.losses.squared import SquaredLog
from core.optimizers.problem import Problem
from core.support.arrays import Floats, Indices
from core.tables import column_kind

MOST_POINTS = 300  # a browser's time goes into markers
MOST_LEVELS = 12
_WORTH_SAMPLING = 2  # times as many rows
_CURVE_POINTS = 160
_ROWS_FOR_A_MEAN = 2_000
_ROWS_FOR_AN_EFFECT = 100
_BUNCHED = 8  # the largest value over the lower quartile, from which a linear axis hides the small ones
_SEVERAL_DECADES = 200


@dataclass(frozen=True, eq=False)
class Dots:
    x: np.ndarray  # as a person knows them: numbers, dates or labels
    y: Floats
    levels: np.ndarray | None  # of the column to colour by
    sd: Floats | None


@dataclass(frozen=True, eq=False)
class Backdrop:
    """What lies behind any curve: the rows, and the two axes."""

    feature: Feature
    target: str
    training: Dots
    test: Dots
    levels: tuple[str, ...]  # of the column to colour by, in the order of their curves
    total: int  # training rows, drawn or not
    is_sample: bool
    axis: np.ndarray  # where curves are drawn
    log_x: bool
    log_y: bool
    zero_at: float | None  # where a logarithmic x axis puts a dose of zero


@remembered
def shown_rows(dataset: Dataset, most: int = MOST_POINTS) -> Indices:
    """Every training row or, of a large table, a random sample with the extremes of each column."""
    rows = dataset.training
    if len(rows) <= _WORTH_SAMPLING * most:
        return np.arange(len(rows))
    each_end = max(1, most // 100)
    by_y = np.argpartition(rows.y, [each_end, -each_end])
    ends = [by_y[:each_end], by_y[-each_end:], rows.x.argmin(axis=1), rows.x.argmax(axis=1)]
    extremes = np.unique(np.concatenate(ends))
    random = np.random.default_rng(0).choice(len(rows), max(most - len(extremes), most // 2), replace=False)
    return np.union1d(extremes, random)


@remembered
def typical_row(dataset: Dataset) -> Floats:
    """Each number's mean, and each category's commonest level."""
    columns = zip(dataset.features, dataset.training.sample(_ROWS_FOR_A_MEAN).x, strict=True)
    return np.array([np.bincount(x.astype(int)).argmax() if each.is_category else x.mean() for each, x in columns])


def by_effect(problem: Problem) -> list[Feature]:
    """First the feature whose holding changes the predictions most. Two keep the order that they were named in."""
    features = problem.dataset.features
    return list(features) if len(features) <= 2 else _by_effect(problem)


@remembered
def _by_effect(problem: Problem) -> list[Feature]:
    dataset = problem.dataset
    x, count = dataset.training.sample(_ROWS_FOR_AN_EFFECT).x, len(dataset.features)
    trials = np.repeat(x[:, None], count + 1, axis=1)  # (features, trials, rows); the last trial holds nothing
    trials[range(count), range(count)] = typical_row(dataset)[:, None]
    predicted = problem.predict(problem.optimum, trials.reshape(count, -1)).reshape(-1, count + 1, x.shape[1])
    changes = np.abs(predicted[:, :-1] - predicted[:, -1:]).mean(axis=(0, 2))
    return [dataset.features[place] for place in np.argsort(-changes, kind="stable")]


def along_choices(problem: Problem) -> list[str]:
    """The features to draw a curve along, the most telling first."""
    features = by_effect(problem)
    return [each.name for each in features if not each.is_category] or [each.name for each in features]


def colour_choices(problem: Problem, along: str) -> list[str]:
    """Categories in the model come first, so that the default colours explain the curves. "" is no colour."""
    features, frame = by_effect(problem), problem.dataset.table.frame
    in_model = [each.name for each in features if 0 < len(each.levels) <= MOST_LEVELS and each.name != along]
    taken = {problem.dataset.settings.target, *(each.name for each in features)}
    others = [name for name in frame if name not in taken and column_kind(frame[name]) == "category"]
    return [*in_model, "", *(name for name in others if frame[name].head(1_000).nunique() <= MOST_LEVELS)]


@dataclass(frozen=True, eq=False)
class Section:
    """One feature varies. The others are held at typical values, but for a category that the rows are coloured by."""

    problem: Problem
    along: int
    colour_by: str = ""
    most_points: int = MOST_POINTS
    log_x: bool = False
    log_y: bool = False

    @classmethod
    def of(
        cls, problem: Problem, along: str = "", colour_by: str | None = None, most_points: int = MOST_POINTS
    ) -> "Section":
        """A name that is not among the choices gives the default. So do axes: logarithmic over several decades."""
        alongs = along_choices(problem)
        along = along if along in alongs else alongs[0]
        colours = colour_choices(problem, along)
        place = [feature.name for feature in problem.dataset.features].index(along)
        plain = cls(problem, place, colour_by if colour_by in colours else colours[0], most_points)
        log_x, log_y = plain._reaches(0.1, _SEVERAL_DECADES)
        return plain.with_axes(log_x=log_x, log_y=log_y)

    def with_axes(self, *, log_x: bool, log_y: bool) -> "Section":
        """Logarithmic where that is asked for and `offers_logs` agrees."""
        for_x, for_y = self.offers_logs
        log_x, log_y = log_x and for_x, log_y and for_y
        return self if (log_x, log_y) == (self.log_x, self.log_y) else replace(self, log_x=log_x, log_y=log_y)

    @cached_property
    def offers_logs(self) -> tuple[bool, bool]:
        """For x and y, whether a logarithmic axis is possible and would show more."""
        return self._reaches(0.25, _BUNCHED)

    @property
    def feature(self) -> Feature:
        return self._features[self.along]

    @property
    def places(self) -> Indices:
        return shown_rows(self.problem.dataset, self.most_points)

    @cached_property
    def rows(self) -> Rows:
        """Those drawn, but for any whose x is only a filled cell."""
        rows = self.problem.dataset.training[self.places]
        return rows if self.feature.is_category else rows[np.flatnonzero(rows.x[self.along] != self.feature.fill)]

    @cached_property
    def held(self) -> list[int]:
        return [place for place in range(len(self._features)) if place not in (self.along, self._split)]

    def moved(self, x: Floats) -> Floats:
        """The same rows with the other features at their typical values."""
        moved = x.copy()
        moved[self.held] = typical_row(self.problem.dataset)[self.held, None]
        return moved

    @cached_property
    def grids(self) -> dict[str, Floats]:
        """Encoded features (features, points) to draw a curve on: one for each level, or one named ""."""
        grid = np.zeros((len(self._features), len(self._steps)))
        grid[self.along] = self._steps
        if self._split is None:
            return {"": self.moved(grid)}
        grids = {}
        for number, level in enumerate(self._features[self._split].levels):
            grid[self._split] = number
            grids[level] = self.moved(grid)
        return grids

    @property
    def grid(self) -> Floats:
        """The first, for a chart with no room for each level's curve."""
        return next(iter(self.grids.values()))

    def curves(self, theta: Floats) -> dict[str, Floats]:
        """A θ that the eye cannot tell from the optimum gives the optimum's, so that a chart need not be redrawn."""
        x = np.hstack(list(self.grids.values()))
        best, own = self.problem.predict(self.problem.optimum, x), self.problem.predict(theta, x)
        with np.errstate(invalid="ignore"):
            is_alike = np.abs(own - best).max() <= 1e-4 * np.ptp(self.rows.y)
        return dict(
            zip(self.grids, np.split(_without_dust(best if is_alike else own), len(self.grids), axis=-1), strict=True)
        )

    def bands(self, model: Model) -> list[Bands]:
        """For each grid. The model may have dropped some of the features."""
        names = [feature.name for feature in self._features]
        inputs = [names.index(feature.name) for feature in model.features]
        return [bands(model, grid[inputs]) for grid in self.grids.values()]

    @cached_property
    def backdrop(self) -> Backdrop:
        dataset = self.problem.dataset
        training, test = self._training_dots, self._dots(self._test_rows)
        if self._zero_at:
            training, test = (replace(dots, x=np.maximum(dots.x, self._zero_at)) for dots in (training, test))
        levels = () if training.levels is None else tuple(sorted(set(training.levels)))
        if self._split is not None:
            levels = self._features[self._split].levels
        return Backdrop(
            feature=self.feature,
            target=self._quantity + (", other features held" if self.held else ""),
            training=training,
            test=test,
            levels=levels,
            total=len(dataset.training),
            is_sample=len(self.places) < len(dataset.training),
            axis=self.feature.decode(self._steps),
            log_x=self.log_x,
            log_y=self.log_y,
            zero_at=self._zero_at,
        )

    @property
    def _quantity(self) -> str:
        """Of three or more classes, one curve has room for only the last."""
        classes, target = self.problem.loss.classes, self.problem.dataset.settings.target
        return f"P({target} = {classes[-1]})" if classes else target

    @property
    def _features(self) -> tuple[Feature, ...]:
        return tuple(self.problem.dataset.features)

    @cached_property
    def _split(self) -> int | None:
        return next((place for place, each in enumerate(self._features) if each.name == self.colour_by), None)

    @cached_property
    def _test_rows(self) -> Rows:
        return self.problem.dataset.test.sample(self.most_points // 4)

    @cached_property
    def _zero_at(self) -> float | None:
        if not self.log_x or self.feature.log or self.feature.low > 0:
            return None
        x = self.rows.x[self.along]
        return float(x[x > 0].min() / 10)

    @cached_property
    def _steps(self) -> Floats:
        feature, tested = self.feature, self._test_rows.x[self.along]
        if feature.is_category:
            return np.arange(len(feature.levels), dtype=np.float64)
        if self.problem.curve.name == "seasonal":  # even steps would beat against the season
            return np.union1d(self.rows.x[self.along], tested)
        low, high = tested.min(initial=feature.low), tested.max(initial=feature.high)
        if self.log_x and not feature.log:
            return np.geomspace(self._zero_at or (low if low > 0 else feature.low), high, _CURVE_POINTS)
        return np.linspace(low, high, _CURVE_POINTS)

    @cached_property
    def _training_dots(self) -> Dots:
        return self._dots(self.rows)

    def _reaches(self, share: float, ratio: float) -> tuple[bool, bool]:
        """Whether x, and y, reach so far above a low quantile. A column that the user logged counts as if it did."""
        dots, settings = self._training_dots, self.problem.dataset.settings
        return (
            self.feature.log or _reach(dots.x, share, zero_fits=True) >= ratio,
            settings.target in settings.log or _reach(dots.y, share, zero_fits=False) >= ratio,
        )

    def _dots(self, rows: Rows) -> Dots:
        """y is less what the held features add, so that the points lie about the curve."""
        problem, y = self.problem, rows.y
        frame, sd_column = problem.dataset.table.frame, problem.dataset.settings.sd
        if problem.loss.classes:
            y = 1.0 * (y == problem.loss.outputs)
        elif self.held and len(rows):
            as_is, as_held = np.split(problem.raw(problem.optimum, np.hstack([rows.x, self.moved(rows.x)])), 2)
            multiplies = isinstance(problem.loss, SquaredLog | Poisson)
            y = y * np.exp(as_held - as_is) if multiplies else y + as_held - as_is
        levels = None
        if self._split is not None:
            levels = self._features[self._split].decode(rows.x[self._split])
        elif self.colour_by:
            levels = frame[self.colour_by].iloc[rows.positions].astype(object).fillna(EMPTY).map(str).to_numpy(object)
        sd = as_numbers(frame[sd_column].iloc[rows.positions]) if sd_column else None
        return Dots(self.feature.decode(rows.x[self.along]), y, levels, sd)


def _without_dust(values: Floats) -> Floats:
    """To about ten digits, since the last few vary from one solution to the next."""
    mantissas, exponents = np.frexp(values)
    return np.ldexp(np.round(np.ldexp(mantissas, 32)), exponents - 32)


def _reach(values: np.ndarray, share: float, *, zero_fits: bool) -> float:
    """The largest over a low quantile: one value near zero does not make decades. 1 where logarithms do not apply."""
    if values.dtype.kind != "f" or not values.max() > 0 or values.min() < 0 or (values.min() == 0 and not zero_fits):
        return 1.0
    positive = np.sort(values[values > 0])
    return float(positive[-1] / positive[int(share * (len(positive) - 1))])
