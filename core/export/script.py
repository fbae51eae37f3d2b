"""A script that repeats a fit."""

import csv
import io
from collections.abc import Iterable
from dataclasses import fields

import pandas as pd

from core.dataset.edits import as_written
from core.export.table import safe_csv
from core.settings import DEFAULTS, Settings
from core.tables import ReadOptions, column_kind

_SCRIPT = '''\
"""Repeats a Descent Lab fit, saves the model and prints its equation."""

import io
import sys

import core
from core.export import equation

table = {read}
settings = {settings}
model = core.fit(table, settings).model
if model is None:
    raise SystemExit("The descent diverged, so there is no model. Lower the learning rate.")
model.save("model.json")

if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(encoding="utf-8")  # Windows' own encoding lacks the equation's signs
print(*equation(model).lines, sep="\\n")
if model.shortfall:
    print(model.shortfall)
'''
_LONGEST_CALL = 90


def repeat_script(settings: Settings, file_name: str, reading: ReadOptions) -> str:
    return _script(settings, _reading(file_name, reading))


def repeat_script_for_rows(settings: Settings, file_name: str, rows: pd.DataFrame) -> str:
    """For rows that were saved by `safe_csv`, whose apostrophes it takes off again."""
    names = _guarded(rows.columns)
    reading = as_written(rows.rename(columns={name: saved for saved, name in names.items()}))
    restoring = [f"table = table.rename(columns={names!r})"] if names else []
    for name in {settings.target, *settings.features, settings.groups} & set(rows.columns):
        if column_kind(rows[name]) not in ("number", "date") and (levels := _guarded(rows[name].dropna().unique())):
            restoring.append(f"table[{name!r}] = table[{name!r}].astype('str').replace({levels!r}).astype('category')")
    read = _reading(file_name, reading)
    if restoring:
        remark = "# The file has an apostrophe before text that a spreadsheet would run."
        read = "\n".join([read + ".frame", remark, *sorted(restoring)])
    return _script(settings, read)


def _guarded(texts: Iterable[object]) -> dict[str, str]:
    """The text as it was, for each that is saved differently."""
    column = pd.DataFrame({"text": list(map(str, texts))}, dtype="str")
    _, *rows = csv.reader(io.StringIO(safe_csv(column), newline=""))
    return {saved: text for (saved,), text in zip(rows, column["text"], strict=True) if saved != text}


def _reading(file_name: str, reading: ReadOptions) -> str:
    return _call("core.read_table", [repr(file_name), *_keywords(reading, ReadOptions())])


def _script(settings: Settings, read: str) -> str:
    # As `Settings`, since a keyword of `fit` may select more than it names: a rate selects the polynomial.
    return _SCRIPT.format(read=read, settings=_call("core.Settings", _keywords(settings, DEFAULTS)))


def _keywords(chosen: Settings | ReadOptions, defaults: Settings | ReadOptions) -> list[str]:
    values = {field.name: getattr(chosen, field.name) for field in fields(chosen)}
    return [
        f"{name}={list(value) if isinstance(value, tuple) else value!r}"
        for name, value in values.items()
        if value != getattr(defaults, name)
    ]


def _call(function: str, arguments: list[str]) -> str:
    if len(line := f"{function}({', '.join(arguments)})") <= _LONGEST_CALL:
        return line
    return f"{function}(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"
