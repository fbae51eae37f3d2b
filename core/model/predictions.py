"""Predictions for a user's rows: in their order, beside their columns, with doubtful ones flagged."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.dataset.features import as_numbers
from core.errors import InputError
from core.limits import LOCAL, Limits
from core.model.intervals import LEVEL, bands
from core.model.model import Model
from core.objective.metrics import Scores
from core.support.arrays import Floats
from core.support.wording import counted, figure
from core.tables import SkippedLine, Table, find_column, read_cells, read_table


@dataclass(frozen=True, eq=False)
class Predictions:
    table: pd.DataFrame  # the user's columns, then prediction, the intervals and flag
    flagged: int
    scores: Scores | None  # where the rows have the target
    rows_scored: int
    skipped: tuple[SkippedLine, ...] = ()  # lines of the file that are no rows, such as titles and totals

    @property
    def summary(self) -> str:
        parts = [f"{counted(len(self.table), 'row')}, {self.flagged:,} flagged."]
        if self.skipped:
            named = ", ".join(f"line {each.line} ({each.reason})" for each in self.skipped[:5])
            parts.append(f"Skipped: {named}{' and more' if len(self.skipped) > 5 else ''}.")
        if scores := self.scores:
            parts.append(
                f"On the {self.rows_scored:,} that have the target: RMSE {figure(scores.rmse)}, "
                f"MAE {figure(scores.mae)}, R² {figure(scores.r2)}."
            )
        return " ".join(parts)


def predict_file(
    model: Model, source: str | Path | bytes, *, level: float = LEVEL, limits: Limits = LOCAL, **options: Any
) -> Predictions:
    """The options are those of `read_table`. The user's cells come back exactly as they were written."""
    kinds = {feature.name: feature.kind for feature in model.features} | dict(options.get("kinds") or ())
    options["kinds"] = tuple(kinds.items())
    table = read_table(source, limits=limits, **options)
    frame, cells = table.frame, read_cells(source, limits=limits, **options)
    if frame.shape[1] == 1:
        frame, cells = (_with_empty_lines(each, table) for each in (frame, cells))
    return replace(predict_rows(model, frame, level, shown=cells), skipped=table.skipped)


def _with_empty_lines(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """In a lone column an empty line is a missing value. Without it, later predictions would stand a row too high."""
    lines = pd.Index(table.lines)
    every = pd.RangeIndex(lines[0], lines[-1] + 1).difference([each.line for each in table.skipped])
    double_spaced = len(lines) > 2 and bool((np.diff(lines) == 2).all())
    if len(every) == len(lines) or double_spaced:
        return frame
    return frame.set_axis(lines).reindex(every).reset_index(drop=True)


def predict_rows(
    model: Model, frame: pd.DataFrame, level: float = LEVEL, shown: pd.DataFrame | None = None
) -> Predictions:
    frame = _with_model_names(model, frame)
    x = model.encode(frame)
    predicted, widths = model.evaluate(x), bands(model, x, level)
    added: dict[str, Any] = {"prediction": predicted}
    for name, width in (("prediction", widths.prediction), ("confidence", widths.confidence)):
        if width is not None:
            added |= {f"{name}_low": width[0], f"{name}_high": width[1]}
    added["flag"] = flags = _flags(model, frame, x)
    table = frame if shown is None else shown
    table = table.rename(columns={name: _free_name(name, table) for name in added if name in table}).assign(**added)
    return Predictions(table, int((flags != "").sum()), *_score(model, frame, predicted))


def _with_model_names(model: Model, frame: pd.DataFrame) -> pd.DataFrame:
    """A file with no header and one column per feature can only mean the features, in order."""
    names = [feature.name for feature in model.features]
    if list(frame.columns) == [f"column {number}" for number in range(1, len(names) + 1)]:
        for name in frame.columns:
            find_column(list(frame.columns), name)
        return frame.set_axis(names, axis="columns")
    try:
        for name in names:
            find_column(list(frame.columns), name)
    except InputError as error:
        raise InputError(f"The model needs the columns {', '.join(map(repr, names))}. {error}") from error
    return frame


def _free_name(name: str, table: pd.DataFrame) -> str:
    return _free_name(f"{name} (input)", table) if name in table else name


def _flags(model: Model, frame: pd.DataFrame, x: Floats) -> pd.Categorical:
    """Rows share few combinations of faults, so each row gets a number and each number its text."""
    codes, texts = np.zeros(len(frame), dtype=np.intp), [""]
    for feature, values in zip(model.features, x, strict=True):
        absent = ~np.isfinite(values)
        unseen = absent & frame[find_column(list(frame.columns), feature.name)].notna().to_numpy() & feature.is_category
        for rows, fault in (
            (absent & ~unseen, "missing or unreadable"),
            (unseen, "unseen category in"),
            (~absent & ((values < feature.low) | (values > feature.high)), "outside the training range of"),
        ):
            if rows.any():
                earlier, places = np.unique(codes[rows], return_inverse=True)
                codes[rows] = len(texts) + places
                texts += [f"{texts[code]}{'; ' if code else ''}{fault} {feature.name}" for code in earlier]
    return pd.Categorical.from_codes(codes, texts)


def _score(model: Model, frame: pd.DataFrame, predicted: Floats) -> tuple[Scores | None, int]:
    try:
        actual = as_numbers(frame[find_column(list(frame.columns), model.target)])
    except InputError:
        return None, 0
    known = np.isfinite(actual + predicted)
    if not known.any():
        return None, 0
    return Scores.of_rows(predicted[known], actual[known], centred=model.settings.intercept), int(known.sum())
