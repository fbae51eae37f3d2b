"""All that a visitor has set up, and the project file that holds it: a zip, described in docs/formats.md."""

import hashlib
import io
import json
import zipfile
from dataclasses import asdict, dataclass, field
from functools import cached_property

from core.errors import InputError
from core.limits import MEGABYTE, Limits
from core.settings import DEFAULTS, Settings
from core.storage.stored import parse_document, reading, require
from core.tables import ReadOptions
from core.tables.edits import Edits
from core.tables.samples import Curve

FORMAT = "descentlab-project"
VERSION = 1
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
    """A file that a link names and does not carry."""

    name: str
    digest: str


@dataclass(frozen=True)
class Project:
    source: Sample | Upload | Absent
    settings: Settings = DEFAULTS
    reading: ReadOptions = field(default_factory=ReadOptions)
    edits: Edits = field(default_factory=Edits)
    page: str = ""  # the one to open on
    view: dict[str, str] = field(default_factory=dict, hash=False)  # what the pages show, and what was typed into them


def save_project(project: Project) -> bytes:
    source = project.source
    document = {
        "format": FORMAT,
        "version": VERSION,
        "name": source.name,
        "sample": asdict(source.curve) if isinstance(source, Sample) else None,
        "reading": asdict(project.reading),
        "edits": project.edits.as_json(),
        "settings": project.settings.as_json(),
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("project.json", json.dumps(document, indent=1))
        if isinstance(source, Upload):
            archive.writestr("table", source.content)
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
        name, sample = str(stored["name"]), stored["sample"]
        return Project(
            Upload(name, unpack("table")) if sample is None else Sample(name, Curve(**sample)),
            Settings.from_json(stored["settings"]),
            ReadOptions(**stored["reading"]),
            Edits.from_json(stored["edits"]),
        )
