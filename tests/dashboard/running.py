"""The app, run without a browser."""

from streamlit.testing.v1 import AppTest

from tests.driving import ROOT


def start(**address):
    app = AppTest.from_file(str(ROOT / "dashboard" / "app.py"), default_timeout=60)
    app.query_params.update(address)
    assert not app.run().exception
    return app


def upload(app, content, name="table.csv"):
    app.file_uploader[0].set_value((name, content, "text/csv")).run()
    assert not app.exception
    return app.session_state["visit"]


def widget(app, name):
    return app.get_by_key(app.session_state["visit"].widgets.controls[name][0].key)


def control(app, name):
    return widget(app, f"setting-{name}")


def errors(app):
    return " ".join(each.value for each in app.error).replace("\\", "").replace("\u2060", "")
