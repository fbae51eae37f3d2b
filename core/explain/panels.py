"""Underfit, fit and overfit, found on the user's own rows and never staged."""

from dataclasses import dataclass

import numpy as np

from core.dataset.cache import remembered
from core.dataset.dataset import Dataset
from core.errors import InputError
from core.objective.losses.loss import Loss
from core.optimizers.problem import Problem
from core.optimizers.solve import solve
from core.settings import AUTO, DEFAULTS, Settings
from core.support.watch import Watch
from core.validation.choice import choose
from core.validation.search import Scored, Search
from core.validation.sweep import AUTO_DEGREE, Sweep, auto_degrees, sweep_polynomials

HIGHEST_DEGREE_SHOWN = 15
SMALL_SAMPLE = 20
_CLEARLY_WORSE = 1.05


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    problem: Problem
    scored: Scored
    remark: str = ""


@dataclass(frozen=True, eq=False)
class Panels:
    panels: tuple[Panel, ...]
    loss: Loss  # that their errors are measured by
    overfits: bool  # False where nothing that was tried does clearly worse


def every_degree(dataset: Dataset, settings: Settings, watch: Watch) -> Sweep:
    """Higher than auto goes, to show what lies beyond."""
    highest = AUTO_DEGREE if dataset.classes else HIGHEST_DEGREE_SHOWN  # a boundary is wild sooner, and slow by then
    return sweep_polynomials(dataset, settings, watch, auto_degrees(dataset, settings, highest))


def three_fits(dataset: Dataset, settings: Settings, watch: Watch) -> Panels:
    """The chosen curve between a stiffer and a wilder one. A polynomial has no penalty, so its degree alone decides."""
    settings = settings.without_descent.but(threshold=DEFAULTS.threshold)
    if settings.curve == "polynomial":
        settings = settings.but(degree=AUTO, penalty="none", lambda_=AUTO, scaling="standard")
    return _three_fits(dataset, settings, watch)


def small_sample(dataset: Dataset) -> Dataset:
    return dataset.sample(SMALL_SAMPLE).redealt(cv=AUTO)


@remembered
def _three_fits(dataset: Dataset, settings: Settings, watch: Watch) -> Panels:
    search = choose(dataset, settings, watch)
    right = search.chosen
    others = _neighbours(search, settings, watch)
    simpler = [each for each in others if each.candidate.complexity < right.candidate.complexity]
    richer = [each for each in others if each.candidate.complexity > right.candidate.complexity]
    worse = [each for each in richer if not each.validation_error <= _CLEARLY_WORSE * right.validation_error]
    worse = [each for each in worse if each.train_error <= right.train_error]
    if right.train_error <= 1e-20 * search.constant.train_error:
        worse = []  # with no noise to chase, a freer curve is the same curve

    def panel(title: str, scored: Scored, remark: str = "") -> Panel:
        return Panel(title, solve(scored.candidate, search.dataset, watch), scored, remark)

    panels = [
        panel(
            "Fit",
            right,
            f"No curve beats {search.loss.baseline_name}, so nothing underfits." if right.degree == 0 else "",
        )
    ]
    if simpler:
        panels.insert(0, panel("Underfit", next((each for each in simpler if each.degree != 0), simpler[0])))
    if worse:
        panels.append(panel("Overfit", worse[-1]))
    elif richer:
        panels.append(
            panel("Not overfit", richer[-1], "On these rows, no freer curve that was tried does clearly worse.")
        )
    return Panels(tuple(panels), search.loss, bool(worse))


def _neighbours(search: Search, settings: Settings, watch: Watch) -> list[Scored]:
    """The least complex first. A polynomial stands among polynomials, and any other curve among all that was tried."""
    found = [] if search.chosen.degree is not None else list(search.scored)
    if not found or len(search.dataset.features) <= (2 if search.dataset.classes else 1):
        try:
            degrees = every_degree(search.dataset, settings.changed(curve="polynomial", penalty="none"), watch)
            if degrees.loss == search.loss and (found or search.chosen.candidate.loss == search.loss):
                found += degrees.scored
        except InputError:  # too many terms for a polynomial
            pass
    fitted = (each for each in found or search.scored if np.isfinite(each.train_error))
    return sorted(fitted, key=lambda each: each.candidate.complexity)
