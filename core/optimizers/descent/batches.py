"""Steps on a few rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas

from core.dataset.dataset import Dataset
from core.dataset.rows import Rows
from core.objective.on_factor import squared_gradient
from core.objective.on_rows import RowObjective
from core.optimizers.descent.steps import Gradient
from core.optimizers.descent.updates import Rate
from core.optimizers.problem import Problem
from core.support.arrays import Floats, Indices

_ROWS_FETCHED_TOGETHER = 4_096
_STEPS_SOLVED_TOGETHER = 96


def epochs(dataset: Dataset, seed: int) -> Iterator[Indices]:
    """The order of the training rows in each epoch."""
    rows, random = len(dataset.training), np.random.RandomState([seed, 1])
    if dataset.plan.scheme != "forward" and dataset.groups is None:
        yield np.arange(rows)  # dealing has shuffled them, and a large table may need no second epoch
    while True:
        yield random.permutation(rows)


class RowStream:
    """The rows in shuffled order, epoch after epoch. Only a few thousand rows' terms exist at a time."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self._problem, self._count, size = problem, len(problem.rows), _ROWS_FETCHED_TOGETHER
        orders = epochs(problem.dataset, seed)
        self._chunks = (order[start : start + size] for order in orders for start in range(0, self._count, size))
        self._used = self._taken = 0
        self._fetch()

    @property
    def left_in_epoch(self) -> int:
        return self._count - self._taken % self._count

    def take(self, count: int) -> slice:
        """The next places in `rows`, `X` and `y`: at least one, and at most `count`."""
        if self._used == len(self.rows):
            self._fetch()
        start, self._used = self._used, min(self._used + count, len(self.rows))
        self._taken += self._used - start
        return slice(start, self._used)

    def _fetch(self) -> None:
        problem = self._problem
        self.rows: Rows = problem.rows[next(self._chunks)]
        self._used = 0
        if problem.objective.is_quadratic:
            # With √w in both, weighted least squares is ordinary least squares.
            roots = np.sqrt(self.rows.weighted(np.ones(len(self.rows))))
            self.X = (problem.curve.jacobian(None, self.rows.x) * roots).T @ problem.to_parameters
            self.y = problem.loss.response(self.rows.y) * roots
        elif problem.curve.is_linear:
            self.X = problem.curve.jacobian(None, self.rows.x).T.copy()


def mini_batch_gradient(problem: Problem, stream: RowStream, batch_size: int) -> Gradient:
    """Each call estimates the gradient from the next batch. A short last batch counts for its share of a step."""
    objective = problem.objective

    def on_rows(theta: Floats, taken: slice) -> Floats:
        if not isinstance(objective, RowObjective):
            return squared_gradient(stream.X[taken], stream.y[taken], theta)
        terms = stream.X[taken].T if problem.curve.is_linear else None
        return objective.batch_gradient(theta, stream.rows[taken], terms)

    def gradient(theta: Floats) -> Floats:
        wanted = min(batch_size, stream.left_in_epoch)
        total = wanted / objective.m * objective.penalty.gradient(theta)
        while wanted:
            taken = stream.take(wanted)
            total = total + on_rows(theta, taken)
            wanted -= taken.stop - taken.start
        return np.asarray(total) / batch_size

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
            taken = self.stream.take(end - done)
            X, y = self.stream.X[taken], self.stream.y[taken]
            directions = X if self.whitener is None else X @ self.whitener @ self.whitener.T
            moves = directions * self.rate.at(np.arange(done, done + len(y)))[:, None]
            for start in range(0, len(y), _STEPS_SOLVED_TOGETHER):
                block = slice(start, start + _STEPS_SOLVED_TOGETHER)
                rows, move = X[block], moves[block]
                errors = blas.dtrsv(move.dot(rows.T).T, rows.dot(theta) - y[block], lower=True, diag=True)
                theta = theta - errors.dot(move)
            done += len(y)
        return theta
