"""One visitor's state, and how it changes. It is in no shared cache, so no visitor can reach another's."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from threading import RLock
from typing import Any

import pandas as pd

from core import Fit, InputError, Model, Settings
from core.settings import AUTO, DEFAULTS, STEERING, STOP_RULES
from core.storage.project import Absent, Project, Upload
from core.support.watch import Watch
from core.tables import ReadOptions, Table
from core.tables.edits import Edits
from dashboard.hosting import admit
from dashboard.session.results import Loaded, Results, read
from dashboard.session.screen import Screen, Widgets
from dashboard.session.work import Work

_TERMS = ("target", "features", "degree", "intercept", "products", "per_level")


@dataclass(eq=False)
class Visit:
    work: Work = field(default_factory=Work)
    results: Results = field(default_factory=Results)
    screen: Screen = field(default_factory=Screen)
    widgets: Widgets = field(default_factory=Widgets)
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
        if isinstance(source, Upload):
            admit(source, self.project)
        if not isinstance(source, Absent):
            loaded = Loaded.of(read(source, project.reading), project.edits)
            project = replace(project, settings=loaded.suited(project.settings))
        if self.project and isinstance(self.project.source, Upload):
            self.work.set_aside(replace(self.as_seen(), page=""))
        self.close_model()
        self.view.update(project.view)
        self.screen.next_page, self.screen.rejected = project.page, None
        self._hold(replace(project, page="", view={}), loaded)
        self.widgets.forget_table()

    def go_back_to(self, project: Project) -> None:
        if project in self.work.put_aside:
            self.open(project)
            self.work.put_aside = [each for each in self.work.put_aside if each != project]

    def open_model(self, model: Model) -> None:
        self.work.other_model = model

    def close_model(self) -> None:
        self.work.other_model = None
        self.work.reset_view()

    def upload(self, upload: Upload, reading: ReadOptions | None = None) -> None:
        """A new table starts from the defaults, unless it was here before or is the file that a link asked for."""
        project, notice = Project(upload, reading=reading or ReadOptions()), ""
        waiting = self.project
        if reading is None and waiting and waiting.source == upload:
            self.work.other_model = None
            self.screen.notice = "This file is already loaded, so your settings and edits are kept."
            return
        if waiting and isinstance(waiting.source, Absent):
            same = upload.digest == waiting.source.digest
            if same or upload.name == waiting.source.name:
                edits = waiting.edits if same else Edits()
                project = Project(upload, waiting.settings, reading or waiting.reading, edits, view=dict(self.view))
                notice = "" if same else "This file has the link's name but other contents, so the numbers may differ."
        admit(upload, waiting)  # first, since a file that cannot be read is kept too
        try:
            self.open(project)
        except InputError as error:
            self.screen.rejected = project
            kept = " The previous table is still loaded." if self.loaded else ""
            raise InputError(f"{upload.name}: {error}{kept}") from error
        self.screen.notice = notice

    def reread(self, reading: ReadOptions) -> None:
        assert self.project and self.loaded
        before, source = self.loaded.table, self.project.source
        assert not isinstance(source, Absent)
        table = read(source, reading)
        edits = self.edits if _same_cells(table, before) else Edits()
        loaded = Loaded.of(table, edits)
        if self.edits and not edits:
            self.screen.notice = "The rows changed, so your corrections and exclusions no longer apply."
        self._hold(Project(source, loaded.suited(self.settings), reading, edits), loaded)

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
        self.work.project = replace(self.project, settings=new.but(update=update))

    def fit(self, watch: Watch, **overrides: Any) -> Fit:
        assert self.loaded
        self.results.shown_fit = fit = self.loaded.fit(self.settings.but(**overrides), watch)
        return fit

    def clear(self) -> None:
        self.results.hold(None)
        self.work, self.results, self.screen, self.widgets = Work(), Results(), Screen(), Widgets()

    def _hold(self, project: Project, loaded: Loaded | None) -> None:
        self.work.project = project
        self.results.hold(loaded)
        self.widgets.tables_held += 1


def _same_cells(one: Table, other: Table) -> bool:
    """Edits name rows by place and columns by name, so they hold only while both stay the same."""
    same_rows = one.detected.sheet == other.detected.sheet and pd.Index(one.lines).equals(pd.Index(other.lines))
    return same_rows and list(one.frame) == list(other.frame)
