"""Which columns put the rows in time order."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from core.dataset.features import Feature, as_numbers
from core.dataset.serial import has_serial_errors, is_one_wave, repeating_period
from core.dataset.years import holds_time
from core.settings import AUTO, Settings
from core.support.arrays import Floats
from core.tables import column_kind

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# A column that divides the years or the dates of another: its name, and the range of its values.
_DIVISIONS = {
    "month": (re.compile(r"(?<![a-z])(?:month|mon|mo|mn?th|monat|mois|mes|mese|maand)(?![a-z])|月", re.I), 1, 12),
    "quarter": (re.compile(r"(?<![a-z])(?:quarter|qtr|q|quartal|trimestre)(?![a-z])|季", re.I), 1, 4),
    "day": (re.compile(r"^(?:day|dy|tag|jour|d[ií]a|日)$", re.I), 1, 31),
    "hour": (re.compile(r"^(?:hour|hr|stunde|heure|hora)$", re.I), 0, 24),
}
_COUNTER_NAME = re.compile(
    r"^t$|(?<![a-z])(?:time|step|period|tick|second|minute|hour|day|week|month|quarter|year)s?(?![a-z])", re.I
)
# How many steps of a counter with such a name make each season.
_PERIODS = {
    "hour": {"day": 24.0, "week": 168.0},
    "day": {"week": 7.0, "year": 365.25},
    "week": {"year": 52.18},
    "month": {"year": 12.0},
    "quarter": {"year": 4.0},
}
_FEWEST_REPEATED_MOMENTS = 16
_MOST_LABELS_OF_A_PANEL = 2
MOST_OTHER_FEATURES = 5  # beside time, in a series


def time_columns(
    frame: pd.DataFrame, target: str, features: tuple[str, ...], usable: np.ndarray, settings: Settings
) -> tuple[str, ...]:
    """The column that tells the time and those that divide it, such as a year and a month. Or none.

    `usable` is true for each row in use.
    """
    kinds = {name: column_kind(frame[name]) for name in features}
    numeric = [name for name, kind in kinds.items() if kind == "number"]
    dates = [name for name, kind in kinds.items() if kind == "date"]
    if settings.groups == "none" and settings.curve == "polynomial":
        # The textbook's validation goes by what a column holds, and never by how the rows behave.
        return tuple(dates or _years(frame, numeric, alone=len(numeric) == 1))[:1]

    rows = frame if usable.all() else frame.loc[usable, [target, *features]]
    is_asked_for = settings.curve == "seasonal" or settings.season not in (AUTO, "none")
    if first := dates or _years(rows, numeric, alone=len(numeric) == 1):
        names = _with_divisions(rows, first[0], features)
        if len(features) - len(names) > MOST_OTHER_FEATURES and not (is_asked_for or settings.cv == "forward"):
            names = names[:1]  # only a trend with seasons reads several columns as one time
        others = [name for name in features if name not in names]
        is_time = is_asked_for or settings.cv == "forward" or _is_series(rows, target, names, others)
        return names if is_time else ()
    counters = [name for name in numeric if _COUNTER_NAME.search(name)]
    if is_asked_for:
        return tuple(counters or numeric)[:1]
    if len(features) == 1 and numeric and _counts_steps(rows, target, numeric[0], is_named=bool(counters)):
        return features
    return ()


def moments(frame: pd.DataFrame, names: tuple[str, ...]) -> np.ndarray:
    """For each row, a value that sorts as time does."""
    if len(names) == 1:
        return frame[names[0]].to_numpy()
    keys = _numbers(frame[names[0]])
    for name in names[1:]:
        keys = keys * 32 + _places(frame[name])
    return keys


def division_of(name: str, levels: Iterable[object] = ()) -> str:
    """What a column would count if it divided time: month, quarter, day, hour, or nothing."""
    spellings = [str(level).strip().lower() for level in levels]
    if spellings and all(text[:3] in MONTHS for text in spellings):
        return "month"
    if spellings and all(re.fullmatch("q[1-4]", text) for text in spellings):
        return "quarter"
    return next((division for division, (pattern, _, _) in _DIVISIONS.items() if pattern.search(name)), "")


def is_counter(feature: Feature) -> bool:
    """Whether its name says that it counts time."""
    return feature.kind == "number" and bool(_COUNTER_NAME.search(feature.name))


def counter_periods(name: str) -> dict[str, float]:
    """The seasons that a step counter's name suggests, each with its number of steps."""
    words = re.findall("[a-z]+", name.lower())
    return next((periods for unit, periods in _PERIODS.items() if unit in words or f"{unit}s" in words), {})


