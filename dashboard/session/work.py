"""The visitor's document: all that they would be sorry to lose, and nothing that can be computed again."""

from dataclasses import dataclass, field, replace

from core import Model
from core.dataset.edits import Edits
from core.storage.project import Absent, Project, Sample, Upload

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
    def shows_own(self) -> bool:
        """Whether the pages show something of the user's, as against a sample."""
        return bool(self.other_model or (self.project and not isinstance(self.project.source, Sample)))

    @property
    def is_worth_keeping(self) -> bool:
        """A sample and its settings are in the address."""
        edited = self.project and self.project.edits
        return bool(self.shows_own or edited or self.put_aside or self.rows_to_predict)

    def set_aside(self, project: Project) -> None:
        """When there are too many, the oldest without edits goes."""
        if isinstance(project.source, Sample) and not project.edits:
            return
        self.take_back(project)
        if len(self.put_aside) >= MOST_PUT_ASIDE:
            self.put_aside.remove(min(reversed(self.put_aside), key=lambda each: bool(each.edits)))
        self.put_aside.insert(0, replace(project, page=""))

    def make_way_for(self, project: Project) -> None:
        self.take_back(project)
        if self.project and not _supersedes(project, self.project):
            self.set_aside(replace(self.project, view=dict(self.view)))

    def take_back(self, project: Project) -> None:
        """Drop what was put aside, if this project holds all of it."""
        self.put_aside = [each for each in self.put_aside if not _supersedes(project, each)]

    def earlier_with(self, upload: Upload) -> list[Project]:
        return [each for each in self.put_aside if each.source in (upload, Absent(upload.name, upload.digest))]

    def reset_view(self) -> None:
        """Only the open sections and the lessons outlive a table. The rest may hold its names and values."""
        sections = [page.lower() for page in PAGES]
        self.view = {name: value for name, value in self.view.items() if name in sections or name.startswith("lesson")}


def _supersedes(project: Project, earlier: Project) -> bool:
    """The same table, read the same way, with nothing of the earlier edits missing."""
    one, other = project.source, earlier.source
    same_table = one == other or (isinstance(other, Absent) and isinstance(one, Upload) and one.digest == other.digest)
    return same_table and project.reading == earlier.reading and earlier.edits in (project.edits, Edits())
