"""The visitor's document: all that they would be sorry to lose, and nothing that can be computed again."""

from dataclasses import dataclass, field

from core import Model
from core.storage.project import Project, Sample, Upload

PAGES = ("Fit", "Data", "Descent", "Validate", "Predict", "Export", "Learn")
MOST_PUT_ASIDE = 3


@dataclass(eq=False)
class Work:
    project: Project | None = None
    view: dict[str, str] = field(default_factory=dict)  # what the pages show, and what was typed into them
    other_model: Model | None = None  # from a file or a link, for Predict and Export
    rows_to_predict: Project | None = None
    put_aside: list[Project] = field(default_factory=list)  # the user's earlier tables, the latest first

    @property
    def projects(self) -> list[Project]:
        return [each for each in (self.project, self.rows_to_predict, *self.put_aside) if each]

    @property
    def uploads(self) -> list[Upload]:
        return [each.source for each in self.projects if isinstance(each.source, Upload)]

    @property
    def shows_own(self) -> bool:
        """Whether the pages show something of the user's, as against a sample."""
        return bool(self.other_model or (self.project and not isinstance(self.project.source, Sample)))

    def set_aside(self, project: Project) -> None:
        """When there are too many, the oldest without edits goes."""
        others = [each for each in self.put_aside if (each.source, each.reading) != (project.source, project.reading)]
        if len(others) >= MOST_PUT_ASIDE:
            others.remove(min(reversed(others), key=lambda each: bool(each.edits)))
        self.put_aside = [project, *others]

    def reset_view(self) -> None:
        """Only the open sections and the lessons outlive a table. The rest may hold its names and values."""
        sections = [page.lower() for page in PAGES]
        self.view = {name: value for name, value in self.view.items() if name in sections or name.startswith("lesson")}
