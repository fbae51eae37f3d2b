"""One climb of the ladder, on one set of training rows. Nothing here looks at any other row's target."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from core.curves.basis import INTERCEPT, Basis, Term
from core.dataset.dataset import Dataset
from core.objective.candidate import Coordinates
from core.objective.losses.loss import Loss
from core.objective.losses.poisson import Poisson
from core.objective.losses.squared import SquaredLog
from core.support.arrays import Floats, Indices, rounded
from core.support.watch import Watch
from core.validation.ladder.pieces import BENT, Kind, Piece, Shapes, product_pieces
from core.validation.ladder.ridge import Ridge
from core.validation.ladder.screening import pair_gains, single_gains, unevenness

RUNGS = ("lines", "curves", "products")

_LINE_COLUMNS = (300, 1_000)  # as many as there are rows, within these bounds
_MOST_COLUMNS = 1_200  # over all outputs
_MOST_CURVES = 30
_UPDATES = 3
_DETAIL_PRICE = 2.0  # what a piece must add to the log evidence, where its variable already has a shape
_PARABOLA_PRICE = 1.0  # its line alone can add this much
_EXACT, _EXACT_PRICE = 1e-6, 10.0  # with this share of the target's spread left as noise, the data are exact
_BUSY = 0.6  # the share of its freedom in use at which a curve is offered more knots
_CLEARER = 0.7  # where products leave less of the cost than this, more detail may show
_BATCHES, _BATCH, _PRODUCTS_PER_VARIABLE = 3, 8, 3
_LEADING, _PARTNERS = 16, 100  # a product has one of the strongest variables in it
_LEAST_SHARE = 0.001  # of a constant's cost, which a product must remove to be worth reading
_LEAST_UNEXPLAINED = 0.1  # a model that leaves less than this counts as leaving this much


@dataclass(frozen=True, eq=False)
class Rung:
    """The model as it stood at one rung."""

    name: str
    loss: Loss
    pieces: tuple[Piece, ...]
    strengths: Floats  # λ for each piece
    noise: float  # the variance of one row's error, or its like
    theta: Floats  # (outputs, 1 + columns)
    freedom: float  # the effective number of parameters
    predicted: Floats  # for the rows that were held out
    fitted: Floats  # for the training rows

    @property
    def by_strength(self) -> list[Piece]:
        """Those that the ridge holds back least come first."""
        return [self.pieces[place] for place in np.argsort(self.strengths, kind="stable")]

    def written_out(self) -> tuple[Basis, Coordinates, float, Floats]:
        """As a curve, with coordinates in which one λ gives each piece its own strength; and θ in those."""
        lambda_ = rounded(self.strengths.min(initial=1e100))
        own_terms = [piece.make_terms() for piece in self.pieces]
        # A feature's terms stand together, and products last.
        in_order = sorted(range(len(own_terms)), key=lambda n: (len(self.pieces[n].owners), self.pieces[n].owners))
        terms: list[Term] = list(dict.fromkeys([INTERCEPT, *(term for n in in_order for term in own_terms[n])]))
        place_of = {term: place for place, term in enumerate(terms)}
        to_parameters = np.eye(len(terms), 1) * np.eye(1, self.theta.shape[1])
        start = 1
        for piece, own in zip(self.pieces, own_terms, strict=True):
            columns = slice(start, start := start + len(piece))
            to_parameters[[place_of[term] for term in own], columns] = piece.to_terms
            to_parameters[0, columns] = -piece.offsets
        scales = np.append(1.0, np.repeat(np.sqrt(lambda_ / self.strengths), [len(piece) for piece in self.pieces]))
        theta = self.theta / scales
        if len(theta) > 1:  # the first class comes last, and has no intercept
            theta[1:, 0] -= theta[0, 0]
            theta = np.append(theta[1:], theta[0, 1:])
        coordinates = Coordinates(to_parameters * scales, np.arange(len(scales)) > 0)
        return Basis(name="additive", terms=tuple(terms)), coordinates, lambda_, theta.ravel()


class Climb:
    def __init__(
        self, shapes: Sequence[Shapes], dataset: Dataset, training: Indices, held_out: Indices, loss: Loss, watch: Watch
    ) -> None:
        self._shapes, self._held_out = shapes, held_out
        self._ridge = Ridge(dataset.training, training, loss, watch, dataset.groups)
        self._most_columns = _MOST_COLUMNS // len(self._ridge.theta)
        self._bend_price = 0.0
        self.rungs: list[Rung] = []
        self.left_out: list[str] = []  # the features that there was no room for

    def up_to(self, rung: str) -> "Climb":
        steps = (self._add_lines, self._add_curves, self._add_products)
        for place in range(len(self.rungs), RUNGS.index(rung) + 1):
            steps[place]()
            self._tidy_if_exact()
            self.rungs.append(self._as_rung(RUNGS[place]))
        return self

    def left_out_errors(self) -> Floats:
        """Of each training row, had the present rung's θ not been fitted to it."""
        y = self._ridge.y
        return self.rungs[-1].loss.predict(self._ridge.left_out_raw()).clip(None, y.max()) - y

    def _add_lines(self) -> None:
        ridge = self._ridge
        offered = [shapes for shapes in self._shapes if not shapes.variable.is_calendar]
        multiplies = isinstance(ridge.loss, SquaredLog | Poisson)
        pieces = [piece for shapes in offered for piece in (shapes.fenced if multiplies else shapes.straight)]
        room = min(int(np.clip(len(ridge.y), *_LINE_COLUMNS)), self._most_columns)
        if sum(map(len, pieces)) > room:
            pieces = _best_that_fit(pieces, single_gains(ridge, [piece.columns for piece in pieces]), room)
            used = {piece.owners[0] for piece in pieces}
            self.left_out = [shapes.variable.part for shapes in offered if shapes.number not in used]
        if pieces:
            ridge.add(pieces, ridge.spread / len(pieces))
        ridge.tune(_UPDATES + 1)

    def _add_curves(self) -> None:
        ridge = self._ridge
        bendable = [shapes for shapes in self._shapes if not shapes.variable.levels and shapes.freedom > 1]
        if len(bendable) > _MOST_CURVES:
            gains = single_gains(ridge, [shapes.sketch for shapes in bendable])
            bendable = [bendable[place] for place in np.argsort(-gains)[:_MOST_CURVES]]
        calendar = [piece for shapes in self._shapes if shapes.variable.is_calendar for piece in shapes.straight]
        pieces = calendar + [piece for shapes in bendable for piece in shapes.curved]
        if not pieces:
            return
        # The plainer shapes go first, or a spline would take what they could explain.
        variance = 0.1 * ridge.spread / len(pieces)
        self._offer([piece for piece in pieces if piece.kind != Kind.CURVE], variance, _UPDATES - 1)
        self._offer([piece for piece in pieces if piece.kind == Kind.CURVE], variance, _UPDATES)
        ridge.prune(self._curve_price)
        # Where few variables bend, a faint bend is more likely chance: the price becomes the odds against one.
        bent = len({piece.owners for piece in ridge.pieces if piece.kind in BENT})
        self._bend_price = max(math.log((len(bendable) - bent + 0.5) / (bent + 0.5)), 0.0)
        if self._bend_price:
            ridge.prune(self._curve_price)
        self._add_detail()

    def _add_detail(self) -> None:
        ridge = self._ridge
        detailed = {piece.owners for piece in ridge.pieces if piece.kind == Kind.DETAIL}
        busy = [
            self._shapes[piece.owners[0]]
            for piece, freedom in zip(ridge.pieces, ridge.freedoms, strict=True)
            if piece.kind == Kind.CURVE
            and piece.owners not in detailed
            and freedom > _BUSY * len(piece) * ridge.loss.outputs
        ]
        if self._offer([piece for shapes in busy for piece in shapes.detailed], 0.01 * ridge.spread, 2):
            ridge.prune(self._curve_price)

    def _add_products(self) -> None:
        ridge, count = self._ridge, len(self._shapes)
        pairs_to_choose = min(count * (count - 1) / 2, _LEADING * _PARTNERS)
        unexplained = ridge.unexplained
        tried: set[tuple[int, ...]] = set()
        doubts: dict[Piece, float] = {}
        for _ in range(_BATCHES if count > 1 else 0):
            worth_reading = _LEAST_SHARE * len(ridge.y) / 2 / max(ridge.unexplained, _LEAST_UNEXPLAINED)
            price = math.log1p(pairs_to_choose) + worth_reading
            batch = self._promising_pairs(price / 2, tried)
            tried |= batch.keys()
            pieces = [piece for one, other in batch for piece in product_pieces(self._shapes[one], self._shapes[other])]
            doubts |= {piece: unevenness(ridge, piece.columns) for piece in pieces}
            if not self._offer(pieces, np.array([batch[piece.owners] for piece in pieces]), 2):
                break
            ridge.prune(dict.fromkeys(doubts, price).get, doubts.__getitem__)
            if not any(piece.owners in batch for piece in ridge.pieces):
                break
        if any(len(piece.owners) > 1 for piece in ridge.pieces):
            ridge.prune(self._curve_price)
        if ridge.unexplained < _CLEARER * unexplained:
            self._add_detail()

    def _promising_pairs(self, least_gain: float, tried: set[tuple[int, ...]]) -> dict[tuple[int, ...], float]:
        """The next batch, with the variance that each starts from."""
        ridge = self._ridge
        strength = np.zeros(len(self._shapes))
        for piece, explained in zip(ridge.pieces, ridge.explained(), strict=True):
            strength[list(piece.owners)] += explained
        ranked = np.argsort(-strength, kind="stable")[:_PARTNERS].tolist()
        gains, variances = pair_gains(ridge, [self._shapes[number].sketch for number in ranked], _LEADING)
        promising = np.argwhere(np.triu(gains > least_gain, 1)).tolist()
        batch: dict[tuple[int, ...], float] = {}
        uses: Counter[int] = Counter()
        for one, other in sorted(promising, key=lambda at: -gains[at[0], at[1]]):
            pair = tuple(sorted((ranked[one], ranked[other])))
            if pair not in tried and len(batch) < _BATCH and max(uses[one], uses[other]) < _PRODUCTS_PER_VARIABLE:
                batch[pair] = variances[one, other]
                uses.update((one, other))
        return batch

    def _offer(self, pieces: list[Piece], variances: Floats | float, updates: int) -> bool:
        """Add as many of them as there is room for, if any."""
        ridge = self._ridge
        fitting = int(np.count_nonzero(len(ridge.table) + np.cumsum([*map(len, pieces)]) <= self._most_columns))
        if fitting:
            ridge.add(pieces[:fitting], np.broadcast_to(variances, len(pieces))[:fitting])
            ridge.tune(updates)
        return bool(fitting)

    def _curve_price(self, piece: Piece) -> float | None:
        if len(piece.owners) > 1:
            return None
        kinds = {other.kind for other in self._ridge.pieces if other.owners == piece.owners}
        is_second_shape = piece.kind == Kind.CURVE and not kinds.isdisjoint((Kind.LOGARITHM, Kind.PARABOLA))
        if is_second_shape or piece.kind == Kind.DETAIL or self._shapes[piece.owners[0]].variable.is_calendar:
            return self._bend_price + _DETAIL_PRICE
        if piece.kind == Kind.PARABOLA:
            return self._bend_price + _PARABOLA_PRICE
        return self._bend_price if piece.kind in BENT else None

    def _tidy_if_exact(self) -> None:
        """Without noise, a term that is no part of the law has nothing to hide behind."""
        ridge = self._ridge
        if ridge.loss.is_least_squares and ridge.noise < _EXACT * ridge.spread:
            ridge.tune(_UPDATES)
            ridge.prune(lambda piece: None if piece.kind == Kind.LINE else _EXACT_PRICE)

    def _as_rung(self, name: str) -> Rung:
        ridge, loss = self._ridge, self._ridge.loss
        if isinstance(loss, SquaredLog):
            # So that the predictions add up to the targets.
            smearing = ridge.weights @ ridge.y / (ridge.weights @ np.exp(ridge.training_raw))
            loss = replace(loss, smearing=float(smearing))
        freedom = loss.outputs + float(ridge.freedoms.sum())
        predicted, fitted = loss.predict(ridge.raw(self._held_out)), loss.predict(ridge.training_raw)
        return Rung(
            name, loss, tuple(ridge.pieces), ridge.strengths, ridge.noise, ridge.theta, freedom, predicted, fitted
        )


def _best_that_fit(pieces: list[Piece], gains: Floats, room: int) -> list[Piece]:
    chosen = set()
    for place in np.argsort(-gains, kind="stable").tolist():
        if len(pieces[place]) <= room:
            chosen.add(place)
            room -= len(pieces[place])
    return [pieces[place] for place in sorted(chosen)]
