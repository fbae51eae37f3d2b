"""The choice among curves of different families: the fewest parameters that do as well as the best.

The folds decide. On a small table their margin is itself noisy, so an F-test on the training rows gives a second
opinion, in both directions.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.optimizers.solve import solve
from core.support.arrays import Floats
from core.support.watch import Watch
from core.validation.f_test import is_plain_effect
from core.validation.refits import setting_numbers
from core.validation.search import Scored, Search
from core.validation.trials import Trial

_LOOSEST = 3.0  # a curve's variance between the settings, as a multiple of one reading's
_CONVINCING, _SUGGESTIVE, _TIE = 0.01, 0.1, 0.2  # p-values
_FEW_SPARE_ROWS = 6
_FEW_SETTINGS = 30
_ROWS_TO_TELL_SPREAD = 100
_FEWEST_FOLDS_TO_CAP = 6


def simplest(search: Search, trials: Sequence[Trial], watch: Watch, is_flat: bool = False) -> int | None:
    """The place of the choice, or None where no curve could be scored.

    `is_flat` says that among the polynomials alone the mean won. It is then the first candidate.
    """
    tests = _Tests(search, watch)
    search = _with_worst_folds_capped(search)
    trial_of = dict(zip(search.scored, trials, strict=True))
    tame = _tame(search.ranked, trial_of)
    if not any(each.degree != 0 for each in tame):
        return None
    standing = [each for each in tame if not any(tests.lacks_fit(each, rival) for rival in tame)]
    best = standing[0]
    if is_flat and not tests.is_plain_effect(best):
        return 0
    if tests.could_be_noise(best):
        return 0
    close = _within_margin(search, standing) + [each for each in standing if tests.gains_by_luck(best, each)]
    close = [each for each in close if each.degree != 0 or is_flat] or [best]
    if polynomials := [each for each in close if each.degree is not None]:
        # To displace a polynomial, a named curve must fit about as well, and be more than that polynomial in disguise.
        polynomial = min(polynomials, key=_complexity)
        close = [polynomial] + [
            each
            for each in close
            if tests.chance(each, polynomial) > _SUGGESTIVE and trial_of[each].whole_power != polynomial.degree
        ]
    choice = min(close, key=_preference)
    # Of curves with as many parameters that the rows cannot tell from it, the first: polynomials come first.
    ties = (each for each in standing if _complexity(each) == _complexity(choice) and tests.ties(each, choice))
    return min(map(search.scored.index, [choice, *ties]))


def _complexity(scored: Scored) -> float:
    return scored.candidate.complexity


def _preference(scored: Scored) -> tuple[bool, float, bool, float]:
    """A spline has no equation to speak of, so it comes after every curve that has."""
    return scored.candidate.curve.name == "spline", _complexity(scored), scored.degree is None, scored.train_error


def _with_worst_folds_capped(search: Search) -> Search:
    """Holding out the end of a dilution series tests a long extrapolation. No fold may outweigh all the others."""
    errors = search.fold_errors
    if errors.shape[1] < _FEWEST_FOLDS_TO_CAP or search.scheme == "forward":
        return search
    capped = np.minimum(errors, errors.sum(axis=1, keepdims=True) - errors)
    is_of_use = search.validation_errors < search.baseline_error
    return replace(search, fold_errors=np.where(is_of_use[:, None], capped, errors))


def _tame(ranked: list[Scored], trial_of: dict[Scored, Trial]) -> list[Scored]:
    """Without those that the rows leave loose between the settings, unless they are so exact that it cannot matter."""
    firm = [each for each in ranked if trial_of[each].looseness <= _LOOSEST]
    lowest = firm[0].validation_error if firm else np.inf
    return [each for each in ranked if each in firm or each.validation_error * trial_of[each].looseness < lowest]


def _within_margin(search: Search, standing: list[Scored]) -> list[Scored]:
    if search.scheme == "forward":  # a forecast is judged where the rows end, where simpler is not safer
        return standing[:1]
    errors = np.array([each.fold_errors for each in standing])
    among = replace(
        search,
        candidates=tuple(each.candidate for each in standing),
        fold_errors=errors,
        train_errors=np.zeros(len(errors)),
    )
    return [each for each in standing if among.as_good_as_best(each)]


@dataclass(frozen=True, eq=False)
class _Tests:
    search: Search
    watch: Watch

    @property
    def rows(self) -> int:
        return len(self.search.dataset.training)

    @property
    def apply(self) -> bool:
        return self.search.loss.is_least_squares

    def chance(self, simpler: Scored, richer: Scored, count: int | None = None, pure_error: float = 0.0) -> float:
        """How often noise alone would let the richer curve gain this much. 1 where that cannot be tested."""
        from scipy.special import betainc

        spare, left = (count or self.rows) - _complexity(richer), simpler.train_error - pure_error
        if not self.apply or spare < 1 or left <= 0:
            return 1.0
        extra = max(_complexity(richer) - _complexity(simpler), 1)
        return float(betainc(spare / 2, extra / 2, min(max((richer.train_error - pure_error) / left, 0), 1)))

    def ties(self, scored: Scored, choice: Scored) -> bool:
        is_alike = scored.validation_error < 2 * choice.validation_error
        return self.apply and is_alike and self.chance(scored, choice) > _TIE

    def gains_by_luck(self, best: Scored, simpler: Scored) -> bool:
        """Among many candidates, one often leads in the folds with no real gain."""
        is_simpler = _preference(simpler)[:3] < _preference(best)[:3] and _complexity(simpler) <= _complexity(best) + 1
        level = _CONVINCING if self.rows - _complexity(best) >= _FEW_SPARE_ROWS else _SUGGESTIVE
        is_sound = simpler.validation_error < 4 * best.validation_error  # no fold sends it far astray
        if simpler.train_error <= best.train_error:  # with less freedom, it can only have the better shape
            is_sound |= simpler.validation_error < self.search.baseline_error / 2
        if not (self.apply and is_simpler and is_sound):
            return False
        return self.chance(simpler, best) > level or self._rests_on_noisy_rows(best, simpler)

    def _rests_on_noisy_rows(self, best: Scored, simpler: Scored) -> bool:
        """The F-test takes all rows for equally noisy. With enough of them, a score test can weigh each by its own."""
        from scipy.special import gammaincc

        rows = self.search.dataset.training
        is_near = simpler.validation_error < 1.5 * best.validation_error and self.search.scheme != "forward"
        if self.rows < _ROWS_TO_TELL_SPREAD or not is_near or simpler.degree in (None, 0) or len(rows.x) > 1:
            return False
        plain = self._fitted(simpler)
        gain, residuals = self._fitted(best) - plain, self.search.loss.response(rows.y) - plain
        pulls = rows.weighted(gain * residuals)
        extra = max(_complexity(best) - _complexity(simpler), 1)
        return bool(gammaincc(extra / 2, pulls.sum() ** 2 / (2 * pulls @ pulls + 1e-300)) > _CONVINCING)

    def _fitted(self, scored: Scored) -> Floats:
        problem = solve(scored.candidate, self.search.dataset, self.watch)
        return problem.raw(problem.optimum, problem.rows.x)

    def lacks_fit(self, scored: Scored, rival: Scored) -> bool:
        """With few settings one fold can widen the margin until anything passes. The test is on the settings' means."""
        settings, pure_error = self._replication
        if settings > _FEW_SETTINGS or not scored.validation_error > 1.25 * rival.validation_error:
            return False
        return self.chance(scored, rival, settings, pure_error) < _CONVINCING

    def could_be_noise(self, best: Scored) -> bool:
        has_power = self.apply and self.rows - _complexity(best) >= _FEW_SPARE_ROWS
        mean = self.search.scored[0]
        is_unproven = mean.degree == 0 and has_power and not self.search.beats_baseline
        return is_unproven and self.chance(mean, best) > _CONVINCING

    def is_plain_effect(self, best: Scored) -> bool:
        """A curve that finds something where the polynomials found nothing must be sure of it."""
        search, variance = self.search, self.search.constant.train_error
        if not self.apply or search.scheme == "forward" or not variance:
            return search.beats_baseline
        if search.best.validation_error < search.baseline_error / 10:
            return True
        return is_plain_effect(search.dataset, search.loss, 1 - best.train_error / variance, _complexity(best))

    @cached_property
    def _replication(self) -> tuple[int, float]:
        """The number of settings, and the mean square of the readings about their own setting's mean."""
        rows = self.search.dataset.training
        numbers, y = setting_numbers(rows.x), self.search.loss.response(rows.y)
        means = np.bincount(numbers, rows.weighted(y)) / np.maximum(np.bincount(numbers, rows.weights), 1e-300)
        return len(means), float(np.average((y - means[numbers]) ** 2, weights=rows.weights))
