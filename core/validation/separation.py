"""Where a curve separates the classes perfectly, the cost has no minimum. A little ridge gives it one."""

from dataclasses import replace

import numpy as np

from core.curves.polynomial import Polynomial
from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.objective.candidate import Candidate
from core.objective.on_rows import RowObjective
from core.optimizers.newton import FAINT_RIDGE, NoOptimum, minimise_far_out
from core.optimizers.problem import Problem
from core.optimizers.solve import solve
from core.support.watch import Watch
from core.validation.cross_validation import try_to_solve
from core.validation.search import Search

RIDGE = 1.0  # scikit-learn's default, C = 1
_SUFFIX = f" with λ = {RIDGE:g}"
_ROWS_PER_TERM = 5  # of the rarest class; with fewer, a curve can separate classes that in truth overlap
_PROMISING = 0.6  # the share of the log loss that a model removes
_ROWS_TO_TRY, _MOST_WORK = 5_000, 2e6  # work is rows × θ²

_RIDGED = f"the coefficients would grow without end. A ridge penalty{_SUFFIX} keeps them finite."
_STOPPED = (
    "the coefficients would grow without end. So many terms can do that to almost any rows. "
    f"A mere trace of ridge, λ = {FAINT_RIDGE:g}, stops them; a real penalty or a lower degree would do better."
)
_HELD = "without its penalty the coefficients would grow without end."
_BY_HAND = (
    "the cost has no minimum, and the coefficients grow for as long as the descent runs. "
    "The automatic optimizer adds a ridge penalty, which gives it one."
)


def ridged(candidate: Candidate) -> Candidate:
    """Its `changes` stay, since the same settings lead here again."""
    label = candidate.label.partition(" with λ")[0] + _SUFFIX
    return replace(candidate, label=label, lambda_=RIDGE, l1_share=0.0, near=None, lacks_optimum=True)


def with_an_optimum(polynomial: Candidate, dataset: Dataset, watch: Watch) -> Candidate:
    """For one that separates. If only its many terms let it, that is overfitting, which a ridge must not hide."""
    curve = polynomial.curve
    if dataset.classes and isinstance(curve, Polynomial):
        rarest = np.bincount(dataset.training.y.astype(np.intp)).min()
        modest = max(
            [1, *(each for each in range(curve.degree + 1) if _ROWS_PER_TERM * curve.terms.count(each) <= rarest)]
        )
        lower = replace(polynomial, curve=curve.up_to(modest), near=None)
        if modest < curve.degree and try_to_solve(lower, dataset, watch):
            return replace(polynomial, lambda_=FAINT_RIDGE, l1_share=0.0, near=None, lacks_optimum=True)
    return ridged(polynomial)


@remembered
def solve_chosen(dataset: Dataset, search: Search, by_hand: bool, watch: Watch) -> tuple[Search, Problem]:
    """The choice on all rows, which have the last word on whether it needs a ridge, and a note if it does.

    A descent that is steered by hand walks down the very cost that was asked for, even one with no bottom.
    """
    chosen = search.chosen.candidate
    bare = replace(chosen, label=chosen.label.removesuffix(_SUFFIX), lambda_=0.0, near=None, lacks_optimum=False)
    if not chosen.lacks_optimum:
        try:
            problem = solve(chosen, dataset, watch)
        except NoOptimum:
            if not chosen.curve.is_linear:
                raise
            chosen = ridged(chosen)
        else:
            is_held = _only_held_by_penalty(search, problem, watch)
            return _choosing(search, problem, _HELD) if is_held else (search, problem)
    elif len(search.dataset.training) < len(dataset.training) and (free := try_to_solve(bare, dataset, watch)):
        return _choosing(search, free)
    if by_hand:
        return _choosing(search, solve(replace(bare, lacks_optimum=True), dataset, watch), _BY_HAND)
    return _choosing(search, solve(chosen, dataset, watch), _RIDGED if chosen.lambda_ == RIDGE else _STOPPED)


def _only_held_by_penalty(search: Search, problem: Problem, watch: Watch) -> bool:
    """Whether a penalised classifier that does very well would, without its penalty, get every row right."""
    objective, is_promising = problem.objective, (search.skill(search.chosen) or 0.0) > _PROMISING
    if not (problem.loss.classes and problem.lambda_ and is_promising and isinstance(objective, RowObjective)):
        return False
    objective = objective.on(objective.rows.sample(_ROWS_TO_TRY))
    if objective.m * objective.size**2 > _MOST_WORK:
        return False
    predicted = problem.loss.predict(objective.raw(minimise_far_out(objective, watch)))
    return bool((problem.loss.decide(predicted) == objective.rows.y).all())


def _choosing(search: Search, problem: Problem, consequence: str = "") -> tuple[Search, Problem]:
    place, candidates = search.scored.index(search.chosen), list(search.candidates)
    candidates[place] = problem.candidate
    notes = [f"{problem.loss.why_no_optimum.capitalize()}, so {consequence}"] if consequence else []
    return replace(search, candidates=tuple(candidates), preferred=place, notes=(*notes, *search.notes)), problem
