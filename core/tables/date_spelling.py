"""How people spell a date or a time.

A column is matched by its shapes, in which every digit is a 1, so each pattern must accept a 1 for any digit.
"""

import re
from functools import cache

# English, German, French and Spanish. A name may be cut off anywhere after three letters.
_MONTH_NAMES = (
    "january januar jänner janvier enero",
    "february februar février fevrier febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août aout agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre decembre diciembre",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"  # juin or juillet
}

# Hours ahead of UTC. IST is left out: it is India, Ireland or Israel.
ZONE_HOURS = {
    "Z": 0,
    "UTC": 0,
    "GMT": 0,
    "BST": 1,
    "WET": 0,
    "WEST": 1,
    "CET": 1,
    "CEST": 2,
    "MEZ": 1,
    "MESZ": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "ACST": 9.5,
    "ACDT": 10.5,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "AST": -4,
    "ADT": -3,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
}

_NAME = r"(?P<name>[a-zäéû]{3,10})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4})"
_ANY_YEAR = r"(?P<year>\d{4}|\d\d)"
_LIKELY_YEAR = r"(?P<year>[12]\d{3})"  # where little else tells a date from a code
_ZONE = (
    r" ?(?P<zone>Z|UTC|MES?Z|[A-Z]{2,3}T)?"
    r" ?(?:(?P<zone_sign>[-+])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)?(?: \(\D+\))?"
)
_CLOCK = (
    r"(?:(?P<chinese_half>[上下])午 ?)?(?P<hour>\d{1,3}):(?P<minute>\d\d)(?::(?P<second>\d\d))?"
    r"(?:(?(second)[.,:]|\.)(?P<fraction>\d{1,6})\d*)?"
    rf"[ \u00a0\u202f\u2009]*(?:(?P<half>[ap])\.? ?m\.?)?{_ZONE}"
)
_AND_CLOCK = f"(?:(?:[T_]|,? +| at | - ){_CLOCK})?"

# `first` and `other` are the day and the month, in an order that only the whole column can tell.
_PATTERNS = (
    rf"(?!\d\d?:\d\d ?-){_CLOCK}",  # 9:00-10:00 is a span, not a time with its zone
    rf"{_YEAR}[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)[日.]?{_AND_CLOCK}",
    rf"{_WEEKDAY}(?P<first>\d\d?)[-/](?P<other>\d\d?)[-/]{_ANY_YEAR}{_AND_CLOCK}",
    rf"{_WEEKDAY}(?P<first>\d\d?)(?P<dotted>\.) ?(?P<other>\d\d?)\. ?{_ANY_YEAR}{_AND_CLOCK}",
    rf"{_WEEKDAY}{_DAY}[-/ ]?{_NAME},?[-/ ]?{_ANY_YEAR}{_AND_CLOCK}",
    rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_ANY_YEAR}{_AND_CLOCK}",
    rf"{_WEEKDAY}{_NAME} +{_DAY} {_CLOCK} {_YEAR}",
    rf"{_LIKELY_YEAR}(?P<month>\d\d)(?P<day>\d\d)[T:_ ](?P<hour>\d\d):?(?P<minute>\d\d):?(?P<second>\d\d)?Z?",
    rf"{_YEAR}[-/ ]{_NAME}(?:[-/ ]{_DAY}{_AND_CLOCK})?",
    rf"{_NAME},? {_YEAR}",
    rf"{_NAME}[-/]{_ANY_YEAR}",
    rf"{_LIKELY_YEAR}(?:[-/M年]|[- ]?(?P<week>K?W))(?P<month>\d\d?)月?",
    rf"{_YEAR}年",
    rf"(?P<month>0?[1-9]|1[0-2]|[1-5]\d(?!\.))[-/.]{_YEAR}",
    rf"{_YEAR}[- ]?Q(?P<quarter>[1-4])",
    rf"Q(?P<quarter>[1-4])[-/ ]{_YEAR}",
)
_YEARLESS = tuple(re.compile(pattern, re.IGNORECASE) for pattern in (f"{_DAY}[-/ ]{_NAME}", f"{_NAME}[-/ ]{_DAY}"))
_LIKE_A_DATE = re.compile(r"(?=.{4,100}$)[^0-9]*[0-9].*")  # spares other text the patterns
_PLAIN_NUMBER = re.compile(r"(?!0[1-9]\.(?:19|20))[0-9]*+[.,]?[0-9]*+")  # 03.2024 is a month; 10.2024 may not be


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """On first use, since most tables need none. Digits of other scripts are no digits here."""
    return re.compile(pattern.replace(r"\d", "[0-9]"), re.IGNORECASE)


def match_date(cell: str) -> re.Match[str] | None:
    """The parts of a stripped cell that is a date or a time."""
    if _LIKE_A_DATE.fullmatch(cell):
        for pattern in map(_compiled, _PATTERNS):
            found = pattern.fullmatch(cell)
            if found and ("name" not in pattern.groupindex or found["name"].lower() in MONTHS):
                return found
    return None


def is_date(cell: str) -> bool:
    return not _PLAIN_NUMBER.fullmatch(cell) and match_date(cell) is not None


def lacks_year(cell: str) -> bool:
    """5-Jan, as a spreadsheet saves a date whose year it does not show."""
    return any((found := pattern.fullmatch(cell)) and found["name"].lower() in MONTHS for pattern in _YEARLESS)
