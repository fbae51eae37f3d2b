"""A script that repeats a fit."""

from dataclasses import fields

from core.settings import DEFAULTS, Settings
from core.tables import ReadOptions

_SCRIPT = '''\
"""Repeats a Descent Lab fit, prints its equation and saves the model."""

import core
from core.export import equation

table = {read}
result = {fit}
if result.model is None:
    raise SystemExit("The descent diverged, so there is no model. Lower the learning rate.")

shown = equation(result.model)
print(shown.text, *shown.where, sep="\\n")
if result.model.shortfall:
    print(result.model.shortfall)
result.model.save("model.json")
'''
_LONGEST_CALL = 90


def repeat_script(settings: Settings, file_name: str, reading: ReadOptions) -> str:
    return _SCRIPT.format(
        read=_call("core.read_table", [repr(file_name), *_keywords(reading, ReadOptions())]),
        fit=_call("core.fit", ["table.frame", *_keywords(settings, DEFAULTS)]),
    )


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
