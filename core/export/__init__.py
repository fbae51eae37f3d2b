"""A model as text: the printed equation, formulas and code, and tables that are safe to open."""

from core.export.forms import FORMATS, export, usage
from core.export.inverse import why_no_inverse
from core.export.printed import Equation, equation
from core.export.script import repeat_script, repeat_script_for_rows
from core.export.table import safe_csv

__all__ = [
    "FORMATS",
    "Equation",
    "equation",
    "export",
    "repeat_script",
    "repeat_script_for_rows",
    "safe_csv",
    "usage",
    "why_no_inverse",
]
