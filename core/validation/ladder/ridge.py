"""Ridge with a strength for each piece, set by the evidence: the marginal likelihood of the training rows.

Each piece's coefficients are taken as drawn from a normal distribution with a variance of its own, so its λ is the
noise over that variance. The variances follow MacKay's update (Bayesian interpolation, 1992), held towards those of
the other pieces of their kind. For a loss other than least squares, each update is also a Newton step.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import lapack

from core.dataset.rows import Rows
from core.objective.losses.loss import Loss
from core.support.arrays import Floats, Indices
from core.support.watch import Watch
from core.validation.ladder.clusters import Clusters
from core.validation.ladder.pieces import Piece

CLIMBING = "Comparing lines, curves and products"

_KINSHIP = 1.5  # how many coefficients' worth of evidence a piece's kind has about its variance
_MANY = 100  # pieces of one kind
_MOST_UPDATES, _STILL_FALLING = 15, 0.85  # tuning goes on while each update leaves less of the noise than this
_WEAKEST_RIDGE = 1e-9  # of the Hessian's diagonal; it keeps collinear columns solvable
_LARGEST_LOG_ODDS_VARIANCE = 400.0  # keeps the model finite where the classes can be separated
_STALE = 0.15  # the change in the rows' curvatures at which the Hessian is summed anew
_MOST_HALVINGS = 12


class Ridge:
    """A model that grows. θ is (outputs, 1 + columns), and with more than two classes each class has an output."""

    def __init__(self, rows: Rows, training: Indices, loss: Loss, watch: Watch, groups: Indices | None = None) -> None:
        self.training, self.loss, self._watch = training, loss, watch
        self.y = rows.y[training]
        self.weights = np.ones(len(training)) if rows.weights is None else rows.weights[training]
        self.pieces: list[Piece] = []
        self._clusters = Clusters.among(groups, training)
        self._overlaps: dict[Piece, float] = {}
        self._correlation = 0.0  # of the errors within a group
        self.variances, self.freedoms = np.empty(0), np.empty(0)
        self.table = np.ones((1, len(training)))
        constant = np.ravel(loss.baseline(self.y, self.weights))
        self.theta = (np.append(0.0, constant) if loss.outputs > 1 else constant)[:, None]
        self._move_to(self.theta @ self.table)
        self._hessian: Floats
        self._sum_hessian()
        self._constant_cost = self._cost
        self.noise = self._least_noise = 0.0
        self._estimate_noise()
        self._least_noise = 1e-16 * self.noise
        self.spread = self.noise * len(training) / self.curvatures.sum(axis=1).mean()  # of the target, as raw²

    @property
    def sizes(self) -> Indices:
        return np.array([len(piece) for piece in self.pieces], dtype=np.intp)

    @property
    def starts(self) -> Indices:
        """Of each piece's columns."""
        return np.cumsum(np.append(1, self.sizes))[:-1]

    @property
    def strengths(self) -> Floats:
        """λ for each piece."""
        return self._working_noise * self._design_effects / self.variances

    @property
    def _design_effects(self) -> Floats:
        """How many rows it takes to tell as much about each piece as one independent row would."""
        return 1 + self._correlation * np.array([self._overlaps.get(piece, 0.0) for piece in self.pieces])

    @property
    def _working_noise(self) -> float:
        return max(self.noise, _WEAKEST_RIDGE * self._hessian[0, 0, 0, 0] * self.variances.max(initial=0.0))

    @property
    def unexplained(self) -> float:
        """The share of a constant's cost that is left."""
        return self._cost / self._constant_cost if self._constant_cost else 0.0

    def add(self, pieces: Sequence[Piece], variances: Floats | float) -> None:
        old = len(self.table)
        table = np.empty((old + sum(map(len, pieces)), len(self.y)))
        table[:old] = self.table
        self.pieces += pieces
        for piece, start in zip(pieces, self.starts[-len(pieces) :], strict=False):
            piece.columns.take(self.training, axis=1, out=table[start : start + len(piece)], mode="clip")
            if self._clusters:
                self._overlaps[piece] = self._clusters.overlap(table[start : start + len(piece)])
        self.table = table
        # What the noise has hidden so far may show once these explain some of it, and a variance near 0 stays there.
        hidden = self.noise / self._hessian[0, 0, 0, 0]
        self.variances = np.append(np.maximum(self.variances, hidden), np.broadcast_to(variances, len(pieces)))
        self.freedoms = np.append(self.freedoms, np.zeros(len(pieces)))
        self.theta = np.hstack([self.theta, np.zeros((len(self.theta), len(table) - old))])
        if old < len(table) / 3 or self._is_stale():
            self._sum_hessian()
            return
        hessian = np.empty(self.theta.shape * 2)
        hessian[:, :old, :, :old] = self._hessian
        hessian[:, old:] = self._products(table[old:], table)
        hessian[:, :old, :, old:] = hessian[:, old:, :, :old].transpose(2, 3, 0, 1)
        self._hessian = hessian

    def tune(self, updates: int) -> None:
        """Update the variances at least so many times, and fit θ to them."""
        for done in range(1, _MOST_UPDATES + 1):
            noise = self.noise
            self._step()
            self._estimate_noise()
            self._update_variances()
            is_settled = self.noise > _STILL_FALLING * noise or self.noise < self._working_noise
            if done >= updates and is_settled:
                break
        self._step()

    def prune(self, price: Callable[[Piece], float | None], doubt: Callable[[Piece], float] = lambda _: 1.0) -> None:
        """Backward elimination of the pieces that add less to the log evidence than their price, if they have one.

        `doubt` is how much noisier than the rest a piece's rows are.
        """
        prices = {place: cost for place, piece in enumerate(self.pieces) if (cost := price(piece)) is not None}
        if not prices:
            return
        outputs = np.arange(len(self.theta))[:, None] * len(self.table)
        starts, strengths = self.starts, self.strengths
        members = [np.ravel(outputs + starts[place] + np.arange(len(self.pieces[place]))) for place in prices]
        spans = dict(zip(prices, map(slice, *_ends(members)), strict=True))
        every = np.concatenate(members)
        theta, root = self.theta.ravel()[every], self._root[:, every]
        covariance = root.T @ root

        def profit(place: int) -> float:
            span = spans[place]
            factor = lapack.dpotrf(covariance[span, span], lower=1)[0]
            scores = lapack.dtrtrs(factor, theta[span], lower=1)[0]
            occam = np.log(np.maximum(factor.diagonal() ** 2 * strengths[place], 1e-300)).sum()
            noise = strengths[place] * self.variances[place] * doubt(self.pieces[place])
            return float(scores @ scores / noise + occam) / 2 - prices[place]

        kept = np.ones(len(self.pieces), dtype=bool)
        for first_profit, place in sorted((profit(place), place) for place in prices):
            if first_profit < 0 and profit(place) < 0:
                kept[place], span = False, spans[place]
                regression = np.linalg.solve(covariance[span, span], covariance[span])
                theta -= theta[span] @ regression
                covariance -= covariance[:, span] @ regression
        if not kept.all():
            self._keep(kept)
            self.tune(1)

    def raw(self, rows: Indices) -> Floats:
        """The curve's value on any of the rows, as the loss takes it."""
        raw = self.theta[:, :1] + np.zeros(len(rows))
        for piece, start in zip(self.pieces, self.starts, strict=True):
            raw += self.theta[:, start : start + len(piece)] @ piece.columns.take(rows, axis=1)
        return self._for_loss(raw)

    @property
    def training_raw(self) -> Floats:
        return self._for_loss(self._raw)

    def left_out_raw(self) -> Floats:
        """For one output: each training row's value, had the fit not seen it. It is exact for least squares."""
        spread = self._root @ self.table
        variances = np.einsum("ij,ij->j", spread, spread)
        return self._raw[0] + self.slopes[0] * variances / np.maximum(1 - variances * self.curvatures[0], 1e-6)

    def explained(self) -> Floats:
        """Roughly how much of the curve's variation each piece makes."""
        return self._by_piece(self.theta**2 * np.einsum("kiki->ki", self._hessian))

    def _step(self) -> None:
        self._watch.tick(CLIMBING, 0.0)
        if self._is_stale():
            self._sum_hessian()
        # The intercepts of several classes can all shift at once, unless a trace of ridge holds them.
        ridge = np.append(_WEAKEST_RIDGE * self._hessian[0, 0, 0, 0], np.repeat(self.strengths, self.sizes))
        matrix = self._hessian.reshape(self.theta.size, -1).copy()
        matrix[np.diag_indices_from(matrix)] += np.tile(ridge, len(self.theta))
        ridge[0] = 0.0
        factor = lapack.dpotrf(matrix.T, lower=1, overwrite_a=1)[0]
        root = self._root = lapack.dtrtri(factor, lower=1, overwrite_c=1)[0]
        gradient = self.slopes @ self.table.T + ridge * self.theta
        self._descend(-(root @ gradient.ravel() @ root).reshape(self.theta.shape), ridge)
        shrunk = ridge * np.einsum("ij,ij->j", root, root).reshape(self.theta.shape)
        self.freedoms = np.maximum(self._by_piece(1 - shrunk), 1e-9)

    def _descend(self, step: Floats, ridge: Floats) -> None:
        change, raw = step @ self.table, self._raw
        before = self._cost + np.sum(self.theta**2 * ridge) / 2
        for _ in range(_MOST_HALVINGS):
            self._move_to(raw + change)
            if self.loss.is_least_squares or self._cost + np.sum((self.theta + step) ** 2 * ridge) / 2 <= before:
                self.theta = self.theta + step
                return
            step, change = step / 2, change / 2
        self._move_to(raw)

    def _move_to(self, raw: Floats) -> None:
        """Sets the loss, and each row's weighted slope and curvature, as (outputs, rows)."""
        with np.errstate(over="ignore", invalid="ignore"):
            values, slopes, curvatures = self.loss.expansion(self._for_loss(raw), self.y)
        if len(raw) > 1:
            slopes = np.vstack([-slopes.sum(axis=0), slopes])
            self._chances = np.vstack([np.maximum(1 - curvatures.sum(axis=0), 0.0), curvatures])
            curvatures = self._chances * (1 - self._chances)
        self._raw, self._cost = raw, float(values @ self.weights)
        self.slopes, self.curvatures = np.atleast_2d(slopes * self.weights, curvatures * self.weights)

    @staticmethod
    def _for_loss(raw: Floats) -> Floats:
        return raw[0] if len(raw) == 1 else raw[1:] - raw[0]

    def _estimate_noise(self) -> None:
        if self._clusters:
            self._correlation = self._clusters.correlation(self.slopes)
        if self.loss.classes:
            self.noise = 1.0
            return
        if self.loss.has_scale:
            self.loss = self.loss.rescaled(self.training_raw, self.y, self.weights)
            self._move_to(self._raw)
        squares = np.sum(self.slopes[0] ** 2 / np.maximum(self.weights, 1e-300))
        spare_rows = max(len(self.y) - 1 - self.freedoms.sum(), 1.0)
        noise = squares / spare_rows * self.weights.sum() / self.curvatures.sum()
        self.noise = max(float(noise), self._least_noise, 1e-290)

    def _update_variances(self) -> None:
        kinds = np.array([piece.kind for piece in self.pieces], dtype=np.intp)

        def of_kind(values: Floats) -> Floats:
            return np.bincount(kinds, values).astype(float)[kinds]

        # In units of the target's spread, where nothing overflows.
        variances = self.variances / self.spread
        squares = self._by_piece(self.theta**2) / self.spread + 1e-30
        counts = of_kind(np.ones(len(kinds)))
        usual = of_kind(np.log(variances)) / counts
        usual += np.log(of_kind(squares / variances) / of_kind(self.freedoms))
        own = np.log(squares / self.freedoms)
        # Among very many pieces a few may be all that matters, so one that stands out is let go.
        kinship = _KINSHIP / (1 + np.maximum(own - usual, 0.0) ** 4 * (counts / _MANY) ** 2)
        blend = (self.freedoms * own + kinship * usual) / (self.freedoms + kinship)
        self.variances = self.spread * np.exp(blend.clip(-30, 12))
        if self.loss.classes:
            self.variances = np.minimum(self.variances, _LARGEST_LOG_ODDS_VARIANCE)

    def _by_piece(self, values: Floats) -> Floats:
        return np.add.reduceat(values.sum(axis=0), self.starts) if self.pieces else np.empty(0)

    def _keep(self, kept: np.ndarray) -> None:
        columns = np.flatnonzero(np.append(True, np.repeat(kept, self.sizes)))
        self.pieces = [piece for piece, keep in zip(self.pieces, kept, strict=True) if keep]
        self.variances, self.freedoms = self.variances[kept], self.freedoms[kept]
        self.table, self.theta = self.table[columns], self.theta[:, columns]
        self._hessian = self._hessian.take(columns, axis=1).take(columns, axis=3)
        self._move_to(self.theta @ self.table)

    def _is_stale(self) -> bool:
        if self.loss.is_least_squares:
            return False
        return bool(np.abs(self.curvatures - self._summed_curvatures).sum() > _STALE * self.curvatures.sum())

    def _sum_hessian(self) -> None:
        self._summed_curvatures = self.curvatures
        self._summed_chances = self._chances if len(self.theta) > 1 else None
        self._hessian = self._products(self.table, self.table)

    def _products(self, some: Floats, every: Floats) -> Floats:
        """Rows of the Hessian, as (outputs, some, outputs, every)."""
        if self._summed_chances is None:
            if some is every:
                rooted = every * np.sqrt(self._summed_curvatures)
                return (rooted @ rooted.T)[None, :, None, :]
            return ((some * self._summed_curvatures) @ every.T)[None, :, None, :]
        chances = self._summed_chances
        products = np.empty((len(chances), len(some), len(chances), len(every)))
        for one, other in zip(*np.triu_indices(len(chances)), strict=True):
            curvatures = self.weights * chances[one] * ((one == other) - chances[other])
            products[one, :, other] = products[other, :, one] = (some * curvatures) @ every.T
        return products


def _ends(groups: Sequence[Indices]) -> tuple[list[int], list[int]]:
    """Where each group starts and stops, once they are joined."""
    stops = np.cumsum([len(group) for group in groups]).tolist()
    return [0, *stops[:-1]], stops
