"""The forms that a model can be exported in, and how to use each."""

from collections.abc import Callable

from core.errors import InputError
from core.export.c import C
from core.export.description import Description, describe
from core.export.function import Function
from core.export.inverse import describe_inverse
from core.export.java import Java
from core.export.javascript import JavaScript
from core.export.latex import latex
from core.export.polynomial import FIFTEEN_DIGITS, FULL
from core.export.python import Python
from core.export.spreadsheet import formula, formula_usage
from core.export.sql import sql
from core.export.text import mention
from core.model import Model

FORMATS = ("python", "excel", "sql", "javascript", "c", "java", "latex")

_LANGUAGES: dict[str, Callable[[Description], Function]] = {
    "python": Python,
    "javascript": JavaScript,
    "c": C,
    "java": Java,
}


def export(model: Model, format: str, *, inverse: bool = False, cell: str = "A2", decimal_comma: bool = False) -> str:
    """The model, or with `inverse` x from y, in one of FORMATS. `cell` and `decimal_comma` are for the formula."""
    if format == "latex":
        return latex(model, inverse)
    description = _described(model, format, inverse)
    if format == "excel":
        return formula(description, cell, decimal_comma)
    return sql(description) if format == "sql" else _LANGUAGES[format](description).source()


def usage(model: Model, format: str, *, inverse: bool = False, cell: str = "A2") -> str:
    """What to do with the export, in plain text. It holds the user's column names, so it is not Markdown."""
    description = _described(model, format, inverse)
    if format == "excel":
        # A formula has nowhere to put a comment.
        return " ".join(filter(None, [formula_usage(description, cell), *description.remarks, description.shortfall]))
    if format == "latex":
        return "Paste it between \\[ and \\], with amsmath loaded. Names outside Latin script need XeLaTeX or LuaLaTeX."
    if format == "sql":
        columns = ", ".join(mention(variable.feature.name) for variable in description.inputs)
        return f"Put it after SELECT, on a table that has {columns}. A row that has no answer gives NULL."
    function = _LANGUAGES[format](description)
    call = f"{description.name}({', '.join(function.arguments)})"
    if format == "java":
        return f"Save it as Model.java and call Model.{call}. It needs no library."
    needs = "Link it with -lm." if format == "c" and function.takes_root else "It needs no library."
    return f"Paste it into your program and call {call}. {needs}"


def _described(model: Model, format: str, inverse: bool) -> Description:
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    return (describe_inverse if inverse else describe)(model, FIFTEEN_DIGITS if format == "excel" else FULL)
