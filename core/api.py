"""The documented functions: table → dataset → search → descent → model."""

import weakref
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeAlias

import pandas as pd

from core.curves.feature_choice import with_features
from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.dataset.suggest import suggest_columns
from core.errors import InputError
from core.explain.ratios import ratio_table
from core.explain.verdict import Verdict, judge
from core.model.fitted import Fitted
from core.settings import DEFAULTS, Settings
from core.support.watch import Watch
from core.tables import Table, as_table
from core.validation.opening import all_or_best_one
from core.validation.sweep import Sweep, sweep_polynomials

Data: TypeAlias = pd.DataFrame | Table | Dataset


class Fit(Fitted):
    """The verdict tries other candidates, so it is found when it is first asked for."""

    @cached_property
    def verdict(self) -> Verdict:
        return self.judge(self.watch.afresh())

    @property
    def ratios(self) -> pd.DataFrame | None:
        """Odds ratios or rate ratios, with their intervals. None for another loss."""
        return ratio_table(self)

    def judge(self, watch: Watch) -> Verdict:
        return judge(self, watch)


def fit(data: Data, settings: Settings | None = None, *, watch: Watch | None = None, **keywords: Any) -> Fit:
    """Choose a model and fit it. The keywords are the fields of `Settings`."""
    dataset, settings = resolve(data, settings, keywords)
    if dataset is data:
        result = _remembered_fit(dataset, settings, watch or Watch())
    else:
        result = Fit.of(dataset, settings, watch or Watch())
        weakref.finalize(result, _forget, weakref.ref(dataset))
    start, size = result.settings.start, result.problem.size
    # A start that was kept from another model is made to fit. One that is named for this model must.
    if "start" in keywords and isinstance(start, tuple) and len(start) not in (1, size):
        raise InputError(
            f"The start has {len(start)} values, but {result.problem.candidate.label} has {size} coefficients. "
            f"Give {size} values, or one for all."
        )
    return result


def sweep(
    data: Data,
    settings: Settings | None = None,
    *,
    degrees: Iterable[int] | None = None,
    lambdas: Iterable[float] | None = None,
    watch: Watch | None = None,
    **keywords: Any,
) -> Sweep:
    """Validate a polynomial of each of `degrees` × `lambdas`. Either defaults to its setting, or what auto tries."""
    dataset, settings = resolve(data, settings, {"curve": "polynomial"} | keywords)
    search = sweep_polynomials(dataset, settings, watch or Watch(), degrees, lambdas)
    if dataset is not data:
        dataset.forget()
    return search


def prepare(data: Data, settings: Settings | None = None, **keywords: Any) -> Dataset:
    """Do the work on the rows once, for many calls of `fit` and `sweep`."""
    return resolve(data, settings, keywords)[0]


def open_table(table: Table, watch: Watch | None = None) -> Dataset:
    """What to show first of a table: all usable columns if they do clearly better, and otherwise the best one."""
    target, feature = suggest_columns(table)
    with suppress(InputError):  # a column that cannot be used must not keep the table from opening
        return all_or_best_one(prepare(table, target=target), feature, watch or Watch())
    return prepare(table, target=target, features=[feature])


def resolve(data: Data, settings: Settings | None, keywords: dict[str, Any]) -> tuple[Dataset, Settings]:
    """The dataset and the full settings for a call."""
    if not isinstance(settings, Settings | None):
        raise InputError('Give each setting by its name, as in fit(frame, target="y").')
    if not isinstance(data, Dataset):
        table = as_table(data)
        settings = with_features(table, (settings or DEFAULTS).named(**keywords))
        return Dataset(table, settings), settings
    settings = with_features(data.table, (settings or data.settings).named(**keywords))
    return data.under(settings), settings


def _forget(reference: "weakref.ref[Dataset]") -> None:
    """Rows that were prepared for one fit go when it does."""
    if dataset := reference():
        dataset.forget()


@remembered
def _remembered_fit(dataset: Dataset, settings: Settings, watch: Watch) -> Fit:
    return Fit.of(dataset, settings, watch)
