"""How people spell a number, a date and a missing value.

The patterns suit both Python's `re`, which judges single cells while the layout is found, and Arrow's RE2, which
reads whole columns. All are matched without regard to case.
"""

import re

MISSING_MARKS = (
    *("", "NA", "N/A", "n.a.", "n.a", "NaN", "-nan", "NaT", "null", "(null)", "None", "nil", "missing", "<NA>", "\\N"),
    *("?", "??", "-", "--", "---", "–", "—", ".", "..", "...", "…", ":", "*", "**", "***", "****", "*****", "#N/A"),
    *("n/d", "n.d.", "k.A.", "(blank)"),
)
MISSING_LOWERCASE = frozenset(mark.lower() for mark in MISSING_MARKS)

LONGEST_VALUE = 400  # characters; `re` backtracks, and must not be given a whole file

_SPACES = " \u00a0\u202f\u2009"
_GAP = f"[{_SPACES}]*"
_MINUS = "[-−–]"
_EXPONENT = "(?:e[-+−]?[0-9]+)?"
_CURRENCY = r"(?:US|AU|CA|NZ|HK|[RACS])?\$|[€£¥￥₹₩₽₺₪₫₱฿%]|USD|EUR|GBP|CHF|JPY|CNY|INR|Rs\.?|Rp|kr\.?"
_UNIT = r"[$€£¥₹₩₽₺₪₫₱฿%‰°℃℉a-zµμΩа-я元円㎡][a-zµμłčа-я°²³/]{0,5}[23.]?"

SPACE_OR_APOSTROPHE = f"[{_SPACES}'’]"
BARE_NUMBER = f"^[-+]?[.,]?[0-9][0-9.,]*{_EXPONENT}$"
DRESSED_NUMBER = (
    rf"^'?(?P<before>\(?(?:\+|{_MINUS})?){_GAP}(?P<currency>{_CURRENCY})?{_GAP}(?P<between>\(|{_MINUS})?"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,]|{SPACE_OR_APOSTROPHE}[0-9])*{_EXPONENT})"
    rf"(?P<after>[-)]?){_GAP}(?P<unit>{_UNIT})?(?P<close>\)?)$"
)


def digits_pattern(decimal: str) -> str:
    """A number with this decimal mark, whose thousands may be grouped by the other mark or by spaces."""
    group = "," if decimal == "." else r"\."
    lakhs = f"[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}"
    thousands = f"[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{3}})+|(?: [0-9]{{3}})+)"
    return f"^[-+]?(?:[0-9]*|{thousands}|{lakhs})(?:[{decimal}][0-9]*)?{_EXPONENT}$"


MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = rf"(?P<name>{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = "(?P<year>[0-9]{4})"
_ANY_YEAR = "(?P<year>[0-9]{4}|[0-9]{2})"
_CLOCK = (
    r"(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2})(?:[.,](?P<fraction>[0-9]{1,6})[0-9]*)?)?"
    rf"{_GAP}(?:(?P<half>[ap])\.?m\.?)? ?(?:Z|UTC|GMT)?"
    r"(?:(?P<zone_sign>[-+])(?P<zone_hour>[0-9]{2}):?(?P<zone_minute>[0-9]{2})?)?"
)
_AND_CLOCK = f"(?:(?:T|,? +| at ){_CLOCK})?"

CLOCK_TIME = f"^{_CLOCK}$"
# `first` and `other` are the day and the month, in an order that only the whole column can tell.
CALENDAR_DATES = tuple(
    f"^{pattern}$"
    for pattern in (
        rf"{_YEAR}[-/.年] ?(?P<month>[0-9]{{1,2}})[-/.月] ?(?P<day>[0-9]{{1,2}})[日.]?{_AND_CLOCK}",
        rf"{_WEEKDAY}(?P<first>[0-9]{{1,2}})[-/](?P<other>[0-9]{{1,2}})[-/]{_ANY_YEAR}{_AND_CLOCK}",
        rf"{_WEEKDAY}(?P<first>[0-9]{{1,2}})(?P<dotted>\.) ?(?P<other>[0-9]{{1,2}})\. ?{_ANY_YEAR}{_AND_CLOCK}",
        rf"{_WEEKDAY}{_DAY}[-/ ]?{_NAME},?[-/ ]?{_ANY_YEAR}{_AND_CLOCK}",
        rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_ANY_YEAR}{_AND_CLOCK}",
        rf"{_YEAR}[-/ ]{_NAME}(?:[-/ ]{_DAY}{_AND_CLOCK})?",
        rf"{_NAME},? {_YEAR}",
        rf"{_NAME}[-/]{_ANY_YEAR}",
        rf"{_YEAR}[-/M年](?P<month>0?[1-9]|1[0-2])月?",
        rf"(?P<month>0?[1-9]|1[0-2])[-/]{_YEAR}",
        rf"{_YEAR}[- ]?Q(?P<quarter>[1-4])",
        rf"Q(?P<quarter>[1-4])[-/ ]{_YEAR}",
    )
)

_NUMBER = re.compile(DRESSED_NUMBER, re.IGNORECASE)
_DIGITS = re.compile(f"{digits_pattern('.')}|{digits_pattern(',')}", re.IGNORECASE)
_ORDINAL = re.compile(r"[0-9]+(?:st|nd|rd|th)", re.IGNORECASE)
_DATE = re.compile(re.sub(r"\?P<\w+>", "?:", "|".join((CLOCK_TIME, *CALENDAR_DATES))), re.IGNORECASE)
# Spreadsheet errors and infinities stand where a number was meant, so they are not words.
_FAILED_NUMBER = re.compile(r"#[A-Z/0]{3,}[!?]|#{3,}|[-+]?inf(?:inity)?", re.IGNORECASE)


def is_number(cell: str) -> bool:
    if _DIGITS.match(cell):
        return cell[-1:].isdigit() or (cell[-2:-1].isdigit() and cell[-1] == ".")
    found = _NUMBER.match(cell)
    if not found or _ORDINAL.fullmatch(cell):
        return False
    digits = re.sub(SPACE_OR_APOSTROPHE, " ", found["digits"]).replace("−", "-")
    return not digits.endswith(",") and bool(_DIGITS.match(digits))


def is_date(cell: str) -> bool:
    return bool(_DATE.match(cell))


def is_value(cell: str) -> bool:
    """Whether a stripped cell is a number or a date in some format."""
    return len(cell) <= LONGEST_VALUE and (is_number(cell) or is_date(cell))


def is_word(cell: str) -> bool:
    """Whether a stripped cell holds text that is neither a value nor a stand-in for one."""
    return not (cell.lower() in MISSING_LOWERCASE or is_value(cell) or _FAILED_NUMBER.fullmatch(cell))
