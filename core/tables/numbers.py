"""A column of text → numbers, in one format for the whole column."""

import contextlib
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.tables.spelling import BARE_NUMBER, DRESSED_NUMBER, NUMBERED_LABEL, SPACE_OR_APOSTROPHE, digits_pattern
from core.tables.strings import Strings, among, as_mask, groups, matches, spread_sample, strings

FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋％", "0123456789.,-+%")
CURRENCY_SIGNS = "$€£¥￥₹₩₽₺₪₫₱฿"
ACCOUNTING_ZERO = "^(?:([$€£¥]) *-|- +([$€£¥]))$"
POINT_CURRENCIES = ("$", "us$", "£", "¥", "₹")


@dataclass(frozen=True)
class Parsed:
    """The cells of a column as numbers or as dates."""

    values: np.ndarray  # NaN or NaT where a cell is not one
    proven: str | None = None  # the decimal mark or date order, where the cells allow only one
    doubtful: int | None = None  # a cell that reads two ways, where nothing has settled which
    may_lack_year: bool = False  # Jan-05 and Jan-06 were taken for months, and look like days


def parse_numbers(text: Strings, decimal: str | None) -> Parsed:
    """Read stripped, non-empty cells. Without a decimal mark, the one that fits more of the cells is used."""
    digits, sign = _undressed(text)
    fits = {mark: matches(digits, digits_pattern(mark)) for mark in ".,"}
    only_point, only_comma = (np.count_nonzero(fits[mark] & ~fits[other]) for mark, other in (".,", ",."))
    proven = "," if only_comma > only_point else "." if only_point else None
    doubtful = None
    if not (decimal or proven):
        two_ways = np.flatnonzero(fits["."] & matches(digits, "[.,]"))
        if len(two_ways) and sign in POINT_CURRENCIES:
            proven = "."
        elif len(two_ways):
            doubtful = int(two_ways[0])

    mark = decimal or proven or "."
    digits = digits.filter(fits[mark])
    for old, new in ((" ", ""), (",", "")) if mark == "." else ((" ", ""), (".", ""), (",", ".")):
        digits = pc.replace_substring(digits, old, new)
    values = np.full(len(text), np.nan)
    values[fits[mark]] = digits.cast(pa.float64()).to_numpy()
    values[np.isinf(values)] = np.nan
    return Parsed(values, proven, doubtful)


def points_look_decimal(text: Strings) -> bool:
    """For cells such as 1.234: whether they look like the output of a program that writes decimal points.

    A program writes either three decimals always or no trailing zeros. 1.200 beside 850 is neither.
    """
    if matches(text, ",").any():
        return False
    return bool(matches(text, r"\.").all() or not matches(text, r"\.[0-9]{2}0").any())


def numeric_marks(marks: tuple[str, ...]) -> list[float]:
    """The user's missing marks that are numbers, so that -200 also finds -200.0 and -200,0."""
    found = []
    for mark in marks:
        with contextlib.suppress(ValueError):
            found.append(float(mark.replace(",", ".")))
    return found


def _undressed(text: Strings) -> tuple[Strings, str]:
    """Each cell's sign and digits (null where it has none), and the column's currency or unit."""
    dressed = ~matches(text, BARE_NUMBER)
    if not dressed.any():
        return text, ""
    cells = text.filter(dressed)
    if matches(cells, "[０-９]").any():
        cells = strings([cell.translate(FULL_WIDTH) for cell in cells.to_pylist()])
    if as_mask(pc.match_substring(cells, "-")).any():
        cells = pc.replace_substring_regex(cells, ACCOUNTING_ZERO, r"\10\2")
        cells = pc.replace_substring_regex(cells, "([0-9])[.,]-+", r"\1")  # 10,- is ten, not minus ten
    found, part = groups(cells, DRESSED_NUMBER)

    opened = matches(part["before"], r"\(") | among(part["between"], ["("])
    closed = among(part["after"], [")"]) | among(part["close"], [")"])
    minus = matches(pc.binary_join_element_wise(part["before"], part["between"], part["after"], ""), "[-−–]")
    units = pc.binary_join_element_wise(part["currency"], part["unit"], "")
    unit, is_optional = _column_unit(units, bare=len(text) - len(cells))
    sound = (opened == closed) & among(units, [unit, ""] if is_optional else [unit])
    sound &= ~matches(cells, NUMBERED_LABEL)[found]

    digits = pc.replace_substring(pc.replace_substring_regex(part["digits"], SPACE_OR_APOSTROPHE, " "), "−", "-")
    signed = pc.binary_join_element_wise(pc.if_else(minus | opened, "-", ""), digits, "").filter(sound)
    # Every cell picks its digits from the bare cells followed by the signed ones.
    picks = np.arange(len(text))
    readable = np.flatnonzero(dressed)[found][sound]
    picks[readable] = len(text) + np.arange(len(readable))
    unread = dressed if is_optional else np.ones(len(text), bool)
    unread[readable] = False
    return pa.chunked_array([*text.chunks, *signed.chunks]).take(pa.array(picks, mask=unread)), unit.lower()


def _column_unit(units: Strings, bare: int) -> tuple[str, bool]:
    """The one unit or sign that the column's cells may carry, and whether they may leave it off.

    5 kg beside 500 g, or 2k beside 950, are not on one scale, so only one of the two spellings is read.
    """
    carried = units.filter(as_mask(pc.not_equal(units, "")))
    if not len(carried):
        return "", True
    unit = Counter(spread_sample(carried, 1_000)).most_common(1)[0][0]
    if unit == "%" or unit[-1] in CURRENCY_SIGNS:
        return unit, True
    is_usual = among(carried, [unit]).sum() > 0.8 * (bare + len(units))
    return (unit, False) if is_usual and unit.lower() not in ("st", "nd", "rd", "th") else ("", True)
