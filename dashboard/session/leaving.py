"""Free a visitor's table once they have left. Streamlit would keep it until some later visitor leaves too."""

import threading
import time
from weakref import WeakKeyDictionary

import streamlit as st

from dashboard.hosting import return_memory
from dashboard.session import internals
from dashboard.session.visit import Visit

_LOOKS_PER_WAIT = 12


class _Register:
    """One thread looks in on every visit."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._last_seen: WeakKeyDictionary[Visit, tuple[str, float]] = WeakKeyDictionary()
        self._lock = threading.Lock()
        threading.Thread(target=self._keep_looking, name="leaving", daemon=True).start()

    def note(self, visit: Visit, session: str) -> None:
        with self._lock:
            self._last_seen[visit] = session, time.monotonic()

    def _keep_looking(self) -> None:
        while True:
            time.sleep(self._patience / _LOOKS_PER_WAIT)
            if self._free_the_departed():
                return_memory()

    def _free_the_departed(self) -> bool:
        now, away, departed = time.monotonic(), [], []
        with self._lock:
            for visit, (session, seen) in list(self._last_seen.items()):
                if internals.is_connected(session):
                    self._last_seen[visit] = session, now
                elif now - seen > self._patience * (1 + 1 / _LOOKS_PER_WAIT):
                    departed.append(visit)
                    del self._last_seen[visit]
                elif visit.results.has_fits:
                    away.append(visit)
        for visit in away:
            with visit.turn:
                visit.results.forget_fits()  # whoever comes back has them made again
        for visit in departed:
            with visit.turn:
                visit.clear()
        return bool(away or departed)


def free_on_leaving(visit: Visit) -> None:
    _register().note(visit, internals.session_id())


@st.cache_resource(show_spinner=False)
def _register() -> _Register:
    # For this long, a lost connection can come back to its session.
    return _Register(patience=st.get_option("server.disconnectedSessionTTL") + 1)
