"""The model file: versioned JSON, described in docs/formats.md."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.curves.terms import Scaling, Terms
from core.dataset.features import SECONDS_IN, Feature
from core.errors import InputError
from core.limits import MAX_DEGREE, MAX_LEVELS, MAX_TERMS, MEGABYTE
from core.model.model import Model, Scores, Uncertainty
from core.settings import Settings
from core.storage.stored import parse_document, reading, require
from core.support.arrays import Floats

FORMAT = "descentlab-model"
VERSION = 2
LARGEST_FILE = 16 * MEGABYTE


def to_json(model: Model) -> str:
    entries = (f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in describe(model).items())
    return "{\n" + ",\n".join(entries) + "\n}\n"


def describe(model: Model) -> dict[str, Any]:
    uncertainty = model.uncertainty
    return {
        "format": FORMAT,
        "version": VERSION,
        "target": model.target,
        "features": [
            _describe_feature(*each)
            for each in zip(model.features, model.scaling.centres.tolist(), model.scaling.scales.tolist(), strict=True)
        ],
        "degree": model.degree,
        "terms": model.term_names,
        "coefficients": finite_list(model.coefficients),
        "powers": model.terms.powers,
        "weights": model.weights.tolist(),
        "remainders": model.remainders.tolist(),
        "y_spread": model.y_spread,
        "uncertainty": uncertainty
        and {
            "sd": uncertainty.sd,
            "degrees_of_freedom": uncertainty.degrees_of_freedom,
            "root": None if uncertainty.root is None else uncertainty.root.tolist(),
        },
        "lambda": model.lambda_,
        "rows": model.rows,
        "status": model.status,
        "iterations": model.iterations,
        "cost": model.cost,
        "gap": model.gap,
        "scores": {name: scores and {"mse": scores.mse, "r2": scores.r2} for name, scores in model.scores.items()},
        "settings": model.settings.as_json(),
    }


def finite_list(values: Floats) -> list[float | None]:
    """JSON has no infinity."""
    return [value if math.isfinite(value) else None for value in values.tolist()]


def _describe_feature(feature: Feature, centre: float, scale: float) -> dict[str, Any]:
    described: dict[str, Any] = {"name": feature.name, "kind": feature.kind}
    if feature.is_category:
        return described | {"levels": feature.levels}
    if feature.kind == "date":
        described |= {"origin": feature.origin, "unit": feature.unit}
    return described | {"centre": centre, "scale": scale, "low": feature.low, "high": feature.high}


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
        return _build(parse_document(source, FORMAT, VERSION))


def _build(stored: dict[str, Any]) -> Model:
    features = tuple(map(_feature, stored["features"]))
    require(0 < len(features) <= MAX_TERMS and len({feature.name for feature in features}) == len(features))
    centres, scales = (
        _numbers([plain if "levels" in each else each[key] for each in stored["features"]], len(features))
        for key, plain in (("centre", 0), ("scale", 1))
    )
    require((scales > 0).all() and stored["status"] in ("converged", "unfinished"))
    terms = _terms(stored["powers"], features)
    return Model(
        target=_text(stored["target"]),
        features=features,
        scaling=Scaling(centres, scales),
        terms=terms,
        weights=_numbers(stored["weights"], len(terms)),
        remainders=_numbers(stored["remainders"], len(terms)),
        y_spread=_size(stored["y_spread"]),
        uncertainty=_uncertainty(stored["uncertainty"], len(terms)),
        settings=Settings.from_json(stored["settings"]),
        lambda_=_size(stored["lambda"]),
        rows=int(stored["rows"]),
        status=stored["status"],
        iterations=int(stored["iterations"]),
        cost=_size(stored["cost"]),
        gap=_size(stored["gap"]),
        scores={name: _scores(stored["scores"][name]) for name in ("train", "validation", "test")},
    )


def _scores(stored: dict[str, Any] | None) -> Scores | None:
    if stored is None:
        return None
    return Scores(_size(stored["mse"]), None if stored["r2"] is None else float(_numbers(stored["r2"])))


def _feature(stored: dict[str, Any]) -> Feature:
    name, kind = _text(stored["name"]), stored["kind"]
    require(kind in ("number", "date", "category") and (kind == "category") == ("levels" in stored))
    if kind == "category":
        levels = tuple(map(_text, stored["levels"]))
        require(0 < len(levels) <= MAX_LEVELS)
        return Feature(name, kind, high=len(levels) - 1, levels=levels)
    low, high = _numbers([stored["low"], stored["high"]], 2).tolist()
    require(low < high)
    if kind == "number":
        return Feature(name, kind, low, high)
    origin = pd.Timestamp(_text(stored["origin"]))
    require(origin.tz is None and origin.year > 0 and max(-low, high) * SECONDS_IN[stored["unit"]] < 1e12)
    return Feature(name, kind, low, high, origin=origin.isoformat(), unit=stored["unit"])


def _terms(stored: list[list[int]], features: tuple[Feature, ...]) -> Terms:
    require(0 < len(stored) <= MAX_TERMS)
    terms = Terms(tuple(tuple(map(int, term)) for term in stored), tuple(each.is_category for each in features))
    highest = [len(feature.levels) - 1 if feature.is_category else MAX_DEGREE for feature in features]
    require(terms.table.shape == (len(terms), len(features)) and len(set(terms.powers)) == len(terms))
    require((terms.table >= 0).all() and (terms.table <= highest).all() and not terms.table[0].any())
    require((np.diff(terms.degrees) >= 0).all() and terms.degree <= MAX_DEGREE)
    require(all(earlier < index for index, (earlier, _, _) in enumerate(terms.recipes, 1)))
    # Expanding a power of z needs every lower one.
    listed = set(terms.powers)
    for term, feature in zip(*np.nonzero(terms.table), strict=True):
        lower = terms.table[term].copy()
        lower[feature] = 0 if terms.categorical[feature] else lower[feature] - 1
        require(tuple(lower.tolist()) in listed)
    return terms


def _uncertainty(stored: dict[str, Any] | None, terms: int) -> Uncertainty | None:
    if stored is None:
        return None
    root = None if stored["root"] is None else _numbers(stored["root"], terms, len(stored["root"][0]))
    require(int(stored["degrees_of_freedom"]) > 0)
    return Uncertainty(_size(stored["sd"]), int(stored["degrees_of_freedom"]), root)


def _numbers(stored: Any, *shape: int) -> Floats:
    values = np.array(stored, dtype=np.float64)
    require(values.shape == shape and np.isfinite(values).all())
    return values


def _size(stored: Any) -> float:
    require(0 <= float(stored) < math.inf)
    return float(stored)


def _text(stored: Any) -> str:
    return stored.encode("utf-8").decode("utf-8")  # refuses other types, and lone surrogates
