"""The columns that a fit uses, and the rows that have what it needs of them."""

from dataclasses import dataclass, field, replace

import numpy as np

from core.dataset.choosing import choose_features
from core.dataset.features import Feature, as_numbers, category_feature, date_feature
from core.dataset.leaks import restating_columns
from core.dataset.numbered_levels import numbered_levels
from core.dataset.time import time_columns
from core.errors import InputError
from core.limits import MAX_LEVELS
from core.settings import AUTO, Settings
from core.support.arrays import EPSILON, Floats, Indices
from core.support.threads import MANY_ROWS, in_threads
from core.support.wording import counted
from core.tables import ColumnFormat, Table, column_kind

_LARGEST_VALUE = 1e100  # squares of squares must stay finite
_POOLING_CURVES = (AUTO, "additive")


@dataclass(frozen=True)
class Columns:
    """Two are equal where they take the same rows from a table, and encode them alike."""

    table: Table = field(compare=False)
    target: str
    features: tuple[str, ...]  # that vary
    filled: tuple[str, ...]  # the features whose empty cells cost no row
    pooled: tuple[str, ...]  # the categories whose rare levels may be pooled
    numbered: tuple[str, ...]  # the categories that hold numbers
    needed: tuple[str, ...]  # the columns without which a row is left out
    time: tuple[str, ...]
    left_out: np.ndarray = field(compare=False)
    notes: tuple[str, ...] = field(compare=False)

    @classmethod
    def of(cls, table: Table, settings: Settings) -> "Columns":
        """The settings must have the table's own names: see `with_columns`."""
        frame, target = table.frame, settings.target
        needed = tuple(filter(None, (target, settings.weights, settings.sd)))
        gaps = {name: find_gaps(table, name) for name in (*needed, *settings.features)}
        if settings.weights:
            gaps[settings.weights] = gaps[settings.weights] | (as_numbers(frame[settings.weights]) == 0)

        # A constant column is dropped before its gaps can cost rows.
        features = tuple(name for name in settings.features if _varies(table, name, gaps[name] | gaps[target]))
        notes = [f"{name!r} was dropped: it is constant." for name in settings.features if name not in features]
        features = features or settings.features

        numbered = numbered_levels(table, settings, features)
        notes += [f"{name!r} was taken as a category: its numbers are labels." for name in numbered]

        fills = settings.empty_cells == "fill" or (
            settings.empty_cells == AUTO and settings.shape in _POOLING_CURVES and len(features) > 1
        )
        complete = ~_any_of(gaps, needed + features)
        time = time_columns(frame, target, features, complete, settings) if complete.sum() > 1 else ()
        filled = tuple(name for name in features if fills and name not in (*time, *numbered))
        pools = fills or settings.shape in _POOLING_CURVES
        labels = (name for name in features if column_kind(frame[name]) in ("category", "text"))
        pooled = tuple(name for name in labels if pools and name not in time)
        needed += tuple(name for name in features if name not in filled)
        left_out = _any_of(gaps, needed)
        _check_enough_rows(left_out, {name: gaps[name] for name in needed})
        if empties := [name for name in filled if (gaps[name] & ~left_out).any()]:
            cells = counted(sum(int((gaps[name] & ~left_out).sum()) for name in empties), "empty cell")
            named = ", ".join(map(repr, empties[:5])) + (f" and {len(empties) - 5} more" if len(empties) > 5 else "")
            notes.append(f"Filled {cells} in {named}: a number with its median, and a label with a level of its own.")
        return cls(table, target, features, filled, pooled, numbered, needed, time, left_out, tuple(notes))

    def encode(self, positions: Indices, training: int, logged: tuple[str, ...]) -> tuple[tuple[Feature, ...], Floats]:
        """The features that vary in the first `training` rows, and their values at `positions`.

        Only those rows decide anything; the rest are the test set.
        """
        x = np.empty((len(self.features), len(positions)))

        def encode_one(place: int) -> Feature:
            name, values = self.features[place], x[place]
            feature = self._feature(name, positions[:training], name in logged)
            feature.encode(self.table.frame[name]).take(positions, out=values, mode="clip")
            if name in self.filled:
                values[np.isinf(values)] = np.nan
            feature = feature.with_range(values[:training], fills=name in self.filled)
            # Without pooling, a level that only the test set has is scored as the reference level.
            gaps = values[training:] if feature.fill is None else values
            gaps[np.isnan(gaps)] = feature.fill or 0.0
            check_size(name, feature.low, feature.high)
            return feature

        places = range(len(self.features))
        encoded = in_threads(encode_one, places) if len(positions) >= MANY_ROWS else list(map(encode_one, places))
        varying = [place for place in places if _differ(encoded[place].low, encoded[place].high)]
        features = [encoded[place] for place in varying]
        if not features:
            subject = "the only feature is" if len(self.features) == 1 else "every feature is"
            raise InputError(
                f"No slope can be fitted, because {subject} constant: {self.features[0]!r} has the same value in every "
                "row. Choose a column that varies."
            )
        return tuple(features), x if len(features) == len(x) else x[varying]

    def _feature(self, name: str, training: Indices, is_logged: bool) -> Feature:
        column, kind = self.table.frame[name], column_kind(self.table.frame[name])
        if name in self.numbered:
            levels = (f"{value:.0f}" for value in np.sort(column.iloc[training].dropna().unique()))
            feature = Feature(name, "category", levels=tuple(levels))
        elif kind == "number":
            feature = Feature(name, kind, log=is_logged)
        elif kind == "date":
            seen = column.iloc[training]
            feature = date_feature(name, seen if seen.count() else column)
        else:
            feature = category_feature(
                name, column.iloc[training], fills=name in self.filled, pools=name in self.pooled
            )
        return replace(feature, format=self.table.formats.get(name, ColumnFormat()))

    def table_rows(self, positions: Indices) -> Indices:
        """Places in the table as it was read. They differ from `positions` once rows have been excluded."""
        frame = self.table.frame
        return positions if len(frame) == len(self.table.lines) else frame.index.to_numpy()[positions]

    def require_positive(self, name: str, purpose: str) -> None:
        column = self.table.frame[name]
        if column_kind(column) != "number":
            raise InputError(f"{purpose} needs numbers, which {name!r} does not hold. Choose another column.")
        faults = np.flatnonzero((as_numbers(column) <= 0) & ~self.left_out)
        if len(faults):
            line = self.table.lines[self.table_rows(faults[:1])[0]]
            raise InputError(
                f"{purpose} needs values above 0, and {name!r} has {column.iloc[faults[0]]:g} on line "
                f"{line}. Exclude such rows ({len(faults):,} in all), or do without it."
            )


