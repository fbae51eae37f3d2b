"""A project as the parameters of an address, described in docs/formats.md."""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

from core.errors import InputError
from core.model import Model
from core.settings import SPECS, Settings, public_name
from core.storage.model_file import describe, load_model
from core.storage.project import Absent, Project, Sample, Upload
from core.storage.stored import check_version, reading, require
from core.tables import ReadOptions, Table
from core.tables.edits import Edits, as_written
from core.tables.samples import CURVE_SPECS, Curve

VERSION = 1
LONGEST_LINK = 6_000  # proxies refuse more
_LONGEST_EDITS = 3_000
_LARGEST_UNPACKED = 1_000_000

Parameters = dict[str, str]


@dataclass(frozen=True, eq=False)
class Link:
    """It holds a project or a model."""

    project: Project | None = None
    model: Model | None = None
    view: dict[str, str] = field(default_factory=dict)  # choices that change what is drawn, and no number
    edits_lost: bool = False  # the sender made edits that the link does not carry


def project_parameters(project: Project, view: Mapping[str, str], *, with_rows: bool = False) -> Parameters:
    """Every setting is spelled out, so that a change of defaults cannot change a link."""
    source, edits = project.source, project.edits
    parameters = {"v": str(VERSION)}
    lost = False
    if isinstance(source, Sample):
        parameters |= {"sample": source.name} | {name: str(value) for name, value in asdict(source.curve).items()}
    else:
        parameters |= {"file": source.name, "digest": source.digest}
        if isinstance(source, Upload) and with_rows:
            parameters["data"] = _pack(source.content)
        elif edits.cells:
            edits, lost = replace(edits, cells=()), True  # a corrected value is part of a row
    if options := {name: value for name, value in asdict(project.reading).items() if value not in (None, ())}:
        parameters["reading"] = _compact(options)
    if edits:
        packed = _pack(_compact(edits.as_json()).encode())
        if with_rows or len(packed) <= _LONGEST_EDITS:
            parameters["edits"] = packed
        else:
            lost = True
    if lost:
        parameters["edits_lost"] = "1"
    if view:
        parameters["view"] = _compact(dict(view))
    for name, value in project.settings.pick(SPECS).items():
        parameters[public_name(name)] = _compact(value) if SPECS[name].many else str(value)
    return parameters | {"end": "1"}


def model_parameters(model: Model) -> Parameters:
    return {"v": str(VERSION), "model": _pack(_compact(describe(model)).encode()), "end": "1"}


def address(page_url: str, parameters: Parameters) -> str:
    link = f"{page_url}?{urlencode(parameters)}"
    if len(link) > LONGEST_LINK:
        raise InputError(
            f"This link would have {len(link):,} characters, and proxies refuse more than about {LONGEST_LINK:,}. "
            "Send the project file or the model file instead."
        )
    return link


def without_workbook(project: Project, table: Table) -> Project:
    """Even a tiny workbook is too large for a link, so its sheet goes as text, with the edits made."""
    if not table.sheets:
        return project
    frame = project.edits.included(project.edits.corrected(table.frame))
    return Project(Upload(project.source.name, frame.to_csv(index=False).encode()), project.settings, as_written(frame))


def is_link(parameters: Mapping[str, str]) -> bool:
    return any(name in parameters for name in ("v", "sample", "file", "model"))


def open_link(parameters: Mapping[str, str]) -> Link:
    with reading("link"):
        if sum(map(len, parameters.values())) > 2 * LONGEST_LINK:
            raise InputError("It is longer than any link that Descent Lab makes.")
        check_version(parameters["v"], VERSION)
        if "end" not in parameters:
            raise InputError("Its end is missing. Copy the whole link, and try again.")
        if "model" in parameters:
            return Link(model=load_model(_unpack(parameters["model"])))
        stored: dict[str, Any] = dict(parameters)
        stored |= {name: json.loads(parameters[name]) for name, spec in SPECS.items() if spec.many}
        edits = Edits.from_json(json.loads(_unpack(parameters["edits"]))) if "edits" in parameters else Edits()
        options = ReadOptions(**json.loads(parameters.get("reading", "{}")))
        view = {str(name): str(value) for name, value in json.loads(parameters.get("view", "{}")).items()}
        project = Project(_source(parameters), Settings.from_json(stored), options, edits)
        return Link(project, view=view, edits_lost="edits_lost" in parameters)


def _source(parameters: Mapping[str, str]) -> Sample | Upload | Absent:
    if "sample" in parameters:
        curve: dict[str, Any] = {name: parameters[name] for name in CURVE_SPECS}
        return Sample(parameters["sample"], Curve(**curve))
    if "data" in parameters:
        return Upload(parameters["file"], _unpack(parameters["data"]))
    return Absent(parameters["file"], parameters["digest"])


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _pack(content: bytes) -> str:
    if len(content) > _LARGEST_UNPACKED:
        raise InputError("This is too large for a link. Send the project file or the model file instead.")
    return base64.urlsafe_b64encode(zlib.compress(content, 9)).decode().rstrip("=")


def _unpack(packed: str) -> bytes:
    stream = zlib.decompressobj()
    content = stream.decompress(base64.urlsafe_b64decode(packed + "=="), _LARGEST_UNPACKED)
    require(stream.eof)
    return content
