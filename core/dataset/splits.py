"""Which rows are held out when. Only indices are dealt here.

Shuffles use NumPy's frozen generator, so a seed deals the same folds in every release.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.dataset.groups import Groups
from core.errors import InputError
from core.settings import AUTO, DEFAULTS, Settings
from core.support.arrays import Indices

LEAVE_ONE_OUT_BELOW = 50
MOST_ROWS_TO_REFIT = 200  # above this, leave-one-out uses the leverage formula
_PARTS_OF_ONE_HOLDOUT = 10
_MOST_HOLDOUT_ROWS = 20_000_000  # rows × repeats
_FIRST_FORWARD_SHARE = 1 / 3
_FIRST_FORWARD_ROWS = 12  # of a small table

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

    @cached_property
    def held_out_parts(self) -> tuple[int, ...]:
        return tuple(part for split in self.splits for part in split.held_out)

    def indices(self, parts: tuple[int, ...]) -> Indices:
        return np.concatenate([_listed(self.parts[number]) for number in parts])

    def last_indices(self, parts: tuple[int, ...], most: int) -> Indices:
        """The end of `indices`, without listing the rest."""
        return np.concatenate([_listed(self.parts[number], most) for number in parts])[-most:]


@dataclass(frozen=True, eq=False)
class Deal:
    order: Indices  # of the rows
    training: int  # so many come first, and the rest are the test set
    plan: Plan


def split_rows(
    rows: int, settings: Settings, times: np.ndarray | None, groups: Groups | None, classes: np.ndarray | None
) -> Deal:
    """Without groups or classes, the folds are those of scikit-learn's `KFold(shuffle=True, random_state=seed)`."""
    in_time = times is not None and times.min() < times.max() and groups is None
    if settings.cv == "forward" or (settings.cv == AUTO and in_time):
        order = np.arange(rows) if times is None else np.argsort(times, kind="stable")
        training = _training_count(rows, "rows", settings)
        return Deal(order, training, _forward(training, None if times is None else times[order[:training]], settings))

    units = rows if groups is None else groups.count  # a unit is a row, or a group of rows
    random = np.random.RandomState(settings.seed)
    order = random.permutation(units)
    if classes is not None:
        order = _stratified(order, classes if groups is None else _class_of_each(groups, classes))
    training = _training_count(units, "rows" if groups is None else "groups", settings)
    if settings.cv == "holdout":
        plan = _holdout(training, settings, random)
    else:
        is_small = training < LEAVE_ONE_OUT_BELOW and settings.folds == DEFAULTS.folds and classes is None
        one_at_a_time = settings.cv == "leave-one-out" or (settings.cv == AUTO and is_small)
        plan = _leave_one_out(training, settings.folds) if one_at_a_time else _k_fold(training, settings.folds)
        if classes is not None and not one_at_a_time:
            plan = replace(plan, description=f"stratified {plan.description}")
    deal = Deal(order, training, plan)
    return deal if groups is None else _in_rows(deal, groups)


def _training_count(units: int, noun: str, settings: Settings) -> int:
    training = units - (max(1, round(units * settings.test_share)) if settings.test_share else 0)
    if training < 2:
        raise InputError(f"{units} {noun} are too few to put a test set aside. Set the test share to 0.")
    return training


def _stratified(order: Indices, classes: np.ndarray) -> Indices:
    """Each class is spread evenly along the order, so any stretch of it has the whole table's shares."""
    shuffled = classes.astype(np.int8).take(order)
    members = [order.compress(shuffled == number) for number in range(shuffled.max() + 1)]
    places = np.concatenate([np.arange(0.5, len(each)) / max(len(each), 1) for each in members])
    return np.concatenate(members)[np.argsort(places, kind="stable")]


def _class_of_each(groups: Groups, classes: np.ndarray) -> np.ndarray:
    of_group = np.empty(groups.count)
    of_group[groups.numbers] = classes
    return of_group


def _in_rows(deal: Deal, groups: Groups) -> Deal:
    """From a deal of groups to the same deal of their rows."""
    if deal.plan.by_leverage:
        raise InputError(f"Leave-one-out can hold out at most {MOST_ROWS_TO_REFIT} groups in turn. Use k-fold.")
    rank_of_row = np.argsort(deal.order).astype(np.min_scalar_type(groups.count))[groups.numbers]
    starts = np.concatenate([[0], np.bincount(rank_of_row).cumsum()])
    order = np.argsort(rank_of_row, kind="stable")

    def rows_of(part: Part) -> Part:
        if isinstance(part, slice):
            return slice(int(starts[part.start]), int(starts[part.stop]))
        return np.flatnonzero(np.isin(rank_of_row[order], part))

    description = f"{deal.plan.description}, with rows that have {groups.sharing} held out together"
    plan = replace(deal.plan, description=description, parts=tuple(map(rows_of, deal.plan.parts)))
    return Deal(order, int(starts[deal.training]), plan)


def _listed(part: Part, last: int | None = None) -> Indices:
    if isinstance(part, slice):
        return np.arange(part.start if last is None else max(part.start, part.stop - last), part.stop)
    return part if last is None else part[-last:]


def _even_parts(start: int, stop: int, count: int) -> list[slice]:
    """The first ones take a row more where the rows do not divide evenly."""
    count = min(count, stop - start)
    size, larger = divmod(stop - start, count)
    ends = [start + number * size + min(number, larger) for number in range(count + 1)]
    return [slice(*pair) for pair in pairwise(ends)]


def _k_fold(rows: int, folds: int) -> Plan:
    parts = _even_parts(0, rows, folds)
    every = tuple(range(len(parts)))
    splits = tuple(Split(every[:held] + every[held + 1 :], (held,)) for held in every)
    return Plan("k-fold", f"{len(parts)}-fold cross-validation", tuple(parts), splits, every)


def _leave_one_out(rows: int, folds: int) -> Plan:
    by_leverage = rows > MOST_ROWS_TO_REFIT
    plan = _k_fold(rows, folds if by_leverage else rows)
    return replace(plan, scheme="leave-one-out", description="leave-one-out cross-validation", by_leverage=by_leverage)


def _holdout(rows: int, settings: Settings, random: np.random.RandomState) -> Plan:
    held = min(max(1, round(rows * settings.holdout_share)), rows - 1)
    kept = rows - held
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
    return Plan("holdout", description, tuple(parts), splits, (0, 1), overlap=held / kept)


def _forward(rows: int, sorted_times: np.ndarray | None, settings: Settings) -> Plan:
    only_training = max(round(rows * _FIRST_FORWARD_SHARE), min(rows // 2 + 1, _FIRST_FORWARD_ROWS))
    cuts = np.array([part.start for part in _even_parts(min(only_training, rows - 1), rows, settings.folds)])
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
