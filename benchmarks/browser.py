"""From a control's change to the redrawn page, in Chromium: python -m benchmarks.browser [--quick]"""

import subprocess
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.common import QUICK, finish, report, table
from tests.driving import ROOT, App, chromium, serving

EARLIER = "654fc36"  # the commit whose redraw is to be halved
SECTIONS = {
    "Fit": ["Underfit, fit, overfit", "Other curves", "Residuals", "Coefficients and scores"],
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
    """In seconds."""
    app.page.evaluate(WATCH_REDRAW)
    field.press(key)
    return app.page.evaluate("window.redrawn") / 1e3


def typing(app, label, value):
    field = app.page.get_by_label(label)
    field.fill(f"{value:.4g}")
    return redraw(app, field, "Enter")


def next_degree(app):
    return redraw(app, app.page.get_by_role("slider").first, "ArrowRight")


def with_table(browser, url, folder, rows):
    path = Path(folder) / f"{rows}.csv"
    table(rows).to_csv(path, index=False)
    app = App(browser, url)
    app.upload(path)
    next_degree(app)
    next_degree(app)  # past the mean, to a line
    return app


def in_turns(apps, changes):
    """Each app's median. They take turns, so that a busy moment slows them alike."""
    return np.nanmedian([[change(app) for app in apps] for change in changes], axis=0)


def beside_the_earlier_commit(browser, url, folder):
    earlier = Path(folder) / EARLIER
    earlier.mkdir()
    subprocess.run(
        ["tar", "-x"], input=subprocess.check_output(["git", "archive", EARLIER], cwd=ROOT), cwd=earlier, check=True
    )
    rates = [lambda app, rate=rate: typing(app, "Learning rate, typed", rate) for rate in np.linspace(0.21, 0.6, 11)]
    with serving(cwd=earlier) as (earlier_url, _):
        apps = [with_table(browser, each, folder, 1_000) for each in (url, earlier_url)]
        report(f"Fit redraws for a degree, beside {EARLIER}", *in_turns(apps, [next_degree] * 9), 2)
        report(f"Fit redraws for a learning rate, beside {EARLIER}", *in_turns(apps, rates), 2)
        for app in apps:
            app.context.close()


def on_a_million_rows(browser, url, folder, sections):
    """A new λ each time, which no remembered result can serve."""
    apps = [with_table(browser, url, folder, rows) for rows in (1_000_000, 1_000)]
    lambdas = iter(np.linspace(2, 9, 99))
    for app in apps:
        next_degree(app)
        app.choose("Penalty", "ridge")
    for page, titles in sections.items():
        for app in apps:
            app.go(page)
        for title in titles:
            for app in apps:
                app.click(title)
            changes = [lambda app, value=value: typing(app, "Strength λ, typed", value) for value in islice(lambdas, 5)]
            report(f"{page}: {title}, 1M rows beside 1,000", *in_turns(apps, changes), 1 / 1.5)
    for app in apps:
        app.context.close()


if __name__ == "__main__":
    timed_sections = {"Fit": SECTIONS["Fit"][:1]} if QUICK else SECTIONS
    with tempfile.TemporaryDirectory() as scratch, serving() as (server, _), chromium() as launched:
        beside_the_earlier_commit(launched, server, scratch)
        on_a_million_rows(launched, server, scratch, timed_sections)
    finish()
