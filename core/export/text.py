"""Numbers and the user's own words, as text that cannot become anything else."""

import math
import re
from collections.abc import Container
from datetime import datetime
from itertools import count

import numpy as np

from core.dataset.features import Feature
from core.support.arrays import rounded

# What could end a comment, a docstring or an HTML script, or start an escape or a trigraph, in any of the languages.
_UNSAFE_IN_COMMENTS = re.compile(r"""[\\"<]|(?<=\*)/|(?<=/)\*|(?<=\?)\?""")


def digits(value: float) -> str:
    """The shortest text that reads back as the same number: 2, 0.5, 1.5e-7."""
    mantissa, _, exponent = repr(float(value) + 0.0).partition("e")
    return mantissa.removesuffix(".0") + (f"e{int(exponent)}" if exponent else "")


def one_line(text: str) -> str:
    """White space as single spaces, and other invisible characters by their code points."""
    return "".join(each if each.isprintable() else _code_point(each) for each in " ".join(text.split()))


def mention(text: str) -> str:
    """A name or level, in quotes, that is safe inside any comment."""
    return "'" + _UNSAFE_IN_COMMENTS.sub(lambda match: _code_point(match[0]), one_line(text)) + "'"


def _code_point(character: str) -> str:
    return f"{{U+{ord(character):04X}}}"


def unused(name: str, taken: Container[str]) -> str:
    return name if name not in taken else next(new for copy in count(2) if (new := f"{name}_{copy}") not in taken)


def origin_of(feature: Feature) -> datetime:
    return datetime.fromisoformat(feature.origin)


def value_of(feature: Feature, encoded: float) -> str:
    """A number, or a date with only as much of the time as it has."""
    if feature.kind != "date":
        return digits(rounded(math.exp(encoded), 7) if feature.log else encoded)
    return str(feature.decode(np.array([encoded]))[0]).removesuffix(".000").removesuffix("T00:00:00").replace("T", " ")


def training_range(feature: Feature) -> str:
    return f"{value_of(feature, feature.low)} to {value_of(feature, feature.high)}"


def tidied(level: str) -> list[str]:
    """The level as it was in the table and with its white space tidied, for languages that cannot tidy it."""
    return list(dict.fromkeys([level.strip(" "), " ".join(level.split())]))
