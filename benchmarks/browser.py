"""From a control's change to the redrawn page, in Chromium: python -m benchmarks.browser [headline]"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.command import write
from benchmarks.common import table
from core import Settings
from core.storage.link import address, project_parameters
from core.storage.project import Absent, Project
from tests.driving import AS_HOSTS_DO, App, chromium, serving

SIZES = [(rows, features) for features in (1, 8) for rows in (100, 1_000, 100_000, 1_000_000)]
SECTIONS = {
    "Fit": ["Underfit, fit, overfit", "Residuals", "Coefficients and scores"],
    "Data": ["Rows", "Columns", "Correlations", "Exclude points"],
    "Descent": ["Watch", "Race: rates", "Race: batch sizes", "Race: scaling"],
    "Validate": [
        "Error by degree",
        "Degree × λ",
        "Morph the curve",
        "Coefficient path",
        "More rows?",
        "Folds",
        "Compare schemes",
    ],
    "Predict": ["Type values"],
    "Export": ["Spreadsheet"],
}

BARE_PAGE = """
import json, pathlib
import plotly.graph_objects as go
import streamlit as st

@st.cache_resource
def figures():
    pages = json.loads(pathlib.Path(__file__).with_name("figures.json").read_text())
    return [[go.Figure(each) for each in page] for page in pages]

st.set_page_config(layout="wide")
st.sidebar.text_input("Learning rate, typed")
st.session_state.runs = st.session_state.get("runs", 0) + 1
places = [*st.columns([3, 2]), *st.columns(3)]
for number, (place, figure) in enumerate(zip(places, figures()[st.session_state.runs % 2])):
    place.plotly_chart(figure, key=str(number))
"""

# From the key press to the last change of the page, once the script is idle. NaN if nothing changed.
WATCH_REDRAW = """() => {
    let pressed, changed;
    document.addEventListener('keydown', () => pressed = performance.now(), {capture: true, once: true});
    const app = document.querySelector('[data-testid=stApp]');
    const observer = new MutationObserver(() => changed = performance.now());
    const main = document.querySelector('[data-testid=stMain]');
    observer.observe(main, {subtree: true, childList: true, characterData: true});
    const state = new MutationObserver(() => changed = performance.now());
    state.observe(app, {attributeFilter: ['data-test-script-state']});
    window.redrawn = (async () => {
        const idle = () => app.dataset.testScriptState === 'notRunning' && performance.now() - changed > 350;
        for (let waited = 0; !idle() && waited < 800; waited++) await new Promise(done => setTimeout(done, 25));
        observer.disconnect();
        state.disconnect();
        return changed - pressed;
    })();
}"""


def redraw(app, field, key):
    app.page.evaluate(WATCH_REDRAW)
    field.press(key)
    return app.page.evaluate("window.redrawn")


def typing(app, label, values):
    field, times = app.page.get_by_label(label), []
    for value in values:
        field.fill(f"{value:.4g}")
        times.append(redraw(app, field, "Enter"))
    return float(np.nanmedian(times))


def with_table(browser, url, folder, rows, features, **settings):
    names = tuple(table(2, features).columns[:-1])
    project = Project(Absent("table.csv", ""), Settings(target="y", features=names, **settings))
    app = App(browser, address(url, project_parameters(project, {})))
    app.upload(write(folder, rows, features))
    app.click("Underfit, fit, overfit")
    return app


def headline(browser, url, folder):
    rates, times = np.linspace(0.21, 0.6, 11), {}
    for rows in (1_000_000, 1_000):
        app = with_table(browser, url, folder, rows, 1, degree=2)
        slider = app.page.get_by_role("slider").first
        degree = np.nanmedian([redraw(app, slider, "ArrowRight") for _ in range(9)])
        times[rows] = {"degree": degree, "rate": typing(app, "Learning rate, typed", rates)}
        pages = []
        for rate in (0.3, 0.4):
            typing(app, "Learning rate, typed", [rate])
            pages.append(
                app.main.locator(".js-plotly-plot").evaluate_all(
                    "all => all.map(({data, layout}) => "
                    "({data, layout: {...layout, width: undefined, template: {layout: {}}}}))"
                )
            )
        app.context.close()
    for control, large in times[1_000_000].items():
        small = times[1_000][control]
        print(
            f"Fit page, {control}: {large:.0f} ms at 1M rows, {small:.0f} ms at 1,000: {large / small:.2f}× "
            "(target 1.5)"
        )

    (Path(folder) / "figures.json").write_text(json.dumps(pages))
    (Path(folder) / "bare.py").write_text(BARE_PAGE)
    with serving([word.replace("dashboard/app.py", f"{folder}/bare.py") for word in AS_HOSTS_DO]) as (bare_url, _):
        app = App(browser, bare_url)
        bare = typing(app, "Learning rate, typed", rates)
        app.context.close()
    print(f"A bare page with the same figures: {bare:.0f} ms; ours is {times[1_000]['rate'] / bare:.2f}× (target 1.5)")


def scrubbing(browser, url):
    app = App(browser, url)
    for page, section in (("Descent", "Watch"), ("Validate", "Morph the curve")):
        app.go(page)
        app.click(section)
        sent = app.exchange.sent
        for rail in app.main.locator(".slider-rail-touch-rect").all():
            rail.click()
        app.settle()
        print(f"Scrubbing on {page}: {app.exchange.sent - sent} messages to the server (target 0)")
    app.context.close()


def every_section(browser, url, folder):
    """A new λ each time, which no remembered result can serve."""
    print("ms by rows × features:".ljust(36), *(f"{rows:,}×{features}".rjust(12) for rows, features in SIZES))
    times = {}
    for size in SIZES:
        app = with_table(browser, url, folder, *size, penalty="ridge", lambda_=1)
        lambdas = iter(np.linspace(2, 9, 99))
        for page, sections in SECTIONS.items():
            app.go(page)
            for section in sections:
                app.click(section)
                times.setdefault(f"{page}: {section}", []).append(
                    typing(app, "Strength λ, typed", [next(lambdas) for _ in range(3)])
                )
        app.context.close()
    for name, row in times.items():
        print(name.ljust(36), *(f"{each:12,.0f}" for each in row))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, serving() as (server, _), chromium() as launched:
        headline(launched, server, scratch)
        scrubbing(launched, server)
        if sys.argv[1:] != ["headline"]:
            every_section(launched, server, scratch)
