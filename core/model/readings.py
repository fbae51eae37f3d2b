"""A file of new rows, run the way that its columns call for: y from x, or x from readings of y."""

from dataclasses import replace
from typing import Any

from core.dataset.features import as_numbers
from core.errors import InputError
from core.limits import LOCAL, Limits
from core.model.calibration import are_readings, calibrate, recovery
from core.model.intervals import LEVEL
from core.model.model import Model
from core.model.predictions import Predictions, predict_file, predict_new_rows
from core.model.roots import why_not_one_x
from core.tables import NewRows, read_new_rows
from core.tables.reader import Source


class FromReadings(Predictions):
    """x from y."""


def predict_or_calibrate(
    model: Model,
    source: Source,
    inverse: bool | None = None,
    *,
    level: float = LEVEL,
    limits: Limits = LOCAL,
    **options: Any,
) -> Predictions:
    """With `inverse` None, the file decides, and a note says so. The options are those of `read_table`."""
    if inverse is False or (model.labels and not inverse):
        return predict_file(model, source, level=level, limits=limits, **options)
    x = {feature.name: (feature.kind, feature.format) for feature in model.features}
    y = {model.target: ("number", model.target_format)}

    def read_readings() -> NewRows:
        return read_new_rows(source, y, x, limits=limits, **options)

    feature, reason = model.features[0], why_not_one_x(model)
    if inverse and reason:
        raise InputError(reason)
    if inverse:
        return _calibrated(model, read_readings(), level)
    try:
        rows = read_new_rows(source, x, y, limits=limits, **options)
    except InputError as without_x:
        try:
            rows = read_readings()
        except InputError:
            raise without_x from None
        if all(name in rows.cells for name in x):
            raise  # x is there, and something else is wrong with it
        if reason:
            raise InputError(f"{without_x} If you meant x from y: {reason}") from None
        return _calibrated(model, rows, level, f"The file has {model.target!r} and no {feature.name!r}")
    if reason:
        return predict_new_rows(model, rows, level)

    given = rows.frame[feature.name]
    if list(rows.cells) == ["column 1"] and feature.kind == "number" and are_readings(model, as_numbers(given)):
        return _calibrated(model, read_readings(), level, f"The values look like readings of {model.target!r}")
    unknowns = (given.isna() & rows.frame[model.target].notna()).sum() if model.target in rows.frame else 0
    if unknowns and given.isna().all():
        return _calibrated(model, rows, level, f"The file's {feature.name!r} is empty")
    if unknowns:
        note = f"Some rows have {model.target!r} and no {feature.name!r}. To find theirs, ask for x from y (--inverse)."
        rows = replace(rows, notes=(*rows.notes, note))
    return predict_new_rows(model, rows, level)


def _calibrated(model: Model, rows: NewRows, level: float, because: str = "") -> Predictions:
    feature = model.features[0]
    found = calibrate(model, as_numbers(rows.frame[model.target]), level)
    columns = found.columns(feature)
    if feature.kind == "number" and feature.name in rows.frame and rows.frame[feature.name].notna().any():
        columns["recovery_percent"] = recovery(columns[feature.name], as_numbers(rows.frame[feature.name]))
    note = f"{feature.name!r} is found from each reading of {model.target!r}."
    return FromReadings.beside(
        rows,
        lambda part: {name: values[part] for name, values in columns.items()},
        found.flags,
        notes=(f"{because}, so {note}" if because else note, *rows.notes),
    )
