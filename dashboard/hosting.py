"""What a visitor may ask of one's own machine, or of a shared server."""

import gc
import os
from threading import Lock
from weakref import WeakValueDictionary

from core import InputError
from core.limits import HOSTED, LOCAL, MEGABYTE, Limits
from core.storage.project import Project, Upload

LIMITS_VARIABLE = "DESCENTLAB_LIMITS"

_large_files: WeakValueDictionary[int, Upload] = WeakValueDictionary()  # only their sizes are read
_counting = Lock()


def limits() -> Limits:
    return LOCAL if os.environ.get(LIMITS_VARIABLE) == "local" else HOSTED


def admit(upload: Upload, replacing: Project | None) -> None:
    """Refusing one large file is better than running out of memory, which would cost every visitor their work."""
    if len(upload.content) <= MEGABYTE:
        return
    with _counting:
        leaving = (id(upload), replacing and id(replacing.source))
        held = sum(len(each.content) for place, each in _large_files.items() if place not in leaving)
        if held + len(upload.content) > limits().all_files_bytes:
            raise InputError(
                "This server has no room for another large file just now. Try again in a few minutes, use a file "
                "of at most 1 MB, or run Descent Lab on your own machine."
            )
        _large_files[id(upload)] = upload


def return_memory() -> None:
    gc.collect()


def is_loopback(host: str | None) -> bool:
    return host in ("localhost", "::1") or str(host).startswith("127.")
