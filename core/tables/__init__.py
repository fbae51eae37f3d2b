"""Files and pasted cells in, typed columns out, with an account of what was skipped."""

from core.tables.columns import column_kind
from core.tables.names import find_column
from core.tables.options import ReadOptions
from core.tables.reader import read_cells, read_table
from core.tables.suggest import suggest_columns
from core.tables.table import SkippedLine, Table

__all__ = [
    "ReadOptions",
    "SkippedLine",
    "Table",
    "column_kind",
    "find_column",
    "read_cells",
    "read_table",
    "suggest_columns",
]
