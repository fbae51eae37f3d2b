"""A path or an upload → bytes → UTF-8."""

import codecs
import os
from pathlib import Path

from core.errors import InputError
from core.limits import MEGABYTE, Limits

# Left to choose among all encodings, chardet misreads short tables.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030")


def load_bytes(source: str | Path | bytes, limits: Limits) -> bytes:
    if isinstance(source, str | Path):
        try:
            with open(source, "rb") as file:
                size = os.fstat(file.fileno()).st_size
                _check_size(size, limits)
                data = file.read(size or limits.file_bytes + 1)  # a pipe has no size
        except InputError:
            raise
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot open {source}: {cause}. Check the path of the file.") from None
    else:
        data = bytes(source)
    _check_size(len(data), limits)
    if not data:
        raise InputError("The file is empty. Save or export the table again.")
    return data


def _check_size(size: int, limits: Limits) -> None:
    if size > limits.file_bytes:
        raise InputError(
            f"The file is larger than the limit of {limits.file_bytes / MEGABYTE:g} MB. "
            "Keep only the columns you need, or a sample of the rows."
        )


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8, which the CSV parser works on, and the name of the encoding that it came in."""
    import chardet

    # The only accent may be on the last line, so chardet sees everything, unless there is nothing to see.
    is_ascii = data.isascii()
    examined = 4096 if is_ascii else len(data)
    encoding = encoding or chardet.detect(data, include_encodings=ENCODINGS, max_bytes=examined)["encoding"]
    if encoding is None:
        raise InputError(
            "The file is not a text table or an xlsx workbook. Save it as CSV or xlsx, or set the encoding."
        )
    encoding = codecs.lookup(encoding).name
    if is_ascii and encoding in ("ascii", "utf-8"):
        return data, encoding
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode(), encoding
    except UnicodeError:
        raise InputError(
            f"The file is not {encoding} text throughout. Set the encoding, or save it as UTF-8."
        ) from None
