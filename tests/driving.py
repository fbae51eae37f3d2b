"""A real server and a real browser, for tests and benchmarks."""

import copy
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

ROOT = Path(__file__).resolve().parents[1]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
LAUNCHER = [sys.executable, "-m", "dashboard.cli", "--port"]
# As a host starts it: not through `python -m`, which would put the checkout on the path.
AS_HOSTS_DO = [
    str(Path(sys.executable).with_name("streamlit")),
    "run",
    "dashboard/app.py",
    "--server.address=127.0.0.1",
    "--server.port",
]

# Community Cloud sets this whatever the config says. It also turns on usage statistics, which tests must not send.
CLOUD_OVERRIDES = {"STREAMLIT_RUNNER_FAST_RERUNS": "true"}
_PLAIN_SERVER = {"STREAMLIT_SERVER_HEADLESS": "true", "STREAMLIT_LOGGER_ENABLE_RICH": "false"}  # tracebacks to stderr
GRID_ROW = 33  # pixels

expect.set_options(timeout=30_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command=LAUNCHER, flags=(), cwd=ROOT, path="", overrides=None):
    """Yields the address and the process. `command` ends with the flag that takes the port."""
    port, environment = free_port(), os.environ | _PLAIN_SERVER | (overrides or {})
    process = subprocess.Popen([*command, str(port), *flags], cwd=cwd, env=environment, stdout=subprocess.DEVNULL)
    try:
        url = f"http://127.0.0.1:{port}{path}"
        wait_for(f"{url}/_stcore/health")
        yield url, process
    finally:
        process.terminate()
        process.wait(30)


