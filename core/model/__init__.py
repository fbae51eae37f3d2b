"""The fitted model, and all that can be done with it once the rows are gone."""

from core.model.model import Model

__all__ = ["Model"]
