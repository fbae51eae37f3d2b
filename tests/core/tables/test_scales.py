"""A column has one scale, and later values are read on it."""

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.tables import ColumnFormat, column_kind, read_table, read_values, unreadable_values, why_unreadable
from tests.core.tables.test_columns import NAN, read


@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        (["5%", "0.07", "12%"], [5, 7, 12], "%"),
        (["0,05", "0,07", "12,5 %"], [5, 7, 12.5], "%"),
        (["5%", "8", "12%"], [5, 8, 12], "%"),
        (["0.5%", "0.8", "0.3%"], [0.5, 0.8, 0.3], "%"),
        (["50p", "£1.20", "75p"], [0.5, 1.2, 0.75], "£"),
        (["99¢", "$1.20", "$3"], [0.99, 1.2, 3], "$"),
        (["440K", "1.01M", "2B"], [440e3, 1.01e6, 2e9], ""),
        (["950", "1.2k", "15k"], [950, 1200, 15000], ""),
        (["$850k", "$1.2m", "$3 million", "$900"], [850e3, 1.2e6, 3e6, 900], "$"),
        (["800 Tsd. €", "1,5 Mio. €"], [800e3, 1.5e6], "€"),
        (["300 K", "310 K"], [300, 310], "K"),
        (["0.5 M", "1 M"], [0.5, 1], "M"),
        (["5 kg", "6 Kg", "7kg", "8 KG"], [5, 6, 7, 8], "kg"),
        (["0", "5 mg", "10 mg", "20 mg", "40 mg"], [0, 5, 10, 20, 40], "mg"),
        (["5 kg", "6 kg", "7 kg", "8 kg", "44 lb"], [5, 6, 7, 8, NAN], "kg"),
        (["5 kg", "6", "7 kg"], [5, 6, 7], "kg"),
        (["5 kg", "500", "7 kg", "8 kg"], [5, NAN, 7, 8], "kg"),
        (["5 €", "6 EUR", "$7"], [5, 6, NAN], "€"),
    ],
)
def test_one_scale(cells, numbers, unit):
    table = read(cells)
    np.testing.assert_array_equal(table.frame["v"], numbers)
    assert table.formats["v"].unit == unit


def test_a_column_of_several_units_asks():
    assert "several units" in read(["5 kg", "500 g", "2 kg", "750 g"]).doubts["v"]


@pytest.mark.parametrize(
    "text",
    ["d\tv\n06.01.2024\t2.645\n07.01.2024\t1.306", "x\tv\n1\t2.645 €\n2\t1.306 €", "x\tv (EUR)\n1\t2.645\n2\t1.306"],
)
def test_a_point_is_not_taken_for_decimal_where_commas_are_likely(text):
    assert "--decimal" in next(iter(read_table(text.encode()).doubts.values()))


@pytest.mark.parametrize(
    ("others", "code", "count"),
    [
        ([4.2, 5.7, 8, 11], -999, 1),
        ([-12, 3, 25, -4], -99.9, 2),
        ([1200, 54000, 800, 31000], -9999, 1),
        ([18, 45, 90, 33], 999, 2),
        ([18, 45, 90, 33], 9999, 1),
    ],
)
def test_a_code_far_from_the_other_values_is_missing_unless_the_type_is_set(others, code, count):
    table = read([*others, *[code] * count])
    assert table.frame["v"].dropna().tolist() == others
    assert str(code) in table.notes[0]
    assert read([*others, code], kinds=[("v", "number")]).frame["v"].iloc[-1] == code


def test_two_codes():
    assert read([1, -999, 2, 3, -9999, 4]).frame["v"].count() == 4


@pytest.mark.parametrize(
    "cells", [[-700, -999, 300, 1500], [19, 29, 49, 999, 999], [1, 2, 3, 4, 999], [90, 95, 97, 99]]
)
def test_nines_that_may_be_true_stay(cells):
    assert read(cells).frame["v"].tolist() == cells


