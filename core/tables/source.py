"""A path or an upload → bytes → UTF-8."""

import codecs
import mmap
import os
from pathlib import Path

import numpy as np

from core.errors import InputError
from core.limits import MEGABYTE, Limits

# Left to choose among all encodings, chardet misreads short tables.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030")

Bytes = bytes | mmap.mmap


def load_bytes(source: str | Path | bytes, limits: Limits) -> Bytes:
    data: Bytes
    if isinstance(source, str | Path):
        try:
            with open(source, "rb") as file:
                if os.fstat(file.fileno()).st_size > MEGABYTE:  # copying it would add a fifth to the time
                    data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                else:
                    data = file.read(limits.file_bytes + 1)  # a pipe has no size, and may have no end
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot open {source}: {cause}. Check the path of the file.") from None
    else:
        data = source.read(limits.file_bytes + 1) if hasattr(source, "read") else source
        data = data.encode() if isinstance(data, str) else bytes(data)
    if len(data) > limits.file_bytes:
        raise InputError(
            f"The file is larger than the limit of {limits.file_bytes / MEGABYTE:g} MB. "
            "Keep only the columns you need, or a sample of the rows."
        )
    if not len(data):
        raise InputError("The file is empty. Save or export the table again.")
    return data


def as_utf8(data: Bytes, encoding: str | None) -> tuple[Bytes, str]:
    """The text in UTF-8, which the CSV parser works on, and the name of the encoding that it came in."""
    import chardet

    # The only accent may be on the last line, so chardet sees everything, unless there is nothing to see.
    is_ascii = np.frombuffer(data, np.uint8).max() < 128
    if encoding is None:
        examined = data[:4096] if is_ascii else data[:]
        encoding = chardet.detect(examined, include_encodings=ENCODINGS, max_bytes=len(examined))["encoding"]
    if encoding is None:
        raise InputError(
            "The file is not a text table or an xlsx workbook. Save it as CSV or xlsx, or set the encoding."
        )
    encoding = codecs.lookup(encoding).name
    if is_ascii and encoding in ("ascii", "utf-8"):
        return data, encoding
    try:
        return str(data, encoding).removeprefix("\ufeff").encode(), encoding
    except UnicodeError:
        raise InputError(
            f"The file is not {encoding} text throughout. Set the encoding, or save it as UTF-8."
        ) from None
