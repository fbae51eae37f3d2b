"""The descent loop. It knows a cost and its gradient, and nothing of tables or polynomials."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from core.support.arrays import Floats, Indices
from core.support.watch import Watch

# The history keeps every step at first and then one per so many percent, so a run of any length fits in memory.
_KEPT_GROWTH = 0.005
_NOISY_KEPT_GROWTH = 0.06
_MOST_STEPS_UNWATCHED = 8_192


class Steps(Protocol):
    def advance(self, theta: Floats, done: int, count: int) -> Floats: ...


@dataclass(frozen=True)
class Stops:
    """A tolerance of 0 is off."""

    iterations: int
    gradient: float = 0.0
    step: float = 0.0
    cost_change: float = 0.0
    arrived: Callable[[Floats], bool] | None = None
    stall: float = 0.0  # a smaller change in cost means that it is stuck short of its goal
    ceiling: float = 1e100  # a cost above this has diverged


@dataclass(frozen=True, eq=False)
class History:
    iterations: Indices
    thetas: Floats  # (kept steps, θ)
    costs: Floats
    ending: str  # arrived, gradient, step, cost, stalled, iterations, time or diverged

    @property
    def steps(self) -> int:
        return int(self.iterations[-1])


def descend(
    cost: Callable[[Floats], Any],
    gradient: Callable[[Floats], Floats],
    start: Floats,
    steps: Steps,
    stops: Stops,
    *,
    noisy: bool = False,
    watch: Watch | None = None,
) -> History:
    """Step until a stop rule holds. Rules are checked after every step, or for `noisy` steps after each kept one."""
    watch = watch or Watch()
    theta, done, next_kept = start, 0, 1
    with np.errstate(over="ignore", invalid="ignore"):
        kept = [(0, theta, float(cost(theta)))]
        ending = _reached(stops, gradient, theta)
        while not ending:
            count = min(next_kept - done, _MOST_STEPS_UNWATCHED) if noisy else 1
            before, theta = theta, steps.advance(theta, done, count)
            done += count
            ending = _reached(stops, gradient, theta) or _stalled(stops, cost, before, theta)
            if not ending and done >= stops.iterations:
                ending = "iterations"
            if not ending and not watch.has_time("Descending", done / stops.iterations):
                ending = "time"
            if ending or done >= next_kept:
                value = float(cost(theta))
                if not value <= stops.ceiling:
                    ending = "diverged"
                if math.isfinite(value):
                    kept.append((done, theta, value))
                growth = _NOISY_KEPT_GROWTH if noisy else _KEPT_GROWTH
                next_kept = min(done + 1 + int(done * growth), stops.iterations)
    iterations, thetas, costs = map(np.array, zip(*kept, strict=True))
    return History(iterations, thetas, costs, ending)


def _reached(stops: Stops, gradient: Callable[[Floats], Floats], theta: Floats) -> str:
    if stops.arrived and stops.arrived(theta):
        return "arrived"
    return "gradient" if stops.gradient and np.abs(gradient(theta)).max() < stops.gradient else ""


def _stalled(stops: Stops, cost: Callable[[Floats], Any], before: Floats, after: Floats) -> str:
    if stops.step and np.linalg.norm(after - before) < stops.step:
        return "step"
    if not (stops.cost_change or stops.stall):
        return ""
    change = abs(cost(after) - cost(before))
    return "cost" if change < stops.cost_change else "stalled" if change < stops.stall else ""
