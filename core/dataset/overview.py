"""What a table holds, and which of its rows a fit leaves out."""

import numpy as np
import pandas as pd

from core.dataset.features import as_numbers
from core.dataset.rows import Columns
from core.support.wording import figure
from core.tables import Table, column_kind

_MOST_LISTED = 1_000
_CORRELATION_ROWS = 5_000
_MOST_CORRELATED = 12
_MOST_LEVELS_CORRELATED = 6


def describe_columns(frame: pd.DataFrame) -> pd.DataFrame:
    lines = [(name, column_kind(column), _range(column), int(column.isna().sum())) for name, column in frame.items()]
    return pd.DataFrame(lines, columns=["Column", "Type", "Range", "Missing"])


def _range(column: pd.Series) -> str:
    kind = column_kind(column)
    if kind == "text" or not column.count():
        return ""
    if kind == "category":
        return ", ".join(map(str, column.astype("category").cat.categories))
    ends = column.min(), column.max()
    return " to ".join(figure(end, 6) if kind == "number" else str(end).removesuffix(" 00:00:00") for end in ends)


def left_out_rows(table: Table, columns: Columns, excluded: tuple[int, ...]) -> pd.DataFrame:
    """The first rows that are not fitted, each with its line in the file and the reason."""
    reasons: dict[int, list[str]] = {row: ["excluded by you"] for row in excluded[:_MOST_LISTED]}
    for name in (columns.target, *columns.features):
        texts = table.unreadable.get(name, {})
        for row in columns.frame.index[np.flatnonzero(columns.gaps(name))[:_MOST_LISTED]]:
            reason = f"{name}: {texts[row]!r} cannot be read" if row in texts else f"{name} is missing"
            reasons.setdefault(row, []).append(reason)
    rows = sorted(reasons)[:_MOST_LISTED]
    return pd.DataFrame(
        {"Line": [int(table.lines[row]) for row in rows], "Reason": ["; ".join(reasons[row]) for row in rows]}
    )


def correlations(frame: pd.DataFrame, target: str) -> pd.DataFrame:
    """Among the target and the numbers and levels that follow it most closely, on a sample of a large table."""
    if len(frame) > _CORRELATION_ROWS:
        frame = frame.iloc[np.random.default_rng(0).choice(len(frame), _CORRELATION_ROWS, replace=False)]
    numbers = pd.DataFrame({name: as_numbers(each) for name, each in frame.items() if column_kind(each) == "number"})
    for name, column in frame.items():
        if column_kind(column) == "category" and column.nunique() <= _MOST_LEVELS_CORRELATED:
            levels = pd.get_dummies(column, drop_first=column.nunique() == 2, dtype=float)
            numbers = numbers.assign(**{f"{name} = {level}": values.to_numpy() for level, values in levels.items()})
    if target not in numbers:
        return pd.DataFrame()
    with np.errstate(all="ignore"):
        closeness = numbers.drop(columns=target).corrwith(numbers[target]).abs().dropna()
    return numbers[[target, *closeness.nlargest(_MOST_CORRELATED - 1).index]].corr()
