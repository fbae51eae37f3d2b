"""Rows, dealt into folds and summarised: the only step whose cost grows with the table."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from core.curves.terms import Family, Scaling
from core.dataset.rows import Columns, Rows, count_distinct
from core.dataset.splits import Split, deal
from core.errors import InputError
from core.objective.qr_factor import SUMMARISING, Summary, merge, summarise
from core.settings import DEFAULTS, PREPARATION, Settings
from core.support.threads import one_blas_thread, side_by_side
from core.support.watch import Watch

T = TypeVar("T")

# A change of basis loses digits when a training set is much narrower than the table.
_NARROWEST_SHARED_SPREAD = 0.8
_MOST_REMEMBERED = 12
_MOST_FOLD_CELLS = 5_000_000


@dataclass(frozen=True, eq=False)
class Fold:
    training: Summary
    held_out: tuple[Summary, ...]  # on the same terms and scaling


@dataclass(frozen=True, eq=False)
class Summaries:
    whole: Summary
    folds: tuple[Fold, ...]
    held_out: Summary  # every held-out row, pooled
    test: Summary | None


class Dataset:
    """What `fit` and `sweep` need of a table. It keeps the summaries of the highest degree asked for so far."""

    def __init__(self, frame: pd.DataFrame, settings: Settings) -> None:
        self.columns = columns = Columns.of(frame, settings.target, settings.features)
        self.settings = settings.but(target=columns.target, features=columns.features)
        self.rows_used = columns.count_usable()
        times = columns.frame[columns.time_feature].to_numpy()[~columns.left_out] if columns.time_feature else None
        order, training, self.plan = deal(self.rows_used, times, settings)
        self.features, rows, self.constant_features = columns.encode(columns.positions(order), training)
        self.training, self.test = rows[:training], rows[training:]
        levels = tuple(len(feature.levels) for feature in self.features)
        self.family = Family(levels, settings.products, settings.per_level)
        self._summaries: Summaries | None = None
        self._remembered: dict[Hashable, Any] = {}
        self._kept: dict[Hashable, Any] = {}

    @cached_property
    def distinct(self) -> tuple[int, ...]:
        return tuple(count_distinct(values) for values in self.training.x)

    def summaries(self, degree: int, watch: Watch | None = None) -> Summaries:
        """Summaries of at least this degree."""
        degree, summaries = max(degree, 1), self._summaries
        if summaries is None or len(summaries.whole.terms) < self.family.count(degree):
            with one_blas_thread(len(self.training), self.family.count(degree)):
                summaries = self._summaries = self._summarise(degree, watch or Watch())
        return summaries

    def whole(self, degree: int, watch: Watch | None = None) -> Summary:
        """The summary of every training row. It keeps degree 1, which holds the features' means and spreads."""
        return self.summaries(degree, watch).whole.up_to(max(degree, 1))

    def remember(self, key: Hashable, compute: Callable[[], T], *, for_good: bool = False) -> T:
        """The last few results that depend on these rows. `for_good` is for small ones that no setting changes."""
        if for_good:
            return self._kept[key] if key in self._kept else self._kept.setdefault(key, compute())
        result = self._remembered.pop(key) if key in self._remembered else compute()
        self._remembered[key] = result
        for oldest in list(self._remembered)[:-_MOST_REMEMBERED]:
            self._remembered.pop(oldest, None)
        return result

    def forget(self) -> None:
        """Results refer back to these rows. Dropping them frees the rows at once, with no wait for the collector."""
        self._remembered, self._kept = {}, {}

    def summarise_afresh(self, rows: Rows, degree: int, watch: Watch) -> Summary:
        """A summary on the rows' own scaling."""
        terms = self.family.terms(degree)
        return summarise(rows, terms, Scaling.standardising(rows.x, terms.categorical), float(rows.y[0]), watch)

    def _summarise(self, degree: int, watch: Watch) -> Summaries:
        plan, training, terms = self.plan, self.training, self.family.terms(degree)
        if len(plan.splits) * len(terms) * min(len(terms), len(training)) > _MOST_FOLD_CELLS:
            raise InputError(
                f"{plan.description.capitalize()} is too costly for {len(terms)} terms. Use k-fold with 10 folds."
            )
        scaling, y_centre = Scaling.standardising(training.x, terms.categorical), float(training.y[0])
        parts = side_by_side(
            lambda part, watch: summarise(training[part], terms, scaling, y_centre, watch),
            plan.parts,
            len(training),
            SUMMARISING,
            watch,
        )

        def fold(split: Split) -> Fold:
            merged = merge([parts[number] for number in split.training])
            if np.all(merged.own_scaling().scales >= _NARROWEST_SHARED_SPREAD * scaling.scales):
                return Fold(merged, tuple(parts[number] for number in split.held_out))
            own = self.summarise_afresh(training[plan.indices(split.training)], degree, watch)
            held = (training[plan.parts[number]] for number in split.held_out)
            with np.errstate(over="ignore", invalid="ignore"):
                return Fold(own, tuple(summarise(rows, terms, own.scaling, own.y_centre, watch) for rows in held))

        return Summaries(
            whole=merge([parts[number] for number in plan.cover]),
            folds=() if plan.by_leverage else tuple(map(fold, plan.splits)),
            held_out=merge([parts[number] for split in plan.splits for number in split.held_out]),
            test=summarise(self.test, terms, scaling, y_centre, watch) if len(self.test) else None,
        )


def prepare(frame: pd.DataFrame, settings: Settings = DEFAULTS, **keywords: Any) -> Dataset:
    """Do the work on the rows once, for many calls of `fit` and `sweep`."""
    return resolve(frame, settings, keywords)[0]


def resolve(
    data: pd.DataFrame | Dataset, settings: Settings | None, keywords: dict[str, Any]
) -> tuple[Dataset, Settings]:
    """The dataset rows and the full settings for a public call."""
    if not isinstance(data, pd.DataFrame | Dataset):
        raise InputError("The data must be a DataFrame, such as read_table(...).frame, or the result of prepare.")
    settings = (settings or (data.settings if isinstance(data, Dataset) else DEFAULTS)).but(**keywords)
    if isinstance(data, Dataset) and data.settings.pick(PREPARATION) == settings.pick(PREPARATION):
        return data, settings
    frame = data.columns.frame if isinstance(data, Dataset) else data
    dataset = Dataset(frame, settings)
    return dataset, dataset.settings
