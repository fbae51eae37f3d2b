"""Descent Lab's mathematics: tables in, models out. Nothing here knows of a screen."""

from core.api import Fit, fit
from core.dataset.dataset import prepare
from core.errors import InputError
from core.model import Model
from core.settings import Settings
from core.storage.model_file import load_model
from core.tables import read_table
from core.validation.sweep import sweep

__all__ = ["Fit", "InputError", "Model", "Settings", "fit", "load_model", "prepare", "read_table", "sweep"]
