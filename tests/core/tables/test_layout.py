"""Separators, headers, and the lines that are not rows."""

import pytest

from core.errors import InputError
from core.tables import read_new_rows, read_table

XY = {"x": [1, 2, 4], "y": [2.5, 3, 7]}
ROWS = "1,2.5\n2,3\n4,7\n"


def read(text, **options):
    return read_table(text.encode(), **options)


def columns(table):
    return table.frame.astype(object).where(table.frame.notna(), None).to_dict("list")


@pytest.mark.parametrize(
    "text",
    [
        "x;y\n1;2,5\n2;3\n4;7",
        "x\ty\r\n1\t2,5\r\n2\t3\r\n4\t7\r\n",
        "x,y\r1,2.5\r2,3\r4,7\r",
        "x,y\r\r\n1,2.5\r\r\n2,3\r\r\n4,7\r\r\n",
        "  x     y\n  1   2.5\n  2\t3\n  4     7  \n",
        "% made by a solver\n% x y\n1 2.5\n2 3\n4 7\n",
        "Data: x y\n1 2.5\n2 3\n4 7\n",
        "# x y\n1 2.5\n2 3\n4 7\n",
        '"x", "y"\n"1", "2.5"\n"2", "3"\n"4", "7"\n',
        "x,y,\n1,2.5,\n2,3,\n4,7,\n,,\n",
        "x,y\n1,2.5,\n2,3,,\n4,7,\n",
        "| x | y |\n|---|---:|\n| 1 | 2.5 |\n| 2 | 3 |\n| 4 | 7 |\n",
        "sep=;\nx;y\n1;2.5\n2;3\n4;7\n",
    ],
)
def test_every_dialect_gives_the_same_table(text):
    assert columns(read(text)) == XY


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        (f"Results, March\n\nx,y\n{ROWS}", [(1, "title")]),
        (f"Author,Ann\nRows,3\n\nx,y\n{ROWS}", [(1, "title"), (2, "title")]),
        (f"# made by a logger\nx,y\n{ROWS}", [(1, "comment")]),
        (f"x,y\ns,m/s\n{ROWS}", [(2, "units")]),
        (f"x,y\n,[kg]\n{ROWS}", [(2, "units")]),
        (f"Model,M2\nUnits,S\nScale,0.1\nx,y\n{ROWS}", [(1, "title"), (2, "title"), (3, "title")]),
        (f"lat,lon\n52.5,13.4\n\nx,y\n{ROWS}", [(1, "title"), (2, "title")]),
        (f"x,y\nTotal,12.5\n{ROWS}", [(2, "total")]),
        (f"Measured,\nx,y\n{ROWS}", [(1, "title")]),
        ("x,y\n1,2.5\n# paused\n2,3\nx,y\n4,7\n", [(3, "comment"), (5, "repeated header")]),
        (f"x,y\n{ROWS}Total,12.5\n\nSource: our lab, 2024\n", [(5, "total"), (7, "note")]),
        (f"x,y\n{ROWS},12.5\n", [(5, "total")]),
        (f"x,y\n{ROWS}\nu,v\n8,9\n", [(6, "under the table"), (7, "under the table")]),
    ],
)
def test_lines_that_are_not_rows_are_skipped_and_listed(text, skipped):
    table = read(text)
    assert columns(table) == XY
    assert [(entry.line, entry.reason) for entry in table.skipped] == skipped


def test_details_above_a_column_of_labels_are_not_rows():
    assert columns(read("Date:,2024-01-01\nn:,2\nname,y\na,2\nb,3\n")) == {"name": ["a", "b"], "y": [2, 3]}


def test_details_directly_above_labels_and_values_are_not_rows():
    assert columns(read("Samples,2\nname,y\na,2\nb,3\n")) == {"name": ["a", "b"], "y": [2, 3]}
    assert len(read("name,y\na,2\nb,oops\nc,3\nd,4\n").frame) == 4
    assert list(read("country,2020\na,2\nb,oops\nc,3\nd,4\n").frame) == ["country", "2020"]
    assert len(read("a,2\nb,oops\nc,3\nd,oops\ne,5\n").frame) == 5


