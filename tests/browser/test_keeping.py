"""A visitor's work survives in their own browser, and reaches nobody else."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.driving import CLOUD_OVERRIDES, ROOT, serving

SLIPS = b"dose,response\n1,2\n2,40\n3,6\n4,30\n5,10\n6,12\n7,14\n"
MENDED = "response = 2·dose"


def mend(app):
    app.upload("trial.csv", SLIPS)
    app.go("Data")
    app.enter_cell(0.8, 1, "4")
    app.click("Exclude points")
    app.click_chart(0, 4, 30)
    app.go("Fit")
    assert app.equation == MENDED


def stored(app):
    return app.page.evaluate(
        """async () => {
            const answer = (request) => new Promise(done => (request.onsuccess = () => done(request.result)));
            const database = await answer(indexedDB.open('descentlab'));
            const count = (name) => answer(database.transaction(name).objectStore(name).count());
            return [await count('records'), await count('parts')];
        }"""
    )


def test_a_table_and_its_edits_come_back_until_they_are_forgotten(visitor, server):
    app, addresses = visitor(), []
    app.page.on("framenavigated", lambda frame: addresses.append(frame.url))
    mend(app)
    app.reload()
    assert (app.equation, "6 of 7 rows used" in app.text) == (MENDED, True)
    app.open(server)
    expect(app.main).to_contain_text(MENDED)

    stranger = visitor(app.page.url)
    assert "This address holds no table" in stranger.text
    assert not stranger.main.locator(".js-plotly-plot").count()

    app.choose("Or try a sample", "A line you can see")
    app.reload()
    assert app.equation == "price = 2·size"
    app.click("Back to trial.csv")
    assert app.equation == MENDED
    assert not [url for url in addresses if any(word in url for word in ("trial", "dose", "response"))]

    app.click("Kept in this browser")
    app.click("Forget my data")
    assert stored(app) == [0, 0]
    app.open(server)
    assert "trial.csv" not in app.text


def test_a_link_puts_the_kept_table_aside_and_an_opened_model_survives_a_reload(visitor, server):
    app = visitor()
    sample_link = app.link()
    app.upload("trial.csv", SLIPS)
    app.open(sample_link)
    expect(app.main).to_contain_text("Back to trial.csv")
    assert "Generated curve · 40" in app.text

    app.open(f"{server}/predict?" + urlsplit((ROOT / "tests/fixtures/links-v1.txt").read_text().split()[2]).query)
    app.type("dose", "2")
    shown = app.equation, app.metric("Predicted y")
    assert "model=" not in app.page.url
    app.reload()
    assert (app.equation, app.metric("Predicted y")) == shown


def test_each_tab_gets_its_own_table_back(visitor, server):
    first = visitor()
    first.upload("first.csv", b"x,y\n1,2\n2,4\n3,6\n5,10\n")
    second = first.another_tab(server)
    expect(second.main).to_contain_text("y = 2·x")
    second.upload("second.csv", b"x,y\n1,3\n2,6\n3,9\n5,15\n")
    for app in (first, second):
        app.reload()
    assert (first.equation, second.equation) == ("y = 2·x", "y = 3·x")


def test_work_outlives_a_connection_that_is_cut_for_longer_than_the_server_waits(visitor):
    with serving(overrides=CLOUD_OVERRIDES | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}) as (url, _):
        lines, is_cut = [], False

        def relay(page_end):
            if is_cut:
                page_end.close()
            else:
                lines.extend([page_end, page_end.connect_to_server()])

        app = visitor(url, relay=relay)
        mend(app)
        is_cut = True
        for end in lines:
            end.close()
        app.page.wait_for_timeout(4000)
        is_cut = False
        app.page.get_by_test_id("stTopNavLink").filter(has_text="Data").last.click()
        expect(app.main).to_contain_text("Restore 1 point")
        app.settle()
        assert (app.equation, "trial.csv" in app.text) == (MENDED, True)


@pytest.fixture
def large_file():
    return b"dose,response,remark\n" + b"".join(
        b"%d,%d,%s\n" % (n, 2 * n + 50 * (n == 3), b"a" * 20_000) for n in range(800)
    )


def test_a_table_too_large_to_keep_says_so_and_its_edits_wait_for_it(visitor, large_file):
    app = visitor()
    app.upload("large.csv", large_file)
    assert "too large to keep" in app.text
    app.go("Data")
    app.enter_cell(0.3, 3, "6")
    app.go("Fit")
    assert app.equation == MENDED
    app.reload()
    assert "Upload large.csv" in app.text
    app.upload("large.csv", large_file)
    assert app.equation == MENDED


def test_the_largest_table_that_is_kept_comes_back(visitor, large_file):
    app = visitor()
    app.upload("large.csv", b"\n".join(large_file.split(b"\n")[:780]))
    assert "too large to keep" not in app.text
    app.reload()
    assert "large.csv · 779 rows" in app.text


def test_a_browser_that_stores_nothing_says_so(visitor):
    app = visitor()
    app.page.evaluate("() => { indexedDB.open = () => { throw new DOMException('', 'SecurityError'); }; }")
    app.upload("trial.csv", SLIPS)
    expect(app.main).to_contain_text("This browser is not storing your work")
