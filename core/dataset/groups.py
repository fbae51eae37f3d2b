"""Rows that must be held out together, since one's twin in the training fold would give it away."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.dataset.choosing import id_columns
from core.dataset.columns import Columns
from core.dataset.numbered_levels import is_quantity
from core.dataset.rows import sample_places
from core.errors import InputError
from core.settings import AUTO, Settings
from core.support.arrays import Indices
from core.tables import column_kind

_FEWEST_GROUPS = 4  # with fewer, no curve could be both fitted and checked
_FEW_SETTINGS = 30
_MOST_REPLICATES = 20  # few values with more rows each are a rating or a count: new rows will have those same values
_CHANCE_TIES = 0.1  # a smaller share of repeats is what rounding gives, and leaves the textbook's folds alone
_ROWS_LOOKED_AT = 50_000  # in a larger table, a twin is too small a share of the training rows to matter


@dataclass(frozen=True, eq=False)
class Groups:
    numbers: Indices  # of each row's group, from 0
    sharing: str  # what a group's rows have in common

    @property
    def count(self) -> int:
        return int(self.numbers.max()) + 1


def find_groups(columns: Columns, settings: Settings, positions: Indices, has_classes: bool) -> Groups | None:
    """Among the rows at `positions`."""
    if settings.groups not in (AUTO, "none"):
        groups = _by_id(columns, settings.groups, positions)
        if groups.count < 2:
            raise InputError(
                f"Every row has the same {settings.groups!r}, so no group can be held out. Choose another."
            )
        return groups
    if settings.groups == "none" or settings.cv != AUTO or columns.time:
        return None
    # Rows of one dose are separate trials of a class. Only on several features is a twin likely to be a copy.
    replicates = None if has_classes and len(columns.features) <= 2 else _by_setting(columns, positions)
    ids = (name for name in id_columns(columns.table) if name not in (columns.target, *columns.features))
    subjects = [each for name in ids if (each := _by_id(columns, name, positions)).count >= _FEWEST_GROUPS]
    if not subjects or subjects[0].count == len(positions):
        return replicates
    if replicates is None:
        return subjects[0]
    both = _joined(subjects[0], replicates)
    if both.count >= max(_FEWEST_GROUPS, min(subjects[0].count, replicates.count) / 2):
        return both
    # Every subject was measured at the same few settings. Only holding out a setting tests the curve between them.
    return replicates if replicates.count < _FEW_SETTINGS and len(columns.features) == 1 else subjects[0]


def _by_id(columns: Columns, name: str, positions: Indices) -> Groups:
    numbers, values = pd.factorize(columns.table.frame[name].iloc[positions])
    unnamed = numbers < 0
    numbers[unnamed] = len(values) + np.arange(unnamed.sum())
    return Groups(numbers, f"the same {name!r}")


def _by_setting(columns: Columns, positions: Indices) -> Groups | None:
    frame = columns.table.frame
    some = (
        positions[sample_places(len(positions), _ROWS_LOOKED_AT // 10)]
        if len(positions) > _ROWS_LOOKED_AT
        else positions
    )
    numeric = (frame[name] for name in columns.features if column_kind(frame[name]) in ("number", "date"))
    most_values = 0
    for column in numeric:
        most_values = max(most_values, len(pd.unique(column.to_numpy()[some])))
        if most_values > len(some) * (1 - _CHANCE_TIES if some is positions else 0.5):
            return None
    if most_values < _FEWEST_GROUPS:
        return None
    numbers = np.zeros(len(positions), np.intp)
    for name in columns.features:
        codes, values = pd.factorize(frame[name].array.take(positions), use_na_sentinel=False)
        numbers = codes if len(columns.features) == 1 else pd.factorize(numbers * len(values) + codes)[0]
    groups = Groups(numbers, f"the same {columns.features[0]!r}" if len(columns.features) == 1 else "the same features")
    is_discrete = groups.count < _FEW_SETTINGS and len(positions) > _MOST_REPLICATES * groups.count
    if not is_discrete and (across := _across_levels(columns, positions)):
        return across
    return None if is_discrete or groups.count > (1 - _CHANCE_TIES) * len(positions) else groups


def _across_levels(columns: Columns, positions: Indices) -> Groups | None:
    """Where every run has the same few settings, another run's reading is a twin to any curve that the runs share."""
    quantities = [
        name for name in columns.features if is_quantity(columns.table, name) and name not in columns.numbered
    ]
    if len(columns.features) != 2 or len(quantities) != 1:
        return None
    groups = _by_id(columns, quantities[0], positions)
    return groups if _FEWEST_GROUPS <= groups.count < min(_FEW_SETTINGS, len(positions) / 2 + 1) else None


def _joined(first: Groups, second: Groups) -> Groups:
    """Rows are together if either grouping has them together."""
    from scipy.sparse import coo_array, csgraph

    size = first.count + second.count
    links = coo_array((np.ones(len(first.numbers)), (first.numbers, first.count + second.numbers)), shape=(size, size))
    components = csgraph.connected_components(links, directed=False)[1]
    return Groups(components[first.numbers].astype(np.intp), f"{first.sharing} or {second.sharing}")
