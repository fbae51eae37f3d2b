"""What a table holds, and which of its rows a fit leaves out."""

import numpy as np
import pandas as pd

from core.dataset.columns import Columns, find_gaps
from core.dataset.features import as_numbers
from core.support.wording import counted, figure
from core.tables import column_kind

_MOST_LISTED = 1_000
_MOST_NAMED = 5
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


def left_out_rows(columns: Columns, excluded: tuple[int, ...] = (), most: int = _MOST_LISTED) -> pd.DataFrame:
    """The first rows that are not fitted, each with its line in the file and the reason."""
    table = columns.table
    reasons: dict[int, list[str]] = {row: ["excluded by you"] for row in excluded[:most]}
    positions = np.flatnonzero(columns.left_out)[:most]
    gaps = {name: find_gaps(table, name)[positions] for name in columns.needed}
    for place, row in enumerate(columns.table_rows(positions).tolist()):
        lacking = [(name, table.unreadable.get(name, {}).get(row)) for name in gaps if gaps[name][place]]
        said = [f"{name} is missing" if text is None else f"{name}: {text!r} cannot be read" for name, text in lacking]
        reasons[row] = said or ["its weight is 0"]
    rows = sorted(reasons)[:most]
    return pd.DataFrame(
        {"Line": [int(table.lines[row]) for row in rows], "Reason": ["; ".join(reasons[row]) for row in rows]}
    )


def left_out_note(columns: Columns) -> str:
    count = int(columns.left_out.sum())
    if not count:
        return ""
    listed = left_out_rows(columns, most=_MOST_NAMED).itertuples(index=False)
    named = ", ".join(f"line {line} ({reason})" for line, reason in listed)
    more = f" and {count - _MOST_NAMED:,} more" if count > _MOST_NAMED else ""
    return f"Left out {counted(count, 'row')}: {named}{more}."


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