def place_of(level: object) -> float:
    """7 for July or "07", and 3 for Q3."""
    text = str(level).strip().lower()
    if text[:3] in MONTHS:
        return MONTHS.index(text[:3]) + 1.0
    return float(found[1]) if (found := re.fullmatch(r"[qm]?(\d\d?)", text)) else np.nan


def _years(frame: pd.DataFrame, numeric: list[str], alone: bool) -> list[str]:
    return [name for name in numeric if holds_time(name, as_numbers(frame[name]), alone)]


def _numbers(column: pd.Series) -> Floats:
    if column_kind(column) == "date":
        return (column.to_numpy() - np.datetime64(0, "D")) / np.timedelta64(1, "D")
    return as_numbers(column)


def _places(column: pd.Series) -> Floats:
    if column_kind(column) == "number":
        return as_numbers(column)
    codes, levels = pd.factorize(column)
    return np.array([*map(place_of, levels), np.nan])[codes]


def _with_divisions(rows: pd.DataFrame, first: str, features: tuple[str, ...]) -> tuple[str, ...]:
    if len(features) == 1:
        return (first,)
    found: dict[str, str] = {}
    for name in features:
        kind = column_kind(rows[name])
        division = division_of(name, rows[name].dropna().unique()[:40] if kind in ("category", "text") else ())
        if division and name != first and kind != "date":
            _, low, high = _DIVISIONS[division]
            if np.isin(_places(rows[name]), np.arange(low, high + 1)).all():
                found.setdefault(division, name)
    values = _numbers(rows[first])
    if np.any(values % 1):
        return (first,)
    ways: list[tuple[str, ...]]
    if column_kind(rows[first]) == "date":
        ways = [("hour",)]
    else:
        ways = [("month", "day", "hour"), ("month", "day"), ("month",), ("quarter",)] if np.all(values < 1e4) else []
    divisions = next((way for way in ways if found.keys() >= set(way)), ())
    return (first, *(found[division] for division in divisions))


def _is_series(rows: pd.DataFrame, target: str, names: tuple[str, ...], others: list[str]) -> bool:
    """Sales by date are a series, and so are those of each shop. Houses with their size and date of sale are not."""
    keys = moments(rows, names) if len(names) > 1 else _numbers(rows[names[0]])
    if not others and len(pd.unique(keys[:1_000])) >= _FEWEST_REPEATED_MOMENTS:
        return True
    distinct = len(pd.unique(keys))
    if distinct < min(_FEWEST_REPEATED_MOMENTS, len(rows)):
        return False
    if not others:
        return True
    if distinct >= 0.9 * len(rows):
        order = np.argsort(keys, kind="stable")
        return _share_of_even_steps(keys[order]) >= 0.6 or _follows_on(as_numbers(rows[target])[order])
    labels = [name for name in others if column_kind(rows[name]) != "number"]
    if not 0 < len(labels) <= _MOST_LABELS_OF_A_PANEL or len(others) > MOST_OTHER_FEATURES:
        return False
    panel = rows[labels].assign(**{names[0]: keys})
    places = distinct * len(rows[labels].drop_duplicates())
    return len(rows) >= 0.8 * places and panel.duplicated().mean() < 0.02


def _counts_steps(rows: pd.DataFrame, target: str, name: str, is_named: bool) -> bool:
    """A dose or a decay is evenly spaced too, but its errors know nothing of each other."""
    steps = as_numbers(rows[name])
    if not is_named and np.any(steps[:1_000] % 1):
        return False
    if len(pd.unique(steps[:1_000])) < len(steps[:1_000]):
        return False
    order = np.argsort(steps, kind="stable")
    gaps = np.diff(steps[order])
    if len(gaps) < 2 or gaps.min() == 0 or not (is_named or gaps.min() == 1):
        return False
    if _share_of_even_steps(steps[order]) < 0.6:
        return False
    y = as_numbers(rows[target])[order]
    if has_serial_errors(y):
        return True
    if not is_named or gaps.min() != 1:
        return False
    if periods := counter_periods(name):
        return bool(repeating_period(y, map(round, periods.values())))
    return bool(period := repeating_period(y)) and not is_one_wave(y, period)


def _share_of_even_steps(ordered: Floats) -> float:
    gaps = np.diff(ordered)
    usual = np.median(gaps)
    return float(np.mean(np.abs(gaps - usual) <= 0.12 * usual))  # months differ by a tenth


def _follows_on(y: Floats) -> bool:
    """Whether neighbours in time are much more alike than any two rows: von Neumann's ratio is 2 where they are not."""
    return len(y) >= _FEWEST_REPEATED_MOMENTS and bool(np.mean(np.diff(y) ** 2) < y.var())
