"""A target and a feature to show first."""

import re

import numpy as np
import pandas as pd

from core.dataset.choosing import holds_ids
from core.dataset.years import holds_time
from core.errors import InputError
from core.tables import Table, as_table, column_kind

SAMPLE_ROWS = 2_000
NEAR_COPY = 0.99  # |correlation| from which two columns may be the same thing twice
LEVELS_TO_SEE_A_BEND = 20
MOST_CLASSES = 10
MAX_TARGETS = 5  # tried in search of a feature that goes with one

QUANTITY_NAME = re.compile(r"^[xt]$|(?<![a-z])(?:age|day|week|month|hour|minute|time|dose|size)s?(?![a-z])", re.I)
TARGET_NAME = re.compile(r"y|target|response|output|outcome|label|survived|churn(?:ed)?|diagnosis", re.I)
CLASS_NAME = re.compile(r"species|class|variety|result", re.I)
TRAIT_NAME = re.compile(r"sex|gender|male|smok|treat|group|control|holiday|weekend|^ok$|valid|flag|^[ih]a?s[ _]", re.I)
OUTCOME_NAME = re.compile(
    r"(?<![a-z])(?:price|sales|revenue|gross|profit|charges|salary|quality|score|yield|count|demand|mpg|close)(?![a-z])"
    r"|收盘价|价格",
    re.IGNORECASE,
)
YES_OR_NO = ({"0", "1"}, {"no", "yes"}, {"n", "y"}, {"false", "true"}, {"fail", "pass"})


def suggest_columns(data: Table | pd.DataFrame) -> tuple[str, str]:
    """(target, feature): the outcome, and the number or date that best explains it without repeating it."""
    table = as_table(data)
    frame = table.frame
    if len(frame) < 2:
        raise InputError(
            f"The table has {'only one row' if len(frame) else 'no rows'}. A fit needs at least two: add rows."
        )
    # At random, since even steps can fall in with a cycle in the data.
    rows = np.random.default_rng(0).choice(len(frame), min(len(frame), SAMPLE_ROWS), replace=False)
    sample = frame.iloc[np.sort(rows)]
    classes = _class_column(sample)
    if not table.doubts and (pair := _pair_of_labels(sample, classes)):
        return pair
    numbers = _usable_columns(table, sample, classes)
    names = list(numbers)
    is_time = {name: column_kind(frame[name]) == "date" or holds_time(name, numbers[name]) for name in names}
    targets = [name for name in reversed(names) if column_kind(frame[name]) != "date"]
    if not targets:
        raise InputError("Only dates are left to fit, and the target must be a number or a class. Add such a column.")

    def promise(name: str) -> tuple[bool, bool, bool, bool, int]:
        # Tables usually end with their result; but of several columns named like one, the first is the main one.
        is_named, is_outcome = bool(TARGET_NAME.fullmatch(name)), bool(OUTCOME_NAME.search(name))
        is_varied = _levels(numbers[name]) > 2 or name == classes
        return is_named, not is_time[name], is_varied, is_outcome, -names.index(name) * is_outcome

    targets.sort(key=promise, reverse=True)
    ranks = pd.DataFrame(numbers).rank()
    for target in targets[:MAX_TARGETS]:
        others = (name for name in names if name != target and column_kind(frame[name]) != "category")
        if partners := [name for name in others if _vary_together(numbers[name], numbers[target])]:
            strength = ranks[partners].corrwith(ranks[target]).abs()
            # A valley or a hill has no trend, but follows the distance from the middle.
            varied = ranks[[name for name in partners if _levels(numbers[name]) >= LEVELS_TO_SEE_A_BEND]]
            strength = strength.combine((varied - varied.mean()).abs().corrwith(ranks[target]).abs(), np.fmax)
            appeal = {name: _appeal(name, target, strength[name], is_time[name], numbers[name]) for name in partners}
            return target, max(partners, key=appeal.__getitem__)
    return targets[0], next(name for name in names if name != targets[0])


def _class_column(sample: pd.DataFrame) -> str | None:
    """A column of classes that is named as the outcome, or that ends the table and holds yes and no."""
    last = sample.columns[-1]
    for name in (*filter(TARGET_NAME.fullmatch, sample.columns), last):
        if column_kind(sample[name]) in ("category", "number") and 2 <= sample[name].nunique() <= MOST_CLASSES:
            levels = {str(level).lower().removesuffix(".0") for level in sample[name].dropna().unique()}
            is_answer = levels in YES_OR_NO and not TRAIT_NAME.search(name)
            if is_answer or TARGET_NAME.fullmatch(name) or CLASS_NAME.fullmatch(name):
                return str(name)
    return None


