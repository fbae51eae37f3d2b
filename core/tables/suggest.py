"""A target and a feature to show first."""

import re

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables.frames import as_table
from core.tables.table import Table, column_kind
from core.tables.years import holds_time

SAMPLE_ROWS = 2_000
NEAR_COPY = 0.99  # |correlation| from which two columns may be the same thing twice
LEVELS_TO_SEE_A_BEND = 20
MAX_TARGETS = 5  # tried in search of a feature that goes with one

LABEL_NAME = re.compile(
    r"(?:^|[\s_.])(?:id|rank|ranking|code|zip|zipcode|postcode)$|(?-i:[a-z]I[dD])$|^id[\s_]|^unnamed|代码|编号"
    r"|^(?:index|idx|row|rownames?|row[\s_]?(?:number|num|no)|obs|no\.?|nr\.?|#|s\.? ?no\.?|serial no\.?|序号)$",
    re.IGNORECASE,
)
QUANTITY_NAME = re.compile(
    r"^[xt]$|(?<![a-z])(?:age|day|week|month|hour|minute|time|dose|size)s?(?![a-z])", re.IGNORECASE
)
TARGET_NAME = re.compile(r"^(?:y|target|response|output|outcome|label)$", re.IGNORECASE)
OUTCOME_NAME = re.compile(
    r"(?<![a-z])(?:price|sales|revenue|gross|profit|charges|salary|quality|score|yield|count|demand|mpg|close)(?![a-z])"
    r"|收盘价|价格",
    re.IGNORECASE,
)


def suggest_columns(data: Table | pd.DataFrame) -> tuple[str, str]:
    """(target, feature): a measured quantity, and the number or date that best explains it without repeating it."""
    frame = data.frame if isinstance(data, Table) else data
    numbers = _usable_columns(frame)
    names = list(numbers)
    is_time = {name: column_kind(frame[name]) == "date" or holds_time(str(name), numbers[name]) for name in names}
    targets = [name for name in reversed(names) if column_kind(frame[name]) == "number"]
    if not targets:
        raise InputError("Only dates are left to fit, and the target must be a number. Add a column of numbers.")

    def promise(name: str) -> tuple[bool, ...]:
        is_outcome = bool(OUTCOME_NAME.search(str(name)))
        is_varied = _levels(numbers[name]) > 2
        return bool(TARGET_NAME.match(str(name))), not is_time[name], is_varied, is_outcome

    # Tables usually end with their result; but of several columns named like one, the first is the main one.
    targets.sort(key=lambda name: (*promise(name), -names.index(name) if promise(name)[-1] else 0), reverse=True)
    ranks = pd.DataFrame(numbers).rank()
    for target in targets[:MAX_TARGETS]:
        partners = [name for name in names if name != target and _vary_together(numbers[name], numbers[target])]
        if partners:
            strength = ranks[partners].corrwith(ranks[target]).abs()
            # A valley or a hill has no trend, but follows the distance from the middle.
            varied = ranks[[name for name in partners if _levels(numbers[name]) >= LEVELS_TO_SEE_A_BEND]]
            strength = strength.combine((varied - varied.mean()).abs().corrwith(ranks[target]).abs(), np.fmax)
            return target, max(
                partners, key=lambda name: _appeal(name, target, strength[name], is_time[name], numbers[name])
            )
    return targets[0], next(name for name in names if name != targets[0])


def _levels(values: np.ndarray) -> int:
    return len(np.unique(values[~np.isnan(values)]))


def _vary_together(first: np.ndarray, second: np.ndarray) -> bool:
    both = ~np.isnan(first) & ~np.isnan(second)
    return _levels(first[both]) > 1 and _levels(second[both]) > 1


