"""Predictions for a user's rows: in their order, beside their columns, with doubtful ones flagged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.dataset.features import as_numbers, is_empty
from core.limits import LOCAL, Limits
from core.model.intervals import LEVEL, bands, critical_value
from core.model.model import Model
from core.objective.metrics import AnyScores, Scores
from core.support.arrays import Floats
from core.support.wording import counted, figure
from core.tables import NewRows, find_column, level_codes, read_new_rows
from core.tables.reader import Source
from core.tables.table import Dialect, SkippedLine


@dataclass(frozen=True, eq=False)
class Predictions:
    """The added columns are worked out for a block of rows at a time, since they may be far larger than the file."""

    cells: pd.DataFrame  # the user's columns
    added: Callable[[slice], Mapping[str, Any]]  # for those rows, all but the flag
    flags: pd.Categorical
    scores: AnyScores | None = None  # where the rows have the target
    rows_scored: int = 0
    dialect: Dialect = field(default_factory=Dialect)
    skipped: tuple[SkippedLine, ...] = ()  # lines of the file that are no rows, such as titles and totals
    notes: tuple[str, ...] = ()

    @classmethod
    def beside(
        cls, rows: NewRows, added: Callable[[slice], Mapping[str, Any]], flags: pd.Categorical, **more: Any
    ) -> "Predictions":
        """For the rows of a file."""
        about: dict[str, Any] = {"dialect": rows.dialect, "skipped": rows.skipped, "notes": rows.notes} | more
        return cls(rows.cells, added, flags, **about)

    def __len__(self) -> int:
        return len(self.cells)

    def block(self, rows: slice) -> pd.DataFrame:
        added, cells = {**self.added(rows), "flag": self.flags[rows]}, self.cells.iloc[rows]
        return cells.rename(columns={name: _free_name(name, cells) for name in added if name in cells}).assign(**added)

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.block(slice(None))

    @property
    def flagged(self) -> int:
        return int((self.flags != "").sum())

    @property
    def summary(self) -> str:
        parts = [f"{counted(len(self), 'row')}, {self.flagged:,} flagged.", *self.notes]
        if self.scores:
            shown = self.scores.as_shown()
            names = [name for name in ("RMSE", "MAE", "R²", "Accuracy", "Log loss") if name in shown]
            figures = ", ".join(f"{name} {figure(shown[name])}" for name in names)
            parts.append(f"On the {self.rows_scored:,} that have the target: {figures}.")
        return " ".join(parts)


def predict_file(
    model: Model, source: Source, *, level: float = LEVEL, limits: Limits = LOCAL, **options: Any
) -> Predictions:
    """The options are those of `read_table`. The user's cells come back exactly as they were written."""
    features = {feature.name: (feature.kind, feature.format) for feature in model.features}
    target = {model.target: ("category" if model.labels else "number", model.target_format)}
    return predict_new_rows(model, read_new_rows(source, features, target, limits=limits, **options), level)


def predict_new_rows(model: Model, rows: NewRows, level: float = LEVEL) -> Predictions:
    frame = rows.frame
    x = model.encode(frame)
    for feature, values in zip(model.features, x, strict=True):
        values[rows.unreadable[feature.name] | ~rows.is_data] = np.nan  # only an empty cell is filled
    predicted = model.evaluate(x)
    scores, scored = _score(model, frame, predicted)
    flags = _flags(model, frame, x, predicted)
    return Predictions.beside(rows, _added(model, x, predicted, level), flags, scores=scores, rows_scored=scored)


def predict_rows(model: Model, frame: pd.DataFrame, level: float = LEVEL) -> Predictions:
    x = model.encode(frame)
    predicted = model.evaluate(x)
    flags = _flags(model, frame, x, predicted)
    return Predictions(frame, _added(model, x, predicted, level), flags, *_score(model, frame, predicted))


def _added(model: Model, x: Floats, predicted: Floats, level: float) -> Callable[[slice], dict[str, Any]]:
    critical_value(None, level)  # refuses a bad level before any row is written

    def added(rows: slice) -> dict[str, Any]:
        own = predicted[..., rows]
        columns = {"prediction": model.labelled(own) if model.labels else own}
        if model.labels:
            probabilities = model.loss.probabilities(own)
            columns |= {f"probability_{label}": probabilities[model.labels.index(label)] for label in model.classes}
        found = bands(model, x[:, rows], level)
        for name, band in (("prediction", found.prediction), ("confidence", found.confidence)):
            if band is not None:
                columns |= {f"{name}_low": band[0], f"{name}_high": band[1]}
        return columns

    return added


def _free_name(name: str, table: pd.DataFrame) -> str:
    return _free_name(f"{name} (input)", table) if name in table else name


def _flags(model: Model, frame: pd.DataFrame, x: Floats, predicted: Floats) -> pd.Categorical:
    """Rows share few combinations of faults, so each row gets a number and each number its text."""
    codes, texts = np.zeros(len(frame), dtype=np.int32), [""]

    def flag(rows: np.ndarray, fault: str) -> None:
        if rows.any():
            places, earlier = pd.factorize(codes[rows])
            codes[rows] = len(texts) + places
            texts.extend([f"{texts[code]}{'; ' if code else ''}{fault}" for code in earlier])

    frame = frame.rename(columns=str)
    for feature, values in zip(model.features, x, strict=True):
        column, is_absent = frame[find_column(list(frame.columns), feature.name)], ~np.isfinite(values)
        is_filled, is_odd = ~is_empty(column), np.zeros(len(values), bool)
        if feature.is_category:
            is_known = level_codes(column, feature.levels + feature.pooled) >= 0  # NA may be a level
            is_filled, is_odd = is_filled | is_known, is_filled & ~is_known
            flag(is_odd, f"unseen category in {feature.name}")
        elif feature.log:
            is_odd = as_numbers(column) <= 0
            flag(is_odd, f"no logarithm of {feature.name}")
        unit = feature.kind == "number" and feature.format.unit
        flag(is_absent & ~is_odd, f"missing or unreadable {feature.name}{f' (in {unit})' if unit else ''}")
        flag(~is_absent & ~is_filled, f"filled in {feature.name}")
        if not feature.is_category:
            flag((values < feature.low) | (values > feature.high), f"outside the training range of {feature.name}")
    flag(np.isfinite(x).all(axis=0) & np.isnan(np.atleast_2d(predicted)[0]), "the curve has no value here")
    return pd.Categorical.from_codes(codes, texts)


def _score(model: Model, frame: pd.DataFrame, predicted: Floats) -> tuple[AnyScores | None, int]:
    if model.target not in frame:
        return None, 0
    if model.labels:
        classes = level_codes(frame[model.target], model.loss.classes)
        actual = np.where(classes < 0, np.nan, classes)
    else:
        actual = as_numbers(frame[model.target])
    known = np.isfinite(actual + np.atleast_2d(predicted)[0])
    if not known.any():
        return None, 0
    if model.labels:
        return model.loss.scores(predicted[..., known], actual[known], None), int(known.sum())
    return Scores.of_rows(predicted[known], actual[known], centred=model.settings.intercept), int(known.sum())
