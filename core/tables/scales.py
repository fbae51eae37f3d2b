"""A column has one scale. Numbers that are written on another are converted where that is certain, or else not read."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.tables.grid import Column
from core.tables.spelling import UNIT, Dress
from core.tables.table import ColumnFormat

MULTIPLIERS = {
    **dict.fromkeys(("k", "thousand", "tsd"), 1e3),
    **dict.fromkeys(("m", "mn", "mio", "million"), 1e6),
    **dict.fromkeys(("b", "bn", "mrd", "billion"), 1e9),
}
HUNDREDTHS = {"£": ("p", " p"), "$": ("c", "¢"), "€": ("c", "ct", "cent")}
# Instruments and archives write these where they have no value.
CODE = re.compile(r"-(?:99+(?:\.9+)?|999\.25|888+|777+|3276[78])|999+(?:\.9+)?")
OVERFLOW = 1e30  # and beyond: a meter writes 9.9e37, and a map -3.4e38


@dataclass(frozen=True)
class Dressed:
    """A column's numbers, and what each is written with."""

    values: np.ndarray
    worn: np.ndarray  # each cell's place in `dresses`
    dresses: list[Dress]  # the first is bare
    is_stored: bool  # they come from a workbook

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.worn[~np.isnan(self.values)], minlength=len(self.dresses))

    def commonest(self, names: list[str]) -> tuple[str, float]:
        """Of the dresses' signs or units, the one on most cells, and its share of them."""
        tally = Counter[str]()
        for name, count in zip(names, self.counts, strict=True):
            tally[_key(name)] += count * bool(name)
        key, count = tally.most_common(1)[0]
        return next(name for name in names if _key(name) == key), count / max(self.counts.sum(), 1)

    def sizes(self, is_wanted: list[bool]) -> np.ndarray:
        sizes = np.abs(self.values[np.array(is_wanted)[self.worn]])
        return sizes[sizes > 0]

    def size(self, is_wanted: list[bool]) -> float:
        return float(np.median(sizes)) if len(sizes := self.sizes(is_wanted)) else np.nan


def on_one_scale(name: str, cells: Dressed, known: ColumnFormat) -> Column:
    """`known` is the scale to reach. Where it is not known, it is the one that most cells have."""
    sign = known.unit if known.unit in HUNDREDTHS else cells.commonest([dress.sign for dress in cells.dresses])[0]
    is_abbreviated = known.abbreviated or _is_abbreviated(cells, is_money=bool(sign) and known.unit == sign)
    factors, units = np.ones(len(cells.dresses)), []
    for place, dress in enumerate(cells.dresses):
        if dress.suffix in HUNDREDTHS.get(sign, ()) and not dress.sign:
            factors[place], dress = 0.01, Dress(sign)
        elif dress.suffix == " p" or (is_abbreviated and _multiplier(dress) > 1):
            factors[place], dress = _multiplier(dress), Dress(dress.sign)
        units.append(dress.sign + dress.suffix)

    unit, allowed = _usual_unit(cells, units, sign) if known.unit is None else (known.unit, [known.unit, ""])
    if known.unit == "":  # the name may give the unit, and a currency's sign is often only a cell's format
        allowed += [sign.strip("%"), *re.findall(r"%|[^\s_,%()\[\]]+", re.sub("(?i)percent|pct", "%", name))]
    factors[~np.isin(list(map(_key, units)), list(map(_key, allowed)))] = np.nan
    if unit == "%" and cells.counts[0]:
        factors[0] = _to_percent(cells, [own == "%" for own in units], known)

    values = cells.values
    if (factors != 1).any():  # a bare 0 is the same in any unit
        is_same = (factors[cells.worn] == 1) | ((values == 0) & (cells.worn == 0))
        values = np.where(is_same, values, _tidy(values * factors[cells.worn]))
    rivals = {own for own in units if UNIT.fullmatch(own)}
    is_mixed = known.unit is None and not unit and len(rivals) > 1 and 2 * cells.counts[0] < cells.counts.sum()
    return Column(
        values,
        ColumnFormat(unit, abbreviated=is_abbreviated),
        doubt="units" if is_mixed else "",
        example=int(np.argmax(cells.worn > 0)),
        note="has fractions for percentages: 0.08 is read as 8%" if factors[0] == 100 else "",
    )


