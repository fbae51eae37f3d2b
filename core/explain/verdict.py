"""One sentence on whether to trust a fit, and the setting that would do better."""

from dataclasses import dataclass

import numpy as np

from core.dataset.cache import remembered
from core.errors import InputError
from core.explain.class_verdict import class_words, parts_the_classes
from core.explain.column_choice import usable_columns
from core.explain.landscape import theta_names
from core.explain.repair import Remedy, repair
from core.explain.rivals import NEGLIGIBLE, strongest_rivals
from core.model.fitted import Fitted
from core.objective.metrics import ClassScores
from core.settings import AUTO
from core.support.watch import Watch
from core.support.wording import counted, figure
from core.validation.opening import better_alone
from core.validation.search import Scored, Search

_FEW_ROWS, _ALLOWANCE_OF_A_NAMED_CURVE = 50, 1.0  # twice the error
_WEAK = 0.3  # validation R²


@dataclass(frozen=True)
class Verdict:
    kind: str  # diverged, unfinished, underfit, good fit, weak fit, overfit, no better than …, or not validated
    sentence: str
    remedy: Remedy | None = None
    neutral: bool = False  # neither a warning nor praise

    def __str__(self) -> str:
        return f"{self.kind.capitalize()}: {self.sentence}"


@remembered
def judge(fit: Fitted, watch: Watch) -> Verdict:
    return _judge_model(fit, watch) if fit.status == "converged" else _judge_descent(fit)


def _judge_descent(fit: Fitted) -> Verdict:
    problem, settings, run = fit.problem, fit.settings, fit.run
    history, rate, steps = run.history, run.rate.initial, counted(fit.iterations, "step")
    cost, optimum = figure(history.costs[-1], 6), figure(problem.optimum_cost, 6)
    remedy = repair(problem, settings, run)
    if run.status == "diverged":
        limit = "Steps on few rows need a smaller rate."
        if run.steps_per_epoch == 1 or rate > run.stable_rate:
            limit = f"Plain batch steps here are stable only below {run.stable_rate:.6g}."
        growth = "overflowed at the first step"
        if history.steps:
            growth = f"went from {figure(history.costs[0])} to {figure(history.costs[-1])} in {steps}"
        if history.steps and history.costs[-1] < history.costs[0]:  # a loss with a bounded slope cannot run away
            growth = f"still jumps about above its optimum, {optimum}, after {steps}"
        return Verdict(run.status, f"the learning rate {rate:g} is too large, and the cost {growth}. {limit}", remedy)
    if settings.textbook and settings.max_iterations == history.steps:
        thetas = [f"{name} = {figure(value, 7)}" for name, value in zip(theta_names(problem), run.theta, strict=True)]
        sentence = f"after the {steps} asked for, {', '.join(thetas[:4])} and J = {cost}."
        return Verdict(run.status, f"{sentence} More steps would bring J down to {optimum}.", remedy, neutral=True)
    sentence = f"the descent stopped after {steps} because {run.reason}, at cost {cost} where the optimum is {optimum}."
    return Verdict(run.status, f"{sentence} The gap comes from the descent, not from the curve.", remedy)


def _judge_model(fit: Fitted, watch: Watch) -> Verdict:
    search, mine = strongest_rivals(fit, watch)
    better = search.chosen
    if not better.is_scored:
        return Verdict("not validated", "there are too few rows to hold any out and still fit this model.")
    if fit.settings.shape == AUTO and (alone := better_alone(search, watch)):
        (name,), simpler = alone.dataset.settings.features, alone.chosen
        sentence = (
            f"{simpler.label} in {name!r} alone does far better on held-out rows, with R² {alone.skill(simpler):.2f}."
        )
        return Verdict(
            "overfit" if mine.degree != 0 else "underfit",
            sentence,
            Remedy("Use that column alone", {"features": (name,)}),
        )
    if not search.beats_baseline or better.degree == 0 or _is_truly_no_better(search, mine):
        return _no_better(fit, search, mine)
    remedy = None if mine is better else Remedy(f"Use {better.label}", dict(better.candidate.changes))
    if _is_good_enough(fit, search, mine):
        return _as_good(fit, search, mine, remedy)
    rival = f"where {better.label} scores {_read(search, better.validation_error)}."
    if mine.is_scored and mine.train_error > better.train_error:
        is_stiffer = mine.candidate.complexity <= better.candidate.complexity or mine.lambda_
        fault = "is too stiff" if is_stiffer else "has the wrong shape"
        return Verdict(
            "underfit", f"{mine.label} {fault}: it {_misses(search, mine.validation_error)}, {rival}", remedy
        )
    elsewhere = f"{_read(search, mine.validation_error)} on held-out rows"
    if not mine.is_scored:
        elsewhere = "is not determined once a fold is held out"
    own = f"scores {_read(search, mine.train_error)} ({search.loss.error_name}) on its own rows"
    return Verdict("overfit", f"{mine.label} {own} but {elsewhere}, {rival}", remedy)


