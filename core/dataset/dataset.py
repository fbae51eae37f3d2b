"""A table's rows, encoded and dealt into folds."""

import copy
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.dataset.cache import new_cache, remembered
from core.dataset.columns import Columns, automatic_features, check_size
from core.dataset.groups import Groups, find_groups
from core.dataset.rows import Rows, sample_places
from core.dataset.splits import Deal, split_rows
from core.dataset.target import encode_target
from core.dataset.time import moments
from core.dataset.weights import row_weights
from core.limits import MAX_DEGREE
from core.settings import AFTER_THE_ROWS, DEFAULTS, Settings
from core.support.arrays import Floats, Indices
from core.tables import Table


class Dataset:
    """What `fit` and `sweep` need of a table, and the results that have been worked out from it."""

    def __init__(self, table: Table, settings: Settings) -> None:
        """The settings must have the table's own names: see `with_columns`."""
        self.table, self.settings, self.cache = table, settings, new_cache()
        self.columns = columns = Columns.of(table, settings)
        usable = np.flatnonzero(~columns.left_out)
        cells = table.frame[settings.target]
        target = encode_target(settings.target, cells.iloc[usable] if len(usable) < len(cells) else cells, settings)
        check_size(settings.target, target.y.min(), target.y.max())
        self.labels = target.labels
        self._check_logarithms()

        self._groups = find_groups(columns, settings, usable, bool(target.labels))
        deal = self._deal(usable, target.y, self._groups)
        positions = usable[deal.order] if len(usable) < len(cells) else deal.order
        self.features, x = columns.encode(positions, deal.training, settings.log)
        weights = row_weights(columns, settings, positions, deal.training)
        self._hold(Rows(x, target.y.take(deal.order), positions, weights), deal)

    @property
    def rows_used(self) -> int:
        return len(self.training) + len(self.test)

    @property
    def classes(self) -> tuple[str, ...]:
        """The label of each value 0, 1, … of y. Of two, the positive one is last. A number has none."""
        return tuple(map(str, self.labels))

    @property
    def groups(self) -> Indices | None:
        """A number for each training row. Rows with the same one are held out together."""
        return None if self._groups is None else self._groups.numbers

    @property
    def sharing(self) -> str:
        """What the rows of a group have in common."""
        return self._groups.sharing if self._groups else ""

    @property
    def time_columns(self) -> tuple[str, ...]:
        return self.columns.time

    @property
    def time_feature(self) -> int | None:
        """The place of the feature that puts the rows in time order."""
        return next((place for place, each in enumerate(self.features) if each.name in self.time_columns[:1]), None)

    @cached_property
    def distinct(self) -> tuple[int, ...]:
        """How many values each feature has: exact while it matters to a degree, and beyond that only "enough"."""
        enough = MAX_DEGREE + 2
        return tuple(
            enough if len(pd.unique(values[:500])) >= enough else min(len(pd.unique(values)), enough)
            for values in self.training.x
        )

    @cached_property
    def held_out(self) -> Rows:
        """The rows of each held-out part in turn."""
        is_all = self.plan.held_out_parts == self.plan.cover
        return self.training if is_all else self.training[self.plan.indices(self.plan.held_out_parts)]

    @cached_property
    def notes(self) -> list[str]:
        """Each column that was left out, filled or pooled."""
        encoded = {feature.name for feature in self.features}
        constant = [f"{name!r} was dropped: it is constant." for name in self.columns.features if name not in encoded]
        pooled = [f"{len(each.pooled):,} of {each.name!r}" for each in self.features if each.pooled]
        pooling = [f"Levels with few rows were pooled: {', '.join(pooled)}."] if pooled else []
        automatic, passed_over = automatic_features(self.table, self.settings)
        unused = passed_over if set(automatic) == set(self.settings.features) else ()
        return [*unused, *self.columns.notes, *constant, *pooling]

    def under(self, settings: Settings) -> "Dataset":
        """The same table as other settings need it. Most settings need these very rows."""
        wanted = _of_rows(settings)
        if wanted == _of_rows(self.settings):
            return self
        is_other_curve = wanted | self.settings.pick(("curve", "formula")) == _of_rows(self.settings)
        if is_other_curve and self._has_columns_for(settings.curve, settings.formula):
            return self
        return Dataset(self.table, settings)

    @remembered
    def sample(self, most_rows: int) -> "Dataset":
        """Some of the training rows, with the same encoding and folds of their own. Itself, if it is no larger."""
        if len(self.training) <= most_rows:
            return self
        return self._on(sample_places(len(self.training), most_rows), self.settings)

    @remembered
    def redealt(self, **validation: Any) -> "Dataset":
        """The same training rows under other settings of validation."""
        return self._on(np.arange(len(self.training)), self.settings.but(**validation))

    def forget(self) -> None:
        """Results refer back to these rows. Dropping them frees the rows at once, with no wait for the collector."""
        derived = [each for each in self.cache.values() if isinstance(each, Dataset) and each is not self]
        self.cache.clear()
        for dataset in derived:
            dataset.forget()

    @remembered
    def _has_columns_for(self, curve: str, formula: str) -> bool:
        return Columns.of(self.table, self.settings.changed(curve=curve, formula=formula)) == self.columns

    def _on(self, places: Indices, settings: Settings) -> "Dataset":
        places = places[np.argsort(self.training.positions[places])]
        rows, other = self.training[places], copy.copy(self)
        other.__dict__.pop("held_out", None)
        other.__dict__.pop("distinct", None)
        other.settings, other.cache = settings.but(test_share=0), new_cache()
        if self._groups:
            other._groups = Groups(pd.factorize(self._groups.numbers[places])[0], self._groups.sharing)
        deal = other._deal(rows.positions, rows.y, other._groups)
        other._hold(rows[deal.order], deal)
        return other

    def _deal(self, positions: Indices, y: Floats, groups: Groups | None) -> Deal:
        times = moments(self.table.frame, self.time_columns)[positions] if self.time_columns else None
        return split_rows(len(y), self.settings, times, groups, y if self.labels else None)

    def _hold(self, rows: Rows, deal: Deal) -> None:
        self.training, self.test, self.plan = rows[: deal.training], rows[deal.training :], deal.plan
        if self._groups:
            numbers = pd.factorize(self._groups.numbers[deal.order[: deal.training]])[0]
            self._groups = None if deal.plan.scheme == "forward" else Groups(numbers, self._groups.sharing)

    def _check_logarithms(self) -> None:
        settings = self.settings
        for name in settings.log:
            if name in (settings.target, *settings.features):
                self.columns.require_positive(name, "A logarithm")


def _of_rows(settings: Settings) -> dict[str, Any]:
    """All but the settings that are known to leave the rows alone."""
    return vars(settings) | DEFAULTS.pick(AFTER_THE_ROWS)
