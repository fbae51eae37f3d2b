import io
import zipfile
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import openpyxl
import pandas as pd
import pytest

import core
from core import InputError, Settings
from core.dataset.edits import Edits
from core.dataset.samples import Curve
from core.limits import HOSTED, LOCAL
from core.settings import SPECS, public_name
from core.storage import link
from core.storage.project import Absent, Project, Sample, Upload, open_project, save_project
from core.tables import ReadOptions

FIXTURES = Path(__file__).parents[2] / "fixtures"
SETTINGS = Settings(
    target="价格", features=("a&b=c",), degree=2, penalty="ridge", lambda_=0.1 + 0.2, start=(1.5, -2, 0), seed=7
)
UPLOAD = Upload("my table.csv", "a&b=c;价格\n1;2,5\n2;77\n3;-200\n4;9\n5;12\n6;20\n".encode())
OWN = Project(UPLOAD, SETTINGS, ReadOptions(decimal=",", missing=("-200",)), Edits(((1, "价格", 4.25),), (4,)))
SAMPLE = Project(
    Sample("generated", Curve("cubic", 55, 0.25, 9)), Settings(target="y", features=("x",)), edits=Edits((), (3,))
)


def parameters_of(url):
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))


def opened(url):
    return link.open_link(parameters_of(url))


def through_link(project, **more):
    return opened(link.address("http://127.0.0.1/", link.project_parameters(project, **more)))


@pytest.mark.parametrize("project", [OWN, SAMPLE])
def test_a_project_survives_a_file_and_a_link_with_rows(project):
    assert open_project(save_project(project), LOCAL) == project
    assert through_link(project, with_rows=True).project == project


def test_a_link_spells_out_every_setting():
    assert {public_name(name) for name in SPECS} <= set(link.project_parameters(SAMPLE))


def test_the_page_and_what_was_typed_travel_too():
    seen = replace(OWN, page="Predict", view={"predict-a&b=c": "4,2", "level": "0.8"})
    assert open_project(save_project(seen), LOCAL) == seen
    assert through_link(seen).project.view == seen.view
    model = core.load_model(FIXTURES / "model-v1.json")
    assert link.open_link(link.model_parameters(model, seen.view)).view == seen.view


def test_by_default_a_link_holds_no_rows_and_no_corrected_values():
    result = through_link(OWN)
    absent = Absent(UPLOAD.name, UPLOAD.digest)
    assert result.project == replace(OWN, source=absent, edits=Edits((), (4,)), edits_lost=True)


def test_lost_edits_are_still_owned_up_to_when_the_link_is_passed_on():
    received = through_link(OWN).project.with_file(UPLOAD, LOCAL)
    assert through_link(received, with_rows=True).project.edits_lost
    assert open_project(save_project(received), LOCAL).edits_lost


def test_version_1_links_and_project_files_open_whole():
    sample, rows, model = (FIXTURES / "links-v1.txt").read_text().split()
    as_then = {"curve": "polynomial", "loss": "squared", "groups": "none", "empty_cells": "drop"}
    old_sample, old_own = (replace(each, settings=each.settings.but(**as_then)) for each in (SAMPLE, OWN))
    assert (opened(sample).project, opened(rows).project) == (old_sample, old_own)
    assert opened(model).model.to_json() == core.load_model(FIXTURES / "model-v1.json").to_json()
    assert open_project((FIXTURES / "project-v1.descentlab").read_bytes(), LOCAL) == old_own
    assert SAMPLE.source.curve.table().iloc[54].tolist() == pytest.approx([0.385709232, 7.297792987])


def test_version_2_links_and_project_files_open_whole():
    seen = replace(OWN, page="Predict", view={"level": "0.8"})
    assert open_project((FIXTURES / "project-v2.descentlab").read_bytes(), LOCAL) == seen
    assert opened((FIXTURES / "link-v2.txt").read_text().strip()).project == replace(seen, page="")


