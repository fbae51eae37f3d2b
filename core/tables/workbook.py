"""An xlsx workbook → a grid of cells."""

import datetime
import io
import re
import zipfile
import zlib
from dataclasses import replace
from decimal import Decimal
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from core.errors import InputError
from core.limits import MEGABYTE, Limits
from core.tables.grid import Cells, Grid, check_shape
from core.tables.header import Layout, find_layout
from core.tables.names import find_name
from core.tables.options import ReadOptions
from core.tables.rows import Row, sample_rows
from core.tables.source import Bytes
from core.tables.spelling import is_value
from core.tables.strings import strings

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
BYTES_PER_CELL = 16  # the least that a filled cell takes in a sheet's XML
BUILT_IN_PERCENT_FORMATS = {"9", "10"}
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c(?=(?:[^>]*?\ss=["'](\d+))?)[^>]*?\sr=["']([A-Za-z]+)(\d+)[^>]*(?<!/)>""")
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ElementTree.ParseError,
    OSError,
    EOFError,
    LookupError,
    RuntimeError,
    ValueError,
)


def is_workbook(data: Bytes) -> bool:
    return data[:4] in (ZIP, COMPOUND_FILE)


def read_workbook(data: Bytes, options: ReadOptions, limits: Limits) -> tuple[Grid, Layout, str, tuple[str, ...]]:
    """The grid of one sheet, its layout, its name, and the names of all the sheets."""
    from python_calamine import CalamineError

    try:
        book = _Workbook(data, limits)
        sheet = None if options.sheet is None else find_name(book.sheets, options.sheet, "sheet")
        sheet, rows = (sheet, book.rows(sheet)) if sheet else book.first_table()
    except InputError:
        raise
    except BaseException as error:
        # A panic in the Rust library arrives as a class that cannot be imported.
        if not isinstance(error, (CalamineError, *DAMAGE)) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            "The file is not a readable xlsx workbook: it is damaged, has a password, or is in another format "
            "(xls, ods, zip). Open it in a spreadsheet program and save it as xlsx or CSV."
        ) from None

    sample = _sample(rows, options.header_line)
    if not sample:
        raise InputError(f'The sheet "{sheet}" is empty. Choose another sheet, or check that it is the right file.')
    layout = find_layout(sample, options.header_line)
    body = rows[layout.first_line - 1 :]
    columns = [_cells(column) for column in zip(*body, strict=True)]
    return Grid(layout.header, columns, pd.RangeIndex(layout.first_line, len(rows) + 1)), layout, sheet, book.sheets


class _Workbook:
    """Calamine reads the cells. The archive is looked at first, for its size and for what calamine leaves out."""

    def __init__(self, data: Bytes, limits: Limits) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self.archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(member.file_size for member in self.archive.infolist()) > limits.workbook_bytes:
            raise InputError(
                f"The workbook unpacks to more than the limit of {limits.workbook_bytes / MEGABYTE:g} MB. "
                "Save the sheet you need as CSV."
            )
        if self.archive.testzip():  # the sizes above are only claims until the checksums agree
            raise zipfile.BadZipFile
        # Calamine allocates a sheet's whole range, so two far corners would cost as much as a full sheet.
        self.limits = replace(limits, cells=min(limits.cells, limits.workbook_bytes // BYTES_PER_CELL))
        targets = {link.get("Id"): link.get("Target", "") for link in self._find("xl/_rels/workbook.xml.rels", "*")}
        self.parts = {
            sheet.get("name"): "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
            for sheet in self._find("xl/workbook.xml", "{*}sheets/*")
            for attribute, link in sheet.items()
            if attribute.endswith("}id")
        }
        self.book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self.book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in sheets)
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or self.sheets

    def first_table(self) -> tuple[str, list[list[Any]]]:
        """The first sheet that holds a table of values, rather than a cover or notes; failing that, the nearest."""
        ranked = []
        for sheet in self.visible:
            rows = self.rows(sheet)
            values = [sum(map(is_value, row.cells)) for row in _sample(rows, None)]
            if sum(count > 1 for count in values) >= 3:
                return sheet, rows
            ranked.append(((sum(values), len(values)), sheet))
        sheet = max(ranked, key=lambda entry: entry[0])[1]
        return sheet, self.rows(sheet)

    def rows(self, name: str) -> list[list[Any]]:
        """The sheet from A1 on, so that places are the sheet's own row numbers."""
        percent_cells = self._survey(self.parts[name])
        sheet = self.book.get_sheet_by_name(name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        check_shape(last_row + 1, last_column + 1, self.limits)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for row, column in percent_cells:  # 7.83% is stored as 0.0783, but is 7.83 here as it is in a CSV
            if row < len(rows) and column < len(rows[row]) and _is_number(rows[row][column]):
                rows[row][column] = float(Decimal(repr(rows[row][column])).scaleb(2))
        return rows

    def _survey(self, part: str) -> list[tuple[int, int]]:
        """Refuse a sheet whose cells reach too far, and return the places of those shown as percentages."""
        percent_styles, percent_cells = self._percent_styles(), []
        height, width, rest = 0, 0, b""
        with self.archive.open(part) as file:
            while chunk := file.read(MEGABYTE):
                whole, _, rest = (rest + chunk).rpartition(b">")
                cells = FILLED_CELL.findall(whole + b">")
                columns = {letters: _column_number(letters) for letters in {cell[1] for cell in cells}}
                height = max(height, 0, *map(int, {cell[2] for cell in cells}))
                width = max(width, 0, *columns.values())
                check_shape(height, width, self.limits)
                if percent_styles:
                    percent_cells += [
                        (int(row) - 1, columns[letters] - 1) for style, letters, row in cells if style in percent_styles
                    ]
        return percent_cells

    def _percent_styles(self) -> set[bytes]:
        if "xl/styles.xml" not in self.archive.namelist():
            return set()
        formats = BUILT_IN_PERCENT_FORMATS | {
            entry.get("numFmtId")
            for entry in self._find("xl/styles.xml", "{*}numFmts/*")
            if "%" in re.sub(r'"[^"]*"|[\\_].', "", entry.get("formatCode", ""))  # a quoted % scales nothing
        }
        styles = self._find("xl/styles.xml", "{*}cellXfs/*")
        return {b"%d" % place for place, style in enumerate(styles) if style.get("numFmtId") in formats}

    def _find(self, part: str, path: str) -> list[ElementTree.Element]:
        return ElementTree.fromstring(self.archive.read(part)).findall(path)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters.upper()[:8])))


def _sample(rows: list[list[Any]], header_line: int | None) -> list[Row]:
    return sample_rows((Row(line, [_text(cell) for cell in row]) for line, row in enumerate(rows, 1)), header_line)


def _is_number(cell: Any) -> bool:
    return type(cell) in (float, int) and abs(cell) < np.inf


def _cells(column: tuple[Any, ...]) -> Cells:
    numbers = np.array([cell if _is_number(cell) else np.nan for cell in column], float)
    is_text = np.isnan(numbers)
    text = strings([_text(cell) if wanted else None for cell, wanted in zip(column, is_text.tolist(), strict=True)])
    return Cells(text if is_text.any() else None, None if is_text.all() else numbers)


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
