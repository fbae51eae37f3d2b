"""What has been computed from the visitor's work. All of it can be computed again."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

import core
from core import Fit, InputError, Settings
from core.dataset.dataset import Dataset
from core.dataset.edits import Edits
from core.dataset.overview import describe_columns
from core.model.predictions import Predictions
from core.storage.project import Sample, Upload
from core.support.watch import Watch
from core.tables import ReadOptions, Table, column_kind
from dashboard.fair_time import new_watch
from dashboard.hosting import admit, admit_table, limits, turn_to_read
from dashboard.samples import sample_table


@dataclass(eq=False)
class Loaded:
    """A table with its edits made, and the work done on its rows."""

    table: Table
    corrected: pd.DataFrame
    frame: pd.DataFrame  # without the excluded rows
    dataset: Dataset | None = None

    @classmethod
    def of(cls, table: Table, edits: Edits) -> "Loaded":
        corrected = edits.corrected(table.frame)
        return cls(table, corrected, edits.included(corrected))

    @cached_property
    def description(self) -> pd.DataFrame:
        return describe_columns(self.corrected)

    def columns_of(self, *kinds: str) -> list[str]:
        return [name for name, column in self.frame.items() if column_kind(column) in kinds]

    def suited(self, settings: Settings) -> Settings:
        """The same settings if this table has their columns, and otherwise a fresh start."""
        if settings.target in self.columns_of("number", "category") and set(settings.features) <= set(self.frame):
            return settings
        self.dataset = core.open_table(replace(self.table, frame=self.frame), new_watch())
        return self.dataset.settings

    def prepare(self, settings: Settings) -> Dataset:
        before = self.dataset
        self.dataset = dataset = core.prepare(before or replace(self.table, frame=self.frame), settings)
        if before and before is not dataset:
            before.forget()
        return dataset

    def fit(self, settings: Settings, watch: Watch) -> Fit:
        if not settings.features:
            raise InputError("Choose at least one feature in the sidebar: a column to predict from.")
        return core.fit(self.prepare(settings), settings, watch=watch)


@dataclass(eq=False)
class Results:
    loaded: Loaded | None = None  # None while a link waits for its file, or holds only a model
    shown_fit: Fit | None = None
    predictions: tuple[Hashable, Predictions] | None = None  # with what they were made from

    @property
    def has_fits(self) -> bool:
        return bool(self.loaded and self.loaded.dataset and self.loaded.dataset.cache)

    def hold(self, loaded: Loaded | None) -> None:
        self.forget_fits()
        self.loaded = loaded

    def forget_fits(self) -> None:
        if self.loaded and self.loaded.dataset:
            self.loaded.dataset.forget()
        self.shown_fit = None


def read(source: Sample | Upload, reading: ReadOptions, replacing: Loaded | None = None) -> Table:
    if isinstance(source, Upload):
        admit(source)
        with turn_to_read(source):
            table = core.read_table(source.content, name=source.name, limits=limits(), **vars(reading))
    elif source.curve.rows > limits().generated_rows:
        raise InputError(f"This server generates at most {limits().generated_rows:,} rows. Ask for fewer.")
    else:
        table = sample_table(source)
    admit_table(table, replacing.table if replacing else None)
    return table
