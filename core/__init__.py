"""Descent Lab's mathematics: tables in, models out. Nothing here knows of a screen."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from core.errors import InputError
from core.settings import Settings

if TYPE_CHECKING:
    from core.api import Fit, fit, open_table, prepare, sweep
    from core.model import Model
    from core.storage.model_file import load_model
    from core.tables import read_table

__all__ = [
    "Fit",
    "InputError",
    "Model",
    "Settings",
    "fit",
    "load_model",
    "open_table",
    "prepare",
    "read_table",
    "sweep",
]

_HOMES = {"Model": "core.model", "load_model": "core.storage.model_file", "read_table": "core.tables"}


def __getattr__(name: str) -> Any:
    """A name is imported when it is first used, so a program that only predicts never loads the optimizers."""
    if name in ("export", "model"):
        return import_module(f"core.{name}")
    if name not in __all__:
        raise AttributeError(f"module 'core' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "core.api")), name)


def __dir__() -> list[str]:
    return __all__
