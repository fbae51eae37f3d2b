"""How people spell a number and a missing value.

The patterns suit both Python's `re`, which judges single cells while the layout is found, and Arrow's RE2, which
reads whole columns. All are matched without regard to case.
"""

import re

from core.tables.date_spelling import is_date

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

# 62.8*, 1,200[a], 26.7(P), and Eurostat's flags for a break, an estimate or a provisional value.
FOOTNOTE = r"(?: ?(?:\*{1,3}|[†‡#]|\[\w{1,3}\]|\([epr]\))| (?-i:[bep][bdepu]?))"
SPACE_OR_APOSTROPHE = f"[{_SPACES}'’]"
BARE_NUMBER = f"^[-+]?[.,]?[0-9][0-9.,]*{_EXPONENT}$"
NUMBERED_LABEL = r"^[0-9]+\. +[a-z]"  # "1. White" is no number with a unit
DRESSED_NUMBER = (
    rf"^'?(?P<before>\(?(?:\+|{_MINUS})?){_GAP}(?P<currency>{_CURRENCY})?{_GAP}(?P<between>\(|{_MINUS})?"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,]|{SPACE_OR_APOSTROPHE}[0-9])*{_EXPONENT})"
    rf"(?P<after>\)|-\B)?(?:{_GAP}(?P<unit>{_UNIT}))??(?P<close>\)?){FOOTNOTE}?$"  # 1-Jan is not minus one
)


def digits_pattern(decimal: str) -> str:
    """A number with this decimal mark, whose thousands may be grouped by the other mark or by spaces."""
    group = "," if decimal == "." else r"\."
    lakhs = f"[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}"
    thousands = f"[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{3}})+|(?: [0-9]{{3}})+)"
    return f"^[-+]?(?:[0-9]*|{thousands}|{lakhs})(?:[{decimal}][0-9]*)?{_EXPONENT}$"


_NUMBER = re.compile(DRESSED_NUMBER, re.IGNORECASE)
_DIGITS = re.compile(f"{digits_pattern('.')}|{digits_pattern(',')}", re.IGNORECASE)
_LABEL = re.compile(NUMBERED_LABEL, re.IGNORECASE)
_ORDINAL = re.compile(r"[0-9]+(?:st|nd|rd|th)", re.IGNORECASE)
# Spreadsheet errors and infinities stand where a number was meant, so they are not words.
_FAILED_NUMBER = re.compile(r"#[A-Z/0]{3,}[!?]|#{3,}|[-+]?inf(?:inity)?", re.IGNORECASE)


def is_number(cell: str) -> bool:
    if _DIGITS.match(cell):
        return cell[-1:].isdigit() or (cell[-2:-1].isdigit() and cell[-1] == ".")
    found = _NUMBER.match(cell)
    if not found or _ORDINAL.fullmatch(cell) or _LABEL.match(cell):
        return False
    digits = re.sub(SPACE_OR_APOSTROPHE, " ", found["digits"]).replace("−", "-")
    return (not digits.endswith(",") or bool(found["after"])) and bool(_DIGITS.match(digits))


def is_value(cell: str) -> bool:
    """Whether a stripped cell is a number or a date in some format."""
    return len(cell) <= LONGEST_VALUE and (is_number(cell) or is_date(cell))


def is_word(cell: str) -> bool:
    """Whether a stripped cell holds text that is neither a value nor a stand-in for one."""
    return not (cell.lower() in MISSING_LOWERCASE or is_value(cell) or _FAILED_NUMBER.fullmatch(cell))