def with_columns(table: Table, settings: Settings) -> Settings:
    """The settings with the table's own spelling of each column. With no features named, every usable column is one."""
    if not settings.target:
        raise InputError("Choose a target: the column to predict.")
    single = [name for name in ("target", "weights", "sd") if getattr(settings, name)]
    single += [] if settings.groups in (AUTO, "none") else ["groups"]
    named = {name: table.column_named(getattr(settings, name)) for name in single}
    settings = settings.but(**named, log=list(dict.fromkeys(map(table.column_named, settings.log))))
    wanted = settings.features or automatic_features(table, settings)[0]
    features = tuple(dict.fromkeys(map(table.column_named, wanted)))
    if not features:
        raise InputError("Choose at least one feature: a column to predict from.")
    if settings.target in features:
        raise InputError(f"{settings.target!r} is the target, so it cannot also be a feature. Choose another column.")
    return settings.but(features=features)


def automatic_features(table: Table, settings: Settings) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """With a note on each column that is left out."""
    chosen, notes = choose_features(table, settings.target)
    roles = settings.pick(("weights", "sd", "groups"))
    causes = {column: f"it is used for the {role}" for role, column in roles.items() if column in chosen}
    if settings.shape not in _POOLING_CURVES and settings.empty_cells != "fill":
        for name in chosen:
            column = table.frame[name]
            if column_kind(column) == "category" and (levels := column.nunique()) > MAX_LEVELS:
                causes[name] = f"it has {levels:,} levels, and for this curve a category may have {MAX_LEVELS}"
    kept = tuple(name for name in chosen if name not in causes)
    if not kept:
        return chosen, notes
    leaks = restating_columns(table.frame, settings.target, kept) if len(kept) > 1 else {}
    notes += (*(f"{name!r} was left out: {cause}." for name, cause in causes.items()), *leaks.values())
    return tuple(name for name in kept if name not in leaks), notes


def find_gaps(table: Table, name: str) -> np.ndarray:
    column = table.frame[name]
    return ~np.isfinite(as_numbers(column)) if column_kind(column) == "number" else column.isna().to_numpy()


def check_size(name: str, low: float, high: float) -> None:
    if max(-low, high) > _LARGEST_VALUE or 0 < high - low < 1 / _LARGEST_VALUE:
        raise InputError(f"The values of {name!r} are beyond 1e100 or vary by less than 1e-100. Use another unit.")


def _any_of(gaps: dict[str, np.ndarray], names: tuple[str, ...]) -> np.ndarray:
    return np.logical_or.reduce([gaps[name] for name in names])


def _differ(low: float, high: float) -> bool:
    return high - low > 4 * EPSILON * max(abs(low), abs(high))


def _varies(table: Table, name: str, gaps: np.ndarray) -> bool:
    column = table.frame[name].array
    return len(set(column[:20][~gaps[:20]])) > 1 or len(column[~gaps].unique()) > 1


def _check_enough_rows(left_out: np.ndarray, gaps: dict[str, np.ndarray]) -> None:
    count = len(left_out) - int(np.count_nonzero(left_out))
    if count < 2:
        emptiest = f" {max(gaps, key=lambda name: gaps[name].sum())!r} has the most gaps." if left_out.any() else ""
        raise InputError(
            f"{'Only one row has' if count else 'No row has'} a value in every column in use, and a fit needs "
            f"at least two.{emptiest} Add rows, or choose other columns."
        )
