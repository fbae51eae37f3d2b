"""Where a curve separates the classes perfectly, the cost has no minimum. A little ridge gives it one."""

from contextlib import suppress
from dataclasses import replace

from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.objective.candidate import Candidate
from core.objective.on_rows import RowObjective
from core.optimizers.newton import NoOptimum, minimise_far_out
from core.optimizers.problem import Problem
from core.optimizers.solve import solve
from core.support.watch import Watch
from core.validation.search import Search

RIDGE = 1.0  # scikit-learn's default, C = 1
_SUFFIX = f" with λ = {RIDGE:g}"
_HELD = "The curve can separate the classes perfectly, so without its penalty the coefficients would grow without end."
_PROMISING = 0.6  # the share of the log loss that a model removes
_ROWS_TO_TRY, _MOST_WORK = 5_000, 2e6  # work is rows × θ²


def ridged(candidate: Candidate) -> Candidate:
    """Its `changes` stay, since the same settings lead here again."""
    label = candidate.label.partition(" with λ")[0] + _SUFFIX
    return replace(candidate, label=label, lambda_=RIDGE, l1_share=0.0, near=None, lacks_optimum=True)


def unridged(candidate: Candidate) -> Candidate:
    return replace(candidate, label=candidate.label.removesuffix(_SUFFIX), lambda_=0.0, near=None)


@remembered
def solve_chosen(dataset: Dataset, search: Search, by_hand: bool, watch: Watch) -> tuple[Search, Problem]:
    """The choice on all rows, which have the last word on whether it needs the ridge, and a note if it does.

    A descent that is steered by hand walks down the very cost that was asked for, even one with no bottom.
    """
    chosen = search.chosen.candidate
    if not chosen.lacks_optimum:
        try:
            problem = solve(chosen, dataset, watch)
            return (
                _choosing(search, problem, _HELD)
                if _only_held_by_penalty(search, problem, watch)
                else (search, problem)
            )
        except NoOptimum:
            if not chosen.curve.is_linear:
                raise
            chosen = ridged(chosen)
    elif len(search.dataset.training) < len(dataset.training):
        with suppress(NoOptimum):
            return _choosing(search, solve(replace(unridged(chosen), lacks_optimum=False), dataset, watch))
    cause = chosen.loss.why_no_optimum.capitalize()
    if by_hand:
        note = (
            f"{cause}, so the cost has no minimum, and the coefficients grow for as long as the descent runs. "
            "The automatic optimizer adds a ridge penalty, which gives it one."
        )
        return _choosing(search, solve(unridged(chosen), dataset, watch), note)
    note = (
        f"{cause}, so the coefficients would grow without end. "
        f"A ridge penalty{_SUFFIX} keeps them finite, and the predictions moderate."
    )
    return _choosing(search, solve(chosen, dataset, watch), note)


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


def _choosing(search: Search, problem: Problem, *notes: str) -> tuple[Search, Problem]:
    place, candidates = search.scored.index(search.chosen), list(search.candidates)
    candidates[place] = problem.candidate
    return replace(search, candidates=tuple(candidates), preferred=place, notes=(*notes, *search.notes)), problem
