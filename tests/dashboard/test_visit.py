"""What an upload, a change of reading and a way back do to a visitor's work."""

import gc
import io
import json
import weakref
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

import core
from core import InputError
from core.dataset.edits import Edits
from core.settings import SPECS
from core.storage import link
from core.storage.project import Absent, Upload, save_project
from core.tables import ReadOptions
from dashboard.samples import sample_project
from dashboard.session import keeping
from dashboard.session.keeping import Keeper
from dashboard.session.visit import Visit
from dashboard.session.work import MOST_PUT_ASIDE, PAGES
from dashboard.widgets.inputs import parsed
from tests.dashboard.running import control, errors, start, upload, widget
from tests.driving import ROOT
from tests.oracles import noisy_table

TRIAL = Upload("trial.csv", b"dose,response\n1,2\n2,40\n3,6\n4,30\n5,10\n6,12\n7,14\n")
OTHER = Upload("other.csv", b"u,v\n1,2\n2,4\n3,7\n")
EDITS = Edits(((1, "response", 4.0),), (3,))
MODEL = ROOT / "tests/fixtures/model-v1.json"


@pytest.fixture
def edited():
    visit = Visit()
    visit.upload(TRIAL)
    visit.edit(EDITS)
    visit.change(degree=1)
    visit.view["predict-dose"] = "4.2"
    return visit


def is_as_edited(visit):
    held = visit.project.source, visit.edits, visit.settings.degree, visit.view.get("predict-dose")
    return held == (TRIAL, EDITS, 1, "4.2")


def test_another_upload_leaves_a_way_back_in_each_direction(edited):
    edited.upload(OTHER)
    assert (edited.edits, edited.view) == (Edits(), {})
    edited.go_back_to(edited.work.put_aside[0])
    assert is_as_edited(edited)
    assert [each.source for each in edited.work.put_aside] == [OTHER]


def test_an_edited_table_outlasts_many_others_and_comes_back_with_its_file(edited):
    for number in range(2 * MOST_PUT_ASIDE):
        edited.upload(replace(OTHER, name=f"{number}.csv"))
    assert len(edited.work.put_aside) == MOST_PUT_ASIDE
    edited.upload(Upload(TRIAL.name, TRIAL.content))
    assert is_as_edited(edited)


@pytest.mark.parametrize("back", [None, 1])
def test_edits_come_back_with_their_header_line(edited, back):
    for line in (2, 3, 0, 4):
        edited.reread(ReadOptions(header_line=line))
        assert not edited.edits
    edited.reread(ReadOptions(header_line=back))
    assert is_as_edited(edited)


def test_a_setting_changed_while_a_file_is_on_its_way_holds(edited):
    edited.screen.before_upload = edited.settings
    edited.change(seed=5, target="dose")
    edited.upload(OTHER)
    assert edited.settings.pick(["seed", "degree", "target"]) == {"seed": 5, "degree": "auto", "target": "v"}


@pytest.mark.parametrize("name", ["other.csv", "other.descentlab"])
def test_a_new_table_or_project_replaces_an_opened_model(name):
    app = start(**link.model_parameters(core.load_model(MODEL), {}))
    assert app.session_state["visit"].other_model
    content = OTHER.content if name == "other.csv" else save_project(sample_project("prices"))
    assert upload(app, content, name).other_model is None


def test_a_project_file_opens_on_its_page_and_section(edited):
    edited.screen.page, edited.view["data"] = "Data", "Columns"
    visit = upload(start(), save_project(edited.as_seen()), "trial.descentlab")
    assert (visit.page, visit.view["data"], is_as_edited(visit)) == ("Data", "Columns", True)


def test_that_edits_are_not_in_a_link_stays_in_sight_with_the_numbers(edited):
    app = start(**link.project_parameters(edited.as_seen()))
    upload(app, TRIAL.content, TRIAL.name)
    control(app, "degree").set_value(2).run()
    assert app.get("plotly_chart")
    assert any("Edits are not in this link" in each.value for each in app.warning)
    assert not app.session_state["visit"].work.put_aside


def test_the_address_names_nothing_of_a_table_even_once_a_sample_follows_it():
    app = start()
    visit = upload(app, TRIAL.content, TRIAL.name)
    visit.view.update({"along": "dose", "predict-dose": "4.2"})
    assert list(app.run().query_params) == ["work"]
    widget(app, "sample").set_value("prices").run()
    assert "sample" in app.query_params
    assert "dose" not in json.dumps(dict(app.query_params))


def through_browser(work):
    keeper = Keeper()
    record = keeper.record(work, {})
    return Keeper().restore({"document": record["document"], "contents": keeper.take_unsent()})[0]


