"""Files and pasted cells in, typed columns out, with an account of what was skipped."""

from core.tables.frames import as_table
from core.tables.labels import level_codes
from core.tables.names import find_column
from core.tables.new_rows import NewRows, read_new_rows
from core.tables.options import ReadOptions
from core.tables.reader import read_table
from core.tables.table import ColumnFormat, SkippedLine, Table, column_kind
from core.tables.values import read_values, unreadable_values, why_unreadable

__all__ = [
    "ColumnFormat",
    "NewRows",
    "ReadOptions",
    "SkippedLine",
    "Table",
    "as_table",
    "column_kind",
    "find_column",
    "level_codes",
    "read_new_rows",
    "read_table",
    "read_values",
    "unreadable_values",
    "why_unreadable",
]
