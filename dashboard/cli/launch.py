"""Start the dashboard."""

import argparse
import os
from pathlib import Path

from core.errors import InputError
from core.limits import LOCAL, MEGABYTE
from dashboard.hosting import LIMITS_VARIABLE, is_loopback

APP = Path(__file__).resolve().parents[1] / "app.py"


def launch(arguments: argparse.Namespace) -> int:
    from streamlit.web.cli import main as streamlit  # the other commands start faster without it

    flags = [f"--server.address={arguments.host}", "--browser.gatherUsageStats=false"]
    if arguments.port is not None:
        if not 0 < arguments.port < 2**16:
            raise InputError(f"The port must be from 1 to 65535, not {arguments.port}.")
        flags.append(f"--server.port={arguments.port}")
    # A server that others can reach keeps the limits that protect its visitors from each other.
    if os.environ.setdefault(LIMITS_VARIABLE, "local" if is_loopback(arguments.host) else "hosted") == "local":
        flags.append(f"--server.maxUploadSize={LOCAL.file_bytes // MEGABYTE}")
    try:
        streamlit(["run", str(APP), *flags], prog_name="streamlit", standalone_mode=False)
    except OSError as error:
        raise InputError(f"Cannot listen on {arguments.host}: {error.strerror or error}.") from error
    return 0
