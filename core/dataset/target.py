"""The column to predict: numbers, or classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.dataset.features import as_numbers
from core.errors import InputError
from core.limits import MAX_CLASSES
from core.settings import AUTO, Settings
from core.support.arrays import Floats
from core.tables import column_kind, level_codes

Label = str | bool | int | float

_YES = ("yes", "y", "true", "t", "1", "positive", "pos", "ja", "oui", "si", "sí")


@dataclass(frozen=True, eq=False)
class Target:
    y: Floats  # the numbers, or the number of each row's class
    labels: tuple[Label, ...] = ()  # in the order of those numbers. Of two, the positive one is last.


def encode_target(name: str, column: pd.Series, settings: Settings) -> Target:
    """From the rows in use."""
    kind, wants_classes = column_kind(column), settings.loss == "logistic"
    if kind == "number":
        y = as_numbers(column)
        if not (wants_classes or (settings.loss == AUTO and _is_zero_or_one(y))):
            return Target(y)
    elif pd.api.types.is_bool_dtype(column.dtype) and settings.loss not in (AUTO, "logistic"):
        return Target(column.to_numpy(np.float64))
    elif reason := _why_no_classes(name, column, settings):
        raise InputError(reason)

    codes, values = pd.factorize(column)
    found = [_as_label(value) for value in values.tolist()]
    counts = dict(zip(found, np.bincount(codes).tolist(), strict=True))
    _check_classes(name, counts, is_number=kind == "number")
    labels = sorted(found)
    if len(labels) == 2 and _positive(name, labels, counts, settings.positive) == labels[0]:
        labels.reverse()
    return Target(np.array([labels.index(label) for label in found], np.float64)[codes], tuple(labels))


def _is_zero_or_one(y: Floats) -> bool:
    return all(((part == 0) | (part == 1)).all() for part in (y[:100], y)) and y.min() < y.max()


def _as_label(value: object) -> Label:
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    return value if isinstance(value, int) else str(value)


def _positive(name: str, labels: list[Label], counts: dict[Label, int], asked: str) -> Label:
    if not asked:
        affirming = [label for label in labels if str(label).lower() in _YES]
        return affirming[0] if affirming else min(reversed(labels), key=counts.__getitem__)
    (place,) = level_codes(pd.Series([asked]), [str(label) for label in labels])
    if place < 0:
        raise InputError(f"{name!r} has no class {asked[:40]!r}. The positive class is {labels[0]!r} or {labels[1]!r}.")
    return labels[place]


def _check_classes(name: str, counts: dict[Label, int], is_number: bool) -> None:
    as_number = " To fit it as a number, use the squared loss." if is_number else ""
    rarest = min(counts, key=counts.__getitem__)
    if len(counts) == 1:
        raise InputError(
            f"The target {name!r} has only one class, {rarest!r}, so there is nothing to tell apart. "
            "Add rows of another class, or choose another target."
        )
    if len(counts) > max(2, sum(counts.values()) / 2) and not is_number:
        raise InputError(
            f"The target {name!r} has a different value in most rows, such as {str(rarest)[:40]!r}, so it holds ids or "
            "names and no classes. Choose a column of numbers, or of labels that repeat."
        )
    if len(counts) > MAX_CLASSES:
        raise InputError(
            f"The target {name!r} has {len(counts):,} different values, and there may be {MAX_CLASSES} classes. "
            f"If they are not ids, merge the rare ones.{as_number}"
        )
    if counts[rarest] == 1:
        raise InputError(
            f"The class {rarest!r} of {name!r} has only one row, which cannot be both learned from and held out. "
            f"Add rows of it, correct it if it is a slip, or exclude that row.{as_number}"
        )


def _why_no_classes(name: str, column: pd.Series, settings: Settings) -> str:
    if column_kind(column) == "date":
        return (
            f"The target {name!r} holds dates or times. Choose a column of numbers or classes. "
            "To predict a duration, write it in seconds or minutes."
        )
    cells = column.head(1_000).astype("str")
    is_number = cells.str.fullmatch(r"[-+]?[\d.,]{0,30}\d")
    is_measured = cells[is_number].nunique() > MAX_CLASSES or cells[is_number].str.contains(r"[.,]").any()
    if is_measured and not is_number.all() and settings.loss != "logistic":
        word = cells[~is_number].mode().iloc[0][:40]
        return (
            f"The target {name!r} holds text such as {word!r} beside its numbers. "
            f"If {word!r} means no value, list it as a missing-value mark (--missing, or on the Data page)."
        )
    if settings.loss not in (AUTO, "logistic"):
        return f"The target {name!r} holds labels, and the {settings.loss} loss needs numbers. Use the logistic loss."
    return ""
