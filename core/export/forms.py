"""The forms that a model can be exported in, and how to use each."""

from collections.abc import Callable

from core.errors import InputError
from core.export.c import C
from core.export.function import Function
from core.export.inverse import inverse_program
from core.export.java import Java
from core.export.javascript import JavaScript
from core.export.latex import Latex
from core.export.program import Program, program_of
from core.export.python import Python
from core.export.rounding import FIFTEEN_DIGITS, FULL, READABLE
from core.export.spreadsheet import Spreadsheet
from core.export.sql import Sql
from core.model import Model
from core.settings import FORMATS

_LANGUAGES: dict[str, Callable[[Program], Function | Sql | Latex]] = {
    "python": Python,
    "sql": Sql,
    "javascript": JavaScript,
    "c": C,
    "java": Java,
    "latex": Latex,
}


def export(model: Model, format: str, *, inverse: bool = False, cell: str = "A2", decimal_comma: bool = False) -> str:
    """The model, or with `inverse` x from y, in one of FORMATS. `cell` and `decimal_comma` are for the formula."""
    return printer(model, format, inverse, cell, decimal_comma).source()


def usage(model: Model, format: str, *, inverse: bool = False, cell: str = "A2") -> str:
    """What to do with the export, in plain text. It holds the user's column names, so it is not Markdown."""
    return printer(model, format, inverse, cell, False).usage()


def printer(model: Model, format: str, inverse: bool, cell: str, comma: bool) -> Function | Sql | Latex | Spreadsheet:
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    precision = {"excel": FIFTEEN_DIGITS, "latex": READABLE}.get(format, FULL)
    program = (inverse_program if inverse else program_of)(model, precision)
    return Spreadsheet(program, cell, comma) if format == "excel" else _LANGUAGES[format](program)
