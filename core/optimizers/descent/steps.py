"""One step: θ ← θ − α · direction."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.objective.objective import Objective
from core.optimizers.descent.updates import Rate, Update, plain
from core.support.arrays import Floats

Gradient = Callable[[Floats], Floats]

_MOST_HALVINGS = 30
_CHEAP_HESSIAN = 2e5  # rows × θ²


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


@dataclass
class CurvedStepper:
    """Preconditioned steps on a cost that is no bowl, whose Hessian changes along the way.

    A costly Hessian is renewed after 1, 2, 4, 8, … steps, and a cheap one after each.
    """

    objective: Objective
    rate: Rate
    whitener_at: Callable[[Floats], Floats]
    halves: bool  # a step that would raise the cost
    _whitener: Floats = field(init=False)
    _cost: float = field(default=np.inf, init=False)

    def advance(self, theta: Floats, done: int, count: int) -> Floats:
        for step in range(done, done + count):
            if step.bit_count() <= 1 or self.objective.m * len(theta) ** 2 <= _CHEAP_HESSIAN:
                self._whitener = self.whitener_at(theta)
            move = self.rate.at(step) * self._whitener.dot(self.objective.gradient(theta).dot(self._whitener))
            theta = self._first_lower(theta, move) if self.halves else theta - move
        return theta

    def _first_lower(self, theta: Floats, move: Floats) -> Floats:
        here = self._cost if self._cost < np.inf else self.objective.value(theta)
        for _ in range(_MOST_HALVINGS):
            if (cost := float(self.objective.value(theta - move))) <= here:
                self._cost = cost
                return theta - move
            move = move / 2
        return theta
