"""All that a visitor has set up, and the project file that holds it: a zip, described in docs/formats.md."""

import hashlib
import io
import json
import zipfile
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from core.dataset.edits import Edits
from core.dataset.samples import Curve
from core.errors import InputError
from core.limits import MEGABYTE, Limits
from core.settings import DEFAULTS, Settings
from core.storage.stored import parse_document, reading, require
from core.storage.upgrade import VERSION
from core.storage.version1_cells import upgrade_cells
from core.tables import ReadOptions

FORMAT = "descentlab-project"
SUFFIX = ".descentlab"
TYPED_NAMES = TYPED, PASTED = "Typed points", "Pasted cells"  # tables that never were a file


@dataclass(frozen=True)
class Sample:
    name: str
    curve: Curve = field(default_factory=Curve)  # matters to the generated sample only


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)

    @property
    def is_typed(self) -> bool:
        return self.name in TYPED_NAMES

    @cached_property
    def digest(self) -> str:
        """Tells two files of one name apart, and is too short to confirm a guess at the contents."""
        return hashlib.sha256(self.content).hexdigest()[:4]


@dataclass(frozen=True)
class Absent:
    """A file that is named and not carried."""

    name: str
    digest: str
    version: int = VERSION  # of the link that named it, whose edits count the rows as they were read then


@dataclass(frozen=True)
class Project:
    source: Sample | Upload | Absent
    settings: Settings = DEFAULTS
    reading: ReadOptions = field(default_factory=ReadOptions)
    edits: Edits = field(default_factory=Edits)
    page: str = ""  # the title of the one to open on
    view: dict[str, str] = field(default_factory=dict, hash=False)  # what the pages show, and what was typed into them
    edits_lost: bool = False  # its sender had made edits that did not come with it

    def without_rows(self) -> "Project":
        if not isinstance(self.source, Upload):
            return self
        return replace(self, source=Absent(self.source.name, self.source.digest))

    def with_file(self, upload: Upload, limits: Limits) -> "Project":
        """Once the file that it names is at hand."""
        assert isinstance(self.source, Absent)
        if self.source.version == 1:
            with suppress(InputError):  # opening it will say why the file cannot be read
                settings, options, edits = upgrade_cells(
                    upload.content, self.settings, self.reading, self.edits, limits
                )
                return replace(self, source=upload, settings=settings, reading=options, edits=edits)
        return replace(self, source=upload)


def describe_project(project: Project) -> dict[str, Any]:
    """All but the table's content."""
    source = project.source
    return {
        "format": FORMAT,
        "version": VERSION,
        "name": source.name,
        "sample": asdict(source.curve) if isinstance(source, Sample) else None,
        "reading": asdict(project.reading),
        "edits": project.edits.as_json(),
        "edits_lost": project.edits_lost,
        "settings": project.settings.as_json(),
        "page": project.page,
        "view": project.view,
    }


def project_from(stored: dict[str, Any], source: Sample | Absent) -> Project:
    return Project(
        source,
        Settings.from_json(stored["settings"]),
        ReadOptions(**stored["reading"]),
        Edits.from_json(stored["edits"]),
        str(stored.get("page", "")),
        view_from(stored.get("view", {})),
        bool(stored.get("edits_lost")),
    )


def sample_from(stored: dict[str, Any]) -> Sample | None:
    return None if stored["sample"] is None else Sample(str(stored["name"]), Curve(**stored["sample"]))


def view_from(stored: dict[str, Any]) -> dict[str, str]:
    return {str(name): str(value) for name, value in stored.items()}


def save_project(project: Project) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("project.json", json.dumps(describe_project(project)))
        if isinstance(project.source, Upload):
            archive.writestr("table", project.source.content)
    return packed.getvalue()


def open_project(content: bytes, limits: Limits) -> Project:
    with reading("project file"), zipfile.ZipFile(io.BytesIO(content)) as archive:

        def unpack(name: str) -> bytes:
            entry = archive.getinfo(name)
            # Other methods would unpack more than is asked for.
            require(entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
            if entry.file_size > limits.file_bytes:
                raise InputError(
                    f"It unpacks to more than this server's limit of {limits.file_bytes // MEGABYTE} MB. "
                    "Open it in Descent Lab on your own machine."
                )
            with archive.open(entry) as member:
                return member.read(entry.file_size)

        stored = parse_document(unpack("project.json"), FORMAT, VERSION)
        if sample := sample_from(stored):
            return project_from(stored, sample)
        upload = Upload(str(stored["name"]), unpack("table"))
        named = Absent(upload.name, upload.digest, int(stored["version"]))
        return project_from(stored, named).with_file(upload, limits)
