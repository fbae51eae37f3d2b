"""The best curve of each family that auto compares."""

from dataclasses import dataclass

from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.model.fitted import Fitted
from core.optimizers.problem import Problem
from core.settings import AUTO, DEFAULTS, Settings
from core.support.watch import Watch
from core.validation.choice import choose
from core.validation.cross_validation import try_to_solve
from core.validation.search import Scored, Search
from core.validation.sweep import Sweep

_MOST_SHOWN, _MOST_LISTED = 6, 14


@dataclass(frozen=True, eq=False)
class RunnerUp:
    problem: Problem
    scored: Scored


def find_runners_up(fit: Fitted, watch: Watch) -> tuple[Search, list[RunnerUp]]:
    """Auto's choice first. They are the same whichever is in use, so there is always a way back."""
    automatic = fit.settings.changed(curve=AUTO, threshold=DEFAULTS.threshold).without_descent
    return _runners_up(fit.dataset, automatic, watch)


def family_leaders(search: Search) -> list[Scored]:
    """The chosen candidate, then by error each other family's simplest that is as good as any, or else its best."""
    families: dict[tuple[str, bool], list[Scored]] = {}
    for each in search.ranked:
        families.setdefault((each.candidate.curve.name, bool(each.candidate.changes.get("per_level"))), []).append(each)

    def leader(members: list[Scored]) -> Scored:
        good = (each for each in members if search.as_good_as_best(each))
        return min(good, key=lambda each: each.candidate.complexity, default=members[0])

    others = [leader(members) for members in families.values() if search.chosen not in members]
    return [search.chosen, *sorted(others, key=lambda each: each.validation_error)]


@remembered
def _runners_up(dataset: Dataset, settings: Settings, watch: Watch) -> tuple[Search, list[RunnerUp]]:
    search = choose(dataset, settings, watch)
    leaders = family_leaders(search)[:_MOST_SHOWN]
    solved = ((try_to_solve(each.candidate, search.dataset, watch), each) for each in leaders)
    return search, [RunnerUp(problem, scored) for problem, scored in solved if problem]


def contenders(search: Search) -> list[Scored]:
    """A short search whole and in its own order, such as a ladder's rungs. Of a long one, each family's leader."""
    scored = [each for each in search.scored if each.is_scored]
    return (scored or [search.chosen]) if len(scored) <= _MOST_LISTED else family_leaders(search)[:_MOST_LISTED]


def place_in_grid(fit: Fitted, grid: Sweep) -> Scored | None:
    degree, lambda_ = fit.problem.candidate.degree, fit.problem.candidate.asked_lambda
    return grid.at(degree, lambda_) if degree in grid.degrees and lambda_ in grid.lambdas else None
