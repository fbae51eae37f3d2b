"""Column names: making them unique, and finding the one a user means."""

import difflib
import unicodedata
from collections.abc import Sequence

from core.errors import InputError

MAX_NAMES_SHOWN = 12
MAX_COMPARED = 200  # characters; finding near matches takes quadratic time


def tidied(text: str) -> str:
    """Without stray white space, and with accents composed (macOS stores them apart)."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def folded(text: str) -> str:
    """The same for all spellings that differ only in case or stray spaces."""
    return tidied(text).casefold()


def unique_names(header: Sequence[str]) -> list[str]:
    """An empty name becomes `column 3`, and a repeated one `price (2)`."""
    if all(len(cell) > 1 and cell[0] == cell[-1] == "'" for cell in map(tidied, header)):
        header = [tidied(cell)[1:-1] for cell in header]
    wanted = [tidied(cell) or f"column {place}" for place, cell in enumerate(header, 1)]
    taken, names = set(wanted), list[str]()
    for name in wanted:
        if name in names:
            name = next(new for copy in range(2, len(wanted) + 2) if (new := f"{name} ({copy})") not in taken)
            taken.add(name)
        names.append(name)
    return names


def find_column(names: Sequence[str], wanted: str) -> str:
    """The name that `wanted` stands for, forgiving case and stray spaces."""
    return find_name(names, wanted, "column")


def find_name(names: Sequence[str], wanted: str, noun: str, hint: str = "") -> str:
    if wanted in names:
        return wanted
    keys = {name: folded(str(name)) for name in names}
    key = folded(str(wanted))
    matches = [name for name in keys if keys[name] == key]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f'"{wanted}" could be the {noun} {_listed(matches, " or ")}. Give the name in its own case.')
    close = difflib.get_close_matches(key[:MAX_COMPARED], [near for near in keys.values() if len(near) < MAX_COMPARED])
    nearest = [name for near in dict.fromkeys(close) for name in keys if keys[name] == near]
    nearest += [name for name in keys if key and key in keys[name] and name not in nearest]
    more = f" and {len(keys) - MAX_NAMES_SHOWN} more" if len(keys) > MAX_NAMES_SHOWN else ""
    help_ = f"There are {_listed(list(keys)[:MAX_NAMES_SHOWN], ', ')}{more}."
    if nearest:
        help_ = f"Did you mean {_listed(nearest[:3], ' or ')}?"
    raise InputError(f'There is no {noun} "{wanted}". {help_} {hint}'.strip())


def _listed(names: Sequence[str], joint: str) -> str:
    return joint.join(f'"{name}"' for name in names)
