"""Files that are easily misread give the right numbers, or a message that names the cause."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.dataset.choosing import choose_features
from core.errors import InputError
from core.limits import HOSTED
from core.tables import read_table
from tests.outside import cases, outside


def trap(name, **options):
    return read_table(outside("traps") / name, **options)


@pytest.mark.parametrize("case", cases("traps"))
def test_a_trap_gives_its_known_fit(case):
    table = trap(case["file"])
    if case["target"] in table.doubts:
        assert re.search(case["or_refusal"], table.doubts[case["target"]])
        table = trap(case["file"], decimal=",")
    used = table.frame[[case["target"], *case["features"]]].dropna()
    x = pd.get_dummies(used[case["features"]], drop_first=True)
    x = x.apply(lambda column: (column - column.min()).dt.total_seconds() if column.dtype.kind == "M" else column)
    terms, y = np.column_stack([np.ones(len(x)), x.to_numpy(float)]), used[case["target"]].to_numpy()
    coefficients = np.linalg.lstsq(terms, y)[0]

    assert len(used) == case["rows_used"]
    assert 1 - (y - terms @ coefficients).var() / y.var() == pytest.approx(case["r2"], abs=1e-10)
    assert coefficients[1] == pytest.approx(case.get("slope", coefficients[1]))


def test_pence_join_the_pounds():
    assert trap("pence-and-pounds.csv").frame["v"].tolist() == [0.5, 0.75, 1.2, 2.5, 3]


def test_lap_times_are_not_hours():
    assert trap("lap-times.csv").frame["lap"][0] == 3.75


def test_a_gas_is_no_row_number():
    assert choose_features(trap("nitric-oxide.csv"), "y") == (("NO", "temp"), ())


def test_two_rows_of_names_are_joined():
    assert list(trap("two-header-rows.xlsx").frame) == [
        "Day",
        "Control Mean",
        "Control SD",
        "Treated Mean",
        "Treated SD",
    ]


def test_hidden_rows_are_included_and_counted():
    table = trap("hidden-rows.xlsx")
    assert (len(table.frame), table.hidden_rows) == (20, (4, 15))
    assert "2 hidden rows" in table.notes[0]


def test_a_workbook_says_that_it_held_fractions():
    table = trap("percent.xlsx")
    assert (table.frame["rate"][2], table.formats["rate"].unit, table.formats["rate"].percent_as_fraction) == (
        4,
        "%",
        True,
    )


def test_rows_that_do_not_say_where_they_are_still_count_against_the_limit():
    with pytest.raises(InputError, match="the limit is 100,000 cells"):
        trap("small-but-large.xlsx", limits=replace(HOSTED, cells=100_000))
