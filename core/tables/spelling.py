"""How people spell a number, a unit and a missing value."""

import re
from typing import NamedTuple

import numpy as np

from core.tables.date_spelling import is_date
from core.tables.strings import PADDING, Strings, among

MISSING_MARKS = (
    *("", "NA", "N/A", "n.a.", "n.a", "NaN", "-nan", "NaT", "null", "(null)", "None", "nil", "missing", "<NA>", "\\N"),
    *("?", "??", "-", "--", "---", "–", "—", ".", "..", "...", "…", ":", "*", "**", "***", "****", "*****", "#N/A"),
    *("n/d", "n.d.", "k.A.", "(blank)"),
)
MISSING_LOWERCASE = frozenset(mark.lower() for mark in MISSING_MARKS)
LONGEST_NUMBER = 100  # characters; `re` backtracks, and must not be given a whole file

UNIT = re.compile(
    r"[(\[].*[)\]]|.{0,4}/.{1,4}|[^\w\s].{0,2}|(?:[kMGmµμucdnh]?(?:m|M|g|s|l|L|Pa|W|Wh|V|A|N|J|Hz|mol|bar)[²³23]?)"
    r"|(?i:units?|deg ?[CF]?|[CFKht]|sec|seconds|min|hours|days?|years?|yr|pcs|ppm|ppb|rpm|mph|lbs?|oz|ft|in|mi|psi"
    r"|USD|EUR|GBP)"
)
# 62.8*, 1,200[a], 26.7(P), and Eurostat's flags for a break, an estimate or a provisional value.
FOOTNOTE = r"(?: ?(?:\*{1,3}|[†‡#]|\[\w{1,3}\]|\([epr]\))| (?-i:(?P<flag>[bep][bdepu]?)))"
# Spreadsheet errors and infinities stand where a number was meant, so they are not words.
FAILED_NUMBER = r"^(?:#[A-Z/0]{3,}[!?]|#{3,}|[-+]?inf(?:inity)?)$"

_GAP = "[ \u00a0\u202f\u2009]*+"
_GROUPER = "[ \u00a0\u202f\u2009'’]"
_SIGN = r"(?:US|AU|CA|NZ|HK|[RACS])?\$|[€£¥￥₹₩₽₺₪₫₱฿%]|USD|EUR|GBP|CHF|JPY|CNY|INR|Rs\.?|Rp|kr\.?"
_SUFFIX = r"thousand|[mb]illion|[¢‰°℃℉a-zµμΩа-я元円㎡][a-zµμłčа-я°²³/]{0,5}[23.]?"
_NUMBER = re.compile(
    rf"(?![0-9]+\. +[a-z]|[0-9]+(?:st|nd|rd|th)$)"  # 1. White and 2nd are labels
    rf"'?(?P<open>\()?(?P<before>[-−–+])?{_GAP}(?P<sign>{_SIGN})?{_GAP}(?P<between>[-−–(])?"
    rf"(?P<digits>[.,]?[0-9](?:[0-9]|[.,](?!-)|{_GROUPER}[0-9])*+(?:e[-+−]?[0-9]++)?)(?:[.,]-+)?"  # 10,- is ten
    rf"(?P<after>\)|-\B)?(?:{_GAP}(?P<suffix>{_SUFFIX}))??"  # 1-Jan is not minus one
    rf"(?:{_GAP}(?P<last_sign>{_SIGN}))?(?P<close>\))?{FOOTNOTE}?",
    re.IGNORECASE,
)
_ACCOUNTING_ZERO = re.compile("([$€£¥]) *-|- +([$€£¥])")
_PLAIN = re.compile(r"-?[0-9]++(?:[.,][0-9]++)?")
_YEAR = re.compile(f"(?:1[89]|2[01])[0-9]{{2}}{FOOTNOTE}?")
_SAME_SIGN = {"US$": "$", "USD": "$", "EUR": "€", "GBP": "£", "￥": "¥"}
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*+|[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{3}})+|(?: [0-9]{{3}})+)"
        rf"|[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}})"  # lakhs
        rf"(?:[{mark}][0-9]*+)?(?:[eE].*)?(?<!,)"
    )
    for mark, group in ((".", ","), (",", r"\."))
}


class Dress(NamedTuple):
    """What a number is written with."""

    sign: str = ""  # a currency, or %
    suffix: str = ""  # a unit, or a multiplier such as K


class Number(NamedTuple):
    marks: str  # the decimal marks with which its digits make sense
    digits: slice  # of the stripped cell
    factor: int  # -1 where it is negative
    dress: Dress


def match_number(cell: str) -> Number | None:
    cell = cell.strip(PADDING)
    if len(cell) > LONGEST_NUMBER:
        return None
    if not (found := _NUMBER.fullmatch(cell)):
        zero = _ACCOUNTING_ZERO.fullmatch(cell)
        return zero and Number(".,", slice(0, 0), 0, Dress(zero[1] or zero[2]))
    digits = re.sub(_GROUPER, " ", found["digits"])
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits))
    around = "".join(filter(None, found.group("open", "before", "between", "after", "close"))).replace("+", "")
    if not marks or around.count("(") != around.count(")"):
        return None
    sign = found["sign"] or found["last_sign"] or ""
    suffix = found["suffix"] or (" p" if found["flag"] == "p" else "")  # provisional, or pence
    dress = Dress(_SAME_SIGN.get(sign.upper(), sign), suffix)
    return Number(marks, slice(*found.span("digits")), -1 if around else 1, dress)


def are_missing(cells: Strings) -> np.ndarray:
    """Which stripped cells stand for no value."""
    return among(cells, MISSING_MARKS, any_case=True)


def is_value(cell: str) -> bool:
    """Whether a stripped cell is a number or a date in some format."""
    return bool(_PLAIN.fullmatch(cell) or match_number(cell) or is_date(cell))


def is_period(cell: str) -> bool:
    """Whether a stripped cell is a year or a date, either of which may name a column."""
    return bool(_YEAR.fullmatch(cell)) or is_date(cell)


def is_word(cell: str) -> bool:
    """Whether a stripped cell holds text that is neither a value nor a stand-in for one."""
    return not (cell.lower() in MISSING_LOWERCASE or is_value(cell) or re.match(FAILED_NUMBER, cell, re.IGNORECASE))