def test_version_1_edits_land_on_the_same_cells_of_a_sheet_that_is_now_read_otherwise():
    sheet = (book := openpyxl.Workbook()).active
    for row in [("Dose", "Treated", None), (None, "Mean", "SD"), *((n, 2 * n + 0.5, 0.1 * n) for n in range(1, 9))]:
        sheet.append(row)
    for cells in ("A1:A2", "B1:C1"):
        sheet.merge_cells(cells)
    book.save(content := io.BytesIO())
    upload = Upload("book.xlsx", content.getvalue())
    then = parameters_of((FIXTURES / "links-v1.txt").read_text().split()[1])
    del then["data"], then["reading"], then["edits"]
    then |= {"file": upload.name, "digest": upload.digest, "target": "Mean", "features": '["SD"]'}
    waiting = replace(link.open_link(then).project, edits=Edits(((1, "Mean", 99.0),), (4,)))

    project = waiting.with_file(upload, LOCAL)
    frame = project.edits.included(project.edits.corrected(core.read_table(upload.content).frame))
    assert project.settings.target == "Treated Mean"
    assert frame["Treated Mean"].tolist() == [2.5, 99, 6.5, 8.5, 12.5, 14.5, 16.5]


def test_a_workbook_travels_as_text_with_the_same_rows():
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=6), "kind": list("ababab"), "y": np.arange(6) / 7})
    frame["mass"] = ["1.5 kg", None, "2 kg", "3 kg", "40 kg", "0.00001 kg"]
    frame.to_excel(book := io.BytesIO(), index=False)
    project = Project(Upload("book.xlsx", book.getvalue()), edits=Edits((), (2,)))
    table = core.read_table(book.getvalue())
    arrived = through_link(link.without_workbook(project, table), with_rows=True).project
    reread = core.read_table(arrived.source.content, **vars(arrived.reading))
    assert reread.formats["mass"].unit == "kg"
    pd.testing.assert_frame_equal(
        reread.frame, table.frame.drop(index=2).reset_index(drop=True), check_dtype=False, check_exact=True
    )


def test_a_table_too_large_for_a_link_is_sent_to_the_project_file():
    content = Curve(rows=1000).table().to_csv().encode()
    with pytest.raises(InputError, match="project file"):
        through_link(Project(Upload("large.csv", content)), with_rows=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"v": "3"}, "newer Descent Lab"),
        ({"degree": "99"}, "Degree must be"),
        ({"rows": "1e12"}, "Rows must be"),
        ({"edits": "AAAA"}, "damaged"),
        ({"features": "[["}, "damaged"),
        ({"view": "x" * 20_000}, "longer than any link"),
    ],
)
def test_a_bad_link_names_its_fault(change, message):
    with pytest.raises(InputError, match=message):
        link.open_link(link.project_parameters(SAMPLE) | change)


def test_a_link_or_file_cut_anywhere_is_refused():
    url, content = link.address("/", link.project_parameters(OWN, with_rows=True)), save_project(OWN)
    for length in range(3, len(url) - len("end=1"), 7):
        with pytest.raises(InputError):
            opened(url[:length])
    for length in range(0, len(content) - 1, 13):
        with pytest.raises(InputError):
            open_project(content[:length], LOCAL)


def test_a_project_that_unpacks_beyond_the_limit_is_refused():
    content = save_project(Project(Upload("large.csv", b"1,2\n" * 3_000_000)))
    assert len(zipfile.ZipFile(io.BytesIO(content)).read("table")) > HOSTED.file_bytes > len(content)
    with pytest.raises(InputError, match="limit of 10 MB"):
        open_project(content, HOSTED)


def test_edits_leave_the_table_itself_alone():
    frame = core.read_table(b"day,kind,y\n2024-01-01,a,1\n2024-01-02,a,2\n2024-01-03,b,3\n2024-01-04,b,4\n").frame
    edits = (
        Edits()
        .correcting(0, "y", 9)
        .correcting(1, "kind", "c")
        .correcting(2, "day", "2025-05-05")
        .excluding([1, 3])
        .restoring([1])
    )
    edited = edits.included(edits.corrected(frame))
    assert (edited.y.tolist(), edited.kind.tolist(), str(edited.day[2].date())) == (
        [9, 2, 3],
        ["a", "c", "b"],
        "2025-05-05",
    )
    assert frame.y.tolist() == [1, 2, 3, 4]
    with pytest.raises(InputError, match="another table"):
        Edits(excluded=(4,)).corrected(frame)
