"""A column has one scale. Numbers that are written on another are converted where that is certain, or else not read."""

import re
from collections import Counter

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
NEGATIVE_CODE = re.compile(r"-(?:99+(?:\.9+)?|999\.25|888+|777+|3276[78])")
POSITIVE_CODE = re.compile(r"999+(?:\.9+)?")


def on_one_scale(
    name: str, values: np.ndarray, worn: np.ndarray, dresses: list[Dress], known: ColumnFormat, is_stored: bool
) -> Column:
    """`worn` has each cell's place in `dresses`, of which the first is bare. `known` is the scale to reach, if any."""
    is_number = ~np.isnan(values)
    counts = np.bincount(worn[is_number], minlength=len(dresses))

    def sizes(places: list[int]) -> np.ndarray:
        return np.abs(values[np.isin(worn, places) & is_number & (values != 0)])

    signs = Counter[str]()
    for dress, count in zip(dresses, counts, strict=True):
        signs[dress.sign] += count * bool(dress.sign)
    sign = known.unit if known.unit in HUNDREDTHS else signs.most_common(1)[0][0]

    multipliers = [MULTIPLIERS.get(dress.suffix.lower().rstrip("."), 1) for dress in dresses]
    short = [place for place, factor in enumerate(multipliers) if factor > 1]
    # On every cell alike, K or M is a unit: kelvin, or moles. Beside another size that it fits with, it multiplies.
    is_abbreviated = known.abbreviated or len({multipliers[place] for place in short}) > 1
    if short and not is_abbreviated:
        plain = [place for place, dress in enumerate(dresses) if not dress.suffix]
        is_abbreviated = bool(sign and known.unit == sign) or _middle(sizes(short)) * multipliers[
            short[0]
        ] < 100 * _middle(sizes(plain))

    factors, units = np.ones(len(dresses)), []
    for place, dress in enumerate(dresses):
        if dress.suffix in HUNDREDTHS.get(sign, ()) and not dress.sign:
            factors[place], dress = 0.01, Dress(sign)
        elif dress.suffix == " p" or (is_abbreviated and place in short):
            factors[place], dress = multipliers[place], Dress(dress.sign)
        units.append(dress.sign + dress.suffix)

    unit = _usual_unit(units, counts, sign) if known.unit is None else known.unit
    # Only among unfamiliar cells is a bare number suspect, as 500 is beside 5 kg.
    may_be_bare = known.unit is not None or unit in ("", sign)
    allowed = {_key(unit), *([""] if may_be_bare else [])}
    if known.unit == "":  # the name may give the unit, and a currency's sign is often only a cell format
        named = re.findall(r"[^\s_,()\[\]]+", re.sub("(?i)percent|pct", "%", name).replace("%", " % "))
        allowed |= {*map(_key, named), _key(sign.strip("%"))}
    factors[[_key(own) not in allowed for own in units]] = np.nan

    note = ""
    if unit == "%" and counts[0]:
        shown, bare = sizes([place for place, own in enumerate(units) if own == "%"]), sizes([0])
        are_small = len(bare) and bare.max() <= 1 and bare.min() < 1
        # A workbook holds every percentage as a fraction, whichever cells show it as one.
        if _middle(shown) > 10 * _middle(bare) or (are_small and (is_stored or shown.min(initial=np.inf) >= 1)):
            is_sure = len(shown) or (is_stored and known.percent_as_fraction)  # else 0.04 may be 4% or 0.04%
            factors[0], note = (100, "has fractions for percentages: 0.08 is read as 8%") if is_sure else (np.nan, "")

    if (factors != 1).any():
        scaled = values * factors[worn]
        values = np.where((values == 0) & (worn == 0), 0, np.where(factors[worn] == 1, values, _tidy(scaled)))
    rivals = [own for own in dict.fromkeys(units) if UNIT.fullmatch(own)]
    is_mixed = known.unit is None and not unit and len(rivals) > 1 and 2 * counts[0] < counts.sum()
    written = ColumnFormat(unit, abbreviated=is_abbreviated)
    return Column(values, written, doubt="units" if is_mixed else "", example=int(np.argmax(worn > 0)), note=note)


def _middle(values: np.ndarray) -> float:
    return float(np.median(values)) if len(values) else np.nan


def _usual_unit(units: list[str], counts: np.ndarray, sign: str) -> str:
    """A currency, or the unit of nearly every cell."""
    tally = Counter[str]()
    for unit, count in zip(units, counts, strict=True):
        tally[_key(unit)] += count * bool(unit)
    key, count = tally.most_common(1)[0]
    unit = next(unit for unit in units if _key(unit) == key)
    return unit if unit == sign or count > 0.7 * counts.sum() else ""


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
        ends = [end for end, code in ((low, NEGATIVE_CODE), (high, POSITIVE_CODE)) if code.fullmatch(f"{end:.10g}")]
        if not (found := [end for end in ends if _stands_apart(end, values)]):
            break
        codes += found
        values = values[~np.isin(values, found)]
    return codes


def _stands_apart(code: float, values: np.ndarray) -> bool:
    others = values[:: 1 + len(values) // 10_000]
    others = others[~np.isnan(others) & (others != code) & (others != -999)]
    if len(others) < 3:
        return False
    gap, spread = np.abs(others - code).min(), np.ptp(others)
    if code < 0:
        return bool(gap > 2 * spread or (others.min() >= 0 and (code <= -777 or gap > spread / 2)))
    # 999 is also a price, and a lone one may be a true outlier.
    is_price = np.mean(np.floor(others) % 10 == 9) > 0.5
    return bool(gap > 8 * spread and not is_price and (code > 9_000 or np.count_nonzero(values == code) > 1))
