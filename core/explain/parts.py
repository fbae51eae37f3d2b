"""A model as a sum of parts, one for each feature or product, and one prediction as the sum of their values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.curves.basis import Basis
from core.curves.curve import Curve
from core.curves.polynomial import Polynomial
from core.curves.variables import TIMES
from core.dataset.features import Feature
from core.model.model import Model
from core.objective.losses.poisson import Poisson
from core.objective.losses.squared import SquaredLog
from core.support.arrays import Floats


@dataclass(frozen=True)
class Part:
    name: str
    terms: tuple[int, ...]  # places among the curve's parameters
    places: frozenset[int]  # of the features that it uses


@dataclass(frozen=True, eq=False)
class PredictionParts:
    """`baseline` + Σ `values` = `total`, in the unit that `scale` names."""

    names: tuple[str, ...]  # the largest part first
    values: Floats
    baseline: float
    baseline_name: str
    total: float
    scale: str
    multiplies: bool  # whether the scale is a logarithm, so that exp(value) is a factor


def parts_of(curve: Curve, features: Sequence[Feature]) -> list[Part]:
    """Without the intercept. A formula is no sum of terms, and has none."""
    if isinstance(curve, Basis):
        used = [frozenset(term.expression.places("input")) for term in curve.terms]
        names = [term.part or term.name for term in curve.terms]
    elif isinstance(curve, Polynomial):
        used = [frozenset(np.flatnonzero(powers).tolist()) for powers in curve.powers]
        names = [TIMES.join(features[place].name for place in sorted(places)) for places in used]
    else:
        return []
    members: dict[str, list[int]] = {}
    for term, name in enumerate(names):
        if used[term]:
            members.setdefault(name, []).append(term)
    return [Part(name, tuple(terms), frozenset().union(*(used[t] for t in terms))) for name, terms in members.items()]


def prediction_parts(model: Model, x: Floats) -> PredictionParts | None:
    """For one encoded row, (features,). None for a formula, or for a row that has no prediction."""
    parts = parts_of(model.curve, model.features)
    if not parts or not np.isfinite(x).all():
        return None
    terms = model.curve.jacobian(None, x[:, None])[:, 0]
    usual, baseline_name = _usual_terms(model)
    parameters, scale = _on_one_scale(model, terms)
    shares = parameters * (terms - usual)
    values = np.array([shares[list(part.terms)].sum() for part in parts])
    order = np.argsort(-np.abs(values), kind="stable")
    baseline = float(parameters @ usual)
    if isinstance(model.loss, SquaredLog):
        baseline += float(np.log(model.loss.smearing))
    multiplies = bool(model.loss.classes) or isinstance(model.loss, SquaredLog | Poisson)
    names = tuple(parts[place].name for place in order)
    return PredictionParts(names, values[order], baseline, baseline_name, baseline + values.sum(), scale, multiplies)


def _usual_terms(model: Model) -> tuple[Floats, str]:
    curve = model.curve
    if isinstance(curve, Basis) and curve.means:
        return np.array(curve.means), "the average row"
    middles = [(feature.low + feature.high) / 2 for feature in model.features]
    centres = curve.centres if isinstance(curve, Polynomial) and any(curve.centres) else middles
    are_levels = [feature.is_category for feature in model.features]
    name = "a central row" + (", at the first level" if any(are_levels) else "")
    return curve.jacobian(None, np.where(are_levels, 0.0, centres)[:, None])[:, 0], name


def _on_one_scale(model: Model, terms: Floats) -> tuple[Floats, str]:
    """Of several classes, the likeliest is set against the next."""
    classes = model.loss.classes
    if len(classes) > 2:
        every = np.vstack([np.zeros(len(terms)), model.parameters])
        first, second = np.argsort(-(every @ terms), kind="stable")[:2]
        return every[first] - every[second], f"log-odds of {classes[first]} against {classes[second]}"
    if classes:
        return model.parameters, f"log-odds of {classes[1]}"
    return model.parameters, f"log({model.target})" if isinstance(model.loss, SquaredLog | Poisson) else model.target
