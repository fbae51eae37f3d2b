"""The one way in for tables: source → grid of cells → rows of data → typed columns."""

import codecs
import mmap
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import InputError
from core.limits import LOCAL, MEGABYTE, Limits
from core.tables.account import account, row_notes
from core.tables.columns import type_columns
from core.tables.delimited import Bytes, read_delimited
from core.tables.frames import with_record
from core.tables.grid import Cells, Grid
from core.tables.names import unique_names
from core.tables.options import ReadOptions, options_from
from core.tables.strings import among, stripped
from core.tables.table import MAX_LISTED, UNKNOWN, ColumnFormat, SkippedLine, Table
from core.tables.totals import total_rows
from core.tables.trimming import trim_rows
from core.tables.workbook import is_workbook, read_workbook

# Left to choose among all encodings, chardet misreads short tables.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030")
MANY_CELLS = 8_000_000

Source = str | Path | bytes


@dataclass(frozen=True)
class Untyped:
    """A file as text, under its final names."""

    whole: Grid  # every line under the header
    grid: Grid  # the rows of data
    places: dict[str, int]  # of the columns that have a name or a value
    detected: ReadOptions
    sheets: tuple[str, ...]
    skipped: tuple[SkippedLine, ...]
    encoding_hint: str


def read_table(source: Source, *, name: str | None = None, limits: Limits = LOCAL, **options: Any) -> Table:
    """Read delimited text or a workbook, from a path or as bytes. The options are the fields of ReadOptions."""
    table = typed_table(read_untyped(source, options_from(options), limits, keep_text=False), {})
    if table.frame.size > MANY_CELLS:
        pa.default_memory_pool().release_unused()  # the text was larger than the table
    name = name or (Path(source).name if isinstance(source, str | Path) else "table")
    return replace(table, name=name)


def read_untyped(
    source: Source, options: ReadOptions, limits: Limits, follow_spans: bool = True, keep_text: bool = True
) -> Untyped:
    """Without `follow_spans`, a merged cell is one cell and a header one row. See `read_delimited` for `keep_text`."""
    data, hint = _load(source, limits), ""
    if is_workbook(data):
        whole, layout, sheet, sheets = read_workbook(data, options, limits, follow_spans)
        detected = replace(options, sheet=sheet, encoding=None, separator=None)
    else:
        data, encoding = _as_utf8(data, options.encoding)
        whole, layout, separator = read_delimited(data, options, limits, follow_spans, keep_text)
        detected, sheets = replace(options, sheet=None, encoding=encoding, separator=separator), ()
        if not options.encoding and not encoding.startswith(("ascii", "utf")):
            hint = f"The file was read as {encoding}, a guess. If the names look wrong, set the encoding (--encoding)."
    del data  # as large as the table itself

    grid, skipped = trim_rows(whole, layout)
    # Trailing separators and a sheet's margins leave columns with neither a name nor a value.
    kept = [
        place
        for place, title in enumerate(grid.header)
        if title or not among(stripped(grid.columns[place]), [""]).all()
    ]
    places = dict(zip(unique_names([grid.header[place] for place in kept]), kept, strict=True))
    detected = replace(detected, header_line=layout.header_line)
    return Untyped(whole, grid, places, detected, sheets, (*layout.skipped, *skipped), hint)


def typed_table(untyped: Untyped, known: Mapping[str, ColumnFormat]) -> Table:
    """`known` has the formats of columns whose cells are new values for a model."""
    grid, skipped = untyped.grid, untyped.skipped
    if grid.misfits:  # any of such a row's cells may be under the wrong name
        is_misfit = np.isin(grid.lines, list(grid.misfits))
        grid = replace(grid, columns=[pc.if_else(is_misfit, "", text) for text in grid.columns])
    columns, detected = type_columns(cells := _cells(grid, untyped, known), untyped.detected)
    if totals := total_rows(grid, [column.values for column in columns.values() if column.values.dtype == float]):
        skipped += tuple(row.skipped("total") for row in grid.rows(totals[:MAX_LISTED]))
        grid = grid.keeping(~np.isin(np.arange(len(grid.lines)), totals))
        columns, detected = type_columns(cells := _cells(grid, untyped, known), untyped.detected)

    table = account(cells, columns, grid.lines, detected)
    for name, place in untyped.places.items():
        if place in grid.fractions and table.formats[name].unit == "%":
            table.formats[name] = replace(table.formats[name], percent_as_fraction=True)
    misfits = {int(row): grid.misfits[grid.lines[row]] for row in grid.positions(list(grid.misfits))[:MAX_LISTED]}
    unreadable = {
        name: dict(sorted((column.unreadable | misfits).items())[:MAX_LISTED]) for name, column in columns.items()
    }
    table = replace(
        table,
        sheets=untyped.sheets,
        skipped=tuple(sorted(skipped, key=lambda entry: entry.line)[:MAX_LISTED]),
        unreadable={name: cells for name, cells in unreadable.items() if cells},
        hidden_rows=tuple(grid.positions(grid.hidden).tolist()),
        encoding_hint=untyped.encoding_hint,
    )
    assumed = [name for name, column in columns.items() if column.is_assumed]
    return with_record(replace(table, notes=(*row_notes(table, grid), *table.notes)), assumed)


def _cells(grid: Grid, untyped: Untyped, known: Mapping[str, ColumnFormat]) -> list[Cells]:
    lines, table = grid.lines, []
    for name, place in untyped.places.items():
        stored = None if grid.stored is None else grid.stored[lines - 1, place]
        table.append(Cells(name, grid.columns[place], known.get(name, UNKNOWN), stored, grid.numbers_on(lines, place)))
    return table


def _load(source: Source, limits: Limits) -> Bytes:
    data: Bytes
    if isinstance(source, str | Path):
        try:
            with open(source, "rb") as file:
                if os.fstat(file.fileno()).st_size > MEGABYTE:  # copying it would add a fifth to the time
                    data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                else:
                    data = file.read(limits.file_bytes + 1)  # a pipe has no size, and may have no end
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot open {source}: {cause}. Check the path of the file.") from None
    else:
        data = source.read(limits.file_bytes + 1) if hasattr(source, "read") else source
        data = data.encode() if isinstance(data, str) else bytes(data)
    if len(data) > limits.file_bytes:
        raise InputError(
            f"The file is larger than the limit of {limits.file_bytes / MEGABYTE:g} MB. "
            "Keep only the columns you need, or a sample of the rows."
        )
    if not len(data):
        raise InputError("The file is empty. Save or export the table again.")
    return data


def _as_utf8(data: Bytes, encoding: str | None) -> tuple[Bytes, str]:
    """The text in UTF-8, which the CSV parser works on, and the name of the encoding that it came in."""
    if encoding in (None, "ascii") and np.frombuffer(data, np.int8).min() > 0:  # ASCII is UTF-8 already
        return data, "ascii"
    import chardet

    encoding = encoding or chardet.detect(data[:], include_encodings=ENCODINGS, max_bytes=len(data))["encoding"]
    if encoding is None:
        raise InputError("The file is not a text table or a workbook. Save it as CSV or xlsx, or set the encoding.")
    try:
        return str(data, encoding).removeprefix("\ufeff").encode(), codecs.lookup(encoding).name
    except UnicodeError:
        raise InputError(
            f"The file is not {encoding} text throughout. Set the encoding, or save it as UTF-8."
        ) from None
