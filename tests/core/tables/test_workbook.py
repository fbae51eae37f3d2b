import datetime
import io
import struct
import subprocess
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core.errors import InputError
from core.limits import HOSTED, LOCAL, MEGABYTE
from core.tables import read_new_rows, read_table

TABLE = [["x", "y"], [1, 2.5], [2, 3.5], [4, 7]]


def workbook(change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book.worksheets[0])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_the_first_sheet_with_a_table_is_read_unless_another_is_named():
    data = workbook(Notes=[["About"], ["Year", 2024]], Data=TABLE, Other=[["z"], [9]], Blank=[])
    table = read_table(data, name="misnamed.csv")
    assert (table.detected.sheet, table.sheets) == ("Data", ("Notes", "Data", "Other", "Blank"))
    assert list(read_table(data, sheet="other").frame["z"]) == [9]
    with pytest.raises(InputError, match='Did you mean "Data"'):
        read_table(data, sheet="Dta")
    with pytest.raises(InputError, match='"Blank" is empty'):
        read_table(data, sheet="Blank")


def test_lines_are_the_sheets_own_rows():
    table = read_table(workbook(Data=[[], [None, "Title"], [], *([None, *row] for row in TABLE), [None, "Total", 13]]))
    assert (list(table.frame), list(table.lines)) == (["x", "y"], [5, 6, 7])
    assert [entry.line for entry in table.skipped] == [2, 8]


def test_stored_numbers_are_never_ambiguous_and_text_beside_them_is_read():
    table = read_table(workbook(Data=[["x", "y"], [1, 1.234], [2, "2,5"], [3, "#DIV/0!"]]))
    np.testing.assert_array_equal(table.frame["y"], [1.234, 2.5, np.nan])
    assert table.unreadable == {"y": {2: "#DIV/0!"}}


def test_a_percentage_is_the_number_shown_as_in_a_csv():
    def as_percent(sheet):
        sheet["B2"].number_format, sheet["B3"].number_format, sheet["B4"].number_format = "0.00%", "0.0%", '0"%"'

    data = workbook(as_percent, Data=[["x", "y"], [1, 0.0783], [2, 0.5], [3, 12]])
    assert list(read_table(data).frame["y"]) == [7.83, 50, 12]


def test_dates_times_and_flags():
    row = [datetime.date(2020, 3, 4), datetime.time(13, 45), datetime.timedelta(hours=30), True, 4, "007"]
    data = workbook(Data=[list("abcdef"), row])
    dates = map(pd.Timestamp, ["2020-03-04", "1970-01-01 13:45", "1970-01-02 06:00"])
    assert read_table(data).frame.iloc[0].tolist() == [*dates, "TRUE", 4, 7]
    assert read_new_rows(data, {}).cells.iloc[0].tolist() == ["2020-03-04", "13:45:00", "30:00:00", "TRUE", "4", "007"]


@pytest.mark.parametrize(("corner", "cause"), [("XFD1048576", "16,384 columns"), ("ZZ1048576", "stray cells")])
def test_a_far_cell_is_refused_before_the_sheet_is_loaded(corner, cause):
    with pytest.raises(InputError, match=cause):
        read_table(workbook(lambda sheet: sheet.__setitem__(corner, 1), Data=TABLE))


def test_a_far_cell_with_only_a_format_is_harmless():
    data = workbook(lambda sheet: setattr(sheet["XFD1048576"], "number_format", "0.0"), Data=TABLE)
    assert read_table(data, limits=HOSTED).frame.shape == (3, 2)


def test_a_workbook_that_unpacks_too_large_is_refused():
    file = io.BytesIO(workbook(Data=TABLE))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2 * MEGABYTE))
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read_table(file.getvalue(), limits=replace(LOCAL, workbook_bytes=MEGABYTE))


def test_a_damaged_workbook_gives_only_the_products_error():
    data, random = workbook(Data=TABLE), np.random.default_rng(0)
    for length in range(4, len(data), 97):
        with pytest.raises(InputError, match="not a readable xlsx"):
            read_table(data[:length])
    refused = 0
    for place in random.integers(4, len(data), 150):
        try:
            assert read_table(data[:place] + random.bytes(1) + data[place + 1 :]).frame.shape == (3, 2)
        except InputError:
            refused += 1
    assert refused > 50


