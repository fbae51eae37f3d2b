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
    return document
