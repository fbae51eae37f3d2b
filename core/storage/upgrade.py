"""From an older model file, project file or link to today's. Each meaning here is frozen with its version."""

from typing import Any

VERSION = 2

# Version 1 knew only unweighted least squares on a polynomial, with every row on its own.
_SETTINGS_NEW_IN_2 = {
    "curve": "polynomial",
    "formula": "",
    "parameters": "",
    "rung": "auto",
    "season": "auto",
    "log": [],
    "empty_cells": "drop",
    "loss": "squared",
    "positive": "",
    "threshold": 0.5,
    "weights": "",
    "sd": "",
    "weighting": "none",
    "groups": "none",
}


def upgrade(document: dict[str, Any], version: int) -> dict[str, Any]:
    if version == 1:
        document = document | {"settings": document["settings"] | _SETTINGS_NEW_IN_2}
    if version == 1 and document.get("format") == "descentlab-model":
        document = document | _model_from_1(document)
    return document


def _model_from_1(stored: dict[str, Any]) -> dict[str, Any]:
    features = stored["features"]
    curve = {
        "kind": "polynomial",
        "powers": stored["powers"],
        "categorical": [each["kind"] == "category" for each in features],
        "centres": [0 if "levels" in each else each["centre"] for each in features],
        "scales": [1 if "levels" in each else each["scale"] for each in features],
    }
    return {
        "label": f"degree {stored['degree']}" if stored["degree"] else "the mean",
        "features": [each | {"high": len(each["levels"]) - 1} if "levels" in each else each for each in features],
        "curve": curve,
        "parameters": stored["weights"],
        "loss": {"kind": "squared"},
        "labels": [],
        "target_format": {},
        "uncertainty": stored["uncertainty"] and _uncertainty_from_1(stored["uncertainty"]),
        "horizon": None,
        "scores": {name: scores and scores | {"kind": "number"} for name, scores in stored["scores"].items()},
    }


def _uncertainty_from_1(stored: dict[str, Any]) -> dict[str, Any]:
    if stored["root"] is None:
        return stored | {"method": "± t × the error on held-out rows"}
    return stored | {
        "method": "least-squares theory, which takes the errors to be independent, normal and evenly spread",
        "root": [[stored["sd"] * value for value in row] for row in stored["root"]],
        "has_errors": True,
    }
