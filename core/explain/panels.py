"""Underfit, fit and overfit, found on the user's own rows and never staged."""

from dataclasses import dataclass

import numpy as np

from core.dataset.dataset import Dataset, prepare
from core.optimizers.problem import Problem, pose
from core.settings import AUTO, Settings
from core.support.watch import Watch
from core.validation.search import Candidate, Search
from core.validation.sweep import auto_degrees, sweep

HIGHEST_DEGREE_SHOWN = 15
SMALL_SAMPLE = 20
_CLEARLY_WORSE = 1.05


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    problem: Problem
    candidate: Candidate
    remark: str = ""


@dataclass(frozen=True, eq=False)
class Panels:
    panels: tuple[Panel, ...]
    overfits: bool  # False where no degree that was tried does clearly worse


def every_degree(dataset: Dataset, settings: Settings, watch: Watch) -> Search:
    """Higher than auto goes, to show what lies beyond."""
    return sweep(dataset, settings, degrees=auto_degrees(dataset, settings, HIGHEST_DEGREE_SHOWN), watch=watch)


def three_fits(dataset: Dataset, settings: Settings, watch: Watch) -> Panels:
    """With no penalty, since that is what lets the degree alone decide."""
    settings = settings.but(degree=AUTO, penalty="none", lambda_=AUTO, scaling="standard", textbook=False)
    key = ("panels", settings.intercept)
    return dataset.remember(key, lambda: _three_fits(dataset, settings, watch), for_good=True)


def small_sample(dataset: Dataset) -> Dataset:
    def draw() -> Dataset:
        positions = dataset.training.positions
        drawn = np.random.default_rng(dataset.settings.seed).choice(len(positions), SMALL_SAMPLE, replace=False)
        return prepare(dataset.columns.frame.iloc[positions[drawn]], dataset.settings, test_share=0, cv=AUTO)

    return dataset.remember("small sample", draw, for_good=True)


def _three_fits(dataset: Dataset, settings: Settings, watch: Watch) -> Panels:
    search = every_degree(dataset, settings, watch)
    right = sweep(dataset, settings, watch=watch).chosen
    candidates = [search.candidate(degree, 0.0) for degree in search.degrees]
    simpler = [each for each in candidates if each.degree < right.degree]
    richer = [each for each in candidates if each.degree > right.degree and np.isfinite(each.train_mse)]
    worse = [each for each in richer if not each.validation_mse <= _CLEARLY_WORSE * right.validation_mse]
    if right.train_mse <= 1e-20 * search.train_variance:
        worse = []  # with no noise to chase, a higher degree draws the same curve

    def panel(title: str, candidate: Candidate, remark: str = "") -> Panel:
        return Panel(title, pose(dataset, settings, candidate.degree, 0.0, watch), candidate, remark)

    panels = [panel("Fit", right, "" if right.degree else "No curve beats the mean, so nothing underfits.")]
    if simpler:
        panels.insert(0, panel("Underfit", next((each for each in simpler if each.degree == 1), simpler[0])))
    if worse:
        panels.append(panel("Overfit", worse[-1]))
    elif richer:
        panels.append(panel("Not overfit", richer[-1], "On these rows, no degree tried does clearly worse."))
    return Panels(tuple(panels), bool(worse))
