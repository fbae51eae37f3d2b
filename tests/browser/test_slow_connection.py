"""A second click made before the answer to the first has arrived. It repeats the old value of every control."""

import io
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.oracles import noisy_table

LINE = b"x,y\n1,2\n2,4\n3,6\n5,10\n"


@pytest.fixture
def app(visitor):
    """Its `held` list, while there is one, collects what the server sends."""
    app = None

    def relay(page_end):
        def pass_on(message):
            if app is None or app.held is None:
                page_end.send(message)
            else:
                app.held.append((page_end, message))

        page_end.connect_to_server().on_message(pass_on)

    opened = visitor(relay=relay)
    opened.held, app = None, opened
    return app


@contextmanager
def answered_but_unseen(app):
    sent, app.held = app.exchange.sent, app.held or []
    yield
    while app.exchange.sent == sent:
        app.page.wait_for_timeout(20)
    app.exchange.wait_for_answer()


def catch_up(app):
    held, app.held = app.held, None
    for page_end, message in held:
        page_end.send(message)
    app.settle()


def press(app, text):
    with answered_but_unseen(app):
        app.page.get_by_text(text).locator("visible=true").first.click()


def pick_sample(app, title):
    app.page.get_by_role("combobox", name="Or try a sample").click()
    app.page.keyboard.type(title)
    with answered_but_unseen(app):
        app.page.get_by_role("option", name=title).click()


def test_a_new_table_does_not_get_the_last_ones_columns(app):
    pick_sample(app, "A line you can see")
    press(app, "Residuals")
    catch_up(app)
    assert app.equation == "price = 2·size"


def test_a_column_picked_from_the_last_tables_list_is_ignored(app):
    pick_sample(app, "A line you can see")
    app.page.get_by_role("combobox", name="Target").click()
    with answered_but_unseen(app):
        app.page.get_by_role("option", name="x", exact=True).click()
    catch_up(app)
    assert app.equation == "price = 2·size"


def test_a_remedy_stays_applied(app):
    app.type("Learning rate, typed", "3")
    press(app, "Use learning rate")
    press(app, "Cost on a log scale")
    catch_up(app)
    assert "Diverged" not in app.text
    expect(app.page.get_by_label("Learning rate, typed")).not_to_have_value("3")


def test_a_double_click_excludes_one_row(app):
    app.upload("a.csv", b"x,y\n1,2\n2,4.1\n3,6\n4,30\n5,10\n6,11.9\n7,14\n8,16\n")
    press(app, "Exclude it")
    press(app, "Exclude it")
    catch_up(app)
    assert "7 of 8 rows used" in app.text


def test_opening_a_fold_does_not_pass_for_going_back(app):
    press(app, "Textbook mode")
    press(app, "weights and terms")
    catch_up(app)
    assert "Textbook mode uses raw x" in app.page.get_by_test_id("stSidebar").inner_text()


def enter(app, label, text):
    with answered_but_unseen(app):
        app.page.get_by_label(label).fill(text)
        app.page.get_by_label(label).press("Enter")


def test_quick_entries_all_hold_and_the_last_one_wins(app):
    enter(app, "Iterations, typed", "7")
    enter(app, "Learning rate, typed", "1e-2")
    enter(app, "Learning rate, typed", "0.05")
    catch_up(app)
    app.click("Cost on a log scale")
    expect(app.page.get_by_label("Learning rate, typed")).to_have_value("0.05")
    assert "after 7 steps" in app.text
    assert "learning_rate=0.05" in app.page.url


def test_the_address_follows_a_change_that_is_undone(app):
    press(app, "Textbook mode")
    press(app, "Textbook mode")
    catch_up(app)
    assert "textbook=False" in app.page.url


def test_many_key_presses_do_not_outrun_the_browsers_cache(app):
    app.go("Validate")
    app.go("Descent")
    for _ in range(8):
        with answered_but_unseen(app):
            app.page.get_by_role("slider").first.press("ArrowRight")
    catch_up(app)
    assert "degree=7" in app.page.url
    assert not app.page.get_by_text("Connection error").count()


def test_a_page_change_does_not_cancel_an_upload(app):
    on_its_way = []
    app.page.route("**/upload_file/**", lambda route: on_its_way.append(route))
    app.page.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": LINE})
    while not on_its_way:
        app.page.wait_for_timeout(20)
    app.go("Export")
    expect(app.page.get_by_test_id("stFileUploader")).to_be_hidden()
    on_its_way[0].continue_()
    expect(app.main).to_contain_text("y = 2·x")


def test_a_setting_changed_while_a_file_is_on_its_way_holds(app):
    on_its_way = []
    app.page.route("**/upload_file/**", lambda route: on_its_way.append(route))
    app.page.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": LINE})
    while not on_its_way:
        app.page.wait_for_timeout(20)
    app.type("Iterations, typed", "7")
    on_its_way[0].continue_()
    expect(app.main).to_contain_text("a.csv · 4 rows")
    app.settle()
    expect(app.page.get_by_label("Iterations, typed")).to_have_value("7")


def test_clicks_made_while_a_workbook_is_read_all_hold(visitor):
    noisy_table(40_000).to_excel(book := io.BytesIO(), index=False)
    app = visitor()
    app.page.locator("input[type=file]").set_input_files({"name": "a.xlsx", "mimeType": "", "buffer": book.getvalue()})
    for title in ("Data", "Fit", "Export", "Data"):
        app.page.get_by_test_id("stTopNavLink").filter(has_text=title).last.click()
    expect(app.main).to_contain_text("a.xlsx · 40,000 rows")
    app.settle()
    assert "Exclude points" in app.text
    assert not app.main.get_by_test_id("stAlert").count()


def test_an_upload_is_taken_once(app):
    with answered_but_unseen(app):
        app.page.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": LINE})
        app.page.wait_for_timeout(1000)  # the file goes by a request of its own
    press(app, "Residuals")
    catch_up(app)
    assert (app.equation, app.main.get_by_test_id("stAlert").count()) == ("y = 2·x", 1)


def test_an_excluded_point_is_not_excluded_from_the_next_table(app):
    app.go("Data")
    app.click("Exclude points")
    left, top = app.on_screen(0, app.trace(0, 0, "x")[0], app.trace(0, 0)[0])
    with answered_but_unseen(app):
        app.page.mouse.move(left - 1, top)
        app.page.wait_for_timeout(200)
        app.page.mouse.click(left, top)
    pick_sample(app, "A line you can see")
    press(app, "Correlations")
    catch_up(app)
    assert "rows used" not in app.text
    app.go("Fit")
    assert app.equation == "price = 2·size"
