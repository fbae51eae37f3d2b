"""Bookkeeping for what is on the visitor's screen. None of it is worth keeping."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from core import Settings
from core.dataset.edits import Edits
from core.storage.project import Project


@dataclass(eq=False)
class Control:
    """A widget as it was drawn."""

    key: str
    value: Any  # what the browser is known to hold
    table: int | None  # which of the tables opened it is about
    page: str


@dataclass(eq=False)
class CellGrid:
    """The editable rows on the Data page. It lists the user's changes to the cells that it began with."""

    key: str
    first: int  # row
    cells: pd.DataFrame
    edits_before: Edits
    tables_held: int  # when it was last in step with the table
    read: dict[tuple[str, str | None], Any] = field(default_factory=dict)  # each column's entries, and their values


@dataclass(eq=False)
class Widgets:
    # A page that outlives its session still holds widgets, whose keys the next session must not use.
    token: str = field(default_factory=lambda: secrets.token_hex(4))
    controls: dict[str, tuple[Control, Callable[[Any], Any]]] = field(default_factory=dict)  # with what takes a change
    pending: list[Callable[[], None]] = field(default_factory=list)
    grid: CellGrid | None = None
    made: int = 0  # these counts give widgets a fresh start
    uploads: int = 0
    tables_opened: int = 0
    tables_held: int = 0  # edits count too

    def new_key(self, name: str) -> str:
        self.made += 1
        return f"{name}-{self.token}-{self.made}"

    def forget_table(self, page: str) -> None:
        """What takes a change may hold rows, so it is kept only for controls that are about to be drawn again."""
        self.tables_opened += 1
        self.grid = None
        self.controls = {
            name: drawn for name, drawn in self.controls.items() if drawn[0].table is None and drawn[0].page == page
        }


@dataclass(eq=False)
class Screen:
    begun: bool = False
    came_by_link: bool = False
    page: str = ""
    next_page: str = ""  # where the last action leads
    error: str = ""  # about the last action
    notice: str = ""
    rejected: Project | None = None  # an upload that could not be read, kept so that the user can say how
    before_upload: Settings | None = None  # the settings when the file now on its way was picked
    narrow: bool = False
    address: dict[str, str] = field(default_factory=dict)
    steps: dict[str, dict[str, str]] = field(default_factory=dict)  # the links that recent addresses stand for