def wait_for(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(300):
        try:
            return direct.open(url).close()
        except OSError:
            time.sleep(0.2)
    raise TimeoutError(f"{url} did not answer")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--enable-unsafe-swiftshader"])
        yield browser
        browser.close()


class Exchange:
    """Follows a page's socket. The page itself shows no sign of a change that the server has not yet begun on."""

    def __init__(self, page):
        self.sent, self._page, self._state = 0, page, "answered"
        page.on("websocket", self._follow)

    def wait_for_answer(self):
        deadline = time.monotonic() + 120
        while self._state != "answered":
            assert time.monotonic() < deadline, "the server did not answer"
            self._page.wait_for_timeout(20)

    def _follow(self, connection):
        connection.on("framesent", self._note_question)
        connection.on("framereceived", self._note_answer)

    def _note_question(self, frame):
        self.sent += 1
        if BackMsg.FromString(frame).HasField("rerun_script"):
            self._state = "asked"

    def _note_answer(self, frame):
        message = ForwardMsg.FromString(frame)
        finished = message.HasField("script_finished") and message.script_finished == message.FINISHED_SUCCESSFULLY
        if message.HasField("new_session"):
            self._state = "running"
        elif finished and self._state == "running":
            self._state = "answered"


class App:
    """One visitor, in a browser context of their own."""

    def __init__(self, browser, url, width=1440, height=1100, relay=None, **options):
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        if relay:  # stands between the page and the server
            self.context.route_web_socket("**/_stcore/stream*", relay)
        self._open_tab(url)

    def another_tab(self, url):
        other = copy.copy(self)
        other._open_tab(url)
        return other

    def _open_tab(self, url):
        self.page = self.context.new_page()
        self.exchange, self.requests = Exchange(self.page), []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.open(url)

    def open(self, url):
        self.page.goto(url)
        self.page.locator("[data-testid=stMain] [data-testid=stElementContainer]:visible").first.wait_for()
        expect(self.main).not_to_contain_text("Looking for your work")
        self.settle()

    def reload(self):
        self.open(self.page.url)

    def settle(self):
        """Until the server has answered every change, and the page has been idle for a moment."""
        sent = None
        while sent != self.exchange.sent:
            sent = self.exchange.sent
            self.exchange.wait_for_answer()
            self.page.evaluate("""async () => {
                const state = () => document.querySelector('[data-testid=stApp]').dataset.testScriptState;
                const loading = () => document.querySelector('[data-testid=stSkeleton], [data-stale=true]');
                for (let quiet = 0, waited = 0; quiet < 8 && waited < 3000; waited++) {
                    await new Promise(done => setTimeout(done, 40));
                    quiet = state() === 'notRunning' && !loading() ? quiet + 1 : 0;
                }
            }""")
        assert not self.page.get_by_test_id("stException").count(), self.text

    @property
    def main(self):
        return self.page.get_by_test_id("stMain")

    @property
    def text(self):
        return self.main.inner_text().replace("\u2060", "")

    def go(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).last.click()
        self.settle()

    def click(self, text, exact=True):
        self.page.get_by_text(text, exact=exact).locator("visible=true").first.click()
        self.settle()

    def upload(self, file, content=None):
        payload = file if content is None else {"name": file, "mimeType": "text/plain", "buffer": content}
        field = self.page.locator("input[type=file]").last.element_handle()
        field.set_input_files(payload)
        self.page.wait_for_function("field => !field.isConnected", arg=field, timeout=120_000)
        self.settle()

    def type(self, label, text):
        field = self.page.locator(f'input[aria-label="{label}"]').last
        field.fill(text)
        field.press("Enter")
        self.settle()

    def choose(self, label, option):
        box = self.page.locator("[data-testid=stSelectbox], [data-testid=stMultiSelect]")
        field = box.filter(has=self.page.get_by_text(label, exact=True)).locator("input")
        field.click()
        field.fill(option)  # a long list draws only the options in sight
        self.page.get_by_role("option", name=option, exact=True).click()
        if label == "Features":  # its list stays open
            self.page.keyboard.press("Escape")
        self.settle()

    def set_features(self, *names):
        self.page.get_by_test_id("stMultiSelect").get_by_role("button", name="Clear all").click()
        self.settle()
        for name in names:
            self.choose("Features", name)

    def metric(self, label):
        return self.page.get_by_test_id("stMetric").filter(has_text=label).get_by_test_id("stMetricValue").inner_text()

    @property
    def equation(self):
        return self.main.get_by_test_id("stCode").first.inner_text().strip()

    def chart(self, number=0):
        return self.main.locator(".js-plotly-plot").nth(number)

    def trace(self, chart, trace, axis="y"):
        return self.chart(chart).evaluate(f"chart => Array.from(chart._fullData[{trace}].{axis})")

    def on_screen(self, number, x, y):
        """Where a chart draws these data coordinates."""
        self.chart(number).scroll_into_view_if_needed()
        return self.chart(number).evaluate(
            """(chart, [x, y]) => {
                const box = chart.getBoundingClientRect(), {xaxis, yaxis} = chart._fullLayout;
                return [box.left + xaxis._offset + xaxis.d2p(x), box.top + yaxis._offset + yaxis.d2p(y)];
            }""",
            [x, y],
        )

    def click_chart(self, number, x, y):
        left, top = self.on_screen(number, x, y)
        self.page.mouse.move(left - 1, top)
        self.page.wait_for_timeout(200)
        self.page.mouse.click(left, top)
        self.page.wait_for_timeout(300)
        self.settle()

    def drag_on_chart(self, number, start, end):
        self.page.mouse.move(*self.on_screen(number, *start))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_screen(number, *end), steps=5)
        self.page.mouse.up()
        self.page.wait_for_timeout(300)
        self.settle()

    def enter_cell(self, across, row, text):
        """In the first grid. `across` is a share of its width, and rows count from 0."""
        grid = self.main.get_by_test_id("stDataFrame").first
        grid.scroll_into_view_if_needed()
        box = grid.bounding_box()
        self.page.mouse.dblclick(box["x"] + box["width"] * across, box["y"] + GRID_ROW * (row + 1.5))
        self.page.locator("#portal textarea").fill(text)
        self.page.keyboard.press("Enter")
        self.settle()

    def download(self, label, folder):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=label).click()
        path = Path(folder) / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def link(self, carrying="The settings"):
        self.click("Share")
        self.click(carrying)
        url = self.page.get_by_test_id("stPopoverBody").get_by_test_id("stCode").inner_text().strip()
        self.page.keyboard.press("Escape")
        self.settle()
        return url
