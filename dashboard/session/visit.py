"""One visitor's state, and how it changes. It is in no shared cache, so no visitor can reach another's."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from threading import RLock
from typing import Any

import pandas as pd

from core import Fit, InputError, Model, Settings
from core.dataset.edits import Edits
from core.settings import DEFAULTS, SPECS
from core.storage.project import Absent, Project, Upload
from core.support.watch import Watch
from core.tables import ReadOptions, Table
from dashboard.hosting import NoRoomError, admit, limits
from dashboard.session.keeping import Keeper
from dashboard.session.results import Loaded, Results, read
from dashboard.session.screen import Screen, Widgets
from dashboard.session.work import Work


@dataclass(eq=False)
class Visit:
    work: Work = field(default_factory=Work)
    results: Results = field(default_factory=Results)
    screen: Screen = field(default_factory=Screen)
    widgets: Widgets = field(default_factory=Widgets)
    keeper: Keeper = field(default_factory=Keeper)
    turn: RLock = field(default_factory=RLock)  # a host may start a run before the last one has stopped

    @property
    def project(self) -> Project | None:
        return self.work.project

    @property
    def view(self) -> dict[str, str]:
        return self.work.view

    @property
    def other_model(self) -> Model | None:
        return self.work.other_model

    @property
    def model_on_page(self) -> Model | None:
        """The opened model, on the pages that use it in place of the table's."""
        return self.other_model if self.page in ("Predict", "Export") else None

    @property
    def loaded(self) -> Loaded | None:
        return self.results.loaded

    @property
    def page(self) -> str:
        return self.screen.page

    @property
    def settings(self) -> Settings:
        return self.project.settings if self.project else DEFAULTS

    @property
    def edits(self) -> Edits:
        return self.project.edits if self.project else Edits()

    @property
    def writes_decimal_comma(self) -> bool:
        return bool(self.loaded and self.loaded.table.detected.decimal == ",")

    def as_seen(self) -> Project:
        """The project, with the page and the view that it now has."""
        assert self.project
        return replace(self.project, page=self.page, view=dict(self.view))

    @contextmanager
    def action(self) -> Iterator[None]:
        """Something that the user asked for. If it is refused, they read why and keep what they had."""
        self.screen.error = self.screen.notice = ""
        try:
            yield
        except InputError as error:
            self.screen.error = str(error)

    def open(self, project: Project) -> None:
        """It replaces an opened model, and the user's own table is put aside."""
        source, loaded = project.source, None
        if not isinstance(source, Absent):
            loaded = Loaded.of(read(source, project.reading, replacing=self.loaded), project.edits)
            project = replace(project, settings=loaded.suited(project.settings))
        self.work.make_way_for(project)
        self.close_model()
        self.view.update(project.view)
        self.screen.next_page, self.screen.rejected = project.page, None
        self._hold(replace(project, page="", view={}), loaded)
        self.widgets.forget_table(self.page)

    def go_back_to(self, project: Project) -> None:
        if project in self.work.put_aside:
            self.open(project)

    def open_model(self, model: Model) -> None:
        self.work.other_model = model

    def close_model(self) -> None:
        self.work.other_model = None
        self.work.reset_view()

    def upload(self, upload: Upload, reading: ReadOptions | None = None) -> None:
        """A new table starts from the defaults, unless it was here before or is the file that a link asked for."""
        before, self.screen.before_upload = self.screen.before_upload, None
        if self.project and self.project.source == upload and reading is None:
            self.work.other_model = None
            self.screen.notice = "This file is already loaded, so your settings and edits are kept."
            return
        meanwhile = _changes_for_any_table(before, self.settings) if before else {}
        admit(upload)  # first, since a file that cannot be read is kept too
        project, notice = self._project_for(upload)
        project = replace(project, reading=reading or project.reading, page="")
        try:
            self.open(project)
        except InputError as error:
            self.screen.rejected = None if isinstance(error, NoRoomError) else project
            kept = " The previous table is still loaded." if self.loaded else ""
            raise InputError(f"{upload.name}: {error}{kept}") from error
        self.screen.notice = notice
        self.change(**meanwhile)

    def _project_for(self, upload: Upload) -> tuple[Project, str]:
        """With what the user should know of it."""
        if self.project and isinstance(wanted := self.project.source, Absent):
            if upload.digest == wanted.digest:
                return self.as_seen().with_file(upload, limits()), ""
            if upload.name == wanted.name:
                other = replace(self.as_seen(), source=upload, edits=Edits(), edits_lost=bool(self.edits))
                return other, "This file has the name that was asked for but other contents, so the numbers may differ."
        if earlier := self.work.earlier_with(upload):
            project = earlier[0] if earlier[0].source == upload else earlier[0].with_file(upload, limits())
            return project, "This file was open before, so your settings and edits are back."
        return Project(upload), ""

    def reread(self, reading: ReadOptions) -> None:
        """Edits that do not fit the new rows are put aside, and come back with their rows."""
        assert self.project and self.loaded
        source = self.project.source
        assert isinstance(source, Upload)
        table = read(source, reading, replacing=self.loaded)
        if _same_cells(table, self.loaded.table):
            loaded = Loaded.of(table, self.edits)
            self._hold(replace(self.project, settings=loaded.suited(self.settings), reading=reading), loaded)
            return
        earlier = self.work.earlier_with(source)
        returning = next((each for each in earlier if _same_cells(read(source, each.reading), table)), None)
        project = returning or Project(source, self.settings)
        loaded = Loaded.of(table, project.edits)
        project = replace(project, settings=loaded.suited(project.settings), reading=reading, view={})
        if self.edits or not earlier:
            self.work.set_aside(self.as_seen())
        if returning:
            self.work.take_back(returning)
        elif self.edits:
            self.screen.notice = "The rows changed, so your corrections and exclusions are put aside until you go back."
        self._hold(project, loaded)

    def edit(self, edits: Edits) -> None:
        assert self.project and self.loaded
        if edits != self.edits:
            self._hold(replace(self.project, edits=edits), Loaded.of(self.loaded.table, edits))

    def change(self, **changes: Any) -> None:
        assert self.project
        self.work.project = replace(self.project, settings=self.settings.changed(**changes))

    def fit(self, watch: Watch, **overrides: Any) -> Fit:
        assert self.loaded
        self.results.shown_fit = fit = self.loaded.fit(self.settings.but(**overrides), watch)
        return fit

    def clear(self) -> None:
        self.results.hold(None)
        self.work, self.results, self.screen, self.widgets = Work(), Results(), Screen(), Widgets()
        self.keeper = Keeper()

    def _hold(self, project: Project, loaded: Loaded | None) -> None:
        self.work.project = project
        self.results.hold(loaded)
        self.widgets.tables_held += 1


def _changes_for_any_table(before: Settings, after: Settings) -> dict[str, Any]:
    """Those that name no column or class."""
    return {
        name: value
        for name, value in after.pick(SPECS).items()
        if value != getattr(before, name) and not SPECS[name].holds
    }


def _same_cells(one: Table, other: Table) -> bool:
    """Edits name rows by place and columns by name, so they hold only while both stay the same."""
    same_rows = one.detected.sheet == other.detected.sheet and pd.Index(one.lines).equals(pd.Index(other.lines))
    return same_rows and list(one.frame) == list(other.frame)
