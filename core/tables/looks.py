"""What calamine does not tell about a sheet: its hidden rows, its number formats, and how far it reaches.

Calamine allocates a sheet's whole range, so two far corners would cost as much as a full sheet. The reach is checked
here first.
"""

import io
import re
import struct
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

from core.limits import MEGABYTE, Limits
from core.tables.grid import check_shape

FILLED_CELL = re.compile(rb"""<(?:\w+:)?c(?=(?:[^<>]*?\ss=["'](\d+))?)[^<>]*?\sr=["']([A-Za-z]+)(\d+)[^<>]*(?<!/)>""")
HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row(?=[^<>]*?\shidden=["'](?:1|true))[^<>]*?\sr=["'](\d+)""")
ODS = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}%s"

Place = tuple[int, int]  # row and column, from 0


@dataclass
class Looks:
    hidden: list[int] = field(default_factory=list)  # lines
    formats: dict[Place, str] = field(default_factory=dict)  # "%" (times 100), '"%"' (as it is), or zeros to pad with
    merged: list[tuple[Place, Place]] = field(default_factory=list)


def xlsx_looks(archive: ZipFile, sheet: str, limits: Limits) -> Looks:
    def find(part: str, path: str) -> list[ElementTree.Element]:
        return ElementTree.fromstring(archive.read(part)).findall(path) if part in archive.namelist() else []

    codes = {"9": "%", "10": "%"}
    codes |= {entry.get("numFmtId", ""): entry.get("formatCode", "") for entry in find("xl/styles.xml", "{*}numFmts/*")}
    used = (codes.get(style.get("numFmtId", ""), "") for style in find("xl/styles.xml", "{*}cellXfs/*"))
    styles = {b"%d" % place: shown for place, code in enumerate(used) if (shown := _format(code))}
    targets = {link.get("Id"): link.get("Target", "") for link in find("xl/_rels/workbook.xml.rels", "*")}
    entry = {entry.get("name"): entry for entry in find("xl/workbook.xml", "{*}sheets/*")}[sheet]
    target = targets[{attribute.rpartition("}")[2]: value for attribute, value in entry.items()}["id"]]

    looks, height, width, count, rest = Looks(), 0, 0, 0, b""
    with archive.open("xl/" + target.removeprefix("/").removeprefix("xl/")) as file:
        while chunk := file.read(MEGABYTE):
            whole, end, rest = (rest + chunk).rpartition(b">")
            cells = FILLED_CELL.findall(whole + end)
            columns = {letters: _column_number(letters) for letters in {cell[1] for cell in cells}}
            count += whole.count(b"</row")  # rows and cells need not say where they are
            height, width = max(height, 0, *map(int, {cell[2] for cell in cells})), max(width, 0, *columns.values())
            check_shape(max(height, count * (not cells)), width, limits)
            looks.hidden += map(int, HIDDEN_ROW.findall(whole)) if b"hidden" in whole else ()
            for style, letters, row in cells if styles else ():
                if style in styles:
                    looks.formats[int(row) - 1, columns[letters] - 1] = styles[style]
    return looks


def _format(code: str) -> str:
    if "%" in code:
        return "%" if "%" in re.sub(r'"[^"]*"|[\\_].', "", code) else '"%"'
    return code if re.fullmatch("0{3,20}", code) else ""


def xls_looks(data: bytes, limits: Limits) -> dict[str, Looks]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), formatting_info=True, ragged_rows=True)
    check_shape(sum(sheet.nrows for sheet in book), max(sheet.ncols for sheet in book), limits)
    styles = [_format(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
    sheets = {}
    for sheet in book:
        places = ((row, column) for row in range(sheet.nrows) for column in range(sheet.row_len(row)))
        formats = {place: shown for place in places if (shown := styles[sheet.cell_xf_index(*place)])}
        sheets[sheet.name] = Looks([row + 1 for row, about in sheet.rowinfo_map.items() if about.hidden], formats)
    return sheets


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters.upper()[:8])))


def ods_looks(archive: ZipFile, limits: Limits) -> dict[str, Looks]:
    def count(element: ElementTree.Element, what: str) -> int:
        return max(int(element.get(ODS % ("table", f"number-{what}"), 1)), 1)

    sheets, looks, row, height, width, earlier = {}, Looks(), 0, 0, 0, 0
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == ODS % ("table", "table-row"):
            rows, column = range(row, row := row + count(element, "rows-repeated")), 0
            is_hidden = element.get(ODS % ("table", "visibility"), "visible") != "visible"
            for cell in element:
                columns = range(column, column := column + count(cell, "columns-repeated"))
                if kind := cell.get(ODS % ("office", "value-type")):
                    check_shape(earlier + row, width := max(width, column), limits)  # all sheets are loaded at once
                    if kind == "percentage":
                        looks.formats |= {(down, across): "%" for down in rows for across in columns}
                    last = rows[0] + count(cell, "rows-spanned") - 1, columns[0] + count(cell, "columns-spanned") - 1
                    looks.merged += [((rows[0], columns[0]), last)] * (last != (rows[0], columns[0]))
                    looks.hidden += range(rows.start + 1, row + 1) if is_hidden else ()
                    is_hidden, height = False, row
            element.clear()
        elif element.tag == ODS % ("table", "table"):
            sheets[element.get(ODS % ("table", "name"), "")] = looks
            looks, row, height, earlier = Looks(), 0, 0, earlier + height
    return sheets


def check_xlsb(archive: ZipFile, limits: Limits) -> None:
    """A binary sheet is a run of records: a type, a length and the contents. Type 0 starts a row; 2 to 11 are cells."""
    for part in (name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.bin", name)):
        data, place, row, height, width = archive.read(part), 0, 0, 0, 0
        while place < len(data):
            kind, place = _seven_bit_number(data, place)
            length, place = _seven_bit_number(data, place)
            if kind == 0:
                row = struct.unpack_from("<I", data, place)[0] + 1
            elif 2 <= kind <= 11:
                height, width = max(height, row), max(width, struct.unpack_from("<I", data, place)[0] + 1)
            place += length
        check_shape(height, width, limits)


def _seven_bit_number(data: bytes, place: int) -> tuple[int, int]:
    number = 0
    for size in range(4):
        number |= (data[place + size] & 127) << 7 * size
        if data[place + size] < 128:
            break
    return number, place + size + 1
