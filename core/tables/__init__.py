"""Files and pasted cells in, typed columns out, with an account of what was skipped."""

from core.tables.choosing import choose_features, id_columns
from core.tables.frames import as_table
from core.tables.labels import level_codes
from core.tables.names import find_column
from core.tables.new_rows import NewRows, read_new_rows
from core.tables.options import ReadOptions
from core.tables.reader import read_table
from core.tables.suggest import suggest_columns
from core.tables.table import ColumnFormat, SkippedLine, Table, column_kind
from core.tables.values import read_values, unreadable_values, why_unreadable

__all__ = [
    "ColumnFormat",
    "NewRows",
    "ReadOptions",
    "SkippedLine",
    "Table",
    "as_table",
    "choose_features",
    "column_kind",
    "find_column",
    "id_columns",
    "level_codes",
    "read_new_rows",
    "read_table",
    "read_values",
    "suggest_columns",
    "unreadable_values",
    "why_unreadable",
]
