"""Rows that sum up the others are no data, and rows that only happen to are."""

import numpy as np
import pandas as pd
import pytest

from core.tables import read_table


def table(rows, labelled, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": random.uniform(1, 9, rows).round(1), "y": random.normal(40, 12, rows).round(2)})
    return frame.set_axis([f"S{row}" for row in range(rows)]).rename_axis("shop").reset_index(drop=not labelled)


@pytest.mark.parametrize("rows", [12, 900])
@pytest.mark.parametrize(
    ("labelled", "foot"),
    [
        (True, "Razem,{x_sum},{y_sum}"),
        (True, "Yhteensä,,{y_sum}"),
        (True, "All shops,{x_mean},{y_sum}"),
        (True, ",{x_mean},{y_mean}"),
        (True, "Medelvärde,{x_mean},{y_mean}"),
        (True, "Razem,{x_sum},{y_sum}\nŚrednia,{x_mean},{y_mean}\nOdchylenie,,{y_sd}\n\nSource: our lab"),
        (True, "Total,{x_sum},{y_sum}\nPromedio,{x_mean},{y_mean}"),
        (False, "{x_sum},{y_sum}"),
        (False, "{x_sum},{y_sum}\n{x_mean},{y_mean}"),
        (False, "{x_mean},{y_mean}"),
        (False, "Snitt,{y_mean}"),
    ],
)
def test_a_summary_under_any_label_or_none_is_skipped_and_named(rows, labelled, foot):
    frame = table(rows, labelled)
    figures = frame[["x", "y"]].agg(["sum", "mean", "std"]).rename({"std": "sd"}).round(3)
    text = foot.format(**{f"{name}_{kind}": figures[name][kind] for name in figures for kind in figures.index})
    read = read_table((frame.to_csv(index=False) + text).encode())
    assert read.frame["y"].tolist() == frame["y"].tolist()
    assert f"line {rows + 2}" in " ".join(read.notes)


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,1\n1,1\n2,2\n4,4\n8,8\n16,16\n32,32\n64,64",
        "a,b,y\n-1,-1,3\n1,-1,5\n-1,1,7\n1,1,9\n0,0,6",
        "x,y\n1,2\n2,4\n3,6\n4,8\n5,10\n3,6",
        "name,goals\na,1\nb,0\nc,2\nd,1\ne,1\nf,5",
    ],
)
def test_a_row_that_adds_up_by_design_or_chance_stays(text):
    assert read_table(text.encode()).skipped == ()


def test_a_first_row_that_holds_the_sums_is_skipped():
    read = read_table(b"region,a,b\nAll regions,42,13.1\nN,10,3.5\nS,12,4.1\nE,9,2.2\nW,11,3.3")
    assert (read.frame["a"].tolist(), read.skipped[0].line) == ([10, 12, 9, 11], 2)


def test_statistics_that_are_not_known_go_with_the_mean_above_them():
    rows = "n,a,b\nA,10.2,3.5\nB,12.1,4.1\nC,9.7,2.2\nD,11.4,3.3\nE,14.0,4.4\n"
    assert len(read_table(f"{rows}Mean,11.48,3.5\nSEM,0.76,0.38\n95% CI,2.11,1.06".encode()).frame) == 5


def test_ordinary_last_rows_stay():
    for seed in range(60):
        frame = table(4 + seed % 20, seed % 2, seed).round(seed % 3)
        assert read_table(frame.to_csv(index=False).encode()).skipped == ()
