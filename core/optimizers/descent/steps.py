"""Ways to take steps: on the whole cost, on mini-batches, or on one row at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.linalg import blas

from core.dataset.dataset import Dataset
from core.optimizers.descent.updates import Rate, Update, plain
from core.support.arrays import Floats, Indices

Gradient = Callable[[Floats], Floats]
TermRows = Callable[[Indices], tuple[Floats, Floats]]

_ROWS_FETCHED_TOGETHER = 4_096
_STEPS_SOLVED_TOGETHER = 96


@dataclass
class Stepper:
    """θ ← θ − α · direction(gradient)"""

    gradient: Gradient
    rate: Rate
    update: Update = plain
    whitener: Floats | None = None  # W, to precondition: the step is taken in φ, where θ = W·φ
    shrink: Callable[[Floats, float], Floats] | None = None  # the proximal step of an L1 penalty
    _memory: Any = field(default=None, init=False)

    def advance(self, theta: Floats, done: int, count: int) -> Floats:
        for step in range(done, done + count):
            rate, gradient = self.rate.at(step), self.gradient(theta)
            if self.whitener is None:
                direction, self._memory = self.update(gradient, self._memory)
            else:
                direction, self._memory = self.update(gradient.dot(self.whitener), self._memory)
                direction = self.whitener.dot(direction)
            theta = theta - rate * direction
            if self.shrink:
                theta = self.shrink(theta, rate)
        return theta


def epochs(dataset: Dataset, seed: int) -> Iterator[Indices]:
    """The order of the training rows in each epoch."""
    rows, random = len(dataset.training), np.random.RandomState([seed, 1])
    if dataset.plan.scheme != "forward":
        yield np.arange(rows)  # dealing has shuffled them, and a large table may need no second epoch
    while True:
        yield random.permutation(rows)


class RowStream:
    """Terms and targets in shuffled order, epoch after epoch. Only a few thousand rows' terms exist at a time."""

    def __init__(self, term_rows: TermRows, orders: Iterator[Indices], rows: int) -> None:
        size = _ROWS_FETCHED_TOGETHER
        self._chunks = (term_rows(order[start : start + size]) for order in orders for start in range(0, rows, size))
        self._X, self._y, self._used = np.empty(0), np.empty(0), 0
        self._rows, self._taken = rows, 0

    @property
    def left_in_epoch(self) -> int:
        return self._rows - self._taken % self._rows

    def take(self, count: int) -> tuple[Floats, Floats]:
        """The next rows: at least one, and at most `count`."""
        if self._used >= len(self._y):
            (self._X, self._y), self._used = next(self._chunks), 0
        taken = slice(self._used, min(self._used + count, len(self._y)))
        self._used, self._taken = taken.stop, self._taken + taken.stop - taken.start
        return self._X[taken], self._y[taken]


def mini_batch_gradient(stream: RowStream, batch_size: int, ridge_per_row: Floats) -> Gradient:
    """Each call estimates the gradient from the next batch. A short last batch counts for its share of a step."""

    def gradient(theta: Floats) -> Floats:
        wanted = min(batch_size, stream.left_in_epoch)
        total = wanted * ridge_per_row * theta
        while wanted:
            X, y = stream.take(wanted)
            total += (X.dot(theta) - y).dot(X)
            wanted -= len(y)
        return total / batch_size

    return gradient


@dataclass
class SingleRowStepper:
    """Plain single-row steps with no penalty, many at a time, with the same iterates as one at a time.

    Row i's error is eᵢ = xᵢ·θ − yᵢ − Σ αⱼ (xᵢ·xⱼ) eⱼ over the earlier rows j: a triangular system for e.
    """

    stream: RowStream
    rate: Rate
    whitener: Floats | None = None

    def advance(self, theta: Floats, done: int, count: int) -> Floats:
        end = done + count
        while done < end:
            X, y = self.stream.take(end - done)
            directions = X if self.whitener is None else X @ self.whitener @ self.whitener.T
            moves = directions * self.rate.at(np.arange(done, done + len(y)))[:, None]
            for start in range(0, len(y), _STEPS_SOLVED_TOGETHER):
                block = slice(start, start + _STEPS_SOLVED_TOGETHER)
                rows, move = X[block], moves[block]
                errors = blas.dtrsv(move.dot(rows.T).T, rows.dot(theta) - y[block], lower=True, diag=True)
                theta = theta - errors.dot(move)
            done += len(y)
        return theta
