"""What model files, project files and links have in common: a format name, a version, and distrust."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from core.errors import InputError
from core.storage.upgrade import upgrade


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Whatever goes wrong in taking stored data apart, the user hears that it is damaged."""
    try:
        yield
    except InputError as error:
        raise InputError(f"This {what} cannot be opened. {error}") from error
    except Exception as error:  # JSON, zip and zlib each have a dozen ways to fail
        raise InputError(
            f"This {what} is damaged or incomplete, or is not from Descent Lab. Ask for a fresh copy."
        ) from error


def check_version(version: Any, newest: int) -> None:
    if int(version) > newest:
        raise InputError(f"It is of version {int(version)}, from a newer Descent Lab. Upgrade to open it.")
    require(int(version) >= 1)


def parse_document(text: str | bytes, format_name: str, newest: int) -> dict[str, Any]:
    document = json.loads(text)
    if document["format"] != format_name:
        raise InputError(f"Its format is {str(document['format'])[:40]!r}, not {format_name!r}.")
    check_version(document["version"], newest)
    return upgrade(document, int(document["version"]))


def require(condition: object) -> None:
    if not condition:
        raise ValueError("stored data breaks its format")
