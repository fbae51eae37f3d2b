"""What one visitor has loaded. It lives in their session and nowhere else, so no visitor can reach another's."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import Timer
from typing import Any

import pandas as pd

import core
from core import Fit, InputError, Model, Settings
from core.dataset.dataset import Dataset, resolve
from core.dataset.overview import describe_columns
from core.dataset.rows import Columns
from core.explain.panels import HIGHEST_DEGREE_SHOWN
from core.model.predictions import Predictions
from core.settings import AUTO, DEFAULTS, STEERING, STOP_RULES
from core.storage.project import Absent, Project, Sample, Upload
from core.support.watch import Watch
from core.tables import ReadOptions, Table, column_kind, suggest_columns
from core.tables.edits import Edits
from core.validation.sweep import auto_degrees
from dashboard.hosting import admit, limits
from dashboard.samples import sample_table

_TERMS = ("target", "features", "degree", "intercept", "products", "per_level")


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

    def prepare(self, settings: Settings) -> Dataset:
        before = self.dataset
        self.dataset = dataset = resolve(before or self.frame, settings, {})[0]
        if before and before is not dataset:
            before.forget()
        return dataset


@dataclass(eq=False)
class Control:
    """A widget as it was drawn."""

    key: str
    value: Any  # what the browser is known to hold
    table: int | None  # which of the tables opened it is about


@dataclass(eq=False)
class CellGrid:
    """The editable rows on the Data page. It lists the user's changes to the cells that it began with."""

    key: str
    first: int  # row
    cells: pd.DataFrame
    edits_before: Edits
    tables_held: int  # when it was last in step with the table