def _pair_of_labels(sample: pd.DataFrame, classes: str | None) -> tuple[str, str] | None:
    """Without two columns of numbers or dates, as in a survey: the outcome, and the first other column."""
    counts = {name: sample[name].nunique() for name in sample}
    measured = [name for name in sample if counts[name] > 1 and column_kind(sample[name]) in ("number", "date")]
    most = min(MOST_CLASSES, len(sample) / 3)
    labels = [name for name in sample if column_kind(sample[name]) == "category" and 2 <= counts[name] <= most]
    usable = [name for name in sample if name in (*measured, *labels)]
    if len({*measured, classes} - {None}) > 1 or len(usable) < 2:
        return None
    target = classes or next(name for name in reversed(usable) if column_kind(sample[name]) != "date")
    return target, next(name for name in (*measured, *labels) if name != target)


def _levels(values: np.ndarray) -> int:
    return len(np.unique(values[~np.isnan(values)]))


def _vary_together(first: np.ndarray, second: np.ndarray) -> bool:
    both = ~np.isnan(first) & ~np.isnan(second)
    return _levels(first[both]) > 1 and _levels(second[both]) > 1


def _appeal(name: str, target: str, strength: float, is_time: bool, values: np.ndarray) -> tuple[float, ...]:
    levels = _levels(values)
    words, target_words = (set(re.findall(r"[^\W\d_]{4,}", title.lower())) for title in (name, target))
    is_sibling = bool(OUTCOME_NAME.search(" ".join(words & target_words)))  # domestic gross, for worldwide gross
    is_copy = (strength >= NEAR_COPY or is_sibling) and not is_time
    return name.lower() == "x", not is_copy, levels > 2, strength + 0.2 * is_time - 0.2 * (levels < 10)


def _usable_columns(table: Table, sample: pd.DataFrame, classes: str | None) -> dict[str, np.ndarray]:
    """Each column that varies and is a measurement, a date or the classes, as floats. There are two or more."""
    usable = (name for name in sample if name == classes or column_kind(sample[name]) in ("number", "date"))
    filled = {name: values for name in usable if _levels(values := _floats(sample[name]))}
    varying = {name: values for name, values in filled.items() if _levels(values) > 1}
    if len(varying) < 2:
        raise InputError(next(iter(table.doubts.values()), None) or _nothing_to_fit(list(filled), list(varying)))

    def counts_rows(name: str) -> bool:
        """0, 1, 2… or 1, 2, 3…, perhaps with a few rows deleted or sorted another way."""
        values = varying[name]
        is_whole = (values % 1 == 0) & (values >= 0) & (values <= 1.1 * len(table.frame))
        is_count = is_whole.all() and _levels(values) == len(values)
        return bool(is_count) and column_kind(sample[name]) == "number" and not QUANTITY_NAME.search(name)

    # Each test gives way where it would leave no pair: 1…6 beside a price is a size, not a row number.
    for is_unsuitable in (
        lambda name: holds_ids(name, table.frame[name]),
        lambda name: np.isnan(varying[name]).mean() > 0.5,
        counts_rows,
    ):
        for name in list(filter(is_unsuitable, varying)):
            if len(varying) > 2:
                del varying[name]
    return varying


def _nothing_to_fit(filled: list[str], varying: list[str]) -> str:
    if not filled:
        return "The table has no column of numbers. Check the separator, the decimal mark and the header line."
    if len(filled) == 1:
        return (
            f'Only the column "{filled[0]}" holds numbers or dates, and a fit needs a target and a feature. '
            "Add a column, or check the separator and the decimal mark."
        )
    constant = ", ".join(f'"{name}"' for name in [name for name in filled if name not in varying][:5])
    return (
        f"A fit needs a target and a feature that both vary, but every row has the same value in {constant}. "
        "Add rows with other values, or a column that is not constant."
    )


def _floats(series: pd.Series) -> np.ndarray:
    if column_kind(series) == "date":
        series = (series - series.min()) / pd.Timedelta(days=1)
    elif column_kind(series) == "category":
        series = pd.Series(pd.factorize(series)[0]).replace(-1, np.nan)
    values = series.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)
