"""One format and one type for each column."""

import numpy as np
import pandas as pd
import pytest

from core.tables import column_kind, read_table
from core.tables.table import MAX_LISTED

NAN = np.nan


def read(cells, name="v", **options):
    lines = [f"row\t{name}", *(f"r{place}\t{cell}" for place, cell in enumerate(cells))]
    return read_table("\n".join(lines).encode(), **options)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["-.18", "+2", "1e-3", "5."], [-0.18, 2, 0.001, 5]),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1.234", "2.340"], [1.234, 2.34]),
        (["1\u00a0234,5", "1'000", "12 345"], [1234.5, 1000, 12345]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["$110,000", "-$5", "$-6", "($7)"], [110000, -5, -6, -7]),
        (["1.200,50 €", "3 €"], [1200.5, 3]),
        (["7.83%", "8 %"], [7.83, 8]),
        (["−2.5", "(3)", "4-", "１２"], [-2.5, -3, -4, 12]),
        (["10,- €", "2,50 €", "3,50- €", "- €"], [10, 2.5, -3.5, 0]),
        (["$ 1,200.00", "$ -"], [1200, 0]),
        (["1.5 p", "2.5 p", "3.5 be", "4*", "5[a]", "6(P)", "7"], [1.5, 2.5, 3.5, 4, 5, 6, 7]),
        (["5 kg", "6.5 kg"], [5, 6.5]),
        (["1", "NA", "?", "***", "", "n/a", "None", "-"], [1, *[NAN] * 7]),
    ],
)
def test_numbers(cells, numbers):
    table = read(cells)
    np.testing.assert_array_equal(table.frame["v"], numbers)
    assert table.unreadable == {}


@pytest.mark.parametrize("bad", ["oops", "#DIV/0!", "inf", "1e999", "1.2k", "<5", "1,5", "1.2.3", "(4", "1-Jan"])
def test_a_bad_cell_is_missing_and_listed(bad):
    table = read(["1.5", bad, "2.5"])
    np.testing.assert_array_equal(table.frame["v"], [1.5, NAN, 2.5])
    assert table.unreadable == {"v": {1: bad}}


def test_the_list_of_bad_cells_is_bounded():
    assert len(read(["1", "2", "oops"] * 2 * MAX_LISTED).unreadable["v"]) == MAX_LISTED


@pytest.mark.parametrize("cells", [["5 kg", "500 g", "2 kg"], ["1-Jan", "2-Jan"]])
def test_mixed_units_and_days_of_a_month_are_not_numbers(cells):
    assert column_kind(read(cells).frame["v"]) == "text"


@pytest.mark.parametrize("cells", [["-200", "1.5", "-200.0", "gone"], ["-200", "1,5", "-200,0", "gone"]])
def test_the_users_marks_match_as_text_and_as_numbers(cells):
    table = read(cells, missing=["-200", "gone"])
    np.testing.assert_array_equal(table.frame["v"], [NAN, 1.5, NAN, NAN])
    assert table.unreadable == {}


@pytest.mark.parametrize(
    ("cells", "flag", "option", "first"),
    [
        (["1,234", "2,345"], "--decimal", {"decimal": ","}, 1.234),
        (["1.200", "850"], "--decimal", {"decimal": ","}, 1200),
        (["03/04/2020", "05/04/2020"], "--date-order", {"date_order": "month-first"}, pd.Timestamp("2020-03-04")),
        (["13/04/2020", "04/14/2020"], "--date-order", {"date_order": "day-first"}, pd.Timestamp("2020-04-13")),
    ],
)
def test_an_ambiguous_column_stays_text_until_an_option_settles_it(cells, flag, option, first):
    table = read(cells)
    assert (column_kind(table.frame["v"]), list(table.frame["v"])) == ("text", cells)
    assert all(part in table.doubts["v"] for part in ('"v"', cells[0], "line 2", flag))
    settled = read(cells, **option)
    assert (settled.frame["v"][0], settled.doubts) == (first, {})


def test_another_column_settles_an_ambiguous_one():
    table = read_table(b"a;b;c;d\n1.234;0,5;03/04/2020;25/12/2020\n")
    assert (table.frame["a"][0], table.frame["c"][0]) == (1234, pd.Timestamp("2020-04-03"))
    assert (table.detected.decimal, table.detected.date_order) == (",", "day-first")


def test_spellings_of_a_level_are_merged_under_the_commonest():
    levels = read(["mild", "Mild ", "Mild", "None", "NA", "very  bad", "very bad"]).frame["v"]
    assert list(levels.cat.categories) == ["Mild", "None", "very bad"]
    assert list(levels.cat.codes) == [0, 0, 0, 1, -1, 2, 2]


@pytest.mark.parametrize(("levels", "copies", "kind"), [(50, 2, "category"), (900, 2, "category"), (5, 1, "text")])
def test_a_category_has_levels_that_recur(levels, copies, kind):
    assert column_kind(read([f"level {count}" for count in range(levels)] * copies).frame["v"]) == kind


def test_kinds_can_be_set_with_forgiving_names():
    cells = ["04", "6", "", "six", "many", "more"]
    assert list(read(cells, kinds=[(" V ", "category"), ("absent", "date")]).frame["v"].dropna()[:2]) == ["04", "6"]
    assert read(cells, kinds=[("v", "number")]).frame["v"].sum() == 10
    assert column_kind(read(["1", "2"], kinds=[("v", "text")]).frame["v"]) == "text"


@pytest.mark.parametrize(
    ("series", "kind"),
    [
        (pd.Series([1], dtype="Int64"), "number"),
        (pd.Series([True]), "category"),
        (pd.Series([pd.Timestamp("2020", tz="UTC")]), "date"),
        (pd.Series([object()]), "text"),
    ],
)
def test_the_kind_of_any_series(series, kind):
    assert column_kind(series) == kind


def test_bands_among_a_few_whole_numbers_make_a_category():
    assert list(read(["0", "1", "2", "3+"] * 10).frame["v"].cat.categories) == ["0", "1", "2", "3+"]


@pytest.mark.parametrize(
    "cells",
    [["1. White"] * 25 + ["2. Black", "3. Asian"], ["12years"] * 30 + ["<9years", "13-15years", ">16years"] * 5],
)
def test_numbered_labels_and_open_bands_are_levels(cells):
    text = "kind,y\n" + "".join(f"{cell},{place}\n" for place, cell in enumerate(cells))
    assert read_table(text.encode()).frame.kind.tolist() == cells
