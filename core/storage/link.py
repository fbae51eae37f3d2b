"""A project as the parameters of an address, described in docs/formats.md."""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

from core.dataset.edits import Edits, as_written
from core.dataset.samples import CURVE_SPECS, Curve
from core.errors import InputError
from core.limits import HOSTED, Limits
from core.model import Model
from core.settings import SPECS, Settings, public_name
from core.storage.model_file import load_model
from core.storage.project import Absent, Project, Sample, Upload, view_from
from core.storage.stored import check_version, reading, require
from core.storage.upgrade import VERSION, upgrade
from core.tables import ReadOptions, Table, column_kind

LONGEST_LINK = 6_000  # proxies refuse more
_LONGEST_EDITS = 3_000
_LARGEST_UNPACKED = 1_000_000

Parameters = dict[str, str]


@dataclass(frozen=True, eq=False)
class Link:
    """It holds a project or a model. Its page is the path of its address."""

    project: Project | None = None
    model: Model | None = None
    view: dict[str, str] = field(default_factory=dict)


def project_parameters(project: Project, *, with_rows: bool = False) -> Parameters:
    """Every setting is spelled out, so that a change of defaults cannot change a link."""
    source, edits, lost = project.source, project.edits, project.edits_lost
    parameters = {"v": str(VERSION)}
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
        if packed := _packed_edits(edits, with_rows):
            parameters["edits"] = packed
        else:
            lost = True
    if lost:
        parameters["edits_lost"] = "1"
    for name, value in project.settings.pick(SPECS).items():
        parameters[public_name(name)] = _compact(value) if SPECS[name].many else str(value)
    return _ended(parameters, project.view)


def model_parameters(model: Model, view: Mapping[str, str]) -> Parameters:
    return _ended({"v": str(VERSION), "model": _pack(_compact(model.document()).encode())}, view)


def _ended(parameters: Parameters, view: Mapping[str, str]) -> Parameters:
    return parameters | ({"view": _compact(dict(view))} if view else {}) | {"end": "1"}


def _packed_edits(edits: Edits, at_any_length: bool) -> str:
    """Empty where they would crowd out the settings."""
    if not at_any_length and len(edits.cells) + len(edits.excluded) > _LONGEST_EDITS:
        return ""
    packed = _pack(_compact(edits.as_json()).encode())
    return packed if at_any_length or len(packed) <= _LONGEST_EDITS else ""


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
    with_units = {
        name: frame[name].astype("str") + written.unit
        for name, written in table.formats.items()
        if written.unit and ":" not in written.unit and column_kind(frame[name]) == "number"  # m:ss is no suffix
    }
    text = Upload(project.source.name, frame.assign(**with_units).to_csv(index=False).encode())
    return replace(project, source=text, reading=as_written(frame), edits=Edits())


def is_link(parameters: Mapping[str, str]) -> bool:
    return any(name in parameters for name in ("v", "sample", "file", "model"))


def open_link(parameters: Mapping[str, str], limits: Limits = HOSTED) -> Link:
    with reading("link"):
        if sum(map(len, parameters.values())) > 2 * LONGEST_LINK:
            raise InputError("It is longer than any link that Descent Lab makes.")
        check_version(parameters["v"], VERSION)
        if "end" not in parameters:
            raise InputError("Its end is missing. Copy the whole link, and try again.")
        view = view_from(json.loads(parameters.get("view", "{}")))
        if "model" in parameters:
            return Link(model=load_model(_unpack(parameters["model"])), view=view)
        project = Project(
            _source(parameters),
            _settings(parameters),
            ReadOptions(**json.loads(parameters.get("reading", "{}"))),
            Edits.from_json(json.loads(_unpack(parameters["edits"]))) if "edits" in parameters else Edits(),
            view=view,
            edits_lost="edits_lost" in parameters,
        )
        if "data" in parameters:
            project = project.with_file(Upload(parameters["file"], _unpack(parameters["data"])), limits)
        return Link(project, view=view)


def _source(parameters: Mapping[str, str]) -> Sample | Absent:
    if "sample" in parameters:
        curve: dict[str, Any] = {name: parameters[name] for name in CURVE_SPECS}
        return Sample(parameters["sample"], Curve(**curve))
    return Absent(parameters["file"], parameters["digest"], int(parameters["v"]))


def _settings(parameters: Mapping[str, str]) -> Settings:
    lists = {name: json.loads(parameters[name]) for name, spec in SPECS.items() if spec.many and name in parameters}
    return Settings.from_json(upgrade({"settings": dict(parameters) | lists}, int(parameters["v"]))["settings"])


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
