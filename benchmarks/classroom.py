"""Thirty visitors at once on one hosted server, each with another kind of model: python -m benchmarks.classroom

The visitors speak the browser's protocol and draw nothing, since thirty browsers would take the server's cores.
"""

import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil
import requests
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.common import QUICK, check, finish, table
from core import Settings
from core.limits import MEGABYTE
from core.storage.project import Project, Upload, save_project
from tests.driving import AS_HOSTS_DO, CLOUD_OVERRIDES, serving

VISITORS, ROWS, TARGET_MEGABYTES = 10 if QUICK else 30, 10_000, 690
ROUNDS = 1 if QUICK else 3
SECONDS_BETWEEN_ARRIVALS = 1
PAGES = ("descent", "validate", "predict", "export", "data")
SEVERAL = ["x", "x2", "x3", "site"]
# The column to predict, and the settings.
KINDS = [
    ("y", {"features": ["x"]}),
    ("y", {"features": ["x"], "degree": 6, "penalty": "lasso"}),
    ("y", {"features": ["x"], "curve": "spline"}),
    ("y", {"features": ["x"], "curve": "sinusoid"}),
    ("y", {"features": ["x"], "formula": "a + b*sin(x/c)"}),
    ("y", {"features": ["x"], "degree": 3, "loss": "huber"}),
    ("y", {"features": SEVERAL}),
    ("count", {"features": ["x", "x2"], "loss": "poisson"}),
    ("passed", {"features": ["x", "x2"]}),
    ("sales", {"features": ["day"]}),
]


def project_file(visitor, target):
    """Every file has the same name, and a target name of its own."""
    column, settings = KINDS[visitor % len(KINDS)]
    random, frame, days = np.random.default_rng(visitor), table(ROWS, 3, seed=visitor), np.arange(ROWS)
    frame = frame.assign(
        site=random.choice(["north", "south", "east"], ROWS),
        day=pd.date_range("1995-01-01", periods=ROWS),
        count=random.poisson(frame.y.clip(lower=0.1)),
        passed=np.where(frame.y > frame.y.median(), "yes", "no"),
        sales=50 + days / 400 + 5 * np.sin(days * 2 * np.pi / 365.25) + random.normal(size=ROWS),
    )
    content = frame[settings["features"]].assign(**{target: frame[column]}).to_csv(index=False).encode()
    return save_project(Project(Upload("data.csv", content), Settings(target=target, **settings)))


class Visitor:
    def __init__(self, url, socket):
        self._url, self._socket, self._session, self._elements = url, socket, "", []

    def see(self, page="", change=None):
        """The code blocks on a page that has no error."""
        request = BackMsg()
        request.rerun_script.page_name = page
        if change:
            change(request.rerun_script.widget_states.widgets.add())
        self._elements = []
        self._ask(request, "script_finished")
        for element in self._elements:
            assert not element.HasField("exception"), (page, element)
            assert element.alert.format != Alert.ERROR, (page, element)
        return [element.code.code_text for element in self._elements if element.HasField("code")]

    def upload(self, name, content):
        box = next(element.file_uploader.id for element in self._elements if element.HasField("file_uploader"))
        request = BackMsg(file_urls_request={"request_id": "1", "file_names": [name], "session_id": self._session})
        urls = self._ask(request, "file_urls_response").file_urls_response.file_urls[0]
        with requests.Session() as http:
            http.trust_env = False
            token = http.get(f"{self._url}/_stcore/health").cookies["_streamlit_xsrf"]
            sent = http.put(self._url + urls.upload_url, files={name: (name, content)}, headers={"X-Xsrftoken": token})
            sent.raise_for_status()

        def change(widget):
            widget.id = box
            widget.file_uploader_state_value.uploaded_file_info.add(name=name, file_id=urls.file_id, file_urls=urls)

        return self.see(change=change)

    def _ask(self, request, answer):
        self._socket.send(request.SerializeToString())
        while not (message := ForwardMsg.FromString(self._socket.recv(timeout=600))).HasField(answer):
            self._session = message.new_session.initialize.session_id or self._session
            self._elements.append(message.delta.new_element)
        return message


def attend(url, number, all_done):
    time.sleep(number * SECONDS_BETWEEN_ARRIVALS)
    target, stream = f"y_{uuid.uuid4().hex[:8]}", url.replace("http", "ws") + "/_stcore/stream"
    try:
        with connect(stream, subprotocols=["streamlit"], max_size=None, proxy=None, ping_interval=None) as socket:
            visitor = Visitor(url, socket)
            visitor.see()
            equations = visitor.upload("data.descentlab", project_file(number, target))
            assert any(target in each for each in equations), "this model is another visitor's"
            for page in PAGES:
                visitor.see(page)
            all_done.wait()
    except threading.BrokenBarrierError:
        pass  # another visitor's failure is the one to report
    except Exception as error:
        all_done.abort()
        raise RuntimeError(f"visitor {number}: {KINDS[number % len(KINDS)]}") from error


def main():
    with serving(AS_HOSTS_DO, overrides=CLOUD_OVERRIDES) as (url, process):
        server, peak = psutil.Process(process.pid), 0
        for number in range(1, ROUNDS + 1):
            started, all_done = time.monotonic(), threading.Barrier(VISITORS)
            with ThreadPoolExecutor(VISITORS) as pool:
                visits = [pool.submit(attend, url, visitor, all_done) for visitor in range(VISITORS)]
                while not all(visit.done() for visit in visits):
                    peak = max(peak, server.memory_info().rss / MEGABYTE)
                    time.sleep(0.05)
            for visit in visits:
                visit.result()
            took = f"round {number}, {VISITORS} visitors: {time.monotonic() - started:.0f} s with no error"
            check(f"{took}, peak {peak:.0f} MB, target {TARGET_MEGABYTES}", peak <= TARGET_MEGABYTES)


if __name__ == "__main__":
    main()
    finish()