def _is_truly_no_better(search: Search, mine: Scored) -> bool:
    """The choice may win on the folds that chose it, and lose on rows that the choosing did not see."""
    honest = getattr(search.honest, "mse", 0.0) if search.loss.error_key == "mse" else 0.0
    return mine is search.chosen and honest >= search.baseline_error > 0


def _is_good_enough(fit: Fitted, search: Search, mine: Scored) -> bool:
    if mine.degree == 0 or not mine.validation_error < search.baseline_error:
        return False
    # A curve that the user named has theory behind it, which a handful of folds cannot overrule.
    is_trusted = not mine.candidate.curve.is_linear and fit.settings.shape != AUTO and len(fit.problem.rows) < _FEW_ROWS
    allowance = _ALLOWANCE_OF_A_NAMED_CURVE if is_trusted else NEGLIGIBLE
    is_near = mine.validation_error <= (1 + allowance) * search.chosen.validation_error
    return is_near or search.as_good_as_best(mine) or parts_the_classes(fit)


def _as_good(fit: Fitted, search: Search, mine: Scored, remedy: Remedy | None) -> Verdict:
    better, scores = search.chosen, fit.model and fit.model.scores["validation"]
    error, skill = mine.validation_error, search.skill(mine)
    if search.honest and mine is better:
        error = getattr(search.honest, search.loss.error_key, None) or error
    baseline = f"{_read(search, search.baseline_error)} for {search.baseline_name}"
    sentence = f"{mine.label} {_misses(search, error)}, against {baseline}"
    if isinstance(scores, ClassScores):
        words = class_words(fit, scores, skill or 0.0)
        if words.is_weak:
            return Verdict(
                "weak fit", f"{sentence}. {words.sentence}.", words.remedy or _more_features(fit), neutral=True
            )
        return Verdict("good fit", f"{sentence}. {words.sentence}.")
    if fit.problem.loss.has_scale:  # outliers, which this loss is there to ignore, keep R² low
        if (skill or 0.0) < _WEAK / 2:
            return Verdict("weak fit", f"{sentence}, which is only a little less.", _more_features(fit), neutral=True)
    elif (r2 := scores.r2 if scores else skill) is not None and r2 < _WEAK:
        unexplained = "how later rows differ among themselves" if search.scheme == "forward" else "the variation"
        sentence += f", but most of {unexplained} is unexplained, with validation R² {r2:.2f}."
        return Verdict("weak fit", sentence, _more_features(fit), neutral=True)
    if remedy and better.candidate.curve.size < mine.candidate.curve.size and fit.settings.shape != AUTO:
        ending = f", though {better.label} does as well with {_read(search, better.validation_error)}."
        return Verdict("good fit", sentence + ending, remedy)
    return Verdict("good fit", f"{sentence}, and no other candidate does clearly better.")


def _no_better(fit: Fitted, search: Search, mine: Scored) -> Verdict:
    name, is_constant = search.baseline_name, search.baseline_errors is search.constant.fold_errors
    subject = f"always predicting {name}" if is_constant else name
    sentence = f"{subject} {_misses(search, search.baseline_error)}, and no curve tried is proven to do better."
    remedy = None
    if search.one_fold_dominates and (remedy := _logarithms(fit)):
        sentence += " A few far-off rows cause most of the error, and logarithms would bring them in."
    elif is_constant and mine.degree != 0 and fit.settings.intercept:
        remedy = Remedy(f"Use {name}", {"curve": "polynomial", "degree": 0})
    rival = "guessing" if fit.dataset.classes else "the mean" if is_constant else name
    return Verdict(f"no better than {rival}", sentence, remedy or _more_features(fit))


def _misses(search: Search, error: float) -> str:
    name = search.loss.error_name
    if search.loss.error_key in ("mse", "mae"):
        return f"misses held-out rows by {_read(search, error)} ({name})"
    return f"has a held-out {name} of {_read(search, error)}"


def _more_features(fit: Fitted) -> Remedy | None:
    settings = fit.settings
    every = usable_columns(fit.dataset)
    if set(every) <= set(settings.features):
        return None
    return Remedy("Try all the columns", {"features": every, "curve": AUTO})


def _logarithms(fit: Fitted) -> Remedy | None:
    """Of the columns that are positive and span decades."""
    dataset = fit.dataset
    columns = {
        each.name: x for each, x in zip(dataset.features, dataset.training.x, strict=True) if each.kind == "number"
    }
    if fit.problem.loss.is_least_squares:
        columns[fit.settings.target] = dataset.training.y
    skewed = [name for name, x in columns.items() if x.min() > 0 and x.max() > 20 * np.median(x)]
    if not skewed or fit.settings.log:
        return None
    try:
        dataset.under(fit.settings.but(log=skewed))
    except InputError:  # a test row is not positive
        return None
    return Remedy("Take logarithms", {"log": tuple(skewed)})


def _read(search: Search, error: float) -> str:
    return figure(float(search.loss.readable(error)))