def _multiplier(dress: Dress) -> float:
    return MULTIPLIERS.get(dress.suffix.lower().rstrip("."), 1)


def _is_abbreviated(cells: Dressed, is_money: bool) -> bool:
    """On every cell alike, K or M is a unit: kelvin, or moles. Beside another size that it fits with, it multiplies."""
    used = set(map(_multiplier, cells.dresses)) - {1}
    if len(used) != 1 or is_money:
        return bool(used)
    short = cells.size([_multiplier(dress) > 1 for dress in cells.dresses])
    return short * used.pop() < 100 * cells.size([not dress.suffix for dress in cells.dresses])


def _usual_unit(cells: Dressed, units: list[str], sign: str) -> tuple[str, list[str]]:
    """A currency, or the unit of most cells; and the spellings that are on its scale."""
    unit, share = cells.commonest(units)
    if unit == sign:
        return unit, [unit, ""]
    # 6 beside 5 kg has only lost its unit, but 500 may be grams.
    ratio = cells.size([bool(own) for own in units]) / cells.size([not own for own in units])
    if share >= 0.5 and 0.1 < ratio < 10 and UNIT.fullmatch(unit) and len(set(map(_key, units))) == 2:
        return unit, [unit, ""]
    return (unit, [unit]) if share > 0.7 else ("", [""])


def _to_percent(cells: Dressed, has_sign: list[bool], known: ColumnFormat) -> float:
    """The factor for the bare numbers in a column of percentages."""
    is_bare = [not place for place in range(len(has_sign))]
    shown, bare = cells.sizes(has_sign), cells.sizes(is_bare)
    are_small = len(bare) and bare.max() <= 1 and bare.min() < 1
    # A workbook holds every percentage as a fraction, whichever cells show it as one.
    are_fractions = are_small and (cells.is_stored or (shown >= 1).all())
    if not (are_fractions or cells.size(has_sign) > 10 * cells.size(is_bare)):
        return 1
    return 100 if len(shown) or (cells.is_stored and known.percent_as_fraction) else np.nan  # 0.04 may be 4% or 0.04%


def _key(unit: str) -> str:
    """The same for kg, Kg and kgs, but not for mW and MW."""
    key = unit[0] + unit[1:].lower() if unit[:1] == "M" and len(unit) < 4 else unit.lower()
    return key.rstrip(".").removesuffix("s") if len(key) > 2 else key


def _tidy(values: np.ndarray) -> np.ndarray:
    """To 15 digits, so that 0.07 × 100 is 7."""
    with np.errstate(all="ignore"):
        shift = 10 ** np.clip(14 - np.floor(np.log10(np.abs(values))), 0, 22)
        return np.where(np.abs(values) > 1e-8, np.round(values * shift) / shift, values)


@np.errstate(over="ignore")
def missing_codes(values: np.ndarray) -> list[float]:
    """Codes such as -999 that lie far from the column's other values."""
    codes: list[float] = []
    while len(values) > 3 and len(codes) < 3:
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        ends = [end for end in (min(low, 0), max(high, 0)) if abs(end) >= OVERFLOW or CODE.fullmatch(f"{end:.10g}")]
        if not (found := [end for end in ends if _stands_apart(end, values)]):
            break
        codes += found
        values = values[~np.isin(values, found)]
    return codes


def _stands_apart(code: float, values: np.ndarray) -> bool:
    others = values[:: 1 + len(values) // 10_000]
    others = others[(np.abs(others) < OVERFLOW) & (others != code) & (others != -999)]
    if len(others) < 3:
        return False
    if abs(code) >= OVERFLOW:
        return bool(np.abs(others).max() < OVERFLOW**0.5)
    gap, spread = np.abs(others - code).min(), np.ptp(others)
    if code < 0:
        return bool(gap > 2 * spread or (others.min() >= 0 and (code <= -777 or gap > spread / 2)))
    # 999 is also a price, and a lone one may be a true outlier.
    is_price = np.mean(np.floor(others) % 10 == 9) > 0.5
    return bool(gap > 8 * spread and not is_price and (code > 9_000 or np.count_nonzero(values == code) > 1))
