"""A version 1 project's edits land on the same cells, though rows, names and types are read differently now.

Each case has the places and names that version 1 gave these files.
"""

import io
import json
import zipfile

import pytest

from core.limits import LOCAL
from core.storage.project import open_project
from core.tables import read_table
from tests.core.tables.test_workbook import workbook

SETTINGS = json.loads("""
{"features": [], "degree": "auto", "intercept": true, "products": true, "per_level": false, "scaling": "standard",
"penalty": "none", "lambda": "auto", "l1_ratio": 0.5, "optimizer": "auto", "learning_rate": "auto",
"max_iterations": "auto", "textbook": false, "precondition": true, "update": "plain", "momentum": 0.9, "schedule":
"auto", "batch_size": 32, "start": "zero", "gradient_tolerance": 0.0, "step_tolerance": 0.0, "cost_tolerance": 0.0,
"cv": "auto", "folds": 10, "holdout_share": 0.2, "repeats": 5, "test_share": 0.0, "seed": 0}
""")
ROWS = "1,2.5,3,4,5\n2,3.5,4,5,7\n3,1.5,9,2,6\n"


def opened(content, target, cells, excluded=()):
    """The project's settings, and its table with the edits made."""
    document = {"format": "descentlab-project", "version": 1, "name": "table", "sample": None, "reading": {}}
    document |= {"edits": {"cells": cells, "excluded": excluded}, "settings": SETTINGS | {"target": target}}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("project.json", json.dumps(document))
        archive.writestr("table", content)
    project = open_project(file.getvalue(), LOCAL)
    frame = read_table(project.source.content, **vars(project.reading)).frame
    return project.settings, project.edits.included(project.edits.corrected(frame))


def test_columns_under_two_rows_of_names_are_renamed():
    settings, frame = opened(f"Day,Control,,Treated,\n,Mean,SD,Mean,SD\n{ROWS}", "Mean (2)", [[1, "Mean (2)", 70]])
    assert frame[settings.target].to_dict() == frame["Treated Mean"].to_dict() == {0: 4, 1: 70, 2: 2}


def test_rows_move_up_where_the_first_was_a_row_of_names():
    _, frame = opened(f"Day,A,A,B,B\n,1,2,1,2\n{ROWS}", "B", [[2, "A (2)", 70]], excluded=[0, 3])
    assert frame[["Day", "A 2"]].to_numpy().tolist() == [[1, 3], [2, 70]]


def test_rows_move_down_where_merged_cells_fill_a_blank_one():
    def merged(sheet):
        sheet.merge_cells("A2:A3")
        sheet.merge_cells("B2:B3")

    content = workbook(merged, Data=[["x", "y"], [1, 2], [], [3, 4], [5, 6], [7, 9]])
    assert opened(content, "y", [[2, "y", 70]], excluded=[1])[1].to_numpy().tolist() == [
        [1, 2],
        [1, 2],
        [5, 70],
        [7, 9],
    ]


def test_a_total_that_was_excluded_by_hand_is_gone_anyway():
    text = "shop,y\na,10.5\nb,25\nc,31\nd,48\ne,52\nRazem,166.5\n"
    assert opened(text, "y", [], excluded=[0, 5])[1].shop.tolist() == ["b", "c", "d", "e"]


@pytest.mark.parametrize(
    ("cells", "then", "now"),
    [
        (["10027", "02134", "10027"], 2134.0, "02134"),
        (["440K", "1.01M", "1.2M"], "600K", 600_000),
        (["3:45", "4:10", "2:58"], "1970-01-01T03:30:00", 3.5),
    ],
)
def test_a_correction_follows_its_column_into_another_type(cells, then, now):
    text = "v,y\n" + "".join(f"{cell},{place}\n" for place, cell in enumerate(cells))
    assert opened(text, "y", [[0, "v", then]])[1].v[0] == now


def test_a_header_that_is_now_passed_over_is_kept():
    settings, frame = opened("Gain,high\nRate,50\nname,2001,2002\nA,2,3\nB,3,4\nC,4,6\n", "high", [[3, "high", 70]])
    assert (settings.target, frame.high.tolist()[1:]) == ("high", [2002, 3, 70, 6])
