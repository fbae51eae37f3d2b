"""The objective for any curve and any loss, summed over the rows a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from core.curves.curve import Curve
from core.dataset.rows import Rows
from core.objective.hessian import cholesky, weighted_products, whitening_factor
from core.objective.losses.loss import Loss
from core.objective.objective import Objective
from core.objective.penalty import Penalty
from core.objective.qr_factor import triangular_factor
from core.support.arrays import Floats
from core.support.threads import in_threads, shares_of

_MOST_CELLS_KEPT = 2_000_000  # of the term matrix
_MANY_ROWS, _ROWS_TO_JUDGE_TERMS = 16_384, 4_096
_MOST_OVER_RIDGE = 1e9
_NO_DISTANCE = 1e-17  # squared, as a share of the loss


@dataclass(frozen=True, eq=False)
class RowObjective(Objective):
    """With several outputs, θ is one output's coefficients after another's.

    Under a penalty the first class has coefficients too, at the end of θ, which are taken off every other class's.
    Otherwise the fit would depend on which class comes first.
    """

    rows: Rows
    curve: Curve
    loss: Loss
    to_parameters: Floats  # (the curve's parameters, one output's θ)
    penalty: Penalty
    of_first_class: tuple[int, ...] = ()  # which of one output's θ the first class has

    @classmethod
    def of(
        cls,
        rows: Rows,
        curve: Curve,
        loss: Loss,
        to_parameters: Floats,
        penalised: np.ndarray,
        lambda_: float = 0.0,
        l1_share: float = 0.0,
    ) -> "RowObjective":
        """`penalised` is true for each of one output's θ that λ applies to."""
        of_first_class = tuple(np.flatnonzero(penalised).tolist()) if lambda_ and loss.outputs > 1 else ()
        every = np.concatenate([np.tile(penalised, loss.outputs), np.ones(len(of_first_class))])
        return cls(rows, curve, loss, to_parameters, Penalty.of(every, lambda_, l1_share), of_first_class)

    @property
    def m(self) -> int:  # type: ignore[override]
        return len(self.rows)

    @property
    def size(self) -> int:
        """Of θ."""
        return len(self.penalty.ridge)

    def on(self, rows: Rows) -> "RowObjective":
        return replace(self, rows=rows)

    def rescaled(self, theta: Floats) -> "RowObjective":
        """With its loss's scale estimated from the residuals at θ. The terms need not be worked out again."""
        other = replace(self, loss=self.loss.rescaled(self.raw(theta), self.rows.y, self.rows.weights))
        if "_kept_blocks" in vars(self):
            vars(other)["_kept_blocks"] = self._kept_blocks
        return other

    @cached_property
    def to_all_parameters(self) -> Floats:
        """(outputs × parameters, θ)"""
        if self.loss.outputs == 1:
            return self.to_parameters
        own = np.kron(np.eye(self.loss.outputs), self.to_parameters)
        first = self.to_parameters[:, list(self.of_first_class)]
        return np.hstack([own, np.tile(-first, (self.loss.outputs, 1))])

    def parameters(self, theta: Floats) -> Floats:
        """(..., parameters), or (..., outputs, parameters)."""
        flat = theta @ self.to_all_parameters.T
        return flat if self.loss.outputs == 1 else flat.reshape(*theta.shape[:-1], self.loss.outputs, -1)

    def raw(self, theta: Floats) -> Floats:
        """The curve's value on its own rows."""
        return np.concatenate([raw for _, raw in self._values(theta)], axis=-1)

    def total_loss(self, theta: Floats) -> Floats:
        if known := self._recall(theta):
            return np.asarray(known[0])
        total = np.zeros(theta.shape[:-1])
        for rows, raw in self._values(theta):
            total += rows.weighted(self.loss.value(raw, rows.y)).sum(axis=-1)
        return total

    def total_gradient(self, theta: Floats) -> Floats:
        return np.sum([self.batch_gradient(theta, rows, terms) for rows, terms in self._blocks()], axis=0)

    def batch_gradient(self, theta: Floats, rows: Rows, terms: Floats | None) -> Floats:
        """Σ w · loss′ · ∂f/∂θ over some rows, whose `terms` are given where the curve is linear."""
        parameters = self.parameters(theta)
        raw = self.curve.raw(parameters, rows.x) if terms is None else parameters @ terms
        jacobian = self.curve.jacobian(parameters, rows.x) if terms is None else terms
        return np.ravel(rows.weighted(self.loss.gradient(raw, rows.y)) @ jacobian.T) @ self.to_all_parameters

    def quadratic(self, theta: Floats) -> Floats:
        return self.loss_and_quadratic(theta)[1]

    def loss_and_quadratic(self, theta: Floats) -> tuple[float, Floats]:
        """`total_loss` and `quadratic` from one pass over the rows.

        Summing the Hessian is several times faster than a QR decomposition. Where some of the rows show that it
        would cost digits, the terms are whitened first, which is the method known as CholeskyQR2.
        """
        if known := self._recall(theta):
            return known
        few = self._few_rows
        total, gradient, hessian = few.sums(theta)
        whitening = self._whitening_for(hessian)
        if whitening is not None or few is not self:
            total, gradient, hessian = self.sums(theta, whitening)
        if not np.isfinite(hessian).all():
            return np.inf, np.full((self.size + 1, self.size + 1), np.nan)
        factor = self.factor_of(theta, gradient, hessian, whitening)
        self._latest[:] = [(theta.copy(), total, factor)]
        return total, factor

    def whitening(self, theta: Floats) -> Floats | None:
        return whitening_factor(self._few_rows.sums(theta)[2], self.loss.outputs)

    def _whitening_for(self, hessian: Floats) -> Floats | None:
        """None too where a ridge on all but the intercepts outweighs any rounding."""
        ridge = self.penalty.ridge
        if np.count_nonzero(ridge) >= self.size - self.loss.outputs > 0:
            sizes = np.sqrt(hessian.diagonal() * self.m / self._few_rows.m) @ np.abs(self.to_all_parameters)
            if (sizes[ridge > 0] ** 2 < _MOST_OVER_RIDGE * ridge[ridge > 0]).all():
                return None
        return whitening_factor(hessian, self.loss.outputs)

    def factor_of(self, theta: Floats, gradient: Floats, hessian: Floats, whitening: Floats | None) -> Floats:
        """`quadratic`, from the `sums` of any rows."""
        factor = cholesky(hessian)
        miss = blas.dtrsv(factor, gradient, trans=1)
        if whitening is not None:
            factor = (factor.reshape(-1, len(whitening)) @ whitening).reshape(factor.shape)
        stacked = np.zeros((max(len(factor), self.size + 1), self.size + 1), order="F")
        stacked[: len(factor), :-1] = factor @ self.to_all_parameters
        stacked[: len(factor), -1] = stacked[: len(factor), :-1] @ theta - miss
        return triangular_factor(stacked)

    def sums(self, theta: Floats, whitening: Floats | None = None) -> tuple[float, Floats, Floats]:
        """The total loss, and its gradient and Hessian in the curve's parameters, or in whitened ones."""
        if len(shares := shares_of(self.m)) < 2:
            return self._sums(theta, whitening)
        each = in_threads(lambda share: self.on(self.rows[share])._sums(theta, whitening), shares)
        totals, gradients, hessians = zip(*each, strict=True)
        return sum(totals), np.sum(gradients, axis=0), np.sum(hessians, axis=0)

    def _sums(self, theta: Floats, whitening: Floats | None) -> tuple[float, Floats, Floats]:
        size = self.loss.outputs * self.curve.size
        total, gradient, hessian = 0.0, np.zeros(size), np.zeros((size, size))
        whitener = None if whitening is None else lapack.dtrtri(whitening)[0].T
        with np.errstate(over="ignore", invalid="ignore"):
            for rows, raw, jacobian in self._tangents(theta):
                values, slopes, curvatures = self.loss.expansion(raw, rows.y)
                terms = jacobian if whitener is None else whitener @ jacobian
                total += float(rows.weighted(values).sum())
                gradient += np.ravel(rows.weighted(slopes) @ terms.T)
                hessian += weighted_products(terms, curvatures, rows.weights)
        return total, gradient, hessian

    @cached_property
    def _latest(self) -> list[tuple[Floats, float, Floats]]:
        return []

    def _recall(self, theta: Floats) -> tuple[float, Floats] | None:
        """Newton's last step is too short to change the Hessian, so the optimum needs no pass of its own."""
        for known, total, factor in self._latest if theta.ndim == 1 else ():
            moved, miss = factor[:-1, :-1] @ (theta - known), factor[:-1, :-1] @ known - factor[:-1, -1]
            if moved @ moved <= _NO_DISTANCE * total:
                return total + float(moved @ miss), factor
        return None

    @cached_property
    def _sample(self) -> "RowObjective":
        return self.on(self.rows[np.arange(0, self.m, self.m // _ROWS_TO_JUDGE_TERMS)])

    @property
    def _few_rows(self) -> "RowObjective":
        return self._sample if self.m > _MANY_ROWS else self

    def _values(self, theta: Floats) -> Iterator[tuple[Rows, Floats]]:
        """Each block's rows, with the curve's value on them."""
        parameters = self.parameters(theta)
        for rows, terms in self._blocks():
            yield rows, self.curve.raw(parameters, rows.x) if terms is None else parameters @ terms

    def _tangents(self, theta: Floats) -> Iterator[tuple[Rows, Floats, Floats]]:
        """Each block's rows, with the curve's value and Jacobian on them."""
        parameters = self.parameters(theta)
        for rows, terms in self._blocks():
            if terms is None:
                yield rows, self.curve.raw(parameters, rows.x), self.curve.jacobian(parameters, rows.x)
            else:
                yield rows, parameters @ terms, terms

    def _blocks(self) -> Iterator[tuple[Rows, Floats | None]]:
        """Each block's rows, with a linear curve's terms."""
        is_small = self.curve.is_linear and self.m * self.curve.size <= _MOST_CELLS_KEPT
        return iter(self._kept_blocks) if is_small else self._fresh_blocks()

    def _fresh_blocks(self) -> Iterator[tuple[Rows, Floats | None]]:
        for block in self.curve.blocks(self.m):
            rows = self.rows[block]
            yield rows, self.curve.jacobian(None, rows.x) if self.curve.is_linear else None

    @cached_property
    def _kept_blocks(self) -> list[tuple[Rows, Floats | None]]:
        return list(self._fresh_blocks())
