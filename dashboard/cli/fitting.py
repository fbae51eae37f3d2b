"""`descentlab fit` and `descentlab sweep`."""

import json
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

import core
from core.limits import MAX_DEGREE
from core.model.document import FORMAT
from core.settings import DEFAULTS, SPECS
from core.tables import Table
from dashboard.cli import printing
from dashboard.cli.running import given_flags, progress, reading_options

DIVERGED = 1
_BYTES_TO_TELL_A_MODEL = 2**20


def fit(arguments: Namespace) -> int:
    settings = _settings(arguments)
    if arguments.out:
        _check_replaceable(Path(arguments.out))
    with progress() as watch:
        result = core.fit(_read(arguments), watch=watch, **settings)
        verdict = result.judge(watch)
    if result.model and arguments.out:
        result.model.save(arguments.out)
    if arguments.json:
        print(json.dumps(printing.fit_json(result, verdict), allow_nan=False))
    elif result.model:
        print(printing.fit_text(result, result.model, verdict))
    if not result.model:
        print(f"descentlab: {printing.verdict_text(verdict, result.settings)}", file=sys.stderr)
    return 0 if result.model else DIVERGED


def _check_replaceable(path: Path) -> None:
    """Only a model file, or an empty one, may be overwritten."""
    with suppress(OSError):  # saving names that fault
        if path.is_file():
            with path.open("rb") as file:
                beginning = file.read(_BYTES_TO_TELL_A_MODEL)
            if beginning and f'"{FORMAT}"'.encode() not in beginning:
                raise core.InputError(
                    f"--out names {str(path)!r}, which is no model file and would be lost. Choose another name."
                )


def sweep(arguments: Namespace) -> int:
    settings = _settings(arguments)
    degrees = arguments.degrees and [degree for text in arguments.degrees for degree in _degrees(text)]
    with progress() as watch:
        search = core.sweep(_read(arguments), degrees=degrees, lambdas=arguments.lambdas, watch=watch, **settings)
    print(json.dumps(printing.sweep_json(search), allow_nan=False) if arguments.json else printing.sweep_text(search))
    return 0


def _settings(arguments: Namespace) -> dict[str, Any]:
    given = given_flags(arguments, list(SPECS))
    DEFAULTS.named(**given)  # a bad flag is refused before a large file is read
    return given


def _read(arguments: Namespace) -> Table:
    table = core.read_table(arguments.file, **reading_options(arguments))
    if table.unread_note:
        print(f"descentlab: {table.unread_note}", file=sys.stderr)
    return table


def _degrees(text: str) -> list[Any]:
    first, dash, last = text.partition("-")
    if dash and first.isdecimal() and last.isdecimal():
        return list(range(int(first), min(int(last), MAX_DEGREE + 1) + 1))
    return [text]
