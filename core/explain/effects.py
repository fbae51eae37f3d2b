"""What the model predicts as one feature varies, or two, with every other held at a typical value."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec.structs import replace as replace_fields

from core.curves.basis import Basis, Term
from core.curves.expression import Expression, call, evaluate, input_at
from core.curves.variables import TIMES, variables_of
from core.dataset.features import Feature
from core.errors import InputError
from core.explain.parts import parts_of
from core.model.fitted import Fitted
from core.model.intervals import bands
from core.model.model import Model
from core.support.arrays import Floats

_POINTS, _POINTS_OF_A_PICTURE = 100, 40
_MOST_LEVELS, _MOST_LEVELS_OF_A_PICTURE = 30, 8
_MOST_ROWS, _ROWS_SHOWN = 5_000, 200


@dataclass(frozen=True, eq=False)
class Axis:
    name: str
    values: np.ndarray  # as a person knows them: numbers, dates, or the commonest levels
    is_levels: bool
    seen: np.ndarray  # some training rows' values, to show where the model has support


@dataclass(frozen=True, eq=False)
class Effect:
    axis: Axis
    quantities: tuple[str, ...]  # the target, or the probability of a class; one for each of three or more classes
    predicted: Floats  # (quantities, values)
    band: tuple[Floats, Floats] | None  # the 95% confidence band of the only quantity


@dataclass(frozen=True, eq=False)
class ProductPicture:
    """Where `up` has levels or few values, draw a line for each. Otherwise draw a surface."""

    across: Axis
    up: Axis
    quantities: tuple[str, ...]
    predicted: Floats  # (quantities, up, across)


class Effects:
    """Of a fit that has a model. A date's month, weekday and hour count as features of their own."""

    def __init__(self, fit: Fitted) -> None:
        assert fit.model
        names = [feature.name for feature in fit.dataset.features]
        x = fit.dataset.training.sample(_MOST_ROWS).x[[names.index(feature.name) for feature in fit.model.features]]
        self._model, self._x = _with_calendar_as_features(fit.model, x)
        features = self._model.features
        self._places = {feature.name: place for place, feature in enumerate(features)}
        self._typical = np.array([_typical(*pair) for pair in zip(features, self._x, strict=True)])
        parts = parts_of(self._model.curve, features)
        used = {place for part in parts for place in part.places} if self._model.curve.is_linear else range(len(x))
        pairs = [[features[place].name for place in sorted(part.places)] for part in parts if len(part.places) == 2]
        self.names = tuple(features[place].name for place in sorted(used))
        self.products = {TIMES.join(pair): (pair[0], pair[1]) for pair in pairs}

    def effect(self, name: str) -> Effect:
        axis, values = self._axis(name, _POINTS, _MOST_LEVELS)
        x = self._typical_but({name: values})
        return Effect(axis, self._quantities, np.atleast_2d(self._model.evaluate(x)), bands(self._model, x).confidence)

    def picture(self, product: str) -> ProductPicture:
        """`product` is one of `products`."""
        axes = [self._axis(name, _POINTS_OF_A_PICTURE, _MOST_LEVELS_OF_A_PICTURE) for name in self.products[product]]
        (across, xs), (up, ys) = sorted(axes, key=lambda pair: (pair[0].is_levels, -len(pair[1])))
        x = self._typical_but({across.name: np.tile(xs, len(ys)), up.name: np.repeat(ys, len(xs))})
        return ProductPicture(across, up, self._quantities, self._model.evaluate(x).reshape(-1, len(ys), len(xs)))

    @property
    def _quantities(self) -> tuple[str, ...]:
        classes = self._model.loss.classes
        shown = classes[1:] if len(classes) == 2 else classes
        return tuple(f"probability of {label}" for label in shown) or (self._model.target,)

    def _axis(self, name: str, points: int, most_levels: int) -> tuple[Axis, Floats]:
        """With its values as encoded."""
        if name not in self._places:
            raise InputError(f"The model has no feature {name!r}.")
        feature, seen = self._model.features[self._places[name]], self._x[self._places[name]]
        seen = seen if feature.is_category else seen[seen != feature.fill]
        values, counts = np.unique(seen, return_counts=True)
        if feature.is_category:
            values = np.sort(values[np.argsort(-counts, kind="stable")[:most_levels]])
        elif len(values) > points / 2:
            values = np.linspace(values[0], values[-1], points)
        return Axis(name, feature.decode(values), feature.is_category, feature.decode(seen[:_ROWS_SHOWN])), values

    def _typical_but(self, varied: dict[str, Floats]) -> Floats:
        x = np.repeat(self._typical[:, None], len(next(iter(varied.values()))), axis=1)
        for name, values in varied.items():
            x[self._places[name]] = values
        return x


def _typical(feature: Feature, values: Floats) -> float:
    """The commonest level, or the median of the cells that are not empty."""
    if feature.is_category:
        return float(np.bincount(values.astype(np.intp)).argmax())
    known = values[values != feature.fill]
    return float(np.quantile(known if len(known) else values, 0.5, method="lower"))


def _with_calendar_as_features(model: Model, x: Floats) -> tuple[Model, Floats]:
    """The same model, in which the month can change while the date stands still."""
    curve = model.curve
    calendar = [variable for variable in variables_of(model.features) if variable.is_calendar]
    if not calendar or not isinstance(curve, Basis) or curve.name != "additive":
        return model, x
    inputs = {variable.expression: input_at(len(x) + number) for number, variable in enumerate(calendar)}

    def rewritten(tree: Expression) -> Expression:
        return inputs.get(tree) or (call(tree.op, *map(rewritten, tree.operands)) if tree.operands else tree)

    terms = tuple(Term(term.name, rewritten(term.expression), term.part) for term in curve.terms)
    added = [Feature(each.part, "category" if each.levels else "number", levels=each.levels) for each in calendar]
    apart = replace(
        model,
        curve=replace_fields(curve, terms=terms),
        features=(*model.features, *added),
        uncertainty=model.uncertainty and replace_fields(model.uncertainty, rival=None),
        horizon=None,
    )
    return apart, np.vstack([x, *evaluate(inputs, x)])
