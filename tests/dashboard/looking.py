"""Open a table or a sample without a browser, and read what a page shows."""

import json

from dashboard.samples import sample_project
from tests.dashboard.running import start, upload
from tests.oracles import noisy_table

TABLE = noisy_table(70, features=("x", "b")).assign(
    kind=list("uv") * 35,
    day=[f"2024-{1 + n // 20:02}-{1 + n % 20:02}" for n in range(70)],
    size=[1 + n % 7 / 3 + n % 11 for n in range(70)],
)


def with_table(**settings):
    app = start()
    upload(app, TABLE.to_csv(index=False).encode()).change(target="y", **settings)
    return app.run()


def with_sample(name, **settings):
    app = start()
    app.session_state["visit"].open(sample_project(name, **settings))
    return app.run()


def show(app, page, section):
    app.session_state["visit"].view[page] = section
    return check(app.switch_page(f"app_pages/{page}/page.py").run())


def check(app):
    assert not app.exception, f"{app.exception[0].message} {app.exception[0].stack_trace[-3:]}"
    return app


def figures(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


def words(app):
    texts = [*app.markdown, *app.caption, *app.success, *app.warning, *app.info, *app.error, *app.code]
    return " ".join(each.value for each in texts).replace("\\", "").replace("\u2060", "")


def press(app, label):
    next(each for each in app.button if each.label.replace("\\", "").startswith(label)).click()
    return check(app.run())
