"""The arrays that a fit uses."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from core.support.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Rows:
    x: Floats  # (features, rows), encoded
    y: Floats  # in the target's own units, or the number of each row's class
    positions: Indices  # where each row stands in the table
    weights: Floats | None = None  # with mean 1 over the training rows

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, which: slice | Indices) -> "Rows":
        x = self.x[:, which] if isinstance(which, slice) else self.x.take(which, axis=1)
        return Rows(x, self.y[which], self.positions[which], None if self.weights is None else self.weights[which])

    def weighted(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights

    @property
    def total_weight(self) -> float:
        return float(len(self) if self.weights is None else self.weights.sum())

    def sample(self, most: int) -> "Rows":
        """The same ones every time, in the order that they have here."""
        return self if len(self) <= most else self[sample_places(len(self), most)]


@lru_cache(maxsize=8)
def _drawn(count: int, most: int) -> Indices:
    places = np.sort(np.random.default_rng(0).choice(count, most, replace=False))
    places.flags.writeable = False
    return places


def sample_places(count: int, most: int) -> Indices:
    """At random, since even steps can fall in with a cycle in the data."""
    return np.arange(count) if count <= most else _drawn(count, most)
