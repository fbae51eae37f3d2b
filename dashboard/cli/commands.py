"""fit, sweep and export."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import core
from core import export as exports
from core.limits import MAX_DEGREE
from core.settings import SPECS, Settings
from core.support.watch import Watch
from core.tables import ReadOptions, Table
from dashboard.cli import printing

DIVERGED = 1

# A flag that belongs to one method selects it, unless another is named.
_BELONGS_TO: dict[str, tuple[str, Any]] = {
    "l1_ratio": ("penalty", "elastic-net"),
    "batch_size": ("optimizer", "mini-batch"),
    "momentum": ("update", "momentum"),
    "holdout_share": ("cv", "holdout"),
    "repeats": ("cv", "holdout"),
}


def fit(arguments: Namespace) -> int:
    settings = _settings(arguments)
    if arguments.out and Path(arguments.out).resolve() == Path(arguments.file).resolve():
        raise core.InputError("--out names the table itself, which would be lost. Choose another name.")
    with _progress() as watch:
        table = _read(arguments)
        result = core.fit(table.frame, settings, watch=watch)
        verdict = result.judge(watch)
    if result.model and arguments.out:
        try:
            result.model.save(arguments.out)
        except OSError as error:
            raise core.InputError(f"The model cannot be saved as {arguments.out!r}: {error.strerror}.") from error
    if arguments.json:
        print(json.dumps(printing.fit_json(result, verdict, table), allow_nan=False))
    elif result.model:
        print(printing.fit_text(result, result.model, verdict, table))
    if not result.model:
        print(f"descentlab: {printing.verdict_text(verdict, result.settings)}", file=sys.stderr)
    return 0 if result.model else DIVERGED


def sweep(arguments: Namespace) -> int:
    settings = _settings(arguments)
    degrees = arguments.degrees and [degree for text in arguments.degrees for degree in _degrees(text)]
    with _progress() as watch:
        frame = _read(arguments).frame
        search = core.sweep(frame, settings, degrees=degrees, lambdas=arguments.lambdas, watch=watch)
    print(json.dumps(printing.sweep_json(search), allow_nan=False) if arguments.json else printing.sweep_text(search))
    return 0


def export(arguments: Namespace) -> int:
    model, choices = core.load_model(arguments.model), {"inverse": arguments.inverse, "cell": arguments.cell}
    print(exports.export(model, arguments.format, decimal_comma=arguments.decimal_comma, **choices).rstrip("\n"))
    if arguments.format == "excel":  # a formula has no room for comments
        print(exports.usage(model, arguments.format, **choices), file=sys.stderr)
    return 0


def _given(arguments: Namespace, names: list[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def _settings(arguments: Namespace) -> Settings:
    given = _given(arguments, list(SPECS))
    implied = dict(_BELONGS_TO[name] for name in given if name in _BELONGS_TO)
    return Settings(**implied | given)


def _read(arguments: Namespace) -> Table:
    table = core.read_table(arguments.file, **_reading(arguments))
    if table.unread_note:
        print(f"descentlab: {table.unread_note}", file=sys.stderr)
    return table


def _reading(arguments: Namespace) -> dict[str, Any]:
    return _given(arguments, [field.name for field in fields(ReadOptions)])


def _degrees(text: str) -> list[Any]:
    first, dash, last = text.partition("-")
    if dash and first.isdecimal() and last.isdecimal():
        return list(range(int(first), min(int(last), MAX_DEGREE + 1) + 1))
    return [text]


@contextmanager
def _progress(first: str = "Reading the table…") -> Iterator[Watch]:
    """One line on a terminal, rewritten as work goes on and cleared at the end."""

    def show(text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{text:<40}\r", end="", file=sys.stderr, flush=True)

    show(first)
    try:
        yield Watch(report=lambda task, share: show(f"{task}… {share:.0%}"))
    finally:
        show("")