def test_details_directly_above_a_wider_table_are_not_rows():
    table = read("Samples,2\nRate,50\nname,x,y\na,1,2\nb,2,3\n")
    assert columns(table) == {"name": ["a", "b"], "x": [1, 2], "y": [2, 3]}


@pytest.mark.parametrize("second", [ROWS, "0,9\n1,8\n"])
def test_a_section_with_its_own_title_that_starts_afresh_is_another_table(second):
    text = f"Monthly\nx,y\n{ROWS}\nAnnual\nx,y\n{second}"
    table = read(text)
    assert columns(table) == XY
    assert "starts on line 7" in table.unread_note
    assert len(read(text, header_line=8).frame) == second.count("\n")


@pytest.mark.parametrize(("title", "second"), [("Run 2", ROWS), ("", ROWS), ("February", "5,8\n6,9\n7,7\n")])
def test_runs_and_sections_that_carry_on_are_one_table(title, second):
    table = read(f"Run 1\nx,y\n{ROWS}\n{title}\nx,y\n{second}")
    assert (table.frame.y.count(), table.unread_note) == (6, "")


def test_a_list_of_settings_with_no_names_under_it_is_not_data():
    settings = "TITLE,run\nTYPE,UV\nXUNITS,nm\nFIRSTX,800\nLASTX,200\nNPOINTS,9\nXYDATA\n"
    assert columns(read(settings + ROWS * 3)) == {"column 1": XY["x"] * 3, "column 2": XY["y"] * 3}


@pytest.mark.parametrize(
    "settings",
    ["Rate:,50\n", "Date:,2024-01-05\nName:,Ann\n", "Log\nRate,50\n\nMode,fast\nN,6\n\n", "lat,lon\n52.5,13.4\n\n"],
)
@pytest.mark.parametrize(
    ("names", "rows"),
    [
        ("t,y", "s,kg\n1,2.5\n2,3\n4,7"),
        ("land,2019,2020", "a,5,2.5\nb,7,3.1\nc,4,4.7"),
        ("name,y", "a,2.5\nb,oops\nc,4.7\nd,1\ne,9"),
    ],
)
def test_settings_above_a_table_change_nothing_in_it(settings, names, rows):
    assert columns(read(f"{settings}{names}\n{rows}")) == columns(read(f"{names}\n{rows}"))


@pytest.mark.parametrize("second", ["t,u\n1,2\n2,3", "Limits\nt,u\n1,2\n2,3"])
def test_a_narrower_table_under_a_blank_line_does_not_join_the_first(second):
    table = read(f"name,a,b\nx,1,2\ny,3,4\nz,5,7\n\n{second}")
    assert (columns(table)["a"], "line 6" in table.unread_note) == ([1, 3, 5], True)


def test_a_short_summary_under_a_table_of_labels_is_not_read_in_its_place():
    assert columns(read("name,y\na,1.5\nb,2.5\nc,2\nd,4\n\nstat,value\nmean,2.5\nsd,1"))["y"] == [1.5, 2.5, 2, 4]


def test_years_among_years_are_no_names():
    assert columns(read("from,to\n1990,2001\n\n1991,2002\n1992,2003\n1993,2005\n1994,2005"))["from"][0] == 1990
    assert len(read("from,to,n\n1990,2001,3\n\n1991,2002,\n1992,2003,4\n1993,2005,5\n1994,2005,1").frame) == 5


def test_subtotals_are_known_by_their_sums():
    table = read("g,y\na,1\na,2\na Total,3\nTotal Recall,9\nb,5\nb,6\n")
    assert columns(table)["y"] == [1, 2, 9, 5, 6]