def all_features(frame: pd.DataFrame, target: str) -> tuple[str, ...]:
    """Every other column that a fit can use, bar ids, unnamed row numbers and mostly empty ones."""

    def is_label(name: str) -> bool:
        unnamed = re.fullmatch(r"column \d+", name) and column_kind(frame[name]) == "number"
        return bool(
            LABEL_NAME.search(name) or (unnamed and (np.diff(_floats(frame[name].head(SAMPLE_ROWS))) == 1).all())
        )

    others = [name for name in frame if name != target]
    usable = [name for name in others if column_kind(frame[name]) != "text"]
    filled = [name for name in usable if frame[name].count() >= frame[target].count() / 2] or usable
    # A column that could not be settled is kept, so that the fit says so and does not pass over it.
    unsettled = [name for name in others if name in as_table(frame).doubts]
    return tuple([name for name in filled if not is_label(name)] + unsettled or filled)


def _appeal(name: str, target: str, strength: float, is_time: bool, values: np.ndarray) -> tuple[float, ...]:
    levels = _levels(values)
    words, target_words = (set(re.findall(r"[^\W\d_]{4,}", str(title).lower())) for title in (name, target))
    is_sibling = bool(OUTCOME_NAME.search(" ".join(words & target_words)))  # domestic gross, for worldwide gross
    is_copy = (strength >= NEAR_COPY or is_sibling) and not is_time
    return str(name).lower() == "x", not is_copy, levels > 2, strength + 0.2 * is_time - 0.2 * (levels < 10)


def _usable_columns(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """A sample of each numeric or date column that varies and is a measurement, as floats. There are two or more."""
    if len(frame) < 2:
        raise InputError(
            f"The table has {'only one row' if len(frame) else 'no rows'}. A fit needs at least two: add rows."
        )
    positions = np.arange(len(frame))
    if len(frame) > SAMPLE_ROWS:  # at random, since even steps can fall in with a cycle in the data
        positions = np.sort(np.random.default_rng(0).choice(len(frame), SAMPLE_ROWS, replace=False))
    sample = frame.iloc[positions]
    numbers = {name: _floats(sample[name]) for name in frame if column_kind(sample[name]) in ("number", "date")}
    filled = {name: values for name, values in numbers.items() if not np.isnan(values).all()}
    varying = {name: values for name, values in filled.items() if np.nanmin(values) < np.nanmax(values)}
    if len(varying) < 2:
        raise _nothing_to_fit(frame, list(filled), list(varying))

    # Each test gives way where it would leave no pair: 1…6 beside a price is a size, not a row number.
    for is_unsuitable in (
        lambda name: bool(LABEL_NAME.search(str(name))),
        lambda name: np.isnan(varying[name]).mean() > 0.5,
        lambda name: (
            column_kind(frame[name]) == "number"
            and not QUANTITY_NAME.search(str(name))
            and _counts_rows(varying[name], positions)
        ),
    ):
        for name in [name for name in varying if is_unsuitable(name)]:
            if len(varying) > 2:
                del varying[name]
    return varying


def _nothing_to_fit(frame: pd.DataFrame, filled: list[str], varying: list[str]) -> InputError:
    if ambiguous := as_table(frame).doubts:
        return InputError(next(iter(ambiguous.values())))
    if not filled:
        return InputError(
            "The table has no column of numbers. Check the separator, the decimal mark and the header line."
        )
    if len(filled) == 1:
        return InputError(
            f'Only the column "{filled[0]}" holds numbers or dates, and a fit needs a target and a feature. '
            "Add a column, or check the separator and the decimal mark."
        )
    constant = ", ".join(f'"{name}"' for name in [name for name in filled if name not in varying][:5])
    return InputError(
        f"A fit needs a target and a feature that both vary, but every row has the same value in {constant}. "
        "Add rows with other values, or a column that is not constant."
    )


def _floats(series: pd.Series) -> np.ndarray:
    if column_kind(series) == "date":
        series = (series - series.min()) / pd.Timedelta(days=1)
    values = series.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def _counts_rows(values: np.ndarray, positions: np.ndarray) -> bool:
    """Whether the column is 0, 1, 2… or 1, 2, 3…, perhaps with a few rows deleted or sorted another way."""
    count = positions[-1] + 1
    is_whole = bool((values == np.round(values)).all())
    return is_whole and len(np.unique(values)) == len(values) and values.min() >= 0 and values.max() <= 1.1 * count