def as_it_looks(sheet):
    sheet.merge_cells("A1:A2")
    sheet.merge_cells("B1:C1")
    sheet.merge_cells("A3:A4")
    sheet.merge_cells("A5:A6")
    sheet.row_dimensions[5].hidden = True
    for row in range(3, 7):
        sheet[f"C{row}"].number_format = "0%"


LOOKS = [["dose", "Treated"], [None, "Mean", "share"], [1, 2.5, 0.04], [None, 3, 0.07], [2, 4, 0.1], [None, 6, 0.5]]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The same sheet as LibreOffice saves it in each format."""
    folder = tmp_path_factory.mktemp("saved")
    (folder / "book.xlsx").write_bytes(workbook(as_it_looks, Data=LOOKS))
    for suffix in ("xls", "ods"):
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        subprocess.run(["soffice", profile, "--convert-to", suffix, "book.xlsx"], cwd=folder, check=True, timeout=120)
    return folder


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_sheet_is_read_as_it_looks(saved, suffix):
    table = read_table(saved / f"book.{suffix}")
    assert table.frame.to_dict("list") == {
        "dose": [1, 1, 2, 2],
        "Treated Mean": [2.5, 3, 4, 6],
        "Treated share": [4, 7, 10, 50],
    }
    assert table.hidden_rows == (2,)


def test_a_merged_title_is_still_a_title():
    table = read_table(workbook(lambda sheet: sheet.merge_cells("A1:B1"), Data=[["Results"], *TABLE]))
    assert (list(table.frame), table.skipped[0].text) == (["x", "y"], "Results")


def test_a_code_padded_by_its_format_is_a_label():
    def padded(sheet):
        for row in range(2, 6):
            sheet[f"A{row}"].number_format = "00000"

    data = workbook(padded, Data=[["area", "y"], [2134, 1], [10027, 2], [2134, 3], [10027, 4]])
    assert read_table(data).frame["area"].tolist() == ["02134", "10027"] * 2


def test_fractions_with_no_percent_format_are_on_the_scale_of_those_with_one():
    data = workbook(lambda sheet: setattr(sheet["A2"], "number_format", "0.0%"), Data=[["p"], [0.002], [0.3], [0.5]])
    assert read_table(data).frame["p"].tolist() == [0.2, 30, 50]


def binary_workbook(rows):
    """An xlsb with one sheet, from {row: {column: text or number}}."""

    def record(kind, content=b""):
        return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(content)]) + content

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(0x81) + record(0x94, struct.pack("<4I", 0, 3, 0, 1)) + record(0x91)
    for row, cells in rows.items():
        sheet += record(0, struct.pack("<I13x", row))
        for column, cell in cells.items():
            kind, content = (6, wide(cell)) if isinstance(cell, str) else (5, struct.pack("<d", cell))
            sheet += record(kind, struct.pack("<I4x", column) + content)
    link = '<Relationships><Relationship Id="{}" Type="{}" Target="{}"/></Relationships>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("_rels/.rels", link.format("r0", kinds + "officeDocument", "xl/workbook.bin"))
        archive.writestr("xl/_rels/workbook.bin.rels", link.format("r1", kinds + "worksheet", "worksheets/s.bin"))
        archive.writestr(
            "xl/workbook.bin", record(0x9C, bytes(8) + wide("r1") + wide("Data")) + record(0x90) + record(0x84)
        )
        archive.writestr("xl/worksheets/s.bin", sheet + record(0x92) + record(0x82))
    return file.getvalue()


def test_a_binary_workbook_is_read_unless_a_cell_lies_too_far_out():
    rows = {row: dict(enumerate(cells)) for row, cells in enumerate(TABLE)}
    assert read_table(binary_workbook(rows)).frame.to_dict("list") == {"x": [1, 2, 4], "y": [2.5, 3.5, 7]}
    with pytest.raises(InputError, match="stray cells"):
        read_table(binary_workbook(rows | {1_000_000: {900: 1}}))
