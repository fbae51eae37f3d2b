"""The Data page's grids and its chart of points."""

from playwright.sync_api import expect

from tests.driving import GRID_ROW
from tests.oracles import noisy_table

CLIPBOARD = ["clipboard-read", "clipboard-write"]


def paste(app, across, text):
    """From the first row of the first grid down."""
    grid = app.main.get_by_test_id("stDataFrame").first.bounding_box()
    app.page.evaluate("text => navigator.clipboard.writeText(text)", text)
    app.page.mouse.click(grid["x"] + grid["width"] * across, grid["y"] + GRID_ROW * 1.5)
    app.page.wait_for_timeout(300)
    app.page.keyboard.press("Control+v")
    app.page.wait_for_timeout(500)
    app.settle()


def cells(app):
    return app.main.get_by_role("gridcell", include_hidden=True).all_text_contents()


def test_pasted_cells_are_read_as_a_file_is_and_shown_in_full(visitor):
    app = visitor(permissions=CLIPBOARD)
    app.upload(
        "a.csv",
        b"day,y\n2024-01-01,1.5\n2024-01-02,2\n2024-01-03,5.213e-05\n2024-01-04,4\n2024-01-05,oops\n"
        + b"".join(b"2024-02-%02d,%d\n" % (day, day) for day in range(1, 20)),
    )
    app.go("Data")
    paste(app, 0.4, "12.01.2024\t21,5\n19.01.2024\t1.469,50")
    expect(app.main).to_contain_text("Undo 4 corrections")
    app.reload()
    assert {"2024-01-12", "21.5", "2024-01-19", "1469.5", "5.213e-05", "oops"} <= set(cells(app))
    app.enter_cell(0.9, 0, "44 lb")
    assert "44 lb" in app.main.get_by_test_id("stAlert").first.inner_text()
    assert "21.5" in cells(app)


def test_cells_are_corrected_one_after_another_by_keyboard(visitor):
    app = visitor()
    app.upload("slips.csv", b"x,y\n1,2\n2,0\n3,0\n4,0\n5,10\n")
    app.go("Data")
    grid = app.main.get_by_test_id("stDataFrame").bounding_box()
    app.page.mouse.click(grid["x"] + grid["width"] * 0.8, grid["y"] + grid["height"] * 2.5 / 6)
    app.settle()
    for value in "468":
        app.page.keyboard.press("Enter")
        app.page.locator("#portal textarea").fill(value)
        app.page.keyboard.press("Enter")
        app.settle()
    expect(app.page.get_by_text("Undo 3 corrections")).to_be_visible()
    app.go("Fit")
    assert app.equation == "y = 2·x"
    app.go("Data")
    app.click("Undo 3 corrections")
    app.go("Fit")
    assert app.equation != "y = 2·x"


def test_type_a_table_then_exclude_and_restore_by_click_and_by_box(visitor):
    app = visitor(permissions=CLIPBOARD)
    app.go("Data")
    app.click("Type or paste a table")
    paste(app, 0.3, "1\t2,5\n2\t5\n3\t7,5\n4\t40\n5\t41\n6\t15")
    app.click("Use these points")
    app.click("Exclude points")
    for rows in ("5 of 6 rows used", "6 rows"):
        app.click_chart(0, 4, 40)
        assert f"Typed points · {rows}" in app.text
    app.click("Select several with a box")
    for _ in range(2):
        app.drag_on_chart(0, (3.5, 43), (5.1, 30))
        assert (app.equation, "4 of 6 rows used" in app.text) == ("y = 2.5·x", True)

    app.drag_on_chart(0, (1.5, 43), (6.1, 1))
    assert "Restore 5 points" in app.text
    app.click("The box restores")
    app.drag_on_chart(0, (1.5, 20), (3.5, 1))
    assert (app.equation, "3 of 6 rows used" in app.text) == ("y = 2.5·x", True)


def test_a_second_table_is_named_and_can_be_chosen(visitor):
    first, second = (noisy_table(rows).to_csv(index=False, header=False) for rows in (150, 20))
    app = visitor()
    app.upload("two.csv", f"x,y\n{first}\nu,v\n{second}".encode())
    assert "Another table starts on line 153" in app.text
    app.go("Data")
    app.click("Read with", exact=False)
    app.type("Header line", "153")
    assert "20 rows" in app.text
    assert "Another table" not in app.text
