"""Column names as identifiers that are legal in Python, JavaScript, C and Java alike."""

import keyword
import re
import unicodedata

from core.export.text import unused

_LONGEST = 40
_RESERVED = {
    "C and its usual macros": "alignas alignof asm auto bool char complex const constexpr double errno extern "
    "float goto i386 inline int isnan linux long math_errhandling nullptr register restrict "
    "short signed sizeof static static_assert stderr stdin stdout struct sun thread_local typedef typeof_unqual "
    "union unix unsigned volatile",
    "Java": "abstract boolean byte extends final implements instanceof interface java native package private "
    "protected public strictfp super synchronized throws transient",
    "JavaScript": "arguments case catch debugger default delete do enum eval export false function let new null "
    "switch this throw true typeof undefined var void",
    "the exported code itself": "abs atan best chances classes cos datetime elapsed exp fabs floor fmax fmin inputs "
    "isfinite level_of log map math max min place pow predict probabilities sin solve spelling sqrt tan tanh timedelta",
}


class Identifiers:
    """Hands out each identifier once. They are lower case, which keeps them clear of C's macros and Java's classes."""

    def __init__(self) -> None:
        self.taken = {*keyword.kwlist, *" ".join(_RESERVED.values()).split()}

    def new(self, name: str, fallback: str = "x") -> str:
        plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
        words = "_".join(re.findall("[a-z0-9]+", plain.lower()))[:_LONGEST]
        identifier = unused(f"x_{words}" if words[:1].isdigit() else words or fallback, self.taken)
        self.taken.add(identifier)
        return identifier
