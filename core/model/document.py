"""A model's fields as JSON, with a checksum that shows a changed digit. docs/model-file.md describes the file."""

import hashlib
import json
from typing import Any

import msgspec
import numpy as np

FORMAT = "descentlab-model"
VERSION = 2


def sealed(fields: dict[str, Any]) -> dict[str, Any]:
    named = {name.rstrip("_"): value for name, value in fields.items()}
    document = {"format": FORMAT, "version": VERSION} | msgspec.to_builtins(named, enc_hook=_as_builtin)
    return document | {"checksum": checksum(document)}


def checksum(document: dict[str, Any]) -> str:
    """Of the values, so that a program may lay the file out anew, or write 1.0 as 1."""
    values = {name: value for name, value in document.items() if name != "checksum"}
    plain = json.loads(msgspec.json.encode(values), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:16]


def as_text(document: dict[str, Any]) -> str:
    """One line for each key."""
    entries = (f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in document.items())
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _as_builtin(value: np.ndarray | np.generic) -> Any:
    return (np.asarray(value) + 0).tolist()  # adding 0 turns −0.0, which not every program keeps, into 0.0
