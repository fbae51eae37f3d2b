"""Which rows are held out when. Only indices are dealt here."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.errors import InputError
from core.settings import AUTO, DEFAULTS, Settings
from core.support.arrays import Indices

LEAVE_ONE_OUT_BELOW = 50
MOST_ROWS_TO_REFIT = 200  # above this, leave-one-out uses the leverage formula
_PARTS_OF_ONE_HOLDOUT = 10
_MOST_HOLDOUT_ROWS = 20_000_000  # rows × repeats
_FIRST_FORWARD_SHARE = 1 / 3

Part = slice | Indices


@dataclass(frozen=True)
class Split:
    """Numbers of parts. Each held-out part is scored by itself, which gives the spread."""

    training: tuple[int, ...]
    held_out: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Plan:
    scheme: str
    description: str
    parts: tuple[Part, ...]  # of the training rows, in dealt order
    splits: tuple[Split, ...]
    cover: tuple[int, ...]  # parts that hold every training row once
    by_leverage: bool = False  # leave-one-out without refits; the splits only group its errors
    overlap: float = 0.0  # held-out rows per training row, where held-out sets overlap

    def indices(self, parts: tuple[int, ...], last: int = 0) -> Indices:
        """The rows of these parts, or only the `last` so many."""
        chosen = (self.parts[number] for number in parts)
        listed = (range(part.start, part.stop)[-last:] if isinstance(part, slice) else part[-last:] for part in chosen)
        return np.concatenate([np.arange(p.start, p.stop) if isinstance(p, range) else p for p in listed])[-last:]


def deal(rows: int, times: np.ndarray | None, settings: Settings) -> tuple[Indices, int, Plan]:
    """An order for the rows, how many of them are for training (the rest are the test set), and the plan.

    Shuffles use NumPy's frozen generator, so a seed deals the same folds in every release:
    those of scikit-learn's `KFold(shuffle=True, random_state=seed)`.
    """
    training = rows - (max(1, round(rows * settings.test_share)) if settings.test_share else 0)
    if training < 2:
        raise InputError(f"{rows} rows are too few to put a test set aside. Set the test share to 0.")
    scheme = settings.cv
    if scheme == AUTO:
        in_time = times is not None and times.min() < times.max()
        is_small = training < LEAVE_ONE_OUT_BELOW and settings.folds == DEFAULTS.folds
        scheme = "forward" if in_time else "leave-one-out" if is_small else "k-fold"
    if scheme == "forward":
        order = np.arange(rows) if times is None else np.argsort(times, kind="stable")
        return order, training, _forward(training, None if times is None else times[order[:training]], settings.folds)
    random = np.random.RandomState(settings.seed)
    order = random.permutation(rows)
    if scheme == "holdout":
        return order, training, _holdout(training, settings, random)
    return order, training, _in_turn(training, scheme, settings.folds)


def _even_parts(start: int, stop: int, count: int) -> list[slice]:
    count = min(count, stop - start)
    size, larger = divmod(stop - start, count)
    return [slice(*ends) for ends in pairwise(start + n * size + min(n, larger) for n in range(count + 1))]


def _in_turn(rows: int, scheme: str, folds: int) -> Plan:
    by_leverage = scheme == "leave-one-out" and rows > MOST_ROWS_TO_REFIT
    parts = _even_parts(0, rows, folds if scheme == "k-fold" or by_leverage else rows)
    every = tuple(range(len(parts)))
    splits = tuple(Split(every[:held] + every[held + 1 :], (held,)) for held in every)
    description = f"{len(parts)}-fold cross-validation" if scheme == "k-fold" else "leave-one-out cross-validation"
    return Plan(scheme, description, tuple(parts), splits, every, by_leverage)


def _holdout(rows: int, settings: Settings, random: np.random.RandomState) -> Plan:
    kept = rows - min(max(1, round(rows * settings.holdout_share)), rows - 1)
    if settings.repeats == 1:
        parts: list[Part] = [slice(0, kept), *_even_parts(kept, rows, _PARTS_OF_ONE_HOLDOUT)]
        every = tuple(range(len(parts)))
        description = f"one holdout of {settings.holdout_share:.0%}"
        return Plan("holdout", description, tuple(parts), (Split((0,), every[1:]),), every)
    if rows * settings.repeats > _MOST_HOLDOUT_ROWS:
        raise InputError(
            f"{settings.repeats} holdouts of {rows:,} rows mean {settings.repeats} passes over the table. "
            "Use k-fold, which needs one."
        )
    parts = [slice(0, kept), slice(kept, rows)]
    for _ in range(settings.repeats - 1):
        parts += np.split(random.permutation(rows).astype(np.int32), [kept])
    splits = tuple(Split((first,), (first + 1,)) for first in range(0, len(parts), 2))
    description = f"{settings.repeats} random holdouts of {settings.holdout_share:.0%}"
    return Plan("holdout", description, tuple(parts), splits, (0, 1), overlap=(rows - kept) / kept)


def _forward(rows: int, sorted_times: np.ndarray | None, folds: int) -> Plan:
    first = min(max(round(rows * _FIRST_FORWARD_SHARE), min(rows // 2 + 1, 12)), rows - 1)
    cuts = np.array([part.start for part in _even_parts(first, rows, folds)])
    if sorted_times is not None:
        # Rows of one moment stay together, or the past would know the present.
        moments = sorted_times[cuts]
        before, after = sorted_times.searchsorted(moments), sorted_times.searchsorted(moments, side="right")
        cuts = np.unique(np.where(before > 0, before, after))
        if cuts[0] == rows:
            raise InputError("All training rows have the same time, so none comes later. Use k-fold validation.")
    parts = tuple(slice(*ends) for ends in pairwise([0, *cuts.tolist(), rows]))
    every = tuple(range(len(parts)))
    splits = tuple(Split(every[:held], (held,)) for held in every[1:])
    order = "the file's order" if sorted_times is None else "time order"
    return Plan("forward", f"forward-chaining in {order}", parts, splits, every)
