"""Descent Lab's mathematics: tables in, models out. Nothing here knows of a screen."""

from core.api import Fit, fit, opening_settings, prepare, sweep
from core.errors import InputError
from core.model import Model
from core.settings import Settings
from core.storage.model_file import load_model
from core.tables import read_table

__all__ = [
    "Fit",
    "InputError",
    "Model",
    "Settings",
    "fit",
    "load_model",
    "opening_settings",
    "prepare",
    "read_table",
    "sweep",
]
