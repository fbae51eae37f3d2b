"""Whether this is one's own machine or a shared server."""

import os

from core.limits import HOSTED, LOCAL, Limits

LIMITS_VARIABLE = "DESCENTLAB_LIMITS"


def limits() -> Limits:
    return LOCAL if os.environ.get(LIMITS_VARIABLE) == "local" else HOSTED


def is_loopback(host: str | None) -> bool:
    return host in ("localhost", "::1") or str(host).startswith("127.")