@pytest.mark.parametrize("last", ["d,", "d,oops", "Max,9", "?,?", "#N/A,", "#1,6", "d,6"])
def test_a_last_row_with_a_bad_value_or_an_unlucky_name_stays(last):
    table = read(f"name,y\na,1\nb,2\nc,3\n{last}\n")
    assert (len(table.frame), table.skipped) == (4, ())


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2\n3,4\n", ["column 1", "column 2"], 2),
        ("2001,5\n2002,6\n", ["column 1", "column 2"], 2),
        ("2000,2100\n1500,1400\n1600,1700\n", ["column 1", "column 2"], 3),
        ("country,2019,2020\nChad,1.5,2\nPeru,3,4\n", ["country", "2019", "2020"], 2),
        ("2019,2020,2021\n1.5,2,3\n", ["2019", "2020", "2021"], 1),
        (" x ,x,\n1,2,3\n", ["x", "x (2)", "column 3"], 1),
        ("![x](y),<b>,$a$,=1+1,价格\n1,2,3,4,5\n", ["![x](y)", "<b>", "$a$", "=1+1", "价格"], 1),
        ("# of rooms,y\n1,2\n", ["# of rooms", "y"], 1),
        ("Temp (C)  Length (mm)\n1 2\n", ["Temp (C)", "Length (mm)"], 1),
        ('"a" "b"\n"1" 5 3\n"2" 4 5\n', ["column 1", "a", "b"], 2),
        ('"a","b"\n"1",5,3\n"3",4,5\n', ["column 1", "a", "b"], 2),
        ("Version,3.1\n\n,1,2,3\nA,0.1,0.2,0.3\nB,0.4,0.5,0.6\n", ["column 1", "1", "2", "3"], 2),
        ("fund,1Y,3Y\na,1.5,2\n", ["fund", "1Y", "3Y"], 1),
        ("sample,900,902,904\na,0.1,0.2,0.3\n", ["sample", "900", "902", "904"], 1),
        ("a,1,2,3\nb,4,5,6\n", ["column 1", "column 2", "column 3", "column 4"], 2),
        ("country,2019,2020*\nChad,1.5,2\n", ["country", "2019", "2020*"], 1),
        ("Price,Close,High\nTicker,AB,AB\nDate,,\n2024-01-02,1.5,2\n", ["Date", "Close", "High"], 1),
        ("t,y\n2024-01-01 10:00:01,5\n2024-01-01 10:00:02,6\n", ["t", "y"], 2),
        ("   x  y\n0  5  3\n1  4  5\n", ["column 1", "x", "y"], 2),
        ('18.0  8\t"ford torino"\n15.0  6\t"amc rebel"\n', ["column 1", "column 2", "column 3"], 2),
        ("@relation r\n@attribute a real\n@data\n125,256\n29,800\n", ["column 1", "column 2"], 2),
        ("conc,y\nblank,0.1\ncontrol,0.2\n1,2\n2,3\n3,4\n", ["conc", "y"], 5),
        ("smoker,region\nyes,north\n", ["smoker", "region"], 1),
        ("city\nNew York\nSan Jose\n", ["city"], 2),
        ("when\n2020-01-05 10:00\n", ["when"], 1),
        ("x\n1,5\n2,5\n", ["x"], 2),
        ("5", ["column 1"], 1),
    ],
)
def test_column_names(text, names, rows):
    frame = read(text).frame
    assert (list(frame), len(frame)) == (names, rows)


def test_the_header_line_can_be_set():
    text = "size,10,20\na,1.5,2.5\n"
    assert columns(read(text, header_line=1)) == {"size": ["a"], "10": [1.5], "20": [2.5]}
    assert len(read(f"x,y\n{ROWS}", header_line=0).frame) == 4
    with pytest.raises(InputError, match="under line 9"):
        read(text, header_line=9)


def test_lines_count_titles_blank_lines_and_breaks_within_cells():
    assert list(read('Title\nx,y,note\n1,2,"a\nb"\n2,3,c\n\n3,4,d\n').lines) == [3, 5, 7]


