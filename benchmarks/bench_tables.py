"""Simulated bench tables: a few settings, evenly spaced or in a dilution series, each read up to three times."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

KINDS = (
    "line", "parabola", "decay", "plateau", "rise", "saturation", "sigmoid", "inhibition", "power", "logarithm",
    "growth", "two phases", "raised saturation", "raised power", "logistic",
)  # fmt: skip


@dataclass(frozen=True)
class BenchTable:
    kind: str
    frame: pd.DataFrame
    truth: Callable
    noise: float

    @property
    def between(self):
        """Three points in each gap between two settings."""
        settings = np.unique(self.frame.x)
        return (settings[:-1, None] + np.diff(settings)[:, None] * [0.25, 0.5, 0.75]).ravel()

    def miss(self, predicted):
        """The root mean square distance from the truth between the settings, in noise SDs."""
        return float(np.sqrt(np.mean((predicted - self.truth(self.between)) ** 2))) / self.noise


def bench_table(seed):
    random = np.random.default_rng(seed)
    kind, count, top = KINDS[seed % len(KINDS)], random.integers(7, 15), 10 ** random.uniform(-1, 3)
    if is_diluted := random.random() < 0.5:
        settings = top / random.choice([2.0, 2.0, 3.0] if count < 10 else [1.5, 2.0]) ** np.arange(count)
    else:
        settings = np.linspace(top / count, top, count)
    lowest = settings.min()
    if kind != "logarithm" and random.random() < 0.3:
        settings[settings.argmin()] = 0.0  # a blank
    middle = top * (lowest / top) ** random.uniform(0.3, 0.7) if is_diluted else top * random.uniform(0.2, 0.5)
    shape, size = _shape(kind, top, middle, random), 10 ** random.uniform(-1, 3)
    x = np.repeat(settings, random.integers(1, 4))
    noise = size * np.ptp(shape(settings)) * 10 ** random.uniform(-2.3, -1.2)
    frame = pd.DataFrame({"x": x, "y": size * shape(x) + random.normal(0, noise, len(x))})
    return BenchTable(kind, frame, lambda x: size * shape(x), noise)


def _shape(kind, top, middle, random):
    floor, slope, vertex = random.uniform(0, 0.3), random.uniform(0.8, 3), random.uniform(-0.3, 1.2)
    power = random.choice([random.uniform(0.3, 0.8), random.uniform(1.3, 2.7)])
    return {
        "line": lambda x: floor + x / top,
        "parabola": lambda x: floor + (x / top - vertex) ** 2,
        "decay": lambda x: np.exp(-x / middle),
        "plateau": lambda x: floor + np.exp(-x / middle),
        "rise": lambda x: 1 - np.exp(-x / middle),
        "saturation": lambda x: x / (middle + x),
        "sigmoid": lambda x: floor + x**slope / (middle**slope + x**slope),
        "inhibition": lambda x: floor + 1 / (1 + (x / middle) ** slope),
        "power": lambda x: (x / top) ** power,
        "logarithm": lambda x: floor + np.log(x / middle),
        "growth": lambda x: np.exp(slope * x / top),
        "two phases": lambda x: np.exp(-4 * x / middle) + (0.2 + floor) * np.exp(-x / (2 * middle)),
        "raised saturation": lambda x: floor + x / (middle + x),
        "raised power": lambda x: floor + (x / top) ** power,
        "logistic": lambda x: floor + 1 / (1 + np.exp(-2 * slope * (x / middle - 1))),
    }[kind]


def polynomial_table(seed):
    """Its degree is `seed % 5`, and 0 is pure noise. The highest term stands well clear of the noise."""
    random = np.random.default_rng(seed)
    degree, rows, low = seed % 5, random.choice([20, 40, 100]), random.choice([-5, 0, 1])
    x = random.uniform(low, low + 10, rows)
    coefficients = [*random.normal(size=degree), random.choice([-1, 1]) * random.uniform(0.5, 1.5)]
    truth = np.polynomial.Legendre(coefficients, domain=[low, low + 10])
    return pd.DataFrame({"x": x, "y": 3 + truth(x) + random.normal(0, random.choice([0.03, 0.1]), rows)})
