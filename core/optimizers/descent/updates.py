"""Update rules. Each turns a gradient into a direction, and θ then moves by −α · direction."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from core.support.arrays import Floats


class Update(Protocol):
    def __call__(self, gradient: Floats, memory: Any) -> tuple[Floats, Any]:
        """The direction, and what to remember. `memory` is None at the first step."""


def plain(gradient: Floats, memory: None) -> tuple[Floats, None]:
    """direction = g"""
    return gradient, None


@dataclass(frozen=True)
class Momentum:
    """v ← β·v + g, and direction = v"""

    beta: float = 0.9

    def __call__(self, gradient: Floats, memory: Floats | None) -> tuple[Floats, Floats]:
        velocity = gradient if memory is None else self.beta * memory + gradient
        return velocity, velocity


@dataclass(frozen=True)
class Adam:
    """m ← β₁·m + (1 − β₁)·g and v ← β₂·v + (1 − β₂)·g², and direction = m̂ / (√v̂ + ε)

    The hats divide by 1 − βᵗ, which makes up for starting m and v at zero.
    """

    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8

    def __call__(self, gradient: Floats, memory: Any) -> tuple[Floats, Any]:
        mean, square, steps = memory or (0.0, 0.0, 0)
        mean = self.beta1 * mean + (1 - self.beta1) * gradient
        square = self.beta2 * square + (1 - self.beta2) * gradient**2
        steps += 1
        direction = mean / (1 - self.beta1**steps) / (np.sqrt(square / (1 - self.beta2**steps)) + self.epsilon)
        return direction, (mean, square, steps)


@dataclass(frozen=True)
class Rate:
    """α after t steps is initial / (1 + t/τ)^power. An infinite τ keeps it constant."""

    initial: float
    tau: float = float("inf")
    power: int = 1

    def at(self, steps: Any) -> Any:
        return self.initial / (1 + steps / self.tau) ** self.power