def test_a_row_with_too_many_fields_is_reported_and_not_shifted():
    table = read("x,y,\n1,2,\n2,3,5,\n3,4,\n4,5,\n")
    assert columns(table)["y"] == [2, None, 4, 5]
    assert "2,3,5" in table.unreadable["y"][1]


def test_a_short_row_between_spaces_is_reported_since_any_field_may_be_the_missing_one():
    table = read("a b c\n1 2 3\n4 5\n6 7 8\n")
    assert columns(table)["b"] == [2, None, 7]
    assert "4 5" in table.unreadable["b"][1]


def test_rows_that_are_all_longer_than_the_header_are_refused():
    with pytest.raises(InputError, match=r"2 column names, but line 2 .* 3 fields"):
        read("x,y\n1,2,5\n2,3,5\n")


def test_an_unclosed_quote_swallows_no_rows():
    table = read('x,y\n1,"2\n2,3\n3,4\n')
    assert columns(table) == {"x": [1, 2, 3], "y": [None, 3, 4]}


def test_cells_keep_their_text():
    cells = read_new_rows(b'Title\nzip,price,note\n00123,"$1,200.50",NA\n04567,7,\nTotal,1207.5,\n', {}).cells
    assert cells.to_dict("list") == {"zip": ["00123", "04567"], "price": ["$1,200.50", "7"], "note": ["NA", ""]}


def test_rising_numbers_beside_an_empty_corner_are_names():
    rows = b"71,0,3,1,0\n70,2,5,5,1\n69,4,4,0,0\n"
    assert list(read_table(b",16.5,17,17.5,19\n" + rows).frame)[1:] == ["16.5", "17", "17.5", "19"]
    assert len(read_table(b",1.5,2,3,4\n1,2,3,4,5\n2,3,4,5,7\n3,3,5,6,8\n").frame) == 4


@pytest.mark.parametrize("row", ["3,1,020,", "3,10,5,", "1,003,20,"])
def test_a_number_cut_in_two_is_found_though_the_extra_field_is_empty(row):
    table = read(f"x,y,note\n1,5,\n2,6,ok\n{row}\n4,7,fine,\n5,8,\n")
    assert columns(table)["y"] == [5, 6, None, 7, 8]
    assert "line 4" in table.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "x  y\n1  2.5\n2  3\n4  7  not checked\n",
        "x  y\n1  2.5\n2  3  odd\n4  7  odd\n",
        "x,y\n1,2.5\n2,3,check this\n4,7\n",
    ],
)
def test_a_row_with_a_remark_after_its_last_column_is_data(text):
    table = read(text)
    assert columns(table) == XY
    assert "Remarks" in table.notes[0]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            "Day,Control,,Treated,\n,Mean,SD,Mean,SD",
            ["Day", "Control Mean", "Control SD", "Treated Mean", "Treated SD"],
        ),
        (",A,,B,\nDay,n,y,n,y", ["Day", "A n", "A y", "B n", "B y"]),
        ("Day,A,A,B,B\n,1,2,1,2", ["Day", "A 1", "A 2", "B 1", "B 2"]),
        ("Trial\nDay,n,Weight,,z\n,,Mean,SD,", ["Day", "n", "Weight Mean", "Weight SD", "z"]),
        ("Trial,,,,\nDay,n,y,n,y", ["Day", "n", "y", "n (2)", "y (2)"]),
    ],
)
def test_two_rows_of_names_are_joined_where_one_is_not_enough(header, names):
    text = f"{header}\n1,2.5,3,4,5\n2,3.5,4,5,7\n3,1.5,9,2,6\n"
    table = read(text)
    assert (list(table.frame), len(table.frame)) == (names, 3)
    assert list(read(text, header_line=table.detected.header_line).frame) == names


def test_a_gap_sets_a_remark_apart_from_a_last_column_of_words():
    table = read("x  site\n1  Bonn\n2  Bonn\n3  New York\n4  Bonn   not checked\n5  Ulm\n")
    assert columns(table)["site"] == ["Bonn", "Bonn", "New York", "Bonn", "Ulm"]
