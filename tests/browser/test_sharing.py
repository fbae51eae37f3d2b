import pytest
from playwright.sync_api import expect

from tests.oracles import noisy_table

CONTENT = noisy_table(40).round(3).to_csv(index=False).encode()


def numbers(app):
    return app.equation, app.metric("Validation R²")


@pytest.fixture
def tuned(visitor):
    app = visitor()
    app.upload("lab.csv", CONTENT)
    app.choose("Penalty", "ridge")
    app.type("Strength λ, typed", "0.37")
    return app


def test_a_link_reopens_the_page_sample_and_settings(visitor):
    app = visitor()
    app.click("Adjust")
    app.type("Sample seed", "12")
    app.page.keyboard.press("Escape")
    app.type("Iterations, typed", "9")
    app.go("Export")
    app.click("SQL")
    other = visitor(app.link())
    assert other.text == app.text
    assert "after 9 steps" in other.text
    app.open(app.page.url)
    assert app.text == other.text


def test_a_link_asks_for_the_users_file_by_name(tuned, visitor):
    expected = numbers(tuned)
    app = visitor(tuned.link())
    assert "Upload lab.csv" in app.text
    assert not app.main.locator(".js-plotly-plot").count()
    app.upload("lab.csv", CONTENT)
    assert numbers(app) == expected


def test_a_link_with_the_table_or_the_model_and_a_project_file(tuned, visitor, tmp_path):
    expected = numbers(tuned)
    assert numbers(visitor(tuned.link("The settings and the table"))) == expected
    with_model = visitor(tuned.link("The model"))
    assert (with_model.equation, "Predicted y" in with_model.text) == (tuned.equation, True)
    tuned.click("Share")
    expect(tuned.page.get_by_text("opens only on this machine")).to_be_visible()
    fresh = visitor()
    fresh.upload(tuned.download("Download the project file", tmp_path))
    assert numbers(fresh) == expected


def test_a_damaged_link_gets_a_message_and_a_working_app(visitor):
    app = visitor(visitor().link()[:-40])
    assert "This link cannot be opened" in app.text
    app.choose("Or try a sample", "A line you can see")
    assert app.equation == "price = 2·size"


def test_two_visitors_with_files_of_one_name_get_their_own_results(visitor):
    first, second = visitor(), visitor()
    first.upload("data.csv", b"x,y\n1,2\n2,4\n3,6\n5,10\n")
    second.upload("data.csv", b"x,y\n1,3\n2,6\n3,9\n5,15\n")
    for app in (first, second):
        app.go("Export")
    assert (first.equation, second.equation) == ("y = 2·x", "y = 3·x")


@pytest.mark.parametrize("own", [False, True])
def test_back_undoes_a_setting(visitor, own):
    app = visitor()
    if own:
        app.upload("lab.csv", CONTENT)
    before = app.equation
    app.choose("Penalty", "ridge")
    assert app.equation != before
    app.page.go_back()
    app.settle()
    assert app.equation == before


def test_back_and_forward_move_between_tables(visitor):
    app = visitor()
    app.upload("mine.csv", b"x,y\n1,3\n2,6\n3,9\n5,15\n")
    app.choose("Or try a sample", "A line you can see")
    for move, expected in (("go_back", "y = 3·x"), ("go_back", "Generated curve · 40"), ("go_forward", "y = 3·x")):
        getattr(app.page, move)()
        expect(app.main).to_contain_text(expected)
        app.settle()


def test_a_lesson_has_a_link_that_names_no_file(tuned, visitor):
    tuned.go("Learn")
    tuned.click("Local minima", exact=False)
    tuned.click("Share")
    link = tuned.page.get_by_test_id("stPopoverBody").get_by_test_id("stCode").inner_text().strip()
    assert "lab.csv" not in link
    assert "7 · Local minima" in visitor(link).text


def test_a_link_carries_what_was_typed_under_a_label_that_reads_plainly(visitor):
    app = visitor()
    app.choose("Or try a sample", "Restaurant tips (real)")
    app.go("Predict")
    before = app.metric("Predicted tip")
    app.type("total_bill", "42")
    assert app.metric("Predicted tip") != before
    for carrying in ("The settings", "The model"):
        assert visitor(app.link(carrying)).metric("Predicted tip") == app.metric("Predicted tip")
