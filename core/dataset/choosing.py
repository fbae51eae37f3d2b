"""Which columns a fit uses when none is named, and why it leaves the others out."""

import re

import numpy as np
import pandas as pd

from core.tables import Table, column_kind

SAMPLE_ROWS = 20_000
MANY = 10  # levels; fewer are kinds of thing sooner than individuals
_ID_NAME = re.compile(r"(?:^|[\s_.-])(?:id|uid|uuid|code|key)$|(?-i:[a-z]I[dD])$|^id[\s_.]|代码|编号", re.IGNORECASE)
_COUNTER_NAME = re.compile(
    r"(?:^|[\s_.])(?:rank|ranking|no\.?|nr\.?|#)$|^unnamed|^column \d+$"
    r"|^(?:index|idx|row|rownames?|row[\s_]?(?:number|num|no)|obs|s\.?no\.?|序号)$",
    re.IGNORECASE,
)
_SPREAD_NAME = re.compile(r"(?<![a-z])(?:sd|sem?|std?[ ._]?(?:dev|err(?:or)?)|std)(?![a-z])", re.IGNORECASE)
_INDIVIDUAL_NAME = re.compile(
    r"(?:subj(?:ect)?|patient|participant|person|individual|animal|mouse|rat|chick|donor|volunteer|respondent|student"
    r"|customer|user|employee|household|specimen|proband)[\s_.-]*(?:id|no\.?|nr\.?|num(?:ber)?|code|#)?",
    re.IGNORECASE,
)


def choose_features(table: Table, target: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Every other column that a fit can use, and a note on each that is left out.

    A column that reads two ways is kept, so that the fit says so and does not pass over it.
    """
    frame = table.frame
    needed = frame[target].count() / 2
    causes = {
        name: "" if name in table.doubts else _cause(name, frame[name], target, needed)
        for name in frame
        if name != target
    }
    # A poor column is better than none: 1…6 beside a price is a size, not a row number.
    chosen = [name for name in causes if not causes[name]]
    chosen = chosen or [name for name in causes if column_kind(frame[name]) != "text" and frame[name].count()]
    return tuple(chosen), tuple(f"{name!r} was left out: {causes[name]}." for name in causes if name not in chosen)


def id_columns(table: Table) -> tuple[str, ...]:
    """The columns that name an individual, such as a patient, who has several rows."""
    named = (name for name in table.frame if _is_id_name(name) and not re.search("(?i)code$", name))
    samples = {name: table.frame[name].head(SAMPLE_ROWS).dropna() for name in named}
    return tuple(
        name
        for name, cells in samples.items()
        if holds_ids(name, cells) and (3 if _INDIVIDUAL_NAME.fullmatch(name) else MANY) <= cells.nunique() < len(cells)
    )


def holds_ids(name: str, column: pd.Series) -> bool:
    """It takes both a name and values like an id's: `pipe ID` may be a diameter, and `NO` a gas."""
    if not (_is_id_name(name) or _COUNTER_NAME.search(name)) or column_kind(column) == "date":
        return False
    cells, is_individual = column.head(SAMPLE_ROWS).dropna(), bool(_INDIVIDUAL_NAME.fullmatch(name))
    if column_kind(column) != "number":  # a subject may be Physics, and a few product codes are a category
        levels = pd.Series(cells.unique()).astype("str")
        is_many = bool(re.search("(?i)id", name)) and _is_id_name(name) and len(levels) >= MANY
        return bool((is_individual or is_many) and levels.str.contains(r"\d").mean() > 0.5)
    values = cells.to_numpy(float)
    if not len(values) or (values % 1).any() or values.min() < 0:
        return False
    if name.startswith("column "):  # with no name to go by, only an unbroken count
        return bool((np.diff(values) == 1).all())
    levels = np.unique(values)
    is_dense = len(levels) > 2 and np.median(np.diff(levels)) == 1
    is_distinct = len(levels) >= 0.95 * len(values)
    if _is_id_name(name):
        is_code = name.lower().endswith("code") or levels[0] >= 1_000 or (is_distinct and len(levels) >= 3 * MANY)
        return bool(is_individual or is_dense or is_code)
    return bool(is_distinct and (is_dense or levels[-1] <= 1.5 * len(column)))


def _is_id_name(name: str) -> bool:
    return bool(_ID_NAME.search(name) or _INDIVIDUAL_NAME.fullmatch(name))


def _holds_errors_of(target: str, name: str, column: pd.Series) -> bool:
    """`SD`, or `yield SD` beside `yield` or `yield mean`. Another column's SD may well be a feature."""
    if not (found := _SPREAD_NAME.search(name)) or name == "Se" or column_kind(column) != "number":
        return False
    subject = (name[: found.start()] + name[found.end() :]).strip(" _.-()±").lower()
    return target.lower().startswith(subject) and column.min() >= 0 and column.head(SAMPLE_ROWS).nunique() > 2


def _cause(name: str, column: pd.Series, target: str, needed: float) -> str:
    filled = column.count()
    if not filled:
        return "it is empty"
    if holds_ids(name, column):
        return "it holds ids or row numbers"
    if _holds_errors_of(target, name, column):
        return "it holds the target's errors, which can weight the rows"
    if column_kind(column) == "text":
        return "it is text that seldom repeats"
    return f"only {filled:,} of its {len(column):,} cells have a value" if filled < needed else ""
