"""How much each row counts."""

import numpy as np

from core.dataset.columns import Columns, check_size
from core.dataset.features import as_numbers
from core.errors import InputError
from core.settings import Settings
from core.support.arrays import Floats, Indices
from core.tables import column_kind


def row_weights(columns: Columns, settings: Settings, positions: Indices, training: int) -> Floats | None:
    """With mean 1 over the training rows, so that λ keeps its meaning. None where all count alike."""
    if settings.weights:
        name, power, purpose = settings.weights, 1, "A weight"
    elif settings.sd:
        name, power, purpose = settings.sd, -2, "A standard deviation"
    elif settings.weighting != "none":
        name = columns.target if "y" in settings.weighting else _only_x(columns)
        power, purpose = -2 if settings.weighting.endswith("2") else -1, f"The weighting {settings.weighting}"
    else:
        return None
    columns.require_positive(name, purpose)
    values = as_numbers(columns.table.frame[name])[positions]
    check_size(name, values.min(), values.max())
    weights = (values / np.median(values[:1_000])) ** power
    return weights / weights[:training].mean()


def _only_x(columns: Columns) -> str:
    numeric = [name for name in columns.features if column_kind(columns.table.frame[name]) == "number"]
    if len(numeric) != 1 or (numeric[0] in columns.filled and columns.table.frame[numeric[0]].hasnans):
        raise InputError("Weighting by x needs one feature of numbers, with no empty cells. Name a column of weights.")
    return numeric[0]
