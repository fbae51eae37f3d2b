"""What every curve offers. The rest of the product asks no more than this of one."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from msgspec import Struct

from core.curves.expression import Expression
from core.dataset.features import Feature
from core.support.arrays import Floats


class Curve(Struct, frozen=True, kw_only=True, dict=True, tag_field="kind"):
    """f(x; parameters), where x holds encoded features as (features, rows). The model file stores its fields."""

    is_linear: ClassVar[bool] = True  # in its parameters, so that the Jacobian is the table of its terms
    name: str  # its word in the `curve` setting

    @property
    def size(self) -> int:
        """How many parameters it has."""
        raise NotImplementedError

    @property
    def degree(self) -> int | None:
        return None

    def names(self, features: Sequence[Feature]) -> list[str]:
        """Of its parameters, or of the terms that they multiply."""
        raise NotImplementedError

    def jacobian(self, parameters: Floats | None, x: Floats) -> Floats:
        """∂f/∂parameter as (parameters, rows). A linear curve needs no parameters for it."""
        raise NotImplementedError

    def expression(self, parameters: Floats) -> Expression:
        """With the parameters written in as numbers."""
        raise NotImplementedError

    def raw(self, parameters: Floats, x: Floats) -> Floats:
        """f before the loss's link: (..., rows) from parameters (..., size)."""
        result = np.empty((*parameters.shape[:-1], x.shape[1]))
        with np.errstate(over="ignore", invalid="ignore"):
            for block in self.blocks(x.shape[1]):
                result[..., block] = parameters @ self.jacobian(None, x[:, block])
        return result

    def squared_lengths(self, transform: Floats, parameters: Floats | None, x: Floats) -> Floats:
        """‖Jacobian · transform‖² for each row, such as its leverage."""
        result = np.empty(x.shape[1])
        with np.errstate(over="ignore", invalid="ignore"):
            for block in self.blocks(x.shape[1]):
                transformed = transform.T @ self.jacobian(parameters, x[:, block])
                result[block] = np.einsum("ij,ij->j", transformed, transformed)
        return result

    def blocks(self, rows: int) -> list[slice]:
        """Runs of rows whose terms fit in the processor's cache, so that the whole term matrix never exists."""
        size = min(max(2**16 // self.size, 2_048), 8_192)
        return [slice(start, start + size) for start in range(0, rows, size)]
