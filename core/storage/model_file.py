"""Opening a model file, which may be of any version, damaged, or made to do harm."""

import dataclasses
import json
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from core.curves.basis import Basis
from core.curves.expression import OPERATIONS, Expression
from core.curves.polynomial import Polynomial
from core.dataset.features import SECONDS_IN, Feature
from core.errors import InputError
from core.limits import MAX_COLUMNS, MAX_DEGREE, MAX_TERMS, MEGABYTE
from core.model.document import FORMAT, VERSION, checksum
from core.model.model import Model
from core.model.uncertainty import NORMAL_SCORES, StoredCurve, Uncertainty
from core.settings import Settings
from core.storage.stored import parse_document, reading, require

LARGEST_FILE = 16 * MEGABYTE
_LARGEST_SPREAD = 1e101
_DEEPEST_TREE = 150


def load_model(source: str | Path | bytes) -> Model:
    """From a path, or from a model file's bytes."""
    if not isinstance(source, bytes):
        try:
            with open(source, "rb") as file:
                source = file.read(LARGEST_FILE + 1)
        except OSError as error:
            raise InputError(f"The model file {str(source)!r} cannot be read: {error.strerror}.") from error
    with reading("model file"):
        if len(source) > LARGEST_FILE:
            raise InputError(f"It is larger than {LARGEST_FILE // MEGABYTE} MB, which no model is.")
        stored = parse_document(source, FORMAT, VERSION)
        json.dumps(stored, allow_nan=False, ensure_ascii=False).encode()  # refuses infinities and lone surrogates
        fields: dict[str, Any] = stored | {"lambda_": stored["lambda"], "settings": {}}
        model = msgspec.convert(fields, Model, dec_hook=lambda _, values: np.array(values, dtype=np.float64))
        model = dataclasses.replace(model, settings=Settings.from_json(stored["settings"]))
        _check(model)
        _check_unchanged(model, stored)
        return model


def _check_unchanged(model: Model, stored: dict[str, Any]) -> None:
    if stored["version"] > 1:
        require(stored["checksum"] == checksum(stored))
        return
    # Version 1 has no checksum, but it holds its curve twice.
    copy = np.array(stored["coefficients"], dtype=np.float64)
    require(np.allclose(model.coefficients[np.isfinite(copy)], copy[np.isfinite(copy)], rtol=1e-12, atol=0))


def _check(model: Model) -> None:
    """What the types alone do not say."""
    features, loss = model.features, model.loss
    require(0 < len({feature.name for feature in features}) == len(features) <= MAX_COLUMNS)
    for feature in features:
        _check_feature(feature)
    require(model.status in ("converged", "unfinished") and model.y_spread < _LARGEST_SPREAD)
    require(model.scores.keys() == {"train", "validation", "test"})
    require(tuple(map(str, model.labels)) == loss.classes and len(model.classes) != 1)
    _check_curve(model.curve, features)
    shape = (loss.outputs, model.curve.size) if loss.outputs > 1 else (model.curve.size,)
    require(model.parameters.shape == shape and (model.remainders is None or model.remainders.shape == shape))
    require(np.isfinite(model.parameters).all())
    if model.uncertainty:
        _check_uncertainty(model.uncertainty, model)
    require(not model.horizon or max(model.horizon.places) < len(features))


def _check_feature(feature: Feature) -> None:
    require(feature.kind in ("number", "date", "category") and feature.is_category == bool(feature.levels))
    if feature.is_category:
        require(all(each is None or each in range(len(feature.levels)) for each in (feature.fill, feature.other)))
        return
    require(feature.low < feature.high)
    if feature.kind == "date":
        origin, farthest = pd.Timestamp(feature.origin), max(-feature.low, feature.high) * SECONDS_IN[feature.unit]
        require(origin.isoformat() == feature.origin and origin.tz is None and origin.year > 0 and farthest < 1e12)


def _check_curve(curve: StoredCurve, features: tuple[Feature, ...]) -> None:
    require(curve.size > 0)
    if isinstance(curve, Polynomial):
        _check_polynomial(curve, features)
    elif isinstance(curve, Basis):
        for term in curve.terms:
            _check_tree(term.expression, len(features), 0)
    else:
        for tree in filter(None, (curve.tree, curve.inverse, *curve.conditions)):
            _check_tree(tree, len(features), curve.size)
        for figure in curve.derived:
            _check_tree(figure.expression, 0, curve.size)


def _check_tree(tree: Expression, inputs: int, parameters: int, depth: int = 0) -> None:
    require(depth < _DEEPEST_TREE)
    if tree.operands:
        require(OPERATIONS[tree.op].arity in (None, len(tree.operands)))
    elif tree.op != "number":
        require(tree.value in range({"input": inputs, "parameter": parameters}[tree.op]))
    for operand in tree.operands:
        _check_tree(operand, inputs, parameters, depth + 1)


def _check_polynomial(curve: Polynomial, features: tuple[Feature, ...]) -> None:
    require(curve.size <= MAX_TERMS and curve.categorical == tuple(feature.is_category for feature in features))
    require(len(curve.centres) == len(curve.scales) == len(features) and min(curve.scales) > 0)
    terms, listed = curve.terms, set(curve.powers)
    highest = [len(feature.levels) - 1 if feature.is_category else MAX_DEGREE for feature in features]
    require(terms.table.shape == (len(listed), len(features)))
    require((terms.table >= 0).all() and (terms.table <= highest).all() and not terms.table[0].any())
    require((np.diff(terms.degrees) >= 0).all() and terms.degree <= MAX_DEGREE)
    require(all(earlier < index for index, (earlier, _, _) in enumerate(terms.recipes, 1)))
    # Expanding a power of z needs every lower one.
    for term, feature in zip(*np.nonzero(terms.table), strict=True):
        lower = terms.table[term].copy()
        lower[feature] = 0 if terms.categorical[feature] else lower[feature] - 1
        require(tuple(lower.tolist()) in listed)


def _check_uncertainty(uncertainty: Uncertainty, model: Model) -> None:
    for root in (uncertainty.root, uncertainty.band_root):
        require(root is None or (root.ndim == 2 and len(root) == model.parameters.size))
    require(set(uncertainty.without_error) <= set(range(model.curve.size)))
    require(len(uncertainty.quantiles) in (0, len(NORMAL_SCORES)))
    if spread := uncertainty.spread:
        require(len(spread.knots) == len(spread.log_sds) > 1 and (np.diff(spread.knots) > 0).all())
        require(spread.feature is None or spread.feature in range(len(model.features)))
    if rival := uncertainty.rival:
        _check_curve(rival.curve, model.features)
        require(rival.root.ndim == 2 and rival.parameters.shape == (rival.curve.size,) == rival.root.shape[:1])