@dataclass(eq=False)
class Visit:
    project: Project | None = None
    loaded: Loaded | None = None  # None while a link waits for its file, or holds only a model
    view: dict[str, str] = field(default_factory=dict)
    error: str = ""  # about the last action
    notice: str = ""
    rejected: Project | None = None  # an upload that could not be read, kept so that the user can say how
    other_model: Model | None = None  # from a file or a link, for the Predict page
    rows_to_predict: Project | None = None
    predictions: tuple[Hashable, Predictions] | None = None  # with what they were made from
    linked_rows: Upload | None = None  # a table that came in a link stays in the address
    shown_fit: Fit | None = None
    grid: CellGrid | None = None
    put_aside: Project | None = None  # the user's own table, while they look at a sample
    controls: dict[str, tuple[Control, Callable[[Any], Any]]] = field(default_factory=dict)  # with what takes a change
    pending: list[Callable[[], None]] = field(default_factory=list)
    uploads: int = 0  # these counts give widgets a fresh start
    tables_opened: int = 0
    tables_held: int = 0  # edits count too
    widgets_made: int = 0
    address: dict[str, str] = field(default_factory=dict)
    page: str = ""
    farewell: Timer | None = None  # counts down from the last lost connection

    @property
    def settings(self) -> Settings:
        return self.project.settings if self.project else DEFAULTS

    @property
    def edits(self) -> Edits:
        return self.project.edits if self.project else Edits()

    @property
    def writes_decimal_comma(self) -> bool:
        return bool(self.loaded and self.loaded.table.detected.decimal == ",")

    @contextmanager
    def action(self) -> Iterator[None]:
        """Something that the user asked for. If it is refused, they read why and keep what they had."""
        self.error = self.notice = ""
        try:
            yield
        except InputError as error:
            self.error = str(error)

    def new_key(self, name: str) -> str:
        self.widgets_made += 1
        return f"{name}-{self.widgets_made}"

    def open(self, project: Project) -> None:
        """With no target in its settings, a target and a feature are suggested."""
        source, loaded = project.source, None
        if isinstance(source, Upload):
            admit(source, self.project)
        if not isinstance(source, Absent):
            loaded = Loaded.of(_read(source, project.reading), project.edits)
            project = replace(project, settings=_with_columns(project.settings, loaded))
        if not isinstance(source, Sample):
            self.put_aside = None
        elif self.project and isinstance(self.project.source, Upload):
            self.put_aside = self.project
        self._hold(project, loaded)
        self.rejected = self.grid = None
        self.tables_opened += 1
        self.controls = {name: drawn for name, drawn in self.controls.items() if drawn[0].table is None}

    def upload(self, upload: Upload, reading: ReadOptions | None = None) -> None:
        """A new table starts from the defaults, unless it is the file that a link asked for."""
        project, waiting = Project(upload, reading=reading or ReadOptions()), self.project
        notice = ""
        if waiting and waiting.source == upload and reading is None:
            self.notice = "This file is already loaded, so your settings and edits are kept."
            return
        if waiting and isinstance(waiting.source, Absent):
            same = upload.digest == waiting.source.digest
            if same or upload.name == waiting.source.name:
                edits = waiting.edits if same else Edits()
                project = Project(upload, waiting.settings, reading or waiting.reading, edits)
                notice = "" if same else "This file has the link's name but other contents, so the numbers may differ."
        admit(upload, waiting)  # first, since a file that cannot be read is kept too
        try:
            self.open(project)
        except InputError as error:
            self.rejected = project
            kept = " The previous table is still loaded." if self.loaded else ""
            raise InputError(f"{upload.name}: {error}{kept}") from error
        self.notice = notice

    def reread(self, reading: ReadOptions) -> None:
        assert self.project and self.loaded
        before, source = self.loaded.table, self.project.source
        assert not isinstance(source, Absent)
        table = _read(source, reading)
        # Edits name rows by place, so they hold only while the rows are the same ones.
        same_rows = table.detected.sheet == before.detected.sheet and pd.Index(table.lines).equals(
            pd.Index(before.lines)
        )
        same_columns = list(table.frame) == list(before.frame)
        edits = self.project.edits if same_rows and same_columns else Edits()
        loaded = Loaded.of(table, edits)
        if self.project.edits and not edits:
            self.notice = "The rows changed, so your corrections and exclusions no longer apply."
        self._hold(Project(source, _with_columns(self.settings, loaded), reading, edits), loaded)

    def edit(self, edits: Edits) -> None:
        assert self.project and self.loaded
        if edits != self.edits:
            self._hold(replace(self.project, edits=edits), Loaded.of(self.loaded.table, edits))

    def change(self, **changes: Any) -> None:
        """Change settings, and with them those that would no longer make sense."""
        assert self.project
        old = self.settings
        implied: dict[str, Any] = {}
        changed = {name for name, value in changes.items() if value != getattr(old, name)}
        if "penalty" in changed:
            implied["lambda_"] = AUTO
        if changes.get("optimizer") == AUTO:
            implied |= DEFAULTS.pick(STEERING)
        if changes.get("textbook"):
            implied |= DEFAULTS.pick(("start", "schedule", *STOP_RULES))
        if changed & set(_TERMS) and isinstance(old.start, tuple) and len(old.start) > 1:
            implied["start"] = DEFAULTS.start
        if changes.get("target") in old.features:
            implied["features"] = [old.target if name == changes["target"] else name for name in old.features]
        new = old.but(**(implied | changes | {"update": "plain"}))
        update = "plain" if new.why_only_plain_updates else (implied | changes).get("update", old.update)
        self.project = replace(self.project, settings=new.but(update=update))

    def fit(self, watch: Watch, **overrides: Any) -> Fit:
        assert self.loaded
        settings = self.settings.but(**overrides)
        if not settings.features:
            raise InputError("Choose at least one feature in the sidebar: a column to predict from.")
        dataset = self.loaded.prepare(settings)
        # One pass over the rows, at the highest degree that any page will ask for.
        dataset.summaries(auto_degrees(dataset, settings, HIGHEST_DEGREE_SHOWN)[-1], watch)
        self.shown_fit = dataset.remember(settings, lambda: core.fit(dataset, settings, watch=watch))
        return self.shown_fit

    def _hold(self, project: Project, loaded: Loaded | None) -> None:
        if self.loaded and self.loaded.dataset:
            self.loaded.dataset.forget()
        self.project, self.loaded, self.shown_fit = project, loaded, None
        self.tables_held += 1


def _read(source: Sample | Upload, reading: ReadOptions) -> Table:
    if isinstance(source, Upload):
        return core.read_table(source.content, name=source.name, limits=limits(), **vars(reading))
    if source.curve.rows > limits().generated_rows:
        raise InputError(f"This server generates at most {limits().generated_rows:,} rows. Ask for fewer.")
    return sample_table(source)


def _with_columns(settings: Settings, loaded: Loaded) -> Settings:
    """The same settings if this table has their columns, and otherwise a fresh start."""
    if settings.target in loaded.columns_of("number", "category") and set(settings.features) <= set(loaded.frame):
        return settings
    target, feature = suggest_columns(loaded.frame)
    Columns.of(loaded.frame, target, (feature,)).count_usable()
    return Settings(target=target, features=(feature,))