@pytest.mark.parametrize(
    ("trained", "text", "number"),
    [
        (["0,5", "1.200"], "1.200", 1200),
        (["0,5", "1.200"], "2.345,67", 2345.67),
        (["0.5", "1,200"], "1,200", 1200),
        (["0.5", "7"], "21,5", 21.5),
        (["5 kg", "6 kg"], "44 kg", 44),
        (["5 kg", "6 kg"], "44", 44),
        (["2%", "4%"], "0.5%", 0.5),
        (["2%", "4%"], "4", 4),
        (["440K", "1.01M"], "500K", 5e5),
        (["£1.20", "£2"], "50p", 0.5),
        (["3:45", "4:10", "2:58"], "4:30", 4.5),
        (["3:45", "4:10", "2:58"], "4.5", 4.5),
        (["5", "6"], "$7", 7),
    ],
)
def test_a_new_value_is_read_in_its_columns_format(trained, text, number):
    written = read(trained).formats["v"]
    assert (read_values([text], "number", written)[0], why_unreadable(text, "number", written)) == (number, "")


@pytest.mark.parametrize(
    ("trained", "text", "reason"),
    [
        (["5 kg", "6 kg"], "44 lb", "is in lb, but the column is in kg"),
        (["5 mW", "6 mW"], "5 MW", "is in MW"),
        (["$5", "$6"], "5 €", "is in €"),
        (["5", "6"], "44 lb", "has no unit"),
        (["0.05", "0.06"], "4%", "has no unit"),
        (["2%", "4%"], "0.04", "fraction or a percentage"),
        (["5", "6"], "1,200", "thousands separator"),
        (["5", "6"], "oops", "not a number"),
    ],
)
def test_a_value_in_another_unit_gives_no_number_and_a_reason(trained, text, reason):
    written, given = read(trained).formats["v"], pd.Series([text, "", "NA"])
    assert unreadable_values(given, read_values(given, "number", written)).tolist() == [True, False, False]
    assert reason in why_unreadable(text, "number", written)


def test_the_name_may_give_the_unit():
    values = read_values(pd.Series(["44 kg", "44 lb"], name="weight (kg)"), "number", ColumnFormat(unit=""))
    np.testing.assert_array_equal(values, [44, NAN])


def test_a_format_that_is_not_known_takes_any_one_unit():
    assert read_values(["44 lb"], "number", ColumnFormat())[0] == 44


def test_a_column_from_another_file_brings_its_unit_along():
    assert read_values(read(["44 lb", "9 lb"]).frame["v"], "number", ColumnFormat("kg")).isna().all()
    assert read_values(read(["44 Kg", "9 Kg"]).frame["v"], "number", ColumnFormat("kg")).tolist() == [44, 9]
    with pytest.raises(InputError, match="decimal commas"):
        read_values(read(["1.200", "2.500"]).frame["v"], "number", ColumnFormat("", ","))


@pytest.mark.parametrize(
    ("trained", "text", "meant"),
    [
        (["25/12/2020"], "12/01/2024", "2024-01-12"),
        (["12/25/2020"], "12/01/2024", "2024-12-01"),
        (["2020-12-25"], "12.01.2024", "2024-01-12"),
        (["2021-13", "2021-14"], "2021-02", "2021-01-11"),
        (["2024-01-01 10:00 CET"], "2024-07-01 10:00 CEST", "2024-07-01 09:00"),
        (["2024-01-01 10:00 CET", "2024-07-01 10:00 CEST"], "2024-01-01 10:00 CET", "2024-01-01 09:00"),
    ],
)
def test_a_new_date_is_read_in_its_columns_format(trained, text, meant):
    values = read_values([text], "date", read(trained).formats["v"])
    assert (column_kind(values), values[0]) == ("date", pd.Timestamp(meant))


def test_only_the_doubtful_one_of_several_dates_is_not_read():
    assert read_values(["2024-01-05", "03/04/2024"], "date", ColumnFormat()).isna().tolist() == [False, True]


def test_an_overflow_among_ordinary_values_is_empty():
    column = read(["12.5", "9.9E+37", "13.1", "12.9", "-3.4028235e38", "14"]).frame["v"]
    np.testing.assert_array_equal(column, [12.5, NAN, 13.1, 12.9, NAN, 14])
    assert read(["3.3e23", "4.9e24", "6e24", "1.9e27", "2e30"]).frame["v"].count() == 5
