"""Files as their publishers saved them read right with no option."""

import numpy as np
import pandas as pd
import pytest

from core.dataset.suggest import suggest_columns
from core.tables import column_kind, read_new_rows, read_table
from tests.outside import cases, outside


@pytest.mark.parametrize("case", cases("files"))
def test_a_real_file_gives_its_known_fit(case):
    table = read_table(outside("files") / case["file"])
    used = table.frame[[case["target"], *case["features"]]].dropna()
    x = pd.get_dummies(used[case["features"]], drop_first=True).to_numpy(float)
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    terms = np.column_stack([np.ones(len(x)), *(x**power for power in range(1, case["degree"] + 1))])
    y = used[case["target"]].to_numpy()
    residuals = y - terms @ np.linalg.lstsq(terms, y)[0]

    assert len(used) == case["rows_used"]
    assert 1 - residuals.var() / y.var() == pytest.approx(case["r2"], abs=1e-10)
    assert table.unreadable == table.doubts == {}


@pytest.mark.parametrize("case", cases("files"))
def test_what_was_detected_reads_the_same_table_again(case):
    path = outside("files") / case["file"]
    table = read_table(path)
    pd.testing.assert_frame_equal(read_table(path, **vars(table.detected)).frame, table.frame)
    cells = read_new_rows(path, {}).cells
    assert (list(cells), len(cells)) == (list(table.frame), len(table.frame))


@pytest.mark.parametrize("case", cases("hard"))
def test_a_hard_case_reads_to_the_last_digit(case):
    path = outside("hard") / case["file"]
    header, *lines = path.read_text(encoding="cp1252").splitlines()
    frame = read_table(path).frame
    assert list(frame) == header.split(",")
    assert {case["target"], *case["features"]} <= set(frame)
    assert frame.to_numpy().tolist() == [[float(cell) for cell in line.split(",") if cell] for line in lines]


@pytest.mark.parametrize(
    ("file", "column", "first"),
    [
        ("SeoulBikeData.csv", "Date", "2017-12-01"),
        ("cost_revenue_dirty.csv", "release_date", "1915-08-02"),
        ("600519_gbk.csv", "日期", "2020-07-15"),
    ],
)
def test_real_dates_get_their_order_from_the_whole_column(file, column, first):
    dates = read_table(outside("files") / file).frame[column]
    assert column_kind(dates) == "date"
    assert dates[0] == pd.Timestamp(first)
    assert dates.notna().all()


@pytest.mark.parametrize(
    ("file", "target", "feature"),
    [
        ("Advertising.csv", "Sales", "TV"),
        ("Auto.csv", "mpg", "weight"),
        ("ex1data1.txt", "column 2", "column 1"),
        ("insurance.csv", "charges", "age"),
        ("winequality-red.csv", "quality", "alcohol"),
        ("SeoulBikeData.csv", "Rented Bike Count", "Temperature(°C)"),
        ("cost_revenue_dirty.csv", "worldwide_gross_usd", "production_budget_usd"),
        ("600519_gbk.csv", "收盘价", "日期"),
    ],
)
def test_the_suggestion_is_what_the_file_is_known_for(file, target, feature):
    assert suggest_columns(read_table(outside("files") / file).frame) == (target, feature)
