"""How well predictions match a target."""

import numpy as np
from msgspec import Struct

from core.support.arrays import Floats


class Scores(Struct, frozen=True, omit_defaults=True):
    mse: float
    r2: float | None  # None where y does not vary
    mae: float | None = None

    @classmethod
    def of(cls, mse: float, variance: float, mae: float | None = None) -> "Scores":
        r2 = float(1 - mse / variance) if variance else None
        return cls(float(mse), 0.0 if r2 and abs(r2) < 1e-14 else r2, mae)

    @classmethod
    def of_rows(cls, predicted: Floats, y: Floats, weights: Floats | None = None, *, centred: bool = True) -> "Scores":
        """Through the origin R² is not `centred`, as is the convention."""
        errors, centre = predicted - y, np.average(y, weights=weights) if centred else 0.0
        mse, variance, mae = (np.average(each, weights=weights) for each in (errors**2, (y - centre) ** 2, abs(errors)))
        return cls.of(mse, variance, float(mae))

    @property
    def rmse(self) -> float:
        return self.mse**0.5

    def as_json(self) -> dict[str, float | None]:
        return {"mse": self.mse, "rmse": self.rmse, "mae": self.mae, "r2": self.r2}

    def as_shown(self) -> dict[str, float | None]:
        """Under the names that a person reads, the most telling first."""
        return {"R²": self.r2, "RMSE": self.rmse, "MAE": self.mae, "MSE": self.mse}
