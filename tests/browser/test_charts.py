"""Charts under a finger, and in a narrow window."""

from pytest import approx

PHONE = {"width": 360, "height": 800, "has_touch": True}


def tap(app, x, y):
    app.page.touchscreen.tap(*app.on_screen(0, x, y))
    app.page.wait_for_timeout(400)
    app.settle()


def test_each_tap_on_the_heat_map_applies_its_own_cell(visitor, server):
    app = visitor(f"{server}/validate", **PHONE)
    app.click("Degree × λ")
    for degree in (3, 7, 2):
        tap(app, 0, degree)
        assert f"degree {degree} with λ" in app.text


def test_each_tap_on_the_contours_starts_there(visitor):
    app = visitor(has_touch=True)
    app.choose("Or try a sample", "A line you cannot see")
    app.go("Descent")
    for start in ((70, 35), (30, 30)):
        tap(app, *start)
        typed = app.main.get_by_label("Start", exact=True).input_value()
        assert [float(value) for value in typed.split(",")] == approx(start, abs=5)


def test_the_buttons_of_watch_leave_the_counter_clear_in_a_narrow_window(visitor, server):
    app = visitor(f"{server}/descent", width=360, height=800)
    counter = app.chart().locator(".slider-label").first.bounding_box()
    buttons = app.chart().locator(".updatemenu-header-group").bounding_box()
    assert buttons["y"] + buttons["height"] <= counter["y"]
