"""What a visitor may ask of one's own machine, or of a shared server."""

import ctypes
import gc
import io
import os
import platform
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from weakref import finalize

import pyarrow as pa

from core import InputError
from core.limits import HOSTED, LOCAL, MEGABYTE, Limits
from core.storage.project import Project, Upload
from core.tables import Table

LIMITS_VARIABLE = "DESCENTLAB_LIMITS"
ROOM = 260 * MEGABYTE  # for all visitors' files and tables, so that the whole server stays under 690 MB
_ALWAYS_FITS = 2 * MEGABYTE
_COPIES = 4  # of a table, once it is encoded, dealt into folds and fitted

_held: dict[int, int] = {}  # the bytes of each file and table in memory, by its id
_counting, _reading = RLock(), RLock()


class NoRoomError(InputError):
    """Nothing is wrong with the file."""


def limits() -> Limits:
    return LOCAL if os.environ.get(LIMITS_VARIABLE) == "local" else HOSTED


def admit(upload: Upload, replacing: Project | None = None) -> None:
    _make_room(upload, len(upload.content), replacing and replacing.source)


def admit_table(table: Table, replacing: Table | None) -> None:
    """A small workbook can hold a large table."""
    if limits() is HOSTED:
        _make_room(table, _COPIES * int(table.frame.memory_usage(deep=True).sum()), replacing)


def _make_room(holder: object, size: int, leaving: object) -> None:
    """Refusing one large table is better than running out of memory, which would cost every visitor their work."""
    with _counting:
        if limits() is LOCAL or id(holder) in _held:
            return
        others = sum(_held.copy().values()) - _held.get(id(leaving), 0)
        if size > _ALWAYS_FITS and others + size > ROOM:
            raise NoRoomError(
                "This server has no room for another large table just now. Try again in a few minutes, use fewer "
                "rows, or run Descent Lab on your own machine."
            )
        _held[id(holder)] = size
        finalize(holder, _held.pop, id(holder))


@contextmanager
def turn_to_read(upload: Upload) -> Iterator[None]:
    """Reading takes many times a table's memory for a moment, so a host reads one large or packed file at a time."""
    may_be_large = len(upload.content) > MEGABYTE or zipfile.is_zipfile(io.BytesIO(upload.content))
    if limits() is LOCAL or not may_be_large:
        yield
        return
    with _reading:
        return_memory()
        yield
        return_memory()


def return_memory() -> None:
    """The allocators hold on to what was freed, and a host counts that against the server."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def is_loopback(host: str | None) -> bool:
    return host in ("localhost", "::1") or str(host).startswith("127.")
