"""A workbook (xlsx, xls, xlsb or ods) → a grid of cells, as the sheet looks."""

import datetime
import io
import zipfile
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from core.errors import InputError
from core.limits import MEGABYTE, Limits
from core.tables.delimited import Bytes
from core.tables.grid import Grid, check_shape
from core.tables.header import Layout, find_layout
from core.tables.looks import Looks, check_xlsb, ods_looks, xls_looks, xlsx_looks
from core.tables.names import find_name
from core.tables.options import ReadOptions
from core.tables.rows import Row, sample_rows
from core.tables.strings import Strings, strings

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
BYTES_PER_CELL = 16  # the least that a filled cell takes in a sheet's XML
DAY_ZERO = datetime.datetime(1899, 12, 31)


class Shown(str):
    """A stored number, as its format shows it."""


def is_workbook(data: Bytes) -> bool:
    return data[:4] in (ZIP, COMPOUND_FILE)


def read_workbook(
    data: Bytes, options: ReadOptions, limits: Limits, follow_spans: bool
) -> tuple[Grid, Layout, str, tuple[str, ...]]:
    """The grid of one sheet, its layout, its name, and the names of all the sheets."""
    try:
        book = _Workbook(data, limits, follow_spans)
        sheet = book.first_table() if options.sheet is None else find_name(book.sheets, options.sheet, "sheet")
        rows, looks = book.read(sheet)
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # the libraries have no one error for damage, and a panic in Rust is no Exception
        raise InputError(
            "The file is not a readable xlsx, xls, xlsb or ods workbook: it is damaged, has a password, or is another "
            "kind of archive. Open it in a spreadsheet program and save it as xlsx or CSV."
        ) from error

    if not (sample := _sample(rows, options.header_line)):
        raise InputError(f'The sheet "{sheet}" is empty. Choose another sheet, or check that it is the right file.')
    layout = find_layout(sample, options.header_line, follow_spans)
    grid = Grid(
        layout.header,
        [_as_text(column) for column in zip(*rows[layout.first_line - 1 :], strict=True)],
        pd.RangeIndex(layout.first_line, len(rows) + 1),
        hidden=tuple(looks.hidden),
        stored=np.array([[type(cell) in (float, int, Shown) for cell in row] for row in rows]),
        fractions=frozenset(column for (_, column), shown in looks.formats.items() if shown == "%"),
    )
    return grid, layout, sheet, book.sheets


class _Workbook:
    def __init__(self, data: Bytes, limits: Limits, follow_spans: bool) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self.limits = replace(limits, cells=min(limits.cells, limits.workbook_bytes // BYTES_PER_CELL))
        self.follow_spans, self.xlsx, self.is_ods = follow_spans, None, False
        self.looks = xls_looks(data[:], self.limits) if data[:4] == COMPOUND_FILE else {}
        self.last_read: dict[str, tuple[list[list[Any]], Looks]] = {}
        if data[:4] == ZIP:
            archive = zipfile.ZipFile(io.BytesIO(data))
            if sum(member.file_size for member in archive.infolist()) > limits.workbook_bytes:
                raise InputError(
                    f"The workbook unpacks to more than the limit of {limits.workbook_bytes / MEGABYTE:g} MB. "
                    "Save the sheet you need as CSV."
                )
            if archive.testzip():  # the sizes above are only claims until the checksums agree
                raise zipfile.BadZipFile
            if "content.xml" in archive.namelist():
                self.looks, self.is_ods = ods_looks(archive, self.limits), True
            elif "xl/workbook.bin" in archive.namelist():
                check_xlsb(archive, self.limits)
            else:
                self.xlsx = archive
        self.book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self.book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in sheets)
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or self.sheets

    def first_table(self) -> str:
        """The first sheet that holds a table of values, rather than a cover or notes; failing that, the nearest."""
        promise = {}
        for sheet in self.visible:
            values = [len(row.values) for row in _sample(self.read(sheet)[0], None)]
            if sum(count > 1 for count in values) >= 3:
                return sheet
            promise[sheet] = sum(values), len(values)
        return max(promise, key=promise.__getitem__)

    def read(self, name: str) -> tuple[list[list[Any]], Looks]:
        """The sheet from A1 on, so that places are the sheet's own row numbers."""
        if name in self.last_read:
            return self.last_read[name]
        looks = xlsx_looks(self.xlsx, name, self.limits) if self.xlsx else self.looks.get(name, Looks())
        sheet = self.book.get_sheet_by_name(name, load_merged_cells=not self.is_ods)
        last_row, last_column = sheet.end or (0, 0)
        check_shape(last_row + 1, last_column + 1, self.limits)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for (row, column), shown in looks.formats.items():
            if row < len(rows) and column < len(rows[row]) and type(cell := rows[row][column]) in (float, int):
                text = f"{Decimal(repr(cell)).scaleb(2 * (shown == '%')).normalize():f}"
                rows[row][column] = Shown(f"{text}%" if "%" in shown else text.zfill(len(shown)))
        if self.follow_spans:
            _fill_merged(rows, looks.merged if self.is_ods else sheet.merged_cell_ranges)
        self.last_read = {name: (rows, looks)}
        return rows, looks


def _fill_merged(rows: list[list[Any]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A value fills its range. Words only run down it: across, they are a title or the name of a group."""
    room = len(rows) and len(rows) * len(rows[0])
    for (top, left), (bottom, right) in ranges:
        if top < len(rows) and left < len(rows[top]):
            cell = rows[top][left]
            width = 1 if type(cell) is str else len(rows[top][left : right + 1])
            for row in rows[top : bottom + 1]:
                row[left : left + width] = [cell] * width
                room -= width
            if room < 0:
                raise ValueError("merged ranges overlap")


def _sample(rows: list[list[Any]], header_line: int | None) -> list[Row]:
    return sample_rows(((line, list(map(_text, row)), line) for line, row in enumerate(rows, 1)), header_line)


def _as_text(column: tuple[Any, ...]) -> Strings:
    types = set(map(type, column))
    if types <= {float, int}:
        return pa.chunked_array([pa.array(np.array(column, float)).cast(pa.string())])
    if datetime.time in types:  # a time past midnight is held as a day of January 1900
        is_early = [isinstance(cell, datetime.date) and cell.year <= 1900 for cell in column]
        column = tuple(
            pd.Timestamp(cell) - DAY_ZERO if early else cell for cell, early in zip(column, is_early, strict=True)
        )
    return strings(list(map(_text, column)))


def _text(cell: Any) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case float():
            return repr(cell).removesuffix(".0")
        case datetime.timedelta():
            minutes, seconds = divmod(cell.total_seconds(), 60)
            return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        case _:
            return str(getattr(cell, "value", cell))  # an error such as #DIV/0! has its text in `value`
