"""A visitor's work as the record that their own browser keeps, described in docs/formats.md.

The record is small, and goes to the browser with every run. It names its large parts (files, edits and a model),
which go once.
"""

import base64
import json
import secrets
from dataclasses import dataclass, field, replace
from typing import Any

import core
from core import Model
from core.dataset.edits import Edits
from core.limits import MEGABYTE
from core.storage.project import FORMAT, Absent, Project, Upload, describe_project, project_from, sample_from, view_from
from core.storage.stored import parse_document, reading
from core.storage.upgrade import VERSION
from dashboard.session.work import MOST_PUT_ASIDE, Work

DAYS_KEPT = 7
MOST_KEPT = 15 * MEGABYTE  # as text it comes back in one message, and Streamlit takes none of over 25 MB

Large = Upload | Edits | Model


@dataclass(frozen=True, eq=False)
class Part:
    key: str
    value: Large
    size: int


@dataclass(eq=False)
class Keeper:
    """The server's side of one browser's record."""

    awaited: bool = False  # the address says that there is a record, so nothing is shown until the browser answers
    heard: bool = False
    forgetting: bool = False
    refused: bool = False  # the browser would not store it
    runs: int = 0
    unsent: set[str] = field(default_factory=set)
    _parts: list[Part] = field(default_factory=list)
    _kept: list[Part] = field(default_factory=list)

    def record(self, work: Work, address: dict[str, str]) -> dict[str, Any] | None:
        """What does not fit is left out, the tables put aside first."""
        known, self._parts, self._kept = self._parts, [], []
        if not work.is_worth_keeping:
            return None
        document = {
            "project": work.project and self._describe(work.project, known),
            "model": work.other_model and self._key(work.other_model, known),
            "rows_to_predict": work.rows_to_predict and self._describe(work.rows_to_predict, known),
            "put_aside": [self._describe(each, known) for each in work.put_aside],
            "view": work.view,
            "address": address,
        }
        return {"document": json.dumps(document), "parts": [part.key for part in self._kept]}

    def take_unsent(self) -> dict[str, str]:
        wanted, self.unsent = self.unsent, set()
        return {part.key: base64.b64encode(_content(part.value)).decode() for part in self._kept if part.key in wanted}

    def restore(self, kept: dict[str, Any]) -> tuple[Work, dict[str, str]]:
        """The work, and the address that it had."""
        with reading("browser's copy of your work"):
            stored = json.loads(kept["document"])
            contents = {key: base64.b64decode(text) for key, text in kept["contents"].items()}
            made: dict[str, Any] = {}

            def part(key: str | None, make: Any) -> Any:
                if key and key in contents and key not in made:
                    made[key] = make(contents[key])
                    self._parts.append(Part(key, made[key], len(contents[key])))
                return made.get(key or "")

            def project(entry: dict[str, Any]) -> Project:
                document = parse_document(json.dumps(entry["document"]), FORMAT, VERSION)
                name = str(document["name"])
                source = sample_from(document) or Absent(name, str(entry["digest"]), int(entry["edits_version"]))
                found = project_from(document, source)
                edits = part(entry["edits"], lambda content: Edits.from_json(json.loads(content)))
                upload = part(entry["table"], lambda content: Upload(name, content))
                return replace(found, source=upload or source, edits=edits or Edits())

            work = Work(
                stored["project"] and project(stored["project"]),
                view_from(stored["view"]),
                part(stored["model"], core.load_model),
                stored["rows_to_predict"] and project(stored["rows_to_predict"]),
                [project(each) for each in stored["put_aside"][:MOST_PUT_ASIDE]],
            )
            return work, stored["address"]

    def _describe(self, project: Project, known: list[Part]) -> dict[str, Any]:
        named = project.without_rows().source
        table = self._key(project.source, known) if isinstance(project.source, Upload) else None
        edits = self._key(project.edits, known) if project.edits else None
        lost = project.edits_lost or bool(project.edits and not edits)
        return {
            "document": describe_project(replace(project, edits=Edits(), edits_lost=lost)),
            "digest": named.digest if isinstance(named, Absent) else None,
            "edits_version": named.version if isinstance(named, Absent) else None,
            "table": table,
            "edits": edits,
        }

    def _key(self, value: Large, known: list[Part]) -> str | None:
        """None where there is no room. Parts are told apart by identity, since comparing large ones would be slow."""
        part = next((each for each in (*self._parts, *known) if each.value is value), None)
        if part is None:
            part = Part(secrets.token_hex(8), value, len(_content(value)))
            self.unsent.add(part.key)
        self._parts.append(part)
        if part not in self._kept:
            if part.size + sum(each.size for each in self._kept) > MOST_KEPT:
                return None
            self._kept.append(part)
        return part.key


def is_too_large(project: Project) -> bool:
    return isinstance(project.source, Upload) and len(project.source.content) > MOST_KEPT


def _content(value: Large) -> bytes:
    if isinstance(value, Upload):
        return value.content
    return (json.dumps(value.as_json()) if isinstance(value, Edits) else value.to_json()).encode()
