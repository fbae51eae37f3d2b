"""Descent Lab's mathematics: tables in, models out. Nothing here knows of a screen."""

from core.errors import InputError
from core.fitting import Fit, fit
from core.model import Model
from core.model.file import load_model
from core.prepared import prepare
from core.settings import Settings
from core.tables import read_table
from core.validation.sweep import sweep

__all__ = ["Fit", "InputError", "Model", "Settings", "fit", "load_model", "prepare", "read_table", "sweep"]