def test_the_browsers_record_holds_all_of_the_work(edited):
    edited.upload(OTHER)
    edited.open_model(core.load_model(MODEL))
    edited.view["level"] = "0.8"
    work, kept = edited.work, through_browser(edited.work)
    assert (kept.project, kept.put_aside, kept.view) == (work.project, work.put_aside, work.view)
    assert kept.other_model.to_json() == work.other_model.to_json()


def test_a_table_goes_to_the_browser_once(edited):
    keeper, sent = Keeper(), []
    for degree in (1, 2):
        edited.change(degree=degree)
        keeper.record(edited.work, {})
        sent.append(len(keeper.take_unsent()))
    assert sent == [2, 0]


def test_of_a_table_too_large_to_keep_the_edits_are_kept(edited, monkeypatch):
    edited.upload(large := Upload("large.csv", TRIAL.content + b"8,16\n" * 50))
    edited.edit(EDITS)
    monkeypatch.setattr(keeping, "MOST_KEPT", 200)
    kept = through_browser(edited.work).project
    assert (kept.source, kept.edits, kept.edits_lost) == (Absent(large.name, large.digest), EDITS, False)


def test_a_damaged_record_is_refused():
    with pytest.raises(InputError, match="damaged"):
        Keeper().restore({"document": '{"project": 3}', "contents": {}})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"x,y\n1,2\n", "one row"),
        (b"x,y\n7,1\n7,2\n7,4\n", "same value"),
        (b'{"format": "descentlab-model"}', "Predict page"),
    ],
)
def test_a_bad_upload_names_its_cause_and_the_previous_table_stays(content, cause):
    app = start()
    upload(app, TRIAL.content, "good.csv")
    assert upload(app, content).loaded.table.name == "good.csv"
    assert cause in errors(app)
    assert app.get("plotly_chart")


@pytest.mark.parametrize(
    ("content", "cause", "name", "answer", "first_row"),
    [
        (b"x\ty\n1\t1,234\n2\t2,468\n3\t3,702\n", "ambiguous", "rejected-decimal", (",",), [1, 1.234]),
        (
            b"end,sales\nDec-19,3\nDec-20,5\nDec-21,8\nDec-22,9\n",
            "a day with no year",
            "rejected-date",
            "End",
            [pd.Timestamp("2019-12"), 3],
        ),
    ],
)
def test_an_ambiguous_file_can_be_told_how_to_be_read(content, cause, name, answer, first_row):
    app = start()
    visit = upload(app, content)
    assert cause in errors(app)
    widget(app, name).set_value(answer).run()
    assert (errors(app), visit.loaded.table.name) == ("", "table.csv")
    assert visit.loaded.frame.iloc[0].tolist() == first_row


def test_a_new_table_resets_what_was_tuned_and_never_picks_a_row_number(edited):
    edited.upload(Upload("table.csv", noisy_table().to_csv(index_label="id").encode()))
    assert edited.settings.pick(["target", "features", "degree"]) == {
        "target": "y",
        "features": ("x",),
        "degree": "auto",
    }


def test_a_tables_rows_are_freed_once_another_replaces_it():
    app, held = start(), []
    visit = upload(app, noisy_table().to_csv(index=False).encode())
    for page in PAGES[:-1]:
        app.switch_page(f"app_pages/{page.lower()}/page.py").run()
        for section in app.main.button_group[0].options if app.main.button_group else []:
            visit.view[page.lower()] = section
            assert not app.run().exception
            held += map(weakref.ref, (visit.loaded.table, visit.loaded.frame, visit.loaded.dataset))
    upload(app.switch_page("app_pages/fit/page.py").run(), OTHER.content)
    gc.collect()
    assert {type(each()).__name__ for each in held} == {"NoneType"}


def test_a_sheets_hidden_rows_are_counted_and_excluded_in_one_click():
    sheet = (book := openpyxl.Workbook()).active
    for row in [("x", "y"), (1, 2), (2, 40), (3, 6), (4, 30), (5, 10)]:
        sheet.append(row)
    sheet.row_dimensions[3].hidden = sheet.row_dimensions[5].hidden = True
    book.save(content := io.BytesIO())
    app = start()
    visit = upload(app, content.getvalue(), "book.xlsx")
    assert "includes 2 rows that the sheet hides" in app.info[0].value
    next(each for each in app.button if each.label == "Exclude the hidden rows").click().run()
    assert visit.loaded.frame.y.tolist() == [2, 6, 10]


def test_a_setting_takes_the_minus_sign_that_the_app_prints():
    assert parsed(SPECS["start"], "−1, 2.5e−3") == (-1, 0.0025)
