"""Free a visitor's table once they have left. Streamlit would keep it until some later visitor leaves too."""

import gc
import threading

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.session.visit import Visit


def free_on_leaving(visit: Visit) -> None:
    if (context := get_script_run_ctx()) and runtime.exists():
        _presence(visit, context.session_id)


def _on_disconnect(presence: tuple[Visit, str]) -> None:
    visit, session_id = presence

    def free() -> None:
        if visit.farewell is timer and not runtime.get_instance().is_active_session(session_id):
            vars(visit).update(vars(Visit()))
            gc.collect()

    # Until then a lost connection can come back to its session.
    visit.farewell = timer = threading.Timer(st.get_option("server.disconnectedSessionTTL") + 1, free)
    timer.daemon = True
    timer.start()


@st.cache_resource(scope="session", on_release=_on_disconnect, show_spinner=False)
def _presence(_visit: Visit, session_id: str) -> tuple[Visit, str]:
    """Cached only for the sake of its release, which is Streamlit's one notice of a disconnection."""
    return _visit, session_id
