"""Every use of Streamlit's and Starlette's undocumented names. Check these before raising the pinned version."""

import sys
from typing import Any

from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx


def keep_uploads_in_memory() -> None:
    """Starlette would write one of over 1 MB to a temporary file. Streamlit refuses those over its own limit."""
    MultiPartParser.spool_max_size = sys.maxsize


def session_id() -> str:
    return _context().session_id


def is_connected(session: str) -> bool:
    return runtime.exists() and runtime.get_instance().is_active_session(session)


def came_by_back_or_forward() -> bool:
    return _context().is_history_navigation


def drop_upload(file: Any) -> None:
    """Streamlit would hold its copy until the session ends."""
    _context().uploaded_file_mgr.remove_file(session_id(), file.file_id)


def _context() -> Any:
    return get_script_run_ctx()
